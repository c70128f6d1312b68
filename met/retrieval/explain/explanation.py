"""The explanation of one system against a reference. Each part is computed when it is first asked for."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import filterfalse

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.diagnostics import about, pass_on
from met.errors import MetError, examples, quote
from met.options import Retrieval
from met.results import Evaluation, Explained, Row, SystemFacts
from met.retrieval.evaluation import evaluate
from met.retrieval.explain import causes, edits
from met.retrieval.explain.moves import effects_of
from met.retrieval.explain.search import Search, Topics, row_of
from met.retrieval.explain.shares import DROPPED, term_shares
from met.retrieval.explain.suffixes import LEAST_STEMS, LEAST_Z_TO_MERGE, LEAST_Z_TO_PART, by_suffix_pair
from met.retrieval.explain.words import Ids, Words
from met.retrieval.indexing import Indexing
from met.retrieval.measures import AP, is_undefined
from met.retrieval.models import NotNative, Values, parse_model
from met.retrieval.tuned_models import is_tuned, refuse_tuned
from met.text import strings

OF_ONE_TOPIC = ("words", "documents")
_MOVED_EACH_WAY = 2
_MOST_CAUSES = 100
_GAINS = (pl.col("topic_change") > 0) & (pl.col("ap_change") > 0)


class Explanation:
    """By the native engine. Each side is a system's name and its indexing of the collection."""

    def __init__(self, own: tuple[str, Indexing], reference: tuple[str, Indexing], options: Retrieval) -> None:
        self._sides, self._collection = (own, reference), own[1].collection
        measure = next((each for each in options.measures if not is_undefined(each, self._collection.judged)), AP)
        self._options = options.model_copy(
            update={"engine": "native", "models": (explained_model(options),), "measures": (measure,)}
        )
        topics = Topics(self._collection, self._options)
        self._fields, self._topics, self._depth = topics.fields, topics.rows, topics.depth
        self._searches = Search(own[1], topics), Search(reference[1], topics)
        self._focus: list[int] = []

    def focus_on(self, topic_ids: Sequence[str]) -> None:
        """Choose the topics to explain in detail, before asking for any part."""
        positions = {topic: at for at, topic in enumerate(self._topics["id"])}
        if unknown := [topic for topic in topic_ids if topic not in positions]:
            raise MetError(f"{quote(unknown[0])} is no judged topic. Their ids are like {examples(positions)}")
        self._focus = [positions[topic] for topic in dict.fromkeys(topic_ids)]

    def of_moved_topics(self) -> Explained | None:
        """Of the topics that gained most and lost most, if any moved."""
        rows = self._gain_rows()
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
            "topics": lambda: self._topic_rows(effects),
            "words": lambda: self._by_topic(lambda at: word_rows(*self._searches, at)),
            "documents": lambda: self._by_topic(lambda at: document_rows(*self._searches, at)),
            "terms": self._term_rows,
            "merges": lambda: tried(self._splits).select(edits.COLUMNS).to_dicts(),
            "merge-suffixes": lambda: by_suffix_pair(tried(self._splits_one_way), LEAST_Z_TO_PART).to_dicts(),
            "missed": lambda: tried(self._joins).filter(_GAINS).select(edits.COLUMNS).to_dicts(),
            "missed-suffixes": lambda: (
                by_suffix_pair(tried(self._all_joins), LEAST_Z_TO_MERGE).filter(_GAINS).to_dicts()
            ),
        }
        unwanted = () if self._focus else OF_ONE_TOPIC if self._has_several_terms else (*OF_ONE_TOPIC, "terms")
        names = names or [name for name in parts if name not in unwanted]
        effects = self._effects(names)
        tried = partial(edits.tried_edits, effects=effects, search=self._searches[0], chosen=self._chosen)
        return Explained(
            *self._evaluations,
            coverage=self._sides[0][1].reach(self._fields).get("coverage"),
            stop_list=str(self._collection.stop_list),
            depth=self._depth,
            focus=self._topics["id"].gather(self._focus).to_list(),
            reference_merges=self._reference_merges,
            has_several_terms=self._has_several_terms,
            is_a_sum=self._searches[0].is_a_sum,
            parts={name: parts[name]() for name in names},
        )

    @cached_property
    def _evaluations(self) -> tuple[Evaluation, Evaluation]:
        def evaluation(name: str, indexing: Indexing) -> Evaluation:
            with about(collection=self._collection.name, system=name, scoring="retrieval"):
                pass_on(SystemFacts(self._collection.name, name, **indexing.reach(self._fields)).idleness())
                return evaluate(indexing, name, self._options)[0]

        return evaluation(*self._sides[0]), evaluation(*self._sides[1])

    def _gain_rows(self) -> list[Row]:
        """Every judged topic, the greatest gain first."""
        own, other = self._evaluations
        queries = dict(self._topics.select("id", pl.concat_str(self._fields, separator=" ")).iter_rows())
        rows = [
            {"topic": topic, "query": queries.get(topic, ""), "baseline": old, "score": new, "gain": new - old}
            for topic, old, new in zip(self._collection.judged.topics, other.values, own.values, strict=True)
        ]
        return sorted(rows, key=lambda row: -row["gain"])

    def _topic_rows(self, effects: pl.DataFrame) -> list[Row]:
        """Those rows, with the causes of the losses."""
        search, ids = self._searches[0], self._topics["id"]
        effects = effects.filter(pl.col("topic").is_in(self._losing))
        found = causes.merges_to_blame(self._suspects, effects, search, self._gains)
        blamed: list[Row] = [{"topic": at, "cause": causes.OTHER} for at in self._losing] + found.to_dicts()
        settled = found.filter(pl.col("cause") != causes.OTHER)["topic"]
        if search.is_a_sum and (by_term := {*self._losing} & {*self._with_several_terms} - {*settled}):
            blamed += causes.terms_to_blame(self._shares(sorted(by_term))).to_dicts()
        last = {ids[row.pop("topic")]: row for row in blamed}
        return [row | dict.fromkeys(causes.COLUMNS) | last.get(row["topic"], {}) for row in self._gain_rows()]

    def _by_topic(self, rows_of: Callable[[int], list[Row]]) -> list[Row]:
        return [{"topic": self._topics["id"][at]} | row for at in self._focus for row in rows_of(at)]

    def _term_rows(self) -> list[Row]:
        """A row per topic and query term, the greatest share first."""
        if not self._searches[0].is_a_sum:
            return []
        shares = self._shares(self._chosen).sort("share", descending=True, maintain_order=True)
        return shares.with_columns(topic=self._topics["id"].gather(shares["topic"])).to_dicts()

    def _shares(self, topics: Sequence[int]) -> pl.DataFrame:
        search, shares = self._searches[0], term_shares(*self._searches, topics)
        spelt, terms = search.terms.to_list(), search.terms_of_clauses
        clauses = shares["clause"].to_list()
        return shares.select(
            "topic",
            "word",
            term=strings(
                "" if at == DROPPED else " ".join(spelt[t] for t in np.sort(row_of(terms, at)[0])) for at in clauses
            ),
            documents=np.append(np.diff(search.sums.scores.indptr), 0)[clauses],
            share="share",
        )

    def _effects(self, names: Sequence[str]) -> pl.DataFrame:
        """Of all the edits that these parts need. Causes alone need them only on the topics that lost."""
        search = self._searches[0]
        needs: dict[str, Callable[[], list[pl.DataFrame]]] = {
            "topics": lambda: [self._suspects],
            "merges": lambda: [self._splits],
            "merge-suffixes": lambda: [self._splits_one_way],
            "missed": lambda: [self._joins, edits.parted(self._joins, search)],
            "missed-suffixes": lambda: [self._all_joins, edits.parted(self._all_joins, search)],
        }
        if not (wanted := [name for name in names if name in needs]):
            return pl.DataFrame()
        topics = self._losing if wanted == ["topics"] else range(self._topics.height)
        moves = pl.concat(pairs for name in wanted for pairs in needs[name]())
        return effects_of(moves, search, np.array(self._evaluations[0].values), topics)

    @cached_property
    def _splits(self) -> pl.DataFrame:
        return edits.splits(self._searches[0], self._searches[1].words, self._chosen)

    @cached_property
    def _joins(self) -> pl.DataFrame:
        if self._reference_merges:
            return edits.lost_merges(self._searches[0], self._searches[1].words, self._chosen)
        return edits.lookalikes(self._searches[0], self._chosen)

    @cached_property
    def _splits_one_way(self) -> pl.DataFrame:
        return edits.one_way(self._splits, self._searches[0])

    @cached_property
    def _all_joins(self) -> pl.DataFrame:
        """One way, and whether or not the word is in a relevant document."""
        search, pairs = self._searches[0], self._joins
        if not self._reference_merges:
            pairs = edits.with_the_same_suffixes(pairs, search, self._chosen, LEAST_STEMS)
        return edits.one_way(pairs, search)

    @cached_property
    def _suspects(self) -> pl.DataFrame:
        """The edits that would undo a difference from the reference in a topic that lost."""
        kinds = [edits.splits, edits.lost_merges] if self._reference_merges else [edits.splits]
        return pl.concat(kind(self._searches[0], self._searches[1].words, self._losing) for kind in kinds)

    @cached_property
    def _gains(self) -> Values:
        own, other = self._evaluations
        return np.asarray(np.subtract(own.values, other.values))

    @cached_property
    def _losing(self) -> list[int]:
        """The chosen topics that lost; of the whole topic set, only the worst. Equal ones are in the table's order."""
        losing = sorted((at for at in self._chosen if self._gains[at] < 0), key=lambda at: -self._gains[at])
        return losing if self._focus else losing[-_MOST_CAUSES:]

    @property
    def _reference_merges(self) -> bool:
        return self._searches[1].words.are_merged

    @property
    def _has_several_terms(self) -> bool:
        return bool(self._with_several_terms)

    @cached_property
    def _with_several_terms(self) -> list[int]:
        """The chosen topics that have a word with several terms, of which none is its stem."""
        words = self._searches[0].query_words.filter(pl.col("topic").is_in(self._chosen))
        return words.filter(~pl.col("is_stem").any().over("word"))["topic"].unique().to_list()

    @property
    def _chosen(self) -> list[int]:
        return self._focus or list(range(self._topics.height))


