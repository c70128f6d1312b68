"""The one-to-one matching of largest weight in a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from met.linguistic.morph.ragged import Floats, Ints

_MOST_ROUNDS = 50


def heaviest_matching(weights: csr_array) -> tuple[Ints, Ints]:
    """The matched rows and their columns. Weights are positive, and a row or column may stay unmatched.

    The solver's time is quadratic, so the safe cells are settled first: those that weigh as much as the best other
    cell of their row and the best other cell of their column together. Some heaviest matching holds any such cell.
    """
    cells = weights.tocoo()
    row, column, weight = cells.row.astype(np.int64), cells.col.astype(np.int64), cells.data
    partner, taken = np.full(weights.shape[0], -1), np.zeros(weights.shape[1], dtype=bool)
    for _ in range(_MOST_ROUNDS):
        safe = np.flatnonzero(weight >= _best_other(row, weight) + _best_other(column, weight))
        if not len(safe):
            break
        for line in (row, column):
            safe = safe[np.unique(line[safe], return_index=True)[1]]
        partner[row[safe]], taken[column[safe]] = column[safe], True
        left = (partner[row] < 0) & ~taken[column]
        row, column, weight = row[left], column[left], weight[left]
    if len(weight):
        rows, columns = _solve(row, column, weight)
        partner[rows] = columns
    return np.flatnonzero(partner >= 0), partner[partner >= 0]


def _best_other(line: Ints, weight: Floats) -> Floats:
    """For each cell, the largest weight among the other cells of its line, or 0."""
    best, second = np.zeros((2, line.max(initial=0) + 1))
    np.maximum.at(best, line, weight)
    is_only_best = weight == best[line]
    is_only_best &= np.bincount(line, is_only_best)[line] == 1
    np.maximum.at(second, line[~is_only_best], weight[~is_only_best])
    other: Floats = np.where(is_only_best, second[line], best[line])
    return other


def _solve(row: Ints, column: Ints, weight: Floats) -> tuple[Ints, Ints]:
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    (rows, row), (columns, column) = (np.unique(line, return_inverse=True) for line in (row, column))
    ceiling = weight.max() + 1
    costs = csr_array((ceiling - weight, (row.astype(np.int32), column.astype(np.int32))))
    unmatched = eye_array(len(rows)) * ceiling  # a spare column for each row
    matched, partners = min_weight_full_bipartite_matching(hstack([costs, unmatched], format="csr"))
    real = partners < len(columns)
    return rows[matched[real]], columns[partners[real]]
