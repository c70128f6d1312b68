"""The table of the gain under each stop list."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from met.report.findings import stop_list_findings
from met.report.messages import message, sentences, without_folders
from met.report.tables import Column, Table, varying_columns
from met.report.wording import (
    P_COLUMNS,
    cost_columns,
    gain_columns,
    interval_chart,
    interval_columns,
    interval_note,
    reference_name,
    score_name,
    shared_setting,
    significance_note,
    tested_column,
)
from met.results import Evaluation, Results, Row
from met.retrieval.tokenisation import OWN_STOP_WORDS
from met.statistics.comparisons import FAMILY, Comparisons, rows_by

_REDRAWN = ("against", "test", "equivalence", "detect")  # what `met report` can change
# By whether the system and the reference take the collection's stop list.
_APPLIES_TO = {(True, True): "both", (True, False): "system", (False, True): "reference", (False, False): "neither"}


def stop_lists_table(compared: Comparisons) -> Table | None:
    results = compared.results
    if not results.stop_lists:
        return None
    rows, remarks = _rows_and_remarks(compared)
    name, tested = score_name(rows), tested_column(results.test)
    is_ambiguous = len(rows_by(rows, "collection", "stop_list")) < len(rows_by(rows, "collection", "given"))
    is_one_sided = any(row["applies_to"] != "both" for row in rows)
    columns = [
        Column("system", "System"),
        *varying_columns(rows, (*FAMILY, "against")),
        Column("stop_list", "Stop list"),
        *([Column("given", "File")] if is_ambiguous else []),
        *([Column("applies_to", "Applies to")] if is_one_sided else []),
        Column("baseline", "Baseline" if name == "Score" else f"Baseline {name}", "score"),
        Column("score", name, "score"),
        *gain_columns(results.test),
        *cost_columns(rows),
        *interval_columns(results.test, detail=1),
        *P_COLUMNS,
    ]
    reach = "Each stop list applies to the reference too."
    if is_one_sided:
        reach = "No stop list applies to a run or a chain. The gain is then between sides with different stop words."
    notes = [significance_note(results.test), interval_note(f"the {tested.key}"), reach, *remarks]
    chart = interval_chart(tested, (*FAMILY, "stop_list"), ", by stop list")
    title = f"The gain over {reference_name(rows)} under each stop list{shared_setting(rows)}"
    return Table("stop-lists", title, columns, rows, notes, charts=[chart], findings=stop_list_findings(rows))


def _rows_and_remarks(compared: Comparisons) -> tuple[list[Row], list[str]]:
    """A system's rows begin with the collection's own list. A list is there once, however often it was given."""
    results = compared.results
    rows, remarks, seen = list[Row](), list[str](), set[tuple[str, object]]()
    for given, under in [(None, results), *results.stop_lists.items()]:
        own = Comparisons(replace(under, **{key: getattr(results, key) for key in _REDRAWN})) if given else compared
        lists = {(each.collection, _stop_words(under, each.collection)) for each in under.datasets} - seen
        fresh = {collection for collection, _ in lists}
        seen |= lists
        rows += [
            {"stop_list": own.datasets[row["collection"]].stop_list, "given": given}
            | {"applies_to": _APPLIES_TO[_takes_it(pair.system), _takes_it(pair.reference)]}
            | row
            for row, pair in zip(own.scores, own.pairs, strict=True)
            if row["collection"] in fresh
        ]
        if given:
            remarks += (f"Under {PurePath(given).name}: {each}" for each in _remarks(results, own, list(fresh)))
    places = {key: at for at, key in enumerate(rows_by(rows, *FAMILY, "system"))}
    return sorted(rows, key=lambda row: places[*(row[key] for key in FAMILY), row["system"]]), remarks


def _remarks(main: Results, under: Comparisons, collections: Sequence[str]) -> list[str]:
    """What only this stop list brings."""
    known = {(each.collection, each.system, message(each)) for each in main.diagnostics}
    further = (
        without_folders(each)
        for each in under.results.diagnostics
        if each.collection in collections and (each.collection, each.system, message(each)) not in known
    )
    return [f"{sentence.removesuffix('.')}." for sentence in sentences(further, under.scores)]


def _takes_it(evaluation: Evaluation) -> bool:
    return evaluation.settings.get("stop") not in (None, OWN_STOP_WORDS)


def _stop_words(results: Results, collection: str) -> frozenset[str | None]:
    """The digests of the stop lists that its systems were scored with."""
    return frozenset(each.settings.get("stop") for each in results.evaluations if each.collection == collection)
