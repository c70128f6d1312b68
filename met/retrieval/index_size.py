"""The size of the index that a rewriting makes, counted without making it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse._sparsetools import csr_matmat_maxnnz

from met.collection.shard import Shard
from met.parallel import on_threads
from met.retrieval.rewriting import Rewriting, count_matrix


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
    return IndexSize(sum(on_threads(postings, shards)), int(np.count_nonzero(words_in_term)))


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
