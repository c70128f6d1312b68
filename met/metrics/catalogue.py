"""The metrics by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from met._util.arrays import Floats
from met.analysers.systems import System
from met.analyses import NO_ONE_STEM
from met.metrics import outside_links
from met.metrics.boundaries import boundaries
from met.metrics.comma import comma
from met.metrics.emma import emma, emma_2
from met.metrics.gold import Gold
from met.metrics.labelling import Labelling
from met.metrics.lemma_accuracy import lemma_accuracy
from met.metrics.metric import Score
from met.metrics.paice import paice
from met.metrics.pairs import Sampling, word_pairs
from met.metrics.predictions import FLOORS, NO_STEMMING, Prediction
from met.metrics.sigmorphon import sigmorphon
from met.report.tables import Column

Scorer: TypeAlias = Callable[[Gold, Sequence[Prediction], Sampling], list[Score]]

F_COLUMNS = (
    Column("precision", "Precision", "share", "highest"),
    Column("recall", "Recall", "share", "highest"),
    Column("f", "F-measure", "share", "highest"),
)
DISTANCE = Column("distance", "Edit distance", "number", "lowest")
_PAICE_COLUMNS = (
    Column("ui", "UI", "number", "lowest"),
    Column("oi", "OI", "number", "lowest"),
    Column("sw", "SW", "number"),
    Column("errt", "ERRT", "number", "lowest"),
)


@dataclass(frozen=True)
class Metric:
    title: str
    score: Scorer
    columns: Sequence[Column] = F_COLUMNS
    tested: str = "f"  # the figure whose differences are tested
    outside_links: Callable[[Gold, Prediction], Floats] | None = None  # if it scores pairs of words
    floors: Sequence[System] = FLOORS


def _pairs(gold: Gold, predictions: Sequence[Prediction], sampling: Sampling) -> list[Score]:
    """A single run follows the order of the system's file, as the scripts do. A mean owes nothing to that order."""
    in_gold_order = np.arange(len(gold.lexicon))
    systems = [(p.labelling, p.file_order if sampling.repeats == 1 else in_gold_order) for p in predictions]
    return word_pairs(gold.labelling, systems, sampling)


def _together(score: Callable[[Gold, Sequence[Prediction]], list[Score]]) -> Scorer:
    return lambda gold, predictions, _: score(gold, predictions)


def _each(score: Callable[[Gold, Prediction], Score]) -> Scorer:
    return lambda gold, predictions, _: [score(gold, prediction) for prediction in predictions]


def _by_stems(score: Scorer) -> Scorer:
    """The figures of a system that gives no one stem are undefined."""

    def of_all(gold: Gold, predictions: Sequence[Prediction], sampling: Sampling) -> list[Score]:
        scores = score(gold, [each for each in predictions if each.stems is not None], sampling)
        stemless = ", ".join(each.name for each in predictions if each.stems is None)
        figures = dict.fromkeys(key for each in scores for key in each.figures)
        undefined = Score(figures, notes=[f"Undefined for {stemless}: {NO_ONE_STEM}."])
        return [undefined if each.stems is None else scores.pop(0) for each in predictions]

    return of_all


def _by_labels(score: Callable[[Labelling, Labelling], Score]) -> Scorer:
    return _each(lambda gold, prediction: score(gold.labelling, prediction.labelling))


def _comma(title: str, *, strict: bool, with_self: bool) -> Metric:
    score = _by_labels(partial(comma, strict=strict, with_self=with_self))
    return Metric(title, score, outside_links=partial(outside_links.of_labels, each_label_once=False))


METRICS = {
    "pairs": Metric(
        "Word pairs",
        _pairs,
        (*F_COLUMNS, Column("f_se", "SE of F", "share")),
        outside_links=partial(outside_links.of_labels, each_label_once=True),
    ),
    "emma": Metric("EMMA", _by_labels(emma)),
    "emma-2": Metric("EMMA-2", _by_labels(emma_2)),
    "comma-b0": _comma("CoMMA-B0", strict=False, with_self=False),
    "comma-b1": _comma("CoMMA-B1", strict=False, with_self=True),
    "comma-s0": _comma("CoMMA-S0", strict=True, with_self=False),
    "comma-s1": _comma("CoMMA-S1", strict=True, with_self=True),
    "bpr": Metric("Boundaries (BPR)", _together(partial(boundaries, strict=False))),
    "bpr-s": Metric("Boundaries (BPR-S)", _together(partial(boundaries, strict=True))),
    "sigmorphon": Metric("SIGMORPHON 2022", _each(sigmorphon), (*F_COLUMNS, DISTANCE)),
    "paice": Metric("Paice's indices", _by_stems(_together(paice)), _PAICE_COLUMNS, "errt", outside_links.of_paice),
    "lemma": Metric(
        "Lemma accuracy",
        _by_stems(_each(lemma_accuracy)),
        [Column("accuracy", "Accuracy", "share", "highest")],
        "accuracy",
        floors=(*FLOORS, NO_STEMMING),
    ),
}
