"""Lemma accuracy: the share of words whose stem is spelt exactly like one of their gold lemmas."""

import numpy as np

from met.metrics.gold import Gold
from met.metrics.metric import Score
from met.metrics.predictions import Prediction


def lemma_accuracy(gold: Gold, prediction: Prediction) -> Score:
    assert prediction.stems is not None
    ids = gold.analyses["id"]
    right = np.zeros(len(gold.lexicon))
    right[ids.filter(gold.analyses["lemma"] == prediction.stems.gather(ids)).to_numpy()] = 1
    parts = np.column_stack([right, np.ones(len(right))])
    figures = {"accuracy": float(right.mean())}
    return Score(figures, parts, gold.lemma_notes, statistic=lambda sums: sums[..., 0] / sums[..., 1])
