"""The tables of retrieval: which of them some results have, and those of scores, topics and orders of systems."""

from collections.abc import Sequence
from dataclasses import replace

from met.report import questions
from met.report.findings import collection_findings
from met.report.leaderboard import leaderboard_table, paper_table
from met.report.phrases import listed
from met.report.stop_lists import stop_lists_table
from met.report.tables import Chart, Column, Output, Table, varying_columns
from met.report.wording import (
    P_COLUMNS,
    collection_name,
    cost_columns,
    cost_notes,
    gain_columns,
    interval_chart,
    interval_columns,
    interval_note,
    reference_name,
    score_name,
    shared_setting,
    significance_note,
    tested_column,
)
from met.results import NO_MODEL, Results, Row
from met.statistics.all_pairs import AllPairs, across_collections, within_collections
from met.statistics.comparisons import FAMILY, Comparisons, rows_by
from met.statistics.leaderboard import Leaderboard
from met.statistics.paired import FEWEST_TO_DETECT, effective_topics

MADE_IF_WANTED = ("leaderboard", "paper", "all-pairs", "leaderboard-pairs")
_SYSTEMS, _TAU = Column("systems", "Systems", "count"), Column("tau", "Kendall's tau", "difference")
_TAU_NOTE = "Kendall's tau is +1 for the same order of systems and -1 for the reverse, and n/a if all systems tie."


def retrieval_tables(results: Results, wanted: str | None = None) -> list[Table]:
    """Every table that these results allow, `scores` first. One of MADE_IF_WANTED may need to be `wanted`."""
    compared = Comparisons(results)
    if not compared.pairs:
        return []
    board, are_several = Leaderboard(compared), len(compared.collections) > 1
    within = within_collections(compared) if results.all_pairs or wanted == "all-pairs" else AllPairs()
    is_across = (results.all_pairs and are_several) or wanted == "leaderboard-pairs"
    across = across_collections(board) if is_across else AllPairs()
    tables = [
        _scores(compared, within),
        *([leaderboard_table(compared, board, across)] if are_several or wanted == "leaderboard" else []),
        *([paper_table(compared, board, within, across)] if are_several or wanted == "paper" else []),
        questions.all_pairs(within.rows, results),
        questions.leaderboard_pairs(across.rows, results),
        stop_lists_table(compared),
        questions.model_choices(results),
        questions.unjudged(results),
        questions.cost(compared),
        _topics(compared),
        _strength(compared),
        _model_orders(compared.model_orders()),
        *_correlations(compared),
        questions.sensitivity(compared),
    ]
    scope = [*_halves(compared), *_weights(compared)]
    return [
        replace(table, notes=[*table.notes, *scope], caveats=[*table.caveats, *scope])
        for table in tables
        if table and table.rows
    ]


def _scores(compared: Comparisons, pairs: AllPairs) -> Table:
    results, collections = compared.results, compared.collections
    rows, test = [_score_row(row, pairs) for row in compared.scores], results.test
    tested = tested_column(test)
    notes = [significance_note(test), interval_note(f"the {tested.key}")]
    if any(_rests_on_few(row) for row in rows):
        notes.append(f"An interval that rests on fewer than {FEWEST_TO_DETECT} wins and losses is often too narrow.")
    notes += [*cost_notes(rows), *questions.legend(compared, rows)]
    charts = [interval_chart(tested, FAMILY)]
    if len(collections) > 1:
        charts.insert(0, Chart("heatmap", "% improvement", "collection", "system", "change", panels=FAMILY[1:]))
    power = questions.power_sentences(compared) if len(rows_by(rows, *FAMILY)) == 1 else []
    subject = f"{collection_name(rows[0])}: retrieval" if len(collections) == 1 else "Retrieval"
    return Table(
        "scores",
        f"{subject} against {reference_name(rows)}{shared_setting(rows)}",
        _score_columns(rows, results),
        rows,
        [*notes, *_stop_lists(compared)],
        FAMILY,
        charts,
        findings=[*collection_findings(compared, pairs), *power],
        scope={},
        advice=power,
    )


