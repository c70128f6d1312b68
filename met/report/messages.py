"""The one route by which diagnostics reach people and programs. `notes.py` has their words.

A diagnostic is said once, after all the systems that it is about. One on how to read a score stands under that score's
table, and any other goes to standard error. All are in the `warnings` of the rows that they bear on, in the report, and
in Python's warnings.
"""

import contextlib
import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from types import FrameType

from met.diagnostics import Diagnostic, MetWarning, collecting
from met.errors import visible
from met.experiment.advice import with_config_keys
from met.report.notes import ADVICE, CAVEATS, FOOTNOTES, NOTES, Wording
from met.report.phrases import listed, worded
from met.report.tables import Column, Output, Table
from met.results import Row

_PACKAGE = str(Path(__file__).parent.parent)

logger = logging.getLogger("met.diagnostics")
logger.addHandler(logging.NullHandler())  # unless logging is set up, the warning is enough


def message(diagnostic: Diagnostic) -> str:
    """With its advice, and without what it is about."""
    return ". ".join(filter(None, (_fact(diagnostic), _advice(diagnostic))))


def _fact(diagnostic: Diagnostic) -> str:
    return _filled(NOTES.get(diagnostic.code) or FOOTNOTES[diagnostic.code], diagnostic)


def _advice(diagnostic: Diagnostic) -> str:
    return _filled(ADVICE.get(diagnostic.code, ""), diagnostic)


def _filled(wording: Wording, diagnostic: Diagnostic) -> str:
    return worded(wording, **diagnostic.facts) if isinstance(wording, str) else wording(**diagnostic.facts)


def without_folders(diagnostic: Diagnostic) -> Diagnostic:
    """For what is published: a file that was named by its absolute path has only its name."""
    file = diagnostic.facts.get("file")
    if not isinstance(file, str) or not Path(file).is_absolute():
        return diagnostic
    return replace(diagnostic, facts={**diagnostic.facts, "file": Path(file).name})


def is_footnote(diagnostic: Diagnostic) -> bool:
    return diagnostic.code in FOOTNOTES


def sentences(
    diagnostics: Iterable[Diagnostic], rows: Sequence[Row] = (), words: Callable[[Diagnostic], str] = message
) -> dict[str, list[Diagnostic]]:
    """Each message once, after whatever it is about. The rows tell which systems and collections there are."""
    by_message: dict[str, list[Diagnostic]] = {}
    for each in diagnostics:
        by_message.setdefault(words(each), []).append(each)
    everyone: dict[str | None, set[str | None]] = {}
    for row in rows:
        everyone.setdefault(row.get("collection"), set()).add(row.get("system"))
    named = {each.collection for own in by_message.values() for each in own}
    is_one_place = len({*everyone, *named} - {None}) < 2

    def subjects(collection: str | None, own: Sequence[Diagnostic]) -> list[str]:
        systems = dict.fromkeys(each.system for each in own if each.collection == collection)
        place = None if is_one_place else collection
        if None in systems or (len(systems) > 1 and systems.keys() >= everyone.get(collection, {None})):
            return [place] if place else []
        return [f"{system} on {place}" if place else str(system) for system in systems]

    said = {}
    for text, own in by_message.items():
        names = [name for place in dict.fromkeys(each.collection for each in own) for name in subjects(place, own)]
        sentence = f"{listed(names)}: {text}" if names else text
        if is_footnote(own[0]):
            is_prose = not names and FOOTNOTES[own[0].code] != "{reason}"
            sentence = (sentence[0].upper() + sentence[1:] if is_prose else sentence).removesuffix(".") + "."
        said[sentence] = own
    return said


