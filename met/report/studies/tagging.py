"""The tables of `met tagging`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from met.report.phrases import worded
from met.report.tables import SCORE_COLUMNS, Chart, Column, Table
from met.results import Row
from met.studies.tagging.scores import CONFUSIONS_LISTED

_STAGE = Column("system", "stage")


def tagging_tables(rows: Mapping[str, Sequence[Row]]) -> list[Table]:
    tables = [
        _scores(rows["scores"]),
        _errors(rows["errors"]),
        _features(rows["features"]),
        _confusions(rows["confusions"]),
        _uncovered(rows["uncovered"]),
    ]
    return list(map(_by_mapping, tables)) if len({row.get("mapping") for row in rows["scores"]}) > 1 else tables


def _by_mapping(table: Table) -> Table:
    charts = [replace(chart, colour="mapping") for chart in table.charts if chart.colour is None]
    return replace(table, columns=[Column("mapping", "mapping"), *table.columns], groups=["mapping"], charts=charts)


def _scores(rows: Sequence[Row]) -> Table:
    columns = [
        _STAGE, *SCORE_COLUMNS, Column("no_tag", "no tag", "share"), Column("ambiguous", "ambiguous", "share"),
        Column("tags_per_ambiguous", "tags/ambiguous", "number"), Column("tags_per_token", "tags/token", "number"),
        Column("tagset", "tagset", "count", detail=1),
    ]  # fmt: skip
    sizes = {row.get("mapping"): _size(row) for row in rows}
    notes = [f"{name}: {size}" for name, size in sizes.items()] if len(set(sizes.values())) > 1 else [_size(rows[0])]
    chart = Chart("scatter", "Precision and recall of each stage", x="recall", y="precision", colour="system")
    advice = ["--table uncovered lists those tags."] if any(row["set_aside"] for row in rows) else []
    return Table("scores", "Tagging", columns, rows, notes, charts=[chart], scope={}, advice=advice)


def _size(row: Row) -> str:
    size = "{tokens:# token}. The gold has {gold_tagset:# distinct tag}."
    if row["set_aside"]:
        size += " {set_aside:# more is/# more are} set aside for tags that the mapping does not cover."
    return worded(size, **row)


def _errors(rows: Sequence[Row]) -> Table:
    columns = [_STAGE, Column("errors", "errors", "count"), Column("share", "share", "share")]
    notes = ["An error is a token without its right tag after the last stage. The first stage has those never given."]
    if any(row["regained"] for row in rows):
        columns += [Column("lost", "lost", "count"), Column("regained", "regained", "count")]
        notes += ["Some stages give tags that the one before had not, so the files are no strict cascade."]
    chart = Chart("bars", "Share of the errors", x="system", y="share")
    return Table("errors", "Errors by the stage that lost the right tag", columns, rows, notes, charts=[chart])


def _features(rows: Sequence[Row]) -> Table:
    columns = [
        _STAGE, Column("feature", "wrong"), Column("errors", "errors charged", "count"),
        Column("share", "share", "share"), Column("tokens", "all its misses", "count"),
        Column("tokens_share", "share", "share"),
    ]  # fmt: skip
    notes = ["The candidate nearest to the right tag is judged. It can be wrong in several features."]
    chart = Chart("bars", "Errors by feature", x="feature", y="errors", colour="system")
    return Table("features", "Errors by the feature that is wrong", columns, rows, notes, charts=[chart])


def _confusions(rows: Sequence[Row]) -> Table:
    columns = [_STAGE, *(Column(key, key) for key in ("gold", "nearest", "wrong")), Column("tokens", "tokens", "count")]
    columns += [Column("form", "first example"), Column("line", "gold line", "count")]
    title = f"The {CONFUSIONS_LISTED} commonest confusions of each stage"
    return Table("confusions", title, columns, rows, on_request=True)


def _uncovered(rows: Sequence[Row]) -> Table:
    columns = [Column("system", "file"), Column("tag", "tag"), Column("tokens", "tokens", "count")]
    notes = ["Tokens that bear these tags are set aside in all stages."]
    advice = ["Rename or drop the tags in the mapping."]
    title = "Tags that the mapping does not cover"
    return Table(
        "uncovered", title, [*columns, Column("example", "example")], rows, notes, on_request=not rows, advice=advice
    )
