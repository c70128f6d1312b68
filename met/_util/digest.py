"""Stable digests of content, for signatures and cache keys."""

import functools
import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import xxhash

from met._util.buffers import utf8_of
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


@dataclass(frozen=True)
class Recipe:
    """All that fixes an output. met's own code is no part of it: the cache sees to that."""

    settings: object
    files: Sequence[Path] = ()
    libraries: Sequence[str] = ()

    def fingerprint(self, digest_of: Callable[[Path], str] = file_digest) -> str | None:
        """None if a file is a pipe, or missing."""
        from importlib.metadata import version

        if not all(file.is_file() for file in self.files):
            return None
        return digest(self.settings, list(map(version, self.libraries)), list(map(digest_of, self.files)))


def checksum(path: Path) -> str:
    """Quick, and enough to show damage. A file is read once, unless it changes."""
    status = path.stat()
    return _checksum(str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@functools.cache
def _checksum(path: str, *_stamp: int) -> str:
    with Path(path).open("rb", buffering=0) as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def _source(folder: str) -> Iterator[bytes]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith((".", "__pycache__")):
            yield os.fsencode(entry.name)
            yield from _source(entry.path) if entry.is_dir() else [Path(entry).read_bytes()]


def _source_now() -> str:
    return xxhash.xxh3_128_hexdigest(b"\0".join(_source(str(Path(__file__).parent.parent))))


_SOURCE_AT_IMPORT = _source_now()


@functools.cache
def source_digest() -> str:
    """Of met's own code and data files. A process that outlives an edit runs some of both versions."""
    now = _source_now()
    return now if now == _SOURCE_AT_IMPORT else digest(_SOURCE_AT_IMPORT, now)


def short(full_digest: str) -> str:
    """A digest as signatures show it."""
    return full_digest[:SIGNATURE_DIGITS]


def signature(settings: Mapping[str, object], version: str = __version__) -> str:
    """The one line that fixes a score: `key:value|key:value|met:VERSION`."""
    return "|".join(f"{key}:{value}" for key, value in {**settings, "met": version}.items())
