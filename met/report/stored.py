"""results.json, the stored form of results. docs/results.md describes it; a change of meaning needs a version.

Beside the data, the file has each diagnostic and explanation in words, for those who read it without met.
"""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from itertools import zip_longest
from pathlib import Path

from pydantic import ValidationError

from met._util.digest import signature
from met._util.output import write_file
from met.diagnostics import Diagnostic
from met.errors import MetError, examples
from met.io.source import PathName, Source, user_path
from met.report.explanation import moved_topic_tables
from met.report.messages import is_footnote, message
from met.report.schema import (
    GoldResult,
    LanguageResult,
    Stored,
    StoredDiagnostic,
    StoredScore,
    StoredTable,
    SystemResult,
    Topic,
)
from met.results import BASELINE, DatasetFacts, Evaluation, Explained, Results, Row, SystemFacts
from met.statistics.comparisons import correct
from met.statistics.significance import is_significant

RESULTS_NAME = "results.json"
FORMAT, VERSION = "met-results", 2  # only weighted topics need 2, as a reader of 1 would take plain means
_INFINITE = "infinite"


_OF_A_SYSTEM = [each.name for each in fields(SystemFacts) if each.name in SystemResult.model_fields]
_OF_A_DATASET = [
    each.name for each in fields(DatasetFacts) if each.name in LanguageResult.model_fields and each.name != "topics"
]
_OF_THE_WHOLE = {"met", "note", "against", "test", "seed", "all_pairs", "equivalence", "detect"}


def results_text(results: Results) -> str:
    return _stored(results).model_dump_json(indent=1) + "\n"


def _stored(results: Results) -> Stored:
    return Stored(
        version=2 if any(each.weights for each in results.evaluations) else 1,
        title=results.title or "Results",
        notes=_messages(results, None, None),
        diagnostics=[StoredDiagnostic(message=message(each), **asdict(each)) for each in results.diagnostics],
        languages=[_language(results, each) for each in results.datasets],
        stop_lists={name: _stored(each) for name, each in results.stop_lists.items()},
        inbox=results.inbox,
        **{key: getattr(results, key) for key in _OF_THE_WHOLE},
    )


def save_results(results: Results, path: PathName) -> None:
    """A folder gets a results.json."""
    place = user_path(path)
    write_file(place / RESULTS_NAME if place.is_dir() or not place.suffix else place, results_text(results))


def _messages(results: Results, collection: str | None, system: str | None) -> list[str]:
    own = (each for each in results.diagnostics if (each.collection, each.system) == (collection, system))
    return list(dict.fromkeys(message(each) for each in own if not is_footnote(each)))


def _footnotes(results: Results, rows: Sequence[Row]) -> list[str]:
    own = (each for each in results.diagnostics if is_footnote(each) and any(map(each.bears_on, rows)))
    return list(dict.fromkeys(map(message, own)))


def _language(results: Results, dataset: DatasetFacts) -> LanguageResult:
    name = dataset.collection
    facts = [each for each in results.systems if each.collection == name]
    systems = {each.system: _system(results, each) for each in facts}
    weights = next((each.weights for each in results.evaluations if each.collection == name), ())
    rows = {key: [row for row in own if row["collection"] == name] for key, own in results.gold_rows.items()}
    scores, gold = rows.pop("scores", []), None
    if scores:
        notes = {
            row["metric"]: _footnotes(results, [each for each in scores if each["metric"] == row["metric"]])
            for row in scores
        }
        gold = GoldResult(
            rows=list(map(_with_infinities_named, scores)),
            categories=rows.pop("categories", []),
            notes=notes,
            details=rows,
        )
    return LanguageResult(
        name=name,
        notes=_messages(results, name, None),
        topics=[
            Topic(id=topic, title=title, weight=weight)
            for (topic, title), weight in zip_longest(dataset.topics.items(), weights)
        ],
        baseline=systems.get(BASELINE),
        reference=next(
            (systems[each.system] for each in facts if not each.is_listed and each.system != BASELINE), None
        ),
        systems=[systems[each.system] for each in facts if each.is_listed],
        gold=gold,
        **{key: getattr(dataset, key) for key in _OF_A_DATASET},
    )


def _with_infinities_named(row: Row) -> Row:
    """JSON has null for them."""
    infinite = [key for key, value in row.items() if value == math.inf]
    return row | {_INFINITE: infinite} if infinite else row


def _with_infinities(stored: Row) -> Row:
    row = dict(stored)
    return row | dict.fromkeys(row.pop(_INFINITE, ()), math.inf)


def _system(results: Results, facts: SystemFacts) -> SystemResult:
    whose = facts.collection, facts.system
    scores = [
        StoredScore(
            model=each.model,
            measure=each.measure,
            score=each.score,
            values=each.values or None,
            signature=signature(each.settings, results.met),
            settings=dict(each.settings),
            notes=_footnotes(results, [vars(each)]),
            unjudged=each.unjudged,
            choices=list(each.choices),
        )
        for each in results.evaluations
        if (each.collection, each.system) == whose
    ]
    explanations = []
    for each in results.explanations:
        if isinstance(each, Explained) and (each.own.collection, each.own.system) == whose:
            explanations += [
                StoredTable.model_validate(table, from_attributes=True) for table in moved_topic_tables(each)
            ]
        elif not isinstance(each, Explained) and (each["collection"], each["system"]) == whose:
            explanations.append(StoredTable.model_validate(each))
    return SystemResult(
        name=facts.system,
        notes=_messages(results, *whose),
        scores=scores,
        explanations=explanations or None,
        **{key: getattr(facts, key) for key in _OF_A_SYSTEM},
    )


