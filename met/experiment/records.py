"""What a rerun need not repeat. Records lie in the cache, so losing them costs time and changes no result."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from met._util.cache import cached, look_up
from met._util.digest import digest, file_digest
from met._util.output import OutputFolder
from met.io.archives import File, files_under

_KIND, _VALUE, _FILES = "campaigns", "value.json", "files.json"
_SETTLED_NANOSECONDS = 2 * 10**9  # within a file system's coarsest tick, an edit could leave the times as they are


@dataclass(frozen=True)
class Record:
    """One piece of finished work. It holds while `inputs` are the same and the files that it wrote are untouched."""

    out: Path
    name: tuple[str, ...]
    inputs: object = None

    def recall(self) -> tuple[bytes, dict[str, pl.DataFrame]] | None:
        folder = look_up(_KIND, [self.out, self.name], self.inputs)
        if folder is None:
            return None
        try:
            files = json.loads((folder / _FILES).read_bytes())
            if OutputFolder(self.out).digests(files) != files:
                return None
            frames = {file.stem: pl.read_ipc(file.read_bytes()) for file in folder.glob("*.arrow")}
            return (folder / _VALUE).read_bytes(), frames
        except FileNotFoundError, ValueError:  # cleared meanwhile, or damaged
            return None

    def remember(
        self, value: bytes, files: Sequence[str] = (), frames: Mapping[str, pl.DataFrame] | None = None
    ) -> None:
        def build(folder: Path) -> None:
            (folder / _VALUE).write_bytes(value)
            (folder / _FILES).write_text(json.dumps(OutputFolder(self.out).digests(files)), encoding="utf-8")
            for name, frame in (frames or {}).items():
                frame.write_ipc(folder / f"{name}.arrow", compression="lz4", compat_level=pl.CompatLevel.oldest())

        label = f"finished work for {self.out}"
        cached(_KIND, [self.out, self.name], build, label=label, state=self.inputs, renew=True)


class FileDigests:
    """Known by a file's path, size and times, so that a rerun need not read every submission."""

    def __init__(self, out: Path | None) -> None:
        self._record = out and Record(out, ("digests",))
        found = self._record.recall() if self._record else None
        self._earlier: dict[str, Any] = json.loads(found[0]) if found else {}
        self._current: dict[str, Any] = {}

    def __call__(self, path: Path) -> str:
        [file] = files_under(path)
        return self.known(file, _digest)

    def known[Value](self, file: File, find: Callable[[File], Value]) -> Value:
        """What `find` says of the file, which must be a JSON value."""
        key = digest(repr(file), find.__name__)
        value: Value = self._current.get(key) or self._earlier.get(key) or find(file)
        if time.time_ns() - max(file.stamp) > _SETTLED_NANOSECONDS:
            self._current[key] = value
        return value

    def remember(self) -> None:
        if self._record and self._current != self._earlier:
            self._record.remember(json.dumps(self._current).encode())


def _digest(file: File) -> str:
    return file_digest(Path(file.path))
