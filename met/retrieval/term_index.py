"""Term counts, which are all that an engine takes, and the part of their index that some terms need."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.progress import progress
from met.collection.counts import side_by_side
from met.retrieval.models import NegativeRule, Postings, without_negative

_POSTINGS_PER_BLOCK = 500_000
_POSTINGS_KEPT = 32_000_000  # a larger index is made again for each pass, a block at a time


@dataclass(frozen=True)
class Queries:
    topic_ids: pl.Series
    terms: pl.Series  # distinct and sorted; some may occur in no document
    counts: csr_array  # topics x terms


class TermCounts(Protocol):
    """How often each term is in each document, however a system came by its terms."""

    @property
    def name(self) -> str: ...

    @property
    def key(self) -> object:
        """Equal for equal counts."""

    @property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's number of terms."""

    @property
    def id_order(self) -> NDArray[np.integer]:
        """The rank of each document's id, by which ties are broken."""

    def terms(self) -> pl.Series:
        """All that occur, sorted."""

    def counts_of(self, terms: pl.Series) -> tuple[NDArray[np.integer], Callable[[], Iterator[csr_array]]]:
        """Of distinct terms: their totals, and what gives their terms x documents counts, some documents at a time."""


class TermIndex:
    def __init__(self, counts: TermCounts, terms: pl.Series) -> None:
        self.terms = terms
        self.lengths = counts.lengths.astype(np.float64)
        self.tokens = float(self.lengths.sum())
        totals, self._parts = counts.counts_of(terms)
        self.cf, self.df = totals.astype(np.float64), np.zeros(len(terms))
        self._kept: list[tuple[int, csr_array]] = []
        with progress("Finding the query terms", len(self.lengths)) as advance:
            for first, block in self._made():
                self.df += np.diff(block.indptr)
                self._kept = [*self._kept, (first, block)] if self.df.sum() <= _POSTINGS_KEPT else []
                advance(block.shape[1])

    def searched(self, queries: csr_array, leaves_out: NegativeRule | None) -> csr_array:
        """Of topics x terms counts, those that a model searches for."""
        if leaves_out is None:
            return queries
        return without_negative(queries, leaves_out(self.df, self.cf, len(self.lengths)), self.df > 0)

    def blocks(self) -> Iterable[tuple[int, csr_array]]:
        """The terms x documents counts in parts that fit in memory, each with its first document's position."""
        return self._kept or self._made()

    def _made(self) -> Iterator[tuple[int, csr_array]]:
        first, waiting = 0, []
        for part in self._parts():
            waiting.append(part)
            if sum(each.nnz for each in waiting) >= _POSTINGS_PER_BLOCK:
                yield first, side_by_side(waiting)
                first, waiting = first + sum(each.shape[1] for each in waiting), []
        if waiting:
            yield first, side_by_side(waiting)

    def postings(self, first: int, block: csr_array) -> Postings:
        """What models need to know of each stored entry of a block."""
        per_term = np.diff(block.indptr)
        return Postings(
            tf=block.data.astype(np.float64),
            length=self.lengths[first:][block.indices],
            df=np.repeat(self.df, per_term),
            cf=np.repeat(self.cf, per_term),
            documents=float(len(self.lengths)),
            tokens=self.tokens,
        )
