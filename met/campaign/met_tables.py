"""The tables that MET published: data statistics, and a table for each system."""

from collections.abc import Sequence

from met.campaign.failures import FAILED
from met.campaign.stored import LanguageResult, Results
from met.errors import examples
from met.languages import language_name
from met.report.tables import Column, Row, Table
from met.retrieval.comparison.wording import (
    counted,
    gain_columns,
    reference_name,
    score_name,
    shared_setting,
    significance_note,
    varying_columns,
)
from met.statistics.paired import RANK_TEST
from met.statistics.significance import is_significant


def statistics_table(results: Results) -> Table:
    rows = [
        {
            "collection": each.name,
            "language": _language(results, each),
            "terms": each.terms,
            "bytes": each.bytes,
            "size": _size(each.bytes),
            "documents": each.documents,
            "topics": len(each.topics) or None,
            "training_words": each.training_words,
            "test_words": each.test_words,
            "words_in_both": None if each.training_words is None else len(each.words_in_both),
        }
        for each in results.languages
    ]
    columns = [
        Column("language", "Language"),
        Column("terms", "Terms", "count"),
        Column("size", "Size", "count"),
        Column("documents", "Documents", "count"),
        Column("topics", "Topics", "count"),
        Column("training_words", "Training words", "count"),
        Column("test_words", "Test words", "count"),
        Column("words_in_both", "In both", "count"),
    ]
    shown = [column for column in columns if any(row[column.key] is not None for row in rows)]
    return Table("statistics", "Data statistics", shown, rows, overlap_notes(results))


def overlap_notes(results: Results) -> list[str]:
    return [
        f"{each.name}: the training gold also holds {counted(len(each.words_in_both), 'test word')} of "
        f"{each.test_words:,}: {examples(each.words_in_both)}."
        for each in results.languages
        if each.words_in_both
    ]


def system_tables(results: Results, scores: Sequence[Row]) -> list[Table]:
    """`scores` are the rows of the retrieval table. A language in which the system failed has a row that says so."""
    by_system: dict[str, list[Row]] = {}
    for language in results.languages:
        for system in language.systems if language.topics else ():
            own = [row for row in scores if (row["collection"], row["system"]) == (language.name, system.name)]
            failed = {"collection": language.name, "system": system.name, "score": FAILED, "failure": system.failure}
            rows = [row | {"language": _language(results, language)} for row in own or [failed]]
            by_system.setdefault(system.name, []).extend(rows)
    return [_system_table(system, rows, scores, results.test) for system, rows in by_system.items() if scores]


def _system_table(system: str, rows: Sequence[Row], scores: Sequence[Row], test: str) -> Table:
    name = score_name(scores)
    columns = [
        Column("language", "Language"),
        *varying_columns(scores, ("model", "measure", "against")),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", f"{name} obtained", "score"),
        *gain_columns(test),
    ]
    needs_note = test == RANK_TEST or any(is_significant(row.get("p")) for row in rows)
    notes = [significance_note(test)] if needs_note else []
    title = f"{system} against {reference_name(scores)}{shared_setting(scores)}"
    return Table(f"system-{system}", title, columns, rows, notes)


def _language(results: Results, language: LanguageResult) -> str:
    if language.language is None:
        return language.name
    is_shared = sum(other.language == language.language for other in results.languages) > 1
    return language_name(language.language) + (f" ({language.name})" if is_shared else "")


def _size(size: int | None) -> str | None:
    from rich.filesize import decimal

    return None if size is None else decimal(size)
