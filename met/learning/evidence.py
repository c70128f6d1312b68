"""What a collection says about which words belong under one term.

A query word finds a document by the share of that document which its term takes up, against the term's share of all
documents. The log of that ratio, smoothed, is the query-likelihood score of the document. Merging raises it where a
document has another form of the word, and lowers it everywhere by making the term commoner.

The evidence is the sum of such scores over two kinds of query: each word of a topic, asked of its relevant documents,
and each word of a document, asked of the rest of that document. It is a sum over classes of words, so a rule is
weighed by the few classes that it changes. It is also far less noisy than a change in MAP.

The constants here and in search.py were fixed on the languages that docs/learn.md names.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import Floats, Ints, count_matrix
from met.analysers.builtin.sorted_words import LONGEST_WORD
from met.collection.collection import Collection

# The odds that a query word comes from the document, and not from the language at large.
_ODDS_IN_DOCUMENTS, _ODDS_IN_TOPICS = 0.4, 3.0
_TOPICS_WEIGHT = 0.3  # that of the documents is 1
_REPEATS_POWER = 0.3  # a word that a document repeats is asked a little more often
# With fewer than these, each keeps its weight and the total is less, so that a coincidence makes no rule.
_ENOUGH_POSTINGS, _ENOUGH_QUERY_WORDS = 50_000, 3000
_SAMPLE_TOKENS = 1_000_000  # of a larger collection every nth document is used, and as much of the relevant ones
_POSTINGS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Evidence:
    """A row is a word, or words that are known to go together. A column is a document."""

    words: pl.Series
    # The real part is a count, and the imaginary part its weight as a query. So one product gives both for a class.
    postings: csr_array
    asked: csr_array  # the weight with which topics ask it of each document
    lengths: Floats

    def merged(self, words: pl.Series, rows: Ints) -> Evidence:
        """Each of the present rows is added into one of these."""
        members = count_matrix(rows, np.arange(len(rows)), (len(words), len(rows)))
        return Evidence(words, csr_array(members @ self.postings), csr_array(members @ self.asked), self.lengths)

    def of_classes(self, members: csr_array) -> Floats:
        """The evidence for each row of a classes x words matrix."""
        sizes = np.cumsum(members @ np.diff(self.postings.indptr).astype(np.int64)) // _POSTINGS_AT_ONCE
        batches = np.split(np.arange(members.shape[0]), np.flatnonzero(np.diff(sizes)) + 1)
        return np.concatenate([self._of_classes(members[rows] if len(batches) > 1 else members) for rows in batches])

    def _of_classes(self, members: csr_array) -> Floats:
        size, documents = members.shape[0], len(self.lengths)
        postings = csr_array(members @ self.postings)
        rows, lengths = np.repeat(np.arange(size), np.diff(postings.indptr)), self.lengths[postings.indices]
        shares = postings.data.real / lengths
        totals = np.bincount(rows, shares, size)

        def scores(shares: Floats, others: Floats, odds: float) -> Floats:
            """Half as much again of the document's share stands for the unseen, which tames the rarest terms."""
            return np.asarray(np.log1p(odds * documents * shares / (others + shares / 2)))

        again = np.flatnonzero(postings.data.real > 1)  # the query word itself is left out
        own = 1 / lengths[again]
        recurring = scores(shares[again] - own, totals[rows[again]] - own / 2, _ODDS_IN_DOCUMENTS)
        evidence = np.bincount(rows[again], postings.data.imag[again] * recurring, size).astype(np.float64)

        asked = csr_array(members @ self.asked)
        if asked.nnz:
            asked = csr_array((1 + 1j * asked.data, asked.indices, asked.indptr), shape=asked.shape)
            by_share = csr_array((shares, postings.indices, postings.indptr), shape=postings.shape)
            met = by_share.multiply(asked).tocoo()
            found = scores(met.data.real, totals[met.row], _ODDS_IN_TOPICS)
            evidence += np.bincount(met.row, met.data.imag / met.data.real * found, size)
        return evidence


