"""A corpus to draw words from, or to hide them in: plain text, CoNLL-U or a frequency list. Letter case is kept."""

import re

import polars as pl

from met.errors import MetError
from met.formats.analysis_files import detect_format, loaded
from met.formats.conllu import read_tokens
from met.formats.lines import read_lines
from met.formats.source import Source
from met.formats.word_list import read_word_list
from met.text import WORD, clean

TOKEN = rf"{WORD}(?:[-'’]{WORD})*|\S"
_COUNTED_WORD = re.compile(rb'(?m)^[ \t]*(?:\S+[\t,; ]+"?\d+"?|\d+[ \t]+\S+)[ \t,;]*$')
_HEAD_BYTES = 1 << 14


def read_sentences(source: Source) -> pl.DataFrame:
    """The running text in order: `sentence`, `chunk` (what stands between spaces) and its `tokens`.

    A line of plain text counts as a sentence. Each token of CoNLL-U is a chunk.
    """
    source = loaded(source)
    if detect_format(source) == "conllu":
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
