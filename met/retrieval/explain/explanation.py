"""The explanation of one system against a reference. Each part is computed when it is first asked for.

The system's terms enter the query one at a time, while the reference's terms for the same words fade out in proportion.
Each term is credited with the change in AP at its step, averaged over the query's order and its reverse. The path leads
from the reference's AP to the system's, so the shares add up to the gain.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.progress import progress
from met.analyses import Analyses, one_each
from met.collection.collection import Collection
from met.errors import MetError, examples, quote
from met.report.tables import Row
from met.retrieval.evaluation import Evaluation, Settings, evaluate
from met.retrieval.explain import edits as candidates
from met.retrieval.explain.edits import tried_edits
from met.retrieval.explain.search import Judge, Positions, Search, judges_of, row_of
from met.retrieval.models import parse_model
from met.retrieval.rewriting import Rewriting
from met.retrieval.run import DEPTH

Named = tuple[str, Analyses]

_WORDS_LISTED = 6


class Explanation:
    """Always of AP, by the native engine, under the first model of the settings. The default reference is `none`."""

    def __init__(self, collection: Collection, system: Named, against: Named | None, settings: Settings) -> None:
        self.collection = collection
        self._settings = Settings.of(settings.models[:1], fields=settings.fields, sizes_index=False)
        self._fields = collection.fields(settings.fields)
        self._system = system
        self._against = against or ("none", one_each(collection.lexicon, collection.lexicon.words).clear())
        self._topics = collection.scored_topics
        self.focus: list[int] = []  # the topics to explain in detail

    def focus_on(self, topic_ids: Sequence[str]) -> None:
        """Call it before reading any part but `topic_rows`."""
        positions = {topic: at for at, topic in enumerate(self._topics["id"])}
        if unknown := [topic for topic in topic_ids if topic not in positions]:
            raise MetError(f"{quote(unknown[0])} is no judged topic. Their ids are like {examples(positions)}")
        self.focus = [positions[topic] for topic in dict.fromkeys(topic_ids)]

    @cached_property
    def evaluations(self) -> tuple[Evaluation, Evaluation]:
        """The system's and the reference's."""
        ((own,), (other,)) = (
            evaluate(self.collection, *each, self._settings) for each in (self._system, self._against)
        )
        return own, other

    @cached_property
    def topic_rows(self) -> list[Row]:
        """Every judged topic, the greatest gain first."""
        own, other = self.evaluations
        queries = dict(self._topics.select("id", pl.concat_str(self._fields, separator=" ")).iter_rows())
        rows = [
            {"topic": topic, "query": queries.get(topic, ""), "baseline": old, "score": new, "gain": new - old}
            for topic, old, new in zip(own.topics, other.values, own.values, strict=True)
        ]
        return sorted(rows, key=lambda row: -row["gain"])

    @property
    def focus_ids(self) -> list[str]:
        return self._topics["id"].gather(self.focus).to_list()

    @property
    def has_other_reference(self) -> bool:
        """Whether the reference changes any word, so that it has merges of its own."""
        return bool(self._reference.rewriting.is_changed.any())

    @cached_property
    def has_several_terms(self) -> bool:
        words = self._search.query_words.filter(pl.col("topic").is_in(self._chosen))
        return bool(words.select("topic", "word").is_duplicated().any())

    @cached_property
    def merges(self) -> pl.DataFrame:
        return self._tried(candidates.splits(self._search, self._reference.rewriting, self._chosen))

    @cached_property
    def missed(self) -> pl.DataFrame:
        if self.has_other_reference:
            return self._tried(candidates.lost_merges(self._search, self._reference.rewriting, self._chosen))
        return self._tried(candidates.lookalikes(self._search, self._judges, self._chosen))

    @cached_property
    def shares(self) -> pl.DataFrame:
        """A row per topic and query term, the greatest share first."""
        search = self._search
        shares = term_shares(search, self._reference, self._judges, self._chosen)
        words = search.query_words.with_columns(word=search.spelt(search.query_words["word"]))
        words = words.group_by("topic", "term").agg(pl.col("word").unique(maintain_order=True).str.join(" "))
        shares = shares.join(words, on=["topic", "term"], maintain_order="left")
        return shares.select(
            topic=self._topics["id"].gather(shares["topic"]),
            word="word",
            term=search.terms.gather(shares["term"]),
            documents=np.diff(search.counts.indptr)[shares["term"].to_numpy()],
            share="share",
        ).sort("share", descending=True, maintain_order=True)

    def word_rows(self) -> list[Row]:
        rows = (word_rows(self._search, self._reference, topic) for topic in self.focus)
        return [{"topic": topic} | row for topic, part in zip(self.focus_ids, rows, strict=True) for row in part]

    def document_rows(self) -> list[Row]:
        rows = (document_rows(self._search, self._reference, self._judges[at], at) for at in self.focus)
        return [{"topic": topic} | row for topic, part in zip(self.focus_ids, rows, strict=True) for row in part]

    @property
    def _chosen(self) -> list[int]:
        return self.focus or list(range(self._topics.height))

    @cached_property
    def _search(self) -> Search:
        return self._search_with(self._system[1])

    @cached_property
    def _reference(self) -> Search:
        return self._search_with(self._against[1])

    @cached_property
    def _judges(self) -> list[Judge]:
        return judges_of(self.collection, self._topics, self._fields)

    def _search_with(self, analyses: Analyses) -> Search:
        model = parse_model(self._settings.models[0])
        return Search(Rewriting(self.collection, analyses), self._topics, self._fields, model)

    def _tried(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return tried_edits(pairs, self._search, self._judges, self._chosen)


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
                "merged": _listed(search, merged, counts[merged]),
                "all_merged": _listed(search, merged, counts[merged], len(merged)),
            }
        )
    return rows


def document_rows(search: Search, reference: Search, judge: Judge, topic: int) -> list[Row]:
    """A row per relevant document whose rank changed, by the change in its reciprocal rank."""
    before, after = _ranks(reference, judge, topic), _ranks(search, judge, topic)
    ranked = np.flatnonzero(np.minimum(before, after) <= DEPTH)
    before, after = before[ranked], after[ranked]
    matched_before, matched_after = _matching_words(reference, topic), _matching_words(search, topic)
    gained, lost = np.setdiff1d(matched_after, matched_before), np.setdiff1d(matched_before, matched_after)
    in_gained, in_lost = (search.collection.counts.postings(words)[:, ranked].tocsc() for words in (gained, lost))
    is_relevant = np.isin(ranked, judge.relevant)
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
                "baseline_rank": int(before[at]) if before[at] <= DEPTH else None,
                "rank": int(after[at]) if after[at] <= DEPTH else None,
                "gained": _listed(search, gained, in_gained[:, [at]].sum(axis=1)),
                "lost": _listed(search, lost, in_lost[:, [at]].sum(axis=1)),
                "rivals": _listed(search, words, in_rivals),
            }
        )
    return rows


def _ranks(search: Search, judge: Judge, topic: int) -> Positions:
    """Every document's rank; DEPTH + 1 if it is not retrieved."""
    scores = judge.total(search.weighted(topic).values())
    (ranking,) = judge.rankings(scores[None], np.arange(len(scores)))
    ranks = np.full(len(scores), DEPTH + 1)
    ranks[ranking] = np.arange(1, len(ranking) + 1)
    return ranks


def _matching_words(search: Search, topic: int) -> NDArray[np.integer]:
    return np.unique(search.members[list(search.weighted(topic))].indices)


def _listed(search: Search, words: NDArray[np.integer], counts: NDArray[np.integer], most: int = _WORDS_LISTED) -> str:
    """The words that occur, commonest first, each with its count."""
    order = np.argsort(-counts.astype(np.int64), kind="stable")[: np.count_nonzero(counts)]
    shown = zip(search.spelt(words[order[:most]].astype(np.intp)), counts[order[:most]], strict=True)
    more = f" and {len(order) - most:,} more" if len(order) > most else ""
    return ", ".join(f"{word} ({count})" for word, count in shown) + more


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
