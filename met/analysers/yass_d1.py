"""YASS under D1, the sum of 2^-i over the positions i at which two words differ.

Words that first differ at position m are between 2^-m and 2^(1-m) apart. So the threshold names one depth: words that
agree beyond it always merge, words that part before it never do, and only the branches that part at it need linkage.
Equal distances are taken in the code point order of the branches.
"""

import math

import numpy as np
from numpy.typing import NDArray

from met.analysers.sorted_words import LONGEST_WORD, Integers, SortedWords, pairs, run_ends, run_starts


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