def find_results(place: Path) -> Path:
    """The file itself, or the only one in the folder, its runs/ or a folder in that."""
    if not place.is_dir():
        return place
    for pattern in ("", "runs/", "*/", "runs/*/"):
        if found := sorted(place.glob(pattern + RESULTS_NAME)):
            if len(found) > 1:
                raise MetError(f"{place} holds several results. Name one: {examples(file.parent for file in found)}")
            return found[0]
    raise MetError(f"{place} holds no {RESULTS_NAME}. `met run CONFIG` writes it")


def read_results(place: Path) -> Results:
    return parse_results(Source(find_results(user_path(place))))


def parse_results(source: Source) -> Results:
    try:
        content = json.loads(source.data())
    except (json.JSONDecodeError, RecursionError) as error:
        raise MetError(f"{source} is not JSON, or is cut short: {error}") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise MetError(f"{source} is not a file of results from `met run`")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise MetError(
            f"{source} has version {version} of the results format, and this met reads up to version {VERSION}. "
            "Upgrade it: pip install --upgrade met-eval"
        )
    try:
        return _results(Stored.model_validate(content))
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise MetError(f"{source} is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from invalid


def _results(stored: Stored) -> Results:
    datasets, systems, evaluations, explanations = [], [], [], []
    gold_rows: dict[str, list[Row]] = {}
    for language in stored.languages:
        name, topics = language.name, {topic.id: topic.title for topic in language.topics}
        weights = [topic.weight for topic in language.topics if topic.weight] or ()
        datasets.append(DatasetFacts(name, topics=topics, **language.model_dump(include=set(_OF_A_DATASET))))
        for each in language.everyone:
            is_listed = any(each is listed for listed in language.systems)
            systems.append(SystemFacts(name, each.name, is_listed, **each.model_dump(include=set(_OF_A_SYSTEM))))
            evaluations += [
                Evaluation(
                    name,
                    each.name,
                    s.model,
                    s.measure,
                    s.values or [],
                    s.settings,
                    s.unjudged,
                    tuple(s.choices),
                    weights,
                )
                for s in each.scores
            ]
            explanations += [
                table.model_dump() | {"collection": name, "system": each.name} for table in each.explanations or ()
            ]
        if gold := language.gold:
            for key, rows in {
                "scores": _with_current_tests(list(map(_with_infinities, gold.rows))),
                "categories": gold.categories,
                **gold.details,
            }.items():
                gold_rows.setdefault(key, []).extend(row | {"collection": name} for row in rows)
    if stored.diagnostics is None:
        diagnostics = [*_from_notes(stored), *(each for facts in systems for each in facts.idleness())]
    else:
        diagnostics = list(map(_diagnostic, stored.diagnostics))
    shared = stored.model_dump(include={*_OF_THE_WHOLE, "title"})
    shared["stop_lists"] = {name: _results(each) for name, each in stored.stop_lists.items()}
    return Results(datasets, systems, evaluations, gold_rows, explanations, diagnostics, inbox=stored.inbox, **shared)


def _diagnostic(stored: StoredDiagnostic) -> Diagnostic:
    """One that this met has no words for keeps those that it was stored with."""
    diagnostic = Diagnostic(**stored.model_dump(exclude={"message"}))
    with suppress(LookupError, TypeError, ValueError):
        message(diagnostic)
        return diagnostic
    return Diagnostic(
        "stored-note", {"text": stored.message}, **stored.model_dump(exclude={"code", "facts", "message"})
    )


def _from_notes(stored: Stored) -> Iterator[Diagnostic]:
    """A file may have its diagnostics in words alone."""
    yield from (Diagnostic("stored-note", {"text": text}) for text in stored.notes)
    for language in stored.languages:
        yield from (Diagnostic("stored-note", {"text": text}, language.name) for text in language.notes)
        for system in language.everyone:
            whose = language.name, system.name
            yield from (Diagnostic("stored-note", {"text": text}, *whose) for text in system.notes)
            for score in system.scores:
                ranking = score.model, score.measure
                yield from (
                    Diagnostic("stored-footnote", {"text": text}, *whose, "retrieval", *ranking) for text in score.notes
                )
        for metric, notes in language.gold.notes.items() if language.gold else ():
            yield from (
                Diagnostic("stored-footnote", {"text": text}, language.name, None, "gold", metric=metric)
                for text in notes
            )
        if both := language.words_in_both:
            facts = {"count": len(both), "total": language.test_words or len(both), "examples": both}
            yield Diagnostic("words-in-both", facts, language.name, None, "gold")
    if not all("query_coverage" in each.model_fields_set for language in stored.languages for each in language.systems):
        yield Diagnostic("earlier-definitions")


def _with_current_tests(rows: list[Row]) -> list[Row]:
    """One gold's rows may have bootstrap intervals, which cannot be redone without the gold.

    Such an interval is named for what it is, and is left out where its test contradicts it.
    """
    older = [row for row in rows if "p" in row and "p_is_bound" not in row]
    correct(older, ["metric"])
    for row in older:
        row["interval"] = "bootstrap"
        if row["ci_low"] is not None and is_significant(row["p_raw"]) == (row["ci_low"] <= 0 <= row["ci_high"]):
            row["ci_low"] = row["ci_high"] = None
    return rows
