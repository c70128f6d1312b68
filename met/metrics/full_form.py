"""Analyses in the form in which whole sets of them are compared.

Every row has `word`, `lemma`, `pos`, `features`, `structure` (the morphs, with any tags between them) and `verdict`.
A gold row with a null `structure` stands for a whole word, such as a non-word.
"""

from collections.abc import Sequence

import polars as pl

from met._util.buffers import distinct_rows
from met.analyses import TAG_MARK, has, is_tag, stem_of
from met.io.morphology.gold_list import NON_WORD, POSSIBLE
from met.io.morphology.tagged import PREFIX_TAG, TAG
from met.metrics.levels import LEVELS
from met.metrics.tag_mapping import TagMapping
from met.text import fold

COLUMNS = ("word", "lemma", "pos", "features", "structure", "verdict")
NO_POS = "(none)"
_SUFFIX_MARK = "\x01"


def _morph_sequence() -> pl.Expr:
    return pl.col("structure").str.replace_all(rf"(?:{TAG}|\s)+", " ").str.strip_chars()


def _compound_parts() -> pl.Expr:
    """The members of a compound, parted by `#`, each with its affixes attached."""
    return (
        pl.col("structure")
        .str.replace("<SUFF>$", "<LAST>")  # in `gut<ADJ><SUFF>`, the suffix is empty
        .str.replace_all(rf"([^<>]+)(<SUFF>|<LAST>|{TAG}<SUFF>)", f"{_SUFFIX_MARK}$1$2")
        .str.replace_all(rf"(?:{TAG})*{_SUFFIX_MARK}|{PREFIX_TAG}|<[-~|]>|(?:{TAG})+$|\s", "")
        .str.replace_all(f"(?:{TAG})+", "#")
    )


def stem_at(level: str) -> pl.Expr:
    """What the level compares of a word's own form."""
    stems = {"structure": pl.col("structure"), "morphemes": _morph_sequence(), "compounds": _compound_parts()}
    return (stems | {"lemma": pl.col("lemma")}).get(LEVELS[level].stem or "", pl.lit(""))


def tags_at(level: str, separator: str) -> list[pl.Expr]:
    """The tags that the level compares, each null where there is none."""
    features = pl.col("features").list.join(separator).replace("", None)
    counted = ((LEVELS[level].pos, pl.col("pos")), (LEVELS[level].features, features))
    return [tag for counts, tag in counted if counts] or [pl.lit("")]


def full_form(analyses: pl.DataFrame) -> pl.DataFrame:
    """Any analyses in this module's form. Of a bare list of morphemes, the tags are the features."""
    morphemes = pl.col("morphemes")
    if not has(analyses, "lemma"):
        morphs, tags = (morphemes.list.filter(is_tag(pl.element()) == wanted) for wanted in (False, True))
        analyses = analyses.with_columns(stem=stem_of(analyses)).with_columns(
            lemma=pl.coalesce("stem", morphemes.list.first()),  # a lone `+` is a word, and no tag
            features=pl.when(pl.col("stem").is_not_null()).then(tags.list.eval(pl.element().str.slice(len(TAG_MARK)))),
            structure=pl.when(pl.col("stem").is_null()).then(morphemes.list.join(" ")).otherwise(morphs.list.join(" ")),
        )
    defaults = {
        "pos": pl.lit(None, pl.String),
        "features": pl.lit([], pl.List(pl.String)),
        "structure": pl.col("lemma"),
        "verdict": pl.when(morphemes.is_null()).then(pl.lit(NON_WORD)).otherwise(pl.lit(POSSIBLE)),
    }
    analyses = analyses.with_columns(value.alias(name) for name, value in defaults.items() if not has(analyses, name))
    return analyses.select(*COLUMNS, *(name for name in ("analysis", "count") if has(analyses, name)))


def full_gold(entries: pl.DataFrame) -> pl.DataFrame:
    """From `read_entries`. A word that the file lists without ever analysing it is a non-word."""
    gold = full_form(entries)
    rejected = gold.filter(verdict=NON_WORD)["word"].implode()
    analysed = gold.filter(pl.col("word").is_in(rejected), verdict=POSSIBLE)["word"].implode()
    return gold.filter((pl.col("verdict") != NON_WORD) | ~pl.col("word").is_in(analysed))


def default_level(compared: Sequence[pl.DataFrame], *, with_mapping: bool) -> str:
    """The finest level of the first, or `features` where the others come from tools that cut words another way."""
    if all(each["pos"].is_null().all() for each in compared):
        return "morphemes"
    first, *others = map(_notation, compared)
    if with_mapping or first is None or not set(others) <= {first, None}:
        return "features"
    return "morphemes" if first == "spaces" else "full"


def _notation(analyses: pl.DataFrame) -> str | None:
    cut = analyses.filter(pl.col("structure") != pl.col("lemma"))["structure"]
    signs = {"marks": "<[-~|]>", "tags": "<", "spaces": " "}
    return next((name for name, sign in signs.items() if cut.str.contains(sign).any()), None)


def has_tags(analyses: pl.DataFrame) -> bool:
    return bool(analyses["pos"].is_not_null().any() or (analyses["features"].list.len() > 0).any())


def mapped(analyses: pl.DataFrame, mapping: TagMapping | None) -> pl.DataFrame:
    """The analyses under a mapping. A stem that was just the lemma follows the lemma."""
    if mapping is None:
        return analyses
    result = mapping.apply(analyses.with_columns(plain=pl.col("structure") == pl.col("lemma")))
    return result.with_columns(structure=pl.when("plain").then("lemma").otherwise("structure")).drop("plain")


def keyed(analyses: pl.DataFrame, level: str, language: str | None = None) -> pl.DataFrame:
    """Add `key`, equal for analyses that agree at the level but for letter case and the order of their features."""
    parts = [fold(analyses.with_columns(stem=stem_at(level))["stem"], language)]
    if LEVELS[level].pos:
        parts.append(analyses["pos"].fill_null("").str.to_lowercase())
    if LEVELS[level].features:
        distinct, places = distinct_rows(analyses.select(pl.col("features").list.join("\t").fill_null("")), "features")
        in_order = distinct["features"].str.to_lowercase().str.split("\t").list.unique().list.sort().list.join("\t")
        parts.append(in_order.gather(places))
    key = pl.concat_str([pl.lit(part) for part in parts], separator="\n")
    return analyses.with_columns(key=pl.when(pl.col("structure").is_not_null()).then(key))


def spelt_out(level: str) -> pl.Expr:
    """An analysis as people read it, with what the level compares: `Priesterweihe NN.Fem.Nom.Sg`."""
    tags = pl.concat_str(tags_at(level, "."), separator=".", ignore_nulls=True)
    return pl.concat_str(stem_at(level), tags, separator=" ").str.strip_chars()
