"""Lining a stage's units up with the gold's words. A multiword token may come whole or as its words."""

import polars as pl

from met.linguistic.misalignment import misaligned
from met.linguistic.tagging.stages import Stage

_SPLIT_OTHERWISE = 0  # as `parts`: no reading has this many


def links(gold: Stage, stage: Stage) -> pl.DataFrame:
    """A row for each gold `word`: the stage's `unit`, which spans `parts` words, of which this is number `part`."""
    rows = gold.units.select(word=pl.int_range(pl.len(), dtype=pl.UInt32))
    if gold.units["form"].equals(stage.units["form"]):
        return rows.with_columns(unit="word", part=pl.lit(0, pl.UInt32), parts=pl.lit(1, pl.UInt32))
    walked = _Walk(gold, stage).run()
    return rows.hstack(pl.DataFrame(walked, dict.fromkeys(("unit", "part", "parts"), pl.UInt32), orient="col"))


class _Walk:
    def __init__(self, gold: Stage, stage: Stage) -> None:
        self.gold, self.stage = gold, stage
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
            width, taken = match
            for at in range(width):
                if width == taken:
                    units[word + at] = unit + at
                else:
                    units[word + at], part[word + at] = unit, at
                    parts[word + at] = width if taken == 1 else _SPLIT_OTHERWISE
            word, unit = word + width, unit + taken
        if word < len(words) or unit < len(forms):
            raise misaligned(self.gold.units, word, self.gold.source, self.stage.units, unit, self.stage.source)
        return [units, part, parts]

    def _match(self, word: int, unit: int) -> tuple[int, int] | None:
        """How many words and how many units spell the same stretch of text from here."""
        surface, width = self.gold_tokens.get(word, (self.words[word], 1))
        given, taken = self.stage_tokens.get(unit, (self.forms[unit], 1))
        if self.words[word : word + width] == self.forms[unit : unit + width] and (width > 1 or surface != given):
            return width, width
        if surface == given:
            return width, taken
        return self._phrase(word, given, taken) or self._untagged_pieces(surface, width, unit)

    def _phrase(self, word: int, given: str, taken: int) -> tuple[int, int] | None:
        """A unit with spaces in it, such as Apertium's `of course`."""
        end, rest = word, given + " "
        while rest and end < len(self.words):
            surface, width = self.gold_tokens.get(end, (self.words[end], 1))
            if not rest.startswith(surface + " "):
                break
            end, rest = end + width, rest[len(surface) + 1 :]
        return None if rest else (end - word, taken)

    def _untagged_pieces(self, surface: str, width: int, unit: int) -> tuple[int, int] | None:
        """A token that the stage left in pieces without any tag, such as `...` between Apertium's units."""
        end, rest = unit, surface.replace(" ", "")
        while rest and end < len(self.forms) and end not in self.tagged and rest.startswith(self.forms[end]):
            end, rest = end + 1, rest[len(self.forms[end]) :]
        return None if rest or end == unit else (width, end - unit)


def _multiword_tokens(text: Stage) -> dict[int, tuple[str, int]]:
    """By first word, the surface form and the number of words. A range that overshoots its file ends with it."""
    tokens = text.units.with_row_index().drop_nulls("surface").select("index", "surface", "width")
    return {at: (surface, min(width, text.units.height - at)) for at, surface, width in tokens.iter_rows()}
