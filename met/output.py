"""Writing files: each appears whole or not at all, and none that met did not write is overwritten."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from met.digest import digest, short
from met.errors import MetError

LEDGER = ".met-files.json"
_LOCK = ".met-files.lock"
_LONGEST_NAME = 60


class OutputFolder:
    """A folder with a ledger of the digests of what met wrote there. A file that someone edited is theirs."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)

    def write(self, name: str, content: str | bytes) -> Path:
        with self.open(name) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return self.path / name

    @contextmanager
    def open(self, name: str) -> Iterator[BinaryIO]:
        """A draft that takes the place of `name`, a relative path, when the block ends without error."""
        from filelock import FileLock

        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.met-draft")
        with FileLock(self.path / _LOCK):
            try:
                draft.unlink(missing_ok=True)
                with draft.open("xb") as file:
                    yield file
                self._replace(name, draft)
            finally:
                draft.unlink(missing_ok=True)

    def _replace(self, name: str, draft: Path) -> None:
        target, ledger, new = self.path / name, self._ledger(), _file_digest(draft)
        old = _file_digest(target) if target.exists() else new
        if old != new and old not in ledger.get(name, []):
            raise MetError(f"{target} exists and is not as met wrote it, so it is kept. Move it, or write elsewhere")
        self._save(ledger | {name: [old, new]})  # a kill now leaves either version, so the ledger names both
        draft.replace(target)
        self._save(ledger | {name: [new]})

    def _ledger(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads((self.path / LEDGER).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def _save(self, ledger: dict[str, list[str]]) -> None:
        draft = self.path / f"{LEDGER}.met-draft"
        draft.write_text(json.dumps(ledger, sort_keys=True, indent=0), encoding="utf-8")
        draft.replace(self.path / LEDGER)


def write_file(path: str | PathLike[str], content: str | bytes) -> Path:
    """Write one file under the rules of its folder."""
    return OutputFolder(Path(path).parent).write(Path(path).name, content)


def file_name(name: str) -> str:
    """A safe file name for a system, model or collection. Different names stay different."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "-", name).strip(".-")[:_LONGEST_NAME]
    return safe if safe == name else f"{safe}-{short(digest(name))[:6]}".lstrip("-")


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
