"""The search for rules: one step after another, each chosen by the evidence for the terms that the words end with."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from met._util.arrays import Floats, numbered
from met.learning import candidates
from met.learning.classes import Classes, Weigher, numbered_texts
from met.learning.evidence import Evidence
from met.learning.selection import Price, Selection
from met.rules import Affix, Affixes, Letters, Rules, Side, Stems, Step, Truncation

# What a rule of each kind must add to the evidence.
_AFFIX, _STEM, _LETTER, _TRUNCATION, _EXCEPTION = 1e-4, 1e-4, 2e-3, 2e-3, 3e-4
_PER_ODD_LETTER = 0.3  # an affix costs this much more for each letter by which its shortest stem is unusual
_ERRORS = {"suffixes": 1.0, "prefixes": 2.0, "overrides": 2.0}
_MOST_AFFIXES, _MOST_STEMS, _MOST_EXCEPTIONS = 80, 200, 10
_LONGEST_SHORTEST = 6
_LENGTHS = (3, 4, 5, 6, 7, 8, 10)


def learn_rules(evidence: Evidence, stems: pl.Series | None = None) -> Rules:
    """`stems` are those of the evidence's words under a base, which the rules then correct."""
    if evidence.words.is_empty():
        return Rules()
    search = _Search(evidence, stems)
    search.add(Letters(candidates.accents(search.terms)))
    seeds = candidates.paradigm_suffixes(search.terms, search.shortest) if stems is None else ()
    search.add_affixes("suffixes", seeds)
    search.add_affixes("suffixes")
    search.restore_accents()
    search.add_affixes("prefixes")
    search.add_letters()
    search.add_stems()
    search.add_truncation()
    if stems is not None:
        search.add_overrides(stems)
    search.add_exceptions()
    return search.rules


