"""Documents as JSON Lines, delimited text and SMART records. A title and an abstract count as part of the text."""

from collections.abc import Sequence

import polars as pl

from met.errors import MetError, examples
from met.formats.columns import Columns, Headings, Named, heading_key, how_to_name, is_prose, meanings, word_count
from met.formats.documents.chunk import SCHEMA, Chunk, documents_frame
from met.formats.json_lines import JsonRecords
from met.formats.layout import Layout
from met.formats.markup import without_html
from met.formats.smart import smart_records
from met.formats.table import missing_separator, parse_table, refuse_surplus

ID_KEYS = ("docno", "docid", "_id", "id", "pid", "documentid", "document", "doc")
TEXT_KEYS = ("text", "contents", "content", "body", "passage", "abstract")
TITLE_KEYS = ("title", "headline")
HEADINGS = {"docno": ID_KEYS, "text": TEXT_KEYS[:-1], "title": TITLE_KEYS, "abstract": TEXT_KEYS[-1:]}
_READING_ORDER = ("title", "abstract", "text")
_NOT_TEXT = "XNC"  # SMART's citation numbers, entry notes and category codes


def settle_text(columns: Columns, searched: Sequence[str] = _READING_ORDER) -> list[str]:
    """Ask if an unread column holds more words than what is taken for the text. Any other prose gets a remark."""
    body = next((role for role in reversed(_READING_ORDER) if any(columns.cells(role))), "text")
    words = word_count(columns.cells(body))
    columns.settle("text", HEADINGS["text"], lambda cells: is_prose(cells) and word_count(cells) > words, body)
    return columns.remark("text", is_prose, searched)


def _headings(named: Named) -> Headings:
    """What the user names as the text is all of it."""
    return {role: keys for role, keys in HEADINGS.items() if "text" not in named or role in ("docno", *named)}


def parse_json(chunks: Sequence[Chunk], named: Named, remarks: list[str]) -> pl.DataFrame:
    records = JsonRecords(_headings(named), "docs", named)
    documents = documents_frame(
        [
            (record["docno"], "\n".join(filter(None, map(record.get, _READING_ORDER))), chunk.file, line)
            for chunk in chunks
            for line, record in records.read(chunk.checked(), chunk.file, chunk.first_line)
        ]
    )
    for columns in records.columns():
        remarks += settle_text(columns)
    return documents.with_columns(text=without_html(documents["text"]))


def parse_smart(chunks: Sequence[Chunk]) -> pl.DataFrame:
    return documents_frame(
        [
            (docno, "".join(text for marker, text in fields.items() if marker not in _NOT_TEXT), chunk.file, line)
            for chunk in chunks
            for line, docno, fields in smart_records(chunk.checked().decode(), chunk.file, chunk.first_line)
        ]
    )


def parse_delimited(chunks: Sequence[Chunk], named: Named, remarks: list[str]) -> pl.DataFrame:
    frames = []
    for chunk in chunks:
        sheet = parse_table(
            chunk.checked(), chunk.file, HEADINGS, named, layout=chunk.layout, first_line=chunk.first_line
        )
        columns = sheet.layout.columns
        content = [name for name in columns if name in _READING_ORDER]
        missing_separator(sheet, chunk.file, content[0], "a document id and its text")
        if list(columns[columns.index(content[0]) :]) != content:  # a stray separator shifts text out of its column
            refuse_surplus(sheet, chunk.file)
        if None in columns:
            remarks += settle_text(sheet.columns(chunk.file, "docs"))
        parts = _READING_ORDER if sheet.layout.has_header else dict.fromkeys(content)
        text = pl.concat_str(*parts, "rest", separator="\n", ignore_nulls=True)
        frames.append(sheet.rows.select("docno", text.alias("text"), pl.lit(chunk.file).alias("file"), "line"))
    documents = pl.concat(frames).cast(pl.Schema(SCHEMA))
    return documents.with_columns(text=without_html(documents["text"]))


def table_layout(head: bytes, file: str, named: Named) -> Layout:
    """The layout of a table of documents. A header that is half understood would lose text, or count as a document."""
    sheet = parse_table(head, file, _headings(named), named)
    layout, meaning = sheet.layout, meanings(HEADINGS)
    line, cells, roles = layout.first_line - 1, layout.header, set(layout.columns)
    if not layout.has_header and not named:
        if sheet.rows.is_empty() or layout.separator == " ":
            return layout
        line, *first_row = sheet.rows.row(0)
        cells = tuple(filter(None, first_row))
        roles = {meaning.get(heading_key(cell)) for cell in cells}
        if not roles & {"docno", "text"}:
            return layout
    if "docno" in roles and (roles & {"text", "abstract"} or roles == {"docno", "title"}):
        return layout
    lacking = "text" if "docno" in roles else "id"
    problem = f"the header names no {lacking} column: {examples(cells, 8)}"
    raise MetError.at(file, line, f"{problem}. Rename one, or {how_to_name('docs', lacking, ['NAME'])}")
