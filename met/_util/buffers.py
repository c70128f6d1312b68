"""Passing between string columns and arrays of their bytes, with no Python loop and few copies."""

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray


def cut_text(data: NDArray[np.uint8], offsets: NDArray[np.int64]) -> pa.Array:
    """The UTF-8 text from each offset to the next."""
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def is_text(data: NDArray[np.uint8]) -> bool:
    """Whether the bytes are UTF-8 without NUL."""
    whole = pl.Series(cut_text(data, np.array([0, len(data)], dtype=np.int64)).view(pa.large_binary()))
    try:
        whole.cast(pl.String)
    except pl.exceptions.ComputeError:
        return False
    return bool(data.min(initial=1))


def slices(data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> pl.Series:
    """The UTF-8 text of each range. Ranges must be in order, and must not overlap."""
    if not len(starts):
        return pl.Series(dtype=pl.String)
    return pl.Series(cut_text(data, np.column_stack([starts, ends]).ravel())).gather_every(2)


def utf8_of(texts: pl.Series) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The texts' bytes one after another, and the offsets that `cut_text` takes."""
    array = texts.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
    _, offsets, content = array.buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * array.offset)
    return np.frombuffer(content or b"", np.uint8)[ends[0] : ends[-1]], ends - ends[0]


def distinct_rows(rows: pl.DataFrame, column: str) -> tuple[pl.DataFrame, pl.Series]:
    """The first row with each value of the column, in order, and for every row its place among those."""
    numbers = rows[column].to_arrow().dictionary_encode(null_encoding="encode").indices
    places = pl.Series(numbers, dtype=pl.UInt32)
    is_first = np.diff(np.maximum.accumulate(places.to_numpy().astype(np.int64)), prepend=-1) > 0
    return rows.filter(is_first), places
