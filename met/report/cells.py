"""A table's cells as people read them, before any format's escaping."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from met.statistics.level import SIGNIFICANCE_LEVEL, is_significant
from met.statistics.ranks import leaders
from met.tables import Column, Kind, Row, Table

UNDEFINED = "n/a"


def _p_text(p: float) -> str:
    """Rounding never carries a significant value up to the level."""
    if p < 0.0001:
        return "<0.0001"
    return f"{min(p, SIGNIFICANCE_LEVEL - 0.0001) if is_significant(p) else p:.4f}"


_STYLES: dict[Kind, Callable[[Any], str]] = {
    "text": str,
    "count": "{:,}".format,
    "score": "{:.4f}".format,
    "difference": "{:+.4f}".format,
    "share": "{:.2%}".format,
    "change": "{:+.2f}%".format,
    "number": lambda value: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}",
    "p": _p_text,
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
    if column.kind == "p" and row.get(f"{column.key}_is_bound"):
        return f"<{math.ceil(value * 10_000) / 10_000:.4f}"
    return one_line(value if isinstance(value, str) else _STYLES[column.kind](value))


def cells(table: Table) -> list[list[Cell]]:
    by_column = [_column_cells(table, column) for column in table.columns]
    return [list(row) for row in zip(*by_column, strict=True)]


def _column_cells(table: Table, column: Column) -> list[Cell]:
    winners = _winners(table, column) if column.best else set()
    return [
        Cell(
            cell_text(row, column),
            best=place in winners,
            significant=column.marked_by is not None and is_significant(row.get(column.marked_by)),
        )
        for place, row in enumerate(table.rows)
    ]


def _winners(table: Table, column: Column) -> set[int]:
    """The place of each row that beats all others of its group. A tie has no winner, and nor has a group of one."""
    groups: dict[tuple[object, ...], dict[int, float]] = {}
    for place, row in enumerate(table.rows):
        if not is_undefined(value := row.get(column.key)) and not isinstance(value, str):
            rivals = groups.setdefault(tuple(row.get(key) for key in table.groups), {})
            rivals[place] = row[column.key] if column.best == "highest" else -row[column.key]
    winners = set()
    for rivals in groups.values():
        first, *tied = leaders(list(rivals.values()))
        if len(rivals) > 1 and not tied:
            winners.add(list(rivals)[first])
    return winners
