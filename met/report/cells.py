"""A table's cells as people read them, before any format's escaping."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from met.statistics.level import is_significant
from met.tables import Column, Kind, Row, Table

UNDEFINED = "n/a"

_STYLES: dict[Kind, Callable[[Any], str]] = {
    "text": str,
    "count": "{:,}".format,
    "score": "{:.4f}".format,
    "difference": "{:+.4f}".format,
    "share": "{:.2%}".format,
    "change": "{:+.2f}%".format,
    "number": lambda value: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}",
    "p": lambda value: "<0.0001" if value < 0.0001 else f"{value:.4f}",
}


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    significant: bool = False


def one_line(text: str) -> str:
    """Text without line breaks, tabs, terminal control codes or what XML and UTF-8 cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+", " ", text)


def is_undefined(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def cell_text(row: Row, column: Column) -> str:
    """A key that the row lacks gives an empty cell; an undefined number gives n/a."""
    value = row.get(column.key, "")
    if is_undefined(value):
        return "" if column.kind == "text" else UNDEFINED
    return one_line(value if isinstance(value, str) else _STYLES[column.kind](value))


def cells(table: Table) -> list[list[Cell]]:
    by_column = [_column_cells(table, column) for column in table.columns]
    return [list(row) for row in zip(*by_column, strict=True)]


def _column_cells(table: Table, column: Column) -> list[Cell]:
    groups = [tuple(row.get(key) for key in table.groups) for row in table.rows]
    rivals: dict[tuple[object, ...], list[float]] = {}
    if column.best:
        for group, row in zip(groups, table.rows, strict=True):
            if not is_undefined(row.get(column.key)):
                rivals.setdefault(group, []).append(row[column.key])
    choose = max if column.best == "highest" else min
    best = {group: choose(values) for group, values in rivals.items() if len(values) > 1}
    return [
        Cell(
            cell_text(row, column),
            best=group in best and row.get(column.key) == best[group],
            significant=column.marked_by is not None and is_significant(row.get(column.marked_by)),
        )
        for group, row in zip(groups, table.rows, strict=True)
    ]
