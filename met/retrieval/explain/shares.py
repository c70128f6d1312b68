"""Each query term's share of a topic's gain, for systems that give a word several terms.

The system's terms enter the query one at a time, while the reference's terms for the same words fade out in proportion.
Each term is credited with the change in AP at its step, averaged over the query's order and its reverse. The path leads
from the reference's AP to the system's, so the shares add up to the gain.
"""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from met.notes import progress
from met.retrieval.explain.judge import Judge
from met.retrieval.explain.search import Search


def term_shares(search: Search, reference: Search, judges: Sequence[Judge], topics: Sequence[int]) -> pl.DataFrame:
    """A row per topic and query term: `topic`, `term` (both as positions) and `share`."""
    links = search.query_words.filter(pl.col("topic").is_in(topics)).join(
        reference.query_words.select("topic", "word", old="term"), on=["topic", "word"], maintain_order="left_right"
    )
    rows: list[tuple[int, int, float]] = []
    with progress("Sharing out the gain", len(topics)) as advance:
        for topic, terms, olds in links.group_by("topic", maintain_order=True).agg("term", "old").iter_rows():
            replaces: dict[int, list[int]] = {}
            for term, old in zip(terms, olds, strict=True):
                replaces.setdefault(term, []).append(old)
            forwards = _steps(search, reference, judges[topic], topic, replaces)
            backwards = _steps(search, reference, judges[topic], topic, dict(reversed(replaces.items())))
            rows += [(topic, term, (forwards[term] + backwards[term]) / 2) for term in replaces]
            advance(1)
    return pl.DataFrame(rows, schema={"topic": pl.Int64, "term": pl.Int64, "share": pl.Float64}, orient="row")


def _steps(
    search: Search, reference: Search, judge: Judge, topic: int, replaces: dict[int, list[int]]
) -> dict[int, float]:
    new, old = search.weighted(topic), reference.weighted(topic)
    whole = Counter(term for terms in replaces.values() for term in terms)
    left, entered = whole.copy(), judge.total([])
    value = judge.average_precision(judge.total(old.values()))
    steps = {}
    for term, replaced in replaces.items():
        left.subtract(replaced)
        entered = judge.total([new[term]], entered) if term in new else entered
        fading = [(scored, weight * left[each] / whole[each]) for each, (scored, weight) in old.items() if left[each]]
        before, value = value, judge.average_precision(judge.total(fading, entered))
        steps[term] = value - before
    return steps
