"""GRAS (Paik, Mitra, Parui and Järvelin, ACM TOIS 2011): classes in a graph of words that differ by frequent suffixes.

Two words with the same first `length` letters leave a pair of suffixes after their longest common prefix. They are
joined if that pair occurs at least `alpha` times in the term list. The word of highest degree then becomes a pivot,
and takes each neighbour whose cohesion with it is at least `delta`. met's choices: ties go to the first word in code
point order, the pivot is the stem, and `length` defaults to the mean length of running words, rounded.
"""

import heapq

import numpy as np
import polars as pl

from met.analysers.fingerprints import remembered
from met.analysers.sorted_words import SortedWords
from met.analysers.spec import real_number, whole_number
from met.analysers.suffix_pairs import Graph, graphs
from met.analyses import Analyser, Analyses, Lexicon, one_each
from met.notes import progress


def gras(*, length: int | None = None, alpha: int = 4, delta: float = 0.8) -> Analyser:
    given_length = None if length is None else whole_number(length, "gras's length")
    fewest, cohesion = whole_number(alpha, "gras's alpha"), real_number(delta, "gras's delta", 0, 1)

    def analyse(lexicon: Lexicon) -> Analyses:
        words = SortedWords(lexicon.words)
        pivots = np.arange(len(words))
        with progress("gras", len(words)) as advance:
            for graph in graphs(words, given_length or mean_length(lexicon), fewest):
                pivots[graph.words] = graph.words[_pivots(graph, cohesion)]
                advance(len(graph.words))
        return one_each(lexicon, words.in_given_order(words.words.gather(pl.Series(pivots))))

    return remembered(analyse, f"gras(length={given_length}, alpha={fewest}, delta={cohesion})")


def mean_length(lexicon: Lexicon) -> int:
    weights = lexicon.counts if lexicon.counts.any() else None
    return max(1, int(np.average(lexicon.words.str.len_chars().to_numpy(), weights=weights) + 0.5))


def _pivots(graph: Graph, cohesion: float) -> list[int]:
    """Each word's pivot. Sets of words are integers, with a bit for each place in the word's component."""
    pivot_of = list(range(len(graph.words)))
    for first, last in graph.components():
        adjacent = graph.adjacency(first, last)
        remaining = (1 << (last - first)) - 1
        # Degrees only fall, so an entry that is still true when it comes up is the highest.
        queue = [(-others.bit_count(), word) for word, others in enumerate(adjacent)]
        heapq.heapify(queue)
        is_taken = [False] * (last - first)
        while queue and remaining:
            minus_degree, pivot = heapq.heappop(queue)
            if is_taken[pivot]:
                continue
            kept = adjacent[pivot] & remaining
            if kept.bit_count() < -minus_degree:
                heapq.heappush(queue, (-kept.bit_count(), pivot))
                continue
            for word in graph.neighbours(first + pivot) if kept else ():
                if is_taken[word]:
                    continue
                others = adjacent[word] & remaining
                if (1 + (kept & others).bit_count()) / others.bit_count() >= cohesion:
                    is_taken[word], pivot_of[first + word] = True, first + pivot
                else:
                    kept ^= 1 << word
            is_taken[pivot] = True
            remaining ^= kept | 1 << pivot
    return pivot_of
