"""Suggesting an entity's code from its target and an analyser's labelled morphs.

The target is found among the entity's morphs. Every other stem is a compounding, each derivational affix that adjoins
the target is a derivation, and an ending is inflection. So the -er of Bibel-forsch-er-frage does not count for Bibel.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

import polars as pl
from rapidfuzz.fuzz import ratio

from met.analysers.systems import System
from met.analyses import Lexicon
from met.errors import MetError
from met.linguistic.entities.codes import Code
from met.linguistic.entities.labelled_morphs import Morph, Role, Segmentation, segmentation
from met.text import fold, strings

_MOST_MORPHS = 40  # an analysis with more gives no code
_ENDING = 2  # letters that a target's own inflection may add, as in Europäisch-e Union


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
    analyses = system.analyse(replace(Lexicon.of(words, language), as_written=True))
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
