"""An explanation as tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from met._util.digest import signature
from met.report.numbers import number_text
from met.report.tables import Column, Table
from met.results import Explained, Results, Row
from met.statistics.comparisons import Pair

_SIGNS = "Plus is better throughout: a figure is the change in the score from doing what its row names."
_FRESH_TOPICS = "Edits are found with the judgments: a system fixed from them needs fresh topics to be scored on."
_UNTRIED = "Words with several terms are not tried: the table terms shares out their gain."
_MORE = "Word by word: --table merges, --table missed, or --topic ID."
_CAUSES = {
    None: "",
    "merge": "{cause_word} merged with {cause_partner}",
    "lost-merge": "{cause_word} parted from {cause_partner}",
    "merges": "no single merge: all with {cause_word}",
    "term": "term {cause_term} of {cause_word}",
    "other": "no single merge; most: {cause_word}/{cause_partner}",
}
_TOPIC = Column("topic", "Topic")
_ROWS_OF_A_TOPIC = 3  # at each end, in a report that explains several systems
_WORDS_LISTED = 6


def explanation_tables(explanation: Explained, top: int | None = None, picked: str | None = None) -> list[Table]:
    """`top` keeps so many rows at each end of the ranked ones. What holds for all stands under the leading table."""
    leading = "topics" if picked in (None, "words", "documents") else picked
    more = [] if picked or explanation.focus else [_MORE]
    tables = {name: _TABLES[name](explanation, rows, top) for name, rows in explanation.parts.items()}
    if {"topics", "merges"} <= tables.keys() and not explanation.focus and picked != "merges":
        tables["merges"] = _with_causes(tables["merges"], tables["topics"], explanation)
    return [
        replace(
            table,
            notes=[*table.notes, _SIGNS, _FRESH_TOPICS] if table.name == leading else table.notes,
            advice=[*table.advice, *more] if table.name == leading else table.advice,
            about={"collection": explanation.own.collection, "system": explanation.own.system},
            on_request=not _is_shown(table.name, explanation),
        )
        for table in tables.values()
    ]


def _with_causes(merges: Table, topics: Table, explanation: Explained) -> Table:
    """So that in a report, each topic that lost can lead to the merge that is to blame."""
    blamed = {row["cause_word"] for row in topics.rows} - {row["word"] for row in merges.rows}
    causes = _merges(explanation, [row for row in explanation.parts["merges"] if row["word"] in blamed], None).rows
    if not causes:
        return merges
    rows = sorted([*merges.rows, *causes], key=lambda row: -row["topic_change"])
    return replace(merges, rows=rows, notes=[*merges.notes, "The causes of the worst topics are added."])


def _is_shown(name: str, explanation: Explained) -> bool:
    """Chosen topics are shown word by word, and the whole topic set by suffix pair."""
    is_by_suffix = name.endswith("-suffixes")
    if explanation.focus:
        return not is_by_suffix
    if is_by_suffix:
        return bool(explanation.parts[name]) or not explanation.has_several_terms
    return name in ("topics", "terms")


def explanations(results: Results) -> list[Table]:
    return [
        table
        for each in results.explanations
        for table in (moved_topic_tables(each) if isinstance(each, Explained) else [_stored_table(each)])
    ]


def _stored_table(stored: Row) -> Table:
    """A stored verdict is on the merge, whereas the figures beside it are for undoing it. So it is not shown."""
    columns = [Column(**each) for each in stored["columns"] if each["key"] != "verdict"]
    title = stored["title"].replace(": harmful and helpful merges", ": undoing merges")
    about = {key: stored[key] for key in ("collection", "system")}
    return Table(stored["name"], title, columns, stored["rows"], stored["notes"], about=about)


def moved_topic_tables(explanation: Explained) -> list[Table]:
    """For a report that explains several systems."""
    own, tables = explanation.own, explanation_tables(explanation)
    return [
        replace(
            _ends_by_topic(table, traced),
            name=f"explain-{own.collection}-{own.system}-{table.name}",
            title=f"{own.system} on {own.collection}: "
            + ("the topics that moved most" if table.name == "topics" else _lower(table.title)),
            scope=None,
        )
        for table, traced in zip(tables, with_topics(tables), strict=True)
        if table.rows
    ]


def _ends_by_topic(table: Table, traced: Table) -> Table:
    """So that no topic's rows crowd out another's."""
    if not (key := table.excerpt_by) or table.name == "topics":
        return table
    by_topic: dict[str, list[int]] = {}
    for place, row in enumerate(traced.rows):
        for topic in topics_of(row):
            by_topic.setdefault(topic, []).append(place)
    kept: set[int] = set()
    for places in by_topic.values():
        kept.update(place for place in places[:_ROWS_OF_A_TOPIC] if table.rows[place][key] >= 0)
        kept.update(place for place in places[-_ROWS_OF_A_TOPIC:] if table.rows[place][key] < 0)
    if len(kept) == len(table.rows):
        return table
    shown = f"Each topic's highest and lowest: {len(kept):,} of {len(table.rows):,} rows."
    return replace(table, rows=[table.rows[place] for place in sorted(kept)], notes=[*table.notes, shown])


def with_topics(tables: Sequence[Table]) -> list[Table]:
    """One explanation's tables, where each edit has its `topics`: those that search for its term, or that it lost."""
    searching: dict[str, list[str]] = {}
    blaming: dict[str, list[str]] = {}
    for row in (row for table in tables for row in table.rows):
        if "merged" in row:
            searching.setdefault(row["term"], []).append(row["topic"])
        elif row.get("cause_word"):
            blaming.setdefault(row["cause_word"], []).append(row["topic"])

    def traced(row: Row) -> Row:
        by_term = [*searching.get(row["term"], ()), *searching.get(row["edit"], ())]
        topics = list(dict.fromkeys(by_term or blaming.get(row["word"], [])))
        return row | {"topics": topics, "topic": ", ".join(topics)}

    column = Column("topic", "Topic" if searching else "Cause of loss in")
    return [
        replace(table, rows=list(map(traced, table.rows)), columns=[column, *table.columns])
        if table.rows and "edit" in table.rows[0] and (searching or blaming)
        else table
        for table in tables
    ]


