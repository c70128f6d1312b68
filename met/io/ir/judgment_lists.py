"""Judgments as one nested JSON value: from Quepid, OpenSearch and Elasticsearch, or as {topic: {document: grade}}."""

from collections.abc import Iterator
from typing import Any

import orjson
import polars as pl

from met.errors import MetError, quote

# The key of each layout's list: Quepid's ratings or case, its book, OpenSearch's judgment list, and _rank_eval.
_LISTS = ("queries", "query_doc_pairs", "judgmentRatings", "requests")

type _Rating = tuple[object, object, object]  # a topic, a document and a grade


def nested_judgments(data: bytes, file: object) -> pl.DataFrame | None:
    """As from `read_qrels`, or None if the JSON is flat records."""
    try:
        value = orjson.loads(data) if data.lstrip().startswith(b"{") else None
    except orjson.JSONDecodeError:
        return None
    if not isinstance(value, dict):
        return None
    value = value["_source"] if isinstance(value.get("_source"), dict) else value
    if name := next((name for name in _LISTS if isinstance(value.get(name), list)), None):
        column, ratings = "topic" if name == "requests" else "query", _listed(value[name], file)
    elif all(isinstance(grades, dict) for grades in value.values()):
        column, ratings = "key", ((topic, *pair) for topic, grades in value.items() for pair in grades.items())
    else:
        return None
    cells = [[None if cell is None else str(cell).strip() or None for cell in rating] for rating in ratings]
    rows = pl.DataFrame(cells, schema=dict.fromkeys((column, "docno", "grade"), pl.String), orient="row")
    return rows.with_columns(line=1)


def _listed(entries: list[Any], file: object) -> Iterator[_Rating]:
    for entry in entries:
        topic, ratings = _first(entry, "query_text", "query", "id"), _first(entry, "ratings", "judgements")
        if isinstance(ratings, dict):
            ratings = [{"doc_id": docno, "rating": rating} for docno, rating in ratings.items()]
        if not isinstance(topic, str | int) or not isinstance(ratings, list | None):
            raise MetError(f"{file}: expected a query and its ratings, not {quote(entry)}")
        for rating in ratings or [{}]:
            docno = _first(entry, "doc_id") or _first(rating, "doc_id", "docId", "_id")
            is_withheld = _first(rating, "unrateable") or _first(rating, "judge_later")
            yield topic, docno, None if is_withheld else _first(rating, "rating")


def _first(record: object, *keys: str) -> Any:
    return next((record[key] for key in keys if key in record), None) if isinstance(record, dict) else None
