"""met's Unicode clean-up as mappings and regular expressions, for engines that have no NFC without a plug-in.

The expressions mean the same in Java and in Python.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby, permutations

import polars as pl

from met.languages import in_scripts
from met.text import ARABIC_LETTER, INVISIBLE, JOINED_LETTERS, NON_JOINER, strings

WITHOUT_INVISIBLE = JOINED_LETTERS | dict.fromkeys(INVISIBLE, "")

_SURROGATES, _END_OF_LETTERS = range(0xD800, 0xE000), 0x40000
_LARGE_SCRIPTS = ("CJK", "HANGUL")


@cache
def non_joiners() -> str:
    """Matches those to drop: all but the first of a run that stands between Arabic letters."""
    arabic, mark = _ranges(_characters().str.contains(ARABIC_LETTER)), escaped(NON_JOINER)
    return f"{mark}(?:(?<![{arabic}]{mark})|(?!{mark}*[{arabic}]))"


def letters_of(scripts: Sequence[str]) -> str:
    """The inside of a character class. Neither Java nor Python knows the scripts that a letter is shared by."""
    return _ranges(_characters().str.contains(r"\p{L}") & in_scripts(_characters(), scripts))


def respellings(alphabet: frozenset[str]) -> dict[str, str]:
    """The first half of NFC: characters that it never keeps, and pairs of the alphabet's marks in the wrong order."""
    never_kept = {each: _nfc(each) for each in _decomposable(alphabet) if _nfc(each) != each}
    marks = sorted(filter(unicodedata.combining, alphabet))
    return never_kept | {pair: _nfc(pair) for pair in map("".join, permutations(marks, 2)) if _nfc(pair) != pair}


def compositions(alphabet: frozenset[str]) -> dict[str, str]:
    """The second half: each spelling of a composed letter, in the scripts of the alphabet."""
    return {
        spelling: letter
        for letter in _decomposable(alphabet)
        for spelling in _spellings(letter)
        if spelling != letter == _nfc(spelling)
    }


def normalised(texts: pl.Series, alphabet: frozenset[str]) -> pl.Series:
    """What an engine makes of the texts with all of these, where met would `clean` them."""
    joiners = re.compile(non_joiners())
    texts = strings(joiners.sub("", text) for text in _mapped(texts, WITHOUT_INVISIBLE))
    return _mapped(_mapped(texts, respellings(alphabet)), compositions(alphabet))


def escaped(text: str) -> str:
    """Each UTF-16 unit as \\uXXXX, so that no editor normalises it."""
    units = text.encode("utf-16-be").hex(" ", 2).split()
    return "".join(f"\\u{unit.upper()}" for unit in units)


def _mapped(texts: pl.Series, mapping: Mapping[str, str]) -> pl.Series:
    """As Lucene maps: in one pass, and the longest match first."""
    longest_first = {text: mapping[text] for text in sorted(mapping, key=len, reverse=True)}
    return texts.str.replace_many(longest_first, leftmost=True) if mapping else texts


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _spellings(letter: str) -> Iterator[str]:
    """Its parts in any order, of which the first few may be composed."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    for order in permutations(marks):
        for composed in range(len(order)):
            yield _nfc(base + "".join(order[:composed])) + "".join(order[composed:])


def _script(character: str) -> str:
    """By its name. A character of a script that has thousands is a script of its own, to keep the mappings small."""
    script = unicodedata.name(character, "CJK").split()[0]
    return character if script in _LARGE_SCRIPTS else script


@lru_cache(maxsize=1)
def _decomposable(alphabet: frozenset[str]) -> list[str]:
    scripts = {*map(_script, alphabet), "COMBINING"}
    found = _characters().filter(_characters().str.normalize("NFD") != _characters())
    return [each for each in found if _script(_nfc(each)[0]) in scripts]


@cache
def _characters() -> pl.Series:
    return strings(chr(code) for code in range(_END_OF_LETTERS) if code not in _SURROGATES)


def _ranges(is_member: pl.Series) -> str:
    """Characters beyond U+FFFF stand as they are, since Java and Python escape them differently."""
    ranges = []
    for _, run in groupby(enumerate(_characters().filter(is_member)), lambda each: ord(each[1]) - each[0]):
        members = [character for _, character in run]
        ends = dict.fromkeys([members[0], members[-1]])
        ranges.append("-".join(escaped(end) if end <= "\uffff" else end for end in ends))
    return "".join(ranges)
