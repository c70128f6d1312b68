"""Pairing a word's gold alternatives with its predicted ones, one to one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from met.linguistic.morph.ragged import Floats, Ints, crossed, offsets
from met.linguistic.morph.scores import f_measure

_TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Candidates:
    """Every gold alternative of each word with every predicted one, in the order of the words."""

    word: Ints
    gold: Ints
    predicted: Ints
    gold_per_word: Ints
    predicted_per_word: Ints

    @classmethod
    def of(cls, gold_starts: Ints, predicted_starts: Ints) -> "Candidates":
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
