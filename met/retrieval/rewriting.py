"""A collection as a system rewrites it, kept as a mapping from words to terms rather than as new text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse._sparsetools import csr_matmat_maxnnz

from met._util.arrays import count_matrix
from met._util.digest import digest
from met._util.parallel import in_parallel
from met.analyses import Analyses
from met.collection.collection import Collection
from met.collection.counts import Shard
from met.retrieval.queries import Queries

_FEW_WORDS = 50_000  # up to here, picking their rows from a shard is quicker than passing over it


class Rewriting:
    """`TermCounts`, from vocabulary ids. A word that is not changed is its own term, unless it is a stop word."""

    def __init__(self, collection: Collection, analyses: Analyses) -> None:
        self.collection = collection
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
        """The same for any two systems that rewrite this collection alike."""
        words = self.changes["word"].to_numpy()
        words = words[np.flatnonzero(np.diff(words, prepend=-1))]
        counted, others = np.split(words, [words.searchsorted(self.collection.counts.words.height)])
        which = (
            counted.astype(np.int32),
            self.collection.vocabulary.words.gather(others),
        )  # ids follow from the documents
        return digest(*which, self._further_terms[words], self.changes["term"])

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's number of terms."""
        return self.collection.lengths + self.collection.counts.weighted_lengths(self._further_terms)

    stacked = 0

    @property
    def name(self) -> str:
        return self.collection.name

    @property
    def key(self) -> object:
        return [self.collection.counts.digest, digest(self.collection.stop_list.words), self.digest]

    @property
    def id_order(self) -> NDArray[np.integer]:
        return self.collection.counts.documents["id_order"].to_numpy()

    def terms(self) -> pl.Series:
        return self.terms_of(np.arange(self.collection.counts.words.height))["term"].unique().sort()

    def counts_of(self, terms: pl.Series) -> tuple[NDArray[np.integer], Callable[[], Iterator[csr_array]]]:
        by_word = self.words_of(terms)
        of_shard = _counter(by_word)
        return by_word @ self.collection.vocabulary.counts, lambda: in_parallel(of_shard, self.collection.counts.shards)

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

    def words_of(self, terms: pl.Series) -> csr_array:
        """How often each of these distinct terms is in each word, as a terms x vocabulary matrix."""
        vocabulary = self.collection.vocabulary
        numbered = terms.to_frame("term").with_row_index("row")
        changed = self.changes.join(numbered, on="term")
        namesakes = vocabulary.ids(terms)
        own = np.flatnonzero((namesakes >= 0) & self.is_own_term[namesakes])
        rows = np.concatenate([changed["row"].to_numpy(), own])
        words = np.concatenate([changed["word"].to_numpy(), namesakes[own]])
        return count_matrix(rows, words, (len(terms), len(vocabulary.words)))

    def changes_postings(self, words: NDArray[np.integer]) -> bool:
        """Whether the terms of any of these words occur in the documents otherwise than the word itself does.

        They occur wherever it does, so equal totals mean equal postings.
        """
        members, counts = self.words_of(self.terms_of(words)["term"].unique()), self.collection.vocabulary.counts
        return bool((((members @ counts) @ members)[words] != counts[words]).any())

    def queries(self, topics: pl.DataFrame, fields: Sequence[str]) -> Queries:
        """The rewritten topics. Their words must be in the vocabulary, as those of the collection's topics are."""
        running = self.collection.topic_words(topics, fields)
        ids = self.collection.vocabulary.ids(running["word"])
        rows = running.with_columns(word=ids).join(self.terms_of(ids), on="word", maintain_order="left_right")
        return Queries.of_terms(topics["id"], rows)


def _counter(by_word: csr_array) -> Callable[[Shard], csr_array]:
    """From terms x vocabulary, the function that gives a shard's terms x documents."""
    words = np.flatnonzero(np.bincount(by_word.indices, minlength=by_word.shape[1]))
    if len(words) <= _FEW_WORDS:
        by_needed_word = by_word[:, words]
        return lambda shard: csr_array(by_needed_word @ shard.postings(words))
    by_term = by_word.T.tocsr()
    return lambda shard: csr_array(by_term[shard.words()].T.tocsr() @ shard.matrix())


@dataclass(frozen=True)
class IndexSize:
    postings: int  # distinct pairs of a term and a document
    vocabulary: int  # distinct terms in the documents


def index_size(rewriting: Rewriting) -> IndexSize:
    """A term of one word has that word's postings. Only for a term of several are their documents united."""
    words, terms = _numbered_terms(rewriting)
    by_word = count_matrix(words, terms, (len(rewriting.is_changed), int(terms.max(initial=0)) + 1))
    by_word = by_word[: rewriting.collection.counts.words.height]
    words_in_term = np.bincount(by_word.indices, minlength=by_word.shape[1])
    shared = by_word[:, words_in_term > 1]
    unshared_terms = np.diff(by_word.indptr) - np.diff(shared.indptr)

    def postings(shard: Shard) -> int:
        words, matrix = shard.words(), shard.matrix()
        united = _entries_of_product(shared[words].T.tocsr(), matrix) if shared.nnz else 0
        return united + int(unshared_terms[words] @ np.diff(matrix.indptr))

    shards = rewriting.collection.counts.shards
    return IndexSize(sum(in_parallel(postings, shards)), int(np.count_nonzero(words_in_term)))


def _entries_of_product(left: csr_array, right: csr_array) -> int:
    """Counted as scipy does before it multiplies, at a quarter of the product's cost."""
    return int(csr_matmat_maxnnz(left.shape[0], right.shape[1], left.indptr, left.indices, right.indptr, right.indices))


def _numbered_terms(rewriting: Rewriting) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """For each occurrence of a term in a word: the word, and a number for the term."""
    own, changes = np.flatnonzero(rewriting.is_own_term), rewriting.changes
    if changes.is_empty():
        return own, own
    terms = pl.concat([rewriting.collection.vocabulary.words.gather(own), changes["term"]])
    numbers = terms.cast(pl.Categorical(pl.Categories.random())).to_physical().to_numpy()
    return np.concatenate([own, changes["word"].to_numpy()]), numbers
