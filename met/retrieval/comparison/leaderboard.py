"""One line for each system, across collections. Each collection weighs the same, whatever its number of topics."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from met.retrieval.comparison.pairs import FAMILY, Pair, correct, grouped, rows_by
from met.retrieval.comparison.wording import (
    P_COLUMNS,
    reference_name,
    shared_setting,
    significance_note,
    varying_columns,
)
from met.statistics.level import is_significant
from met.statistics.paired import DECIMALS, paired_p
from met.statistics.ranks import ranks
from met.statistics.resampling import Floats, bootstrap_interval
from met.tables import Chart, Column, Row, Table

_SETTING = ("model", "measure")


def leaderboard_table(pairs: Sequence[Pair], scores: Sequence[Row], test: str, seed: int) -> Table:
    ranked: dict[tuple[str, ...], Row] = {}
    for family, members in rows_by(scores, *FAMILY).items():
        for row, rank in zip(members, ranks([row["score"] for row in members]), strict=True):
            ranked[*family, row["system"]] = row | {"rank": rank}
    collections = [collection for (collection,) in rows_by(scores, "collection")]
    rows, tested = [], []
    for key, own in grouped(pairs, lambda pair: (pair.system.model, pair.system.measure, pair.system.system)).items():
        rows.append(_row(own, [ranked[pair.system.collection, *key] for pair in own], collections, test, seed))
        if not all(pair.is_reference for pair in own):
            tested.append(rows[-1])
    correct(tested, _SETTING)
    settings = [sorted(members, key=_standing) for members in rows_by(rows, *_SETTING).values()]
    rows = [row for members in settings for row in members]

    columns = [
        Column("system", "System"),
        *varying_columns(rows, _SETTING),
        Column("collections", "Collections", "count"),
        Column("mean_change", "Mean gain", "change", best="highest", marked_by="p"),
        Column("ci_low", "CI low", "change"),
        Column("ci_high", "CI high", "change"),
        *P_COLUMNS,
        Column("mean_rank", "Mean rank", "number", best="lowest"),
        *(Column(f"change:{name}", name, "change", marked_by=f"p:{name}") for name in collections),
    ]
    notes = [
        significance_note(test),
        "Mean gain: the mean of the collections' % improvements. CI: its 95% bootstrap interval, not corrected.",
    ]
    if any(row["collections"] < len(collections) for row in rows):
        notes.append("Systems that miss a collection come last. Means compare only over the same collections.")
    chart = Chart(
        "intervals", "Mean gain and 95% interval", "mean_change", "system", "p", ("ci_low", "ci_high"),
        panels=(*_SETTING, "scope"),
    )  # fmt: skip
    by_rank = Chart("bars", "Mean rank (1 is best)", "system", "mean_rank", panels=chart.panels)
    title = f"Leaderboard against {reference_name(scores)}{shared_setting(rows)}"
    findings = _findings([row for row in settings[0] if row in tested], len(collections), reference_name(scores))
    groups = (*_SETTING, "covers")
    return Table(
        "leaderboard", title, columns, rows, notes, groups, [chart, by_rank], findings=findings, opens_report=True
    )


def _row(pairs: Sequence[Pair], scores: Sequence[Row], collections: Sequence[str], test: str, seed: int) -> Row:
    by_collection = {row["collection"]: row for row in scores}
    changes = [row["change"] for row in scores]
    system, reference = _by_topic(pairs)
    interval = None if None in changes else _interval(system, reference, seed)
    # Swapping a topic's two scores leaves these weights as they are, which keeps the test exact.
    sizes = (system + reference).sum(axis=0)
    weighted = (system - reference) @ np.divide(len(system), sizes, out=np.zeros_like(sizes), where=sizes != 0)
    p = paired_p(np.where(weighted.round(DECIMALS) == 0, 0, weighted), test, seed)
    return {
        **{key: scores[0][key] for key in ("system", *_SETTING)},
        "collections": len(scores),
        "covers": ", ".join(name for name in collections if name in by_collection),
        "scope": "on all collections" if len(scores) == len(collections) else "on some collections",
        "mean_change": None if None in changes else fmean(changes),
        "mean_difference": fmean(row["difference"] for row in scores),
        "ci_low": interval and interval[0],
        "ci_high": interval and interval[1],
        "p_raw": p,
        "p": p,
        "mean_rank": fmean(row["rank"] for row in scores),
        **{f"{key}:{name}": by_collection.get(name, {}).get(key) for key in ("change", "p") for name in collections},
    }


def _by_topic(pairs: Sequence[Pair]) -> tuple[Floats, Floats]:
    """Scores as topic ids x collections, 0 where a collection lacks the id.

    Topics with one id are resampled together, since they are often translations and so not independent.
    """
    ids = sorted({topic for pair in pairs for topic in pair.system.topics})
    place = {topic: row for row, topic in enumerate(ids)}
    system, reference = np.zeros((2, len(ids), len(pairs)))
    for column, pair in enumerate(pairs):
        rows = [place[topic] for topic in pair.system.topics]
        system[rows, column], reference[rows, column] = pair.system.values, pair.reference.values
    return system, reference


def _interval(system: Floats, reference: Floats, seed: int) -> tuple[float, float] | None:
    def mean_per_cent(sums: Floats) -> Floats:
        scores, baselines = np.split(sums, 2, axis=-1)
        return np.asarray(100 * np.mean(scores / baselines, axis=-1))

    return bootstrap_interval(np.hstack([system, reference]), np.hstack([reference, reference]), mean_per_cent, seed)


def _standing(row: Row) -> tuple[int, float]:
    return -row["collections"], np.inf if row["mean_change"] is None else -row["mean_change"]


def _findings(standing: Sequence[Row], collections: int, reference: str) -> list[str]:
    """`standing` leaves out the reference."""
    if len(standing) < 2 or (leader := standing[0])["collections"] < collections or leader["ci_low"] is None:
        return []
    figures = f"{leader['mean_change']:+.1f}% (95% interval {leader['ci_low']:+.1f}% to {leader['ci_high']:+.1f}%)"
    subject = f"Of the systems scored on {'both' if collections == 2 else f'all {collections}'} collections"
    if leader["mean_change"] <= 0:
        return [f"{subject}, none gains over {reference}. The nearest is {leader['system']}, with {figures}."]
    doubt = "" if is_significant(leader["p"]) else ", which could be chance"
    return [f"{subject}, {leader['system']} leads with a mean gain of {figures}{doubt}."]
