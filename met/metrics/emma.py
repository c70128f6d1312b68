"""EMMA (Spiegler and Monson, 2010) and EMMA-2 (Virpioja and others, 2011): map labels to labels, then compare.

EMMA uses one one-to-one matching. EMMA-2 maps each label to its commonest companion, once in each direction, as its
authors' script does; morphoeval 0.3.0 never checks that the mapped label occurs in the word, and so scores higher.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, hstack

from met._util.arrays import Floats, Ints, run_starts
from met.metrics.labelling import Candidates, Labelling, row_products, tally
from met.metrics.metric import Metric, Score, each_system, mean_score

_UNITS_PER_WORD = 720_720  # weights are whole numbers of these, so that equal ones tie; 1 to 16 all divide it
_UNMAPPED = -1

_MOST_ROUNDS = 50


def emma(gold: Labelling, predicted: Labelling) -> Score:
    weights = _cooccurrence(gold, predicted)
    matched, partners = heaviest_matching(weights)
    to_gold, to_predicted = np.full(weights.shape[0], _UNMAPPED), np.full(weights.shape[1], _UNMAPPED)
    to_gold[matched], to_predicted[partners] = partners, matched
    return _score(gold, predicted, to_gold, to_predicted)


def emma_2(gold: Labelling, predicted: Labelling) -> Score:
    weights = _cooccurrence(gold, predicted)
    return _score(gold, predicted, _heaviest_columns(weights), _heaviest_columns(weights.T.tocsr()))


def _cooccurrence(gold: Labelling, predicted: Labelling) -> csr_array:
    """Predicted labels x gold labels. A word's weight is spread over its pairs of alternatives."""
    ours, theirs = (
        tally(side.word_of_occurrence, side.labels, (side.words, len(side.is_affix))) for side in (gold, predicted)
    )
    per_pair = _UNITS_PER_WORD / (gold.alternatives_per_word * predicted.alternatives_per_word)
    weights = csr_array(theirs.T @ diags_array(per_pair) @ ours)
    weights.data = np.ceil(weights.data - 1e-3)
    weights.sort_indices()
    return weights


def _heaviest_columns(weights: csr_array) -> Ints:
    """Each row's heaviest column; of equals, the first."""
    cells = weights.tocoo()
    heaviest = np.flatnonzero(cells.data == np.maximum.reduceat(cells.data, weights.indptr[:-1])[cells.row])
    return cells.col[heaviest[run_starts(cells.row[heaviest])]].astype(np.int64)


def _score(gold: Labelling, predicted: Labelling, to_gold: Ints, to_predicted: Ints) -> Score:
    candidates = Candidates.of(gold.alternative_starts, predicted.alternative_starts)
    ours, theirs = candidates.gold, candidates.predicted
    precision = _found(predicted, theirs, to_gold, gold, ours) / predicted.labels_per_alternative[theirs]
    recall = _found(gold, ours, to_predicted, predicted, theirs) / gold.labels_per_alternative[ours]
    return mean_score(
        candidates.paired_total(precision) / candidates.predicted_per_word,
        candidates.paired_total(recall) / candidates.gold_per_word,
    )


def _found(source: Labelling, rows: Ints, image: Ints, target: Labelling, target_rows: Ints) -> Ints:
    """How many labels of each source alternative have their image in the target alternative."""
    images = image[source.labels]
    kept = images != _UNMAPPED
    shape = (len(source.labels_per_alternative), len(target.is_affix))
    return row_products(
        tally(source.alternative_of_occurrence[kept], images[kept], shape), rows, target.sets, target_rows
    )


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


EMMA = Metric("EMMA", each_system(lambda gold, system: emma(gold.labelling, system.labelling)))
EMMA_2 = Metric("EMMA-2", each_system(lambda gold, system: emma_2(gold.labelling, system.labelling)))
