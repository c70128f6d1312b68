"""An explanation as tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import polars as pl

from met.analyses import Analyses
from met.collection.collection import Collection
from met.errors import MetError, one_of
from met.report.tables import Column, Table
from met.retrieval.comparison.remarks import remark_notes
from met.retrieval.evaluation import Settings
from met.retrieval.explain.edits import by_suffix_pair
from met.retrieval.explain.explanation import Explanation, Named
from met.retrieval.run import DEPTH

_FRESH_TOPICS = "These were found with the judgments: a system fixed from them needs fresh topics to be scored on."
_UNTRIED = "Words with several terms are not tried: the table terms shares out their gain."
_TOPIC = Column("topic", "Topic")
_QUERY_CHARACTERS = 70
_ROWS_IN_A_REPORT = 5


def explanation_tables(explanation: Explanation, top: int | None = None, only: str | None = None) -> list[Table]:
    """All tables that apply, or only the one named. `top` keeps so many rows at each end of the ranked ones."""
    if only is not None:
        return [_TABLES[table_name(only, bool(explanation.focus))](explanation, top)]
    unwanted = [] if explanation.focus else [*_OF_ONE_TOPIC, *([] if explanation.has_several_terms else ["terms"])]
    return [make(explanation, top) for name, make in _TABLES.items() if name not in unwanted]


def table_name(given: str, has_topic: bool) -> str:
    name = one_of("table", given, _TABLES)
    if name in _OF_ONE_TOPIC and not has_topic:
        raise MetError(f"the table {name} describes single topics: name one with --topic")
    return name


def moved_topic_tables(
    collection: Collection,
    name: str,
    analyses: Analyses,
    settings: Settings,
    against: Named | None = None,
    each: int = 2,
) -> list[Table]:
    """Explanations of the topics that a system moved most, `each` up and `each` down, for a report.

    They are of AP under the first model. `against` is a reference's name and analyses; by default, no stemming.
    """
    explanation = Explanation(collection, (name, analyses), against, settings)
    rows = explanation.topic_rows
    moved = [row for row in rows[:each] if row["gain"] > 0] + [row for row in rows[-each:] if row["gain"] < 0]
    if not moved:
        return []
    explanation.focus_on([row["topic"] for row in moved])
    names = ["topics", *_OF_ONE_TOPIC, "terms" if explanation.has_several_terms else "merges", "missed"]
    tables = (_TABLES[table](explanation, _ROWS_IN_A_REPORT) for table in names)
    where = f"{name} on {collection.name}"
    return [
        replace(
            table,
            name=f"explain-{collection.name}-{name}-{table.name}",
            title=f"{where}: " + ("the topics that moved most" if table.name == "topics" else _lower(table.title)),
        )
        for table in tables
        if table.rows
    ]


def _topics(explanation: Explanation, top: int | None) -> Table:
    own, other = explanation.evaluations
    gains = [row["gain"] for row in explanation.topic_rows]
    up, down = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    focus, signature = explanation.focus_ids, own.signature(against=other.settings["system"])
    rows = [
        row | {"query": _shortened(row["query"]) if top else row["query"], "signature": signature}
        for row in explanation.topic_rows
        if not focus or row["topic"] in focus
    ]
    columns = [
        _TOPIC,
        Column("baseline", f"AP, {other.system}", "score"),
        Column("score", f"AP, {own.system}", "score"),
        Column("gain", "Gain", "difference"),
        Column("query", "Query"),
    ]
    coverage = "n/a" if own.coverage is None else f"{own.coverage:.2%}"
    notes = [
        f"MAP {other.score:.4f} to {own.score:.4f}. Topics: {up:,} up, {down:,} down, {gains.count(0):,} level.",
        f"Model: {own.model}. Stop list: {own.stop_list}. Coverage: {coverage}.",
        *remark_notes([own], [other]),
    ]
    title = f"{own.collection}: {own.system} against {other.system}, by topic"
    return _ends(Table("topics", title, columns, rows, notes), None if focus else top, "gain")


def _words(explanation: Explanation, _top: int | None) -> Table:
    columns = [_TOPIC, Column("word", "Query word"), Column("count", "Count", "count"), Column("term", "Term")]
    columns += [Column("against_terms", "Reference's terms")] * explanation.has_other_reference
    columns += [Column("documents", "Documents", "count"), Column("merged", "Merged with (count)")]
    rows = explanation.word_rows()
    left_out = dict.fromkeys(f"{row['term']} (topic {row['topic']})" for row in rows if not row["searched"])
    notes = [f"Left out of the query, as their idf is negative: {', '.join(left_out)}."] if left_out else []
    return Table("words", "Query words", columns, rows, notes)


def _documents(explanation: Explanation, _top: int | None) -> Table:
    columns = [
        _TOPIC,
        Column("docno", "Document"),
        Column("move", "Move"),
        Column("baseline_rank", "From rank", "count"),
        Column("rank", "To rank", "count"),
        Column("gained", "Now matches (count)"),
    ]
    columns += [Column("lost", "No longer matches (count)")] * explanation.has_other_reference
    columns += [Column("rivals", "Rivals' words (documents)")]
    notes = [
        f"n/a: not among the first {DEPTH:,}. Rivals' words now match in the non-relevant documents that overtook it, "
        "or no longer match in those that it passed.",
        "Where no words are shown, term weights or other relevant documents moved it.",
    ]
    return Table("documents", "Relevant documents that rose or fell", columns, explanation.document_rows(), notes)


def _terms(explanation: Explanation, top: int | None) -> Table:
    columns = [
        _TOPIC,
        Column("word", "Query word"),
        Column("term", "Term"),
        Column("documents", "Documents", "count"),
        Column("share", "Share of the gain", "difference"),
    ]
    notes = ["In AP. A topic's shares add up to its gain."]
    title = "Each query term's share of the gain"
    return _ends(Table("terms", title, columns, explanation.shares.to_dicts(), notes), top, "share")


def _merges(explanation: Explanation, top: int | None) -> Table:
    verdict = pl.col("topic_change").sign().replace_strict({1: "harmful", -1: "helpful"}, default="neutral")
    edits = explanation.merges.with_columns(verdict=verdict)
    columns = [Column("verdict", "Merge"), *_edit_columns(explanation, "Merged with")]
    notes = ["The exact change if that one word had a term of its own: the line word<TAB>edit in the submission."]
    which = " that the reference does not make" * explanation.has_other_reference
    table = Table("merges", f"Harmful and helpful merges{which}", columns, [], [*notes, _FRESH_TOPICS])
    return _of_edits(table, edits, explanation, top)


def _missed(explanation: Explanation, top: int | None) -> Table:
    title = "Merges that only the reference makes" if explanation.has_other_reference else "Missed merges"
    notes = ["The exact change if that one word had the query word's term: the line word<TAB>edit.", _FRESH_TOPICS]
    table = Table("missed", title, _edit_columns(explanation, "Apart from"), [], notes)
    return _of_edits(table, explanation.missed, explanation, top)


def _suffixes(name: str, explanation: Explanation, top: int | None) -> Table:
    edits, action = (explanation.merges, "Parting") if name == "merge" else (explanation.missed, "Merging")
    columns = [
        Column("pair", "Word / partner"),
        Column("words", "Words", "count"),
        Column("edits_up", "Up", "count"),
        Column("edits_down", "Down", "count"),
        *_change_columns(explanation),
        Column("examples", "Examples"),
    ]
    notes = [f"{action} each word alone, added up. Making all the edits at once can give another figure."]
    title = ("Merges" if name == "merge" else "Missed merges") + " by suffix pair"
    table = Table(f"{name}-suffixes", title, columns, [], [*notes, _FRESH_TOPICS])
    return _of_edits(table, by_suffix_pair(edits), explanation, top)


def _edit_columns(explanation: Explanation, partner: str) -> list[Column]:
    return [
        Column("word", "Word"),
        Column("count", "Count", "count"),
        Column("term", "Term"),
        Column("partner", partner),
        Column("edit", "Edit"),
        Column("topics_up", "Topics up", "count"),
        Column("topics_down", "Down", "count"),
        *_change_columns(explanation),
    ]


def _change_columns(explanation: Explanation) -> list[Column]:
    here = [Column("topic_change", "AP change here", "difference")] * bool(explanation.focus)
    return [
        *here,
        Column("ap_change", "AP change, summed", "difference"),
        Column("map_change", "MAP change", "difference"),
    ]


def _of_edits(table: Table, edits: pl.DataFrame, explanation: Explanation, top: int | None) -> Table:
    notes = table.notes if edits.height else ["No edit that was tried changes the AP of a topic."]
    notes = [*notes, *[_UNTRIED] * explanation.has_several_terms]
    return _ends(replace(table, rows=edits.to_dicts(), notes=notes), top, "topic_change")


def _ends(table: Table, top: int | None, key: str) -> Table:
    """Of rows sorted by falling `key`, the first that are above zero and the last that are below."""
    if top is None or len(table.rows) <= 2 * top:
        return table
    rows = [row for row in table.rows[:top] if row[key] > 0]
    rows = [*rows, *(row for row in table.rows[-top:] if row[key] < 0)]
    shown = f"The highest and lowest {len(rows):,} of {len(table.rows):,} rows." if rows else "No row gains or loses."
    return replace(table, rows=rows, notes=[*table.notes, shown])


def _shortened(query: str) -> str:
    return query if len(query) <= _QUERY_CHARACTERS else query[:_QUERY_CHARACTERS] + "…"


def _lower(title: str) -> str:
    return title[0].lower() + title[1:]


_OF_ONE_TOPIC = ("words", "documents")
_TABLES: dict[str, Callable[[Explanation, int | None], Table]] = {
    "topics": _topics,
    "words": _words,
    "documents": _documents,
    "terms": _terms,
    "merges": _merges,
    "merge-suffixes": partial(_suffixes, "merge"),
    "missed": _missed,
    "missed-suffixes": partial(_suffixes, "missed"),
}
