"""Texts with titles: JSON Lines, delimited text, or Markdown pages in a folder or an archive."""

import html
import re
from contextlib import suppress
from pathlib import Path, PurePath

import polars as pl
from markdown_it import MarkdownIt
from markdown_it.token import Token

from met import limits
from met._util.progress import progress
from met.diagnostics import diagnose
from met.errors import MetError
from met.io.archives import Member, files_under, members, plain_name
from met.io.columns import Columns, Named, how_to_name, named_columns
from met.io.ir.document_formats import ID_KEYS, TEXT_KEYS, TITLE_KEYS, settle_text
from met.io.json_lines import JsonRecords
from met.io.markup import without_html
from met.io.source import Source, refuse
from met.io.table import missing_separator, parse_table

_MARKDOWN = (".md", ".markdown", ".mdx")
_RECORDS = (".jsonl", ".ndjson", ".json", ".tsv", ".csv")
_HEADINGS = {"text": TEXT_KEYS, "title": (*TITLE_KEYS, "heading"), "docno": ID_KEYS}
_HEAD_BYTES = 1 << 16
_SWAPPED_RATIO = 2
_SCHEMA = {"docno": pl.String, "title": pl.String, "text": pl.String}

_PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w#-])(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^title[ \t]*[:=][ \t]*(?:[>|][-+]?)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE | re.IGNORECASE)
_HTML_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<[^<>]*>", re.DOTALL)


def read_titled_texts(source: Source) -> pl.DataFrame:
    """`docno`, `title` and `text`. A page's id is its path; a record without an id gets its position."""
    tables: list[pl.DataFrame] = []
    pages: list[tuple[str, str, str]] = []
    skipped: list[str] = []
    files, named = files_under(source.path), named_columns(source, _HEADINGS)
    with progress("Reading", len(files)) as advance:
        for file in files:
            for member in members(file):
                name = PurePath(member.name).relative_to(source.path)
                suffix = plain_name(PurePath(member.name)).suffix.lower()
                if suffix in _MARKDOWN:
                    page = _content(member, source, limits.RECORD_BYTES).decode()
                    pages.append((name.as_posix() if name.name else source.path.name, *read_page(page)))
                elif suffix in _RECORDS or not name.name:
                    rows = _records(_content(member, source, limits.WHOLE_FILE_BYTES), member.name, suffix, named)
                    tables.append(rows.with_columns(text=without_html(rows["text"])))
                else:
                    skipped.append(str(name))
            advance(1)
    if skipped:
        diagnose("skipped-files", count=len(skipped), examples=skipped)
    texts = pl.concat([*tables, pl.DataFrame(pages, schema=_SCHEMA, orient="row")]).fill_null("")
    numbered = "text-" + pl.int_range(1, pl.len() + 1).cast(pl.String)
    return texts.with_columns(pl.when(pl.col("docno") == "").then(numbered).otherwise("docno").alias("docno"))


def _content(member: Member, source: Source, limit: int) -> bytes:
    raw = bytearray()
    for block in member.blocks:
        raw += block
        if len(raw) > limit:
            raise MetError(f"{member.name} is over the limit of {limits.megabytes(limit)}")
    return Source(Path(member.name), source.encoding, source.part, bytes(raw)).data()


def _records(data: bytes, file: str, suffix: str, named: Named) -> pl.DataFrame:
    if "json" in suffix or (suffix not in _RECORDS and data.lstrip().startswith(b"{")):
        records = JsonRecords(_HEADINGS, "docs", named)
        texts = pl.DataFrame([record for _, record in records.read(data, file)], schema=_SCHEMA)
        for columns in records.columns():
            _settle(columns)
        return texts
    sheet = parse_table(data, file, _HEADINGS, named, separator=_separator(data, file, named))
    if sheet.layout.has_header or named:
        if absent := [role for role in ("title", "text") if role not in sheet.layout.columns]:
            raise MetError(
                f"{file} has no {absent[0]} column. Call one so, or {how_to_name('docs', absent[0], ['NAME'])}"
            )
        missing_separator(sheet, file, "text", "a title and a text")
        refuse(sheet.rows.filter(pl.col("rest").is_not_null()), file, "there are more cells than the header names")
        _settle(sheet.columns(file, "docs"))
        return sheet.rows.select(*_SCHEMA)
    sheet = parse_table(data, file, {"title": (), "text": ()}, separator="\t")
    missing_separator(sheet, file, "text", "title<TAB>text, or a header that names the columns")
    third = sheet.rows.filter(pl.col("rest").is_not_null())
    refuse(third, file, "there are more than two columns. Name them in a header, such as id<TAB>title<TAB>text")
    titles, bodies = sheet.rows.select(pl.col("title", "text").str.len_chars().cast(pl.Int64).sum()).row(0)
    if titles > _SWAPPED_RATIO * bodies > 0:
        raise MetError(f"{file}: the columns seem swapped, as the first is far longer. Name them, as in text<TAB>title")
    return sheet.rows.select(pl.lit("").alias("docno"), "title", "text")


def _separator(data: bytes, file: str, named: Named) -> str:
    """A title holds spaces and commas, so the first cell does not tell the separator as an id would. A header does."""
    head = data[: data.find(b"\n", _HEAD_BYTES) + 1 or None]
    untabbed = head[: head.rfind(b"\n", 0, head.find(b"\t")) + 1] if b"\t" in head else head
    for separator in ",;":
        with suppress(MetError):
            if parse_table(untabbed, file, _HEADINGS, named, separator=separator).layout.has_header:
                return separator
    return "," if named and b"\t" not in head else "\t"


def _settle(columns: Columns) -> None:
    columns.settle("title", _HEADINGS["title"])
    settle_text(columns, ["text"])


def read_page(page: str) -> tuple[str, str]:
    """The title (the front matter's, else the first heading, else empty) and the rest, without markup or addresses."""
    title = ""
    if front := _FRONT_MATTER.match(page):
        page = page[front.end() :]
        title = declared[1].strip().strip("\"'") if (declared := _TITLE.search(front[2])) else ""
    blocks: list[str] = []
    in_heading = False
    for token in _PARSER.parse(page):
        text = _plain(token).strip()
        if text and in_heading and not title:
            title = text
        elif text and not (in_heading and text == title):
            blocks.append(text)
        in_heading = token.type == "heading_open"
    return title, "\n".join(blocks)


def _plain(token: Token) -> str:
    if token.children is not None:
        return "".join(map(_plain, token.children))
    if token.type.endswith("break"):
        return " "
    return html.unescape(_HTML_TAG.sub(" ", token.content)) if token.type.startswith("html") else token.content
