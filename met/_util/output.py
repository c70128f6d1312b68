"""Writing files. A command's files appear together or not at all, and never in place of its input or another's file.

A command runs within `guarded`. Readers tell `reads` what they read, and the command claims its outputs before it
starts its work. What it writes stays a hidden draft until it ends well.
"""

import glob
import json
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from met._util.clashes import Clashes, OutputRefused, real
from met._util.digest import digest, file_digest, short
from met._util.progress import status

LEDGER = ".met-files.json"
_LOCK = ".met-files.lock"
_RUN_LOCK = ".met-run.lock"
_DRAFT = ".met-draft"
_LOCK_POLL_SECONDS = 0.005
_LONGEST_NAME = 60


@dataclass(frozen=True)
class _Claim:
    """A file that may be replaced, as it was then."""

    stamp: tuple[int, ...] | None
    digest: str | None


@dataclass
class _Guard:
    """What one command reads and means to write."""

    clashes: Clashes = field(default_factory=Clashes)
    claims: dict[Path, _Claim] = field(default_factory=dict)  # by real path


@dataclass
class Drafts:
    """Files that take their places together."""

    # By real folder and name. None removes a file.
    files: dict[Path, dict[str, Path | None]] = field(default_factory=dict)
    users_files: dict[Path, Path] = field(default_factory=dict)  # these stay out of any ledger
    made: list[Path] = field(default_factory=list)  # the drafts, and the folders and locks that they needed


_guard: ContextVar[_Guard | None] = ContextVar("guard", default=None)
_drafts: ContextVar[Drafts | None] = ContextVar("drafts", default=None)


@contextmanager
def guarded() -> Iterator[Drafts]:
    """What is written within the block appears when it ends without error. An inner block is part of the outer one."""
    if drafts := _drafts.get():
        yield drafts
        return
    drafts = Drafts()
    with _set(_guard, _guard.get() or _Guard()), _set(_drafts, drafts), _undoing(drafts.made):
        yield drafts
        _put_in_place(drafts)


def reads(path: Path, only: Callable[[str], bool] | None = None) -> None:
    """Keep the command's outputs off this file, and out of this folder or `only` off some names in it."""
    if guard := _guard.get():
        guard.clashes.add_input(path, only)


