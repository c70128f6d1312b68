"""The tables of `met score`, drawn from evaluations alone."""

from collections.abc import Sequence

from met.languages import language_name
from met.retrieval.evaluation import Evaluation
from met.tables import Column, Row, Table


def score_tables(baselines: Sequence[Evaluation], evaluations: Sequence[Evaluation]) -> list[Table]:
    reference = {(each.collection, each.model, each.measure): each for each in baselines}
    pairs = [(reference[each.collection, each.model, each.measure], each) for each in evaluations]
    first = baselines[0]
    columns = [
        Column("system", "System"),
        Column("language", "Language"),
        Column("model", "Model"),
        Column("baseline", "Baseline MAP", "score"),
        Column("score", "MAP", "score", best="highest"),
        Column("change", "% improvement", "change"),
        Column("coverage", "Coverage", "share"),
    ]
    notes = [f"Stop list: {first.stop_list}."]
    notes += [f"{each.system}: {note}" for each in [*baselines, *evaluations] for note in each.notes]
    per_topic = [
        {"system": each.system, "model": each.model, "measure": each.measure, "topic": topic, "score": value}
        for each in [*baselines, *evaluations]
        for topic, value in zip(each.topics, each.values, strict=True)
    ]
    return [
        Table("scores", first.collection, columns, [_row(*pair) for pair in pairs], list(dict.fromkeys(notes))),
        Table("topics", "Per topic", [Column("topic", "Topic")], per_topic, on_request=True),
    ]


def _row(baseline: Evaluation, each: Evaluation) -> Row:
    return {
        "collection": each.collection,
        "language": language_name(each.language or each.collection),
        "system": each.system,
        "model": each.model,
        "measure": each.measure,
        "baseline": baseline.score,
        "score": each.score,
        "change": 100 * (each.score - baseline.score) / baseline.score if baseline.score else None,
        "coverage": each.coverage,
        "topic_coverage": each.topic_coverage,
        "changed": each.changed,
        "signature": each.signature(),
    }
