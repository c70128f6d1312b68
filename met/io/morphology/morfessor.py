"""Morfessor's segmentations, which do not repeat the word: `12 walk + ed`, `12 walk/STM + ed/SUF` or `walk ed`."""

import polars as pl

from met.io.morphology.tagged import refuse_oversize
from met.io.source import Source, read_lines, refuse
from met.io.table import unquoted
from met.text import clean

_COUNT = r"\d+(?:\.\d+)?\s+"
SEGMENTATION = rf'^"?(?:{_COUNT})?[^\s,;:|]+(?: \+ \S+)*$'  # a separator would end a submission's word
SIGNATURE = "# Output from Morfessor"
_CATEGORY = r"(?:\*\d+)?/(?:PRE|STM|SUF|ZZZ)( |$)"


def read_morfessor(source: Source) -> pl.DataFrame:
    """`line`, `morphemes`, and the `word` that they spell. Counts and categories are dropped."""
    text = pl.col("text")
    lines = read_lines(source).with_columns(unquoted(text.str.strip_chars()))
    lines = lines.filter(text != "", ~text.str.starts_with("#")).with_columns(text.str.replace_all(r"\s+", " "))
    is_counted = lines["text"].str.contains(f"^{_COUNT}")
    if 2 * is_counted.sum() > lines.height:
        refuse(lines.filter(~is_counted), source, "expected a count and then the morphs, as in 12 walk + ed")
        lines = lines.with_columns(text.str.replace(f"^{_COUNT}", ""))
    bare = text.str.replace_all(" + ", " ", literal=True).str.replace_all(_CATEGORY, "$1")
    morphs = clean(lines.select(bare).to_series())
    entries = lines.select("line", word=morphs.str.replace_all(" ", ""), morphemes=morphs.str.extract_all(r"\S+"))
    refuse_oversize(entries, source)
    return entries.filter(pl.col("word") != "")
