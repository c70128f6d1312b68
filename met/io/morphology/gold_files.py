"""Gold in one file or in several: a folder, an archive, a pattern or a list. The parts are read as one text."""

import glob
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from statistics import mode

from met import limits
from met._util.output import reads
from met.diagnostics import collecting
from met.errors import MetError, examples, quote
from met.io.archives import files_under, is_archive, members, plain_name, read_whole, refuse_oversize
from met.io.columns import named_columns
from met.io.morphology import gold_list, sigmorphon, submission, unimorph
from met.io.morphology.analysis_files import Loaded, detect_format, loaded, with_format
from met.io.source import ColumnChoices, Encodings, PathName, Source, user_path
from met.io.table import parse_table

# What a treebank's repository holds beside its gold.
_NOT_GOLD = re.compile(
    r"(?i)(?:^|/)(?:(?:readme|licen[cs]e|copying|notice|citation|changelog)[^/]*|[^/]*\.(?:md|log)|stats\.xml"
    r"|not-to-release/.*)$"
)
_SPLIT = re.compile(r"(?i)(?<![a-z])(train|dev|val|test)(?:ing|elopment|id|idation)?(?![a-z])")
_GAP = b"\n\n"  # ends a part's last line, and its last sentence


@dataclass(frozen=True)
class _Joined(Loaded):
    parts: tuple[str, ...] = ()
    starts: tuple[int, ...] = ()  # the line on which each part begins

    def place(self, line: int) -> tuple[str, int]:
        at = bisect_right(self.starts, line) - 1
        return self.parts[at], line - self.starts[at] + 1


@dataclass(frozen=True)
class _Place:
    """Files that the user named together."""

    path: Path
    files: Sequence[Path]
    within: str | None = None  # a pattern for the members of an archive
    is_whole: bool = False  # a folder or an archive, whose files nobody chose

    @property
    def name(self) -> str:
        """Without folder, suffix and wildcards."""
        if self.path.is_dir():
            return self.path.resolve().name
        stem = plain_name(self.path).stem
        if self.files == [self.path]:
            return stem
        return re.sub(r"[-_.]*(?:[*?]|\[.*?\])+", "", stem).strip("-_.") or self.files[0].resolve().parent.name


@dataclass(frozen=True)
class GoldFiles:
    """Found, but not yet read."""

    source: Source  # for the name and the options
    places: Sequence[_Place]

    @classmethod
    def of(
        cls,
        given: PathName | Sequence[PathName],
        encodings: Encodings = None,
        columns: ColumnChoices = None,
        base: Path = Path(),
    ) -> GoldFiles:
        names = [given] if isinstance(given, str | os.PathLike) else given
        if not names:
            raise MetError("the list of gold files is empty")
        places = [_found(user_path(name), base) for name in names]
        for path in (path for place in places for path in (place.path, *place.files)):
            reads(path)
        name = places[0].path if len(places) == 1 else Path(" + ".join(str(place.path) for place in places))
        return cls(replace(Source.of(places[0].path, "gold", encodings, columns), path=name), places)

    def __str__(self) -> str:
        return str(self.source)

    @property
    def name(self) -> str:
        return "+".join(place.name for place in self.places)

    @property
    def paths(self) -> list[Path]:
        """The files on disk, in order."""
        return [file for place in self.places for file in place.files]

    def read(self, format: str | None = None) -> tuple[Source, str]:
        """The loaded text, and its format. An error at a line of it names the part, and the line there."""
        if self.paths == [self.source.path] and not is_archive(self.source.path.name):
            return with_format(self.source, format)
        parts = list(self._parts())
        formats = {format or detect_format(part): part for part in reversed(parts)}
        if len(formats) > 1:
            shown = " and ".join(f"{part} is read as {name}" for name, part in sorted(formats.items()))
            raise MetError(
                f"{self} mixes formats: {shown}. Name the files by a pattern in quotation marks, as in "
                f"{self._pattern(parts)!r}; or if they are in one format, add --gold-format NAME"
            )
        [format] = formats
        texts = list(_under_one_header(parts, format))
        starts = tuple(accumulate((text.count(b"\n") + _GAP.count(b"\n") for text in texts[:-1]), initial=1))
        source, names = self.source, tuple(map(str, parts))
        joined = _Joined(
            source.path, "utf-8", source.part, _GAP.join(texts), source.columns, parts=names, starts=starts
        )
        return joined, format

    def _parts(self) -> Iterator[Source]:
        seen, size = set[str](), 0
        for place in self.places:
            for part in self._chosen(place):
                if (real := os.path.realpath(part.path)) not in seen:  # patterns may overlap
                    seen.add(real)
                    yield (part := loaded(part))
                    refuse_oversize(size := size + len(part.data()), self, limits.WHOLE_FILE_BYTES)

    def _chosen(self, place: _Place) -> list[Source]:
        found = {}
        for file in place.files:
            is_packed = is_archive(file.name)
            for part in self._members(file, place.within) if is_packed else [replace(self.source, path=file)]:
                found[part.path] = part
        names = _gold_among(list(found), place.path) if place.is_whole else list(found)
        if not names:
            raise MetError(f"{place.path}: no file fits" if place.within else f"{place.path} holds no gold file")
        if place.is_whole:
            _refuse_mixed_splits(names, place.path)
        return [found[name] for name in names]

    def _members(self, archive: Path, pattern: str | None) -> list[Source]:
        """In the order of their names, however the archive stores them."""
        fits, found, size = re.compile(glob.translate(f"**/{pattern or '*'}", recursive=True)), [], 0
        for member in (each for file in files_under(archive) for each in members(file)):
            if fits.match(member.name.removeprefix(f"{archive}/")):
                content = read_whole(member.blocks, archive, limits.WHOLE_FILE_BYTES)
                refuse_oversize(size := size + len(content), archive, limits.WHOLE_FILE_BYTES)
                found.append(replace(self.source, path=Path(member.name), content=content))
        return sorted(found, key=lambda part: part.path)

    def _pattern(self, parts: list[Source]) -> str:
        place, suffix = self.places[0], mode(part.path.suffix for part in parts)
        return str((place.path if place.is_whole else place.path.parent) / f"*{suffix}")


