"""What a metric says of itself, and what it returns."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from met._util.arrays import Floats, f_measure, share
from met.diagnostics import about
from met.options import Settings
from met.results import Row
from met.statistics.resampling import Statistic

if TYPE_CHECKING:
    from met.metrics.gold import Gold
    from met.metrics.predictions import Prediction

type Scorer = Callable[[Gold, Sequence[Prediction], Settings], list[Score]]
type Best = Literal["highest", "lowest"] | None

F_FIGURES: dict[str, Best] = {"precision": "highest", "recall": "highest", "f": "highest"}


def defined(value: float | np.floating | Floats) -> float | None:
    return None if math.isnan(value) else float(value)


def precision_recall_f(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """From (..., 4) sums: precision's numerator and denominator, then recall's. NaN where a denominator is 0."""
    precision, recall = share(sums[..., 0], sums[..., 1], np.nan), share(sums[..., 2], sums[..., 3], np.nan)
    return precision, recall, f_measure(precision, recall)


def f_of_sums(sums: Floats) -> Floats:
    return precision_recall_f(sums)[2]


@dataclass(frozen=True)
class Score:
    figures: Row
    parts: Floats | None = None  # words x k; `statistic` gives the tested figure from the column sums
    categories: Sequence[Row] = ()
    statistic: Statistic = f_of_sums


@dataclass(frozen=True)
class Metric:
    title: str
    score: Scorer  # of all systems together, since they may share work
    figures: Mapping[str, Best] = field(default_factory=F_FIGURES.copy)  # those for people, and which end is good
    tested: str = "f"  # the figure whose differences are tested
    plotted: tuple[str, str] | None = ("recall", "precision")  # the figures that trade off against each other
    options: Sequence[str] = ()  # those that bear on it, for its rows and signatures
    floors: Sequence[str] = ("one label", "trunc:4")
    needs_stems: bool = False  # if so, it is undefined for a system that gives no one stem
    # If it scores pairs of words: for each word, how far its parts are shared with words of other lemmas.
    outside_links: Callable[[Gold, Prediction], Floats] | None = None


def each_system(score: Callable[[Gold, Prediction], Score]) -> Scorer:
    """The scorer of a metric that takes one system at a time."""

    def scored(gold: Gold, prediction: Prediction) -> Score:
        with about(system=prediction.name):
            return score(gold, prediction)

    return lambda gold, predictions, _: [scored(gold, prediction) for prediction in predictions]


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def from_counts(right: int, given: int, wanted: int) -> Row:
    """F is the harmonic mean, and 0 for a system that gives nothing where something is wanted."""
    return {"precision": ratio(right, given), "recall": ratio(right, wanted), "f": ratio(2 * right, given + wanted)}


def f_figures(parts: Floats) -> Row:
    return dict(zip(("precision", "recall", "f"), map(defined, precision_recall_f(parts.sum(axis=0))), strict=True))


def mean_score(precision: Floats, recall: Floats) -> Score:
    """The means of the words' precision and recall. A word with NaN is left out of that mean."""
    parts = np.column_stack([np.nan_to_num(precision), ~np.isnan(precision), np.nan_to_num(recall), ~np.isnan(recall)])
    return Score(f_figures(parts), parts)
