"""YASS (Majumder et al., ACM TOIS 2007): complete linkage under a distance that rewards a long common prefix.

A word's stem is the common prefix of its cluster. With m the length of two words' common prefix, k the letters of the
longer one after it, and S = 2 - 2^(1-k):  D2 = S/m,  D3 = S k/m,  D4 = S k/(m+k).

No distance matrix is needed: a cluster's diameter follows from its common prefix and its longest word, so the
possible (m, k) are visited by rising distance. Among equal distances the larger m goes first, then the smaller k.

D1 is the sum of 2^-i over the positions i at which two words differ.
Words that first differ at position m are between 2^-m and 2^(1-m) apart. So the threshold names one depth: words that
agree beyond it always merge, words that part before it never do, and only the branches that part at it need linkage.
Equal distances are taken in the code point order of the branches.
"""

import math
from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.analysers.analyser import Analyse, cached_analyses
from met.analysers.builtin.sorted_words import LONGEST_WORD, Integers, SortedWords, pairs, run_ends, run_starts
from met.analysers.spec import real_number
from met.analyses import Analyses, Lexicon
from met.errors import one_of

THRESHOLDS = {"d1": 0.046, "d2": 0.31, "d3": 1.5, "d4": 0.86}
DISTANCES: dict[str, Callable[[int, int], float]] = {
    "d2": lambda m, k: (2 - 2.0 ** (1 - k)) / m if m else math.inf,
    "d3": lambda m, k: (2 - 2.0 ** (1 - k)) * k / m if m else math.inf,
    "d4": lambda m, k: (2 - 2.0 ** (1 - k)) * k / (m + k),
}


def d1_clusters(words: SortedWords, threshold: float) -> tuple[Integers, Integers]:
    """For each word, the first word of its cluster and the length of the cluster's common prefix."""
    if threshold < 2.0**-LONGEST_WORD or len(words) < 2:
        return np.arange(len(words)), words.lengths
    depth = max(0, 1 - math.frexp(threshold)[1])
    continues = words.shared > depth
    starts, branch_of = np.flatnonzero(~continues), np.cumsum(~continues) - 1
    prefix = np.minimum.reduceat(np.where(continues, words.shared, words.lengths), starts)
    leader = np.arange(len(starts))
    for cluster in _complete_linkage(*_close_branches(words, starts, depth, threshold)):
        leader[cluster], prefix[cluster] = min(cluster), depth
    return starts[leader][branch_of], prefix[branch_of]


def d1(words: SortedWords, left: Integers, right: Integers, depth: int = 0) -> NDArray[np.float64]:
    """The distances of pairs of words that agree before `depth`."""
    distances, longer = np.zeros(len(left)), np.maximum(words.lengths[left], words.lengths[right])
    unfinished = np.arange(len(left))
    for at in range(depth, int(longer.max(initial=0))):
        unfinished = unfinished[longer[unfinished] > at]
        distances[unfinished] += (words.letter(left[unfinished], at) != words.letter(right[unfinished], at)) * 2.0**-at
    return distances


def _close_branches(words: SortedWords, starts: Integers, depth: int, threshold: float) -> tuple[Integers, Integers]:
    """The pairs of sibling branches whose farthest words are within the threshold, closest first."""
    ends = np.append(starts[1:], len(words))
    longest = np.maximum.reduceat(words.lengths * len(words) + np.arange(len(words)), starts) % len(words)
    found = []
    for left, right in pairs(np.arange(len(starts)) + 1, run_ends(np.cumsum(words.shared[starts] < depth))):
        distances = d1(words, longest[left], longest[right], depth)
        # Most pairs are settled by their longest words: too far already, or as far as those lengths allow.
        utmost = 2.0 ** (1 - depth) - 2.0 ** (1 - np.maximum(*words.lengths[longest[np.stack([left, right])]]))
        unsettled = np.flatnonzero((distances <= threshold) & (distances < utmost))
        for pair, word in pairs(starts[left[unsettled]], ends[left[unsettled]]):
            others = right[unsettled[pair]]
            for at, other in pairs(starts[others], ends[others]):
                each = run_starts(pair[at])
                farthest = np.maximum.reduceat(d1(words, word[at], other, depth), each)
                np.maximum.at(distances, unsettled[pair[at][each]], farthest)
        close = distances <= threshold
        found.append((left[close], right[close], distances[close]))
    left, right, distances = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(distances, kind="stable")
    return left[order], right[order]


def _complete_linkage(left: Integers, right: Integers) -> list[list[int]]:
    """Given links by rising distance, two clusters merge once every pair between them is linked."""
    cluster_of: dict[int, list[int]] = {}
    linked: set[tuple[int, int]] = set()
    for link in zip(left.tolist(), right.tolist(), strict=True):
        linked.add(link)
        one, other = (cluster_of.get(branch) or [branch] for branch in link)
        if all((min(a, b), max(a, b)) in linked for a in one for b in other):
            cluster_of.update(dict.fromkeys(one + other, one + other))
    return [cluster for branch, cluster in cluster_of.items() if branch == cluster[0]]


def yass(*, distance: str = "d3", threshold: float | None = None) -> Analyse:
    name = one_of("distance of yass", str(distance), THRESHOLDS)
    limit = THRESHOLDS[name] if threshold is None else real_number(threshold, "yass's threshold")

    def analyse(lexicon: Lexicon) -> Analyses:
        words = SortedWords(lexicon.words)
        return Analyses.one_each(lexicon, words.in_given_order(_stems(words, *clusters(words, name, limit))))

    return cached_analyses(analyse, f"yass(distance={name}, threshold={limit})")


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
