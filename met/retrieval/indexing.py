"""A collection as a system indexes it: counts of units, such as words, and a mapping from those units to terms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse._sparsetools import csr_matmat_maxnnz

from met._util.arrays import count_matrix
from met._util.parallel import in_parallel
from met.collection.collection import Collection
from met.collection.counts import Counts, Shard
from met.retrieval.queries import Queries

_FEW_UNITS = 50_000  # up to here, picking their rows from a shard is quicker than passing over it


@dataclass(frozen=True)
class IndexSize:
    postings: int  # distinct pairs of a term and a document, in each field
    vocabulary: int  # distinct terms in the documents


class Indexing(ABC):
    """It is the `TermCounts` of the whole text, and `fields` gives those of each field that is searched."""

    collection: Collection
    counts: Counts

    @property
    @abstractmethod
    def digest(self) -> str:
        """The same for any two systems that index this collection alike."""

    @property
    @abstractmethod
    def lengths(self) -> NDArray[np.int64]: ...

    @abstractmethod
    def units_of(self, terms: pl.Series) -> csr_array:
        """How often each of these distinct terms is in each unit. Columns past the counted units are ignored."""

    @abstractmethod
    def occurrences(self) -> tuple[NDArray[np.integer], pl.Series]:
        """For each occurrence of a term in a unit: the unit, and the term."""

    @abstractmethod
    def queries(self, topics: pl.DataFrame, fields: Sequence[str]) -> Queries:
        """Of some of the collection's topics, from these fields of theirs."""

    @abstractmethod
    def settings(self, queries: Queries) -> dict[str, str]:
        """What a signature says of the data and the system."""

    def reach(self, fields: Sequence[str]) -> dict[str, Any]:
        """How much of the term list, and of the scored topics, the system reached, if it works on that list."""
        return {}

    @property
    def stacked(self) -> int:
        return 0

    @property
    def name(self) -> str:
        return self.collection.name

    @property
    def key(self) -> object:
        return [self.counts.digest, self.collection.digests["stop"], self.digest]

    @property
    def id_order(self) -> NDArray[np.integer]:
        return self.counts.documents["id_order"].to_numpy()

    @cached_property
    def fields(self) -> list[Self]:
        return [self if counts is self.counts else self._within(counts) for counts in self.counts.fields]

    def terms(self) -> pl.Series:
        units, terms = self.occurrences()
        totals = self.counts.words["count"].to_numpy()
        return terms.filter((units < len(totals)) & (totals.take(units, mode="clip") > 0)).unique().sort()

    def counts_of(self, terms: pl.Series) -> tuple[NDArray[np.integer], Callable[[], Iterator[csr_array]]]:
        by_unit = self.units_of(terms)[:, : self.counts.words.height]
        totals, of_shard = by_unit @ self.counts.words["count"].to_numpy().astype(np.int64), _counter(by_unit)
        return totals, lambda: in_parallel(of_shard, self.counts.shards)

    def size(self) -> IndexSize:
        """A term of one unit has that unit's postings. Only for a term of several are their documents united."""
        units, terms = self._numbered_terms()
        shape = max(int(units.max(initial=0)) + 1, self.counts.words.height), int(terms.max(initial=0)) + 1
        by_unit = count_matrix(units, terms, shape)[: self.counts.words.height]
        units_in_term = np.bincount(by_unit.indices, minlength=by_unit.shape[1])
        shared = by_unit[:, units_in_term > 1]
        unshared_terms = np.diff(by_unit.indptr) - np.diff(shared.indptr)

        def postings(shard: Shard) -> int:
            units, matrix = shard.words(), shard.matrix()
            united = _entries_of_product(shared[units].T.tocsr(), matrix) if shared.nnz else 0
            return united + int(unshared_terms[units] @ np.diff(matrix.indptr))

        shards = [shard for field in self.counts.fields for shard in field.shards]
        return IndexSize(sum(in_parallel(postings, shards)), int(np.count_nonzero(units_in_term)))

    def _numbered_terms(self) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
        units, terms = self.occurrences()
        return units, terms.cast(pl.Categorical(pl.Categories.random())).to_physical().to_numpy()

    def _within(self, field: Counts) -> Self:
        own = copy(self)
        own.counts = field
        vars(own).pop("lengths", None)
        return own


def _counter(by_unit: csr_array) -> Callable[[Shard], csr_array]:
    """From terms x units, the function that gives a shard's terms x documents."""
    units = np.flatnonzero(np.bincount(by_unit.indices, minlength=by_unit.shape[1]))
    if len(units) <= _FEW_UNITS:
        by_needed_unit = by_unit[:, units]
        return lambda shard: csr_array(by_needed_unit @ shard.postings(units))
    by_term = by_unit.T.tocsr()
    return lambda shard: csr_array(by_term[shard.words()].T.tocsr() @ shard.matrix())


def _entries_of_product(left: csr_array, right: csr_array) -> int:
    """Counted as scipy does before it multiplies, at a quarter of the product's cost."""
    return int(csr_matmat_maxnnz(left.shape[0], right.shape[1], left.indptr, left.indices, right.indptr, right.indices))
