"""Every table of an experiment's results, with those that MET published, and the files that a campaign draws."""

import re
from collections.abc import Sequence
from dataclasses import replace

from met._util.output import OutputFolder, file_name, guarded
from met.languages import language_name
from met.metrics.analysis_sets import ANALYSIS_SETS
from met.metrics.scoring import METRICS
from met.report.explanation import explanations
from met.report.gold import gold_tables
from met.report.html import MOST_ROWS, claim_report, write_report
from met.report.inbox import inbox_tables
from met.report.latex import latex
from met.report.listings import strength_table
from met.report.messages import annotated, annotated_for_a_page, notes_table
from met.report.receipts import receipts
from met.report.render import as_tsv, markdown
from met.report.retrieval import retrieval_tables
from met.report.tables import Column, Output, Table, varying_columns
from met.report.wording import (
    cost_columns,
    cost_notes,
    gain_columns,
    reference_name,
    score_name,
    shared_setting,
    significance_note,
)
from met.results import DatasetFacts, Results, Row
from met.statistics.paired import RANK_TEST
from met.statistics.significance import is_significant

REPORT_NAME = "report.html"
_TABLES, _PLOTS, _RECEIPTS = "tables", "report-plots", "receipts"
_FAILED = "failed"
_WHOSE = (Column("collection", "Collection"), Column("system", "System"))
_LEFT_TO_THE_REPORT = ("sensitivity", "correlation", "affixes", "differences", "strength")


def results_output(results: Results, wanted: str | None = None) -> Output:
    """As Python shows them, where MET's tables are there on request."""
    output = campaign_output(results, wanted)
    is_mets = [table.name == "statistics" or table.name.startswith("system-") for table in output.tables]
    tables = [
        replace(table, on_request=True) if hidden and at else table
        for at, (table, hidden) in enumerate(zip(output.tables, is_mets, strict=True))
    ]
    output = annotated(replace(output, tables=[_noted(table, results.note) for table in tables]))
    return replace(output, footnotes=[*output.footnotes, *filter(None, [results.note])])


def campaign_output(results: Results, wanted: str | None = None) -> Output:
    """The main table is that of retrieval; without retrieval, the gold's; without either, the data statistics."""
    retrieval, gold = retrieval_tables(results, wanted), gold_tables(results, "gold")
    failures = _failures(results)
    failures += _further_failures(results, failures)
    strengths = [
        {"collection": each.collection, "system": each.system, **each.strength}
        for each in results.systems
        if each.strength and each.is_listed
    ]
    explained = [replace(table, on_request=True) for table in explanations(results)]
    extras = [strength_table(strengths), *explained, notes_table(results.diagnostics), _failure_table(failures)]
    statistics = _statistics(results)
    ordered = (
        [*retrieval, statistics, *_system_tables(results, retrieval[0].rows), *gold]
        if retrieval
        else [*gold, statistics]
    )
    ordered += inbox_tables(results, retrieval[0].rows if retrieval else ())
    tables = [
        replace(table, on_request=True) if table.name in _LEFT_TO_THE_REPORT else table
        for table in [*ordered, *(table for table in extras if table.rows)]
    ]
    said = [
        f"{' on '.join(filter(None, (row['system'], row['collection'])))} failed: {row['reason']}" for row in failures
    ]
    return Output(tables, results.title or "Results", diagnostics=results.diagnostics, failures=said)


def as_printed(output: Output, note: str | None) -> Output:
    """With `status` and `failure` in the main table of scores, and a last row for whatever failed without a score."""
    main, *others = output.tables
    if not output.failures:  # so that asking for the table is never an error
        others.append(_failure_table([]))
    if "system" in main.keys:
        main = _with_failures(main, next(table for table in others if table.name == "failures").rows)
    tables = [main, *others]
    last = [table for table in tables if not table.on_request][-1]  # on a terminal, the first will have scrolled away
    return replace(output, tables=[_noted(table, note, in_print_only=table is not last) for table in tables])


def claim_views(folder: OutputFolder, names: str) -> None:
    """Refuse now what `write_views` could not write later. In the tables' `names`, a word in capitals is any."""
    claim_report(folder.path / REPORT_NAME)
    any_name = re.sub("[A-Z]+", ".+", "|".join(names.replace("METRIC", " ".join([*METRICS, ANALYSIS_SETS])).split()))
    folder.claim_matching(_TABLES, rf"({any_name})\.(tsv|md|tex)")


def write_views(output: Output, results: Results, folder: OutputFolder) -> list[str]:
    """Write the tables, receipts and report, and return the names of their files. The folder must be reserved."""
    note = results.note
    output, page = annotated(output), annotated_for_a_page(output)
    opening = next((table for table in page.tables if table.opens_report), page.tables[0])
    headed = replace(opening, findings=[*filter(None, [note]), *opening.findings])
    with guarded() as drafts:
        for table in output.tables:
            name = f"{_TABLES}/{file_name(table.name)}"
            folder.write(f"{name}.tsv", as_tsv(table))
            if len(table.rows) <= MOST_ROWS:
                folder.write(f"{name}.md", markdown(_noted(table, note)))
                folder.write(f"{name}.tex", latex(_noted(table, note)))
        for team, text in receipts(results).items():
            folder.write(f"{_RECEIPTS}/{file_name(team)}.txt", text)
        page = replace(page, tables=[headed if table is opening else table for table in page.tables])
        write_report(page, folder.path / REPORT_NAME, tables_in=_TABLES)
    written = [name for files in drafts.files.values() for name, draft in files.items() if draft]
    for subfolder in (_TABLES, _PLOTS, _RECEIPTS):
        folder.prune(subfolder, keep=written)
    return written


