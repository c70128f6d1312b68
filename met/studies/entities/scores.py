"""Entity scores, and whether recognisers fail where morphology is hard.

An entity is right if its level, first and last token and type all are. The morpho-gap holds the entities that a system
missed although all systems found their target in another form.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from met._util.digest import digest, short, signature
from met.io.morphology.entity_codes import FAULTS
from met.metrics.metric import from_counts, ratio
from met.results import Row
from met.statistics.holm import holm
from met.statistics.significance import leaders
from met.studies.entities.annotations import SPAN, GoldEntities
from met.studies.entities.derivation import Code

SUBSETS = ("found by all", "found by none", "missed by best")
_EXAMPLES_SHOWN = 3


@dataclass(frozen=True)
class Study:
    rows: dict[str, list[Row]]  # by table; those of codes only if the entities have codes
    levels: Sequence[str]
    best: list[str]  # the systems with the top F
    coded: int = 0  # the entities with a code and no fault
    derived: int = 0  # of those codes
    in_any_gap: int = 0


def study(gold: GoldEntities, entities: pl.DataFrame, predictions: Mapping[str, pl.DataFrame]) -> Study:
    """`entities` are the gold's, with or without codes."""
    found = pl.DataFrame({name: _found_by(gold, predicted) for name, predicted in predictions.items()})
    scores = _overall(gold, predictions, found)
    best = [scores[place]["system"] for place in leaders([row["f"] for row in scores])]
    finders, missed = found.sum_horizontal(), found.select(best).sum_horizontal() == 0
    subsets = dict(zip(SUBSETS, (finders == found.width, finders == 0, missed), strict=True))
    rows = {
        "scores": scores,
        "types": _broken_down("type", gold, predictions, found),
        "levels": _broken_down("level", gold, predictions, found),
        "subsets": _subsets(entities, subsets),
        "entities": _entities(entities, found),
    }
    if "code" not in entities.columns:
        return Study(rows, gold.levels, best)
    linked = _with_other_form(entities, subsets["found by all"])
    at_stake = linked["found_as"].is_not_null() & ~subsets["found by all"]
    rows |= {"codes": _codes(entities, subsets), "codes-by-type": _codes_by_type(entities, subsets)}
    rows |= {"complexity": _complexity(entities, found), "faults": _faults(entities, subsets)}
    coded = _counted(entities)
    return Study(
        rows | _gaps(linked, found, at_stake),
        gold.levels,
        best,
        coded.height,
        int(coded["derived"].sum()),
        int(at_stake.sum()),
    )


def _entities(entities: pl.DataFrame, found: pl.DataFrame) -> list[Row]:
    """Every gold entity, with the systems that missed it."""
    missed = (pl.when(~hits).then(pl.lit(hits.name)) for hits in found)
    keys = [key for key in ("entity", "type", "level", "target", "code", "derived", "fault") if key in entities.columns]
    return entities.select("line", *keys, missed_by=pl.concat_str(missed, separator=", ", ignore_nulls=True)).to_dicts()


def _found_by(gold: GoldEntities, predicted: pl.DataFrame) -> pl.Series:
    """Whether the prediction has each gold entity."""
    marked = predicted.with_columns(found=True)
    return gold.entities.join(marked, on=SPAN, how="left", maintain_order="left")["found"].fill_null(False)


def _overall(gold: GoldEntities, predictions: Mapping[str, pl.DataFrame], found: pl.DataFrame) -> list[Row]:
    settings = {"gold": short(digest(gold.entities.select(*SPAN, "entity"))), "levels": "+".join(gold.levels)}
    return [
        _row({"system": name}, gold.entities.height, predicted.height, int(found[name].sum()))
        | {"signature": signature(settings | {"system": short(digest(predicted))})}
        for name, predicted in predictions.items()
    ]


def _broken_down(
    key: str, gold: GoldEntities, predictions: Mapping[str, pl.DataFrame], found: pl.DataFrame
) -> list[Row]:
    """The scores for each `type`, or each `level`."""
    wanted = _counts(gold.entities[key])
    given = {name: _counts(predicted[key]) for name, predicted in predictions.items()}
    right = {name: _counts(gold.entities[key].filter(found[name])) for name in predictions}
    return [
        _row({"system": name, key: value}, wanted.get(value, 0), given[name].get(value, 0), right[name].get(value, 0))
        for value in (gold.levels if key == "level" else sorted(set(wanted).union(*given.values())))
        for name in predictions
        if value in wanted or value in given[name]
    ]


def _row(keys: Row, gold: int, predicted: int, right: int) -> Row:
    return keys | from_counts(right, predicted, gold) | {"gold": gold, "predicted": predicted, "right": right}


def _counts(values: pl.Series) -> dict[str, int]:
    return dict(values.value_counts().iter_rows())


