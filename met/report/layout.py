"""A table as the user wants it: its columns, digits, order, caption and label."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pydantic import ValidationError

from met.errors import MetError, unknown
from met.options import refusal
from met.report.layout_options import EVERY_COLUMN, Layout
from met.report.numbers import Kind, natural_order
from met.report.tables import Column, FrameRows, Output, Table, is_undefined
from met.results import Row
from met.statistics.comparisons import grouped

# Of keys that rows hold though no column shows them. In `p:hi`, what follows the colon does not matter.
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("p", "p_raw"), "p"),
    **dict.fromkeys(("score", "baseline", "detectable"), "score"),
    **dict.fromkeys(("difference", "shift"), "difference"),
    **dict.fromkeys(("change", "mean_change"), "change"),
    **dict.fromkeys(("coverage", "topic_coverage", "query_coverage", "changed"), "share"),
}


def laid_out(table: Table, **keywords: Any) -> Table:
    """Takes the keywords of `Layout`."""
    if strays := keywords.keys() - Layout.model_fields.keys():
        raise TypeError(str(unknown("keyword", min(strays), Layout.model_fields)))
    try:
        layout = Layout(**Layout.keys_for(keywords))
    except ValidationError as invalid:
        raise refusal(invalid) from invalid
    return _laid_out(table, layout)


def output_laid_out(output: Output, layout: Layout, leading: Table) -> Output:
    """The leading table takes the whole layout, those like it the columns and order, and all the digits."""

    def own(table: Table) -> Layout:
        if table.name == leading.name:
            return layout
        if _is_like(table, leading, layout):
            return layout.model_copy(update={"caption": None, "label": None})
        return Layout(digits=layout.digits)

    return replace(output, tables=[_laid_out(table, own(table)) for table in output.tables])


def _is_like(table: Table, leading: Table, layout: Layout) -> bool:
    """Whether it has the same labels for its rows, and shows each column that is named."""
    if _wants_all(layout) and not (layout.sort or layout.reverse):
        return True
    own, theirs = ([each.key for each in one.columns if each.kind == "text"] for one in (table, leading))
    shown = {name.lower() for column in table.columns for name in (column.key, column.heading)}
    named = [*_names(leading, layout), *filter(None, [layout.sort])]
    return own == theirs and all(name.lower() in shown for name in named)


def _laid_out(table: Table, layout: Layout) -> Table:
    table = replace(table, title=layout.caption or table.title, label=layout.label or table.label)
    if not table.columns:
        return table
    if layout.sort or layout.reverse:
        table = replace(table, rows=_ordered(table, layout))
    if names := _names(table, layout):
        table = _narrowed(table, names)
    if layout.columns:
        table = replace(table, columns=[replace(column, detail=0, shrinks=False) for column in table.columns])
    return replace(table, digits=layout.digits or table.digits)


def _wants_all(layout: Layout) -> bool:
    return [each.strip().lower() for each in layout.columns] == [EVERY_COLUMN]


def _names(table: Table, layout: Layout) -> list[str]:
    """Commas part them, unless the whole is a heading."""
    if _wants_all(layout):
        return []
    headings = {column.heading for column in table.columns}
    parts = (part for each in layout.columns for part in ([each] if each in headings else each.split(",")))
    return [part.strip() for part in parts if part.strip()]


def _narrowed(table: Table, names: Sequence[str]) -> Table:
    """The rows keep every key, which marks and signatures need. A heading stands for all that its cells show."""
    columns, keys, known = list[Column](), list[str](), table.keys
    for name in names:
        columns.append(column := _column(table, name))
        shown = (column.key, column.up_to, column.aside.key if column.aside else None)
        keys += [name] if name in known else filter(None, shown)
    narrowed = table.showing(list(dict.fromkeys(columns)))
    return replace(
        narrowed, columns=_with_named_intervals(narrowed.columns, table), chosen_keys=list(dict.fromkeys(keys))
    )


def _with_named_intervals(chosen: Sequence[Column], table: Table) -> list[Column]:
    """An interval that no longer follows its figure says what it is of."""
    figures = {interval: figure for figure, interval in pairwise(table.columns) if interval.up_to}
    return [
        column
        if figures.get(column, before) == before
        else replace(column, heading=f"{column.heading} of {figures[column].heading.lower()}")
        for before, column in zip([None, *chosen], chosen, strict=False)
    ]


def _column(table: Table, name: str) -> Column:
    """By its key, or else by its heading, its collection or its key in any letter case."""
    by_key = {key: _plain_column(table, key) for key in table.keys}
    for column in table.columns:
        by_key[column.key] = column
        if column.up_to:
            by_key[column.up_to] = column
        if column.aside:
            by_key[column.aside.key] = replace(column.aside, heading=f"{column.heading} {column.aside.heading}".strip())
    by_name = by_key | {column.heading: column for column in reversed(table.columns) if column.heading not in by_key}
    by_name = {each.key.partition(":")[2]: each for each in reversed(table.columns) if ":" in each.key} | by_name
    in_any_case = {each.lower(): column for each, column in by_name.items()}
    if found := by_name.get(name) or in_any_case.get(name.strip().lower()):
        return found
    headings = [column.heading for column in table.columns if column.heading.lower() not in by_key]
    raise MetError(f"the table {table.name} has an {unknown('column', name, [*headings, *by_key])}")


def _plain_column(table: Table, key: str) -> Column:
    value = next((row[key] for row in table.rows if not is_undefined(row.get(key))), None)
    by_type: dict[type, Kind] = {int: "count", float: "number"}
    kind = _KINDS.get(key.partition(":")[0]) or by_type.get(type(value), "text")
    return Column(key, key.replace("_", " "), kind)


def _ordered(table: Table, layout: Layout) -> Sequence[Row]:
    """Figures are ordered only among the rows that can be compared. Rows without a value come last."""
    rows = table.rows
    if not layout.sort:
        return FrameRows(rows.frame.reverse()) if isinstance(rows, FrameRows) else list(reversed(rows))
    column = _column(table, layout.sort)
    key, is_text = layout.sort if layout.sort == column.up_to else column.key, column.kind == "text"
    falls = (column.kind not in ("text", "p") and column.best != "lowest") != layout.reverse
    if isinstance(rows, FrameRows):
        return FrameRows(rows.frame.sort(key, descending=falls, nulls_last=True, maintain_order=True))

    def has_value(row: Row) -> bool:
        return not is_undefined(row.get(key)) and (is_text or not isinstance(row[key], str))

    groups = grouped(rows, lambda row: () if is_text else tuple(map(row.get, table.groups)))
    ordered: list[Row] = []
    for own in groups.values():
        ordered += sorted(
            filter(has_value, own), key=lambda row: natural_order(str(row[key])) if is_text else row[key], reverse=falls
        )
        ordered += (row for row in own if not has_value(row))
    return ordered
