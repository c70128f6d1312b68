"""The study's three subsets of the gold entities, and how the codes are distributed in them."""

from collections.abc import Mapping, Sequence

import polars as pl

from met.linguistic.counts import share
from met.linguistic.entities.codes import Code
from met.tables import Column, Row, Table


def subsets_of(found: pl.DataFrame, best: Sequence[str]) -> dict[str, pl.Series]:
    """Which gold entities each subset holds. `found` has a column for each system; `best` are all with the top F."""
    finders, missed = found.sum_horizontal(), found.select(best).sum_horizontal() == 0
    return {"found by all": finders == found.width, "found by none": finders == 0, "missed by best": missed}


def subset_table(entities: pl.DataFrame, subsets: Mapping[str, pl.Series], best: Sequence[str]) -> Table:
    rows = [{"subset": name, "entities": int(member.sum()), "share": member.mean()} for name, member in subsets.items()]
    columns = [Column("subset", "subset"), Column("entities", "entities", "count"), Column("share", "of gold", "share")]
    tie = f"These tie for the best F: {', '.join(best)}. Missed by best: missed by each of them."
    notes = [tie if len(best) > 1 else f"The best system by F is {best[0]}."]
    if "code" in entities.columns:
        rows = [row | _coding(entities.filter(member)) for row, member in zip(rows, subsets.values(), strict=True)]
        columns += [Column(key, key, "count") for key in ("faulty", "uncoded", "coded", "derived")]
        columns += [Column(f"{key}_share", key, "share") for key in ("relevant", "complex")]
        notes += ["Relevant (above C0D0) and complex (C + D above 0) are shares of the coded entities."]
    return Table("subsets", "Subsets of the gold entities", columns, rows, notes)


def _coding(entities: pl.DataFrame) -> Row:
    coded, faulty = counted(entities), entities["fault"].count()
    row: Row = {"faulty": faulty, "uncoded": entities.height - faulty - coded.height, "coded": coded.height}
    row |= {key: int(coded[key].sum()) for key in ("derived", "relevant", "complex")}
    return row | {f"{key}_share": share(row[key], coded.height) for key in ("relevant", "complex")}


def counted(entities: pl.DataFrame) -> pl.DataFrame:
    """The entities that have a code, and no fault in the reference."""
    return entities.filter(pl.col("code").is_not_null(), pl.col("fault").is_null())


def code_table(entities: pl.DataFrame, subsets: Mapping[str, pl.Series]) -> Table:
    """A row for each code, with its count and share in each subset."""
    members = {name.replace(" ", "_"): counted(entities.filter(member))["code"] for name, member in subsets.items()}
    counts = {key: dict(codes.value_counts().iter_rows()) for key, codes in members.items()}
    rows = []
    for code in sorted(set().union(*counts.values()), key=_order):
        row: Row = {"code": code}
        for key, codes in members.items():
            row |= {key: counts[key].get(code, 0), f"{key}_share": share(counts[key].get(code, 0), len(codes))}
        rows.append(row)
    columns = [Column("code", "code")]
    for name, key in zip(subsets, members, strict=True):
        columns += [Column(key, name, "count"), Column(f"{key}_share", "share", "share")]
    return Table("codes", "Complexity codes", columns, rows, _derived_note(entities))


def code_by_type_table(entities: pl.DataFrame, subsets: Mapping[str, pl.Series]) -> Table:
    """A row for each subset, type and code. The share is of the subset's coded entities of that type."""
    rows: list[Row] = []
    for name, member in subsets.items():
        counts = counted(entities.filter(member)).group_by("type", "code").agg(entities=pl.len())
        counts = counts.with_columns(share=pl.col("entities") / pl.col("entities").sum().over("type"))
        ordered = sorted(counts.rows(named=True), key=lambda row: (row["type"], _order(row["code"])))
        rows += [{"subset": name} | row for row in ordered]
    columns = [Column(key, key) for key in ("subset", "type", "code")]
    columns += [Column("entities", "entities", "count"), Column("share", "of the type", "share")]
    title = "Complexity codes by entity type"
    return Table("codes-by-type", title, columns, rows, _derived_note(entities), on_request=True)


def _order(code: str) -> Code:
    return Code.parse(code) or Code()


def _derived_note(entities: pl.DataFrame) -> list[str]:
    coded = counted(entities)
    derived = int(coded["derived"].sum())
    return [f"{derived:,} of the {coded.height:,} codes are derived, and not reviewed."] if derived else []
