"""The files in a folder, tar or zip, streamed and decompressed within the limits. Nothing is unpacked to disk."""

import bz2
import gzip
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any, cast

from met import limits
from met.errors import MetError

BLOCK_BYTES = 8 * limits.MEGABYTE
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE: tuple[type[Exception], ...]
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
with suppress(ImportError):  # a zip's members may be Zstandard, unless Python was built without it
    from compression.zstd import ZstdError

    _DAMAGE += (ZstdError,)

_TAR = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz)$", re.IGNORECASE)
PACKED_SUFFIXES = (*DECOMPRESSORS, ".tar", ".zip")
ABOUT_THE_DATA = re.compile(r"(^|/)(readme|licen[cs]e|copying|notice)(\.\w+)?$|\.dtd$", re.IGNORECASE)
_SMALL_BYTES = 1 << 16
_CLUTTER = re.compile(r"(^|/)(\.[^./]|__MACOSX/|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    path: str
    size: int
    stamp: tuple[int, int]  # changes whenever the content does


@dataclass(frozen=True)
class Member:
    """A file on disk or in an archive. Read its blocks before drawing the next member."""

    name: str  # for one in an archive: the archive's path, a slash, and the path inside
    blocks: Iterator[bytes]


class Allowance:
    """What one file on disk may still expand to, over all its members."""

    def __init__(self, file: object, size: int) -> None:
        self._file = file
        self._block = min(BLOCK_BYTES, max(8 * size, 4096))  # a large buffer for each of many small files is slow
        self._limit = self._left = max(limits.EXPANSION_BYTES, limits.EXPANSION_RATIO * size)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise MetError(
                f"{self._file} expands to over {limits.megabytes(self._limit)}, the limit for a file of its size. "
                "If you trust it, decompress it first"
            )

    def blocks(self, stream: IO[bytes]) -> Iterator[bytes]:
        while block := stream.read(self._block):
            self.spend(len(block))
            yield block


def read_whole(blocks: Iterable[bytes], file: object, limit: int) -> bytes:
    kept, size = [], 0
    for block in blocks:
        kept.append(block)
        refuse_oversize(size := size + len(block), file, limit)
    return b"".join(kept)


def drain(blocks: Iterable[bytes]) -> None:
    """What is skipped counts against the limit on expansion too."""
    deque(blocks, maxlen=0)


def refuse_oversize(size: int, file: object, limit: int) -> None:
    if size > limit:
        raise MetError(f"{file} is over the limit of {limits.megabytes(limit)}")


def decompressed(stream: IO[bytes], name: str) -> IO[bytes]:
    opener = DECOMPRESSORS.get(name[name.rfind(".") :].lower())
    return opener(stream) if opener else stream


def plain_name(path: PurePath) -> PurePath:
    """The path without a compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in (*DECOMPRESSORS, ".zip") else path


def is_archive(name: str) -> bool:
    return bool(_TAR.search(name)) or name.lower().endswith(".zip")


@contextmanager
def reporting_damage(file: object) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise MetError(f"{file} is damaged, cut short or not what its suffix says ({error})") from error
    except OSError as error:
        raise MetError(f"{file} cannot be read: {error.strerror or error}") from error


def files_under(path: Path, is_unread: Callable[[str], bool] = lambda _name: False) -> list[File]:
    """The file itself, or those at any depth of the folder in path order, without hidden ones."""
    if not path.exists():
        raise MetError(f"{path}: no such file or folder")
    found: list[File] = []
    visited: set[str] = set()

    def add(name: str, status: os.stat_result) -> None:
        if not stat.S_ISREG(status.st_mode):
            raise MetError(f"{name} is a pipe or a device. met may read it more than once, so save it as a file")
        found.append(File(name, status.st_size, (status.st_mtime_ns, status.st_ctime_ns)))

    def walk(folder: str) -> None:
        if (real := os.path.realpath(folder)) in visited:
            return
        visited.add(real)
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.is_dir():
                if not _CLUTTER.match(entry.name + "/"):
                    walk(entry.path)
            elif not entry.is_file() and is_unread(entry.path):  # such as a link to nothing that the user leaves out
                found.append(File(entry.path, 0, (0, 0)))
            elif not _CLUTTER.match(entry.name):
                add(entry.path, entry.stat())

    try:
        if path.is_dir():
            walk(str(path))
        else:
            add(str(path), path.stat())
    except OSError as error:  # such as a link to nothing
        raise MetError(f"{error.filename} cannot be read: {error.strerror}") from error
    return found


def members(file: File) -> Iterator[Member]:
    """The file, decompressed, or each regular file of an archive: a zip's by name, a tar's as stored."""
    if file.size < _SMALL_BYTES and not file.path.lower().endswith(PACKED_SUFFIXES):  # FIRE has a file per article
        yield Member(file.path, iter([_content(file)]))
        return
    allowance = Allowance(file.path, file.size)

    def member(name: str, stream: IO[bytes]) -> Member:
        def blocks() -> Iterator[bytes]:
            with reporting_damage(name):
                yield from allowance.blocks(decompressed(stream, name))

        return Member(name, blocks())

    with reporting_damage(file.path), Path(file.path).open("rb", buffering=0) as stream:
        if _TAR.search(file.path):
            inner = _tar_files(decompressed(stream, file.path), file.path, allowance)
        elif file.path.lower().endswith(".zip"):
            inner = _zip_files(stream, file.path)
        else:
            yield member(file.path, stream)
            return
        for name, content in inner:
            yield member(f"{file.path}/{name.removeprefix('./')}", content)


def _content(file: File) -> bytes:
    with reporting_damage(file.path), open(file.path, "rb", buffering=0) as stream:  # noqa: PTH123 (no Path per file)
        return stream.read()


class _BoundedHeaders:
    """A stream that refuses a large header: tarfile loads a header whole, whatever size it claims."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.seek, self.tell = stream, stream.seek, stream.tell
        self.header_bytes: int | None = 0  # read so far; None within a file's content

    def read(self, size: int) -> bytes:
        if self.header_bytes is not None:
            self.header_bytes += size
            if self.header_bytes > limits.RECORD_BYTES:
                raise tarfile.ReadError(f"a header is over the limit of {limits.megabytes(limits.RECORD_BYTES)}")
        return self._stream.read(size)

    def seekable(self) -> bool:
        return True


def _tar_files(stream: IO[bytes], name: str, allowance: Allowance) -> Iterator[tuple[str, IO[bytes]]]:
    bounded = _BoundedHeaders(stream)
    with tarfile.open(fileobj=cast(IO[bytes], bounded), mode="r:") as archive:
        while entry := archive.next():
            bounded.header_bytes = 0
            archive.members.clear()  # type: ignore[attr-defined]  # tarfile would keep every header
            skipped = _CLUTTER.search(entry.name) or entry.isdir()
            allowance.spend(tarfile.BLOCKSIZE + (entry.size if skipped else 0))
            if skipped:
                continue
            content = archive.extractfile(entry) if entry.isfile() else None
            if content is None:
                raise MetError(f"{name}/{entry.name} is a link or a device, not a file")
            bounded.header_bytes = None
            yield entry.name, content
            bounded.header_bytes = 0
        # tarfile takes a damaged header for the end. Reading on also has gzip check its checksum.
        if any(block.strip(b"\0") for block in allowance.blocks(stream)):
            raise tarfile.ReadError("data follows the last readable file")


def _zip_files(stream: IO[bytes], name: str) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename.split("/")):
            if not entry.is_dir() and not _CLUTTER.search(entry.filename):
                try:
                    content = archive.open(entry)
                except RuntimeError as error:  # a password, or a compression that Python lacks
                    raise MetError(f"{name}/{entry.filename} cannot be read: {error}") from error
                with content:
                    yield entry.filename, content
