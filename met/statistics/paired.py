"""Comparing two systems' scores on the same topics."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from met.errors import one_of
from met.statistics.level import SIGNIFICANCE_LEVEL
from met.statistics.resampling import Floats, bootstrap_interval, randomisation_p

POWER = 0.8
DEFAULT_TEST = "randomisation"
DECIMALS = 12  # differences that agree this far are equal, as 0.3 - 0.2 and 0.2 - 0.1 are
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


def compare(scores: ArrayLike, reference: ArrayLike, test: str, seed: int) -> Comparison:
    differences = topic_differences(scores, reference)
    interval = bootstrap_interval(*_as_parts(differences), lambda sums: sums[..., 0] / len(differences), seed)
    wins, losses = int(np.sum(differences > 0)), int(np.sum(differences < 0))
    low, high = interval or (None, None)
    p = paired_p(differences, test, seed)
    direction = int(np.sign(round(float(TESTS[test].weigh(differences).sum()), DECIMALS)))
    ties = len(differences) - wins - losses
    return Comparison(p, low, high, wins, ties, losses, detectable_difference(differences), direction)


def topic_differences(scores: ArrayLike, reference: ArrayLike) -> Floats:
    """With exactly 0 where only rounding error parts the two."""
    differences = np.subtract(scores, reference, dtype=np.float64)
    return np.where(differences.round(DECIMALS) == 0, 0.0, differences)


def paired_p(differences: Floats, test: str, seed: int) -> float | None:
    """The two-sided p-value of the named test. Systems that tie on every topic get 1 from each test."""
    if not len(differences) or not np.isfinite(differences).all():
        return None
    return TESTS[test].p(differences, seed) if differences.any() else 1.0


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


def _as_parts(differences: Floats) -> tuple[Floats, Floats]:
    """A difference of means depends on the topics' differences alone."""
    return differences[:, None], np.zeros((len(differences), 1))


def _randomisation(differences: Floats, seed: int) -> float | None:
    return randomisation_p(*_as_parts(differences), lambda sums: sums[..., 0], seed)


def _t(differences: Floats, _seed: int) -> float | None:
    from scipy.stats import ttest_1samp

    return float(ttest_1samp(differences, 0).pvalue) if _varies(differences) else None


def _wilcoxon(differences: Floats, _seed: int) -> float | None:
    from scipy.stats import wilcoxon

    return float(wilcoxon(differences.round(DECIMALS)).pvalue)


def _signed_ranks(differences: Floats) -> Floats:
    from scipy.stats import rankdata

    moved = differences[differences != 0].round(DECIMALS)
    return np.asarray(np.sign(moved) * rankdata(np.abs(moved)))


@dataclass(frozen=True)
class PairedTest:
    title: str
    p: Callable[[Floats, int], float | None]
    weigh: Callable[[Floats], Floats] = np.asarray  # what the test adds up


TESTS = {
    "randomisation": PairedTest("paired randomisation test", _randomisation),
    "t": PairedTest("paired t test", _t),
    "wilcoxon": PairedTest("Wilcoxon signed-rank test", _wilcoxon, _signed_ranks),
}
_OTHER_NAMES = {"randomization": "randomisation", "permutation": "randomisation", "t-test": "t", "ttest": "t"}


def known_test(name: str) -> str:
    """The key in TESTS that a user's name for a test means."""
    return one_of("test", _OTHER_NAMES.get(name.strip().lower(), name), TESTS)
