"""The shuffle of the Morpho Challenge sampler: Fisher-Yates, driven by drand48 as Perl 5.20 and later have it."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from met.linguistic.morph.ragged import Ints

_MULTIPLIER, _INCREMENT, _MODULUS = 0x5DEECE66D, 11, 1 << 48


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
    powers = np.cumprod(np.array([1, _MULTIPLIER], dtype=np.uint64).repeat([1, size]))
    return powers[1:], np.cumsum(powers[:-1]) * np.uint64(_INCREMENT)
