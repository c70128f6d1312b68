"""Lemma accuracy: the share of words whose stem is spelt exactly like one of their gold lemmas."""

from collections.abc import Sequence

import numpy as np

from met.io.morphology.conflations import GROUP_FORMATS
from met.metrics.gold import Gold, UnfitGold
from met.metrics.metric import Metric, Score
from met.metrics.predictions import Prediction
from met.options import Settings
from met.results import BASELINE


def lemma_accuracy(gold: Gold, predictions: Sequence[Prediction], _options: Settings) -> list[Score]:
    if gold.format in GROUP_FORMATS:
        raise UnfitGold("it needs lemmas, and the gold has only groups of words. Use --metric paice")
    gold.require_lemmas()
    return [_score(gold, prediction) for prediction in predictions]


def _score(gold: Gold, prediction: Prediction) -> Score:
    assert prediction.stems is not None
    ids = gold.analyses["id"]
    right = np.zeros(len(gold.lexicon))
    right[ids.filter(gold.analyses["lemma"] == prediction.stems.gather(ids)).to_numpy()] = 1
    parts = np.column_stack([right, np.ones(len(right))])
    figures = {"accuracy": float(right.mean())}
    return Score(figures, parts, statistic=lambda sums: sums[..., 0] / sums[..., 1])


LEMMA_ACCURACY = Metric(
    "Lemma accuracy",
    lemma_accuracy,
    {"accuracy": "highest"},
    tested="accuracy",
    plotted=None,
    floors=("one label", "trunc:4", BASELINE),  # many words are their own lemma
    needs_stems=True,
)
