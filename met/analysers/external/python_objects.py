"""A dict or a function of a word as an analyser.

Either gives, for a word: an analysis as a submission writes it, a list of morphemes, a list of such lists for
alternatives, or None.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import polars as pl

from met._util.progress import note
from met.analysers.external.files import match_submission
from met.analyses import Analyser, Analyses, Lexicon
from met.errors import MetError, quote
from met.io.morphology.notation import find_notation
from met.io.morphology.submission import parse_analyses
from met.text import strings


def from_dict(table: Mapping[str, Any], name: str) -> Analyser:
    def analyse(lexicon: Lexicon) -> Analyses:
        if not all(isinstance(word, str) for word in table):
            raise MetError(f"{name}: every key must be a word, as a string")
        written = strings(_written(analysis, word, name) for word, analysis in table.items())
        entries = pl.DataFrame({"word": strings(table), "analysis": written}).with_row_index("line", offset=1)
        return parse_analyses(match_submission(_plain(entries, lexicon, name), lexicon, name), name).drop("line")

    return analyse


def from_function(function: Callable[[str], Any], name: str) -> Analyser:
    def analysis_of(word: str) -> object:
        try:
            return function(word)
        except (Exception, SystemExit) as error:
            raise MetError(f"{name} failed on {quote(word)}: {describe(error)}") from error

    return lambda lexicon: in_order(lexicon, [analysis_of(word) for word in lexicon.words.to_list()], name)


def in_order(lexicon: Lexicon, results: Iterable[object], name: str) -> Analyses:
    """Analyses from one result per word, in the lexicon's order."""
    results = list(results)
    if len(results) != len(lexicon):
        raise MetError(f"{name} gave {len(results):,} analyses for {len(lexicon):,} words")
    if set(map(type, results)) - {str}:
        results = [_written(result, word, name) for result, word in zip(results, lexicon.words.to_list(), strict=True)]
    return from_written(lexicon, pl.Series(results, dtype=pl.String), name)


def from_written(lexicon: Lexicon, written: pl.Series, name: str) -> Analyses:
    """Analyses from one analysis per word, each as a submission writes it."""
    entries = lexicon.numbered().with_columns(analysis=written, line=pl.col("id") + 1)
    return parse_analyses(_plain(entries, lexicon, name), name).drop("line")


def _plain(entries: pl.DataFrame, lexicon: Lexicon, name: str) -> pl.DataFrame:
    """Code has no other way to keep a mark than to give it, so one that is not proven is kept rather than refused."""
    if lexicon.as_written:
        return entries
    notation = find_notation(entries)
    if notation.unproven:
        mark, _, word, analysis = notation.unproven
        note(f"{name} gives {quote(analysis)} for {quote(word)}; {quote(mark)} is taken as part of a morpheme")
    return notation.plain(entries)


def describe(error: BaseException) -> str:
    """An exception from a user's code, in one line."""
    return f"{type(error).__name__}: {error}"


def _written(analysis: object, word: str, name: str) -> str:
    if analysis is None or isinstance(analysis, str):
        return analysis or ""
    if isinstance(analysis, list | tuple):
        if all(isinstance(morpheme, str) for morpheme in analysis):
            return " ".join(analysis)
        if all(isinstance(alternative, list | tuple) for alternative in analysis):
            return ", ".join(_written(alternative, word, name) for alternative in analysis)
    raise MetError(f"{name} gave {quote(analysis)} for {quote(word)}; expected a string, a list of strings or None")
