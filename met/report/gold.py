"""The scores of `score_gold` as tables: all rows for programs, and a table for each metric for people."""

from collections.abc import Sequence

from met.metrics.catalogue import DISTANCE, F_COLUMNS, METRICS
from met.metrics.predictions import NO_STEMMING
from met.metrics.scoring import Scores
from met.report.tables import Chart, Column, Row, Table
from met.statistics.significance import SIGNIFICANCE_LEVEL, interval_note

_GOLD = ("collection", "gold")  # a campaign adds the first, and may use one gold for two collections
_SYSTEM = Column("system", "System")
_COVERAGE = Column("coverage", "Coverage", "share")
_SPLIT = [
    Column(prefix + column.key, f"{heading} {column.heading[0]}", "share", "highest")
    for prefix, heading in (("non_affix_", "Non-affix"), ("affix_", "Affix"))
    for column in F_COLUMNS
]
_LEVEL_NAMES = {"morphemes": "by morpheme", "lemma": "by lemma", "features": "by lemma and features"}


def score_tables(scores: Sequence[Scores], notes: Sequence[str] = ()) -> list[Table]:
    """The tables for one gold or several. `notes` go under the first metric's."""
    scores = _told_apart(scores)
    rows = [row for part in scores for row in part.rows]
    metrics = list(dict.fromkeys(row["metric"] for row in rows))
    remarks = {name: list(dict.fromkeys(n for part in scores for n in part.notes.get(name, ()))) for name in metrics}
    remarks[metrics[0]] = [*notes, *remarks[metrics[0]]]
    whose, groups = _whose(rows), [*_GOLD, "metric", "category"]
    columns = [*whose, Column("metric", "Metric"), *F_COLUMNS, _COVERAGE]
    every_note = list(dict.fromkeys(line for lines in remarks.values() for line in lines))
    tables = [Table("scores", "All scores", columns, rows, every_note, groups, on_request=True)]
    for name in metrics:
        own = [row for row in rows if row["metric"] == name]
        tables.append(_metric_table(name, own, remarks[name]))
        if name == "pairs":
            has_affixes = any(row["affix_precision"] is not None or row["affix_recall"] is not None for row in own)
            title, note = "Word pairs: affixes and other morphemes", "An affix is a label that starts with +."
            tables.append(Table("affixes", title, whose + _SPLIT, own, [note], groups, on_request=not has_affixes))
        if name == "sigmorphon" and (categories := [row for part in scores for row in part.categories]):
            columns = [Column("category", "Category"), *whose, *F_COLUMNS, DISTANCE, Column("words", "Words", "count")]
            ordered = sorted(categories, key=lambda row: row["category"])
            tables.append(Table("categories", "SIGMORPHON 2022 by category", columns, ordered, groups=groups))
    scored = [name for name in metrics if any(_is_scored(row) for row in rows if row["metric"] == name)]
    if tested := [row for name in scored for row in rows if row["metric"] == name and row.get("against")]:
        tables.append(_differences(tested, whose))
    return tables


def _told_apart(scores: Sequence[Scores]) -> list[Scores]:
    """With each gold named in its categories, and in those of its notes that not all golds share."""
    key, named = _gold_key([part.rows[0] for part in scores]), []
    for part in scores:
        gold = {name: value for name, value in part.rows[0].items() if name in (*_GOLD, key)}
        notes = {
            metric: [
                line if all(line in other.notes.get(metric, ()) for other in scores) else f"{gold[key]}: {line}"
                for line in lines
            ]
            for metric, lines in part.notes.items()
        }
        named.append(Scores(part.rows, [row | gold for row in part.categories], notes))
    return named


def _golds(rows: Sequence[Row]) -> int:
    return len({tuple(map(row.get, _GOLD)) for row in rows})


def _gold_key(rows: Sequence[Row]) -> str:
    """The key that tells the golds apart most readably."""
    golds = _golds(rows)
    readable = (key for key in ("language", "collection") if len({row.get(key) for row in rows} - {None}) == golds)
    return next(readable, "gold")


def _whose(rows: Sequence[Row]) -> list[Column]:
    """The columns that tell the rows apart."""
    keys = ["language"] if any(row["language"] for row in rows) else []
    if _golds(rows) > 1:
        keys.append(_gold_key(rows))
    return [_SYSTEM, *(Column(key, key.capitalize()) for key in dict.fromkeys(keys))]


def _is_scored(row: Row) -> bool:
    return any(row[column.key] is not None for column in METRICS[row["metric"]].columns)


def _metric_table(name: str, rows: Sequence[Row], remarks: Sequence[str]) -> Table:
    metric, first = METRICS[name], rows[0]
    title, notes = metric.title, list(remarks)
    if _golds(rows) == 1:
        title += f" on {first['gold']}: {first['words']:,} words, {_LEVEL_NAMES[first['level']]}"
    if name == "pairs":
        runs = "One run" if first["repeats"] == 1 else f"The mean of {first['repeats']:,} runs, each"
        notes.append(f"{runs} on up to {first['samples']:,} words. n/a: there are no pairs to judge.")
        if first["repeats"] > 1:
            notes.append("SE: the noise of sampling pairs from this gold. It is no error bar for other words.")
    if any(row["level"] == "features" for row in rows) and metric.tested == "f":
        notes.append("Features are not morphs: common ones link most words, so read the scores against the floors.")
    if any(map(_is_scored, rows)):
        same = "the same analysis, which has no cuts to judge" if name.startswith("bpr") else "the same analysis"
        unchanged = "none leaves words as they are, " if NO_STEMMING in metric.floors else ""
        notes.append(f"Floors: {unchanged}trunc:4 keeps four code points, and one label gives all words {same}.")
    panels = [_gold_key(rows)]
    if metric.tested == "f":
        chart = Chart(
            "scatter", f"{metric.title}: precision against recall", "recall", "precision", "system", panels=panels
        )
    elif name == "paice":
        chart = Chart("scatter", "Overstemming against understemming", "ui", "oi", "system", panels=panels)
    else:
        chart = Chart("bars", metric.title, "system", metric.tested, panels=panels)
    return Table(name, title, [*_whose(rows), *metric.columns, _COVERAGE], rows, notes, _GOLD, [chart])


def _differences(rows: Sequence[Row], whose: Sequence[Column]) -> Table:
    columns = [
        *whose,
        Column("metric", "Metric"),
        Column("against", "Against"),
        Column("difference", "Difference", "difference", marked_by="p"),
        Column("ci_low", "CI low", "difference"),
        Column("ci_high", "CI high", "difference"),
        Column("p_raw", "p raw", "p"),
        Column("p", "p Holm", "p"),
    ]
    notes = [
        "Differences are in F, from 0 to 1; for lemma in accuracy, and for paice in ERRT, where less is better.",
        f"* p < {SIGNIFICANCE_LEVEL}: two-sided paired randomisation test, with Holm's correction within a metric.",
        "The test swaps words between the systems, those of one lemma together.",
        "CI: the 95% bootstrap interval that these results were stored with. Run the campaign again for the test's own."
        if any(row.get("interval") == "bootstrap" for row in rows)
        else interval_note("the difference"),
    ]
    return Table("differences", "Differences between systems", columns, rows, notes)
