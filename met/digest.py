"""Stable digests of content, for signatures and cache keys."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from met.buffers import utf8_of
from met.version import __version__

SIGNATURE_DIGITS = 10


def digest(*parts: object) -> str:
    """A hex SHA-256 of series, frames, arrays, bytes and JSON values. The same content gives the same digest."""
    state = hashlib.sha256()
    for part in parts:
        for column in part.get_columns() if isinstance(part, pl.DataFrame) else [part]:
            content = _content(column)
            state.update(b"%d:" % content.nbytes)
            state.update(content)
    return state.hexdigest()


def _content(part: object) -> memoryview:
    if isinstance(part, pl.Series):
        if part.dtype == pl.List:
            sizes = part.list.len().cast(pl.Int64).fill_null(-1)
            return memoryview(bytes.fromhex(digest(sizes, part.explode().cast(pl.String))))
        if part.dtype == pl.String:
            return memoryview(bytes.fromhex(digest(*utf8_of(part.fill_null("\x00")))))
        part = part.to_numpy()
    if isinstance(part, np.ndarray):
        return memoryview(np.ascontiguousarray(part).ravel().view(np.uint8).data)
    return memoryview(part if isinstance(part, bytes) else json.dumps(part, sort_keys=True, default=str).encode())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short(full_digest: str) -> str:
    """A digest as signatures show it."""
    return full_digest[:SIGNATURE_DIGITS]


def signature(settings: Mapping[str, object], version: str = __version__) -> str:
    """The one line that fixes a score: `key:value|key:value|met:VERSION`."""
    return "|".join(f"{key}:{value}" for key, value in {**settings, "met": version}.items())
