"""EMMA (Spiegler and Monson, 2010) and EMMA-2 (Virpioja and others, 2011): map labels to labels, then compare.

EMMA uses one one-to-one matching. EMMA-2 maps each label to its commonest companion, once in each direction, as its
authors' script does; morphoeval 0.3.0 never checks that the mapped label occurs in the word, and so scores higher.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from met.linguistic.morph.alternatives import Candidates
from met.linguistic.morph.labelling import Labelling, row_products, tally
from met.linguistic.morph.matching import heaviest_matching
from met.linguistic.morph.ragged import Ints, run_starts
from met.linguistic.morph.scores import Score, mean_score

_UNITS_PER_WORD = 720_720  # weights are whole numbers of these, so that equal ones tie; 1 to 16 all divide it
_UNMAPPED = -1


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
