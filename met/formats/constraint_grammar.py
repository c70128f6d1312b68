"""The stream of VISL CG-3: a cohort `"<form>"`, then an indented line `"lemma" tag tag` for each reading."""

import polars as pl

from met.errors import MetError
from met.formats.distinct import distinct_rows
from met.formats.lines import read_lines, refuse
from met.formats.source import Source
from met.formats.tagged import refuse_crowded, refuse_long_words
from met.text import clean

COHORT = r'^"<.*>"(?:\s|$)'
# No part of the morphological tag: syntactic functions, secondary tags, dependencies, relations and rule traces.
_NOT_MORPHOLOGY = (
    r'^(?:[@§%£&].+|<.*>|".*"\S*|#\d+(?:->|→)\d+|W:-?[\d.]+|ID:\d+|R:\S+|'
    r"(?:SELECT|REMOVE|IFF|MAP|ADD|REPLACE|SUBSTITUTE|APPEND|COPY|UNMAP|SET|REM|MOVE|SWITCH|PROTECT)\S*:\d+\S*)$"
)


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
