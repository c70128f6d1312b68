"""A few cautious German rules that strike candidate tags. None strikes a word's last candidate."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple


class Tag(NamedTuple):
    """The part of speech and the six features of the study; a feature that does not apply is empty."""

    pos: str
    Case: str
    Number: str
    Gender: str
    Person: str
    Tense: str
    Mood: str

    @cache  # noqa: B019 (there are only a few hundred tags)
    def __str__(self) -> str:
        features = zip(SLOTS[1:], self[1:], strict=True)
        return " ".join([self.pos, *(f"{name}={value}" for name, value in features if value)])


SLOTS = Tag._fields
NOUNS = {"NOUN", "PROPN"}
GOVERNED = {
    **dict.fromkeys(("aus", "bei", "mit", "nach", "seit", "von", "zu"), ("Dat",)),
    **dict.fromkeys(("durch", "für", "gegen", "ohne"), ("Acc",)),
    **dict.fromkeys(("an", "auf", "hinter", "in", "neben", "über", "unter", "vor", "zwischen"), ("Acc", "Dat")),
}


def apply_rules(words: list[str], candidates: list[set[Tag]]) -> list[set[Tag]]:
    left = list(candidates)

    def keep(at: int, fitting: Iterable[Tag]) -> None:
        left[at] = set(fitting) or left[at]

    for at, word in enumerate(words[:-1]):
        phrase = noun_phrase(words, left, at + 1)
        if (cases := GOVERNED.get(word.lower())) and phrase:  # a preposition governs its phrase's case
            for member in phrase:
                keep(member, (tag for tag in left[member] if tag.Case in (*cases, "")))
        if word.lower() in ("ich", "wir"):  # the verb that follows agrees with its subject
            keep(at + 1, (tag for tag in left[at + 1] if not tag.Mood or tag.Person == "1"))
    for at in range(len(words)):
        phrase = noun_phrase(words, left, at)
        if len(phrase) > 1 and all(tag.pos == "DET" for tag in left[at] if tag.pos != "PRON"):
            shared = set.intersection(*({agreement(tag) for tag in left[member]} for member in phrase))
            for member in phrase if shared else ():  # determiner, adjectives and noun agree
                keep(member, (tag for tag in left[member] if agreement(tag) in shared))
    return left


def agreement(tag: Tag) -> tuple[str, str, str]:
    """The plural shows no gender."""
    return tag.Case, tag.Number, tag.Gender if tag.Number == "Sing" else ""


def noun_phrase(words: list[str], candidates: list[set[Tag]], start: int) -> range:
    """The positions of a determiner, adjectives and a noun that begin here; empty unless the noun is beyond doubt."""
    for at in range(start, len(words)):
        classes = {tag.pos for tag in candidates[at]}
        if words[at][0].isupper() and classes & NOUNS and at > 0:
            alone = at + 1 == len(words) or not (words[at + 1][0].isupper() or words[at + 1] == "-")
            return range(start, at + 1) if alone else range(0)
        if not ("DET" in classes if at == start and "ADJ" not in classes else "ADJ" in classes):
            break
    return range(0)
