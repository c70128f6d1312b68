"""A system's queries and their postings, held in memory so that a topic can be scored again and again.

A document that holds no query term has the score ABSENT, minus zero. Adding leaves any real score as it is, 0 included,
so sums need no second array to tell what is retrieved. NaN marks an undefined score, which is not retrieved either.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.collection.collection import Collection
from met.collection.counts import side_by_side
from met.retrieval.measures import average_precision
from met.retrieval.models import Model, Postings, Totals, Values
from met.retrieval.own_documents import own_documents
from met.retrieval.rewriting import Rewriting
from met.retrieval.run import best_per_topic, in_judging_order, judging_keys
from met.retrieval.term_index import TermIndex

Positions = NDArray[np.intp]

ABSENT = -0.0
_ABSENT_BITS = np.float64(ABSENT).view(np.int64)
_FEW_RELEVANT = 6  # up to here, counting the documents ahead of each is quicker than sorting
_ROUNDING = 1e-6  # scores this close may be equal as float32

# A term's standing decides whether it, and the rest of its query, is searched for.
UNKNOWN, PLAIN, NEGATIVE = range(3)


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
    """A term's score in each document that holds it, before the query weight."""

    documents: NDArray[np.integer]
    scores: Values
    standing: int


Weighted = dict[int, tuple[Scored, float]]  # by term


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


def rankers_of(collection: Collection, topics: pl.DataFrame, fields: Sequence[str], depth: int) -> list[Ranker]:
    relevant = collection.judged.qrels.filter(pl.col("grade") > 0).group_by("topic").agg("document")
    documents = dict(relevant.iter_rows())
    id_order = collection.counts.documents["id_order"].to_numpy()
    lists = [documents.get(topic, []) for topic in topics["id"]]
    return [
        Ranker(id_order, np.array(sorted(d for d in each if d is not None), dtype=np.intp), len(each), depth, own)
        for each, own in zip(lists, own_documents(collection, topics, fields).tolist(), strict=True)
    ]


def _count(flags: NDArray[np.bool_]) -> NDArray[np.int32]:
    return np.asarray(np.add.reduce(flags.view(np.uint8), axis=-1, dtype=np.int32))


class Search:
    """Topics are positions in `topics`, terms are positions in `terms`, and words are vocabulary ids."""

    def __init__(self, rewriting: Rewriting, topics: pl.DataFrame, fields: Sequence[str], model: Model) -> None:
        self.rewriting, self.model, self.collection = rewriting, model, rewriting.collection
        queries = rewriting.queries(topics, fields)
        self.terms, self._queries = queries.terms, queries
        self.queries = [dict(zip(*map(np.ndarray.tolist, row_of(queries.counts, t)))) for t in range(topics.height)]  # noqa: B905
        self.lengths = rewriting.lengths.astype(np.float64)
        self._totals = Totals.of(self.lengths, 0)
        self._running = self.collection.topic_words(topics, fields)
        self._scored: dict[int, Scored] = {}
        self._weighted: dict[int, Weighted] = {}
        self._weights: dict[tuple[int, int], float] = {}

    def __getstate__(self) -> dict[str, object]:
        """Another process gets what scoring needs, without the collection."""
        needed = ("model", "queries", "lengths", "counts", "_totals", "_weights")
        return {name: getattr(self, name) for name in needed} | {"_scored": {}, "_weighted": {}}

    @cached_property
    def query_words(self) -> pl.DataFrame:
        """A row per topic, word and term, in the topics' order: those three, and `times`, the word's count there."""
        words = self._running.select(pl.col("topic").cast(pl.Int64), word=self._ids(self._running["word"]))
        words = words.group_by("topic", "word", maintain_order=True).len("times")
        terms = self.rewriting.terms_of(words["word"].to_numpy())
        terms = terms.with_columns(term=self.terms.search_sorted(terms["term"]).cast(pl.Int64))
        return words.join(terms, on="word", maintain_order="left_right")

    @cached_property
    def members(self) -> csr_array:
        """How often each term is in each word."""
        return self.rewriting.words_of(self.terms)

    @cached_property
    def counts(self) -> csr_array:
        """How often each term is in each document."""
        return side_by_side(block for _, block in TermIndex(self.rewriting, self._queries).blocks())

    def term_scores(self, tf: NDArray[np.number], lengths: Values, df: Values, cf: Values) -> Values:
        postings = Postings(tf=tf.astype(np.float64), length=lengths, df=df, cf=cf, **vars(self._totals))
        return as_scores(self.model.term_scores(postings))

    def standings(self, df: Values, cf: Values) -> NDArray[np.integer]:
        """Under a model that leaves no term out, all are alike."""
        if self.model.leaves_out is None:
            return np.full(len(df), PLAIN)
        return np.where(self.model.leaves_out(df, cf, len(self.lengths)), NEGATIVE, np.where(df > 0, PLAIN, UNKNOWN))

    def score(self, documents: NDArray[np.integer], tf: NDArray[np.integer]) -> Scored:
        """Any term, from its postings."""
        df, cf = np.array([[len(tf)], [tf.sum()]], dtype=np.float64)
        documents = documents.astype(np.intp)  # a copy, as scipy may sort a matrix's own indices in place
        return Scored(documents, self.term_scores(tf, self.lengths[documents], df, cf), self.standings(df, cf).item())

    def scored(self, term: int) -> Scored:
        if term not in self._scored:
            self._scored[term] = self.score(*row_of(self.counts, term))
        return self._scored[term]

    def weighted(self, topic: int) -> Weighted:
        if topic not in self._weighted:
            self._weighted[topic] = self.weigh(self.queries[topic], {})
        return dict(self._weighted[topic])

    def weigh(self, query: Mapping[int, int], changed: Mapping[int, Scored]) -> Weighted:
        """The terms of a query that are searched for, as `without_negative` picks them. `changed` replaces terms."""
        terms = {term: changed.get(term) or self.scored(term) for term in query}
        if any(scored.standing == PLAIN for scored in terms.values()):
            terms = {term: scored for term, scored in terms.items() if scored.standing != NEGATIVE}
        counts = {query[term] for term in terms}
        weights = {count: self._weight(count, max(counts)) for count in counts}
        return {term: (scored, weights[query[term]]) for term, scored in terms.items()}

    def _weight(self, count: int, largest: int) -> float:
        if (count, largest) not in self._weights:
            pair = np.array([[count], [largest]], dtype=np.float64)
            self._weights[count, largest] = self.model.query_weights(*pair).item()
        return self._weights[count, largest]

    def spelt(self, words: pl.Series | Positions) -> pl.Series:
        return self.collection.vocabulary.words.gather(words)

    def _ids(self, words: pl.Series) -> pl.Series:
        return pl.Series(self.collection.vocabulary.ids(words))


def row_of(matrix: csr_array, row: int) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """The columns and values of a row's stored entries."""
    start, end = matrix.indptr[row : row + 2]
    return matrix.indices[start:end], matrix.data[start:end]
