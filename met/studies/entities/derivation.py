"""Suggesting an entity's code from its target and an analyser's labelled morphs.

The target is found among the entity's morphs. Every other stem is a compounding, each derivational affix that adjoins
the target is a derivation, and an ending is inflection. So the -er of Bibel-forsch-er-frage does not count for Bibel.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile
from typing import Any

import polars as pl
from rapidfuzz.fuzz import ratio

from met.analysers.systems import System
from met.analyses import TAG_MARK, Lexicon
from met.errors import MetError
from met.text import fold, strings

_CODE = re.compile(r"c([0-9]{1,2})d([0-9]{1,2})([cmf]{0,3})")

_MOST_MORPHS = 40  # an analysis with more gives no code
_ENDING = 2  # letters that a target's own inflection may add, as in Europäisch-e Union


@dataclass(frozen=True, order=True)
class Code:
    compoundings: int = 0
    derivations: int = 0
    class_change: bool = False
    stem_change: bool = False
    inflection: bool = False

    @classmethod
    def parse(cls, text: str) -> Code | None:
        """`C1D0f`, in any letter case and with any spaces; None if the text is no code."""
        match = _CODE.fullmatch(re.sub(r"\s", "", text).lower())
        return match and cls(int(match[1]), int(match[2]), *(letter in match[3] for letter in "cmf"))

    def __str__(self) -> str:
        letters = "c" * self.class_change + "m" * self.stem_change + "f" * self.inflection
        return f"C{self.compoundings}D{self.derivations}{letters}"

    def __add__(self, other: Code) -> Code:
        """The code of two words of one name."""
        return Code(
            self.compoundings + other.compoundings,
            self.derivations + other.derivations,
            self.class_change or other.class_change,
            self.stem_change or other.stem_change,
            self.inflection or other.inflection,
        )

    @property
    def steps(self) -> int:
        return self.compoundings + self.derivations

    @property
    def is_relevant(self) -> bool:
        return self != Code()

    @property
    def is_complex(self) -> bool:
        return self.steps > 0


class Role(Enum):
    STEM = auto()
    DERIVATION = auto()
    INFLECTION = auto()
    LINK = auto()


_LABELS = {
    Role.STEM: "stem stm root",
    Role.DERIVATION: "der deriv derivation derivational pre pref vpref prefix suf suff suffix",
    Role.INFLECTION: "infl inflection inflectional flex",
    Role.LINK: "link interfix fuge fug hyph",
}
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels.split()}
_NOUNS = {"n", "nn", "np", "ne", "noun", "propn", "nprop", "prop"}
_OTHER_CLASSES = {"a", "adj", "adja", "adjd", "adv", "v", "verb", "vblex"}
_CHALLENGE_ROLES = {"s": Role.DERIVATION, "p": Role.DERIVATION} | dict.fromkeys("NAVB", Role.STEM)


@dataclass(frozen=True)
class Morph:
    text: str
    role: Role


@dataclass(frozen=True)
class Segmentation:
    morphs: tuple[Morph, ...]
    is_noun: bool | None  # None if the analysis names no part of speech
    is_labelled: bool  # it says more than where the word is cut


def segmentation(analysis: dict[str, Any]) -> Segmentation:
    """Read a row of analyses. A morph without a label is a stem."""
    tags = [morpheme[1:] for morpheme in analysis["morphemes"] if morpheme.startswith(TAG_MARK)]
    written = [morpheme for morpheme in analysis["morphemes"] if not morpheme.startswith(TAG_MARK)]
    pos = analysis.get("pos") or next((tag for tag in tags if tag.lower() in _NOUNS | _OTHER_CLASSES), None)
    structure = analysis.get("structure")
    morphs = _of_structure(structure, pos) if structure else [_labelled(morph) for morph in written]
    is_labelled = bool(tags or pos or analysis.get("lemma")) or [morph.text for morph in morphs] != written
    return Segmentation(tuple(morphs), pos.lower() in _NOUNS if pos else None, is_labelled)


def _labelled(morph: str) -> Morph:
    """`isch/DER`, `isch:SUFFIX:DERIV`, `-isch`, or Morpho Challenge's `isch_s`."""
    text, *labels = re.split(r"(?<=.)[/:]", morph)
    if labels and (role := _ROLES.get(labels[-1].lower())):
        return Morph(text, role)
    text, _, category = morph.rpartition("_")
    if text and category in _CHALLENGE_ROLES:
        return Morph(text, _CHALLENGE_ROLES[category])
    if morph.strip("-") not in ("", morph):
        return Morph(morph.strip("-"), Role.DERIVATION)
    return Morph(morph, Role.STEM)