def _subsets(entities: pl.DataFrame, subsets: Mapping[str, pl.Series]) -> list[Row]:
    return [
        {"subset": name, "entities": int(member.sum()), "share": member.mean()}
        | (_coding(entities.filter(member)) if "code" in entities.columns else {})
        for name, member in subsets.items()
    ]


def _coding(entities: pl.DataFrame) -> Row:
    coded, faulty = _counted(entities), entities["fault"].count()
    row: Row = {"faulty": faulty, "uncoded": entities.height - faulty - coded.height, "coded": coded.height}
    row |= {key: int(coded[key].sum()) for key in ("derived", "relevant", "complex")}
    return row | {f"{key}_share": ratio(row[key], coded.height) for key in ("relevant", "complex")}


def _counted(entities: pl.DataFrame) -> pl.DataFrame:
    """The entities that have a code, and no fault in the reference."""
    return entities.filter(pl.col("code").is_not_null(), pl.col("fault").is_null())


def _codes(entities: pl.DataFrame, subsets: Mapping[str, pl.Series]) -> list[Row]:
    """A row for each code, with its count and share in each subset."""
    members = {name.replace(" ", "_"): _counted(entities.filter(member))["code"] for name, member in subsets.items()}
    counts = {key: dict(codes.value_counts().iter_rows()) for key, codes in members.items()}
    rows = []
    for code in sorted(set().union(*counts.values()), key=_order):
        row: Row = {"code": code}
        for key, codes in members.items():
            row |= {key: counts[key].get(code, 0), f"{key}_share": ratio(counts[key].get(code, 0), len(codes))}
        rows.append(row)
    return rows


def _codes_by_type(entities: pl.DataFrame, subsets: Mapping[str, pl.Series]) -> list[Row]:
    """A row for each subset, type and code. The share is of the subset's coded entities of that type."""
    rows: list[Row] = []
    for name, member in subsets.items():
        counts = _counted(entities.filter(member)).group_by("type", "code").agg(entities=pl.len())
        counts = counts.with_columns(share=pl.col("entities") / pl.col("entities").sum().over("type"))
        ordered = sorted(counts.rows(named=True), key=lambda row: (row["type"], _order(row["code"])))
        rows += [{"subset": name} | row for row in ordered]
    return rows


def _order(code: str) -> Code:
    return Code.parse(code) or Code()


def _complexity(entities: pl.DataFrame, found: pl.DataFrame) -> list[Row]:
    """Whether a system's misses are harder than its hits, by Fisher's exact test."""
    counts = entities["code"].is_not_null() & entities["fault"].is_null()
    rows = []
    for key in ("relevant", "complex"):
        tests = [_test(entities[key].filter(counts), hits.filter(counts)) for hits in found]
        corrected = holm([test["p_raw"] for test in tests])
        rows += [
            {"system": name, "property": key} | test | {"p": p}
            for name, test, p in zip(found.columns, tests, corrected, strict=True)
        ]
    return rows


def _test(has_property: pl.Series, hit: pl.Series) -> Row:
    from scipy.stats import fisher_exact

    hits, misses = int(hit.sum()), int((~hit).sum())
    hits_with, misses_with = int((has_property & hit).sum()), int((has_property & ~hit).sum())
    cells = np.array([[misses_with, misses - misses_with], [hits_with, hits - hits_with]])
    return {
        "hits": hits,
        "hits_with": hits_with,
        "hits_share": ratio(hits_with, hits),
        "misses": misses,
        "misses_with": misses_with,
        "misses_share": ratio(misses_with, misses),
        "p_raw": float(fisher_exact(cells, alternative="greater").pvalue) if hits and misses else None,
    }


def _gaps(entities: pl.DataFrame, found: pl.DataFrame, at_stake: pl.Series) -> dict[str, list[Row]]:
    """The gap of each system, and every entity in it."""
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
            {"system": hits.name, "misses": misses, "gap": gap.height, "gap_share": ratio(gap.height, misses)}
            | {"closed": ratio(open_cases - gap.height, open_cases), "examples": ", ".join(shown["entity"])}
        )
        listed += [{"system": hits.name} | case for case in cases.iter_rows(named=True)]
    return {"gap": rows, "gap-examples": listed}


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


def _faults(entities: pl.DataFrame, subsets: Mapping[str, pl.Series]) -> list[Row]:
    """Those of the reference, which the tables of codes leave out."""
    keys = {name.replace(" ", "_"): member for name, member in subsets.items()}
    rows: list[Row] = []
    for fault in FAULTS:
        has_it = entities["fault"].eq_missing(fault)
        total = int(has_it.sum())
        rows.append(
            {"fault": fault, "entities": total, "share": ratio(total, entities.height)}
            | {key: int((has_it & member).sum()) for key, member in keys.items()}
        )
    return rows