def annotated(output: Output) -> Output:
    """With `warnings` in the rows of each table that has a scope, footnotes under those tables, and the other notes."""
    scored = {
        table.name: [{**table.scope, **row} for row in table.rows] for table in output.tables if table.scope is not None
    }
    advised = with_config_keys if output.is_of_a_config else str
    said = sentences(output.diagnostics, list(chain(*scored.values())), lambda each: advised(_fact(each)))
    footnotes = [sentence for sentence, own in said.items() if is_footnote(own[0])]
    messages = [(each, advised(message(each))) for each in output.diagnostics]

    advice = {
        each: advised(" ".join(dict.fromkeys(f"{_advice(one)}." for one in said[each])))
        for each in footnotes
        if said[each][0].code in ADVICE
    }
    caveats = [each for each in footnotes if said[each][0].code in CAVEATS]

    def with_footnotes(table: Table, own: Sequence[str]) -> Table:
        return replace(
            table,
            notes=[*table.notes, *own],
            advice=[*table.advice, *dict.fromkeys(advice[each] for each in own if each in advice)],
            caveats=[*table.caveats, *(each for each in own if each in caveats)],
        )

    def with_warnings(table: Table) -> Table:
        if (rows := scored.get(table.name)) is None:
            return with_footnotes(table, [each for each in caveats if any(_sums_up(table, one) for one in said[each])])
        concerned = [*rows, *filter(None, map(_reference_of, rows))]
        own = [each for each in footnotes if any(one.bears_on(row) for one in said[each] for row in concerned)]
        warned = [row | {"warnings": _warnings(whole, messages)} for row, whole in zip(table.rows, rows, strict=True)]
        return with_footnotes(replace(table, rows=warned), own)

    notes = [sentence for sentence in said if sentence not in footnotes]
    tables = list(map(with_warnings, output.tables))
    return replace(output, tables=tables, notes=notes, footnotes=footnotes, advice=advice)


def annotated_for_a_page(output: Output) -> Output:
    return annotated(replace(output, diagnostics=list(map(without_folders, output.diagnostics))))


def _sums_up(table: Table, diagnostic: Diagnostic) -> bool:
    """Whether a table without a scope, such as a leaderboard, has signed figures that it bears on."""
    if not len(table.rows) or not any(key.partition(":")[0] == "signature" for key in table.rows[0]):
        return False
    rows = [*table.rows, *filter(None, map(_reference_of, table.rows))]
    return any(diagnostic.bears_on({"collection": diagnostic.collection, **row}) for row in rows)


def notes_table(diagnostics: Iterable[Diagnostic]) -> Table:
    """Those that stand under no table."""
    rows = [(each.collection, each.system, message(each)) for each in diagnostics if not is_footnote(each)]
    keys = ("collection", "system", "note")
    found = [dict(zip(keys, row, strict=True)) for row in dict.fromkeys(rows)]
    return Table("notes", "Notes", [Column(key, key.capitalize()) for key in keys], found, on_request=True)


def log(said: Iterable[str]) -> None:
    for sentence in said:
        logger.warning(visible(sentence))


def warn(said: Iterable[str], category: type[Warning] = MetWarning) -> None:
    """At the line that called met."""
    level, frame = 1, sys._getframe()
    caller: FrameType | None = frame
    while caller and (
        caller.f_code.co_filename.startswith(_PACKAGE) or caller.f_code.co_filename == contextlib.__file__
    ):
        level, caller = level + 1, caller.f_back
    for sentence in said:
        warnings.warn(visible(sentence), category, stacklevel=level)


@contextlib.contextmanager
def warning(rows: Sequence[Row] = ()) -> Iterator[None]:
    """For Python calls that give no tables: the block's diagnostics are logged, and become warnings."""
    with collecting() as diagnostics:
        yield
    log(said := sentences(diagnostics, rows))
    warn(said)


def _reference_of(row: Row) -> Row | None:
    return {**row, "system": row["against"]} if row.get("against") and "metric" not in row else None


def _warnings(row: Row, messages: Sequence[tuple[Diagnostic, str]]) -> list[str]:
    own = dict.fromkeys(text for each, text in messages if each.bears_on(row))
    reference = _reference_of(row)
    theirs = dict.fromkeys(
        text for each, text in messages if reference and each.bears_on(reference) and text not in own
    )
    return [*own, *(f"the reference: {text}" for text in theirs)]