def topics_of(row: Row) -> list[str]:
    """Of a row of `with_topics`."""
    return list(row.get("topics", ())) if "edit" in row else [row["topic"]] if "topic" in row else []


def _topics(explanation: Explained, found: Sequence[Row], top: int | None) -> Table:
    own, other = explanation.own, explanation.reference
    gains = [row["gain"] for row in found]
    up, down = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    focus, signed = explanation.focus, signature(Pair(own, other).settings)
    rows = [row | {"why": _why(row), "signature": signed} for row in found if not focus or row["topic"] in focus]
    columns = [
        _TOPIC,
        Column("query", "Query", shrinks=True),
        Column("baseline", "From", "score"),
        Column("score", "To", "score"),
        Column("gain", "Gain", "difference"),
    ]
    topics = f"Topics of the {own.settings['split']} half" if "split" in own.settings else "Topics"
    coverage = "n/a" if explanation.coverage is None else f"{explanation.coverage:.2%}"
    notes = [
        f"{_mean(explanation)} {other.score:.4f} to {own.score:.4f}. {topics}: {up:,} up, {down:,} down, "
        f"{gains.count(0):,} level.",
        f"Model: {own.model}. Stop list: {explanation.stop_list}. Coverage: {coverage}.",
    ]
    gain = f"{_mean(explanation)} {number_text((own.score or 0) - (other.score or 0), 'difference')}"
    title = f"{own.collection}: {own.system} against {other.system} ({gain}), {own.measure} by topic"
    scope = {"collection": own.collection, "system": own.system, "model": own.model, "against": other.system}
    table = _ends(Table("topics", title, columns, rows, notes, scope=scope), None if focus else top, "gain")
    if any(row["gain"] < 0 and not row["cause"] for row in table.rows):
        sought = sum(bool(row["cause"]) for row in found)
        notes = [*table.notes, f"The worst {sought} have a cause."]
        table = replace(table, notes=notes, advice=["--topic ID gives the cause of any loss."])
    causes = [
        Column("why", "Cause of the loss"),
        Column("undo_change", "If undone", "difference", undefined=""),
        Column("cause_share", "Its share", "difference", undefined=""),
    ]
    return replace(table, columns=[*columns, *(each for each in causes if any(row[each.key] for row in table.rows))])


