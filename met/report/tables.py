"""Tables: rows with the headings and notes that people need. Each output format and the report draw these."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from met.diagnostics import Diagnostic
from met.errors import one_of
from met.report.numbers import USUAL_DIGITS, bound_text, number_text
from met.report.numbers import Kind as Kind
from met.results import Row
from met.statistics.significance import is_significant, leaders

if TYPE_CHECKING:
    import pandas as pd

UNDEFINED = "n/a"


@dataclass(frozen=True)
class Column:
    """How people see one key of the rows."""

    key: str
    heading: str
    kind: Kind = "text"
    best: Literal["highest", "lowest"] | None = None  # which value is set in bold, unless it is tied
    marked_by: str | None = None  # the key of a p-value; the cell gets a mark where it is below 0.05
    shrinks: bool = False  # the terminal cuts its text to keep the table's lines short
    undefined: str = UNDEFINED  # in place of a number that is undefined
    detail: int = 0  # where room is short, the columns with the highest go first. Those with 0 stay
    is_headline: bool = False  # every value is set in bold
    up_to: str | None = None  # the key of the upper end, which makes the cell an interval
    aside: Column | None = None  # follows in brackets, as a gain does its score. It has the mark
    letters_by: str | None = None  # the key of the letters of the row's groups
    status_by: str | None = None  # the key of a word that says why there is no value, such as `failed`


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
    excerpt_by: str | None = (
        None  # if the report must cut the table, it keeps the rows where this is highest and lowest
    )
    opens_report: bool = False  # comes first in the HTML report, though it is not the main table
    # Set for rows of scores, which then get `warnings`: what all of them are about, beyond their own keys.
    scope: Row | None = None
    attrs: Row = field(default_factory=dict)  # of its pandas frame
    advice: Sequence[str] = ()  # follows the notes, except in print: what to do next, and how to read the table
    about: Row = field(default_factory=dict)  # the `collection` or `system` that the whole table is about
    caveats: Sequence[str] = ()  # what a score must not be printed without. LaTeX has them even if `notes` do not
    # What `layout.laid_out` sets.
    digits: int = USUAL_DIGITS
    label: str | None = None
    chosen_keys: Sequence[str] = ()  # the only ones that JSON, TSV and frames carry

    @property
    def keys(self) -> list[str]:
        if self.chosen_keys:
            return list(self.chosen_keys)
        if isinstance(self.rows, FrameRows):
            return self.rows.frame.columns
        found = dict.fromkeys(key for row in self.rows for key in row)
        return list(found) or [column.key for column in self.columns]

    def showing(self, columns: Sequence[Column]) -> Table:
        """A note that begins with a heading, as `CI: …` does for `95% CI`, goes with its column."""

        def explains(note: str, among: Sequence[Column]) -> bool:
            subject = note.partition(": ")[0]
            return any(f" {each.heading}".endswith(f" {subject}") for each in among if each.kind != "p")

        notes = [note for note in self.notes if explains(note, columns) or not explains(note, self.columns)]
        return replace(self, columns=columns, notes=notes)

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        if isinstance(self.rows, FrameRows):
            frame = self.rows.frame.select(self.keys).to_pandas()
        else:
            frame = pd.DataFrame(list(self.rows), columns=self.keys)
        frame.attrs = dict(self.attrs.items())
        return frame


@dataclass(frozen=True)
class FrameRows(Sequence[Row]):
    """Rows for a table of millions, which stay in a polars frame until someone reads them."""

    frame: pl.DataFrame

    def __len__(self) -> int:
        return self.frame.height

    def __getitem__(self, at: Any) -> Any:
        return self.frame[at].to_dicts() if isinstance(at, slice) else self.frame.row(at, named=True)

    def __iter__(self) -> Iterator[Row]:
        return self.frame.iter_rows(named=True)


@dataclass(frozen=True)
class Output:
    """What a command shows. The first table is the main one."""

    tables: Sequence[Table]
    title: str = ""  # of the report
    picked: str | None = None  # the table that the user asked for
    diagnostics: Sequence[Diagnostic] = ()
    failures: Sequence[str] = ()  # printed after the tables; the exit status is then 2
    losses: Sequence[str] = ()  # those beyond --max-loss; the exit status is then 1
    closing: Sequence[str] = ()  # the last lines on standard error
    is_of_a_config: bool = False  # advice then names its keys, and not options
    # The diagnostics in words, which `messages.annotated` fills in. Footnotes also stand under their tables.
    notes: Sequence[str] = ()
    footnotes: Sequence[str] = ()
    advice: Mapping[str, str] = field(default_factory=dict)  # on each footnote that has some

    def table(self, name: str) -> Table:
        by_name = {table.name: table for table in self.tables}
        return by_name[name if name in by_name else one_of("table", name, by_name)]

    def picking(self, name: str | None) -> Output:
        return replace(self, picked=self.main.name if name is None else self.table(name).name)

    def drawn(self, name: str | None) -> Table:
        """The table with this name, or else the leading one that has charts."""
        charted = sorted((table for table in self.tables if table.charts), key=lambda table: not table.opens_report)
        return self.table(name) if name else next(iter(charted), self.main)

    @property
    def main(self) -> Table:
        return self.tables[0] if self.picked is None else self.table(self.picked)

    @property
    def wanted(self) -> list[Table]:
        """The tables that people get."""
        return [self.main] if self.picked else [table for table in self.tables if not table.on_request]

    @property
    def shown(self) -> list[Table]:
        return self.once(self.wanted)

    def advised(self, footnote: str) -> str:
        """With its advice, for where it stands under no table."""
        return f"{footnote} {self.advice[footnote]}" if footnote in self.advice else footnote

    def once(self, tables: Sequence[Table]) -> list[Table]:
        """With each footnote, and the advice on it, only under the first of them that has it."""
        said: set[str] = set()
        single = {*self.footnotes, *self.advice.values()}
        found = []
        for table in tables:
            notes, advice = ([each for each in own if each not in said] for own in (table.notes, table.advice))
            found.append(replace(table, notes=notes, advice=advice))
            said.update(single.intersection([*notes, *advice]))
        return found


SCORE_COLUMNS = (
    Column("precision", "P", "score", best="highest"),
    Column("recall", "R", "score", best="highest"),
    Column("f", "F", "score", best="highest"),
)


def plain_table(name: str, title: str, rows: Sequence[Row], notes: Sequence[str] = ()) -> Table:
    """With a column for each key."""
    kinds = {key: isinstance(value, int) for key, value in rows[0].items()} if len(rows) else {}
    columns = [
        Column(key, key.replace("_", " ").capitalize(), "count" if is_count else "text")
        for key, is_count in kinds.items()
    ]
    return Table(name, title, columns, rows, notes)


def count_columns(*keys: str) -> list[Column]:
    return [Column(key, key.upper() if len(key) == 2 else key.replace("_", " "), "count") for key in keys]


def text_columns(rows: Sequence[Row], *keys: str) -> list[Column]:
    """Columns for those of the keys that some row has a value for."""
    return [Column(key, key.replace("_", " ")) for key in keys if not rows or any(row[key] for row in rows)]


def varying_columns(rows: Sequence[Row], keys: Sequence[str]) -> list[Column]:
    """A column for each key that tells rows apart."""
    return [Column(key, key.capitalize()) for key in keys if len({row.get(key) for row in rows}) > 1]


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    significant: bool = False
    aside: str = ""
    letters: str = ""
    status: str | None = None  # if the text is that, in place of a value


def one_line(text: str) -> str:
    """Text without line breaks, tabs, terminal control codes or what XML and UTF-8 cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+", " ", text)


