"""Documents as JSON Lines, delimited text and SMART records. A title and an abstract count as part of the text."""

from collections.abc import Sequence

import polars as pl

from met.errors import MetError, examples
from met.formats.documents.chunk import SCHEMA, Chunk, documents_frame
from met.formats.json_lines import json_records
from met.formats.layout import Layout, heading_key, meanings
from met.formats.smart import smart_records
from met.formats.table import missing_separator, parse_table, refuse_surplus

ID_KEYS = ("docno", "docid", "_id", "id", "pid", "documentid", "document", "doc")
TEXT_KEYS = ("text", "contents", "content", "body", "passage", "abstract")
TITLE_KEYS = ("title", "headline")
HEADINGS = {"docno": ID_KEYS, "text": TEXT_KEYS[:-1], "title": TITLE_KEYS, "abstract": TEXT_KEYS[-1:]}
_READING_ORDER = ("title", "abstract", "text")
_NOT_TEXT = "XNC"  # SMART's citation numbers, entry notes and category codes


def parse_json(chunks: Sequence[Chunk]) -> pl.DataFrame:
    return documents_frame(
        [
            (record["docno"], "\n".join(filter(None, map(record.get, _READING_ORDER))), chunk.file, line)
            for chunk in chunks
            for line, record in json_records(chunk.checked(), chunk.file, HEADINGS, chunk.first_line)
        ]
    )


def parse_smart(chunks: Sequence[Chunk]) -> pl.DataFrame:
    return documents_frame(
        [
            (docno, "".join(text for marker, text in fields.items() if marker not in _NOT_TEXT), chunk.file, line)
            for chunk in chunks
            for line, docno, fields in smart_records(chunk.checked().decode(), chunk.file, chunk.first_line)
        ]
    )


def parse_delimited(chunks: Sequence[Chunk]) -> pl.DataFrame:
    frames = []
    for chunk in chunks:
        sheet = parse_table(chunk.checked(), chunk.file, HEADINGS, layout=chunk.layout, first_line=chunk.first_line)
        columns = sheet.layout.columns
        content = [name for name in columns if name in _READING_ORDER]
        missing_separator(sheet, chunk.file, content[0], "a document id and its text")
        if list(columns[columns.index(content[0]) :]) != content:  # a stray separator shifts text out of its column
            refuse_surplus(sheet, chunk.file)
        parts = _READING_ORDER if sheet.layout.has_header else content
        text = pl.concat_str(*parts, "rest", separator="\n", ignore_nulls=True)
        frames.append(sheet.rows.select("docno", text.alias("text"), pl.lit(chunk.file).alias("file"), "line"))
    return pl.concat(frames).cast(pl.Schema(SCHEMA))


def table_layout(head: bytes, file: str) -> Layout:
    """The layout of a table of documents. A header that is half understood would lose text, or count as a document."""
    sheet = parse_table(head, file, HEADINGS)
    layout, meaning = sheet.layout, meanings(HEADINGS)
    line, cells, named = layout.first_line - 1, layout.header, set(layout.columns)
    if not layout.has_header:
        if sheet.rows.is_empty() or layout.separator == " ":
            return layout
        line, *first_row = sheet.rows.row(0)
        cells = tuple(filter(None, first_row))
        named = {meaning.get(heading_key(cell)) for cell in cells}
        if not named & {"docno", "text"}:
            return layout
    if "docno" not in named:
        raise MetError.at(file, line, f"the header names no id column, such as docno or id: {examples(cells, 8)}")
    if None in named and not named & {"text", "abstract"}:
        raise MetError.at(file, line, f"the header names no text column, such as text or body: {examples(cells, 8)}")
    return layout
