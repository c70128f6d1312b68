"""The fast path for a table as a program writes it: tabs, as many on each line, and nothing to trim or unquote."""

import numpy as np
import polars as pl

from met import limits
from met.buffers import slices

# Bytes that begin, in UTF-8, some white space, the byte-order mark or the content of a blank row.
_UNSAFE_FIRST = np.isin(np.arange(256), [*range(0x21), *b",;|", 0xC2, 0xE1, 0xE2, 0xE3, 0xEF])
_SPACE_OF_THREE = np.isin(np.arange(256), [0xE1, 0xE2, 0xE3])


def plain_columns(data: bytes, count: int) -> list[pl.Series] | None:
    """The columns as views of the bytes, or None if the table is not that plain."""
    if not data.endswith(b"\n") or b'"' in data:
        return None
    text = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(text <= ord("\n"))
    if len(ends) % count or not (text[ends].reshape(-1, count) == [*b"\t" * (count - 1), ord("\n")]).all():
        return None
    starts = np.append(0, ends[:-1] + 1)
    padded = _UNSAFE_FIRST[text[starts]].any() or (text[ends - 1] <= ord(" ")).any()
    padded = padded or (text[ends - 2] == 0xC2).any() or _SPACE_OF_THREE[text[ends - 3]].any()
    if padded or (ends - starts).max() * count > limits.RECORD_BYTES:
        return None
    cells = slices(text, starts, ends)
    return [cells.gather_every(count, column) for column in range(count)]
