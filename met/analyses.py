"""The words that an analyser is given, and the one form of what it gives back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TAG_MARK = "+"
SCHEMA: dict[str, pl.DataType] = {
    "id": pl.UInt32(),  # the word's position in the lexicon
    "word": pl.String(),
    "morphemes": pl.List(pl.String),  # in order, and never empty; one that starts with `+` is a tag
    # The rest is null where the analyser does not say.
    "morphs": pl.List(pl.String),  # as the word spells them, where the morphemes are labels
    "lemma": pl.String(),
    "pos": pl.String(),
    "features": pl.List(pl.String),
    "structure": pl.String(),  # the morphs with the tags and marks between them, as in `un<PREF>klar`
    "analysis": pl.String(),  # as the analyser wrote it
}

_ANALYSES_SEEN = 2000
_FEW = 0.01  # of the analyses; so few are odd lines, and say nothing of the system


@dataclass(frozen=True)
class Lexicon:
    """The distinct words to analyse, with all that an unsupervised analyser may learn from."""

    words: pl.Series
    counts: NDArray[np.int64]  # occurrences in running text; 0 for a word known only from topics or gold
    language: str | None = None  # a code; None if it is not declared and the script does not tell
    # Given positions in `words`, their counts as a words x documents matrix. Only collections have it.
    postings: Callable[[NDArray[np.int64]], csr_array] | None = None
    as_written: bool = False  # whether the caller reads marks and labels itself, so that analyses must keep them

    @classmethod
    def of(cls, words: pl.Series, language: str | None = None) -> Lexicon:
        """A lexicon of distinct words without running text: each counts once."""
        return cls(words.rename("word"), np.ones(len(words), dtype=np.int64), language)

    def __len__(self) -> int:
        return len(self.words)

    def numbered(self) -> pl.DataFrame:
        """The columns `id` and `word`."""
        return self.words.to_frame("word").with_row_index("id")

    def among(self, others: Lexicon) -> Lexicon:
        """The others with their counts, and these words too. It is in code point order, so nothing marks these."""
        missing = self.words.filter(~self.words.is_in(others.words.implode()))
        words = pl.concat([others.words.rename("word"), missing.rename("word")])
        order = words.arg_sort().to_numpy()
        return Lexicon(words.gather(order), np.pad(others.counts, (0, len(missing)))[order], self.language)


class Analyses:
    """A lexicon's analyses. `frame` has SCHEMA, a row per alternative in the order of `id`, and no unanalysed word."""

    def __init__(self, lexicon: Lexicon, rows: pl.DataFrame) -> None:
        """The rows need `id`, `word` and `morphemes`."""
        self.lexicon = lexicon
        self.frame = rows.select(
            (pl.col(name).cast(kind) if name in rows.columns else pl.lit(None, kind)).alias(name)
            for name, kind in SCHEMA.items()
        )

    @classmethod
    def one_each(cls, lexicon: Lexicon, results: pl.Series) -> Analyses:
        """From one stem, or one list of morphemes, for each word. Null or empty is no analysis."""
        if results.dtype == pl.List:
            morphemes = results.cast(pl.List(pl.String))
            analysed = morphemes.list.len() > 0
        else:
            stems = results.cast(pl.String)
            analysed = stems.str.len_bytes() > 0
            morphemes = stems.to_frame("stem").select(pl.concat_list("stem")).to_series()
        return cls(lexicon, lexicon.numbered().with_columns(morphemes=morphemes).filter(analysed))

    def __getitem__(self, column: str) -> pl.Series:
        return self.frame[column]

    def __len__(self) -> int:
        return self.frame.height

    def has(self, column: str) -> bool:
        return has(self.frame, column)

    def with_rows(self, rows: pl.DataFrame) -> Analyses:
        return Analyses(self.lexicon, rows)

    @property
    def is_analysed(self) -> NDArray[np.bool_]:
        """For each word of the lexicon."""
        return np.bincount(self["id"].to_numpy(), minlength=len(self.lexicon)) > 0

    @property
    def coverage(self) -> float | None:
        return float(self.is_analysed.mean()) if len(self.lexicon) else None

    def or_unchanged(self) -> Analyses:
        """With each unanalysed word as its own only morpheme."""
        if not (missing := ~self.is_analysed).any():
            return self
        kept = self.with_rows(self.lexicon.numbered().filter(missing).with_columns(morphemes=pl.concat_list("word")))
        return self.with_rows(pl.concat([self.frame, kept.frame]).sort("id", maintain_order=True))

    def of(self, lexicon: Lexicon) -> Analyses:
        """Those that are of another lexicon's words."""
        found = self.frame.drop("id").join(lexicon.numbered(), on="word", maintain_order="left")
        return Analyses(lexicon, found.sort("id", maintain_order=True))

    def index_terms(self) -> pl.DataFrame:
        """The rule of retrieval: a row (`id`, `term`) per occurrence, in order, without tags.

        A term is taken as often as in the alternative that has it most: `a a b, a c` gives a, a, b and c.
        """
        terms = self.frame.select("id", term="morphemes")
        wanted = ~is_tag(pl.col("term")) & (pl.col("term") != "")
        if not (np.diff(self["id"].to_numpy()) == 0).any():
            return terms.explode("term").filter(wanted)
        rows = terms.with_row_index("alternative").explode("term").filter(wanted)
        rows = rows.with_columns(nth=pl.int_range(pl.len()).over("alternative", "term"))
        return rows.unique(["id", "term", "nth"], keep="first", maintain_order=True).select("id", "term")

    def stems(self) -> pl.Series | None:
        """For each word, the stem of its first alternative, or else the word. None if there is no one stem."""
        if not self.gives_stems():
            return None
        first = self.frame.filter((pl.col("id") != pl.col("id").shift()).fill_null(True))
        found, words = stem_of(first), self.lexicon.words
        if first.height < len(words):
            found = words.clear(len(words)).scatter(first["id"], found)
        return found.fill_null(words).rename("stem")

    def gives_stems(self) -> bool:
        """Whether these name lemmas or cut words up. If most with several terms overlap, none is the stem."""
        if self.has("lemma"):
            return True
        seen = self.frame.select("word", "morphemes").gather_every(len(self) // _ANALYSES_SEEN + 1)
        several = seen.with_columns(pl.col("morphemes").list.filter(~is_tag(pl.element())))
        several = several.filter(pl.col("morphemes").list.len() > 1)
        if several.height and (seen["morphemes"].explode().str.len_chars() == 1).all():  # unigrams
            return False
        overlapping = sum(_overlap(word, terms) for word, terms in several.iter_rows())
        return overlapping <= max(several.height / 2, _FEW * seen.height)


def has(rows: pl.DataFrame, column: str) -> bool:
    """Whether any of the rows has a value there."""
    return column in rows.columns and rows[column].null_count() < rows.height


def is_tag(morpheme: pl.Expr) -> pl.Expr:
    return morpheme.str.starts_with(TAG_MARK)


def stem_of(analyses: pl.DataFrame) -> pl.Series:
    """Each analysis's lemma, or else its first morpheme that is no tag. Null if it has neither."""
    morphemes = analyses["morphemes"]
    stems = morphemes.list.first()
    if (tagged := stems.to_frame().select(is_tag(pl.first())).to_series().arg_true()).len():
        stems = stems.scatter(tagged, morphemes.gather(tagged).list.filter(~is_tag(pl.element())).list.first())
    return analyses["lemma"].fill_null(stems) if has(analyses, "lemma") else stems


def _overlap(word: str, terms: Sequence[str]) -> bool:
    """Whether the terms are a window that slides along the word, or cover stretches of it twice.

    Respelt morphs may share a letter, as `use ed` do, but hardly two pairs of letters.
    """
    if all(len(term) == len(following) > 1 and term[1:] == following[:-1] for term, following in pairwise(terms)):
        return True
    in_word = Counter(_letter_pairs(word))
    in_terms = Counter(pair for term in terms for pair in _letter_pairs(term) if pair in in_word)
    return (in_terms - in_word).total() >= 2


def _letter_pairs(text: str) -> Iterator[tuple[str, str]]:
    """Decomposed, since a term may hold part of a Hangul syllable."""
    return pairwise(normalize("NFD", text.lower()))
