"""The paired randomisation test and the paired bootstrap, for any statistic of sums over units (topics or words).

`a` and `b` hold one row of k additive parts for each unit, in the same order. `statistic` maps column sums, of shape
(..., k), to values of shape (...), NaN where undefined. The difference is always statistic(a) - statistic(b).
Every call draws from its own seed and sorts the units, so neither other calls nor the units' order change a result.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Statistic: TypeAlias = Callable[[Floats], Floats]

CONFIDENCE = 0.95
MOST_ENUMERATED = 17  # with no more differing units than this, every way to swap them is tried
_ROUNDING = 1e-12  # relative error within which two differences are equal
_BATCH_CELLS = 1 << 17
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float64)
_MOST_APART, _POOLS = 4000, 2000  # more units than the first are dealt into about as many pools as the second
_RESAMPLES = 10_000


def randomisation_p(a: ArrayLike, b: ArrayLike, statistic: Statistic, seed: int) -> float | None:
    """The two-sided p-value of swapping each unit's parts between the systems at random. None if undefined."""
    first, second = _paired(a, b)
    first_sums, second_sums = first.sum(axis=0), second.sum(axis=0)
    observed = abs(_difference(statistic, first_sums, second_sums))
    if not len(first) or np.isnan(observed):
        return None
    steps = (second - first)[(first != second).any(axis=1)]
    exact = len(steps) <= MOST_ENUMERATED
    moved = _subset_sums(steps) if exact else _random_subset_sums(_pooled(steps, seed), seed)
    differences = np.abs(_difference(statistic, first_sums + moved, second_sums - moved))
    slack = _ROUNDING * max(observed, abs(statistic(first_sums)))
    as_large = int(np.count_nonzero(~(differences < observed - slack)))  # an undefined swap counts against the claim
    return as_large / len(moved) if exact else (as_large + 1) / (len(moved) + 1)


def bootstrap_interval(a: ArrayLike, b: ArrayLike, statistic: Statistic, seed: int) -> tuple[float, float] | None:
    """The 95% percentile interval of the difference, from 10,000 resamples.

    Resamples in which the difference is undefined are left out. None if all are, or with fewer than two units.
    """
    parts = _pooled(np.hstack(_paired(a, b)), seed)
    if len(parts) < 2:
        return None
    batches = _draws(len(parts), seed)
    sums, used = np.zeros((_RESAMPLES, parts.shape[1])), parts.any(axis=0)
    columns = np.ascontiguousarray(parts.T[used])
    # Not a matrix product: on a busy machine, BLAS's threads make these thin ones ten times slower.
    sums[:, used] = np.vstack([np.einsum("ru,ku->rk", drawn.astype(np.float64), columns) for drawn in batches])
    differences = _difference(statistic, *np.hsplit(sums, 2))
    defined = differences[np.isfinite(differences)]
    if not len(defined):
        return None
    low, high = np.quantile(defined, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def _paired(a: ArrayLike, b: ArrayLike) -> tuple[Floats, Floats]:
    first, second = (np.asarray(parts, dtype=np.float64) for parts in (a, b))
    if first.ndim != 2 or first.shape != second.shape:
        raise ValueError(f"paired parts must both have shape (units, k), not {first.shape} and {second.shape}")
    order = np.lexsort(np.hstack([first, second]).T)
    return first[order], second[order]


def _pooled(rows: Floats, seed: int) -> Floats:
    """The sums of equal, random pools of many units. They are as independent as the units, and cost less to draw."""
    if len(rows) <= _MOST_APART:
        return rows
    dealt = rows[np.random.default_rng([seed, len(rows)]).permutation(len(rows))]
    return np.add.reduceat(dealt, np.arange(0, len(rows), round(len(rows) / _POOLS)))


def _difference(statistic: Statistic, first_sums: Floats, second_sums: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return statistic(first_sums) - statistic(second_sums)


def _subset_sums(rows: Floats) -> Floats:
    sums = np.zeros((1, rows.shape[1]))
    for row in rows:
        sums = np.concatenate([sums, sums + row])
    return sums


def _random_subset_sums(rows: Floats, seed: int) -> Floats:
    """100,000 trials, or 10,000 of more than 500 rows. One random byte picks among the subsets of eight rows."""
    random, trials = np.random.default_rng(seed), 100_000 if len(rows) <= 500 else 10_000
    sums = np.zeros((trials, rows.shape[1]))
    for start in range(0, len(rows), 8):
        eight = rows[start : start + 8]
        sums += (_BITS[:, : len(eight)] @ eight).take(random.integers(256, size=trials, dtype=np.uint8), axis=0)
    return sums


@lru_cache(maxsize=1)  # drawing is most of the cost, and is the same for all systems
def _draws(units: int, seed: int) -> list[NDArray[np.uint8]]:
    """How often each resample drew each unit, in batches of resamples."""
    random, batch, batches = np.random.default_rng(seed), _BATCH_CELLS // units, []
    for start in range(0, _RESAMPLES, batch):
        size = min(batch, _RESAMPLES - start)
        drawn = random.integers(units, size=(size, units)) + np.arange(size)[:, None] * units
        batches.append(np.bincount(drawn.ravel(), minlength=size * units).astype(np.uint8).reshape(size, units))
    return batches
