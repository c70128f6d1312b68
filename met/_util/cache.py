"""The disposable cache: folders that appear whole or not at all, are checked before use, and hold no pickle.

An entry is ROOT/KIND/KEY/STATE, with a manifest of its files. ROOT may hold other people's files too.
Whoever builds or removes an entry locks KEY.lock. Whoever uses one has a shared lock on its manifest.
"""

import errno
import functools
import gc
import json
import os
import re
import shutil
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from met._util.digest import checksum, digest, source_digest
from met.errors import MachineError
from met.limits import MEGABYTE

MANIFEST = "entry.json"
DOWNLOADS = "downloads"  # the one kind that met's code has no part in
_DIGITS, _CODE_DIGITS = 24, 12  # a STATE begins with digits of the code that made it
_HEX = "[0-9a-f]" * _DIGITS
_DRAFT = re.compile("draft-[0-9a-f]{12}")
_DISK_FAULTS = (None, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.ENOLCK)

_root: ContextVar[Path | None] = ContextVar("root", default=None)


class CacheError(MachineError):
    """The cache cannot be written."""


class _Held(Path):
    """An entry's folder. Neither clearing nor a newer entry removes it while this object lives."""


def cache_root() -> Path:
    """MET_CACHE, or the platform's cache folder."""
    if moved := _root.get() or os.environ.get("MET_CACHE"):
        return Path(os.path.expanduser(moved)).absolute()  # noqa: PTH111 (Path raises on an unknown user)
    import platformdirs

    return platformdirs.user_cache_path("met-eval")


@contextmanager
def cache_at(root: Path) -> Iterator[None]:
    """Use this cache within the block, as a worker must for the machine that sent its task."""
    token = _root.set(root)
    try:
        yield
    finally:
        _root.reset(token)


def cached(
    kind: str, key: object, build: Callable[[Path], None], *, label: str, state: object = None, renew: bool = False
) -> Path:
    """The folder that `build` fills for this key, built now unless it is there and sound, or if `renew` is set.

    Keep the returned object while you read the folder: it holds the entry against removal.
    `state` describes the sources. When it or met's code changes, the entry is built again and the outdated one removed.
    `label` tells a person what the entry is. Two processes that want one entry build it once.
    """
    folder = _folder(kind, key, state)
    if not renew and (found := _sound(folder)):
        return found
    from filelock import FileLock

    slot = folder.parent
    with _writing():
        slot.parent.mkdir(parents=True, exist_ok=True)
        _remove_those_of_other_code(slot.parent, _code(kind))
        with FileLock(slot.with_suffix(".lock")):
            if not renew and (found := _sound(folder)):
                return found
            slot.mkdir(exist_ok=True)
            for outdated in list(slot.iterdir()):
                with _claimed(outdated) as is_free:
                    if is_free or outdated == folder:  # renamed first, so that what a kill leaves is known for a draft
                        shutil.rmtree(outdated.rename(_new_draft(slot)), ignore_errors=True)
            return _built(folder, build, label)


def look_up(kind: str, key: object, state: object = None) -> Path | None:
    """What `cached` would return without building."""
    return _sound(_folder(kind, key, state))


@dataclass(frozen=True)
class CacheEntry:
    kind: str
    label: str
    folder: Path
    files: list[Path]  # those that met made, the manifest last
    size: int


def entries() -> list[CacheEntry]:
    """All that met has put in the cache, with what interrupted work left."""
    return [entry for folder in sorted(cache_root().glob(f"*/{_HEX}/*")) if (entry := _entry(folder))]


def remove(entry: CacheEntry) -> bool:
    """Delete the entry's own files, and the folders that this empties. False if it is being built or used."""
    from filelock import FileLock, Timeout

    slot = entry.folder.parent
    lock = slot.with_suffix(".lock")
    with _writing(), suppress(Timeout), FileLock(lock, timeout=0), _claimed(entry.folder) as is_free:
        if is_free:
            for file in entry.files:
                file.unlink(missing_ok=True)
            for folder in [*sorted(entry.folder.rglob("*"), reverse=True), entry.folder, slot]:
                with suppress(OSError):
                    folder.rmdir()
            lock.unlink(missing_ok=True)
        return is_free
    return False


