"""A Python function of a whole text as an analyser: `text:py:…` and `met.on_texts`."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np
import polars as pl

from met._util.digest import Recipe
from met.analysers.external.given_tokens import given_tokens
from met.analysers.external.python_code import UsersCode
from met.analysers.external.python_objects import name_of, result_of
from met.analysers.text_analyser import TextAnalyser
from met.errors import MetError, quote

type Tokenise = Callable[[str], Any]
type Version = int | float | str | None

_TEXTS_CHECKED = 8


class TextFunction(TextAnalyser):
    needs_processes = True

    def __init__(
        self, name: str, loaded: Callable[[], AbstractContextManager[Tokenise]], recipe: Recipe | None, parallel: bool
    ) -> None:
        self._name, self._loaded, self._recipe, self.is_parallel = name, loaded, recipe, parallel

    @property
    def recipe(self) -> Recipe | None:
        return self._recipe

    @property
    def is_thread_safe(self) -> bool:
        return False

    def tokens_of(self, texts: pl.Series, *, is_query: bool, with_words: bool) -> pl.DataFrame:
        listed = texts.to_list()
        with self._loaded() as function:
            results = (result_of(partial(_finished, function), text, self._name) for text in listed)
            return given_tokens(listed, results, self._name)

    def tokens(self, texts: pl.Series, **options: Any) -> pl.DataFrame:
        tokens = super().tokens(texts, **options)
        if self.is_parallel and texts.str.len_bytes().cast(pl.Int64).sum() + len(texts) > self.part_bytes:
            self._check_alike_here(texts, tokens)
        return tokens

    def _check_alike_here(self, texts: pl.Series, tokens: pl.DataFrame) -> None:
        """Topics are analysed in this process, and would not match the documents of a copy that differs."""
        sample = np.unique(np.linspace(0, len(texts) - 1, _TEXTS_CHECKED, dtype=np.uint32))
        here = self.tokens_of(texts.gather(sample), is_query=False, with_words=False)
        for at, number in enumerate(sample.tolist()):
            if not here.filter(text=at)["term"].equals(tokens.filter(text=number)["term"]):
                raise MetError(
                    f"{self._name} gave other terms for {quote(texts[number])} in a second process. Does it keep "
                    "state, use hash() or read a changed module? To run it in one process, write "
                    "text(parallel=false):py:… or on_texts(…, parallel=False)"
                )


def _finished(function: Tokenise, text: str) -> object:
    """A generator runs, and may fail, only as it is read."""
    result = function(text)
    if isinstance(result, np.ndarray):
        return result.tolist()
    return list(result) if isinstance(result, Iterator) else result


def check_options(version: object, parallel: object) -> None:
    if isinstance(version, bool) or not isinstance(version, int | float | str | None):
        raise MetError(f"a version is a number or a string, such as 3, not {quote(version)}")
    if not isinstance(parallel, bool):
        raise MetError(f"parallel is true or false, not {quote(parallel)}")


@dataclass(frozen=True)
class OnTexts:
    """What `on_texts` returns."""

    function: Tokenise
    version: Version
    parallel: bool

    def analyser(self) -> TextFunction:
        """The recipe is of the function as it is now, since the names that it uses may have been bound anew."""
        identity = None if self.version is None else _identity(self.function)
        recipe = Recipe(["on_texts", identity, self.version, str(Path.cwd())]) if identity else None
        name = name_of(self.function)
        return TextFunction(name, partial(self._loaded, UsersCode(name)), recipe, self.parallel)

    @contextmanager
    def _loaded(self, code: UsersCode) -> Iterator[Tokenise]:
        with code.running():
            yield self.function


def on_texts(function: Tokenise, version: Version = None, *, parallel: bool = True) -> OnTexts:
    """A system from a function of a whole text, as in `met.score(collection, met.on_texts(str.split))`.

    function: Returns or yields the text's tokens: strings, `(term, position)`, `(term, position, word)`, or dicts with
        `token` and `position`. Tokens at one position are stacked. A string is split at white space. Nothing is folded.
    version: A promise that the function's output is fixed until this changes. With it, its counts are cached.
    parallel: Whether copies may run in several processes. A function that cannot be pickled stays in this one.
    """
    if not callable(function):
        raise MetError(f"on_texts takes a function of a text, not {quote(function)}")
    check_options(version, parallel)
    return OnTexts(function, version, parallel)


def _identity(function: Tokenise) -> str | None:
    """A digest of its code and of the values that it carries along. None if one of them cannot be pickled."""
    inner = function.func if isinstance(function, partial) else function
    parts = [getattr(inner, name, None) for name in ("__code__", "__defaults__", "__kwdefaults__")]
    state = hashlib.sha256()
    try:
        _Repeatable(SimpleNamespace(write=state.update)).dump([function, parts])  # a module's function is just a name
    except Exception:  # each object refuses in its own way
        return None
    return state.hexdigest()


class _Repeatable(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out what differs from run to run: where a notebook's cell lies, and the order of a set of strings."""

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, CodeType):
            return value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, value.co_varnames
        if type(value) in (set, frozenset) and all(isinstance(each, str) for each in value):
            return type(value).__name__, sorted(value)
        return None
