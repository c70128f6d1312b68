"""The levels at which analyses are compared. A level in a result means the same for every metric and command."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from met.analyses import TAG_MARK, Analyses, is_tag
from met.errors import MetError, one_of, quote
from met.io.morphology.tagged import word_tags

MOST_ALTERNATIVES = 1000
MOST_MORPHEMES = 1000


@dataclass(frozen=True)
class Level:
    stem: Literal["structure", "morphemes", "compounds", "lemma"] | None  # what counts of the word's own form
    pos: bool
    features: bool


LEVELS = {
    "full": Level("structure", pos=True, features=True),
    "morphemes": Level("morphemes", pos=True, features=True),
    "compounds": Level("compounds", pos=True, features=True),
    "features": Level("lemma", pos=True, features=True),
    "lemma-pos": Level("lemma", pos=True, features=False),
    "lemma": Level("lemma", pos=False, features=False),
    "lemma-only": Level("lemma", pos=False, features=False),
    "tags": Level(None, pos=True, features=True),
    "pos": Level(None, pos=True, features=False),
}


def level_name(given: str) -> str:
    return one_of("level", given, LEVELS)


def level_names(given: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(level_name, given)))


def level_of_sets(given: str) -> str:
    """A full analysis by its lemma keeps its inflection, so among sets of analyses `lemma` asks for `features`."""
    return "features" if (name := level_name(given)) == "lemma" else name


def as_labels(analyses: Analyses, name: str) -> Analyses:
    """With the labels that count at the level as `morphemes`. Analyses that then agree are kept once.

    Where an analysis names no lemma, its morphemes that are no tags stand for it. Without a label, the word is its own.
    """
    level, morphemes = LEVELS[name], pl.col("morphemes")
    if level.stem == "morphemes":
        return analyses
    if level.stem not in ("lemma", None):
        raise MetError(f"the level {name} compares how morphs are joined, which only --metric analyses can judge")
    word = pl.concat_list("word")
    stems = morphemes.list.filter(~is_tag(pl.element()))
    lemma = pl.concat_list(pl.col("lemma").str.replace_all(r"\s+", "_"))
    stems = pl.when(pl.col("lemma").is_not_null()).then(lemma).when(stems.list.len() > 0).then(stems).otherwise(word)
    tags = pl.concat_list(TAG_MARK + pl.col("pos")).list.drop_nulls()
    if level.features:
        tags = word_tags() if analyses.has("lemma") else morphemes.list.filter(is_tag(pl.element()))
    if level.stem is None:
        labels = pl.when(tags.list.len() > 0).then(tags).otherwise(word)
    elif level.features and not analyses.has("lemma"):
        labels = morphemes
    else:
        labels = pl.concat_list(stems, tags) if level.pos else stems
    rows = analyses.frame.with_columns(morphemes=labels)
    return analyses.with_rows(rows.filter(pl.struct("id", morphemes.list.join("\t")).is_first_distinct()))


def refuse_oversized(analyses: Analyses, whose: object) -> None:
    ids = analyses["id"].to_numpy()
    limits = (
        (np.bincount(ids)[ids], MOST_ALTERNATIVES, "alternatives"),
        (analyses["morphemes"].list.len().to_numpy(), MOST_MORPHEMES, "morphemes in one analysis"),
    )
    for sizes, most, what in limits:
        if sizes.max() > most:
            word = analyses["word"][int(sizes.argmax())]
            raise MetError(f"{whose} gives {quote(word)} more than the limit of {most:,} {what}")