def _entry(folder: Path) -> CacheEntry | None:
    if folder.is_symlink() or not re.fullmatch(f"{_HEX}|{_DRAFT.pattern}", folder.name):
        return None
    try:
        files, label = _files(folder), "unfinished"
        if not _DRAFT.fullmatch(folder.name):
            manifest = json.loads((folder / MANIFEST).read_bytes())
            label = str(manifest["label"])
            files = [*(file for file in files if str(file.relative_to(folder)) in manifest["sizes"]), folder / MANIFEST]
        return CacheEntry(folder.parent.parent.name, label, folder, files, sum(file.stat().st_size for file in files))
    except OSError, ValueError, KeyError, TypeError:  # not met's, or removed meanwhile
        return None


def _files(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.is_file()]


def _code(kind: str) -> str:
    return ("0" * _DIGITS if kind == DOWNLOADS else source_digest())[:_CODE_DIGITS]


def _folder(kind: str, key: object, state: object) -> Path:
    return cache_root() / kind / digest(key)[:_DIGITS] / (_code(kind) + digest(state))[:_DIGITS]


def _new_draft(slot: Path) -> Path:
    return slot / f"draft-{os.urandom(6).hex()}"


@functools.cache  # once is enough for a process
def _remove_those_of_other_code(of_kind: Path, code: str) -> None:
    for folder in list(of_kind.glob(f"{_HEX}/*")):
        if not folder.name.startswith(code) and (entry := _entry(folder)):
            with suppress(CacheError):  # another user's
                remove(entry)


def _built(folder: Path, build: Callable[[Path], None], label: str) -> Path:
    """All of the entry is on the disk before it gets its name."""
    draft = _new_draft(folder.parent)
    draft.mkdir()
    try:
        with _writing():  # while the draft still takes up its room
            build(draft)
        files = {str(file.relative_to(draft)): file for file in _files(draft)}
        sizes = {name: file.stat().st_size for name, file in files.items()}
        checksums = {name: checksum(file) for name, file in files.items()}
        manifest = json.dumps({"label": label, "sizes": sizes, "checksums": checksums})
        (draft / MANIFEST).write_text(manifest, encoding="utf-8")
        for path in (*draft.rglob("*"), draft) if os.name == "posix" else _files(draft):
            with _opened(path, os.O_RDONLY if path.is_dir() else os.O_RDWR) as descriptor:
                os.fsync(descriptor)
        draft.rename(folder)
        return _hold(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _sound(folder: Path) -> Path | None:
    """The entry, held, if every file is as it was written."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        held = _hold(folder)
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if all(checksum(folder / name) == manifest["checksums"][name] for name in manifest["sizes"]):
            return held
    return None


def _hold(folder: Path) -> Path:
    held: Path = _Held(folder)
    descriptor = os.open(folder / MANIFEST, os.O_RDONLY)
    weakref.finalize(held, os.close, descriptor)
    _lock(descriptor, shared=True)
    return held


def _lock(descriptor: int, *, shared: bool) -> bool:
    """A shared lock waits, and an exclusive one gives up. Windows needs none, as it removes no open file."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@contextmanager
def _claimed(folder: Path) -> Iterator[bool]:
    """Whether nobody holds the entry. If so, nobody can within the block."""
    if sys.platform == "win32" or not (folder / MANIFEST).is_file():
        yield True
        return
    with _opened(folder / MANIFEST, os.O_RDWR) as descriptor:
        if not _lock(descriptor, shared=False):
            gc.collect()  # the holder may be a collection of this process that nothing refers to any more
        yield _lock(descriptor, shared=False)


@contextmanager
def _opened(path: Path, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def _writing() -> Iterator[None]:
    """Words a failure to write the cache. Libraries report a full disk in their own ways, and often name no file."""
    root = cache_root()
    try:
        yield
    except MachineError, ChildProcessError, ConnectionError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and _is_fault_of(root, error):
            reason = error.strerror or str(error)
        elif root.is_dir() and shutil.disk_usage(root).free < MEGABYTE:
            reason = "its disk is full"
        else:
            raise
        raise CacheError(
            f"cannot write to the cache in {root}: {reason}. "
            "Set MET_CACHE to a folder that you can write to and that has room; `met cache --clear` frees some"
        ) from error


def _is_fault_of(root: Path, error: OSError) -> bool:
    if error.filename is None:
        return error.errno in _DISK_FAULTS
    place = Path(str(error.filename))
    return place.is_relative_to(root) or place in root.parents
