"""Analyses held in Python: a dict, a frame, or what a function returns.

For a word that is an analysis as a submission writes it, a list of morphemes, a list of such lists for alternatives, or
None. A morpheme in a list is never cut again, whatever it holds.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, examples, quote
from met.io.columns import heading_key, meanings
from met.io.morphology.notation import Notation, find_notation
from met.io.morphology.submission import HEADINGS, LISTS_LEMMAS, parse_analyses
from met.io.source import Source
from met.text import clean, strings

IN_OWN_NOTATION = "met.analyse"  # in the `attrs` of a frame in which there are no marks to look for
_OF_FULL_ANALYSES = {"pos", "upos", "features", "feats", "verdict"}


@dataclass(frozen=True)
class Held:
    name: str
    lines: pl.DataFrame  # `line`, `word` and `analysis`, where a list is shown as a submission would write it
    listed: pl.DataFrame  # `line`, `word` and `morphemes`, for each alternative that came as a list
    literal: bool = False

    @classmethod
    def of(cls, words: pl.Series, results: Iterable[object], name: str, literal: bool = False) -> Held:
        written = results if isinstance(results, pl.Series) and results.dtype == pl.String else list(results)
        numbers, lists = [], []
        if len(written) != len(words):
            raise MetError(f"{name} gave {len(written):,} analyses for {len(words):,} words")
        if isinstance(written, list) and set(map(type, written)) - {str}:
            for at, result in enumerate(written):
                if not isinstance(result, str):
                    alternatives = _alternatives(result, words, at, name)
                    numbers += [at] * len(alternatives)
                    lists += alternatives
                    written[at] = ", ".join(map(" ".join, alternatives))
        lines = pl.DataFrame({"word": words, "analysis": pl.Series(written, dtype=pl.String)}).with_row_index("line", 1)
        morphemes = pl.Series("morphemes", lists, pl.List(pl.String))
        return cls(name, lines, lines.select("line", "word")[numbers].with_columns(morphemes), literal)

    def analyses(self, literal: bool = False) -> pl.DataFrame:
        """A row of `line`, `word` and `morphemes` per alternative. A mark that is not proven is kept."""
        notation = Notation() if literal or self.literal else find_notation(self.lines)
        if notation.unproven:
            mark, _, word, analysis = notation.unproven
            diagnose("unproven-mark", file=self.name, mark=mark, word=word, analysis=analysis)
        if self.listed.is_empty():
            return parse_analyses(notation.plain(self.lines), self.name)
        written = parse_analyses(notation.plain(self.lines.join(self.listed, on="line", how="anti")), self.name)
        return pl.concat([written, notation.unmarked(_cleaned(self.listed))], how="diagonal").sort(
            "line", maintain_order=True
        )


def is_table(given: object) -> bool:
    return isinstance(given, Mapping | pl.LazyFrame) or hasattr(given, "columns")


def held_table(table: Any, name: str) -> Held | Source:
    """A frame with parts of speech or features is a gold list, and is read as its file would be."""
    if isinstance(table, Mapping):
        return Held.of(_words(table, name), table.values(), name)
    table = table.collect() if isinstance(table, pl.LazyFrame) else table
    if len(set(table.columns)) < len(table.columns):
        raise MetError(f"{name} has two columns with one name: {examples(table.columns, 8)}")
    keys = {column: heading_key(str(column)) for column in table.columns}
    if _OF_FULL_ANALYSES.intersection(keys.values()):
        cells = {str(column): strings(map(_cell, table[column].to_list())) for column in keys}
        return Source(Path(name), content=pl.DataFrame(cells).write_csv(separator="\t").encode())
    found = {role: [column for column, key in keys.items() if meanings(HEADINGS).get(key) == role] for role in HEADINGS}
    if any(len(columns) != 1 for columns in found.values()):
        raise MetError(f"{name} needs one column `word` and one column `analysis`, but has {examples(keys, 8)}")
    words, results = (table[columns[0]].to_list() for columns in found.values())
    held = Held.of(_words(words, name), results, name, bool(getattr(table, "attrs", {}).get(IN_OWN_NOTATION)))
    if keys[found["analysis"][0]] != "lemma":
        return held
    return replace(held, lines=held.lines.with_columns(pl.lit(True).alias(LISTS_LEMMAS)))


def held_words(given: Any, name: str) -> pl.DataFrame:
    """`word` and `count`, from a frame with those, a dict of words and counts, or the words alone."""
    counts = list(given.values()) if isinstance(given, Mapping) else None
    if hasattr(given, "columns"):
        if "word" not in given.columns:
            raise MetError(f"{name} needs a column `word`, and perhaps `count`, but has {examples(given.columns, 8)}")
        given, counts = given["word"].to_list(), given["count"].to_list() if "count" in given.columns else None
    if not isinstance(given, Iterable) or (words := _words(given, name)).is_empty():
        raise MetError(f"{name} takes a path, a frame or a list of words, and needs at least one word")
    if counts is not None and not all(isinstance(count, Integral) and int(count) >= 0 for count in counts):
        raise MetError(f"{name}: each count must be a whole number, 0 or more")
    rows = pl.DataFrame({"word": clean(words), "count": pl.Series(counts or [1] * len(words), dtype=pl.Int64)})
    return rows.filter(pl.col("word") != "").group_by("word", maintain_order=True).sum()


def _words(given: Iterable[Any], name: str) -> pl.Series:
    words = list(given)
    if strays := [word for word in words if not isinstance(word, str)]:
        raise MetError(f"{name}: every word must be a string, and {quote(strays[0])} is not")
    return strings(words)


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def _cell(value: Any) -> str | None:
    return None if _is_missing(value) else " ".join(items) if (items := _as_list(value)) is not None else str(value)


def _alternatives(result: Any, words: pl.Series, at: int, name: str) -> list[list[str]]:
    if _is_missing(result):
        return []
    items = _as_list(result)
    if items is not None and all(isinstance(morpheme, str) for morpheme in items):
        return [items] if items else []
    if items is not None and all(_as_list(each) is not None for each in items):
        return [found for each in items for found in _alternatives(each, words, at, name)]
    raise MetError(f"{name} gave {quote(result)} for {quote(words[at])}; expected a string, a list of strings or None")


def _as_list(value: Any) -> list[Any] | None:
    """pandas holds a list in a cell as an array."""
    return list(value) if isinstance(value, list | tuple | np.ndarray) else None


def _cleaned(listed: pl.DataFrame) -> pl.DataFrame:
    each = listed.with_row_index("row").explode("morphemes")
    each = each.with_columns(morphemes=clean(each["morphemes"]).str.strip_chars()).filter(pl.col("morphemes") != "")
    return each.group_by("row", "line", "word", maintain_order=True).agg("morphemes").drop("row")
