"""Term lists and frequency lists: one word a line, perhaps with its count."""

import polars as pl

from met import limits
from met.errors import MetError
from met.formats.lines import refuse
from met.formats.source import Source
from met.formats.table import read_table
from met.text import clean

_HEADINGS = {"word": ("words", "term", "terms", "token", "form"), "count": ("counts", "frequency", "freq")}


def read_word_list(source: Source) -> pl.DataFrame:
    """Distinct cleaned words in file order, with their case: `word`, and `count` (1 where the file gives none)."""
    rows = read_table(source, _HEADINGS).rows
    if rows.is_empty():
        raise MetError(f"{source} holds no words")
    if rows["word"].str.contains(r"^\d+$").all() and not rows["count"].has_nulls():  # as `uniq -c` writes
        rows = rows.rename({"word": "count", "count": "word"})
    rows = rows.with_columns(word=clean(rows["word"]), count=pl.col("count").fill_null("").replace("", "1"))
    rows = rows.with_columns(pl.col("count").str.strip_suffix(".0").cast(pl.Int64, strict=False))
    malformed = rows.filter(pl.col("count").is_null() | (pl.col("count") < 0) | pl.col("rest").is_not_null())
    refuse(malformed, source, "expected one word, perhaps with a tab and a whole number for its count")
    too_long = rows.filter(pl.col("word").str.len_chars() > limits.WORD_CHARACTERS)
    refuse(too_long, source, f"the word is over the limit of {limits.WORD_CHARACTERS:,} characters")
    return rows.filter(pl.col("word") != "").group_by("word", maintain_order=True).agg(pl.col("count").sum())
