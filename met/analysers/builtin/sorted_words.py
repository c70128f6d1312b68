"""A term list in code point order, where the words that share a prefix are neighbours: a trie in arrays."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

type Integers = NDArray[np.int64]

LONGEST_WORD = 100  # the learning analysers leave longer words as they are


class SortedWords:
    """`shared[i]` is the length of the prefix that word i has in common with the word before it."""

    def __init__(self, words: pl.Series) -> None:
        self._given = words
        listed = words.to_frame("word").with_row_index("id").filter(pl.col("word").str.len_chars() <= LONGEST_WORD)
        self.ids, self.words = listed.sort("word").rechunk().get_columns()
        self.lengths: Integers = self.words.str.len_chars().to_numpy().astype(np.int64)
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._letters = np.frombuffer((self.words.str.join("").item() + "\0").encode("utf-32-le"), np.uint32)
        self.shared: Integers = np.zeros(len(self), np.int64)
        alike, depth = np.arange(1, len(self)), 0
        while len(alike):
            alike = alike[self.lengths[alike - 1] > depth]
            alike = alike[self.letter(alike, depth) == self.letter(alike - 1, depth)]
            self.shared[alike] = depth = depth + 1

    def __len__(self) -> int:
        return len(self.words)

    def letter(self, words: Integers, at: int | Integers) -> NDArray[np.uint32]:
        """Each word's code point at a position, or 0 past its end."""
        return self._letters[np.where(self.lengths[words] > at, self._starts[words] + at, -1)]

    def sharing(self, depth: int) -> tuple[Integers, Integers]:
        """The words whose first `depth` letters another word has too, and a rising number for each such prefix."""
        continues = self.shared >= depth
        continues[:1] = False
        members = np.flatnonzero(continues | np.append(continues[1:], False)[: len(self)])
        return members, np.cumsum(~continues[members]) - 1

    def depths(self) -> list[int]:
        """The lengths of the prefixes after which words part."""
        return list(map(int, np.flatnonzero(np.bincount(self.shared[1:]))))

    def in_given_order(self, stems: pl.Series) -> pl.Series:
        """One stem per sorted word as one per given word."""
        return self._given.clone().scatter(self.ids, stems)


def run_starts(labels: Integers) -> Integers:
    """Where each run of equal labels begins."""
    return np.flatnonzero(np.diff(labels, prepend=-1))


def run_ends(labels: Integers) -> Integers:
    """For each position, where its run of equal labels ends."""
    bounds = np.append(run_starts(labels), len(labels))
    return np.repeat(bounds[1:], np.diff(bounds))


def pairs(starts: Integers, ends: Integers, at_once: int = 1 << 21) -> Iterator[tuple[Integers, Integers]]:
    """Every (i, j) with starts[i] <= j < ends[i], in order, and about `at_once` at a time."""
    sizes = ends - starts
    for first, last in batches(sizes, at_once):
        part = sizes[first:last]
        offsets = starts[first:last] - (np.cumsum(part) - part)
        yield np.repeat(np.arange(first, last), part), np.arange(part.sum()) + np.repeat(offsets, part)


def batches(costs: Integers, budget: int) -> Iterator[tuple[int, int]]:
    """Consecutive ranges of items, each of which costs about the budget, or is one item."""
    totals, first = np.cumsum(costs), 0
    while first < len(costs):
        last = max(first + 1, int(np.searchsorted(totals, totals[first] - costs[first] + budget, side="right")))
        yield first, last
        first = last