def work_table(steps: Sequence[Row], title: str, notes: Sequence[str]) -> Table:
    """What a run would do now."""

    def work(step: Row) -> str:
        if "stop_list" in step:
            return f"score under {step['stop_list']}"
        return "score" if step["system"] else "term list"

    def state(step: Row) -> str:
        if step.get("failure"):
            return f"fails: {step['failure']}"
        return "up to date" if step["is_done"] else "to do" if step.get("is_fixed", True) else "always runs"

    rows = [
        {"collection": step["collection"], "work": work(step), "system": step["system"]}
        | {"source": step.get("source"), "state": state(step)}
        for step in steps
    ]
    return Table("work", title, [Column(key, key.capitalize()) for key in rows[0]], rows, notes)


def _noted(table: Table, note: str | None, in_print_only: bool = False) -> Table:
    if not note:
        return table
    return replace(table, notes=table.notes if in_print_only else [*table.notes, note], caveats=[*table.caveats, note])


def _failures(results: Results) -> list[Row]:
    rows: list[Row] = []
    for dataset in results.datasets:
        rows.append({"collection": dataset.collection, "system": None, "reason": dataset.failure})
        own = (each for each in results.systems if each.collection == dataset.collection)
        rows += [{"collection": each.collection, "system": each.system, "reason": each.failure} for each in own]
    return [row for row in rows if row["reason"]]


def _further_failures(results: Results, known: Sequence[Row]) -> list[Row]:
    """Those that only a further stop list brings."""
    failed = {(row["collection"], row["system"]) for row in known}
    return [
        row | {"reason": f"under the stop list {name}: {row['reason']}"}
        for name, under in results.stop_lists.items()
        for row in _failures(under)
        if failed.isdisjoint((row["collection"], system) for system in (None, row["system"]))
    ]


def _failure_table(rows: Sequence[Row]) -> Table:
    return Table("failures", "Failed", [*_WHOSE, Column("reason", "Reason")], rows, on_request=True)


def _with_failures(main: Table, failures: Sequence[Row]) -> Table:
    reasons = {(row["collection"], row["system"]): row["reason"] for row in failures}
    scored = {(row["collection"], row["system"]) for row in main.rows}
    unscored = [
        dict.fromkeys(main.keys) | {"collection": each[0], "system": each[1]} for each in reasons if each not in scored
    ]
    rows = [row | {"failure": reasons.get((row["collection"], row["system"]))} for row in (*main.rows, *unscored)]
    rows = [row | {"status": _FAILED if row["failure"] else "scored"} for row in rows]
    first = [*reversed(_WHOSE), Column("status", "Status")] if reasons else []
    columns = [*first, *(column for column in main.columns if all(column.key != each.key for each in first))]
    return replace(main, columns=columns, rows=rows)


def _statistics(results: Results) -> Table:
    rows = [
        {
            "collection": each.collection,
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
        for each in results.datasets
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
    return Table("statistics", "Data statistics", shown, rows)


def _system_tables(results: Results, scores: Sequence[Row]) -> list[Table]:
    """A language in which the system failed has a row that says so."""
    datasets = {each.collection: each for each in results.datasets}
    by_system: dict[str, list[Row]] = {}
    for each in results.systems:
        if each.is_listed and (dataset := datasets[each.collection]).topics:
            own = [row for row in scores if (row["collection"], row["system"]) == (each.collection, each.system)]
            failed = {"collection": each.collection, "system": each.system, "score": _FAILED, "failure": each.failure}
            rows = [row | {"language": _language(results, dataset)} for row in own or [failed]]
            by_system.setdefault(each.system, []).extend(rows)
    return [_system_table(system, rows, scores, results.test) for system, rows in by_system.items()]


def _system_table(system: str, rows: Sequence[Row], scores: Sequence[Row], test: str) -> Table:
    name = score_name(scores)
    columns = [
        Column("language", "Language"),
        *varying_columns(scores, ("model", "measure", "against")),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", f"{name} obtained", "score"),
        *gain_columns(test),
        *cost_columns(rows),
    ]
    needs_note = test == RANK_TEST or any(is_significant(row.get("p")) for row in rows)
    notes = [significance_note(test)] if needs_note else []
    title = f"{system} against {reference_name(scores)}{shared_setting(scores)}"
    return Table(
        f"system-{system}", title, columns, rows, [*notes, *cost_notes(rows)], scope={}, about={"system": system}
    )


def _language(results: Results, language: DatasetFacts) -> str:
    if language.language is None:
        return language.collection
    is_shared = sum(other.language == language.language for other in results.datasets) > 1
    return language_name(language.language) + (f" ({language.collection})" if is_shared else "")


def _size(size: int | None) -> str | None:
    from rich.filesize import decimal

    return None if size is None else decimal(size)
