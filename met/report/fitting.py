"""Fitting a table's columns to a width, which the terminal measures in cells and LaTeX in points."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from met.report.tables import Cell, Column

_SHARE_OF_NAMES = 0.4  # of the room, if they must be wrapped
_VIRAMA = 9  # its combining class


@dataclass(frozen=True)
class Span:
    """A column with its cells, and the width that it gets."""

    column: Column
    heading: str
    cells: Sequence[Cell]
    widest: float  # of its cells
    width: float
    margin: float = 0  # to its right, for marks

    @property
    def is_text(self) -> bool:
        return self.column.kind == "text"


@dataclass(frozen=True)
class Medium:
    """What a table is set in."""

    measure: Callable[[str], float]
    room: float
    gap: float  # between columns
    narrowest: float  # of wrapped text
    longest_name: float  # that is kept on one line, though the table then takes more blocks

    def span(self, column: Column, heading: str, cells: Sequence[Cell], widest: float, margin: float = 0) -> Span:
        return Span(column, heading, cells, widest, max(widest, self.measure(heading)), margin)

    def without_detail(self, spans: Sequence[Span]) -> list[Span]:
        """The last details to go stay if wrapping the headings makes room for them."""
        kept = list(spans)
        while self._excess(kept) > 0 and (most := max(span.column.detail for span in kept)):
            if most == 1 and self.holds(kept):
                break
            kept = [span for span in kept if span.column.detail < most]
        return kept

    def holds(self, spans: Sequence[Span]) -> bool:
        """Whether they fit with only their headings wrapped."""
        return self._excess([replace(span, width=self._under_two_lines(span)) for span in spans]) <= 0

    def blocks(self, spans: Sequence[Span]) -> list[list[Span]]:
        """The columns in as few blocks as will fit, of about equal width. Each has the labels of the rows."""
        if self._excess(spans) <= 0:
            return [list(spans)] if spans else []
        least = [replace(span, width=self._least(span)) for span in spans]
        labels = _labels(spans)
        packed = self._packed(least, labels, 0)
        for spare in range(1, int(self.room)) if packed[1:] else ():
            if len(evener := self._packed(least, labels, spare)) > len(packed):
                break
            packed = evener
        return [self._narrowed([spans[at] for at in places]) for places in packed]

    def _packed(self, spans: Sequence[Span], labels: Sequence[int], spare: float) -> list[list[int]]:
        blocks: list[list[int]] = [[]]
        for at in (at for at in range(len(spans)) if at not in labels):
            if blocks[-1] and self._excess([spans[each] for each in (*labels, *blocks[-1], at)]) + spare > 0:
                blocks.append([])
            blocks[-1].append(at)
        return [sorted([*labels, *block]) for block in blocks]

    def _excess(self, spans: Sequence[Span]) -> float:
        return sum(span.width + span.margin + self.gap for span in spans) - self.gap - self.room

    def _narrowed(self, spans: list[Span]) -> list[Span]:
        """Headings are wrapped first, then text between its words, and only then within them."""
        for at in sorted(range(len(spans)), key=lambda at: self._under_two_lines(spans[at]) - spans[at].width):
            if self._excess(spans) > 0:
                spans[at] = replace(spans[at], width=self._under_two_lines(spans[at]))
        for floor in (self._least, self._very_least):
            floors = list(map(floor, spans))
            while self._excess(spans) > 0 and (
                loose := [at for at, each in enumerate(floors) if spans[at].width > each]
            ):
                at = max(loose, key=lambda at: spans[at].width)
                spans[at] = replace(spans[at], width=max(min(spans[at].width - 1, self.room), floors[at]))
        return spans

    def _under_two_lines(self, span: Span) -> float:
        words = span.heading.split()
        halves = ((" ".join(words[:at]), " ".join(words[at:])) for at in range(len(words)))
        return max(span.widest, min((max(map(self.measure, each)) for each in halves), default=0))

    def _least(self, span: Span) -> float:
        heading = min(max(map(self.measure, span.heading.split()), default=0), self.longest_name)
        if not span.is_text:
            return max(span.widest, heading)
        if span.column.key == "system":
            wrapped = min(self.longest_name, self.room * _SHARE_OF_NAMES)
            return max(span.widest if span.widest <= self.longest_name else wrapped, heading)
        words = set() if span.column.shrinks else {word for cell in span.cells for word in cell.text.split()}
        longest = min(max(map(self.measure, words), default=0), self.longest_name)
        return max(min(span.widest, max(longest, self.narrowest)), heading)

    def _very_least(self, span: Span) -> float:
        return min(span.width, max(self.narrowest / 2, 0 if span.is_text else span.widest))

    def wrapped(self, text: str, width: float, parts_words: bool = True) -> list[str]:
        if self.measure(text) <= width:
            return [text]
        lines = [""]
        for word in text.split():
            for at, piece in enumerate(self.pieces(word, width) if parts_words else [word]):
                longer = f"{lines[-1]} {piece}" if lines[-1] and not at else lines[-1] + piece
                if lines[-1] and self.measure(longer) > width:
                    lines.append(piece)
                else:
                    lines[-1] = longer
        return lines

    def pieces(self, word: str, width: float) -> list[str]:
        """A word that is too long for a line is parted after its punctuation, or else between its letters."""
        if self.measure(word) <= width:
            return [word]
        parts = re.findall(r".+?(?:[-/,:_=(|]+|$)", word)
        return [piece for part in parts for piece in ([part] if self.measure(part) <= width else syllables(part))]


def syllables(text: str) -> list[str]:
    """The pieces that must stay whole: a letter or a conjunct, with its signs."""
    pieces = [""]
    for before, letter in zip(" " + text, text, strict=False):
        is_joined = unicodedata.combining(before) == _VIRAMA or before == "\u200d"
        if pieces[-1] and not is_joined and not unicodedata.category(letter).startswith(("M", "Cf")):
            pieces.append("")
        pieces[-1] += letter
    return pieces


def _labels(spans: Sequence[Span]) -> list[int]:
    """The places of the first column of text, and of each further one that helps to tell the rows apart."""
    texts = [at for at, span in enumerate(spans) if span.is_text and not span.column.shrinks]

    def distinct(places: Sequence[int]) -> int:
        return len(set(zip(*([cell.text for cell in spans[at].cells] for at in places), strict=True)))

    labels = texts[:1] or [0]
    for at in texts[1:]:
        if distinct([*labels, at]) > distinct(labels):
            labels.append(at)
    return labels
