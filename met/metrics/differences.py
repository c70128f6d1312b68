"""Whether two systems differ on the gold by more than chance.

Words are not independent, and a test that took them one by one would find many differences that are not there. So the
words of one lemma are swapped together, and in a metric of pairs a word also answers for its partners' scores.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from met._util.arrays import Floats, Ints, group_sums, share
from met.metrics.gold import Gold
from met.metrics.labelling import Labelling
from met.metrics.metric import Metric, Score
from met.metrics.predictions import Prediction
from met.results import Row
from met.statistics.holm import corrected
from met.statistics.resampling import randomisation

_KEYS = ("difference", "ci_low", "ci_high", "p_raw")


def differences(
    gold: Gold, predictions: Sequence[Prediction], scores: Sequence[Score], reference: int, metric: Metric, seed: int
) -> list[Row]:
    """Each system's difference from the reference. The floors are not tested, and do not count in Holm's correction."""

    @cache
    def by_lemma(at: int) -> Floats:
        parts = scores[at].parts
        assert parts is not None
        if metric.outside_links:
            parts = _with_partners(parts, metric.outside_links(gold, predictions[at]))
        return group_sums(parts, gold.families)

    def statistic(sums: Floats) -> Floats:
        return scores[reference].statistic(sums.clip(0))

    def test(at: int) -> Row:
        ours, theirs = (scores[each].figures.get(metric.tested) for each in (at, reference))
        if ours is None or theirs is None or not math.isfinite(ours - theirs):
            return dict.fromkeys(_KEYS)
        found = randomisation(by_lemma(at), by_lemma(reference), statistic, seed, np.bincount(gold.families))
        return {"difference": ours - theirs, "ci_low": found.ci_low, "ci_high": found.ci_high, "p_raw": found.p_raw}

    tests: list[Row] = [
        {} if at == reference or prediction.is_floor else {"against": predictions[reference].name} | test(at)
        for at, prediction in enumerate(predictions)
    ]
    holm = corrected([found.get("p_raw") for found in tests])
    return [found | p if found else found for found, p in zip(tests, holm, strict=True)]


def _with_partners(parts: Floats, outside: Floats) -> Floats:
    """Count twice a word's departure from the mean, as far as its pairs leave its lemma. The totals do not change.

    A pair scores for both its words, so what a word loses on its pairs, its partners lose again. This is the
    first-order influence of a word on a mean over pairs (Hoeffding, 1948).
    """
    points, weights = outside * parts[:, ::2], outside * parts[:, 1::2]
    departures = points - weights * share(points.sum(axis=0), weights.sum(axis=0))
    return parts + np.insert(departures, [1, 2], 0, axis=1)


def outside_links(gold: Gold, prediction: Prediction, *, each_label_once: bool) -> Floats:
    """Of the words that share a label with a word, those of another lemma: in the system, and then in the gold."""
    sides = prediction.labelling, gold.labelling
    return np.column_stack([_outside(side, gold.families, each_label_once) for side in sides])


def _outside(side: Labelling, families: Ints, each_label_once: bool) -> Floats:
    word, label = side.pooled.tocoo().coords
    _, cell, in_family = np.unique(families[word] << 32 | label, return_inverse=True, return_counts=True)
    carriers = np.bincount(label)[label]
    outside, links = carriers - in_family[cell], carriers - 1
    weight = share(np.ones(len(links)), links) if each_label_once else 1
    return share(np.bincount(word, outside * weight), np.bincount(word, links * weight))
