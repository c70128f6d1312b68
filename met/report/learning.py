"""What `met learn` found: its tables, and the comments in its file of rules."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from met.analysers.systems import with_base
from met.collection.collection import Collection
from met.io.rule_files import rule_lines, written
from met.learning.learning import Learning
from met.report.numbers import number_text
from met.report.phrases import counted
from met.report.tables import Column, Output, Table, varying_columns
from met.report.wording import TEST_NAMES, gain_columns, interval_columns, reference_name, score_name, shared_setting
from met.results import Results, Row
from met.rules import Place, Rules
from met.statistics.comparisons import SETTING
from met.statistics.tuning import fold_rows

_IDLE = ("changes-nothing", "changes-no-query")


def learning_output(
    learning: Learning,
    collection: Collection,
    results: Results | None,
    scores: Sequence[Row],
    out: str,
    base_to_name: str | None,
    top: int | None,
) -> Output:
    """`base_to_name` is a base that the file cannot load by itself."""
    name, size = Path(out).stem, len(learning.rules.places)
    facts = {"folds": len(learning.folds), "rules": size, "out": out}
    base = "SYSTEM" if base_to_name and base_to_name.startswith("<") else base_to_name
    system = shlex.quote(with_base(out, base) if base else out)
    wrote = f"Wrote {counted(size, 'correction' if learning.base else 'rule')}. As a system: {system}"
    title = f"A stemmer learnt on {collection.name}" + (f", {collection.split} half" if collection.split else "")
    if results is None:
        row = {"collection": collection.name, "language": collection.language, "system": name, "score": None} | facts
        columns = [Column("system", "System"), Column("rules", "Rules", "count"), Column("score", "Score", "score")]
        table = Table("scores", title, columns, [row], scope={}, advice=[wrote])
        return Output([table, _rules(learning, [], top)], title)

    table = _scores([row | facts for row in scores], title, results.datasets[0].stop_list)
    tables = [
        replace(table, advice=[*table.advice, wrote]),
        _rules(learning, scores, top),
        _folds(results, learning, scores),
    ]
    folds = {each.name for each in learning.systems}
    diagnostics = [
        replace(each, system=name) if each.system in folds else each
        for each in results.diagnostics
        if each.system not in folds or each.code not in _IDLE
    ]
    return Output(tables, title, diagnostics=diagnostics)


def rules_text(rules: Rules, learning: Learning, collection: str, scores: Sequence[Row]) -> str:
    preface = [f"Learnt by met on {collection}. Edit it freely: each heading is a step, in order."]
    preface += (
        f"Cross-validated {score_name([row])} before any edit: {row['score']:.4f} with {row['model']}, where "
        f"{reference_name([row])} has {row['baseline']:.4f}."
        for row in scores
        if row["score"] is not None
    )
    comments = {place: _comment(row) for place, row in learning.rule_rows.items()}
    return "".join(f"{line}\n" for line in rule_lines(rules, "\n".join(preface), comments))


def _comment(row: Row) -> str:
    gain = f", held-out gain {number_text(row['gain'], 'difference')}" if row.get("folds") else ""
    return counted(row["words"], "word") + gain + (f". {_examples(row['examples'][:2])}" if row["examples"] else "")


def _examples(examples: Sequence[Row]) -> str:
    """Each word's term without the rule and with it. The word comes first, unless it is the former."""
    named = ("" if each["word"] == each["without"] else f"{each['word']}: " for each in examples)
    return ", ".join(f"{word}{each['without']} > {each['term']}" for word, each in zip(named, examples, strict=True))


def _scores(rows: Sequence[Row], title: str, stop_list: str) -> Table:
    name, first = score_name(rows), rows[0]
    columns = [
        Column("system", "System"),
        *varying_columns(rows, SETTING),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", f"Cross-validated {name}", "score"),
        *gain_columns(first["test"]),
        *interval_columns(first["test"]),
        Column("p", "p", "p"),
    ]
    notes = [
        f"Each of {first['folds']} folds of the {first['topics']:,} topics is scored with rules learnt without it. "
        "The file is learnt from them all.",
        f"p and the 95% interval: {TEST_NAMES[first['test']]} against {reference_name(rows)}. Stop list: {stop_list}.",
    ]
    advice = []
    if all((row["difference"] or 0) < 0 for row in rows):
        advice.append(f"The rules score below {reference_name(rows)} on held-out topics. Prefer that.")
    return Table("scores", title + shared_setting(rows), columns, rows, notes, scope={}, advice=advice)


def _rules(learning: Learning, scores: Sequence[Row], top: int | None) -> Table:
    """Corrections by their held-out gain, and other rules by their support."""
    rows = [_rule_row(place, row) for place, row in learning.rule_rows.items()]
    columns = [
        Column("kind", "Kind"),
        Column("pass", "Pass", "count", detail=2),
        Column("rule", "Rule"),
        Column("shortest", "Shortest", "count", undefined="", detail=2),
        Column("words", "Words", "count"),
    ]
    notes = [
        "Words: those of the documents that would have another term without the rule. Examples: that term > its term "
        "now."
    ]
    has_gains = bool(learning.base and scores)
    rows.sort(key=lambda row: (-row["gain"] if has_gains else 0, -row["words"]))
    if has_gains:
        columns += [
            Column("folds", "Folds", "count", detail=1),
            Column("topics_up", "Topics up", "count"),
            Column("topics_down", "Down", "count"),
            Column("gain", "Held-out gain", "difference"),
        ]
        notes += [
            f"Held-out gain: what the rule adds to the {score_name(scores[:1])}, in the folds that learnt it too. "
            "Alone, a gain from a few topics is noise.",
            "Overrides and exceptions apply to words, and all other rules to the stems of the base.",
        ]
    if top and len(rows) > top:
        notes.append(f"The first {top:,} of {len(rows):,}. The file has them all.")
    title = f"Corrections to {learning.base.name}" if learning.base else "Rules"
    return Table("rules", title, [*columns, Column("examples", "Examples", shrinks=True)], rows[:top], notes)


def _rule_row(place: Place, row: Row) -> Row:
    named = {"kind": place.heading, "pass": place.nth + 1, "rule": written(place), "shortest": place.shortest}
    return named | row | {"examples": _examples(row["examples"])}


def _folds(results: Results, learning: Learning, scores: Sequence[Row]) -> Table:
    name = score_name(scores[:1])
    columns = [
        Column("fold", "Fold", "count"),
        Column("topics", "Topics", "count"),
        Column("baseline", f"Baseline {name}", "score"),
        Column("score", name, "score"),
    ]
    return Table("folds", "Each fold's held-out topics", columns, fold_rows(results, learning.folds), on_request=True)
