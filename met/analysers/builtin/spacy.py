"""`spacy:MODEL`: each token's lemma in context, folded. With `use=form`, the folded tokens themselves.

MODEL is an installed pipeline, a pipeline's folder, or `blank:LANG` for a tokeniser alone. Nothing is downloaded.
"""

import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from met._util.arrays import batches
from met._util.digest import Recipe
from met._util.output import reads
from met.analysers.external.given_tokens import plain_tokens
from met.analysers.external.python_code import UsersCode
from met.analysers.text_analyser import TextAnalyser
from met.errors import MetError, one_of, quote, require
from met.text import fold, strings

_BLANK, _CONFIG = "blank:", "config.cfg"
_LETTER_OR_DIGIT = r"[\p{L}\p{N}]"
_LONGEST = 100_000  # characters at once. A parser needs about 1 GB for so many
_LONGEST_FOR_SUDACHI = 12_000  # it takes 49,149 bytes
_CELLS_PER_CHARACTER = 32
_CUT_AFTER = (r"[\n\r]", r"[.!?]\s|[。！？]", r"\s")  # the best first
# Some languages' tokenisers and lemmatisers are these packages' work.
_BACK_ENDS = (
    "sudachipy", "sudachidict-core", "jieba", "spacy-pkuseg", "pythainlp", "pyvi", "natto-py",
    "pymorphy3", "pymorphy3-dicts-ru", "pymorphy3-dicts-uk",
)  # fmt: skip
# The factories of spaCy's own components that change neither tokens nor lemmas, and of those that change only lemmas.
_ANNOTATORS = ("tagger", "morphologizer", "parser", "senter", "sentencizer", "ner", "textcat", "textcat_multilabel")
_LEMMATISERS = ("lemmatizer", "trainable_lemmatizer", "attribute_ruler")


def spacy(model: str, base: Path, *, use: str = "lemma") -> TextAnalyser:
    analyser = Pipeline(f"spacy:{model}", _locate(model, base), one_of("use of spacy", str(use), ("lemma", "form")))
    analyser.check()
    return analyser


def _locate(model: str, base: Path) -> str | Path:
    util = require("spacy.util", "spacy")
    folder = base / os.path.expanduser(model)  # noqa: PTH111 (Path raises on long names and unknown users)
    is_name = re.fullmatch(r"\w[\w-]*", model)
    is_installed = is_name and util.is_package(model)
    if os.path.isfile(folder / _CONFIG):  # noqa: PTH113
        if is_installed:
            raise MetError(f"{quote(model)} is both installed and a folder here. For the folder write spacy:./{model}")
        reads(folder)
        return folder.absolute()
    if is_installed or model.startswith(_BLANK):
        return model
    if not is_name:
        raise MetError(f"spacy:{model}: {folder} is not a pipeline's folder, with a {_CONFIG}")
    raise MetError(
        f"spaCy's pipeline {quote(model)} is neither installed nor a folder with a {_CONFIG}. "
        f"To install it: python -m spacy download {model}"
    )


