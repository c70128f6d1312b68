"""The rules worth trying, from the spelling of the words alone. Nothing here knows a language."""

import math
import unicodedata

import polars as pl

from met.io.rule_files import as_read, is_in_words
from met.rules import Letter, Side

_LONGEST_AFFIX, _LONGEST_STEM = 8, 10
_FEWEST_WORDS, _FEWEST_TO_KEEP = 8, 20  # that an affix must fit, to be stripped and to be left on
_FAMILY_LETTERS = 3
_USUAL_SHORTEST = 3
_SEEDS, _LONGEST_SEED, _MOST_FORMS = 30, 5, 30
_LETTER_RULES, _LETTERS_SEEN, _FEWEST_PAIRS = 40, 14, 3

_word, _length = pl.col("word"), pl.col("word").str.len_chars().cast(pl.Int64)


def shortest_stems(words: pl.Series) -> tuple[int, int]:
    """The usual length and the least. Where a letter is a syllable, as in Hangul, words are short, and so are stems."""
    mean = words.str.len_chars().sum() / len(words)
    usual = min(_USUAL_SHORTEST, math.ceil(mean / 2))
    return usual, min(usual, max(1, round(mean / 3)))


def affixes(units: pl.Series, side: Side, shortest: int, *, also_kept: bool = False) -> pl.DataFrame:
    """The fits that `Selection` takes, with each rule's `replacement` and the `form` that it gives the unit."""
    is_suffix, numbered = side == "suffixes", units.to_frame("word").with_row_index("unit")
    fits = pl.concat(
        numbered.filter(_length >= length + shortest)
        .select(
            "unit",
            length=pl.lit(length),
            left=_length - length,
            text=_word.str.tail(length) if is_suffix else _word.str.head(length),
            form=_word.str.head(-length) if is_suffix else _word.str.slice(length),
            replacement=pl.lit(""),
        )
        .filter(pl.len().over("text") >= _FEWEST_WORDS)
        for length in range(1, _LONGEST_AFFIX + 1)
    )
    fits = fits.with_columns(family=pl.col("form").str.head(min(shortest, _FAMILY_LETTERS)).rank("dense"))
    if also_kept:
        kept = fits.filter(pl.len().over("text") >= _FEWEST_TO_KEEP)
        fits = pl.concat([fits, kept.with_columns(form=units.gather(kept["unit"]), replacement="text")])
    return writable(fits, "text").sort("text", "replacement", maintain_order=True)


def stems(units: pl.Series, shortest: int) -> pl.DataFrame:
    """Likewise. Of beginnings that the same units share, only the longest is tried."""
    numbered = units.to_frame("word").with_row_index("unit")
    fits = pl.concat(
        numbered.filter(_length >= length)
        .select("unit", length=pl.lit(length), text=_word.str.head(length))
        .with_columns(size=pl.len().over("text"), first=pl.min("unit").over("text"))
        .filter(pl.col("size") > 1)
        for length in range(shortest, _LONGEST_STEM + 1)
    )
    fits = fits.filter(pl.col("length") == pl.max("length").over("first", "size"))
    fits = fits.with_columns(form="text", replacement=pl.lit(""), left=0, family=0)
    return writable(fits, "text").sort("text", maintain_order=True)


def paradigm_suffixes(words: pl.Series, shortest: int) -> list[str]:
    """Those of the pairs that most often end two words with the same beginning."""
    distinct = words.unique().to_frame("word")
    cuts = pl.concat(
        distinct.filter(_length > length + shortest).select(
            stem=_word.str.head(_length - length), text=_word.str.slice(_length - length)
        )
        for length in range(_LONGEST_SEED + 1)
    )
    cuts = cuts.filter(pl.len().over("text") >= _FEWEST_WORDS).filter(pl.len().over("stem") < _MOST_FORMS)
    text, other = pl.col("text"), pl.col("text_right")
    pairs = cuts.join(cuts, on="stem").filter(text < other, text.str.head(1) != other.str.head(1))
    ranked = pairs.group_by(text, other).len().sort("len", text, other, descending=True)
    suffixes = ranked.select(pl.concat_list(text, other).explode().unique(maintain_order=True)).filter(text != "")
    return suffixes["text"].head(_SEEDS).to_list()


def accents(words: pl.Series) -> tuple[Letter, ...]:
    """For each letter that Unicode composes of another and an accent, the rule that drops the accent."""
    rules = []
    for letter in words.str.split("").explode().drop_nulls().unique().sort():
        base, *marks = list(unicodedata.normalize("NFD", letter))
        if marks and all(map(unicodedata.combining, marks)) and letter == letter.lower():
            rules.append(Letter(letter, base))
    return tuple(rules)


def letters(units: pl.Series) -> list[Letter]:
    """The commonest changes of one letter that turn a unit into another: for a commoner letter, or for none."""
    long = units.to_frame("word").filter(_length > _USUAL_SHORTEST)
    gaps = pl.concat(
        long.filter(_length > at).select(
            at=pl.lit(at), text=_word.str.slice(at, 1), rest=_word.str.head(at) + _word.str.slice(at + 1)
        )
        for at in range(_LETTERS_SEEN)
    )
    gaps = writable(gaps, "text").with_columns(uses=pl.len().over("text"))
    rival = gaps.filter(pl.len().over("at", "rest").is_between(2, _MOST_FORMS))
    changed = rival.join(rival, on=["at", "rest"]).filter(pl.col("uses") < pl.col("uses_right"))
    dropped = gaps.filter(pl.col("at") > 0, pl.col("rest").is_in(units.implode()))
    pairs = pl.concat(
        [changed.select("text", "uses", other="text_right"), dropped.select("text", "uses", other=pl.lit(""))]
    )
    counted = pairs.group_by("text", "other", "uses").len().filter(pl.col("len") >= _FEWEST_PAIRS)
    ranked = counted.sort(-pl.col("len").cast(pl.Float64) / pl.col("uses").sqrt(), "text", "other")
    return [Letter(*pair) for pair in ranked.select("text", "other").head(_LETTER_RULES).iter_rows()]


def writable(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Those whose text a file of rules gives back as it is. A base's stems may hold anything."""
    texts = rows[column].unique()
    good = texts.filter(pl.Series(list(map(is_in_words, texts)), dtype=pl.Boolean) & (as_read(texts) == texts))
    return rows if len(good) == len(texts) else rows.filter(pl.col(column).is_in(good.implode()))
