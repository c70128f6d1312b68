"""The explanation of one system against a reference. Each part is computed when it is first asked for.

The system's terms enter the query one at a time, while the reference's terms for the same words fade out in proportion.
Each term is credited with the change in AP at its step, averaged over the query's order and its reverse. The path leads
from the reference's AP to the system's, so the shares add up to the gain.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.progress import progress
from met.diagnostics import about, pass_on
from met.errors import MetError, examples, quote
from met.options import Retrieval
from met.results import Evaluation, Explained, Row, SystemFacts
from met.retrieval.evaluation import evaluate, reach
from met.retrieval.explain import edits
from met.retrieval.explain.search import Positions, Ranker, Search, rankers_of, row_of
from met.retrieval.measures import AP, depth_of
from met.retrieval.models import NotNative, parse_model
from met.retrieval.rewriting import Rewriting

OF_ONE_TOPIC = ("words", "documents")
_MOVED_EACH_WAY = 2


class Explanation:
    """Always of AP, and by the native engine. Each side is a system's name and its rewriting of the collection."""

    def __init__(self, own: tuple[str, Rewriting], reference: tuple[str, Rewriting], options: Retrieval) -> None:
        self._sides, self._collection = (own, reference), own[1].collection
        self._options = options.model_copy(
            update={"engine": "native", "models": (explained_model(options),), "measures": (AP,)}
        )
        self._fields, self._topics = self._collection.fields(options.fields), self._collection.scored_topics
        self._depth = depth_of(AP, options.depth)
        self._focus: list[int] = []

    def focus_on(self, topic_ids: Sequence[str]) -> None:
        """Choose the topics to explain in detail, before asking for any part."""
        positions = {topic: at for at, topic in enumerate(self._topics["id"])}
        if unknown := [topic for topic in topic_ids if topic not in positions]:
            raise MetError(f"{quote(unknown[0])} is no judged topic. Their ids are like {examples(positions)}")
        self._focus = [positions[topic] for topic in dict.fromkeys(topic_ids)]

    def of_moved_topics(self) -> Explained | None:
        """Of the topics that gained most and lost most, if any moved."""
        rows = self._topic_rows()
        moved = [row for row in rows[:_MOVED_EACH_WAY] if row["gain"] > 0]
        moved += [row for row in rows[-_MOVED_EACH_WAY:] if row["gain"] < 0]
        self.focus_on([row["topic"] for row in moved])
        return (
            self.explained(["topics", *OF_ONE_TOPIC, "terms" if self._has_several_terms else "merges", "missed"])
            if moved
            else None
        )

    def explained(self, names: Sequence[str] = ()) -> Explained:
        """The parts with these names, or else all that apply."""
        parts: dict[str, Callable[[], list[Row]]] = {
            "topics": self._topic_rows,
            "words": lambda: self._by_topic(lambda at: word_rows(*self._searches, at)),
            "documents": lambda: self._by_topic(lambda at: document_rows(*self._searches, self._rankers[at], at)),
            "terms": self._shares,
            "merges": lambda: self._merges.to_dicts(),
            "merge-suffixes": lambda: edits.by_suffix_pair(self._merges).to_dicts(),
            "missed": lambda: self._missed.to_dicts(),
            "missed-suffixes": lambda: edits.by_suffix_pair(self._missed).to_dicts(),
        }
        unwanted = () if self._focus else OF_ONE_TOPIC if self._has_several_terms else (*OF_ONE_TOPIC, "terms")
        return Explained(
            *self._evaluations,
            coverage=reach(self._sides[0][1], self._fields)["coverage"],
            stop_list=str(self._collection.stop_list),
            depth=self._depth,
            focus=self._topics["id"].gather(self._focus).to_list(),
            reference_merges=self._reference_merges,
            has_several_terms=self._has_several_terms,
            parts={name: parts[name]() for name in names or [name for name in parts if name not in unwanted]},
        )

    @cached_property
    def _evaluations(self) -> tuple[Evaluation, Evaluation]:
        def evaluation(name: str, rewriting: Rewriting) -> Evaluation:
            with about(collection=self._collection.name, system=name, scoring="retrieval"):
                pass_on(SystemFacts(self._collection.name, name, **reach(rewriting, self._fields)).idleness())
                return evaluate(rewriting, name, self._options)[0]

        return evaluation(*self._sides[0]), evaluation(*self._sides[1])

    def _topic_rows(self) -> list[Row]:
        """Every judged topic, the greatest gain first."""
        own, other = self._evaluations
        queries = dict(self._topics.select("id", pl.concat_str(self._fields, separator=" ")).iter_rows())
        rows = [
            {"topic": topic, "query": queries.get(topic, ""), "baseline": old, "score": new, "gain": new - old}
            for topic, old, new in zip(self._collection.judged.topics, other.values, own.values, strict=True)
        ]
        return sorted(rows, key=lambda row: -row["gain"])

    def _by_topic(self, rows_of: Callable[[int], list[Row]]) -> list[Row]:
        return [{"topic": self._topics["id"][at]} | row for at in self._focus for row in rows_of(at)]

    def _shares(self) -> list[Row]:
        """A row per topic and query term, the greatest share first."""
        search = self._searches[0]
        shares = term_shares(*self._searches, self._rankers, self._chosen)
        words = search.query_words.with_columns(word=search.spelt(search.query_words["word"]))
        words = words.group_by("topic", "term").agg(pl.col("word").unique(maintain_order=True).str.join(" "))
        shares = shares.join(words, on=["topic", "term"], maintain_order="left")
        rows = shares.select(
            topic=self._topics["id"].gather(shares["topic"]),
            word="word",
            term=search.terms.gather(shares["term"]),
            documents=np.diff(search.counts.indptr)[shares["term"].to_numpy()],
            share="share",
        )
        return rows.sort("share", descending=True, maintain_order=True).to_dicts()

    @cached_property
    def _merges(self) -> pl.DataFrame:
        return self._tried(edits.splits(self._searches[0], self._sides[1][1], self._chosen))

    @cached_property
    def _missed(self) -> pl.DataFrame:
        if self._reference_merges:
            return self._tried(edits.lost_merges(self._searches[0], self._sides[1][1], self._chosen))
        return self._tried(edits.lookalikes(self._searches[0], self._rankers, self._chosen))

    def _tried(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return edits.tried_edits(pairs, self._searches[0], self._rankers, self._chosen)

    @property
    def _reference_merges(self) -> bool:
        return bool(self._sides[1][1].is_changed.any())

    @property
    def _has_several_terms(self) -> bool:
        words = self._searches[0].query_words.filter(pl.col("topic").is_in(self._chosen))
        return bool(words.select("topic", "word").is_duplicated().any())

    @property
    def _chosen(self) -> list[int]:
        return self._focus or list(range(self._topics.height))

    @cached_property
    def _searches(self) -> tuple[Search, Search]:
        model = parse_model(self._options.models[0])
        own, reference = (Search(rewriting, self._topics, self._fields, model) for _, rewriting in self._sides)
        return own, reference

    @cached_property
    def _rankers(self) -> list[Ranker]:
        return rankers_of(self._collection, self._topics, self._fields, self._depth)


def explained_model(options: Retrieval) -> str:
    """The first of the models that the native engine has."""
    for model in options.models:
        with suppress(NotNative):
            return str(parse_model(model))
    raise MetError(
        f"explanations come from the native engine, which lacks {examples(options.models)}. "
        "Add a --model that it has, such as InL2"
    )


def word_rows(search: Search, reference: Search, topic: int) -> list[Row]:
    """A row per query word and term, with the words merged under that term."""
    counts = search.collection.vocabulary.counts
    theirs = reference.query_words.filter(topic=topic)
    searched, rows = search.weighted(topic), []
    for word, term in search.query_words.filter(topic=topic).select("word", "term").unique(maintain_order=True).rows():
        merged = np.setdiff1d(row_of(search.members, term)[0], [word])
        merged = merged[counts[merged] > 0]
        rows.append(
            {
                "word": search.collection.vocabulary.words[word],
                "count": int(counts[word]),
                "against_terms": " ".join(reference.terms.gather(theirs.filter(word=word)["term"])),
                "term": search.terms[term],
                "documents": len(row_of(search.counts, term)[0]),
                "searched": term in searched,
                "merged_count": len(merged),
                "merged": _counted(search, merged, counts[merged]),
            }
        )
    return rows


def document_rows(search: Search, reference: Search, ranker: Ranker, topic: int) -> list[Row]:
    """A row per relevant document whose rank changed, by the change in its reciprocal rank."""
    before, after = _ranks(reference, ranker, topic), _ranks(search, ranker, topic)
    ranked = np.flatnonzero(np.minimum(before, after) <= ranker.depth)
    before, after = before[ranked], after[ranked]
    matched_before, matched_after = _matching_words(reference, topic), _matching_words(search, topic)
    gained, lost = np.setdiff1d(matched_after, matched_before), np.setdiff1d(matched_before, matched_after)
    in_gained, in_lost = (search.collection.counts.postings(words)[:, ranked].tocsc() for words in (gained, lost))
    is_relevant = np.isin(ranked, ranker.relevant)
    moved = np.flatnonzero(is_relevant & (before != after))
    rows = []
    for at in moved[np.argsort(1 / before[moved] - 1 / after[moved], kind="stable")]:
        rose = after[at] < before[at]
        passed = (before < before[at]) & (after > after[at]) if rose else (before >= before[at]) & (after < after[at])
        theirs, words = (in_lost, lost) if rose else (in_gained, gained)
        in_rivals = (theirs[:, np.flatnonzero(passed & ~is_relevant)] > 0).sum(axis=1)
        rows.append(
            {
                "docno": search.collection.docnos[int(ranked[at])],
                "move": "rose" if rose else "fell",
                "baseline_rank": int(before[at]) if before[at] <= ranker.depth else None,
                "rank": int(after[at]) if after[at] <= ranker.depth else None,
                "gained": _counted(search, gained, in_gained[:, [at]].sum(axis=1)),
                "lost": _counted(search, lost, in_lost[:, [at]].sum(axis=1)),
                "rivals": _counted(search, words, in_rivals),
            }
        )
    return rows


def _ranks(search: Search, ranker: Ranker, topic: int) -> Positions:
    """Every document's rank; one past the depth if it is not retrieved."""
    scores = ranker.total(search.weighted(topic).values())
    (ranking,) = ranker.rankings(scores[None], np.arange(len(scores)))
    ranks = np.full(len(scores), ranker.depth + 1)
    ranks[ranking] = np.arange(1, len(ranking) + 1)
    return ranks


def _matching_words(search: Search, topic: int) -> NDArray[np.integer]:
    return np.unique(search.members[list(search.weighted(topic))].indices)


def _counted(search: Search, words: NDArray[np.integer], counts: NDArray[np.integer]) -> dict[str, int]:
    """The words that occur, commonest first, each with its count."""
    order = np.argsort(-counts.astype(np.int64), kind="stable")[: np.count_nonzero(counts)]
    return dict(zip(search.spelt(words[order].astype(np.intp)), counts[order].tolist(), strict=True))


def term_shares(search: Search, reference: Search, rankers: Sequence[Ranker], topics: Sequence[int]) -> pl.DataFrame:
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
            forwards = _steps(search, reference, rankers[topic], topic, replaces)
            backwards = _steps(search, reference, rankers[topic], topic, dict(reversed(replaces.items())))
            rows += [(topic, term, (forwards[term] + backwards[term]) / 2) for term in replaces]
            advance(1)
    return pl.DataFrame(rows, schema={"topic": pl.Int64, "term": pl.Int64, "share": pl.Float64}, orient="row")


def _steps(
    search: Search, reference: Search, ranker: Ranker, topic: int, replaces: dict[int, list[int]]
) -> dict[int, float]:
    new, old = search.weighted(topic), reference.weighted(topic)
    whole = Counter(term for terms in replaces.values() for term in terms)
    left, entered = whole.copy(), ranker.total([])
    value = ranker.average_precision(ranker.total(old.values()))
    steps = {}
    for term, replaced in replaces.items():
        left.subtract(replaced)
        entered = ranker.total([new[term]], entered) if term in new else entered
        fading = [(scored, weight * left[each] / whole[each]) for each, (scored, weight) in old.items() if left[each]]
        before, value = value, ranker.average_precision(ranker.total(fading, entered))
        steps[term] = value - before
    return steps
