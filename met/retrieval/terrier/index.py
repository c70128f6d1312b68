"""A cached Terrier index of a rewritten collection, built from its term counts.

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
from met._util.progress import progress
from met.errors import MetError
from met.retrieval.term_index import TermCounts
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


def index_of(counts: TermCounts) -> Index:
    """Built now, unless the cache holds that of equal counts."""
    label = f"Terrier's index of {counts.name}"
    return Index(cached("terrier", [TERRIER_VERSION, counts.key], lambda folder: _build(counts, folder), label=label))


def _build(counts: TermCounts, folder: Path) -> None:
    terms = counts.terms()
    if terms.is_empty():
        raise MetError(f"{counts.name} holds only stop words, and Terrier cannot index nothing")
    name = pl.when(pl.col("term").str.contains(_KEPT)).then("term").otherwise(pl.format("_{}", pl.int_range(pl.len())))
    named = terms.to_frame("term").with_columns(name=name)
    named.write_ipc(folder / _TERMS)
    _, parts = counts.counts_of(terms)
    records, postings = folder / "documents.jsonl", 0
    with progress("Indexing with Terrier"):
        with records.open("wb") as file:
            for part in parts():
                _as_json(part.T.tocsr(), named["name"]).write_csv(file, include_header=False, quote_style="never")
                postings += part.nnz
        with terrier() as pt:
            _index_records(pt, records, folder)
            with Index(folder).opened(pt) as index:
                _check(index, (len(counts.lengths), len(terms), postings, int(counts.lengths.sum())))
    records.unlink()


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
