"""A dict, a frame or a function of a word as an analyser."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from met.analysers.analyser import Analyser, Listing
from met.analysers.external.files import match_submission, with_own_lemmas
from met.analyses import Analyses, Lexicon
from met.errors import MetError, quote
from met.io.morphology.held import Held
from met.io.morphology.submission import LISTS_LEMMAS


@dataclass(frozen=True)
class TableAnalyser(Analyser):
    table: Held

    def __call__(self, lexicon: Lexicon) -> Analyses:
        matched = match_submission(self.table.lines, lexicon, self.table.name).select("id", "word", "line")
        analyses = self.table.analyses(lexicon.as_written).drop("word")
        found = Analyses(lexicon, matched.join(analyses, on="line", maintain_order="left_right"))
        return with_own_lemmas(found) if LISTS_LEMMAS in self.table.lines.columns else found

    @property
    def has_listing(self) -> bool:
        return True

    def listing(self) -> Listing:
        return Listing.of("table", self.table.lines.select("word", is_read=True))


@dataclass(frozen=True)
class FunctionAnalyser(Analyser):
    function: Callable[[str], Any]
    name: str

    def __call__(self, lexicon: Lexicon) -> Analyses:
        return in_order(lexicon, map(self._analysis_of, lexicon.words.to_list()), self.name)

    @property
    def is_thread_safe(self) -> bool:
        return False

    def _analysis_of(self, word: str) -> object:
        return result_of(self.function, word, self.name)


def result_of(function: Callable[[str], object], text: str, name: str) -> object:
    try:
        return function(text)
    except (Exception, SystemExit) as error:
        raise MetError(f"{name} failed on {quote(text)}: {describe(error)}") from error


def name_of(function: Callable[[str], object]) -> str:
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def in_order(lexicon: Lexicon, results: Iterable[object], name: str) -> Analyses:
    """Analyses from one result per word, in the lexicon's order."""
    rows = Held.of(lexicon.words, results, name).analyses(lexicon.as_written)
    return Analyses(lexicon, rows.with_columns(id=pl.col("line") - 1))


def describe(error: BaseException) -> str:
    """An exception from a user's code, in one line."""
    return f"{type(error).__name__}: {error}"
