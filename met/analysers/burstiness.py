"""Which terms gather in fewer documents than chance would put them in: residual IDF (Church and Gale 1995)."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from met.analysers.sorted_words import batches
from met.analyses import Lexicon
from met.text import strings

_BITS = 0.6  # the residual IDF above which a term is bursty
_SAMPLE_TOKENS = 3_000_000  # of a larger collection, every nth document is used
_TOKENS_AT_ONCE = 20_000_000
_LENGTH_CLASSES = 40


def bursty_terms(lexicon: Lexicon, terms_of: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`terms_of` gives a list of terms for each word. Without documents no term is bursty."""
    if lexicon.postings is None or not lexicon.counts.any():
        return strings([])
    step, spans = math.ceil(lexicon.counts.sum() / _SAMPLE_TOKENS), batches(lexicon.counts, _TOKENS_AT_ONCE)
    sample = vstack([lexicon.postings(np.arange(*span))[:, ::step] for span in spans], format="csr")
    seen = np.flatnonzero(np.diff(sample.indptr))
    if not len(seen):
        return strings([])
    sample = sample[seen].astype(np.int64)
    uses = terms_of(lexicon.words.gather(seen)).to_frame("term").with_row_index("word").explode("term")
    terms = uses.select("term").unique(maintain_order=True).with_row_index("row")
    uses = uses.join(terms, on="term")
    places = uses["row"].to_numpy(), uses["word"].to_numpy()
    counts = csr_array((np.ones(uses.height, np.int64), places), shape=(terms.height, len(seen))) @ sample
    expected = _expected_documents(counts.sum(axis=1), sample.sum(axis=0))
    return terms["term"].filter(np.log2((expected + 1) / (np.diff(counts.indptr) + 1)) > _BITS)


def _expected_documents(occurrences: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.float64]:
    """How many documents would hold a term whose occurrences fell at random, each document's chance its length."""
    distinct, position = np.unique(occurrences, return_inverse=True)
    classes = np.array_split(np.sort(lengths) / lengths.sum(), min(_LENGTH_CLASSES, len(lengths)))
    return np.asarray(sum(len(shares) * -np.expm1(-distinct * shares.mean()) for shares in classes))[position]
