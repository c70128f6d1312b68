"""The part of a rewritten collection's index that some terms need, made from the count matrix."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from met.collection.counts import side_by_side
from met.collection.shard import Shard
from met.notes import progress
from met.parallel import on_threads
from met.retrieval.models import Postings
from met.retrieval.rewriting import Rewriting

_POSTINGS_KEPT = 8_000_000  # a larger index is made again for each pass, a shard at a time


class TermIndex:
    def __init__(self, rewriting: Rewriting, terms: pl.Series) -> None:
        self.terms = terms
        self.lengths = rewriting.lengths.astype(np.float64)
        self._shards = rewriting.collection.counts.shards
        by_word = rewriting.words_of(terms)
        self.cf = (by_word @ rewriting.collection.vocabulary.counts).astype(np.float64)
        self._words = np.flatnonzero(np.bincount(by_word.indices, minlength=by_word.shape[1]))
        self._by_word = by_word[:, self._words]

        self.df = np.zeros(len(terms))
        kept: list[csr_array] = []
        with progress("Finding the query terms", len(self._shards)) as advance:
            for block in on_threads(self.block, self._shards):
                self.df += np.diff(block.indptr)
                kept = [*kept, block] if self.df.sum() <= _POSTINGS_KEPT else []
                advance(1)
        self._whole = side_by_side(kept) if kept else None

    @cached_property
    def tokens(self) -> float:
        return float(self.lengths.sum())

    def block(self, shard: Shard) -> csr_array:
        """The terms x documents counts of one shard."""
        return csr_array(self._by_word @ shard.postings(self._words))

    def blocks(self) -> Iterator[tuple[int, csr_array]]:
        """The terms x documents counts in parts that fit in memory, each with its first document's position."""
        if self._whole is not None:
            yield 0, self._whole
            return
        first = 0
        for shard in self._shards:
            yield first, self.block(shard)
            first += shard.size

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
