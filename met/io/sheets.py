"""Sheets that people fill in with a spreadsheet program, and that met reads back.

A sheet is a table with a header. Its first column, headed `met-KIND-VERSION`, holds a check of the row's key cells, so
that a row which the spreadsheet garbled is never read as another. Rows may be sorted, columns moved or added, and the
file saved with tabs, commas or semicolons. A row without a check is one that the reviewer added.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from met._util.digest import digest, short
from met._util.output import claim_file, replace_users_file, write_file
from met.errors import MetError, quote, unknown
from met.io.archives import PACKED_SUFFIXES
from met.io.binary_tables import WORKBOOK_SUFFIXES
from met.io.source import Source, first_bad_byte, refuse
from met.io.table import Sheet, heading_key, parse_table
from met.text import clean

# What a spreadsheet would calculate, or turn into a number, a date or a truth value.
_AT_RISK = (
    r"(?i)^['\s]*(?:[-=+@#]|[^\p{L}]*\d[^\p{L}]*(?:e[-+]?\d+|[ap]m)?$|\d{4}-\d\d-\d\dt[\d:.,]+$"
    r"|(?:true|false|wahr|falsch|vrai|faux|vero|verdadero|verdadeiro|falso|waar|onwaar|prawda|fałsz|истина|ложь)$"
    r"|(?:\d+\W?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*\W?\d+$|\d+\W?\p{L}{3}$)"
)
_SMALL_NUMBER = "^(?:0|[1-9][0-9]{0,2})$"  # comes back as it went
_TOP_BYTES = 4096

_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class SheetKind:
    name: str  # one lower-case word
    keys: Sequence[str]  # what a row is about; reviewers must leave these cells alone
    editable: Sequence[str]  # what reviewers fill in or correct
    shown: Sequence[str] = ()  # there to help them
    # For an editable column with fixed values: each value, and other ways to write it.
    choices: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    version: int = 1

    @property
    def stamp(self) -> str:
        return f"met-{self.name}-{self.version}"

    @property
    def columns(self) -> list[str]:
        return [*self.keys, *self.editable, *self.shown]


def claim_sheet(source: Source, kind: SheetKind) -> None:
    """Refuse now what `write_sheet` could not write, or add to, later."""
    if source.path.exists():
        read_sheet(source, kind)
    else:
        separator_for(source.path)
        claim_file(source.path)


def write_sheet(source: Source, kind: SheetKind, rows: pl.DataFrame) -> int:
    """Write the rows, which need the key columns, and return how many were new.

    No row of an existing sheet is changed: the rows whose keys it lacks are added to its end.
    """
    cells = (pl.col(name).cast(pl.String) if name in rows.columns else pl.lit(None, pl.String) for name in kind.columns)
    rows = _cleaned(rows.select(cell.alias(name) for cell, name in zip(cells, kind.columns, strict=True)), kind.keys)
    rows = rows.unique(kind.keys, keep="first", maintain_order=True)
    rows = rows.select(_checks(rows, kind).alias(kind.stamp), *kind.columns)
    if not source.path.exists():
        write_file(source.path, table_text(rows, source.path, plain=list(kind.choices)))
        return rows.height
    sheet = _parse(source, kind)
    old = _checked(sheet, source, kind)
    new = rows.join(old, on=kind.keys, how="anti", nulls_equal=True, maintain_order="left")
    new = new.filter(~pl.col(kind.stamp).is_in(sheet.rows[kind.stamp].implode()))  # those that were filled in
    unfilled = [pl.col(name).is_not_null() & pl.col(f"{name}_right").is_null() for name in kind.choices]
    if (
        unfilled
        and (skipped := rows.join(old, on=kind.keys, nulls_equal=True).filter(pl.any_horizontal(unfilled))).height
    ):
        raise MetError(
            f"{source} exists, and met changes none of its rows, so {skipped.height:,} verdicts cannot be carried "
            "into it. Write a new sheet"
        )
    if new.height:
        _append(source, sheet, new, kind)
    return new.height


def read_sheet(source: Source, kind: SheetKind) -> pl.DataFrame:
    """`line`, the kind's columns (text, and null where empty), and `added`: whether the reviewer added the row."""
    return _checked(_parse(source, kind), source, kind)


def is_sheet(source: Source, kind: SheetKind) -> bool:
    return _version(source.data(), kind.name) is not None


def table_text(rows: pl.DataFrame, path: Path, *, plain: Sequence[str] = (), title: str = "") -> str:
    """A table of text for a spreadsheet: with a byte-order mark, and with commas if the path ends in `.csv`."""
    return "\ufeff" + title + _guarded(rows, plain).write_csv(separator=separator_for(path))


def separator_for(path: Path) -> str:
    """Refuses a name that promises anything but plain text."""
    if path.suffix.lower() in (*WORKBOOK_SUFFIXES, *PACKED_SUFFIXES, ".parquet"):
        raise MetError(f"{path}: met writes plain text, which spreadsheets open. End the name in .tsv or .csv")
    return "," if path.suffix.lower() == ".csv" else "\t"


