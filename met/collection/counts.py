"""The cached count matrix of a collection: how often each word occurs in each document.

It lies on disk in shards, each a words x documents CSR matrix whose arrays can be memory-mapped.
"""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from met._util.cache import cached
from met._util.parallel import PARSING, in_parallel
from met.diagnostics import Diagnostic, pass_on
from met.io.archives import PACKED_SUFFIXES, files_under
from met.io.ir.documents import batches
from met.io.source import Source
from met.languages import Writing
from met.text import has_dotless_i

if TYPE_CHECKING:
    from met.collection.counting import DocumentBatch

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
        with PARSING:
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
        self.words = pl.read_ipc(folder / "words.arrow")  # word, count, digit_free
        self.documents = pl.read_ipc(folder / "documents.arrow")  # docno, length, id_order
        self.shards = [Shard(folder, number, size).kept() for number, size in enumerate(facts["shards"])]
        self.writing = Writing(**facts["writing"])
        self.bytes: int = facts["bytes"]
        self.digest: str = facts["digest"]  # of the content, not of the files
        pass_on(Diagnostic(**each) for each in facts["diagnostics"])

    def postings(self, words: NDArray[np.integer]) -> csr_array:
        """The counts of these words as a words x documents matrix. An id past the vocabulary gives an empty row."""
        return side_by_side(in_parallel(lambda shard: shard.postings(words), self.shards))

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


def counts_of_files(source: Source, language: str | None) -> Counts:
    """Counted now, unless the cache holds the count of these very files."""
    files = files_under(source.path)
    inside = len(str(source.path))
    state = "\n".join(f"{file.path[inside:]} {file.size} {file.stamp}" for file in files).encode(errors="replace")
    packed = any(file.path.lower().endswith(PACKED_SUFFIXES) for file in files[:100])
    size = None if packed else sum(file.size for file in files)
    key = [str(source.path.resolve()), source.encoding, source.columns]
    return counts_of(lambda: batches(files, source), language, str(source), key=key, state=state, size=size)


def counts_of(
    batches: "Callable[[], Iterable[DocumentBatch]]",
    language: str | None,
    name: str,
    *,
    key: object,
    state: object = None,
    size: int | None = None,
) -> Counts:
    """The counts of any documents. `key` and `state` identify them, as for `cached`."""

    def build(folder: Path) -> None:
        from met.collection.counting import build_counts

        build_counts(folder, batches(), language, name, size)

    return Counts(cached("counts", [key, has_dotless_i(language)], build, label=name, state=state))
