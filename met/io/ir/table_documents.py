"""Documents as rows of delimited text."""

from collections.abc import Sequence

import polars as pl

from met.errors import MetError, examples
from met.io.columns import Named, heading_key, how_to_name, meanings
from met.io.ir.document_fields import column_of
from met.io.ir.document_formats import HEADINGS, READING_ORDER, SCHEMA, Chunk, headings_read, settle_text
from met.io.layout import Layout
from met.io.table import Sheet, missing_separator, parse_table, refuse_surplus
from met.text import strings


def parse_delimited(chunks: Sequence[Chunk], named: Named, fields: Sequence[str], parting: str) -> pl.DataFrame:
    frames = []
    for chunk in chunks:
        sheet = parse_table(
            chunk.checked(), chunk.file, HEADINGS, named, layout=chunk.layout, first_line=chunk.first_line
        )
        columns = sheet.layout.columns
        content = [name for name in columns if name in READING_ORDER]
        missing_separator(sheet, chunk.file, content[0], "a document id and its text")
        if list(columns[columns.index(content[0]) :]) != content:  # a stray separator shifts text out of its column
            refuse_surplus(sheet, chunk.file)
        if None in columns and not fields:
            settle_text(sheet.columns(chunk.file, "docs"))
        roles = READING_ORDER if sheet.layout.has_header else dict.fromkeys(content)
        parts = [sheet.cells[:, at] for role in roles for at, each in enumerate(columns) if each == role]
        text = pl.concat_str(*parts, "rest", separator=parting, ignore_nulls=True)
        rows = sheet.rows.select("docno", text.alias("text"), pl.lit(chunk.file).alias("file"), "line")
        frames.append(
            rows.with_columns(_cells_of(field, fields, sheet, chunk.file).alias(column_of(field)) for field in fields)
        )
    return pl.concat(frames).cast(pl.Schema(SCHEMA))


def _cells_of(field: str, fields: Sequence[str], sheet: Sheet, file: str) -> pl.Series:
    """What follows the last column belongs to it."""
    key, layout = heading_key(field), sheet.layout
    headings = list(map(heading_key, layout.header))
    is_taken = (
        key in layout.columns and layout.has_header and headings[layout.columns.index(key)] in map(heading_key, fields)
    )
    if key in headings and key not in sheet.named:
        cells, is_last = sheet.cells[:, headings.index(key)], key == headings[-1]
    elif key in sheet.named or (key in READING_ORDER and not is_taken):
        if not layout.has_header and key not in sheet.named and any(each.count() for each in sheet.cells[:, 2:]):
            problem = f"the table has no header, so nothing shows which column is the {key}"
            raise MetError.at(file, layout.first_line, f"{problem}. Add one, or {how_to_name('docs', key, ['N'])}")
        cells, is_last = sheet.rows[key], key == layout.columns[-1]
    else:
        return strings([]).clear(sheet.rows.height)
    return (cells + ("\n" + sheet.rows["rest"]).fill_null("")) if is_last else cells


def table_layout(head: bytes, file: str, named: Named, fields: Sequence[str]) -> Layout:
    """The layout of a table of documents. A header that is half understood would lose text, or count as a document."""
    headings = {**headings_read(named), "text": (*HEADINGS["text"], *fields)}  # a field that is searched is text enough
    sheet = parse_table(head, file, headings, named)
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
