"""Building the count matrix: shards are counted in parallel and spilled to disk, then given one vocabulary.

Text is cut at ASCII white space, and only the distinct pieces are normalised and split.

Each step gives its distinct strings, and a sparse matrix whose rows list their occurrences in order.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met import limits
from met._util.buffers import cut_text, utf8_of
from met._util.digest import digest
from met._util.parallel import in_parallel
from met._util.progress import progress
from met.collection.counts import Shard
from met.diagnostics import Diagnostic, collecting, pass_on
from met.errors import MetError, examples, quote
from met.languages import in_scripts, writing_of
from met.text import strings, tokenise

_WORDS_PER_MERGE = 4_000_000
_BYTES_PER_BATCH = 600 * limits.MEGABYTE  # what counting one takes
_MOST_DIAGNOSTICS = 5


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


class DocumentBatch(Protocol):
    @property
    def size(self) -> int:
        """In bytes."""

    def documents(self) -> pl.DataFrame:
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
    diagnostics: list[Diagnostic]


def count_batch(task: CountingTask) -> Counted:
    """Write the batch's shard, but for the vocabulary ids, which are known only when all batches are counted."""
    with collecting() as diagnostics:
        documents = task.batch.documents()
    pieces, by_document = cut_into_pieces(documents["text"])
    documents = documents.drop("text")
    words, by_piece = words_of_pieces(pieces, task.language)
    counts = by_document @ by_piece
    del by_document
    lengths = counts.sum(axis=1)
    matrix = counts.T.tocsr()
    if len(too_long := (words.str.len_chars() > limits.WORD_CHARACTERS).arg_true()):
        file, line = documents.select("file", "line").row(matrix.indices[matrix.indptr[too_long[0]]])
        raise MetError.at(
            file, line, f"the document has a word over the limit of {limits.WORD_CHARACTERS:,} characters"
        )

    shard = Shard(task.folder, task.number, documents.height)
    narrowest = np.min_scalar_type(matrix.data.max(initial=0))
    shard.save(starts=matrix.indptr, documents=matrix.indices, counts=matrix.data.astype(narrowest))
    totals = pl.DataFrame({"word": words, "count": matrix.sum(axis=1)})
    return Counted(shard, totals, documents.with_columns(length=pl.Series(lengths)), task.batch.size, diagnostics)


def build_counts(
    folder: Path, batches: Iterable[DocumentBatch], language: str | None, name: str, size: int | None = None
) -> None:
    """Fill `folder` with what `Counts` reads. `size` is the expected number of bytes, for the progress bar."""
    vocabulary = _Vocabulary()
    shards, frames, bytes_read = [], [], 0
    tasks = (CountingTask(batch, folder, number, language) for number, batch in enumerate(batches))
    with progress(f"Counting the words of {name}", size) as advance, collecting() as diagnostics:
        for counted in in_parallel(count_batch, tasks, bytes_each=_BYTES_PER_BATCH):
            vocabulary.add(counted)
            shards.append(counted.shard)
            frames.append(counted.documents)
            pass_on(counted.diagnostics[: _MOST_DIAGNOSTICS - len(diagnostics)])
            bytes_read += counted.size
            advance(counted.size)
    words, ids = vocabulary.sorted()
    if words.is_empty():
        raise MetError(f"{name} holds no documents" + (" with any word" if any(map(len, frames)) else ""))
    documents = _with_id_order(pl.concat(frames))

    words.with_columns(digit_free=in_scripts(words["word"], ())).write_ipc(folder / "words.arrow")
    documents.write_ipc(folder / "documents.arrow")
    checksums = list(in_parallel(partial(_finish, ids=ids, codes=_scrambled(len(words))), shards))
    facts = {
        "shards": [shard.size for shard in shards],
        "writing": asdict(writing_of(words["word"], words["count"])),
        "bytes": bytes_read,
        "digest": digest(words["word"], documents["docno"], np.concatenate(checksums)),
        "diagnostics": list(map(asdict, diagnostics)),
    }
    (folder / "counts.json").write_text(json.dumps(facts), encoding="utf-8")


class _Vocabulary:
    """The words of all shards, numbered as first met."""

    def __init__(self) -> None:
        self._words = strings([], "word")
        self._counts = np.zeros(0, dtype=np.int64)
        self._waiting: list[Counted] = []

    def add(self, counted: Counted) -> None:
        self._waiting.append(counted)
        if sum(each.words.height for each in self._waiting) >= max(_WORDS_PER_MERGE, len(self._words)):
            self._merge()

    def sorted(self) -> tuple[pl.DataFrame, NDArray[np.int32]]:
        """The words in code point order with their counts, and the place there of each first number."""
        self._merge()
        words = pl.DataFrame({"word": self._words, "count": self._counts}).with_row_index("first").sort("word")
        return words.drop("first"), words["first"].arg_sort().to_numpy().astype(np.int32)

    def _merge(self) -> None:
        together = pl.concat([self._words, *(each.words["word"] for each in self._waiting)])
        encoded = together.to_arrow(compat_level=pl.CompatLevel.oldest()).dictionary_encode()
        numbers = pl.Series(encoded.indices).to_numpy()[len(self._words) :]
        self._words = pl.Series("word", encoded.dictionary)
        self._counts = np.pad(self._counts, (0, len(self._words) - len(self._counts)))
        for each in self._waiting:
            own, numbers = np.split(numbers, [each.words.height])
            self._counts[own] += each.words["count"].to_numpy()
            each.shard.save(numbers=own)
        self._waiting = []


def _with_id_order(documents: pl.DataFrame) -> pl.DataFrame:
    """Refuse repeated ids, and add each id's rank in byte order, by which trec_eval breaks ties."""
    order = documents["docno"].arg_sort()
    in_order = documents["docno"].gather(order)
    repeated = in_order.filter(in_order == in_order.shift()).unique(maintain_order=True)
    if len(repeated):
        first, second = documents.filter(pl.col("docno") == repeated[0]).head(2).rows(named=True)
        raise MetError.at(
            second["file"],
            second["line"],
            f"the document id {quote(repeated[0])} is repeated from {first['file']}, line {first['line']}"
            + (f"; {len(repeated):,} ids are: {examples(repeated)}" if len(repeated) > 1 else ""),
        )
    return documents.select("docno", pl.col("length").cast(pl.Int64), id_order=order.arg_sort())


def _finish(shard: Shard, ids: NDArray[np.int32], codes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Give the shard its vocabulary ids, and return a checksum of each document's words."""
    own = ids[shard.load("numbers")]
    rows = np.argsort(own).astype(np.int32)
    shard.save(ids=own[rows], rows=rows)
    shard.path("numbers.npy").unlink()
    return shard.weighted_sums(codes)


def _scrambled(count: int) -> NDArray[np.uint64]:
    """A fixed pseudo-random code per word. Sums of them digest the content however the files were cut or packed."""
    return np.random.PCG64(0).random_raw(count)
