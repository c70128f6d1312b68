"""Character n-grams (McNamee and Mayfield 2004), within words only. A shorter word is its own term."""

import polars as pl

from met.analysers.spec import whole_number
from met.analyses import Analyser, Analyses, Lexicon, one_each


def ngram(length: str) -> Analyser:
    size = whole_number(length, "ngram:N")

    def analyse(lexicon: Lexicon) -> Analyses:
        how_many = (pl.col("word").str.len_chars().cast(pl.Int32) - size + 1).clip(lower_bound=1)
        starts = lexicon.numbered().with_columns(start=pl.int_ranges(how_many, dtype=pl.Int32)).explode("start")
        grams = starts.select(pl.col("id").set_sorted(), gram=pl.col("word").str.slice(pl.col("start"), size))
        return one_each(lexicon, grams.group_by("id", maintain_order=True).agg("gram")["gram"])

    return analyse
