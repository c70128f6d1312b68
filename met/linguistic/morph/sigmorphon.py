"""The measures of the SIGMORPHON 2022 segmentation task: morphs in common order, and edit distance.

The task has no alternatives. Here the system's first is scored, against the gold one that suits it best.
"""

import polars as pl
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

from met.linguistic.morph.gold import Gold
from met.linguistic.morph.predictions import Prediction
from met.linguistic.morph.ragged import Floats
from met.linguistic.morph.scores import Score, f_figures
from met.tables import Row


def sigmorphon(gold: Gold, prediction: Prediction) -> Score:
    gold.require_morphs()
    ours = gold.segmentations["pieces"]
    theirs = prediction.segmentations(gold)
    lines = gold.segmentations.select("case", "category").with_columns(
        hits=cpdist(ours.to_list(), theirs.to_list(), scorer=LCSseq.similarity),
        predicted=theirs.list.len(),
        gold=ours.list.len(),
        distance=cpdist(ours.list.join("|").to_list(), theirs.list.join("|").to_list(), scorer=Levenshtein.distance),
    )
    f = pl.col("hits") / (pl.col("predicted") + pl.col("gold"))
    lines = lines.sort("case", -f, "distance", "gold").unique("case", keep="first", maintain_order=True)
    categories = lines.drop_nulls("category").sort("category").partition_by("category")
    by_category = [{"category": part["category"][0], **_figures(part)} for part in categories]
    return Score(_figures(lines), _parts(lines), categories=by_category)


def _parts(lines: pl.DataFrame) -> Floats:
    return lines.select("hits", "predicted", pl.col("hits").alias("again"), "gold").cast(pl.Float64).to_numpy()


def _figures(lines: pl.DataFrame) -> Row:
    return {**f_figures(_parts(lines)), "distance": lines["distance"].mean(), "words": lines.height}
