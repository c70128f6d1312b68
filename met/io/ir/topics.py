"""Topics: TREC and FIRE markup, delimited text, JSON Lines and SMART queries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from met.errors import MetError, one_of, quote
from met.io.columns import Cells, Columns, Named, has_letters, how_to_name, named_columns
from met.io.ir.document_formats import SMART_BEGINNING, smart_records
from met.io.ir.query_tables import COUNT_HEADINGS, has_header, usual_spellings
from met.io.json_lines import JsonRecords
from met.io.markup import TAG, decode_entities, without_html
from met.io.source import Source, refuse
from met.io.table import Sheet, missing_separator, no_such_column, parse_table, refuse_surplus
from met.languages import language_code

FIELDS = ("title", "desc", "narr")
AS_STORED = {field: f"stored {field}" for field in FIELDS}  # the columns that keep any HTML, as a search engine gets it
BY_POSITION, AS_WRITTEN = "position", "written"  # in place of a column of ids: how the judgments number the topics
HEADINGS = {
    "id": ("qid", "queryid", "topicid", "_id", "id", "num", "number", "topicnumber", "topic"),
    "title": ("title", "query", "text", "querytext", "question"),
    "desc": ("desc", "description"),
    "narr": ("narr", "narrative"),
}
_COUNTED = {**HEADINGS, "count": COUNT_HEADINGS}
_FIELD_OF_TAG = {
    "num": "id", "number": "id", "identifier": "id", "title": "title", "query": "title",
    "desc": "desc", "description": "desc", "question": "desc", "narr": "narr", "narrative": "narr",
}  # fmt: skip
_INLINE_TAGS = ("a", "b", "br", "em", "i", "p", "span", "strong", "sub", "sup", "u")
_LABELS = {"id": "number", "title": "topic", "desc": "description", "narr": "narrative"}
_COMMENT = r"(?s)<!--(?:(?!<!--).)*?-->"
_LANGUAGE = rb"""(?i)<top(?:ics?)?\s(?:[^<>]*[\s:])?lang\s*=\s*["']?([a-z][\w-]*)"""
_TOP_ROWS = 8
_SCHEMA = {"line": pl.Int64, "id": pl.String, "title": pl.String, "desc": pl.String, "narr": pl.String}

_Records = list[tuple[int, dict[str, str]]]


@dataclass(frozen=True)
class TopicFile:
    topics: pl.DataFrame  # id, the fields, and the fields as stored; a field that a topic lacks is empty
    is_smart: bool
    language: str | None
    has_named_ids: bool


def field_names(given: str | Sequence[str]) -> tuple[str, ...]:
    """The fields that a user named, in their usual order."""
    names = re.split("[,+]", given if isinstance(given, str) else ",".join(given))
    long_names = {"description": "desc", "narrative": "narr"}
    wanted = {one_of("topic field", long_names.get(name.strip().lower(), name), FIELDS) for name in names}
    return tuple(name for name in FIELDS if name in wanted)


def read_topics(source: Source, language: str | None = None) -> TopicFile:
    data, named = source.data(), named_columns(source, HEADINGS)
    numbering = "".join(named.get("id", ())).lower()
    if numbering in (BY_POSITION, AS_WRITTEN):
        del named["id"]
    is_smart = bool(SMART_BEGINNING.match(data))
    is_marked_up = False
    if data.lstrip().startswith((b"{", b"[")):
        topics = _json_topics(data, source, named)
    elif is_smart or re.search(rb"(?im)(^|>)[ \t]*<top(ic)?[\s>]", data) or data.lstrip().startswith(b"<"):
        if named:
            raise MetError(f"{source} has no columns to name. --fields chooses what is searched")
        topics = _frame(_smart_topics(data.decode(), source) if is_smart else _marked_up_topics(data.decode()))
        is_marked_up = True
    else:
        topics = _delimited_topics(data, source, named, language)
    topics = checked_topics(topics, source)
    if is_marked_up:  # its entities belong to the format
        topics = topics.with_columns(pl.col(field).alias(stored) for field, stored in AS_STORED.items())
    if numbering == BY_POSITION:
        topics = numbered(topics)
    return TopicFile(topics, is_smart, declared_language(data), bool(numbering))


def read_topic_shards(shards: Sequence[Source], language: str | None) -> TopicFile:
    first, *others = files = [read_topics(shard, language) for shard in shards]
    if not others:
        return first
    topics = pl.concat(file.topics for file in files).unique(["id", *FIELDS], keep="first", maintain_order=True)
    if len(repeats := topics.filter(pl.col("id").is_duplicated())["id"]):
        raise MetError(f"topic {quote(repeats[0])} has two texts in the shards of {shards[0].path.parent}")
    return replace(first, topics=topics)


def numbered(topics: pl.DataFrame) -> pl.DataFrame:
    """The topics with their positions, from 1, as ids."""
    return topics.with_columns(id=pl.int_range(1, pl.len() + 1).cast(pl.String))


def declared_language(data: bytes) -> str | None:
    """The code in the `lang` attribute of marked-up topics, if they agree on one."""
    codes = {language_code(tag.decode()) for tag in re.findall(_LANGUAGE, data)}
    return codes.pop() if len(codes) == 1 else None


def checked_topics(topics: pl.DataFrame, file: object) -> pl.DataFrame:
    """From `line`, `id` and the fields: one row per topic, with tidy text."""
    if topics.is_empty():
        raise MetError(f"{file} holds no topics: expected <top> elements, id<TAB>text lines, JSON Lines or .I records")
    topics = topics.with_columns(pl.col("id", *FIELDS).fill_null(""))
    refuse(topics.filter(pl.col("id") == ""), file, "the topic has no id")
    tidy = [
        decode_entities(without_html(topics[field])).str.replace_all(r"\s+", " ").str.strip_chars() for field in FIELDS
    ]
    stored = (pl.col(field).alias(name) for field, name in AS_STORED.items())
    topics = topics.with_columns(*stored, *tidy).unique(["id", *FIELDS], keep="first", maintain_order=True)
    repeats = topics.filter(~pl.col("id").is_first_distinct())
    if repeats.height:
        first = topics.filter(pl.col("id") == repeats["id"][0])["line"][0]
        refuse(repeats, file, f"topic {quote(repeats['id'][0])} is also on line {first}, with other text")
    return topics.select("id", *FIELDS, *AS_STORED.values())


def _frame(records: _Records) -> pl.DataFrame:
    return pl.DataFrame([{"line": line, **fields} for line, fields in records], schema=_SCHEMA)


def _json_topics(data: bytes, source: Source, named: Named) -> pl.DataFrame:
    records = JsonRecords(HEADINGS, "topics", named)
    topics = _frame(list(records.read(data, source)))
    for columns in records.columns():
        _settle_title(columns)
    return topics


def _settle_title(columns: Columns) -> None:
    columns.settle("title", HEADINGS["title"])
    columns.diagnose_unread("title", has_letters)


def _smart_topics(text: str, source: Source) -> _Records:
    return [
        (line, {"id": number, "title": fields.get("T", "") + fields.get("W", ""), "desc": fields.get("A", "")})
        for line, number, fields in smart_records(text, source)
    ]


def _marked_up_topics(text: str) -> _Records:
    """A field ends at its closing tag or, lacking one, at the next tag. A topic ends at a <top> or second <num>."""
    text = re.sub(_COMMENT, lambda comment: " " + "\n" * comment[0].count("\n"), text)
    records: list[tuple[int, dict[str, list[str]]]] = []
    field, line, at = None, 1, 0
    doubtful: list[str] | None = None  # what follows an unknown tag: the field's only if the field is then closed
    for tag in re.finditer(TAG + r"|\Z", text):
        if field:
            (records[-1][1][field] if doubtful is None else doubtful).append(text[at : tag.start()])
        line += text.count("\n", at, tag.start())
        closes = (tag[1] or "").startswith("/")
        name = re.sub(r"^/?([a-z]{2}-)?", "", (tag[1] or "").lower())  # CLEF writes <EN-title>
        if name in _FIELD_OF_TAG or name in ("top", "topic"):
            if closes and field and field == _FIELD_OF_TAG.get(name):
                records[-1][1][field] += doubtful or []
            field, doubtful = None if closes else _FIELD_OF_TAG.get(name), None
            if not closes and (not field or not records or (field == "id" and "id" in records[-1][1])):
                numbered = re.search(r"""(?i)\s(?:number|num|id)\s*=\s*["']?([^\s"'>]+)""", tag[0])
                records.append((line, {"id in the tag": [numbered[1]]} if numbered else {}))
            if field:
                records[-1][1].setdefault(field, [])
        elif name not in ("", *_INLINE_TAGS) and doubtful is None:
            doubtful = []
        line, at = line + tag[0].count("\n"), tag.end()
    return [(line, _unlabelled({"id": fields.get("id in the tag", [])} | fields)) for line, fields in records]


def _unlabelled(fields: dict[str, list[str]]) -> dict[str, str]:
    texts = {name: " ".join(fields.get(name, [])).strip() for name in _LABELS}
    return {name: re.sub(rf"(?i)^{_LABELS[name]}\s*:\s*", "", text) for name, text in texts.items()}


def _delimited_topics(data: bytes, source: Source, named: Named, language: str | None) -> pl.DataFrame:
    sheet = parse_table(data, source, _COUNTED if has_header(data, source, _COUNTED) else HEADINGS, named)
    rows, layout = sheet.rows, sheet.layout
    texts = [name for name in layout.columns if name in FIELDS]
    if set(layout.columns) - {None} == {"title", "count"}:  # queries with their weights are their own ids
        refuse_surplus(sheet, source)
        queries = usual_spellings(rows["title"], language)
        return rows.with_columns(id=queries, title=queries)
    if "id" not in layout.columns or not texts:
        raise no_such_column(sheet, source, "topics", "id" if texts else "title")
    missing_separator(sheet, source, texts[0], "a topic id and its text")
    if layout.has_header or named:
        _settle_title(sheet.columns(source, "topics"))
        if set(texts) == {layout.columns[-1]}:
            return rows.with_columns(pl.concat_str(texts[0], "rest", separator=" ", ignore_nulls=True))
    elif layout.separator == " " or (layout.separator != "\t" and rows["desc"].has_nulls()):
        whole = pl.concat_str(*FIELDS, "rest", separator=" ", ignore_nulls=True)  # it has spaces and commas of its own
        return rows.with_columns(title=whole, desc=pl.lit(""), narr=pl.lit(""))
    elif rows["desc"].fill_null("").ne("").any():
        _refuse_unproven_fields(sheet, source, is_quoted=f'{layout.separator}"'.encode() in data)
    refuse_surplus(sheet, source)
    return rows


def _refuse_unproven_fields(sheet: Sheet, source: Source, is_quoted: bool) -> None:
    """Without a header, several cells are title, desc and narr if they are surely cells, and the first is a title."""
    separator = sheet.layout.separator
    line, title, desc = sheet.rows.filter(pl.col("desc") != "").select("line", "title", "desc").row(0)
    if (separator != "\t" and not is_quoted) or 2 * sheet.rows["desc"].null_count() > sheet.rows.height:
        width = sum(cell is not None for cell in sheet.rows.head(_TOP_ROWS).select(pl.exclude("line").max()).row(0))
        other, places = f"{title}{separator}{desc}", list(range(2, max(width, 3) + 1))
    elif _are_labels(sheet.rows["title"].to_list()):
        other, places = desc, [3]
    else:
        return
    first, second = (how_to_name("topics", "title", each) for each in ([2], places))
    problem = f"the title could be {quote(title)} or {quote(other)}. For the first, {first}; for the second, {second}"
    raise MetError.at(source, line, f"{problem}. Or add a header")


def _are_labels(cells: Cells) -> bool:
    """Titles differ and hold words. Languages and categories repeat, and codes and weights hold digits."""
    is_code = all(re.fullmatch(r"\S*\d\S*|[a-z]{2}(?:[-_]\w+)?|", cell) for cell in cells)
    return is_code or len(set(cells)) < (len(cells) if all(" " not in cell for cell in cells) else len(cells) / 2)
