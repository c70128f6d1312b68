"""What is counted in documents: words, or the chunks of raw text between white space.

Text is cut at ASCII white space, and only the distinct pieces are worked on. Each step gives its distinct strings, and
a sparse matrix whose rows list their occurrences in order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import offsets
from met._util.buffers import cut_text, utf8_of
from met.text import has_dotless_i, tokenise

type Occurrences = tuple[pl.Series, csr_array]  # distinct units, and texts x units
WHITE_SPACE = " \t\n\v\f\r"


class Grain(Protocol):
    """A way to cut texts into the units that are counted."""

    @property
    def name(self) -> str:
        """Of the units, in the plural."""

    @property
    def key(self) -> object:
        """All that fixes them."""

    @property
    def as_stored(self) -> bool:
        """Whether it takes the text with any HTML, as a search engine gets it."""

    @property
    def spreads_its_work(self) -> bool:
        """Whether it uses all cores on one batch, and so takes them one at a time."""

    def split(self, texts: pl.Series, advance: Callable[[float], None]) -> Occurrences:
        """With one entry for each text and unit. One that spreads its work tells `advance` each share that is done."""


@dataclass(frozen=True)
class Words:
    language: str | None
    name, as_stored, spreads_its_work = "words", False, False

    @property
    def key(self) -> object:
        return has_dotless_i(self.language)

    def split(self, texts: pl.Series, _advance: object = None) -> Occurrences:
        pieces, by_text = cut_into_pieces(texts)
        words, by_piece = words_of_pieces(pieces, self.language)
        return words, csr_array(by_text @ by_piece)


@dataclass(frozen=True)
class Chunks:
    name, key, as_stored, spreads_its_work = "chunks", None, True, False

    def split(self, texts: pl.Series, _advance: object = None) -> Occurrences:
        pieces, by_text = cut_into_pieces(texts, only_white_space=True)
        bare = pieces.str.strip_chars_end(WHITE_SPACE)
        chunks, by_piece = encoded(bare.filter(bare != ""), offsets((bare != "").to_numpy()))
        return chunks, csr_array(by_text @ by_piece)


def cut_into_pieces(texts: pl.Series, *, only_white_space: bool = False) -> Occurrences:
    """Each piece keeps the space or control character that ends it, so that the text is cut without a copy."""
    data, text_ends = utf8_of(texts + " ")
    last_bytes = np.flatnonzero(data <= ord(" "))
    if only_white_space:
        last_bytes = last_bytes[np.isin(np.arange(ord(" ") + 1), list(WHITE_SPACE.encode()))[data[last_bytes]]]
    piece_ends = np.append(0, last_bytes + 1)
    return _encode(cut_text(data, piece_ends), np.searchsorted(piece_ends, text_ends))


def words_of_pieces(pieces: pl.Series, language: str | None) -> Occurrences:
    words = tokenise(pieces, language)
    return encoded(words.explode().drop_nulls(), offsets(words.list.len().to_numpy()))


def encoded(units: pl.Series, starts: NDArray[np.int64]) -> Occurrences:
    """From the units of all texts in a row, and where each text's begin."""
    return _encode(cut_text(*utf8_of(units)), starts)


def replace_words(texts: pl.Series, language: str | None, replacement: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Each text as the replacements of its words, parted by spaces. An empty replacement drops the word."""
    pieces, by_text = cut_into_pieces(texts)
    words, by_piece = words_of_pieces(pieces, language)
    spaced = (replacement(words) + " ").str.strip_chars_start(" ")
    return _concatenated(_concatenated(spaced, by_piece), by_text).str.strip_suffix(" ")


def _concatenated(strings: pl.Series, occurrences: csr_array) -> pl.Series:
    data, ends = utf8_of(strings.gather(occurrences.indices))
    return pl.Series(cut_text(data, ends[occurrences.indptr]))


def _encode(strings: pa.Array, starts: NDArray[np.int64]) -> Occurrences:
    found = strings.dictionary_encode()
    indices = pl.Series(found.indices).to_numpy(writable=True)
    arrays = np.ones(len(indices), dtype=np.int32), indices, starts.astype(np.int32)
    return pl.Series("word", found.dictionary), csr_array(arrays, shape=(len(starts) - 1, len(found.dictionary)))
