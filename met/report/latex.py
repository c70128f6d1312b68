"""Tables as LaTeX floats, for the booktabs package, which fit articles of one column or two.

The type has one size. What is too wide for a column spans the page; what is too wide for that loses its detail, has
its asides stacked, and goes on in blocks. What is too long goes on in further floats, since a float cannot break.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched

from met._util.digest import digest, short
from met.report.fitting import Medium
from met.report.latex_tabular import (
    LEADING,
    OVERHANG,
    PAGE,
    STACK,
    STACK_DEFINITION,
    Tabular,
    has_asides,
    most_lines,
    prose,
    span_of,
    tabular,
)
from met.report.latex_text import FOREIGN, FOREIGN_DEFINITION, SIZE, as_code_points, text_width
from met.report.layout_options import EVERY_COLUMN
from met.report.phrases import worded
from met.report.tables import Column, Table, column_cells, one_line

# In points. ACL's column and an A4 article's two columns are the narrowest of their kinds.
_COLUMN, _WIDE_PAGE = replace(PAGE, room=214), replace(PAGE, room=446)
_HEIGHT = 520
_CAPTION = 1.5  # the most that its type is larger by
_NOTES, _CAVEATS = 11 * PAGE.room, 18 * PAGE.room  # the lengths up to which notes are printed
_WAITING_FLOATS = 16  # LaTeX can hold back only so many
_FLUSH = "\\clearpage\n"
_SIGNED = ("model", "measure", "metric", "level", "split", "test", "met")


@dataclass(frozen=True)
class _Fitted:
    medium: Medium
    columns: Sequence[Column]
    blocks: Sequence[Tabular]


def latex(*tables: Table) -> str:
    sources, waiting = [], 0
    for table in tables:
        if waiting >= _WAITING_FLOATS:
            sources.append(_FLUSH)
            waiting = 0
        sources.append(_for_any_page(table))
        waiting += sources[-1].count(r"\caption{")
    text = "\n".join(sources)
    definitions = {FOREIGN: FOREIGN_DEFINITION, STACK: [STACK_DEFINITION]}
    return "\n".join([*(line for command, lines in definitions.items() if command in text for line in lines), text])


def _for_any_page(table: Table) -> str:
    narrow = _fitted(table, PAGE)
    wide = _fitted(table, _WIDE_PAGE) if narrow.blocks[1:] else narrow
    if len(wide.blocks) >= len(narrow.blocks):
        return _for_any_engine(table, narrow)
    test = rf"\ifdim\textwidth>{_WIDE_PAGE.room + OVERHANG}pt % a wide page takes fewer blocks"
    return f"{test}\n{_for_any_engine(table, wide)}\\else\n{_for_any_engine(table, narrow)}\\fi\n"


def _for_any_engine(table: Table, fitted: _Fitted) -> str:
    def joined(floats: Sequence[str]) -> str:
        return _FLUSH.join(map("".join, batched(floats, _WAITING_FLOATS, strict=False)))

    in_script, in_code_points = _floats(table, fitted, False), _floats(table, fitted, True)
    if in_script == in_code_points:
        return joined(in_script)
    return f"\\ifdefined\\fontspec\n{joined(in_script)}\\else % in code points\n{joined(in_code_points)}\\fi\n"


def _fitted(table: Table, page: Medium) -> _Fitted:
    spans = page.without_detail([span_of(column, column_cells(table, column), False) for column in table.columns])
    medium = _COLUMN if _COLUMN.holds(spans) else page
    if is_stacked := not medium.holds(spans) and any(map(has_asides, spans)):
        spans = [span_of(span.column, span.cells, True) for span in spans]
    return _Fitted(
        medium, [span.column for span in spans], [tabular(each, is_stacked) for each in medium.blocks(spans)]
    )


def _floats(table: Table, fitted: _Fitted, in_code_points: bool) -> list[str]:
    notes, comments = _notes(table.showing(fitted.columns))
    if left_out := [column.heading for column in table.columns if column not in fitted.columns]:
        comments.append(f"--columns {EVERY_COLUMN} adds: {', '.join(left_out)}.")
    paragraphs = [each for each in (" ".join(notes), _signature(table)) if each]
    caption_lines = 1 + most_lines(f"Table 10: {table.title} (10 of 10)", fitted.medium.room / _CAPTION)
    lines_of_text = caption_lines * _CAPTION + sum(most_lines(each, fitted.medium.room) for each in paragraphs)
    pages = _pages(fitted.blocks, _HEIGHT - lines_of_text * LEADING, in_code_points)
    environment, floats = "table" if fitted.medium is _COLUMN else "table*", []
    for number, page in enumerate(pages, 1):
        caption = table.title + (f" ({number} of {len(pages)})" if pages[1:] else "")
        lines = [
            rf"\begin{{{environment}}}",
            r"\centering",
            rf"\caption{{{prose(caption)}}}" + (rf"\label{{{table.label}}}" if table.label and number == 1 else ""),
            rf"\smallskip\fontsize{{{SIZE}}}{{{LEADING}}}\selectfont\setlength{{\tabcolsep}}{{{PAGE.gap / 2:g}pt}}",
            *(block.source for block in page),
            *(rf"\raggedright {prose(each)}\par" for each in paragraphs),
            *(f"% {one_line(each)}" for each in comments if number == 1),
            rf"\end{{{environment}}}",
        ]
        floats.append("\n".join(lines) + "\n")
    return floats


def _pages(blocks: Sequence[Tabular], room: float, in_code_points: bool) -> list[list[Tabular]]:
    """A block is split only if it is longer than a page."""
    parts: list[Tabular] = []
    for block in blocks:
        parts.append(replace(block, rows=block.rows[:1]))
        for row in block.rows[1:]:
            if (longer := replace(block, rows=[*parts[-1].rows, row])).height(in_code_points) <= room:
                parts[-1] = longer
            else:
                parts.append(replace(block, rows=[row]))
    pages: list[list[Tabular]] = [[]]
    for part in parts:
        if pages[-1] and sum(each.height(in_code_points) for each in (*pages[-1], part)) > room:
            pages.append([])
        pages[-1].append(part)
    return pages


def _notes(table: Table) -> tuple[list[str], list[str]]:
    """Those that are printed, and those for which there is no room. Caveats have the first claim to it."""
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
    return printed, unprinted


def _signature(table: Table) -> str:
    """What the rows' signatures share that a reader needs, and a digest of them all, whatever their order."""
    signed = (value for row in table.rows for key, value in row.items() if key.partition(":")[0] == "signature")
    if not (signatures := sorted(set(filter(None, signed)))):
        return ""
    settings = [dict(part.partition(":")[::2] for part in each.split("|")) for each in signatures]
    shared = []
    for key in _SIGNED:
        values = {each.get(key) for each in settings if key in each or key != "test"}  # a reference is not tested
        if len(values) == 1 and (value := values.pop()):
            shared.append(f"{key}:{value}")
    return f"Signature: {' | '.join([*shared, f'digest:{short(digest(signatures))}'])}"
