"""Entity tags in columns: GermEval's `number token outer inner`, and CoNLL's `token ... tag`."""

import re
from collections import Counter
from dataclasses import dataclass

import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.morphology.tagged import refuse_long_words
from met.io.source import Source, read_lines, refuse
from met.io.table import heading_key, unquoted
from met.text import clean

_TAG = r'(?:[Oo]|[BIESULbiesul][-_][^\s,;"]+|[BIES])'
_ENDS_IN_TAG = rf'(?:^|[\s,;])"?{_TAG}"?[\s,;]*$'
_SEPARATOR_BEFORE_TAG = re.compile(rf'([\t,;]|\s) *"?{_TAG}"?[\s,;]*$')
_TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ne", "nertag", "entity", "bio", "iob", "outer", "inner"} | {
    "nested", "gold", "pred", "prediction", "predicted",
}  # fmt: skip
_CHUNK_TYPES = ("NP", "VP", "NC", "VC")  # CoNLL-2003 has phrase chunks, also in BIO, before the entity column
_LINES_SAMPLED = 400
_LINES_ABOVE_DATA = 12
_MOST_COLUMNS = 100


@dataclass(frozen=True)
class BioFile:
    source: Source
    tokens: pl.DataFrame  # line, sentence (from 1) and form, which is null in a file of tags alone
    tags: list[pl.Series]  # the entity columns that end each line, from the left
    numbered: bool  # the first column counts a sentence's tokens


def read_bio(source: Source) -> BioFile:
    rows = _token_rows(source)
    columns = [rows["cells"].list.get(at) for at in range(len(rows["cells"][0]))]
    counts = columns[0].str.strip_chars(' "').cast(pl.UInt32, strict=False)
    numbered = len(columns) > 2 and not counts.has_nulls()
    starts = rows["paragraph"].is_first_distinct()
    if numbered:  # the numbers keep sentences apart when blank lines were lost
        starts |= (counts == counts.min()) & (counts.shift() >= counts).fill_null(False) & (counts.n_unique() > 1)
    form = pl.lit(None, pl.String)
    if len(columns) > 1:
        form, columns = pl.lit(clean(_unquoted(columns[numbered]))), columns[numbered + 1 :]
    tokens = rows.select("line", sentence=starts.cum_sum(), form=form)
    refuse_long_words(tokens.rename({"form": "word"}), source)
    return BioFile(source, tokens, _entity_columns(columns, tokens, source), numbered)


def _token_rows(source: Source) -> pl.DataFrame:
    """`line`, `paragraph` and `cells` of each token's line. All have as many cells."""
    text = pl.col("text")
    blank = text.str.contains(r'^(?:[\s,;]|"")*$|^"?-DOCSTART-')
    lines = read_lines(source).with_columns(tagged=text.str.contains(_ENDS_IN_TAG), blank=blank)
    separator = _separator(lines.filter("tagged")["text"], source)
    lines = lines.with_columns(paragraph=pl.col("blank").cum_sum()).filter(~pl.col("blank"))
    if separator == " ":
        text = text.str.strip_chars().str.replace_all(r"\s+", "\t")
    elif separator != "\t":
        text = text.str.replace_all(rf'( *"(?:[^"]|"")*" *|[^{separator}]*){separator}', "$1\t")
    rows = lines.with_columns(cells=text.str.strip_chars_end().str.split("\t"))
    rows = rows.with_columns(width=pl.col("cells").list.len())
    usual = rows.filter("tagged")["width"].mode().min()
    if not isinstance(usual, int) or usual > _MOST_COLUMNS:
        raise MetError(f"{source} should have a token on each line, with at most {_MOST_COLUMNS} columns")
    fits = pl.col("tagged") & (pl.col("width") == usual)
    rows = _without_header(rows.filter(fits | ~pl.col("text").str.contains('^"?#')), usual, source)
    if (odd := rows.filter(~fits)).height:
        found = quote(odd["text"][0].strip())
        problem = f"has {odd['width'][0]} columns, and the other lines have {usual}"
        refuse(odd, source, f"{found} {problem if odd['tagged'][0] else 'does not end in a tag such as O or B-PER'}")
    return rows.select("line", "paragraph", "cells")


def _separator(tagged_lines: pl.Series, source: Source) -> str:
    if tagged_lines.is_empty():
        raise MetError(f"{source} holds no entity tags. Each line should be a token and a tag such as O or B-PER")
    sample = tagged_lines.gather_every(max(1, len(tagged_lines) // _LINES_SAMPLED)).str.tail(200)
    found = Counter(match[1] if (match := _SEPARATOR_BEFORE_TAG.search(line)) else "\t" for line in sample)
    separator = found.most_common(1)[0][0]
    return separator if separator in "\t,;" else " "


def _without_header(rows: pl.DataFrame, usual_width: int, source: Source) -> pl.DataFrame:
    """Drop column headings, and a title, which stands above them or apart from the tokens."""
    top = rows.head(_LINES_ABOVE_DATA + 1).rows(named=True)
    first = next((at for at, row in enumerate(top) if row["tagged"]), 0)
    if first:
        last = top[first - 1]
        is_header = not _TAG_HEADINGS.isdisjoint(map(heading_key, last["cells"][-2:]))
        is_title = last["width"] != usual_width and last["paragraph"] != top[first]["paragraph"]
        if is_title and not is_header:
            diagnose("title-line", file=source, line=top[0]["line"], text=top[0]["text"].strip())
        if is_header or is_title:
            return rows.slice(first)
    return rows


def _unquoted(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().to_frame().select(unquoted(pl.first())).to_series()


def _entity_columns(columns: list[pl.Series], tokens: pl.DataFrame, source: Source) -> list[pl.Series]:
    """The columns of tags at the end of the line, each tag as O or PREFIX-type with the prefix in upper case."""
    found: list[pl.Series] = []
    for column in reversed(columns):
        written = column.unique()
        tags = _unquoted(written)
        is_tag = tags.str.contains(f"^{_TAG}$")
        if found and (not is_tag.all() or tags.str.slice(2).is_in(_CHUNK_TYPES).any()):
            if is_tag.sum() and column.is_in(written.filter(tags == "O").implode()).sum() > len(column) / 2:
                _refuse_other_than(written.filter(is_tag), column, tokens, source)
            break
        _refuse_other_than(written.filter(is_tag), column, tokens, source)
        tidy = tags.str.head(1).str.to_uppercase() + tags.str.slice(1).str.replace("^_", "-")
        found.insert(0, column.replace_strict(written, tidy))
    return found


def _refuse_other_than(tags: pl.Series, column: pl.Series, tokens: pl.DataFrame, source: Source) -> None:
    bad = tokens.with_columns(tag=column).filter(~column.is_in(tags.implode()))
    if bad.height:
        refuse(bad, source, f"{quote(bad['tag'][0])} is no tag such as O, B-PER or I-PER")
