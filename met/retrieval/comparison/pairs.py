"""Pairing each evaluation with its reference, and testing the difference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from met.languages import language_name
from met.report.tables import Row
from met.retrieval.comparison.remarks import warnings_of
from met.retrieval.evaluation import Evaluation
from met.retrieval.measures import is_total
from met.statistics.holm import corrected
from met.statistics.paired import RANK_TEST, compare, topic_differences
from met.statistics.resampling import Floats

Item = TypeVar("Item")
FAMILY = ("collection", "model", "measure")  # the systems that share these are compared with each other


@dataclass(frozen=True)
class Pair:
    system: Evaluation
    reference: Evaluation

    @property
    def differences(self) -> Floats:
        return topic_differences(self.system.values, self.reference.values)

    @property
    def is_reference(self) -> bool:
        """The reference may be listed among the systems. Comparing it with itself is no test."""
        return self.system.system == self.reference.system and not self.differences.any()


def pair_up(baselines: Sequence[Evaluation], evaluations: Sequence[Evaluation], against: str | None) -> list[Pair]:
    """The reference is the system named `against` where that was evaluated, and else the baseline."""
    named = [each for each in evaluations if each.system == against]
    references = {_family(each): each for each in [*baselines, *named]}
    pairs = [Pair(each, references[_family(each)]) for each in evaluations]
    for pair in pairs:
        if list(pair.system.topics) != list(pair.reference.topics):
            raise ValueError(f"{pair.system.system} and {pair.reference.system} were scored on different topics")
    return pairs


def score_rows(pairs: Sequence[Pair], test: str, seed: int) -> list[Row]:
    rows = [_score_row(pair, test, seed) for pair in pairs]
    correct([row for row, pair in zip(rows, pairs, strict=True) if not pair.is_reference], FAMILY)
    return rows


def correct(rows: Sequence[Row], family: Sequence[str]) -> None:
    """Set each row's `p` to its `p_raw` after Holm's correction, over the rows that share the `family` keys."""
    for members in rows_by(rows, *family).values():
        for row, found in zip(members, corrected([row["p_raw"] for row in members]), strict=True):
            row |= found


def with_scores(rows: Iterable[Row]) -> list[Row]:
    """The rows whose measure is defined on their collection."""
    return [row for row in rows if row["score"] is not None]


def grouped(items: Iterable[Item], key: Callable[[Item], tuple[Any, ...]]) -> dict[tuple[Any, ...], list[Item]]:
    """In order of first appearance."""
    groups: dict[tuple[Any, ...], list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def rows_by(rows: Iterable[Row], *keys: str) -> dict[tuple[Any, ...], list[Row]]:
    return grouped(rows, lambda row: tuple(row[key] for key in keys))


def gain(each: Evaluation, reference: Evaluation) -> float | None:
    score, baseline = each.score, reference.score
    return None if score is None or baseline is None else float(topic_differences(score, baseline))


def per_cent(difference: float | None, baseline: float | None) -> float | None:
    return 100 * difference / baseline if baseline and difference is not None else None


def _family(each: Evaluation) -> tuple[str, ...]:
    return tuple(getattr(each, key) for key in FAMILY)


def _score_row(pair: Pair, test: str, seed: int) -> Row:
    each, reference = pair.system, pair.reference
    found = asdict(compare(each.values, reference.values, test, seed))
    if is_total(each.measure):  # its score is a sum over topics, so these must be too
        of_mean = ["detectable"] if test == RANK_TEST else ["detectable", "ci_low", "ci_high"]
        found |= {key: found[key] and found[key] * len(each.topics) for key in of_mean}
    if (difference := gain(each, reference)) is None:
        found = dict.fromkeys(found)
    return {
        "collection": each.collection,
        "language": language_name(each.language) if each.language else None,
        "system": each.system,
        "model": each.model,
        "measure": each.measure,
        "against": reference.system,
        "baseline": reference.score,
        "score": each.score,
        "difference": difference,
        "change": per_cent(difference, reference.score),
        "coverage": each.coverage,
        "topic_coverage": each.topic_coverage,
        "query_coverage": each.query_coverage,
        "changed": each.changed,
        "postings": each.postings,
        "vocabulary": each.vocabulary,
        "postings_ratio": each.postings / reference.postings if each.postings and reference.postings else None,
        "topics": len(each.topics),
        "test": test,
        "p_raw": found["p_raw"],
        "p": found["p_raw"],
        "p_is_bound": False,
        **found,
        "warnings": warnings_of(each, reference),
        "signature": each.signature(against=reference.settings["system"], test=test, seed=seed),
    }
