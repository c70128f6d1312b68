"""Counting the words of one batch of documents."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from met import limits
from met.collection.pieces import cut_into_pieces, words_of_pieces
from met.collection.shard import Shard
from met.errors import MetError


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
    pieces, by_document = cut_into_pieces(documents["text"])
    documents = documents.drop("text")
    words, by_piece = words_of_pieces(pieces, task.language)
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
