"""Tagged text in any of three formats, as units with candidate readings, lined up with the words of the gold.

A reading is text: its tags parted by spaces, the part of speech first, and a tab between the words that it joins.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from met._util.buffers import distinct_rows
from met.diagnostics import diagnose
from met.errors import MetError
from met.io.morphology.analysis_files import likely_format, loaded
from met.io.morphology.conllu import read_tokens
from met.io.morphology.tagged import refuse_oversize, unescaped
from met.io.morphology.transducers import COHORT, read_constraint_grammar, read_units
from met.io.source import Source, refuse
from met.studies.running_text import REMEDY, misaligned
from met.text import clean

POS_COLUMNS = ("upos", "xpos")
_HEAD_BYTES = 1 << 16

_SPLIT_OTHERWISE = 0  # as `parts`: no reading has this many
_LONGEST_STRETCH = 100  # words and units that may pass before a token of each ends at the same letter
_SPLIT_REMEDY = "Run the system on the gold's tokens, or pass --allow-splits to count tokens cut otherwise as errors"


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
        diagnose("untagged-words", file=source, count=untagged, total=gold.units.height, column=pos.upper())
    return gold


def read_stage(source: Source, pos: str) -> Stage:
    source = loaded(source)
    head = source.data()[:_HEAD_BYTES]
    if re.search(f"(?m){COHORT}".encode(), head):
        cohorts, readings = read_constraint_grammar(source)
        return _from_stream(
            source, cohorts, readings.with_columns(reading=_converted(readings["tags"], _stream_reading))
        )
    format = likely_format(source)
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


def links(gold: Stage, stage: Stage, allow_splits: bool) -> pl.DataFrame:
    """A row for each gold `word`: the stage's `unit`, which spans `parts` words, of which this is number `part`."""
    rows = gold.units.select(word=pl.int_range(pl.len(), dtype=pl.UInt32))
    if gold.units["form"].equals(stage.units["form"]):
        return rows.with_columns(unit="word", part=pl.lit(0, pl.UInt32), parts=pl.lit(1, pl.UInt32))
    walked = _Walk(gold, stage, allow_splits).run()
    return rows.hstack(pl.DataFrame(walked, dict.fromkeys(("unit", "part", "parts"), pl.UInt32), orient="col"))


class _Walk:
    def __init__(self, gold: Stage, stage: Stage, allow_splits: bool) -> None:
        self.gold, self.stage, self.allow_splits = gold, stage, allow_splits
        self.words, self.forms = gold.units["form"].to_list(), stage.units["form"].to_list()
        self.gold_tokens, self.stage_tokens = _multiword_tokens(gold), _multiword_tokens(stage)
        self.tagged = set(stage.readings["unit"].unique().to_list())

    def run(self) -> list[list[int]]:
        """The columns `unit`, `part` and `parts`."""
        words, forms, gold_tokens, stage_tokens = self.words, self.forms, self.gold_tokens, self.stage_tokens
        units, part, parts = list(range(len(words))), [0] * len(words), [1] * len(words)
        word = unit = 0
        while word < len(words) and unit < len(forms):
            if words[word] == forms[unit] and word not in gold_tokens and unit not in stage_tokens:
                units[word] = unit
                word, unit = word + 1, unit + 1
                continue
            if (match := self._match(word, unit)) is None:
                break
            width, taken, same_token = match
            for at in range(width):
                if width == taken and same_token:
                    units[word + at] = unit + at
                else:
                    units[word + at], part[word + at] = unit, at
                    parts[word + at] = width if taken == 1 and same_token else _SPLIT_OTHERWISE
            word, unit = word + width, unit + taken
        if word < len(words) or unit < len(forms):
            raise self._error(word, unit)
        return [units, part, parts]

    def _match(self, word: int, unit: int) -> tuple[int, int, bool] | None:
        """How many words and how many units spell the same text from here, and whether they are the same token."""
        surface, width = self.gold_tokens.get(word, (self.words[word], 1))
        given, taken = self.stage_tokens.get(unit, (self.forms[unit], 1))
        if self.words[word : word + width] == self.forms[unit : unit + width] and (width > 1 or surface != given):
            return width, width, True
        if surface == given:
            return width, taken, True
        if (stretch := self._stretch(word, unit)) is None:
            return None
        width, spanned = stretch
        is_phrase = spanned == taken and given == " ".join(self._surfaces(word, width))  # Apertium's `of course`
        is_untagged = width == 1 and self.tagged.isdisjoint(range(unit, unit + spanned))  # `...` between its units
        if not (self.allow_splits or is_phrase or is_untagged):
            raise self._error(word, unit, _SPLIT_REMEDY)
        return width, spanned, is_phrase and taken == 1

    def _stretch(self, word: int, unit: int) -> tuple[int, int] | None:
        """The fewest words and units from here that have the same letters."""
        end, unit_end, wanted, given = word, unit, "", ""
        while end == word or wanted != given:
            if end - word + unit_end - unit > _LONGEST_STRETCH or not (
                wanted.startswith(given) or given.startswith(wanted)
            ):
                return None
            if len(wanted) <= len(given) and end < len(self.words):
                surface, width = self.gold_tokens.get(end, (self.words[end], 1))
                wanted, end = wanted + surface.replace(" ", ""), end + width
            elif len(wanted) > len(given) and unit_end < len(self.forms):
                surface, width = self.stage_tokens.get(unit_end, (self.forms[unit_end], 1))
                given, unit_end = given + surface.replace(" ", ""), unit_end + width
            else:
                return None
        return (end - word, unit_end - unit) if unit_end > unit else None

    def _surfaces(self, word: int, width: int) -> Iterator[str]:
        end = word + width
        while word < end:
            surface, words = self.gold_tokens.get(word, (self.words[word], 1))
            word += words
            yield surface

    def _error(self, word: int, unit: int, remedy: str = REMEDY) -> MetError:
        return misaligned(self.gold.units, word, self.gold.source, self.stage.units, unit, self.stage.source, remedy)


def _multiword_tokens(text: Stage) -> dict[int, tuple[str, int]]:
    """By first word, the surface form and the number of words. A range that overshoots its file ends with it."""
    tokens = text.units.with_row_index().drop_nulls("surface").select("index", "surface", "width")
    return {at: (surface, min(width, text.units.height - at)) for at, surface, width in tokens.iter_rows()}
