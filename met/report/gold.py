"""The tables of scores against gold: all rows for programs, and a table for each metric for people."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from met.metrics.analysis_sets import ANALYSIS_SETS
from met.metrics.levels import LEVELS
from met.metrics.scoring import METRICS
from met.report.gold_findings import gold_findings
from met.report.phrases import counted
from met.report.tables import SCORE_COLUMNS, Chart, Column, Kind, Table, count_columns, text_columns, varying_columns
from met.report.wording import P_COLUMNS, interval_column, interval_note, uncovered_table
from met.results import BASELINE, Results, Row
from met.statistics.significance import SIGNIFICANCE_LEVEL

_GOLD = ("collection", "gold")  # one gold may serve two collections
_GROUPS = (*_GOLD, "level", "metric", "category")
_SYSTEM = Column("system", "System")
_COVERAGE = Column("coverage", "Coverage", "share", detail=1)
_HEADINGS: dict[str, tuple[str, Kind]] = {
    "precision": ("Precision", "share"),
    "recall": ("Recall", "share"),
    "f": ("F-measure", "share"),
    "f_se": ("SE of F", "share"),
    "accuracy": ("Accuracy", "share"),
    "distance": ("Edit distance", "number"),
}
_F_COLUMNS = [Column(key, *_HEADINGS[key], "highest") for key in ("precision", "recall", "f")]
_SPLIT = [
    Column(prefix + column.key, f"{heading} {column.heading[0]}", "share", "highest")
    for prefix, heading in (("non_affix_", "Non-affix"), ("affix_", "Affix"))
    for column in _F_COLUMNS
]
_LEVEL_NAMES = {
    "morphemes": "morpheme",
    "lemma-only": "lemma",
    "features": "lemma and features",
    "lemma-pos": "lemma and part of speech",
}
_FLOORS = {
    BASELINE: "none leaves words as they are",
    "trunc:4": "trunc:4 keeps four code points",
    "one label": "one label gives all words the same analysis",
}
_MOST_ROWS_SHOWN = 20
_GOLDEN = (
    "forms", "analyses", "equal_forms", "equal_analyses", "different_number", "more", "fewer", "different_pos",
    "unanalysed",
)  # fmt: skip


def gold_tables(results: Results, main_name: str = "scores") -> list[Table]:
    """None if nothing was scored against gold."""
    if not (rows := results.gold_rows.get("scores")):
        return []
    whose = _whose(rows)
    columns = [*whose, Column("metric", "Metric"), *_F_COLUMNS, _COVERAGE]
    tables = [Table(main_name, "All scores against gold", columns, rows, groups=_GROUPS, on_request=True, scope={})]
    tested: list[Row] = []
    for name in dict.fromkeys(row["metric"] for row in rows if row["metric"] != ANALYSIS_SETS):
        own = [row for row in rows if row["metric"] == name]
        tables += [_metric_table(name, own), *_details(name, own, results.gold_rows)]
        tested += [row for row in own if row.get("against")] if any(map(_is_scored, own)) else []
    if tested:
        tables.append(_differences(tested, whose))
    if of_sets := [row for row in rows if row["metric"] == ANALYSIS_SETS]:
        tables += _analysis_set_tables(of_sets, results.gold_rows)
    if any(each.training_words is not None for each in results.datasets) and not any(
        each.words_in_both for each in results.datasets
    ):
        tables[1] = replace(tables[1], notes=["No test word is in the training gold.", *tables[1].notes])
    tables[1] = replace(tables[1], findings=gold_findings(results))
    return tables


def _golds(rows: Sequence[Row]) -> int:
    return len({row["collection"] for row in rows})


def _gold_key(rows: Sequence[Row]) -> str:
    """The key that tells the golds apart most readably."""
    return "language" if len({row.get("language") for row in rows} - {None}) == _golds(rows) else "collection"


def _whose(rows: Sequence[Row]) -> list[Column]:
    """The columns that tell the rows apart."""
    keys = ["language"] if any(row.get("language") for row in rows) else []
    if _golds(rows) > 1:
        keys.append(_gold_key(rows))
    return [
        _SYSTEM,
        *(Column(key, key.capitalize()) for key in dict.fromkeys(keys)),
        *varying_columns([row for row in rows if row["metric"] != ANALYSIS_SETS], ["level"]),
    ]


def _is_scored(row: Row) -> bool:
    return any(row[key] is not None for key in METRICS[row["metric"]].figures)


def _figure_columns(name: str) -> list[Column]:
    return [
        Column(key, *_HEADINGS.get(key, (key.upper(), "number")), best) for key, best in METRICS[name].figures.items()
    ]


def _metric_table(name: str, rows: Sequence[Row]) -> Table:
    metric, first = METRICS[name], rows[0]
    title, notes = metric.title, []
    if _golds(rows) == 1:
        title += f" on {PurePath(first['gold']).name}: {counted(first['words'], 'word')}"
        if len({row["level"] for row in rows}) == 1:
            title += f", by {_LEVEL_NAMES.get(first['level'], first['level'])}"
    if "repeats" in metric.options:
        runs = "One run" if first["repeats"] == 1 else f"The mean of {first['repeats']:,} runs, each"
        notes.append(f"{runs} on up to {counted(first['samples'], 'word')}. n/a: there are no pairs to judge.")
        if first["repeats"] > 1:
            notes.append("SE: the noise of sampling pairs from this gold. It is no error bar for other words.")
    if metric.tested == "f" and any(LEVELS[row["level"]].pos and row["level"] != "morphemes" for row in rows):
        notes.append("Features are not morphs: common ones link most words, so read the scores against the floors.")
    if any(map(_is_scored, rows)):
        notes.append(f"Floors: {'; '.join(text for floor, text in _FLOORS.items() if floor in metric.floors)}.")
    columns, panels = _figure_columns(name), [_gold_key(rows), *(each.key for each in varying_columns(rows, ["level"]))]
    if metric.plotted:
        headings = {each.key: each.heading if each.heading.isupper() else each.heading.lower() for each in columns}
        x, y = (headings[key] for key in metric.plotted)
        chart = Chart("scatter", f"{metric.title}: {y} against {x}", *metric.plotted, "system", panels=panels)
    else:
        chart = Chart("bars", metric.title, "system", metric.tested, panels=panels)
    return Table(name, title, [*_whose(rows), *columns, _COVERAGE], rows, notes, _GROUPS, [chart], scope={})


def _details(name: str, rows: Sequence[Row], details: Mapping[str, Sequence[Row]]) -> list[Table]:
    """The split by affix and by category, for a metric that gives one."""
    tables = []
    if "affix_precision" in rows[0]:
        has_affixes = any(row["affix_precision"] is not None or row["affix_recall"] is not None for row in rows)
        title, note = f"{METRICS[name].title}: affixes and other morphemes", "An affix is a label that starts with +."
        tables.append(Table("affixes", title, _whose(rows) + _SPLIT, rows, [note], _GROUPS, on_request=not has_affixes))
    if categories := sorted(
        (row for row in details.get("categories", ()) if row["metric"] == name), key=lambda row: row["category"]
    ):
        columns = [
            Column("category", "Category"),
            *_whose(rows),
            *_figure_columns(name),
            Column("words", "Words", "count"),
        ]
        tables.append(Table("categories", f"{METRICS[name].title} by category", columns, categories, groups=_GROUPS))
    return tables


def _differences(rows: Sequence[Row], whose: Sequence[Column]) -> Table:
    columns = [
        *whose,
        Column("metric", "Metric"),
        Column("against", "Against"),
        Column("difference", "Difference", "difference", marked_by="p"),
        interval_column(),
        *P_COLUMNS,
    ]
    is_bootstrap = any(row.get("interval") == "bootstrap" for row in rows)
    notes = [
        "Differences are in F, from 0 to 1; for lemma in accuracy, and for paice in ERRT, where less is better.",
        f"* p < {SIGNIFICANCE_LEVEL}: two-sided paired randomisation test, with Holm's correction within a metric.",
        "The test swaps words between the systems, those of one lemma together.",
        "CI: the 95% bootstrap interval that these results were stored with."
        if is_bootstrap
        else interval_note("the difference"),
    ]
    advice = ["Run the campaign again for the test's own interval."] if is_bootstrap else []
    return Table("differences", "Differences between systems", columns, rows, notes, advice=advice)


def _analysis_set_tables(rows: Sequence[Row], details: Mapping[str, Sequence[Row]]) -> list[Table]:
    keys, groups = (
        [*varying_columns(rows, ["collection"]), *text_columns(rows, "system", "mapping", "level")],
        ("collection", "mapping", "level"),
    )
    by_pos, repeats, words = (details.get(name, []) for name in ("pos", "superfluous", "words"))
    rare = (key for key in ("tn", "undecided", "superfluous", "set_aside") if any(row[key] for row in rows))
    varying = [key for key in ("mapping", "level") if len({row[key] for row in rows}) > 1]
    charts = (
        [Chart("bars", "F", "system", "f", next(iter(varying), None), panels=["collection"])]
        if len(varying) < 2
        else []
    )
    counts = [*count_columns("tp", "fp", "fn", *rare), Column("words", "words", "count", detail=1)]
    legend = (
        ["The level features compares lemmas with all their tags. lemma-only leaves the tags out."]
        if any(row["level"] == "features" for row in rows)
        else []
    )
    tables = [
        Table(
            ANALYSIS_SETS, "Sets of analyses", [*keys, *SCORE_COLUMNS, *counts], rows, legend, groups, charts, scope={}
        ),
        Table(
            "pos",
            "By part of speech",
            [*keys, Column("pos", "part of speech"), *SCORE_COLUMNS, *count_columns("tp", "fp", "fn")],
            by_pos,
            groups=(*groups, "pos"),
            on_request=len({row["pos"] for row in by_pos}) < 2,
        ),
        Table(
            "golden",
            "Against the golden list",
            [*keys, *count_columns(*_GOLDEN)],
            details.get("golden", []),
            ["Forms are the gold words that the system analysed."],
            advice=["--cell NAME lists the words behind any count."],
        ),
        Table(
            "superfluous",
            "Superfluous analyses",
            text_columns(repeats, "system", "word", "analysis", "repeats"),
            repeats,
            ["Each differs from another only in tag order or letter case, and is not counted false."],
            on_request=not 0 < len(repeats) <= _MOST_ROWS_SHOWN,
        ),
        uncovered_table(details.get("uncovered", [])),
    ]
    if "words" in details:
        columns = [*keys, *text_columns(words, "word", "outcome", "analysis")]
        tables.append(Table("words", "The words behind the count", columns, words))
    return tables
