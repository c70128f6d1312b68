"""Texts that are records: the lines of JSON Lines, the rows of a table, and the documents of SGML or SMART."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import polars as pl

from met import limits
from met.errors import MetError
from met.io.archives import File
from met.io.columns import Columns, Named, how_to_name, named_columns
from met.io.ir.document_fields import column_of
from met.io.ir.document_formats import ID_KEYS, TEXT_KEYS, TITLE_KEYS, settle_text
from met.io.ir.documents import batches
from met.io.json_lines import JsonRecords
from met.io.source import Source, refuse, split_lines
from met.io.table import missing_separator, parse_table

_HEADINGS = {"text": TEXT_KEYS, "title": (*TITLE_KEYS, "heading"), "docno": ID_KEYS}
_HEAD_BYTES = 1 << 16
_SWAPPED_RATIO = 2
_SCHEMA = {"docno": pl.String, "title": pl.String, "text": pl.String}


def read_documents(files: list[File], source: Source, is_smart: bool) -> Iterator[pl.DataFrame]:
    """The body is SMART's `.W`. In SGML it is `<TEXT>`, or else all but the title."""
    fields = ("title", "text")
    for batch in batches(files, source, fields):
        documents = batch.documents().select("docno", title=column_of("title"), text=column_of("text"))
        if documents["text"].has_nulls() and not is_smart:
            whole = replace(batch, fields=()).documents()["text"]
            rest = [text.replace(title or "", "", 1) for text, title in zip(whole, documents["title"], strict=True)]
            documents = documents.with_columns(pl.col("text").fill_null(pl.Series(rest)))
        yield documents


def read_json(blocks: Iterator[bytes], source: Source) -> Iterator[pl.DataFrame]:
    """JSON Lines are streamed. One array is read whole."""
    records = JsonRecords(_HEADINGS, "docs", named_columns(source, _HEADINGS), may_be_bare=True)
    waiting, line, is_array = bytearray(), 1, None
    for block in chain(blocks, [b""]):
        waiting += block
        is_array = waiting.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"[") if is_array is None else is_array
        end = len(waiting) if not block else 0 if is_array else waiting.rfind(b"\n") + 1
        data = source.utf8(bytes(waiting[:end]), line)
        yield pl.DataFrame([record for _, record in records.read(data, source, line)], schema=_SCHEMA)
        line += data.count(b"\n")
        del waiting[:end]
        if len(waiting) > (limit := limits.WHOLE_FILE_BYTES if is_array else limits.RECORD_BYTES):
            raise MetError.at(source, line, f"the record is over the limit of {limits.megabytes(limit)}")
    for columns in records.columns():
        _settle(columns)


def read_rows(data: bytes, source: Source, may_be_lines: bool) -> pl.DataFrame:
    """If it `may_be_lines`, a file without a header or a tab has a text on each line."""
    file, named = str(source), named_columns(source, _HEADINGS)
    sheet = parse_table(data, file, _HEADINGS, named, separator=_separator(data, file, named))
    if sheet.layout.has_header or named:
        if "text" not in sheet.layout.columns:
            raise MetError(f"{file} has no text column. Call one so, or {how_to_name('docs', 'text', ['NAME'])}")
        missing_separator(sheet, file, "text", "a text in its column")
        refuse(sheet.rows.filter(pl.col("rest").is_not_null()), file, "there are more cells than the header names")
        _settle(sheet.columns(file, "docs"))
        return sheet.rows.select(*_SCHEMA)
    if b"\t" not in data and may_be_lines:
        lines = split_lines(data, file).filter(pl.col("text").str.contains(r"\S"))
        return lines.select(pl.lit("").alias("docno"), pl.lit("").alias("title"), "text")
    sheet = parse_table(data, file, {"title": (), "text": ()}, separator="\t")
    untitled = "" if b"\t" in data else ". If each line is a text, add --topics-from first-words"
    missing_separator(sheet, file, "text", f"title<TAB>text, or a header that names the columns{untitled}")
    third = sheet.rows.filter(pl.col("rest").is_not_null())
    refuse(third, file, "there are more than two columns. Name them in a header, such as id<TAB>title<TAB>text")
    titles, bodies = sheet.rows.select(pl.col("title", "text").str.len_chars().cast(pl.Int64).sum()).row(0)
    if titles > _SWAPPED_RATIO * bodies > 0:
        raise MetError(f"{file}: the columns seem swapped, as the first is far longer. Name them, as in text<TAB>title")
    return sheet.rows.select(pl.lit("").alias("docno"), "title", "text")


def _separator(data: bytes, file: str, named: Named) -> str:
    """A title holds spaces and commas, so the first cell does not tell the separator as an id would. A header does."""
    head = data[: data.find(b"\n", _HEAD_BYTES) + 1 or None]
    untabbed = head[: head.rfind(b"\n", 0, head.find(b"\t")) + 1] if b"\t" in head else head
    for separator in ",;":
        with suppress(MetError):
            if parse_table(untabbed, file, _HEADINGS, named, separator=separator).layout.has_header:
                return separator
    return "," if named and b"\t" not in head else "\t"


def _settle(columns: Columns) -> None:
    columns.settle("title", _HEADINGS["title"])
    settle_text(columns, ["text"])


