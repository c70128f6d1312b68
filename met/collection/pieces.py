"""Tokenising much text fast: it is cut at ASCII white space, and only the distinct pieces are normalised and split.

Each step gives its distinct strings, and a sparse matrix whose rows list their occurrences in order.
"""

from collections.abc import Callable

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.buffers import cut_text, utf8_of
from met.text import tokenise


def cut_into_pieces(texts: pl.Series) -> tuple[pl.Series, csr_array]:
    """Each piece keeps the space or control character that ends it, so that the text is cut without a copy."""
    data, text_ends = utf8_of(texts + " ")
    piece_ends = np.append(0, np.flatnonzero(data <= ord(" ")) + 1)
    return _encode(cut_text(data, piece_ends), np.searchsorted(piece_ends, text_ends))


def words_of_pieces(pieces: pl.Series, language: str | None) -> tuple[pl.Series, csr_array]:
    words = tokenise(pieces, language)
    starts = np.append(0, words.list.len().cum_sum().to_numpy())
    return _encode(cut_text(*utf8_of(words.explode().drop_nulls())), starts)


def replace_words(texts: pl.Series, language: str | None, replacement: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Each text as the replacements of its words, parted by spaces. An empty replacement drops the word."""
    pieces, by_text = cut_into_pieces(texts)
    words, by_piece = words_of_pieces(pieces, language)
    spaced = (replacement(words) + " ").str.strip_chars_start(" ")
    return _concatenated(_concatenated(spaced, by_piece), by_text).str.strip_suffix(" ")


def _concatenated(strings: pl.Series, occurrences: csr_array) -> pl.Series:
    data, ends = utf8_of(strings.gather(occurrences.indices))
    return pl.Series(cut_text(data, ends[occurrences.indptr]))


def _encode(strings: "pa.Array", starts: NDArray[np.int64]) -> tuple[pl.Series, csr_array]:
    encoded = strings.dictionary_encode()
    indices = pl.Series(encoded.indices).to_numpy(writable=True)
    arrays = np.ones(len(indices), dtype=np.int32), indices, starts.astype(np.int32)
    return pl.Series("word", encoded.dictionary), csr_array(arrays, shape=(len(starts) - 1, len(encoded.dictionary)))
