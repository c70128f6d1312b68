"""Entity precision, recall and F: an entity is right if its level, first and last token and type all are."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from met._util.digest import digest, short, signature
from met.io.morphology.entity_codes import FAULTS
from met.metrics.counts import SCORE_COLUMNS, scores, share
from met.report.tables import Chart, Column, Row, Table
from met.statistics.holm import holm
from met.statistics.significance import leaders
from met.studies.entities.annotations import SPAN, Gold
from met.studies.entities.derivation import Code

NEED_CODES = ("codes", "codes-by-type", "complexity", "gap", "gap-examples", "faults")

_COUNTS = (
    Column("gold", "gold", "count"),
    Column("predicted", "predicted", "count"),
    Column("right", "right", "count"),
)

_COLUMNS = (
    Column("system", "system"),
    Column("property", "property"),
    Column("hits", "hits", "count"),
    Column("hits_share", "with it", "share"),
    Column("misses", "misses", "count"),
    Column("misses_share", "with it", "share", marked_by="p"),
    Column("p", "p", "p"),
)

_EXAMPLES_SHOWN = 3
_GAP_COLUMNS = (
    Column("system", "system"),
    Column("misses", "misses", "count"),
    Column("gap", "morpho-gap", "count", best="lowest"),
    Column("gap_share", "of misses", "share"),
    Column("closed", "closed", "share", best="highest"),
    Column("examples", "examples"),
)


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


def found_by(gold: Gold, predicted: pl.DataFrame) -> pl.Series:
    """Whether the prediction has each gold entity."""
    marked = predicted.with_columns(found=True)
    return gold.entities.join(marked, on=SPAN, how="left", maintain_order="left")["found"].fill_null(False)


def overall_table(gold: Gold, predictions: Mapping[str, pl.DataFrame], found: pl.DataFrame) -> Table:
    settings = {"gold": short(digest(gold.entities.select(*SPAN, "entity"))), "levels": "+".join(gold.levels)}
    rows = [
        _row({"system": name}, gold.entities.height, predicted.height, int(found[name].sum()))
        | {"signature": signature(settings | {"system": short(digest(predicted))})}
        for name, predicted in predictions.items()
    ]
    title = f"Entities, {' and '.join(gold.levels)} level"
    return Table("scores", title, [Column("system", "system"), *SCORE_COLUMNS, *_COUNTS], rows)


def breakdown_table(key: str, gold: Gold, predictions: Mapping[str, pl.DataFrame], found: pl.DataFrame) -> Table:
    """The scores for each `type`, or each `level`."""
    wanted = _counts(gold.entities[key])
    given = {name: _counts(predicted[key]) for name, predicted in predictions.items()}
    right = {name: _counts(gold.entities[key].filter(found[name])) for name in predictions}
    rows = [
        _row({"system": name, key: value}, wanted.get(value, 0), given[name].get(value, 0), right[name].get(value, 0))
        for value in (gold.levels if key == "level" else sorted(set(wanted).union(*given.values())))
        for name in predictions
        if value in wanted or value in given[name]
    ]
    columns = [Column(key, key), Column("system", "system"), *SCORE_COLUMNS, *_COUNTS]
    chart = Chart("bars", f"F by {key}", x=key, y="f", colour="system")
    return Table(f"{key}s", f"By {key}", columns, rows, groups=[key], charts=[chart])


def _row(keys: Row, gold: int, predicted: int, right: int) -> Row:
    return keys | scores(right, predicted, gold) | {"gold": gold, "predicted": predicted, "right": right}


def _counts(values: pl.Series) -> dict[str, int]:
    return dict(values.value_counts().iter_rows())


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


def complexity_table(entities: pl.DataFrame, found: pl.DataFrame) -> Table:
    counts = entities["code"].is_not_null() & entities["fault"].is_null()
    rows = []
    for key in ("relevant", "complex"):
        tests = [_test(entities[key].filter(counts), hits.filter(counts)) for hits in found]
        corrected = holm([test["p_raw"] for test in tests])
        rows += [
            {"system": name, "property": key} | test | {"p": p}
            for name, test, p in zip(found.columns, tests, corrected, strict=True)
        ]
    notes = ["p: Fisher's exact test, one-sided, of a higher share among misses; Holm's correction over the systems."]
    chart = Chart("bars", "Share of the misses that are relevant or complex", "system", "misses_share", "property")
    return Table("complexity", "Are misses more complex than hits?", _COLUMNS, rows, notes, charts=[chart])


def _test(has_property: pl.Series, hit: pl.Series) -> Row:
    from scipy.stats import fisher_exact

    hits, misses = int(hit.sum()), int((~hit).sum())
    hits_with, misses_with = int((has_property & hit).sum()), int((has_property & ~hit).sum())
    cells = np.array([[misses_with, misses - misses_with], [hits_with, hits - hits_with]])
    return {
        "hits": hits,
        "hits_with": hits_with,
        "hits_share": share(hits_with, hits),
        "misses": misses,
        "misses_with": misses_with,
        "misses_share": share(misses_with, misses),
        "p_raw": float(fisher_exact(cells, alternative="greater").pvalue) if hits and misses else None,
    }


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
        Table("gap", "The morpho-gap", _GAP_COLUMNS, rows, notes, charts=[chart]),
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
