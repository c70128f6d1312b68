"""The one representation of analyses, and of the words that an analyser is given.

Analyses are a polars frame with one row per alternative analysis, and no row for an unanalysed word:

    word       String
    morphemes  List(String)   in order, never empty; one that starts with `+` is a tag
    lemma      String         these three only where the source has them
    pos        String
    features   List(String)

An analyser's result also has `id` (UInt32), the word's position in the lexicon, and is sorted by it.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Analyses: TypeAlias = pl.DataFrame
TAG_MARK = "+"
# What analysers write after a word that they do not know, or in its place.
_UNKNOWN_MARK = r"(?i) ?(?:\+?\?+|\+unk(?:nown)?|<\+?(?:unk(?:nown)?|\?)>|\[unk\])$"
_MAYBE_UNKNOWN = r"(?i)[*?]|unk"  # quicker to seek

NO_ONE_STEM = "overlapping terms, such as n-grams, give a word no one stem"
_ANALYSES_SEEN = 2000
_FEW = 0.01  # of the analyses; so few are odd lines, and say nothing of the system


@dataclass(frozen=True)
class Lexicon:
    """The distinct words to analyse, with all that an unsupervised analyser may learn from."""

    words: pl.Series
    counts: NDArray[np.int64]  # occurrences in running text; 0 for a word known only from topics or gold
    language: str | None = None  # a code; None if it is not declared and the script does not tell
    # Given positions in `words`, their counts as a words x documents matrix. Only collections have it.
    postings: "Callable[[NDArray[np.int64]], csr_array] | None" = None
    as_written: bool = False  # whether the caller reads marks and labels itself, so that analyses must keep them

    @classmethod
    def of(cls, words: pl.Series, language: str | None = None) -> "Lexicon":
        """A lexicon of distinct words without running text: each counts once."""
        return cls(words.rename("word"), np.ones(len(words), dtype=np.int64), language)

    def __len__(self) -> int:
        return len(self.words)

    def numbered(self) -> pl.DataFrame:
        """The columns `id` and `word`."""
        return self.words.to_frame("word").with_row_index("id")


Analyser: TypeAlias = Callable[[Lexicon], Analyses]


def one_each(lexicon: Lexicon, results: pl.Series) -> Analyses:
    """Analyses from one stem, or one list of morphemes, per word of the lexicon. Null or empty is no analysis."""
    if results.dtype == pl.List:
        morphemes = results.cast(pl.List(pl.String))
        analysed = morphemes.list.len() > 0
    else:
        stems = results.cast(pl.String)
        analysed = stems.str.len_bytes() > 0
        morphemes = stems.to_frame("stem").select(pl.concat_list("stem")).to_series()
    return lexicon.numbered().with_columns(morphemes=morphemes).filter(analysed)


def or_unchanged(analyses: Analyses, lexicon: Lexicon) -> Analyses:
    """Add a row for each unanalysed word of the lexicon, with the word as its only morpheme."""
    missing = np.ones(len(lexicon), dtype=bool)
    missing[analyses["id"].to_numpy()] = False
    if not missing.any():
        return analyses
    kept = lexicon.numbered().filter(missing).with_columns(morphemes=pl.concat_list("word"))
    return pl.concat([analyses, kept], how="diagonal").sort("id", maintain_order=True)


def analysed_among(analyser: Analyser, lexicon: Lexicon, words: Lexicon | None) -> Analyses:
    """The analyses of the lexicon, from an analyser that sees the `words` as well, and their counts."""
    if words is None:
        return analyser(lexicon)
    missing = lexicon.words.filter(~lexicon.words.is_in(words.words.implode()))
    counts = np.pad(words.counts, (0, len(missing)))
    found = analyser(Lexicon(pl.concat([words.words.rename("word"), missing]), counts, lexicon.language)).drop("id")
    return found.join(lexicon.numbered(), on="word", maintain_order="left").sort("id", maintain_order=True)


def marks_unknown(words: pl.Series, written: pl.Series) -> pl.Series:
    """Whether each written analysis only says that its word is unknown, as `*word`, `word+?` and `<unknown>` do."""
    marked = written.str.contains(_MAYBE_UNKNOWN).fill_null(False)
    at = marked.arg_true()
    word, analysis = words.gather(at).str.to_lowercase(), written.gather(at).str.to_lowercase()
    rest = analysis.str.replace(_UNKNOWN_MARK, "").str.strip_prefix("*")
    return marked.scatter(at, (analysis != word) & (analysis != "*") & ((rest == word) | (rest == "")))


def coverage(analyses: Analyses, lexicon: Lexicon) -> float | None:
    """The share of the lexicon's words that have an analysis."""
    return analyses["id"].n_unique() / len(lexicon) if len(lexicon) else None


def is_tag(morpheme: pl.Expr) -> pl.Expr:
    return morpheme.str.starts_with(TAG_MARK)


def stem_of(analyses: Analyses) -> pl.Series:
    """Each analysis's lemma, or else its first morpheme that is no tag. Null if it has neither."""
    morphemes = analyses["morphemes"]
    stems = morphemes.list.first()
    if (tagged := stems.to_frame().select(is_tag(pl.first())).to_series().arg_true()).len():
        stems = stems.scatter(tagged, morphemes.gather(tagged).list.filter(~is_tag(pl.element())).list.first())
    return analyses["lemma"].fill_null(stems) if "lemma" in analyses.columns else stems


def stems(analyses: Analyses, lexicon: Lexicon) -> pl.Series | None:
    """By position in the lexicon, the stem of the word's first alternative. A word without one is its own stem.

    None if the system gives no one stem.
    """
    if not gives_stems(analyses):
        return None
    first = analyses.filter((pl.col("id") != pl.col("id").shift()).fill_null(True))
    found = stem_of(first)
    if first.height < len(lexicon):
        found = lexicon.words.clear(len(lexicon)).scatter(first["id"], found)
    return found.fill_null(lexicon.words).rename("stem")


def gives_stems(analyses: Analyses) -> bool:
    """Whether the analyses name lemmas or cut words up. If most with several terms overlap, none is the stem."""
    if "lemma" in analyses.columns:
        return True
    seen = analyses.select("word", "morphemes").gather_every(analyses.height // _ANALYSES_SEEN + 1)
    several = seen.with_columns(pl.col("morphemes").list.filter(~is_tag(pl.element())))
    several = several.filter(pl.col("morphemes").list.len() > 1)
    if several.height and (seen["morphemes"].explode().str.len_chars() == 1).all():  # unigrams
        return False
    overlapping = sum(_overlap(word, terms) for word, terms in several.iter_rows())
    return overlapping <= max(several.height / 2, _FEW * seen.height)


def _overlap(word: str, terms: Sequence[str]) -> bool:
    """Whether the terms are a window that slides along the word, or cover stretches of it twice.

    Respelt morphs may share a letter, as `use ed` do, but hardly two pairs of letters.
    """
    if all(len(term) == len(following) > 1 and term[1:] == following[:-1] for term, following in pairwise(terms)):
        return True
    in_word = Counter(pairwise(word.lower()))
    in_terms = Counter(pair for term in terms for pair in pairwise(term.lower()) if pair in in_word)
    return (in_terms - in_word).total() >= 2
