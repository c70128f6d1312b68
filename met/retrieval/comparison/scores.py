"""The main table of `met score`, and what its topics can detect."""

from collections.abc import Sequence
from statistics import median

from met.report.tables import Chart, Column, Row, Table
from met.retrieval.comparison.pairs import FAMILY, Pair, per_cent, rows_by, with_scores
from met.retrieval.comparison.remarks import remark_notes
from met.retrieval.comparison.wording import (
    P_COLUMNS,
    collection_name,
    counted,
    gain_columns,
    listed,
    reference_name,
    score_name,
    shared_setting,
    significance_note,
    varying_columns,
)
from met.statistics.paired import FEWEST_TO_DETECT, POWER, RANK_TEST
from met.statistics.significance import SIGNIFICANCE_LEVEL, interval_note, is_significant, leaders

_CHANCE = f"{POWER:.0%} power at p < {SIGNIFICANCE_LEVEL}, before correction"


def scores_table(pairs: Sequence[Pair], rows: Sequence[Row], test: str) -> Table:
    name, families = score_name(rows), list(rows_by(with_scores(rows), *FAMILY).values())
    collections = [members[0] for members in rows_by(rows, "collection").values()]
    columns = [
        Column("system", "System"),
        *varying_columns(rows, (*FAMILY, "against")),
        Column("baseline", "Baseline" if name == "Score" else f"Baseline {name}", "score"),
        Column("score", name, "score", best="highest"),
        *gain_columns(test),
        Column("ci_low", "CI low", "difference"),
        Column("ci_high", "CI high", "difference"),
        *P_COLUMNS,
        *(Column(key, key.capitalize(), "count") for key in ("wins", "ties", "losses")),
        Column("coverage", "Coverage", "share"),
        Column("query_coverage", "Query coverage", "share"),
    ]
    tested, called = ("shift", "Shift") if test == RANK_TEST else ("difference", "Gain")
    notes = [significance_note(test), interval_note("the shift" if test == RANK_TEST else "the difference in score")]
    if any(_rests_on_few(row) for row in rows):
        notes.append(f"An interval that rests on fewer than {FEWEST_TO_DETECT} wins and losses is often too narrow.")
    caption = f"{called} and 95% interval (filled: significant after Holm's correction)"
    charts = [Chart("intervals", caption, tested, "system", "p", ("ci_low", "ci_high"), FAMILY)]
    if len(collections) > 1:
        charts.insert(0, Chart("heatmap", "% improvement", "collection", "system", "change", panels=FAMILY[1:]))
    findings = [
        _finding(family, len(collections) > 1) for family in families if _setting(family[0]) == _setting(families[0][0])
    ]
    if len(rows_by(rows, *FAMILY)) == len(families) == 1 and (
        sensitivity := _sensitivity_sentence(_sensitivity(rows), test)
    ):
        notes.append(sensitivity)
        findings.append(sensitivity)
    subject = f"{collection_name(rows[0])}: retrieval" if len(collections) == 1 else "Retrieval"
    title = f"{subject} against {reference_name(rows)}{shared_setting(rows)}"
    return Table("scores", title, columns, rows, [*notes, *_circumstances(pairs)], FAMILY, charts, findings=findings)


def sensitivity_table(rows: Sequence[Row]) -> Table:
    found = [_sensitivity(family) for family in rows_by(rows, *FAMILY).values()]
    columns = [
        *varying_columns(found, FAMILY),
        Column("topics", "Topics", "count"),
        Column("baseline", "Baseline", "score"),
        Column("detectable", "Detectable difference", "score"),
        Column("detectable_change", "As % improvement", "change"),
    ]
    note = f"The median over systems, for {_CHANCE}. A smaller true gain will often go unnoticed."
    return Table("sensitivity", "What the topics can detect", columns, found, [note], on_request=len(found) == 1)


def _rests_on_few(row: Row) -> bool:
    is_rival = row["system"] != row["against"]
    return is_rival and row["ci_low"] is not None and row["wins"] + row["losses"] < FEWEST_TO_DETECT


def _setting(row: Row) -> tuple[str, str]:
    return row["model"], row["measure"]


def _sensitivity(family: Sequence[Row]) -> Row:
    defined = [row["detectable"] for row in family if row["detectable"] is not None]
    detectable = median(defined) if defined else None
    shared = {key: family[0][key] for key in (*FAMILY, "topics", "baseline")}
    return shared | {"detectable": detectable, "detectable_change": per_cent(detectable, shared["baseline"])}


def _sensitivity_sentence(row: Row, test: str) -> str | None:
    topics = counted(row["topics"], "topic")
    if row["topics"] < FEWEST_TO_DETECT and test != "t":
        return f"Too few topics: with {topics}, even a gain on every one could be chance."
    if row["detectable"] is None:
        return None
    relative = "" if row["detectable_change"] is None else f", or {row['detectable_change']:.1f}%"
    return f"These {topics} can detect a difference of about {row['detectable']:.4f}{relative} ({_CHANCE})."


def _finding(family: Sequence[Row], brief: bool) -> str:
    rivals = [row for row in family if row["system"] != row["against"]] or family
    top = [rivals[place] for place in leaders([row["score"] for row in rivals])]
    best, names, reference = top[0], listed([row["system"] for row in top]), reference_name(family)
    figures = f"{score_name(family)} {best['score']:.4f}"
    figures += "" if brief else f" against {best['baseline']:.4f} for {reference}"
    figures += "" if best["change"] is None else f" ({best['change']:+.1f}%)"
    directions = [row["direction"] for row in rivals if is_significant(row["p"])]
    better, worse = directions.count(1), directions.count(-1)
    how = " by the ranks of the topics" if best["test"] == RANK_TEST else ""
    if len(rivals) == 1:
        verdict = "is significantly better" if better else "is significantly worse" if worse else "may differ by chance"
        verdict = verdict + how if best["wins"] or best["losses"] else "ties on every topic"
        return f"{collection_name(best)}: {names} has {figures}, and {verdict}."
    verdict = f"{better or 'None'} of {len(rivals)} systems {'gain' if better > 1 else 'gains'} significantly{how}"
    verdict += f"; {worse} {'lose' if worse > 1 else 'loses'}" if worse else ""
    if best["difference"] > 0:
        place = f"{names} tie for first place" if len(top) > 1 else f"the best is {names}"
    elif best["difference"] == 0:
        place = f"{names} {'tie' if len(top) > 1 else 'ties'} with {reference}"
    else:
        place = f"the nearest to {reference} {'are' if len(top) > 1 else 'is'} {names}"
    return f"{collection_name(best)}: {place}, with {figures}. {verdict}."


def _circumstances(pairs: Sequence[Pair]) -> list[str]:
    """The stop lists, and the remarks on the rows."""
    evaluations = [each for pair in pairs for each in (pair.reference, pair.system)]
    stop_lists = {each.collection: each.stop_list for each in evaluations}
    named = [f"{stop_list} for {collection}" for collection, stop_list in stop_lists.items()]
    stopped = "; ".join(named) if len(set(stop_lists.values())) > 1 else evaluations[0].stop_list
    remarks = remark_notes([pair.system for pair in pairs], [pair.reference for pair in pairs])
    return [f"Stop list: {stopped}.", *remarks]
