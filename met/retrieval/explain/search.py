"""A system's queries and their postings, held in memory so that a topic can be scored again and again."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.collection.counts import side_by_side
from met.retrieval.explain.judge import Positions, Scored, as_scores
from met.retrieval.models import Model, Postings, Values
from met.retrieval.rewriting import Rewriting
from met.retrieval.term_index import TermIndex

# A term's standing decides whether it, and the rest of its query, is searched for.
UNKNOWN, PLAIN, NEGATIVE = range(3)
Weighted = dict[int, tuple[Scored, float]]  # by term


class Search:
    """Topics are positions in `topics`, terms are positions in `terms`, and words are vocabulary ids."""

    def __init__(self, rewriting: Rewriting, topics: pl.DataFrame, fields: Sequence[str], model: Model) -> None:
        self.rewriting, self.model, self.collection = rewriting, model, rewriting.collection
        queries = rewriting.queries(topics, fields)
        self.terms = queries.terms
        self.queries = [dict(zip(*map(np.ndarray.tolist, row_of(queries.counts, t)))) for t in range(topics.height)]  # noqa: B905
        self.lengths = rewriting.lengths.astype(np.float64)
        self._tokens = float(self.lengths.sum())
        self._running = self.collection.topic_words(topics, fields)
        self._scored: dict[int, Scored] = {}
        self._weighted: dict[int, Weighted] = {}
        self._weights: dict[tuple[int, int], float] = {}

    def __getstate__(self) -> dict[str, object]:
        """Another process gets what scoring needs, without the collection."""
        needed = ("model", "queries", "lengths", "counts", "_tokens", "_weights")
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
        return side_by_side(block for _, block in TermIndex(self.rewriting, self.terms).blocks())

    def term_scores(self, tf: NDArray[np.number], lengths: Values, df: Values, cf: Values) -> Values:
        postings = Postings(tf.astype(np.float64), lengths, df, cf, float(len(self.lengths)), self._tokens)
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
