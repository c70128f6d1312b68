"""Writing files: each appears whole or not at all, and none that met did not write is overwritten."""

import json
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from met.digest import digest, file_digest, short
from met.errors import MetError
from met.notes import note

LEDGER = ".met-files.json"
_LOCK = ".met-files.lock"
_RUN_LOCK = ".met-run.lock"
_DRAFT = ".met-draft"
_LOCK_POLL_SECONDS = 0.005
_LONGEST_NAME = 60


class ForeignFile(MetError):
    """A file that met did not write, or that someone edited, is in the way."""


class OutputFolder:
    """A folder with a ledger of the digests of what met wrote there. A file that someone edited is theirs."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)

    def write(self, name: str, content: str | bytes) -> Path:
        with self.open(name) as file:
            file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        return self.path / name

    @contextmanager
    def open(self, name: str) -> Iterator[BinaryIO]:
        """A draft that takes the place of `name`, a relative path, when the block ends without error."""
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}{_DRAFT}")
        with self._locked():
            try:
                draft.unlink(missing_ok=True)
                with draft.open("xb") as file:
                    yield file
                self._replace(name, draft)
            except OSError as error:
                error.filename = error.filename or str(target)  # a full disk names no file
                raise
            finally:
                draft.unlink(missing_ok=True)

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """For work that writes many files which belong together. A second such work waits for the first."""
        from filelock import FileLock, Timeout

        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / _RUN_LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            note(f"waiting for another met that is writing to {self.path}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def written(self, subfolder: str) -> list[str]:
        """The names of what met wrote under the subfolder."""
        return [name for name in self._ledger() if name.startswith(f"{subfolder}/") and ".." not in name.split("/")]

    def digests(self, names: Iterable[str]) -> dict[str, str | None]:
        """Of the files as they are now; None for one that is gone."""
        return {name: file_digest(path) if (path := self.path / name).is_file() else None for name in names}

    def own(self, names: Iterable[str]) -> set[str]:
        """Those of the files that are as met wrote them."""
        ledger = self._ledger()
        return {name for name, now in self.digests(names).items() if now in ledger.get(name, [])}

    def prune(self, subfolder: str, keep: Collection[str] = ()) -> None:
        """Remove what met wrote under the subfolder, but for `keep` and for files that someone has edited."""
        with self._locked():
            ledger, outdated = self._ledger(), self.digests(set(self.written(subfolder)) - set(keep))
            drafts = list((self.path / subfolder).rglob(f".*{_DRAFT}"))
            for file in [*drafts, *(self.path / name for name, now in outdated.items() if now in ledger[name])]:
                file.unlink()
            for file in [*drafts, *(self.path / name for name in outdated)]:
                for parent in file.relative_to(self.path).parents[:-1]:
                    with suppress(OSError):
                        (self.path / parent).rmdir()
            if outdated:
                self._save({name: known for name, known in ledger.items() if name not in outdated})

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.path / _LOCK).acquire(poll_interval=_LOCK_POLL_SECONDS):
            yield

    def _replace(self, name: str, draft: Path) -> None:
        target, ledger, new = self.path / name, self._ledger(), file_digest(draft)
        old = file_digest(target) if target.exists() else new
        if old != new and old not in ledger.get(name, []):
            raise ForeignFile(f"{target} exists and is not as met wrote it, so it is kept. Move it, or write elsewhere")
        either = list(dict.fromkeys([old, new]))  # a kill now leaves either version, so the ledger names both
        if ledger.get(name) != either:
            self._save(ledger | {name: either})
        draft.replace(target)
        if old != new:
            self._save(ledger | {name: [new]})

    def _ledger(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads((self.path / LEDGER).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def _save(self, ledger: dict[str, list[str]]) -> None:
        draft = self.path / f"{LEDGER}{_DRAFT}"
        draft.write_text(json.dumps(ledger, sort_keys=True), encoding="utf-8")
        draft.replace(self.path / LEDGER)


def write_file(path: str | PathLike[str], content: str | bytes) -> Path:
    """Write one file under the rules of its folder."""
    if Path(path).is_dir():
        raise MetError(f"{path} is a folder, where a file name is needed")
    return OutputFolder(Path(path).parent).write(Path(path).name, content)


def replace_users_file(path: Path, content: bytes) -> None:
    """The file is whole at every moment. It is kept out of the folder's ledger, so no command may overwrite it."""
    draft = path.with_name(f".{path.name}{_DRAFT}")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise MetError(f"{path} could not be changed, and is as it was: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def file_name(name: str) -> str:
    """A safe file name for a system, model or collection. Different names stay different."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "-", name).strip(".-")[:_LONGEST_NAME]
    return safe if safe == name else f"{safe}-{short(digest(name))[:6]}".lstrip("-")
