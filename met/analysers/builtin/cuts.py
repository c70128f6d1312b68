"""Analysers that know no language: no stemming, truncation, and character n-grams (McNamee and Mayfield 2004).

No stemming takes the same path as every other system. An n-gram stays within its word, and a shorter word is its own
term.
"""

import polars as pl

from met.analysers.analyser import Analyse
from met.analysers.rule_stemmer import RuleStemmer
from met.analysers.spec import whole_number
from met.analyses import Analyses
from met.rules import Rules, Truncation


def none() -> Analyse:
    return RuleStemmer(Rules())


def trunc(length: str) -> Analyse:
    return RuleStemmer(Rules((Truncation(whole_number(length, "trunc:N")),)))


def ngram(length: str) -> Analyse:
    size = whole_number(length, "ngram:N")
    return lambda lexicon: Analyses.one_each(lexicon, ngrams_of(lexicon.words, size))


def ngrams_of(words: pl.Series, size: int) -> pl.Series:
    how_many = (pl.col("word").str.len_chars().cast(pl.Int32) - size + 1).clip(lower_bound=1)
    starts = words.to_frame("word").with_row_index("id").with_columns(start=pl.int_ranges(how_many, dtype=pl.Int32))
    grams = starts.explode("start").select(pl.col("id").set_sorted(), gram=pl.col("word").str.slice("start", size))
    return grams.group_by("id", maintain_order=True).agg("gram")["gram"]
