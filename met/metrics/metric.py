"""What every metric returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from met._util.arrays import Floats, share
from met.errors import MetError
from met.report.tables import Row
from met.statistics.resampling import Statistic


class UnfitGold(MetError):
    """The metric cannot be computed on this gold. The message says why."""


def defined(value: float | np.floating | Floats) -> float | None:
    return None if math.isnan(value) else float(value)


def f_measure(precision: Floats, recall: Floats) -> Floats:
    """The harmonic mean: 0 if both are 0, and NaN if either is."""
    return np.where(np.isnan(precision + recall), np.nan, share(2 * precision * recall, precision + recall))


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
    notes: Sequence[str] = ()
    categories: Sequence[Row] = ()
    statistic: Statistic = f_of_sums


def f_figures(parts: Floats) -> Row:
    return dict(zip(("precision", "recall", "f"), map(defined, precision_recall_f(parts.sum(axis=0))), strict=True))


def mean_score(precision: Floats, recall: Floats) -> Score:
    """The means of the words' precision and recall. A word with NaN is left out of that mean."""
    parts = np.column_stack([np.nan_to_num(precision), ~np.isnan(precision), np.nan_to_num(recall), ~np.isnan(recall)])
    return Score(f_figures(parts), parts)
