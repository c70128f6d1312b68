"""Tables as LaTeX, for the booktabs package."""

from met.report.cells import Cell, cells, one_line
from met.tables import Table

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)


def latex(table: Table) -> str:
    def line(texts: list[str]) -> str:
        return " & ".join(texts) + r" \\"

    alignment = "".join("l" if column.kind == "text" else "r" for column in table.columns)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escape(table.title)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line([_escape(column.heading) for column in table.columns]),
        r"\midrule",
        *(line([_cell(cell) for cell in row]) for row in cells(table)),
        r"\bottomrule",
        r"\end{tabular}",
        *(rf"\par{{\footnotesize {_escape(note)}}}" for note in table.notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = _escape(cell.text)
    return (rf"\textbf{{{text}}}" if cell.best else text) + ("$^{*}$" if cell.significant else "")


def _escape(text: str) -> str:
    return one_line(text).translate(_ESCAPES)
