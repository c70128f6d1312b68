"""One shard of the count matrix on disk: a words x documents CSR matrix, as arrays that can be memory-mapped."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

_ARRAYS = ("starts", "documents", "counts", "ids", "rows")


@dataclass(frozen=True)
class Shard:
    """Rows are in the shard's own order. `ids` lists their vocabulary ids ascending, and `rows` where each is."""

    folder: Path
    number: int
    size: int  # documents
    _mapped: "dict[str, pa.Buffer]" = field(default_factory=dict, repr=False, compare=False)

    def kept(self) -> "Shard":
        """The finished shard, which then outlives its folder. An unread mapping takes no memory, and no open file."""
        mapped = {}
        for name in _ARRAYS:
            with pa.memory_map(os.fsencode(self.path(f"{name}.npy"))) as file:
                mapped[name] = file.read_buffer()
        return replace(self, _mapped=mapped)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process reads the files itself."""
        return Shard, (self.folder, self.number, self.size)

    def path(self, name: str) -> Path:
        return self.folder / f"{self.number:05}.{name}"

    def save(self, **arrays: NDArray[Any]) -> None:
        for name, array in arrays.items():
            np.save(self.path(f"{name}.npy"), array, allow_pickle=False)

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
