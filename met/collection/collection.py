"""A collection in memory: counted documents, topics, judgments, a stop list, and the term list that they give."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.digest import digest
from met.analyses import Lexicon
from met.collection.corpus import Corpus
from met.collection.counts import Counts
from met.collection.grains import Chunks, Grain
from met.collection.judgments import Judgments
from met.diagnostics import diagnose
from met.errors import MetError, printable
from met.io.columns import how_to_name
from met.io.ir.stop_words import read_stop_entries
from met.io.ir.topics import FIELDS, field_names
from met.io.ir.writing import without_spaces
from met.io.source import Source
from met.languages import in_scripts, language_name
from met.rules import DIGEST_LETTERS, Training
from met.text import WORD, strings, tokenise

NO_TOPICS = pl.DataFrame(schema=dict.fromkeys(("id", *FIELDS), pl.String))


@dataclass(frozen=True)
class StopList:
    name: str
    words: pl.Series  # sorted

    def __str__(self) -> str:
        return f"{self.name} ({len(self.words):,} words)" if len(self.words) else "none"


NO_STOP_LIST = StopList("none", strings([]))


def load_stop_list(given: Source | str | None, language: str | None) -> StopList:
    """`given` is a file, `iso`, `none` or None."""
    if isinstance(given, Source):
        return stop_list_of(printable(given.path.name), read_stop_entries(given), language)
    if given == "iso":
        return stop_list_of("Stopwords ISO", strings(iso_stop_words(language)), language)
    return NO_STOP_LIST


def iso_stop_words(language: str | None) -> list[str]:
    import stopwordsiso

    if language is None:
        raise MetError("the stop list iso needs the language: add --lang")
    if not stopwordsiso.has_lang(language):
        raise MetError(f"Stopwords ISO has no list for {language_name(language)}. Give a file, or none")
    return sorted(stopwordsiso.stopwords(language))


def stop_list_of(name: str, entries: pl.Series, language: str | None) -> StopList:
    """An entry of several words, such as `no-one`, equals no word of any text. It stops nothing, as in Terrier."""
    words = tokenise(entries, language)
    if len(compound := entries.filter(words.list.len() > 1)):
        diagnose("compound-stop-words", file=name, count=len(compound), examples=compound)
    return StopList(name, words.filter(words.list.len() == 1).list.first().unique().sort())


class Vocabulary:
    """A word's id is its position in `words`: first the counted words in order, then those that only topics hold."""

    def __init__(self, counts: Counts, topic_words: pl.Series, stop_words: pl.Series, scripts: Sequence[str]) -> None:
        self._counted = counts.words["word"]
        others = topic_words.rename("word").unique().sort()
        self._uncounted = others.filter(_positions(self._counted, others) < 0)
        self.words = pl.concat([self._counted, self._uncounted])
        self.counts = np.pad(counts.words["count"].to_numpy().astype(np.int64), (0, len(self._uncounted)))
        self.is_stop = self._mask(stop_words)
        counted = in_scripts(self._counted, scripts) if scripts else counts.words["digit_free"]
        is_wanted = pl.concat([counted, in_scripts(self._uncounted, scripts)]).to_numpy()
        self.is_analysable = is_wanted & ~self.is_stop  # whether retrieval uses the word's analysis
        self.is_in_topics = self._mask(topic_words)

    def ids(self, words: pl.Series) -> NDArray[np.int64]:
        """Each word's id, or -1."""
        counted, uncounted = _positions(self._counted, words), _positions(self._uncounted, words)
        return np.where(uncounted < 0, counted, uncounted + len(self._counted))

    @cached_property
    def term_list(self) -> NDArray[np.int64]:
        """The ids of the words that analysers see, in code point order, so that nothing marks a topic's word."""
        first_uncounted = len(self._counted)
        places = self._counted.search_sorted(self._uncounted).to_numpy().astype(np.int64)
        in_order = np.insert(np.arange(first_uncounted), places, np.arange(first_uncounted, len(self.words)))
        return np.asarray(in_order[self.is_analysable[in_order]])

    def _mask(self, words: pl.Series) -> NDArray[np.bool_]:
        mask, ids = np.zeros(len(self.words), dtype=bool), self.ids(words)
        mask[ids[ids >= 0]] = True
        return mask


