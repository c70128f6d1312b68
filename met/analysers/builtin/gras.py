"""GRAS (Paik, Mitra, Parui and Järvelin, ACM TOIS 2011): classes in a graph of words that differ by frequent suffixes.

Two words with the same first `length` letters leave a pair of suffixes after their longest common prefix. They are
joined if that pair occurs at least `alpha` times in the term list. The word of highest degree then becomes a pivot,
and takes each neighbour whose cohesion with it is at least `delta`. met's choices: ties go to the first word in code
point order, the pivot is the stem, and `length` defaults to the mean length of running words, rounded.
"""

import heapq
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.sparse import csr_array, eye_array, vstack
from scipy.sparse.csgraph import connected_components

from met._util.parallel import in_parallel
from met._util.progress import progress
from met.analysers.analyser import Analyse, cached_analyses
from met.analysers.builtin.sorted_words import Integers, SortedWords, batches, pairs, run_ends, run_starts
from met.analysers.spec import real_number, whole_number
from met.analyses import Analyses, Lexicon
from met.errors import MetError

MOST_PAIRS = 4_000_000_000
_PAIRS_AT_ONCE = 1 << 21


class Graph:
    """Joined words, numbered so that each connected component is a range, within which they are in code point order."""

    def __init__(self, left: Integers, right: Integers, weights: Integers) -> None:
        lowest, size = int(left.min()), int(right.max() - left.min()) + 1
        one_way = csr_array((weights, (left - lowest, right - lowest)), shape=(size, size))
        component = connected_components(one_way, directed=False)[1].astype(np.int64)
        order = np.argsort(component, kind="stable")
        order = order[np.bincount(component)[component[order]] > 1]
        self.words: Integers = order + lowest
        self._bounds = np.append(run_starts(component[order]), len(order))
        edges = (one_way + one_way.T)[order][:, order]
        self._ends, self._others, self._weights = edges.indptr.tolist(), edges.indices, edges.data

        sizes = np.diff(self._bounds)
        widths = np.repeat((sizes + 7) // 8, sizes)
        offsets = np.concatenate([[0], np.cumsum(widths)])
        places = self._others - np.repeat(self._bounds[:-1], sizes)[self._others]
        bits = np.zeros(offsets[-1], np.uint8)
        at = np.repeat(offsets[:-1], np.diff(edges.indptr)) + (places >> 3)
        np.add.at(bits, at, (1 << (places & 7)).astype(np.uint8))
        self._bits, self._offsets, self._places = bits.tobytes(), offsets.tolist(), places

    def components(self) -> Iterator[tuple[int, int]]:
        return pairwise(self._bounds.tolist())

    def adjacency(self, first: int, last: int) -> list[int]:
        """The neighbours of each word of a component, as bits."""
        return [int.from_bytes(self._bits[a:b], "little") for a, b in pairwise(self._offsets[first : last + 1])]

    def neighbours(self, word: int) -> list[int]:
        """Their places in the component, by falling weight."""
        edges = slice(self._ends[word], self._ends[word + 1])
        return self._places[edges][np.lexsort((self._places[edges], -self._weights[edges]))].tolist()  # type: ignore[no-any-return]


def gras(*, length: int | None = None, alpha: int = 4, delta: float = 0.8) -> Analyse:
    given_length = None if length is None else whole_number(length, "gras's length")
    fewest, cohesion = whole_number(alpha, "gras's alpha"), real_number(delta, "gras's delta", 0, 1)

    def analyse(lexicon: Lexicon) -> Analyses:
        words = SortedWords(lexicon.words)
        pivots = np.arange(len(words))
        with progress("gras", len(words)) as advance:
            for graph in graphs(words, given_length or mean_length(lexicon), fewest):
                pivots[graph.words] = graph.words[_pivots(graph, cohesion)]
                advance(len(graph.words))
        return Analyses.one_each(lexicon, words.in_given_order(words.words.gather(pl.Series(pivots))))

    return cached_analyses(analyse, f"gras(length={given_length}, alpha={fewest}, delta={cohesion})")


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


def graphs(words: SortedWords, length: int, fewest: int) -> Iterator[Graph]:
    """The graph in parts that no edge connects."""
    splits = _frequent_splits(words, length, fewest)
    if splits.is_empty():
        return
    if (total := _partners(splits).sum()) > MOST_PAIRS:
        raise MetError(
            f"gras would compare {total:,} pairs of words that share {length} letters, over the limit of "
            f"{MOST_PAIRS:,}. Ask for a longer prefix, as in gras(length={length + 1})"
        )
    counts = _pair_counts(splits, fewest)
    is_paired = np.diff(counts.indptr) > 0
    is_paired[counts.indices] = True
    group_of = np.cumsum(words.shared < length)
    splits = splits.filter(is_paired[splits["suffix"].to_numpy()])
    splits = splits.with_columns(group=group_of[splits["word"].to_numpy()]).sort("group", maintain_order=True)
    starts = run_starts(splits["group"].to_numpy())
    bounds = np.append(starts, splits.height)
    parts = batches(np.add.reduceat(_partners(splits), starts), _PAIRS_AT_ONCE)
    for graph in in_parallel(lambda part: _graph(splits[bounds[part[0]] : bounds[part[1]]], counts), parts):
        if graph:
            yield graph


def _frequent_splits(words: SortedWords, length: int, fewest: int) -> pl.DataFrame:
    """Each cut of a word where another word parts from it, unless what follows is too rare to be in a frequent pair.

    `stem` numbers what precedes the cut, `branch` that with the next letter, and `suffix` what follows. Suffixes are
    numbered in code point order, and the rows of one stem are in that order too.
    """
    parts, numbered = [pl.DataFrame(schema=dict.fromkeys(("word", "stem", "branch", "cut"), pl.UInt32))], 0
    for depth in (depth for depth in words.depths() if depth >= length):
        members, stems = words.sharing(depth)
        parted = words.shared[members] <= depth
        forks = np.bincount(stems, parted)[stems] > 1
        columns = {"word": members, "stem": stems + numbered, "branch": np.cumsum(parted) + numbered}
        parts.append(pl.DataFrame(columns).filter(forks).with_columns(cut=depth).cast(pl.UInt32))
        numbered += len(members) + 1
    splits = pl.concat(parts)
    splits = splits.with_columns(text=words.words.gather(splits["word"]).str.slice(splits["cut"]))
    frequent = splits.group_by("text").len().filter(pl.col("len") >= fewest).sort("text").with_row_index("suffix")
    splits = splits.join(frequent, on="text", maintain_order="left")
    return splits.select("word", "stem", "branch", "suffix")


def _partners(splits: pl.DataFrame) -> Integers:
    """How many later rows have the same stem and another branch."""
    return run_ends(splits["stem"].to_numpy()) - run_ends(splits["branch"].to_numpy())


def _pair_counts(splits: pl.DataFrame, fewest: int) -> csr_array:
    """How many stems take both suffixes of each frequent pair. The earlier suffix is the row."""
    suffixes = splits["suffix"].to_numpy().astype(np.int32)
    size, rows = int(suffixes.max()) + 1, splits.height
    starts, ends = run_ends(splits["branch"].to_numpy()), run_ends(splits["stem"].to_numpy())
    by_suffix = csr_array((np.ones(rows, np.int32), (suffixes, np.arange(rows, dtype=np.int32))), shape=(size, rows))

    def count(block: tuple[int, int]) -> csr_array:
        own = by_suffix[block[0] : block[1]]
        sizes = ends[own.indices] - starts[own.indices]
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        partners = suffixes[np.arange(bounds[-1]) + np.repeat(starts[own.indices] - bounds[:-1], sizes)]
        met = csr_array(
            (np.ones(len(partners), np.int32), partners, bounds[own.indptr].astype(np.int32)),
            shape=(own.shape[0], size),
        )
        counts = eye_array(own.shape[0], dtype=np.int32, format="csr") @ met  # sums repeats without sorting them
        counts.data[counts.data < fewest] = 0
        counts.eliminate_zeros()
        return csr_array(counts.sorted_indices())

    return vstack(list(in_parallel(count, batches(by_suffix @ (ends - starts), _PAIRS_AT_ONCE))), format="csr")


def _graph(splits: pl.DataFrame, counts: csr_array) -> Graph | None:
    words, suffixes = (splits[name].to_numpy().astype(np.int32) for name in ("word", "suffix"))
    edges = []
    for left, right in pairs(run_ends(splits["branch"].to_numpy()), run_ends(splits["stem"].to_numpy())):
        if len(left) and len(joined := np.flatnonzero(weights := counts[suffixes[left], suffixes[right]])):
            edges.append((words[left[joined]], words[right[joined]], weights[joined]))
    return Graph(*map(np.concatenate, zip(*edges, strict=True))) if edges else None
