"""A file of tagged text, in any of three formats, as units with candidate readings.

A reading is text: its tags parted by spaces, the part of speech first, and a tab between the words that it joins.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from met.errors import MetError
from met.formats.analysis_files import detect_format, loaded
from met.formats.apertium import read_units
from met.formats.conllu import read_tokens
from met.formats.constraint_grammar import COHORT, read_constraint_grammar
from met.formats.distinct import distinct_rows
from met.formats.lines import refuse
from met.formats.source import Source
from met.formats.tagged import refuse_oversize, unescaped
from met.notes import note
from met.text import clean

POS_COLUMNS = ("upos", "xpos")
_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class Stage:
    source: Source
    # `line` and `form`. The first word of a multiword token also has the token's `surface`, and its `width` in words.
    units: pl.DataFrame
    readings: pl.DataFrame  # `unit` (a row of `units`) and `reading`


def read_gold(source: Source, pos: str) -> Stage:
    """CoNLL-U with at most one reading a word."""
    gold = _from_conllu(source, pos)
    several = gold.readings.filter(~pl.col("unit").is_first_distinct())
    refuse(gold.units[several["unit"]], source, "the gold must have one tag for a word, and this word has more")
    if gold.readings.is_empty():
        raise MetError(f"{source} has no word with a tag in its column {pos.upper()}")
    if untagged := gold.units.height - gold.readings.height:
        note(f"{source}: {untagged:,} of {gold.units.height:,} words have no {pos.upper()}, and are not scored")
    return gold


def read_stage(source: Source, pos: str) -> Stage:
    source = loaded(source)
    head = source.data()[:_HEAD_BYTES]
    if re.search(f"(?m){COHORT}".encode(), head):
        cohorts, readings = read_constraint_grammar(source)
        return _from_stream(
            source, cohorts, readings.with_columns(reading=_converted(readings["tags"], _stream_reading))
        )
    format = detect_format(source)
    if format == "apertium":
        return _from_apertium(source)
    if format == "conllu" or re.search(rb'(?m)^"?1"?[\s,;]', head):
        return _from_conllu(source, pos)
    raise MetError(
        f'{source} is no tagged text: expected CoNLL-U, Constraint Grammar ("<form>") or Apertium (^form/lemma<tag>$)'
    )


def _from_conllu(source: Source, pos: str) -> Stage:
    """A word has several candidates if its line is repeated, or its UPOS is like `NOUN|VERB`."""
    is_range = pl.col("kind") == "range"
    rows = read_tokens(source)
    rows = rows.with_columns(form=clean(rows["form"]))
    rows = rows.with_columns(
        surface=pl.when(is_range).then("form").shift(),
        width=pl.when(is_range).then(pl.col("last") - pl.col("id") + 1).shift(),
    ).filter(~is_range)
    number, sentence = pl.col("id"), pl.col("sentence")
    is_new = number.ne_missing(number.shift()) | sentence.ne_missing(sentence.shift())
    problem = "the word has the number of the line above, but another form"
    refuse(rows.filter(~is_new & (pl.col("form") != pl.col("form").shift())), source, problem)
    rows = rows.with_columns(is_new=is_new, unit=is_new.cum_sum() - 1)
    refuse_oversize(rows.select("line", word="form", token="unit"), source)
    tagged = rows.select("unit", "feats", pos=pos).drop_nulls("pos")
    if pos == "upos" and tagged["pos"].str.contains("|", literal=True).any():
        tagged = tagged.with_columns(pl.col("pos").str.split("|")).explode("pos")
    written = tagged.select(pl.concat_str("pos", "feats", separator="\t", ignore_nulls=True)).to_series()
    reading = _converted(written, _conllu_reading)
    units = rows.filter("is_new").select("line", "form", "surface", "width")
    return Stage(source, units, tagged.select("unit", reading=reading))


def _conllu_reading(written: pl.Expr) -> pl.Expr:
    cells = written.str.replace_all(" ", "").str.split_exact("\t", 1)
    features = cells.struct[1].str.replace_all("|", " ", literal=True)
    return pl.concat_str(cells.struct[0], features, separator=" ", ignore_nulls=True)


def _from_apertium(source: Source) -> Stage:
    tokens, analyses = read_units(source, bare=True)
    refuse_oversize(analyses.rename({"kind": "token"}), source)
    words = clean(analyses.filter(pl.col("kind").is_first_distinct()).select(unescaped(pl.col("word"))).to_series())
    tags = analyses.select("kind", reading=_converted(clean(analyses["analysis"]), _stream_reading))
    readings = tokens.join(tags, on="kind", maintain_order="left")
    return _from_stream(source, tokens.with_columns(word=words.gather(tokens["kind"])), readings)


def _from_stream(source: Source, tokens: pl.DataFrame, readings: pl.DataFrame) -> Stage:
    units = tokens.select("line", form="word", surface=pl.lit(None, pl.String), width=pl.lit(None, pl.UInt32))
    return Stage(source, units, readings.select("reading", unit="token").filter(pl.col("reading") != ""))


def _stream_reading(analysis: pl.Expr) -> pl.Expr:
    """The tags of `in<pr>+der<det><m>`. Of a compound only the head has tags that count."""
    head = analysis.str.replace(r"^.*<(?:cmp|compound)[^<>]*>\+", "").str.replace_all("<[@§][^<>]+>", "")
    tags = head.str.replace_all(">+", "><\t>", literal=True).str.extract_all("<[^<>]+>").list.join(" ")
    return unescaped(tags.str.replace_all("[<>]", "").str.replace_all(" ?\t ?", "\t").str.strip_chars())


def _converted(texts: pl.Series, convert: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Convert each distinct text once."""
    distinct, places = distinct_rows(texts.to_frame("text"), "text")
    return distinct.select(convert(pl.col("text"))).to_series().gather(places)