class _Search:
    def __init__(self, evidence: Evidence, stems: pl.Series | None) -> None:
        self._weigher, self._words, self._stems = Weigher(evidence), evidence.words, stems
        self.shortest, self._least = candidates.shortest_stems(evidence.words)
        self.rules, self.terms = Rules(), evidence.words if stems is None else stems

    def add(self, step: Step) -> None:
        if isinstance(step, Truncation) or step.rules:
            self._take(replace(self.rules, steps=(*self.rules.steps, step)))

    def add_affixes(self, side: Side, seeds: Sequence[str] = ()) -> None:
        """One suffix gains little until the others of its paradigm go too. So the search may start with `seeds` on."""
        classes = Classes(self._weigher, self.terms)
        fits = candidates.affixes(classes.units, side, self._least)
        self.add(Affixes(side, self._chosen_affixes(classes, fits, classes.units, self._price(side), seeds=seeds)))

    def add_overrides(self, stems: pl.Series) -> None:
        """Suffixes that the base should strip as they stand, or leave on."""
        classes = Classes(self._weigher, self._words)
        fits = candidates.affixes(classes.units, "suffixes", self.shortest, also_kept=True)
        rules = self._chosen_affixes(classes, fits, stems, self._price("overrides"), then=Rules(self.rules.steps))
        self._take(replace(self.rules, overrides=Affixes("suffixes", rules)))

    def add_stems(self) -> None:
        classes = Classes(self._weigher, self.terms)
        price = Price(_STEM, {0: 1}, most_rules=_MOST_STEMS)
        rules, selection = _selection(classes, candidates.stems(classes.units, self.shortest), classes.units, price)
        self.add(Stems(tuple(sorted(rules["text"].gather(selection.search())))))

    def add_letters(self) -> None:
        letters = candidates.letters(self.terms.unique(maintain_order=True))
        gains = self._gains(self.terms, [letter.apply for letter in letters])
        chosen, terms = [], self.terms
        for at in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > _LETTER)]:
            if self._gains(terms, [letters[at].apply])[0] > _LETTER:
                chosen.append(letters[at])
                terms = letters[at].apply(terms)
        self.add(Letters(tuple(chosen)))

    def restore_accents(self) -> None:
        """All were dropped, since they gain only together and with the suffixes. Those that tell words apart stay."""
        if not self.rules.steps or not isinstance(accents := self.rules.steps[0], Letters):
            return
        rest, start = self.rules.steps[1:], self._words if self._stems is None else self._stems
        classes, trials = Classes(self._weigher, start), []
        for rule in accents.rules:
            units = classes.units.str.contains(rule.text, literal=True).arg_true()
            others = Letters(tuple(each for each in accents.rules if each != rule))
            trials.append((units, Rules((others, *rest)).terms(classes.units.gather(units))))
        gains = _trial_gains(classes, Rules(self.rules.steps).terms(classes.units), trials)
        kept = tuple(rule for rule, gain in zip(accents.rules, gains, strict=True) if gain < 0)
        self._take(replace(self.rules, steps=(Letters(kept), *rest) if kept else rest))

    def add_truncation(self) -> None:
        gains = self._gains(self.terms, [Truncation(length).apply for length in _LENGTHS])
        if gains.max() > _TRUNCATION:
            self.add(Truncation(_LENGTHS[gains.argmax()]))

    def add_exceptions(self) -> None:
        """Words that are best left as they are. No two had the same term, so their gains add up."""
        classes, size = Classes(self._weigher, self._words), len(self._words)
        distinct, (now, own) = numbered_texts(self.terms, self._words)
        classes.assign(now, len(distinct))
        gains = classes.gains(np.arange(size), np.arange(size), own, size)
        ranked = pl.DataFrame({"word": self._words, "term": now, "gain": gains}).filter(pl.col("gain") > _EXCEPTION)
        best = ranked.sort("gain", descending=True, maintain_order=True).unique(
            "term", keep="first", maintain_order=True
        )
        words = candidates.writable(best.head(_MOST_EXCEPTIONS), "word")["word"].sort()
        self._take(replace(self.rules, exceptions=dict(zip(words, words, strict=True))))

    def _take(self, rules: Rules) -> None:
        self.rules, self.terms = rules, rules.terms(self._words, self._stems)

    def _price(self, kind: str) -> Price:
        lengths = range(self._least, _LONGEST_SHORTEST + 1)
        factors = {length: 1 + _PER_ODD_LETTER * abs(length - self.shortest) for length in lengths}
        return Price(_AFFIX, factors, _ERRORS[kind], _MOST_AFFIXES)

    def _chosen_affixes(
        self,
        classes: Classes,
        fits: pl.DataFrame,
        usual: pl.Series,
        price: Price,
        seeds: Sequence[str] = (),
        then: Rules | None = None,
    ) -> tuple[Affix, ...]:
        rules, selection = _selection(classes, fits, usual, price, then)
        for rule in rules["text"].is_in(seeds).arg_true():
            selection.switch(rule, self.shortest)
        chosen = selection.search()
        rows = zip(rules[chosen].iter_rows(), selection.shortest[chosen].tolist(), strict=True)
        return tuple(Affix(text, shortest, replacement) for (text, replacement), shortest in rows)

    def _gains(self, terms: pl.Series, steps: Sequence[Callable[[pl.Series], pl.Series]]) -> Floats:
        """From each of these steps, were it the next."""
        classes, trials = Classes(self._weigher, terms), []
        for step in steps:
            after = step(classes.units)
            moved = (after != classes.units).arg_true()
            trials.append((moved, after.gather(moved)))
        return _trial_gains(classes, classes.units, trials)


def _selection(
    classes: Classes, fits: pl.DataFrame, usual: pl.Series, price: Price, then: Rules | None = None
) -> tuple[pl.DataFrame, Selection]:
    """The candidates' `text` and `replacement`, and the search among them. `then` is what follows the step."""
    forms, (before, after) = numbered_texts(usual, fits["form"])
    terms, (final,) = numbered_texts(then.terms(forms) if then else forms)
    fits = fits.with_columns(term=final[after], rule=pl.struct("text", "replacement").rle_id())
    rules = fits.filter(pl.col("rule").is_first_distinct()).select("text", "replacement")
    return rules, Selection(classes, fits, final[before], len(terms), price)


def _trial_gains(classes: Classes, now: pl.Series, trials: Sequence[tuple[pl.Series, pl.Series]]) -> Floats:
    """`now` has each unit's term. A trial is some units, with other terms for them."""
    if not trials:
        return np.zeros(0)
    units, terms = zip(*trials, strict=True)
    distinct, (before, after) = numbered_texts(now, pl.concat(terms))
    classes.assign(before, len(distinct))
    owners = numbered(np.array(list(map(len, units))))[0]
    return classes.gains(owners, pl.concat(units).to_numpy().astype(np.int64), after, len(trials))
