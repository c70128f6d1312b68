"""Systems across collections. Each collection weighs the same, whatever its number of topics."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from statistics import fmean

import numpy as np

from met._util.digest import digest, short, signature
from met.results import Evaluation, Row
from met.statistics.comparisons import FAMILY, SETTING, Comparisons, Pair, correct, grouped, rows_by, with_scores
from met.statistics.paired import DEFAULT_TEST, RANK_TEST, mean_test, topic_differences
from met.statistics.resampling import Floats
from met.statistics.significance import DECIMALS, Verdict, ranks


class Leaderboard:
    def __init__(self, compared: Comparisons) -> None:
        self._compared, self._results = compared, compared.results
        self._pairs = grouped(compared.pairs, lambda pair: (pair.system.model, pair.system.measure, pair.system.system))
        self._test = DEFAULT_TEST if self._results.test == RANK_TEST else self._results.test  # ranks cannot test a mean

    @cached_property
    def rows(self) -> list[Row]:
        """A row for each system, model and measure."""
        scores = self._compared.scores
        ranked = {key: row for key, (row,) in rows_by(scores, *FAMILY, "system").items()}
        for family, members in rows_by(with_scores(scores), *FAMILY).items():
            for row, rank in zip(members, ranks([row["score"] for row in members]), strict=True):
                ranked[*family, row["system"]] = row | {"rank": rank}
        rows, rivals = [], []
        for key, own in self._pairs.items():
            rows.append(self._standing(own, [ranked[pair.system.collection, *key] for pair in own]))
            if not all(pair.is_reference for pair in own):
                rivals.append(rows[-1])
        correct([row for row in rivals if row["collections"] > 1], SETTING)
        return [row for members in rows_by(rows, *SETTING).values() for row in sorted(members, key=_place)]

    def complete(self) -> dict[tuple[str, ...], list[Row]]:
        """By model and measure, the rows of the systems that have a mean gain over all collections."""
        everywhere = len(self._compared.collections)
        rows = (row for row in self.rows if row["collections"] == everywhere and row["mean_change"] is not None)
        return rows_by((row for row in rows if row["system"] != row["against"]), *SETTING)

    def between(self, row: Row, other: Row | None) -> tuple[Row, Floats]:
        """The test of the difference between two complete rows' mean gains, and its terms. None is the reference."""
        own = self._pairs_of(row)
        theirs = [pair.reference for pair in own] if other is None else [pair.system for pair in self._pairs_of(other)]
        pairs = [Pair(pair.system, each) for pair, each in zip(own, theirs, strict=True)]
        terms, sizes = self._terms(pairs, [pair.reference for pair in own])
        found = {
            **{key: row[key] for key in ("system", *SETTING)},
            "against": theirs[0].system,
            "difference": row["mean_change"] - (other["mean_change"] if other else 0),
            "test": self._test,
            **asdict(mean_test(terms, sizes, self._test, self._results.seed)),
        }
        return found | {"p": found["p_raw"], "p_is_bound": False}, terms

    def _pairs_of(self, row: Row) -> list[Pair]:
        own = self._pairs[row["model"], row["measure"], row["system"]]
        return sorted(own, key=lambda pair: self._compared.collections.index(pair.system.collection))

    def _standing(self, pairs: Sequence[Pair], scores: Sequence[Row]) -> Row:
        """A collection on which the measure is undefined takes no part."""
        first, pairs, scores = scores[0], [pair for pair in pairs if pair.system.score is not None], with_scores(scores)
        collections, by_collection = self._compared.collections, {row["collection"]: row for row in scores}
        changes, references = [row["change"] for row in scores], dict.fromkeys(row["against"] for row in scores)
        has_mean = len(references) == 1 and None not in changes
        ratios = [row["postings_ratio"] for row in scores]
        return {
            **{key: first[key] for key in ("system", *SETTING)},
            "against": " or ".join(references) or first["against"],
            "collections": len(scores),
            "covers": ", ".join(name for name in collections if name in by_collection),
            "mean_change": fmean(changes) if has_mean else None,
            "mean_difference": fmean(row["difference"] for row in scores) if len(references) == 1 else None,
            "mean_postings_ratio": fmean(ratios) if has_mean and None not in ratios else None,
            **dict.fromkeys(("test", "ci_low", "ci_high", "p_raw", "p")),
            "p_is_bound": False,
            **(self._tested(pairs, scores) if has_mean else {}),
            "mean_rank": fmean(row["rank"] for row in scores) if scores else None,
            **{
                f"{key}:{name}": by_collection.get(name, {}).get(key)
                for key in (("change", "shift", "p") if self._results.test == RANK_TEST else ("change", "p"))
                for name in collections
            },
            **{f"status:{name}": self._compared.status(name, first["system"]) for name in collections},
            "signature": self._signature(pairs) if has_mean else None,
        }

    def _signature(self, pairs: Sequence[Pair]) -> str:
        """What all collections' signatures share, and one digest of the whole of them."""
        every = sorted(sorted(pair.settings.items()) for pair in pairs)
        shared = {key: value for key, value in pairs[0].settings.items() if all((key, value) in each for each in every)}
        own = {"collections": len(pairs), "scores": short(digest(every))}
        return signature(own | shared | {"test": self._test, "seed": self._results.seed}, self._results.met)

    def _tested(self, pairs: Sequence[Pair], scores: Sequence[Row]) -> Row:
        """A system on one collection has had its test there, and gets no second verdict."""
        if len(scores) == 1 and self._results.test == RANK_TEST:
            return {}
        found = self._mean_gain_test(pairs)
        if len(scores) > 1:
            return {"test": self._test, "p": found.p_raw} | asdict(found)
        return asdict(found) | {key: scores[0][key] for key in ("test", "p_raw", "p", "p_is_bound")}

    def _mean_gain_test(self, pairs: Sequence[Pair]) -> Verdict:
        return mean_test(*self._terms(pairs, [pair.reference for pair in pairs]), self._test, self._results.seed)

    def _terms(self, pairs: Sequence[Pair], references: Sequence[Evaluation]) -> tuple[Floats, Floats]:
        """The mean of the pairs' differences, each in % of its reference, as a term and a size for each topic id.

        A topic's term is its first-order influence on that mean, through both its gain and its baseline, plus its share
        of the mean. Topics with one id are one unit, since they are often translations and so not independent.
        """
        topics = [self._compared.datasets[each.collection].topics for each in references]
        place = {topic: row for row, topic in enumerate(sorted(set().union(*topics)))}
        gains, shares = np.zeros((2, len(place), len(pairs)))
        for column, (pair, reference, own) in enumerate(zip(pairs, references, topics, strict=True)):
            rows, baseline = [place[topic] for topic in own], reference.sizes * reference.values
            gains[rows, column] = reference.sizes * pair.differences / baseline.sum()
            shares[rows, column] = baseline / baseline.sum()
        departures = gains.sum(axis=0) - gains.sum(axis=0).mean()
        terms = topic_differences(len(place) * gains.mean(axis=1), len(place) * (departures * shares).mean(axis=1))
        return 100 * terms, len(place) * shares.mean(axis=1)


def _place(row: Row) -> tuple[int, float, float]:
    gain = -np.inf if row["mean_change"] is None else round(row["mean_change"], DECIMALS)
    return -row["collections"], -gain, row["mean_rank"] or 0
