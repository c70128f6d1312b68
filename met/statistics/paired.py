"""Comparing two systems' scores on the same topics."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from met.errors import one_of
from met.statistics.level import DECIMALS, SIGNIFICANCE_LEVEL, Verdict, is_significant
from met.statistics.resampling import Floats, randomisation
from met.statistics.signed_ranks import hodges_lehmann, signed_rank_test

POWER = 0.8
DEFAULT_TEST, RANK_TEST = "randomisation", "wilcoxon"
TESTS = {DEFAULT_TEST: "paired randomisation test", "t": "paired t test", RANK_TEST: "Wilcoxon signed-rank test"}
_OTHER_NAMES = {"randomization": "randomisation", "permutation": "randomisation", "t-test": "t", "ttest": "t"}
FEWEST_TO_DETECT = 6  # with fewer topics, even a win on each is not significant


@dataclass(frozen=True)
class Comparison:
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
    """The key in TESTS that a user's name for a test means."""
    return one_of("test", _OTHER_NAMES.get(name.strip().lower(), name), TESTS)


def compare(scores: ArrayLike, reference: ArrayLike, test: str, seed: int) -> Comparison:
    differences = topic_differences(scores, reference)
    if not len(differences) or not np.isfinite(differences).all():
        return Comparison(None, None, None, 0, 0, 0, None, 0)
    if test == RANK_TEST and differences.any():
        found = signed_rank_test(differences)
    else:
        found = mean_test(differences, np.ones(len(differences)), test, seed)
    shift = hodges_lehmann(differences) if test == RANK_TEST else None
    direction = int(np.sign(differences.sum().round(DECIMALS) if shift is None else shift))
    wins, ties, losses = (int(np.sum(np.sign(differences) == sign)) for sign in (1, 0, -1))
    detectable = detectable_difference(differences)
    return Comparison(found.p_raw, found.ci_low, found.ci_high, wins, ties, losses, detectable, direction, shift)


def topic_differences(scores: ArrayLike, reference: ArrayLike) -> Floats:
    """With exactly 0 where only rounding error parts the two."""
    differences = np.subtract(scores, reference, dtype=np.float64)
    return np.where(differences.round(DECIMALS) == 0, 0.0, differences)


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
    level, power = NormalDist().inv_cdf(1 - SIGNIFICANCE_LEVEL / 2), NormalDist().inv_cdf(POWER)
    return (level + power) * float(differences.std(ddof=1)) / math.sqrt(len(differences) - level**2 / 2)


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
