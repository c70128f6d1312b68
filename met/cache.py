"""The disposable cache: folders that appear whole or not at all, and hold no pickle.

An entry is ROOT/KIND/KEY/STATE, with a manifest of its files. ROOT may hold other people's files too.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from met.digest import digest
from met.version import __version__

MANIFEST = "entry.json"
_LAYOUT = 2  # raise it when any cached content changes meaning
_DIGITS = 24
_HEX = "[0-9a-f]" * _DIGITS
_DRAFT = re.compile("draft-[0-9a-f]{12}")

_root: ContextVar[Path | None] = ContextVar("root", default=None)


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
    """The folder that `build` fills for this key, built now unless it is there and whole, or if `renew` is set.

    `state` describes the sources. When it changes the entry is built again, and the outdated one is removed.
    `label` tells a person what the entry is. Two processes that want one entry build it once.
    """
    folder = _folder(kind, key, state)
    if not renew and _is_whole(folder):
        return folder
    from filelock import FileLock

    slot = folder.parent
    slot.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(slot.with_suffix(".lock")):
        if not renew and _is_whole(folder):
            return folder
        slot.mkdir(exist_ok=True)
        for outdated in list(slot.iterdir()):  # renamed first, so that what a kill leaves is known for a draft
            shutil.rmtree(outdated.rename(_new_draft(slot)), ignore_errors=True)
        draft = _new_draft(slot)
        draft.mkdir()
        try:
            build(draft)
            sizes = {str(file.relative_to(draft)): file.stat().st_size for file in draft.rglob("*") if file.is_file()}
            (draft / MANIFEST).write_text(json.dumps({"label": label, "sizes": sizes}), encoding="utf-8")
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def look_up(kind: str, key: object, state: object = None) -> Path | None:
    """What `cached` would return without building."""
    folder = _folder(kind, key, state)
    return folder if _is_whole(folder) else None


@dataclass(frozen=True)
class Entry:
    kind: str
    label: str
    folder: Path
    files: list[Path]  # those that met made, the manifest last
    size: int


def entries() -> list[Entry]:
    """All that met has put in the cache, with what interrupted work left."""
    found = []
    for folder in sorted(cache_root().glob(f"*/{_HEX}/*")):
        with suppress(OSError, ValueError, KeyError, TypeError):  # not met's, or removed meanwhile
            if not folder.is_symlink() and re.fullmatch(f"{_HEX}|{_DRAFT.pattern}", folder.name):
                found.append(_entry(folder))
    return found


def remove(entry: Entry) -> bool:
    """Delete the entry's own files, and the folders that this empties. False if another process is building it."""
    from filelock import FileLock, Timeout

    slot = entry.folder.parent
    lock = slot.with_suffix(".lock")
    try:
        with FileLock(lock, timeout=0):
            for file in entry.files:
                file.unlink(missing_ok=True)
            for folder in [*sorted(entry.folder.rglob("*"), reverse=True), entry.folder, slot]:
                with suppress(OSError):
                    folder.rmdir()
            lock.unlink(missing_ok=True)
    except Timeout:
        return False
    return True


def _entry(folder: Path) -> Entry:
    files = [file for file in folder.rglob("*") if file.is_file()]
    label = "unfinished"
    if not _DRAFT.fullmatch(folder.name):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        label = str(manifest["label"])
        files = [*(file for file in files if str(file.relative_to(folder)) in manifest["sizes"]), folder / MANIFEST]
    return Entry(folder.parent.parent.name, label, folder, files, sum(file.stat().st_size for file in files))


def _folder(kind: str, key: object, state: object) -> Path:
    return cache_root() / kind / digest(_LAYOUT, __version__, key)[:_DIGITS] / digest(state)[:_DIGITS]


def _new_draft(slot: Path) -> Path:
    return slot / f"draft-{os.urandom(6).hex()}"


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / MANIFEST).read_bytes())["sizes"]
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError, KeyError):
        return False
