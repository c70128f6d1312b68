"""Files that say which words go together, and name no morphs.

overrides   Elasticsearch's and OpenSearch's `stemmer_override`: `walked, walks => walk`
synonyms    Solr's format, which they share: also `a => b, c`, and `a, b, c`, whose words all become the first
groups      a group on each line; or, as Paice has it, a word on each line and barriers between the groups
"""

import polars as pl

from met import limits
from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.morphology.tagged import refuse_oversize
from met.io.source import Source, read_lines, refuse
from met.io.table import unquoted
from met.text import clean

ENGINE_FORMATS = ("overrides", "synonyms")
GROUP_FORMATS = ("groups", "loose-groups")
ARROW = "=>"
_BARRIERS = r"^(?:\*|-{4,})$", r"^(?:\*\*|={4,})$"  # weak and strong
# While a rule is parsed, its backslash-escaped characters are held as Unicode non-characters.
_ESCAPED, _HIDDEN = ["\\", ",", "="], ["\ufdd0", "\ufdd1", "\ufdd2"]
_LINE, _WORD, _TEXT = pl.col("line"), pl.col("word"), pl.col("text")


def read_synonyms(source: Source) -> pl.DataFrame:
    """`line`, `word` and `morphemes`, for each word on the left and each choice on the right. Phrases are left out."""
    rules = _lines(source).with_columns(_TEXT.str.replace_many([f"\\{each}" for each in _ESCAPED], _HIDDEN))
    refuse(rules.filter(_TEXT.str.count_matches(ARROW) > 1), source, f"a rule has one {ARROW} at most")
    sides = _TEXT.str.split_exact(ARROW, 1)
    rules = rules.select("line", word=_items(sides.struct[0]), term=_items(sides.struct[1]))
    rules = rules.with_columns(pl.col("term").fill_null(_WORD.list.head(1)))
    is_empty = (_WORD.list.len() == 0) | (pl.col("term").list.len() == 0)
    refuse(rules.filter(is_empty), source, f"expected words on both sides, as in walked, walks {ARROW} walk")
    pairs_so_far = (_WORD.list.len().cast(pl.Int64) * pl.col("term").list.len()).cum_sum()
    problem = f"the rules up to here pair more words and terms than the limit of {limits.WHOLE_FILE_LINES:,}"
    refuse(rules.filter(pairs_so_far > limits.WHOLE_FILE_LINES).head(1), source, problem)
    words = rules.select("line", "word").explode("word")
    terms = rules.select("line", "term").explode("term")
    if phrases := words.filter(_WORD.str.contains(r"\s")).height:
        diagnose("spaced-forms", file=source, count=phrases, total=words.height)
    pairs = words.filter(~_WORD.str.contains(r"\s")).join(terms, on="line", maintain_order="left_right")
    pairs = pairs.with_columns(pl.col("word", "term").str.replace_many(_HIDDEN, _ESCAPED))
    refuse_oversize(pairs, source)
    return pairs.select("line", "word", morphemes=pl.col("term").str.extract_all(r"\S+"))


def read_overrides(source: Source, remedy: str) -> pl.DataFrame:
    """Of a word's rules an engine applies the first as overrides, and all as synonyms. So a word may have only one."""
    entries = read_synonyms(source)
    repeated = entries.filter(_WORD.is_duplicated())
    later = repeated.unique(["word", "morphemes"], keep="first", maintain_order=True).filter(~_WORD.is_first_distinct())
    if later.height:
        word = later["word"][0]
        problem = f"{quote(word)} has another stem on line {entries.filter(word=word)['line'][0]}. Keep one"
        refuse(later, source, f"{problem}; or if the rules are synonyms, which all apply, {remedy}")
    return entries


def read_groups(source: Source, loose: bool = False) -> pl.DataFrame:
    """`line`, `word`, and its group's label as `lemma` and `morphemes`. `loose` groups reach across weak barriers."""
    lines = _lines(source)
    is_weak, is_strong = (lines["text"].str.contains(each) for each in _BARRIERS)
    is_barrier = is_weak | is_strong
    group = (is_strong if loose else is_barrier).cum_sum() if is_barrier.any() else _LINE
    rows = lines.select("line", group=group, word=_TEXT.str.extract_all(r'[^\s,;"]+')).filter(~is_barrier)
    rows = rows.explode("word").drop_nulls("word").unique(["group", "word"], keep="first", maintain_order=True)
    refuse(rows.filter(~_WORD.str.contains(r"\w")), source, "expected words, or a barrier alone on its line")
    refuse_oversize(rows, source)
    if rows["group"].is_unique().all():
        raise MetError(f"{source} has no group of two words. Write a group on each line, or a line ** between groups")
    rows = rows.join(_labels(rows), on="group", maintain_order="left")
    return rows.select("line", "word", "lemma", morphemes=pl.concat_list("lemma"))


def barrier_shares(source: Source) -> list[float]:
    """The shares of the lines that are weak barriers, and that are strong ones."""
    texts = _lines(source)["text"]
    return [int(texts.str.contains(each).sum()) / max(1, len(texts)) for each in _BARRIERS]


def _labels(rows: pl.DataFrame) -> pl.DataFrame:
    """A group's shortest word and `_g`, so that it passes for no word. A number tells namesakes apart."""
    length, name = _WORD.str.len_chars(), pl.col("name")
    groups = rows.filter(length == length.min().over("group")).group_by("group").agg(name=_WORD.min())
    namesakes = rows.join(groups.filter(name.is_duplicated()), on="group").group_by("group", "name").agg(_WORD.sort())
    numbers = namesakes.select("group", number=_WORD.list.join(" ").rank("dense").over("name").cast(pl.String))
    groups = groups.join(numbers, on="group", how="left")
    return groups.select("group", lemma=name + "_g" + pl.col("number").fill_null(""))


def _lines(source: Source) -> pl.DataFrame:
    """Without comments and empty rows."""
    lines = read_lines(source).with_columns(unquoted(_TEXT.str.strip_chars(" \t,;")))
    lines = lines.filter(~_TEXT.str.contains(r'^(?:#|\\\\|(?:"")?$)'))
    return lines.with_columns(text=clean(lines["text"]))


def _items(side: pl.Expr) -> pl.Expr:
    return side.str.extract_all(r"[^\s,](?:[^,]*[^\s,])?")
