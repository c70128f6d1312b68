"""Tables as aligned text, in lines of at most 100 cells."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from met.errors import visible
from met.report.fitting import Medium, Span
from met.report.layout_options import EVERY_COLUMN
from met.report.phrases import counted
from met.report.tables import Cell, Column, Table, column_cells, one_line

LINE = 100
_SCREEN = Medium(cell_len, room=LINE, gap=2, narrowest=16, longest_name=60)
_INDENT = "  "


def terminal(table: Table) -> str:
    spans = [_span(column, column_cells(table, column)) for column in table.columns]
    kept = _SCREEN.without_detail(spans)
    left_out = [span.heading for span in spans if all(span is not each for each in kept)]
    notes = [
        *table.showing([span.column for span in kept]).notes,
        *table.advice,
        *([_how_to_see(left_out)] if left_out else []),
    ]
    parts = [
        _prose(table.title),
        *map(_block, _SCREEN.blocks(kept)),
        [line for note in notes for line in _prose(note)],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _how_to_see(headings: Sequence[str]) -> str:
    named = f"--columns {EVERY_COLUMN} adds: {', '.join(headings)}."
    return named if cell_len(named) <= LINE else f"--columns {EVERY_COLUMN} adds {counted(len(headings), 'column')}."


def _shown(text: str) -> str:
    return visible(one_line(text))


def _prose(text: str) -> list[str]:
    """Paths stay whole, and so does an indented line, which is a command to copy."""
    text = _shown(text)
    if text.startswith(_INDENT) or cell_len(text) <= LINE:
        return [text]
    return _hanging(text, LINE, parts_words=False)


def _hanging(text: str, width: float, parts_words: bool = True) -> list[str]:
    first, *others = _SCREEN.wrapped(text, width - len(_INDENT), parts_words)
    return [first, *(_INDENT + line for line in others)]


def _span(column: Column, cells: Sequence[Cell]) -> Span:
    """Each cell becomes one text, in which values, asides, marks and letters stand under those of the others."""
    asides = [f" ({cell.aside})" if cell.aside else "" for cell in cells]
    letters = [f" {cell.letters}" if cell.letters else "" for cell in cells]
    aside_width, letters_width = (max(map(len, texts), default=0) for texts in (asides, letters))
    no_mark = " " if (column.aside or column).marked_by else ""
    ends = (
        aside.rjust(aside_width) + ("*" if cell.significant else no_mark) + own.ljust(letters_width)
        for cell, aside, own in zip(cells, asides, letters, strict=True)
    )
    whole = [replace(cell, text=visible(cell.text + end)) for cell, end in zip(cells, ends, strict=True)]
    return _SCREEN.span(column, _shown(column.heading), whole, max((cell_len(cell.text) for cell in whole), default=0))


def _block(spans: Sequence[Span]) -> list[str]:
    def line(texts: Sequence[str]) -> str:
        return "  ".join(map(_padded, texts, spans, strict=True)).rstrip()

    # Headings stand on the rule, so their lines are matched from the last.
    headings = zip_longest(*(reversed(_SCREEN.wrapped(span.heading, span.width)) for span in spans), fillvalue="")
    lines = [*reversed(list(map(line, headings))), line(["-" * int(span.width) for span in spans])]
    for row in zip(*(span.cells for span in spans), strict=True):
        lines += map(line, zip_longest(*map(_lines, row, spans, strict=True), fillvalue=""))
    return lines


def _lines(cell: Cell, span: Span) -> list[str]:
    if cell_len(cell.text) <= span.width:
        return [cell.text]
    if span.column.shrinks:
        return [set_cell_size(cell.text, int(span.width) - 1).rstrip() + "…"]
    if span.column.key == "system":  # so that the rest of a name is not taken for another
        return _hanging(cell.text, span.width)
    return _SCREEN.wrapped(cell.text, span.width)


def _padded(text: str, span: Span) -> str:
    space = " " * int(span.width - cell_len(text))
    return text + space if span.is_text else space + text
