"""How often topics are asked: a table of counts, or a log with a line for each asking."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from met.errors import MetError, quote
from met.io.columns import Columns, Named, heading_key, how_to_name, named_columns
from met.io.ir.qrels import ROLES as QREL_ROLES
from met.io.ir.query_tables import (
    COUNT_HEADINGS,
    ID_HEADINGS,
    QUERY_HEADINGS,
    counted_by_rows,
    counts_in,
    has_header,
    is_json,
    json_rows,
    lone_heading,
    settle_log,
)
from met.io.source import Source, refuse, split_lines
from met.io.table import parse_table, refuse_surplus, unquoted

ROLES = {
    "topic": (*ID_HEADINGS, "_id", "id"),
    "count": COUNT_HEADINGS,
    "query": (*QUERY_HEADINGS, "title", "text"),
    "docno": QREL_ROLES["docno"],
    "time": ("timestamp", "date", "user", "user id", "session", "session id"),  # these only show the header of a log
}
_NUMBER = r'"?(?<count>\d[\d.]*(?:,\d+)?)"?'
_COUNTED_LINES = (rf"^(?<topic>.*?\S)\s*[\t,; ]\s*{_NUMBER}$", rf"^{_NUMBER}\s+(?<topic>.+)$")  # or as by `uniq -c`


@dataclass(frozen=True)
class Askings:
    """`rows` has `line`, `count`, and `query`, `topic` or both. Either may hold ids or text."""

    file: str
    rows: pl.DataFrame
    is_log: bool  # what it lacks was never asked
    repeats_counts: bool = False  # as judgments do, on each of a topic's rows


def read_weights(source: Source) -> Askings:
    data = source.data()
    named, is_log = counted_by_rows(named_columns(source, ROLES), "count")
    if is_json(data):
        rows, samples = json_rows(data, source, ROLES, _as_topic(named))
    elif named or has_header(data, source, ROLES) or (named := lone_heading(data)):
        sheet = parse_table(data, source, ROLES, _as_topic(named))
        refuse_surplus(sheet, source)
        rows, samples = sheet.rows, [sheet.columns(source, "weights")]
    else:
        return _without_a_header(data, source, is_log)
    if rows.is_empty():
        raise MetError(f"{source} holds no weights")
    return askings_by_roles(rows, samples, is_log)


def _as_topic(named: Named) -> Named:
    """A column's values tell whether it holds ids or queries."""
    return {"topic" if role == "query" else role: names for role, names in named.items()}


def askings_by_roles(rows: pl.DataFrame, samples: Sequence[Columns], is_log: bool = False) -> Askings:
    """From rows with a string column for each role, and a sample of each shape of row."""
    first = samples[0]
    headings = {role: heading for sample in samples for role, (heading, _) in sample.read.items()}
    keys = ["topic"] if "topic" in first.named else [role for role in ("query", "topic") if role in headings]
    if not keys or ("docno" in headings and "count" not in headings and not is_log):  # its rows are no askings
        role = "count" if keys else "query"
        problem = f"there is no {role} column. Call one so, or {how_to_name(first.part, role, ['NAME'])}"
        raise MetError.at(first.file, first.line, problem)
    if "count" in headings and not is_log:
        for sample in samples:
            sample.settle("count", COUNT_HEADINGS)
        are_whole = heading_key(headings["count"]) != "weight"
        counts = counts_in(rows, "count", first.file, are_whole=are_whole, is_written=first.part is not None)
        return Askings(str(first.file), rows.select("line", *keys, counts), False, "docno" in headings)
    for sample in () if is_log else samples:
        settle_log(sample, "count")
    return _log(rows.select("line", *keys), first.file)


def _without_a_header(data: bytes, source: Source, is_log: bool) -> Askings:
    lines = split_lines(data, source).with_columns(pl.col("text").str.strip_chars().str.strip_chars_end(",;"))
    lines = lines.filter(pl.col("text") != "")
    if lines.is_empty():
        raise MetError(f"{source} holds no weights")
    are_cells = lines["text"].str.contains("[\t,;]")
    is_log = is_log or (not are_cells.any() and lines["text"].is_duplicated().any())  # queries may end in numbers too
    patterns = _COUNTED_LINES[::-1] if re.match(rb" +\d+ \S", data) else _COUNTED_LINES  # `uniq -c` pads its counts
    for pattern in () if is_log else patterns:
        if (fits := lines["text"].str.contains(pattern)).all():
            rows = lines.select("line", pl.col("text").str.extract_groups(pattern).struct.unnest())
            counts = counts_in(rows, "count", source, are_whole=False)
            return Askings(str(source), rows.select("line", unquoted(pl.col("topic")), counts), is_log=False)
        if 2 * (fits & are_cells).sum() > lines.height:
            faulty = lines.filter(~fits)
            problem = f"expected a topic and its count, not {quote(faulty['text'][0])}"
            refuse(faulty, source, f"{problem}. A header would be: query,count")
    return _log(lines.select("line", topic=unquoted(pl.col("text"))), source)


def _log(rows: pl.DataFrame, file: object) -> Askings:
    if not rows.to_series(1).is_duplicated().any():
        raise MetError(
            f"{file} gives no weights: it has no column headed count, and it is no log, as no line repeats a query"
        )
    return Askings(str(file), rows.with_columns(count=1.0), is_log=True)
