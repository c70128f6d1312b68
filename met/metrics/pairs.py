"""Sampled word pairs, the metric of Morpho Challenge 2009 and 2010 and of MET.

Pairs of words that share a label are drawn from one side and looked up on the other: from the system for precision,
from the gold for recall. A run equals sample_word_pairs_v2.pl with eval_morphemes_v2.pl 2.1, except that a figure
with no pairs behind it is undefined.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from met._util.arrays import Floats, Ints, batches, numbered, run_means, run_starts
from met._util.parallel import in_parallel
from met.metrics.differences import outside_links
from met.metrics.gold import Gold
from met.metrics.labelling import Labelling, row_products
from met.metrics.metric import F_FIGURES, Metric, Score, precision_recall_f
from met.metrics.predictions import Prediction
from met.options import Settings
from met.results import Row

_SEEDS_APART = 10_000  # the most repeats
_CELLS_PER_SLOT = 12

_MULTIPLIER, _INCREMENT, _MODULUS = 0x5DEECE66D, 11, 1 << 48


@dataclass(frozen=True)
class Sampling:
    samples: int
    repeats: int
    seed: int

    def seeds(self) -> list[tuple[int, int]]:
        """For each run, the seeds of the gold's sampler and the system's. Nearby seeds have no run in common."""
        if self.repeats == 1:
            return [(self.seed, self.seed)]
        first = 2 * _SEEDS_APART * self.seed + 1
        return [(seed, seed + _SEEDS_APART) for seed in range(first, first + self.repeats)]


def pairs(gold: Gold, predictions: Sequence[Prediction], options: Settings) -> list[Score]:
    """A single run follows the order of the system's file, as the scripts do. A mean owes nothing to that order."""
    systems = [(each.labelling, each.order if options.repeats == 1 else np.sort(each.order)) for each in predictions]
    return word_pairs(gold.labelling, systems, Sampling(options.samples, options.repeats, options.seed))


def word_pairs(gold: Labelling, systems: Sequence[tuple[Labelling, Ints]], sampling: Sampling) -> list[Score]:
    """Score each system, given with its words in the order of its file."""
    seeds = np.array(sampling.seeds())
    by_run = np.zeros((len(systems), len(seeds), 2, 4))  # precision or recall; then the columns of `_Pairs.judge`
    by_word = np.zeros((len(systems), gold.words, 4))
    occurrences = max(len(side.labels) for side in (gold, *(labelling for labelling, _ in systems)))
    slots = occurrences * min(sampling.samples, gold.words) // gold.words

    def judged(batch: slice) -> list[tuple[int, int, Ints, Ints, Floats]]:
        gold_orders, orders = ([shuffled(gold.words, int(seed)) for seed in side] for side in seeds[batch].T)
        gold_pairs, found = _Pairs(gold, gold_orders, sampling.samples), []
        for at, (system, lines) in enumerate(systems):
            system_pairs = _Pairs(system, [lines[order] for order in orders], sampling.samples)
            for side, (run, word, points) in enumerate([system_pairs.judge(gold), gold_pairs.judge(system)]):
                found.append((at, side, batch.start + run, word, points))
        return found

    for found in in_parallel(judged, batches(np.full(len(seeds), _CELLS_PER_SLOT * slots + gold.words))):
        for at, side, run, word, points in found:
            for column, values in enumerate(points.T):
                by_run[at, :, side, column] += np.bincount(run, values, len(seeds))
                by_word[at, :, 2 * side + column % 2] += np.bincount(word, values, gold.words)
    return [Score(_figures(runs), words) for runs, words in zip(by_run, by_word, strict=True)]


def partners(source: Labelling, order: Ints, samples: int) -> tuple[Ints, Ints]:
    """The occurrences on the first `samples` words of `order` that get a partner, in reading order, and the partners.

    A label's slots queue up, and each later occurrence of the label serves the first slot that is on another line.
    """
    focus, starts = order[:samples], source.occurrence_starts[source.alternative_starts]
    line, place = numbered(starts[focus + 1] - starts[focus])
    slots = starts[focus][line] + place
    line_of_word = np.empty_like(order)
    line_of_word[order] = np.arange(len(order))
    is_sought = np.zeros(len(source.is_affix), dtype=bool)
    is_sought[source.labels[slots]] = True
    sought = np.flatnonzero(is_sought[source.labels])
    carriers = np.sort(source.labels[sought] << 32 | line_of_word[source.word_of_occurrence[sought]])

    queue = np.argsort(source.labels[slots], kind="stable")
    label = source.labels[slots[queue]]
    earliest = np.searchsorted(carriers, label << 32 | line[queue], side="right")
    # A slot is served by that occurrence, or by the one after the previous slot's if this is later.
    apart = (label << 32) - np.arange(len(queue))
    serving = np.maximum.accumulate(earliest + apart) - apart
    served = serving < np.searchsorted(carriers, label + 1 << 32)
    partner = np.full(len(slots), -1)
    partner[queue[served]] = order[carriers[serving[served]] & 0xFFFFFFFF]
    return slots[partner >= 0], partner[partner >= 0]


