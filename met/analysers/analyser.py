"""What every analyser is: it says what it sees, whether it learns, and what fixes its output."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import polars as pl

from met._util.cache import cached
from met._util.digest import Recipe, digest
from met.analyses import Analyses, Lexicon
from met.rules import Training

type Analyse = Callable[[Lexicon], Analyses]
# word: each word is analysed by itself. list: the other words may bear on it, so it needs the whole list.
# chunks: raw text, but never across ASCII white space. text: whole texts.
type Sees = Literal["word", "list", "chunks", "text"]

_FILE = "analyses.arrow"


@dataclass(frozen=True)
class Listing:
    """The words that an analyser comes with, as a file or a dict does."""

    format: str
    # In its own order: `word`, its `count` as a token, and how many of those met can `read` an analysis of.
    tokens: pl.DataFrame

    @classmethod
    def of(cls, format: str, tokens: pl.DataFrame) -> Listing:
        """From a row for each token: `word`, and whether it `is_read`."""
        return cls(format, tokens.group_by("word", maintain_order=True).agg(count=pl.len(), read=pl.sum("is_read")))


class Analyser(ABC):
    @abstractmethod
    def __call__(self, lexicon: Lexicon) -> Analyses: ...

    @property
    def sees(self) -> Sees:
        return "word"

    @property
    def learns(self) -> bool:
        """Whether it is known to learn from the list. Of a program that sees the list, that may be unknown."""
        return False

    @property
    def needs_whole_list(self) -> bool:
        """Whether it is known to go wrong on a few words at a time."""
        return self.learns

    @property
    def training(self) -> list[Training]:
        """The topics that it is known to have been learnt from."""
        return []

    @property
    def recipe(self) -> Recipe | None:
        """None if only running it can tell whether its output has changed."""
        return None

    @property
    def is_thread_safe(self) -> bool:
        """Users' code stays on the thread that called met."""
        return True

    @property
    def has_listing(self) -> bool:
        return False

    def listing(self) -> Listing:
        """Only if it `has_listing`."""
        raise NotImplementedError

    def opened(self) -> Self:
        """To be asked several things. A pipe can be read only once, and a large file should be."""
        return self

    def analyse_among(self, lexicon: Lexicon, words: Lexicon | None) -> Analyses:
        """If it sees a list, that list holds the `words` too."""
        if words is None or self.sees != "list":
            return self(lexicon)
        return self(lexicon.among(words)).of(lexicon)

    def analyse_lines(self, lexicon: Lexicon, ids: pl.Series, by_position: bool) -> tuple[Analyses, pl.Series] | None:
        """For gold whose lines hold these words: the analyses, and the pieces for each line, as SIGMORPHON scores them.

        None unless the analyser has such lines of its own.
        """
        return None


def cached_analyses(analyse: Analyse, label: str, library: str | None = None, files: Sequence[Path] = ()) -> Analyse:
    """Slow analyses, made once for each term list. `label` must hold all settings, and postings must play no part."""

    def from_cache(lexicon: Lexicon) -> Analyses:
        if not len(lexicon):
            return Analyses.one_each(lexicon, lexicon.words)

        def build(folder: Path) -> None:
            analyse(lexicon).frame.select("id", "morphemes").write_ipc(folder / _FILE, compression="lz4")

        recipe = Recipe(label, files, [library] if library else [])
        key = recipe.fingerprint(), digest(lexicon.words, lexicon.counts, lexicon.language)
        folder = cached("analyses", key, build, label=f"{label} on {len(lexicon):,} words")
        stored = pl.read_ipc((folder / _FILE).read_bytes())
        return Analyses(lexicon, stored.with_columns(word=lexicon.words.gather(stored["id"])))

    return from_cache
