"""The tally of faults in the reference, which the tables of codes leave out."""

from collections.abc import Mapping

import polars as pl

from met.formats.entity_codes import FAULTS
from met.linguistic.counts import share
from met.tables import Column, Row, Table


def fault_table(entities: pl.DataFrame, subsets: Mapping[str, pl.Series]) -> Table:
    keys = {name.replace(" ", "_"): member for name, member in subsets.items()}
    rows: list[Row] = []
    for fault in FAULTS:
        has_it = entities["fault"].eq_missing(fault)
        total = int(has_it.sum())
        rows.append(
            {"fault": fault, "entities": total, "share": share(total, entities.height)}
            | {key: int((has_it & member).sum()) for key, member in keys.items()}
        )
    columns = [Column("fault", "fault"), Column("entities", "entities", "count"), Column("share", "of gold", "share")]
    columns += [Column(key, name, "count") for key, name in zip(keys, subsets, strict=True)]
    notes = ["These entities count in precision, recall and F, but not among the codes or in the morpho-gap."]
    return Table("faults", "Faults in the reference", columns, rows, notes, on_request=not entities["fault"].count())
