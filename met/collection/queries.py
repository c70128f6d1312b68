"""Finding the topic that a row of judgments or of weights means, by its id or by its query's text."""

from dataclasses import replace
from urllib.parse import unquote

import polars as pl

from met.collection.collection import NO_TOPICS, Collection
from met.collection.judgments import respelt, without
from met.diagnostics import diagnose
from met.errors import MetError, examples, quote
from met.io.columns import how_to_name
from met.io.ir.query_tables import query_keys, usual_spellings
from met.io.ir.topics import checked_topics
from met.io.ir.weights import Askings
from met.io.source import refuse
from met.text import strings


def topics_from(rows: pl.DataFrame, language: str | None, file: object) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The topics that judgments give, if they hold the queries' text; and their rows with `topic`.

    A query is its own id, unless the judgments give each query one.
    """
    if "query" not in rows.columns:
        return NO_TOPICS, rows if "topic" in rows.columns else rows.rename({"key": "topic"})
    rows = rows.with_columns(usual_spellings(rows["query"], language))
    if "topic" in rows.columns:
        rows = rows.with_columns(pl.col("query").fill_null(pl.col("query").max().over("topic")))
        pairs = _topics(rows.drop_nulls("topic"), file)  # refuses an id with two texts
        if pairs["title"].is_unique().all():
            diagnose("topics-from-judgments", file=file, count=pairs.height)
            return pairs, rows
    rows = rows.with_columns(topic="query")
    topics = _topics(rows.drop_nulls("topic"), file)
    diagnose("topics-from-judgments", file=file, count=topics.height)
    return topics, rows


def _topics(rows: pl.DataFrame, file: object) -> pl.DataFrame:
    distinct = rows.unique(["topic", "query"], keep="first", maintain_order=True)
    return checked_topics(distinct.select("line", id="topic", title="query", desc=pl.lit(""), narr=pl.lit("")), file)


def with_topic_ids(rows: pl.DataFrame, topics: pl.DataFrame, language: str | None, file: object) -> pl.DataFrame:
    """Rows of judgments with `topic`. A query that is no topic's title keeps its text."""
    ids = topics["id"].implode()
    if "topic" in rows.columns and "query" not in rows.columns:
        return rows
    if "topic" in rows.columns and _meet(rows["topic"], topics["id"]):
        _refuse_crossed(rows, topics, language, file)
        return rows
    column = "query" if "query" in rows.columns else "key"
    keys = rows[column].drop_nulls().unique(maintain_order=True).to_frame("key")
    if keys["key"].is_in(ids).all():
        return rows.with_columns(topic=column)
    keys = keys.with_columns(folded=query_keys(keys["key"], language), is_id=pl.col("key").is_in(ids))
    titles = _titles(topics, language).filter(pl.col("folded").is_in(keys["folded"].implode()))
    keys = keys.join(titles.unique("folded"), on="folded", how="left", maintain_order="left")
    as_titles, as_ids = keys.filter(~pl.col("is_id")).drop_nulls("id"), keys.filter("is_id", pl.col("id").is_null())
    if column == "key" and as_titles.is_empty():
        return rows.with_columns(topic=column)
    if column == "key" and as_ids.height:
        raise MetError(
            f"in {file}, {quote(as_ids['key'][0])} is a topic's id, but {quote(as_titles['key'][0])} is a title. If "
            "all are ids, head their column qid; if they are text, head it query_text"
        )
    if (twins := titles.filter(pl.col("folded").is_duplicated()).sort("folded", "id")).height:
        raise MetError(
            f"{file} names topics by their text, but topics {quote(twins['id'][0])} and {quote(twins['id'][1])} are "
            f"both {quote(twins['folded'][0])}. Leave one of them out"
        )
    is_number = pl.col("key").str.contains(r"^\d+$")  # the query 7 is not topic 7
    as_text = pl.when(is_number).then(pl.format('"{}"', "key")).when("is_id").then("key")
    own = keys.select(pl.coalesce("id", as_text, usual_spellings(keys["key"], language))).to_series()
    return rows.with_columns(topic=pl.col(column).replace_strict(keys["key"], own, default=None))


def _refuse_crossed(rows: pl.DataFrame, topics: pl.DataFrame, language: str | None, file: object) -> None:
    """Ids from another tool may number the same queries otherwise."""
    titles = _titles(topics, language)
    is_a_title = pl.col("written").is_in(titles["folded"].implode())
    crossed = _beside_titles(rows, titles, language).filter(pl.col("written") != pl.col("folded"), is_a_title)
    if crossed.height:
        topic, query, title = map(quote, crossed.select("topic", "query", "folded").row(0))
        problem = f"topic {topic} is {query} here, but {title} among the topics"
        remedy = f"To go by the text, {how_to_name('qrels', 'query', ['NAME'])}; to go by id, remove that column"
        refuse(crossed, file, f"{problem}. {remedy}")


