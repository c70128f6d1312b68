"""What lies behind the means: the gain on each topic, and how strong each system is."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from met.report.tables import Chart, Column, Row, Table
from met.retrieval.comparison.pairs import FAMILY, Pair
from met.retrieval.comparison.wording import gain_columns, varying_columns

STRENGTH = "strength-and-gain"
_SIZES = ("postings", "postings_ratio", "vocabulary")


def topics_table(pairs: Sequence[Pair], scores: Sequence[Row], titles: Mapping[str, Mapping[str, str]]) -> Table:
    rows: list[Row] = []
    for pair in pairs:
        each, title = pair.system, titles.get(pair.system.collection, {}).get
        shared = {"collection": each.collection, "system": each.system, "model": each.model, "measure": each.measure}
        by_topic = zip_longest(each.topics, pair.reference.values, each.values, pair.differences.tolist())
        rows += (
            {**shared, "topic": topic, "title": title(topic), "baseline": before, "score": after, "difference": gain}
            for topic, before, after, gain in by_topic
        )
    columns = [
        Column("system", "System"),
        *varying_columns(scores, FAMILY),
        Column("topic", "Topic"),
        *([Column("title", "Title")] if titles else []),
        Column("baseline", "Baseline", "score"),
        Column("score", "Score", "score"),
        Column("difference", "Difference", "difference"),
    ]
    chart = Chart("profile", "Topics from greatest gain to greatest loss", "system", "difference", panels=FAMILY)
    return Table("topics", "Gain by topic", columns, rows, charts=[chart], on_request=True, excerpt_by="difference")


def strength_tables(scores: Sequence[Row], strength_rows: Sequence[Row]) -> list[Table]:
    strengths = {(row["collection"], row["system"]): row for row in strength_rows}
    rows = [
        {key: row[key] for key in (*FAMILY, "system", "change", "shift", "p", "p_is_bound", *_SIZES)}
        | strengths[row["collection"], row["system"]]
        for row in scores
        if (row["collection"], row["system"]) in strengths
    ]
    columns = [
        Column("system", "System"),
        *varying_columns(rows, FAMILY),
        Column("postings", "Postings", "count"),
        Column("postings_ratio", "Postings ratio", "number"),
        Column("vocabulary", "Vocabulary", "count"),
        Column("words_per_class", "Words per class", "number"),
        *gain_columns(scores[0]["test"]),
    ]
    chart = Chart("scatter", "Strength against gain", "postings_ratio", "change", "system", panels=FAMILY)
    notes = [
        "Postings: distinct pairs of a term and a document, and their ratio to the reference's. "
        "Vocabulary: distinct terms in the documents."
    ]
    if any(row["words_per_class"] is None for row in rows):
        notes.append("Words per class is n/a for a system that gives no one stem.")
    return [Table(STRENGTH, "Strength and gain", columns, rows, notes, charts=[chart], on_request=True)] if rows else []