class OutputFolder:
    """A folder with a ledger of the digests of what met wrote there. A file that someone edited is theirs."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises on an unknown user)

    def claim(self, *names: str) -> None:
        """Refuse now what could not be written later."""
        guard, ledger = _guard.get() or _Guard(), self._ledger()
        for name in names:
            guard.clashes.add_output(self.path / name)
            guard.claims[real(self.path / name)] = self._replaceable(name, ledger)

    def claim_matching(self, subfolder: str, pattern: str) -> None:
        """For files whose names only the work will tell: claim those there are that fit a regular expression."""
        _check_folder(self.path / subfolder)
        names = sorted(file.name for file in (self.path / subfolder).glob("*") if re.fullmatch(pattern, file.name))
        self.claim(*(f"{subfolder}/{name}" for name in names))

    def write(self, name: str, content: str | bytes) -> Path:
        with self.open(name) as file:
            file.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        return self.path / name

    @contextmanager
    def open(self, name: str) -> Iterator[BinaryIO]:
        """A draft of `name`, which is a relative path."""
        with guarded() as drafts:
            self._claim_once(name)
            with _new_draft(self.path / name, drafts.made) as file:
                yield file
            files = drafts.files.setdefault(real(self.path), {})
            if earlier := files.get(name):
                earlier.unlink()
            files[name] = Path(file.name)

    def make(self) -> None:
        """Make the folder, which may stay empty."""
        _check_folder(self.path)
        with guarded() as drafts:
            _make_folder(self.path, drafts.made)

    def discard(self, *names: str) -> None:
        """Remove those of the files that are as met wrote them, when the others are written."""
        with guarded() as drafts:
            for name in self.own(names):
                self._claim_once(name)
                drafts.files.setdefault(real(self.path), {})[name] = None

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """For long work that a rerun resumes: each file appears once it is whole. A second such work waits."""
        from filelock import FileLock, Timeout

        _check_folder(self.path)
        made: list[Path] = []
        lock = FileLock(self.path / _RUN_LOCK)
        with ExitStack() as stack:
            stack.callback(lock.release)
            stack.enter_context(_undoing(made))
            _make_folder(self.path, made)
            is_new = not (self.path / _RUN_LOCK).exists()
            try:
                lock.acquire(blocking=False)
            except Timeout:
                status(f"waiting for another met that is writing to {self.path}")
                lock.acquire()
            if is_new:
                made.append(self.path / _RUN_LOCK)
            with _set(_drafts, None):
                yield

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
        """Remove what met wrote under the subfolder, but for `keep`, the command's inputs and edited files."""
        clashes = (_guard.get() or _Guard()).clashes
        with self._locked():
            outdated = set(self.written(subfolder)) - set(keep)
            outdated = {name for name in outdated if not clashes.is_input(self.path / name)}
            drafts = list((self.path / subfolder).rglob(f".*{_DRAFT}"))
            for file in [*drafts, *(self.path / name for name in self.own(outdated))]:
                file.unlink()
            for file in [*drafts, *(self.path / name for name in outdated)]:
                for parent in file.relative_to(self.path).parents[:-1]:
                    with suppress(OSError):
                        (self.path / parent).rmdir()
            if outdated:
                self._save({name: known for name, known in self._ledger().items() if name not in outdated})

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.path / _LOCK).acquire(poll_interval=_LOCK_POLL_SECONDS):
            yield

    def _replaceable(self, name: str, ledger: dict[str, list[str]]) -> _Claim:
        target = self.path / name
        _check_folder(target.parent)
        if real(target).is_dir():
            raise OutputRefused(f"{target} is a folder, where a file name is needed")
        if target.name in (LEDGER, _LOCK, _RUN_LOCK):
            raise OutputRefused(f"{target} has a name that met keeps for itself. Write elsewhere")
        claim = _Claim(_stamp(target), file_digest(real(target)) if real(target).is_file() else None)
        if claim.stamp and claim.digest not in ledger.get(name, []):
            problem = "exists and is not as met wrote it, so it is kept. Move it, or write elsewhere"
            raise OutputRefused(f"{target} {problem}")
        return claim

    def _old_digests(self, names: Iterable[str]) -> dict[str, str | None]:
        """A file that has changed since it was claimed is checked again."""
        ledger, found = self._ledger(), {}
        for name in names:
            claim = _claims().get(real(self.path / name))
            is_current = claim and claim.stamp == _stamp(self.path / name)
            found[name] = (claim if claim and is_current else self._replaceable(name, ledger)).digest
        return found

    def _claim_once(self, name: str) -> None:
        if real(self.path / name) not in _claims():
            self.claim(name)

    def _ledger(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads((real(self.path) / LEDGER).read_bytes()))
        except FileNotFoundError, NotADirectoryError, ValueError, TypeError:
            return {}

    def _save(self, ledger: dict[str, list[str]]) -> None:
        draft = self.path / f"{LEDGER}{_DRAFT}"
        with _undoing([draft]):
            draft.write_text(json.dumps(ledger, sort_keys=True), encoding="utf-8")
            draft.replace(self.path / LEDGER)

    def _record(self, digests: dict[str, list[str | None]]) -> None:
        ledger = self._ledger()
        changed = ledger | {name: list(dict.fromkeys(filter(None, each))) for name, each in digests.items()}
        if changed != ledger:
            self._save({name: known for name, known in changed.items() if known})


