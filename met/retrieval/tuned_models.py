"""Weighting models whose parameters are tuned for each system, as in `BM25(b=[0.3, 0.5, 0.75])`.

Each fold of the topics is ranked with the setting that does best on the other folds. The folds follow from the
judgments, so every system has the same. The result is one run, which is measured and written as any other is.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.analysers.spec import parse_grid
from met.collection.judgments import Judgments
from met.errors import MetError
from met.retrieval.engines import Engine
from met.retrieval.run import Run
from met.statistics.significance import DECIMALS

FOLDS = 5


def is_tuned(model: str) -> bool:
    return "[" in model


def settings_of(model: str, engine: Engine) -> list[str]:
    """Each setting once, with the values of the lists as they are written. A model without lists has one."""
    return list(
        {engine.model_name(each): each for each in (parse_grid(model).specs if is_tuned(model) else [model])}.values()
    )


def canonical_name(model: str, engine: Engine) -> str:
    first, *others = map(engine.model_name, settings_of(model, engine))
    if not others:
        return first
    spaced = re.sub(r"\s+", "", model).replace(",", ", ")
    return re.sub(r"^\w+", first.partition("(")[0], spaced)


def refuse_tuned(models: Iterable[str], command: str) -> None:
    if tuned := next(filter(is_tuned, models), None):
        raise MetError(f"{command} needs one setting of the model, and {tuned} lists several. `met score` tunes them")


def cross_validated(
    runs: Iterable[tuple[str, Run]], judgments: Judgments, measure: Callable[[Run], NDArray[np.float64]]
) -> tuple[Run, tuple[str, ...]]:
    """From each setting's run: the run of the folds' choices, and those choices. A tie goes to the first setting.

    Topics without judgments are ranked with the setting that does best on all others.
    """
    folds = _folds(judgments)
    of_judged = folds["fold"].to_numpy()
    count = int(of_judged.max()) + 1
    trained_on, sizes = [of_judged != fold for fold in range(count + 1)], judgments.sizes
    best, choices, whole = np.full(count + 1, -np.inf), np.full(count + 1, "", dtype=object), None
    for setting, run in runs:
        values = measure(run)
        means = np.round([np.average(values[others], weights=sizes[others]) for others in trained_on], DECIMALS)
        is_better = means > best
        best[is_better], choices[is_better] = means[is_better], setting
        of_topics = run.topic_ids.replace_strict(folds["topic"], folds["fold"], default=count).to_numpy()
        whole = run if whole is None else _spliced(whole, run, is_better[of_topics])
    assert whole is not None
    return whole, tuple(choices[:count])


def _folds(judgments: Judgments) -> pl.DataFrame:
    """A row (`topic`, `fold`) for each of the topic set, in its order. No fold is empty."""
    from met.collection.splits import parts_of

    parts = judgments.topics.to_frame("topic").join(parts_of(judgments.qrels, FOLDS), on="topic", maintain_order="left")
    if parts["part"].n_unique() < 2:
        raise MetError("a model cannot be tuned where all topics seek the same documents, as none can be held out")
    return parts.select("topic", fold=pl.col("part").rank("dense").cast(pl.Int64) - 1)


def _spliced(run: Run, other: Run, is_taken: NDArray[np.bool_]) -> Run:
    """With the other's ranking for the topics that are taken."""
    if not is_taken.any():
        return run
    shape = len(is_taken), max(run.documents.shape[1], other.documents.shape[1])
    documents, scores = np.full(shape, -1, dtype=np.int32), np.full(shape, np.nan)
    for each, rows in ((run, ~is_taken), (other, is_taken)):
        width = each.documents.shape[1]
        documents[rows, :width], scores[rows, :width] = each.documents[rows], each.scores[rows]
    return replace(run, documents=documents, scores=scores, undefined=max(run.undefined, other.undefined))
