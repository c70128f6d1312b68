"""The output of hfst-lookup and flookup: `word<TAB>analysis`, perhaps a weight, and a blank line after each word."""

import polars as pl

from met.formats.lines import refuse
from met.formats.source import Source
from met.formats.table import read_table
from met.formats.tagged import NUMBER, parse_tagged

WEIGHT = r"(?:-?\d+[.,]\d+(?:[eE][-+]?\d+)?|inf)"
_HEADINGS = {"word": ("form", "input"), "analysis": ("output",), "weight": ()}


def read_lookup(source: Source) -> pl.DataFrame:
    """One row per analysis, or per unknown word, with the columns of `read_apertium`. Weights are ignored."""
    word, analysis, weight = pl.col("word"), pl.col("analysis"), pl.col("weight")
    rows = read_table(source, _HEADINGS).rows.with_columns(word.str.replace("^(?:> )+", ""))  # hfst-lookup's prompt
    rows = rows.filter(~((word == ">") & analysis.is_null())).with_columns(weight.replace("", None))
    refuse(rows.filter(word == ""), source, "the word is missing")
    refuse(rows.filter(analysis.is_null()), source, "expected word<TAB>analysis. Run flookup without -x")
    unknown = analysis.str.ends_with("+?") | (analysis == "") | weight.is_in(["+?", "inf"]).fill_null(False)
    misshapen = ~unknown & ~weight.str.contains(f"^{NUMBER}$")
    refuse(rows.filter(misshapen), source, "the third column should be a weight")
    begins = word.ne_missing(word.shift()) | (pl.col("line").diff() > 1)
    token = (begins.cum_sum() - 1).alias("token")
    return parse_tagged(rows.select(token, "line", "word", pl.when(~unknown).then(analysis)), source)