def _score_row(row: Row, pairs: AllPairs) -> Row:
    family = tuple(row[key] for key in FAMILY)
    letters = {
        "groups": pairs.letters.get((*family, row["system"])),
        "against_groups": pairs.letters.get((*family, row["against"])),
    }
    return row | (letters if pairs.rows else {}) | ({"verdict": questions.verdict(row)} if "equivalent" in row else {})


def _score_columns(rows: Sequence[Row], results: Results) -> list[Column]:
    """What an option asked for stays where room is short."""
    name, keys = score_name(rows), {key for row in rows for key in row}
    is_biased = any(each.code == "pool-bias" for each in results.diagnostics)
    is_partial = any(row["coverage"] is not None and row["coverage"] < 1 for row in rows)
    columns = [
        Column("system", "System"),
        *varying_columns(rows, (*FAMILY, "against")),
        Column("baseline", "Baseline" if name == "Score" else f"Baseline {name}", "score", letters_by="against_groups"),
        Column("score", name, "score", best="highest", letters_by="groups"),
        *gain_columns(results.test),
        *cost_columns(rows),
        *interval_columns(results.test, detail=1),
        *P_COLUMNS,
        *(questions.EQUIVALENCE_COLUMNS if results.equivalence else ()),
        *([questions.TOPICS_NEEDED] if results.detect else ()),
        *([replace(questions.UNJUDGED, detail=0 if is_biased else 2)] if "unjudged" in keys else ()),
        Column("wins", "Wins", "count", detail=3),
        Column("ties", "Ties", "count", detail=5),
        Column("losses", "Losses", "count", detail=3),
    ]
    if any(row["coverage"] is not None for row in rows):
        columns.append(Column("coverage", "Coverage", "share", detail=2 if is_partial else 6))
        columns.append(Column("query_coverage", "Query coverage", "share", detail=6))
    sizes = (
        Column("baseline_index_bytes", "Baseline bytes", "count", detail=2),
        Column("index_bytes", "Index bytes", "count"),
    )
    return columns + [column for column in sizes if any(row[column.key] for row in rows)]


def _halves(compared: Comparisons) -> list[str]:
    halves = {pair.system.collection: half for pair in compared.pairs if (half := pair.system.settings.get("split"))}
    named = [f"the {half} half" + (f" of {name}" if compared.collections[1:] else "") for name, half in halves.items()]
    return [f"Topics: {listed(named)}."] if named else []


def _weights(compared: Comparisons) -> list[str]:
    weighted = {pair.system.collection: pair.system.sizes for pair in compared.pairs if pair.system.is_weighted}
    named = [
        f"the {len(weights):,}{f' of {name}' if compared.collections[1:] else ''} are worth "
        f"{effective_topics(weights):,.1f} equal ones"
        for name, weights in weighted.items()
    ]
    return [f"Topics are weighted by how often they are asked; {listed(named)}."] if named else []


def _stop_lists(compared: Comparisons) -> list[str]:
    used = {
        each.collection: each.stop_list for each in compared.results.datasets if each.collection in compared.collections
    }
    named = [f"{stop_list} for {collection}" for collection, stop_list in used.items()]
    said = f"Stop list: {'; '.join(named) if len(set(used.values())) > 1 else next(iter(used.values()))}."
    return [said] if any(pair.system.model != NO_MODEL for pair in compared.pairs) else []


