"""The level at which analyses are compared, and the limits on their size."""

import numpy as np
import polars as pl

from met.analyses import Analyses, is_tag
from met.errors import MetError, quote
from met.io.morphology.tagged import word_tags

LEVELS = ("morphemes", "lemma", "features")
MOST_ALTERNATIVES = 1000
MOST_MORPHEMES = 1000


def at_level(analyses: Analyses, level: str) -> Analyses:
    """The analyses with the labels that count at this level as `morphemes`. Those that then agree are kept once.

    Of analyses that name no lemma, `lemma` keeps the morphemes that are no tags, and `features` keeps all.
    """
    if level == "morphemes":
        return analyses
    morphemes = pl.col("morphemes")
    labels = morphemes.list.filter(~is_tag(pl.element()))
    if "lemma" in analyses.columns:
        lemma = pl.concat_list(pl.col("lemma").str.replace_all(r"\s+", "_"))
        labels = pl.when(pl.col("lemma").is_null()).then(labels).otherwise(lemma)
    labels = pl.when(labels.list.len() > 0).then(labels).otherwise(pl.concat_list("word"))
    if level == "features":
        tags = word_tags() if "pos" in analyses.columns else morphemes.list.filter(is_tag(pl.element()))
        labels = pl.concat_list(labels, tags) if "lemma" in analyses.columns else morphemes
    relabelled = analyses.with_columns(morphemes=labels)
    return relabelled.filter(pl.struct("id", morphemes.list.join("\t")).is_first_distinct())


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
