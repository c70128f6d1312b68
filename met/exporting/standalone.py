"""A stemmer that `met export` wrote. It needs only Python's standard library.

`terms(text)` gives the terms of a document or a query, and `stem(word)` that of one word.
"""

import re
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

__all__ = ["stem", "terms"]


def terms(text: str) -> list[str]:
    """The terms of a text, in order, without its stop words."""
    words = ("".join(run) for is_word, run in groupby(_folded(text), _is_in_word) if is_word)
    return [_term(word) for word in words if word not in STOP_WORDS]


def stem(word: str) -> str:
    """The term of one word, in any letter case and Unicode form."""
    return _term(_folded(word))


def _folded(text: str) -> str:
    """With one spelling of each letter, and in lower case."""
    for spelling, letter in SPELLINGS.items():
        text = text.replace(spelling, letter)
    text = re.sub(NON_JOINERS, "", text)
    return unicodedata.normalize("NFC", text).translate(CAPITALS).lower()


@lru_cache(maxsize=1 << 12)
def _is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" or character.isdecimal() or character == "\u200c"


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> str:
    """A word with a digit is left alone, and so is one with a letter of another script."""
    others = re.sub(OWN_LETTERS, "", word) if OWN_LETTERS else ""
    if any(map(str.isdecimal, word)) or any(map(str.isalpha, others)):
        return word
    return RULES.apply(word)


@dataclass
class Letters:
    """Each pair in turn: wherever the first stands, it becomes the second. Nothing is dropped from the start."""

    rules: list[tuple[str, str]]

    def apply(self, word: str) -> str:
        for text, replacement in self.rules:
            kept = 0 if replacement else 1
            word = word[:kept] + word[kept:].replace(text, replacement)
        return word


@dataclass
class Affixes:
    """By affix: the fewest characters that must be left, and its replacement. The longest that fits applies."""

    side: str
    rules: dict[str, tuple[int, str]]

    def apply(self, word: str) -> str:
        return self.match(word) or word

    def match(self, word: str) -> "str | None":
        is_suffix = self.side == "suffixes"
        for left in range(1, len(word)):
            affix = word[left:] if is_suffix else word[:-left]
            if affix in self.rules and left >= self.rules[affix][0]:
                replacement = self.rules[affix][1]
                return word[:left] + replacement if is_suffix else replacement + word[-left:]
        return None


@dataclass
class Stems:
    """A word that begins with one of these is cut down to it: to the longest, if there are several."""

    rules: Container[str]

    def apply(self, word: str) -> str:
        return next((word[:end] for end in range(len(word), 0, -1) if word[:end] in self.rules), word)


@dataclass
class Truncation:
    length: int

    def apply(self, word: str) -> str:
        return word[: self.length]


@dataclass
class Rules:
    """An exception is final. Any other word goes through an override or else the base, and then through each step."""

    steps: Sequence["Letters | Affixes | Stems | Truncation"] = ()
    exceptions: dict[str, str] = field(default_factory=dict)
    overrides: "Affixes | None" = None
    base: "Rules | None" = None

    def apply(self, word: str) -> str:
        if word in self.exceptions:
            return self.exceptions[word]
        overridden = self.overrides.match(word) if self.overrides else None
        term = overridden or (self.base.apply(word) if self.base else word)
        for step in self.steps:
            term = step.apply(term)
        return term


# What was exported.

SPELLINGS: dict[str, str] = {}
NON_JOINERS = ""
CAPITALS: dict[int, str] = {}
OWN_LETTERS = ""
STOP_WORDS: frozenset[str] = frozenset()
RULES = Rules()
