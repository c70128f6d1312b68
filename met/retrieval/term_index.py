"""What an engine takes, which is term counts and queries, and the part of the index that those queries need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.progress import progress
from met.collection.counts import side_by_side
from met.retrieval.models import NegativeRule, Postings, Totals, without_negative
from met.retrieval.queries import Clauses, Queries

_POSTINGS_PER_BLOCK = 500_000
_POSTINGS_KEPT = 32_000_000  # a larger index is made again for each pass, a block at a time


class TermCounts(Protocol):
    """How often each term is in each document, however a system came by its terms."""

    @property
    def name(self) -> str: ...

    @property
    def key(self) -> object:
        """Equal for equal counts."""

    @property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's number of positions that hold a term."""

    @property
    def stacked(self) -> int:
        """How many tokens share a position with the one before. The lengths leave them out."""

    @property
    def id_order(self) -> NDArray[np.integer]:
        """The rank of each document's id, by which ties are broken."""

    def terms(self) -> pl.Series:
        """All that occur, sorted."""

    def counts_of(self, terms: pl.Series) -> tuple[NDArray[np.integer], Callable[[], Iterator[csr_array]]]:
        """Of distinct terms: their totals, and what gives their terms x documents counts, some documents at a time."""


@dataclass(frozen=True)
class Request:
    """What an engine is asked. As in `multi_match`, each field is searched by itself, and the best one counts."""

    fields: Sequence[TermCounts]
    queries: Queries
    boosts: Sequence[float] = (1.0,)  # one for each field
    requires_all: bool = False  # whether a field must match every clause
    tie_breaker: float = 0.0  # the share that the other matching fields add

    @property
    def is_plain(self) -> bool:
        """Whether a document's score is a sum over query terms."""
        is_one_text = tuple(self.boosts) == (1.0,) and not self.requires_all
        return is_one_text and self.queries.is_plain


class TermIndex:
    """The postings of some queries in one field. A row is a term, or a stack of terms that is scored as one."""

    def __init__(self, counts: TermCounts, queries: Queries, *, by_shard: bool = False) -> None:
        """Blocks that are `by_shard` hold the same documents in every field."""
        self.lengths = counts.lengths.astype(np.float64)
        self.totals = Totals.of(self.lengths, counts.stacked)
        self._stacks, self._least_postings = queries.clauses.stacks, 0 if by_shard else _POSTINGS_PER_BLOCK
        totals, self._parts = counts.counts_of(queries.terms)
        self.cf, self.df = totals.astype(np.float64), np.zeros(len(queries.terms))
        self._kept: list[tuple[int, csr_array]] = []
        with progress("Finding the query terms", len(self.lengths)) as advance:
            for first, block in self._made():
                self.df += np.diff(block.indptr)
                self._kept = [*self._kept, (first, block)] if self.df.sum() <= _POSTINGS_KEPT else []
                advance(block.shape[1])
        if self._stacks is not None:  # as in Lucene, a stack is as common as its commonest term
            self.cf = self._stacks @ self.cf
            self.df = np.maximum.reduceat(self.df[self._stacks.indices], self._stacks.indptr[:-1])

    def searched(self, clauses: Clauses, leaves_out: NegativeRule | None) -> csr_array:
        """Of the topics x clauses counts, those that a model scores."""
        if leaves_out is None:
            return clauses.by_topic
        is_negative, is_known = leaves_out(self.df, self.cf, len(self.lengths)), self.df > 0
        if clauses.graphs is not None and clauses.paths is not None:
            members = clauses.graphs @ clauses.paths
            is_negative, is_known = members @ ~is_negative == 0, members @ is_known > 0
        return without_negative(clauses.by_topic, is_negative, is_known)

    def blocks(self) -> Iterator[tuple[int, csr_array]]:
        """The rows x documents counts in parts that fit in memory, each with its first document's position."""
        for first, block in self.term_blocks():
            yield first, block if self._stacks is None else csr_array(self._stacks @ block)

    def term_blocks(self) -> Iterator[tuple[int, csr_array]]:
        """The same with a row for each term, stacked or not."""
        yield from self._kept or self._made()

    def _made(self) -> Iterator[tuple[int, csr_array]]:
        first, waiting = 0, []
        for part in self._parts():
            waiting.append(part)
            if sum(each.nnz for each in waiting) >= self._least_postings:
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
            **vars(self.totals),
        )