def explained_model(options: Retrieval) -> str:
    """The first of the models that the native engine has, and that is not tuned."""
    for model in filterfalse(is_tuned, options.models):
        with suppress(NotNative):
            return str(parse_model(model))
    refuse_tuned(options.models, "an explanation")
    raise MetError(
        f"explanations come from the native engine, which lacks {examples(options.models)}. "
        "Add a --model that it has, such as InL2"
    )


def word_rows(search: Search, reference: Search, topic: int) -> list[Row]:
    """A row per query word and term, with the words merged under that term."""
    words, theirs = search.words, reference.query_words.filter(topic=topic)
    theirs = theirs.with_columns(key=reference.words.keys.gather(theirs["word"]))
    counts, searched, rows = words.counts, search.searched(topic), []
    for word, term in search.query_words.filter(topic=topic).select("word", "term").rows():
        merged = np.setdiff1d(row_of(search.members, term)[0], [word])
        merged = merged[counts[merged] > 0]
        rows.append(
            {
                "word": words.spellings[word],
                "count": int(counts[word]),
                "against_terms": " ".join(reference.terms.gather(theirs.filter(key=words.keys[word])["term"])),
                "term": search.terms[term],
                "documents": int(search.documents[term]),
                "searched": term in searched,
                "merged_count": len(merged),
                "merged": _counted(words, merged, counts[merged]),
            }
        )
    return rows


