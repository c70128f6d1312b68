"""Each query term's share of a system's gain over a reference.

The system's terms enter the query one at a time, while the reference's terms for the same words fade out in proportion.
Each term is credited with the change in the measure at its step, averaged over the query's order and its reverse. The
path leads from the reference's value to the system's, so the shares add up to the gain.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from met._util.progress import progress
from met.retrieval.explain.search import Search
from met.retrieval.models import Values

DROPPED = -1  # stands for the words that only the reference searches for


def term_shares(search: Search, reference: Search, topics: Sequence[int]) -> pl.DataFrame:
    """A row per topic and clause: `topic` and `clause` (both as positions), its `word` or words, and its `share`."""
    own, other = (_clause_words(each).filter(pl.col("topic").is_in(topics)) for each in (search, reference))
    links = own.join(other, on=["topic", "key"], how="full", suffix="_old", coalesce=True, maintain_order="left_right")
    is_replaced = pl.col("clause").is_not_null().any().over("topic", "clause_old")
    links = links.filter(pl.col("clause").is_not_null() | ~is_replaced).with_columns(
        pl.col("clause").fill_null(DROPPED)
    )
    words = pl.coalesce("word", "word_old").unique(maintain_order=True).str.join(" ")
    rows = links.group_by("topic", "clause", maintain_order=True).agg(word=words, old=pl.col("clause_old").drop_nulls())
    rows = rows.sort("topic", maintain_order=True)
    queries = rows.group_by("topic", maintain_order=True).agg("clause", "old").rows()

    def scored() -> Iterator[tuple[int, Values]]:
        with progress("Sharing out the gain", len(queries)) as advance:
            for topic, clauses, olds in queries:
                steps = list(zip(clauses, olds, strict=True))
                for order in (steps, steps[::-1]):
                    yield from ((topic, scores) for scores in _path(search, reference, topic, order))
                advance(1)

    values, shares, first = search.topics.values(scored()), [np.zeros(0)], 0
    for _, clauses, _ in queries:
        forwards, backwards = np.diff(values[first : (first := first + 2 * len(clauses) + 2)].reshape(2, -1))
        shares.append((forwards + backwards[::-1]) / 2)
    return rows.select("topic", "clause", "word", share=np.concatenate(shares))


def _clause_words(search: Search) -> pl.DataFrame:
    """The words that each clause of a topic is made of: `topic`, `clause`, `word` as written, and its `key`."""
    rows = search.query_words.with_columns(clause="term")
    if not search.request.queries.is_plain:  # a word belongs to the clause that has all its terms
        asked, members = search.request.queries.clauses.by_topic.tocoo(), search.terms_of_clauses.tocoo()
        asked_terms = pl.DataFrame({"topic": asked.row, "clause": asked.col}).join(
            pl.DataFrame({"clause": members.row, "term": members.col}), on="clause"
        )
        rows = search.query_words.with_columns(terms=pl.len().over("topic", "word"))
        rows = rows.join(asked_terms.cast(pl.Int64), on=["topic", "term"], maintain_order="left")
        is_whole = pl.len().over("topic", "word", "clause") == pl.col("terms")
        rows = rows.with_columns(is_whole=is_whole).filter(
            pl.col("is_whole") | ~pl.col("is_whole").any().over("topic", "clause")
        )
    rows = rows.select("topic", "clause", "word").unique(maintain_order=True)
    return rows.with_columns(
        word=search.words.spellings.gather(rows["word"]), key=search.words.keys.gather(rows["word"])
    )


def _path(search: Search, reference: Search, topic: int, steps: Sequence[tuple[int, list[int]]]) -> Iterator[Values]:
    """Every document's score at the start, and after each step: a clause, with the reference's that it replaces."""
    ranker, new, old = search.topics.rankers[topic], search.sums.weighted(topic), reference.sums.weighted(topic)
    whole = Counter(clause for _, replaced in steps for clause in replaced)
    left, entered = whole.copy(), ranker.total([])
    yield ranker.total(old.values())
    for clause, replaced in steps:
        left.subtract(replaced)
        entered = ranker.total([new[clause]], entered) if clause in new else entered
        fading = [(scored, weight * left[each] / whole[each]) for each, (scored, weight) in old.items() if left[each]]
        yield ranker.total(fading, entered)
