"""All tables of `met entities`."""

from collections.abc import Mapping

import polars as pl

from met.linguistic.entities.annotations import Gold
from met.linguistic.entities.complexity import complexity_table
from met.linguistic.entities.faults import fault_table
from met.linguistic.entities.gap import gap_tables
from met.linguistic.entities.scores import breakdown_table, found_by, overall_table
from met.linguistic.entities.subsets import code_by_type_table, code_table, subset_table, subsets_of
from met.statistics.ranks import leaders
from met.tables import Column, Table

NEED_CODES = ("codes", "codes-by-type", "complexity", "gap", "gap-examples", "faults")


def study(gold: Gold, entities: pl.DataFrame, predictions: Mapping[str, pl.DataFrame]) -> list[Table]:
    """`entities` are the gold's, with or without codes."""
    found = pl.DataFrame({name: found_by(gold, predicted) for name, predicted in predictions.items()})
    tables = [overall_table(gold, predictions, found), breakdown_table("type", gold, predictions, found)]
    if len(gold.levels) > 1:
        tables.append(breakdown_table("level", gold, predictions, found))
    best = [tables[0].rows[place]["system"] for place in leaders([row["f"] for row in tables[0].rows])]
    subsets = subsets_of(found, best)
    tables.append(subset_table(entities, subsets, best))
    if "code" in entities.columns:
        tables += [code_table(entities, subsets), code_by_type_table(entities, subsets)]
        tables += [complexity_table(entities, found), *gap_tables(entities, found, subsets["found by all"])]
        tables.append(fault_table(entities, subsets))
    return [*tables, _entity_table(entities, found)]


def _entity_table(entities: pl.DataFrame, found: pl.DataFrame) -> Table:
    """Every gold entity, with the systems that missed it."""
    missed = (pl.when(~hits).then(pl.lit(hits.name)) for hits in found)
    keys = [key for key in ("entity", "type", "level", "target", "code", "derived", "fault") if key in entities.columns]
    rows = entities.select("line", *keys, missed_by=pl.concat_str(missed, separator=", ", ignore_nulls=True))
    columns = [Column("line", "line", "count"), *(Column(key, key) for key in keys), Column("missed_by", "missed by")]
    return Table("entities", "Gold entities", columns, rows.rows(named=True), on_request=True)
