"""One topic's ranking and AP, from a score for each document, quickly enough to try thousands of edits.

A document that holds no query term has the score ABSENT, minus zero. Adding leaves any real score as it is, 0 included,
so sums need no second array to tell what is retrieved. NaN marks an undefined score, which is not retrieved either.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.retrieval.measures import average_precision
from met.retrieval.models import Values
from met.retrieval.run import best_per_topic, in_judging_order, judging_keys

Positions = NDArray[np.intp]

ABSENT = -0.0
_ABSENT_BITS = np.float64(ABSENT).view(np.int64)
_FEW_RELEVANT = 6  # up to here, counting the documents ahead of each is quicker than sorting
_ROUNDING = 1e-6  # scores this close may be equal as float32


def as_scores(term_scores: Values) -> Values:
    """A model's scores with no minus zero and no infinity."""
    return np.where(np.isfinite(term_scores), term_scores + 0.0, np.nan)


def is_retrieved(scores: Values) -> NDArray[np.bool_]:
    return np.asarray((scores.view(np.int64) != _ABSENT_BITS) & (scores == scores))


def lowest_retrieved(scores: Values) -> Values:
    """Along the last axis, with a margin: no document below this can be ranked ahead of one of these."""
    lowest = scores.min(axis=-1, where=is_retrieved(scores), initial=np.inf)
    return np.asarray(np.minimum(lowest * (1 - _ROUNDING), lowest * (1 + _ROUNDING)))


@dataclass(frozen=True)
class Scored:
    """A clause's score in each document that holds it, before the query weight."""

    documents: NDArray[np.integer]
    scores: Values


Weighted = dict[int, tuple[Scored, float]]  # by clause


@dataclass(frozen=True)
class Ranker:
    id_order: NDArray[np.integer]
    relevant: Positions  # sorted
    relevant_count: int  # with those that the collection lacks
    depth: int
    own_document: int = -1  # the query itself, which is never retrieved

    def total(self, terms: Iterable[tuple[Scored, float]], start: Values | None = None) -> Values:
        """Every document's score for these terms and weights, on top of `start`."""
        total = np.full(len(self.id_order), ABSENT) if start is None else start.copy()
        for term, weight in terms:
            np.add.at(total, term.documents, term.scores if weight == 1 else weight * term.scores)
        if self.own_document >= 0:
            total[self.own_document] = np.nan
        return total

    def average_precision(self, scores: Values) -> float:
        """Of a score for every document."""
        floor = lowest_retrieved(scores[self.relevant])
        if floor == np.inf:
            return 0.0
        rivals = (scores >= floor).nonzero()[0]
        return float(self.average_precisions(scores[None, rivals], rivals)[0])

    def average_precisions(self, scores: Values, documents: Positions) -> Values:
        """Of each row of scores. `documents` is sorted, and may lack any that cannot be ahead of a relevant one."""
        columns = documents.searchsorted(self.relevant)
        columns = columns[documents.take(columns, mode="clip") == self.relevant]
        quickly = self._by_sorting if len(columns) > _FEW_RELEVANT else self._by_counting
        values, cut_in_a_tie = quickly(scores, documents, columns)
        if cut_in_a_tie.any():
            values[cut_in_a_tie] = self._by_ranking(scores[cut_in_a_tie], documents)
        return values

    def rankings(self, scores: Values, documents: Positions) -> NDArray[np.int32]:
        """For each row, the documents as the engine would rank them, padded with -1."""
        kept = is_retrieved(scores)
        starts = np.append(0, kept.sum(axis=1).cumsum())
        entries = scores[kept], np.broadcast_to(documents, scores.shape)[kept], starts
        matrix = csr_array(entries, shape=(len(scores), len(self.id_order)))
        return in_judging_order(best_per_topic(matrix, self.depth), self.id_order)[0]

    def _by_ranking(self, scores: Values, documents: Positions) -> Values:
        rows, ranks = np.isin(self.rankings(scores, documents), self.relevant, kind="table").nonzero()
        return average_precision(rows, ranks + 1, np.full(len(scores), self.relevant_count))

    def _by_sorting(self, scores: Values, documents: Positions, columns: Positions) -> tuple[Values, NDArray[np.bool_]]:
        """The values, and the rows for which they may be wrong. A key's last bit tells relevance."""
        order = 2 * self.id_order[documents].astype(np.uint64)
        order[columns] += 1
        keys = judging_keys(scores, order)
        keys *= is_retrieved(scores)
        own = keys[:, columns] >> 32
        keys.sort(axis=1)
        cut_in_a_tie = np.zeros(len(scores), dtype=bool)
        if len(documents) > self.depth:
            first_out, last_in = (keys[:, [-self.depth - 1, -self.depth]] >> 32).T
            cut_in_a_tie |= (first_out == last_in) & (last_in > 0) & (own == last_in[:, None]).any(axis=1)
        rows, ranks = (keys[:, : -self.depth - 1 : -1] & 1).astype(bool).nonzero()
        return average_precision(rows, ranks + 1, np.full(len(scores), self.relevant_count)), cut_in_a_tie

    def _by_counting(
        self, scores: Values, documents: Positions, columns: Positions
    ) -> tuple[Values, NDArray[np.bool_]]:
        """The values, and the rows for which they may be wrong."""
        rounded = scores.astype(np.float32)
        own, found = rounded[:, columns, None], is_retrieved(scores[:, columns])
        if (own[found] <= 0).any():
            rounded[~is_retrieved(scores)] = np.nan
        order = self.id_order[documents]
        higher, level = _count(rounded[:, None] > own), rounded[:, None] == own
        ranks = 1 + higher + _count(level & (order > order[columns, None]))
        cut_in_a_tie = np.zeros(len(scores), dtype=bool)
        if len(documents) > self.depth:
            found &= higher < self.depth
            cut_in_a_tie |= (found & (higher + _count(level) > self.depth)).any(axis=1)
        rows, ranks = found.nonzero()[0], ranks[found]
        ranks = ranks[np.lexsort((ranks, rows))] if len(columns) > 1 else ranks
        return average_precision(rows, ranks, np.full(len(scores), self.relevant_count)), cut_in_a_tie


def _count(flags: NDArray[np.bool_]) -> NDArray[np.int32]:
    return np.asarray(np.add.reduce(flags.view(np.uint8), axis=-1, dtype=np.int32))
