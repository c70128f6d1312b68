"""Choosing among settings by cross-validation: each topic is scored with the setting that other topics chose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from met._util.digest import digest, short
from met.analysers.spec import Grid
from met.report.tables import Chart, Column, Row, Table
from met.retrieval.comparison.pairs import Pair, gain, per_cent, score_rows
from met.retrieval.comparison.remarks import remark_notes
from met.retrieval.comparison.wording import listed, score_name
from met.retrieval.evaluation import SYSTEM_FACTS, Evaluation
from met.retrieval.measures import summarise
from met.statistics.paired import DEFAULT_TEST, TESTS
from met.statistics.significance import leaders


@dataclass(frozen=True)
class Fold:
    topics: NDArray[np.intp]  # held out
    choice: int  # the setting that is best on all other topics


def cross_validate(values: NDArray[np.float64], topic_ids: Sequence[str], folds: int, seed: int) -> list[Fold]:
    """`values` is settings x topics. The folds depend on the topics' ids and the seed, not on their order."""
    shuffled = np.random.default_rng(seed).permutation(np.argsort(topic_ids))
    held_out = [np.sort(shuffled[fold::folds]) for fold in range(folds)]
    return [Fold(topics, _best(np.delete(values, topics, axis=1))) for topics in held_out]


def _best(values: NDArray[np.float64]) -> int:
    """Of equals, the first."""
    return leaders(values.mean(axis=1).tolist())[0]


def tuning_tables(
    name: str, grid: Grid, baseline: Evaluation, candidates: Sequence[Evaluation], folds: int, seed: int
) -> list[Table]:
    values = np.array([each.values for each in candidates])
    chosen = cross_validate(values, baseline.topics, folds, seed)
    best, *equals = (candidates[place] for place in leaders(values.mean(axis=1).tolist()))
    held_out = np.empty(len(baseline.topics))
    for fold in chosen:
        held_out[fold.topics] = values[fold.choice, fold.topics]
    systems = short(digest([each.settings["system"] for each in candidates]))
    settings = {**best.settings, "system": systems, "folds": str(folds)}
    tuned = replace(best, system=name, values=held_out.tolist(), settings=settings, changed=None, changes_queries=None)
    [row] = score_rows([Pair(tuned, baseline)], DEFAULT_TEST, seed)
    row = {key: value for key, value in row.items() if key not in (*SYSTEM_FACTS, "postings_ratio")}
    row |= {"folds": folds, "best": best.system, "best_score": best.score}
    row["tied"] = listed([each.system for each in (best, *equals)]) if equals else None
    return [
        _summary(row, baseline, candidates),
        _curve(grid, baseline, candidates, chosen, score_name([row])),
        _folds(baseline, candidates, chosen, score_name([row])),
    ]


def _summary(row: Row, baseline: Evaluation, candidates: Sequence[Evaluation]) -> Table:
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
        f"p: {TESTS[DEFAULT_TEST]} against no stemming. Stop list: {candidates[0].stop_list}.",
        *remark_notes(candidates, [baseline]),
    ]
    return Table("tuned", f"{row['collection']}: tuning ({row['model']}, {row['measure']})", columns, [row], notes)


def _curve(
    grid: Grid, baseline: Evaluation, candidates: Sequence[Evaluation], chosen: Sequence[Fold], name: str
) -> Table:
    """The first list runs along the chart's axis, and the others tell its lines apart."""
    along: list[float] | list[str] = _numbers([point[0] for point in grid.points])
    rows: list[Row] = [
        {
            "system": each.system,
            "value": along[at],
            "others": ", ".join(map("=".join, zip(grid.axes[1:], point[1:], strict=True))) or None,
            "score": each.score,
            "change": per_cent(gain(each, baseline), baseline.score),
            "chosen": sum(fold.choice == at for fold in chosen),
            "signature": each.signature(),
        }
        for at, (each, point) in enumerate(zip(candidates, grid.points, strict=True))
    ]
    columns = [
        Column("system", "Setting"),
        Column("score", name, "score", best="highest"),
        Column("change", "% improvement", "change"),
        Column("chosen", "Folds that chose it", "count"),
    ]
    chart = Chart("line", f"{name} by {grid.axes[0]}", "value", "score", "others" if len(grid.axes) > 1 else None)
    note = "The highest of these is optimistic, as it is picked on the topics that score it."
    return Table("curve", "Every setting on all topics", columns, rows, [note], charts=[chart])


def _numbers(values: list[str]) -> list[float] | list[str]:
    try:
        numbers = list(map(float, values))
    except ValueError:
        return values
    return numbers if all(map(math.isfinite, numbers)) else values


def _folds(baseline: Evaluation, candidates: Sequence[Evaluation], chosen: Sequence[Fold], name: str) -> Table:
    def held_out(each: Evaluation, fold: Fold) -> float:
        return summarise(each.measure, [each.values[topic] for topic in fold.topics])

    rows: list[Row] = [
        {
            "fold": number,
            "topics": len(fold.topics),
            "system": candidates[fold.choice].system,
            "baseline": held_out(baseline, fold),
            "score": held_out(candidates[fold.choice], fold),
            "topic_ids": " ".join(baseline.topics[topic] for topic in fold.topics),
        }
        for number, fold in enumerate(chosen, 1)
    ]
    columns = [
        Column("fold", "Fold", "count"),
        Column("topics", "Topics", "count"),
        Column("system", "Chosen by the other folds"),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", name, "score"),
    ]
    return Table("folds", "Each fold's held-out topics", columns, rows, on_request=True)
