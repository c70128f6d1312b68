"""The one stem of each word, for measures that were made for stemmers."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from met.analyses import Analyses, Lexicon, is_tag

NO_ONE_STEM = "overlapping terms, such as n-grams, give a word no one stem"
_ANALYSES_SEEN = 2000
_FEW = 0.01  # of the analyses; so few are odd lines, and say nothing of the system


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
