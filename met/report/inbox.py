"""The tables of a campaign's teams: who took part, their best runs, and the files that they sent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo

from met._util.digest import signature
from met.experiment.history import conditions, conditions_of
from met.report.gold_findings import main_figure, ranked
from met.report.tables import Column, Table, varying_columns
from met.report.wording import gain_columns, reference_name, score_name, significance_note, system_name
from met.results import BASELINE, InboxFacts, Results, Row, Submission
from met.statistics.comparisons import grouped, rows_by, with_scores
from met.statistics.significance import DECIMALS

ORGANISERS = "organisers (baseline)"
_TEAM, _LANGUAGE = Column("team", "Team"), Column("collection", "Collection")
_OF_A_GAIN = ("against", "baseline", "change", "shift", "p", "p_is_bound")
_SHOWN_DIGITS = 10


def inbox_tables(results: Results, scores: Sequence[Row]) -> list[Table]:
    """`scores` are the rows of retrieval, with their tests."""
    if not (inbox := results.inbox):
        return []
    is_lone = len({each.team for each in inbox.submissions}) < 2
    tables = [_participants(results, inbox, is_lone), _best_runs(results, inbox, scores, is_lone)]
    return [table for table in (*tables, _submissions(results, inbox), _unmatched(inbox)) if table.rows]


def teams(inbox: InboxFacts) -> list[str]:
    """Those of which a file is there, or stands."""
    senders = {each.team for each in inbox.submissions if each.system}
    return sorted(senders | {each.team for each in inbox.unmatched if each.team})


def status(submission: Submission) -> str:
    if submission.state != "present":
        return "replaced, still official" if submission.state == "standing" else submission.state
    return ("failed" if submission.problems else "scored") + (", late" if submission.is_late else "")


def comparable_scores(submission: Submission, current: dict[str, set[str]]) -> list[Row]:
    """Without those from other data or settings than the `current` conditions."""
    wanted = current.get(submission.collection, ())
    return [row for row in submission.scores if conditions_of(row["signature"]) in wanted]


def measure_of(row: Row) -> str:
    if "metric" not in row:
        return f"{score_name([row])} ({row['model']})"
    figure = main_figure(row)
    level = "" if row.get("level") in (None, "morphemes") else f", {row['level']}"
    return f"{figure if figure == 'accuracy' else figure.upper()} ({row['metric']}{level})"


def figure_of(row: Row) -> float | None:
    return row.get(main_figure(row) if "metric" in row else "score")


def _participants(results: Results, inbox: InboxFacts, on_request: bool) -> Table:
    sent = grouped(inbox.submissions, lambda each: (each.team,))
    strays = grouped((each for each in inbox.unmatched if each.fitting or each.reason), lambda each: (each.team,))
    scored = {(each.collection, each.system) for each in results.evaluations}
    scored |= {(row["collection"], row["system"]) for row in results.gold_rows.get("scores", ())}
    failed = {(each.collection, each.system) for each in results.systems if each.failure}

    def row(team: str, entered: set[tuple[str, str | None]], runs: int, own: Sequence[Submission] = ()) -> Row:
        late = {(each.collection, each.system) for each in own if each.is_late and each.system}
        covered = {collection for collection, _ in entered & scored}
        return {
            "team": team,
            "runs": runs,
            "collections": ", ".join(each.collection for each in results.datasets if each.collection in covered),
            "official": len((entered & scored) - late),
            "late": len(late & scored),
            "failed": len(entered & failed),
            "replaced": sum(each.state in ("replaced", "standing") for each in own),
            "unmatched": len(strays.get((team,), ())),
        }

    rows = []
    for team in teams(inbox):
        own = sent.get((team,), [])
        entered = [each for each in own if each.system]
        rows.append(row(team, {(e.collection, e.system) for e in entered}, len({e.run for e in entered}), own))
    baselines: set[tuple[str, str | None]] = {(each.collection, each.system) for each in results.systems}
    baselines -= {(each.collection, each.system) for each in inbox.submissions}
    if rows and baselines:
        rows.append(row(ORGANISERS, baselines, len({system for _, system in baselines})))
    counts = {"late": "Late", "failed": "Failed", "replaced": "Replaced", "unmatched": "Other files"}
    columns = [_TEAM, Column("runs", "Runs", "count"), Column("collections", "Scored on")]
    columns.append(Column("official", "Official", "count"))
    columns += [Column(key, heading, "count") for key, heading in counts.items() if any(row[key] for row in rows)]
    notes = ["From Official on, a run counts once for each collection.", *_deadline(inbox)]
    return Table("participants", "Participants", columns, rows, notes, on_request=on_request)


def _best_runs(results: Results, inbox: InboxFacts, scores: Sequence[Row], on_request: bool) -> Table:
    senders = {(each.collection, each.system): each for each in inbox.submissions if each.system}
    rows: list[Row] = []
    for contest in _contests(results, scores) if senders else ():
        merits: dict[str, float] = {}  # by team
        for row in sorted(contest, key=lambda row: -round(row["merit"], DECIMALS)):
            sent, merit = senders.get((row["collection"], row["system"])), round(row["merit"], DECIMALS)
            if sent and (sent.is_late or sent.team in merits):
                continue
            if sent:
                merits[sent.team] = merit
            rows.append(
                {
                    "collection": row["collection"],
                    "measure": measure_of(row),
                    "rank": 1 + sum(other > merit for other in merits.values()) if sent else None,
                    "team": sent.team if sent else ORGANISERS,
                    "system": row["system"],
                    "run": sent.run if sent else system_name(row["system"]),
                    "is_baseline": not sent,
                    "score": figure_of(row),
                    **{key: None if "metric" in row else row.get(key) for key in _OF_A_GAIN},
                    "signature": row["signature"],
                }
            )
    columns = [*varying_columns(rows, ("collection", "measure")), Column("rank", "Rank", "count", undefined=""), _TEAM]
    only = {row["measure"] for row in rows}
    columns += [Column("run", "Run"), Column("score", only.pop() if len(only) == 1 else "Score", "score")]
    notes = ["Baselines have no rank. The best of several runs is chosen by this same score, which favours it."]
    if scores:
        columns += [replace(each, undefined="") for each in gain_columns(results.test)]
        notes += [f"% improvement: over {reference_name(scores)}.", significance_note(results.test, "all runs")]
    title = "Each team's best official run"
    return Table("best-runs", title, columns, rows, [*notes, *_deadline(inbox)], on_request=on_request)


def _contests(results: Results, scores: Sequence[Row]) -> Iterator[list[Row]]:
    """For each collection, the rows of the first model and measure, and those of the first metric, with a `merit`."""
    by_retrieval = rows_by(with_scores(scores), "collection")
    by_gold = rows_by(results.gold_rows.get("scores", ()), "collection")
    for name in (each.collection for each in results.datasets):
        for (model, measure), rows in list(rows_by(by_retrieval.get((name,), ()), "model", "measure").items())[:1]:
            listed = {row["system"] for row in rows}
            references = [
                vars(each) | {"score": each.score, "signature": signature(each.settings, results.met)}
                for each in results.evaluations
                if (each.collection, each.model, each.measure) == (name, model, measure) and each.system not in listed
            ]
            yield [row | {"merit": row["score"]} for row in (*rows, *references)]
        by_metric = map(ranked, rows_by(by_gold.get((name,), ()), "metric").values())
        yield [row for row in next(filter(None, by_metric), []) if not row.get("floor") or row["system"] == BASELINE]


def _submissions(results: Results, inbox: InboxFacts) -> Table:
    current, rows = conditions(results), []
    twins = {
        (each.collection, system): [other for other in each.facts["systems"] if other != system]
        for each in results.diagnostics
        if each.code == "identical-systems"
        for system in each.facts["systems"]
    }
    for each in inbox.submissions:
        first = next(iter(comparable_scores(each, current)), None)
        rows.append(
            {key: getattr(each, key) for key in ("team", "run", "collection", "file", "sha256")}
            | {
                "digest": each.sha256 and each.sha256[:_SHOWN_DIGITS],
                "received": each.received and each.received.astimezone(_zone(inbox)).isoformat(" ", "seconds"),
                "status": status(each),
                "measure": first and measure_of(first),
                "score": first and figure_of(first),
                "same_as": twins.get((each.collection, each.system)),
            }
        )
    columns = [_TEAM, _LANGUAGE, Column("file", "File"), Column("digest", "SHA-256", detail=1)]
    columns += [Column("received", "Here by", detail=2), Column("status", "Status")]
    columns += [Column("measure", "Measure", detail=3), Column("score", "Score", "score"), Column("same_as", "Same as")]
    shown = [column for column in columns if any(row[column.key] is not None for row in rows)]
    notes = ["A file that was scored on other data or settings, or by another version of met, shows no score."]
    return Table("submissions", "Files received", shown, rows, [*notes, *_deadline(inbox)], on_request=True)


def _unmatched(inbox: InboxFacts) -> Table:
    rows = [dict(vars(each)) for each in inbox.unmatched]
    headings = {"file": "File", "pattern": "Nearest pattern", "fitting": "A name that fits", "reason": "Reason"}
    columns = [Column(key, heading) for key, heading in headings.items() if any(row[key] for row in rows)]
    return Table("unmatched", "Files that are not scored", columns, rows, on_request=True)


def _zone(inbox: InboxFacts) -> tzinfo:
    return (inbox.deadline and inbox.deadline.tzinfo) or UTC


def _deadline(inbox: InboxFacts) -> list[str]:
    return [f"Runs that came after {inbox.deadline.isoformat(' ')} are late, and unofficial."] if inbox.deadline else []
