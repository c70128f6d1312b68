"""The terms of any word under a system, by the rules of `met score`."""

import polars as pl

from met import limits
from met.analysers.systems import SystemLike
from met.collection.collection import Collection
from met.errors import MetError, quote
from met.formats.source import Encodings
from met.retrieval.pipelines.new_words import NewWords, Terms, terms_by_word
from met.scripts import in_scripts
from met.text import strings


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
