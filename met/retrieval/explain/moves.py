"""The exact effect of moving one word from its term to another, on every topic.

No document's length changes, so only the topics that use either term can. Each of those is run again by the engine,
with the two terms' postings changed. Where AP is a sum's, `Bounded` gives the same for most moves, far faster.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from met._util.arrays import count_matrix
from met._util.progress import progress
from met.retrieval.explain.bounds import NOISE, Bounded
from met.retrieval.explain.search import Search
from met.retrieval.measures import AP
from met.retrieval.models import Values
from met.retrieval.term_index import TermCounts

NO_QUERY_TERM = -1  # as a source, a term that no topic uses; as a target, a new term
MOVE = ["word", "target"]  # what tells one move from another
_PAIR = ["move", "topic"]
_MOST_TRIALS, _CANDIDATES = 4000, 20_000_000  # at once


def effects_of(moves: pl.DataFrame, search: Search, before: Values, topics: Sequence[int]) -> pl.DataFrame:
    """For moves (`word`, `source`, `target`), a row (`word`, `target`, `topic`, `change`) for each topic that moves.

    Most of the cost is for each term of each topic, so moves are best tried all at once.
    """
    moves = moves.select("word", "source", "target").unique().sort(MOVE).with_columns(move=pl.int_range(pl.len()))
    asked = search.query_words.filter(pl.col("topic").is_in(topics))
    words, rows = np.unique(moves["word"].to_numpy(), return_inverse=True)
    postings = [search.words.postings(words, field.counts)[rows] for field in search.indexing.fields]
    uses = asked.select("topic", "term").unique().sort("term", "topic")
    from_source, to_target = (
        moves.join(uses, left_on=side, right_on="term").select(_PAIR) for side in ("source", "target")
    )
    pairs, settled = pl.concat([from_source, to_target]), []
    if search.topics.measure == AP and search.request.is_plain:
        bounded = Bounded(search, moves, postings[0], uses).changes()
        # A move that changes the query itself, or two of its terms, is beyond the bounds.
        in_query = moves.join(asked, on="word").select(_PAIR)
        unsettled = bounded.filter(pl.col("change").is_nan()).select(_PAIR)
        pairs = pl.concat([in_query, from_source.join(to_target, on=_PAIR), unsettled])
        settled = [bounded.join(pairs, on=_PAIR, how="anti")]
    changes = pl.concat([*settled, _by_engine(pairs.unique(), moves, postings, search, before)])
    return changes.join(moves, on="move").sort(_PAIR).select(*MOVE, "topic", "change")


def _by_engine(
    pairs: pl.DataFrame, moves: pl.DataFrame, postings: Sequence[csr_array], search: Search, before: Values
) -> pl.DataFrame:
    """Past the queries' own terms, each move numbers two more: its source without the word, and its target with it."""
    terms, size = len(search.terms), moves.height
    own, sources, targets = np.arange(terms), terms + 2 * np.arange(size), terms + 2 * np.arange(size) + 1
    source, target = moves["source"].to_numpy(), moves["target"].to_numpy()
    rows = np.concatenate([own, sources[source >= 0], targets[target >= 0], targets])
    columns = np.concatenate([own, source[source >= 0], target[target >= 0], terms + np.arange(size)])
    shape = terms + 2 * size, terms + size
    mixture = count_matrix(rows, columns, shape) - count_matrix(sources, terms + np.arange(size), shape)
    fields = [
        Varied(field, csr_array(vstack([of_terms, of_words], format="csr")), csr_array(mixture))
        for field, of_terms, of_words in zip(search.indexing.fields, search.by_field, postings, strict=True)
    ]
    term, varied = pl.col("term"), terms + 2 * pl.col("move")
    is_moved = (term == pl.col("source")) & (pl.col("word") == pl.col("moved"))
    after = pl.when(is_moved | (term == pl.col("target"))).then(varied + 1).when(term == pl.col("source")).then(varied)

    pairs = pairs.join(moves.rename({"word": "moved"}), on="move").sort(_PAIR)
    values = [np.zeros(0)]
    with progress("Trying each edit", pairs.height) as advance:
        for trials in pairs.iter_slices(trials_at_once(search)):
            tokens = trials.with_row_index("trial").join(search.tokens, on="topic", maintain_order="left_right")
            tokens = tokens.select("position", "length", topic="trial", term=after.otherwise(term))
            values.append(search.topics.tried(trials["topic"].to_numpy(), fields, tokens))
            advance(trials.height)
    changes = pairs.select(*_PAIR, change=np.concatenate(values) - before[pairs["topic"].to_numpy()])
    return changes.filter(pl.col("change").abs() > NOISE)


def trials_at_once(search: Search) -> int:
    return min(_MOST_TRIALS, _CANDIDATES // len(search.indexing.id_order) + 1)


class Varied:
    """`TermCounts` of one field, whose terms are numbered sums of some rows of postings."""

    def __init__(self, field: TermCounts, postings: csr_array, mixture: csr_array) -> None:
        """`mixture` is terms x those rows."""
        self.name, self.lengths, self.stacked, self.id_order = field.name, field.lengths, field.stacked, field.id_order
        self.key, self._postings, self._mixture = object(), postings, mixture

    def terms(self) -> pl.Series:
        return pl.Series(np.flatnonzero(self._mixture @ self._postings.sum(axis=1)))

    def counts_of(self, terms: pl.Series) -> tuple[NDArray[np.integer], Callable[[], Iterator[csr_array]]]:
        counts = csr_array(self._mixture[terms.to_numpy()] @ self._postings)
        return counts.sum(axis=1), lambda: iter([counts])
