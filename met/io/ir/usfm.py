"""USFM, the markup of Bible translations, as sections of verse text under their headings."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from string import ascii_lowercase

from met.errors import MetError

_NOTE = re.compile(r"\\(f|fe|x)\s.*?\\\1\*", re.DOTALL)
_CROSS_REFERENCE = re.compile(r"\([^()]*\d: ?\d[^()]*\)")
_MARKER = re.compile(r"\\(\+?[a-z]+)\d*(\*| ?)")  # the space after an opening marker belongs to it
_VERSE_NUMBER = re.compile(r"\s*(\d+)(?:-\d+)?")
# Character styles mark words within a line, and leave the text around them what it is.
_CHARACTER_STYLES = frozenset({"add", "bd", "bdit", "em", "it", "k", "nd", "qs", "qt", "sc", "tl", "wj"})
_VERSE_PARAGRAPHS = frozenset({"b", "li", "m", "mi", "nb", "p", "pc", "pi", "pm", "q", "qc", "qm", "qr"})


@dataclass
class Section:
    docno: str  # the first verse, as in GEN.1.1; a second section within one verse ends in b
    headings: list[str]
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return _one_line(" ".join(self.pieces))


def read_sections(book: str, file: object, heading_markers: Collection[str] = ("s",)) -> list[Section]:
    """The verse text from each heading to the next. Stacked headings share a section; the first may have none."""
    parts = _MARKER.split(_MARKER.sub(_unless_character_style, _NOTE.sub("", book)))
    sections: list[Section] = []
    headings: list[str] = []
    name, chapter, verse = "", "", ""
    for marker, text in zip(parts[1::3], parts[3::3], strict=True):
        if marker == "id":
            name = "".join(text.split()[:1])
        elif marker == "c":
            chapter, verse = "".join(text.split()[:1]), "1"
        elif marker == "v" and (number := _VERSE_NUMBER.match(text)):
            verse, text = number[1], text[number.end() :]
        elif marker in heading_markers and chapter and text.strip():
            headings.append(_one_line(text))
        if verse and (marker == "v" or marker in _VERSE_PARAGRAPHS) and text.strip():
            if not name:
                raise MetError(f"{file} is not USFM: no \\id names the book")
            if headings or not sections:
                docno = f"{name}.{chapter}.{verse}"
                earlier = sum(section.docno.rstrip(ascii_lowercase) == docno for section in sections[-25:])
                sections.append(Section(docno + ascii_lowercase[earlier] if earlier else docno, headings))
                headings = []
            sections[-1].pieces.append(text)
    return sections


def _unless_character_style(marker: re.Match[str]) -> str:
    return "" if marker[1].lstrip("+") in _CHARACTER_STYLES else marker[0]


def _one_line(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", _CROSS_REFERENCE.sub("", text)).strip()