def is_pattern(path: Path) -> bool:
    """Whether it stands for files that must be looked for, perhaps within an archive."""
    return bool(re.search(r"[*?[]", str(path))) or any(map(is_archive, path.parent.parts))


def _found(given: Path, base: Path) -> _Place:
    path = base / given
    if path.is_dir():
        return _Place(path, _gold_among([Path(file.path) for file in files_under(path)], path), is_whole=True)
    if path.exists() or not is_pattern(given):
        return _Place(path, [path], is_whole=is_archive(path.name))
    for archive in path.parents:
        if is_archive(archive.name) and archive.is_file():
            return _Place(path, [archive], _inside(path, archive))
    fitting = [base / name for name in sorted(glob.glob(str(given), root_dir=base, recursive=True))]  # noqa: PTH207
    if not (files := [file for file in fitting if file.is_file()]):
        raise MetError(f"{path}: no file fits")
    return _Place(path, files)


def _gold_among(paths: list[Path], folder: Path) -> list[Path]:
    """A release of UD has the plain text of `a.conllu` as `a.txt`."""
    texts = {name.with_suffix(".txt") for name in map(plain_name, paths) if name.suffix == ".conllu"}
    return [each for each in paths if not _NOT_GOLD.search(_inside(each, folder)) and plain_name(each) not in texts]


def _inside(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()


def _refuse_mixed_splits(paths: list[Path], folder: Path) -> None:
    names = [_inside(path, folder) for path in paths]
    splits = [(_SPLIT.findall(name) or [""])[-1].lower() for name in names]
    if len(set(splits)) > 1 and not set(splits) <= {"", "test"}:
        tests = [name for name, split in zip(names, splits, strict=True) if split == "test"]
        one, every = (str(folder / name) for name in ((tests or names)[0], f"**/*{paths[0].suffix}"))
        raise MetError(
            f"{folder} holds gold for training or tuning beside other gold: {examples(names, 8)}. Name a file, as in "
            f"{one!r}, or several by a pattern in quotation marks. {every!r} takes them all"
        )


def _under_one_header(parts: list[Source], format: str) -> Iterator[bytes]:
    """Each part's text. What stands above a later part's data gives way to blank lines."""
    tops = [_top(part, format) for part in parts]
    for at, (part, (columns, lines)) in enumerate(zip(parts, tops, strict=True)):
        if columns != tops[0][0]:
            begins = " and ".join(quote(each.data().partition(b"\n")[0].decode()) for each in (parts[0], part))
            raise MetError(f"{parts[0]} and {part} need the same columns and separator, but they begin {begins}")
        yield b"\n" * lines + part.data().split(b"\n", lines)[-1] if at else part.data()


def _top(part: Source, format: str) -> tuple[object, int]:
    """What must be alike in all parts, and the number of lines above the data."""
    if format == "conllu":
        return re.findall(rb"\A# global\.columns =.*", part.data()), 0
    with collecting():  # the whole is read again
        if format in ("submission", "literal", "sigmorphon"):
            sheet = submission.analysis_sheet(part, (sigmorphon if format == "sigmorphon" else submission).HEADINGS)
        elif format in ("unimorph", "gold"):
            headings = unimorph.HEADINGS if format == "unimorph" else gold_list.HEADINGS
            sheet = parse_table(part.data(), part, headings, named_columns(part, headings))
        else:
            return None, 0
    return (sheet.layout.separator, sheet.layout.columns), sheet.layout.first_line - 1
