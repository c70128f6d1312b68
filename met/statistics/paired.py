"""Comparing two systems' scores on the same topics.

Wilcoxon's signed-rank test is of the Hodges-Lehmann shift, the median of the Walsh averages.

A Walsh average is the mean of two differences, or one difference alone. The sum of the negative differences' ranks
counts the Walsh averages below 0, and half of those at 0. So the ends of the interval are Walsh averages too.
Differences of 0 are left out of the test, the shift and the interval.
"""

import math
import sys
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from met.errors import MetError, one_of
from met.statistics.resampling import Floats, is_floor, randomisation
from met.statistics.significance import DECIMALS, SIGNIFICANCE_LEVEL, Verdict, is_significant

POWER = 0.8
DEFAULT_TEST, RANK_TEST = "randomisation", "wilcoxon"
TESTS = (DEFAULT_TEST, "t", RANK_TEST)
_OTHER_NAMES = {"randomization": "randomisation", "permutation": "randomisation", "t-test": "t", "ttest": "t"}
FEWEST_TO_DETECT = 6  # with fewer topics, even a win on each is not significant

_Z_LEVEL, _Z_POWER = NormalDist().inv_cdf(1 - SIGNIFICANCE_LEVEL / 2), NormalDist().inv_cdf(POWER)
_MOST_EXACT, _MOST_EXACT_WITH_TIES = 50, 13  # as in scipy


@dataclass(frozen=True)
class PairedTest:
    """What is None is undefined. Differences are the system's score less the reference's."""

    p_raw: float | None
    ci_low: float | None
    ci_high: float | None
    wins: int
    ties: int
    losses: int
    detectable: float | None
    direction: int  # 1 if the test leans to the system, -1 if to the reference, else 0
    shift: float | None = None  # under the rank test, what p and the interval are of; else they are of the mean


def known_test(name: str) -> str:
    """The one of TESTS that a user's name for a test means."""
    return one_of("test", _OTHER_NAMES.get(name.strip().lower(), name), TESTS)


def refuse_weighted_ranks(test: str) -> None:
    if test == RANK_TEST:
        raise MetError("a test of ranks cannot weigh topics. Use --test randomisation or t, or leave out the weights")


def compare(scores: ArrayLike, reference: ArrayLike, test: str, seed: int, sizes: Floats | None = None) -> PairedTest:
    """`sizes` are the topics' weights, with a mean of 1."""
    differences = topic_differences(scores, reference)
    if sizes is None:
        sizes = np.ones(len(differences))
    elif (sizes != 1).any():
        refuse_weighted_ranks(test)
    if not len(differences) or not np.isfinite(differences).all():
        return PairedTest(None, None, None, 0, 0, 0, None, 0)
    if test == RANK_TEST and differences.any():
        found = signed_rank_test(differences)
    else:
        found = mean_test(differences * sizes, sizes, test, seed)
    shift = hodges_lehmann(differences) if test == RANK_TEST else None
    direction = int(np.sign((differences * sizes).sum().round(DECIMALS) if shift is None else shift))
    wins, ties, losses = (int(np.sum(np.sign(differences) == sign)) for sign in (1, 0, -1))
    detectable = detectable_difference(sizes * (differences - np.average(differences, weights=sizes)))
    return PairedTest(found.p_raw, found.ci_low, found.ci_high, wins, ties, losses, detectable, direction, shift)


def topic_differences(scores: ArrayLike, reference: ArrayLike) -> Floats:
    """With exactly 0 where only rounding error parts the two."""
    differences = np.asarray(scores, dtype=np.float64) - np.asarray(reference, dtype=np.float64)
    return np.asarray(np.where(differences.round(DECIMALS) == 0, 0.0, differences))


def mean_test(differences: Floats, sizes: Floats, test: str, seed: int) -> Verdict:
    """The t or randomisation test of the differences' sum over the sizes' sum: of their mean, if each size is 1.

    A true value x is tested on `differences - x * sizes`. Systems that tie on every topic get p = 1.
    """
    if not differences.any():
        return Verdict(1.0, 0.0, 0.0) if len(differences) >= FEWEST_TO_DETECT else Verdict(1.0)
    if test == "t":
        return _t(differences, sizes)
    parts, total = differences[:, None], sizes.sum()
    return randomisation(parts, np.zeros_like(parts), lambda sums: sums[..., 0] / total, seed, sizes)


