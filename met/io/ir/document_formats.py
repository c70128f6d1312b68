"""The formats of documents. A title and an abstract count as part of the text.

TREC and FIRE   all text between <DOC> and </DOC>, except for the tags, the id and a web <DOCHDR>
SMART           a line `.I id`, then fields under markers such as `.T` and `.W`, as in Cranfield, CISI and CACM
Records         JSON Lines and delimited text
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.buffers import cut_text, is_text, slices
from met.diagnostics import diagnose
from met.errors import MetError, examples, quote
from met.io.columns import Columns, Headings, Named, heading_key, how_to_name, is_prose, meanings, word_count
from met.io.ir.document_fields import column_of
from met.io.json_lines import JsonRecords, first_keys
from met.io.layout import Layout
from met.io.markup import TAG, decode_entities
from met.io.source import Source
from met.io.table import Sheet, missing_separator, parse_table, refuse_surplus
from met.text import WORD, strings

type Format = Literal["sgml", "json", "smart", "table"]
# A frame of documents. `file` and `line` say where each begins.
SCHEMA = {"docno": pl.String, "text": pl.String, "file": pl.String, "line": pl.Int64}

Positions = NDArray[np.int64]

SMART_BEGINNING = re.compile(rb"(?:\xef\xbb\xbf)?\s*\.I[ \t]+\S+[ \t]*[\r\n]", re.IGNORECASE)
_SMART_MARKER = re.compile(r"(?m)^\.(?:[Ii][ \t]+(\S+)|([A-Za-z]))[ \t]*$")

ID_KEYS = ("docno", "docid", "_id", "id", "pid", "documentid", "document", "doc")
TEXT_KEYS = ("text", "contents", "content", "body", "passage", "abstract")
TITLE_KEYS = ("title", "headline")
HEADINGS = {"docno": ID_KEYS, "text": TEXT_KEYS[:-1], "title": TITLE_KEYS, "abstract": TEXT_KEYS[-1:]}
_READING_ORDER = ("title", "abstract", "text")
_SMART_FIELDS = {"title": "T", "text": "W", "abstract": "W", "author": "A", "keywords": "K"}
_HEAD_BYTES = 1 << 16
_NOT_TEXT = "XNC"  # SMART's citation numbers, entry notes and category codes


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


def documents_frame(rows: Sequence[tuple[object, ...]], fields: Sequence[str] = ()) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=SCHEMA | dict.fromkeys(map(column_of, fields), pl.String), orient="row")


def parse_sgml(chunks: Sequence[Chunk], fields: Sequence[str]) -> pl.DataFrame:
    text = _Text(chunks)
    tags = _Tags(text)
    opens, closes = tags.pairs("doc")
    id_opens, id_closes = tags.pairs("docno")
    starts, ends = tags.starts[opens], tags.ends[closes]

    owners = np.searchsorted(opens, id_opens) - 1
    text.refuse(tags.starts[id_opens[id_closes > np.append(closes, -1)[owners]]], "<DOCNO> is outside any <DOC>")
    ids_held = np.bincount(owners, minlength=len(opens))
    text.refuse(starts[ids_held == 0], "the document has no <DOCNO>")
    text.refuse(starts[ids_held > 1], "the document has more than one <DOCNO>; is a </DOC> missing?")

    text.blank(tags.starts, tags.ends)
    docnos = decode_entities(text.between(tags.ends[id_opens], tags.starts[id_closes]).str.strip_chars()).to_list()
    for first, last in ((id_opens, id_closes), tags.pairs("dochdr")):
        text.blank(tags.ends[first], tags.starts[last])

    gap_starts = np.append(0, ends)
    gaps = text.between(gap_starts, np.append(starts, len(text.bytes)))
    for gap in gaps.str.contains(WORD).arg_true().head(3):
        stray = gaps[gap].lstrip()
        file, line = text.places(gap_starts[[gap]] + len(gaps[gap].encode()) - len(stray.encode())).row(0)
        diagnose("stray-text", file=file, line=line, text=stray.rstrip())
    columns = {"docno": strings(docnos), "text": text.between(starts, ends), **text.places(starts).to_dict()}
    for field in fields:
        contents = [tags.content(name, opens, closes) for name in spellings(field.lower(), fields)]
        columns[column_of(field)] = pl.select(pl.coalesce(contents)).to_series()
    return pl.DataFrame(columns)


def spellings(key: str, fields: Sequence[str]) -> list[str]:
    """Those under which a document may have a field, the likeliest first. No two fields share one."""
    return [key, *(other for other in HEADINGS.get(key, ()) if other not in map(heading_key, fields))]


class _Text:
    """The chunks as one editable array of bytes, since a batch may be thousands of small files."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.bytes = np.concatenate([np.frombuffer(part, np.uint8) for chunk in chunks for part in (chunk.data, b"\n")])
        self._chunks = chunks
        self._chunk_starts = np.cumsum([0, *(len(chunk.data) + 1 for chunk in chunks[:-1])])
        if not is_text(self.bytes):
            for chunk in chunks:
                chunk.checked()
        self._line_ends = np.flatnonzero(self.bytes == ord("\n"))

    def between(self, starts: Positions, ends: Positions) -> pl.Series:
        return slices(self.bytes, starts, ends)

    def blank(self, starts: Positions, ends: Positions) -> None:
        lengths = ends - starts
        self.bytes[np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())] = ord(" ")

    def chunk_of(self, positions: Positions) -> Positions:
        return np.searchsorted(self._chunk_starts, positions, side="right") - 1

    def places(self, positions: Positions) -> pl.DataFrame:
        chunk = self.chunk_of(positions)
        lines_before = np.searchsorted(self._line_ends, positions)
        line = lines_before - np.searchsorted(self._line_ends, self._chunk_starts)[chunk]
        first_lines = np.array([each.first_line for each in self._chunks])
        files = strings(each.file for each in self._chunks)
        return pl.DataFrame({"file": files.gather(chunk), "line": line + first_lines[chunk]})

    def refuse(self, positions: Positions, problem: str) -> None:
        if len(positions):
            file, line = self.places(positions[:1]).row(0)
            raise MetError.at(file, line, problem)


