"""Documents that are a file each: texts and web pages. Their ids come from their paths."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from met.io.columns import Named, heading_key
from met.io.html_pages import PAGE_SUFFIXES, as_declared, read_page, refuse_deep
from met.io.ir.document_fields import Step, with_text
from met.io.ir.document_formats import Chunk, documents_frame
from met.text import strings

TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst")
_SUFFIX = f"(?i)(?:{'|'.join(map(re.escape, TEXT_SUFFIXES + PAGE_SUFFIXES))})$"
_FOLDERS = "^.*/"
# What each choice of `--column docs.id` drops from `news/a.txt`.
_DROPPED = {"path": [_SUFFIX], "file": [], "name": [_FOLDERS], "stem": [_FOLDERS, _SUFFIX]}
ID_FORMS = tuple(_DROPPED)


def named_form(named: Named) -> str | None:
    """The form of id that the user chose, if that is all that is named."""
    return next((form for form in ID_FORMS if list(named) == ["docno"] and list(named["docno"]) == [form]), None)


def judged_form(judged: pl.Series, docnos: pl.Series) -> str:
    """The form of id in which most judged ids name a file, given the files' ids in the form `path`."""
    judged, stems = judged.unique(), docnos.str.replace(_FOLDERS, "")
    with_suffix = judged.filter(judged.str.contains(_SUFFIX)).str.replace(_SUFFIX, "")
    pairs = {
        "path": (judged, docnos),
        "file": (with_suffix, docnos),
        "name": (with_suffix, stems),
        "stem": (judged, stems),
    }
    return max(pairs, key=lambda form: pairs[form][0].is_in(pairs[form][1].implode()).sum())


def parse_files(
    chunks: Sequence[Chunk], named: Named, fields: Sequence[str], selector: str | None, steps: Sequence[Step]
) -> pl.DataFrame:
    """The steps are for texts. A page that the selector misses is read whole."""
    texts = strings(_decoded(chunk) for chunk in chunks if chunk.format == "text")
    for step in steps:
        texts = step(texts)
    remaining, keys = iter(texts), list(map(heading_key, fields))
    rows, are_selected = [], []
    for chunk in chunks:
        content, is_selected = _page(chunk, selector) if chunk.format == "page" else ({"text": next(remaining)}, None)
        rows.append((chunk.path, "\n".join(filter(None, content.values())), chunk.file, 1, *map(content.get, keys)))
        are_selected.append(is_selected)
    docno = pl.col("docno")
    for pattern in _DROPPED[named_form(named) or "path"]:
        docno = docno.str.replace(pattern, "")
    documents = with_text(documents_frame(rows, fields), fields).with_columns(docno)
    return documents.with_columns(is_selected=pl.Series(are_selected, dtype=pl.Boolean)) if selector else documents


def _page(chunk: Chunk, selector: str | None) -> tuple[dict[str, str | None], bool]:
    """Its fields, and whether the selector fits."""
    html = _decoded(chunk)
    refuse_deep(html, chunk.file)
    page = read_page(html, selector)
    return {
        "title": page.title,
        "text": read_page(html).text if page.text is None else page.text,
    }, page.text is not None


def _decoded(chunk: Chunk) -> str:
    """`Chunk.checked` is slow for thousands of small files, so it sees only those that are not plainly UTF-8."""
    if b"\0" not in chunk.data:
        with suppress(UnicodeDecodeError):
            return chunk.data.decode("utf-8-sig").replace("\r\n", "\n")
    return (replace(chunk, data=as_declared(chunk.data)) if chunk.format == "page" else chunk).checked().decode()
