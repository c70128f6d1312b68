"""The words of every diagnostic, and the one route by which they reach people and programs.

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
from pathlib import Path
from string import Formatter
from types import FrameType
from typing import Any

from met.diagnostics import Diagnostic, MetWarning, collecting
from met.errors import examples, quote, visible
from met.io.columns import how_to_name
from met.report.tables import Column, Output, Table
from met.results import Row

Wording = str | Callable[..., str]

NO_ONE_STEM = "overlapping terms, such as n-grams, give a word no one stem"
_SOME_WORDS = "{count:,} of the {total:,} words, such as {word:quoted}"
_NOT_HANDED_OUT = (
    "{count:,} of the {total:,} test words are not on the handed-out list, and are scored for no system: "
    "{examples:first3}"
)
_PACKAGE = str(Path(__file__).parent.parent)

logger = logging.getLogger("met.diagnostics")
logger.addHandler(logging.NullHandler())  # unless logging is set up, the warning is enough


def _missing_words(file: str, count: int, total: int, unneeded: int = 0, lines: int = 0) -> str:
    surplus = f"; {unneeded:,} of its {lines:,} entries are not needed" if unneeded else ""
    return f"{file} lacks {count:,} of the {total:,} words, which stay unanalysed{surplus}"


def _unread_columns(file: str, part: str | None, role: str, read: list[str], **found: list[str]) -> str:
    first, *others = found["examples"]
    remedy = how_to_name(part, role, [*read, first])
    return f"{file}: {examples([first, *others], 8)} {'are' if others else 'is'} not read. To change that, {remedy}"


def _training_topics(other_half: str | None) -> str:
    remedy = f"Score them with --split {other_half}" if other_half else "Learn with --split dev, and score on test"
    return f"the rules were learnt from some or all of these topics, so the score overstates them. {remedy}"


# On the input. In a template, `quoted` shortens and quotes, `first3` gives three examples, and `listed` gives all.
NOTES: dict[str, Wording] = {
    # Files
    "unread-columns": _unread_columns,
    "stray-text": "{file}, line {line}: text outside any <DOC> is left out: {text:quoted}",
    "title-line": "{file}: {text:quoted} on line {line} is taken as a title",
    "skipped-files": "{count:,} files are not Markdown, JSON Lines, TSV or CSV, and are left out: {examples:first3}",
    "hostless-tokens": "{file}: {count:,} of {total:,} tokens are multiword tokens with no one host to give their "
    "lemma, and are left out: {examples:first3}",
    "spaced-forms": "{file}: {count:,} of {total:,} forms hold a space, and are left out",
    "forms-without-lemma": "{file}: {count:,} of {total:,} forms have no lemma, and are left out",
    # Collections
    "test-split": "using the test split, {file}; --qrels chooses another",
    "no-topics-in-dataset": "{dataset} has no topics. These parts of it have judgments: {examples:first6}",
    "translated-queries": "{dataset}: the queries are the {translator} translations into the documents' language",
    "empty-documents": "{count:,} of {total:,} documents are empty: {examples:first3}",
    "compound-stop-words": "{file}: {count:,} entries are more than one word, and stop nothing: {examples:first3}",
    "topics-without-text": "{file}: {count:,} have a missing value for their text, and find nothing "
    "({examples:first3})",
    "empty-topics": "{count:,} topics have no {fields:either} and retrieve nothing: {examples:first3}",
    "unmatched-topics": "{count:,} of {total:,} topics share no word with the documents, and retrieve nothing without "
    "stemming. They begin with {examples:first3}",
    "judged-topics-not-given": "{count:,} of {total:,} judged topics are not among the given topics and are not scored "
    "({examples:first2})",
    "unjudged-topics": "{count:,} of {total:,} topics have no judgments and are not scored ({examples:first2})",
    "unanswerable-topics": "{count:,} of {total:,} topics have no relevant document here and score 0 for every system "
    "({examples:first2})",
    "absent-documents": "{count:,} of {total:,} relevant documents are not in the collection ({examples:first2})",
    "cranfield-grades": "Cranfield's grades 1 (best) to 4 are read as gains 4 to 1; -1 is not relevant",
    "topics-by-position": "the judgments number the queries by position, not by their ids, and so does met",
    "no-retrieval": "no {part}, so nothing is scored by retrieval",
    "spaced-ids": "TREC's formats cannot hold white space in an id, so the files that met writes have %20 for a space",
    "texts-without-body": "{count:,} texts have no body and are left out: {examples:first3}",
    "untitled-texts": "{count:,} texts have no title; they are documents that no topic seeks",
    "repeated-titles": "{count:,} texts begin with their title, which is removed",
    "stop-list-kept": "{file} is kept, and will be this collection's stop list",
    # Systems
    "missing-words": _missing_words,
    "joined-words": "{file} has some of them only within longer units: {examples:first3}. Give lt-proc a list of words "
    "directly, since after apertium-destxt it joins neighbouring lines",
    "unproven-mark": "{file} gives {analysis:quoted} for {word:quoted}; {mark:quoted} is taken as part of a morpheme",
    "lines-repeat-words": "each line of {file} begins with its word, so the rest is taken as the analysis",
    "paired-by-position": "{file} is paired with the gold by position: {count:,} of its words are spelt differently",
    "no-affix-rules": "{file} has no affix rules, so this dictionary stems nothing",
    "morfessor-words": "morfessor trains on the {count:,} commonest of {total:,} words; morfessor(words=N) sets that",
    "baselines-without-learners": "baselines leaves out {systems:listed}, which learn from a word list. Give a "
    "corpus's words with --words FILE, as `met terms COLLECTION --counts` writes them",
    "strange-documents": "{count:,} of the {total:,} documents of the run are not in the collection: {examples:first3}",
    "no-submissions": "no file fits {patterns:either}",
    "stray-files": "not scored, as their names fit no pattern and language of the config: {examples:paths}",
    # Exports
    "export-unjudged": "there is no score, as the collection has no {part}",
    "export-not-held-out": "there is no score, as the rules were learnt from topics of both halves. Quote the "
    "cross-validated score of `met learn`, or learn with --split dev",
    "export-markup": "met takes HTML and entities out of the documents, and the export does not, which changes the "
    "counts of {examples:first3} ({count:,} in all). Index the text without its markup",
    "export-unnormalised": "the engine will not bring some spellings in the documents to NFC, as met does: "
    "{examples:first3} ({count:,} in all). Normalise the text before you index it",
    # Gold
    "gold-without-analysis": "{file}: {count:,} words have no analysis, and are left out: {examples:first3}",
    "unsettled-words": "{file}: {count:,} words are undecided or lack their analysis, and are left out",
    "set-aside": "{count:,} words are set aside, since {mapping} does not cover {examples:first3}. See --table "
    "uncovered",
    # The studies
    "different-tagsets": "{one} ({tags:first3}) and {other} ({other_tags:first3}) have different tagsets, and are not "
    "compared. Give a --mapping, such as minif",
    "not-compared": f"{{one}} and {{other}} are not compared: {NO_ONE_STEM}",
    "uncovered-as-written": "{file}: {mapping} does not cover {examples:first8}, which are compared as written",
    "words-in-no-list": "{count:,} of the {total:,} words of {file} are in none of the lists",
    "untagged-words": "{file}: {count:,} of {total:,} words have no {column}, and are not scored",
    "one-level": "{file} has one level, so it misses every nested entity. --level outer leaves those out",
    "strange-types": "{file} has types that the gold lacks, which count as wrong: {examples:first5}",
    "ill-formed-tags": "{file}: {count:,} runs of {level} tags are not {scheme}, and so no entities",
    "uncoded-entities": "{count:,} of the {total:,} gold entities have no code, and are left out of the tables of "
    "codes: {examples:first3}. Each needs a code, or a target and --analyser",
    "unused-codes": "{file}: {count:,} rows match no entity that is scored: {examples:first3}",
    # What is stored
    "entry-in-use": "{folder} is in use, and is kept",
    "stored-note": "{text}",
    "earlier-definitions": "these scores were stored under earlier definitions, and are shown as stored. Some may "
    "mislead, such as Bpref without non-relevant judgments, or the strength of n-grams. The changelog lists all; "
    "`met run` gives today's",
}

# On how to read a score.
FOOTNOTES: dict[str, Wording] = {
    "changes-nothing": "no word is changed, so this is the score of no stemming",
    "changes-no-query": "no query term's postings are changed, so each query finds the documents that it does without "
    "stemming",
    "own-documents": "for {count:,} of {total:,} topics, the document with the topic's own id and text is not "
    "retrieved",
    "undefined-scores": "{model} is undefined for {count:,} topic-document pairs, which are not retrieved",
    "undefined-measure": "{measure} is undefined, as it needs documents that are judged non-relevant, and there are "
    "none",
    "pool-bias": "the judgments favour {best_judged}, with fewer unjudged documents in its top ten, so this score "
    "may be too low",
    "set-depth": "each topic retrieves at most {depth:,} documents",
    "own-stop-words": "the collection's stop list is not applied, since a chain has its own stop words or none",
    "stop-list-on-terms": "the stop list is matched against its terms, as it does not tell which words they come from. "
    "A stop word that it changes stays in",
    "tokenless-topics": "{count:,} of {total:,} topics are left with no token, and score 0: {examples:first3}",
    "topics-not-in-run": "{count:,} of {total:,} topics are not in the run, and score 0: {examples:first3}",
    "ranks-unused": "the scores give the order, as in trec_eval, though they do not bear out the ranks of {count:,} of "
    "{total:,} topics",
    "run-cut": "the run has up to {most:,} documents a topic, and only the first {depth:,} count; --depth sets that",
    "shallow-run": "the run stops at {most:,} documents a topic, where others may have {depth:,}; --depth {most} would "
    "cut all alike",
    "not-handed-out": _NOT_HANDED_OUT,
    "no-terms": f"{_NOT_HANDED_OUT}. A term is one word in the list's scripts, with no digit or punctuation, and no "
    "stop word",
    "words-in-both": "{count:,} of the {total:,} test words are also in the training gold: {examples:first3}",
    "learners-not-scored": "not scored, with no documents or words to learn from: {systems:listed}",
    "unfit-gold": "{reason}",
    "no-one-stem": f"undefined, as {NO_ONE_STEM}",
    "gold-names-no-lemmas": "the gold names no lemmas, so a word's first morpheme that is no tag stands for its lemma",
    "gold-unspelt": f"left out, as the gold's morphs do not spell them: {_SOME_WORDS}",
    "mostly-unspelt": f"undefined, as its morphs do not spell {_SOME_WORDS}",
    "some-unspelt": f"counted as wrong, as its morphs do not spell them: {_SOME_WORDS}",
    "treebank-gold": "a treebank holds only the analyses that occur in its text, so precision here is a lower bound",
    "words-await-verdicts": "{count:,} words await a verdict or the second stage, and are not gold yet",
    "unjudged-unrecognised": "recall is undefined, since {count:,} unrecognised words have no verdict",
    "missed-without-pos": "recall by part of speech is undefined, since {count:,} missed words have none. Fill in "
    "their analyses",
    "words-planted": "planted words were not in the text. They stand at random places, where a reader may notice them",
    "words-not-hidden": "{count:,} gold words are left out, since they are no single tokens and would stand out: "
    "{examples:first3}. Remove them from the gold before scoring, since no participant sees them",
    "training-topics": _training_topics,
    "learnt-from-documents": "with no {part}, the rules are learnt from the documents alone, and have no score",
    "base-not-held-out": "{system} was itself learnt from these topics, so none can be held out, and the rules have "
    "no score",
    "nothing-held-out": "all topics seek the same documents, so none can be held out, and the rules have no score",
    "held-out-half": "only the {split} half of the topics is scored, as the rules were learnt from the other",
    "stored-footnote": "{text}",
}


class _Templates(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("first"):
            return examples(value, int(format_spec.removeprefix("first")))
        styles: dict[str, Callable[[Any], str]] = {
            "quoted": quote,
            "listed": listed,
            "either": " or ".join,
            "paths": _paths,
        }
        return styles[format_spec](value) if format_spec in styles else format(value, format_spec)


def _paths(paths: Sequence[str]) -> str:
    return ", ".join(paths[:10]) + (", …" if paths[10:] else "")


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def message(diagnostic: Diagnostic) -> str:
    """Without what it is about."""
    wording = NOTES.get(diagnostic.code) or FOOTNOTES[diagnostic.code]
    return _Templates().format(wording, **diagnostic.facts) if isinstance(wording, str) else wording(**diagnostic.facts)


def is_footnote(diagnostic: Diagnostic) -> bool:
    return diagnostic.code in FOOTNOTES


def sentences(diagnostics: Iterable[Diagnostic], rows: Sequence[Row] = ()) -> dict[str, list[Diagnostic]]:
    """Each message once, after whatever it is about. The rows tell which systems and collections there are."""
    by_message: dict[str, list[Diagnostic]] = {}
    for each in diagnostics:
        by_message.setdefault(message(each), []).append(each)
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
    said = sentences(output.diagnostics, [row for rows in scored.values() for row in rows])
    footnotes = [sentence for sentence, own in said.items() if is_footnote(own[0])]
    messages = [(each, message(each)) for each in output.diagnostics]

    def with_warnings(table: Table) -> Table:
        if (rows := scored.get(table.name)) is None:
            return table
        concerned = [*rows, *filter(None, map(_reference_of, rows))]
        own = [each for each in footnotes if any(one.bears_on(row) for one in said[each] for row in concerned)]
        warned = [row | {"warnings": _warnings(whole, messages)} for row, whole in zip(table.rows, rows, strict=True)]
        return replace(table, rows=warned, notes=[*table.notes, *own])

    notes = [sentence for sentence in said if sentence not in footnotes]
    return replace(output, tables=list(map(with_warnings, output.tables)), notes=notes, footnotes=footnotes)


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
