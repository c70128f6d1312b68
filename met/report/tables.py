"""Results as plain tables. Every output format, the HTML report and the API's frames are views of these."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from met.errors import one_of
from met.statistics.significance import SIGNIFICANCE_LEVEL, is_significant, leaders

Row: TypeAlias = dict[str, Any]  # flat: str, int, float, bool, or None for what is undefined

# score: 0.2432   difference: +0.1289   share: 0.5 as 50.00%   change: 53.0 as +53.00%   number: 4 significant digits
# p: 0.0003, or <0.0003 in a row whose KEY_is_bound is true
Kind: TypeAlias = Literal["text", "count", "score", "difference", "share", "change", "number", "p"]

UNDEFINED = "n/a"


@dataclass(frozen=True)
class Column:
    """How people see one key of the rows."""

    key: str
    heading: str
    kind: Kind = "text"
    best: Literal["highest", "lowest"] | None = None  # which value is set in bold, unless it is tied
    marked_by: str | None = None  # the key of a p-value; the cell gets a mark where it is below 0.05


@dataclass(frozen=True)
class Chart:
    """A plot of a table's rows for the HTML report. `x`, `y`, `colour`, `interval` and `panels` are keys of the rows.

    intervals: a point at `x` with its `interval`, for each `y`. profile: `y` from highest to lowest, for each `x`.
    """

    kind: Literal["bars", "heatmap", "intervals", "line", "profile", "scatter"]
    title: str
    x: str
    y: str
    colour: str | None = None  # a heat map's value; otherwise what tells series or points apart
    interval: tuple[str, str] | None = None
    panels: Sequence[str] = ()  # a plot is drawn for each combination of their values


@dataclass(frozen=True)
class Table:
    """JSON, TSV and frames carry every key of the rows; the other views show `columns`, the title and the notes."""

    name: str  # for --table
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    groups: Sequence[str] = ()  # keys within whose values the best cell is chosen
    charts: Sequence[Chart] = ()
    on_request: bool = False  # too long for a terminal: shown only when --table names it
    findings: Sequence[str] = ()  # sentences for the top of the HTML report
    excerpt_by: str | None = None  # if the report must cut the table, it keeps the rows where this is furthest from 0
    opens_report: bool = False  # comes first in the HTML report, though it is not the main table

    @property
    def keys(self) -> list[str]:
        found = dict.fromkeys(key for row in self.rows for key in row)
        return list(found) or [column.key for column in self.columns]


@dataclass(frozen=True)
class Result:
    """What a command found. The first table is the main one."""

    tables: Sequence[Table]
    picked: str | None = None  # the table that the user asked for
    failures: Sequence[str] = field(default=())  # printed after the tables; the exit status is then 2

    def __post_init__(self) -> None:
        if self.picked is not None:
            self.table(self.picked)

    def table(self, name: str) -> Table:
        by_name = {table.name: table for table in self.tables}
        return by_name[one_of("table", name, by_name)]

    @property
    def main(self) -> Table:
        return self.tables[0] if self.picked is None else self.table(self.picked)

    @property
    def shown(self) -> list[Table]:
        return [self.main] if self.picked else [table for table in self.tables if not table.on_request]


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
