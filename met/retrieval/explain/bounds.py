"""The AP after many moves at once, where a move changes one term of a query whose score is a sum over terms.

Outside the moved word's documents, a variant's score depends only on the term's count and the document's length. So the
model is evaluated once per distinct pair of those, and bounds on it rule out most documents before any ranking.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.parallel import cores, in_parallel
from met._util.progress import progress
from met.retrieval.explain.ranker import ABSENT, Positions, Ranker, as_scores, is_retrieved, lowest_retrieved
from met.retrieval.explain.search import Search, row_of
from met.retrieval.models import Postings, Totals, Values

NOISE = 1e-12
_VARIANTS_TOGETHER = 500
_TRIALS_WORTH_PROCESSES = 30_000
_MANY_DOCUMENTS = 10_000
_SCORES_PER_STEP = 1_000_000
# A term's standing decides whether it, and the rest of its query, is searched for.
_UNKNOWN, _PLAIN, _NEGATIVE = range(3)


class Bounded:
    """It holds what scoring needs and no more, so that another process can have it."""

    def __init__(self, search: Search, moves: pl.DataFrame, postings: csr_array, uses: pl.DataFrame) -> None:
        """`postings` has a row for each move's word, and `uses` the pairs of a `topic` and a `term` to try."""
        self.counts, self.sums, self.lengths = search.by_field[0], search.sums, search.indexing.lengths.astype(float)
        self._model, self._totals = search.model, Totals.of(self.lengths, search.indexing.stacked)
        self._rankers, self._postings = search.topics.rankers, postings
        sides = [moves.select("move", term=side, sign=sign) for side, sign in (("source", -1), ("target", 1))]
        by_term = pl.concat(sides).sort("term", "move").group_by("term", maintain_order=True).agg("move", "sign")
        self._by_term = by_term.join(uses.group_by("term").agg("topic"), on="term", maintain_order="left")

    def changes(self) -> pl.DataFrame:
        """A row (`move`, `topic`, `change`) wherever AP changes. It is NaN where other terms would be searched for."""
        size = int(self._by_term["topic"].list.len().sum())
        if size < _TRIALS_WORTH_PROCESSES or cores() == 1:
            with progress("Trying each edit", size) as advance:
                return self._share(0, 1, advance)
        shares, parts = 2 * cores(), []
        with progress("Trying each edit", shares) as advance:
            for part in in_parallel(partial(self._share, shares=shares), range(shares), processes=True):
                parts.append(part)
                advance(1)
        return pl.concat(parts)

    def term_scores(self, tf: NDArray[np.number], lengths: Values, df: Values, cf: Values) -> Values:
        postings = Postings(tf=tf.astype(np.float64), length=lengths, df=df, cf=cf, **vars(self._totals))
        return as_scores(self._model.term_scores(postings))

    def standings(self, df: Values, cf: Values) -> NDArray[np.integer]:
        """Under a model that leaves no term out, all are alike."""
        if self._model.leaves_out is None:
            return np.full(len(df), _PLAIN)
        is_negative = self._model.leaves_out(df, cf, len(self.lengths))
        return np.where(is_negative, _NEGATIVE, np.where(df > 0, _PLAIN, _UNKNOWN))

    def _share(self, share: int, shares: int, advance: Callable[[float], None] = lambda _: None) -> pl.DataFrame:
        parts, before = [(np.zeros(0, dtype=np.intp), 0, np.zeros(0))], dict[int, float]()
        for term, moves, signs, topics in self._by_term.gather_every(shares, share).iter_rows():
            for topic in set(topics) - before.keys():
                ranker = self._rankers[topic]
                before[topic] = ranker.average_precision(ranker.total(self.sums.weighted(topic).values()))
            for tried, topic, after in self._together(term, np.array(moves), np.array(signs), topics, before):
                if (moved := ~(np.abs(changes := after - before[topic]) <= NOISE)).any():
                    parts.append((tried[moved], topic, changes[moved]))
            advance(len(topics))
        numbers, topics, values = zip(*parts, strict=True)
        columns = {"move": np.concatenate(numbers), "topic": np.repeat(topics, list(map(len, numbers)))}
        return pl.DataFrame(columns | {"change": np.concatenate(values)})

    def _together(
        self, term: int, moves: Positions, signs: Positions, topics: list[int], before: dict[int, float]
    ) -> Iterator[tuple[Positions, int, Values]]:
        """Some moves, a topic, and its AP after each."""
        for batch in self._batches(moves, len(row_of(self.counts, term)[0])):
            changes = self._postings[moves[batch]]
            changes.data = changes.data * np.repeat(signs[batch], np.diff(changes.indptr))
            variants = Variants(self, term, changes)
            for topic in topics:
                others, ranker = self.sums.weighted(topic), self._rankers[topic]
                values = np.full(len(batch), before[topic])
                if term in others:
                    _, weight = others.pop(term)
                    values = variants.average_precisions(ranker, ranker.total(others.values()), weight)
                yield moves[batch], topic, np.where(variants.keep_standing, values, np.nan)

    def _batches(self, moves: Positions, term_documents: int) -> Iterator[Positions]:
        """In a large collection words of like frequency go together, which keeps the bounds on their scores tight."""
        shares = (self._postings.indptr[moves + 1] - self._postings.indptr[moves]) / max(1, term_documents)
        sizes = np.digitize(shares, [0.02, 0.2]) * (len(self.lengths) > _MANY_DOCUMENTS)
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            yield from np.split(alike, range(_VARIANTS_TOGETHER, len(alike), _VARIANTS_TOGETHER))


