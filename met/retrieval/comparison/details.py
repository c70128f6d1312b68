"""What lies behind the means: the gain on each topic, and how strong each system is."""

from collections.abc import Mapping, Sequence

from met.retrieval.comparison.pairs import FAMILY, Pair
from met.retrieval.comparison.wording import gain_columns, varying_columns
from met.tables import Chart, Column, Row, Table

STRENGTH = "strength-and-gain"


def topics_table(pairs: Sequence[Pair], scores: Sequence[Row], titles: Mapping[str, Mapping[str, str]]) -> Table:
    rows: list[Row] = []
    for pair in pairs:
        each, title = pair.system, titles.get(pair.system.collection, {}).get
        shared = {"collection": each.collection, "system": each.system, "model": each.model, "measure": each.measure}
        by_topic = zip(each.topics, pair.reference.values, each.values, pair.differences.tolist(), strict=True)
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
        {key: row[key] for key in (*FAMILY, "system", "change", "shift", "p", "p_is_bound")}
        | strengths[row["collection"], row["system"]]
        for row in scores
        if (row["collection"], row["system"]) in strengths
    ]
    columns = [
        Column("system", "System"),
        *varying_columns(rows, FAMILY),
        Column("index_compression", "Index compression", "share"),
        Column("words_per_class", "Words per class", "number"),
        *gain_columns(scores[0]["test"]),
    ]
    chart = Chart("scatter", "Strength against gain", "index_compression", "change", "system", panels=FAMILY)
    note = "Index compression: how many fewer stems there are than words. Of several terms a word, the first counts."
    return (
        [Table(STRENGTH, "Strength and gain", columns, rows, [note], charts=[chart], on_request=True)] if rows else []
    )
