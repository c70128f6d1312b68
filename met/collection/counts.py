"""The cached count matrix of a collection: how often each word occurs in each document."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from met.cache import cached
from met.collection.shard import Shard
from met.formats.archives import PACKED_SUFFIXES, files_under
from met.formats.documents.stream import batches
from met.formats.source import Source
from met.notes import note
from met.parallel import on_threads
from met.scripts import Writing
from met.text import has_dotless_i

if TYPE_CHECKING:
    from met.collection.counting import DocumentBatch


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
        for remark in facts["remarks"]:
            note(remark)

    def postings(self, words: NDArray[np.integer]) -> csr_array:
        """The counts of these words as a words x documents matrix. An id past the vocabulary gives an empty row."""
        return side_by_side(on_threads(lambda shard: shard.postings(words), self.shards))

    def weighted_lengths(self, weights: NDArray[np.int32]) -> NDArray[np.int64]:
        """For each document, the sum over its words of count x weight. `weights` is by word id."""
        words = np.flatnonzero(weights[: self.words.height])
        if not len(words):
            return np.zeros(self.documents.height, dtype=np.int64)
        wide = weights.astype(np.int64)
        few = len(words) < self.words.height // 100

        def sums(shard: Shard) -> NDArray[np.int64]:
            return np.asarray(wide[words] @ shard.postings(words)) if few else shard.weighted_sums(wide)

        return np.concatenate(list(on_threads(sums, self.shards)))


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
        from met.collection.building import build_counts

        build_counts(folder, batches(), language, name, size)

    return Counts(cached("counts", [key, has_dotless_i(language)], build, label=name, state=state))
