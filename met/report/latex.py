"""Tables as LaTeX floats, for the booktabs package, which fit articles of one column or two.

The type has one size. What is too wide for a column spans the page; what is too wide for that loses its detail, has
its asides stacked, and goes on in blocks. What is too long goes on in further floats, since a float cannot break.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Literal

from met._util.digest import digest, short
from met.report.fitting import Medium, Span
from met.report.latex_text import FOREIGN, FOREIGN_DEFINITION, SIZE, as_code_points, escape, is_foreign, text_width
from met.report.layout_options import EVERY_COLUMN
from met.report.messages import worded
from met.report.tables import Cell, Column, Table, column_cells, one_line

# In points, and the narrowest in use: the page of a one-column article or of LNCS, and the column and page of ACL.
_PAGE = Medium(text_width, room=340, gap=8, narrowest=64, longest_name=110)
_COLUMN, _WIDE_PAGE = replace(_PAGE, room=214), replace(_PAGE, room=446)
_OVERHANG = 4  # how far marks may reach into the gap after their column, or beyond the room
_HEIGHT, _LEADING, _RULES, _ROW_GAP = 520, 10, 22, 2
_FOREIGN_GAP = 4  # vowel signs above and below push lines apart
_NARROWEST_FOREIGN = 28  # one code point in its brackets
_BOLD, _SUPERSCRIPT, _CAPTION = 1.16, 0.92, 1.5  # widths, as multiples of the table's type
_TOLERANCE = 0.01  # for rounding in sums of widths
_MOST_LINES = 24  # of one cell
_NOTES, _CAVEATS = 11 * _PAGE.room, 18 * _PAGE.room  # the lengths up to which notes are printed
_WAITING_FLOATS = 16  # LaTeX can hold back only so many
_FLUSH = "\\clearpage\n"
_SIGNED = ("model", "measure", "metric", "level", "test", "met")


@dataclass(frozen=True)
class _Fitted:
    medium: Medium
    columns: Sequence[Column]
    blocks: Sequence[Sequence[Span]]
    is_stacked: bool  # whether asides stand under their values


@dataclass(frozen=True)
class _Set:
    """A cell or a row, with its height in points."""

    source: str
    height: float = _LEADING


@dataclass(frozen=True)
class _Block:
    """Some of the columns, as one tabular."""

    alignment: str
    head: _Set
    rows: Sequence[_Set]

    @property
    def height(self) -> float:
        return _RULES + sum(row.height for row in (self.head, *self.rows))

    @property
    def source(self) -> str:
        lines = [r"\toprule", self.head.source, r"\midrule", *(row.source for row in self.rows), r"\bottomrule"]
        return "\n".join([rf"\begin{{tabular}}{{{self.alignment}}}", *lines, r"\end{tabular}\par\smallskip"])


def latex(*tables: Table) -> str:
    sources, waiting = [], 0
    for table in tables:
        if waiting >= _WAITING_FLOATS:
            sources.append(_FLUSH)
            waiting = 0
        narrow, wide = (_fitted(table, page) for page in (_PAGE, _WIDE_PAGE))
        floats = _floats(table, narrow)
        source = _joined(floats)
        if len(wide.blocks) < len(narrow.blocks):
            source = (
                "% The table twice: for a wide page, such as one of two columns, and for a narrow page.\n"
                f"\\ifdim\\textwidth>{_WIDE_PAGE.room + _OVERHANG}pt\n{_joined(_floats(table, wide))}\\else\n{source}\\fi\n"
            )
        sources.append(source)
        waiting += len(floats)
    text = "\n".join(sources)
    return "\n".join([*FOREIGN_DEFINITION, text]) if FOREIGN in text else text


def _joined(floats: Sequence[str]) -> str:
    return _FLUSH.join(map("".join, batched(floats, _WAITING_FLOATS, strict=False)))


def _fitted(table: Table, page: Medium) -> _Fitted:
    spans = page.without_detail([_span(column, column_cells(table, column), False) for column in table.columns])
    medium = _COLUMN if _COLUMN.holds(spans) else page
    is_stacked = not medium.holds(spans) and any(map(_has_asides, spans))
    spans = [_span(span.column, span.cells, is_stacked) for span in spans]
    return _Fitted(medium, [span.column for span in spans], medium.blocks(spans), is_stacked)


def _has_asides(span: Span) -> bool:
    return any(cell.aside for cell in span.cells)


def _floats(table: Table, fitted: _Fitted) -> list[str]:
    medium, shown = fitted.medium, fitted.columns
    notes, unprinted = _notes(table.showing(shown))
    caption_height = (_lines(table.title + " Table 10: (10 of 10)", medium.room / _CAPTION) + 1) * _LEADING * _CAPTION
    notes_height = _lines(" ".join(notes), medium.room) * _LEADING
    blocks = [_block(each, fitted.is_stacked) for each in fitted.blocks]
    pages = _pages(blocks, _HEIGHT - caption_height - notes_height)

    if left_out := [column.heading for column in table.columns if column not in shown]:
        unprinted.append(f"--columns {EVERY_COLUMN} adds: {', '.join(left_out)}.")
    environment, floats = "table" if medium is _COLUMN else "table*", []
    for number, page in enumerate(pages, 1):
        caption = table.title + (f" ({number} of {len(pages)})" if pages[1:] else "")
        lines = [
            rf"\begin{{{environment}}}",
            r"\centering",
            rf"\caption{{{_prose(caption)}}}" + (rf"\label{{{table.label}}}" if table.label and number == 1 else ""),
            rf"\smallskip\fontsize{{{SIZE}}}{{{_LEADING}}}\selectfont\setlength{{\tabcolsep}}{{{_PAGE.gap / 2:g}pt}}",
            *(block.source for block in page),
            *([r"\raggedright", *map(_prose, notes), r"\par"] if notes else []),
            *(f"% {one_line(note)}" for note in unprinted if number == 1),
            rf"\end{{{environment}}}",
        ]
        floats.append("\n".join(lines) + "\n")
    return floats


def _pages(blocks: Sequence[_Block], room: float) -> list[list[_Block]]:
    """A block is split only if it is longer than a page."""
    pages: list[list[_Block]] = [[]]
    for part in (part for block in blocks for part in _parts(block, room)):
        if pages[-1] and sum(each.height for each in (*pages[-1], part)) > room:
            pages.append([])
        pages[-1].append(part)
    return pages


def _parts(block: _Block, room: float) -> list[_Block]:
    parts: list[list[_Set]] = [[]]
    for row in block.rows:
        if parts[-1] and replace(block, rows=[*parts[-1], row]).height > room:
            parts.append([])
        parts[-1].append(row)
    return [replace(block, rows=rows) for rows in parts]


def _span(column: Column, cells: Sequence[Cell], is_stacked: bool) -> Span:
    def width(text: str) -> float:
        return text_width(text if column.kind == "text" else text.replace("-", "−"))

    value = max((width(cell.text) * (_BOLD if cell.best else 1) for cell in cells), default=0)
    aside = max((width(f"({cell.aside})") for cell in cells if cell.aside), default=0)
    marks = max((text_width(_star(cell) + cell.letters) * _SUPERSCRIPT for cell in cells), default=0)
    widest = value + aside + (width(" ") if aside else 0)
    if is_stacked and aside:  # the value is centred, so its letters have room over the aside
        widest, marks = max(value, aside), marks - max(aside - value, 0) / 2
    heading = one_line(column.heading)
    if any(map(is_foreign, (heading, *(cell.text for cell in cells)))):
        widest = max(widest, _NARROWEST_FOREIGN)
    return _PAGE.span(column, heading, cells, widest, max(math.ceil(marks - _OVERHANG), 0))


def _block(spans: Sequence[Span], is_stacked: bool) -> _Block:
    alignment = "@{}"
    for span in spans:
        alignment += "l" if span.is_text else "c" if is_stacked and _has_asides(span) else "r"
        if span.margin:
            alignment += rf"@{{\hspace{{{span.margin + (_OVERHANG if span is spans[-1] else _PAGE.gap):g}pt}}}}"
    head = _line([_boxed(span.heading, span, "b") for span in spans])
    if is_stacked:
        rows = [_stacked(cells, spans) for cells in zip(*(span.cells for span in spans), strict=True)]
    else:
        rows = [_line(cells) for cells in zip(*map(_inline, spans), strict=True)]
    if any(row.height > _LEADING for row in rows):
        rows = [_Set(f"{row.source}[{_ROW_GAP}pt]", row.height + _ROW_GAP) for row in rows]
    return _Block(alignment, head, rows)


def _line(cells: Sequence[_Set]) -> _Set:
    return _Set(" & ".join(cell.source for cell in cells) + r" \\", max(cell.height for cell in cells))


def _inline(span: Span) -> list[_Set]:
    """An aside is padded on its left, so that the values stand under one another."""
    longest = max((cell.aside for cell in span.cells), key=len, default="")
    found = []
    for cell in span.cells:
        value, aside = _value(cell, span), ""
        if cell.aside:
            padding = "0" * (len(longest) - len(cell.aside))
            aside = " " + (rf"\hphantom{{{padding}}}" if padding else "") + _figure(f"({cell.aside})")
        elif longest:
            aside = rf" \hphantom{{{_figure(f'({longest})')}}}"
        found.append(_Set(value.source + aside + _raised(_star(cell), cell.letters), value.height))
    return found


def _stacked(cells: Sequence[Cell], spans: Sequence[Span]) -> _Set:
    """Two lines: the values with their letters, and the asides with their stars."""
    values, asides = [], []
    for cell, span in zip(cells, spans, strict=True):
        value = _value(cell, span)
        values.append(_Set(value.source + _raised("" if cell.aside else _star(cell), cell.letters), value.height))
        asides.append(_Set(_figure(f"({cell.aside})") + _raised(_star(cell)) if cell.aside else ""))
    upper, lower = _line(values), _line(asides)
    return (
        _Set(f"{upper.source}\n{lower.source}", upper.height + lower.height) if any(c.aside for c in cells) else upper
    )


def _value(cell: Cell, span: Span) -> _Set:
    if span.is_text or is_foreign(cell.text):
        return _boxed(cell.text, span, "t", cell.best)
    return _Set(_bold(_figure(cell.text), cell.best))


def _figure(text: str) -> str:
    return escape(re.sub(r"-(?=[\d∞])", "−", text))


def _bold(source: str, is_bold: bool) -> str:
    return rf"\textbf{{{source}}}" if is_bold else source


def _star(cell: Cell) -> str:
    return "*" if cell.significant else ""


def _raised(star: str, letters: str = "") -> str:
    """It hangs in the column's margin."""
    marks = star + (rf"\mathrm{{{escape(letters)}}}" if letters else "")
    return rf"\rlap{{$^{{{marks}}}$}}" if marks else ""


