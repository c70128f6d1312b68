"""CoMMA (Virpioja and others, 2011): how many labels each word shares with every other, on either side.

B pools a word's alternatives into one set; S pairs them one to one. Variant 1 also compares a word with itself.
"""

import numpy as np

from met.linguistic.morph.alternatives import Candidates
from met.linguistic.morph.labelling import Labelling
from met.linguistic.morph.overlap_sums import Side, overlap_sums
from met.linguistic.morph.ragged import share
from met.linguistic.morph.scores import Score, mean_score


def comma(gold: Labelling, predicted: Labelling, *, strict: bool, with_self: bool) -> Score:
    ours, theirs = _side(gold, strict), _side(predicted, strict)
    candidates = Candidates.of(ours.starts, theirs.starts)
    sums = overlap_sums(ours, candidates.gold, theirs, candidates.predicted)
    if not with_self:
        sizes = ours.sizes[candidates.gold], theirs.sizes[candidates.predicted]
        sums -= np.column_stack([*sizes, np.minimum(*sizes)])
    in_gold, in_predicted, in_both = sums.T.astype(np.float64)
    precision, recall = candidates.strict(share(in_both, in_predicted), share(in_both, in_gold))
    return mean_score(
        np.where(candidates.largest(in_predicted) > 0, precision, np.nan),
        np.where(candidates.largest(in_gold) > 0, recall, np.nan),
    )


def _side(labelling: Labelling, strict: bool) -> Side:
    if strict:
        return Side(labelling.multisets, labelling.alternative_starts)
    return Side(labelling.pooled, np.arange(labelling.words + 1))