def _of_structure(structure: str, pos: str | None) -> list[Morph]:
    """SMOR puts a label after each morph. DWDSmor parts stems by `<#>`, and affixes from their stem by `<~>`."""
    morphs = []
    for part in re.split("<[#=]>", structure):
        pieces = re.findall(r"(<->)?([^<>]+)((?:<[^<>]+>)*?)(?=<->|[^<]|$)", part)
        longest = max((text for _, text, _ in pieces), key=len, default="")
        for link, text, tags in pieces:
            roles = [_ROLES[tag] for tag in re.findall(r"<(\w+)>", tags.lower()) if tag in _ROLES]
            is_affix = "<~>" in part and text != longest
            morphs.append(Morph(text, Role.LINK if link else roles[0] if roles else _role(is_affix)))
    if pos == "V" and re.search("<~>[^<>]+$", structure):  # the infinitive's ending
        morphs[-1] = Morph(morphs[-1].text, Role.INFLECTION)
    return morphs


def _role(is_affix: bool) -> Role:
    return Role.DERIVATION if is_affix else Role.STEM


class Deriver:
    """Derives codes for the (entity, target) pairs that it was made for. Without a system, only C0D0."""

    def __init__(self, pairs: Sequence[tuple[str, str]], system: System | None, language: str | None) -> None:
        words = strings(dict.fromkeys(word for pair in pairs for text in pair for word in text.split()))
        self._keys = _keys(words, language)
        needed = dict.fromkeys(word for pair in pairs for side in self._differences(*pair) for word in side)
        self._analyses = _segmentations(strings(needed), system, language) if system and needed else {}

    def code(self, entity: str, target: str) -> Code | None:
        """None if the analyser does not know a word in which the entity differs from its target."""
        words, bases = self._differences(entity, target)
        if not words:
            return Code()
        if any(word not in self._analyses for word in words):
            return None
        if len(words) == len(bases):
            return sum((self._compare([word], [base]) for word, base in zip(words, bases, strict=True)), Code())
        return self._compare(words, bases)

    def _differences(self, entity: str, target: str) -> tuple[list[str], list[str]]:
        """The words of each that the other lacks."""
        words, bases = entity.split(), target.split()
        spelt, base_spelt = ([self._keys[word] for word in side] for side in (words, bases))
        if "".join(spelt) == "".join(base_spelt):
            return [], []
        words = [word for word in words if self._keys[word] not in (*base_spelt, "")]
        return words, [base for base in bases if self._keys[base] not in spelt] if words else []

    def _compare(self, words: list[str], bases: list[str]) -> Code:
        """Of alternative analyses, the one that holds the target best counts, and then the simplest."""
        surface, spellings = "".join(self._keys[word] for word in words), self._spellings(bases)
        before = tuple(morph for word in words[:-1] for morph in self._analyses[word][0].morphs)
        fits = [_fit(surface, before + last.morphs, last.is_noun, spellings) for last in self._analyses[words[-1]]]
        return min(fits, key=lambda fit: (-fit[0], fit[1].steps, fit[1]))[1]

    def _spellings(self, bases: list[str]) -> set[str]:
        """The target as written and, without its own ending, as the analyser writes it."""
        spellings = {"".join(self._keys[base] for base in bases)}
        if len(bases) == 1:
            for analysis in self._analyses.get(bases[0], []):
                spellings.add(_text(morph for morph in analysis.morphs if morph.role != Role.INFLECTION))
        return spellings - {""}


