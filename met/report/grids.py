"""A section's rows as the page sets them: with links, a pinned column, values to sort by, and signatures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from met.report.explanation import topics_of
from met.report.tables import Cell, Column, Table, is_undefined, one_line
from met.report.views import Section, View, Views
from met.results import Row

_FAILED = "failed"
_NAMING = ("word", "pair", "docno", "entity", "topic", "system")  # the first that a table shows names its rows
_SIGNED = ("system", "collection", "model", "measure", "metric", "level", "mapping")  # whose a signature is
_LONG = 24  # characters, beyond which text may wrap


@dataclass(frozen=True)
class Entry:
    cell: Cell
    classes: str
    value: str | None  # to sort by, as JavaScript reads numbers
    target: str | None  # the id that it links to


@dataclass(frozen=True)
class Signed:
    """The signatures of a row."""

    whose: str
    signatures: tuple[tuple[str, str], ...]  # each with the column that it is for, if there are several


@dataclass(frozen=True)
class Line:
    entries: list[Entry]
    signed: int | None  # its number in `Grids.signed`
    topics: list[str]  # the ids that its topics link to
    anchors: list[str]  # those of them that it bears


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    pinned: int
    room: list[int]  # for each column's asides and letters, in characters
    lines: list[Line]

    @property
    def is_signed(self) -> bool:
        return any(line.signed is not None for line in self.lines)


@dataclass(frozen=True)
class _Lead:
    """Where a topic's link goes."""

    id: str
    row: Row


class Grids:
    """Those of one page. A signature is set once, however many views have its row."""

    def __init__(self, views: Views) -> None:
        self._views = views
        self.signed: dict[Signed, int] = {}
        self._leads = {whose: lead for view in views for whose, lead in _leads(view).items()}

    def of(self, section: Section, view: View) -> Grid:
        table, rows = section.table, section.rows
        shown = [at for at, column in enumerate(table.columns) if not _goes_without_saying(column, rows, view)]
        columns = [table.columns[at] for at in shown]
        lines = []
        for place, row in zip(section.places, rows, strict=True):
            cells = section.excerpt.cells[place]
            entries = [self._entry(cells[at], table.columns[at], row, table, view) for at in shown]
            leads = [lead for topic in topics_of(row) if (lead := self._leads.get(_whose(table, topic)))]
            anchors = [lead.id for lead in leads if lead.row is row]
            lines.append(Line(entries, self._number(row, table), [lead.id for lead in leads], anchors))
        room = [max(_room(line.entries[at].cell) for line in lines) for at in range(len(columns))]
        return Grid(columns, _naming(columns, rows), room, lines)

    def _entry(self, cell: Cell, column: Column, row: Row, table: Table, view: View) -> Entry:
        value = row.get(column.key)
        if column.kind == "text":
            classes = "text long" if len(cell.text) > _LONG else "text"
            return Entry(cell, classes, None, self._target(column.key, row, table, view))
        if cell.status or value == _FAILED:
            has_failed = _FAILED in (cell.status, value)
            reason = self._reason(column, row, view) if has_failed else None
            return Entry(cell, "failed" if has_failed else "missing", None, reason)
        return Entry(cell, _direction(row, column.aside or column) if cell.significant else "", _sorted_by(value), None)

    def _target(self, key: str, row: Row, table: Table, view: View) -> str | None:
        if key == "topic" and "query" in row:
            lead = self._leads.get(_whose(table, row["topic"]))
            return lead.id if lead else None
        if key in ("system", "against"):
            other = self._views.systems.get(row.get(key, ""))
        else:
            other = (
                self._views.collections.get(row.get("collection", "")) if key in ("collection", "language") else None
            )
        return other.id if other and other is not view else None

    def _reason(self, column: Column, row: Row, view: View) -> str | None:
        """The system's own failure, or else its collection's."""
        collection = column.key.partition(":")[2] or row.get("collection")
        for system in (row.get("system"), None):
            for home in (view, self._views.overview):
                if any((each["collection"], each["system"]) == (collection, system) for each in home.failures):
                    return home.id_of(_FAILED, collection, system)
        return None

    def _number(self, row: Row, table: Table) -> int | None:
        parts = [(key.partition(":")[2], row[key]) for key in row if key.startswith("signature:") and row[key]]
        if whole := row.get("signature"):
            parts.append(("Mean gain" if parts else "", whole))
        if not parts:
            return None
        facts = {**table.about, **(table.scope or {}), **row}
        whose = one_line(", ".join(str(facts[key]) for key in _SIGNED if facts.get(key)))
        return self.signed.setdefault(Signed(whose or table.title, tuple(parts)), len(self.signed))


def _leads(view: View) -> dict[tuple[str, ...], _Lead]:
    """For each explained topic, its first edit. Without one, its first share of the gain, or else its first word."""
    explanations = [section for section in view.sections if "collection" in section.table.about]
    found: dict[tuple[str, ...], _Lead] = {}
    for key in ("edit", "share", "merged"):
        for section in explanations:
            for row in (row for row in section.rows if key in row):
                for topic in topics_of(row):
                    own_id = view.id_of("topic", section.table.about["collection"], topic)
                    found.setdefault(_whose(section.table, topic), _Lead(own_id, row))
    return found


def _whose(table: Table, topic: str) -> tuple[str, ...]:
    return *table.about.values(), topic


def _goes_without_saying(column: Column, rows: Sequence[Row], view: View) -> bool:
    """A view's title names its system or collection, and a button stands for a signature."""
    if column.key == "signature":
        return True
    names_view = column.key == view.kind or (column.key, view.kind) == ("language", "collection")
    return names_view and all(row.get(view.kind) == view.name for row in rows)


def _naming(columns: Sequence[Column], rows: Sequence[Row]) -> int:
    """The place of the column that names a row."""
    texts = {column.key: at for at, column in enumerate(columns) if column.kind == "text"}
    varying = (key for key in texts if any(row.get(key) != rows[0].get(key) for row in rows))
    return next((texts[key] for key in (*_NAMING, *varying) if key in texts), 0)


def _room(cell: Cell) -> int:
    """A mark alone hangs in the margin."""
    if not cell.aside and not cell.letters:
        return 0
    return len(cell.aside + cell.letters) + (2 if cell.aside else 1)


def _direction(row: Row, column: Column) -> str:
    value = row.get(column.key)
    if column.kind not in ("change", "difference") or not isinstance(value, int | float) or is_undefined(value):
        return ""
    return "gain" if value > 0 else "loss"


def _sorted_by(value: object) -> str | None:
    if not isinstance(value, int | float) or is_undefined(value):
        return None
    return f"{value:.10g}" if math.isfinite(value) else "Infinity" if value > 0 else "-Infinity"
