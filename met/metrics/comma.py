"""CoMMA (Virpioja and others, 2011): how many labels each word shares with every other, on either side.

B pools a word's alternatives into one set; S pairs them one to one. Variant 1 also compares a word with itself.

A suffix that 15,000 words share links 200 million pairs. So each side's 64 commonest labels are kept as a bit mask,
and words with the same masks are counted together. Only pairs that share a rarer label are visited, as a correction.
"""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import Ints, batches, numbered, offsets, run_starts, share
from met._util.parallel import in_parallel
from met.metrics.differences import outside_links
from met.metrics.labelling import Candidates, Labelling
from met.metrics.metric import Metric, Score, each_system, mean_score

_MASK_BITS = 64
_COMMON_FROM = 16  # carriers
_CELLS_PER_VISIT = 2

# Variants 0 and 1 need the same sums, which are kept for as long as the system's labelling lives.
_known: WeakKeyDictionary[Labelling, dict[tuple[Labelling, bool], tuple[Candidates, Ints, Ints]]] = WeakKeyDictionary()


class Side:
    """Analyses as rows of zeros and ones. Word w has the rows from `starts[w]` up to `starts[w + 1]`."""

    def __init__(self, rows: csr_array, starts: Ints) -> None:
        self.starts, self.sizes = starts, np.diff(rows.indptr)
        self.words, self.word_of_row = len(starts) - 1, numbered(np.diff(starts))[0]
        carriers = rows.sum(axis=0)
        ranked = np.argsort(-carriers, kind="stable")
        common = min(_MASK_BITS, int((carriers >= _COMMON_FROM).sum()))
        self.mask = rows[:, ranked[:common]].astype(np.uint64) @ (np.uint64(1) << np.arange(common, dtype=np.uint64))
        self.rare = rows[:, ranked[common:]]
        self.rare_carriers = self.rare.T.tocsr()
        self.visits = self.rare @ carriers[ranked[common:]]

        # Words are of one kind if their rows have the same masks.
        by_word = pl.DataFrame({"word": self.word_of_row, "mask": self.mask})
        masks = by_word.group_by("word", maintain_order=True).agg(pl.col("mask").unique().sort())
        kinds = masks.select("mask").unique(maintain_order=True).with_row_index("kind")
        self.kind = masks.join(kinds, on="mask", maintain_order="left")["kind"].to_numpy().astype(np.int64)
        self.members = np.bincount(self.kind)
        self.kind_masks = kinds["mask"].explode().to_numpy()
        self.kind_starts = offsets(kinds["mask"].list.len().to_numpy())[:-1]

    def common_overlaps(self, rows: Ints) -> NDArray[np.uint8]:
        """Rows x kinds: the most common labels shared with one row of a word of that kind."""
        masks, back = np.unique(self.mask[rows], return_inverse=True)
        overlaps: NDArray[np.uint8] = np.bitwise_count(masks[:, None] & self.kind_masks)
        if len(self.kind_starts) < len(self.kind_masks):
            overlaps = np.maximum.reduceat(overlaps, self.kind_starts, axis=1)
        return overlaps[back]

    def surplus(self, rows: Ints, common: NDArray[np.uint8], common_row: Ints) -> csr_array:
        """Rows x words: what the rare labels add to the overlap that `common[common_row]` holds."""
        shared = self.rare[rows] @ self.rare_carriers
        if self.words == len(self.word_of_row):
            return csr_array(shared, dtype=np.int64)
        shared.sort_indices()
        row = numbered(np.diff(shared.indptr))[0]
        whole = shared.data + np.bitwise_count(self.mask[rows][row] & self.mask[shared.indices])
        word = self.word_of_row[shared.indices]
        first = run_starts(row, word)
        row, word = row[first], word[first]
        added = np.maximum.reduceat(whole, first).astype(np.int64) - common[common_row[row], self.kind[word]]
        return csr_array((added.clip(0), (row, word)), shape=(len(rows), self.words))


def overlap_sums(gold: Side, gold_rows: Ints, predicted: Side, predicted_rows: Ints) -> Ints:
    """For each pair of rows, three sums over all words: of the gold overlap, the predicted one, and the smaller.

    A row's overlap with a word is the most labels that it shares with one of the word's rows.
    """
    kinds, members = np.unique(gold.kind << 32 | predicted.kind, return_counts=True)
    gold_kinds, predicted_kinds = kinds >> 32, kinds & 0xFFFFFFFF
    order = np.lexsort([gold.mask[gold_rows], predicted.mask[predicted_rows]])
    gold_rows, predicted_rows = gold_rows[order], predicted_rows[order]
    cells = _CELLS_PER_VISIT * (gold.visits[gold_rows] + predicted.visits[predicted_rows])
    widest = max(len(kinds), len(gold.kind_masks), len(predicted.kind_masks))
    cells[run_starts(gold.mask[gold_rows], predicted.mask[predicted_rows])] += widest

    def summed(batch: slice) -> Ints:
        ours, theirs = gold_rows[batch], predicted_rows[batch]
        first = run_starts(gold.mask[ours], predicted.mask[theirs])
        alike = numbered(np.diff(first, append=len(ours)))[0]
        gold_common, predicted_common = gold.common_overlaps(ours[first]), predicted.common_overlaps(theirs[first])
        common = np.minimum(gold_common.take(gold_kinds, axis=1), predicted_common.take(predicted_kinds, axis=1))
        weighted = (gold_common, gold.members), (predicted_common, predicted.members), (common, members)
        found = np.column_stack([np.einsum("ij,j->i", *factors) for factors in weighted])

        gold_surplus = gold.surplus(ours, gold_common, alike)
        predicted_surplus = predicted.surplus(theirs, predicted_common, alike)
        both = (gold_surplus * (1 << 32) + predicted_surplus).tocoo()  # two numbers to a cell, to line them up
        in_gold = gold_common[alike[both.row], gold.kind[both.col]]
        in_predicted = predicted_common[alike[both.row], predicted.kind[both.col]]
        smaller = np.minimum(in_gold + (both.data >> 32), in_predicted + (both.data & 0xFFFFFFFF))
        gained = np.bincount(both.row, smaller - np.minimum(in_gold, in_predicted), len(ours)).astype(np.int64)
        corrections = np.column_stack([gold_surplus.sum(axis=1), predicted_surplus.sum(axis=1), gained])
        corrected: Ints = np.add(found[alike], corrections, dtype=np.int64)
        return corrected

    sums = np.zeros((len(order), 3), dtype=np.int64)
    sums[order] = np.concatenate(list(in_parallel(summed, batches(cells))))
    return sums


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


def _variant(name: str, *, strict: bool, with_self: bool) -> Metric:
    score = each_system(
        lambda gold, system: comma(gold.labelling, system.labelling, strict=strict, with_self=with_self)
    )
    return Metric(f"CoMMA-{name}", score, outside_links=partial(outside_links, each_label_once=False))


B0, B1 = _variant("B0", strict=False, with_self=False), _variant("B1", strict=False, with_self=True)
S0, S1 = _variant("S0", strict=True, with_self=False), _variant("S1", strict=True, with_self=True)