def _positions(in_order: pl.Series, words: pl.Series) -> NDArray[np.int64]:
    if in_order.is_empty() or words.is_empty():
        return np.full(len(words), -1)
    at = in_order.search_sorted(words).clip(upper_bound=len(in_order) - 1)
    return np.where((in_order.gather(at) == words).to_numpy(), at.to_numpy().astype(np.int64), -1)


@dataclass(frozen=True)
class Collection:
    name: str
    language: str | None
    scripts: tuple[str, ...]  # those of the term list; none stands for all
    documents: tuple[Corpus, Counts] | None  # with the counts of their words. Runs can be scored without
    topics: pl.DataFrame  # id, title, desc, narr
    judgments: Judgments | None
    stop_list: StopList
    unspaced: str | None = None  # if the text has no spaces between words: why its words cannot be scored
    split: str | None = None  # the half that `topics` and `judgments` are cut down to
    set_aside: pl.DataFrame = field(
        default_factory=NO_TOPICS.clone
    )  # the other topics, which only add to the term list

    @property
    def corpus(self) -> Corpus:
        assert self.documents
        return self.documents[0]

    @property
    def counts(self) -> Counts:
        assert self.documents
        return self.documents[1]

    @property
    def has_term_list(self) -> bool:
        return self.documents is not None and not self.unspaced

    def narrowed(self, topic_ids: pl.Series) -> Collection:
        """With only these of its topics. The term list stays as it is."""
        is_kept, judged = pl.col("id").is_in(topic_ids.implode()), self.judged
        are_kept = judged.topics.is_in(topic_ids.implode())
        judged = replace(
            judged,
            topics=judged.topics.filter(are_kept),
            weights=None if judged.weights is None else judged.weights.filter(are_kept),
            qrels=judged.qrels.filter(pl.col("topic").is_in(topic_ids.implode())),
        )
        others = pl.concat([self.set_aside, self.topics.filter(~is_kept)], how="diagonal")
        return replace(self, topics=self.topics.filter(is_kept), judgments=judged, set_aside=others)

    def has_taught(self, trainings: Sequence[Training]) -> bool:
        """Whether rules were learnt from any of the topic set."""
        return any(not each.topics.isdisjoint(self.topic_digests) for each in trainings)

    @cached_property
    def topic_digests(self) -> set[str]:
        """Of each id in the topic set with its words. They are stored in files of rules, so they must never change."""
        topics = self.scored_topics
        words = tokenise(topics.select(pl.concat_str(FIELDS, separator=" ")).to_series(), self.language).list.join(" ")
        digests = (hashlib.sha256(text.encode()).digest() for text in topics["id"] + " " + words)
        return {base64.b32encode(each)[:DIGEST_LETTERS].decode().lower() for each in digests}

    @cached_property
    def chunks(self) -> Counts:
        """The counts of the raw text between white space."""
        return self.counts_by(Chunks())

    def counts_by(self, grain: Grain, *, afresh: bool = False) -> Counts:
        counts = self.corpus.counts(grain, afresh=afresh)
        if not counts.documents["docno"].equals(self.docnos):
            raise MetError(f"the documents of {self.name} changed while they were read. Run again")
        return counts

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Words of every topic and field count, so one term list serves either half and any choice of fields."""
        topic_words = pl.concat(self.topic_words(each, FIELDS)["word"] for each in (self.topics, self.set_aside))
        return Vocabulary(self.counts, topic_words, self.stop_list.words, self.scripts)

    @cached_property
    def lexicon(self) -> Lexicon:
        """The term list."""
        if self.unspaced:
            raise MetError(self.unspaced)
        ids = self.vocabulary.term_list
        return Lexicon(
            self.vocabulary.words.rechunk().gather(ids),
            self.vocabulary.counts[ids],
            self.language,
            postings=lambda positions: self.counts.postings(ids[positions]),
        )

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's number of words, without stop words."""
        stopped = self.counts.weighted_lengths(self.vocabulary.is_stop.astype(np.int32))
        return np.asarray(self.counts.documents["length"].to_numpy() - stopped)

    @cached_property
    def docnos(self) -> pl.Series:
        return self.counts.documents["docno"] if self.documents else self.judged.qrels["docno"].unique().sort()

    @property
    def judged(self) -> Judgments:
        if self.judgments is None:
            part = "topics" if self.topics.is_empty() else "qrels"
            problem = f"{self.name} has no {part}: name the file {part}*, or give --{part}"
            if part == "topics":
                problem += (
                    f". If a column of the judgments holds the queries, {how_to_name('qrels', 'query', ['NAME'])}"
                )
            raise MetError(problem)
        return self.judgments

    @property
    def scored_topics(self) -> pl.DataFrame:
        """The rows of `topics` that are in the topic set."""
        return self.topics.filter(pl.col("id").is_in(self.judged.topics.implode()))

    @cached_property
    def digests(self) -> dict[str, str]:
        """Digests of content, for signatures: the same however the files were laid out, packed or encoded."""
        topics, judged = self.topics.sort("id"), self.judged
        weights = {"weights": found} if (found := judged.weights_digest) else {}
        return {
            "docs": self.counts.digest,
            "topics": digest(topics["id"], *(tokenise(topics[name], self.language) for name in FIELDS)),
            "qrels": judged.digest,
            **weights,
            "stop": digest(self.stop_list.words) if len(self.stop_list.words) else "none",
        }

    def could_be_terms(self, words: pl.Series) -> pl.Series:
        """Whether a document could have put each lower-case word on the term list. Any other would stand out there."""
        is_stop = words.is_in(self.stop_list.words.implode())
        return words.str.contains(f"^{WORD}$") & in_scripts(words, self.scripts) & ~is_stop

    def for_trec(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows of this collection's ids, spelt alike in every file that met writes for other programs."""
        return without_spaces(rows) if self.has_spaced_ids else rows

    @cached_property
    def has_spaced_ids(self) -> bool:
        """Whether any id holds white space, which TREC's formats cannot."""
        ids = [self.docnos, self.topics["id"], *([self.judgments.qrels["docno"]] if self.judgments else [])]
        return any(each.str.contains(r"[ \t\r\n]").any() for each in ids)

    def topic_words(self, topics: pl.DataFrame, fields: Sequence[str]) -> pl.DataFrame:
        """A row per running word: `topic`, the position in `topics`, and `word`."""
        words = tokenise(topics.select(pl.concat_str(fields, separator=" ")).to_series(), self.language)
        return words.to_frame("word").with_row_index("topic").explode("word").drop_nulls()

    def fields(self, given: str | Sequence[str]) -> tuple[str, ...]:
        """The topic fields that the user asked for, in their usual order. Each must occur."""
        wanted = field_names(given)
        present = [name for name in FIELDS if (self.topics[name] != "").any()]
        if self.topics.height and (absent := sorted(set(wanted) - set(present))):
            raise MetError(f"no topic of {self.name} has a {absent[0]}. They have: {', '.join(present) or 'no text'}")
        return wanted

    def diagnose_topics(self, fields: Sequence[str]) -> None:
        """Point out topics that can find nothing."""
        topics = self.scored_topics if self.judgments else self.topics
        is_empty = pl.all_horizontal(pl.col(*fields) == "")
        if len(empty := topics.filter(is_empty)["id"]):
            diagnose("empty-topics", count=len(empty), fields=sorted(fields), examples=empty)
        if self.unspaced:
            return
        topics = topics.filter(~is_empty)
        running = self.topic_words(topics, fields)
        ids = self.vocabulary.ids(running["word"])
        matched = running.filter((self.vocabulary.counts[ids] > 0) & ~self.vocabulary.is_stop[ids])["topic"].n_unique()
        if 2 * matched < topics.height:
            diagnose("unmatched-topics", count=topics.height - matched, total=topics.height, examples=running["word"])
