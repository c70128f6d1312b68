"""Choosing among settings by cross-validation: each topic is scored with the setting that other topics chose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from met._util.digest import digest, short, signature
from met.results import Evaluation, Results, Row, SystemFacts
from met.statistics.comparisons import SYSTEM_FACTS, Comparisons, Pair, grouped, per_cent
from met.statistics.significance import leaders

USUAL_FOLDS = 5
_OF_ONE_SYSTEM = (*SYSTEM_FACTS, "postings_ratio", "baseline_index_bytes")


@dataclass(frozen=True)
class Fold:
    topics: NDArray[np.intp]  # held out
    choice: int  # the system that was chosen, or learnt, on all other topics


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
    pairs = Comparisons(results).pairs
    settings, reference = [pair.system for pair in pairs], pairs[0].reference
    values = np.array([each.sizes * each.values for each in settings])
    chosen = cross_validate(values, list(results.datasets[0].topics), folds, results.seed)
    best = [settings[at] for at in _leaders(values)]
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
    [row] = cross_validated(results, name, chosen)
    row |= {"folds": folds, "best": best[0].system, "best_score": best[0].score}
    return Tuning(row, [each.system for each in best], curve, fold_rows(results, chosen))


def cross_validated(results: Results, name: str, folds: Sequence[Fold]) -> list[Row]:
    """For each model and measure, the row of a system that has on each fold the scores of that fold's choice."""
    evaluations, systems = [], {}
    for pairs in _families(results):
        choices, reference = [pair.system for pair in pairs], pairs[0].reference
        values = np.array([each.values for each in choices])
        held_out = values[0].copy()
        for fold in folds if len(held_out) else ():
            held_out[fold.topics] = values[fold.choice, fold.topics]
        signed = {"system": short(digest([each.settings["system"] for each in choices])), "folds": str(len(folds))}
        own = name if name != reference.system else f"{name} (cross-validated)"
        settings = {**choices[0].settings, **signed}
        evaluations += [reference, replace(choices[0], system=own, values=held_out.tolist(), settings=settings)]
        systems = {own: True, reference.system: False}
    facts = [SystemFacts(results.datasets[0].collection, each, is_listed) for each, is_listed in systems.items()]
    rows = Comparisons(replace(results, systems=facts, evaluations=evaluations)).scores
    return [{key: value for key, value in row.items() if key not in _OF_ONE_SYSTEM} for row in rows]


def fold_rows(results: Results, folds: Sequence[Fold]) -> list[Row]:
    """Under the first model and measure."""
    pairs, topics = _families(results)[0], list(results.datasets[0].topics)
    return [
        {
            "fold": number,
            "topics": len(fold.topics),
            "system": pairs[fold.choice].system.system,
            "baseline": _score_on(fold, pairs[0].reference),
            "score": _score_on(fold, pairs[fold.choice].system),
            "topic_ids": " ".join(topics[topic] for topic in fold.topics),
        }
        for number, fold in enumerate(folds, 1)
    ]


def _families(results: Results) -> list[list[Pair]]:
    return list(grouped(Comparisons(results).pairs, lambda pair: (pair.system.model, pair.system.measure)).values())


def _leaders(values: NDArray[np.float64]) -> list[int]:
    return leaders(values.mean(axis=1).tolist())


def _score_on(fold: Fold, each: Evaluation) -> float | None:
    weights = [each.weights[topic] for topic in fold.topics] if each.weights else ()
    return replace(each, values=[each.values[topic] for topic in fold.topics], weights=weights).score