def _fit(surface: str, morphs: tuple[Morph, ...], is_noun: bool | None, spellings: set[str]) -> tuple[float, Code]:
    """How like the target the best run of morphs is, and the code that the other morphs give."""
    likeness, start, end = _target_run(morphs[:_MOST_MORPHS], spellings)
    before, after = morphs[:start], morphs[end:]
    compoundings = sum(morph.role == Role.STEM for morph in before + after)
    derivations = _adjoining_derivations(reversed(before)) + _adjoining_derivations(after)
    run = _text(morphs[start:end])
    intact = run in spellings and any(spelling in surface for spelling in spellings)
    intact |= end > 0 and morphs[end - 1].role != Role.STEM and run in surface  # all but the target's own ending
    stem_change = bool(spellings) and not intact
    cited_ending = next(morph.text for morph in reversed(morphs) if morph.text)
    inflection = not surface.endswith(cited_ending) or any(morph.role == Role.INFLECTION for morph in after)
    class_change = is_noun is False and (compoundings + derivations > 0 or stem_change)
    return likeness, Code(compoundings, derivations, class_change, stem_change, inflection)


def _target_run(morphs: Sequence[Morph], spellings: set[str]) -> tuple[float, int, int]:
    """A run begins and ends with a stem, unless the target itself has the affix. Ties go to the first and shortest."""
    best = (0.0, 0, 0)
    for start, first in enumerate(morphs):
        for end, last in enumerate(morphs[start:], start + 1):
            text = _text(morphs[start:end])
            for spelling in spellings:
                has_affix = bool(last.text) and spelling.startswith(text) and len(spelling) - len(text) <= _ENDING
                if first.role == last.role == Role.STEM or has_affix:
                    best = max(best, (ratio(text, spelling), start, end), key=lambda run: run[0])
    return best


def _adjoining_derivations(morphs: Iterable[Morph]) -> int:
    return sum(morph.role == Role.DERIVATION for morph in takewhile(lambda morph: morph.role != Role.STEM, morphs))


def _text(morphs: Iterable[Morph]) -> str:
    return "".join(morph.text for morph in morphs)


def _keys(texts: pl.Series, language: str | None) -> dict[str, str]:
    """Each text without letter case, hyphens or other signs."""
    return dict(zip(texts, fold(texts, language).str.replace_all(r"[^\p{L}\p{M}\p{N}]", ""), strict=True))


def _segmentations(words: pl.Series, system: System, language: str | None) -> dict[str, list[Segmentation]]:
    analyses = system.analyser(replace(Lexicon.of(words, language), as_written=True)).frame
    read = [(row["word"], segmentation(row)) for row in analyses.iter_rows(named=True)]
    if read and not any(analysis.is_labelled for _, analysis in read):
        raise MetError(
            f"{system.name} does not tell stems from affixes, so no code can be derived from it. Give an analyser's "
            "output, or labelled morphs such as: europäischen<TAB>europä/STEM isch/DER en/INFL +ADJ"
        )
    keys = _keys(strings({morph.text for _, analysis in read for morph in analysis.morphs}), language)
    found: dict[str, list[Segmentation]] = {}
    for word, analysis in read:
        keyed = (Morph(keys[morph.text], morph.role) for morph in analysis.morphs)
        morphs = tuple(morph for morph in keyed if morph.text or morph.role != Role.STEM)  # an affix may be ∅
        if _text(morphs) and len(morphs) <= _MOST_MORPHS:
            found.setdefault(word, []).append(Segmentation(morphs, analysis.is_noun, analysis.is_labelled))
    return found