def _why(row: Row) -> str:
    if row["cause"] and row["cause_word"] is None:
        return "no single merge found"
    return ("{cause_word} dropped" if row["cause_term"] == "" else _CAUSES[row["cause"]]).format_map(row)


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
        f"n/a: not among the first {explanation.depth:,}.",
        "Rivals' words now match in the non-relevant documents that overtook it, or no longer in those that it passed.",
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
    """Only programs get the `verdict`: it is on the merge, whereas the figures are for undoing it."""
    verdicts = (
        "harmful" if row["topic_change"] > 0 else "helpful" if row["topic_change"] else "neutral" for row in found
    )
    edits = [row | {"verdict": verdict} for row, verdict in zip(found, verdicts, strict=True)]
    note = f"The exact change if that one word had a term of its own{_line(explanation, ' in the submission')}."
    empty = f"No edit that was tried changes the {explanation.own.measure} of a topic."
    title, columns = f"{_undoing(explanation)}, word by word", _edit_columns(explanation, "Part from")
    return _of_edits(Table("merges", title, columns, edits, [note if edits else empty]), explanation, top)


def _missed(explanation: Explained, found: Sequence[Row], top: int | None) -> Table:
    note = f"The exact change if that one word had the query word's term{_line(explanation)}."
    title, columns = f"{_making(explanation)}, word by word", _edit_columns(explanation, "Merge with")
    notes = [note if found else "No merge that was tried gains."]
    return _of_edits(Table("missed", title, columns, found, notes), explanation, top)


def _suffixes(name: str, explanation: Explained, found: Sequence[Row], top: int | None) -> Table:
    action, title = ("Part", _undoing(explanation)) if name == "merge" else ("Merge", _making(explanation))
    rows = [
        row
        | {
            "examples": ", ".join(map("/".join, row["examples"])),
            "pair": f"-{row['suffix'] or '∅'} / -{row['partner_suffix'] or '∅'}",
        }
        for row in found
    ]
    columns = [
        Column("pair", action),
        Column("stems_up", "Stems up", "count"),
        Column("stems_down", "Down", "count"),
        *_change_columns(explanation),
        Column("examples", "Examples", shrinks=True),
    ]
    notes = [] if any(row["ap_change"] > 0 for row in found) else ["No suffix pair gains over enough stems and topics."]
    if rows:
        notes.append("Each word's edit alone, added up. Making them all at once can give another figure.")
    return _of_edits(Table(f"{name}-suffixes", f"{title}, by suffix pair", columns, rows, notes), explanation, top)


def _undoing(explanation: Explained) -> str:
    return "Undoing merges" + (" that the reference does not make" if explanation.reference_merges else "")


def _making(explanation: Explained) -> str:
    return "Making merges that only the reference makes" if explanation.reference_merges else "Making missed merges"


def _edit_columns(explanation: Explained, partner: str) -> list[Column]:
    return [
        Column("word", "Word"),
        Column("count", "Count", "count"),
        Column("term", "Term"),
        Column("partner", partner),
        Column("edit", "Edit"),
        *_change_columns(explanation),
    ]


def _change_columns(explanation: Explained) -> list[Column]:
    measure = explanation.own.measure
    here = [Column("topic_change", f"{measure} here", "difference")] if explanation.focus else []
    return [
        Column("topics_up", "Topics up", "count"),
        Column("topics_down", "Down", "count"),
        *here,
        Column("ap_change", f"{measure} summed", "difference"),
        Column("map_change", f"{_mean(explanation)} change", "difference"),
    ]


def _of_edits(table: Table, explanation: Explained, top: int | None) -> Table:
    notes = [*table.notes, _UNTRIED] if explanation.has_several_terms else table.notes
    return _ends(replace(table, notes=notes), top, "topic_change")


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
    table = replace(table, excerpt_by=key)
    if top is None or len(table.rows) <= 2 * top:
        return table
    rows = [row for row in table.rows[:top] if row[key] > 0]
    rows = [*rows, *(row for row in table.rows[-top:] if row[key] < 0)]
    ends = " and ".join(dict.fromkeys("highest" if row[key] > 0 else "lowest" for row in rows))
    shown = f"The {ends} {len(rows):,} of {len(table.rows):,} rows." if rows else "No row gains or loses."
    return replace(table, rows=rows, notes=[*table.notes, shown])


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
