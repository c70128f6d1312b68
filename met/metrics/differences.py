"""Whether two systems differ on the gold by more than chance.

Words are not independent, and a test that took them one by one would find many differences that are not there. So the
words of one lemma are swapped together, and in a metric of pairs a word also answers for its partners' scores.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict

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


class Differences:
    """Between the systems that one metric has scored."""

    def __init__(
        self, gold: Gold, predictions: Sequence[Prediction], scores: Sequence[Score], metric: Metric, seed: int
    ) -> None:
        self._gold, self._predictions, self._scores, self._metric, self._seed = gold, predictions, scores, metric, seed
        self._parts: dict[int, Floats] = {}

    def against(self, reference: int) -> list[Row]:
        """Each system's difference from the reference. Floors are not tested, and do not count in Holm's correction."""
        tests = [
            {} if at == reference or prediction.is_floor else self._test(at, reference)
            for at, prediction in enumerate(self._predictions)
        ]
        holm = corrected([found.get("p_raw") for found in tests])
        return [found | p if found else found for found, p in zip(tests, holm, strict=True)]

    def lead(self, tests: Sequence[Row]) -> list[Row]:
        """The p of the best system against the runner-up, if there is one. It may be among the `tests` of `against`."""
        figures = {
            at: figure
            for at, score in enumerate(self._scores)
            if not self._predictions[at].is_floor and (figure := score.figures.get(self._metric.tested)) is not None
        }
        if len(figures) < 2:
            return []
        is_highest = self._metric.figures[self._metric.tested] == "highest"
        best, second, *_ = sorted(figures, key=figures.__getitem__, reverse=is_highest)
        names = [self._predictions[at].name for at in (best, second)]
        done = (tests[at] for at in (best, second) if tests[at].get("against") in names)
        found = next(done, None) or self._test(best, second)
        return [{"system": names[0], "against": names[1], "p_raw": found["p_raw"]}]

    def _test(self, at: int, reference: int) -> Row:
        ours, theirs = (self._scores[each].figures.get(self._metric.tested) for each in (at, reference))
        row = {"against": self._predictions[reference].name} | dict.fromkeys(_KEYS)
        if ours is None or theirs is None or not math.isfinite(ours - theirs):
            return row

        def statistic(sums: Floats) -> Floats:
            return self._scores[reference].statistic(sums.clip(0))

        sizes = np.bincount(self._gold.families)
        found = randomisation(self._by_lemma(at), self._by_lemma(reference), statistic, self._seed, sizes)
        return row | {"difference": ours - theirs} | asdict(found)

    def _by_lemma(self, at: int) -> Floats:
        if at not in self._parts:
            parts = self._scores[at].parts
            assert parts is not None
            if self._metric.outside_links:
                parts = _with_partners(parts, self._metric.outside_links(self._gold, self._predictions[at]))
            self._parts[at] = group_sums(parts, self._gold.families)
        return self._parts[at]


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