def _meet(judged: pl.Series, ids: pl.Series) -> bool:
    judged = judged.drop_nulls().unique()
    return bool(respelt(judged, ids).is_in(ids.implode()).any())


def _titles(topics: pl.DataFrame, language: str | None) -> pl.DataFrame:
    return topics.select("id", folded=query_keys(topics["title"], language))


def weighted(collection: Collection, askings: Askings) -> Collection:
    """With a weight for each of the topic set. One that was never asked is set aside."""
    judged = collection.judged
    rows = _asked(askings, _key_column(askings.rows, collection), collection)
    if askings.repeats_counts:
        rows = rows.unique(["id", "count"], keep="first", maintain_order=True)
        if (others := rows.filter(~pl.struct("id", "written").is_first_distinct())).height:
            refuse(others, askings.file, f"topic {quote(others['written'][0])} has another count above")
    totals = rows.group_by("id").agg((pl.col("count") / pl.col("twins")).sort().sum())
    if len(missing := without(judged.topics, totals["id"])) and (rows.is_empty() or not askings.is_log):
        raise MetError(
            f"{askings.file} has no count for {len(missing):,} of the {len(judged.topics):,} topics, by id or "
            f"title: {examples(missing)}. Give each a count, and 0 to leave it out"
        )
    weights = judged.topics.replace_strict(totals["id"], totals["count"], default=0.0, return_dtype=pl.Float64)
    whole = replace(collection, judgments=replace(judged, weights=weights.rename("weight")))
    if (unasked := judged.topics.filter(weights == 0)).is_empty():
        return whole
    diagnose("unasked-topics", file=askings.file, count=len(unasked), total=len(weights), examples=unasked)
    asked = whole.narrowed(without(collection.topics["id"], unasked))
    if not (asked.judged.qrels["grade"] > 0).any():
        raise MetError(f"{askings.file} gives no topic with a relevant document a count above 0")
    return asked


def _key_column(rows: pl.DataFrame, collection: Collection) -> str:
    """Beside a query, an id may be that of a log's row. It is a topic's only if the query is that topic's title."""
    if not {"topic", "query"} <= set(rows.columns):
        return "query" if "query" in rows.columns else "topic"
    pairs = _beside_titles(rows, _titles(collection.topics, collection.language), collection.language)
    has_no_titles = (collection.topics["title"] == "").all()
    return "topic" if has_no_titles or (pairs.height and (pairs["written"] == pairs["folded"]).all()) else "query"


def _beside_titles(rows: pl.DataFrame, titles: pl.DataFrame, language: str | None) -> pl.DataFrame:
    """The first row of each `topic` and `query`, with the query's key as `written`, and that topic's as `folded`."""
    pairs = rows.select("line", "topic", "query").drop_nulls().unique(["topic", "query"], keep="first").sort("line")
    pairs = pairs.with_columns(id=respelt(pairs["topic"], titles["id"]), written=query_keys(pairs["query"], language))
    return pairs.join(titles, on="id", maintain_order="left")


def _asked(askings: Askings, column: str, collection: Collection) -> pl.DataFrame:
    """The rows on the topic set, with `id`. The `twins` are the topics that share a title, and so its count."""
    rows = askings.rows.select("line", "count", written=column).drop_nulls()
    keys = rows.select(pl.col("written").unique())
    keys = keys.with_columns(
        as_id=respelt(keys["written"], collection.topics["id"]), folded=query_keys(keys["written"], collection.language)
    )
    topics = collection.scored_topics
    if topics["id"].str.contains("%20").any():  # queries that were their own ids, as met writes them for other programs
        topics = topics.with_columns(title=strings(map(unquote, topics["id"])))
    titles = _titles(topics, collection.language).with_columns(twins=pl.len().over("folded"))
    is_query = pl.col("folded").str.contains(" ") | pl.col("folded").is_in(titles["folded"].implode())
    could_be_id = pl.col("as_id").is_in(collection.topics["id"].implode()) | pl.col("written").str.contains(r"^\d+$")
    if keys.filter(is_query, ~could_be_id).height:
        found = keys.join(titles, on="folded")
    else:
        found = keys.with_columns(id="as_id", twins=1).join(titles.select("id"), on="id")
    return rows.join(found.select("written", "id", "twins"), on="written", maintain_order="left")
