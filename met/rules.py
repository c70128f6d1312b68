"""A stemmer as rules that a person can read: steps that rewrite a word, one after another. Lengths are code points."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

import polars as pl

from met.text import strings

type Side = Literal["suffixes", "prefixes"]
DIGEST_LETTERS, _MOST_DIGESTS = 8, 256


@dataclass(frozen=True)
class Letter:
    """Wherever `text` stands, it becomes `replacement`. It is never dropped from the start, so something is left."""

    text: str
    replacement: str = ""

    def apply(self, words: pl.Series) -> pl.Series:
        if self.replacement:
            return words.str.replace_many([self.text], [self.replacement])
        return words.str.head(1) + words.str.slice(1).str.replace_all(self.text, "", literal=True)


@dataclass(frozen=True)
class Letters:
    """Each rule in turn."""

    rules: tuple[Letter, ...] = ()

    def apply(self, words: pl.Series) -> pl.Series:
        for rule in self.rules:
            words = rule.apply(words)
        return words


@dataclass(frozen=True)
class Affix:
    text: str
    shortest: int  # what must be left of the word without it; at least 1
    replacement: str = ""


@dataclass(frozen=True)
class Affixes:
    """One rule at most applies to a word: the longest affix that leaves enough of it. No two have the same text."""

    side: Side
    rules: tuple[Affix, ...] = ()

    def apply(self, words: pl.Series) -> pl.Series:
        return self.applied(words, self.matches(words))

    def matches(self, words: pl.Series) -> pl.Series:
        """For each word, the position of the rule that applies, or null."""
        groups: dict[tuple[int, int], dict[str, int]] = defaultdict(dict)
        for at, rule in enumerate(self.rules):
            groups[len(rule.text), rule.shortest][rule.text] = at
        word, found = pl.col("word"), []
        for (length, shortest), positions in sorted(groups.items(), reverse=True):
            end = word.str.tail(length) if self.side == "suffixes" else word.str.head(length)
            position = end.replace_strict(positions, default=None, return_dtype=pl.UInt32)
            found.append(pl.when(pl.col("length") >= length + shortest).then(position))
        if not found:
            return pl.repeat(None, len(words), dtype=pl.UInt32, eager=True)
        measured = words.to_frame("word").lazy().with_columns(length=word.str.len_chars())
        return measured.select(rule=pl.coalesce(found)).collect(engine="streaming").to_series()

    def applied(self, words: pl.Series, matches: pl.Series) -> pl.Series:
        cuts = pl.Series([len(rule.text) for rule in self.rules], dtype=pl.Int64).gather(matches).fill_null(0)
        is_suffix = self.side == "suffixes"
        stems = words.str.head(words.str.len_chars() - cuts) if is_suffix else words.str.slice(cuts)
        if not any(rule.replacement for rule in self.rules):
            return stems
        added = strings(rule.replacement for rule in self.rules).gather(matches).fill_null("")
        return stems + added if is_suffix else added + stems


@dataclass(frozen=True)
class Stems:
    """What begins with one of these is cut down to it: to the longest, if there are several."""

    rules: tuple[str, ...] = ()

    def apply(self, words: pl.Series) -> pl.Series:
        stems = words
        for length in sorted(set(map(len, self.rules))):
            heads = words.str.head(length)
            stems = heads.zip_with(heads.is_in([stem for stem in self.rules if len(stem) == length]), stems)
        return stems


@dataclass(frozen=True)
class Truncation:
    length: int

    def apply(self, words: pl.Series) -> pl.Series:
        return words.str.head(self.length)


type Step = Letters | Affixes | Stems | Truncation
_HEADINGS = {Letters: "letters", Stems: "stems", Truncation: "truncate"}


@dataclass(frozen=True)
class Place:
    """A rule with where it stands. Places are equal if their rules rewrite alike, whatever their shortest stems."""

    heading: str
    nth: int  # of the steps with that heading
    text: str
    replacement: str = ""
    shortest: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Training:
    """The topics that rules were learnt from, so that a score on them can be marked."""

    split: str | None  # None for both halves
    topics: frozenset[str]  # their digests; of many, the lowest, which are a fair sample

    @classmethod
    def of(cls, split: str | None, digests: Iterable[str]) -> Training:
        return cls(split, frozenset(sorted(digests)[:_MOST_DIGESTS]))


@dataclass(frozen=True)
class Rules:
    steps: tuple[Step, ...] = ()
    exceptions: Mapping[str, str] = field(default_factory=dict)  # words with their terms, which no step changes
    base: str | None = None  # the stemmer whose stems the steps take in place of the words
    overrides: Affixes = field(default=Affixes("suffixes"))  # where one applies to a word, the base is not asked
    training: Training | None = None

    @cached_property
    def places(self) -> list[Place]:
        """Every rule, in the order of application but for the exceptions, which come last."""
        places = [Place("overrides", 0, rule.text, rule.replacement, rule.shortest) for rule in self.overrides.rules]
        seen: Counter[str] = Counter()
        for step in self.steps:
            heading = step.side if isinstance(step, Affixes) else _HEADINGS[type(step)]
            at = partial(Place, heading, seen[heading])
            seen[heading] += 1
            if isinstance(step, Truncation):
                places.append(at(str(step.length)))
            elif isinstance(step, Stems):
                places += map(at, step.rules)
            elif isinstance(step, Letters):
                places += (at(rule.text, rule.replacement) for rule in step.rules)
            else:
                places += (at(rule.text, rule.replacement, rule.shortest) for rule in step.rules)
        return [*places, *(Place("exceptions", 0, word, term) for word, term in self.exceptions.items())]

    def terms(self, words: pl.Series, stems: pl.Series | None = None) -> pl.Series:
        """`stems` are the base's."""
        terms = words if stems is None else self.overridden(words, stems)
        for step in self.steps:
            terms = step.apply(terms)
        if self.exceptions:
            terms = words.replace_strict(self.exceptions, default=None, return_dtype=pl.String).fill_null(terms)
        return terms

    def overridden(self, words: pl.Series, stems: pl.Series) -> pl.Series:
        matches = self.overrides.matches(words)
        return stems.zip_with(matches.is_null(), self.overrides.applied(words, matches))
