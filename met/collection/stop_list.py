"""Stop lists, from a file or from Stopwords ISO."""

from dataclasses import dataclass

import polars as pl

from met.errors import MetError, examples, printable
from met.formats.source import Source
from met.formats.stop_words import read_stop_entries
from met.languages import language_name
from met.notes import note
from met.text import strings, tokenise


@dataclass(frozen=True)
class StopList:
    name: str
    words: pl.Series  # sorted

    def __str__(self) -> str:
        return f"{self.name} ({len(self.words):,} words)" if len(self.words) else "none"


NO_STOP_LIST = StopList("none", strings([]))


def load_stop_list(given: Source | str | None, language: str | None) -> StopList:
    """`given` is a file, `iso`, `none` or None."""
    if isinstance(given, Source):
        return stop_list_of(printable(given.path.name), read_stop_entries(given), language)
    if given == "iso":
        return stop_list_of("Stopwords ISO", strings(iso_stop_words(language)), language)
    return NO_STOP_LIST


def iso_stop_words(language: str | None) -> list[str]:
    import stopwordsiso

    if language is None:
        raise MetError("--stopwords iso needs the language: add --lang")
    if not stopwordsiso.has_lang(language):
        raise MetError(f"Stopwords ISO has no list for {language_name(language)}. Give --stopwords a file, or none")
    return sorted(stopwordsiso.stopwords(language))


def stop_list_of(name: str, entries: pl.Series, language: str | None) -> StopList:
    """An entry of several words, such as `no-one`, equals no word of any text. It stops nothing, as in Terrier."""
    words = tokenise(entries, language)
    if len(compound := entries.filter(words.list.len() > 1)):
        note(f"{name}: {len(compound):,} entries are more than one word, and stop nothing: {examples(compound)}")
    return StopList(name, words.filter(words.list.len() == 1).list.first().unique().sort())
