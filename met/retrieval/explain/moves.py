"""The exact effect of moving one word from its term to another, on every topic.

The word has one term before and after, so no document's length changes. Only topics that use either term can.

Outside that word's documents, a variant's score depends only on the term's count and the document's length. So the
model is evaluated once per distinct pair of those, and bounds on it rule out most documents before any ranking.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.parallel import cores, in_parallel
from met._util.progress import progress
from met.retrieval.explain.search import (
    ABSENT,
    Positions,
    Ranker,
    Scored,
    Search,
    Weighted,
    is_retrieved,
    lowest_retrieved,
    row_of,
)
from met.retrieval.models import Values

NO_QUERY_TERM = -1  # as a source, a term that no topic uses; as a target, a new term
_VARIANTS_TOGETHER = 500
_TRIALS_WORTH_PROCESSES = 30_000
_MANY_DOCUMENTS = 10_000
_NOISE = 1e-12

Effects = tuple[Positions, int, Values]  # moves, a topic, and its AP after each

_SCORES_PER_STEP = 1_000_000


def effects_of(moves: pl.DataFrame, search: Search, rankers: Sequence[Ranker]) -> pl.DataFrame:
    """For moves (`word`, `source`, `target`), a row (`move`, `topic`, `change`) wherever one changes a topic's AP."""
    trial = _Trial(moves, search, rankers)
    if trial.size < _TRIALS_WORTH_PROCESSES or cores() == 1:
        with progress("Trying each edit", trial.size) as advance:
            parts = [trial.changes(0, 1, advance)]
    else:
        shares = 2 * cores()
        with progress("Trying each edit", shares) as advance:
            parts = []
            for part in in_parallel(partial(trial.changes, shares=shares), range(shares), processes=True):
                parts.append(part)
                advance(1)
    return pl.concat(parts).sort("move", "topic")


