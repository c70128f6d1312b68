"""SFST's output, as of SMOR and DWDSmor: a line `> word`, then a line per analysis or `no result for word`."""

import polars as pl

from met.formats.lines import refuse, split_lines
from met.formats.quoting import unquoted
from met.formats.source import Source
from met.formats.tagged import hide_escapes, parse_tagged

PROMPT = r"^(?:analyze)?> "
CHATTER = r"^(?:reading transducer.*|finished\.?)?$"


def read_sfst(source: Source) -> pl.DataFrame:
    """One row per analysis, or per unknown word, with the columns of `read_apertium`."""
    text = pl.col("text")
    lines = split_lines(hide_escapes(source.data()), source).with_columns(text.str.strip_chars())
    if lines["text"].str.starts_with('"').any():  # as a spreadsheet saves a line with a quotation mark or a comma
        lines = lines.with_columns(unquoted(text))
    lines = lines.filter(~text.str.contains(CHATTER))
    asks = lines["text"].str.contains(PROMPT) | (lines["text"] == ">")
    token = asks.cum_sum()
    refuse(lines.filter(token == 0), source, "expected a line `> word` before the first analysis")
    words = lines["text"].filter(asks).str.replace(r"^\w*>\s*", "")
    analysis = pl.when(~pl.lit(asks) & ~text.str.contains(r"^no\sresult\sfor")).then(text)
    answers = lines.select("line", token=token - 1, word=words.gather(token - 1), analysis=analysis)
    return parse_tagged(answers.filter(~asks | asks.shift(-1, fill_value=True), pl.col("word") != ""), source)
