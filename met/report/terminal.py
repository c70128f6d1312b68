"""Tables as aligned plain text. Nothing is wrapped or cut, so no digit is lost in a narrow window."""

from rich.cells import cell_len

from met.errors import visible
from met.report.cells import cells, one_line
from met.tables import Table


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
