"""Stop lists: entries parted by line ends, spaces, commas or semicolons. `#` and `|` begin comments."""

import polars as pl

from met.errors import MetError
from met.formats.lines import read_lines
from met.formats.source import Source
from met.formats.table import heading_key

_HEADINGS = ("word", "words", "term", "terms", "stopword", "stopwords", "stoplist")
_ENTRY = r'[^\s,;"]+'
_LINES_ABOVE_HEADER = 12


def read_stop_entries(source: Source) -> pl.Series:
    lines = read_lines(source).with_columns(pl.col("text").str.replace(r"(^|\s)[#|].*", ""))
    lines = lines.with_columns(entries=pl.col("text").str.extract_all(_ENTRY)).filter(pl.col("entries").list.len() > 0)
    if lines.is_empty():
        raise MetError(f"{source} holds no stop words. For no stop list, use --stopwords none")
    several = lines["entries"].list.len() > 1
    for at, text in enumerate(lines["text"].head(_LINES_ABOVE_HEADER)):
        first_cell = heading_key(text.replace(";", ",").replace("\t", ",").split(",")[0])
        if first_cell in _HEADINGS and (first_cell.startswith("stop") or several.head(at).all()):
            body = lines["entries"].slice(at + 1)
            is_table = any(separator in text.strip(",;\t ") for separator in ",;\t")
            return body.list.first() if is_table else body.explode().drop_nulls()
    if lines.height > 2 and several[0] and several.sum() == 1:
        problem = "every other line holds one word. If this one is a title, begin it with #; if not, give each a line"
        raise MetError.at(source, lines["line"][0], problem)
    entries = lines["entries"]
    counted = several.all() and entries.list.last().str.contains(r"^[0-9.]+$").all()
    return entries.list.first() if counted else entries.explode()