class _Pairs:
    """The pairs that several runs draw from one side."""

    def __init__(self, source: Labelling, orders: Sequence[Ints], samples: int) -> None:
        slots, found = zip(*(partners(source, order, samples) for order in orders), strict=True)
        self.run = numbered(np.array([len(part) for part in slots]))[0]
        self.partner = np.concatenate(found)
        self.alternative = source.alternative_of_occurrence[np.concatenate(slots)]
        self.word = source.word_of_alternative[self.alternative]
        self.links = row_products(source.sets, self.alternative, source.pooled, self.partner)
        self.affix_share = np.zeros(len(self.links))
        if source.is_affix.any():
            affixes = source.sets[:, source.is_affix], source.pooled[:, source.is_affix]
            self.affix_share = row_products(affixes[0], self.alternative, affixes[1], self.partner) / self.links

    def judge(self, target: Labelling) -> tuple[Ints, Ints, Floats]:
        """For each scored word of each run: the run, the word, and (affix points, weight, non-affix points, weight)."""
        score = np.minimum(1, target.most_shared(self.word, self.partner) / self.links)
        affix, other = self.affix_share, 1 - self.affix_share
        points = np.column_stack([score * affix, affix, score * other, other])
        alternatives = run_starts(self.run, self.alternative)
        run, word = self.run[alternatives], self.word[alternatives]
        words = run_starts(run, word)
        return run[words], word[words], run_means(run_means(points, alternatives), words)


def _figures(runs: Floats) -> Row:
    """Each figure's mean over the runs in which it is defined, with the mean's standard error."""
    affix, non_affix = runs[..., :2].reshape(-1, 4), runs[..., 2:].reshape(-1, 4)
    figures: Row = {}
    for prefix, sums in (("", affix + non_affix), ("affix_", affix), ("non_affix_", non_affix)):
        for name, values in zip(("precision", "recall", "f"), precision_recall_f(sums), strict=True):
            values = values[~np.isnan(values)]
            figures[prefix + name] = float(values.mean()) if len(values) else None
            figures[f"{prefix}{name}_se"] = float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else None
    return figures


def shuffled(size: int, seed: int) -> Ints:
    """The order in which `size` lines end up.

    Step i, taken from the last line to the first, swaps lines i and `targets[i]`, which settles line i. What it gets
    is the target's first content, or else what the previous swap with that target left there. Those chains of
    previous swaps are followed for all lines at once.
    """
    steps = np.arange(size)
    multipliers, increments = _leaps(size)
    states = (multipliers * np.uint64(((seed << 16) + 0x330E) % _MODULUS) + increments) & np.uint64(_MODULUS - 1)
    targets = ((steps + 1) * (states[::-1].astype(np.int64) / _MODULUS)).astype(np.int64)

    keys = np.sort(targets << 32 | steps)
    target, step = keys >> 32, keys & 0xFFFFFFFF
    again = np.flatnonzero(target[1:] == target[:-1])
    is_latest = np.ones(size, dtype=bool)
    is_latest[again + 1] = False
    held = steps.copy()  # what line i holds just before step i
    held[target[is_latest]] = step[is_latest]
    while not np.array_equal(held, further := held[held]):
        held = further
    targets[step[again]] = held[step[again + 1]]
    return targets


@lru_cache(maxsize=1)
def _leaps(size: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The generator's k-th state is `multipliers[k] * start + increments[k]`. Overflow past 2**64 does no harm."""
    powers = np.array([1, _MULTIPLIER]).repeat([1, size]).cumprod(dtype=np.uint64)
    return powers[1:], np.cumsum(powers[:-1]) * np.uint64(_INCREMENT)


PAIRS = Metric(
    "Word pairs",
    pairs,
    F_FIGURES | {"f_se": None},
    options=("samples", "repeats"),
    outside_links=partial(outside_links, each_label_once=True),
)