def _put_in_place(drafts: Drafts) -> None:
    """Nothing is touched until all is checked. The old files go first, so that not even a kill mixes two sets."""
    sets = [(OutputFolder(folder), files) for folder, files in sorted(drafts.files.items())]
    for folder, files in sets:
        folder._old_digests(files)  # before a lock file is made
        if not (folder.path / _LOCK).exists():
            drafts.made.append(folder.path / _LOCK)
    news = [{name: file_digest(draft) if draft else None for name, draft in files.items()} for _, files in sets]
    with ExitStack() as locks:
        for folder, _ in sets:
            locks.enter_context(folder._locked())
        olds = [folder._old_digests(files) for folder, files in sets]
        for (folder, files), old, new in zip(sets, olds, news, strict=True):
            folder._record({name: [old[name], new[name]] for name in files})  # a kill may leave either version
        for (folder, files), new in zip(sets, news, strict=True):
            for name, draft in files.items():
                if draft is None or len(files) > 1:
                    (folder.path / name).unlink(missing_ok=True)
            for name, draft in files.items():
                if draft:
                    draft.replace(folder.path / name)
            folder._record({name: [new[name]] for name in files})
    for path, draft in drafts.users_files.items():
        draft.replace(path)


def claim_file(path: str | PathLike[str] | None) -> None:
    """Refuse now what could not be written later. None stands for an output that was not asked for."""
    if path is not None:
        OutputFolder(Path(path).parent).claim(Path(path).name)


def write_file(path: str | PathLike[str], content: str | bytes) -> Path:
    """Write one file under the rules of its folder."""
    return OutputFolder(Path(path).parent).write(Path(path).name, content)


def replace_users_file(path: Path, content: bytes) -> None:
    """The file is whole at every moment. It is kept out of the folder's ledger, so no command may overwrite it."""
    try:
        with guarded() as drafts, _new_draft(path, drafts.made) as file:
            shutil.copymode(path, file.name)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            drafts.users_files[path] = Path(file.name)
    except OSError as error:
        raise OutputRefused(f"{path} could not be changed, and is as it was: {error.strerror}") from error


def file_name(name: str) -> str:
    """A safe file name for a system, model or collection. Different names stay different."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "-", name).strip(".-")[:_LONGEST_NAME]
    return safe if safe == name else f"{safe}-{short(digest(name))[:6]}".lstrip("-")


@contextmanager
def _new_draft(target: Path, made: list[Path]) -> Iterator[BinaryIO]:
    """It has its process's id in its name, by which one that a kill left is known."""
    import psutil

    _make_folder(target.parent, made)
    for other in target.parent.glob(f".{glob.escape(target.name)}.*{_DRAFT}"):
        process = re.search(rf"\.(\d+)-\w+{_DRAFT}$", other.name)
        if process and not psutil.pid_exists(int(process[1])):
            other.unlink(missing_ok=True)
    draft = real(target.parent) / f".{target.name}.{os.getpid()}-{os.urandom(3).hex()}{_DRAFT}"
    made.append(draft)
    try:
        with draft.open("xb") as file:
            yield file
    except OSError as error:
        if error.filename in (None, str(draft)):  # a full disk names no file
            error.filename = str(target)
        raise


def _check_folder(folder: Path) -> None:
    """That it can be written to, or made."""
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not nearest.is_dir():
        raise OutputRefused(f"{nearest} is a file, where a folder is needed")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise OutputRefused(f"{nearest} is a folder that you cannot write to")


def _make_folder(folder: Path, made: list[Path]) -> None:
    made += [place for place in (*reversed(folder.parents), folder) if not real(place).exists()]
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _undoing(made: list[Path]) -> Iterator[None]:
    """If the block fails, remove these files, and those of these folders that are empty."""
    try:
        yield
    except BaseException:
        for path in reversed(made):
            with suppress(OSError):
                (path.rmdir if path.is_dir() else path.unlink)()
        raise


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = (real(path.parent) / path.name).lstat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _claims() -> dict[Path, _Claim]:
    return (_guard.get() or _Guard()).claims


@contextmanager
def _set[Value](variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
