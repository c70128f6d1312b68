"""Building the count matrix: shards are counted in parallel and spilled to disk, then given one vocabulary."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met import limits
from met._util.digest import digest
from met._util.parallel import in_parallel
from met._util.progress import progress
from met.collection.corpus import Corpus, DocumentBatch
from met.collection.counts import Shard
from met.collection.grains import Chunks, Grain, Words
from met.diagnostics import Diagnostic, collecting, diagnose, pass_on
from met.errors import MetError, examples, quote, unknown
from met.io.columns import how_to_name
from met.io.html_pages import PAGE_SUFFIXES
from met.io.ir.document_fields import column_of
from met.io.ir.documents import Batch
from met.io.ir.file_documents import TEXT_SUFFIXES
from met.languages import in_scripts, writing_of
from met.text import strings

_WORDS_PER_MERGE = 4_000_000
_BYTES_PER_BATCH = 600 * limits.MEGABYTE  # what counting one takes
_MOST_DIAGNOSTICS = 5
_TEXTS_SAMPLED, _FEW_TEXTS, _CHARACTERS_SAMPLED = 200, 8, 2000  # of the first batch; later ones give fewer


@dataclass(frozen=True)
class CountingTask:
    batch: DocumentBatch
    folder: Path
    number: int
    grain: Grain
    fields: Sequence[str]


@dataclass(frozen=True)
class Counted:
    shard: Shard
    words: pl.DataFrame  # word and count, in the order of the shard's rows
    documents: pl.DataFrame  # docno, file, line, length, a hash of the text, and is_selected
    size: int
    diagnostics: list[Diagnostic]
    sample: list[str]
    absent: dict[str, list[str]]  # for each field that no document here has, those that they do have
    are_files: bool


def count_batch(task: CountingTask, advance: Callable[[float], None] = lambda _share: None) -> Counted:
    """Write the batch's shard, but for the vocabulary ids, which are known only when all batches are counted."""
    with collecting() as diagnostics:
        documents = task.batch.documents(task.grain.as_stored)
    size, fields = documents.height, [documents[column_of(name)] for name in task.fields]
    lacking = [name for name, texts in zip(task.fields, fields, strict=True) if texts.null_count() == size]
    texts = pl.concat(fields).fill_null("") if len(fields) > 1 else documents["text"]
    sampled = (_TEXTS_SAMPLED if isinstance(task.grain, Chunks) else _FEW_TEXTS) // (task.number + 1) ** 2
    sample, hashes = _beginnings(texts, sampled), pl.DataFrame(fields or [texts]).hash_rows()
    is_selected = documents.get_column("is_selected", default=pl.lit(None, pl.Boolean))
    documents = documents.select("docno", "file", "line", hash=hashes, is_selected=is_selected)
    words, counts = task.grain.split(texts, advance)
    del texts
    shard = Shard(task.folder, task.number, size)
    if len(fields) > 1:
        by_field = [counts[field * size : (field + 1) * size] for field in range(len(fields))]
        for field, own in enumerate(by_field):
            shard.of_field(field).save_matrix(own.T.tocsr())
        counts = reduce(add, by_field)
    lengths, matrix = counts.sum(axis=1), counts.T.tocsr()
    if isinstance(task.grain, Words) and len(long := (words.str.len_chars() > limits.WORD_CHARACTERS).arg_true()):
        file, line = documents.select("file", "line").row(matrix.indices[matrix.indptr[long[0]]])
        raise MetError.at(
            file, line, f"the document has a word over the limit of {limits.WORD_CHARACTERS:,} characters"
        )
    shard.save_matrix(matrix)
    return Counted(
        shard,
        pl.DataFrame({"word": words, "count": matrix.sum(axis=1)}),
        documents.with_columns(length=pl.Series(lengths)),
        task.batch.size,
        diagnostics,
        sample,
        {name: task.batch.field_names() for name in lacking},
        isinstance(task.batch, Batch) and task.batch.are_files,
    )


def build_counts(folder: Path, corpus: Corpus, grain: Grain) -> None:
    """Fill `folder` with what `Counts` reads."""
    vocabulary, batches = _Vocabulary(), []
    tasks = (CountingTask(batch, folder, at, grain, corpus.fields) for at, batch in enumerate(corpus.batches()))
    with progress(f"Counting the {grain.name} of {corpus.name}", corpus.size) as advance, collecting() as diagnostics:
        for counted in (_in_turn if grain.spreads_its_work else _side_by_side)(tasks, advance):
            vocabulary.add(counted)
            batches.append(replace(counted, words=counted.words.clear()))
            pass_on(counted.diagnostics[: max(0, _MOST_DIAGNOSTICS - len(diagnostics))])
    words, ids = vocabulary.sorted()
    for field in corpus.fields:
        if batches and all(field in each.absent for each in batches):
            known = batches[0].absent[field]
            problem = (
                unknown(f"field of {corpus.name}", field, known) if known else f"{corpus.name} has no {quote(field)}"
            )
            raise MetError(f"--search: {problem}")
    if words.is_empty():
        has_documents = any(each.documents.height for each in batches)
        raise MetError(f"{corpus.name} holds no documents" + (f" with any {grain.name[:-1]}" if has_documents else ""))
    fields = len(corpus.fields) if len(corpus.fields) > 1 else 0
    with collecting() as of_the_whole:
        documents, repeats = _distinct(pl.concat(each.documents for each in batches))
        if corpus.source and corpus.source.selector:
            _check_selector(documents, corpus.source.selector, corpus.name)
    shards, repeated = _without([each.shard for each in batches], repeats.to_numpy(), ids, fields)
    words = words.with_columns(pl.col("count") - repeated)

    finish = partial(_finish, ids=ids, codes=_scrambled(len(words)), fields=fields)
    checksums = np.concatenate(list(in_parallel(finish, shards)), axis=1)
    facts = {
        "shards": [shard.size for shard in shards],
        "are_files": batches[0].are_files,
        "fields": fields,
        "sample": [text for each in batches for text in each.sample],
        "bytes": sum(each.size for each in batches),
        "digest": digest(words["word"], documents["docno"], checksums),
    }
    if isinstance(grain, Words):
        words = words.with_columns(digit_free=in_scripts(words["word"], ()))
        writing = writing_of(words["word"], words["count"])
        facts |= {"writing": asdict(writing), "diagnostics": list(map(asdict, diagnostics + of_the_whole))}
    words.write_ipc(folder / "words.arrow")
    documents.select("docno", pl.col("length").cast(pl.Int64), "id_order").write_ipc(folder / "documents.arrow")
    repeats.to_frame("place").write_ipc(folder / "repeats.arrow")
    (folder / "counts.json").write_text(json.dumps(facts), encoding="utf-8")


