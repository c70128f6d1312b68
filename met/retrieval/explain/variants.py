"""Many variants of one query term, each with one word more or less, scored together.

Outside that word's documents, a variant's score depends only on the term's count and the document's length. So the
model is evaluated once per distinct pair of those, and bounds on it rule out most documents before any ranking.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.retrieval.explain.judge import ABSENT, Judge, Positions, is_retrieved, lowest_retrieved
from met.retrieval.explain.search import Search, row_of
from met.retrieval.models import Values
from met.retrieval.run import DEPTH

_SCORES_PER_STEP = 1_000_000
_LEADERS = 2 * DEPTH


class Variants:
    def __init__(self, search: Search, term: int, changes: csr_array) -> None:
        """`changes` has a row per variant: what it adds to the term's count in each document, or takes from it."""
        documents, counts = row_of(search.counts, term)
        lengths, size = search.lengths, changes.shape[0]
        tf = np.zeros(len(lengths), dtype=np.int64)
        tf[documents] = counts
        self._unchanged = search.scored(term)
        self._rows, self._documents = np.repeat(np.arange(size), np.diff(changes.indptr)), changes.indices
        before = tf[self._documents]
        after = before + changes.data
        df = len(documents) + np.bincount(self._rows, np.sign(after) - np.sign(before), size).astype(np.float64)
        cf = counts.sum() + np.bincount(self._rows, changes.data, size).astype(np.float64)
        self.standings = search.standings(df, cf)

        changed = search.term_scores(after, lengths[self._documents], df[self._rows], cf[self._rows])
        self._changed = np.where(after > 0, changed, ABSENT)
        pairs, kinds = np.unique((tf[documents] << 32) | lengths[documents].astype(np.int64), return_inverse=True)
        by_kind = search.term_scores(pairs >> 32, (pairs & 0xFFFFFFFF).astype(np.float64), df[:, None], cf[:, None])
        self._by_kind = np.hstack([np.full((size, 1), ABSENT), by_kind])
        self._kinds = np.zeros(len(lengths), dtype=np.intp)
        self._kinds[documents] = kinds + 1
        # A variant that leaves the term no documents has none of these kinds either.
        self._highest = np.fmax.reduce(self._by_kind[df > 0], axis=0, initial=-np.inf)[self._kinds]
        self._highest[self._kinds == 0] = 0
        np.fmax.at(self._highest, self._documents, self._changed)

    def average_precisions(self, judge: Judge, others: Values, weight: float) -> Values:
        """Each variant's AP in a topic where the term has this weight, and the other terms these scores."""
        values = np.zeros(len(self._by_kind))
        everyone = np.arange(len(values))
        floors = lowest_retrieved(self._scores(everyone, judge.relevant, others, weight))
        highest = others + weight * self._highest
        rivals = (highest >= floors.min()).nonzero()[0]
        if len(rivals) > 2 * _LEADERS:
            floors = np.maximum(floors, self._cuts(everyone, rivals, others, weight))
            rivals = rivals[highest[rivals] >= floors.min()]
        # Variants with like floors go together, so that one which sinks a relevant document does not slow the rest.
        waiting = np.argsort(floors, kind="stable")[: np.count_nonzero(floors < np.inf)]
        while len(waiting):
            rivals = rivals[highest[rivals] >= floors[waiting[0]]]
            step = max(1, _SCORES_PER_STEP // len(rivals))
            if len(waiting) * len(rivals) > _SCORES_PER_STEP // 50:
                needed = len(rivals) - np.sort(highest[rivals]).searchsorted(floors[waiting])
                step = min(step, int(np.count_nonzero(2 * needed > len(rivals))))
            rows, waiting = waiting[:step], waiting[step:]
            values[rows] = judge.average_precisions(self._scores(rows, rivals, others, weight), rivals)
        return values

    def _cuts(self, rows: Positions, rivals: Positions, others: Values, weight: float) -> Values:
        """For each variant, a score that DEPTH documents reach."""
        present = others.copy()
        present[self._unchanged.documents] += weight * self._unchanged.scores
        leaders = rivals[np.argpartition(-present[rivals], _LEADERS)[:_LEADERS]]
        scores = self._scores(rows, leaders, others, weight)
        return np.partition(np.where(is_retrieved(scores), scores, -np.inf), -DEPTH, axis=1)[:, -DEPTH]

    def _scores(self, rows: Positions, documents: Positions, others: Values, weight: float) -> Values:
        scores = self._by_kind[rows].take(self._kinds[documents], axis=1)
        row, column = _places(rows, len(self._by_kind))[self._rows], _places(documents, len(others))[self._documents]
        wanted = ((row >= 0) & (column >= 0)).nonzero()[0]
        scores[row[wanted], column[wanted]] = self._changed[wanted]
        if weight != 1:
            scores *= weight
        scores += others[documents]
        return scores


def _places(positions: Positions, size: int) -> NDArray[np.int32]:
    places = np.full(size, -1, dtype=np.int32)
    places[positions] = np.arange(len(positions))
    return places
