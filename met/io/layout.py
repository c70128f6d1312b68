"""Telling how a table is laid out: its separator, its header, and the title or comments above the data.

Every table that met reads begins with an id or a word, so what follows the first cell tells the separator.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from met.errors import MetError, examples, quote
from met.io.columns import Headings, Named, heading_key, meanings

QUOTED = r'"(?:[^"]|"")*"'
_AFTER_FIRST_CELL = re.compile(rf"\s*(?:{QUOTED}|[^\s;,|]+)(?: *([;,|])|( )(?=.*\S))")
_FIRST_TAB_QUOTED = re.compile(r'[^\t]*[;,]"[^"\t]+\t')
_TITLE = re.compile(r"[\"']?(?:#|.*:\W*$|[^\W\da-z][^\s\d]*\s+\S)")  # a comment, a caption or a phrase
_LINES_SAMPLED = 400
_LINES_ABOVE_HEADER = 12
_CHARACTERS_SEEN = 4000  # of a line


@dataclass(frozen=True)
class Layout:
    separator: str  # a space stands for any run of white space
    columns: tuple[str | None, ...]  # roles by position; None for a column that is not read
    first_line: int  # where the data begins
    has_header: bool
    header: tuple[str, ...] = ()  # as written


def find_layout(lines: pl.DataFrame, headings: Headings, named: Named, file: object, separator: str | None) -> Layout:
    """The separator, and the header if the top of the file has one. Comments and a title above the data are skipped."""
    top = lines.head(_LINES_ABOVE_HEADER).select("line", pl.col("text").str.head(_CHARACTERS_SEEN)).rows()
    if top and (declared := re.fullmatch(r'"?sep=(.)"?\s*', top[0][1])):  # Excel's hint
        separator, top, lines = declared[1], top[1:], lines.slice(1)
    names = [name for given in named.values() for name in given if not name.isdecimal()]
    wanted = set(map(heading_key, names))
    for at, (number, text) in enumerate(top):
        for candidate in separator or ("\t" if "\t" in text.strip() else ";,| "):
            cells = _cells(text, candidate)
            if wanted:
                is_header = len(cells) > 1 and wanted <= set(map(heading_key, cells))
            else:
                is_header = _is_header(cells, candidate, headings) and not _follows_data(top[: at + 1], candidate)
            if is_header:
                layout = Layout(candidate, _columns(cells, headings), number + 1, has_header=True, header=tuple(cells))
                return _as_named(layout, named, len(cells), file)
    if wanted and top:
        raise MetError.at(file, top[0][0], f"no header names {examples(names, 8)}. The file begins {quote(top[0][1])}")
    if separator is None:
        sample = lines["text"].gather_every(max(1, lines.height // _LINES_SAMPLED)).str.head(_CHARACTERS_SEEN)
        separator = _commonest_separator(sample.to_list())
    width = max((len(_cells(text, separator)) for _, text in top), default=1)
    below_titles = (
        number for number, text in top[:-1] if not _is_title(text, separator, width > 1 and len(headings) > 1)
    )
    first_line = next(below_titles, top[-1][0] if top else 1)
    layout = Layout(separator, tuple(headings), first_line, has_header=False)
    return _as_named(layout, named, width, file) if named and top else layout


def _is_title(line: str, separator: str, is_wide: bool) -> bool:
    is_one_cell = len(_cells(line, separator)) == 1
    if line.startswith("# "):
        return is_one_cell or separator != "\t"
    return is_wide and is_one_cell and bool(_TITLE.match(line))


def _as_named(layout: Layout, named: Named, width: int, file: object) -> Layout:
    """Give the named columns their roles. Without a header, the first two roles take the first columns left."""
    if not named:
        return layout
    keys = list(map(heading_key, layout.header))
    found: Sequence[str | None] = layout.columns if layout.has_header else [None] * width
    columns = [None if role in named else role for role in found]
    for role, names in named.items():
        for name in names:
            at = keys.index(heading_key(name)) if heading_key(name) in keys else int(name) - 1
            if not 0 <= at < width:
                raise MetError.at(file, layout.first_line, f"there is no column {name}: the table has {width}")
            columns[at] = role
    for unnamed in () if layout.has_header else layout.columns[:2]:
        if unnamed not in named and None in columns:
            columns[columns.index(None)] = unnamed
    return replace(layout, columns=tuple(columns))


def _commonest_separator(lines: list[str]) -> str:
    untabbed = [line for line in lines if "\t" not in line.strip() or _FIRST_TAB_QUOTED.match(line)]
    votes = Counter(match[1] or match[2] for match in map(_AFTER_FIRST_CELL.match, untabbed) if match)
    for mark in sorted(votes.keys() - {" "}):  # a space may be within the first cell, if every line has the mark
        if all(mark in line for line in untabbed):
            votes[mark] += votes[" "]
    other, count = max(votes.items(), key=lambda item: (item[1], item[0] != " "), default=("\t", 0))
    return "\t" if len(lines) - len(untabbed) >= count else other


def _cells(line: str, separator: str) -> list[str]:
    line = line.rstrip(separator + " ")
    if separator in ",;" and '"' in line:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(None if separator == " " else separator)


def _columns(cells: list[str], headings: Headings) -> tuple[str | None, ...]:
    """Each role goes to the column with its likeliest heading."""
    keys = [heading_key(cell) for cell in cells]
    place = {role: keys.index(key) for key, role in reversed(meanings(headings).items()) if key in keys}
    role_at = {at: role for role, at in place.items()}
    return tuple(map(role_at.get, range(len(keys))))


def _is_header(cells: list[str], separator: str, headings: Headings) -> bool:
    """Whether the cells name two roles, or the only one. Running text may hold any two headings, among other words."""
    meaning = meanings(headings)
    roles = [meaning.get(heading_key(cell)) for cell in cells]
    unknown_allowed = {"\t": len(cells), " ": 0}.get(separator, len(cells) * 2 // 3)
    return roles.count(None) <= unknown_allowed and len(set(roles) - {None}) >= min(2, len(headings))


def _follows_data(lines: list[tuple[int, str]], separator: str) -> bool:
    """Whether the last line continues two rows as wide as itself. Then it is a row too, however like a header."""
    if len(lines) < 3:
        return False
    (first, _), (second, _), (third, _) = rows = lines[-3:]
    widths = {sum(bool(cell.strip(' "')) for cell in _cells(text, separator)) for _, text in rows}
    commented = any(text.startswith("#") for _, text in rows)
    return third - second == second - first and len(widths) == 1 and widths != {1} and not commented