def is_undefined(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def cell_text(row: Row, column: Column, digits: int = USUAL_DIGITS) -> str:
    """A key that the row lacks gives an empty cell; an undefined number gives n/a."""
    value = row.get(column.key, "")
    if column.up_to and not all(map(is_undefined, ends := (value, row.get(column.up_to, math.nan)))) and value != "":
        low, high = (None if is_undefined(end) else number_text(end, column.kind, digits) for end in ends)
        return f"[{low or '-∞'}, {high or '+∞'}]"
    if is_undefined(value):
        return _status(row, column) or ("" if column.kind == "text" else column.undefined)
    if column.kind == "p" and row.get(f"{column.key}_is_bound"):
        return bound_text(value, digits)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return one_line("; ".join(map(str, value)))
    if isinstance(value, str) or (column.kind == "text" and not isinstance(value, float)):
        return one_line(str(value))
    return number_text(value, column.kind, digits)


def _status(row: Row, column: Column) -> str | None:
    return row.get(column.status_by) if column.status_by and is_undefined(row.get(column.key)) else None


def cells(table: Table) -> list[list[Cell]]:
    by_column = [column_cells(table, column) for column in table.columns]
    return [list(row) for row in zip(*by_column, strict=True)]


def column_cells(table: Table, column: Column) -> list[Cell]:
    winners = _winners(table, column) if column.best else set()
    aside, marked_by = column.aside, (column.aside or column).marked_by
    return [
        Cell(
            cell_text(row, column, table.digits),
            best=column.is_headline or place in winners,
            significant=marked_by is not None and is_significant(row.get(marked_by)) and not _status(row, column),
            aside=cell_text(row, aside, table.digits) if aside and not is_undefined(row.get(aside.key)) else "",
            letters=(row.get(column.letters_by) or "") if column.letters_by else "",
            status=_status(row, column),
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
