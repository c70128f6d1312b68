"""Tables in each format, and the making of Markdown, JSON and TSV."""

import csv
import io
import json
import math
import re
from collections.abc import Callable

from met.errors import MetError, quote
from met.io.sheets import as_text
from met.report.latex import latex
from met.report.tables import Cell, FrameRows, Output, Table, cells, is_undefined, one_line
from met.report.terminal import terminal


def markdown(table: Table) -> str:
    def line(texts: list[str]) -> str:
        return "| " + " | ".join(texts) + " |"

    lines = [f"**{_escape(table.title)}**"]
    if table.columns:
        lines += [
            "",
            line([_escape(column.heading) for column in table.columns]),
            line([":--" if column.kind == "text" else "--:" for column in table.columns]),
            *(line([_cell(cell) for cell in row]) for row in cells(table)),
        ]
    if notes := [*table.notes, *table.advice]:
        lines += ["", *(f"- {_paragraph(note)}" for note in notes)]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = _escape(cell.text)
    parts = (
        f"**{text}**" if cell.best and text else text,
        f" ({_escape(cell.aside)})" if cell.aside else "",
        "\\*" if cell.significant else "",
        f"<sup>{_escape(cell.letters)}</sup>" if cell.letters else "",
    )
    return "".join(parts)


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(text).strip())


def _paragraph(text: str) -> str:
    """So that its first characters open no heading, list or rule."""
    return re.sub(r"^(?=[#+=-])|^\d+(?=[.)](?: |$))", r"\g<0>\\", _escape(text))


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
    return table.rows.frame.select(table.keys).write_csv(separator="\t", include_header=False, quote_style="never")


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


FOR_PEOPLE: dict[str, Callable[[Table], str]] = {"table": terminal, "markdown": markdown}
FOR_PROGRAMS: dict[str, Callable[[Table], str]] = {"json": as_json, "tsv": as_tsv}


def render(output: Output, format: str) -> str:
    """People get every table; programs get one."""
    if format in FOR_PROGRAMS:
        return FOR_PROGRAMS[format](output.main)
    if format == "latex":  # floats drift apart, so each keeps its footnotes
        return latex(*output.wanted)
    return "\n".join(map(FOR_PEOPLE[format], output.shown))