def _boxed(text: str, span: Span, position: Literal["t", "b"], is_bold: bool = False) -> _Set:
    """Text that may be too long for its column becomes a paragraph, which lines up by its top or its bottom."""
    room = span.width / (_BOLD if is_bold else 1)
    if not is_foreign(text) and text_width(text) <= room + _TOLERANCE:
        return _Set(_bold(escape(text), is_bold))
    while (lines := _lines(text, room)) > _MOST_LINES:
        text = text[: len(text) * _MOST_LINES // lines - 2] + "…"
    ragged = r"\raggedright" if span.is_text else r"\centering" if _has_asides(span) else r"\raggedleft"
    source = _bold(_prose(text, room), is_bold)
    height = lines * _LEADING + (_FOREIGN_GAP if is_foreign(text) else 0)
    return _Set(rf"\parbox[{position}]{{{span.width:.1f}pt}}{{{ragged}\strut {source}\strut}}", height)


def _prose(text: str, longest_word: float = _PAGE.longest_name) -> str:
    words = (_PAGE.pieces(word, longest_word) for word in one_line(text).split())
    return " ".join(r"\allowbreak{}".join(map(escape, pieces)) for pieces in words)


def _lines(text: str, width: float) -> int:
    """Under any engine."""
    return len(_PAGE.wrapped(as_code_points(text), width))


def _notes(table: Table) -> tuple[list[str], list[str]]:
    """Those that are printed, with the signature, and those for which there is no room. Caveats come first."""
    notes = list(dict.fromkeys([*table.notes, *table.caveats]))
    unprinted, length = [], 0.0
    for note in sorted(notes, key=lambda note: note not in table.caveats):
        longer = length + text_width(as_code_points(note))
        if longer <= (_CAVEATS if note in table.caveats else _NOTES):
            length = longer
        else:
            unprinted.append(note)
    printed = [note for note in notes if note not in unprinted]
    if unprinted:
        printed.append(worded("{count:# further note} {count:is/are} not shown.", count=len(unprinted)))
    return [*printed, *_signature(table)], unprinted


def _signature(table: Table) -> list[str]:
    """What all the rows' signatures share that a reader needs, and a digest of them all, whatever their order."""
    signed = (value for row in table.rows for key, value in row.items() if key.partition(":")[0] == "signature")
    if not (signatures := sorted(set(filter(None, signed)))):
        return []
    shared = set.intersection(*(set(each.split("|")) for each in signatures))
    parts = [part for part in signatures[0].split("|") if part in shared and part.partition(":")[0] in _SIGNED]
    return [f"Signature: {' | '.join([*parts, f'digest:{short(digest(signatures))}'])}"]
