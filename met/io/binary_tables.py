"""Workbooks and Parquet files as tab-separated text, so that the one table reader serves them too.

A workbook's rows keep their numbers as lines. A Parquet file's first line is its header; where it has lists
and the part can be JSON Lines, it becomes that.
"""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import polars as pl

from met import limits
from met.errors import MetError, examples
from met.io.archives import Allowance, refuse_oversize, reporting_damage

if TYPE_CHECKING:
    import fastexcel

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET_MARK, _ZIP, _OLD_OFFICE = b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
_READ_JSON = ("topics", "qrels", "weights")
_FILLED_CELL = r'\br="[A-Z]+\d+"(?:[^<>]*[^/])?>'
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument.spreadsheet"


def is_binary_table(head: bytes) -> bool:
    """Other files of Office begin alike, and are refused as they are read."""
    return head.startswith((PARQUET_MARK, _ZIP, _OLD_OFFICE))


def table_as_text(data: bytes, file: object, part: str) -> bytes:
    """Cells are quoted as a spreadsheet would save them."""
    is_parquet, text = data.startswith(PARQUET_MARK), io.BytesIO()
    cells = _parquet_cells(data, file) if is_parquet else _workbook_cells(data, file, part)
    refuse_oversize(sum(map(bytes_of, cells)), file, limits.WHOLE_FILE_BYTES)
    has_lists = any(kind.is_nested() for kind in cells.dtypes)
    if is_parquet and (part == "docs" or (has_lists and part in _READ_JSON)):
        with reporting_faults(file, "Parquet file"):
            cells.write_ndjson(text)
        return text.getvalue()
    cells = cells.select(map(_as_text, cells))
    cells = cells.select(pl.all().str.replace_all(r"[\t\r\n]+", " ").replace("", None))
    cells.write_csv(text, separator="\t", include_header=is_parquet)
    return text.getvalue()


def bytes_of(cells: pl.Series) -> int:
    """Once written out. A text that is stored once may fill any number of cells."""
    cells = cells.rename("cell")  # polars would take some names for patterns
    if isinstance(cells.dtype, pl.Struct):
        return sum(map(bytes_of, cells.struct.unnest()))
    if cells.dtype.is_nested():
        return bytes_of(cells.explode())
    if isinstance(cells.dtype, TEXT_TYPES):
        cells = cells.cast(pl.String).cast(pl.Binary)
    return int(cells.bin.size().cast(pl.Int64).sum()) if cells.dtype == pl.Binary else len(cells)


def _parquet_cells(data: bytes, file: object) -> pl.DataFrame:
    """A struct's fields are columns such as `meta.title`. Lists stay lists, and all else is text."""
    with reporting_faults(file, "Parquet file", OSError):
        table = pl.scan_parquet(data)
        _refuse_large(table.select(pl.len()).collect().item(), len(table.collect_schema()), file)
        while structs := [name for name, kind in table.collect_schema().items() if kind == pl.Struct]:
            table = table.unnest(structs, separator=".")
        return table.select(_as_scalar(name, kind) for name, kind in table.collect_schema().items()).collect()


def _as_scalar(name: str, kind: pl.DataType) -> pl.Expr:
    column = pl.selectors.by_name(name).as_expr()
    if kind.is_nested():
        return column
    text = (column.to_physical() if kind == pl.Duration else column).cast(pl.String, strict=False)
    return text.str.strip_suffix(".0") if kind.is_float() else text  # pandas turns whole numbers into floats


def _as_text(cells: pl.Series) -> pl.Series:
    """A list's items are joined by spaces."""
    if isinstance(cells.dtype, pl.List) and not cells.dtype.inner.is_nested():
        return cells.cast(pl.List(pl.String), strict=False).list.join(" ")
    return cells.to_frame().to_struct(cells.name).struct.json_encode() if cells.dtype.is_nested() else cells


def _workbook_cells(data: bytes, file: object, part: str) -> pl.DataFrame:
    import fastexcel

    if data.startswith(_ZIP):
        _check_packed_workbook(data, file)
    with reporting_faults(file, "workbook", fastexcel.FastExcelError):
        cells, faults = _chosen_sheet(fastexcel.read_excel(data), file, part).to_arrow_with_errors()
    for fault in faults.errors if faults else ():
        problem = (
            "a cell holds an error such as #NAME?. A spreadsheet takes text that begins with +, - or = for a "
            "formula, so format the column as text and fill it again"
        )
        raise MetError.at(file, fault.position[0] + 1, problem)
    return pl.DataFrame(cells)


def _chosen_sheet(workbook: fastexcel.ExcelReader, file: object, part: str) -> fastexcel.ExcelSheet:
    """The one that is named after the part, or the only one that shows any cells."""
    names = [name for name in workbook.sheet_names if name.strip().lower() == part] or workbook.sheet_names
    sheets = (workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names)
    filled = [each for each in sheets if each.width and (each.visible == "visible" or len(names) == 1)]
    if not filled:
        raise MetError(f"{file} is empty")
    if len(filled) > 1:
        remedy = f"Call the one that is meant {part!r}, or save it alone" if part else "Keep one"
        raise MetError(f"{file} has several sheets: {examples((each.name for each in filled), 8)}. {remedy}")
    return filled[0]


def _check_packed_workbook(data: bytes, file: object) -> None:
    """The library takes memory for every cell up to the farthest that is filled, and aborts if there is none."""
    allowance = Allowance(file, len(data))
    with reporting_damage(file), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        allowance.spend(sum(each.file_size for each in archive.infolist()))
        if "word/document.xml" in names:
            raise MetError(f"{file} is a Word document. Save it as plain text")
        if "xl/workbook.xml" not in names and _OPEN_DOCUMENT not in data[:200]:
            raise MetError(f"{file} is a zip archive, and no workbook. End its name with .zip")
        for name in (name for name in names if name.startswith("xl/worksheets/") and name.endswith(".xml")):
            cells = pl.Series([archive.read(name)]).cast(pl.String, strict=False).str.extract_all(_FILLED_CELL)
            places = cells.explode().drop_nulls().str.extract_groups(r'\br="([A-Z]+)(\d+)"').struct.unnest()
            columns = max(map(_column_number, places[:, 0].unique()), default=0)
            _refuse_large(max(places[:, 1].cast(pl.Float64).top_k(1), default=0), columns, file)


def _column_number(letters: str) -> int:
    return sum(26**power * (ord(letter) - ord("A") + 1) for power, letter in enumerate(letters[:-5:-1]))


def _refuse_large(rows: float, columns: int, file: object) -> None:
    if rows * columns > limits.CELLS:
        raise MetError(
            f"{file} spans {rows:,.0f} rows and {columns:,} columns, over the limit of {limits.CELLS:,} cells"
        )


@contextmanager
def reporting_faults(file: object, kind: str, *faults: type[BaseException]) -> Iterator[None]:
    faults += (pl.exceptions.PolarsError, pl.exceptions.PanicException)
    try:
        yield
    except faults as error:
        cause = str(error).partition("\n")[0]
        raise MetError(f"{file} is damaged, has a password, or is no {kind} ({cause})") from error
