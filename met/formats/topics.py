"""Topics: TREC and FIRE markup, delimited text, JSON Lines and SMART queries."""

import re
from dataclasses import dataclass

import polars as pl

from met.errors import MetError, quote
from met.formats import smart
from met.formats.json_lines import json_records
from met.formats.lines import refuse
from met.formats.markup import TAG, decode_entities
from met.formats.source import Source
from met.formats.table import missing_separator, parse_table

FIELDS = ("title", "desc", "narr")
_KEYS = {
    "id": ("qid", "queryid", "topicid", "_id", "id", "num", "number", "topicnumber", "topic"),
    "title": ("title", "query", "text", "querytext", "question"),
    "desc": ("desc", "description"),
    "narr": ("narr", "narrative"),
}
_FIELD_OF_TAG = {"num": "id", "number": "id", "query": "title", "description": "desc", "narrative": "narr"}
_INLINE_TAGS = ("a", "b", "br", "em", "i", "p", "span", "strong", "sub", "sup", "u")
_LABEL = re.compile(r"^\s*(number|topic|description|narrative)\s*:", re.IGNORECASE)
_SCHEMA = {"line": pl.Int64, "id": pl.String, "title": pl.String, "desc": pl.String, "narr": pl.String}

_Records = list[tuple[int, dict[str, str]]]


@dataclass(frozen=True)
class TopicFile:
    topics: pl.DataFrame  # id, title, desc, narr; a field that a topic lacks is empty
    is_smart: bool


def read_topics(source: Source) -> TopicFile:
    data = source.data()
    is_smart = bool(smart.BEGINNING.match(data))
    if is_smart:
        topics = _frame(_smart_topics(data.decode(), source))
    elif data.lstrip().startswith((b"{", b"[")):
        topics = _frame(list(json_records(data, source, _KEYS)))
    elif re.search(rb"(?im)(^|>)\s*<top(ic)?[\s>]", data) or data.lstrip().startswith(b"<"):
        topics = _frame(_marked_up_topics(data.decode()))
    else:
        topics = _delimited_topics(data, source)
    return TopicFile(checked_topics(topics, source), is_smart)


def checked_topics(topics: pl.DataFrame, file: object) -> pl.DataFrame:
    """From `line`, `id` and the fields: one row per topic, with tidy text."""
    if topics.is_empty():
        raise MetError(f"{file} holds no topics: expected <top> elements, id<TAB>text lines, JSON Lines or .I records")
    topics = topics.with_columns(pl.col("id", *FIELDS).fill_null(""))
    refuse(topics.filter(pl.col("id") == ""), file, "the topic has no id")
    tidy = [decode_entities(topics[field]).str.replace_all(r"\s+", " ").str.strip_chars() for field in FIELDS]
    topics = topics.with_columns(tidy).unique(["id", *FIELDS], keep="first", maintain_order=True)
    repeats = topics.filter(~pl.col("id").is_first_distinct())
    if repeats.height:
        first = topics.filter(pl.col("id") == repeats["id"][0])["line"][0]
        refuse(repeats, file, f"topic {quote(repeats['id'][0])} is also on line {first}, with other text")
    return topics.select("id", *FIELDS)


def _frame(records: _Records) -> pl.DataFrame:
    return pl.DataFrame([{"line": line, **fields} for line, fields in records], schema=_SCHEMA)


def _smart_topics(text: str, source: Source) -> _Records:
    return [
        (line, {"id": number, "title": fields.get("T", "") + fields.get("W", ""), "desc": fields.get("A", "")})
        for line, number, fields in smart.smart_records(text, source)
    ]


def _marked_up_topics(text: str) -> _Records:
    """Closing tags are optional: a field ends at the next tag, and a topic at the next <top> or second <num>."""
    records: _Records = []
    field, line, at = None, 1, 0
    for tag in re.finditer(TAG + r"|\Z", text):
        if field:
            records[-1][1][field] = f"{records[-1][1].get(field, '')} {_LABEL.sub('', text[at : tag.start()])}"
        line += text.count("\n", at, tag.start())
        name = (tag[1] or "").lower()
        if name.lstrip("/") not in ("", *_INLINE_TAGS):
            name = re.sub(r"^[a-z]{2}-", "", name)  # CLEF writes <EN-title>
            field = _FIELD_OF_TAG.get(name, name if name in FIELDS else None)
            if name in ("top", "topic") or (field and not records) or (field == "id" and "id" in records[-1][1]):
                numbered = re.search(r"""(?i)\snumber\s*=\s*["']?([^\s"'>]+)""", tag[0])
                records.append((line, {"id": numbered[1]} if numbered else {}))
        line, at = line + tag[0].count("\n"), tag.end()
    for _, fields in records:
        fields["id"] = fields.get("id", "").strip()
    return records


def _delimited_topics(data: bytes, source: Source) -> pl.DataFrame:
    sheet = parse_table(data, source, _KEYS)
    if "id" not in sheet.layout.columns:
        raise MetError.at(source, sheet.layout.first_line - 1, "the header names no id column, such as qid or id")
    texts = [name for name in sheet.layout.columns if name in FIELDS]
    missing_separator(sheet, source, texts[0], "a topic id and its text")
    if sheet.layout.has_header:
        last = sheet.layout.columns[-1]
        if last not in FIELDS:
            return sheet.rows
        return sheet.rows.with_columns(pl.concat_str(last, "rest", separator=" ", ignore_nulls=True))
    whole = pl.concat_str(*FIELDS, "rest", separator=" ", ignore_nulls=True)
    if sheet.layout.separator != "\t":  # text has spaces and commas of its own, so without a header all is title
        return sheet.rows.with_columns(title=whole, desc=pl.lit(""), narr=pl.lit(""))
    refuse(sheet.rows.filter(pl.col("rest").is_not_null()), source, "more columns than id, title, desc and narr")
    return sheet.rows
