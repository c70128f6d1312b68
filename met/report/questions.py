"""The tables that answer a reviewer: which systems differ, what else could explain a gain, its cost, and the power."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from met.report.phrases import counted, listed
from met.report.tables import Chart, Column, Table, varying_columns
from met.report.wording import (
    LETTERS_NOTE,
    P_COLUMNS,
    gain_columns,
    interval_column,
    interval_note,
    reference_name,
    score_name,
    shared_setting,
    significance_note,
    tested_column,
)
from met.results import Results, Row
from met.statistics.comparisons import FAMILY, SETTING, Comparisons, rows_by
from met.statistics.paired import FEWEST_TO_DETECT, POWER
from met.statistics.pooling import SUFFERS_FROM, unjudged_rows
from met.statistics.significance import SIGNIFICANCE_LEVEL, is_significant

_VERDICT = Column("verdict", "Verdict")
EQUIVALENCE_COLUMNS = (Column("p_equivalence", "p equivalence", "p", detail=2), _VERDICT)
TOPICS_NEEDED = Column("topics_needed", "Topics needed", "count")
UNJUDGED = Column("unjudged", "Unjudged@10", "share")
_SYSTEM, _AGAINST = Column("system", "System"), Column("against", "Against")
_CHANCE = f"{POWER:.0%} power at p < {SIGNIFICANCE_LEVEL}, before correction"
_MOST_ROWS_SHOWN = 30


def legend(compared: Comparisons, rows: Sequence[Row]) -> list[str]:
    """For what the options add to a table of scores."""
    results, notes = compared.results, [LETTERS_NOTE] if any(row.get("groups") for row in rows) else []
    notes += _equivalence_notes(results, rows)
    if results.detect:
        notes.append(f"Topics needed: to detect a difference of {results.detect} ({_CHANCE}).")
    if shares := {row["baseline_unjudged"] for row in rows if "unjudged" in row}:
        own = "" if len(shares) > 1 else f" It is {shares.pop():.2%} for {reference_name(rows)}."
        notes.append(f"Unjudged@10: the share of the top ten that has no judgment.{own}")
    return notes + tuning_notes(compared)


def verdict(row: Row) -> str | None:
    """Of a tested pair. A difference can be real, and yet too small to matter."""
    if row["system"] == row["against"] or row["difference"] is None:
        return None
    lean = row["direction"] if "direction" in row else row["difference"]
    side = ("better" if lean > 0 else "worse") if is_significant(row["p"]) else None
    if row.get("equivalent"):
        return f"equivalent, {side}" if side else "equivalent"
    return side or "undecided"


def _equivalence_notes(results: Results, rows: Sequence[Row]) -> list[str]:
    if not results.equivalence:
        return []
    margin = results.equivalence + (" of the reference's score" if results.equivalence.endswith("%") else "")
    notes = [f"Equivalent: the difference is less than {margin}, by two one-sided tests with Holm's correction."]
    if any(row["equivalent"] is False and row["p_equivalence"] is None for row in rows):
        notes.append("Where next to no topics differ, so few topics cannot show equivalence.")
    return notes


def all_pairs(found: Sequence[Row], results: Results) -> Table | None:
    if not found:
        return None
    rows, test = [row | {"verdict": verdict(row)} for row in found], results.test
    name, tested = score_name(rows), tested_column(test)
    columns = [
        *varying_columns(rows, FAMILY),
        _SYSTEM,
        Column("score", name, "score", letters_by="groups", detail=2),
        _AGAINST,
        Column("baseline", f"Its {name}", "score", letters_by="against_groups", detail=2),
        replace(tested, marked_by="p"),
        interval_column(detail=1),
        *P_COLUMNS,
        *(EQUIVALENCE_COLUMNS if results.equivalence else [_VERDICT]),
    ]
    notes = [
        significance_note(test, "all pairs"),
        interval_note(f"the {tested.key}"),
        *_equivalence_notes(results, rows),
    ]
    families = rows_by(rows, *FAMILY).values()
    if len(families) == 1:
        notes.append(f"Cannot be told apart: {_groups(rows)}.")
    chart = Chart("heatmap", f"The row's {name} less the column's", "against", "system", "difference", panels=FAMILY)
    title = f"Every system against every other{shared_setting(rows)}"
    return Table(
        "all-pairs", title, columns, rows, notes, charts=[chart], on_request=len(rows) > _MOST_ROWS_SHOWN, scope={}
    )


def _groups(rows: Sequence[Row]) -> str:
    letters = {row["against"]: row["against_groups"] for row in rows} | {row["system"]: row["groups"] for row in rows}
    members: dict[str, list[str]] = {}
    for system, own in letters.items():
        for letter in own.split(",") if own[0].isdigit() else own:
            members.setdefault(letter, []).append(system)
    shared = sorted((len(letter), letter) for letter, systems in members.items() if len(systems) > 1)
    return "; ".join(f"({letter}) {listed(members[letter])}" for _, letter in shared) or "no two systems"


def leaderboard_pairs(found: Sequence[Row], results: Results) -> Table | None:
    if not found:
        return None
    rows: list[Row] = [row | {"verdict": verdict(row)} for row in found]
    columns = [
        *varying_columns(rows, SETTING),
        _SYSTEM,
        _AGAINST,
        Column("difference", "Difference", "change", marked_by="p"),
        interval_column("change", detail=1),
        *P_COLUMNS,
        _VERDICT,
    ]
    notes = [
        significance_note(rows[0]["test"], "all pairs"),
        "Difference: in mean gain, so in % of the reference's score. Systems that miss a collection take no part.",
        interval_note("the difference"),
    ]
    if results.equivalence:
        notes.append("Equivalence is not tested for mean gains, but only within each collection.")
    title = f"Every system against every other, by mean gain{shared_setting(rows)}"
    return Table("leaderboard-pairs", title, columns, rows, notes, on_request=True)


def tuning_notes(compared: Comparisons) -> list[str]:
    tuned = next((each.settings for each in compared.results.evaluations if each.choices), None)
    if tuned is None:
        return []
    measure = score_name([{"measure": tuned["tuned_by"]}])
    whom = f"each system but the runs ({listed(compared.runs)})" if compared.runs else "each system and the reference"
    return [f"A model with lists of values is tuned for {whom}, by cross-validated {measure}."]


def model_choices(results: Results) -> Table:
    tuned = {(each.collection, each.model, each.system): each.choices for each in results.evaluations if each.choices}
    rows = [
        {"collection": collection, "system": system, "model": model, "setting": setting, "folds": folds}
        for (collection, model, system), choices in tuned.items()
        for setting, folds in Counter(choices).most_common()
    ]
    columns = [
        _SYSTEM,
        *varying_columns(rows, FAMILY[:2]),
        Column("setting", "Setting"),
        Column("folds", "Folds that chose it", "count"),
    ]
    notes = ["Each fold of the topics is ranked with the setting that does best on the other folds."]
    is_long = len(rows) > _MOST_ROWS_SHOWN
    return Table("model-choices", "The model's setting for each system", columns, rows, notes, on_request=is_long)


def unjudged(results: Results) -> Table:
    rows = unjudged_rows(results.evaluations)
    where = [Column("collection", "Collection")] if len(results.datasets) > 1 else []  # not all may be pooled
    columns = [_SYSTEM, *where, *varying_columns(rows, ["model"]), UNJUDGED, Column("suffers", "Suffers")]
    notes = [
        "An unjudged document counts as not relevant. A system suffers if its share is at least "
        f"{100 * SUFFERS_FROM:g} points above the lowest."
    ]
    advice = ["--measure 'AP(judged_only=True)' scores the judged documents alone."]
    title = "Unjudged documents in the top ten"
    return Table("unjudged", title, columns, rows, notes, on_request=True, advice=advice)


def cost(compared: Comparisons) -> Table:
    rows = compared.costs()
    columns = [
        _SYSTEM,
        *varying_columns(rows, FAMILY),
        *gain_columns(compared.results.test),
        Column("postings_ratio", "Postings ratio", "ratio"),
        Column("postings", "Postings", "count", detail=1),
        Column("vocabulary", "Vocabulary", "count", detail=2),
        Column("efficient", "Efficient"),
    ]
    notes = [
        significance_note(compared.results.test),
        "Postings: distinct pairs of a term and a document, and their ratio to the reference's.",
        "Efficient: no other system, nor the reference, scores as much with fewer postings, or more with as many.",
    ]
    chart = Chart("scatter", "Gain against postings", "postings_ratio", "change", "system", panels=FAMILY)
    return Table("cost", "What each gain costs", columns, rows, notes, charts=[chart], on_request=True)


def sensitivity(compared: Comparisons) -> Table:
    rows, wanted = compared.sensitivity(), compared.results.detect
    columns = [
        *varying_columns(rows, FAMILY),
        Column("topics", "Topics", "count"),
        Column("baseline", "Baseline", "score"),
        Column("detectable", "Detectable difference", "score"),
        Column("detectable_change", "As % improvement", "change"),
        *([replace(TOPICS_NEEDED, heading=f"Topics needed for {wanted}")] if wanted else []),
    ]
    notes = [f"The median over systems, for {_CHANCE}."]
    advice = ["A smaller true gain will often go unnoticed."]
    return Table(
        "sensitivity", "What the topics can detect", columns, rows, notes, on_request=len(rows) == 1, advice=advice
    )


def power_sentences(compared: Comparisons) -> list[str]:
    """For results of one collection, model and measure."""
    [row] = compared.sensitivity()
    topics = counted(row["topics"], "topic")
    if row["baseline"] is not None and row["topics"] < FEWEST_TO_DETECT and compared.results.test != "t":
        return [f"Too few topics: with {topics}, even a gain on every one could be chance."]
    if row["detectable"] is None:
        return []
    relative = "" if row["detectable_change"] is None else f", or {row['detectable_change']:.1f}%"
    said = [f"These {topics} can detect a difference of about {row['detectable']:.4f}{relative} ({_CHANCE})."]
    if row.get("topics_needed"):
        said.append(f"A difference of {compared.results.detect} needs about {row['topics_needed']:,} such topics.")
    return said
