"""Rough German morphology for names: a target for each entity, and a labelled segmentation of a word."""

import re
from collections.abc import Collection
from pathlib import Path

from rapidfuzz.distance import Prefix

# Model-written: stems of adjectives and peoples that a rule cannot trace to their place.
PLACES = dict(
    line.split("\t") for line in Path(__file__).with_name("german_places.tsv").read_text("utf-8").splitlines()
)
DERIVED = re.compile(r"(.{3,}?)(isch|sch|erin|er)(e[mnrs]?|n|s|nen)?")
NOUN_ENDING = re.compile(r"(.{4,}?)(e[ns]|s)?")


def target(entity: str, kind: str, names: Collection[str]) -> str | None:
    """The name that an entity most likely comes from, given its GermEval type and the text's plain names."""
    if kind.endswith("part"):
        starts = (entity[:end] for end in range(len(entity) - 1, 1, -1) if end > 3 or entity[end] == "-")
        return next((start for start in starts if start in names), entity.rpartition("-")[0] or None)
    if kind.endswith("deriv"):
        if listed := [stem for stem in PLACES if stem in entity.lower()]:
            return PLACES[max(listed, key=len)]
        stem = (match[1] if (match := DERIVED.fullmatch(entity)) else entity.removesuffix("en")).title()
        near = [name for name in names if Prefix.similarity(name, stem) >= max(4, len(stem), len(name) - 4)]
        return min(sorted(near), key=len) if near else stem if match and len(stem) > 3 else None
    return entity[:-1] if re.search("[^u]s$", entity) and entity[:-1] in names else entity


def segment(word: str, stems: Collection[str], *, derived: bool = False) -> str:
    """The word as a submission's labelled morphs. Only hyphens and the known `stems` cut a compound."""
    *before, last = [part for part in re.split("[-/]", word) if part] or [word]
    morphs = [f"{part}/STEM" for part in before]
    if derived and (match := DERIVED.fullmatch(last)) and not last.lower().startswith("deutsch"):
        morphs += [f"{match[1]}/STEM", f"{match[2]}/DER", f"{match[3]}/INFL" if match[3] else ""]
        return " ".join([*morphs, "+ADJ" if match[2].endswith("sch") else "+NOUN"])
    if derived and (match := re.fullmatch("(.{3,}?)(e[mnrs]?)?", last)):  # Finn-en, deutsch-e
        morphs += [f"{match[1]}/STEM", "∅/DER", f"{match[2]}/INFL" if match[2] else ""]
        return " ".join([*morphs, "+ADJ" if last.islower() else "+NOUN"])
    starts = [last.removesuffix("s"), *(last[:end] for end in range(len(last), 1, -1))]
    known = next((start for start in starts if start in stems), "")
    rest = last.removeprefix(known)
    if known and rest in ("", "s", "es"):
        return " ".join([*morphs, f"{known}/STEM", f"{rest}/INFL" if rest else "", "+NOUN"])
    if known and len(known) > 3 and len(rest) > 3 and not before:
        morphs, last = [f"{known}/STEM"], rest
    match = NOUN_ENDING.fullmatch(last)
    morphs += [f"{match[1]}/STEM", f"{match[2]}/INFL"] if match and match[2] else [f"{last}/STEM"]
    return " ".join([*morphs, "+NOUN"])
