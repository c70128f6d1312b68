"""A collection's documents, wherever they come from. They can be read again, and counted at any grain."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

import polars as pl

from met._util.cache import cached
from met.collection.counts import Counts
from met.collection.grains import Grain
from met.diagnostics import collecting, diagnose, pass_on
from met.io.archives import PACKED_SUFFIXES, files_under
from met.io.ir.documents import batches
from met.io.ir.file_documents import judged_form
from met.io.source import Source


class DocumentBatch(Protocol):
    @property
    def size(self) -> int:
        """In bytes."""

    def documents(self, as_stored: bool = False) -> pl.DataFrame:
        """The columns `docno`, `text`, `file` and `line`, and one for each field that is searched.

        The text is what a reader would see, unless it is wanted `as_stored`, with any HTML. Under a
        selector, `is_selected` says whether it fits a document's HTML.
        """

    def field_names(self) -> list[str]:
        """Those that could be searched."""


@dataclass(frozen=True)
class Corpus:
    name: str
    batches: Callable[[], Iterable[DocumentBatch]]
    fields: Sequence[str]  # those that are searched; none stands for the whole text
    key: object  # with the state, it identifies the documents, as for `cached`
    state: bytes = b""
    size: int | None = None  # the expected number of bytes, for the progress bar
    source: Source | None = None
    repeats: pl.Series | None = None  # once counted: the places of the documents that repeat an earlier one

    @classmethod
    def of_files(cls, source: Source, fields: Sequence[str] = ()) -> Corpus:
        files, inside = files_under(source.path, source.leaves_out), len(str(source.path))
        state = "\n".join(f"{file.path[inside:]} {file.size} {file.stamp}" for file in files).encode(errors="replace")
        packed = any(file.path.lower().endswith(PACKED_SUFFIXES) for file in files[:100])
        size = None if packed else sum(file.size for file in files)
        key = [str(source.path.resolve()), source.encoding, source.columns, source.selector, source.exclude]
        return cls(str(source), partial(batches, files, source, fields), fields, key, state, size, source)

    def counted(self, grain: Grain, judged: pl.Series | None = None) -> tuple[Corpus, Counts]:
        """With its counts, whose documents it then reads. Files take the form of id that the judged ids have."""
        with collecting() as diagnostics:
            counts = self.counts(grain)
        form = judged_form(judged, counts.documents["docno"]) if counts.are_files and judged is not None else "path"
        if form != "path" and self.source and not self.source.columns:
            diagnose("ids-as-judged", form=form)
            return self.of_files(replace(self.source, columns=(("id", (form,)),)), self.fields).counted(grain)
        pass_on(diagnostics)
        return replace(self, repeats=counts.repeats), counts

    def read(self) -> Iterator[pl.DataFrame]:
        frames, first = (batch.documents() for batch in self.batches()), 0
        while True:
            with collecting():  # counting has said it
                documents = next(frames, None)
            if documents is None:
                return
            places = pl.int_range(first, first := first + documents.height, dtype=pl.UInt32)
            yield documents if self.repeats is None else documents.filter(~places.is_in(self.repeats.implode()))

    def counts(self, grain: Grain, *, afresh: bool = False) -> Counts:
        """Counted now, unless the cache holds the count of these very documents."""

        def build(folder: Path) -> None:
            from met.collection.counting import build_counts

            build_counts(folder, self, grain)

        key, state = [self.key, self.fields, grain.name, grain.key], os.urandom(16) if afresh else self.state
        label = self.name if grain.name == "words" else f"the {grain.name} of {self.name}"
        return Counts(cached("counts", key, build, label=label, state=state))
