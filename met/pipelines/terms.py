"""The terms of any word under a system, by the rules of `met score`. A word's terms never change once given.

- A file or dict is read once, whole.
- An analyser that sees a word at a time gets only the new words.
- One that sees a list runs again on that list with the new words. Its classes may then have other names, so a new
  word takes the terms already given to the commonest word of its class.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met import limits
from met.analysers.systems import System, require_words
from met.analyses import Lexicon
from met.collection.load import Found
from met.diagnostics import collecting
from met.errors import MetError, quote
from met.languages import in_scripts
from met.retrieval.rewriting import Rewriting
from met.text import fold, strings

type Terms = dict[str, list[str]]  # by word


class TextTerms:
    """A copy in another process keeps the terms given so far, and loads the collection again when it needs it."""

    def __init__(self, system: System, found: Found | None, stop_words: pl.Series, language: str | None) -> None:
        """The stop words and the language are for a system without a collection."""
        self.name, self._analyser, self._found = system.name, system.analyser, found
        require_words(system, "a PyTerrier transformer")
        if self.rewriting:
            stop_words, language = self.rewriting.collection.stop_list.words, self.rewriting.collection.language
        elif self._analyser.needs_whole_list:
            raise self._no_collection("needs the whole term list at once")
        self.language = language
        self._known: Terms = {word: [] for word in stop_words}
        self._list: list[str] = []  # without a collection, the words that an analyser of lists has seen

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "rewriting"}

    @cached_property
    def rewriting(self) -> Rewriting | None:
        collection = self._found and self._found.load()
        return Rewriting(collection, self._analyser(collection.lexicon)) if collection else None

    def __call__(self, words: pl.Series) -> list[list[str]]:
        """The terms of each word, which is as the tokeniser gives it. A stop word has none."""
        listed = words.to_list()
        if new := {word for word in listed if word not in self._known}:
            with collecting():  # what an analyser lacks was said of the term list, and is no news for each batch
                self._learn(strings(new).sort())
        return [self._known[word] for word in listed]

    def _learn(self, words: pl.Series) -> None:
        if len(too_long := words.filter(words.str.len_chars() > limits.WORD_CHARACTERS)):
            raise MetError(f"the word {quote(too_long[0])} is over the limit of {limits.WORD_CHARACTERS:,} characters")
        if self.rewriting:
            ids = self.rewriting.collection.vocabulary.ids(words)
            self._known |= _terms_by_word(self.rewriting, ids[ids >= 0])
            words = words.filter(ids < 0)
        analysable = in_scripts(words, self.rewriting.collection.scripts if self.rewriting else ())
        self._known |= {word: [word] for word in words.filter(~analysable)}
        if not len(words := words.filter(analysable)):
            return
        if self._analyser.has_listing:
            self._known |= {word: self._listed.get(word, [word]) for word in words}
        elif self._analyser.sees == "word":
            self._known |= self._analysed(words)
        else:
            self._known |= (
                self._among_term_list(words, self.rewriting) if self.rewriting else self._among_earlier(words)
            )

    @cached_property
    def _listed(self) -> Terms:
        return self._analysed(fold(self._analyser.listing().tokens["word"], self.language))

    def _analysed(self, words: pl.Series) -> Terms:
        lexicon = Lexicon.of(words.unique().sort(), self.language)
        rows = self._analyser(lexicon).index_terms().group_by("id").agg("term")
        terms = lexicon.numbered().join(rows, on="id", how="left", maintain_order="left")
        return _as_dict(terms.select("word", pl.col("term").fill_null(pl.concat_list("word"))))

    def _among_earlier(self, words: pl.Series) -> Terms:
        """A program that does not say whether it learns gets all words so far, and must not change its mind."""
        found = self._analysed(strings([*self._list, *words]))
        if differing := [word for word in self._list if found[word] != self._known[word]]:
            raise self._no_collection(f"analyses {quote(differing[0])} differently among other words")
        self._list.extend(words)
        return found

    def _among_term_list(self, words: pl.Series, before: Rewriting) -> Terms:
        topic = pl.DataFrame({"title": [" ".join(words)]})
        topics = pl.concat([before.collection.topics, topic], how="diagonal").fill_null("")
        wider = replace(before.collection, topics=topics)
        after = Rewriting(wider, self._analyser(wider.lexicon))
        found = _terms_by_word(after, wider.vocabulary.ids(words))

        sharing = np.unique(after.units_of(strings({terms[0] for terms in found.values()})).indices)
        sharing = sharing[(wider.vocabulary.counts[sharing] > 0) & wider.vocabulary.is_analysable[sharing]]
        commonest_last = sharing[np.argsort(wider.vocabulary.counts[sharing], kind="stable")]
        old, new = _terms_by_word(before, sharing), _terms_by_word(after, sharing)  # counted words keep their ids
        renamed = {tuple(new[word]): old[word] for word in wider.vocabulary.words.gather(commonest_last)}
        return {word: renamed.get(tuple(terms), terms) for word, terms in found.items()}

    def _no_collection(self, reason: str) -> MetError:
        return MetError(f"{self.name} {reason}, so give the collection too: met.rewriter(system, collection)")


def _terms_by_word(rewriting: Rewriting, ids: NDArray[np.integer]) -> Terms:
    """The terms of words of the vocabulary. Stop words are left out."""
    rows = rewriting.terms_of(ids).group_by("word", maintain_order=True).agg("term")
    return _as_dict(rows.with_columns(word=rewriting.collection.vocabulary.words.gather(rows["word"])))


def _as_dict(rows: pl.DataFrame) -> Terms:
    return dict(zip(rows["word"].to_list(), rows["term"].to_list(), strict=True))
