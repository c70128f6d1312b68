"""YASS (Majumder et al., ACM TOIS 2007): complete linkage under a distance that rewards a long common prefix.

A word's stem is the common prefix of its cluster. With m the length of two words' common prefix, k the letters of the
longer one after it, and S = 2 - 2^(1-k):  D2 = S/m,  D3 = S k/m,  D4 = S k/(m+k).  yass_d1.py has D1.

No distance matrix is needed: a cluster's diameter follows from its common prefix and its longest word, so the
possible (m, k) are visited by rising distance. Among equal distances the larger m goes first, then the smaller k.
"""

import math
from collections.abc import Callable

import numpy as np
import polars as pl

from met.analysers.fingerprints import remembered
from met.analysers.sorted_words import Integers, SortedWords, run_starts
from met.analysers.spec import real_number
from met.analysers.yass_d1 import d1_clusters
from met.analyses import Analyser, Analyses, Lexicon, one_each
from met.errors import one_of

THRESHOLDS = {"d1": 0.046, "d2": 0.31, "d3": 1.5, "d4": 0.86}
DISTANCES: dict[str, Callable[[int, int], float]] = {
    "d2": lambda m, k: (2 - 2.0 ** (1 - k)) / m if m else math.inf,
    "d3": lambda m, k: (2 - 2.0 ** (1 - k)) * k / m if m else math.inf,
    "d4": lambda m, k: (2 - 2.0 ** (1 - k)) * k / (m + k),
}


def yass(*, distance: str = "d3", threshold: float | None = None) -> Analyser:
    name = one_of("distance of yass", str(distance), THRESHOLDS)
    limit = THRESHOLDS[name] if threshold is None else real_number(threshold, "yass's threshold")

    def analyse(lexicon: Lexicon) -> Analyses:
        words = SortedWords(lexicon.words)
        return one_each(lexicon, words.in_given_order(_stems(words, *clusters(words, name, limit))))

    return remembered(analyse, f"yass(distance={name}, threshold={limit})")


def clusters(words: SortedWords, distance: str, threshold: float) -> tuple[Integers, Integers]:
    """For each word, the first word of its cluster and the length of the cluster's common prefix."""
    if distance == "d1":
        return d1_clusters(words, threshold)
    # A cluster is kept at its first word.
    first, prefix, longest = np.arange(len(words)), words.lengths.copy(), words.lengths.copy()
    lengths = np.flatnonzero(np.bincount(words.lengths)).tolist()
    levels = [
        (DISTANCES[distance](m, length - m), -m, length) for m in words.depths() for length in lengths if length > m
    ]
    candidates: dict[int, tuple[Integers, Integers]] = {}
    for _, minus_m, length in sorted(level for level in levels if level[0] <= threshold):
        m = -minus_m
        members, groups = candidates.get(m) or words.sharing(m)
        is_open = (first[members] == members) & (prefix[members] >= m)
        members, groups = candidates[m] = members[is_open], groups[is_open]
        fits = longest[members] <= length
        members, starts = members[fits], run_starts(groups[fits])
        sizes = np.diff(starts, append=len(members))
        first[members] = np.repeat(members[starts], sizes)
        longest[members[starts]] = np.maximum.reduceat(longest[members], starts)
        prefix[members[starts[sizes > 1]]] = m
    while not np.array_equal(first, first[first]):
        first = first[first]
    return first, prefix[first]


def _stems(words: SortedWords, first: Integers, prefix: Integers) -> pl.Series:
    """Where a loose threshold leaves no common prefix, the cluster's first word stands for it."""
    return words.words.gather(first).str.head(pl.Series(np.where(prefix > 0, prefix, words.lengths[first])))
