"""Texts that are records: the lines of JSON Lines, the rows of a table, and the documents of SGML or SMART."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import polars as pl

from met import limits
from met.errors import MetError, examples
from met.io.archives import BLOCK_BYTES, File, Member
from met.io.columns import Columns, Named, how_to_name, is_prose, named_columns
from met.io.ir.document_fields import column_of
from met.io.ir.document_formats import ID_KEYS, TEXT_KEYS, TITLE_KEYS, Chunk, Format, settle_text
from met.io.ir.documents import batches, last_record_end
from met.io.ir.json_documents import document_values, json_format
from met.io.json_lines import JsonRecords
from met.io.source import Source, diagnose_replaced, refuse, split_lines
from met.io.table import Layout, missing_separator, parse_table

_HEADINGS = {"text": TEXT_KEYS, "title": (*TITLE_KEYS, "heading"), "docno": ID_KEYS}
_HEAD_BYTES = 1 << 16
_SWAPPED_RATIO = 2
_ANY_TABLE = Layout("\t", (), 1, has_header=False)  # its quoted cells may hold line ends
_ARRAY = re.compile(rb"(\xef\xbb\xbf)?\s*\[")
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


def read_json(member: Member, source: Source, is_untitled: bool) -> Iterator[pl.DataFrame]:
    named = named_columns(source, _HEADINGS)
    records, format = JsonRecords(_HEADINGS, "docs", named, may_be_bare=True), None
    for line, data in _pieces(member, source, "json"):
        format = format or json_format(data[:_HEAD_BYTES])
        values = document_values(Chunk(member.name, format, line, data), "docno" in named)
        yield pl.DataFrame([record for _, record in records.of(values, source)], schema=_SCHEMA)
    shapes = list(records.columns())
    for columns in shapes:
        _settle(columns, is_untitled or any("title" in each.read for each in shapes))


def read_rows(member: Member, source: Source, is_untitled: bool) -> Iterator[pl.DataFrame]:
    """If the user says that it `is_untitled`, a file without a header or a tab has a text on each line."""
    file, named = member.name, named_columns(source, _HEADINGS)
    pieces = _pieces(member, source, "table")
    _, head = first = next(pieces)
    sheet = parse_table(head, file, _HEADINGS, named, separator=_separator(head, file, named))
    if sheet.layout.has_header or named:
        if "text" not in sheet.layout.columns:
            raise MetError(f"{file} has no text column. Call one so, or {how_to_name('docs', 'text', ['NAME'])}")
        later = (parse_table(data, file, _HEADINGS, named, layout=sheet.layout, first_line=at) for at, data in pieces)
        for each in chain([sheet], later):
            missing_separator(each, file, "text", "a text in its column")
            refuse(each.rows.filter(pl.col("rest").is_not_null()), file, "there are more cells than the header names")
            _settle(each.columns(file, "docs"), is_untitled or "title" in sheet.layout.columns)
            yield each.rows.select(*_SCHEMA)
    elif is_untitled and b"\t" not in head:
        for line, data in chain([first], pieces):
            lines = split_lines(data, file, line).filter(pl.col("text").str.contains(r"\S"))
            yield lines.select(docno=pl.lit(""), title=pl.lit(""), text="text")
    else:
        yield from _pairs(chain([first], pieces), file)


def _pairs(pieces: Iterator[tuple[int, bytes]], file: str) -> Iterator[pl.DataFrame]:
    """Lines of a title, a tab and a text."""
    layout, titles, bodies = None, 0, 0
    for line, data in pieces:
        sheet = parse_table(data, file, {"title": (), "text": ()}, separator="\t", layout=layout, first_line=line)
        layout, rows = sheet.layout, sheet.rows
        untitled = "" if b"\t" in data else ". If each line is a text, add --topics-from first-words"
        missing_separator(sheet, file, "text", f"title<TAB>text, or a header that names the columns{untitled}")
        third = rows.filter(pl.col("rest").is_not_null())
        refuse(third, file, "there are more than two columns. Name them in a header, such as id<TAB>title<TAB>text")
        titles += int(rows["title"].str.len_chars().sum())
        bodies += int(rows["text"].str.len_chars().sum())
        yield rows.select(pl.lit("").alias("docno"), "title", "text")
    if titles > _SWAPPED_RATIO * bodies > 0:
        raise MetError(f"{file}: the columns seem swapped, as the first is far longer. Name them, as in text<TAB>title")


def _pieces(member: Member, source: Source, format: Format) -> Iterator[tuple[int, bytes]]:
    """Whole records as UTF-8, some megabytes at a time, each piece with its first line. A JSON array is one piece."""
    replaced, waiting, line = Counter[str](), bytearray(), 1
    for block in source.transcoded(member.blocks, replaced):
        if len(waiting) >= BLOCK_BYTES:
            format = json_format(bytes(waiting[:_HEAD_BYTES]).removeprefix(BOM_UTF8)) if format == "json" else format
            is_array = format != "table" and _ARRAY.match(waiting)
            end = 0 if is_array else last_record_end(bytes(waiting), format, _ANY_TABLE if format == "table" else None)
            if len(waiting) - end > (limit := limits.WHOLE_FILE_BYTES if is_array else limits.RECORD_BYTES):
                raise MetError.at(source, line, f"the record is over the limit of {limits.megabytes(limit)}")
            if end:
                yield line, (data := source.utf8(bytes(waiting[:end]), line))
                line += data.count(b"\n")
                del waiting[:end]
        waiting += block
    yield line, source.utf8(bytes(waiting), line)
    diagnose_replaced(replaced)


def _separator(data: bytes, file: str, named: Named) -> str:
    """A title holds spaces and commas, so the first cell does not tell the separator as an id would. A header does."""
    head = data[: data.find(b"\n", _HEAD_BYTES) + 1 or None]
    untabbed = head[: head.rfind(b"\n", 0, head.find(b"\t")) + 1] if b"\t" in head else head
    for separator in ",;":
        with suppress(MetError):
            if parse_table(untabbed, file, _HEADINGS, named, separator=separator).layout.has_header:
                return separator
    return "," if named and b"\t" not in head else "\t"


def _settle(columns: Columns, is_decided: bool) -> None:
    """First words are the weaker test, so they do not stand in for what could be a title."""
    columns.settle("title", _HEADINGS["title"])
    settle_text(columns, ["text"])
    if not is_decided and (phrases := [heading for heading, cells in columns.unread.items() if is_prose(cells)]):
        remedy = f"If so, {how_to_name('docs', 'title', phrases[:1])}; if not, add --topics-from first-words"
        raise MetError.at(columns.file, columns.line, f"the titles could be in {examples(phrases)}. {remedy}")
