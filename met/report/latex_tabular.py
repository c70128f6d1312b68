"""Columns as a LaTeX tabular, with the room that it takes. Lengths are in points."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from met.report.fitting import Medium, Span
from met.report.latex_text import as_code_points, escape, is_foreign, text_width
from met.report.tables import Cell, Column, one_line

# The page of a one-column article, or of LNCS: the narrowest in use.
PAGE = Medium(text_width, room=340, gap=8, narrowest=64, longest_name=110)
OVERHANG = 4  # how far marks may reach into the gap after their column, or beyond the room
LEADING = 10
STACK = r"\metstack"
STACK_DEFINITION = rf"\providecommand{{{STACK}}}[2]{{\begin{{tabular}}[t]{{@{{}}c@{{}}}}#1\\#2\end{{tabular}}}}"
_RULES, _ROW_GAP = 22, 3
_FOREIGN_GAP = 3  # vowel signs above and below push lines apart
_NARROWEST_FOREIGN = 28  # one code point in its brackets
_BOLD, _SUPERSCRIPT = 1.16, 0.92  # widths, as multiples of the plain type's
_TOLERANCE = 0.01  # for rounding in sums of widths
_MOST_LINES = 26  # of one cell, which no page break can part


@dataclass(frozen=True)
class Piece:
    """A cell or a row."""

    source: str
    height: float = LEADING
    height_in_code_points: float = LEADING  # as pdfLaTeX prints other scripts


@dataclass(frozen=True)
class Tabular:
    alignment: str
    head: Piece
    rows: Sequence[Piece]

    def height(self, in_code_points: bool) -> float:
        lines = (self.head, *self.rows)
        return _RULES + sum(each.height_in_code_points if in_code_points else each.height for each in lines)

    @property
    def source(self) -> str:
        lines = [r"\toprule", self.head.source, r"\midrule", *(row.source for row in self.rows), r"\bottomrule"]
        return "\n".join([rf"\begin{{tabular}}{{{self.alignment}}}", *lines, r"\end{tabular}\par\smallskip"])


def span_of(column: Column, cells: Sequence[Cell], is_stacked: bool) -> Span:
    """`is_stacked` puts asides under their values."""

    def width(text: str) -> float:
        return text_width(text if column.kind == "text" else _with_minus(text))

    value = max((width(cell.text) * (_BOLD if cell.best else 1) for cell in cells), default=0)
    aside = max((width(f"({cell.aside})") for cell in cells if cell.aside), default=0)
    marks = max((text_width(_star(cell) + cell.letters) * _SUPERSCRIPT for cell in cells), default=0)
    widest = value + aside + (width(" ") if aside else 0)
    if is_stacked and aside:  # the value is centred, so its letters have room over the aside
        widest, marks = max(value, aside), marks - max(aside - value, 0) / 2
    heading = one_line(column.heading)
    if any(map(is_foreign, (heading, *(cell.text for cell in cells)))):
        widest = max(widest, _NARROWEST_FOREIGN)
    return PAGE.span(column, heading, cells, widest, max(math.ceil(marks - OVERHANG), 0))


def has_asides(span: Span) -> bool:
    return any(cell.aside for cell in span.cells)


def tabular(spans: Sequence[Span], is_stacked: bool) -> Tabular:
    alignment = "@{}"
    for span in spans:
        alignment += "l" if span.is_text else "c" if is_stacked and has_asides(span) else "r"
        if span.margin:
            alignment += rf"@{{\hspace{{{span.margin + (OVERHANG if span is spans[-1] else PAGE.gap):g}pt}}}}"
    rows = [_line(cells) for cells in zip(*map(_stacked if is_stacked else _inline, spans), strict=True)]
    if any(row.height > LEADING for row in rows):
        rows[:-1] = [_followed(row, rf" \addlinespace[{_ROW_GAP}pt]", _ROW_GAP) for row in rows[:-1]]
    return Tabular(alignment, _line([_boxed(span.heading, span, "b") for span in spans]), rows)


def prose(text: str, longest_word: float = PAGE.longest_name) -> str:
    """A line may break within a longer word."""
    words = (PAGE.pieces(word, longest_word) for word in one_line(text).split())
    return " ".join(r"\allowbreak{}".join(map(escape, pieces)) for pieces in words)


def most_lines(text: str, width: float) -> int:
    """Under any engine."""
    return len(PAGE.wrapped(as_code_points(text), width))


def _followed(piece: Piece, source: str, height: float = 0) -> Piece:
    return Piece(piece.source + source, piece.height + height, piece.height_in_code_points + height)


def _line(cells: Sequence[Piece]) -> Piece:
    source = " & ".join(cell.source for cell in cells) + r" \\"
    return Piece(source, max(cell.height for cell in cells), max(cell.height_in_code_points for cell in cells))


def _inline(span: Span) -> list[Piece]:
    """An aside is padded on its left, so that the values stand under one another."""
    longest = max((cell.aside for cell in span.cells), key=len, default="")
    found = []
    for cell in span.cells:
        end = _raised(_star(cell), cell.letters)
        if cell.aside:
            padding = "0" * (len(longest) - len(cell.aside))
            end = " " + (rf"\hphantom{{{padding}}}" if padding else "") + _bracketed(cell.aside) + end
        elif longest:
            end += rf" \hphantom{{{_bracketed(longest)}}}"
        found.append(_followed(_value(cell, span), end))
    return found


def _stacked(span: Span) -> list[Piece]:
    """A value with its letters, over its aside with the star."""
    found = []
    for cell in span.cells:
        value = _followed(_value(cell, span), _raised("" if cell.aside else _star(cell), cell.letters))
        if cell.aside:
            source = f"{STACK}{{{value.source}}}{{{_bracketed(cell.aside)}{_raised(_star(cell))}}}"
            value = Piece(source, value.height + LEADING, value.height_in_code_points + LEADING)
        found.append(value)
    return found


def _value(cell: Cell, span: Span) -> Piece:
    if span.is_text or is_foreign(cell.text):
        return _boxed(cell.text, span, "t", cell.best)
    return Piece(_bold(escape(_with_minus(cell.text)), cell.best))


def _boxed(text: str, span: Span, position: Literal["t", "b"], is_bold: bool = False) -> Piece:
    """Text that may be too long for its column becomes a paragraph, which lines up by its top or its bottom."""
    room = span.width / (_BOLD if is_bold else 1) + _TOLERANCE
    if not is_foreign(text) and text_width(text) <= room:
        return Piece(_bold(escape(text), is_bold))
    while (lines := most_lines(text, room)) > _MOST_LINES:
        text = text[: len(text) * _MOST_LINES // lines - 2] + "…"
    ragged = r"\raggedright" if span.is_text else r"\centering" if has_asides(span) else r"\raggedleft"
    source = rf"\parbox[{position}]{{{span.width:.1f}pt}}{{{ragged}\strut {_bold(prose(text, room), is_bold)}\strut}}"
    leading = LEADING + (_FOREIGN_GAP if is_foreign(text) else 0)
    return Piece(source, len(PAGE.wrapped(text, room)) * leading, lines * LEADING)


def _with_minus(figure: str) -> str:
    return re.sub(r"-(?=[\d∞])", "−", figure)


def _bracketed(aside: str) -> str:
    return f"({escape(_with_minus(aside))})"


def _bold(source: str, is_bold: bool) -> str:
    return rf"\textbf{{{source}}}" if is_bold else source


def _star(cell: Cell) -> str:
    return "*" if cell.significant else ""


def _raised(star: str, letters: str = "") -> str:
    """It hangs in the column's margin."""
    marks = star + (rf"\mathrm{{{escape(letters)}}}" if letters else "")
    return rf"\rlap{{$^{{{marks}}}$}}" if marks else ""
