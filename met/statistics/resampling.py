"""The paired randomisation test and its interval, for any statistic of sums over units (topics or words).

`a` and `b` hold one row of k additive parts for each unit, in the same order. `statistic` maps column sums, of shape
(..., k), to values of shape (...), NaN where undefined. The difference is always statistic(a) - statistic(b).
Every call draws from its own seed and sorts the units, so neither other calls nor the units' order change a result.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from met.statistics.significance import SIGNIFICANCE_LEVEL, Verdict

type Floats = NDArray[np.float64]
type Statistic = Callable[[Floats], Floats]

MOST_ENUMERATED = 17  # with no more differing units than this, every way to swap them is tried
_ROUNDING = 1e-12  # relative error within which two differences are equal
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float64)
_MOST_APART, _POOLS = 4000, 2000  # with more differing units than the first, all are dealt into about so many pools
_TRIALS, _FEWER_TRIALS = 100_000, 10_000
_TIE_TRIALS = 1 << 14


def randomisation(
    a: ArrayLike, b: ArrayLike, statistic: Statistic, seed: int, sizes: ArrayLike | None = None
) -> Verdict:
    """Swap each unit's parts between the systems at random.

    To test a true difference other than 0, each unit first gives up its share of that, in proportion to its size.
    """
    first, second, weights = _sorted_units(a, b, sizes)
    first_sums, second_sums = first.sum(axis=0), second.sum(axis=0)
    observed = _difference(statistic, first_sums, second_sums)
    if not len(first) or not np.isfinite(observed):
        return Verdict()
    moved, moved_size = _swaps(np.column_stack([second - first, weights / weights.sum()]), seed)
    swapped = _difference(statistic, first_sums + moved, second_sums - moved)
    scale = max(abs(float(statistic(first_sums))), np.abs(swapped[np.isfinite(swapped)]).max())
    swapped = np.repeat(swapped, len(moved_size) // len(swapped))

    # A swap is as extreme as the data for just the true differences between those of its swapped and unswapped units.
    with np.errstate(divide="ignore", invalid="ignore"):
        one = _denoised(observed - swapped, scale) / _denoised(2 * moved_size, 1)
        other = _denoised(observed + swapped, scale) / _denoised(2 - 2 * moved_size, 1)
    lows, highs = np.minimum(one, other), np.maximum(one, other)
    always = np.isnan(lows)  # nothing or all is swapped, or the swap is undefined and counts against the claim
    lows[always], highs[always] = -np.inf, np.inf
    rank = math.ceil(SIGNIFICANCE_LEVEL * len(lows)) - 1
    p = np.count_nonzero((lows <= 0) & (highs >= 0)) / len(lows)
    return Verdict.of(p, np.partition(lows, rank)[rank], np.partition(highs, -1 - rank)[-1 - rank])


def is_floor(p: float | None) -> bool:
    """Whether no random trial was as extreme as the data, so that `p` is only a bound. No exact p has these values."""
    return p in (1 / (_TRIALS + 1), 1 / (_FEWER_TRIALS + 1))


def _sorted_units(a: ArrayLike, b: ArrayLike, sizes: ArrayLike | None) -> tuple[Floats, Floats, Floats]:
    first, second = (np.asarray(parts, dtype=np.float64) for parts in (a, b))
    if first.ndim != 2 or first.shape != second.shape:
        raise ValueError(f"paired parts must both have shape (units, k), not {first.shape} and {second.shape}")
    weights = np.ones(len(first)) if sizes is None else np.asarray(sizes, dtype=np.float64)
    order = np.lexsort(np.column_stack([weights, first, second]).T)
    return first[order], second[order], weights[order]


def _difference(statistic: Statistic, first_sums: Floats, second_sums: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return statistic(first_sums) - statistic(second_sums)


def _denoised(values: Floats, scale: float) -> Floats:
    values[np.abs(values) <= _ROUNDING * scale] = 0
    return values


def _swaps(units: Floats, seed: int) -> tuple[Floats, Floats]:
    """The parts and the size that each swap moves. A unit's last column is its size, and the first swap is of nothing.

    Tied units move size alone. So where the others have few swaps, each has a run of sizes, for several of the ties'.
    """
    if np.count_nonzero(units[:, :-1].any(axis=1)) > _MOST_APART:
        units = _pooled(units, seed)
    differs = units[:, :-1].any(axis=1)
    steps, ties = units[differs], units[~differs, -1:]
    moved = _subset_sums(steps) if len(steps) <= MOST_ENUMERATED else _random_subset_sums(steps, seed)
    if len(units) <= MOST_ENUMERATED:
        tied, run = _subset_sums(ties).ravel(), 2 ** len(ties)
    else:
        tied, run = _random_tie_sums(ties, seed), max(1, _TIE_TRIALS // len(moved))
    return moved[:, :-1], np.repeat(moved[:, -1], run) + np.resize(tied, run * len(moved))


def _pooled(rows: Floats, seed: int) -> Floats:
    """The sums of equal, random pools of many units. They are as independent as the units, and cost less to draw."""
    dealt = rows[np.random.default_rng([seed, len(rows)]).permutation(len(rows))]
    return np.add.reduceat(dealt, np.arange(0, len(rows), round(len(rows) / _POOLS)))


def _subset_sums(rows: Floats) -> Floats:
    sums = np.zeros((1, rows.shape[1]))
    for row in rows:
        sums = np.concatenate([sums, sums + row])
    return sums


def _random_subset_sums(rows: Floats, seed: int) -> Floats:
    """The empty sum, then the trials: fewer of over 500 rows. One random byte picks among the subsets of eight rows."""
    random, trials = np.random.default_rng(seed), _TRIALS if len(rows) <= 500 else _FEWER_TRIALS
    sums = np.zeros((1 + trials, rows.shape[1]))
    for start in range(0, len(rows), 8):
        eight = rows[start : start + 8]
        sums[1:] += (_BITS[:, : len(eight)] @ eight).take(random.integers(256, size=trials, dtype=np.uint8), axis=0)
    return sums


def _random_tie_sums(sizes: Floats, seed: int) -> Floats:
    """The empty sum, then the trials. Of units of one size, it only matters how many are swapped."""
    random, sums = np.random.default_rng([seed, 1]), np.zeros(_TIE_TRIALS)
    for size, count in zip(*np.unique(sizes, return_counts=True), strict=True):
        sums[1:] += size * random.binomial(count, 0.5, _TIE_TRIALS - 1)
    return sums
