"""Tables as LaTeX, for the booktabs package."""

from met.report.cells import Cell, cells
from met.report.latex_text import FOREIGN, FOREIGN_DEFINITION, escape
from met.tables import Column, Table

_ROWS_A_PAGE = 36
_WIDE = 60  # characters in a row
# \resizebox is in graphicx, which most papers load. Without it a wide table still compiles.
_FIT = r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0"


def latex(table: Table) -> str:
    """A long table is split into one float a page, since a float cannot break."""
    body = cells(table)
    pages = [body[start : start + _ROWS_A_PAGE] for start in range(0, len(body) or 1, _ROWS_A_PAGE)]
    floats = [_float(table, page, number, len(pages)) for number, page in enumerate(pages, 1)]
    text = "\\clearpage\n".join(floats)
    return "\n".join([*FOREIGN_DEFINITION, text]) if FOREIGN in text else text


def _float(table: Table, body: list[list[Cell]], number: int, pages: int) -> str:
    headings = [Cell(column.heading) for column in table.columns]
    width = sum(max(len(cell.text) for cell in column) + 2 for column in zip(headings, *body, strict=True))
    alignment = "".join("l" if column.kind == "text" else "r" for column in table.columns)
    tabular = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line([escape(column.heading) for column in table.columns]),
        r"\midrule",
        *(_line([_cell(cell, column) for cell, column in zip(row, table.columns, strict=True)]) for row in body),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if width > _WIDE:
        tabular = [r"\footnotesize\setlength{\tabcolsep}{4pt}\sbox0{%", *tabular[:-1], tabular[-1] + "}", _FIT]
    caption = table.title + (f" ({number} of {pages})" if pages > 1 else "")
    notes = []
    if table.notes and number == pages:
        notes = [r"\par\smallskip\raggedright\footnotesize", *(escape(note) + r"\par" for note in table.notes)]
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{escape(caption)}}}", *tabular, *notes, r"\end{table}"]
    return "\n".join(lines) + "\n"


def _line(texts: list[str]) -> str:
    return " & ".join(texts) + r" \\"


def _cell(cell: Cell, column: Column) -> str:
    text = escape(cell.text)
    if column.kind != "text" and text.startswith("-"):
        text = "$-$" + text[1:]
    return (rf"\textbf{{{text}}}" if cell.best else text) + (r"\rlap{$^{*}$}" if cell.significant else "")
