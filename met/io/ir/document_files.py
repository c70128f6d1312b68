"""Which files of a folder or an archive hold documents.

Either files hold records with ids, as in SGML or JSON Lines, or each text and page is one document. A few texts among
files of records are notes about them. Any other mixture is refused, and all that is left out is diagnosed.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal

from met import limits
from met.diagnostics import diagnose
from met.errors import MetError, examples, printable, quote
from met.io.archives import DECOMPRESSORS, PACKED_SUFFIXES, File, drain, members, read_whole
from met.io.binary_tables import PARQUET_MARK, WORKBOOK_SUFFIXES, is_binary_table
from met.io.columns import Named, heading_key, how_to_name
from met.io.html_pages import PAGE_SUFFIXES, as_declared
from met.io.ir.document_formats import ID_KEYS, TEXT_KEYS, TITLE_KEYS
from met.io.ir.file_documents import TEXT_SUFFIXES, named_form
from met.io.source import Source, diagnose_replaced

# `tabbed` is a text whose lines could be `id<TAB>text`, and `plain` one without a text's suffix. A `note` is named as
# one. An `asset` is never a document, and `other` is nothing that met knows.
type Kind = Literal["records", "parquet", "tabbed", "page", "text", "plain", "note", "asset", "other"]
type _Role = Literal["records", "tabbed", "page", "text", "blank", "left out", "stray"]

AS_TEXTS = f"To take each text file as one document, {how_to_name('docs', 'id', ['path'])}"
HEAD_BYTES = 4096
TABLE_SUFFIXES = (".tsv", ".csv", ".tab")
_OF_RECORDS = ("records", "parquet", "tabbed")
_AMONG_RECORDS: dict[Kind, _Role] = {"note": "left out", "asset": "left out", "page": "stray", "text": "stray"}
_FEW_NOTES = 10
_LINES_ABOVE_HEADER, _HEADING_BYTES = 12, 60
_ONE_SEPARATOR = bytes.maketrans(b"\t;|", b",,,")
_ASSET = re.compile(r"\.(css|m?js|map|png|jpe?g|gif|svg|ico|webp|avif|bmp|tiff?|woff2?|[ot]tf|eot|mp[34]|webm|ogg)$")
_ABOUT_THE_DATA = re.compile(
    r"(?i)(read(me|chg|frcg)[^/.]*|licen[cs]e|copying|notice|robots|_(common_)?metadata)(\.\w+)?|.*dtd"
)
_ABOUT_THE_TEXTS = re.compile(r"((?i:readme|robots)|LICEN[CS]E|COPYING|NOTICE)\.\w+")  # a text may have any other name
_ARCHIVE_SUFFIX = re.compile(r"(?i)(\.tar)?\.\w+$")
# A record, perhaps within a wrapper.
_BEGINS_WITH_A_RECORD = re.compile(rb'(?i)\s*(?:(?:<[^<>]*>\s*)*<doc[\s>]|\[?\s*\{\s*"|\.I[ \t]+\S+[ \t]*[\r\n])')
_ROW = re.compile(rb" *[^\t ][^\t]*\t")
_BEGINS_A_PAGE = re.compile(rb"(?i)\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype\s+)?html[\s>]")
_ID_KEY = re.compile(f'(?i)"(?:{"|".join([*ID_KEYS, "hits"])})"\\s*:'.encode())


@dataclass(slots=True)
class DocumentFile:
    name: str
    stored: File  # the file on disk that is or holds it
    path: str  # within the folder or archive, without a suffix of compression
    suffix: str  # of that path, in lower case
    stored_blocks: Iterator[bytes]
    blocks: Iterator[bytes]  # the same, to be read: those of a text are UTF-8
    kind: Kind = "asset"
    is_blank: bool = False

    @property
    def is_packed(self) -> bool:
        return self.stored.path.lower().endswith(PACKED_SUFFIXES)

    def peek(self) -> bytes:
        """The first block."""
        first = next(self.blocks, b"")
        self.blocks = chain([first], self.blocks)
        return first

    def skip(self) -> None:
        if self.is_packed:
            drain(self.stored_blocks)


@dataclass
class DocumentFiles:
    files: Sequence[File]
    source: Source
    named: Named
    _fitted: set[str] = field(default_factory=set)  # the patterns of `--exclude` that have fitted a file

    def __iter__(self) -> Iterator[DocumentFile]:
        """Those that are to be read. Any but a `text`, a `page` or `parquet` has its format told from its content."""
        paths: dict[_Role, list[str]] = defaultdict(list)
        replaced = Counter[str]()
        for file in self._opened(replaced):
            role = self._role(file, among_records=bool(paths["records"] or paths["tabbed"]))
            paths[role].append(file.path)
            if len(paths["stray"]) > _FEW_NOTES:
                break
            if paths["page"] and len(paths["text"]) > _FEW_NOTES and not named_form(self.named):
                raise MetError(
                    f"{self.source} holds pages, and texts that could be their sources: {examples(paths['text'])}. "
                    f"Leave those out with --exclude. {AS_TEXTS}"
                )
            if role in ("blank", "left out", "stray"):
                file.skip()
            else:
                yield replace(file, kind="text") if role == "text" else file
        if len(paths["stray"]) > min(len(paths["records"]), _FEW_NOTES):
            raise self._mixed(paths["stray"])
        diagnose_replaced(replaced)
        if left_out := paths["stray"] + paths["left out"]:
            diagnose("not-documents", file=self.source, count=len(left_out), examples=left_out)
        if paths["page"] and paths["text"]:
            diagnose("texts-among-pages", file=self.source, count=len(paths["text"]), examples=paths["text"])
        for pattern in self.source.exclude:
            if pattern not in self._fitted:
                diagnose("idle-pattern", file=self.source, pattern=pattern)

    def _role(self, file: DocumentFile, among_records: bool) -> _Role:
        if file.kind in _OF_RECORDS:
            return "tabbed" if file.kind == "tabbed" else "records"
        if among_records or self._firsts.keys() & _OF_RECORDS or not self._firsts.keys() & {"page", "text", "plain"}:
            if file.is_blank:
                return "blank"
            return _AMONG_RECORDS.get(file.kind, "records")
        if file.kind in ("page", "text"):
            return file.kind
        if file.kind == "note" and file.suffix in TEXT_SUFFIXES and not _ABOUT_THE_TEXTS.fullmatch(file.path):
            return "text"
        if file.kind in ("note", "asset") or "page" in self._firsts:
            return "left out"
        if file.kind == "other":
            raise MetError(f"{file.name} is no plain text, unlike other files there. Leave it out with --exclude")
        return "text"

    @cached_property
    def _firsts(self) -> dict[Kind, str]:
        """The first file of each kind, up to one of records. This takes a pass of its own."""
        firsts: dict[Kind, str] = {}
        for file in self._opened():
            if not file.is_blank:
                firsts.setdefault(file.kind, file.path)
            if file.kind in _OF_RECORDS:
                break
            file.skip()
        return firsts

    def _mixed(self, texts: list[str]) -> MetError:
        kind, holder = list(self._firsts.items())[-1]
        return MetError(
            f"in {self.source}, {quote(holder)} looks like documents with their ids, but other files could be one "
            f"document each: {examples(texts)}. Leave out either kind with --exclude"
            + (f". {AS_TEXTS}" if kind == "tabbed" else "")
        )

    def _opened(self, replaced: Counter[str] | None = None) -> Iterator[DocumentFile]:
        root = str(self.source.path)
        for stored in self.files:
            for member in () if self.source.exclude and self._is_excluded(stored.path) else members(stored):
                path = printable(_path_within(root, stored.path, member.name))
                suffix = path[path.rfind(".") :].lower()
                file = DocumentFile(printable(member.name), stored, path, suffix, member.blocks, member.blocks)
                if self.source.exclude and self._is_excluded(member.name):
                    file.skip()
                    continue
                if member.name == root or not _ASSET.match(file.suffix):
                    self._look_into(file, member.name == root, replaced)
                yield file

    def _is_excluded(self, name: str) -> bool:
        if not self.source.leaves_out(name):
            return False
        untried = set(self.source.exclude) - self._fitted
        self._fitted |= {each for each in untried if replace(self.source, exclude=(each,)).leaves_out(name)}
        return True

    def _look_into(self, file: DocumentFile, is_alone: bool, replaced: Counter[str] | None) -> None:
        """Set its kind, and make the blocks of a text UTF-8."""
        first = file.peek()
        if first.startswith(b"<DOC>") and self.source.encoding == "utf-8":  # quickly, as FIRE has a file per article
            file.kind = "records"
            return
        is_note = not is_alone and _is_note(file, first)
        if file.suffix == ".parquet" or (first.startswith(PARQUET_MARK) and not is_note):
            file.kind = "parquet"
            return
        if file.suffix in PAGE_SUFFIXES and self.source.encoding == "utf-8:replace":  # its own bytes are no damage
            file.blocks = iter([as_declared(read_whole(file.blocks, file.name, limits.RECORD_BYTES))])
        file.blocks = replace(self.source, path=Path(file.name)).transcoded(file.blocks, replaced)
        if is_note:
            file.kind = "note"
        elif is_alone or is_binary_table(first):
            file.kind = "records" if is_alone or file.suffix in WORKBOOK_SUFFIXES else "other"
        else:
            head = file.peek()[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
            file.kind = _kind(head, file.suffix, self.named)
            file.is_blank = len(head) < HEAD_BYTES // 2 and not head.strip()


def _path_within(root: str, stored: str, name: str) -> str:
    """An archive is no part of the path, and nor is a folder of its own name within it."""
    start = root.rfind(os.sep) + 1 if stored == root else len(root.rstrip(os.sep)) + 1
    path = stored[start:].replace(os.sep, "/")
    if name != stored:
        folder, slash, archive = path.rpartition("/")
        path = folder + slash + name[len(stored) + 1 :].removeprefix(_ARCHIVE_SUFFIX.sub("/", archive))
    stem, _, suffix = path.rpartition(".")
    return stem if f".{suffix.lower()}" in DECOMPRESSORS else path


def _is_note(file: DocumentFile, first: bytes) -> bool:
    """Whether it is named as one and holds no documents. It may quote a record, or have a tab here and there."""
    if file.suffix in TABLE_SUFFIXES + PAGE_SUFFIXES or not _ABOUT_THE_DATA.fullmatch(file.path.rpartition("/")[2]):
        return False
    head = first[:HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    return not (_BEGINS_WITH_A_RECORD.match(head) or all(re.match(rb"\S+\t", line) for line in _lines(head)))


def _lines(head: bytes) -> list[bytes]:
    """Those that are not blank, without a last one that may be cut short."""
    lines = [line for line in head.splitlines() if line.strip()]
    return lines[:-1] or lines if len(head) >= HEAD_BYTES // 2 else lines


def _kind(head: bytes, suffix: str, named: Named) -> Kind:
    form, is_text = named_form(named), suffix in TEXT_SUFFIXES
    if suffix == ".json" and (form or not named) and not _ID_KEY.search(head):  # such as a site's manifest
        return "other"
    if _BEGINS_WITH_A_RECORD.match(head) or (suffix in TABLE_SUFFIXES and head.strip()):
        return "records"
    if suffix in PAGE_SUFFIXES or (not is_text and _BEGINS_A_PAGE.match(head)):
        return "page"
    if is_text and suffix != ".txt":
        return "text"
    if b"<docno" in head.lower():
        return "records"
    if not is_text and ("json" in suffix or b"\0" in head or head.lstrip().startswith((b"<", b"{", b"%PDF", b"\x1f"))):
        return "other"
    lines = _lines(head)
    rows = [] if form or b"\t" not in head else [line for line in lines if _ROW.match(line)]
    is_table = 2 * len(rows) > len(lines) or any(b'\t"' in row for row in rows)  # a quoted cell may span lines
    if is_table or _has_header(lines, named):
        return "tabbed" if is_text else "records"
    return "text" if is_text else "plain"


def _has_header(lines: list[bytes], named: Named) -> bool:
    """Whether the cells of a line at the top name an id and a text."""
    ids = set(map(heading_key, named["docno"]) if "docno" in named else ID_KEYS)
    texts = [*TEXT_KEYS, *TITLE_KEYS, *(heading_key(name) for role in named if role != "docno" for name in named[role])]
    for line in lines[:_LINES_ABOVE_HEADER]:
        cells = (cell for cell in line.translate(_ONE_SEPARATOR).split(b",") if len(cell) <= _HEADING_BYTES)
        keys = {heading_key(cell.decode(errors="replace")) for cell in cells}
        if not (keys.isdisjoint(ids) or keys.isdisjoint(texts)):
            return True
    return False
