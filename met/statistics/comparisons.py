"""Each system against its reference, on one collection and across them, as tidy rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations, zip_longest
from statistics import fmean, median
from typing import Any

import numpy as np

from met._util.digest import signature
from met.languages import language_name
from met.results import BASELINE, Evaluation, Results, Row
from met.statistics.holm import corrected
from met.statistics.paired import DEFAULT_TEST, RANK_TEST, compare, mean_test, topic_differences
from met.statistics.resampling import Floats
from met.statistics.significance import DECIMALS, Verdict, agreement, leaders, ranks

FAMILY = ("collection", "model", "measure")  # the systems that share these are compared with each other
SETTING = ("model", "measure")
OF_A_METRIC = ("metric", "level", "mapping")
SYSTEM_FACTS = ("coverage", "topic_coverage", "query_coverage", "changed", "postings", "vocabulary", "index_bytes")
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


class Comparisons:
    """The reference is the system that `against` names wherever that was evaluated, and else no stemming."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self._datasets = {each.collection: each for each in results.datasets}
        self._facts = {(each.collection, each.system): each for each in results.systems}
        candidates = (
            each for name in (BASELINE, results.against) for each in results.evaluations if each.system == name
        )
        references = {_family(each): each for each in candidates}
        listed = (each for each in results.evaluations if self._facts[each.collection, each.system].is_listed)
        self.pairs = [Pair(each, references[_family(each)]) for each in listed]

    @cached_property
    def scores(self) -> list[Row]:
        """A row for each pair, with Holm's correction within each family."""
        rows = list(map(self._score_row, self.pairs))
        correct([row for row, pair in zip(rows, self.pairs, strict=True) if not pair.is_reference], FAMILY)
        return rows

    def topics(self) -> list[Row]:
        rows: list[Row] = []
        for pair in self.pairs:
            each, titles = pair.system, self._datasets[pair.system.collection].topics
            whose = {"collection": each.collection, "system": each.system, "model": each.model, "measure": each.measure}
            by_topic = zip_longest(titles.items(), pair.reference.values, each.values, pair.differences.tolist())
            rows += (
                {**whose, "topic": topic, "title": title, "baseline": before, "score": after, "difference": gain}
                for (topic, title), before, after, gain in by_topic
            )
        return rows

    def sensitivity(self) -> list[Row]:
        """For each family, the median over systems of the difference that its topics can detect."""
        rows = []
        for family in rows_by(self.scores, *FAMILY).values():
            defined = [row["detectable"] for row in family if row["detectable"] is not None]
            detectable, first = median(defined) if defined else None, family[0]
            found = {"detectable": detectable, "detectable_change": per_cent(detectable, first["baseline"])}
            rows.append({key: first[key] for key in (*FAMILY, "topics", "baseline")} | found)
        return rows

    def losses(self, most: float) -> list[Row]:
        """A row for each pair that loses more than this percentage of its reference's score. It needs no test."""
        return [
            {key: getattr(pair.system, key) for key in (*FAMILY, "system")}
            | {"against": pair.reference.system, "change": pair.change}
            for pair in self.pairs
            if pair.change is not None and round(pair.change, DECIMALS) < -most
        ]

    def strength_and_gain(self) -> list[Row]:
        keys = (*FAMILY, "system", "change", "shift", "p", "p_is_bound", "postings", "postings_ratio", "vocabulary")
        return [
            {key: row[key] for key in keys} | {"words_per_class": None} | dict(strength)
            for row in self.scores
            if (strength := self._facts[row["collection"], row["system"]].strength) is not None
        ]

    def leaderboard(self) -> list[Row]:
        """A row for each system, model and measure. Each collection weighs the same, whatever its number of topics."""
        ranked = {key: row for key, (row,) in rows_by(self.scores, *FAMILY, "system").items()}
        for family, members in rows_by(with_scores(self.scores), *FAMILY).items():
            for row, rank in zip(members, ranks([row["score"] for row in members]), strict=True):
                ranked[*family, row["system"]] = row | {"rank": rank}
        rows, rivals = [], []
        for key, own in grouped(self.pairs, lambda pair: (*_family(pair.system)[1:], pair.system.system)).items():
            rows.append(self._standing(own, [ranked[pair.system.collection, *key] for pair in own]))
            if not all(pair.is_reference for pair in own):
                rivals.append(rows[-1])
        correct([row for row in rivals if row["collections"] > 1], SETTING)
        return [row for members in rows_by(rows, *SETTING).values() for row in sorted(members, key=_place)]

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
    def collections(self) -> list[str]:
        return list(dict.fromkeys(pair.system.collection for pair in self.pairs))

    def _score_row(self, pair: Pair) -> Row:
        each, reference, test, seed = pair.system, pair.reference, self.results.test, self.results.seed
        dataset, facts = self._datasets[each.collection], self._facts[each.collection, each.system]
        found = asdict(compare(each.values, reference.values, test, seed))
        if each.is_total:  # its score is a sum over topics, so these must be too
            of_mean = ["detectable"] if test == RANK_TEST else ["detectable", "ci_low", "ci_high"]
            found |= {key: found[key] and found[key] * len(dataset.topics) for key in of_mean}
        if pair.gain is None:
            found = dict.fromkeys(found)
        theirs = self._facts[reference.collection, reference.system]
        postings = theirs.postings
        signed = {**pair.settings, "test": test, "seed": seed}
        return {
            "collection": each.collection,
            "language": language_name(dataset.language) if dataset.language else None,
            "system": each.system,
            "model": each.model,
            "measure": each.measure,
            "against": reference.system,
            "baseline": reference.score,
            "score": each.score,
            "difference": pair.gain,
            "change": pair.change,
            **{key: getattr(facts, key) for key in SYSTEM_FACTS},
            "baseline_index_bytes": theirs.index_bytes,
            "postings_ratio": facts.postings / postings if facts.postings and postings else None,
            "topics": len(dataset.topics),
            "test": test,
            "p_raw": found["p_raw"],
            "p": found["p_raw"],
            "p_is_bound": False,
            **found,
            "signature": signature(signed, self.results.met),
        }

    def _standing(self, pairs: Sequence[Pair], scores: Sequence[Row]) -> Row:
        """A collection on which the measure is undefined takes no part."""
        first, pairs, scores = scores[0], [pair for pair in pairs if pair.system.score is not None], with_scores(scores)
        by_collection = {row["collection"]: row for row in scores}
        changes, references = [row["change"] for row in scores], dict.fromkeys(row["against"] for row in scores)
        has_mean = len(references) == 1 and None not in changes
        ratios = [row["postings_ratio"] for row in scores]
        return {
            **{key: first[key] for key in ("system", *SETTING)},
            "against": " or ".join(references) or first["against"],
            "collections": len(scores),
            "covers": ", ".join(name for name in self.collections if name in by_collection),
            "mean_change": fmean(changes) if has_mean else None,
            "mean_difference": fmean(row["difference"] for row in scores) if len(references) == 1 else None,
            "mean_postings_ratio": fmean(ratios) if has_mean and None not in ratios else None,
            **dict.fromkeys(("test", "ci_low", "ci_high", "p_raw", "p")),
            "p_is_bound": False,
            **(self._tested(pairs, scores) if has_mean else {}),
            "mean_rank": fmean(row["rank"] for row in scores) if scores else None,
            **{
                f"{key}:{name}": by_collection.get(name, {}).get(key)
                for key in (("change", "shift", "p") if self.results.test == RANK_TEST else ("change", "p"))
                for name in self.collections
            },
        }

    def _tested(self, pairs: Sequence[Pair], scores: Sequence[Row]) -> Row:
        """Ranks cannot test a mean. A system on one collection has had its test there, and gets no second verdict."""
        test = self.results.test
        if len(scores) > 1:
            test = DEFAULT_TEST if test == RANK_TEST else test
            found = self._mean_gain_test(pairs, test)
            return {"test": test, "p": found.p_raw} | asdict(found)
        if test == RANK_TEST:
            return {}
        verdict = {key: scores[0][key] for key in ("test", "p_raw", "p", "p_is_bound")}
        return asdict(self._mean_gain_test(pairs, test)) | verdict

    def _mean_gain_test(self, pairs: Sequence[Pair], test: str) -> Verdict:
        """Test the mean of the % gains, as a sum over topic ids. For one collection it is that collection's own test.

        A topic's term is its first-order influence on that mean, through both its gain and its baseline, plus its share
        of the mean. Topics with one id are one unit, since they are often translations and so not independent.
        """
        topics = [self._datasets[pair.system.collection].topics for pair in pairs]
        place = {topic: row for row, topic in enumerate(sorted(set().union(*topics)))}
        gains, shares = np.zeros((2, len(place), len(pairs)))
        for column, (pair, own) in enumerate(zip(pairs, topics, strict=True)):
            rows, baseline = [place[topic] for topic in own], np.array(pair.reference.values)
            gains[rows, column], shares[rows, column] = pair.differences / baseline.sum(), baseline / baseline.sum()
        departures = gains.sum(axis=0) - gains.sum(axis=0).mean()
        terms = topic_differences(len(place) * gains.mean(axis=1), len(place) * (departures * shares).mean(axis=1))
        return mean_test(100 * terms, len(place) * shares.mean(axis=1), test, self.results.seed)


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


def _place(row: Row) -> tuple[int, float, float]:
    gain = -np.inf if row["mean_change"] is None else round(row["mean_change"], DECIMALS)
    return -row["collections"], -gain, row["mean_rank"] or 0


def _winner(systems: Sequence[str], scores: Mapping[str, float]) -> str | None:
    first, *tied = leaders([scores[system] for system in systems])
    return None if tied else systems[first]