def _side_by_side(tasks: Iterable[CountingTask], advance: Callable[[float], None]) -> Iterator[Counted]:
    for counted in in_parallel(count_batch, tasks, bytes_each=_BYTES_PER_BATCH):
        advance(counted.size)
        yield counted


def _in_turn(tasks: Iterable[CountingTask], advance: Callable[[float], None]) -> Iterator[Counted]:
    def counted(task: CountingTask) -> Counted:
        return count_batch(task, lambda share: advance(share * task.batch.size))

    return map(counted, tasks)


def _beginnings(texts: pl.Series, most: int) -> list[str]:
    return texts.gather_every(len(texts) // most + 1).str.head(_CHARACTERS_SAMPLED).to_list() if most else []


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


def _distinct(documents: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The documents without identical repeats, and the places of those. An id with two texts is refused.

    `id_order` is each id's rank in byte order, by which trec_eval breaks ties.
    """
    order = documents["docno"].arg_sort()
    in_order = documents["docno"].gather(order)
    if not (in_order == in_order.shift()).any():
        return documents.with_columns(id_order=order.arg_sort()), order.clear()
    is_first = documents.select(pl.struct("docno", "hash").is_first_distinct()).to_series()
    kept, repeats = documents.filter(is_first), documents["docno"].filter(~is_first)
    if len(clashing := kept["docno"].filter(kept["docno"].is_duplicated()).unique().sort()):
        first, second = kept.filter(pl.col("docno") == clashing[0]).head(2).rows(named=True)
        are_texts = first["file"] != second["file"] and second["file"].lower().endswith(TEXT_SUFFIXES + PAGE_SUFFIXES)
        raise MetError.at(
            second["file"],
            second["line"],
            f"the document id {quote(clashing[0])} is repeated from {first['file']}, line {first['line']}, with "
            "another text"
            + (f"; {len(clashing):,} ids are: {examples(clashing)}" if len(clashing) > 1 else "")
            + (f". If each file is one document, {how_to_name('docs', 'id', ['file'])}" if are_texts else ""),
        )
    diagnose("repeated-documents", count=len(repeats), examples=repeats.unique(maintain_order=True))
    return kept.with_columns(id_order=kept["docno"].arg_sort().arg_sort()), (~is_first).arg_true()


def _without(
    shards: list[Shard], places: NDArray[np.integer], ids: NDArray[np.int32], fields: int
) -> tuple[list[Shard], NDArray[np.int64]]:
    """The shards without the documents at these places, and how often those held each word."""
    smaller, counts, first = [], np.zeros(len(ids), dtype=np.int64), 0
    for shard in shards:
        is_kept = np.isin(np.arange(first, first := first + shard.size), places, invert=True)
        if not is_kept.all():
            counts[ids[shard.load("numbers")]] += shard.matrix() @ (~is_kept).astype(np.int64)
            for each in (shard, *map(shard.of_field, range(fields))):
                each.save_matrix(each.matrix()[:, is_kept])
        smaller.append(replace(shard, size=int(is_kept.sum())))
    return smaller, counts


def _check_selector(documents: pl.DataFrame, selector: str, name: str) -> None:
    pages = documents.drop_nulls("is_selected")
    missed = pages.filter(~pl.col("is_selected"))["docno"]
    if pages.is_empty():
        raise MetError(f"--selector is for HTML, as files or in columns or keys, and {name} has none")
    if len(missed) == pages.height:
        raise MetError(f"--selector {quote(selector)} fits nothing in any page of {name}")
    if len(missed):
        diagnose("unselected-pages", count=len(missed), total=pages.height, examples=missed)


def _finish(shard: Shard, ids: NDArray[np.int32], codes: NDArray[np.uint64], fields: int) -> NDArray[np.uint64]:
    """Give the shard its vocabulary ids, and return a checksum of each document's words, and of each field's."""
    own = ids[shard.load("numbers")]
    rows = np.argsort(own).astype(np.int32)
    shard.save(ids=own[rows], rows=rows)
    shard.path("numbers.npy").unlink()
    return np.array([each.weighted_sums(codes) for each in (shard, *map(shard.of_field, range(fields)))])


def _scrambled(count: int) -> NDArray[np.uint64]:
    """A fixed pseudo-random code per word. Sums of them digest the content however the files were cut or packed."""
    return np.random.PCG64(0).random_raw(count)
