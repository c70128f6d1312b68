"""The tokens that a user's function or program gives for each text, checked, and never guessed at."""

import reprlib
from collections.abc import Iterable, Sequence
from itertools import pairwise, repeat
from numbers import Integral
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from met.analysers.text_analyser import TOKENS
from met.errors import MetError, quote

_LAST_POSITION = 1 << 30
_SHAPES = "A token is a string, (term, position), (term, position, word) or a dict with token and position"


class _Columns(NamedTuple):
    """One text's tokens."""

    terms: Sequence[Any]
    positions: Sequence[Any]
    words: Sequence[Any] = ()  # or none at all
    lengths: Sequence[Any] = ()


class _Unreadable(Exception):
    """What was given, and the remedy."""


def given_tokens(texts: Sequence[str], results: Iterable[object], name: str) -> pl.DataFrame:
    """The TOKENS from one result for each text. Strings and tuples are read with no Python loop over them."""
    sizes: list[int] = []
    columns: dict[str, list[Any]] = {"term": [], "position": [], "length": [], "word": []}
    for text, result in zip(texts, results, strict=True):
        try:
            terms, positions, words, lengths = _columns(result)
            "".join([*terms, *filter(None, words)]).encode()
        except _Unreadable as error:
            raise MetError(f"for the text {quote(text)}, {name} gave {error}") from None
        except UnicodeEncodeError:
            raise MetError(f"for the text {quote(text)}, {name} gave a lone surrogate, which is no character") from None
        sizes.append(len(terms))
        columns["term"] += terms
        columns["position"] += positions
        columns["length"] += lengths or repeat(1, len(terms))
        columns["word"] += words or repeat(None, len(terms))
    owners = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
    return pl.DataFrame({"text": owners, **columns}, schema=TOKENS).filter(pl.col("term") != "")


def plain_tokens(terms: pl.Series) -> pl.DataFrame:
    """The TOKENS from each text's list of terms."""
    rows = terms.to_frame("term").with_row_index("text").filter(pl.col("term").list.len() > 0)
    rows = rows.with_columns(position=pl.int_ranges(pl.col("term").list.len())).explode("term", "position")
    return rows.with_columns(length=1, word=None).cast(TOKENS)


def _columns(result: object) -> _Columns:
    tokens = result.split() if isinstance(result, str) else result
    if not isinstance(tokens, Sequence) or isinstance(tokens, bytes | bytearray):  # a set or a frame would pass as one
        raise _Unreadable(f"{_shown(result)}. Give a list of tokens, which may be empty, or a string of terms")
    if _are(tokens, str):
        return _Columns(tokens, range(len(tokens)))
    are_alike = _are(tokens, tuple, list) and set(map(len, tokens)) in ({2}, {3})
    columns = _Columns(*zip(*(tokens if are_alike else map(_row, tokens)), strict=True))
    if not _is_sound(columns):
        rows = map(_row, tokens)
        faulty = next(token for token, row in zip(tokens, rows, strict=True) if not _is_sound(_Columns(*zip(row))))
        raise _Unreadable(f"the token {_shown(faulty)}. {_SHAPES}. A position is a whole number from 0, and no offset")
    positions = list(columns.positions)
    if positions != sorted(positions):
        before, after = next(pair for pair in pairwise(positions) if pair[0] > pair[1])
        raise _Unreadable(f"position {after} after {before}. Count through the whole text, and give tokens in order")
    return columns


def _row(token: object) -> tuple[Any, ...]:
    """In the order of `_Columns`."""
    if isinstance(token, tuple | list) and len(token) in (2, 3):
        return token[0], token[1], token[2] if len(token) == 3 else None, 1
    if isinstance(token, dict) and ("token" in token) != ("term" in token):
        term = token.get("token", token.get("term"))
        return term, token.get("position"), token.get("word"), token.get("positionLength", 1)
    if isinstance(token, str):
        raise _Unreadable(f"the string {quote(token)} among other kinds of token. Give all a position, or none")
    raise _Unreadable(f"the token {_shown(token)}. {_SHAPES}")


def _is_sound(columns: _Columns) -> bool:
    return (
        _are(columns.terms, str)
        and _are(columns.words, str, NoneType)
        and _are_counts(columns.positions, least=0)
        and _are_counts(columns.lengths, least=1)
    )


def _are(values: Iterable[object], *kinds: type) -> bool:
    return all(issubclass(kind, kinds) and kind is not bool for kind in set(map(type, values)))


def _are_counts(values: Sequence[Any], least: int) -> bool:
    return not values or (_are(values, Integral) and least <= min(values) and max(values) <= _LAST_POSITION)


def _shown(value: object) -> str:
    """With its type, unless that shows: a spaCy token prints as its text."""
    shown = reprlib.repr(value)
    return shown if isinstance(value, tuple | list | NoneType) else f"{shown} (of type {type(value).__name__})"
