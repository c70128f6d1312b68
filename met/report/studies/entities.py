"""The tables of `met entities`."""

from collections.abc import Sequence
from dataclasses import replace

from met.report.phrases import worded
from met.report.tables import SCORE_COLUMNS, Chart, Column, Table, count_columns, text_columns
from met.results import Row
from met.studies.entities.scores import SUBSETS, Study

_SYSTEM = Column("system", "system")
_SCORES = [*SCORE_COLUMNS, *count_columns("gold", "predicted", "right")]
_OF_GOLD = [Column("entities", "entities", "count"), Column("share", "of gold", "share")]
_COMPLEXITY = (
    _SYSTEM,
    Column("property", "property"),
    Column("hits", "hits", "count"),
    Column("hits_share", "with it", "share"),
    Column("misses", "misses", "count"),
    Column("misses_share", "with it", "share", marked_by="p"),
    Column("p", "p", "p"),
)
_GAP = (
    _SYSTEM,
    Column("misses", "misses", "count"),
    Column("gap", "morpho-gap", "count", best="lowest"),
    Column("gap_share", "of misses", "share"),
    Column("closed", "closed", "share", best="highest"),
    Column("examples", "examples"),
)


def entity_tables(study: Study) -> list[Table]:
    rows, title = study.rows, f"Entities, {' and '.join(study.levels)} level"
    keys = [key for key in rows["entities"][0] if key != "line"]
    listing = [Column("line", "line", "count"), *(Column(key, key.replace("_", " ")) for key in keys)]
    return [
        Table("scores", title, [_SYSTEM, *_SCORES], rows["scores"], scope={}),
        *(_broken_down(key, rows[f"{key}s"]) for key in (("type", "level") if len(study.levels) > 1 else ("type",))),
        _subsets(study),
        *(_of_codes(study) if "codes" in rows else ()),
        Table("entities", "Gold entities", listing, rows["entities"], on_request=True),
    ]


def _broken_down(key: str, rows: Sequence[Row]) -> Table:
    chart = Chart("bars", f"F by {key}", x=key, y="f", colour="system")
    return Table(f"{key}s", f"By {key}", [Column(key, key), _SYSTEM, *_SCORES], rows, groups=[key], charts=[chart])


def _subsets(study: Study) -> Table:
    columns = [Column("subset", "subset"), *_OF_GOLD]
    tie = f"These tie for the best F: {', '.join(study.best)}. Missed by best: missed by each of them."
    notes = [tie if len(study.best) > 1 else f"The best system by F is {study.best[0]}."]
    if "codes" in study.rows:
        columns += [replace(each, detail=1) for each in count_columns("faulty", "uncoded")] + count_columns(
            "coded", "derived"
        )
        columns += [Column(f"{key}_share", key, "share") for key in ("relevant", "complex")]
        notes += ["Relevant (above C0D0) and complex (C + D above 0) are shares of the coded entities."]
    return Table("subsets", "Subsets of the gold entities", columns, study.rows["subsets"], notes)


def _of_codes(study: Study) -> list[Table]:
    rows, subsets = study.rows, count_columns(*(name.replace(" ", "_") for name in SUBSETS))
    unreviewed = "{count:,} of the {total:# code} {count:is/are} derived, and not reviewed."
    derived = [worded(unreviewed, count=study.derived, total=study.coded)] if study.derived else []
    closed = "Closed: of the {count:entity/# entities} in any system's gap, the share that this one found."
    by_subset = [column for each in subsets for column in (each, Column(f"{each.key}_share", "share", "share"))]
    by_type = [
        *text_columns([], "subset", "type", "code"),
        *count_columns("entities"),
        Column("share", "of the type", "share"),
    ]
    in_gap = text_columns([], "system", "entity", "target", "type", "code", "found_as")
    in_gap += [Column("count", "missed", "count"), Column("line", "first line", "count")]
    return [
        Table("codes", "Complexity codes", [Column("code", "code"), *by_subset], rows["codes"], derived),
        Table(
            "codes-by-type", "Complexity codes by entity type", by_type, rows["codes-by-type"], derived, on_request=True
        ),
        Table(
            "complexity",
            "Are misses more complex than hits?",
            _COMPLEXITY,
            rows["complexity"],
            ["p: Fisher's exact test, one-sided, of a higher share among misses; Holm's correction over the systems."],
            charts=[
                Chart("bars", "Share of the misses that are relevant or complex", "system", "misses_share", "property")
            ],
        ),
        Table(
            "gap",
            "The morpho-gap",
            _GAP,
            rows["gap"],
            [
                "The gap holds the misses whose target all systems found in another form.",
                worded(closed, count=study.in_any_gap),
            ],
            charts=[Chart("bars", "Entities in the morpho-gap", x="system", y="gap")],
        ),
        Table("gap-examples", "Entities in the morpho-gap", in_gap, rows["gap-examples"], on_request=True),
        Table(
            "faults",
            "Faults in the reference",
            [Column("fault", "fault"), *_OF_GOLD, *subsets],
            rows["faults"],
            ["These entities count in precision, recall and F, but not among the codes or in the morpho-gap."],
            on_request=not any(row["entities"] for row in rows["faults"]),
        ),
    ]