class _Tags:
    def __init__(self, text: _Text) -> None:
        brackets = np.flatnonzero(text.bytes == ord("<"))
        from_each = pl.Series(cut_text(text.bytes, np.append(brackets, len(text.bytes))))
        found = from_each.str.extract_groups(f"^({TAG})").struct.unnest()
        tag, name = found.get_columns()
        self.starts = brackets[tag.is_not_null().to_numpy()]
        self.ends = self.starts + tag.drop_nulls().str.len_bytes().to_numpy()
        self._names = name.filter(tag.is_not_null()).str.to_lowercase()
        self._text = text

    def pairs(self, name: str) -> tuple[Positions, Positions]:
        """Which tags open and close the element. They must take turns, within one file."""
        opens, closes = ((self._names == tag).arg_true().to_numpy().astype(np.int64) for tag in (name, f"/{name}"))
        both = np.sort(np.concatenate([opens, closes]))
        out_of_turn = np.flatnonzero(np.isin(both, closes) != np.arange(len(both)) % 2)
        tag = name.upper()
        if len(out_of_turn) and out_of_turn[0] % 2 == 0:
            self._text.refuse(self.starts[both[out_of_turn]], f"</{tag}> has no <{tag}>")
        unclosed = both[out_of_turn - 1] if len(out_of_turn) else opens[len(closes) :]
        if not len(unclosed):
            unclosed = opens[self._text.chunk_of(self.starts[opens]) != self._text.chunk_of(self.starts[closes])]
        self._text.refuse(self.starts[unclosed], f"<{tag}> has no </{tag}>; is the file cut short?")
        return opens, closes

    def content(self, name: str, opens: Positions, closes: Positions) -> pl.Series:
        """For each element between these tags, the text of all that it holds with this name, or null."""
        first, last = self.pairs(name)
        owners = np.searchsorted(opens, first) - 1
        held = pl.DataFrame({"owner": owners, "text": self._text.between(self.ends[first], self.starts[last])})
        held = held.filter(last < np.append(closes, -1)[owners]).group_by("owner").agg(pl.col("text").str.join("\n"))
        return strings([]).clear(len(opens)).scatter(held["owner"], held["text"])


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


def settle_text(columns: Columns, searched: Sequence[str] = _READING_ORDER) -> None:
    """Ask if an unread column holds more words than what is taken for the text. Any other prose is diagnosed."""
    body = next((role for role in reversed(_READING_ORDER) if any(columns.cells(role))), "text")
    words = word_count(columns.cells(body))
    columns.settle("text", HEADINGS["text"], lambda cells: is_prose(cells) and word_count(cells) > words, body)
    columns.diagnose_unread("text", is_prose, searched)


def _headings(named: Named) -> Headings:
    """What the user names as the text is all of it."""
    return {role: keys for role, keys in HEADINGS.items() if "text" not in named or role in ("docno", *named)}


def parse_json(chunks: Sequence[Chunk], named: Named, fields: Sequence[str], parting: str) -> pl.DataFrame:
    own = {column_of(field): [field] for field in fields if heading_key(field) not in named}
    records, rows = JsonRecords({**_headings(named), **own}, "docs", {**named, **own}, may_be_bare=bool(fields)), []
    for chunk in chunks:
        for line, record in records.read(chunk.checked(), chunk.file, chunk.first_line):
            text = parting.join(filter(None, map(record.get, _READING_ORDER)))
            texts = [record.get(column_of(field), record.get(heading_key(field))) for field in fields]
            rows.append((record["docno"], text, chunk.file, line, *texts))
    for columns in () if fields else records.columns():
        settle_text(columns)
    return documents_frame(rows, fields)


