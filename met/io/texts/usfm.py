"""USFM, the markup of Bible translations, as sections of verse text under their headings."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from string import ascii_lowercase, digits
from xml.etree.ElementTree import Element

from usfmtc.usfmparser import Grammar, USFMParser
from usfmtc.xmlutils import ParentElement

from met import limits
from met.errors import MetError, quote
from met.io.texts.text import Text

_BOOK = re.compile(r"\\id\s+(\w*)")
_NOT_SCRIPTURE = re.compile("FRT|INT|BAK|OTH|CNC|GLO|TDX|NDX|XX[A-G]")  # front and back matter
_CHAPTER = re.compile(r"(?=\\c\s)")
# The library is spared the attributes, which are most of an aligned Bible. Any other bar is typed for the danda.
_ATTRIBUTES = re.compile(r'\|(?:(?: *[\w-]+ *= *"[^"\n]*")+|[^\\\n]{0,500}(?=\\\+?(?:w|rb|jmp|k|xt|ref|fig)?\*))')
_BAR = "\0"  # no text holds it
_CROSS_REFERENCE = re.compile(r"\([^()]*\d: ?\d[^()]*\)")
_ASIDES = ("note", "figure", "sidebar")
_ASIDE_STYLES = ("rq", "xt", "fv", "fm", "ndx", "pro")  # references, marks and pronunciations
_NUMBER_STYLES = ("vp", "va", "ca")
_GRAMMAR = Grammar()


@dataclass
class _Passage:
    """Verse text that lies within one chapter, and under one heading."""

    place: tuple[str, str]  # the chapter and the first verse
    headings: list[str]
    pieces: list[str] = field(default_factory=list)


def read_sections(
    usfm: str, file: object, heading_markers: Collection[str] = ("s",), whole_books: bool = False
) -> Iterator[Text]:
    """The verse text from each heading to the next. Stacked headings share a section; a book's first may have none.

    A book without headings gives its chapters, unless `whole_books`. An id is the first verse, as in GEN.1.1, or
    GEN.1.1b if that is taken.
    """
    books = list(_BOOK.finditer(usfm))
    if not books:
        raise MetError(f"{file} is not USFM: no \\id names the book")
    for book, end in zip(books, [*(each.start() for each in books[1:]), len(usfm)], strict=True):
        if _NOT_SCRIPTURE.fullmatch(name := book[1].upper()):
            continue
        reader, line = _Reader(heading_markers), usfm.count("\n", 0, book.start()) + 1
        # The library's time grows with the square of what it is given.
        for at, chapter in enumerate(_CHAPTER.split(usfm[book.start() : end])):
            if at or "\\v " in chapter:  # a book of one chapter may lack its marker
                reader.read(chapter, file, line)
            line += chapter.count("\n")
        yield from _sections(name, reader.passages, whole_books or any(each.headings for each in reader.passages))


def _sections(book: str, passages: list[_Passage], joins_chapters: bool) -> Iterator[Text]:
    sections: list[_Passage] = []
    for passage in passages:
        if passage.headings or not sections or not joins_chapters:
            sections.append(passage)
        else:
            sections[-1].pieces += [" ", *passage.pieces]
    taken = Counter[tuple[str, str]]()
    for section in sections:
        earlier = taken[section.place]
        taken[section.place] += 1
        letter = ascii_lowercase[earlier % 26] * (earlier // 26 + 1) if earlier else ""
        yield Text(".".join([book, *section.place]) + letter, section.headings, _one_line(section.pieces))


class _Reader:
    """Follows a book in reading order, since real files do not nest as they should: a verse may lack its paragraph."""

    def __init__(self, heading_markers: Collection[str]) -> None:
        self.passages: list[_Passage] = []
        self._heading_markers = heading_markers
        self._headings: list[list[str]] = []  # those that wait for their first verse, in pieces
        self._chapter, self._verse = "1", "1"
        self._within: str | None = None  # verse text, a heading, or what is left out
        self._verses_seen = 0

    def read(self, chapter: str, file: object, line: int) -> None:
        if len(chapter) > limits.CHAPTER_CHARACTERS:
            raise MetError.at(file, line, f"the chapter is over the limit of {limits.CHAPTER_CHARACTERS:,} characters")
        chapter = _ATTRIBUTES.sub("", chapter).replace("|", _BAR)
        parser = USFMParser(chapter, factory=ParentElement, grammar=_GRAMMAR, version=[3, 1])
        try:
            self._follow(parser.parse())
        except Exception as error:  # the library has no error of its own
            raise MetError.at(file, line + parser.lexer.lindex, f"this is not USFM ({quote(error)})") from error

    def _follow(self, element: Element) -> None:
        style = element.get("style", "")
        outer, verses_seen = self._within, self._verses_seen
        is_aside = element.tag in _ASIDES or style in _ASIDE_STYLES
        if element.tag == "chapter":
            self._chapter, self._verse = element.get("number", ""), "1"
        elif element.tag == "verse":
            self._verse = re.split(r"\D", element.get("number", ""))[0] or self._verse
            self._within, self._verses_seen = "verse", verses_seen + 1
        elif is_aside:
            self._within = "aside"
        elif element.tag in ("para", "cell") and outer != "aside":
            self._within = self._role(style)
        if element.tag in ("para", "cell", "verse", "optbreak"):
            self._add(" ")
        self._add(" " if style in _NUMBER_STYLES else element.text)
        for child in element:
            self._follow(child)
            self._add(child.tail)
        if is_aside and verses_seen == self._verses_seen:
            self._within = outer

    def _role(self, style: str) -> str | None:
        if style.rstrip(digits) in self._heading_markers:
            self._headings.append([])
            return "heading"
        is_verse = _GRAMMAR.marker_categories.get(style.partition("-")[0]) in ("versepara", "list", "cell")
        return "verse" if is_verse and style not in ("d", "qd") else None  # those two are notes for musicians

    def _add(self, text: str | None) -> None:
        if text and self._within == "heading":
            self._headings[-1].append(text)
        elif text and self._within == "verse":
            if not text.isspace():
                headings, self._headings = list(filter(None, map(_one_line, self._headings))), []
                if headings or not self.passages or self.passages[-1].place[0] != self._chapter:
                    self.passages.append(_Passage((self._chapter, self._verse), headings))
            if self.passages:
                self.passages[-1].pieces.append(text)


def _one_line(pieces: list[str]) -> str:
    return re.sub(r"[ \t\r\n]+", " ", _CROSS_REFERENCE.sub("", "".join(pieces))).replace(_BAR, "|").strip()
