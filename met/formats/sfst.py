"""SFST's output, as of SMOR and DWDSmor: a line `> word`, then a line per analysis or `no result for word`."""

import polars as pl

from met.formats.lines import refuse, split_lines
from met.formats.source import Source
from met.formats.tagged import hide_escapes, parse_tagged

PROMPT = r"^(?:analyze)?> "
CHATTER = r"^(?:reading transducer.*|finished\.?)?$"


def read_sfst(source: Source) -> pl.DataFrame:
    """One row per analysis, or per unknown word, with the columns of `read_apertium`."""
    text = pl.col("text")
    lines = split_lines(hide_escapes(source.data()), source).with_columns(text.str.strip_chars())
    lines = lines.filter(~text.str.contains(CHATTER)).with_columns(asks=text.str.contains(PROMPT) | (text == ">"))
    asks = pl.col("asks")
    lines = lines.with_columns(
        token=asks.cum_sum() - 1,
        word=pl.when(asks).then(text.str.replace(r"^\w*>\s*", "")).forward_fill(),
        analysis=pl.when(~asks & ~text.str.contains(r"^no\sresult\sfor")).then(text),
    )
    refuse(lines.filter(pl.col("word").is_null()), source, "expected a line `> word` before the first analysis")
    answers = lines.filter(~asks | asks.shift(-1, fill_value=True), pl.col("word") != "")
    return parse_tagged(answers.select("token", "line", "word", "analysis"), source)
