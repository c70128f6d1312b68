"""Documents as rows of Parquet, read a slice at a time. Columns are chosen as JSON's keys are, from the first rows."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import polars as pl
import pyarrow as pa

from met import limits
from met.errors import MetError, quote
from met.io.archives import Allowance
from met.io.binary_tables import TEXT_TYPES, bytes_of, reporting_faults
from met.io.columns import Named, heading_key, meanings
from met.io.ir.document_fields import column_of
from met.io.ir.document_formats import HEADINGS, READING_ORDER, SCHEMA, Chunk, settle_text
from met.io.ir.json_documents import document_records
from met.io.json_lines import RECORDS_SAMPLED, key_like, nested_names

_SLICE_BYTES = 32 * limits.MEGABYTE
_SLICE_ROWS = 200_000


def parquet_chunks(name: str, file: Path | bytes, size: int, named: Named, fields: Sequence[str]) -> Iterator[Chunk]:
    """`size` is what the file takes on disk. In each chunk's rows, the text is a list of its parts."""
    with (
        reporting_faults(name, "Parquet file", pa.ArrowException, OSError, UnicodeError),
        BytesIO(file) if isinstance(file, bytes) else file.open("rb") as stream,
    ):
        slices, allowance = list(_slices(stream, Allowance(name, size))), Allowance(name, size)
        if not slices:
            return
        table = pl.scan_parquet(stream)
        schema, names = table.collect_schema(), [*fields, *(each for given in named.values() for each in given)]
        paths = {each: each.split(".") for each in names if "." in each and each not in schema}
        roots = {each: root for each, path in paths.items() if (root := key_like(path[0], schema))}
        nested = ((each, _text(pl.col(root), schema[root], paths[each][1:])) for each, root in roots.items())
        lifted = {each: text for each, text in nested if text is not None}

        wanted = {*meanings(HEADINGS), *map(heading_key, [*names, *roots.values()])}
        useful = [key for key, dtype in schema.items() if heading_key(key) in wanted or _holds_text(dtype)]
        sample, _ = _measured(table.select(pl.selectors.by_name(useful)).head(RECORDS_SAMPLED), Allowance(name, size))
        keys = _keys(sample.with_columns(pl.col(pl.Binary).cast(pl.String), **lifted), name, named, fields)
        columns = nested_names(sample.to_dicts())
        used = dict.fromkeys(key for own in keys.values() for key in own)
        table = table.select(pl.selectors.by_name({roots[key] if key in lifted else key for key in used}))
        texts = {key: lifted[key] if key in lifted else _text(pl.col(key), schema[key]) for key in used}
        for key in (key for key in used if texts[key] is None):
            raise MetError(f"{name}: the column {quote(key)} has keys of its own. With --column, name one within it")
        for first, count in slices:
            stored, stored_bytes = _measured(table.slice(first, count), allowance)
            step = max(1, count * _SLICE_BYTES // (stored_bytes + 1))
            for at in range(0, count, step):
                rows = _by_role(stored.slice(at, step).select(**texts), keys, named, fields)
                yield Chunk(name, "parquet", first + at + 1, b"", rows=rows, columns=columns)


def parse_parquet(chunks: Sequence[Chunk], _named: Named, fields: Sequence[str], parting: str) -> pl.DataFrame:
    """A row's number stands for its line."""
    frames = (
        chunk.rows.with_row_index("line", chunk.first_line).with_columns(file=pl.lit(chunk.file))
        for chunk in chunks
        if chunk.rows is not None
    )
    documents = pl.concat(frames).with_columns(pl.col(pl.List(pl.String)).list.join(parting))
    return documents.select(*SCHEMA, *map(column_of, fields)).cast(pl.Schema(SCHEMA))


def _slices(stream: IO[bytes], allowance: Allowance) -> Iterator[tuple[int, int]]:
    """The first row and length of each: whole row groups, or parts of a large one. polars does not show their sizes."""
    from pyarrow.parquet import read_metadata

    footer, first, count, size = read_metadata(stream), 0, 0, 0
    for group in map(footer.row_group, range(footer.num_row_groups)):
        columns = list(map(group.column, range(group.num_columns)))
        own = sum(each.total_uncompressed_size for each in columns)
        allowance.spend(max(own, *(each.num_values for each in columns)))
        parts = max(own // _SLICE_BYTES, group.num_rows // _SLICE_ROWS) + 1
        for part in range(parts):
            count, size = count + (group.num_rows + part) // parts, size + own // parts
            if count and (2 * size >= _SLICE_BYTES or 2 * count >= _SLICE_ROWS):
                yield first, count
                first, count, size = first + count, 0, 0
    if count:
        yield first, count
    stream.seek(0)


def _measured(query: pl.LazyFrame, allowance: Allowance) -> tuple[pl.DataFrame, int]:
    """The rows and their bytes. A value that is stored once may fill any number of rows, and is not yet copied."""
    rows = query.collect()
    allowance.spend(size := sum(map(bytes_of, rows)))
    return rows, size


def _holds_text(dtype: Any) -> bool:
    if isinstance(dtype, pl.Struct):
        return any(_holds_text(field.dtype) for field in dtype.fields)
    return _holds_text(dtype.inner) if isinstance(dtype, pl.List | pl.Array) else isinstance(dtype, TEXT_TYPES)


def _text(cells: pl.Expr, dtype: Any, path: Sequence[str] = ()) -> pl.Expr | None:
    """The text at the path, through any lists. None if there is no such text."""
    if isinstance(dtype, pl.List | pl.Array):
        items = _text(pl.element(), dtype.inner, path)
        return None if items is None else cells.cast(pl.List(dtype.inner)).list.eval(items).list.join("\n")
    if isinstance(dtype, pl.Struct):
        key = key_like(path[0], dtype.to_schema()) if path else None
        return None if key is None else _text(cells.struct.field(key), dtype.to_schema()[key], path[1:])
    return None if path else cells.cast(pl.String)


def _keys(sample: pl.DataFrame, name: str, named: Named, fields: Sequence[str]) -> dict[str, list[str]]:
    """The columns of each role and field."""
    records = document_records(named, fields)
    list(records.of(enumerate(sample.iter_rows(named=True), 1), name))
    for columns in () if fields else records.columns():
        settle_text(columns)
    return records.keys()


def _by_role(rows: pl.DataFrame, keys: dict[str, list[str]], named: Named, fields: Sequence[str]) -> pl.DataFrame:
    def parts(role: str) -> list[pl.Expr]:
        """Columns that the user named are joined. Of others, the first that is filled is used."""
        filled: list[pl.Expr] = [pl.when(pl.col(key) != "").then(key) for key in keys.get(role, ())]
        return filled if role in named or not filled else [pl.coalesce(filled)]

    absent = [pl.lit(None, pl.String)]
    docno = pl.concat_str(parts("docno"), separator="\n", ignore_nulls=True).str.strip_chars()
    text = [] if fields else [part for role in READING_ORDER for part in parts(role)]
    own = {column_of(field): parts(column_of(field)) or parts(heading_key(field)) for field in fields}
    return rows.select(
        docno=docno,
        text=pl.concat_list(text or absent),
        **{column: pl.concat_list(each) if each else absent[0] for column, each in own.items()},
    )
