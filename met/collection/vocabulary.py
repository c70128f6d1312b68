"""All words of a collection's documents and topics, and the term list among them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.collection.counts import Counts
from met.scripts import in_scripts
from met.text import WORD


class Vocabulary:
    """A word's id is its position in `words`: first the counted words in order, then those known from elsewhere."""

    def __init__(
        self,
        counts: Counts,
        topic_words: pl.Series,
        stop_words: pl.Series,
        gold_words: pl.Series,
        scripts: Sequence[str],
    ) -> None:
        self._counted = counts.words["word"]
        gold_words = gold_words.filter(could_be_terms(gold_words, stop_words, scripts))
        others = pl.concat([topic_words.rename("word"), gold_words.rename("word")]).unique().sort()
        self._uncounted = others.filter(_positions(self._counted, others) < 0)
        self.words = pl.concat([self._counted, self._uncounted])
        self.counts = np.pad(counts.words["count"].to_numpy().astype(np.int64), (0, len(self._uncounted)))
        self.is_stop = self._mask(stop_words)
        counted = in_scripts(self._counted, scripts) if scripts else counts.words["digit_free"]
        is_wanted = pl.concat([counted, in_scripts(self._uncounted, scripts)]).to_numpy()
        self.is_analysable = is_wanted & ~self.is_stop  # whether retrieval uses the word's analysis
        self.is_in_topics = self._mask(topic_words)

    def ids(self, words: pl.Series) -> NDArray[np.int64]:
        """Each word's id, or -1."""
        counted, uncounted = _positions(self._counted, words), _positions(self._uncounted, words)
        return np.where(uncounted < 0, counted, uncounted + len(self._counted))

    @cached_property
    def term_list(self) -> NDArray[np.int64]:
        """The ids of the words that analysers see, in code point order, so that nothing marks a topic or gold word."""
        first_uncounted = len(self._counted)
        places = self._counted.search_sorted(self._uncounted).to_numpy().astype(np.int64)
        in_order = np.insert(np.arange(first_uncounted), places, np.arange(first_uncounted, len(self.words)))
        return np.asarray(in_order[self.is_analysable[in_order]])

    def _mask(self, words: pl.Series) -> NDArray[np.bool_]:
        mask, ids = np.zeros(len(self.words), dtype=bool), self.ids(words)
        mask[ids[ids >= 0]] = True
        return mask


def could_be_terms(words: pl.Series, stop_words: pl.Series, scripts: Sequence[str]) -> pl.Series:
    """Whether a document could have put each lower-case word on the term list. Any other would stand out there."""
    return words.str.contains(f"^{WORD}$") & in_scripts(words, scripts) & ~words.is_in(stop_words.implode())


def _positions(in_order: pl.Series, words: pl.Series) -> NDArray[np.int64]:
    if in_order.is_empty() or words.is_empty():
        return np.full(len(words), -1)
    at = in_order.search_sorted(words).clip(upper_bound=len(in_order) - 1)
    return np.where((in_order.gather(at) == words).to_numpy(), at.to_numpy().astype(np.int64), -1)
