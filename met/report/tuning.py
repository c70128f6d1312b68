"""The tables of `met tune`."""

import math
from collections.abc import Sequence

from met.analysers.spec import UNNAMED, Grid
from met.report.phrases import listed
from met.report.tables import Chart, Column, Table
from met.report.wording import TEST_NAMES, reference_name, score_name
from met.results import Results, Row
from met.statistics.comparisons import FAMILY
from met.statistics.paired import DEFAULT_TEST
from met.statistics.tuning import Tuning


def tuning_tables(results: Results, tuning: Tuning, grid: Grid) -> list[Table]:
    row = tuning.tuned | {"tied": listed(tuning.best) if len(tuning.best) > 1 else None}
    name, scope = score_name([row]), {key: row[key] for key in FAMILY}
    return [
        _tuned(row, results.datasets[0].stop_list),
        _curve(tuning.curve, grid, name, scope),
        _folds(tuning.folds, name),
    ]


def _tuned(row: Row, stop_list: str) -> Table:
    name = score_name([row])
    columns = [
        Column("system", "System"),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", f"Cross-validated {name}", "score", is_headline=True),
        Column("change", "% improvement", "change", marked_by="p"),
        Column("p", "p", "p"),
        Column("tied", "Tied on all topics") if row["tied"] else Column("best", "Best on all topics"),
    ]
    choice = "any of the tied settings" if row["tied"] else row["best"]
    advice = [f"Report the cross-validated score. Use {choice} on new topics."]
    notes = [
        f"Each of {row['folds']} folds of the {row['topics']:,} topics has the setting that the others chose.",
        f"p: {TEST_NAMES[DEFAULT_TEST]} against {reference_name([row])}. Stop list: {stop_list}.",
    ]
    return Table(
        "tuned",
        f"{row['collection']}: tuning ({row['model']}, {row['measure']})",
        columns,
        [row],
        notes,
        scope={},
        advice=advice,
    )


def _curve(settings: Sequence[Row], grid: Grid, name: str, scope: Row) -> Table:
    """The longest list of numbers runs along the chart's axis, and the other lists tell its lines apart."""
    lists = [_numbers(list(values)) for values in zip(*grid.points, strict=True)]
    axis = max(range(len(lists)), key=lambda at: (isinstance(lists[at][0], float), len(set(lists[at]))))
    others = [
        ", ".join(
            f"{key}={value}" if key != UNNAMED else value
            for at, (key, value) in enumerate(zip(grid.axes, point, strict=True))
            if at != axis
        )
        for point in grid.points
    ]
    rows = [
        {"system": None, "value": value, "others": other or None} | row
        for value, other, row in zip(lists[axis], others, settings, strict=True)
    ]
    columns = [
        Column("system", "Setting"),
        Column("value", grid.axes[axis].capitalize(), "number", detail=1),
        Column("score", name, "score"),
        Column("change", "% improvement", "change"),
        Column("chosen", "Folds that chose it", "count"),
    ]
    chart = Chart(
        "line",
        f"{name} on all topics, by {grid.axes[axis]}",
        "value",
        "score",
        "others" if len(grid.axes) > 1 else None,
    )
    note = "The highest of these is optimistic, as it is picked on the topics that score it."
    return Table("curve", "Every setting on all topics", columns, rows, [note], charts=[chart], scope=scope)


def _numbers(values: list[str]) -> list[float] | list[str]:
    try:
        numbers = list(map(float, values))
    except ValueError:
        return values
    return numbers if all(map(math.isfinite, numbers)) else values


def _folds(rows: Sequence[Row], name: str) -> Table:
    columns = [
        Column("fold", "Fold", "count"),
        Column("topics", "Topics", "count"),
        Column("system", "Chosen by the other folds"),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", name, "score"),
    ]
    return Table("folds", "Each fold's held-out topics", columns, rows, on_request=True)