class Sample:
    """The part of a collection that rules are learnt from. It is read once, for any choice of topics."""

    def __init__(self, collection: Collection, fields: Sequence[str]) -> None:
        lengths, self._lexicon = collection.lengths, collection.lexicon
        self._queries = _queries(collection, fields)
        self._plain = _within_budget(np.arange(len(lengths)), lengths)
        relevant = _within_budget(np.unique(self._queries["document"].to_numpy()), lengths)
        self._documents = np.union1d(self._plain, relevant)
        self._queries = self._queries.filter(np.isin(self._queries["document"].to_numpy(), self._documents))
        self._lengths = np.maximum(lengths[self._documents], 1).astype(np.float64)
        counts, vocabulary = collection.counts.of_documents(self._documents), collection.vocabulary
        shape = len(self._documents), len(vocabulary.words)  # with the words that only topics hold
        self._counts = csr_array((counts.data, counts.indices, counts.indptr), shape).T.tocsr()[vocabulary.term_list]
        self.postings = self._counts.nnz

    def evidence(self, topics: pl.Series) -> tuple[Ints, Evidence]:
        """From these topics alone, with its words' places in the term list. No other topic leaves a trace in it."""
        queries = self._queries.filter(pl.col("topic").is_in(topics.implode()))
        documents = np.union1d(self._plain, queries["document"].to_numpy())
        columns = self._documents.searchsorted(documents)
        counts, lengths = self._counts[:, columns], self._lengths[columns]

        weights = counts.data.astype(np.float64) ** _REPEATS_POWER / lengths[counts.indices]
        weights *= min(1, counts.nnz / _ENOUGH_POSTINGS) / (weights.sum() or 1)
        postings = csr_array((counts.data + 1j * weights, counts.indices, counts.indptr), shape=counts.shape)

        # Topics that seek one document often repeat each other, so together they count for less.
        seekers = pl.col("share").filter(pl.col("topic").is_first_distinct()).sum().over("document")
        asked = queries.select(pl.col("share") / seekers.clip(lower_bound=1).sqrt()).to_series().to_numpy()
        asked = asked * _TOPICS_WEIGHT / max(asked.sum(), _ENOUGH_QUERY_WORDS)
        places = queries["word"].to_numpy(), documents.searchsorted(queries["document"].to_numpy())
        by_topics = csr_array((asked, places), shape=counts.shape)

        is_seen = (np.diff(postings.indptr) > 0) | (np.diff(by_topics.indptr) > 0)
        seen = np.flatnonzero(is_seen & (self._lexicon.words.str.len_chars() <= LONGEST_WORD).to_numpy())
        return seen, Evidence(self._lexicon.words.gather(seen), postings[seen], by_topics[seen], lengths)


def _queries(collection: Collection, fields: Sequence[str]) -> pl.DataFrame:
    """A row for each `topic`, `word` (its place in the term list) and relevant `document`, with its `share`."""
    if not collection.judgments:
        return pl.DataFrame(schema={"topic": pl.String, "word": pl.Int64, "document": pl.Int64, "share": pl.Float64})
    topics, vocabulary = collection.scored_topics.sort("id"), collection.vocabulary
    places = np.full(len(vocabulary.words), -1)
    places[vocabulary.term_list] = np.arange(len(vocabulary.term_list))
    running = collection.topic_words(topics, fields)
    words = pl.DataFrame(
        {"topic": topics["id"].gather(running["topic"]), "word": places[vocabulary.ids(running["word"])]}
    )
    relevant = collection.judged.qrels.filter(pl.col("grade") > 0).drop_nulls("document").sort("document")
    relevant = relevant.select("topic", pl.col("document").cast(pl.Int64), share=1 / pl.len().over("topic"))
    return words.filter(pl.col("word") >= 0).join(relevant, on="topic", maintain_order="left_right")


def _within_budget(documents: Ints, lengths: NDArray[np.int64]) -> Ints:
    return documents[:: max(1, math.ceil(lengths[documents].sum() / _SAMPLE_TOKENS))]
