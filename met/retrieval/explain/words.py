"""The text as one system sees it, word by word.

For an analyser of words these are the vocabulary's. For an analyser of raw text, a word is what stands at a position.
Spellings that differ only in case and get the same terms are one word, named as the text most often writes it.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import count_matrix
from met.collection.counts import Counts
from met.retrieval.indexing import Indexing
from met.retrieval.queries import Queries
from met.retrieval.rewriting import Rewriting
from met.retrieval.tokenisation import PLACE, Tokenisation, count_terms
from met.text import fold

Ids = NDArray[np.integer]


class Words(ABC):
    """A word is known by its place in these."""

    spellings: pl.Series
    keys: pl.Series  # folded, so that another system's words can be compared with them
    counts: NDArray[np.int64]  # in the documents
    is_editable: NDArray[np.bool_]
    of_tokens: Ids  # the word of each token of the queries

    @abstractmethod
    def terms_of(self, words: Ids) -> pl.DataFrame:
        """A row (`word`, `term`) for each term of these words, sorted by word."""

    @abstractmethod
    def stems_of(self, words: Ids) -> pl.DataFrame:
        """Of those rows, the one that an edit would change: a word's only term, or a stem that is stacked on it."""

    @abstractmethod
    def members(self, terms: pl.Series) -> csr_array:
        """Which words have each of these distinct terms."""

    @abstractmethod
    def postings(self, words: Ids, field: Counts) -> csr_array: ...

    @abstractmethod
    def within(self, documents: NDArray[np.intp]) -> dict[int, Ids]:
        """The words of each of these sorted documents."""

    @abstractmethod
    def find(self, keys: pl.Series) -> Ids:
        """The commonest word with each key, or -1."""

    @property
    @abstractmethod
    def are_merged(self) -> bool:
        """Whether the system does more than leave each word as it is."""


def words_of(indexing: Indexing, queries: Queries) -> Words:
    if isinstance(indexing, Tokenisation):
        return _OfPositions(indexing, queries)
    assert isinstance(indexing, Rewriting)
    return _OfVocabulary(indexing, queries)


class _OfVocabulary(Words):
    def __init__(self, rewriting: Rewriting, queries: Queries) -> None:
        self._rewriting, vocabulary = rewriting, rewriting.collection.vocabulary
        self.spellings = self.keys = vocabulary.words
        self.counts, self.is_editable = vocabulary.counts, vocabulary.is_analysable
        self.of_tokens = queries.tokens["word"].to_numpy()

    def terms_of(self, words: Ids) -> pl.DataFrame:
        return self._rewriting.terms_of(words)

    def stems_of(self, words: Ids) -> pl.DataFrame:
        return self.terms_of(words).filter(pl.col("word").is_unique())

    def members(self, terms: pl.Series) -> csr_array:
        return self._rewriting.units_of(terms)

    def postings(self, words: Ids, field: Counts) -> csr_array:
        return field.postings(words)

    def within(self, documents: NDArray[np.intp]) -> dict[int, Ids]:
        return dict(self._rewriting.counts.words_in(documents))

    def find(self, keys: pl.Series) -> Ids:
        return self._rewriting.collection.vocabulary.ids(keys)

    @property
    def are_merged(self) -> bool:
        return bool(self._rewriting.is_changed.any())


