"""Running text repeats itself, so readers take each distinct line or unit apart only once."""

import numpy as np
import polars as pl


def distinct_rows(rows: pl.DataFrame, column: str) -> tuple[pl.DataFrame, pl.Series]:
    """The first row with each value of the column, in order, and for every row its place among those."""
    numbers = rows[column].to_arrow().dictionary_encode(null_encoding="encode").indices
    places = pl.Series(numbers, dtype=pl.UInt32)
    is_first = np.diff(np.maximum.accumulate(places.to_numpy().astype(np.int64)), prepend=-1) > 0
    return rows.filter(is_first), places
