"""`auto`: met's own analyser for retrieval. It needs no judgments and knows no language.

No one way to cut words is right for all of them, so each word gets terms at several grains. Two words then match the
more, the more closely they are related: the word, its stem under suffixes learnt from the term list, its prefixes, its
first letters without marks, and its stem's trigrams. All but the word are cut from its base letters, so that a grain is
about as fine in one script as in another. A term that clusters in few documents names a subject rather than grammar or
chance, and counts twice. The terms are no morphemes.

docs/baselines.md says on which collections the design and its constants were fixed.
"""

import math
from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from met._util.progress import progress
from met.analysers.analyser import Analyse
from met.analysers.builtin.cuts import ngrams_of
from met.analysers.builtin.sorted_words import LONGEST_WORD, batches
from met.analyses import Analyses, Lexicon
from met.rules import Affix, Affixes
from met.text import strings

_PREFIXES, _UNMARKED_PREFIXES, _GRAM = (3, 4, 5), (2, 3), 3
_SUFFIXES, _LONGEST_SUFFIX, _SHORTEST_STEM = 40, 7, 3
_MARKED_SHARE = 0.5  # below it, as in Latin script, the letters without marks would only repeat the prefixes
_ACCENT = r"\p{sc=Inherited}"  # marks that belong to no one script. Vowel signs do, and stay
_MOST_MERGED = 0.15  # of the words. Without accents, 3% of a Greek list merge, but 28% of a Vietnamese one
_GRAM_LABEL = "g_"
_WORDS_AT_ONCE = 100_000

_BITS = 0.6  # the residual IDF above which a term is bursty
_SAMPLE_TOKENS = 3_000_000  # of a larger collection, every nth document is used
_TOKENS_AT_ONCE = 20_000_000
_LENGTH_CLASSES = 40


def auto() -> Analyse:
    def analyse(lexicon: Lexicon) -> Analyses:
        if not len(lexicon):
            return Analyses.one_each(lexicon, lexicon.words)
        letters = base_letters(lexicon.words)
        suffixes = learnt_suffixes(letters)
        has_marks = letters.str.contains(r"\p{M}").sum() >= _MARKED_SHARE * len(lexicon)
        words, parts = pl.DataFrame({"word": lexicon.words, "letters": letters}), []
        with progress("auto", len(lexicon)) as advance:
            bursty = bursty_terms(lexicon, lambda positions: _terms(words[positions], suffixes, has_marks))
            for some in words.iter_slices(_WORDS_AT_ONCE):
                parts.append(_doubled(_terms(some, suffixes, has_marks), bursty))
                advance(len(some))
        return Analyses.one_each(lexicon, pl.concat(parts))

    return analyse


def base_letters(words: pl.Series) -> pl.Series:
    """Decomposed, which spells out a Hangul syllable, and without accents. As written if accents tell many apart."""
    letters = words.str.normalize("NFD").str.replace_all(_ACCENT, "")
    return letters if letters.n_unique() >= (1 - _MOST_MERGED) * len(words) else words


def learnt_suffixes(words: pl.Series) -> list[str]:
    """The endings that most often turn one word of the list into another."""
    word, length = pl.col("word"), pl.col("word").str.len_chars().cast(pl.Int32)
    endings = pl.concat(
        words.to_frame("word").filter(length >= size + _SHORTEST_STEM)
        .filter(word.str.head(-size).is_in(words.implode()))
        .select(suffix=word.str.tail(size))
        for size in range(1, _LONGEST_SUFFIX + 1)
    )  # fmt: skip
    ranked = endings.group_by("suffix").len().sort("len", "suffix", descending=[True, False])
    return ranked["suffix"].head(_SUFFIXES).to_list()


def _terms(words: pl.DataFrame, suffixes: list[str], has_marks: bool) -> pl.Series:
    """The terms of each `word`, given its `letters`. A label keeps those of different kinds apart."""
    letters = pl.col("letters")
    stems = Affixes("suffixes", tuple(Affix(suffix, _SHORTEST_STEM) for suffix in suffixes)).apply(words["letters"])
    unmarked = letters.str.replace_all(r"\p{M}", "")
    terms = pl.concat_list(
        "word",
        "s_" + pl.lit(stems),
        *(f"p{size}_" + letters.str.head(size) for size in _PREFIXES),
        *(f"u{size}_" + unmarked.str.head(size) for size in _UNMARKED_PREFIXES if has_marks),
        pl.lit(ngrams_of(stems.str.head(LONGEST_WORD), _GRAM)).list.eval(_GRAM_LABEL + pl.element()),
    )
    return words.select(terms).to_series()


def _doubled(terms: pl.Series, bursty: pl.Series) -> pl.Series:
    """A bursty term gets a twin. A trigram is only repeated, which does as well and adds no posting."""
    term = pl.element()
    again = pl.col("terms").list.eval(term.filter(term.is_in(bursty.implode())))
    twins = again.list.eval(pl.when(term.str.starts_with(_GRAM_LABEL)).then(term).otherwise(term + "_"))
    return terms.to_frame("terms").select(pl.concat_list("terms", twins)).to_series()


def bursty_terms(lexicon: Lexicon, terms_of: Callable[[NDArray[np.intp]], pl.Series]) -> pl.Series:
    """`terms_of` gives a list of terms for each position in the lexicon. Without documents no term is bursty."""
    if lexicon.postings is None or not lexicon.counts.any():
        return strings([])
    step, spans = math.ceil(lexicon.counts.sum() / _SAMPLE_TOKENS), batches(lexicon.counts, _TOKENS_AT_ONCE)
    sample = vstack([lexicon.postings(np.arange(*span))[:, ::step] for span in spans], format="csr")
    seen = np.flatnonzero(np.diff(sample.indptr))
    if not len(seen):
        return strings([])
    sample = sample[seen].astype(np.int64)
    uses = terms_of(seen).to_frame("term").with_row_index("word").explode("term")
    terms = uses.select("term").unique(maintain_order=True).with_row_index("row")
    uses = uses.join(terms, on="term")
    places = uses["row"].to_numpy(), uses["word"].to_numpy()
    counts = csr_array((np.ones(uses.height, np.int64), places), shape=(terms.height, len(seen))) @ sample
    expected = _expected_documents(counts.sum(axis=1), sample.sum(axis=0))
    return terms["term"].filter(np.log2((expected + 1) / (np.diff(counts.indptr) + 1)) > _BITS)


def _expected_documents(occurrences: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.float64]:
    """How many documents would hold a term whose occurrences fell at random, each document's chance its length."""
    distinct, position = np.unique(occurrences, return_inverse=True)
    classes = np.array_split(np.sort(lengths) / lengths.sum(), min(_LENGTH_CLASSES, len(lengths)))
    expected = np.sum([len(shares) * -np.expm1(-distinct * shares.mean()) for shares in classes], axis=0)
    return np.asarray(expected[position])
