"""One system's search of a collection, held in memory so that a topic can be scored again and again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice
from operator import add, matmul
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from met.collection.collection import Collection
from met.collection.counts import side_by_side
from met.options import Retrieval
from met.retrieval import native
from met.retrieval.evaluation import request_of
from met.retrieval.explain.ranker import Positions, Ranker, Scored, Weighted, as_scores
from met.retrieval.explain.words import Words, words_of
from met.retrieval.indexing import Indexing
from met.retrieval.measures import AP, depth_of, measure_rankings
from met.retrieval.models import Values, parse_model
from met.retrieval.own_documents import own_documents, runs_without
from met.retrieval.queries import Queries
from met.retrieval.term_index import TermCounts, TermIndex

_RANKINGS_AT_ONCE = 2000


class Topics:
    """The topic set under one model and measure. A topic is known by its place in it."""

    def __init__(self, collection: Collection, options: Retrieval) -> None:
        self.options, self.rows, self.fields = options, collection.scored_topics, collection.fields(options.fields)
        self.measure, self.depth = options.measures[0], depth_of(options.measures[0], options.depth)
        self._own = own_documents(collection, self.rows, self.fields)
        places = self.rows.select(id="id", topic=pl.int_range(pl.len()))
        self._qrels = collection.judged.qrels.select("document", "grade", id="topic").join(places, on="id")
        self._id_order = collection.counts.documents["id_order"].to_numpy()

    @cached_property
    def rankers(self) -> list[Ranker]:
        relevant = dict(self._qrels.filter(pl.col("grade") > 0).group_by("topic").agg("document").iter_rows())

        def ranker(topic: int) -> Ranker:
            present = sorted(each for each in relevant.get(topic, []) if each is not None)
            total, own = len(relevant.get(topic, [])), int(self._own[topic])
            return Ranker(self._id_order, np.array(present, dtype=np.intp), total, self.depth, own)

        return list(map(ranker, range(self.rows.height)))

    def rankings(self, topics: Positions, fields: Sequence[TermCounts], tokens: pl.DataFrame) -> NDArray[np.int32]:
        """The engine's, for a query in place of each of these topics. A token's `topic` is its query's place."""
        request = request_of(fields, Queries(self.rows["id"].gather(topics), tokens), self.options)
        (run,) = runs_without(self._own[topics], native, request, self.options.models, self.depth)
        return run.documents

    def tried(self, topics: Positions, fields: Sequence[TermCounts], tokens: pl.DataFrame) -> Values:
        """The measure of those rankings."""
        return self.measured(topics, self.rankings(topics, fields, tokens))

    def measured(self, topics: Positions, rankings: NDArray[np.int32]) -> Values:
        rows = pl.DataFrame({"topic": topics}).with_row_index("row").join(self._qrels, on="topic")
        return measure_rankings(rankings, rows, [self.measure])[self.measure]

    def values(self, scored: Iterable[tuple[int, Values]]) -> Values:
        """The measure, for each topic with a score for every document."""
        if self.measure == AP:
            return np.array([self.rankers[topic].average_precision(scores) for topic, scores in scored])
        documents, found = np.arange(len(self._id_order)), [np.zeros(0)]
        ranked = ((topic, self.rankers[topic].rankings(scores[None], documents)[0]) for topic, scores in scored)
        while batch := list(islice(ranked, _RANKINGS_AT_ONCE)):
            rankings = np.full((len(batch), max(len(each) for _, each in batch)), -1, dtype=np.int32)
            for row, (_, each) in zip(rankings, batch, strict=True):
                row[: len(each)] = each
            found.append(self.measured(np.array([topic for topic, _ in batch]), rankings))
        return np.concatenate(found)


