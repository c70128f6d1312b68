"""Each system against its reference, on each collection, as tidy rows."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations, takewhile, zip_longest
from statistics import median
from typing import Any

from met._util.digest import signature
from met.languages import language_name
from met.results import BASELINE, NO_MODEL, Evaluation, Results, Row
from met.statistics.holm import corrected
from met.statistics.paired import RANK_TEST, compare, could_hide, equivalence_p, topic_differences, topics_needed
from met.statistics.resampling import Floats
from met.statistics.significance import DECIMALS, agreement, is_significant, leaders

FAMILY = ("collection", "model", "measure")  # the systems that share these are compared with each other
SETTING = ("model", "measure")
OF_A_METRIC = ("metric", "level", "mapping")
SYSTEM_FACTS = ("coverage", "topic_coverage", "query_coverage", "changed", "postings", "vocabulary", "index_bytes")
_REFERENCE_POINT = 0, 1  # its gain and postings ratio
_FEWEST_TO_CORRELATE = 3
_CORRELATED = ("precision", "recall", "f", "accuracy", "ui", "oi", "errt")


@dataclass(frozen=True)
class Pair:
    system: Evaluation
    reference: Evaluation

    @property
    def differences(self) -> Floats:
        return topic_differences(self.system.values, self.reference.values)

    @property
    def gain(self) -> float | None:
        score, baseline = self.system.score, self.reference.score
        return None if score is None or baseline is None else float(topic_differences(score, baseline))

    @property
    def change(self) -> float | None:
        return per_cent(self.gain, self.reference.score)

    @property
    def settings(self) -> dict[str, str]:
        """All that fixes both scores. A run has no model, and a chain no stop list, where its reference may."""
        own, other = self.system.settings, self.reference.settings
        further = {f"against_{key}": value for key, value in other.items() if key != "system" and own.get(key) != value}
        return {**own, "against": other["system"], **further}

    @property
    def is_reference(self) -> bool:
        """The reference may be listed among the systems. Comparing it with itself is no test."""
        return self.system.system == self.reference.system

    @property
    def is_tested(self) -> bool:
        return not self.is_reference and self.gain is not None and math.isfinite(self.gain)


class Comparisons:
    """The reference is the system that `against` names wherever that was evaluated, and else no stemming."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.datasets = {each.collection: each for each in results.datasets}
        self._facts = {(each.collection, each.system): each for each in results.systems}
        candidates = (
            each for name in (BASELINE, results.against) for each in results.evaluations if each.system == name
        )
        self.references = {_family(each): each for each in candidates}
        listed = (each for each in results.evaluations if self._facts[each.collection, each.system].is_listed)
        self.pairs = [Pair(each, self.references[_family(each)]) for each in listed]
        self._scored = {(each.collection, each.system) for each in results.evaluations}
        self._tests: dict[tuple[str, ...], Row] = {}

    @cached_property
    def scores(self) -> list[Row]:
        """A row for each pair, with Holm's correction within each family."""
        rows = list(map(self._score_row, self.pairs))
        correct([row for row, pair in zip(rows, self.pairs, strict=True) if not pair.is_reference], FAMILY)
        if self.results.equivalence:
            for family in grouped(zip(rows, self.pairs, strict=True), lambda each: _family(each[1].system)).values():
                for (row, _), found in zip(family, self.equivalence([pair for _, pair in family]), strict=True):
                    row |= found
        return rows

    def topics(self) -> list[Row]:
        rows: list[Row] = []
        are_weighted = any(pair.system.weights for pair in self.pairs)
        for pair in self.pairs:
            each, titles = pair.system, self.datasets[pair.system.collection].topics
            whose = {"collection": each.collection, "system": each.system, "model": each.model, "measure": each.measure}
            by_topic = zip_longest(titles.items(), pair.reference.values, each.values, pair.differences.tolist())
            weights: Sequence[float | None] = each.weights or [None] * len(titles)
            rows += (
                {**whose, "topic": topic, "title": title, "baseline": before, "score": after, "difference": gain}
                | ({"weight": weight} if are_weighted else {})
                for ((topic, title), before, after, gain), weight in zip(by_topic, weights, strict=True)
            )
        return rows

    def sensitivity(self) -> list[Row]:
        """For each family, the median over systems of the difference that its topics can detect."""
        rows = []
        for family in rows_by(self.scores, *FAMILY).values():
            defined = [row["detectable"] for row in family if row["detectable"] is not None]
            detectable, first = median(defined) if defined else None, family[0]
            found = {"detectable": detectable, "detectable_change": per_cent(detectable, first["baseline"])}
            row = {key: first[key] for key in (*FAMILY, "topics", "baseline")} | found
            rows.append(row | self._needed(row))
        return rows

    def losses(self, most: float) -> list[Row]:
        """A row for each pair that loses more than this percentage of its reference's score. It needs no test."""
        return [
            {key: getattr(pair.system, key) for key in (*FAMILY, "system")}
            | {"against": pair.reference.system, "change": pair.change}
            for pair in self.pairs
            if pair.change is not None and round(pair.change, DECIMALS) < -most
        ]

    def status(self, collection: str, system: str) -> str | None:
        """`failed` or `missing` for a system without scores there."""
        if (collection, system) in self._scored:
            return None
        facts = self._facts.get((collection, system))
        return "failed" if facts and facts.failure else "missing"

    def families(self) -> dict[tuple[str, ...], list[Evaluation]]:
        """By collection, model and measure: the reference, and then the listed systems."""
        rivals = grouped((pair.system for pair in self.pairs if not pair.is_reference), _family)
        return {
            key: [self.references[key], *rivals.get(key, ())] for key in map(_family, (p.system for p in self.pairs))
        }

    def costs(self) -> list[Row]:
        """A system is efficient unless another, or the reference, is as good at no more postings, and better at one."""
        keys = (*FAMILY, "system", "score", "change", "shift", "p", "p_is_bound", "postings", "postings_ratio")
        rows = []
        for family in rows_by((row for row in with_scores(self.scores) if row["postings_ratio"]), *FAMILY).values():
            points = [(round(row["difference"], DECIMALS), row["postings_ratio"]) for row in family]
            for row, (gain, cost) in zip(family, points, strict=True):
                others = {*points, _REFERENCE_POINT} - {(gain, cost)}
                is_beaten = any(its_gain >= gain and its_cost <= cost for its_gain, its_cost in others)
                rows.append(
                    {key: row[key] for key in (*keys, "vocabulary", "signature")} | {"efficient": not is_beaten}
                )
        return rows

    def strength_and_gain(self) -> list[Row]:
        keys = (*FAMILY, "system", "change", "shift", "p", "p_is_bound", "postings", "postings_ratio", "vocabulary")
        return [
            {key: row[key] for key in keys} | {"words_per_class": None} | dict(strength)
            for row in self.scores
            if (strength := self._facts[row["collection"], row["system"]].strength) is not None
        ]

    def model_orders(self) -> list[Row]:
        """A row for each two models under which two or more systems were scored."""
        rows = []
        for (collection, measure), members in rows_by(with_scores(self.scores), "collection", "measure").items():
            by_model = {
                model: {row["system"]: row["score"] for row in own}
                for (model,), own in rows_by(members, "model").items()
            }
            for (model, first), (other_model, second) in combinations(by_model.items(), 2):
                if len(systems := [system for system in first if system in second]) > 1:
                    found = agreement([first[system] for system in systems], [second[system] for system in systems])
                    names = {"collection": collection, "measure": measure, "model": model, "other_model": other_model}
                    best = {"best": _winner(systems, first), "other_best": _winner(systems, second)}
                    rows.append(names | {"systems": len(systems), "tau": found.tau} | best)
        return rows

    @cached_property
    def against_gold(self) -> list[Row]:
        """Each retrieval score beside each of the system's scores against gold."""
        systems = [row for row in self.results.gold_rows.get("scores", ()) if not row.get("floor")]
        linguistic = rows_by(systems, "collection", "system")
        return [
            {key: row[key] for key in (*FAMILY, "system", "score")}
            | {key: own.get(key) for key in (*OF_A_METRIC, *_CORRELATED)}
            for row in with_scores(self.scores)
            for own in linguistic.get((row["collection"], row["system"]), [])
        ]

    def correlations(self) -> list[Row]:
        """Whether linguistic metrics predict retrieval. It takes three systems with both on one collection."""
        keys, rows = (*FAMILY, *OF_A_METRIC), []
        for values, members in rows_by(self.against_gold, *keys).items():
            for part in _CORRELATED:
                if len(defined := [point for point in members if point[part] is not None]) >= _FEWEST_TO_CORRELATE:
                    found = agreement([point[part] for point in defined], [point["score"] for point in defined])
                    whose = dict(zip(keys, values, strict=True))
                    rows.append(whose | {"part": part, "systems": len(defined)} | asdict(found))
        return rows

    @cached_property
    def runs(self) -> list[str]:
        """The systems that are another engine's runs. They stand under every model, and none ranked them."""
        given = (each for each in self.results.evaluations if each.settings.get("engine") == NO_MODEL)
        return list(dict.fromkeys(each.system for each in given))

    @cached_property
    def collections(self) -> list[str]:
        return list(dict.fromkeys(pair.system.collection for pair in self.pairs))

    def compared(self, pair: Pair) -> Row:
        """The pair's scores and test, before any correction. It is the same whatever other systems there are."""
        each, reference, test, seed = pair.system, pair.reference, self.results.test, self.results.seed
        key = *_family(each), each.system, reference.system
        if key not in self._tests:
            self._tests[key] = asdict(compare(each.values, reference.values, test, seed, each.sizes))
        found, topics = dict(self._tests[key]), len(self.datasets[each.collection].topics)
        if each.is_total:  # its score is a sum over topics, so these must be too
            of_mean = ["detectable"] if test == RANK_TEST else ["detectable", "ci_low", "ci_high"]
            found |= {key: found[key] and found[key] * topics for key in of_mean}
        if pair.gain is None:
            found = dict.fromkeys(found)
        return {
            "collection": each.collection,
            "system": each.system,
            "model": each.model,
            "measure": each.measure,
            "against": reference.system,
            "baseline": reference.score,
            "score": each.score,
            "difference": pair.gain,
            "change": pair.change,
            "topics": topics,
            "test": test,
            "p_raw": found["p_raw"],
            "p": found["p_raw"],
            "p_is_bound": False,
            **found,
            "signature": signature({**pair.settings, "test": test, "seed": seed}, self.results.met),
        }

    def equivalence(self, pairs: Sequence[Pair]) -> list[Row]:
        """For pairs of one family: whether they differ by less than the margin, after Holm's correction."""
        margin = amount_of(self.results.equivalence, self.references[_family(pairs[0].system)].score)
        raw = [self._equivalence_p(pair, margin) if margin else None for pair in pairs]
        return [
            {"margin": margin, "p_equivalence_raw": p}
            | found
            | {"equivalent": is_significant(found["p_equivalence"]) if margin and pair.is_tested else None}
            for pair, p, found in zip(pairs, raw, corrected(raw, key="p_equivalence"), strict=True)
        ]

    def _equivalence_p(self, pair: Pair, margin: float) -> float | None:
        if not pair.is_tested:
            return None
        if pair.system.settings == pair.reference.settings:  # they give the same on any topics
            return 0.0
        differences = pair.differences
        margin = margin / len(differences) if pair.system.is_total else margin
        if could_hide(differences, margin, pair.system.sizes):
            return None
        return equivalence_p(differences, margin, self.results.test, self.results.seed, pair.system.sizes)

    def _score_row(self, pair: Pair) -> Row:
        row, each, reference = self.compared(pair), pair.system, pair.reference
        facts, theirs = self._facts[each.collection, each.system], self._facts[each.collection, reference.system]
        language = self.datasets[each.collection].language
        return {
            "collection": each.collection,
            "language": language_name(language) if language else None,
            **dict(takewhile(lambda item: item[0] != "topics", row.items())),
            **{key: getattr(facts, key) for key in SYSTEM_FACTS},
            "baseline_index_bytes": theirs.index_bytes,
            "postings_ratio": facts.postings / theirs.postings if facts.postings and theirs.postings else None,
            **({} if each.unjudged is None else {"unjudged": each.unjudged, "baseline_unjudged": reference.unjudged}),
            **row,
            **self._needed(row),
        }

    def _needed(self, row: Row) -> Row:
        if self.results.detect is None:
            return {}
        wanted = amount_of(self.results.detect, row["baseline"])
        return {"detect": wanted, "topics_needed": topics_needed(wanted, row["detectable"], row["topics"])}


