"""Files of tagged running text: their names, and the message for one whose tokens do not line up with the gold's."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from met.analysers.external.files import FileAnalyser
from met.analysers.systems import Loader
from met.errors import MetError, place_of, quote
from met.io.source import Encodings, Source

REMEDY = "Run the system on the gold's tokens, in their order"
_CONTEXT_TOKENS = 4
_LONGEST_SHOWN = 30


def named_files(given: Iterable[Any], what: str, encodings: Encodings) -> dict[str, Source]:
    """Paths, perhaps as `NAME=PATH`, under the distinct names that systems get."""
    files = {}
    for system in Loader(encodings).systems(given):
        if not isinstance(system.analyser, FileAnalyser):
            raise MetError(f"a {what} is a file of tagged text, and {system.name} is none")
        files[system.name] = system.analyser.source
    if not files:
        raise MetError(f"give at least one {what} to score")
    return files


def first_difference(gold: pl.Series, other: pl.Series) -> int | None:
    """The first position at which the series differ, or one of them ends."""
    common = min(len(gold), len(other))
    differing = gold.head(common).ne_missing(other.head(common)).arg_true()
    if len(differing):
        return int(differing[0])
    return None if len(gold) == len(other) else common


def misaligned(
    gold: pl.DataFrame,
    gold_at: int,
    gold_file: object,
    other: pl.DataFrame,
    other_at: int,
    other_file: object,
    remedy: str = REMEDY,
) -> MetError:
    """Both frames have `line` and `form`; the positions are those of the first tokens that differ."""
    return MetError(
        f"the tokens do not line up: {_describe(other, other_at, other_file)}, but "
        f"{_describe(gold, gold_at, gold_file)}.\n"
        f"  gold:  {_context(gold, gold_at)}\n"
        f"  given: {_context(other, other_at)}\n{remedy}"
    )


def _describe(tokens: pl.DataFrame, at: int, file: object) -> str:
    if at >= tokens.height:
        return f"{file} ends after {tokens.height:,} tokens"
    name, line = place_of(file, tokens["line"][at])
    return f"{name}, line {line} has {quote(tokens['form'][at])}"


def _context(tokens: pl.DataFrame, at: int) -> str:
    forms = tokens["form"][max(0, at - _CONTEXT_TOKENS) : at + _CONTEXT_TOKENS + 1]
    shown = forms.str.head(_LONGEST_SHOWN).str.replace_all(r"\p{Cc}", " ").to_list()
    before = min(at, _CONTEXT_TOKENS)
    return " ".join([*shown[:before], f"[{''.join(shown[before : before + 1])}]", *shown[before + 1 :]])