def table_cells(sheet: Sheet, file: object, columns: Sequence[str]) -> pl.DataFrame:
    """Undo `table_text`: `line` and the columns, cleaned, and null where empty."""
    refuse(sheet.rows.filter(pl.col("rest").is_not_null()), file, "the row has more cells than the header names")
    cells = [pl.col(name) for name in columns]
    bare = (pl.when(cell.str.contains(_AT_RISK)).then(cell.str.strip_prefix("'")).otherwise(cell) for cell in cells)
    return _cleaned(sheet.rows.select("line", *bare), columns)


def refuse_newer(data: bytes, file: object, name: str, known: int) -> None:
    if (version := _version(data, name) or known) > known:
        raise MetError(f"{file} is met-{name}-{version}, and this release reads up to version {known}. Upgrade met")


def chosen(rows: pl.DataFrame, file: object, column: str, choices: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """The rows with the column's values in their own spelling."""
    meaning = {heading_key(way) or way: value for value, ways in choices.items() for way in (value, *ways)}
    values = {}
    for line, given in (
        rows.select("line", column).drop_nulls().unique(column, maintain_order=True, keep="first").rows()
    ):
        if (heading_key(given) or given) not in meaning:
            raise MetError.at(file, line, str(unknown(column, given, choices)))
        values[given] = meaning[heading_key(given) or given]
    return rows.with_columns(pl.col(column).replace(values))


def _version(data: bytes, name: str) -> int | None:
    stamp = re.search(rb"\bmet-%b-(\d{1,6})\b" % name.encode(), data[:_TOP_BYTES], re.IGNORECASE)
    return int(stamp[1]) if stamp else None


def _parse(source: Source, kind: SheetKind) -> Sheet:
    data = source.data()
    refuse_newer(data, source, kind.name, kind.version)
    stamps = [replace(kind, version=version).stamp for version in range(1, kind.version)]
    sheet = parse_table(data, source, {kind.stamp: stamps, **dict.fromkeys(kind.columns, ())})
    needed = [kind.stamp, *kind.keys, *kind.editable]
    if lacking := [name for name in needed if not sheet.layout.has_header or name not in sheet.layout.columns]:
        raise MetError(f"{source} is no {kind.name} sheet, and is left as it is: no header names {', '.join(lacking)}")
    return sheet


def _checked(sheet: Sheet, source: Source, kind: SheetKind) -> pl.DataFrame:
    rows = table_cells(sheet, source, [kind.stamp, *kind.columns])
    check = pl.col(kind.stamp)
    rows = rows.with_columns(added=check.ne_missing(_checks(rows, kind)))
    changed = rows.filter(check.is_not_null() & pl.col("added").all().over(kind.stamp))  # a copy has an intact twin
    unfilled = changed.with_columns(pl.lit(None, pl.String).alias(name) for name in kind.keys[1:])
    changed = changed.filter(check != _checks(unfilled, kind))  # a row that had only its first key may be filled in
    if changed.height:
        found = quote(" ".join(filter(None, changed.select(kind.keys).row(0))))
        problem = (
            f"{found} is not as met wrote it. If the spreadsheet garbled it, save again as UTF-8 text. "
            f"If you meant the change, empty the row's {kind.stamp} cell"
        )
        refuse(changed, source, problem)
    for column, choices in kind.choices.items():
        rows = chosen(rows, source, column, choices)
    return rows.drop(kind.stamp)


def _append(source: Source, sheet: Sheet, rows: pl.DataFrame, kind: SheetKind) -> None:
    old = source.path.read_bytes()
    if not source.encoding.startswith("utf-8") or first_bad_byte(old) is not None:
        raise MetError(f"{source} lacks {rows.height:,} rows, but met adds only to plain UTF-8. Write a new sheet")
    in_its_order = (pl.col(name) if name else pl.lit(None, pl.String) for name in sheet.layout.columns)
    rows = _guarded(rows, list(kind.choices)).select(cell.alias(str(at)) for at, cell in enumerate(in_its_order))
    ending = b"" if old.endswith((b"\n", b"\r")) else b"\n"
    added = rows.write_csv(separator=sheet.layout.separator, include_header=False).encode()
    replace_users_file(source.path.resolve(), old + ending + added)


def _guarded(rows: pl.DataFrame, plain: Sequence[str]) -> pl.DataFrame:
    cells = {name: pl.col(name) for name in rows.columns if name not in plain}
    return rows.with_columns(
        pl.when(cell.str.contains(_AT_RISK) & ~cell.str.contains(_SMALL_NUMBER))
        .then("'" + cell)
        .otherwise(cell.str.replace_all(r"[\t\r\n]", " "))
        .alias(name)
        for name, cell in cells.items()
    )


def _cleaned(rows: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return rows.with_columns(
        clean(rows[name]).str.replace_all(r"\s\s+|[\s&&[^ ]]", " ").str.strip_chars().replace("", None)
        for name in columns
    )


def _checks(rows: pl.DataFrame, kind: SheetKind) -> pl.Series:
    return pl.Series(["r" + short(digest(keys)) for keys in rows.select(kind.keys).iter_rows()], dtype=pl.String)


def as_text(cell: str) -> str:
    """The cell, with an apostrophe before anything that a spreadsheet would calculate."""
    return "'" + cell if cell.lstrip("' \t\r").startswith(_FORMULA_STARTS) else cell
