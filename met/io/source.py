"""An input file: its bytes, decompressed within the limits, as UTF-8 text and as numbered lines."""

import codecs
import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import webencodings

from met import limits
from met._util.buffers import is_text
from met._util.output import reads
from met.diagnostics import diagnose
from met.errors import MetError, examples, one_of, quote
from met.io.archives import (
    ABOUT_THE_DATA,
    Allowance,
    decompressed,
    drain,
    files_under,
    is_archive,
    members,
    plain_name,
    read_whole,
    refuse_oversize,
    reporting_damage,
)
from met.io.binary_tables import is_binary_table, table_as_text

type PathName = str | os.PathLike[str]
# One name for all files, `PART=NAME` for one part, a list of those, or a mapping from part to name.
type Encodings = str | Sequence[str] | Mapping[str, str] | None
# `PART.ROLE=NAME,NAME`, a list of those, or a mapping from `PART.ROLE` (flat or nested) to names.
type ColumnChoices = str | Sequence[str] | Mapping[str, Any] | None
# For each role, such as `text`, the headings or the numbers (from 1) of the columns that the user gave it.
type NamedColumns = tuple[tuple[str, tuple[str, ...]], ...]

PARTS = ("docs", "topics", "qrels", "weights", "stopwords", "systems", "gold", "words")
_PARTS_WITH_COLUMNS = ("docs", "topics", "qrels", "weights", "gold")
_NOT_TEXT = {
    b"\x1f\x8b": "gzipped. End its name with .gz",
    b"\x1f\x9d": "packed by compress. Unpack it first, with gzip -d",
    b"%PDF": "a PDF. Give a text file",
}
_AS_NUL = "met-nul"  # no text holds NUL, so it can stand for each byte that is to be replaced
codecs.register_error(_AS_NUL, lambda fault: ("\0" * (fault.end - fault.start), fault.end))


