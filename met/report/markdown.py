"""Tables as GitHub-flavoured Markdown."""

import re

from met.report.cells import Cell, cells, one_line
from met.tables import Table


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
