"""The output of hfst-lookup and flookup: `word<TAB>analysis`, perhaps a weight, and a blank line after each word."""

import polars as pl

from met.formats.lines import refuse, split_lines
from met.formats.source import Source
from met.formats.tagged import parse_tagged

WEIGHT = r"(?:-?\d+[.,]\d+|inf)"


def read_lookup(source: Source) -> pl.DataFrame:
    """One row per analysis, or per unknown word, with the columns of `read_apertium`. Weights are ignored."""
    word, analysis, weight = pl.col("word"), pl.col("analysis"), pl.col("weight")
    text = pl.col("text").str.strip_chars().str.replace("^(?:> )+", "")  # hfst-lookup's prompt
    cells = text.str.splitn("\t", 3).struct.rename_fields(["word", "analysis", "weight"])
    rows = split_lines(source.data(), source).select("line", cells).unnest("text")
    rows = rows.with_columns(pl.col("word", "analysis").str.strip_chars())
    rows = rows.filter((word != "") & ~(word.is_in([">"]) & analysis.is_null()))
    refuse(rows.filter(analysis.is_null()), source, "expected word<TAB>analysis. Run flookup without -x")
    unknown = analysis.str.ends_with("+?") | (analysis == "") | weight.eq_missing("+?")
    misshapen = ~unknown & ~weight.str.contains(rf"^\s*(?:{WEIGHT}|-?\d+)$")
    refuse(rows.filter(misshapen), source, "the third column should be a weight")
    begins = word.ne_missing(word.shift()) | (pl.col("line").diff() > 1)
    token = (begins.cum_sum() - 1).alias("token")
    return parse_tagged(rows.select(token, "line", "word", pl.when(~unknown).then(analysis)), source)
