"""The tables of retrieval: scores, the leaderboard, topics, what the topics can detect, and tuning."""

import math
from collections.abc import Sequence
from dataclasses import replace

from met.analysers.spec import Grid
from met.report.messages import counted, listed
from met.report.tables import Chart, Column, Output, Table, varying_columns
from met.report.wording import (
    P_COLUMNS,
    TEST_NAMES,
    collection_name,
    cost_columns,
    cost_notes,
    cost_phrase,
    gain_columns,
    interval_note,
    reference_name,
    score_name,
    shared_setting,
    significance_note,
)
from met.results import NO_MODEL, Results, Row
from met.statistics.comparisons import FAMILY, SETTING, Comparisons, rows_by, with_scores
from met.statistics.paired import DEFAULT_TEST, FEWEST_TO_DETECT, POWER, RANK_TEST
from met.statistics.significance import DECIMALS, SIGNIFICANCE_LEVEL, is_significant, leaders
from met.statistics.tuning import Tuning

_CHANCE = f"{POWER:.0%} power at p < {SIGNIFICANCE_LEVEL}, before correction"
_SYSTEMS, _TAU = Column("systems", "Systems", "count"), Column("tau", "Kendall's tau", "difference")
_TAU_NOTE = "Kendall's tau is +1 for the same order of systems and -1 for the reverse, and n/a if all systems tie."


def retrieval_tables(results: Results, wanted: str | None = None) -> list[Table]:
    """Every table that these results allow, `scores` first. One collection has a leaderboard only if it is `wanted`."""
    compared = Comparisons(results)
    if not compared.pairs:
        return []
    has_leaderboard = len(compared.collections) > 1 or wanted == "leaderboard"
    tables = [
        _scores(compared),
        *([_leaderboard(compared)] if has_leaderboard else []),
        _topics(compared),
        _strength(compared),
        _model_orders(compared.model_orders()),
        *_correlations(compared),
        _sensitivity(compared.sensitivity()),
    ]
    return [table for table in tables if table.rows]


def _scores(compared: Comparisons) -> Table:
    rows, test = compared.scores, compared.results.test
    name, families = score_name(rows), list(rows_by(with_scores(rows), *FAMILY).values())
    collections = compared.collections
    columns = [
        Column("system", "System"),
        *varying_columns(rows, (*FAMILY, "against")),
        Column("baseline", "Baseline" if name == "Score" else f"Baseline {name}", "score"),
        Column("score", name, "score", best="highest"),
        *gain_columns(test),
        *cost_columns(rows),
        Column("ci_low", "CI low", "difference"),
        Column("ci_high", "CI high", "difference"),
        *P_COLUMNS,
        *(Column(key, key.capitalize(), "count") for key in ("wins", "ties", "losses")),
    ]
    if any(row["coverage"] is not None for row in rows):
        columns += [Column("coverage", "Coverage", "share"), Column("query_coverage", "Query coverage", "share")]
    sizes = Column("baseline_index_bytes", "Baseline bytes", "count"), Column("index_bytes", "Index bytes", "count")
    columns += [column for column in sizes if any(row[column.key] for row in rows)]
    tested, called = ("shift", "Shift") if test == RANK_TEST else ("difference", "Gain")
    notes = [significance_note(test), interval_note("the shift" if test == RANK_TEST else "the difference in score")]
    if any(_rests_on_few(row) for row in rows):
        notes.append(f"An interval that rests on fewer than {FEWEST_TO_DETECT} wins and losses is often too narrow.")
    notes += cost_notes(rows)
    caption = f"{called} and 95% interval (filled: significant after Holm's correction)"
    charts = [Chart("intervals", caption, tested, "system", "p", ("ci_low", "ci_high"), FAMILY)]
    if len(collections) > 1:
        charts.insert(0, Chart("heatmap", "% improvement", "collection", "system", "change", panels=FAMILY[1:]))
    findings = [
        _finding(family, len(collections) > 1) for family in families if _setting(family[0]) == _setting(families[0][0])
    ]
    if len(rows_by(rows, *FAMILY)) == len(families) == 1 and (
        sensitivity := _sensitivity_sentence(compared.sensitivity()[0], test)
    ):
        notes.append(sensitivity)
        findings.append(sensitivity)
    subject = f"{collection_name(rows[0])}: retrieval" if len(collections) == 1 else "Retrieval"
    title = f"{subject} against {reference_name(rows)}{shared_setting(rows)}"
    return Table(
        "scores",
        title,
        columns,
        rows,
        [*notes, *_halves(compared), *_stop_lists(compared)],
        FAMILY,
        charts,
        findings=findings,
        scope={},
    )


