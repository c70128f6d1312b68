"""A collection in memory: counted documents, topics, judgments and a stop list."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.analyses import Lexicon
from met.collection.counts import Counts
from met.collection.judgments import Judgments
from met.collection.stop_list import StopList
from met.collection.vocabulary import Vocabulary
from met.digest import digest
from met.errors import MetError, examples
from met.formats.topics import FIELDS, field_names
from met.notes import note
from met.text import fold, strings, tokenise

NO_TOPICS = pl.DataFrame(schema=dict.fromkeys(("id", *FIELDS), pl.String))


@dataclass(frozen=True)
class Collection:
    name: str
    language: str | None
    scripts: tuple[str, ...]  # those of the term list; none stands for all
    counts: Counts
    read_documents: Callable[[], Iterable[pl.DataFrame]]  # reads the text again: frames with docno and text
    topics: pl.DataFrame  # id, title, desc, narr
    judgments: Judgments | None
    stop_list: StopList
    gold_words: pl.Series = field(default_factory=lambda: strings([]))  # mixed into the term list
    _noted: set[str] = field(default_factory=set, repr=False)  # the choices of fields that have had their note

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Words of every topic field count, so one term list serves any choice of fields."""
        topic_words = self.topic_words(self.topics, FIELDS)["word"]
        gold_words = fold(self.gold_words, self.language)
        return Vocabulary(self.counts, topic_words, self.stop_list.words, gold_words, self.scripts)

    @cached_property
    def lexicon(self) -> Lexicon:
        """The term list."""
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

    @property
    def docnos(self) -> pl.Series:
        return self.counts.documents["docno"]

    @property
    def judged(self) -> Judgments:
        if self.judgments is None:
            part = "topics" if self.topics.is_empty() else "qrels"
            raise MetError(f"{self.name} has no {part}: name the file {part}*, or give --{part}")
        return self.judgments

    @property
    def scored_topics(self) -> pl.DataFrame:
        """The rows of `topics` that are in the topic set."""
        return self.topics.filter(pl.col("id").is_in(self.judged.topics.implode()))

    @cached_property
    def digests(self) -> dict[str, str]:
        """Digests of content, for signatures: the same however the files were laid out, packed or encoded."""
        topics = self.topics.sort("id")
        return {
            "docs": self.counts.digest,
            "topics": digest(topics["id"], *(tokenise(topics[name], self.language) for name in FIELDS)),
            "qrels": digest(self.judged.qrels.select("topic", "docno", "grade").sort("topic", "docno")),
            "stop": digest(self.stop_list.words) if len(self.stop_list.words) else "none",
        }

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
        if " ".join(wanted) not in self._noted:
            self._noted.add(" ".join(wanted))
            self._note_futile_topics(wanted)
        return wanted

    def _note_futile_topics(self, fields: Sequence[str]) -> None:
        topics = self.scored_topics if self.judgments else self.topics
        is_empty = pl.all_horizontal(pl.col(*fields) == "")
        if len(empty := topics.filter(is_empty)["id"]):
            note(f"{len(empty):,} topics have no {' or '.join(sorted(fields))} and retrieve nothing: {examples(empty)}")
        topics = topics.filter(~is_empty)
        running = self.topic_words(topics, fields)
        ids = self.vocabulary.ids(running["word"])
        matched = running.filter((self.vocabulary.counts[ids] > 0) & ~self.vocabulary.is_stop[ids])["topic"].n_unique()
        if 2 * matched < topics.height:
            note(
                f"{topics.height - matched:,} of {topics.height:,} topics share no word with the documents, and "
                f"retrieve nothing without stemming. They begin with {examples(running['word'])}"
            )
