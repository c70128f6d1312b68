"""Whether the order of systems holds under another model, and whether linguistic metrics foretell it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import combinations

from met.report.tables import Chart, Column, Row, Table
from met.retrieval.comparison.pairs import FAMILY, rows_by
from met.retrieval.comparison.wording import score_name, varying_columns
from met.statistics.significance import agreement, leaders

_FEWEST_TO_CORRELATE = 3
_PARTS = ("precision", "recall", "f", "accuracy", "ui", "oi", "errt")
_SYSTEMS, _TAU = Column("systems", "Systems", "count"), Column("tau", "Kendall's tau", "difference")
_TAU_NOTE = "Kendall's tau is +1 for the same order of systems and -1 for the reverse, and n/a if all systems tie."


def model_tables(scores: Sequence[Row]) -> list[Table]:
    """A row for each two models under which two or more systems were scored."""
    rows = []
    for (collection, measure), members in rows_by(scores, "collection", "measure").items():
        by_model = {
            model: {row["system"]: row["score"] for row in own} for (model,), own in rows_by(members, "model").items()
        }
        for (model, first), (other_model, second) in combinations(by_model.items(), 2):
            if len(systems := [system for system in first if system in second]) > 1:
                found = agreement([first[system] for system in systems], [second[system] for system in systems])
                names = {"collection": collection, "measure": measure, "model": model, "other_model": other_model}
                best = {"best": _winner(systems, first), "other_best": _winner(systems, second)}
                rows.append(names | {"systems": len(systems), "tau": found.tau} | best)
    columns = [
        *varying_columns(rows, ("collection", "measure")),
        Column("model", "Model"),
        Column("other_model", "Other model"),
        _SYSTEMS,
        _TAU,
        Column("best", "Best system"),
        Column("other_best", "Best under the other"),
    ]
    notes = [_TAU_NOTE]
    if any(None in (row["best"], row["other_best"]) for row in rows):
        notes.append("No system is named best where several tie for first place.")
    return [Table("models", "Does the order hold under another model?", columns, rows, notes)] if rows else []


def _winner(systems: Sequence[str], scores: Mapping[str, float]) -> str | None:
    first, *tied = leaders([scores[system] for system in systems])
    return None if tied else systems[first]


def correlation_tables(scores: Sequence[Row], morph_rows: Sequence[Row]) -> list[Table]:
    """The correlations, and the points behind them. Both need three systems with gold scores on one collection."""
    linguistic = rows_by(morph_rows, "collection", "system")
    points = [
        {key: row[key] for key in (*FAMILY, "system", "score")} | {key: own.get(key) for key in ("metric", *_PARTS)}
        for row in scores
        for own in linguistic.get((row["collection"], row["system"]), [])
    ]
    keys, rows = (*FAMILY, "metric"), []
    for values, members in rows_by(points, *keys).items():
        for part in _PARTS:
            if len(defined := [point for point in members if point[part] is not None]) >= _FEWEST_TO_CORRELATE:
                found = agreement([point[part] for point in defined], [point["score"] for point in defined])
                rows.append(
                    dict(zip(keys, values, strict=True)) | {"part": part, "systems": len(defined)} | asdict(found)
                )
    if not rows:
        return []
    name, labels = score_name(scores), [*varying_columns(points, FAMILY), Column("metric", "Metric")]
    figures = [_SYSTEMS, _TAU, Column("p_raw", "p raw", "p"), Column("rho", "Spearman's rho", "difference")]
    notes = [_TAU_NOTE, "p is tau's, two-sided and not corrected. Few or similar systems make it weak evidence."]
    if any(row["part"] in ("ui", "oi", "errt") for row in rows):
        notes.append("For ui, oi and errt less is better, so it is a negative tau that agrees with retrieval.")
    plotted = [Column("system", "System"), *labels, Column("f", "F", "share"), Column("score", name, "score")]
    with_f = [point for point in points if point["f"] is not None]
    chart = Chart("scatter", f"F against {name}", "f", "score", "system", panels=keys)
    return [
        Table(
            "correlation",
            f"Do linguistic metrics foretell {name}?",
            [*labels, Column("part", "Part"), *figures],
            rows,
            notes,
        ),
        *([Table("f-and-score", chart.title, plotted, with_f, charts=[chart], on_request=True)] if with_f else []),
    ]