class _Trial:
    def __init__(self, moves: pl.DataFrame, search: Search, rankers: Sequence[Ranker]) -> None:
        self._search, self._rankers = search, rankers
        self._moves = moves.select("word", "source", "target").with_columns(move=pl.int_range(pl.len()))
        words, self._word_rows = np.unique(moves["word"].to_numpy(), return_inverse=True)
        self._postings = search.collection.counts.postings(words)
        answerable = [topic for topic, ranker in enumerate(rankers) if len(ranker.relevant)]
        query_words = search.query_words.filter(pl.col("topic").is_in(answerable))
        self._uses = query_words.select("topic", "term").unique().sort("term", "topic")

        # A move that changes the query itself, or two of its terms, is scored alone.
        in_query = self._moves.join(query_words, on="word").select("move", "topic", "times")
        from_source = self._moves.filter(pl.col("target") >= 0).join(self._uses, left_on="source", right_on="term")
        in_both = from_source.join(self._uses, left_on=["target", "topic"], right_on=["term", "topic"], how="semi")
        alone = pl.concat([in_query, in_both.select("move", "topic", times=pl.lit(0, pl.UInt32))])
        self._alone = alone.group_by("move", "topic").max().sort("move", "topic")

        sides = [self._moves.select("move", term=side, sign=sign) for side, sign in (("source", -1), ("target", 1))]
        by_term = pl.concat(sides).sort("term", "move").group_by("term", maintain_order=True).agg("move", "sign")
        self._by_term = by_term.join(self._uses.group_by("term").agg("topic"), on="term", maintain_order="left")
        self._by_move = self._alone.group_by("move", maintain_order=True).agg("topic", "times")
        self.size = int(self._by_term["topic"].list.len().sum()) + self._alone.height

    def changes(self, share: int, shares: int, advance: Callable[[float], None] = lambda _: None) -> pl.DataFrame:
        """The rows of `effects_of` for one of several equal shares of the work."""
        search, before = self._search, {}
        parts = [(np.zeros(0, dtype=np.intp), 0, np.zeros(0))]
        for tried, topic, after in self._effects(share, shares, advance):
            if topic not in before:
                before[topic] = self._average_precision(topic, search.weighted(topic))
            changes = after - before[topic]
            if (moved := np.abs(changes) > _NOISE).any():
                parts.append((tried[moved], topic, changes[moved]))
        numbers, topics, values = zip(*parts, strict=True)
        columns = {"move": np.concatenate(numbers), "topic": np.repeat(topics, list(map(len, numbers)))}
        return pl.DataFrame(columns | {"change": np.concatenate(values)})

    def _effects(self, share: int, shares: int, advance: Callable[[float], None]) -> Iterator[Effects]:
        apart: dict[int, list[int]] = defaultdict(list, self._alone.group_by("topic").agg("move").iter_rows())
        is_apart = np.zeros(self._moves.height, dtype=bool)
        for term, moves, signs, topics in self._by_term.gather_every(shares, share).iter_rows():
            for tried, topic, values in self._together(term, np.array(moves), np.array(signs), topics):
                is_apart[apart[topic]] = True
                valid = ~is_apart[tried]
                is_apart[apart[topic]] = False
                yield tried[valid], topic, values[valid]
            advance(len(topics))
        for move, topics, times in self._by_move.gather_every(shares, share).iter_rows():
            yield from self._singly(move, dict(zip(topics, times, strict=True)))
            advance(len(topics))

    def _together(self, term: int, moves: Positions, signs: Positions, topics: list[int]) -> Iterator[Effects]:
        search = self._search
        for batch in self._batches(moves, len(search.scored(term).documents)):
            changes = self._postings[self._word_rows[moves[batch]]]
            changes.data = changes.data * np.repeat(signs[batch], np.diff(changes.indptr))
            variants = Variants(search, term, changes)
            # A move that changes the term's standing can change which terms are searched for, so it is scored alone.
            alike = variants.standings == search.scored(term).standing
            for move in moves[batch][~alike].tolist():
                yield from self._singly(move, dict.fromkeys(topics, 0))
            for topic in topics:
                others = search.weighted(topic)
                if term in others:
                    _, weight = others.pop(term)
                    ranker = self._rankers[topic]
                    values = variants.average_precisions(ranker, ranker.total(others.values()), weight)
                    yield moves[batch][alike], topic, values[alike]

    def _batches(self, moves: Positions, term_documents: int) -> Iterator[Positions]:
        """In a large collection words of like frequency go together, which keeps the bounds on their scores tight."""
        rows = self._word_rows[moves]
        shares = (self._postings.indptr[rows + 1] - self._postings.indptr[rows]) / max(1, term_documents)
        sizes = np.digitize(shares, [0.02, 0.2]) * (len(self._search.lengths) > _MANY_DOCUMENTS)
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            yield from np.split(alike, range(_VARIANTS_TOGETHER, len(alike), _VARIANTS_TOGETHER))

    def _singly(self, move: int, times_by_topic: dict[int, int]) -> Iterator[Effects]:
        _, source, target, _ = self._moves.row(move)
        search, postings = self._search, row_of(self._postings, self._word_rows[move])
        changed = {source: self._with_word(source, postings, -1), target: self._with_word(target, postings, 1)}
        for topic, times in times_by_topic.items():
            query = dict(search.queries[topic])
            query[source] = query.get(source, 0) - times
            query[target] = query.get(target, 0) + times
            terms = search.weigh({term: count for term, count in query.items() if count}, changed)
            yield np.array([move]), topic, np.array([self._average_precision(topic, terms)])

    def _average_precision(self, topic: int, terms: Weighted) -> float:
        ranker = self._rankers[topic]
        return ranker.average_precision(ranker.total(terms.values()))

    def _with_word(self, term: int, postings: tuple[NDArray[np.integer], NDArray[np.integer]], sign: int) -> Scored:
        if term == NO_QUERY_TERM:
            return self._search.score(*postings)
        tf = np.zeros(len(self._search.lengths), dtype=np.int32)
        documents, counts = row_of(self._search.counts, term)
        tf[documents] = counts
        tf[postings[0]] += sign * postings[1]
        documents = (tf > 0).nonzero()[0]
        return self._search.score(documents, tf[documents])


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
        return scores


def _places(positions: Positions, size: int) -> NDArray[np.int32]:
    places = np.full(size, -1, dtype=np.int32)
    places[positions] = np.arange(len(positions))
    return places