class Search:
    """Terms are positions in `terms`, and words are as `words` numbers them."""

    def __init__(self, indexing: Indexing, topics: Topics) -> None:
        self.indexing, self.topics, self.model = indexing, topics, parse_model(topics.options.models[0])
        self.request = request_of(indexing.fields, indexing.queries(topics.rows, topics.fields), topics.options)
        self.terms = self.request.queries.terms

    @cached_property
    def words(self) -> Words:
        return words_of(self.indexing, self.request.queries)

    @cached_property
    def tokens(self) -> pl.DataFrame:
        """Those of the queries, with numbers for the `term` and the `word`."""
        tokens = self.request.queries.tokens
        tokens = tokens.with_columns(term=self.terms.search_sorted(tokens["term"]), word=self.words.of_tokens)
        return tokens.with_columns(pl.col("topic", "term", "word").cast(pl.Int64))

    @cached_property
    def query_words(self) -> pl.DataFrame:
        """The distinct rows of `topic`, `word` and `term`, in order, and whether that term `is_stem` of the word."""
        rows = self.tokens.select("topic", "word", "term").unique(maintain_order=True)
        stems = self.words.stems_of(rows["word"].to_numpy()).rename({"term": "stem"})
        rows = rows.join(stems, on="word", how="left", maintain_order="left")
        return rows.select("topic", "word", "term", is_stem=pl.col("stem").eq_missing(self.terms.gather(rows["term"])))

    @cached_property
    def members(self) -> csr_array:
        """Which words have each term."""
        return self.words.members(self.terms)

    @cached_property
    def by_field(self) -> list[csr_array]:
        """How often each term is in each document."""
        return [side_by_side(block for _, block in index.term_blocks()) for index in self._indexes]

    @cached_property
    def documents(self) -> NDArray[np.integer]:
        """How many hold each term."""
        return np.diff(reduce(add, self.by_field).indptr)

    @cached_property
    def terms_of_clauses(self) -> csr_array:
        clauses = self.request.queries.clauses
        steps = [each for each in (clauses.graphs, clauses.paths, clauses.stacks) if each is not None]
        return csr_array(reduce(matmul, [*steps, eye_array(len(self.terms), format="csr")]))

    def searched(self, topic: int) -> set[int]:
        """The terms of a topic that the model does not leave out."""
        clauses = np.concatenate([row_of(weights, topic)[0] for weights in self._weights])
        return set(self.terms_of_clauses[clauses].indices.tolist())

    def ranks(self, topic: int) -> Positions:
        """Every document's rank; one past the depth if it is not retrieved."""
        tokens = self.request.queries.tokens.filter(topic=topic).with_columns(topic=0)
        (ranking,) = self.topics.rankings(np.array([topic]), self.request.fields, tokens)
        ranks = np.full(len(self.indexing.id_order), self.topics.depth + 1)
        ranks[ranking] = np.arange(1, len(ranking) + 1)
        return ranks

    @property
    def is_a_sum(self) -> bool:
        """Whether a document's score is the sum of its clauses' scores."""
        return len(self.request.fields) == 1 and not self.request.requires_all

    @cached_property
    def sums(self) -> Sums:
        """Only if it `is_a_sum`."""
        index, clauses = self._indexes[0], self.request.queries.clauses
        scores = side_by_side(native.clause_scores(index, *block, clauses, self.model) for block in index.blocks())
        real = csr_array((as_scores(scores.data.real), scores.indices, scores.indptr), shape=scores.shape)
        return Sums(real, self._weights[0])

    @cached_property
    def _indexes(self) -> list[TermIndex]:
        return [TermIndex(field, self.request.queries) for field in self.request.fields]

    @cached_property
    def _weights(self) -> list[csr_array]:
        return [native.query_matrix(index, self.request.queries.clauses, self.model) for index in self._indexes]


@dataclass(frozen=True)
class Sums:
    scores: csr_array  # clauses x documents
    weights: csr_array  # topics x clauses

    def scored(self, clause: int) -> Scored:
        return Scored(*row_of(self.scores, clause))

    def weighted(self, topic: int) -> Weighted:
        clauses, weights = (each.tolist() for each in row_of(self.weights, topic))
        return {clause: (self.scored(clause), weight) for clause, weight in zip(clauses, weights, strict=True)}


def row_of(matrix: csr_array, row: int) -> tuple[NDArray[np.integer], NDArray[Any]]:
    """The columns and values of a row's stored entries."""
    start, end = matrix.indptr[row : row + 2]
    return matrix.indices[start:end], matrix.data[start:end]
