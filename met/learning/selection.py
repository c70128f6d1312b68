"""Choosing the rules of one step, where of those that fit a unit the longest applies: affixes, or stems."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from met._util.arrays import Floats, Ints, numbered, offsets
from met.learning.classes import Classes

OFF = 99  # in place of a rule's shortest stem
_SWEEPS, _FEW_CHANGES = 4, 3


@dataclass(frozen=True)
class Price:
    """What a rule must gain to be kept."""

    fixed: float
    by_shortest: dict[int, float]  # the shortest stems that it may have, each with a factor on the fixed price
    # Standard errors of its gain over families of words. At 1, no rule can rest on one family.
    errors: float = 0.0
    most_rules: int = 150


class Selection:
    """A greedy search. A sweep weighs every change at once, then makes the best in turn, each if it still gains."""

    def __init__(self, classes: Classes, fits: pl.DataFrame, usual: Ints, terms: int, price: Price) -> None:
        """`fits` has a row for each `rule` and `unit` that it fits, in the order of the rules.

        Its other columns are the rule's `text` and `length`, what is `left` of the unit, the unit's `family`, and the
        `term` that the rule gives it. Where no rule applies, a unit has its `usual` term.
        """
        self._classes, self._terms, self._price = classes, terms, price
        self._unit, self._length, self._term, self._family, left, rule = (
            fits[name].to_numpy().astype(np.int64) for name in ("unit", "length", "term", "family", "left", "rule")
        )
        self._choices = np.array([*price.by_shortest, OFF])
        self._left = self._choices[self._choices.searchsorted(np.minimum(left, OFF - 1), side="right") - 1]
        self._starts = offsets(np.bincount(rule))
        self._texts = fits["text"].gather(self._starts[:-1]).rle_id().to_numpy()
        self.shortest = np.full(len(self._texts), OFF)  # of each rule
        # By unit and length, the term that the rule of that length gives, or -1.
        self._offers = np.full((len(usual), self._length.max(initial=0) + 1), -1)
        self._offers[:, 0] = usual

    def switch(self, rule: int, shortest: int) -> None:
        """One rule at most has a given text."""
        rows = slice(*self._starts[rule : rule + 2])
        self.shortest[self._texts == self._texts[rule]] = OFF
        self.shortest[rule] = shortest
        offers = np.where(self._left[rows] >= shortest, self._term[rows], -1)
        self._offers[self._unit[rows], self._length[rows]] = offers

    def search(self) -> Ints:
        """The rules that are on."""
        self._classes.assign(_longest(self._offers), self._terms)
        for _ in range(_SWEEPS if len(self.shortest) else 0):
            gains, _ = self._best_changes(np.arange(len(self.shortest)))
            changes = 0
            for rule in np.argsort(-gains, kind="stable")[
                : min(np.count_nonzero(gains > 0), 2 * self._price.most_rules)
            ]:
                if self.shortest[rule] == OFF and np.count_nonzero(self.shortest != OFF) >= self._price.most_rules:
                    continue
                (gain,), (shortest,) = self._best_changes(np.array([rule]))
                if gain > 0:
                    self.switch(rule, shortest)
                    self._classes.assign(_longest(self._offers), self._terms)
                    changes += 1
            if changes < _FEW_CHANGES:
                break
        return np.flatnonzero(self.shortest != OFF)

    def _best_changes(self, rules: Ints) -> tuple[Floats, Ints]:
        """For each rule, the gain from its best shortest stem, and that. Stems of other lengths hardly interact."""
        owner, place = numbered(np.diff(self._starts)[rules])
        rows, now = self._starts[rules][owner] + place, self.shortest[rules]
        is_on = self._left[rows] >= now[owner]
        offers = self._offers[self._unit[rows]]
        offers[np.arange(len(rows)), self._length[rows]] = np.where(is_on, -1, self._term[rows])

        width, families = len(self._choices), int(self._family[rows].max()) + 1
        cells = owner * width + self._choices.searchsorted(self._left[rows])
        tried, trials = np.unique(cells * families + self._family[rows], return_inverse=True)
        gains = self._classes.gains(trials, self._unit[rows], _longest(offers), len(tried))
        sums, squares = (
            np.bincount(tried // families, each, len(rules) * width).astype(np.float64).reshape(-1, width)
            for each in (gains, gains**2)
        )
        sums = np.where(self._choices >= now[:, None], -sums, sums)  # what it gains by being on
        prices = self._price.fixed * np.array([*self._price.by_shortest.values(), 0])
        worth = _from_here_on(sums) - self._price.errors * np.sqrt(_from_here_on(squares)) - prices
        worth -= worth[np.arange(len(rules)), self._choices.searchsorted(now)][:, None]
        return worth.max(axis=1), self._choices[worth.argmax(axis=1)]


def _longest(offers: Ints) -> Ints:
    backwards = offers[:, ::-1]
    return np.asarray(backwards[np.arange(len(offers)), (backwards >= 0).argmax(axis=1)])


def _from_here_on(cells: Floats) -> Floats:
    return np.asarray(cells[:, ::-1].cumsum(axis=1)[:, ::-1])
