"""Lining a stage's units up with the gold's words. A multiword token may come whole or as its words."""

from collections.abc import Iterator

import polars as pl

from met.errors import MetError
from met.linguistic.running_text import REMEDY, misaligned
from met.linguistic.tagging.stages import Stage

_SPLIT_OTHERWISE = 0  # as `parts`: no reading has this many
_LONGEST_STRETCH = 100  # words and units that may pass before a token of each ends at the same letter
_SPLIT_REMEDY = "Run the system on the gold's tokens, or pass --allow-splits to count tokens cut otherwise as errors"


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