def gated(output: Output, results: Results, max_loss: str | None) -> Output:
    """With a line for each score that loses more than `max_loss`. A gate that nothing could fail is an error."""
    if max_loss is None:
        return output
    compared = Comparisons(results)
    rivals = [pair.system for pair in compared.pairs if not pair.is_reference]
    if not rivals or any(each.score is None for each in rivals):
        problem = "a measure is undefined" if rivals else "no system is set against a reference by retrieval"
        return replace(output, failures=[*output.failures, f"--max-loss cannot be checked, as {problem}"])
    losses = [
        f"{row['system']} loses {-row['change']:.2f}% of the {score_name([row])} of {reference_name([row])} on "
        f"{row['collection']}{'' if row['model'] == NO_MODEL else ' with ' + row['model']}, more than --max-loss "
        f"{max_loss}"
        for row in compared.losses(float(max_loss.removesuffix("%")))
    ]
    return replace(output, losses=losses)


def _rests_on_few(row: Row) -> bool:
    is_rival = row["system"] != row["against"]
    return is_rival and row["ci_low"] is not None and row["wins"] + row["losses"] < FEWEST_TO_DETECT


def _topics(compared: Comparisons) -> Table:
    rows = compared.topics()
    columns = [
        Column("system", "System"),
        *varying_columns(compared.scores, FAMILY),
        Column("topic", "Topic"),
        Column("title", "Title", shrinks=True),
        *([Column("weight", "Weight", "number")] if any(pair.system.weights for pair in compared.pairs) else []),
        Column("baseline", "Baseline", "score"),
        Column("score", "Score", "score"),
        Column("difference", "Difference", "difference"),
    ]
    chart = Chart("profile", "Topics from greatest gain to greatest loss", "system", "difference", panels=FAMILY)
    return Table("topics", "Gain by topic", columns, rows, charts=[chart], on_request=True, excerpt_by="difference")


def _strength(compared: Comparisons) -> Table:
    rows = compared.strength_and_gain()
    columns = [
        Column("system", "System"),
        *varying_columns(rows, FAMILY),
        Column("postings", "Postings", "count"),
        Column("postings_ratio", "Postings ratio", "ratio"),
        Column("vocabulary", "Vocabulary", "count"),
        Column("words_per_class", "Words per class", "number"),
        *gain_columns(compared.results.test),
    ]
    chart = Chart("scatter", "Gain against strength", "words_per_class", "change", "system", panels=FAMILY)
    notes = [
        "Postings: distinct pairs of a term and a document, and their ratio to the reference's. "
        "Vocabulary: distinct terms in the documents."
    ]
    if any(row["words_per_class"] is None for row in rows):
        notes.append("Words per class is n/a for a system that gives no one stem, or that works on raw text.")
    return Table("strength-and-gain", "Strength and gain", columns, rows, notes, charts=[chart], on_request=True)


def _model_orders(rows: Sequence[Row]) -> Table:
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
    return Table("models", "Does the order hold under another model?", columns, rows, notes)


def _correlations(compared: Comparisons) -> list[Table]:
    """And the points behind them."""
    rows, points, keys = compared.correlations(), compared.against_gold, (*FAMILY, "metric")
    if not rows:
        return []
    name, within = score_name(compared.scores), varying_columns(points, ("level", "mapping"))
    labels = [*varying_columns(points, FAMILY), Column("metric", "Metric"), *within]
    figures = [_SYSTEMS, _TAU, Column("p_raw", "p raw", "p"), Column("rho", "Spearman's rho", "difference")]
    notes = [_TAU_NOTE, "p is tau's, two-sided and not corrected. Few or similar systems make it weak evidence."]
    if any(row["part"] in ("ui", "oi", "errt") for row in rows):
        notes.append("For ui, oi and errt less is better, so it is a negative tau that agrees with retrieval.")
    plotted = [Column("system", "System"), *labels, Column("f", "F", "share"), Column("score", name, "score")]
    with_f = [point for point in points if point["f"] is not None]
    chart = Chart(
        "scatter", f"F against {name}", "f", "score", "system", panels=(*keys, *(each.key for each in within))
    )
    return [
        Table(
            "correlation",
            f"Do linguistic metrics predict {name}?",
            [*labels, Column("part", "Part"), *figures],
            rows,
            notes,
        ),
        Table("f-and-score", chart.title, plotted, with_f, charts=[chart], on_request=True),
    ]
