"""The terms of any word under a system, by the rules of `met score`.

- A file or dict is read once, whole.
- An analyser that sees a word at a time gets only the new words. Some old ones go with them, to prove that it does.
- One that learns from the term list runs again on the list with the new words. Its classes may then have other
  names, so a new word takes the terms already given to the commonest word of its class.
"""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met import limits
from met._util.progress import logger
from met.analysers.external.files import FileAnalyser
from met.analysers.registry import BUILT_IN
from met.analysers.spec import split_outside_quotes
from met.analysers.systems import SystemLike, load_system
from met.analyses import Lexicon
from met.collection.collection import Collection
from met.errors import MetError, quote
from met.io.morphology.analysis_files import read_entries
from met.io.source import Encodings
from met.languages import in_scripts
from met.retrieval.rewriting import Rewriting, index_terms
from met.text import fold, strings

Terms: TypeAlias = dict[str, list[str]]  # by word

_LEARNERS = "|".join(name for name, entry in BUILT_IN.items() if entry.learns)
_LEARNER = re.compile(rf"(?:[^=:(/>]+=\s*)?(?:{_LEARNERS})\s*(?:\(.*\))?", re.IGNORECASE | re.DOTALL)
_WITNESSES = 100  # of changed words, and as many unchanged


class NewWords:
    def __init__(
        self, given: SystemLike, collection: Collection | None, language: str | None, encoding: Encodings
    ) -> None:
        self.system = load_system(given, encoding)
        self._given = given[1] if isinstance(given, tuple) else given
        self._language = language
        self._needs_term_list = _needs_term_list(self._given, encoding)
        self._witnesses: dict[bool, Terms] = {True: {}, False: {}}
        self.rewriting = None
        if collection:
            self.rewriting = Rewriting(collection, self.system.analyse(collection.lexicon))
            for changed in (True, False):
                ids = np.flatnonzero(collection.vocabulary.is_analysable & (self.rewriting.is_changed == changed))
                self._witnesses[changed] = terms_by_word(self.rewriting, ids[:: len(ids) // _WITNESSES + 1])
        elif self._needs_term_list:
            raise self._no_collection("needs the whole term list at once")

    def terms(self, words: list[str]) -> Terms:
        """The terms of distinct words that are to be analysed, and are not in the collection."""
        with _without_notes():
            if isinstance(self._given, Mapping) or isinstance(self.system.analyse, FileAnalyser):
                return {word: self._table.get(word, [word]) for word in words}
            if not self._needs_term_list:
                witnesses = self._witnesses[True] | self._witnesses[False]
                found = self._analysed(strings([*words, *witnesses]))
                differing = [word for word, terms in witnesses.items() if found[word] != terms]
                if not differing:
                    self._add_witnesses(found)
                    return found
                if self.rewriting is None:
                    raise self._no_collection(f"analyses {quote(differing[0])} differently among other words")
                self._needs_term_list = True
            assert self.rewriting
            return self._among_term_list(words, self.rewriting)

    @cached_property
    def _table(self) -> Terms:
        file = self.system.analyse
        if isinstance(file, FileAnalyser):
            return self._analysed(fold(read_entries(file.source, file.format)["word"], self._language))
        assert isinstance(self._given, Mapping)
        return self._analysed(fold(strings(map(str, self._given)), self._language))

    def _analysed(self, words: pl.Series) -> Terms:
        lexicon = Lexicon.of(words.unique().sort(), self._language)
        rows = index_terms(self.system.analyse(lexicon)).group_by("id").agg("term")
        terms = lexicon.numbered().join(rows, on="id", how="left", maintain_order="left")
        return _as_dict(terms.select("word", pl.col("term").fill_null(pl.concat_list("word"))))

    def _add_witnesses(self, found: Terms) -> None:
        for changed, kept in self._witnesses.items():
            fitting = (item for item in found.items() if (item[1] != [item[0]]) == changed)
            kept.update(islice(fitting, max(0, _WITNESSES - len(kept))))

    def _among_term_list(self, words: list[str], before: Rewriting) -> Terms:
        topic = pl.DataFrame({"title": [" ".join(words)]})
        topics = pl.concat([before.collection.topics, topic], how="diagonal").fill_null("")
        wider = replace(before.collection, topics=topics)
        after = Rewriting(wider, self.system.analyse(wider.lexicon))
        found = terms_by_word(after, wider.vocabulary.ids(strings(words)))

        sharing = np.unique(after.words_of(strings({terms[0] for terms in found.values()})).indices)
        sharing = sharing[(wider.vocabulary.counts[sharing] > 0) & wider.vocabulary.is_analysable[sharing]]
        commonest_last = sharing[np.argsort(wider.vocabulary.counts[sharing], kind="stable")]
        old, new = terms_by_word(before, sharing), terms_by_word(after, sharing)  # counted words keep their ids
        renamed = {tuple(new[word]): old[word] for word in wider.vocabulary.words.gather(commonest_last)}
        return {word: renamed.get(tuple(terms), terms) for word, terms in found.items()}

    def _no_collection(self, reason: str) -> MetError:
        return MetError(f"{self.system.name} {reason}, so give the collection too: met.rewriter(system, collection)")


def terms_by_word(rewriting: Rewriting, ids: NDArray[np.integer]) -> Terms:
    """The terms of words of the vocabulary. Stop words are left out."""
    rows = rewriting.terms_of(ids).group_by("word", maintain_order=True).agg("term")
    return _as_dict(rows.with_columns(word=rewriting.collection.vocabulary.words.gather(rows["word"])))


def _as_dict(rows: pl.DataFrame) -> Terms:
    return dict(zip(rows["word"].to_list(), rows["term"].to_list(), strict=True))


def _needs_term_list(given: object, encoding: Encodings) -> bool:
    """True of the built-in learners, and of a chain with a file, which refuses a few words that it lacks."""
    links = split_outside_quotes(given, ">>") if isinstance(given, str) else []
    return any(_LEARNER.fullmatch(link) or (len(links) > 1 and load_system(link, encoding).source) for link in links)


@contextmanager
def _without_notes() -> Iterator[None]:
    """Notes on an analyser's coverage are about the term list, not about each batch."""

    def drop(_record: logging.LogRecord) -> bool:
        return False

    logger.addFilter(drop)
    try:
        yield
    finally:
        logger.removeFilter(drop)


class TextTerms:
    def __init__(
        self,
        system: SystemLike,
        collection: Collection | None,
        stop_words: pl.Series,
        language: str | None,
        encoding: Encodings,
    ) -> None:
        self._new_words = NewWords(system, collection, language, encoding)
        self.name, self.rewriting = self._new_words.system.name, self._new_words.rewriting
        self.language = language
        self._known: Terms = {word: [] for word in stop_words}

    def __call__(self, words: pl.Series) -> list[list[str]]:
        """The terms of each word, which is as the tokeniser gives it. A stop word has none."""
        listed = words.to_list()
        if new := {word for word in listed if word not in self._known}:
            self._learn(strings(new).sort())
        return [self._known[word] for word in listed]

    def _learn(self, words: pl.Series) -> None:
        for word in words.filter(words.str.len_chars() > limits.WORD_CHARACTERS).head(1):
            raise MetError(f"the word {quote(word)} is over the limit of {limits.WORD_CHARACTERS:,} characters")
        if self.rewriting:
            ids = self.rewriting.collection.vocabulary.ids(words)
            self._known |= terms_by_word(self.rewriting, ids[ids >= 0])
            words = words.filter(ids < 0)
        analysable = in_scripts(words, self.rewriting.collection.scripts if self.rewriting else ())
        self._known |= {word: [word] for word in words.filter(~analysable)}
        if analysable.any():
            self._known |= self._new_words.terms(words.filter(analysable).to_list())
