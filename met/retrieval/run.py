"""A run: the documents retrieved for each topic, in the order in which trec_eval judges them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.parallel import in_parallel

DEPTH = 1000
_TOPICS_PER_BATCH = 500


@dataclass(frozen=True)
class Run:
    topic_ids: pl.Series
    documents: NDArray[np.int32]  # topics x ranks; -1 after a topic's last document
    scores: NDArray[np.float64]
    id_order: NDArray[np.integer]  # of all documents
    undefined: int = 0  # topic-document pairs whose score is no number, and which are not retrieved

    @classmethod
    def of(cls, topic_ids: pl.Series, scores: csr_array, id_order: NDArray[np.integer], undefined: int = 0) -> Run:
        """From a topics x documents matrix whose stored entries, zeros included, are the retrieved documents."""
        return cls(topic_ids, *in_judging_order(scores, id_order), id_order, undefined)

    def ranked(self, docnos: pl.Series) -> pl.DataFrame:
        """The columns `topic`, `document` (its position), `docno`, `rank` (from 1) and `score`."""
        topics, ranks = np.nonzero(self.documents >= 0)
        documents = self.documents[topics, ranks]
        return pl.DataFrame(
            {
                "topic": self.topic_ids.gather(topics),
                "document": documents,
                "docno": docnos.gather(documents),
                "rank": ranks + 1,
                "score": self.scores[topics, ranks],
            }
        )

    def head(self, depth: int) -> Run:
        """The first documents in judging order, as `trec_eval -M` takes them."""
        return replace(self, documents=self.documents[:, :depth], scores=self.scores[:, :depth])

    def cut(self, depth: int, without: NDArray[np.integer] | None = None) -> Run:
        """The run that an engine gives at a smaller depth. `without` has a document, or -1, for each topic to lose."""
        if without is None and self.documents.shape[1] <= depth:
            return self
        kept = self.documents >= 0
        if without is not None:
            kept &= self.documents != without[:, None]
        entries = self.scores[kept], self.documents[kept], np.append(0, kept.sum(axis=1).cumsum())
        scores = csr_array(entries, shape=(len(self.topic_ids), len(self.id_order)))
        return Run.of(self.topic_ids, best_per_topic(scores, depth), self.id_order, self.undefined)


def in_judging_order(scores: csr_array, id_order: NDArray[np.integer]) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Each row's documents and scores as `Run` holds them."""
    sizes = np.diff(scores.indptr)
    shape = len(sizes), int(sizes.max(initial=0))
    documents, ordered = np.full(shape, -1, dtype=np.int32), np.full(shape, np.nan)

    def rank(rows: slice) -> None:
        starts = scores.indptr[:-1][rows]
        span = slice(starts[0], starts[-1] + sizes[rows][-1])
        filled = np.arange(shape[1]) < sizes[rows, None]
        keys = np.zeros(filled.shape, dtype=np.uint64)
        keys[filled] = judging_keys(scores.data[span], id_order[scores.indices[span]])
        entries = (np.argsort(~keys, axis=1) + starts[:, None])[filled]
        documents[rows][filled], ordered[rows][filled] = scores.indices[entries], scores.data[entries]

    by_topic_batches(rank, len(sizes))
    return documents, ordered


def by_topic_batches[Outcome](work: Callable[[slice], Outcome], topics: int) -> list[Outcome]:
    """Do array work on few topics at a time, so that it stays in the processor's cache, and on all cores."""
    batches = [slice(first, first + _TOPICS_PER_BATCH) for first in range(0, topics, _TOPICS_PER_BATCH)]
    return list(in_parallel(work, batches) if len(batches) > 1 else map(work, batches))


def judging_keys(scores: NDArray[np.float64], id_order: NDArray[np.integer]) -> NDArray[np.uint64]:
    """Keys that are larger for what trec_eval 9 ranks first: by float32 score, then by id, both descending."""
    bits = (scores.astype(np.float32) + np.float32(0)).view(np.int32)  # adding zero turns -0 into 0
    ordered = (bits ^ ((bits >> 31) | np.int32(-(2**31)))).view(np.uint32)
    return np.asarray((ordered.astype(np.uint64) << np.uint64(32)) | id_order.astype(np.uint64))


def best_per_topic(scores: csr_array, depth: int) -> csr_array:
    """Each row's highest entries. As in Terrier, a tie at the cut goes to the documents that were read first."""
    long_rows = np.flatnonzero(np.diff(scores.indptr) > depth)
    if not len(long_rows):
        return scores
    keep = np.ones(scores.nnz, dtype=bool)
    for start, end in zip(scores.indptr[long_rows].tolist(), scores.indptr[long_rows + 1].tolist(), strict=True):
        row = scores.data[start:end]
        cut = np.partition(row, -depth)[-depth]
        kept = np.greater_equal(row, cut, out=keep[start:end])
        if surplus := np.count_nonzero(kept) - depth:
            tied = np.flatnonzero(row == cut)
            kept[tied[np.argsort(scores.indices[start:end][tied])[-surplus:]]] = False
    return only(scores, keep)


def only(matrix: csr_array, keep: NDArray[np.bool_]) -> csr_array:
    """The matrix with only some of its stored entries."""
    kept = np.flatnonzero(keep)
    starts = np.searchsorted(kept, matrix.indptr).astype(matrix.indices.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)
