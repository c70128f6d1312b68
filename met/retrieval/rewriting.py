"""A collection as a system rewrites it, kept as a mapping from words to terms rather than as new text."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import count_matrix
from met._util.digest import digest, short
from met.analyses import Analyses
from met.collection.collection import Collection
from met.retrieval.indexing import Indexing
from met.retrieval.queries import Queries
from met.text import has_dotless_i


class Rewriting(Indexing):
    """Its units are the vocabulary's words. A word that is not changed is its own term, unless it is a stop word."""

    def __init__(self, collection: Collection, analyses: Analyses) -> None:
        self.collection, self.counts = collection, collection.counts
        vocabulary, lexicon = collection.vocabulary, collection.lexicon
        rows = analyses.index_terms()
        positions = rows["id"].to_numpy()
        words = vocabulary.term_list[positions]
        terms_of_word = np.bincount(words, minlength=len(vocabulary.words))
        differs = (rows["term"] != lexicon.words.gather(positions)).to_numpy()
        changes = (differs | (terms_of_word[words] > 1)) & vocabulary.is_analysable[words]

        self.changes = pl.DataFrame({"word": words, "term": rows["term"]}).filter(changes)  # a row per occurrence
        self.is_changed = np.zeros(len(vocabulary.words), dtype=bool)
        self.is_changed[words[changes]] = True
        self.is_analysed = np.zeros(len(vocabulary.words), dtype=bool)
        self.is_analysed[vocabulary.term_list[analyses["id"].to_numpy()]] = True
        self._further_terms = np.where(self.is_changed, terms_of_word - 1, 0).astype(np.int32)
        self.is_own_term = ~self.is_changed & ~vocabulary.is_stop

    @cached_property
    def digest(self) -> str:
        words = self.changes["word"].to_numpy()
        words = words[np.flatnonzero(np.diff(words, prepend=-1))]
        # Words of topics alone are out of order, so numpy's search would make the signature depend on its version.
        counted, others = np.split(words, [bisect_left(words, self.collection.counts.words.height)])
        which = (
            counted.astype(np.int32),
            self.collection.vocabulary.words.gather(others),
        )  # ids follow from the documents
        return digest(*which, self._further_terms[words], self.changes["term"])

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        if self.counts is self.collection.counts:  # all systems share the count of its stop words
            return self.collection.lengths + self.counts.weighted_lengths(self._further_terms)
        further = self._further_terms - self.collection.vocabulary.is_stop
        return np.asarray(self.counts.documents["length"].to_numpy() + self.counts.weighted_lengths(further))

    def occurrences(self) -> tuple[NDArray[np.integer], pl.Series]:
        own = np.flatnonzero(self.is_own_term)
        terms = pl.concat([self.collection.vocabulary.words.gather(own), self.changes["term"]])
        return np.concatenate([own, self.changes["word"].to_numpy()]), terms

    def _numbered_terms(self) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
        if not self.changes.is_empty():
            return super()._numbered_terms()
        own = np.flatnonzero(self.is_own_term)
        return own, own

    def settings(self, queries: Queries) -> dict[str, str]:
        data = {part: short(value) for part, value in self.collection.digests.items()}
        return (
            data | ({"case": "tr"} if has_dotless_i(self.collection.language) else {}) | {"system": short(self.digest)}
        )

    def reach(self, fields: Sequence[str]) -> dict[str, Any]:
        vocabulary, topics = self.collection.vocabulary, self.collection.scored_topics
        listed, running = vocabulary.term_list, vocabulary.ids(self.collection.topic_words(topics, fields)["word"])
        running = running[~vocabulary.is_stop[running]]
        return {
            "coverage": _share(self.is_analysed[listed]),
            "topic_coverage": _share(self.is_analysed[listed[vocabulary.is_in_topics[listed]]]),
            "query_coverage": _share(self.is_analysed[running]),
            "changed": _share(self.is_changed[listed]),
            "changes_queries": self._changes_postings(np.unique(running)),
        }

    def terms_of(self, words: NDArray[np.integer] | None = None) -> pl.DataFrame:
        """A row (`word`, `term`) per occurrence of a term in these words, or in all, sorted by word."""
        vocabulary = self.collection.vocabulary
        wanted = np.full(len(vocabulary.words), words is None)
        wanted[[] if words is None else words] = True
        own = np.flatnonzero(wanted & self.is_own_term)
        unchanged = pl.DataFrame({"word": own, "term": vocabulary.words.gather(own)})
        changed = self.changes.filter(wanted[self.changes["word"].to_numpy()])
        return pl.concat([unchanged, changed]).sort("word", maintain_order=True)

    def texts_of_words(self) -> pl.Series:
        """What each word of the vocabulary becomes in running text: its terms, or nothing for a stop word."""
        tokens = self.terms_of().with_columns(pl.col("term").str.replace_all(r"\s", "_"))  # a term stays one token
        joined = tokens.group_by("word", maintain_order=True).agg(pl.col("term").str.join(" "))
        texts = pl.repeat("", len(self.collection.vocabulary.words), eager=True)
        return texts.scatter(joined["word"], joined["term"])

    def units_of(self, terms: pl.Series) -> csr_array:
        vocabulary = self.collection.vocabulary
        numbered = terms.to_frame("term").with_row_index("row")
        changed = self.changes.join(numbered, on="term")
        namesakes = vocabulary.ids(terms)
        own = np.flatnonzero((namesakes >= 0) & self.is_own_term[namesakes])
        rows = np.concatenate([changed["row"].to_numpy(), own])
        words = np.concatenate([changed["word"].to_numpy(), namesakes[own]])
        return count_matrix(rows, words, (len(terms), len(vocabulary.words)))

    def _changes_postings(self, words: NDArray[np.integer]) -> bool:
        """Whether the terms of any of these words occur in the documents otherwise than the word itself does.

        They occur wherever it does, so equal totals mean equal postings.
        """
        members, counts = self.units_of(self.terms_of(words)["term"].unique()), self.collection.vocabulary.counts
        return bool((((members @ counts) @ members)[words] != counts[words]).any())

    def queries(self, topics: pl.DataFrame, fields: Sequence[str]) -> Queries:
        """Each token also has the id of its `word`."""
        running = self.collection.topic_words(topics, fields)
        ids = self.collection.vocabulary.ids(running["word"])
        rows = running.with_columns(word=ids).join(self.terms_of(ids), on="word", maintain_order="left_right")
        return Queries.of_terms(topics["id"], rows)


def _share(flags: NDArray[np.bool_]) -> float | None:
    return float(flags.mean()) if len(flags) else None
