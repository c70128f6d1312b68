"""Document files as a stream of batches. Reading only cuts the bytes; a worker parses them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl

from met import limits
from met.errors import MetError
from met.io.archives import BLOCK_BYTES, File, read_whole
from met.io.columns import Named, named_columns
from met.io.html_pages import read_page, refuse_deep
from met.io.ir.document_fields import Step, column_of, parting, with_text
from met.io.ir.document_files import AS_TEXTS, HEAD_BYTES, TABLE_SUFFIXES, DocumentFile, DocumentFiles
from met.io.ir.document_formats import HEADINGS, SMART_BEGINNING, SMART_FIELDS, Chunk, Format, parse_smart
from met.io.ir.file_documents import ID_FORMS, named_form, parse_files
from met.io.ir.json_documents import first_keys, json_format, last_pair_end, parse_json
from met.io.ir.parquet_documents import parquet_chunks, parse_parquet
from met.io.ir.sgml_documents import element_names, parse_sgml
from met.io.ir.table_documents import parse_delimited, table_layout
from met.io.layout import Layout
from met.io.markup import are_html, decode_entities, without_html
from met.io.source import Source, first_bad_byte
from met.text import strings

BATCH_BYTES = 48 * limits.MEGABYTE
_QUOTED_CELL_BYTES = 4 * limits.MEGABYTE  # how far back a block looks for the line that opens a cell
_SGML = re.compile(rb"(?:^|[\r\n>\xbf])[ \t]*<doc[\s>]", re.IGNORECASE)
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*[{\[]")
_LAST_END = {
    "sgml": re.compile(rb"(?is).*</doc\s*>"),
    "smart": re.compile(rb"(?is).*[\r\n](?=\.I[ \t]+\S+[ \t]*[\r\n])"),
    "indented": re.compile(rb"(?s).*[\r\n]\}(?=\s*\{)"),
}
_FAMILIES: dict[Format, Format] = {"page": "text", "indented": "json", "bulk": "json"}  # what is parsed together
_APART = "\0"  # between a record's columns, until the selector has seen each alone


@dataclass(frozen=True)
class Batch:
    chunks: list[Chunk]
    named: Named
    fields: Sequence[str] = ()
    selector: str | None = None

    @property
    def size(self) -> int:
        return sum(chunk.size for chunk in self.chunks)

    @property
    def are_files(self) -> bool:
        return self.chunks[0].format in ("text", "page")

    def documents(self, as_stored: bool = False) -> pl.DataFrame:
        """The frame of `SCHEMA`, and the fields. Text `as_stored` keeps its HTML and entities, except SGML's own.

        A page, and what a selector fits, is always its text. With a selector, `is_selected` is null for all but HTML.
        """
        runs = groupby(self.chunks, lambda chunk: _FAMILIES.get(chunk.format) or chunk.format)
        frames = (self._parsed(format, list(chunks), as_stored) for format, chunks in runs)
        documents = pl.concat(frames, how="diagonal")
        for faulty, problem in (
            (pl.col("docno") == "", "the document's id is empty"),
            (pl.col("text").str.len_bytes() > limits.RECORD_BYTES, _TOO_LARGE),
        ):
            if (found := documents.filter(faulty)).height:
                file, line = found.select("file", "line").row(0)
                raise MetError.at(file, line, problem)
        return documents

    def field_names(self) -> list[str]:
        """The fields that the first documents have, for a message."""
        match (chunk := self.chunks[0]).format:
            case "sgml":
                return element_names(chunk)
            case "smart":
                return list(SMART_FIELDS)
            case "json" | "indented" | "bulk":
                return first_keys(chunk)
            case "page":
                return ["title", "text"]
            case "parquet":
                return list(chunk.columns)
        return [name.strip(' "') for name in chunk.layout.header] if chunk.layout and chunk.layout.header else ["text"]

    def _parsed(self, format: Format, chunks: list[Chunk], as_stored: bool) -> pl.DataFrame:
        steps = () if as_stored else (without_html, decode_entities)
        if format not in ("sgml", "smart", "text"):
            parse = {"table": parse_delimited, "parquet": parse_parquet}.get(format, parse_json)
            documents = parse(chunks, self.named, self.fields, _APART if self.selector else parting(as_stored))
            if self.selector:
                return _selected(documents, self.fields, self.selector, parting(as_stored), steps)
            return with_text(documents, self.fields, *steps)
        if self.named and not (self.are_files and named_form(self.named)):
            problem = f"{chunks[0].file} has no columns, so --column docs.{next(iter(self.named))} does not apply"
            raise MetError(problem + (f". docs.id may be one of {', '.join(ID_FORMS)}" if self.are_files else ""))
        if format == "text":
            return parse_files(chunks, self.named, self.fields, self.selector, steps)
        documents = (parse_sgml if format == "sgml" else parse_smart)(chunks, self.fields)
        return with_text(documents, self.fields, decode_entities)


def _selected(
    documents: pl.DataFrame, fields: Sequence[str], selector: str, between: str, steps: Sequence[Step]
) -> pl.DataFrame:
    """With each column of a record cut down to what the selector fits in it. One that it misses stays whole."""
    verdicts, places = [], documents.select(pl.format("{}, line {}", "file", "line")).to_series().to_list()
    for column in list(map(column_of, fields)) or ["text"]:
        parts = documents.select(text=pl.col(column).fill_null("").str.split(_APART)).with_row_index().explode("text")
        is_html = are_html(parts["text"])
        for at, html in parts.filter(is_html).iter_rows():
            refuse_deep(html, places[at])
        pages = (read_page(html, selector) for html in parts["text"].filter(is_html))
        found = strings(None if page.text is None else f"{page.title} {page.text}".strip() for page in pages)
        fitted = strings([]).clear(parts.height).scatter(is_html.arg_true(), found)
        cut = {"text": pl.coalesce(fitted, "text"), "is_selected": pl.when(is_html).then(fitted.is_not_null())}
        joined = with_text(parts, (), *steps).with_columns(**cut).group_by("index", maintain_order=True)
        whole = joined.agg(pl.col("text").str.join(between), pl.col("is_selected").max())
        documents = documents.with_columns(pl.when(pl.col(column).is_not_null()).then(whole["text"]).alias(column))
        verdicts.append(whole["is_selected"].alias(column))
    return with_text(documents, fields).with_columns(is_selected=pl.DataFrame(verdicts).max_horizontal())


_TOO_LARGE = f"the document or line is over the limit of {limits.megabytes(limits.RECORD_BYTES)}"


def batches(files: Sequence[File], source: Source, fields: Sequence[str] = ()) -> Iterator[Batch]:
    """The documents of the files under `source`, in order."""
    chunks: list[Chunk] = []
    size, named = 0, named_columns(source, HEADINGS)
    for file in DocumentFiles(files, source, named):
        for chunk in _chunks(file, named, fields):
            chunks.append(chunk)
            size += chunk.size
            if size >= BATCH_BYTES:
                yield Batch(chunks, named, fields, source.selector)
                chunks, size = [], 0
    if chunks:
        yield Batch(chunks, named, fields, source.selector)


def _chunks(file: DocumentFile, named: Named, fields: Sequence[str]) -> Iterable[Chunk]:
    if file.kind in ("text", "page"):
        return [Chunk(file.name, file.kind, 1, read_whole(file.blocks, file.name, limits.RECORD_BYTES), path=file.path)]
    if file.kind != "parquet":
        return _cut(file, named, fields)
    content = read_whole(file.blocks, file.name, limits.WHOLE_FILE_BYTES) if file.is_packed else Path(file.stored.path)
    return parquet_chunks(file.name, content, file.stored.size, named, fields)


def _cut(file: DocumentFile, named: Named, fields: Sequence[str]) -> Iterator[Chunk]:
    waiting: list[bytes] = []
    size, line = 0, 1
    kind: tuple[Format, Layout | None] | None = None
    for block in file.blocks:
        waiting.append(block)
        size += len(block)
        if size < BLOCK_BYTES:
            continue
        data = b"".join(waiting)
        kind = kind or _recognise(data, file, named, fields)
        end = last_record_end(data, *kind)
        waiting, size = [data[end:]], 0
        if end:
            yield Chunk(file.name, kind[0], line, data[:end], kind[1])
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8, end) == ord("\n")))
        if len(data) - end > limits.RECORD_BYTES:
            raise MetError.at(file.name, line, _TOO_LARGE)
    data = b"".join(waiting)
    if data.removeprefix(b"\xef\xbb\xbf").strip():
        kind = kind or _recognise(data, file, named, fields)
        yield Chunk(file.name, kind[0], line, data, kind[1])


def _recognise(data: bytes, file: DocumentFile, named: Named, fields: Sequence[str]) -> tuple[Format, Layout | None]:
    head, name = data[:HEAD_BYTES], file.name
    if head.startswith(b"<DOC>"):
        return "sgml", None
    if _JSON.match(head):
        return json_format(head.removeprefix(b"\xef\xbb\xbf")), None
    if SMART_BEGINNING.match(head):
        return "smart", None
    named_table = file.suffix in TABLE_SUFFIXES
    if _SGML.search(head) and not named_table:
        return "sgml", None
    lines = data[: last_record_end(data[: limits.MEGABYTE], "table", None)] if len(data) > limits.MEGABYTE else data
    if not lines and b"\0" in head:
        lines = head[: first_bad_byte(head) or 0] + b"\0"
    layout = table_layout(Chunk(name, "table", 1, lines).checked(), name, named, fields)
    # Any prose has spaces and commas, so only a name or a header makes those a table.
    if not (named_table or layout.has_header or (layout.separator == "\t" and not head.lstrip().startswith(b"<"))):
        problem = "no documents here: expected <DOC> elements, JSON Lines, id<TAB>text lines or SMART's .I records"
        remedy = {"records": "", "tabbed": f". {AS_TEXTS}"}.get(file.kind, ". Leave the file out with --exclude")
        raise MetError.at(name, 1, problem + remedy)
    return "table", layout


def last_record_end(data: bytes, format: Format, layout: Layout | None) -> int:
    if format in _LAST_END:
        found = _LAST_END[format].match(data)
        return found.end() if found else 0
    end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
    if format == "bulk":
        return last_pair_end(data[:end])
    if layout and data.count(b'"', 0, end) % 2:  # perhaps inside a quoted cell: stop before the line that opens it
        cut, floor = end, max(0, end - _QUOTED_CELL_BYTES)
        while (mark := data.rfind(b'"', floor, cut)) >= 0:
            start = data.rfind(b"\n", 0, mark) + 1
            if start >= floor and data.count(b'"', start, cut) % 2:
                return start
            cut = start
    return end
