"""Words to analyse or to draw from: a list with one a line, perhaps with counts; plain text; or CoNLL-U.

Letter case is kept.
"""

import re

import polars as pl

from met import limits
from met.errors import MetError
from met.io.morphology.analysis_files import likely_format, loaded
from met.io.morphology.conllu import read_tokens
from met.io.source import Source, read_lines, refuse
from met.io.table import read_table
from met.text import WORD, clean

_HEADINGS = {"word": ("words", "term", "terms", "token", "form"), "count": ("counts", "frequency", "freq")}

TOKEN = rf"{WORD}(?:[-'’]{WORD})*|\S"
_COUNTED_WORD = re.compile(rb'(?m)^[ \t]*(?:\S+[\t,; ]+"?\d+"?|\d+[ \t]+\S+)[ \t,;]*$')
_HEAD_BYTES = 1 << 14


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


def read_sentences(source: Source) -> pl.DataFrame:
    """The running text in order: `sentence`, `chunk` (what stands between spaces) and its `tokens`.

    A line of plain text counts as a sentence. Each token of CoNLL-U is a chunk.
    """
    source = loaded(source)
    if likely_format(source) == "conllu":
        tokens = read_tokens(source).filter(pl.col("kind") != "part")
        return tokens.select("sentence", chunk=clean(tokens["form"])).with_columns(tokens=pl.concat_list("chunk"))
    chunks = read_lines(source).select(sentence="line", chunk=pl.col("text").str.extract_all(r"\S+"))
    chunks = chunks.explode("chunk").drop_nulls()
    chunks = chunks.with_columns(chunk=clean(chunks["chunk"])).filter(pl.col("chunk") != "")
    if chunks.is_empty():
        raise MetError(f"{source} holds no text")
    distinct = chunks.select("chunk").unique().with_columns(tokens=pl.col("chunk").str.extract_all(TOKEN))
    return chunks.join(distinct, on="chunk", maintain_order="left")


def read_word_counts(source: Source) -> pl.DataFrame:
    """`word` and `count`, in order of first appearance. A token without a letter is no word."""
    source = loaded(source)
    head = source.data()[:_HEAD_BYTES]
    if 2 * len(_COUNTED_WORD.findall(head)) > len(re.findall(rb"\S.*", head)):
        counts = read_word_list(source)
    else:
        words = read_sentences(source).select(word=pl.col("tokens").explode())
        counts = words.group_by("word", maintain_order=True).agg(count=pl.len().cast(pl.Int64))
    counts = counts.filter(pl.col("word").str.contains(r"\p{L}"))
    if counts.is_empty():
        raise MetError(f"{source} holds no words")
    return counts
