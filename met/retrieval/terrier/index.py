"""A cached Terrier index of a rewritten collection, built from the count matrix.

Terrier limits the length of terms and ids, so a document is known by its position, and a term by `_` and its place
among the sorted terms. Short ASCII terms keep their spelling, which bears on ties in query expansion.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from met._util.cache import cached
from met._util.digest import digest
from met._util.parallel import on_threads
from met._util.progress import progress
from met.collection.counts import Shard
from met.errors import MetError
from met.retrieval.rewriting import Rewriting, count_matrix
from met.retrieval.terrier.java import TERRIER_VERSION, terrier

_TERMS = "terms.arrow"
_PREFIX = "data"
_KEPT = "^[a-z0-9]{1,20}$"


@dataclass(frozen=True)
class Index:
    folder: Path

    def stand_ins(self, terms: pl.Series) -> list[str]:
        """Terrier's names for distinct terms. One that no document holds is kept: it bears on the others' weights."""
        indexed = pl.read_ipc(self.folder / _TERMS)
        names = terms.to_frame("term").join(indexed, on="term", how="left", maintain_order="left")["name"]
        return [name or f"_absent{at}" for at, name in enumerate(names)]

    @contextmanager
    def opened(self, pt: Any) -> Iterator[Any]:
        index = pt.java.autoclass("org.terrier.structures.IndexOnDisk").createIndex(str(self.folder), _PREFIX)
        if index is None:
            raise MetError(f"Terrier cannot open its index in {self.folder}. Remove that folder, and run again")
        try:
            yield index
        finally:
            index.close()


def index_of(rewriting: Rewriting) -> Index:
    """Built now, unless the cache holds that of a system that rewrites these documents alike."""
    collection = rewriting.collection
    key = [TERRIER_VERSION, collection.counts.digest, digest(collection.stop_list.words), rewriting.digest]
    label = f"Terrier's index of {collection.name}"
    return Index(cached("terrier", key, lambda folder: _build(rewriting, folder), label=label))


def _build(rewriting: Rewriting, folder: Path) -> None:
    counts = rewriting.collection.counts
    rows = rewriting.terms_of(np.arange(counts.words.height))
    terms = rows["term"].unique().sort()
    if terms.is_empty():
        raise MetError(f"{rewriting.collection.name} holds only stop words, and Terrier cannot index nothing")
    name = pl.when(pl.col("term").str.contains(_KEPT)).then("term").otherwise(pl.format("_{}", pl.int_range(pl.len())))
    named = terms.to_frame("term").with_columns(name=name)
    named.write_ipc(folder / _TERMS)
    places = terms.search_sorted(rows["term"]).to_numpy()
    by_word = count_matrix(rows["word"].to_numpy(), places, (counts.words.height, len(terms)))

    records, postings = folder / "documents.jsonl", 0
    with progress("Indexing with Terrier"):
        with records.open("wb") as file:
            for block in on_threads(lambda shard: _rewritten(shard, by_word), counts.shards):
                _as_json(block, named["name"]).write_csv(file, include_header=False, quote_style="never")
                postings += block.nnz
        with terrier() as pt:
            _index_records(pt, records, folder)
            with Index(folder).opened(pt) as index:
                _check(index, (len(rewriting.lengths), len(terms), postings, int(rewriting.lengths.sum())))
    records.unlink()


def _rewritten(shard: Shard, by_word: csr_array) -> csr_array:
    """The shard's documents x terms counts."""
    words = shard.load("ids")[np.argsort(shard.load("rows"))]
    block = csr_array(shard.matrix().T.tocsr() @ by_word[words])
    block.sort_indices()
    return block


def _as_json(block: csr_array, names: pl.Series) -> pl.DataFrame:
    """A line per document, as PyTerrier's pretokenised indexer reads them."""
    entries = pl.DataFrame({"name": names.gather(block.indices), "count": block.data})
    entries = entries.select(pl.format('"{}":{}', "name", "count"))
    ranges = pl.DataFrame({"start": block.indptr[:-1], "size": np.diff(block.indptr)})
    per_document = pl.lit(entries.to_series()).implode().list.slice("start", "size").list.join(",")
    return ranges.select(pl.concat_str(pl.lit('{"docno":"d","toks":{'), per_document, pl.lit("}}")))


def _index_records(pt: Any, records: Path, folder: Path) -> None:
    """What `IterDictIndexer.index` does, without passing each document through Python."""
    settings = pt.terrier.IterDictIndexer(str(folder), pretokenised=True, meta={"docno": 1}, meta_reverse=[])
    documents = pt.terrier.J.JsonlPretokenisedIterator(str(records))
    settings.createIndexer().indexDocuments(documents)
    documents.scanner.close()  # else the file keeps its disk space until Java collects garbage


def _check(index: Any, expected: tuple[int, int, int, int]) -> None:
    """Terrier logs some failures, such as a full disk, and carries on."""
    statistics = index.getCollectionStatistics()
    found = (
        statistics.getNumberOfDocuments(),
        statistics.getNumberOfUniqueTerms(),
        statistics.getNumberOfPostings(),
        statistics.getNumberOfTokens(),
    )
    if found != expected or not index.hasIndexStructure("inverted"):
        raise MetError(f"Terrier's index is incomplete: {found} documents, terms, postings and tokens, not {expected}")
