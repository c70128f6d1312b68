"""What the document parsers take and give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

import polars as pl

from met.formats.layout import Layout
from met.formats.source import Source

Format: TypeAlias = Literal["sgml", "json", "smart", "table"]
# A frame of documents. `file` and `line` say where each begins.
SCHEMA = {"docno": pl.String, "text": pl.String, "file": pl.String, "line": pl.Int64}


@dataclass(frozen=True)
class Chunk:
    """Whole documents from one file, as bytes that should be UTF-8."""

    file: str
    format: Format
    first_line: int
    data: bytes
    layout: Layout | None = None

    def checked(self) -> bytes:
        return replace(_DOCUMENTS, path=Path(self.file)).utf8(self.data, self.first_line)


_DOCUMENTS = Source(Path(), part="docs")


def documents_frame(rows: Sequence[tuple[str, str, str, int]]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=SCHEMA, orient="row")
