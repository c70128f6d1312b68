"""Words in classes, one for each term, and the evidence for moving some of them to other terms."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import Floats, Ints, count_matrix, offsets
from met.learning.evidence import Evidence

_DIGITS = 12  # gains that are equal on paper compare as equal


def numbered_texts(*texts: pl.Series) -> tuple[pl.Series, list[Ints]]:
    """The distinct texts in their order, and the place among them of each text of each series."""
    together = pl.concat([each.rename("text") for each in texts]).to_frame()
    distinct = together.unique(maintain_order=True)
    places = together.join(distinct.with_row_index("place"), on="text", maintain_order="left")["place"]
    return distinct["text"], np.split(
        places.to_numpy().astype(np.int64), offsets(np.array(list(map(len, texts))))[1:-1]
    )


class Weigher:
    """Each class is weighed once. It is known by the sum of its words' random keys."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.keys = np.random.default_rng(0).integers(2**64, size=len(evidence.words), dtype=np.uint64)
        self.known = {0: 0.0}


class Classes:
    """Its units are the distinct forms that the words have at some step. Units and terms are numbers."""

    def __init__(self, weigher: Weigher, forms: pl.Series) -> None:
        self.units, (self.unit_of_word,) = numbered_texts(forms)
        self._evidence, self._known = weigher.evidence.merged(self.units, self.unit_of_word), weigher.known
        self._unit_keys = _sums(self.unit_of_word, weigher.keys, len(self.units))

    def assign(self, terms: Ints, size: int) -> None:
        """Gives each unit one of `size` terms."""
        self.terms, self._size = terms, size
        self._members = count_matrix(terms, np.arange(len(terms)), (size, len(terms)))
        self._keys = _sums(terms, self._unit_keys, size)

    def gains(self, trials: Ints, units: Ints, terms: Ints, size: int) -> Floats:
        """What each of `size` trials gains, were it alone. A trial moves some units, each to a term."""
        moves = np.flatnonzero(terms != self.terms[units])
        if not len(moves):
            return np.zeros(size)
        trials, units = np.tile(trials[moves], 2), np.tile(units[moves], 2)
        signs, terms = np.repeat([1, -1], len(moves)), np.append(terms[moves], self.terms[units[: len(moves)]])
        changed, rows = np.unique(trials * self._size + terms, return_inverse=True)
        trials, terms = np.divmod(changed, self._size)
        changes = csr_array((signs, (rows, units)), shape=(len(changed), len(self.units)))
        keys = self._keys[terms] + _sums(rows, self._unit_keys[units] * signs.astype(np.uint64), len(changed))
        gains = self._weighed(keys, terms, changes) - self._weighed(self._keys[terms], terms)
        return np.asarray(np.bincount(trials, gains, size).round(_DIGITS))

    def _weighed(self, keys: NDArray[np.uint64], terms: Ints, changes: csr_array | None = None) -> Floats:
        distinct, first, places = np.unique(keys, return_index=True, return_inverse=True)
        values = np.array([self._known.get(key, np.nan) for key in distinct.tolist()])
        if len(new := np.flatnonzero(np.isnan(values))):
            members = self._members[terms[first[new]]]
            values[new] = self._evidence.of_classes(members if changes is None else members + changes[first[new]])
            self._known.update(zip(distinct[new].tolist(), values[new].tolist(), strict=True))
        return np.asarray(values[places])


def _sums(groups: Ints, keys: NDArray[np.uint64], size: int) -> NDArray[np.uint64]:
    sums = np.zeros(size, dtype=np.uint64)
    np.add.at(sums, groups, keys)
    return sums