def document_rows(search: Search, reference: Search, topic: int) -> list[Row]:
    """A row per relevant document whose rank changed, by the change in its reciprocal rank."""
    ranker, before, after = search.topics.rankers[topic], reference.ranks(topic), search.ranks(topic)
    ranked = np.flatnonzero(np.minimum(before, after) <= ranker.depth)
    before, after = before[ranked], after[ranked]
    gained, lost = _matching_only(search, reference, topic), _matching_only(reference, search, topic)
    in_gained, in_lost = (
        side.words.postings(words, side.indexing.counts)[:, ranked].tocsc()
        for side, words in ((search, gained), (reference, lost))
    )
    is_relevant = np.isin(ranked, ranker.relevant)
    moved = np.flatnonzero(is_relevant & (before != after))
    rows = []
    for at in moved[np.argsort(1 / before[moved] - 1 / after[moved], kind="stable")]:
        rose = after[at] < before[at]
        passed = (before < before[at]) & (after > after[at]) if rose else (before >= before[at]) & (after < after[at])
        side, theirs, words = (reference, in_lost, lost) if rose else (search, in_gained, gained)
        in_rivals = (theirs[:, np.flatnonzero(passed & ~is_relevant)] > 0).sum(axis=1)
        rows.append(
            {
                "docno": search.indexing.collection.docnos[int(ranked[at])],
                "move": "rose" if rose else "fell",
                "baseline_rank": int(before[at]) if before[at] <= ranker.depth else None,
                "rank": int(after[at]) if after[at] <= ranker.depth else None,
                "gained": _counted(search.words, gained, in_gained[:, [at]].sum(axis=1)),
                "lost": _counted(reference.words, lost, in_lost[:, [at]].sum(axis=1)),
                "rivals": _counted(side.words, words, in_rivals),
            }
        )
    return rows


def _matching_only(search: Search, other: Search, topic: int) -> Ids:
    """The words that match the topic in one search, and not in the other."""
    own, theirs = (np.unique(each.members[sorted(each.searched(topic))].indices) for each in (search, other))
    return np.asarray(own[~search.words.keys.gather(own).is_in(other.words.keys.gather(theirs).implode()).to_numpy()])


def _counted(words: Words, ids: Ids, counts: NDArray[np.integer]) -> dict[str, int]:
    """The words that occur, commonest first, each with its count."""
    order = np.argsort(-counts.astype(np.int64), kind="stable")[: np.count_nonzero(counts)]
    found: Counter[str] = Counter()  # a word in context may have several analyses
    for word, count in zip(words.spellings.gather(ids[order]), counts[order].tolist(), strict=True):
        found[word] += count
    return dict(found)
