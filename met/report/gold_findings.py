"""The sentences that open a report on scores against gold."""

from collections.abc import Sequence

from met.metrics.analysis_sets import ANALYSIS_SETS
from met.metrics.scoring import METRICS
from met.report.findings import lead_sentence, podium, winner_changes
from met.report.phrases import listed
from met.results import Results, Row
from met.statistics.comparisons import rows_by
from met.statistics.paired import DEFAULT_TEST
from met.statistics.resampling import is_floor

_WHERE = ("collection", "metric", "level")


def gold_findings(results: Results) -> list[str]:
    """One for each gold, by its first metric and level."""
    findings = []
    for own in rows_by(results.gold_rows.get("scores", ()), "collection").values():
        by_metric = [ranked(rows) for rows in rows_by(own, "metric").values()]
        if scored := [rows for rows in by_metric if _systems(rows)]:
            first, *others = scored
            top, second = podium(_systems(first), "merit")
            said = [_best(top, second), *([_lead(top[0], second, results)] if second else [])]
            floor = max(first, key=lambda row: row["merit"])
            if floor["merit"] > top[0]["merit"]:
                said.append(f"The floor {floor['system']} is better, with {_figure(floor)}.")
            tops = {
                f"by {rows[0]['metric']}": podium(_systems(rows), "merit")[0] for rows in others if _systems(rows)[1:]
            }
            findings.append(" ".join([*said, *winner_changes(top, tops)]))
    return findings


def ranked(rows: Sequence[Row]) -> list[Row]:
    """One metric's rows at its first level, with a `merit` of which more is better."""
    key, like = main_figure(rows[0]), [(each, rows[0].get(each)) for each in ("level", "mapping")]
    sign = -1 if _is_an_error_rate(rows[0]) else 1
    alike = (row for row in rows if all(row.get(each) == value for each, value in like))
    return [row | {"merit": sign * row[key]} for row in alike if row.get(key) is not None]


def _systems(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if not row.get("floor")]


def _best(top: Sequence[Row], second: Row | None) -> str:
    best, names = top[0], listed([row["system"] for row in top])
    place = (
        f"{names} tie for first place, with" if top[1:] else f"the best is {names}, with" if second else f"{names} has"
    )
    return f"{best.get('language') or best['collection']}, against gold: {place} {_figure(best)} by {best['metric']}."


def _lead(best: Row, second: Row, results: Results) -> str:
    """Sets of analyses have no test, and nor have some stored results."""
    tests = (row for row in results.gold_rows.get("leads", ()) if all(row[key] == best[key] for key in _WHERE))
    p, gap = next((row["p_raw"] for row in tests), None), best["merit"] - second["merit"]
    margin = f"{gap:.4f}" if _is_an_error_rate(best) else f"{100 * gap:.2f} points"
    return lead_sentence(margin, {"against": second["system"], "test": DEFAULT_TEST, "p": p, "p_is_bound": is_floor(p)})


def main_figure(row: Row) -> str:
    return "f" if row["metric"] == ANALYSIS_SETS else METRICS[row["metric"]].tested


def _is_an_error_rate(row: Row) -> bool:
    return row["metric"] != ANALYSIS_SETS and METRICS[row["metric"]].figures[main_figure(row)] == "lowest"


def _figure(row: Row) -> str:
    key = main_figure(row)
    return f"{key.upper()} {row[key]:.4f}" if _is_an_error_rate(row) else f"{'F' if key == 'f' else key} {row[key]:.2%}"
