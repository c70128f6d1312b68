"""Results as plain tables. Every output format, the HTML report and the API's frames are views of these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from met.errors import one_of

Row: TypeAlias = dict[str, Any]  # flat: str, int, float, bool, or None for what is undefined

# score: 0.2432   difference: +0.1289   share: 0.5 as 50.00%   change: 53.0 as +53.00%   number: 4 significant digits
# p: 0.0003, or <0.0003 in a row whose KEY_is_bound is true
Kind: TypeAlias = Literal["text", "count", "score", "difference", "share", "change", "number", "p"]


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