def amount_of(given: str | None, baseline: float | None) -> float | None:
    """A difference that is written as `0.01`, or as `5%` of the baseline."""
    if given is None or not given.endswith("%"):
        return None if given is None else float(given)
    return float(given.removesuffix("%")) * baseline / 100 if baseline else None


def correct(rows: Sequence[Row], family: Sequence[str]) -> None:
    """Set each row's `p` to its `p_raw` after Holm's correction, over the rows that share the `family` keys."""
    for members in rows_by(rows, *family).values():
        for row, found in zip(members, corrected([row["p_raw"] for row in members]), strict=True):
            row |= found


def with_scores(rows: Iterable[Row]) -> list[Row]:
    """The rows whose measure is defined on their collection."""
    return [row for row in rows if row["score"] is not None]


def grouped[Item](items: Iterable[Item], key: Callable[[Item], tuple[Any, ...]]) -> dict[tuple[Any, ...], list[Item]]:
    """In order of first appearance."""
    groups: dict[tuple[Any, ...], list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def rows_by(rows: Iterable[Row], *keys: str) -> dict[tuple[Any, ...], list[Row]]:
    return grouped(rows, lambda row: tuple(row[key] for key in keys))


def per_cent(difference: float | None, baseline: float | None) -> float | None:
    return 100 * difference / baseline if baseline and difference is not None else None


def _family(each: Evaluation) -> tuple[str, ...]:
    return each.collection, each.model, each.measure


def _winner(systems: Sequence[str], scores: Mapping[str, float]) -> str | None:
    first, *tied = leaders([scores[system] for system in systems])
    return None if tied else systems[first]
