"""Counting the words of one batch of documents.

Text is split at ASCII white space and dictionary-encoded, so only the distinct pieces are normalised and tokenised.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl
import pyarrow.compute as pc
from scipy.sparse import csr_array

from met import limits
from met.collection.shard import Shard
from met.errors import MetError
from met.text import tokenise


class DocumentBatch(Protocol):
    @property
    def size(self) -> int:
        """In bytes."""

    def documents(self, remarks: list[str]) -> pl.DataFrame:
        """The columns `docno`, `text`, `file` and `line`."""


@dataclass(frozen=True)
class CountingTask:
    batch: DocumentBatch
    folder: Path
    number: int
    language: str | None


@dataclass(frozen=True)
class Counted:
    shard: Shard
    words: pl.DataFrame  # word and count, in the order of the shard's rows
    documents: pl.DataFrame  # docno, file, line and length
    size: int
    remarks: list[str]


def count_batch(task: CountingTask) -> Counted:
    """Write the batch's shard, but for the vocabulary ids, which are known only when all batches are counted."""
    remarks: list[str] = []
    documents = task.batch.documents(remarks)
    pieces, by_document = _pieces(documents["text"])
    documents = documents.drop("text")
    words, by_piece = _encode(tokenise(pieces, task.language).to_arrow(compat_level=pl.CompatLevel.oldest()))
    counts = by_document @ by_piece
    del by_document
    lengths = counts.sum(axis=1)
    matrix = counts.T.tocsr()
    for row in (words.str.len_chars() > limits.WORD_CHARACTERS).arg_true().head(1):
        file, line = documents.select("file", "line").row(matrix.indices[matrix.indptr[row]])
        raise MetError.at(
            file, line, f"the document has a word over the limit of {limits.WORD_CHARACTERS:,} characters"
        )

    shard = Shard(task.folder, task.number, documents.height)
    narrowest = np.min_scalar_type(matrix.data.max(initial=0))
    shard.save(starts=matrix.indptr, documents=matrix.indices, counts=matrix.data.astype(narrowest))
    totals = pl.DataFrame({"word": words, "count": matrix.sum(axis=1)})
    return Counted(shard, totals, documents.with_columns(length=pl.Series(lengths)), task.batch.size, remarks)


def _pieces(texts: pl.Series) -> tuple[pl.Series, csr_array]:
    return _encode(pc.ascii_split_whitespace(texts.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())))


def _encode(lists: "pc.Array") -> tuple[pl.Series, csr_array]:
    """The distinct strings of an Arrow list array, and a lists x strings matrix with an entry per occurrence."""
    encoded = lists.flatten().dictionary_encode()
    indices = pl.Series(encoded.indices).to_numpy(writable=True)
    starts = pl.Series(lists.offsets).to_numpy().astype(np.int32)
    shape = len(lists), len(encoded.dictionary)
    matrix = csr_array((np.ones(len(indices), dtype=np.int32), indices, starts - starts[0]), shape=shape)
    return pl.Series("word", encoded.dictionary), matrix
