"""Documents as JSON Lines, delimited text and SMART records. A title counts as part of the text."""

from collections.abc import Sequence

import polars as pl

from met.formats.documents.chunk import SCHEMA, Chunk, documents_frame
from met.formats.json_lines import json_records
from met.formats.smart import smart_records
from met.formats.table import missing_separator, parse_table

ID_KEYS = ("docno", "docid", "_id", "id", "pid", "documentid", "document", "doc")
TEXT_KEYS = ("text", "contents", "content", "body", "passage", "abstract")
TITLE_KEYS = ("title", "headline")
HEADINGS = {"docno": ID_KEYS, "text": TEXT_KEYS, "title": TITLE_KEYS}
_NOT_TEXT = "XNC"  # SMART's citation numbers, entry notes and category codes


def parse_json(chunks: Sequence[Chunk]) -> pl.DataFrame:
    return documents_frame(
        [
            (record["docno"], f"{record.get('title', '')}\n{record.get('text', '')}", chunk.file, line)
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
        content = next(name for name in sheet.layout.columns if name in ("text", "title"))
        missing_separator(sheet, chunk.file, content, "a document id and its text")
        parts = ["title", "text", "rest"] if sheet.layout.has_header else ["text", "title", "rest"]
        text = pl.concat_str(parts, separator="\n", ignore_nulls=True)
        frames.append(sheet.rows.select("docno", text.alias("text"), pl.lit(chunk.file).alias("file"), "line"))
    return pl.concat(frames).cast(pl.Schema(SCHEMA))
