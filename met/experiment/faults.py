"""Why a submission failed, in words for its team: nothing of the test gold, and no path of the organiser's."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from met.analysers.external.checking import check_submission
from met.analyses import Lexicon
from met.diagnostics import collecting
from met.errors import MetError, quote
from met.experiment.answering import AGAINST_GOLD
from met.experiment.datasets import Data
from met.experiment.inbox import NAME_TAKEN
from met.experiment.preparing import term_list_name
from met.experiment.records import Record
from met.experiment.runner import Plan
from met.experiment.sent_files import SentFile
from met.experiment.steps import OWN_FAULT
from met.io.morphology.word_lists import read_word_list
from met.io.rule_files import is_rule_file
from met.io.source import Source
from met.results import Results

_MOST_ERRORS = 5
# Advice on options, which a team cannot give.
_FOR_ORGANISERS = re.compile(r", or name its encoding.*|[.;] [^.;]*(?:\(format=[\w-]+\)|'FILE\(.*?\)')[^.;]*")
_WITHHELD = "it could not be scored. Check that it analyses every word of the term list, or ask the organisers"


def faults(results: Results, plan: Plan, out: Path) -> Iterator[tuple[tuple[str, str], Sequence[str]]]:
    """For each collection and system that failed."""
    failures = {(each.collection, each.system): each.failure for each in results.systems if each.failure}
    datasets = {data.name: data for data in plan.datasets}
    for entry in plan.inbox.entries if plan.inbox else ():
        whose, file = (entry.language, entry.system + NAME_TAKEN), entry.files[0]
        errors: Sequence[str] = ()
        if whose not in failures:
            whose = entry.language, entry.system
            if whose not in failures:
                continue
            errors = _errors(file, datasets[entry.language], out) if len(entry.files) == 1 else ()
        failure = failures[whose].replace(plan.experiment.relative(f"{file.root}{os.sep}") or "\0", "")
        problems = errors or [_WITHHELD if failure.startswith((AGAINST_GOLD, OWN_FAULT)) else failure]
        yield whose, [_FOR_ORGANISERS.sub("", problem) for problem in problems]
    for data in plan.datasets:
        data.unload()


def _errors(file: SentFile, data: Data, out: Path) -> list[str]:
    """The first that `met check` finds with the handed-out list, which is all that it gets to see."""
    source = file.source(data.options.encoding)
    if file.problem or file.is_rules or is_rule_file(source):
        return []
    state = [file.sha256, source.encoding, data.collection_state, data.gold_state]
    record = Record(out, ("errors", data.name, file.name), state)
    if found := record.recall():
        return list(json.loads(found[0]))
    try:
        with collecting():
            if (words := data.held("handed out", partial(_handed_out, data, out))) is None:
                return []
            lexicon = Lexicon.of(words, data.language)
            problems = check_submission(Source(Path(file.name), content=source.data()), lexicon, None)[0]
    except MetError:  # scoring has said why it cannot be read
        return []
    rows = problems.filter(severity="error").select("line", "word", "detail")
    errors = [
        f"line {line}{f', {quote(word)}' if word else ''}: {detail}" if line else detail
        for line, word, detail in rows.head(_MOST_ERRORS).iter_rows()
    ]
    if rows.height > _MOST_ERRORS:
        errors.append(f"{rows.height - _MOST_ERRORS:,} more errors")
    record.remember(json.dumps(errors).encode())
    return errors


def _handed_out(data: Data, out: Path) -> pl.Series | None:
    """One that met wrote is read back, which spares loading the collection."""
    if data.options.handout is not True:
        return data.hand_out()
    file = out / term_list_name(data.name)
    return read_word_list(Source(file, content=file.read_bytes()))["word"] if file.is_file() else None
