"""Choosing among settings by cross-validation: each topic is scored with the setting that other topics chose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from met._util.digest import digest, short, signature
from met.results import Evaluation, Results, Row, SystemFacts
from met.statistics.comparisons import SYSTEM_FACTS, Comparisons, per_cent
from met.statistics.significance import leaders


@dataclass(frozen=True)
class Fold:
    topics: NDArray[np.intp]  # held out
    choice: int  # the setting that is best on all other topics


@dataclass(frozen=True)
class Tuning:
    tuned: Row  # the cross-validated score against the reference
    best: list[str]  # the settings that lead on all topics
    curve: list[Row]  # a row for each setting
    folds: list[Row]


def cross_validate(values: NDArray[np.float64], topic_ids: Sequence[str], folds: int, seed: int) -> list[Fold]:
    """`values` is settings x topics. The folds depend on the topics' ids and the seed, not on their order."""
    shuffled = np.random.default_rng(seed).permutation(np.argsort(topic_ids))
    held_out = [np.sort(shuffled[fold::folds]) for fold in range(folds)]
    return [Fold(topics, _leaders(np.delete(values, topics, axis=1))[0]) for topics in held_out]


def tune(results: Results, name: str, folds: int) -> Tuning:
    """The results are of one collection, model and measure, and their systems are the settings."""
    pairs, topics = Comparisons(results).pairs, list(results.datasets[0].topics)
    settings, reference = [pair.system for pair in pairs], pairs[0].reference
    values = np.array([each.values for each in settings])
    chosen, best = cross_validate(values, topics, folds, results.seed), [settings[at] for at in _leaders(values)]
    held_out = np.empty(len(topics))
    for fold in chosen:
        held_out[fold.topics] = values[fold.choice, fold.topics]
    signed = {"system": short(digest([each.settings["system"] for each in settings])), "folds": str(folds)}
    tuned = replace(best[0], system=name, values=held_out.tolist(), settings={**best[0].settings, **signed})
    systems = [SystemFacts(tuned.collection, name), SystemFacts(tuned.collection, reference.system, is_listed=False)]
    [row] = Comparisons(replace(results, systems=systems, evaluations=[reference, tuned])).scores
    row = {
        key: value for key, value in row.items() if key not in (*SYSTEM_FACTS, "postings_ratio", "baseline_index_bytes")
    }
    curve = [
        {
            "system": pair.system.system,
            "score": pair.system.score,
            "change": per_cent(pair.gain, reference.score),
            "chosen": sum(fold.choice == at for fold in chosen),
            "signature": signature(pair.system.settings),
        }
        for at, pair in enumerate(pairs)
    ]
    by_fold = [
        {
            "fold": number,
            "topics": len(fold.topics),
            "system": settings[fold.choice].system,
            "baseline": _score_on(fold, reference),
            "score": _score_on(fold, settings[fold.choice]),
            "topic_ids": " ".join(topics[topic] for topic in fold.topics),
        }
        for number, fold in enumerate(chosen, 1)
    ]
    row |= {"folds": folds, "best": best[0].system, "best_score": best[0].score}
    return Tuning(row, [each.system for each in best], curve, by_fold)


def _leaders(values: NDArray[np.float64]) -> list[int]:
    return leaders(values.mean(axis=1).tolist())


def _score_on(fold: Fold, each: Evaluation) -> float | None:
    return replace(each, values=[each.values[topic] for topic in fold.topics]).score