@dataclass(frozen=True)
class Source:
    """A file with its encoding, or text held in memory under a name, such as a program's output."""

    path: Path
    encoding: str = "utf-8"
    part: str = "systems"  # which --encoding applies, if any
    content: bytes | None = None
    columns: NamedColumns = ()
    selector: str | None = None  # of documents: the CSS selector for the content of HTML
    exclude: tuple[str, ...] = ()  # of a folder or an archive: patterns of files to leave out

    @classmethod
    def of(cls, path: PathName, part: str, encodings: Encodings = None, columns: ColumnChoices = None) -> Source:
        chosen = columns_by_role(columns).items()
        own = tuple((key.removeprefix(f"{part}."), names) for key, names in chosen if key.startswith(f"{part}."))
        reads(user_path(path))
        return cls(user_path(path), _encoding_of(part, encodings), part, columns=own)

    def __str__(self) -> str:
        return str(self.path)

    @property
    def suffix(self) -> str:
        """The suffix that tells the format, in lower case: `.tsv` for `a.TSV.gz`."""
        return plain_name(self.path).suffix.lower()

    def leaves_out(self, name: str) -> bool:
        """Whether a pattern fits this file within the path, or a folder that holds it."""
        if not self.exclude:
            return False
        inside = name.removeprefix(str(self.path)).replace(os.sep, "/").lstrip("/")
        return bool(_any_of(self.exclude).match(inside))

    def data(self) -> bytes:
        """The whole file as UTF-8, with LF line ends and no byte-order mark."""
        raw = self._read() if self.content is None else self.content
        replaced = Counter[str]()
        data = self.utf8(b"".join(self.transcoded(iter([raw]), replaced)))
        diagnose_replaced(replaced)
        if np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")) > limits.WHOLE_FILE_LINES:
            raise MetError(f"{self} is over the limit of {limits.WHOLE_FILE_LINES:,} lines")
        return data

    def text(self) -> str:
        return self.data().decode()

    def head(self, size: int) -> bytes:
        """About so many bytes from the start of `data`, unchecked. Of a file of text, no more is read."""
        first = (self.content or b"")[:size]
        if self.content is None and not is_archive(self.path.name):
            with reporting_damage(self), self.path.open("rb") as file:
                first = decompressed(file, self.path.name).read(size)
        is_text = first and not is_binary_table(first)
        return next(self.transcoded(iter([first])), b"") if is_text else self.data()[:size]

    def _read(self) -> bytes:
        if self.path.is_dir():
            raise MetError(f"{self} is a folder, where a file is needed")
        if not self.path.exists():
            raise MetError(f"{self}: no such file")
        reads(self.path)
        stored = self.path.stat().st_size
        refuse_oversize(stored, self, limits.WHOLE_FILE_BYTES)
        if is_archive(self.path.name):
            return self._only_member()
        with reporting_damage(self), self.path.open("rb") as file:
            stream = decompressed(file, self.path.name)
            if stream is file and self.path.is_file():
                return file.read()
            piped = iter(lambda: file.read(limits.MEGABYTE), b"")
            return self._whole(piped if stream is file else Allowance(self, stored).blocks(stream))

    def _only_member(self) -> bytes:
        (archive,) = files_under(self.path)
        names, content = [], b""
        for member in members(archive):
            if ABOUT_THE_DATA.search(member.name):
                drain(member.blocks)
                continue
            names.append(member.name.removeprefix(f"{archive.path}/"))
            if len(names) > 1:
                raise MetError(f"{self} holds several files, such as {examples(names)}. Unpack it, and name one")
            content = self._whole(member.blocks)
        if not names:
            raise MetError(f"{self} holds no file of data")
        return content

    def _whole(self, blocks: Iterable[bytes]) -> bytes:
        return read_whole(blocks, self, limits.WHOLE_FILE_BYTES)

    def transcoded(self, blocks: Iterator[bytes], replaced: Counter[str] | None = None) -> Iterator[bytes]:
        """The file's blocks as those of UTF-8 text, for `utf8` to check. A byte-order mark settles the encoding.

        If the user lets bad bytes be replaced, `replaced` counts them by file.
        """
        first = next(blocks, b"")
        blocks = chain([first], blocks)
        if is_binary_table(first):
            yield table_as_text(self._whole(blocks), self, self.part)
            return
        name, _, replaces = self.encoding.partition(":")
        if not name.startswith("utf-32"):  # its mark begins as UTF-16's does
            name = webencodings.decode(first[:3], webencodings.Encoding(name, codecs.lookup(name)))[1].name
        if name != "utf-8" and any(map(_is_plainly_utf8, (first, first.rpartition(b"\n")[0]))):
            raise MetError(  # an 8-bit encoding would garble it with no error
                f"{self} is UTF-8, not {name}. Add --encoding {self.part}=utf-8; where files differ, convert the others"
            )
        if name == "utf-8" and not replaces:
            yield from blocks
            return
        try:
            for text in codecs.iterdecode(blocks, name, _AS_NUL if replaces else "strict"):
                if replaces and replaced is not None and "\0" in text:
                    replaced[str(self)] += text.count("\0")
                yield (text.replace("\0", "\ufffd") if replaces else text).encode()
        except UnicodeError as error:
            raise MetError(f"{self} is not {name} ({error}). {self._remedy(name)}") from error

    def utf8(self, data: bytes, first_line: int = 1) -> bytes:
        """The bytes, checked to be UTF-8 text, with LF line ends and no byte-order mark."""
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if (at := first_bad_byte(data)) is not None:
            for what in (what for start, what in _NOT_TEXT.items() if data.startswith(start)):
                raise MetError(f"{self} is {what}")
            line, column = first_line + data.count(b"\n", 0, at), at - data.rfind(b"\n", 0, at)
            problem = f"byte {column} of the line, 0x{data[at]:02X}, is not UTF-8 text. {self._remedy('utf-8')}"
            raise MetError.at(self, line, problem)
        return data.removeprefix(codecs.BOM_UTF8)

    def _remedy(self, encoding: str) -> str:
        if not self.part:
            return "Save the file as UTF-8"
        return (
            f"Save the file as UTF-8, or name its encoding: --encoding {self.part}=NAME (such as cp1252). "
            f"If only a few bytes are damaged, --encoding {self.part}={encoding}:replace goes on and counts them"
        )


def diagnose_replaced(replaced: Counter[str]) -> None:
    if replaced:
        diagnose("bad-bytes", count=replaced.total(), total=len(replaced), examples=dict(replaced.most_common()))


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """A pattern may begin at any depth."""
    whole = (f"**/{each.removeprefix('./').strip('/')}{end}" for each in patterns for end in ("", "/**"))
    return re.compile("(?i)" + "|".join(glob.translate(each, recursive=True, seps="/") for each in whole))


