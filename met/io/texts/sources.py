"""The texts of a file, a folder or an archive, whatever their kind."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePath

import polars as pl

from met import limits
from met._util.progress import progress
from met.diagnostics import diagnose
from met.errors import MetError, printable
from met.io.archives import ABOUT_THE_DATA, Member, drain, files_under, members, plain_name, read_whole
from met.io.binary_tables import WORKBOOK_SUFFIXES
from met.io.html_pages import PAGE_SUFFIXES, as_declared, refuse_deep
from met.io.ir.document_formats import SMART_BEGINNING
from met.io.markup import decode_entities, without_html
from met.io.source import Source
from met.io.texts.pages import Site, read_markdown
from met.io.texts.records import read_documents, read_json, read_rows
from met.io.texts.text import Text, Wanted

_SUFFIXES = {
    "usfm": (".usfm", ".sfm"),
    "markdown": (".md", ".markdown", ".mdx"),
    "html": PAGE_SUFFIXES,
    "json": (".jsonl", ".ndjson", ".json", ".parquet"),
    "table": (".tsv", ".csv", *WORKBOOK_SUFFIXES),
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
_BEGINNINGS = {
    "usfm": re.compile(rb"\s*\\id\s"),
    "dump": re.compile(rb"\s*(<\?xml[^>]*>\s*)?<mediawiki[\s>]"),
    "sgml": re.compile(rb"(?i)\s*(<[^<>]*>\s*)*<doc[\s>]"),
    "smart": SMART_BEGINNING,
}
# Of these, a source gives the first that it holds. So a Bible's notice or a site's robots.txt is no text.
_PRECEDENCE = (("usfm",), ("dump",), ("markdown", "html", "json", "table"), ("sgml",), ("smart",), ("plain",))
_HEAD_BYTES = 4096


class Texts:
    """A source that can be read more than once. A page's id is its path; a record without an id gets its position."""

    def __init__(self, source: Source, topics_from: str | None) -> None:
        self._source, self._topics_from = source, topics_from
        self._files = [file for file in files_under(source.path, source.leaves_out) if not source.leaves_out(file.path)]
        kinds = {member.name: _kind(member, member.name == str(source)) for member in self._members()}
        self._kinds = _to_read(kinds)
        self._held = set(self._kinds.values())
        if skipped := [self._inside(name) for name in kinds if name not in self._kinds]:
            diagnose("skipped-files", count=len(skipped), examples=skipped)
        for option, is_given in (
            ("--selector", source.selector),
            ("--topics-from keywords", topics_from == "keywords"),
        ):
            if is_given and "html" not in self._held:
                raise MetError(f"{source} holds no web page, so {option} does not apply")
        pages = (self._whole(member) for member in self._of_kinds({"html"})) if "html" in self._held else ()
        self._site = Site(pages, source.selector, topics_from == "keywords")

    def __call__(self, wanted: Wanted) -> Iterator[Text]:
        if "dump" in self._held:
            from met.io.texts.wikipedia import read_articles

            yield from read_articles(self._of_kinds(self._held), wanted)
            return
        for position, (docno, titles, text) in enumerate(self._texts(), 1):
            if wanted(docno := docno or f"text-{position}"):
                yield Text(docno, titles, text)

    def _texts(self) -> Iterator[Text]:
        if self._held & {"sgml", "smart"}:
            archives = {str(parent) for name in self._kinds for parent in PurePath(name).parents}
            files = [file for file in self._files if file.path in self._kinds or file.path in archives]
            yield from _of_rows(read_documents(files, self._source, "smart" in self._held))
            return
        unfit = []
        for member in self._of_kinds({"html"} if self._topics_from == "keywords" else self._held):
            docno = self._inside(member.name)
            match self._kinds[member.name]:
                case "usfm":
                    from met.io.texts.usfm import read_sections

                    yield from read_sections(self._whole(member), member.name)
                case "html":
                    titles, text = self._site.read(self._whole(member))
                    if text is None:
                        unfit.append(docno)
                    else:
                        yield Text(docno, titles, text)
                case "markdown":
                    title, text = read_markdown(self._whole(member))
                    yield Text(docno, [title], text)
                case "plain":
                    yield Text(docno, [], self._whole(member))
                case kind:
                    yield from _of_rows(self._records(member, kind))
        if unfit and len(unfit) == sum(kind == "html" for kind in self._kinds.values()):
            raise MetError(f"--selector fits nothing in any page of {self._source}")
        if unfit:
            diagnose("pages-without-content", count=len(unfit), examples=unfit)

    def _records(self, member: Member, kind: str) -> Iterator[pl.DataFrame]:
        source = replace(self._source, path=Path(member.name))
        try:
            yield from (read_json if kind == "json" else read_rows)(member, source, self._topics_from == "first-words")
        except MetError as error:
            if "html" not in self._held:
                raise
            raise MetError(f"{error}. If the file holds no texts, add --exclude '*{source.suffix}'") from error

    def _members(self) -> Iterator[Member]:
        with progress("Reading", len(self._files)) as advance:
            for file in self._files:
                for member in members(file):
                    if not self._source.leaves_out(member.name):
                        yield member
                    if member.name != file.path:
                        drain(member.blocks)
                advance(1)

    def _of_kinds(self, kinds: set[str]) -> Iterator[Member]:
        return (member for member in self._members() if self._kinds.get(member.name) in kinds)

    def _inside(self, name: str) -> str:
        inside = PurePath(name).relative_to(self._source.path)
        return printable(inside.as_posix() if inside.name else self._source.path.name)

    def _whole(self, member: Member) -> str:
        raw, is_page = read_whole(member.blocks, member.name, limits.RECORD_BYTES), self._kinds[member.name] == "html"
        if is_page and self._source.encoding.startswith("utf-8"):
            raw = as_declared(raw)
        text = replace(self._source, path=Path(member.name), content=raw).text()
        if is_page:
            refuse_deep(text, member.name)
        return text


def _kind(member: Member, is_named: bool) -> str:
    """By the suffix, or else by the beginning. Empty for a file of no kind, unless the user named this very file."""
    suffix = plain_name(PurePath(member.name)).suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    head = next(member.blocks, b"")[:_HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    if kind := next((kind for kind, pattern in _BEGINNINGS.items() if pattern.match(head)), None):
        return kind
    if is_named:
        return "json" if head.lstrip().startswith(b"{") else "table"
    return "plain" if suffix == ".txt" else ""


def _to_read(kinds: dict[str, str]) -> dict[str, str]:
    """The kind of each file that is read. A README decides nothing, but among pages it is one."""
    data = {name: kind for name, kind in kinds.items() if not ABOUT_THE_DATA.search(name)} or kinds
    chosen = next((group for group in _PRECEDENCE if not set(group).isdisjoint(data.values())), ())
    read = {name: kind for name, kind in (kinds if "markdown" in chosen else data).items() if kind in chosen}
    return dict.fromkeys(read, "table") if list(read.values()) == ["plain"] else read  # one text is no collection


def _of_rows(frames: Iterable[pl.DataFrame]) -> Iterator[Text]:
    for rows in frames:
        rows = rows.fill_null("")
        rows = rows.with_columns(decode_entities(without_html(rows[column])) for column in ("title", "text"))
        for docno, title, text in rows.iter_rows():
            yield Text(docno, [title], text)
