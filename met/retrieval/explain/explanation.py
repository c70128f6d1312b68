"""The explanation of one system against a reference. Each part is computed when it is first asked for."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from met.analyses import Analyses, one_each
from met.collection.collection import Collection
from met.errors import MetError, examples, quote
from met.retrieval.evaluation import Evaluation, Settings, evaluate
from met.retrieval.explain import candidates, details
from met.retrieval.explain.edits import tried_edits
from met.retrieval.explain.judge import Judge, judges_of
from met.retrieval.explain.search import Search
from met.retrieval.explain.shares import term_shares
from met.retrieval.models import parse_model
from met.retrieval.rewriting import Rewriting
from met.tables import Row

Named = tuple[str, Analyses]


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
        rows = (details.word_rows(self._search, self._reference, topic) for topic in self.focus)
        return [{"topic": topic} | row for topic, part in zip(self.focus_ids, rows, strict=True) for row in part]

    def document_rows(self) -> list[Row]:
        rows = (details.document_rows(self._search, self._reference, self._judges[at], at) for at in self.focus)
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
