"""The morpho-gap: entities that a system missed although all systems found their target in another form."""

import polars as pl

from met.linguistic.counts import share
from met.tables import Chart, Column, Row, Table

_EXAMPLES_SHOWN = 3
_COLUMNS = (
    Column("system", "system"),
    Column("misses", "misses", "count"),
    Column("gap", "morpho-gap", "count", best="lowest"),
    Column("gap_share", "of misses", "share"),
    Column("closed", "closed", "share", best="highest"),
    Column("examples", "examples"),
)


def gap_tables(entities: pl.DataFrame, found: pl.DataFrame, found_by_all: pl.Series) -> list[Table]:
    """The gap of each system, and every entity in it."""
    entities = _with_other_form(entities, found_by_all)
    at_stake = entities["found_as"].is_not_null() & ~found_by_all
    open_cases = int(at_stake.sum())
    rows: list[Row] = []
    listed: list[Row] = []
    for hits in found:
        gap = entities.filter(at_stake & ~hits)
        forms = gap.group_by("entity", "target", "type", "code", "derived", "found_as", maintain_order=True)
        cases = forms.agg(pl.col("line").first(), count=pl.len()).sort("count", descending=True, maintain_order=True)
        shown = cases.unique("entity", keep="first", maintain_order=True).head(_EXAMPLES_SHOWN)
        misses = int((~hits).sum())
        rows.append(
            {"system": hits.name, "misses": misses, "gap": gap.height, "gap_share": share(gap.height, misses)}
            | {"closed": share(open_cases - gap.height, open_cases), "examples": ", ".join(shown["entity"])}
        )
        listed += [{"system": hits.name} | case for case in cases.iter_rows(named=True)]
    notes = [
        "The gap holds the misses whose target all systems found in another form.",
        f"Closed: of the {open_cases:,} entities in any system's gap, the share that this one found.",
    ]
    chart = Chart("bars", "Entities in the morpho-gap", x="system", y="gap")
    columns = [Column(key, key.replace("_", " ")) for key in ("system", "entity", "target", "type", "code", "found_as")]
    columns += [Column("count", "missed", "count"), Column("line", "first line", "count")]
    return [
        Table("gap", "The morpho-gap", _COLUMNS, rows, notes, charts=[chart]),
        Table("gap-examples", "Entities in the morpho-gap", columns, listed, on_request=True),
    ]


def _with_other_form(entities: pl.DataFrame, found_by_all: pl.Series) -> pl.DataFrame:
    """Add `found_as`: the first other form of the entity's target that all systems found. No target means itself."""
    entities = entities.with_columns(target=pl.coalesce("target", "entity"))
    sound = pl.col("fault").is_null()
    forms = entities.filter(found_by_all, sound).unique(["target", "entity"], keep="first", maintain_order=True)
    first, second = pl.col("entity").first(), pl.col("entity").slice(1, 1).first()
    known = forms.group_by("target").agg(first=first, second=second)
    other = pl.when(pl.col("first") != pl.col("entity")).then("first").otherwise("second")
    joined = entities.join(known, on="target", how="left", maintain_order="left")
    return joined.with_columns(found_as=pl.when(sound).then(other))
