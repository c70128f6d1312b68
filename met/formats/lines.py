"""Text as numbered lines."""

import polars as pl

from met import limits
from met.errors import MetError
from met.formats.source import Source


def read_lines(source: Source) -> pl.DataFrame:
    """Every line of the file, blank ones included: `line` (from 1) and `text`."""
    return split_lines(source.data(), source)


def split_lines(data: bytes, file: object, first_line: int = 1) -> pl.DataFrame:
    """Like `read_lines`, for UTF-8 with LF line ends. A byte-order mark may begin any line, as after `cat`."""
    lines = pl.read_lines(data, name="text", row_index_name="line", row_index_offset=first_line) if data else None
    if lines is None:
        return pl.DataFrame(schema={"line": pl.UInt32, "text": pl.String})
    refuse(
        lines.filter(pl.col("text").str.len_bytes() > limits.RECORD_BYTES),
        file,
        f"the line is over the limit of {limits.megabytes(limits.RECORD_BYTES)}",
    )
    return lines.with_columns(pl.col("text").str.strip_prefix("\ufeff"))


def refuse(rows: pl.DataFrame, file: object, problem: str) -> None:
    """Raise the problem at the first of these rows, if there is any. They need a `line` column."""
    if rows.height:
        more = f" ({rows.height - 1:,} more like it)" if rows.height > 1 else ""
        raise MetError.at(file, rows["line"][0], problem + more)
