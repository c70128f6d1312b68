"""Analyses as integer arrays and sparse matrices. Labels are opaque: only their identity counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import Floats, Ints, batches, crossed, f_measure, numbered, offsets, run_starts
from met.analyses import Analyses, is_tag

_TIE_BREAK = 1e-9


@dataclass(frozen=True, eq=False)
class Labelling:
    """Words have alternatives, and alternatives have occurrences of labels. Labels are numbered in byte order."""

    alternative_starts: Ints  # by word
    occurrence_starts: Ints  # by alternative
    labels: Ints  # by occurrence
    is_affix: NDArray[np.bool_]  # by label

    @classmethod
    def of(cls, analyses: Analyses) -> Labelling:
        """`analyses` are sorted by `id`, and every word has one."""
        occurrences = analyses["morphemes"].explode()
        names = occurrences.unique().sort()
        return cls(
            offsets(np.bincount(analyses["id"].to_numpy())),
            offsets(analyses["morphemes"].list.len().to_numpy()),
            occurrences.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64),
            pl.select(is_tag(pl.lit(names))).to_series().to_numpy(),
        )

    @property
    def words(self) -> int:
        return len(self.alternative_starts) - 1

    @cached_property
    def alternatives_per_word(self) -> Ints:
        return np.diff(self.alternative_starts)

    @cached_property
    def labels_per_alternative(self) -> Ints:
        return np.diff(self.occurrence_starts)

    @cached_property
    def word_of_alternative(self) -> Ints:
        return numbered(self.alternatives_per_word)[0]

    @cached_property
    def alternative_of_occurrence(self) -> Ints:
        return numbered(self.labels_per_alternative)[0]

    @cached_property
    def word_of_occurrence(self) -> Ints:
        return self.word_of_alternative[self.alternative_of_occurrence]

    @cached_property
    def counts(self) -> csr_array:
        """Alternatives x labels: how often each occurs."""
        shape = (len(self.labels_per_alternative), len(self.is_affix))
        return tally(self.alternative_of_occurrence, self.labels, shape)

    @cached_property
    def sets(self) -> csr_array:
        """Alternatives x labels: 1 where it occurs."""
        return self.counts.sign()

    @cached_property
    def pooled(self) -> csr_array:
        """Words x labels: 1 where it occurs in any alternative."""
        return tally(self.word_of_occurrence, self.labels, (self.words, len(self.is_affix))).sign()

    @cached_property
    def multisets(self) -> csr_array:
        """Like `sets`, but a label's second occurrence in an alternative is a label of its own, and so on."""
        cells = self.counts.tocoo()
        cell, repeat = numbered(cells.data)
        distinct, columns = np.unique(repeat * len(self.is_affix) + cells.col[cell], return_inverse=True)
        return tally(cells.row[cell], columns, (cells.shape[0], len(distinct)))

    def most_shared(self, words: Ints, others: Ints) -> Ints:
        """For each pair of words, the most distinct labels that an alternative of each have in common."""
        distinct, back = np.unique(words * self.words + others, return_inverse=True)
        words, others = np.divmod(distinct, self.words)
        most = np.zeros(len(words), dtype=np.int64)
        for batch in batches(self.alternatives_per_word[words] * self.alternatives_per_word[others]):
            pair, one, other = crossed(self.alternative_starts, words[batch], self.alternative_starts, others[batch])
            most[batch] = np.maximum.reduceat(row_products(self.sets, one, self.sets, other), run_starts(pair))
        return most[back]


def tally(rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]) -> csr_array:
    """How often each cell is named."""
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array((np.ones(len(rows), dtype=np.int32), cells), shape=shape)


def row_products(one: csr_array, rows: Ints, other: csr_array, other_rows: Ints) -> Ints:
    """The dot product of `one[rows[i]]` and `other[other_rows[i]]`, for each i."""
    products = np.zeros(len(rows), dtype=np.int64)
    for batch in batches(np.diff(one.indptr)[rows] + np.diff(other.indptr)[other_rows]):
        products[batch] = one[rows[batch]].multiply(other[other_rows[batch]]).sum(axis=1)
    return products


@dataclass(frozen=True)
class Candidates:
    """Every gold alternative of each word with every predicted one, in the order of the words."""

    word: Ints
    gold: Ints
    predicted: Ints
    gold_per_word: Ints
    predicted_per_word: Ints

    @classmethod
    def of(cls, gold_starts: Ints, predicted_starts: Ints) -> Candidates:
        words = np.arange(len(gold_starts) - 1)
        crossing = crossed(gold_starts, words, predicted_starts, words)
        return cls(*crossing, np.diff(gold_starts), np.diff(predicted_starts))

    @property
    def starts(self) -> Ints:
        return offsets(self.gold_per_word * self.predicted_per_word)[:-1]

    def largest(self, values: Floats) -> Floats:
        """Each word's largest value."""
        return np.maximum.reduceat(values, self.starts)

    def paired_total(self, values: Floats) -> Floats:
        """Each word's largest total over one-to-one pairings."""
        return np.add.reduceat(values * self._chosen(values), self.starts)

    def strict(self, precision: Floats, recall: Floats) -> tuple[Floats, Floats]:
        """Each word's precision and recall under the pairing of largest total F. Ties go to the larger precision."""
        chosen = self._chosen(f_measure(precision, recall) + _TIE_BREAK * (precision + recall / 1000))
        return (
            np.add.reduceat(precision * chosen, self.starts) / self.predicted_per_word,
            np.add.reduceat(recall * chosen, self.starts) / self.gold_per_word,
        )

    def _chosen(self, gains: Floats) -> NDArray[np.bool_]:
        starts, chosen = self.starts, np.zeros(len(gains), dtype=bool)
        several = (self.gold_per_word > 1) & (self.predicted_per_word > 1)
        places = np.where(gains == self.largest(gains)[self.word], np.arange(len(gains)), len(gains))
        chosen[np.minimum.reduceat(places, starts)[~several]] = True
        if several.any():
            from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

            blocks = zip(starts[several], self.gold_per_word[several], self.predicted_per_word[several], strict=True)
            for start, height, width in blocks:
                block = gains[start : start + height * width].reshape(height, width)
                rows, columns = linear_sum_assignment(block, maximize=True)
                chosen[start + rows * width + columns] = True
        return chosen
