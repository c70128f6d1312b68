"""Documents as JSON: plain records, or what Elasticsearch and OpenSearch take and give.

A dump has a hit a line, with `_id` and `_source`. A response has such hits under `hits.hits`. A bulk file has a line
with an action and the id, then a line with the document.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import orjson
import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.columns import Named, heading_key, how_to_name
from met.io.ir.document_fields import column_of
from met.io.ir.document_formats import (
    ID_KEYS,
    READING_ORDER,
    Chunk,
    Format,
    documents_frame,
    headings_read,
    settle_text,
)
from met.io.json_lines import RECORDS_SAMPLED, JsonRecords, Values, json_values, nested_names

_ACTION = re.compile(rb'\s*\{\s*"(?:index|create|update|delete)"\s*:\s*\{[^{}]*\}\s*\}[ \t]*(?:[\r\n]|$)')
_INDENTED = re.compile(rb"\s*(?:\[|\{[ \t]*[\r\n])")
_BETWEEN_OBJECTS = re.compile(rb"(?<=[\r\n]\})(?=\s*\{)")


def json_format(head: bytes) -> Format:
    return "bulk" if _ACTION.match(head) else "indented" if _INDENTED.match(head) else "json"


def last_pair_end(lines: bytes) -> int:
    """In whole lines of a bulk file, whose last action may still lack its document."""
    lines = lines.rstrip()
    start = max(lines.rfind(b"\n"), lines.rfind(b"\r")) + 1
    return start if _ACTION.match(lines, start) else len(lines)


def document_records(named: Named, fields: Sequence[str], parting: str = "\n") -> JsonRecords:
    own = {column_of(field): [field] for field in fields if heading_key(field) not in named}
    searched = ("docno", *map(heading_key, fields))
    headings = {role: keys for role, keys in headings_read(named).items() if not fields or role in searched} | own
    return JsonRecords(headings, "docs", {**named, **own}, may_be_bare=bool(fields), joint=parting)


def parse_json(chunks: Sequence[Chunk], named: Named, fields: Sequence[str], parting: str) -> pl.DataFrame:
    records, rows = document_records(named, fields, parting), []
    for chunk in chunks:
        for line, record in records.of(document_values(chunk, "docno" in named), chunk.file):
            text = parting.join(filter(None, map(record.get, READING_ORDER)))
            texts = [record.get(column_of(field), record.get(heading_key(field))) for field in fields]
            rows.append((record["docno"], text, chunk.file, line, *texts))
    for columns in () if fields else records.columns():
        settle_text(columns)
    return documents_frame(rows, fields)


def first_keys(chunk: Chunk) -> list[str]:
    """Those of the first documents."""
    return nested_names([record for _, record in islice(document_values(chunk, is_id_named=True), RECORDS_SAMPLED)])


def document_values(chunk: Chunk, is_id_named: bool) -> Values:
    """Each document as one object, whatever an engine wrapped it in."""
    values = (_indented if chunk.format == "indented" else json_values)(chunk.checked(), chunk.file, chunk.first_line)
    for line, value in _bulk_hits(values, chunk.file) if chunk.format == "bulk" else values:
        if type(value) is dict and ("_source" in value or "hits" in value):
            for hit in _hits(value, chunk.file):
                yield line, _unwrapped(hit, chunk.file, line, is_id_named)
        else:
            yield line, value


def _indented(data: bytes, file: str, line: int) -> Iterator[tuple[int, Any]]:
    """One array, or objects one after another."""
    for part in _BETWEEN_OBJECTS.split(data):
        try:
            value = orjson.loads(part) if part.strip() else []
        except orjson.JSONDecodeError as error:
            problem = f"expected one JSON object a line, or an array of them ({error.msg})"
            raise MetError.at(file, line + error.lineno - 1, problem) from error
        begins = line + part.count(b"\n", 0, len(part) - len(part.lstrip()))
        yield from ((begins, item) for item in (value if isinstance(value, list) else [value]))
        line += part.count(b"\n")


def _hits(value: dict[str, Any], file: str) -> list[Any]:
    """Those of a response, or else the value itself."""
    match value:
        case {"hits": {"hits": list(hits)} as found}:
            total = found["total"].get("value") if isinstance(found.get("total"), dict) else found.get("total")
            is_paged = "_scroll_id" in value or not hits or (isinstance(hits[0], dict) and "sort" in hits[0])
            if isinstance(total, int) and total > len(hits) and not is_paged:
                diagnose("partial-response", file=file, count=len(hits), total=total)
            return hits
    return [value]


def _unwrapped(hit: Any, file: str, line: int, is_id_named: bool) -> Any:
    """A hit's document, with the engine's id."""
    if not isinstance(hit, dict) or not isinstance(document := hit.get("_source"), dict):
        return hit
    if (docno := hit.get("_id")) is None:
        return document
    for key in () if is_id_named else _id_keys(tuple(document)):
        if isinstance(own := document[key], str | int) and str(own) != str(docno):
            problem = f"the id could be '_id' ({quote(docno)}) or {quote(key)} ({quote(own)})"
            remedy = f"To say which the judgments use, {how_to_name('docs', 'id', ['NAME'])}"
            raise MetError.at(file, line, f"{problem}. {remedy}")
    return {"_id": docno} | document


@lru_cache
def _id_keys(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if heading_key(key) in ID_KEYS[:-2]]  # `document` and `doc` may be the text


def _bulk_hits(values: Iterator[tuple[int, Any]], file: str) -> Values:
    for line, action in values:
        match action, next(values, (line, None))[1]:
            case ({"index": dict(about)} | {"create": dict(about)}, dict(document)) | (
                {"update": dict(about)},
                {"doc": dict(document), "doc_as_upsert": True},
            ):
                yield line, {"_id": about.get("_id"), "_source": document}
            case {"update": _} | {"delete": _}, _:
                problem = "met adds documents, and neither updates nor deletes them"
                raise MetError.at(file, line, f"{problem}. Load the file into the engine, and give a dump of the index")
            case _:
                raise MetError.at(file, line, "expected a bulk action such as index, then a line with its document")
