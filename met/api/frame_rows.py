"""Rows for a table of millions, which stay in a polars frame until someone reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from met.report.tables import Row


@dataclass(frozen=True)
class FrameRows(Sequence[Row]):
    frame: pl.DataFrame

    def __len__(self) -> int:
        return self.frame.height

    def __getitem__(self, at: Any) -> Any:
        return self.frame[at].to_dicts() if isinstance(at, slice) else self.frame.row(at, named=True)

    def __iter__(self) -> Iterator[Row]:
        return self.frame.iter_rows(named=True)


def as_lines(rows: Sequence[Row]) -> str:
    """The rows as a plain data file: tabs between cells, and no header or quoting."""
    frame = rows.frame if isinstance(rows, FrameRows) else pl.DataFrame(rows)
    return frame.write_csv(separator="\t", include_header=False, quote_style="never")