def user_path(path: PathName) -> Path:
    """With `~` expanded. Unlike pathlib, os.path leaves a name such as `~draft.tsv` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _is_plainly_utf8(data: bytes) -> bool:
    return not data.isascii() and first_bad_byte(data) is None


def first_bad_byte(data: bytes) -> int | None:
    """Where the bytes stop being UTF-8 text. NUL counts as bad: it marks UTF-16 and binary files."""
    if is_text(np.frombuffer(data, np.uint8)):  # many times faster than decoding
        return None
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return error.start
    return data.find(b"\0")


def encodings_by_part(encodings: Encodings) -> dict[str, str]:
    """The key of the encoding for all other parts is empty."""
    if not isinstance(encodings, Mapping):
        given = list(map(str, encodings if isinstance(encodings, list | tuple) else filter(None, [encodings])))
        encodings = {item.rpartition("=")[0]: item.rpartition("=")[2] for item in given}
    return {key and one_of("part in --encoding", key, PARTS): _codec(name) for key, name in encodings.items()}


def columns_by_role(choices: ColumnChoices) -> dict[str, tuple[str, ...]]:
    """The keys are as in `docs.text`."""
    if not isinstance(choices, Mapping):
        given = list(map(str, choices if isinstance(choices, list | tuple) else filter(None, [choices])))
        choices = {item.partition("=")[0]: item.partition("=")[2] for item in given}
    found: dict[str, tuple[str, ...]] = {}
    for key, value in choices.items():
        if isinstance(value, Mapping):
            found |= columns_by_role({f"{key}.{role}": names for role, names in value.items()})
            continue
        part, _, role = key.strip().lower().partition(".")
        names = column_names(value)
        if not role or not names or not all(names):
            raise MetError(f"cannot read --column {quote(key)}. Write PART.ROLE=NAME, as in docs.text=title,body")
        found[f"{one_of('part in --column', part, _PARTS_WITH_COLUMNS)}.{role}"] = names
    return found


def column_names(given: object) -> tuple[str, ...]:
    """From one name or number, a list of them, or `a,b`."""
    return tuple(str(name).strip() for name in (given if isinstance(given, list | tuple) else str(given).split(",")))


def _encoding_of(part: str, encodings: Encodings) -> str:
    by_part = encodings_by_part(encodings)
    return by_part.get(part, by_part.get("", "utf-8"))


def _codec(given: str) -> str:
    """As in PYTHONIOENCODING, a name may end in `:replace`."""
    name, _, errors = str(given).partition(":")
    try:
        "a".encode(name)
    except (LookupError, ValueError) as error:
        raise MetError(f"unknown encoding {quote(name)}. Python's names work: utf-16, cp1252, latin-1") from error
    return codecs.lookup(name).name.removesuffix("-sig") + (
        errors and f":{one_of('end of --encoding', errors, ['replace'])}"
    )


def read_lines(source: Source) -> pl.DataFrame:
    """Every line of the file, blank ones included: `line` (from 1) and `text`."""
    return split_lines(source.data(), source)


def split_lines(data: bytes, file: object, first_line: int = 1) -> pl.DataFrame:
    """Like `read_lines`, for UTF-8 with LF line ends. A byte-order mark may begin any line, as after `cat`."""
    lines = pl.read_lines(data, name="text", row_index_name="line", row_index_offset=first_line) if data else None
    if lines is None:
        return pl.DataFrame(schema={"line": pl.UInt32, "text": pl.String})
    refuse(
        lines.filter(pl.col("text").str.len_bytes() > limits.RECORD_BYTES),
        file,
        f"the line is over the limit of {limits.megabytes(limits.RECORD_BYTES)}",
    )
    return lines.with_columns(pl.col("text").str.strip_prefix("\ufeff"))


def refuse(rows: pl.DataFrame, file: object, problem: str) -> None:
    """Raise the problem at the first of these rows, if there is any. They need a `line` column."""
    if rows.height:
        more = f" ({rows.height - 1:,} more like it)" if rows.height > 1 else ""
        raise MetError.at(file, rows["line"][0], problem + more)