def _halves(compared: Comparisons) -> list[str]:
    halves = {pair.system.collection: half for pair in compared.pairs if (half := pair.system.settings.get("split"))}
    named = [f"the {half} half" + (f" of {name}" if compared.collections[1:] else "") for name, half in halves.items()]
    return [f"Topics: {listed(named)}."] if named else []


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


def _sensitivity(found: Sequence[Row]) -> Table:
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
    figures += cost_phrase([row["postings_ratio"] for row in top])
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


def _leaderboard(compared: Comparisons) -> Table:
    scores, collections, test = compared.scores, compared.collections, compared.results.test
    rows = [
        row | {"scope": "on all collections" if row["collections"] == len(collections) else "on some collections"}
        for row in compared.leaderboard()
    ]
    is_rival = {row["system"] for row in scores if row["system"] != row["against"]}
    columns = [
        Column("system", "System"),
        *varying_columns(rows, (*SETTING, "against")),
        Column("collections", "Collections", "count"),
        Column("mean_change", "Mean gain", "change", best="highest", marked_by="p"),
        *cost_columns(rows, "mean_postings_ratio"),
        Column("ci_low", "CI low", "change"),
        Column("ci_high", "CI high", "change"),
        *P_COLUMNS,
        Column("mean_rank", "Mean rank", "number", best="lowest"),
        *(column for name in collections for column in gain_columns(test, name)),
    ]
    chart = Chart(
        "intervals", "Mean gain and 95% interval (filled: significant after Holm's correction)", "mean_change",
        "system", "p", ("ci_low", "ci_high"), panels=(*SETTING, "scope", "against"),
    )  # fmt: skip
    by_rank = Chart("bars", "Mean rank (1 is best)", "system", "mean_rank", panels=(*SETTING, "scope"))
    title = f"Leaderboard against {reference_name(scores)}{shared_setting(rows)}"
    findings = _leaders(
        [row for row in rows if row["system"] in is_rival and _setting(row) == _setting(rows[0])], len(collections)
    )
    notes, groups = _leaderboard_notes(rows, scores, test), (*SETTING, "covers")
    return Table(
        "leaderboard", title, columns, rows, notes, groups, [chart, by_rank], findings=findings, opens_report=True
    )


def _leaderboard_notes(rows: Sequence[Row], scores: Sequence[Row], test: str) -> list[str]:
    notes = [significance_note(test), "Mean gain: the mean of the collections' % improvements."]
    if test == RANK_TEST:
        notes[-1] += f" Its star, p and CI are from the {TEST_NAMES[DEFAULT_TEST]}, as ranks cannot test a mean."
    notes.append(interval_note("the mean gain"))
    notes += cost_notes(rows, "mean_postings_ratio")
    if len(with_scores(scores)) < len(scores):
        notes.append("A collection on which the measure has no score counts as missed, by every system.")
    if any(row["scope"] != "on all collections" for row in rows):
        notes.append("Systems that miss a collection come last. Means compare only over the same collections.")
    if len(by_reference := rows_by(scores, "against")) > 1:
        uses = (
            f"{reference_name(own)} on {listed([name for (name,) in rows_by(own, 'collection')])}"
            for own in by_reference.values()
        )
        notes.append(f"The reference is {'; '.join(uses)}. Gains over different references have no mean.")
    return notes


