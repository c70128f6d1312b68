"""What counts as significant and what as a tie, everywhere in met, and the orders of systems that follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SIGNIFICANCE_LEVEL = 0.05
DECIMALS = 12  # figures that agree this far are equal, as 0.3 - 0.2 and 0.2 - 0.1 are


@dataclass(frozen=True)
class Verdict:
    """A two-sided test of no difference, and the differences that the same test does not reject.

    So the interval leaves out 0 exactly when `p_raw` is significant. None is an undefined test, or an unbounded end.
    """

    p_raw: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None

    @classmethod
    def of(cls, p: float, low: float = -math.inf, high: float = math.inf) -> Verdict:
        return cls(float(p), *(float(end) + 0.0 if math.isfinite(end) else None for end in (low, high)))  # no -0.0


def is_significant(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class Agreement:
    """Kendall's tau-b with its two-sided p-value, and Spearman's rho. All are None if either order is one big tie."""

    tau: float | None = None
    p_raw: float | None = None
    rho: float | None = None


def ranks(scores: Sequence[float]) -> list[float]:
    """The highest score has rank 1. Tied scores share the mean of their ranks."""
    rounded = np.round(scores, DECIMALS)
    return [float(np.sum(rounded > score) + (np.sum(rounded == score) + 1) / 2) for score in rounded]


def leaders(scores: Sequence[float]) -> list[int]:
    """The places of the highest score. There is a winner only if it has just one."""
    rounded = np.round(scores, DECIMALS)
    return [int(place) for place in np.flatnonzero(~(rounded < rounded.max()))]


def agreement(first: Sequence[float], second: Sequence[float]) -> Agreement:
    one, other = ranks(first), ranks(second)
    if len(set(one)) < 2 or len(set(other)) < 2:
        return Agreement()
    from scipy.stats import kendalltau

    kendall = kendalltau(one, other)
    tau, rho = (round(float(value), DECIMALS) for value in (kendall.statistic, np.corrcoef(one, other)[0, 1]))
    return Agreement(tau, float(kendall.pvalue), rho)
