"""The cached count matrix of a collection: how often each word, or other unit of text, occurs in each document.

It lies on disk in shards, each a words x documents CSR matrix whose arrays can be memory-mapped.
"""

import json
import os
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from met._util.parallel import in_parallel
from met.diagnostics import Diagnostic, pass_on
from met.languages import Writing
from met.text import strings

_OF_A_MATRIX = ("starts", "documents", "counts")
_ARRAYS = (*_OF_A_MATRIX, "ids", "rows")


@dataclass(frozen=True)
class Shard:
    """Rows are in the shard's own order. `ids` lists their vocabulary ids ascending, and `rows` where each is."""

    folder: Path
    number: int
    size: int  # documents
    field_number: int | None = None  # each field has a matrix of its own, with the same rows
    _mapped: dict[str, pa.Buffer] = field(default_factory=dict, repr=False, compare=False)

    def of_field(self, number: int) -> Shard:
        return Shard(self.folder, self.number, self.size, number)

    def kept(self) -> Shard:
        """The finished shard, which then outlives its folder. An unread mapping takes no memory, and no open file."""
        mapped = {}
        for name in _ARRAYS:
            with pa.memory_map(os.fsencode(self.path(f"{name}.npy"))) as file:
                mapped[name] = file.read_buffer()
        return replace(self, _mapped=mapped)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process reads the files itself."""
        return Shard, (self.folder, self.number, self.size, self.field_number)

    def path(self, name: str) -> Path:
        is_own = self.field_number is not None and name.startswith(_OF_A_MATRIX)
        return self.folder / (f"{self.number:05}.{self.field_number}.{name}" if is_own else f"{self.number:05}.{name}")

    def save(self, **arrays: NDArray[Any]) -> None:
        """Not by `np.save`, which leaves a small file cut short on a full disk, and says nothing."""
        for name, array in arrays.items():
            with self.path(f"{name}.npy").open("wb") as file:
                npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(array))
                file.write(np.ascontiguousarray(array).data)

    def save_matrix(self, matrix: csr_array) -> None:
        narrowest = np.min_scalar_type(matrix.data.max(initial=0))
        self.save(starts=matrix.indptr, documents=matrix.indices, counts=matrix.data.astype(narrowest))

    def load(self, name: str) -> NDArray[Any]:
        """Mapped anew each time, so that pages do not stay in this process."""
        try:
            return np.asarray(np.load(self.path(f"{name}.npy"), mmap_mode="r", allow_pickle=False))
        except FileNotFoundError:  # someone deleted the cache's folder
            if name not in self._mapped:
                raise
            return np.asarray(np.load(pa.BufferReader(self._mapped[name]), allow_pickle=False))

    def matrix(self) -> csr_array:
        starts = self.load("starts")
        return csr_array((self.load("counts"), self.load("documents"), starts), shape=(len(starts) - 1, self.size))

    def find(self, words: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """Which of these vocabulary ids occur here, and in which rows."""
        ids = self.load("ids")
        at = np.searchsorted(ids, words.astype(ids.dtype))
        present = np.flatnonzero(at < len(ids))
        present = present[ids[at[present]] == words[present]]
        return present, self.load("rows")[at[present]]

    def postings(self, words: NDArray[np.integer]) -> csr_array:
        """A row for each of these vocabulary ids."""
        present, rows = self.find(words)
        found = self.matrix()[rows]
        starts = np.zeros(len(words) + 1, dtype=np.int32)
        starts[present + 1] = np.diff(found.indptr)
        arrays = found.data.astype(np.int32), found.indices, np.cumsum(starts, dtype=np.int32)
        return csr_array(arrays, shape=(len(words), self.size))

    def weighted_sums(self, weights: NDArray[Any]) -> NDArray[Any]:
        """For each document, the sum over its words of count x weight. `weights` is by vocabulary id."""
        return np.asarray(weights[self.words()] @ self.matrix())

    def words(self) -> NDArray[np.int32]:
        """The vocabulary id of each row."""
        ids = self.load("ids")
        by_row = np.empty_like(ids)
        by_row[self.load("rows")] = ids
        return by_row


class Counts:
    """Words are numbered in code point order, and documents in the order read."""

    def __init__(self, folder: Path) -> None:
        facts = json.loads((folder / "counts.json").read_bytes())
        self.words = pl.read_ipc(folder / "words.arrow")  # word and count; of words, also digit_free
        self.documents = pl.read_ipc(folder / "documents.arrow")  # docno, length, id_order
        self.shards = [Shard(folder, number, size).kept() for number, size in enumerate(facts["shards"])]
        self.writing = Writing(**facts.get("writing", {}))
        self.sample = strings(facts["sample"])  # the beginnings of some texts
        self._fields: int = facts["fields"]
        self.repeats = pl.read_ipc(folder / "repeats.arrow")["place"]  # among the documents as read, those left out
        self.are_files: bool = facts["are_files"]  # whether each document is a file, whose path gives its id
        self.bytes: int = facts["bytes"]
        self.digest: str = facts["digest"]  # of the content, not of the files
        pass_on(Diagnostic(**each) for each in facts.get("diagnostics", ()))

    @cached_property
    def fields(self) -> list[Counts]:
        """The counts within each field that is searched, with the same vocabulary and shards as the whole."""
        return [self._of_field(number) for number in range(self._fields)] or [self]

    def _of_field(self, number: int) -> Counts:
        own, totals, lengths = copy(self), np.zeros(self.words.height, dtype=np.int64), []
        own.shards, own.digest = [shard.of_field(number).kept() for shard in self.shards], f"{self.digest}.{number}"
        for shard in own.shards:
            matrix = shard.matrix().astype(np.int64)
            totals[shard.words()] += matrix.sum(axis=1)
            lengths.append(matrix.sum(axis=0))
        own.words = self.words.with_columns(count=totals)
        own.documents = self.documents.with_columns(length=np.concatenate(lengths))
        return own

    def postings(self, words: NDArray[np.integer]) -> csr_array:
        """The counts of these words as a words x documents matrix. An id past the vocabulary gives an empty row."""
        return side_by_side(in_parallel(lambda shard: shard.postings(words), self.shards))

    def of_documents(self, documents: NDArray[np.integer]) -> csr_array:
        """The counts in these sorted documents, as a documents x words matrix."""

        def within(shard: Shard, first: int) -> NDArray[np.integer]:
            return documents[(documents >= first) & (documents < first + shard.size)]

        def in_shard(placed: tuple[Shard, int]) -> csr_array:
            shard, first = placed
            wanted = within(shard, first)
            shape = len(wanted), self.words.height
            part = shard.matrix()[:, wanted - first].tocsc()
            return csr_array((part.data.astype(np.int32), shard.words()[part.indices], part.indptr), shape=shape)

        shards = zip(self.shards, accumulate((shard.size for shard in self.shards), initial=0), strict=False)
        needed = [(shard, first) for shard, first in shards if len(within(shard, first))] or [(self.shards[0], 0)]
        return csr_array(vstack(list(in_parallel(in_shard, needed)), format="csr"))

    def words_in(self, documents: NDArray[np.intp]) -> dict[int, NDArray[np.int32]]:
        """The ids in each of these sorted documents."""
        counts = self.of_documents(documents)
        return dict(zip(documents.tolist(), np.split(counts.indices, counts.indptr[1:-1]), strict=False))

    def weighted_lengths(self, weights: NDArray[np.int32]) -> NDArray[np.int64]:
        """For each document, the sum over its words of count x weight. `weights` is by word id."""
        words = np.flatnonzero(weights[: self.words.height])
        if not len(words):
            return np.zeros(self.documents.height, dtype=np.int64)
        wide = weights.astype(np.int64)
        few = len(words) < self.words.height // 100

        def sums(shard: Shard) -> NDArray[np.int64]:
            return np.asarray(wide[words] @ shard.postings(words)) if few else shard.weighted_sums(wide)

        return np.concatenate(list(in_parallel(sums, self.shards)))


def side_by_side(blocks: Iterable[csr_array]) -> csr_array:
    """Matrices with the same rows, joined. Stored zeros are kept."""
    first, *others = blocks
    return csr_array(hstack([first, *others], format="csr")) if others else first
