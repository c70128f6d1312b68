"""The part of a rewritten collection's index that some terms need, made from the count matrix."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from met._util.parallel import on_threads
from met._util.progress import progress
from met.collection.counts import Shard, side_by_side
from met.retrieval.models import NegativeRule, Postings, without_negative
from met.retrieval.rewriting import Rewriting

_POSTINGS_PER_BLOCK = 500_000
_POSTINGS_KEPT = 32_000_000  # a larger index is made again for each pass, a block at a time
_FEW_WORDS = 50_000  # up to here, picking their rows from a shard is quicker than passing over it


class TermIndex:
    def __init__(self, rewriting: Rewriting, terms: pl.Series) -> None:
        self.terms = terms
        self.lengths = rewriting.lengths.astype(np.float64)
        self.tokens = float(self.lengths.sum())
        self._shards = rewriting.collection.counts.shards
        by_word = rewriting.words_of(terms)
        self.cf = (by_word @ rewriting.collection.vocabulary.counts).astype(np.float64)
        self._block_of = _counter(by_word)

        self.df = np.zeros(len(terms))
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
        for shard, block in zip(self._shards, on_threads(self._block_of, self._shards), strict=True):
            waiting.append(block)
            if shard is self._shards[-1] or sum(each.nnz for each in waiting) >= _POSTINGS_PER_BLOCK:
                yield first, side_by_side(waiting)
                first, waiting = first + sum(each.shape[1] for each in waiting), []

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


def _counter(by_word: csr_array) -> Callable[[Shard], csr_array]:
    """From terms x vocabulary, the function that gives a shard's terms x documents."""
    words = np.flatnonzero(np.bincount(by_word.indices, minlength=by_word.shape[1]))
    if len(words) <= _FEW_WORDS:
        by_needed_word = by_word[:, words]
        return lambda shard: csr_array(by_needed_word @ shard.postings(words))
    by_term = by_word.T.tocsr()
    return lambda shard: csr_array(by_term[shard.words()].T.tocsr() @ shard.matrix())
