"""An explanation as tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from met._util.digest import signature
from met.report.tables import Column, Table
from met.results import Explained, Results, Row
from met.statistics.comparisons import Pair

_FRESH_TOPICS = "These were found with the judgments: a system fixed from them needs fresh topics to be scored on."
_UNTRIED = "Words with several terms are not tried: the table terms shares out their gain."
_TOPIC = Column("topic", "Topic")
_QUERY_CHARACTERS = 70
_ROWS_IN_A_REPORT = 5
_WORDS_LISTED = 6


def explanation_tables(explanation: Explained, top: int | None = None) -> list[Table]:
    """`top` keeps so many rows at each end of the ranked ones."""
    return [_TABLES[name](explanation, rows, top) for name, rows in explanation.parts.items()]


def explanations(results: Results) -> list[Table]:
    return [
        table
        for each in results.explanations
        for table in (moved_topic_tables(each) if isinstance(each, Explained) else [_stored_table(each)])
    ]


def _stored_table(stored: Row) -> Table:
    columns = [Column(each["key"], each["heading"], each["kind"]) for each in stored["columns"]]
    return Table(stored["name"], stored["title"], columns, stored["rows"], stored["notes"])


def moved_topic_tables(explanation: Explained) -> list[Table]:
    """For a report that explains several systems."""
    own = explanation.own
    return [
        replace(
            table,
            name=f"explain-{own.collection}-{own.system}-{table.name}",
            title=f"{own.system} on {own.collection}: "
            + ("the topics that moved most" if table.name == "topics" else _lower(table.title)),
            scope=None,
        )
        for table in explanation_tables(explanation, _ROWS_IN_A_REPORT)
        if table.rows
    ]


def _topics(explanation: Explained, found: Sequence[Row], top: int | None) -> Table:
    own, other = explanation.own, explanation.reference
    gains = [row["gain"] for row in found]
    up, down = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    focus, signed = explanation.focus, signature(Pair(own, other).settings)
    rows = [
        row | {"query": _shortened(row["query"]) if top else row["query"], "signature": signed}
        for row in found
        if not focus or row["topic"] in focus
    ]
    columns = [
        _TOPIC,
        Column("baseline", f"{own.measure}, {other.system}", "score"),
        Column("score", f"{own.measure}, {own.system}", "score"),
        Column("gain", "Gain", "difference"),
        Column("query", "Query"),
    ]
    coverage = "n/a" if explanation.coverage is None else f"{explanation.coverage:.2%}"
    notes = [
        f"{_mean(explanation)} {other.score:.4f} to {own.score:.4f}. Topics: {up:,} up, {down:,} down, "
        f"{gains.count(0):,} level.",
        f"Model: {own.model}. Stop list: {explanation.stop_list}. Coverage: {coverage}.",
    ]
    title = f"{own.collection}: {own.system} against {other.system}, by topic"
    scope = {"collection": own.collection, "system": own.system, "model": own.model, "against": other.system}
    return _ends(Table("topics", title, columns, rows, notes, scope=scope), None if focus else top, "gain")


def _words(explanation: Explained, found: Sequence[Row], _top: int | None) -> Table:
    columns = [_TOPIC, Column("word", "Query word"), Column("count", "Count", "count"), Column("term", "Term")]
    if explanation.reference_merges:
        columns.append(Column("against_terms", "Reference's terms"))
    columns += [Column("documents", "Documents", "count"), Column("merged", "Merged with (count)")]
    rows = [row | {"merged": _listed(row["merged"]), "all_merged": _listed(row["merged"], None)} for row in found]
    left_out = dict.fromkeys(f"{row['term']} (topic {row['topic']})" for row in rows if not row["searched"])
    notes = [f"Left out of the query, as their idf is negative: {', '.join(left_out)}."] if left_out else []
    return Table("words", "Query words", columns, rows, notes)


def _documents(explanation: Explained, found: Sequence[Row], _top: int | None) -> Table:
    columns = [
        _TOPIC,
        Column("docno", "Document"),
        Column("move", "Move"),
        Column("baseline_rank", "From rank", "count"),
        Column("rank", "To rank", "count"),
        Column("gained", "Now matches (count)"),
    ]
    if explanation.reference_merges:
        columns.append(Column("lost", "No longer matches (count)"))
    columns += [Column("rivals", "Rivals' words (documents)")]
    notes = [
        f"n/a: not among the first {explanation.depth:,}. Rivals' words now match in the non-relevant documents that "
        "overtook it, "
        "or no longer match in those that it passed.",
        "Where no words are shown, term weights or other relevant documents moved it.",
    ]
    rows = [row | {key: _listed(row[key]) for key in ("gained", "lost", "rivals")} for row in found]
    return Table("documents", "Relevant documents that rose or fell", columns, rows, notes)


def _terms(explanation: Explained, found: Sequence[Row], top: int | None) -> Table:
    columns = [
        _TOPIC,
        Column("word", "Query word"),
        Column("term", "Term"),
        Column("documents", "Documents", "count"),
        Column("share", "Share of the gain", "difference"),
    ]
    notes = [f"In {explanation.own.measure}. A topic's shares add up to its gain."]
    if any(not row["term"] for row in found):
        notes.append("A row without a term is for the words that only the reference searches for.")
    if not explanation.is_a_sum:
        notes = ["With several fields or --operator and, a score is no sum over terms, so they have no shares."]
    title = "Each query term's share of the gain"
    return _ends(Table("terms", title, columns, found, notes), top, "share")


def _merges(explanation: Explained, found: Sequence[Row], top: int | None) -> Table:
    verdicts = (
        "harmful" if row["topic_change"] > 0 else "helpful" if row["topic_change"] else "neutral" for row in found
    )
    edits = [row | {"verdict": verdict} for row, verdict in zip(found, verdicts, strict=True)]
    columns = [Column("verdict", "Merge"), *_edit_columns(explanation, "Merged with")]
    notes = [f"The exact change if that one word had a term of its own{_line(explanation, ' in the submission')}."]
    which = " that the reference does not make" if explanation.reference_merges else ""
    table = Table("merges", f"Harmful and helpful merges{which}", columns, [], [*notes, _FRESH_TOPICS])
    return _of_edits(table, edits, explanation, top)


def _missed(explanation: Explained, found: Sequence[Row], top: int | None) -> Table:
    title = "Merges that only the reference makes" if explanation.reference_merges else "Missed merges"
    notes = [f"The exact change if that one word had the query word's term{_line(explanation)}.", _FRESH_TOPICS]
    table = Table("missed", title, _edit_columns(explanation, "Apart from"), [], notes)
    return _of_edits(table, found, explanation, top)


def _suffixes(name: str, explanation: Explained, found: Sequence[Row], top: int | None) -> Table:
    action = "Parting" if name == "merge" else "Merging"
    rows = [
        row
        | {
            "examples": ", ".join(map("/".join, row["examples"])),
            "pair": f"-{row['suffix'] or '∅'} / -{row['partner_suffix'] or '∅'}",
        }
        for row in found
    ]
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
    return _of_edits(table, rows, explanation, top)


def _edit_columns(explanation: Explained, partner: str) -> list[Column]:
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


def _change_columns(explanation: Explained) -> list[Column]:
    measure = explanation.own.measure
    here = [Column("topic_change", f"{measure} change here", "difference")] if explanation.focus else []
    return [
        *here,
        Column("ap_change", f"{measure} change, summed", "difference"),
        Column("map_change", f"{_mean(explanation)} change", "difference"),
    ]


def _of_edits(table: Table, edits: Sequence[Row], explanation: Explained, top: int | None) -> Table:
    notes = (
        list(table.notes) if edits else [f"No edit that was tried changes the {explanation.own.measure} of a topic."]
    )
    if explanation.has_several_terms:
        notes.append(_UNTRIED)
    return _ends(replace(table, rows=edits, notes=notes), top, "topic_change")


def _line(explanation: Explained, where: str = "") -> str:
    """Only an analyser of words has a coverage, and a submission."""
    return "" if explanation.coverage is None else f": the line word<TAB>edit{where}"


def _mean(explanation: Explained) -> str:
    own = explanation.own
    return "MAP" if own.measure == "AP" else own.measure if own.is_total else f"Mean {own.measure}"


def _listed(counts: Mapping[str, int], most: int | None = _WORDS_LISTED) -> str:
    more = f" and {len(counts) - most:,} more" if most and len(counts) > most else ""
    return ", ".join(f"{word} ({count})" for word, count in islice(counts.items(), most)) + more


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


_TABLES: dict[str, Callable[[Explained, Sequence[Row], int | None], Table]] = {
    "topics": _topics,
    "words": _words,
    "documents": _documents,
    "terms": _terms,
    "merges": _merges,
    "merge-suffixes": partial(_suffixes, "merge"),
    "missed": _missed,
    "missed-suffixes": partial(_suffixes, "missed"),
}
