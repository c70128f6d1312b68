"""One line for each system, across collections. Each collection weighs the same, whatever its number of topics."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean

import numpy as np

from met.report.tables import Chart, Column, Row, Table
from met.retrieval.comparison.pairs import FAMILY, Pair, correct, grouped, rows_by, with_scores
from met.retrieval.comparison.wording import (
    P_COLUMNS,
    gain_columns,
    listed,
    reference_name,
    shared_setting,
    significance_note,
    varying_columns,
)
from met.statistics.paired import DEFAULT_TEST, RANK_TEST, TESTS, mean_test, topic_differences
from met.statistics.significance import DECIMALS, Verdict, interval_note, is_significant, leaders, ranks

_SETTING = ("model", "measure")


def leaderboard_table(pairs: Sequence[Pair], scores: Sequence[Row], test: str, seed: int) -> Table:
    ranked = {key: row for key, (row, *_) in rows_by(scores, *FAMILY, "system").items()}
    for family, members in rows_by(with_scores(scores), *FAMILY).items():
        for row, rank in zip(members, ranks([row["score"] for row in members]), strict=True):
            ranked[*family, row["system"]] = row | {"rank": rank}
    collections = [collection for (collection,) in rows_by(scores, "collection")]
    rows, rivals = [], []
    for key, own in grouped(pairs, lambda pair: (pair.system.model, pair.system.measure, pair.system.system)).items():
        rows.append(_row(own, [ranked[pair.system.collection, *key] for pair in own], collections, test, seed))
        if not all(pair.is_reference for pair in own):
            rivals.append(rows[-1])
    correct([row for row in rivals if row["collections"] > 1], _SETTING)
    settings = [sorted(members, key=_standing) for members in rows_by(rows, *_SETTING).values()]
    rows = [row for members in settings for row in members]

    columns = [
        Column("system", "System"),
        *varying_columns(rows, (*_SETTING, "against")),
        Column("collections", "Collections", "count"),
        Column("mean_change", "Mean gain", "change", best="highest", marked_by="p"),
        Column("ci_low", "CI low", "change"),
        Column("ci_high", "CI high", "change"),
        *P_COLUMNS,
        Column("mean_rank", "Mean rank", "number", best="lowest"),
        *(column for name in collections for column in gain_columns(test, name)),
    ]
    chart = Chart(
        "intervals", "Mean gain and 95% interval (filled: significant after Holm's correction)", "mean_change",
        "system", "p", ("ci_low", "ci_high"), panels=(*_SETTING, "scope", "against"),
    )  # fmt: skip
    by_rank = Chart("bars", "Mean rank (1 is best)", "system", "mean_rank", panels=(*_SETTING, "scope"))
    title = f"Leaderboard against {reference_name(scores)}{shared_setting(rows)}"
    findings = _findings([row for row in settings[0] if row in rivals], len(collections))
    notes, groups = _notes(rows, scores, test), (*_SETTING, "covers")
    return Table(
        "leaderboard", title, columns, rows, notes, groups, [chart, by_rank], findings=findings, opens_report=True
    )


def _row(pairs: Sequence[Pair], scores: Sequence[Row], collections: Sequence[str], test: str, seed: int) -> Row:
    """A collection on which the measure is undefined takes no part."""
    first, pairs, scores = scores[0], [pair for pair in pairs if pair.system.score is not None], with_scores(scores)
    by_collection = {row["collection"]: row for row in scores}
    changes, references = [row["change"] for row in scores], dict.fromkeys(row["against"] for row in scores)
    has_mean = len(references) == 1 and None not in changes
    return {
        **{key: first[key] for key in ("system", *_SETTING)},
        "against": " or ".join(references) or first["against"],
        "collections": len(scores),
        "covers": ", ".join(name for name in collections if name in by_collection),
        "scope": "on all collections" if len(scores) == len(collections) else "on some collections",
        "mean_change": fmean(changes) if has_mean else None,
        "mean_difference": fmean(row["difference"] for row in scores) if len(references) == 1 else None,
        **dict.fromkeys(("test", "ci_low", "ci_high", "p_raw", "p")),
        "p_is_bound": False,
        **(_tested(pairs, scores, test, seed) if has_mean else {}),
        "mean_rank": fmean(row["rank"] for row in scores) if scores else None,
        **{
            f"{key}:{name}": by_collection.get(name, {}).get(key)
            for key in (("change", "shift", "p") if test == RANK_TEST else ("change", "p"))
            for name in collections
        },
    }


def _tested(pairs: Sequence[Pair], scores: Sequence[Row], test: str, seed: int) -> Row:
    """Ranks cannot test a mean. A system on one collection has had its test there, and gets no second verdict."""
    if len(scores) > 1:
        test = DEFAULT_TEST if test == RANK_TEST else test
        found = _mean_gain_test(pairs, test, seed)
        return {"test": test, "p": found.p_raw} | asdict(found)
    if test == RANK_TEST:
        return {}
    verdict = {key: scores[0][key] for key in ("test", "p_raw", "p", "p_is_bound")}
    return asdict(_mean_gain_test(pairs, test, seed)) | verdict


def _mean_gain_test(pairs: Sequence[Pair], test: str, seed: int) -> Verdict:
    """Test the mean of the % gains, as a sum over topic ids. For one collection it is that collection's own test.

    A topic's term is its first-order influence on that mean, through both its gain and its baseline, plus its share of
    the mean. Topics with one id are one unit, since they are often translations and so not independent.
    """
    ids = sorted({topic for pair in pairs for topic in pair.system.topics})
    place = {topic: row for row, topic in enumerate(ids)}
    gains, shares = np.zeros((2, len(ids), len(pairs)))
    for column, pair in enumerate(pairs):
        rows, baseline = [place[topic] for topic in pair.system.topics], np.array(pair.reference.values)
        gains[rows, column], shares[rows, column] = pair.differences / baseline.sum(), baseline / baseline.sum()
    departures = gains.sum(axis=0) - gains.sum(axis=0).mean()
    terms = topic_differences(len(ids) * gains.mean(axis=1), len(ids) * (departures * shares).mean(axis=1))
    return mean_test(100 * terms, len(ids) * shares.mean(axis=1), test, seed)


def _standing(row: Row) -> tuple[int, float, float]:
    gain = -np.inf if row["mean_change"] is None else round(row["mean_change"], DECIMALS)
    return -row["collections"], -gain, row["mean_rank"] or 0


def _notes(rows: Sequence[Row], scores: Sequence[Row], test: str) -> list[str]:
    notes = [significance_note(test), "Mean gain: the mean of the collections' % improvements."]
    if test == RANK_TEST:
        notes[-1] += f" Its star, p and CI are from the {TESTS[DEFAULT_TEST]}, as ranks cannot test a mean."
    notes.append(interval_note("the mean gain"))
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


def _findings(rivals: Sequence[Row], collections: int) -> list[str]:
    """`rivals` leaves out the reference."""
    complete = [row for row in rivals if row["collections"] == collections and row["mean_change"] is not None]
    if len(rivals) < 2 or not complete:
        return []
    top = [complete[place] for place in leaders([row["mean_change"] for row in complete])]
    leader, names = top[0], listed([row["system"] for row in top])
    figures = f"{leader['mean_change']:+.1f}%"
    if len(top) == 1 and None not in (leader["ci_low"], leader["ci_high"]):
        figures += f" (95% interval {leader['ci_low']:+.1f}% to {leader['ci_high']:+.1f}%)"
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
