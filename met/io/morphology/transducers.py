"""The output of finite-state analysers and of Constraint Grammar.

SFST (SMOR, DWDSmor)   a line `> word`, then a line per analysis or `no result for word`
hfst-lookup, flookup   `word<TAB>analysis`, perhaps a weight, and a blank line after each word
Apertium               `^form/lemma<tag><tag>/lemma<tag>$`, with `*form` for an unknown word
VISL CG-3              a cohort `"<form>"`, then an indented line `"lemma" tag tag` for each reading
"""

import re

import polars as pl

from met._util.buffers import distinct_rows
from met.errors import MetError
from met.io.morphology.tagged import (
    NUMBER,
    hide_escapes,
    parse_tagged,
    refuse_crowded,
    refuse_long_words,
    without_weights,
)
from met.io.source import Source, read_lines, refuse, split_lines
from met.io.table import read_table, unquoted
from met.text import clean

PROMPT = r"^(?:analyze)?> "
CHATTER = r"^(?:reading transducer.*|finished\.?)?$"

WEIGHT = r"(?:-?\d+[.,]\d+(?:[eE][-+]?\d+)?|inf)"
_LOOKUP_HEADINGS = {"word": ("form", "input"), "analysis": ("output",), "weight": ()}

_BLANK = re.compile(rb"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]")
_ADDED_FULL_STOP = b"^./.<sent>$[]"  # what a deformatter puts at the end of a paragraph

COHORT = r'^"<.*>"(?:\s|$)'
# No part of the morphological tag: syntactic functions, secondary tags, dependencies, relations and rule traces.
_NOT_MORPHOLOGY = (
    r'^(?:[@§%£&].+|<.*>|".*"\S*|#\d+(?:->|→)\d+|W:-?[\d.]+|ID:\d+|R:\S+|'
    r"(?:SELECT|REMOVE|IFF|MAP|ADD|REPLACE|SUBSTITUTE|APPEND|COPY|UNMAP|SET|REM|MOVE|SWITCH|PROTECT)\S*:\d+\S*)$"
)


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


def read_lookup(source: Source) -> pl.DataFrame:
    """One row per analysis, or per unknown word, with the columns of `read_apertium`. Weights are ignored."""
    word, analysis, weight = pl.col("word"), pl.col("analysis"), pl.col("weight")
    rows = read_table(source, _LOOKUP_HEADINGS).rows.with_columns(
        word.str.replace("^(?:> )+", "")
    )  # hfst-lookup's prompt
    rows = rows.filter(~((word == ">") & analysis.is_null())).with_columns(weight.replace("", None))
    refuse(rows.filter(word == ""), source, "the word is missing")
    refuse(rows.filter(analysis.is_null()), source, "expected word<TAB>analysis. Run flookup without -x")
    unknown = analysis.str.ends_with("+?") | (analysis == "") | weight.is_in(["+?", "inf"]).fill_null(False)
    misshapen = ~unknown & ~weight.str.contains(f"^{NUMBER}$")
    refuse(rows.filter(misshapen), source, "the third column should be a weight")
    begins = word.ne_missing(word.shift()) | (pl.col("line").diff() > 1)
    token = (begins.cum_sum() - 1).alias("token")
    return parse_tagged(rows.select(token, "line", "word", pl.when(~unknown).then(analysis)), source)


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


def read_constraint_grammar(source: Source) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The cohorts (`token`, from 0, `line` and `word`), and the surviving readings (`token` and `tags`).

    `tags` is `<tag><tag>`, with `+` between the parts of a reading that has subreadings, the deepest first. A
    cohort that is unknown (`"*form"`, or the tag `?`) has no reading.
    """
    text = pl.col("text")
    lines = read_lines(source)
    kinds, numbers = distinct_rows(lines, "text")
    kinds = kinds.with_columns(is_cohort=text.str.contains(COHORT), is_reading=text.str.contains(r'^\s+"'))
    broken = kinds.filter(text.str.starts_with('"') & ~pl.col("is_cohort") & text.str.contains(r'^"(?:<|.*"\s+\w)'))
    refuse(broken, source, 'expected a cohort such as "<form>", or a reading with white space before it')
    if not kinds["is_cohort"].any():
        raise MetError(f'{source} holds no cohorts such as "<form>"')
    is_cohort, is_reading = (kinds[name].gather(numbers) for name in ("is_cohort", "is_reading"))
    lines = lines.select("line", kind=numbers, token=is_cohort.cum_sum())
    cohorts, readings = lines.filter(is_cohort).with_columns(pl.col("token") - 1), lines.filter(is_reading)
    refuse(readings.filter(token=0), source, 'a reading comes before the first cohort such as "<form>"')
    words = kinds.select(pl.when("is_cohort").then(text).str.slice(2).str.replace(r'>"(?:\s.*)?$', "")).to_series()
    cohorts = cohorts.select("token", "line", word=clean(words).gather(cohorts["kind"]))
    parsed = _parsed(kinds.select(pl.when("is_reading").then(text)).to_series())
    refuse(kinds.filter(~parsed["whole"]), source, "the reading's lemma has no closing quotation mark")
    readings = readings.select("line", pl.col("token") - 1).hstack(parsed.select("depth", "tags")[readings["kind"]])
    refuse_long_words(cohorts, source)
    refuse_crowded(readings, source)
    return cohorts, _with_subreadings(readings)


def _parsed(texts: pl.Series) -> pl.DataFrame:
    text, tags = pl.col("text"), pl.col("tags")
    lemma = r'^\s+".+?"(?:\s|$)'
    words = text.str.replace(lemma, "").str.extract_all(r"\S+")
    parsed = texts.to_frame("text").with_columns(
        depth=text.str.len_bytes() - text.str.strip_chars_start().str.len_bytes(),
        whole=text.str.contains(lemma),
        tags=words.list.filter(~pl.element().str.contains(_NOT_MORPHOLOGY)).list.join("><"),
    )
    return parsed.with_columns(pl.when(~tags.is_in(["", "?"])).then("<" + tags + ">").alias("tags"))


def _with_subreadings(readings: pl.DataFrame) -> pl.DataFrame:
    """A line that is indented further than its cohort's first reading is a part of the reading above it."""
    if readings["depth"].n_unique() <= 1:
        return readings.select("token", "tags").drop_nulls()
    first_depth = pl.when(pl.col("token").is_first_distinct()).then("depth").forward_fill()
    readings = readings.with_columns(reading=(pl.col("depth") <= first_depth).cum_sum()).drop_nulls("tags")
    number = pl.col("reading")
    joined = (number == number.shift()).fill_null(False) | (number == number.shift(-1)).fill_null(False)
    several = readings.filter(joined).group_by("reading").agg(pl.col("token").first(), pl.col("tags").reverse())
    single = readings.filter(~joined).select("reading", "token", "tags")
    return pl.concat([single, several.with_columns(pl.col("tags").list.join("+"))]).sort("reading").drop("reading")