class _OfPositions(Words):
    def __init__(self, tokenisation: Tokenisation, queries: Queries) -> None:
        self._units = tokenisation.counts
        units = self._units.words.height
        asked = queries.tokens.with_columns(text=pl.col("topic") + units)  # topics follow the units, and count nothing
        columns = "text", "term", "position", "word"
        both = [tokenisation.tokens_of_units(with_words=True).select(columns), asked.select(columns)]
        tokens = pl.concat(both, how="vertical_relaxed").with_columns(PLACE)
        places = tokens.group_by("place", maintain_order=True).agg(pl.first("text", "word"), terms="term")
        terms, totals = pl.col("terms").list, np.pad(self._units.words["count"].to_numpy(), (0, len(queries.topic_ids)))
        has_stem = (terms.len() <= 2) & (terms.n_unique() == terms.len())
        places = places.with_columns(
            spelling=pl.col("word").fill_null(terms.last()),
            stem=pl.when(has_stem).then(terms.last()),
            count=totals[places["text"].to_numpy()].astype(np.int64),
        )
        places = places.with_columns(key=fold(places["spelling"], tokenisation.collection.language))
        identity = pl.concat_str("key", pl.col("stem").fill_null("\0" + terms.join("\0")), separator="\0")
        places = places.with_columns(word=identity.rank("dense").cast(pl.Int64) - 1)

        spelt = places.group_by("word", "spelling").agg(pl.first("key", "stem"), pl.sum("count"))
        spelt = spelt.sort("word", "count", "spelling", descending=[False, True, True])
        words = spelt.group_by("word", maintain_order=True).agg(pl.first("spelling", "key", "stem"), pl.sum("count"))
        self.spellings, self.keys, self.counts = words["spelling"], words["key"], words["count"].to_numpy()
        self.is_editable = _are_editable(words, places)
        self.of_tokens = places["word"].to_numpy()[tokens["place"].tail(asked.height).to_numpy() - 1]
        self._stems = words.select("word", term="stem").drop_nulls()
        self._terms = places.select("word", term="terms").explode("term").unique(maintain_order=True)
        self._terms = self._terms.sort("word", maintain_order=True)
        counted = places.filter(pl.col("text") < units)
        self._by_unit = count_matrix(counted["word"].to_numpy(), counted["text"].to_numpy(), (words.height, units))

    def terms_of(self, words: Ids) -> pl.DataFrame:
        return self._terms.filter(pl.col("word").is_in(pl.Series(words, dtype=pl.Int64).implode()))

    def stems_of(self, words: Ids) -> pl.DataFrame:
        return self._stems.filter(pl.col("word").is_in(pl.Series(words, dtype=pl.Int64).implode()))

    def members(self, terms: pl.Series) -> csr_array:
        return count_terms(terms, self._terms, "word", len(self.keys))

    def postings(self, words: Ids, field: Counts) -> csr_array:
        wanted = self._by_unit[words]
        units = np.unique(wanted.indices)
        return csr_array(wanted[:, units] @ field.postings(units))

    def within(self, documents: NDArray[np.intp]) -> dict[int, Ids]:
        by_word = self._by_unit.T.tocsr()
        return {each: np.unique(by_word[units].indices) for each, units in self._units.words_in(documents).items()}

    def find(self, keys: pl.Series) -> Ids:
        found = keys.to_frame("key").join(self._commonest, on="key", how="left", maintain_order="left")
        return found["word"].fill_null(-1).to_numpy()

    @cached_property
    def _commonest(self) -> pl.DataFrame:
        words = pl.DataFrame({"key": self.keys, "count": self.counts}).with_columns(word=pl.int_range(pl.len()))
        return words.sort("count", descending=True, maintain_order=True).unique("key", keep="first")

    @cached_property
    def are_merged(self) -> bool:
        pairs = pl.DataFrame({"term": self._terms["term"], "key": self.keys.gather(self._terms["word"])}).unique()
        return bool(pairs["term"].is_duplicated().any())


def _are_editable(words: pl.DataFrame, places: pl.DataFrame) -> NDArray[np.bool_]:
    """Whether giving the word another stem would change one term, and the same one, wherever it stands.

    A chain that stacks a stem on each word gives one token where the two are equal. An edit would make them two.
    """
    terms = pl.col("terms").list
    keeps_originals = places.select(((terms.len() == 2) & (terms.first() == pl.col("key"))).any()).item()
    is_editable = words["key"].is_unique().to_numpy(writable=True)
    is_editable[places.filter(terms.len() == 1, keeps_originals)["word"].to_numpy()] = False
    return is_editable
