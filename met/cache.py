"""The disposable cache: folders that appear whole or not at all, and hold no pickle."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from met.digest import digest
from met.version import __version__

MANIFEST = "entry.json"
_LAYOUT = 1  # raise it when any cached content changes meaning


def cache_root() -> Path:
    """MET_CACHE, or the platform's cache folder."""
    if moved := os.environ.get("MET_CACHE"):
        return Path(moved).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("met-eval")


def cached(kind: str, key: object, build: Callable[[Path], None], *, label: str, state: object = None) -> Path:
    """The folder that `build` fills for this key, built now unless it is there and whole.

    `state` describes the sources. When it changes the entry is built again, and the outdated one is removed.
    `label` tells a person what the entry is. Two processes that want one entry build it once.
    """
    slot = cache_root() / kind / digest(_LAYOUT, __version__, key)[:24]
    folder = slot / digest(state)[:24]
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    slot.mkdir(parents=True, exist_ok=True)
    with FileLock(slot.with_suffix(".lock")):
        if _is_whole(folder):
            return folder
        for outdated in slot.iterdir():
            shutil.rmtree(outdated, ignore_errors=True)
        draft = slot / f"draft-{os.urandom(6).hex()}"
        draft.mkdir()
        try:
            build(draft)
            sizes = {str(file.relative_to(draft)): file.stat().st_size for file in draft.rglob("*") if file.is_file()}
            (draft / MANIFEST).write_text(json.dumps({"label": label, "sizes": sizes}), encoding="utf-8")
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / MANIFEST).read_bytes())["sizes"]
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError, KeyError):
        return False
