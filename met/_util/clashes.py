"""Keeping a command's outputs clear of its inputs and of each other, by whatever path or link they are named."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from met.errors import MetError


class OutputRefused(MetError):
    """A file must not be written, or cannot be, where it was asked for."""


class Clashes:
    """Inputs and outputs may come in any order. Whichever comes second is refused."""

    def __init__(self) -> None:
        self._inputs: set[Path] = set()
        self._files: dict[tuple[int, int], Path] = {}  # of the input, by identity
        self._folders: list[tuple[Path, Path, Callable[[str], bool] | None]] = []  # each real, then as it was named
        self._unsearched: list[Path] = []  # folders whose links are not yet followed
        self._outputs: dict[Path, Path] = {}  # by real path
        self._replaced: dict[tuple[int, int], Path] = {}  # the outputs that exist, by identity
        self._parents: set[Path] = set()

    def add_input(self, path: Path, only: Callable[[str], bool] | None = None) -> None:
        """A folder counts with all that is in it or may come to be, or `only` with the entries of some names."""
        if path in self._inputs or not (identity := _identity(path)):
            return
        if not only:
            self._inputs.add(path)
        if not path.is_dir():
            self._files[identity] = path
            if output := self._replaced.get(identity):
                raise _is_input(output, path)
            return
        self._folders.append((real(path), path, only))
        self._unsearched += [] if only else [path]
        for place, output in list(self._outputs.items()):
            self._refuse_in_folder(place, output)
        if self._outputs:
            self._follow_links()

    def add_output(self, path: Path) -> None:
        self._follow_links()
        place, identity = real(path), _identity(real(path))
        if place in self._outputs or place in self._parents or not self._outputs.keys().isdisjoint(place.parents):
            raise OutputRefused(f"{path} clashes with another output of this command. Give each its own place")
        if identity in self._files:
            raise _is_input(path, self._files[identity])
        self._refuse_in_folder(place, path)
        self._outputs[place] = path
        self._parents.update(place.parents)
        if identity:
            self._replaced[identity] = path

    def is_input(self, path: Path) -> bool:
        return _identity(path) in self._files

    def _refuse_in_folder(self, place: Path, output: Path) -> None:
        for folder, named, only in self._folders:
            if folder in place.parents and (only is None or only(place.relative_to(folder).parts[0])):
                raise OutputRefused(f"{output} would change this command's input, the folder {named}. Write elsewhere")

    def _follow_links(self) -> None:
        """A folder may hold many files, so it is searched only once there is an output."""
        while self._unsearched:
            for link in _links(str(self._unsearched.pop())):
                self.add_input(real(link))


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError, ValueError:  # its reader will say so
        return None
    return status.st_dev, status.st_ino


def _links(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder) if os.access(folder, os.R_OK) else ():
        if entry.name.startswith("."):  # no reader takes these
            continue
        if entry.is_symlink():
            yield entry.path
        elif entry.is_dir():
            yield from _links(entry.path)


def _is_input(output: Path, source: Path) -> OutputRefused:
    alias = "" if output == source else f"{source}, "
    return OutputRefused(f"{output} is {alias}an input of this command, so it is kept. Write elsewhere")
