"""The one stem of each word, for measures that were made for stemmers."""

import polars as pl

from met.analyses import Analyses, Lexicon, is_tag


def stem_of(analyses: Analyses) -> pl.Series:
    """Each analysis's lemma, or else its first morpheme that is no tag. Null if it has neither."""
    morphemes = analyses["morphemes"]
    stems = morphemes.list.first()
    if (tagged := stems.to_frame().select(is_tag(pl.first())).to_series().arg_true()).len():
        stems = stems.scatter(tagged, morphemes.gather(tagged).list.filter(~is_tag(pl.element())).list.first())
    return analyses["lemma"].fill_null(stems) if "lemma" in analyses.columns else stems


def stems(analyses: Analyses, lexicon: Lexicon) -> pl.Series:
    """By position in the lexicon, the stem of the word's first alternative. A word without one is its own stem."""
    first = analyses.filter((pl.col("id") != pl.col("id").shift()).fill_null(True))
    found = stem_of(first)
    if first.height < len(lexicon):
        found = lexicon.words.clear(len(lexicon)).scatter(first["id"], found)
    return found.fill_null(lexicon.words).rename("stem")