class Pipeline(TextAnalyser):
    """A copy in another process loads the model anew."""

    part_bytes = 1 << 17
    needs_processes = True

    def __init__(self, name: str, model: str | Path, use: str, code: UsersCode | None = None) -> None:
        self._name, self._model, self._use, self._code = name, model, use, code or UsersCode(name)

    def __reduce__(self) -> tuple[object, ...]:
        return Pipeline, (self._name, self._model, self._use, self._code)

    @property
    def is_thread_safe(self) -> bool:
        return False

    @property
    def recipe(self) -> Recipe:
        version_of, model = require("spacy.util", "spacy").get_package_version, self._model
        settings = ["spacy", self._use, list(map(version_of, _BACK_ENDS))]
        if isinstance(model, str):
            return Recipe([*settings, model], libraries=["spacy"] if model.startswith(_BLANK) else ["spacy", model])
        files = sorted(file for file in model.rglob("*") if file.is_file())
        return Recipe([*settings, [str(file.relative_to(model)) for file in files]], files, ["spacy"])

    def check(self) -> None:
        """Without lemmas, the scores would be those of no stemming under a lemmatiser's name."""
        with self._code.running():
            nlp = self._nlp
            if self._use == "lemma" and not _has_lemmas(nlp):
                raise MetError(f"{self._name} has no lemmatiser. For its tokens alone, write {self._name}(use=form)")

    def tokens_of(self, texts: pl.Series, *, is_query: bool, with_words: bool) -> pl.DataFrame:
        with self._code.running():
            words, lemmas = self._words_and_lemmas(texts.to_list())
        tokens = plain_tokens(pl.Series(words, dtype=pl.List(pl.String))).with_columns(word="term")
        terms = tokens["word"]
        if self._use == "lemma":
            found = strings(lemmas)
            terms = found.zip_with(found.str.contains(_LETTER_OR_DIGIT), terms)
        return tokens.with_columns(term=fold(terms, self._nlp.lang)).filter(
            pl.col("word").str.contains(_LETTER_OR_DIGIT)
        )

    def _words_and_lemmas(self, texts: list[str]) -> tuple[list[list[str]], list[str]]:
        """Each text's words, and the lemmas of all of them."""
        nlp = self._nlp
        longest = min(nlp.max_length, _LONGEST_FOR_SUDACHI if nlp.lang == "ja" else _LONGEST)
        pieces = [(piece, number) for number, text in enumerate(texts) for piece in _pieces(text, longest)]
        words: list[list[str]] = [[] for _ in texts]
        lemmas: list[str] = []
        for batch in batches(np.array([len(piece) for piece, _ in pieces], dtype=np.int64) * _CELLS_PER_CHARACTER):
            for doc, number in nlp.pipe(pieces[batch], as_tuples=True):
                words[number] += [token.text for token in doc]
                lemmas += [token.lemma_ for token in doc]
        return words, lemmas

    @functools.cached_property
    def _nlp(self) -> Any:
        nlp = require("spacy", "spacy").load(self._model)
        nlp.select_pipes(disable=list(_needless(nlp, self._use)))
        return nlp


def _pieces(text: str, longest: int) -> Iterator[str]:
    start = 0
    while len(text) - start > longest:
        window = text[start : start + longest]
        cuts = (re.match(f"(?s:.*)(?:{pattern})", window) for pattern in _CUT_AFTER)
        size = next((cut.end() for cut in cuts if cut), longest)
        yield window[:size]
        start += size
    yield text[start:]


def _has_lemmas(nlp: Any) -> bool:
    """The Japanese and Korean tokenisers give lemmas themselves, and a component need not declare that it does."""
    is_declared = any("token.lemma" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names)
    return is_declared or any(_is_lemma_ruler(nlp, name) for name in nlp.pipe_names) or bool(nlp("a")[0].lemma_)


def _is_lemma_ruler(nlp: Any, name: str) -> bool:
    rules = nlp.get_pipe(name).patterns if nlp.get_pipe_meta(name).factory == "attribute_ruler" else []
    return any(str(key).upper() == "LEMMA" for rule in rules for key in rule["attrs"])


def _needless(nlp: Any, use: str) -> Iterator[str]:
    """From the end, the components that cannot bear on the terms. Any that comes before one with rules can.

    English lemmas follow parts of speech, which rules take from the parse. A trained lemmatiser that listens to a
    shared encoder reads nothing else.
    """
    for name in reversed(nlp.pipe_names):
        factory, config = nlp.get_pipe_meta(name).factory, nlp.get_pipe_config(name)
        if (
            (factory in _ANNOTATORS and not config.get("learn_tokens"))  # with that, a parser merges tokens
            or (factory in (*_LEMMATISERS, "tok2vec") and use == "form")
            or (factory == "attribute_ruler" and not _is_lemma_ruler(nlp, name))
        ):
            yield name
        elif not (factory == "trainable_lemmatizer" and "Listener" in str(config["model"])):
            return
