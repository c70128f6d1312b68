"""Every table of a campaign, from its stored results alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from met._util.digest import signature
from met.campaign.failures import WHOSE, failure_table
from met.campaign.met_tables import overlap_notes, statistics_table, system_tables
from met.campaign.stored import Explanation, LanguageResult, Results, SystemResult
from met.campaign.stored_tests import with_current_tests
from met.metrics.scoring import Scores
from met.metrics.strength import strength_table
from met.report.gold import score_tables as gold_tables
from met.report.tables import Column, Result, Row, Table
from met.retrieval.evaluation import SYSTEM_FACTS, Evaluation
from met.retrieval.score_tables import score_tables

_LEFT_TO_THE_REPORT = ("sensitivity", "correlation", "affixes", "differences", "strength", "notes")
_EARLIER_DEFINITIONS = (
    "these scores were stored under earlier definitions, and are shown as stored. Some may mislead, such as Bpref "
    "without non-relevant judgments, or the strength of n-grams. The changelog lists all; `met run` gives today's"
)


@dataclass(frozen=True)
class _Signed(Evaluation):
    """Signed by the met that scored it, not by the one that draws it."""

    version: str

    def signature(self, **further: object) -> str:
        return signature({**self.settings, **further}, self.version)


def campaign_result(results: Results) -> Result:
    """The main table is that of retrieval; without retrieval, the gold's; without either, the data statistics."""
    retrieval, gold = _retrieval_tables(results), _gold_tables(results)
    failures = [row | {"reason": each.failure} for row, each in _parts(results) if each.failure]
    notes: list[Row] = [{"collection": None, "system": None, "note": line} for line in _remarks(results)]
    notes += [row | {"note": line} for row, each in _parts(results) for line in each.notes]
    explained = [
        each for language in results.languages for system in language.systems for each in system.explanations or ()
    ]
    extras = [
        strength_table(_strength_rows(results)),
        *map(_explanation_table, explained),
        Table("notes", "Notes", [*WHOSE, Column("note", "Note")], notes),
        failure_table(failures),
    ]
    statistics = statistics_table(results)
    ordered = (
        [*retrieval, statistics, *system_tables(results, retrieval[0].rows), *gold]
        if retrieval
        else [*gold, statistics]
    )
    tables = [
        replace(table, on_request=True) if table.name in _LEFT_TO_THE_REPORT else table
        for table in [*ordered, *(table for table in extras if table.rows)]
    ]
    return Result(tables, failures=[f"{whose(row)} failed: {row['reason']}" for row in failures])


def whose(row: Row) -> str:
    return " on ".join(filter(None, (row["system"], row["collection"])))


def _remarks(results: Results) -> list[str]:
    """Only results under today's definitions have a key for the coverage of queries."""
    systems = [each for _, each in _parts(results) if isinstance(each, SystemResult)]
    is_current = all("query_coverage" in system.model_fields_set for system in systems)
    return results.notes if is_current else [*results.notes, _EARLIER_DEFINITIONS]


def _parts(results: Results) -> Iterator[tuple[Row, LanguageResult | SystemResult]]:
    for language in results.languages:
        yield {"collection": language.name, "system": None}, language
        for system in language.systems:
            yield {"collection": language.name, "system": system.name}, system


def _retrieval_tables(results: Results) -> list[Table]:
    languages = results.languages
    baselines = [(language, language.baseline) for language in languages if language.baseline]
    systems = [(language, system) for language in languages for system in language.systems]
    return score_tables(
        [each for pair in baselines for each in _evaluations(results, *pair)],
        [each for pair in systems for each in _evaluations(results, *pair)],
        test=results.test,
        seed=results.seed,
        against=results.against,
        morph_rows=[row for part in _gold_scores(results) for row in part.rows if not row["floor"]],
        strength_rows=_strength_rows(results),
        topic_titles={each.name: {topic.id: topic.title for topic in each.topics if topic.title} for each in languages},
    )


def _evaluations(results: Results, language: LanguageResult, system: SystemResult) -> list[Evaluation]:
    return [
        _Signed(
            collection=language.name,
            language=language.language,
            system=system.name,
            topics=[topic.id for topic in language.topics],
            stop_list=language.stop_list,
            version=results.met,
            values=score.values or [],
            **system.model_dump(include=set(SYSTEM_FACTS)),
            **score.model_dump(include={"model", "measure", "settings", "notes"}),
        )
        for score in system.scores
    ]


def _gold_scores(results: Results) -> list[Scores]:
    return [
        Scores(
            [row | {"collection": each.name} for row in with_current_tests(each.gold.rows)],
            each.gold.categories,
            each.gold.notes,
        )
        for each in results.languages
        if each.gold
    ]


def _gold_tables(results: Results) -> list[Table]:
    if not (scores := _gold_scores(results)):
        return []
    every_row, *others = gold_tables(scores, overlap_notes(results))
    return [replace(every_row, name="gold", title="All scores against gold"), *others]


def _strength_rows(results: Results) -> list[Row]:
    return [
        {"collection": language.name, "system": system.name, **system.strength}
        for language in results.languages
        for system in language.systems
        if system.strength
    ]


def _explanation_table(stored: Explanation) -> Table:
    columns = [Column(each.key, each.heading, each.kind) for each in stored.columns]
    return Table(stored.name, stored.title, columns, stored.rows, stored.notes, on_request=True)
