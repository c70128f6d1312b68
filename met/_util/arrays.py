"""Array helpers for groups of unequal size, each stored as a run of neighbouring rows."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Ints = NDArray[np.int64]
type Floats = NDArray[np.float64]

_BATCH_CELLS = 1 << 20


def offsets(sizes: NDArray[Any]) -> Ints:
    """Where each group begins, and then where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def numbered(sizes: NDArray[Any]) -> tuple[Ints, Ints]:
    """For each row of groups of these sizes, its group and its place in the group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, np.arange(len(group)) - offsets(sizes)[group]


def crossed(starts: Ints, groups: Ints, other_starts: Ints, other_groups: Ints) -> tuple[Ints, Ints, Ints]:
    """Every row of `groups[i]` with every row of `other_groups[i]`: i, the one row and the other."""
    first, other_first = starts[groups], other_starts[other_groups]
    widths = other_starts[other_groups + 1] - other_first
    owner, place = numbered((starts[groups + 1] - first) * widths)
    row, other_row = np.divmod(place, widths[owner])
    return owner, first[owner] + row, other_first[owner] + other_row


def run_starts(*keys: NDArray[Any]) -> Ints:
    """The rows at which any of the keys changes, the first included."""
    changes = np.zeros(len(keys[0]), dtype=bool)
    changes[:1] = True
    for key in keys:
        changes[1:] |= key[1:] != key[:-1]
    return np.flatnonzero(changes)


def run_means(values: Floats, starts: Ints) -> Floats:
    """The mean row of each run of rows."""
    means: Floats = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))[:, None]
    return means


def group_sums(values: Floats, group: Ints) -> Floats:
    """The sum of each group's rows, which need not be neighbours."""
    return np.column_stack([np.bincount(group, column) for column in values.T])


def batches(cells: NDArray[Any]) -> Iterator[slice]:
    """Cut rows into slices of bounded memory, given the cells that each row needs."""
    starts = run_starts(offsets(cells)[:-1] // _BATCH_CELLS)
    return (slice(start, stop) for start, stop in pairwise([*starts.tolist(), len(cells)]))


def count_matrix(rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) pair occurs."""
    from scipy.sparse import csr_array

    places = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((np.ones(len(rows), dtype=np.int32), places), shape=shape)


def share(part: NDArray[Any], whole: NDArray[Any], of_nothing: float = 0.0) -> Floats:
    shares = np.full(np.shape(whole), of_nothing)
    np.divide(part, whole, out=shares, where=whole > 0)
    return shares


def f_measure(precision: Floats, recall: Floats) -> Floats:
    """The harmonic mean: 0 if both are 0, and NaN if either is."""
    return np.where(np.isnan(precision + recall), np.nan, share(2 * precision * recall, precision + recall))
