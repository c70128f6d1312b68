"""Apertium's stream: `^form/lemma<tag><tag>/lemma<tag>$`, with `*form` for an unknown word."""

import re

import polars as pl

from met.formats.lines import refuse, split_lines
from met.formats.source import Source
from met.formats.tagged import hide_escapes, parse_tagged

_UNIT = r"\^[^^$]*\$"
_BLANK = re.compile(rb"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]")
_ADDED_FULL_STOP = b"^./.<sent>$[]"  # what a deformatter puts at the end of a paragraph


def read_apertium(source: Source, *, bare: bool = False) -> pl.DataFrame:
    """The running text, one row per candidate analysis of each token, in order.

    The columns are `token` (its position, from 0), `line`, `word`, `analysis` (as written) and those of
    `parse_tagged`. An unknown word has one row, with a null analysis. With `bare`, so has each word or sign that
    the analyser left between its units, such as a quotation mark.
    """
    text = pl.col("text")
    lines = split_lines(_without_blanks(hide_escapes(source.data())), source)
    broken = lines.filter(text.str.replace_all(_UNIT, "").str.contains(r"\^"))
    refuse(broken, source, "a unit begins with ^ but no $ ends it. Is the file cut short?")
    pattern = _UNIT + (r"|[\w&&[^_]]+|\S" if bare else "")
    units = lines.select("line", text.str.extract_all(pattern)).explode("text").drop_nulls().with_row_index("token")
    is_unit = text.str.starts_with("^")
    refuse(
        units.filter(is_unit & ~text.str.contains(r"^\^[^/]+/")),
        source,
        "the unit lacks its surface form: expected ^form/analysis$. Run apertium-tagger with -p to keep forms",
    )
    escaped = text.str.replace("/", hide_escapes(b"\\/").decode(), literal=True)
    cells = pl.when(is_unit).then(text.str.strip_prefix("^").str.strip_suffix("$")).otherwise(escaped)
    rows = units.select("token", "line", cells.str.splitn("/", 2).struct.rename_fields(["word", "analysis"]))
    analysis = pl.col("analysis")
    rows = rows.unnest("text").with_columns(analysis.str.split("/")).explode("analysis")
    known = (analysis != "") & ~(analysis.str.starts_with("*") & ~analysis.str.ends_with(">"))
    return parse_tagged(rows.with_columns(pl.when(known).then(analysis)), source)


def _without_blanks(data: bytes) -> bytes:
    """Formatting in square brackets gives way to a space, or to its line breaks."""
    data = data.replace(_ADDED_FULL_STOP, b"").replace(b"[\n]", b"\n")
    return _BLANK.sub(lambda blank: b"\n" * blank[0].count(b"\n") or b" ", data)