def parse_smart(chunks: Sequence[Chunk], fields: Sequence[str]) -> pl.DataFrame:
    markers, rows = [_SMART_FIELDS.get(field.lower(), field.upper()) for field in fields], []
    if len(set(markers)) < len(markers):
        raise MetError(f"--search names one field of {chunks[0].file} twice: its text and its abstract are both .W")
    for chunk in chunks:
        for line, docno, texts in smart_records(chunk.checked().decode(), chunk.file, chunk.first_line):
            text = "".join(text for marker, text in texts.items() if marker not in _NOT_TEXT)
            rows.append((docno, text, chunk.file, line, *map(texts.get, markers)))
    return documents_frame(rows, fields)


def parse_delimited(chunks: Sequence[Chunk], named: Named, fields: Sequence[str], parting: str) -> pl.DataFrame:
    frames = []
    for chunk in chunks:
        sheet = parse_table(
            chunk.checked(), chunk.file, HEADINGS, named, layout=chunk.layout, first_line=chunk.first_line
        )
        columns = sheet.layout.columns
        content = [name for name in columns if name in _READING_ORDER]
        missing_separator(sheet, chunk.file, content[0], "a document id and its text")
        if list(columns[columns.index(content[0]) :]) != content:  # a stray separator shifts text out of its column
            refuse_surplus(sheet, chunk.file)
        if None in columns and not fields:
            settle_text(sheet.columns(chunk.file, "docs"))
        parts = _READING_ORDER if sheet.layout.has_header else dict.fromkeys(content)
        text = pl.concat_str(*parts, "rest", separator=parting, ignore_nulls=True)
        rows = sheet.rows.select("docno", text.alias("text"), pl.lit(chunk.file).alias("file"), "line")
        frames.append(
            rows.with_columns(_cells_of(field, fields, sheet, chunk.file).alias(column_of(field)) for field in fields)
        )
    return pl.concat(frames).cast(pl.Schema(SCHEMA))


def _cells_of(field: str, fields: Sequence[str], sheet: Sheet, file: str) -> pl.Series:
    """What follows the last column belongs to it."""
    key, layout = heading_key(field), sheet.layout
    headings = list(map(heading_key, layout.header))
    is_taken = (
        key in layout.columns and layout.has_header and headings[layout.columns.index(key)] in map(heading_key, fields)
    )
    if key in headings and key not in sheet.named:
        cells, is_last = sheet.cells[:, headings.index(key)], key == headings[-1]
    elif key in sheet.named or (key in _READING_ORDER and not is_taken):
        if not layout.has_header and key not in sheet.named and any(each.count() for each in sheet.cells[:, 2:]):
            problem = f"the table has no header, so nothing shows which column is the {key}"
            raise MetError.at(file, layout.first_line, f"{problem}. Add one, or {how_to_name('docs', key, ['N'])}")
        cells, is_last = sheet.rows[key], key == layout.columns[-1]
    else:
        return strings([]).clear(sheet.rows.height)
    return (cells + ("\n" + sheet.rows["rest"]).fill_null("")) if is_last else cells


def field_names(chunk: Chunk) -> list[str]:
    """The fields that the chunk's first documents have, for a message."""
    if chunk.format == "table":
        return [name.strip(' "') for name in chunk.layout.header] if chunk.layout and chunk.layout.header else ["text"]
    if chunk.format == "smart":
        return list(_SMART_FIELDS)
    if chunk.format == "json":
        return first_keys(chunk.checked(), chunk.file)
    return list(
        dict.fromkeys(re.findall(r"</([A-Za-z][\w:.-]*)\s*>", chunk.data[:_HEAD_BYTES].decode(errors="replace")))
    )


def table_layout(head: bytes, file: str, named: Named, fields: Sequence[str]) -> Layout:
    """The layout of a table of documents. A header that is half understood would lose text, or count as a document."""
    headings = {**_headings(named), "text": (*HEADINGS["text"], *fields)}  # a field that is searched is text enough
    sheet = parse_table(head, file, headings, named)
    layout, meaning = sheet.layout, meanings(HEADINGS)
    line, cells, roles = layout.first_line - 1, layout.header, set(layout.columns)
    if not layout.has_header and not named:
        if sheet.rows.is_empty() or layout.separator == " ":
            return layout
        line, *first_row = sheet.rows.row(0)
        cells = tuple(filter(None, first_row))
        roles = {meaning.get(heading_key(cell)) for cell in cells}
        if not roles & {"docno", "text"}:
            return layout
    if "docno" in roles and (roles & {"text", "abstract"} or roles == {"docno", "title"}):
        return layout
    lacking = "text" if "docno" in roles else "id"
    problem = f"the header names no {lacking} column: {examples(cells, 8)}"
    raise MetError.at(file, line, f"{problem}. Rename one, or {how_to_name('docs', lacking, ['NAME'])}")
