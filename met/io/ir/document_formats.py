"""What the formats of documents share, and SMART, which is also one of topics.

A title and an abstract count as part of the text. SMART has a line `.I id`, then fields under markers such as `.T` and
`.W`, as in Cranfield, CISI and CACM.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import polars as pl

from met.errors import MetError, quote
from met.io.columns import Columns, Headings, Named, heading_key, is_prose, word_count
from met.io.ir.document_fields import column_of
from met.io.layout import Layout
from met.io.source import Source

# `json` has an object a line, and `indented` is any other JSON. A `text` or a `page` is a file that is one document.
type Format = Literal["sgml", "smart", "table", "json", "indented", "bulk", "parquet", "text", "page"]
# A frame of documents. `file` and `line` say where each begins.
SCHEMA = {"docno": pl.String, "text": pl.String, "file": pl.String, "line": pl.Int64}

SMART_BEGINNING = re.compile(rb"(?:\xef\xbb\xbf)?\s*\.I[ \t]+\S+[ \t]*[\r\n]", re.IGNORECASE)
_SMART_MARKER = re.compile(r"(?m)^\.(?:[Ii][ \t]+(\S+)|([A-Za-z]))[ \t]*$")

ID_KEYS = ("docno", "docid", "_id", "id", "pid", "documentid", "document", "doc")
TEXT_KEYS = ("text", "contents", "content", "body", "passage", "abstract")
TITLE_KEYS = ("title", "headline")
HEADINGS = {"docno": ID_KEYS, "text": TEXT_KEYS[:-1], "title": TITLE_KEYS, "abstract": TEXT_KEYS[-1:]}
READING_ORDER = ("title", "abstract", "text")
SMART_FIELDS = {"title": "T", "text": "W", "abstract": "W", "author": "A", "keywords": "K"}
_NOT_TEXT = "XNC"  # SMART's citation numbers, entry notes and category codes


@dataclass(frozen=True)
class Chunk:
    """Whole documents from one file, as bytes that should be UTF-8, or as Parquet's rows."""

    file: str
    format: Format
    first_line: int
    data: bytes
    layout: Layout | None = None  # of a table
    path: str = ""  # of a text or a page, within its folder
    rows: pl.DataFrame | None = None
    columns: Sequence[str] = ()  # all that a Parquet file has

    @property
    def size(self) -> int:
        return len(self.data) if self.rows is None else int(self.rows.estimated_size())

    def checked(self) -> bytes:
        return replace(_DOCUMENTS, path=Path(self.file)).utf8(self.data, self.first_line)


_DOCUMENTS = Source(Path(), part="docs")


def documents_frame(rows: Sequence[tuple[object, ...]], fields: Sequence[str] = ()) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=SCHEMA | dict.fromkeys(map(column_of, fields), pl.String), orient="row")


def spellings(key: str, fields: Sequence[str]) -> list[str]:
    """Those under which a document may have a field, the likeliest first. No two fields share one."""
    return [key, *(other for other in HEADINGS.get(key, ()) if other not in map(heading_key, fields))]


def smart_records(text: str, file: object, first_line: int = 1) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Each record's line, id and text by marker. Ids are numbers here, so `007` is `7`."""
    before, *rest = _SMART_MARKER.split(text)
    line = first_line + before.count("\n")
    if before.strip() or (rest and rest[0] is None):
        raise MetError.at(file, first_line, f"expected a line such as '.I 1', not {quote(text.strip())}")
    records: list[tuple[int, str, dict[str, list[str]]]] = []
    for identity, marker, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if identity is not None:
            records.append((line, unpadded(identity), {}))
        if body.strip():
            records[-1][2].setdefault((marker or "W").upper(), []).append(body)
        line += body.count("\n")
    for line, identity, fields in records:
        yield line, identity, {marker: "".join(bodies) for marker, bodies in fields.items()}


def unpadded(identity: str) -> str:
    return identity.lstrip("0") or "0" if identity.isdigit() else identity


def settle_text(columns: Columns, searched: Sequence[str] = READING_ORDER) -> None:
    """Ask if an unread column holds more words than what is taken for the text. Any other prose is diagnosed."""
    body = next((role for role in reversed(READING_ORDER) if any(columns.cells(role))), "text")
    words = word_count(columns.cells(body))
    columns.settle("text", HEADINGS["text"], lambda cells: is_prose(cells) and word_count(cells) > words, body)
    columns.diagnose_unread("text", is_prose, searched)


def headings_read(named: Named) -> Headings:
    """What the user names as the text is all of it."""
    return {role: keys for role, keys in HEADINGS.items() if "text" not in named or role in ("docno", *named)}


def parse_smart(chunks: Sequence[Chunk], fields: Sequence[str]) -> pl.DataFrame:
    markers, rows = [SMART_FIELDS.get(field.lower(), field.upper()) for field in fields], []
    if len(set(markers)) < len(markers):
        raise MetError(f"--search names one field of {chunks[0].file} twice: its text and its abstract are both .W")
    for chunk in chunks:
        for line, docno, texts in smart_records(chunk.checked().decode(), chunk.file, chunk.first_line):
            text = "".join(text for marker, text in texts.items() if marker not in _NOT_TEXT)
            rows.append((docno, text, chunk.file, line, *map(texts.get, markers)))
    return documents_frame(rows, fields)
