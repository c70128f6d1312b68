"""Telling how a table is laid out: its separator, its header, and the title or comments above the data.

Every table that met reads begins with an id or a word, so what follows the first cell tells the separator.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import polars as pl

# Each column's name, in the order of a file without a header, and the headings that mean it, the likeliest first.
Headings: TypeAlias = Mapping[str, Collection[str]]

QUOTED = r'"(?:[^"]|"")*"'
_AFTER_FIRST_CELL = re.compile(rf"\s*(?:{QUOTED}|[^\s;,|]+)(?: *([;,|])|( )(?=.*\S))")
_FIRST_TAB_QUOTED = re.compile(r'[^\t]*[;,]"[^"\t]+\t')
_LINES_SAMPLED = 400
_LINES_ABOVE_HEADER = 12
_CHARACTERS_SEEN = 4000  # of a line


@dataclass(frozen=True)
class Layout:
    separator: str  # a space stands for any run of white space
    columns: tuple[str | None, ...]  # by position; None for a column that the header names but met does not use
    first_line: int  # where the data begins
    has_header: bool
    header: tuple[str, ...] = ()  # as written


def find_layout(lines: pl.DataFrame, headings: Headings, separator: str | None = None) -> Layout:
    """The separator, and the header if the top of the file has one. Comments and a title above the data are skipped."""
    top = lines.head(_LINES_ABOVE_HEADER).select("line", pl.col("text").str.head(_CHARACTERS_SEEN)).rows()
    first_line = top[0][0] if top else 1
    if top and (declared := re.fullmatch(r'"?sep=(.)"?\s*', top[0][1])):  # Excel's hint
        separator, top, first_line = declared[1], top[1:], first_line + 1
    for at, (number, text) in enumerate(top):
        for candidate in separator or ("\t" if "\t" in text.strip() else ";,| "):
            cells = _cells(text, candidate)
            if (columns := _columns(cells, candidate, headings)) and not _follows_data(top[: at + 1], candidate):
                return Layout(candidate, columns, number + 1, has_header=True, header=tuple(cells))
    if separator is None:
        sample = lines["text"].gather_every(max(1, lines.height // _LINES_SAMPLED)).str.head(_CHARACTERS_SEEN)
        separator = _commonest_separator(sample.to_list())
    is_wide = len(headings) > 1 and any(len(_cells(text, separator)) > 1 for _, text in top)
    for (number, text), (following, _) in pairwise(top):
        stands_out = is_wide and len(_cells(text, separator)) == 1
        if not (text.startswith("# ") or (stands_out and (text.startswith("#") or following > number + 1))):
            break
        first_line = following
    return Layout(separator, tuple(headings), first_line, has_header=False)


def heading_key(heading: str) -> str:
    """A heading without case, spaces or punctuation: `Query-ID` gives `queryid`."""
    return re.sub(r"[\W_]+", "", heading.lower())


def meanings(headings: Headings) -> dict[str, str]:
    """The column that each heading's key means, the likeliest heading of a column first."""
    return {
        heading_key(alias): name
        for name, aliases in headings.items()
        for alias in (aliases if name in aliases else (name, *aliases))
    }


def _commonest_separator(lines: list[str]) -> str:
    untabbed = [line for line in lines if "\t" not in line.strip() or _FIRST_TAB_QUOTED.match(line)]
    votes = Counter(match[1] or match[2] for match in map(_AFTER_FIRST_CELL.match, untabbed) if match)
    for mark in sorted(votes.keys() - {" "}):  # a space may be within the first cell, if every line has the mark
        if all(mark in line for line in untabbed):
            votes[mark] += votes[" "]
    other, count = max(votes.items(), key=lambda item: (item[1], item[0] != " "), default=("\t", 0))
    return "\t" if len(lines) - len(untabbed) >= count else other


def _cells(line: str, separator: str) -> list[str]:
    return line.rstrip(separator + " ").split(None if separator == " " else separator)


def _columns(cells: list[str], separator: str, headings: Headings) -> tuple[str | None, ...] | None:
    """The columns that these cells name, if they name two of them, or the only one."""
    meaning, keys = meanings(headings), [heading_key(cell) for cell in cells]
    unknown_allowed = {"\t": len(keys), " ": 0}.get(separator, len(keys) * 2 // 3)
    if sum(key not in meaning for key in keys) > unknown_allowed:  # running text may hold any two headings
        return None
    place = {name: keys.index(key) for key, name in reversed(meaning.items()) if key in keys}
    name_at = {at: name for name, at in place.items()}
    return tuple(map(name_at.get, range(len(keys)))) if len(place) >= min(2, len(headings)) else None


def _follows_data(lines: list[tuple[int, str]], separator: str) -> bool:
    """Whether the last line continues two rows as wide as itself. Then it is a row too, however like a header."""
    rows = lines[-3:]
    widths = {sum(bool(cell.strip(' "')) for cell in _cells(text, separator)) for _, text in rows}
    commented = any(text.startswith("#") for _, text in rows)
    return len(rows) == 3 and rows[2][0] == rows[0][0] + 2 and len(widths) == 1 and widths != {1} and not commented
