"""Delimited text as people save it: any usual separator, quoted cells, blank rows, a header and a title above it."""

import re
from dataclasses import dataclass

import polars as pl

from met import limits
from met.errors import MetError, quote
from met.io.columns import ROWS_SAMPLED, Columns, Headings, Named, heading_key, how_to_name, named_columns
from met.io.layout import QUOTED, Layout, find_layout
from met.io.source import Source, refuse, split_lines

__all__ = ["Headings", "Layout", "heading_key"]  # what callers need of layout.py and columns.py

SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
LARGE_BYTES = 1 << 16
_MANY_LINES = 100_000
_BLANK_ROW = r'^(?:"")?(?:[\s,;|]+(?:"")?)*$'


@dataclass(frozen=True)
class Sheet:
    """`rows` has `line`, a string column per role, and `rest`.

    Cells are trimmed and unquoted. A cell that the line does not reach is null. `rest` is what follows the last
    column, separators included, or null; the caller decides whether that is more text or a fault.
    """

    rows: pl.DataFrame
    layout: Layout
    cells: pl.DataFrame  # every column by its position, read or not
    named: Named

    def columns(self, file: object, part: str) -> Columns:
        """A column without a heading goes by its number."""
        layout, sample = self.layout, self.cells.gather_every(self.cells.height // ROWS_SAMPLED + 1).fill_null("")
        read, unread = {}, {}
        for at, (role, cells) in enumerate(zip(layout.columns, sample, strict=True)):
            heading = layout.header[at].strip(' "') if layout.has_header else ""
            heading = heading if heading and layout.header.count(layout.header[at]) == 1 else str(at + 1)
            if role:
                read[role] = heading, cells.to_list()
            else:
                unread[heading] = cells.to_list()
        return Columns(file, layout.first_line - layout.has_header, part, read, unread, self.named)


def no_such_column(sheet: Sheet, file: object, part: str, role: str) -> MetError:
    problem = f"the header names no {role} column. Call one so, or {how_to_name(part, role, ['NAME'])}"
    return MetError.at(file, sheet.layout.first_line - 1, problem)


def read_table(source: Source, headings: Headings, *, separator: str | None = None) -> Sheet:
    return parse_table(source.data(), source, headings, named_columns(source, headings), separator=separator)


def parse_table(
    data: bytes,
    file: object,
    headings: Headings,
    named: Named | None = None,
    *,
    separator: str | None = None,
    layout: Layout | None = None,
    first_line: int = 1,
) -> Sheet:
    """Parse UTF-8 bytes. For a later part of a streamed file, pass the layout of the first part."""
    named = named or {}
    plain = None if layout or named or separator not in (None, "\t") else _plain_rows(data, file, headings, first_line)
    if plain:
        rows, layout = plain
    else:
        lines = split_lines(data, file, first_line).filter(~pl.col("text").str.contains(_BLANK_ROW))
        layout = layout or find_layout(lines, headings, named, file, separator)
        if len(layout.columns) > limits.COLUMNS:
            raise MetError.at(file, layout.first_line - 1, f"the header is over the limit of {limits.COLUMNS} columns")
        lines = lines.filter(pl.col("line") >= layout.first_line)
        quoted = b'"' in data
        if quoted and layout.separator != " ":
            lines = _join_broken_cells(lines, layout)
        rows = _split(lines, layout, quoted)
    by_role = (_joined([at for at, each in enumerate(layout.columns) if each == role]).alias(role) for role in headings)
    return Sheet(rows.select("line", *by_role, "rest"), layout, rows.drop("line", "rest"), named)


def _joined(places: list[int]) -> pl.Expr:
    cells = [pl.col(str(at)) for at in places]
    if len(cells) > 1:
        return pl.concat_str(cells, separator=" ", ignore_nulls=True).str.strip_chars()
    return cells[0] if cells else pl.lit(None, pl.String)


def _plain_rows(data: bytes, file: object, headings: Headings, first_line: int) -> tuple[pl.DataFrame, Layout] | None:
    """The rows of a large table that needs no repair, several times faster."""
    if len(data) < LARGE_BYTES:
        return None
    head = data[: data.rfind(b"\n", 0, LARGE_BYTES) + 1]
    layout = find_layout(split_lines(head, file, first_line), headings, {}, file, "\t")
    cells = _plain_cells(data, len(layout.columns)) if layout.separator == "\t" else None
    if cells is None:
        return None
    rows = cells.with_row_index("line", first_line)
    return rows.slice(layout.first_line - first_line).with_columns(rest=pl.lit(None, pl.String)), layout


def missing_separator(sheet: Sheet, file: object, column: str, expected: str) -> None:
    """Refuse the first line that does not reach `column`."""
    short = sheet.rows.filter(pl.col(column).is_null())
    if short.height:
        first = next((cell for cell in short.row(0)[1:] if cell), "")
        name = SEPARATOR_NAMES.get(sheet.layout.separator, "separator")
        raise MetError.at(file, short["line"][0], f"expected {expected}, but no {name} follows {quote(first)}")


def refuse_surplus(sheet: Sheet, file: object) -> None:
    """Refuse the first line with more cells than there are columns."""
    name = SEPARATOR_NAMES.get(sheet.layout.separator, "separator")
    problem = f"the line has more than {len(sheet.layout.columns)} columns. Quote any cell that holds a {name}"
    refuse(sheet.rows.filter(pl.col("rest").is_not_null()), file, problem)


def _within_quotes(separator: str) -> str:
    """In a tab-separated file a quotation mark may be a word, so there no cell spans a tab."""
    return r'(?:[^"\t]|"")*' if separator == "\t" else r'(?:[^"]|"")*'


def _join_broken_cells(lines: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """Join the lines of quoted cells that hold line breaks. A stray quotation mark joins nothing."""
    between, inside = re.escape(layout.separator), _within_quotes(layout.separator)
    whole_cell = rf'(?:{QUOTED}|[^"{between}][^{between}]*)?'
    cells_before = "*" if layout.has_header else "+"  # an id or a word holds no line break
    opens = lines["text"].str.contains(rf'^(?:{whole_cell}{between}){cells_before}"{inside}$').arg_true()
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
    names = list(map(str, range(len(layout.columns))))
    if separator == " ":
        text = text.str.strip_chars().str.replace_all(r"\s{2,}|[^\S ]", " ")  # a match is dear, so lone spaces stay
    if quoted:
        between = re.escape(separator)
        cell = rf'( *"{_within_quotes(separator)}" *|[^{between}]*)' if separator != " " else rf"({QUOTED}|[^ ]*)"
        pattern = f"(?s)^{cell}" + f"(?:{between}{cell})?" * (len(names) - 1) + f"(?:{between}(.*))?$"
        fields = text.str.extract_groups(pattern)
    else:
        fields = text.str.splitn(separator, len(names) + 1)
    cells = pl.col(names).str.strip_chars()
    rest = pl.col("rest").str.strip_chars_end(separator + " \t")
    rows = lines.lazy().select("line", fields.struct.rename_fields([*names, "rest"]).struct.unnest())
    rows = rows.with_columns(cells, pl.when(rest.is_in(["", '""']).not_()).then(rest).alias("rest"))
    if quoted:
        rows = rows.with_columns(_unquote(pl.col(name), separator).alias(name) for name in names)
    return rows.collect(engine="streaming" if lines.height > _MANY_LINES else "in-memory")


def _unquote(cell: pl.Expr, separator: str) -> pl.Expr:
    """Between tabs, quotation marks with a space inside each are tokens of a sentence."""
    bare = unquoted(cell.replace('""', "")).str.strip_chars()
    return pl.when(cell.str.contains('^" .* "$')).then(cell).otherwise(bare) if separator == "\t" else bare


def _plain_cells(data: bytes, count: int) -> pl.DataFrame | None:
    """A table as a program writes it: as many tabs on each line, no quoting, and no row that could be blank."""
    if count < 2 or b'"' in data or not data.endswith(b"\n"):
        return None
    schema = dict.fromkeys(map(str, range(count)), pl.String)
    table = pl.scan_csv(data, separator="\t", has_header=False, quote_char=None, schema=schema)
    is_plain = pl.all_horizontal(pl.all().str.len_bytes() < limits.RECORD_BYTES // count)
    is_plain &= pl.col("0").str.contains(r"^[^\s,;|\uFEFF]")
    try:
        cells = table.with_columns(pl.all().str.strip_chars(), is_plain=is_plain).collect(engine="streaming")
    except pl.exceptions.PolarsError:
        return None
    is_whole = cells.height == data.count(b"\n") and cells["is_plain"].fill_null(False).all()
    return cells.drop("is_plain").rechunk() if is_whole else None


def unquoted(cell: pl.Expr) -> pl.Expr:
    """A bare `"` or `""` stays as it is."""
    inner = cell.str.slice(1).str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return pl.when(cell.str.contains('^"(?:[^"]|"")+"$')).then(inner).otherwise(cell)
