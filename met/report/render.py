"""Tables as aligned text, Markdown, JSON and TSV."""

import csv
import io
import json
import math
import re
from collections.abc import Callable

from rich.cells import cell_len, set_cell_size

from met.errors import MetError, quote, visible
from met.io.sheets import as_text
from met.report.latex import latex
from met.report.tables import Cell, FrameRows, Output, Table, cells, is_undefined, one_line

_LINE, _NARROWEST = 110, 16  # in terminal cells, for a table with a column that shrinks


def terminal(table: Table) -> str:
    body = [
        [
            visible(cell.text) + (("*" if cell.significant else " ") if column.marked_by else "")
            for cell, column in zip(row, table.columns, strict=True)
        ]
        for row in cells(table)
    ]
    headings = [visible(one_line(column.heading)) for column in table.columns]
    widths = [max(map(cell_len, texts)) for texts in zip(headings, *body, strict=True)]
    for at, column in enumerate(table.columns):
        if column.shrinks:
            excess = sum(widths) + 2 * (len(widths) - 1) - _LINE
            widths[at] = min(widths[at], max(widths[at] - excess, _NARROWEST))
            for row in body:
                row[at] = _cut(row[at], widths[at])

    def line(texts: list[str]) -> str:
        padded = (
            text + " " * (width - cell_len(text)) if column.kind == "text" else " " * (width - cell_len(text)) + text
            for text, width, column in zip(texts, widths, table.columns, strict=True)
        )
        return "  ".join(padded).rstrip()

    rule = line(["-" * width for width in widths])
    lines = [one_line(table.title), "", line(headings), rule, *map(line, body)]
    if table.notes:
        lines += ["", *map(one_line, table.notes)]
    return visible("\n".join(lines)) + "\n"


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def markdown(table: Table) -> str:
    def line(texts: list[str]) -> str:
        return "| " + " | ".join(texts) + " |"

    lines = [
        f"**{_escape(table.title)}**",
        "",
        line([_escape(column.heading) for column in table.columns]),
        line([":--" if column.kind == "text" else "--:" for column in table.columns]),
        *(line([_cell(cell) for cell in row]) for row in cells(table)),
    ]
    if table.notes:
        lines += ["", *(f"- {_escape(note)}" for note in table.notes)]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = _escape(cell.text)
    return (f"**{text}**" if cell.best else text) + ("\\*" if cell.significant else "")


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(text))


def as_json(table: Table) -> str:
    """A list of flat rows. JSON has no NaN or infinity, so both become null."""
    keys = table.keys
    rows = [{key: _finite(row.get(key)) for key in keys} for row in table.rows]
    return json.dumps(rows, ensure_ascii=False, indent=2, allow_nan=False) + "\n"


def as_lines(table: Table) -> str:
    """As a plain data file: tabs between cells, and no header or quoting."""
    if not isinstance(table.rows, FrameRows):
        word, morphemes = next(
            (row["word"], row["analysis"]) for row in table.rows if isinstance(row["analysis"], list)
        )
        problem = f"a submission cannot hold a space or comma in a morpheme, as {quote(word)} has: {morphemes}"
        raise MetError(f"{problem}. --format json can")
    return table.rows.frame.write_csv(separator="\t", include_header=False, quote_style="never")


def as_tsv(table: Table) -> str:
    keys, text = table.keys, io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(map(_field, keys))
    writer.writerows([_field(row.get(key)) for key in keys] for row in table.rows)
    return text.getvalue()


def _finite(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _field(value: object) -> object:
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    if isinstance(value, str):
        return as_text(one_line(value))
    return "" if is_undefined(value) else value


FOR_PEOPLE: dict[str, Callable[[Table], str]] = {"table": terminal, "markdown": markdown, "latex": latex}


FOR_PROGRAMS: dict[str, Callable[[Table], str]] = {"json": as_json, "tsv": as_tsv}


def render(output: Output, format: str) -> str:
    """People get every table; programs get one."""
    if format in FOR_PROGRAMS:
        return FOR_PROGRAMS[format](output.main)
    return "\n".join(map(FOR_PEOPLE[format], output.shown))