def detectable_difference(differences: Floats) -> float | None:
    """The true mean difference that one test at the 5% level finds 80% of the time, given this spread over topics.

    It is the paired t test's, by Guenther's (1981) correction to the normal formula.
    """
    if len(differences) < FEWEST_TO_DETECT or not _varies(differences):
        return None
    return (_Z_LEVEL + _Z_POWER) * float(differences.std(ddof=1)) / math.sqrt(len(differences) - _Z_LEVEL**2 / 2)


def topics_needed(wanted: float | None, detectable: float | None, topics: int) -> int | None:
    """How many topics detect the `wanted` difference, if so many `topics` of their kind detect `detectable`."""
    if not wanted or detectable is None:
        return None
    needed = (detectable / wanted) ** 2 * (topics - _Z_LEVEL**2 / 2) + _Z_LEVEL**2 / 2
    return max(FEWEST_TO_DETECT, math.ceil(round(needed, 6)))


def equivalence_p(differences: Floats, margin: float, test: str, seed: int, sizes: Floats | None = None) -> float:
    """The larger p of two one-sided tests: that the mean difference is above -margin, and that it is below margin.

    Ranks cannot test a mean, nor can the t test one without spread, so those get the randomisation test.
    """
    test = test if test == "t" and _varies(differences) else DEFAULT_TEST
    weights = np.ones(len(differences)) if sizes is None else sizes

    def above_zero(moved: Floats) -> float:
        p = mean_test(moved, weights, test, seed).p_raw
        assert p is not None
        if moved.sum() <= 0:
            return 1 - p / 2
        return p if is_floor(p) else p / 2

    return max(above_zero(weights * topic_differences(sign * differences, -margin)) for sign in (1, -1))


def effective_topics(weights: Floats) -> float:
    """How many equal topics give a mean as firm as these do (Kish's effective sample size)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def could_hide(differences: Floats, margin: float, sizes: Floats) -> bool:
    """Whether the topics are too few to show equivalence, since they may just have missed those that differ.

    Where next to none of n topics differ, up to 3 in n others may (the rule of three), each by up to 1.
    """
    return int(np.count_nonzero(differences)) < FEWEST_TO_DETECT and margin < 3 / effective_topics(sizes)


def tail_bound(differences: Floats) -> float:
    """Hoeffding's upper bound on the randomisation test's p."""
    spread = float(differences @ differences)
    return max(2 * math.exp(-(float(differences.sum()) ** 2) / (2 * spread)), sys.float_info.min) if spread else 1.0


def _varies(differences: Floats) -> bool:
    return bool(np.ptp(differences).round(DECIMALS) > 0)


def _t(differences: Floats, sizes: Floats) -> Verdict:
    """With Fieller's interval, which for equal sizes is the usual one."""
    from scipy.stats import t, ttest_1samp

    if not _varies(differences):
        return Verdict()
    p, estimate = float(ttest_1samp(differences, 0).pvalue), differences.sum() / sizes.sum()
    critical = t.isf(SIGNIFICANCE_LEVEL / 2, len(sizes) - 1)
    (spread, joint), (_, of_sizes) = np.cov(differences - estimate * sizes, sizes) * critical**2 / len(sizes)
    firmness = sizes.mean() ** 2 - of_sizes
    if firmness <= 0 and not is_significant(p):
        return Verdict.of(p)
    reach = math.sqrt(joint**2 + firmness * spread)
    low, high = estimate - (joint + reach) / firmness, estimate - (joint - reach) / firmness
    if firmness > 0:
        return Verdict.of(p, low, high)
    # The mean size could be 0, so the ratio has no bound away from 0.
    return Verdict.of(p, low=low) if estimate > 0 else Verdict.of(p, high=high)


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