def _leaders(rivals: Sequence[Row], collections: int) -> list[str]:
    """`rivals` leaves out the reference."""
    complete = [row for row in rivals if row["collections"] == collections and row["mean_change"] is not None]
    if len(rivals) < 2 or not complete:
        return []
    top = [complete[place] for place in leaders([row["mean_change"] for row in complete])]
    leader, names = top[0], listed([row["system"] for row in top])
    figures = f"{leader['mean_change']:+.1f}%"
    if len(top) == 1 and None not in (leader["ci_low"], leader["ci_high"]):
        figures += f" (95% interval {leader['ci_low']:+.1f}% to {leader['ci_high']:+.1f}%)"
    figures += cost_phrase([row["mean_postings_ratio"] for row in top])
    subject = f"Of the systems scored on {'both' if collections == 2 else f'all {collections}'} collections"
    if round(leader["mean_change"], DECIMALS) <= 0:
        nearest = f"The nearest {'are' if len(top) > 1 else 'is'} {names}"
        return [f"{subject}, none gains over {reference_name(top)}. {nearest}, with {figures}."]
    if all(is_significant(row["p"]) for row in top):
        doubt = ""
    elif all(is_significant(row["p_raw"]) for row in top):
        doubt = ", which could be chance among so many systems"
    else:
        doubt = ", which could be chance"
    lead = "tie for the lead" if len(top) > 1 else "leads"
    return [f"{subject}, {names} {lead} with a mean gain of {figures}{doubt}."]


def _topics(compared: Comparisons) -> Table:
    rows = compared.topics()
    columns = [
        Column("system", "System"),
        *varying_columns(compared.scores, FAMILY),
        Column("topic", "Topic"),
        Column("title", "Title"),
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
        Column("postings_ratio", "Postings ratio", "number"),
        Column("vocabulary", "Vocabulary", "count"),
        Column("words_per_class", "Words per class", "number"),
        *gain_columns(compared.results.test),
    ]
    chart = Chart("scatter", "Strength against gain", "postings_ratio", "change", "system", panels=FAMILY)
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


def tuning_tables(results: Results, tuning: Tuning, grid: Grid) -> list[Table]:
    row = tuning.tuned | {"tied": listed(tuning.best) if len(tuning.best) > 1 else None}
    name, scope = score_name([row]), {key: row[key] for key in FAMILY}
    return [
        _tuned(row, results.datasets[0].stop_list),
        _curve(tuning.curve, grid, name, scope),
        _folds(tuning.folds, name),
    ]


def _tuned(row: Row, stop_list: str) -> Table:
    name = score_name([row])
    columns = [
        Column("system", "System"),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", f"Cross-validated {name}", "score"),
        Column("change", "% improvement", "change", marked_by="p"),
        Column("p", "p", "p"),
        Column("tied", "Tied on all topics") if row["tied"] else Column("best", "Best on all topics"),
    ]
    advice = "any of the tied settings" if row["tied"] else row["best"]
    notes = [
        f"Report the cross-validated score: each of {row['folds']} folds of the {row['topics']:,} topics is scored "
        f"with the setting that the other folds chose. Use {advice} on new topics.",
        f"p: {TEST_NAMES[DEFAULT_TEST]} against {reference_name([row])}. Stop list: {stop_list}.",
    ]
    return Table(
        "tuned", f"{row['collection']}: tuning ({row['model']}, {row['measure']})", columns, [row], notes, scope={}
    )


def _curve(settings: Sequence[Row], grid: Grid, name: str, scope: Row) -> Table:
    """The first list runs along the chart's axis, and the others tell its lines apart."""
    along: list[float] | list[str] = _numbers([point[0] for point in grid.points])
    others = [", ".join(map("=".join, zip(grid.axes[1:], point[1:], strict=True))) or None for point in grid.points]
    rows = [{"system": None, "value": along[at], "others": others[at]} | row for at, row in enumerate(settings)]
    columns = [
        Column("system", "Setting"),
        Column("score", name, "score", best="highest"),
        Column("change", "% improvement", "change"),
        Column("chosen", "Folds that chose it", "count"),
    ]
    chart = Chart("line", f"{name} by {grid.axes[0]}", "value", "score", "others" if len(grid.axes) > 1 else None)
    note = "The highest of these is optimistic, as it is picked on the topics that score it."
    return Table("curve", "Every setting on all topics", columns, rows, [note], charts=[chart], scope=scope)


def _numbers(values: list[str]) -> list[float] | list[str]:
    try:
        numbers = list(map(float, values))
    except ValueError:
        return values
    return numbers if all(map(math.isfinite, numbers)) else values


def _folds(rows: Sequence[Row], name: str) -> Table:
    columns = [
        Column("fold", "Fold", "count"),
        Column("topics", "Topics", "count"),
        Column("system", "Chosen by the other folds"),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", name, "score"),
    ]
    return Table("folds", "Each fold's held-out topics", columns, rows, on_request=True)
