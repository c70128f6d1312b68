"""Document files as a stream of batches. Reading only cuts the bytes; a worker parses them."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import polars as pl

from met import limits
from met.errors import MetError, printable
from met.io.archives import BLOCK_BYTES, File, Member, members, plain_name
from met.io.columns import Named, named_columns
from met.io.ir.document_fields import parting, with_text
from met.io.ir.document_formats import (
    HEADINGS,
    SMART_BEGINNING,
    Chunk,
    Format,
    field_names,
    parse_delimited,
    parse_json,
    parse_sgml,
    parse_smart,
    table_layout,
)
from met.io.layout import Layout
from met.io.markup import decode_entities, without_html
from met.io.source import Source, first_bad_byte

BATCH_BYTES = 48 * limits.MEGABYTE
_HEAD_BYTES = 4096
_QUOTED_CELL_BYTES = 4 * limits.MEGABYTE  # how far back a block looks for the line that opens a cell
_TABLE_SUFFIXES = (".tsv", ".csv", ".tab")
_ABOUT_THE_DATA = re.compile(r"(^|/)(readme|licen[cs]e|copying|notice)(\.\w+)?$|\.dtd$", re.IGNORECASE)
_SGML = re.compile(rb"(?:^|[\r\n>\xbf])[ \t]*<doc[\s>]", re.IGNORECASE)
# After any byte-order mark: a record, perhaps within a wrapper.
_BEGINS_WITH_A_RECORD = re.compile(rb"(?i)[\xef\xbb\xbf\xfe\xff]*\s*(?:(?:<[^<>]*>\s*)*<doc[\s>]|\[?\s*\{|\.I[ \t])")
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*[{\[]")
_LAST_END = {
    "sgml": re.compile(rb"(?is).*</doc\s*>"),
    "smart": re.compile(rb"(?is).*[\r\n](?=\.I[ \t]+\S+[ \t]*[\r\n])"),
}


@dataclass(frozen=True)
class Batch:
    chunks: list[Chunk]
    named: Named
    fields: Sequence[str] = ()

    @property
    def size(self) -> int:
        return sum(len(chunk.data) for chunk in self.chunks)

    def documents(self, as_stored: bool = False) -> pl.DataFrame:
        """The frame of `SCHEMA`, and the fields. Text `as_stored` keeps its HTML and entities, except SGML's own."""
        runs = groupby(self.chunks, lambda chunk: chunk.format)
        documents = pl.concat(self._parsed(format, list(chunks), as_stored) for format, chunks in runs)
        for faulty, problem in (
            (pl.col("docno") == "", "the document's id is empty"),
            (pl.col("text").str.len_bytes() > limits.RECORD_BYTES, _TOO_LARGE),
        ):
            if (found := documents.filter(faulty)).height:
                file, line = found.select("file", "line").row(0)
                raise MetError.at(file, line, problem)
        return documents

    def field_names(self) -> list[str]:
        return field_names(self.chunks[0])

    def _parsed(self, format: Format, chunks: list[Chunk], as_stored: bool) -> pl.DataFrame:
        if format in ("json", "table"):
            parse = parse_json if format == "json" else parse_delimited
            documents = parse(chunks, self.named, self.fields, parting(as_stored))
            return with_text(documents, self.fields, *() if as_stored else (without_html, decode_entities))
        if self.named:
            raise MetError(f"{chunks[0].file} has no columns, so --column docs.{next(iter(self.named))} does not apply")
        documents = (parse_sgml if format == "sgml" else parse_smart)(chunks, self.fields)
        return with_text(documents, self.fields, decode_entities)


_TOO_LARGE = f"the document or line is over the limit of {limits.megabytes(limits.RECORD_BYTES)}"


def batches(files: Iterable[File], source: Source, fields: Sequence[str] = ()) -> Iterator[Batch]:
    """The documents of the files under `source`, in order."""
    chunks: list[Chunk] = []
    size, named = 0, named_columns(source, HEADINGS)
    for file in files:
        for member in members(file):
            for chunk in _chunks(Member(printable(member.name), member.blocks), source, named, fields):
                chunks.append(chunk)
                size += len(chunk.data)
                if size >= BATCH_BYTES:
                    yield Batch(chunks, named, fields)
                    chunks, size = [], 0
    if chunks:
        yield Batch(chunks, named, fields)


