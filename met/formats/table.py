"""Delimited text as people save it: any usual separator, quoted cells, blank rows, a header and a title above it.

Every table that met reads begins with an id or a word, so what follows the first cell tells the separator.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import polars as pl

from met.errors import MetError, quote
from met.formats.lines import split_lines
from met.formats.plain_table import plain_columns
from met.formats.source import Source

# Each column's name, in the order of a file without a header, and the headings that mean it.
Headings: TypeAlias = Mapping[str, Collection[str]]

SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
_QUOTED = r'"(?:[^"]|"")*"'
_AFTER_FIRST_CELL = re.compile(rf"\s*(?:{_QUOTED}|[^\s;,|]+)(?: *([;,|])|( )(?=.*\S))")
_BLANK_ROW = r'^(?:"")?(?:[\s,;|]+(?:"")?)*$'
LARGE_BYTES = 1 << 16
_LINES_SAMPLED = 400
_LINES_ABOVE_HEADER = 12


@dataclass(frozen=True)
class Layout:
    separator: str  # a space stands for any run of white space
    columns: tuple[str | None, ...]  # by position; None for a column that the header names but met does not use
    first_line: int  # where the data begins
    has_header: bool


@dataclass(frozen=True)
class Sheet:
    """`rows` has `line`, a string column per heading, and `rest`.

    Cells are trimmed and unquoted. A cell that the line does not reach is null. `rest` is what follows the last
    column, separators included, or null; the caller decides whether that is more text or a fault.
    """

    rows: pl.DataFrame
    layout: Layout


def read_table(source: Source, headings: Headings, *, separator: str | None = None) -> Sheet:
    return parse_table(source.data(), source, headings, separator=separator)


def parse_table(
    data: bytes,
    file: object,
    headings: Headings,
    *,
    separator: str | None = None,
    layout: Layout | None = None,
    first_line: int = 1,
) -> Sheet:
    """Parse UTF-8 bytes. For a later part of a streamed file, pass the layout of the first part."""
    plain = None if layout or separator not in (None, "\t") else _plain_rows(data, file, headings, first_line)
    if plain:
        rows, layout = plain
    else:
        lines = split_lines(data, file, first_line).filter(~pl.col("text").str.contains(_BLANK_ROW))
        layout = layout or find_layout(lines, headings, separator)
        lines = lines.filter(pl.col("line") >= layout.first_line)
        quoted = b'"' in data
        if quoted and layout.separator != " ":
            lines = _join_broken_cells(lines, layout.separator)
        rows = _split(lines, layout, quoted)
    absent = [pl.lit(None, pl.String).alias(name) for name in (*headings, "rest") if name not in rows.columns]
    return Sheet(rows.with_columns(absent).select("line", *headings, "rest"), layout)


def _plain_rows(data: bytes, file: object, headings: Headings, first_line: int) -> tuple[pl.DataFrame, Layout] | None:
    """The rows of a large table that needs no repair, several times faster."""
    if len(data) < LARGE_BYTES:
        return None
    head = data[: data.rfind(b"\n", 0, LARGE_BYTES) + 1]
    layout = find_layout(split_lines(head, file, first_line), headings, "\t")
    columns = plain_columns(data, len(layout.columns)) if len(layout.columns) > 1 else None
    if columns is None or layout.separator != "\t":
        return None
    rows = pl.DataFrame({name: cells for name, cells in zip(layout.columns, columns, strict=True) if name})
    return rows.with_row_index("line", first_line).slice(layout.first_line - first_line), layout


def find_layout(lines: pl.DataFrame, headings: Headings, separator: str | None = None) -> Layout:
    """The separator, and the header if the top of the file has one. Comments and a title above the data are skipped."""
    top = lines.head(_LINES_ABOVE_HEADER).rows()
    if top and (declared := re.fullmatch(r'"?sep=(.)"?\s*', top[0][1])):  # Excel's hint
        separator, top = declared[1], top[1:]
    for number, text in top:
        for candidate in separator or ("\t" if "\t" in text.strip() else ";,| "):
            if columns := _header(text, candidate, headings):
                return Layout(candidate, columns, number + 1, has_header=True)
    if separator is None:
        sample = lines["text"].gather_every(max(1, lines.height // _LINES_SAMPLED)).str.head(2000)
        separator = _commonest_separator(sample.to_list())
    first_line = top[0][0] if top else lines.height + 1
    for (number, text), (following, _) in pairwise(top):
        one_cell = len(headings) > 1 and len(_cells(text, separator)) == 1
        if not (text.startswith("# ") or (one_cell and (text.startswith("#") or following > number + 1))):
            break
        first_line = following
    return Layout(separator, tuple(headings), first_line, has_header=False)


def heading_key(heading: str) -> str:
    """A heading without case, spaces or punctuation: `Query-ID` gives `queryid`."""
    return re.sub(r"[\W_]+", "", heading.lower())


def missing_separator(sheet: Sheet, file: object, column: str, expected: str) -> None:
    """Refuse the first line that does not reach `column`."""
    short = sheet.rows.filter(pl.col(column).is_null())
    if short.height:
        first = next((cell for cell in short.row(0)[1:] if cell), "")
        name = SEPARATOR_NAMES.get(sheet.layout.separator, "separator")
        raise MetError.at(file, short["line"][0], f"expected {expected}, but no {name} follows {quote(first)}")


def _commonest_separator(lines: list[str]) -> str:
    tabbed = sum("\t" in line.strip() for line in lines)
    after_first_cell = (_AFTER_FIRST_CELL.match(line) for line in lines if "\t" not in line.strip())
    others = Counter(match[1] or match[2] for match in after_first_cell if match)
    other, count = max(others.items(), key=lambda item: (item[1], item[0] != " "), default=("\t", 0))
    return "\t" if tabbed >= count else other


def _cells(line: str, separator: str) -> list[str]:
    return line.rstrip(separator + " ").split(None if separator == " " else separator)


def _header(line: str, separator: str, headings: Headings) -> tuple[str | None, ...] | None:
    """The columns that this line names, if it names two of them, or the only one."""
    meaning = {heading_key(alias): name for name, aliases in headings.items() for alias in (name, *aliases)}
    found = [meaning.get(heading_key(cell)) for cell in _cells(line, separator)]
    unknown_allowed = {"\t": len(found), " ": 0}.get(separator, len(found) * 2 // 3)
    if found.count(None) > unknown_allowed:  # running text may hold any two headings
        return None
    columns = tuple(None if name in found[:at] else name for at, name in enumerate(found))
    return columns if len(set(columns) - {None}) >= min(2, len(headings)) else None


def _join_broken_cells(lines: pl.DataFrame, separator: str) -> pl.DataFrame:
    """Join the lines of quoted cells that hold line breaks. A stray quotation mark joins nothing."""
    between = re.escape(separator)
    inside = r'(?:[^"\t]|"")*'
    whole_cell = rf'(?:{_QUOTED}|[^"{between}][^{between}]*)?'
    opens = lines["text"].str.contains(rf'^(?:{whole_cell}{between})*"{inside}$').arg_true()
    if opens.is_empty():
        return lines
    continues = lines["text"].str.contains(f"^{inside}$").to_list()
    closes = lines["text"].str.contains(rf'^{inside}"\s*(?:{between}|$)').to_list()
    starts = [True] * lines.height
    for first in opens:
        last = first + 1
        while last < lines.height and continues[last]:
            last += 1
        if last < lines.height and closes[last]:
            starts[first + 1 : last + 1] = [False] * (last - first)
    joined = lines.group_by(pl.Series("record", starts).cum_sum(), maintain_order=True)
    return joined.agg(pl.col("line").first(), pl.col("text").str.join(" ")).drop("record")


def _split(lines: pl.DataFrame, layout: Layout, quoted: bool) -> pl.DataFrame:
    separator, text = layout.separator, pl.col("text")
    names = [name or f"unused {at}" for at, name in enumerate(layout.columns)]
    if separator == " ":
        text = text.str.strip_chars().str.replace_all(r"\s+", " ")
    if quoted:  # in a tab-separated file a quotation mark may be a word, so there no cell spans a tab
        between = re.escape(separator)
        cell = rf'( *"(?:[^"\t]|"")*" *|[^{between}]*)' if separator != " " else rf"({_QUOTED}|[^ ]*)"
        pattern = f"(?s)^{cell}" + f"(?:{between}{cell})?" * (len(names) - 1) + f"(?:{between}(.*))?$"
        fields = text.str.extract_groups(pattern)
    else:
        fields = text.str.splitn(separator, len(names) + 1)
    cells = pl.col(names).str.strip_chars()
    rest = pl.col("rest").str.strip_chars_end(separator + " \t")
    rows = lines.lazy().select("line", fields.struct.rename_fields([*names, "rest"]).struct.unnest())
    rows = rows.with_columns(cells, pl.when(rest.is_in(["", '""']).not_()).then(rest).alias("rest"))
    if quoted:
        rows = rows.with_columns(_unquote(pl.col(name)).alias(name) for name in names)
    return rows.collect()


def _unquote(cell: pl.Expr) -> pl.Expr:
    inner = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return pl.when(cell.str.contains(f"^{_QUOTED}$")).then(inner.str.strip_chars()).otherwise(cell)
