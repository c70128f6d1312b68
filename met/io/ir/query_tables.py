"""What judgments, click logs and topic weights share: rows that name a topic by id or by query, and may count it."""

import re
from collections.abc import Sequence

import polars as pl

from met.errors import MetError, quote
from met.io.columns import Cells, Columns, Headings, Named, heading_key, how_to_name, meanings
from met.io.json_lines import JsonRecords
from met.io.markup import decode_entities, without_html
from met.io.source import Source, refuse
from met.io.table import parse_table
from met.text import fold

ID_HEADINGS = ("qid", "query id", "topic id", "num", "topic")
QUERY_HEADINGS = ("query text", "query", "user query", "search query", "search term", "keywords", "question")
DOCUMENT_HEADINGS = ("docno", "doc", "doc id", "document", "document id", "corpus id", "pid")
COUNT_HEADINGS = ("count", "weight", "frequency", "freq", "searches", "volume", "query count", "search count")
BY_ROWS = "rows"  # in place of a column of counts: each row counts 1
_NO_COUNT = r"(?:id|rank|position|page|time|timestamp|date|user|session)$"
CLICK = r"(?i)^(?:[a-z]+[_ .-])?click(?:ed|s|[_ -]?through)?$"  # as a kind of event
_TOP_BYTES = 1 << 16


def query_keys(queries: pl.Series, language: str | None) -> pl.Series:
    """The same for a query in any letter case and spacing, and for the title that is made of it."""
    return _spaced(fold(decode_entities(without_html(queries)), language))


def usual_spellings(queries: pl.Series, language: str | None) -> pl.Series:
    """Each query as it is spelt most often. The order of rows has no bearing."""
    counts = queries.drop_nulls().rename("query").value_counts()
    counts = counts.with_columns(key=query_keys(counts["query"], language), spelling=_spaced(counts["query"]))
    counts = counts.sort("count", "spelling", descending=True).with_columns(pl.col("spelling").first().over("key"))
    return queries.replace_strict(counts["query"], counts["spelling"], return_dtype=pl.String)


def _spaced(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(r"\s+", " ").str.strip_chars()


def has_header(data: bytes, file: object, headings: Headings) -> bool:
    top = data[: data.rfind(b"\n", 0, _TOP_BYTES) + 1] if len(data) > _TOP_BYTES else data
    return parse_table(top, file, headings).layout.has_header


def lone_heading(data: bytes) -> dict[str, Sequence[str]]:
    """By its role, the heading of a topic's column in a first line whose other headings met does not know."""
    line = data[:_TOP_BYTES].lstrip().partition(b"\n")[0].decode(errors="ignore")
    meaning = meanings({"topic": ID_HEADINGS, "query": QUERY_HEADINGS})
    cells = re.split("\t" if "\t" in line else "[,;|]", line.rstrip("\t,;"))
    return {
        meaning[heading_key(cell)]: [cell.strip(' "')] for cell in cells if cells[1:] and heading_key(cell) in meaning
    }


def is_json(data: bytes) -> bool:
    return re.match(rb'\s*(?:\[\s*)?\{\s*["}]', data) is not None


def json_rows(data: bytes, source: Source, headings: Headings, named: Named) -> tuple[pl.DataFrame, list[Columns]]:
    """`line` and a column for each role. Where a record has only a query, that is its `topic` too."""
    fields = {**headings, "topic": (*headings["topic"], *headings["query"])}
    named = {"topic": named["query"], **named} if "query" in named else named
    keys = {role: list(map(heading_key, names)) for role, names in fields.items()}
    records = JsonRecords(keys, source.part, named, may_be_bare=True)
    found = (record | {"line": line} for line, record in records.read(data, source))
    rows = pl.DataFrame(found, schema={"line": pl.Int64, **dict.fromkeys(fields, pl.String)})
    if rows["docno"].str.contains("\n").any():  # a list of documents
        rows = rows.with_columns(pl.col("docno").str.split("\n")).explode("docno")
    return rows.with_columns(pl.col(pl.String).str.strip_chars()), list(records.columns())


def counted_by_rows(named: Named, role: str) -> tuple[dict[str, Sequence[str]], bool]:
    """The named columns, apart from `rows`; and whether that was given for the role."""
    is_given = "".join(named.get(role, ())).lower() == BY_ROWS
    return {each: names for each, names in named.items() if not (is_given and each == role)}, is_given


def settle_log(columns: Columns, role: str) -> None:
    """A table without a column of counts is a log, where each row counts 1. Ask, if a column could hold them."""
    for heading, cells in columns.unread.items():
        if _could_count(cells) and not re.search(_NO_COUNT, heading_key(heading)):
            problem = f"the {role} could be in {quote(heading)}. If so, {how_to_name(columns.part, role, [heading])}"
            other = how_to_name(columns.part, role, [BY_ROWS]) if columns.part else "leave that column out"
            raise MetError.at(columns.file, columns.line, f"{problem}; if each row counts 1, {other}")


def _could_count(cells: Cells) -> bool:
    """Numbers, truth values, or the kinds of event in a log that holds more than clicks."""
    values = {cell.lower() for cell in cells if cell}
    are_events = len(values) > 1 and any(re.match(CLICK, each) for each in values)
    return are_events or (bool(values) and all(re.fullmatch(r"[\d.,]+|true|false|yes|no", each) for each in values))


def counts_in(rows: pl.DataFrame, column: str, file: object, *, are_whole: bool, is_written: bool = True) -> pl.Series:
    """The column as numbers, and null where it is empty. Only in whole numbers is `1,200` surely over a thousand.

    A frame's numbers were not written by anyone, so their points are decimal.
    """
    cells = rows[column].replace("", None).str.to_lowercase().replace(["true", "yes", "false", "no"], [*"1100"])
    could_be_grouped = is_written and cells.str.contains(r"^(?:\d+|[1-9]\d{0,2}(?:[.,\s]\d{3})+)$").all()
    if could_be_grouped and (marked := rows.filter(cells.str.contains(r"\D"))).height:
        if not are_whole or marked.height == cells.count():
            problem = f"{quote(marked[column][0])} could have decimals or thousands"
            refuse(marked, file, f"{problem}. Write thousands without a mark, and decimals with a fourth digit")
        cells = cells.str.replace_all(r"\D", "")
    numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if (faulty := rows.filter(cells.is_not_null() & ~numbers.is_between(0, 1e15).fill_null(False))).height:
        refuse(faulty, file, f"{quote(faulty[column][0])} is no count: expected a number of 0 or more")
    return numbers
