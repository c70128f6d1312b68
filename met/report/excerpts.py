"""The rows of a long table that a page shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from met.report.tables import Cell, Table, cells, is_undefined
from met.results import Row
from met.statistics.comparisons import FAMILY, rows_by

MOST_ROWS = 1000
_FEWEST_AT_AN_END = 3


@dataclass(frozen=True)
class Excerpt:
    table: Table  # with only the rows that are shown
    total: int
    cut: str | None = None  # says which rows those are, if not all

    @cached_property
    def cells(self) -> list[list[Cell]]:
        """Views take their rows from these, so that a bold cell is the best of the whole table."""
        return cells(self.table)


def excerpt_of(table: Table) -> Excerpt:
    whole = Excerpt(table, len(table.rows))
    if whole.total <= MOST_ROWS:
        return whole
    rows, cut = _ends(table, table.excerpt_by) if table.excerpt_by else _first(table)
    if len(rows) == whole.total:
        return whole
    columns = [replace(column, best=None) for column in table.columns]  # the best may be left out
    return Excerpt(replace(table, rows=rows, columns=columns), whole.total, cut)


def _first(table: Table) -> tuple[list[Row], str]:
    groups = _groups(table, ["collection"])
    whose = " of each collection" if len(groups) > 1 else ""
    return [row for group in groups for row in group[:MOST_ROWS]], f"Only the first {MOST_ROWS:,} rows{whose} are here."


def _ends(table: Table, key: str) -> tuple[list[Row], str]:
    """Each system keeps its own, however far others move."""
    groups = _groups(table, [*FAMILY, "system"])
    each_way = max(MOST_ROWS // (2 * len(groups)), _FEWEST_AT_AN_END)
    rows = []
    for group in groups:
        ranked = sorted((row for row in group if not is_undefined(row[key])), key=lambda row: -row[key])
        rows += ranked if len(ranked) <= 2 * each_way else [*ranked[:each_way], *ranked[-each_way:]]
    whose = " behind each score" if len(groups) > 1 else ""
    return rows, f"Only the {each_way:,} best and {each_way:,} worst rows{whose} are here."


def _groups(table: Table, keys: Sequence[str]) -> list[list[Row]]:
    return list(rows_by(table.rows, *(key for key in keys if key in table.rows[0])).values())
