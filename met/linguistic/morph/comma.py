"""CoMMA (Virpioja and others, 2011): how many labels each word shares with every other, on either side.

B pools a word's alternatives into one set; S pairs them one to one. Variant 1 also compares a word with itself.
"""

from weakref import WeakKeyDictionary

import numpy as np

from met.linguistic.morph.alternatives import Candidates
from met.linguistic.morph.labelling import Labelling
from met.linguistic.morph.overlap_sums import Side, overlap_sums
from met.linguistic.morph.ragged import Ints, share
from met.linguistic.morph.scores import Score, mean_score

# Variants 0 and 1 need the same sums, which are kept for as long as the system's labelling lives.
_known: WeakKeyDictionary[Labelling, dict[tuple[Labelling, bool], tuple[Candidates, Ints, Ints]]] = WeakKeyDictionary()


def comma(gold: Labelling, predicted: Labelling, *, strict: bool, with_self: bool) -> Score:
    known = _known.setdefault(predicted, {})
    if (gold, strict) not in known:
        known[gold, strict] = _overlaps(_side(gold, strict), _side(predicted, strict))
    candidates, with_all, with_itself = known[gold, strict]
    in_gold, in_predicted, in_both = (with_all if with_self else with_all - with_itself).T.astype(np.float64)
    precision, recall = candidates.strict(share(in_both, in_predicted), share(in_both, in_gold))
    return mean_score(
        np.where(candidates.largest(in_predicted) > 0, precision, np.nan),
        np.where(candidates.largest(in_gold) > 0, recall, np.nan),
    )


def _overlaps(gold: Side, predicted: Side) -> tuple[Candidates, Ints, Ints]:
    candidates = Candidates.of(gold.starts, predicted.starts)
    sizes = gold.sizes[candidates.gold], predicted.sizes[candidates.predicted]
    with_itself = np.column_stack([*sizes, np.minimum(*sizes)])
    return candidates, overlap_sums(gold, candidates.gold, predicted, candidates.predicted), with_itself


def _side(labelling: Labelling, strict: bool) -> Side:
    if strict:
        return Side(labelling.multisets, labelling.alternative_starts)
    return Side(labelling.pooled, np.arange(labelling.words + 1))
