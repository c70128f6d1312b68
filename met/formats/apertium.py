"""Apertium's stream: `^form/lemma<tag><tag>/lemma<tag>$`, with `*form` for an unknown word."""

import re

import polars as pl

from met.formats.distinct import distinct_rows
from met.formats.lines import refuse, split_lines
from met.formats.source import Source
from met.formats.tagged import hide_escapes, parse_tagged, without_weights

_BLANK = re.compile(rb"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]")
_ADDED_FULL_STOP = b"^./.<sent>$[]"  # what a deformatter puts at the end of a paragraph


def read_apertium(source: Source) -> pl.DataFrame:
    """The running text, one row per candidate analysis of each token, in order.

    The columns are `token` (its position, from 0), `line`, `word`, `analysis` (as written) and those of
    `parse_tagged`. An unknown word has one row, with a null analysis.
    """
    tokens, analyses = read_units(source)
    rows = tokens.join(analyses.drop("line"), on="kind", maintain_order="left_right")
    return parse_tagged(rows.drop("kind"), source)


def read_units(source: Source, *, bare: bool = False) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The text as `token`, `line` and `kind`, and each kind of unit once: `kind`, `line`, `word` and `analysis`.

    Escapes stay hidden. With `bare`, each word or sign between the units, such as a quotation mark, is an unknown word.
    """
    text, analysis = pl.col("text"), pl.col("analysis")
    lines = split_lines(_without_blanks(hide_escapes(source.data())), source)
    pattern = r"\^[^^$]*\$?" + (r"|[\w&&[^_]]+|\S" if bare else "")
    units = lines.select("line", text.str.extract_all(pattern)).explode("text").drop_nulls()
    kinds, numbers = distinct_rows(units, "text")
    is_unit = text.str.starts_with("^")
    cut = kinds.filter(is_unit & ~text.str.ends_with("$"))
    refuse(cut, source, "a unit begins with ^ but no $ ends it. Is the file cut short?")
    refuse(
        kinds.filter(is_unit & ~text.str.contains(r"^\^[^/]+/")),
        source,
        "the unit lacks its surface form: expected ^form/analysis$. Run apertium-tagger with -p to keep forms",
    )
    escaped = text.str.replace("/", hide_escapes(b"\\/").decode(), literal=True)
    cells = pl.when(is_unit).then(text.str.strip_prefix("^").str.strip_suffix("$")).otherwise(escaped)
    rows = kinds.select("line", cells.str.splitn("/", 2).struct.rename_fields(["word", "analysis"])).unnest("text")
    rows = rows.with_row_index("kind").with_columns(analysis.str.split("/")).explode("analysis")
    rows = rows.with_columns(without_weights(rows["analysis"]))
    known = (analysis != "") & ~(analysis.str.starts_with("*") & ~analysis.str.ends_with(">"))
    tokens = units.select("line", kind=numbers).with_row_index("token")
    return tokens, rows.with_columns(pl.when(known).then(analysis))


def _without_blanks(data: bytes) -> bytes:
    """Formatting in square brackets gives way to a space, or to its line breaks."""
    if b"[" not in data:
        return data
    data = data.replace(_ADDED_FULL_STOP, b"").replace(b"[\n]", b"\n")
    return _BLANK.sub(lambda blank: b"\n" * blank[0].count(b"\n") or b" ", data)
