"""Orders of systems, and how well two orders agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from met.statistics.level import DECIMALS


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
