"""Wilcoxon's signed-rank test, and what it tests: the Hodges-Lehmann shift, the median of the Walsh averages.

A Walsh average is the mean of two differences, or one difference alone. The sum of the negative differences' ranks
counts the Walsh averages below 0, and half of those at 0. So the ends of the interval are Walsh averages too.
Differences of 0 are left out of the test, the shift and the interval.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from met.statistics.level import DECIMALS, Verdict, is_significant
from met.statistics.resampling import Floats

_MOST_EXACT, _MOST_EXACT_WITH_TIES = 50, 13  # as in scipy


def signed_rank_test(differences: Floats) -> Verdict:
    moved = _whole(differences)
    _, group, sizes = np.unique(np.abs(moved), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    exact = len(differences) <= (_MOST_EXACT if len(sizes) == len(differences) else _MOST_EXACT_WITH_TIES)
    p_of = _exact_p(ranks) if exact else _normal_p(ranks)
    total, negative = ranks.sum(), ranks[moved < 0].sum()
    p = p_of(min(negative, total - negative))

    step = 0.5 if (ranks % 1).any() else 1.0
    rejected = bisect_left(range(int(total / step) // 2), True, key=lambda sum_: not is_significant(p_of(sum_ * step)))
    if not rejected:
        return Verdict.of(p)
    place = (rejected - 0.5) * step  # between the last rank sum that is rejected and the first that is not
    return Verdict.of(p, _walsh_quantile(moved, place), _walsh_quantile(moved, total - place))


def hodges_lehmann(differences: Floats) -> float:
    moved = _whole(differences)
    return _walsh_quantile(moved, len(moved) * (len(moved) + 1) / 4) if len(moved) else 0.0


def _whole(differences: Floats) -> Floats:
    """Those that are not 0, sorted, in whole units of the last decimal that counts, so that their sums are exact."""
    units = np.round(differences * 10.0**DECIMALS)
    return np.sort(units[units != 0])


def _exact_p(ranks: Floats) -> Callable[[float], float]:
    chances = np.ones(1)  # of each rank sum, in halves
    for halves in (2 * ranks).astype(int):
        chances = (np.pad(chances, (0, halves)) + np.pad(chances, (halves, 0))) / 2
    at_most = chances.cumsum()
    return lambda smaller_sum: min(1.0, 2 * at_most[int(2 * smaller_sum)])


def _normal_p(ranks: Floats) -> Callable[[float], float]:
    null = NormalDist(ranks.sum() / 2, math.sqrt((ranks**2).sum() / 4))
    return lambda smaller_sum: math.erfc(-null.zscore(smaller_sum) / math.sqrt(2))


def _walsh_quantile(moved: Floats, place: float) -> float:
    """The value with `place` Walsh averages below it, where one at that value counts as a half.

    A coarse measure, such as P@10, puts many averages at exactly 0. The test counts half of them to each side. So they
    are spread evenly, half way to their neighbours, as for the median of grouped data.
    """
    below, through = _count_up_to(moved, -1), _count_up_to(moved, 0)
    if below < through and below <= place <= through:
        lean = (2 * place - below - through) / (through - below)
        return abs(lean) * _walsh_average(moved, through + 1 if lean > 0 else below) / 2 + 0.0
    return (_walsh_average(moved, math.ceil(place)) + _walsh_average(moved, math.floor(place) + 1)) / 2


def _walsh_average(moved: Floats, number: int) -> float:
    """The average with this number, from 1 for the least. They are too many to list, so its value is searched for."""
    low, high = 2 * int(moved[0]), 2 * int(moved[-1])
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if _count_up_to(moved, middle) >= number else (middle + 1, high)
    return low / 2 / 10.0**DECIMALS


def _count_up_to(moved: Floats, pair_sum: int) -> int:
    """How many Walsh averages are at most half of `pair_sum`."""
    ordered_pairs = np.searchsorted(moved, pair_sum - moved, side="right").sum()
    return int(ordered_pairs + np.count_nonzero(2 * moved <= pair_sum)) // 2