def _chunks(member: Member, source: Source, named: Named, fields: Sequence[str]) -> Iterator[Chunk]:
    blocks = member.blocks
    if _ABOUT_THE_DATA.search(member.name) and not _is_named_table(member.name):
        first = next(blocks, b"")
        if not _holds_documents(first[:_HEAD_BYTES].replace(b"\0", b"")):
            deque(blocks, maxlen=0)  # what is skipped counts against the limit too
            return
        blocks = chain([first], blocks)
    if source.encoding != "utf-8":
        blocks = replace(source, path=Path(member.name)).transcoded(blocks)
    waiting: list[bytes] = []
    size, line = 0, 1
    kind: tuple[Format, Layout | None] | None = None
    for block in blocks:
        waiting.append(block)
        size += len(block)
        if size < BLOCK_BYTES:
            continue
        data = b"".join(waiting)
        kind = kind or _recognise(data, member.name, named, fields)
        end = _last_record_end(data, *kind)
        waiting, size = [data[end:]], 0
        if end:
            yield Chunk(member.name, kind[0], line, data[:end], kind[1])
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8, end) == ord("\n")))
        if len(data) - end > limits.RECORD_BYTES:
            raise MetError.at(member.name, line, _TOO_LARGE)
    data = b"".join(waiting)
    if data.removeprefix(b"\xef\xbb\xbf").strip():
        kind = kind or _recognise(data, member.name, named, fields)
        yield Chunk(member.name, kind[0], line, data, kind[1])


def _holds_documents(head: bytes) -> bool:
    """Unlike a note about the data, which may quote a record, or hold a tab here and there."""
    lines = head.splitlines()[: -1 if len(head) >= _HEAD_BYTES // 2 else None] or [head]
    return bool(_BEGINS_WITH_A_RECORD.match(head)) or all(re.match(rb"\S+\t|\s*$", line) for line in lines)


def _is_named_table(name: str) -> bool:
    return plain_name(Path(name)).suffix.lower() in _TABLE_SUFFIXES


def _recognise(data: bytes, name: str, named: Named, fields: Sequence[str]) -> tuple[Format, Layout | None]:
    head = data[:_HEAD_BYTES]
    if head.startswith(b"<DOC>"):
        return "sgml", None
    if _JSON.match(head):
        return "json", None
    if SMART_BEGINNING.match(head):
        return "smart", None
    named_table = _is_named_table(name)
    if _SGML.search(head) and not named_table:
        return "sgml", None
    lines = data[: _last_record_end(data[: limits.MEGABYTE], "table", None)] if len(data) > limits.MEGABYTE else data
    if not lines and b"\0" in head:
        lines = head[: first_bad_byte(head) or 0] + b"\0"
    layout = table_layout(Chunk(name, "table", 1, lines).checked(), name, named, fields)
    # Any prose has spaces and commas, so only a name or a header makes those a table.
    if not (named_table or layout.has_header or (layout.separator == "\t" and not head.lstrip().startswith(b"<"))):
        raise MetError.at(
            name, 1, "no documents here: expected <DOC> elements, JSON Lines, id<TAB>text lines or SMART's .I records"
        )
    return "table", layout


def _last_record_end(data: bytes, format: Format, layout: Layout | None) -> int:
    if format in _LAST_END:
        found = _LAST_END[format].match(data)
        return found.end() if found else 0
    end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
    if layout and data.count(b'"', 0, end) % 2:  # perhaps inside a quoted cell: stop before the line that opens it
        cut, floor = end, max(0, end - _QUOTED_CELL_BYTES)
        while (mark := data.rfind(b'"', floor, cut)) >= 0:
            start = data.rfind(b"\n", 0, mark) + 1
            if start >= floor and data.count(b'"', start, cut) % 2:
                return start
            cut = start
    return end
