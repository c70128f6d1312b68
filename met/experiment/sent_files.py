"""The files that people sent, on disk or within archives: listing them, and reading one. Nothing is unpacked."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from met._util.digest import Recipe
from met.analysers.analyser import Analyser
from met.analysers.external.files import FileAnalyser
from met.analysers.systems import Loader
from met.errors import MetError
from met.experiment.records import FileDigests
from met.io.archives import File, Member, files_under, is_archive, members
from met.io.rule_files import is_rule_file
from met.io.source import Encodings, Source
from met.results import Row

_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini", re.IGNORECASE)
_UNREAD_ARCHIVES = (".rar", ".7z")


@dataclass(frozen=True)
class SentFile:
    root: Path  # where its pattern starts
    on_disk: str  # under the root: its own path, or its archive's
    holder: File | None = None  # that file, as it was when it was found
    inside: str = ""  # its path within the archive
    sha256: str | None = None
    is_rules: bool = False  # known only within an archive
    problem: str | None = None  # why the file on disk cannot be read, to follow its name

    @property
    def name(self) -> str:
        """As people are told it, such as `team.zip/hi.tsv`."""
        name = f"{self.on_disk}/{self.inside}" if self.inside else self.on_disk
        return name.encode(errors="backslashreplace").decode()

    @property
    def path(self) -> Path:
        return self.root / self.name

    def with_digest(self, digests: FileDigests) -> SentFile:
        with suppress(OSError):  # reading the file will say what is wrong
            if self.holder and not self.sha256:
                return replace(self, sha256=digests(Path(self.holder.path)))
        return self

    def source(self, encodings: Encodings) -> Source:
        on_disk = Source.of(self.root / self.on_disk, "systems", encodings)
        return _Sent(self.path, on_disk.encoding, file=self)

    def analyser(self, loader: Loader) -> Analyser:
        """It is only ever read, whatever its name."""
        if self.problem:
            raise MetError(f"{self.path} {self.problem}")
        source, holder = self.source(loader.encodings), self.root / self.on_disk
        if self.is_rules or is_rule_file(source):
            return replace(replace(loader, follows_files=False).rule_stemmer(source, {}), file=holder)
        return _SentAnalyser(source, holder=holder)


@dataclass(frozen=True, kw_only=True)
class _Sent(Source):
    file: SentFile

    def _read(self) -> bytes:
        """Never other bytes than those whose digest the results will give."""
        holder = self.file.holder
        assert holder
        if self.file.inside:
            own = (each for each in members(holder) if _inside(each, holder) == self.file.inside)
            content = next((self._whole(each.blocks) for each in own), b"")
        else:
            content = Source(Path(holder.path))._read()
        if files_under(Path(holder.path)) != [holder]:
            raise MetError(f"{self} changed while it was scored. Run again")
        return content


@dataclass(frozen=True, kw_only=True)
class _SentAnalyser(FileAnalyser):
    holder: Path

    @property
    def recipe(self) -> Recipe | None:
        recipe = super().recipe
        return recipe and replace(recipe, files=[self.holder])


def sent_files(root: Path, ignored: Collection[Path], digests: FileDigests) -> Iterator[SentFile]:
    """All at any depth, but for hidden ones and those that are or lie in one of the `ignored` real paths."""
    for path in _walk(root, {*ignored, root.resolve()}) if root.is_dir() else ():
        file = SentFile(root, path.relative_to(root).as_posix())
        if not path.is_file():
            yield replace(file, problem="is not a file")
            continue
        [holder] = files_under(path)
        file = replace(file, holder=holder)
        if path.suffix.lower() in _UNREAD_ARCHIVES:
            yield replace(file, problem="is a kind of archive that met does not read. Send a zip or a tar")
        elif not is_archive(path.name):
            yield file
        else:
            yield from (replace(file, **facts) for facts in digests.known(holder, _listing))


def _walk(folder: Path, ignored: set[Path]) -> Iterator[Path]:
    """Links are followed, unless they lead back."""
    for path in sorted(folder.iterdir()):
        if _CLUTTER.fullmatch(path.name) or (real := Path(os.path.realpath(path))) in ignored:
            continue
        yield from _walk(path, ignored | {real}) if path.is_dir() and os.access(path, os.R_OK | os.X_OK) else [path]


def _listing(archive: File) -> list[Row]:
    """The fields of each of its files, or else what is wrong with it."""
    found: dict[str, Row] = {}
    try:
        for member in members(archive):
            inside, head = _inside(member, archive), next(member.blocks, b"")
            state = hashlib.sha256(head)
            for block in member.blocks:
                state.update(block)
            is_rules = is_rule_file(Source(Path(inside), content=head))
            facts = {"inside": inside, "sha256": state.hexdigest(), "is_rules": is_rules}
            if found.setdefault(inside, facts) != facts:
                return [{"problem": f"holds two different files named {inside}"}]
    except MetError as error:
        problem = str(error).removeprefix(archive.path)
        return [{"problem": f"cannot be read whole: {problem[1:]}" if problem[0] == "/" else problem.lstrip()}]
    files = [facts for inside, facts in found.items() if not _CLUTTER.fullmatch(inside.rpartition("/")[2])]
    return files or [{"problem": "holds no file"}]


def _inside(member: Member, archive: File) -> str:
    """Some Windows programs write a zip's paths with backslashes."""
    return member.name.removeprefix(f"{archive.path}/").replace("\\", "/")
