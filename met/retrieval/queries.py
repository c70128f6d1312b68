"""Queries: each topic's tokens, and the clauses that they make, as Lucene's QueryBuilder makes them.

A clause is nearly always one term. Tokens at one position make a stack, which is scored as one term. Where a token
spans several positions, as with multi-word synonyms, the clause is the paths through that part of the token graph. A
document matches a path if it holds all its terms, and the matching paths' scores add up.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from met import limits
from met._util.arrays import count_matrix, numbered
from met.errors import MetError, quote

type _Stack = tuple[int, ...]  # of terms
type _Path = tuple[_Stack, ...]
type _Clause = tuple[_Path, ...]
type _Arcs = Mapping[int, Sequence[tuple[int, int]]]  # from each node of a graph: a term and the node it leads to


@dataclass(frozen=True)
class Clauses:
    """Each matrix counts the parts of a whole. One that is None stands for wholes of one part each."""

    by_topic: csr_array  # topics x clauses
    stacks: csr_array | None = None  # stacks x terms
    paths: csr_array | None = None  # paths x stacks
    graphs: csr_array | None = None  # clauses x paths


@dataclass(frozen=True)
class Queries:
    topic_ids: pl.Series
    tokens: pl.DataFrame  # in order: `topic` (its place among the ids), `term`, `position` and `length`

    @classmethod
    def of_terms(cls, topic_ids: pl.Series, rows: pl.DataFrame) -> Queries:
        """From a row (`topic`, `term`) for each token, each at a position of its own."""
        position = pl.int_range(pl.len(), dtype=pl.Int32).over("topic")
        return cls(topic_ids, rows.with_columns(position=position, length=pl.lit(1, pl.Int32)))

    @cached_property
    def terms(self) -> pl.Series:
        """Distinct and sorted. Some may occur in no document."""
        return self.tokens["term"].unique().sort()

    @cached_property
    def counts(self) -> csr_array:
        """Topics x terms."""
        places = self.tokens["topic"].to_numpy(), self._numbers.to_numpy()
        return count_matrix(*places, (len(self.topic_ids), len(self.terms)))

    @cached_property
    def is_plain(self) -> bool:
        """Whether each clause is one term."""
        is_stacked = (pl.col("position").diff() == 0) & (pl.col("topic") == pl.col("topic").shift())
        return not self.tokens.select((is_stacked | (pl.col("length") > 1)).any()).item()

    @cached_property
    def clauses(self) -> Clauses:
        if self.is_plain:
            return Clauses(self.counts)
        by_topic: list[list[_Clause]] = [[] for _ in self.topic_ids]
        tokens = self.tokens.with_columns(term=self._numbers).group_by("topic").agg("term", "position", "length")
        for topic, terms, positions, lengths in tokens.iter_rows():
            if max(lengths) > 1:
                by_topic[topic] = list(_graph_clauses(terms, positions, lengths, self.topic_ids[topic]))
            else:
                by_topic[topic] = [((stack,),) for stack in _stacks(terms, positions)]
        of_topics, clauses = _counted(by_topic)
        graphs, paths = _counted(clauses)
        of_paths, stacks = _counted(paths)
        members = np.array([term for stack in stacks for term in stack])
        of_stacks = count_matrix(numbered(np.array(list(map(len, stacks))))[0], members, (len(stacks), len(self.terms)))
        if graphs.sum() == len(clauses) and of_paths.sum() == len(paths):
            return Clauses(csr_array(of_topics @ graphs @ of_paths), of_stacks)
        return Clauses(of_topics, of_stacks, of_paths, graphs)

    @cached_property
    def _numbers(self) -> pl.Series:
        return self.terms.search_sorted(self.tokens["term"])


def _counted[Item](wholes: Sequence[Sequence[Item]]) -> tuple[csr_array, list[Item]]:
    """How often each whole has each of the distinct parts, and those parts."""
    numbers: dict[Item, int] = {}
    columns = np.array([numbers.setdefault(part, len(numbers)) for whole in wholes for part in whole])
    rows = numbered(np.array(list(map(len, wholes))))[0]
    return count_matrix(rows, columns, (len(wholes), len(numbers))), list(numbers)


def _stacks(terms: Sequence[int], positions: Sequence[int]) -> list[_Stack]:
    by_position = defaultdict(list)
    for term, position in zip(terms, positions, strict=True):
        by_position[position].append(term)
    return [tuple(sorted(stack)) for stack in by_position.values()]


def _graph_clauses(
    terms: Sequence[int], positions: Sequence[int], lengths: Sequence[int], topic: str
) -> Iterator[_Clause]:
    """One from each node that every path passes to the next such node."""
    arcs = _live_arcs(terms, positions, lengths)
    spanned = {node for start, own in arcs.items() for _, end in own for node in range(start + 1, end)}
    nodes = {node for start, own in arcs.items() for node in (start, *(end for _, end in own))}
    for first, last in pairwise(sorted(nodes - spanned)):
        if all(end == last for _, end in arcs[first]):
            yield ((tuple(sorted(term for term, _ in arcs[first])),),)
            continue
        paths = list(islice(_paths(arcs, first, last), limits.PATHS_PER_CLAUSE + 1))
        if len(paths) > limits.PATHS_PER_CLAUSE:
            raise MetError(
                f"the tokens of topic {quote(topic)} make a graph with over {limits.PATHS_PER_CLAUSE:,} paths, which "
                "Lucene refuses too. Give a search-time chain without the filter that makes it, such as shingle"
            )
        yield tuple(paths)


def _live_arcs(terms: Sequence[int], positions: Sequence[int], lengths: Sequence[int]) -> _Arcs:
    """Those on a path from the first node to the last. A token's arc also spans any gap before it."""
    starts = {position: before + 1 for before, position in pairwise([-1, *sorted(set(positions))])}
    tokens = [(starts[at], term, at + length) for term, at, length in zip(terms, positions, lengths, strict=True)]
    reached, leading = {0}, {max(end for _, _, end in tokens)}
    for start, _, end in tokens:
        reached |= {end} if start in reached else set()
    for start, _, end in reversed(tokens):
        leading |= {start} if end in leading else set()
    arcs = defaultdict(list)
    for start, term, end in tokens:
        if start in reached and end in leading:
            arcs[start].append((term, end))
    return arcs


def _paths(arcs: _Arcs, first: int, last: int) -> Iterator[_Path]:
    waiting: list[tuple[int, _Path]] = [(first, ())]
    while waiting:
        node, path = waiting.pop()
        if node == last:
            yield path
        else:
            waiting += ((end, (*path, (term,))) for term, end in arcs[node])