class Variants:
    def __init__(self, search: Bounded, term: int, changes: csr_array) -> None:
        """`changes` has a row per variant: what it adds to the term's count in each document, or takes from it."""
        documents, counts = row_of(search.counts, term)
        lengths, size = search.lengths, changes.shape[0]
        tf = np.zeros(len(lengths), dtype=np.int64)
        tf[documents] = counts
        self._unchanged = search.sums.scored(term)
        self._rows, self._documents = np.repeat(np.arange(size), np.diff(changes.indptr)), changes.indices
        before = tf[self._documents]
        after = before + changes.data
        df = len(documents) + np.bincount(self._rows, np.sign(after) - np.sign(before), size).astype(np.float64)
        cf = counts.sum() + np.bincount(self._rows, changes.data, size).astype(np.float64)
        standing = search.standings(np.array([len(counts)], np.float64), np.array([counts.sum()], np.float64))
        self.keep_standing = search.standings(df, cf) == standing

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

    def average_precisions(self, ranker: Ranker, others: Values, weight: float) -> Values:
        """Each variant's AP in a topic where the term has this weight, and the other terms these scores."""
        values = np.zeros(len(self._by_kind))
        everyone = np.arange(len(values))
        floors = lowest_retrieved(self._scores(everyone, ranker.relevant, others, weight))
        highest = others + weight * self._highest
        rivals = (highest >= floors.min()).nonzero()[0]
        if len(rivals) > 4 * ranker.depth:
            floors = np.maximum(floors, self._cuts(everyone, rivals, others, weight, ranker.depth))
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
            values[rows] = ranker.average_precisions(self._scores(rows, rivals, others, weight), rivals)
        return values

    def _cuts(self, rows: Positions, rivals: Positions, others: Values, weight: float, depth: int) -> Values:
        """For each variant, a score that `depth` documents reach."""
        present = others.copy()
        present[self._unchanged.documents] += weight * self._unchanged.scores
        leaders = rivals[np.argpartition(-present[rivals], 2 * depth)[: 2 * depth]]
        scores = self._scores(rows, leaders, others, weight)
        return np.partition(np.where(is_retrieved(scores), scores, -np.inf), -depth, axis=1)[:, -depth]

    def _scores(self, rows: Positions, documents: Positions, others: Values, weight: float) -> Values:
        scores = self._by_kind[rows].take(self._kinds[documents], axis=1)
        row, column = _places(rows, len(self._by_kind))[self._rows], _places(documents, len(others))[self._documents]
        wanted = ((row >= 0) & (column >= 0)).nonzero()[0]
        scores[row[wanted], column[wanted]] = self._changed[wanted]
        if weight != 1:
            scores *= weight
        scores += others[documents]
        return np.asarray(scores)


def _places(positions: Positions, size: int) -> NDArray[np.int32]:
    places = np.full(size, -1, dtype=np.int32)
    places[positions] = np.arange(len(positions))
    return places
