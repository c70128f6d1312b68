"""An analysis as labelled morphs: stems, derivational and inflectional affixes, and linking elements."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from met.analyses import TAG_MARK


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
