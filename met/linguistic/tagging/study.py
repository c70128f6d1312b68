"""All tables of `met tagging`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from met.linguistic.tag_mapping import TagMapping
from met.linguistic.tagging.alignment import links
from met.linguistic.tagging.cascade import Cascade, cascade_of
from met.linguistic.tagging.mistakes import mistake_tables, uncovered_table
from met.linguistic.tagging.scores import blame_table, score_table
from met.linguistic.tagging.stages import Stage
from met.linguistic.tagging.tagset import Tagset
from met.tables import Column, Table


def study(
    gold: Stage,
    stages: Mapping[str, Stage],
    mappings: Mapping[str | None, TagMapping | None],
    features: Collection[str] | None,
    allow_splits: bool,
) -> list[Table]:
    """Score the stages under each mapping, or as they are written. `features` are those that count; None is all."""
    linked = {name: (stage, links(gold, stage, allow_splits)) for name, stage in stages.items()}
    each = [_tables(cascade_of(gold, linked, Tagset(mapping, features))) for mapping in mappings.values()]
    if None in mappings:
        return each[0]
    return [_side_by_side(tables, list(filter(None, mappings))) for tables in zip(*each, strict=True)]


def _tables(cascade: Cascade) -> list[Table]:
    return [score_table(cascade), blame_table(cascade), *mistake_tables(cascade), uncovered_table(cascade)]


def _side_by_side(tables: Sequence[Table], names: list[str]) -> Table:
    rows = [{"system": None, "mapping": name} | row for name, t in zip(names, tables, strict=True) for row in t.rows]
    if len(tables) == 1:
        return replace(tables[0], rows=rows)
    shared = [line for line in tables[0].notes if all(line in table.notes for table in tables)]
    own = [f"{name}: {line}" for name, t in zip(names, tables, strict=True) for line in t.notes if line not in shared]
    return replace(
        tables[0],
        columns=[Column("mapping", "mapping"), *max((table.columns for table in tables), key=len)],
        rows=rows,
        notes=shared + own,
        groups=["mapping"],
        charts=[replace(chart, colour="mapping") for chart in tables[0].charts if chart.colour is None],
        on_request=all(table.on_request for table in tables),
    )
