"""Loading a collection from files, frames or a dataset, in any mixture."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from met._util.digest import Recipe, digest
from met.collection.collection import NO_STOP_LIST, NO_TOPICS, Collection, load_stop_list, stop_list_of
from met.collection.corpus import Corpus
from met.collection.counts import Counts
from met.collection.frames import Documents, Records, qrels_of, topics_of, weights_of
from met.collection.grains import Words
from met.collection.judgments import as_judged, fit_judgments, matched_by_number
from met.collection.parts import find_sources, is_named_stop_list, no_documents
from met.collection.providers import PyTerrierDataset, provided_by
from met.collection.queries import topics_from, weighted, with_topic_ids
from met.diagnostics import Diagnostic, collecting, diagnose, pass_on
from met.errors import MetError, quote
from met.io.archives import files_under
from met.io.ir.grades import graded
from met.io.ir.qrels import joined_shards, read_qrels
from met.io.ir.topics import FIELDS, TopicFile, declared_language, read_topic_shards
from met.io.ir.weights import Askings, read_weights
from met.io.source import Encodings, PathName, Source
from met.languages import NAMES, language_code, language_named_by, writing_of
from met.options import Parts, several
from met.text import strings, tokenise

# Documents, topics or judgments: a path, a frame, or an iterable of dicts.
type PartLike = PathName | Records
# A path, `iso`, `none`, or the words themselves.
type StopWordsLike = PathName | Iterable[str]
# A folder, a TOML file, `irds:NAME`, a dataset, or (docs, topics, qrels).
type CollectionLike = PathName | PyTerrierDataset | tuple[PartLike, PartLike, PartLike]

_IN_A_TUPLE = ("docs", "topics", "qrels")
_PARTS = (*_IN_A_TUPLE, "stopwords", "weights")
_UNNAMED = "collection"
_GIVEN_LIST = "the given list"


@dataclass(frozen=True)
class _Held:
    """The parts that come from no file."""

    docs: Documents | None = None
    topics: pl.DataFrame | None = None
    qrels: pl.DataFrame | None = None
    stopwords: pl.Series | None = None
    weights: Askings | None = None


class Found:
    """A collection whose parts have been found, and not yet read."""

    def __init__(self, collection: CollectionLike | None, parts: Parts, fields: Sequence[str] = ()) -> None:
        """If `fields` names any, they are all that is read of the documents."""
        given = {part: value for part in _PARTS if (value := getattr(parts, part)) is not None}
        self._given, self._fields = (collection, parts, fields), fields
        place, self._provided = None, provided_by(collection)
        if isinstance(collection, tuple) and len(collection) == len(_IN_A_TUPLE):
            given = {
                part: value for part, value in zip(_IN_A_TUPLE, collection, strict=True) if value is not None
            } | given
        elif self._provided is None and isinstance(collection, str | PathLike):
            place = collection
        elif self._provided is None and collection is not None:
            raise MetError(
                "a collection is a folder, a TOML file, irds:NAME, a PyTerrier dataset or a tuple (docs, topics, "
                "qrels), "
                f"not this {type(collection).__name__}"
            )
        paths = {part: value for part, value in given.items() if isinstance(value, str | PathLike)}
        self._records = {part: value for part, value in given.items() if part not in paths}
        self._fetched = [part for part in _IN_A_TUPLE if self._provided and part not in given]
        for part in {key.partition(".")[0] for key in parts.column or ()} & {*self._records, *self._fetched}:
            raise MetError(f"--column is for files. Rename the columns of the {part} instead")
        # A held part is named too, so that the folder is not searched for it.
        labels = {part: f"the {part} frame" for part in (*self._records, *self._fetched)}
        self._sources = find_sources(place, parts.model_copy(update=paths | labels))
        self._in_files = [part for part in _PARTS if part not in ("docs", *labels)]
        is_held = place is None and "docs" in self._records
        self.name = self._provided.name if self._provided else _UNNAMED if is_held else self._sources.name
        provided = self._provided and self._provided.language
        self.language = self._sources.language or (language_code(provided) if provided else None)

    def __reduce__(self) -> tuple[object, ...]:
        """A library's dataset is looked up again. An iterator is spent, and what it gave is kept."""
        if self._provided:
            return Found, self._given
        return object.__new__, (Found,), vars(self) | {"_held": self._held, "_records": {}, "_given": None}

    def declare(self, key: str) -> None:
        """Take the language that a campaign's key begins with, or else that of the topics, unless it has one."""
        self.language = self._sources.language or language_named_by(key) or self.language
        topics = self._sources.topics
        if self.language is None and topics and "topics" in self._in_files and topics[0].path.is_file():
            with suppress(MetError):  # loading will say so
                self.language = declared_language(topics[0].data())

    @property
    def has_documents(self) -> bool:
        return self._sources.docs is not None

    @property
    def has_qrels(self) -> bool:
        return bool(self._sources.qrels)

    @property
    def files(self) -> list[Path]:
        """All but the documents."""
        sources = (each for part in self._in_files for each in several(getattr(self._sources, part)))
        return [each.path for each in sources if isinstance(each, Source)]

    def state(self) -> str:
        """Changes whenever a part or a setting does. Documents count as changed when a file's size or times do."""
        try:
            with collecting():
                held = self._held[0]
            docs = self._sources.docs
            documents = held.docs.key() if held.docs else docs and repr(files_under(docs.path))
        except MetError as error:  # loading will say so
            return digest(str(error))
        content = digest(documents, held.topics, held.qrels, held.stopwords, held.weights and held.weights.rows)
        settings = [repr(self._sources), self.language, self._fields, content]
        if (state := Recipe(settings, self.files, ["stopwordsiso"]).fingerprint()) is None:
            raise MetError("topics, qrels, weights and stop lists must be plain files, as a campaign reads them again")
        return state

    def load(self, name: str | None = None, *, needs_documents: bool = True, split: str | None = None) -> Collection:
        """The small parts are read first, so that a fault in them shows before the long count."""
        split = split or self._sources.split
        (held, diagnostics), sources, name = self._held, self._sources, name or self.name
        if sources.docs is None and needs_documents:
            raise no_documents(name)
        pass_on(diagnostics)
        has_topic_file = sources.topics and "topics" in self._in_files
        topic_file = read_topic_shards(sources.topics, self.language) if has_topic_file else None
        declared = self.language or (topic_file.language if topic_file else None)
        topics, qrels = self._topics_and_qrels(topic_file, declared)
        askings = read_weights(sources.weights) if sources.weights and "weights" in self._in_files else held.weights
        qrels_name = self._qrels_name
        if sources.docs is None:
            assert qrels is not None
            if topics.is_empty() or (topic_file and topic_file.is_smart):  # only documents show how those are numbered
                topics = qrels.select(id="topic", **dict.fromkeys(FIELDS, pl.lit(""))).unique(maintain_order=True)
            judged = fit_judgments(qrels, topics["id"], qrels["docno"].unique().sort(), qrels_name)
            return self._as_scored(
                Collection(name, declared, (), None, topics, judged, NO_STOP_LIST), qrels, askings, split
            )

        corpus = held.docs.corpus() if held.docs else Corpus.of_files(sources.docs, self._fields)
        counts = corpus.counts(Words(declared))
        language = declared or counts.writing.language
        _check_text(name, counts, language)
        if qrels is not None:
            topics, qrels = as_judged(topics, qrels, counts, topic_file, qrels_name)
        whole = Collection(
            name,
            language,
            sources.scripts,
            (corpus, counts),
            topics,
            None if qrels is None else fit_judgments(qrels, topics["id"], counts.documents["docno"], qrels_name),
            load_stop_list(sources.stopwords, language)
            if held.stopwords is None
            else stop_list_of(_GIVEN_LIST, held.stopwords, language),
            _unspaced(name, counts, topics),
        )
        return self._as_scored(whole, qrels, askings, split)

    @property
    def _qrels_name(self) -> object:
        if self._provided and "qrels" in self._fetched:
            return self._provided.name
        shards = self._sources.qrels
        return shards[0].path.parent if shards[1:] else shards[0] if shards else None

    def _topics_and_qrels(
        self, topic_file: TopicFile | None, language: str | None
    ) -> tuple[pl.DataFrame, pl.DataFrame | None]:
        """With the same ids for topics. Documents without topics have no use for judgments."""
        held, sources, file = self._held[0], self._sources, self._qrels_name
        topics = topic_file.topics if topic_file else NO_TOPICS if held.topics is None else held.topics
        rows = held.qrels
        if sources.qrels and "qrels" in self._in_files:
            shards = [read_qrels(shard, are_clicks=bool(sources.grading.clicks)) for shard in sources.qrels]
            rows = joined_shards(shards, file)
        if rows is None:
            return topics, None
        if topics.is_empty():
            topics, rows = topics_from(rows, language, file)
        else:
            rows = with_topic_ids(rows, topics, language, file)
        if not sources.is_judged or (topics.is_empty() and sources.docs):
            return topics, None
        qrels = graded(rows, sources.grading, file)
        if not (topic_file and topic_file.is_smart):  # those have their own rule
            topics = topics.with_columns(matched_by_number(topics["id"], qrels["topic"]))
        return topics, qrels

    def _as_scored(
        self, whole: Collection, qrels: pl.DataFrame | None, askings: Askings | None, split: str | None
    ) -> Collection:
        """Weighted and halved. The halves are those of all the judgments, whichever topics are given or asked."""
        if askings and whole.judgments:
            whole = weighted(whole, askings)
        if split is None:
            return whole
        if qrels is None:
            raise MetError(f"--split halves the judged topics, and {whole.name} has none")
        from met.collection.splits import half_of

        half = replace(whole.narrowed(half_of(qrels, split)), split=split)
        if not (half.judged.qrels["grade"] > 0).any():
            raise MetError(f"the {split} half of {whole.name} has no topic with a relevant document. Leave out --split")
        return half

    @cached_property
    def _held(self) -> tuple[_Held, list[Diagnostic]]:
        """Taken once, as an iterator can be."""
        readers: dict[str, Callable[[Any, str], Any]] = {
            "topics": topics_of, "stopwords": _stop_entries, "weights": weights_of,
            "qrels": partial(qrels_of, are_clicks=bool(self._sources.grading.clicks)),
            "docs": partial(Documents.held, fields=self._fields),
        }  # fmt: skip
        with collecting() as diagnostics:
            held = {
                part: read(self._records[part], f"the {part} frame")
                for part, read in readers.items()
                if part in self._records
            }
            for part in self._fetched:
                held[part] = getattr(self._provided, part)(*[self._fields] if part == "docs" else [])
            return _Held(**held), diagnostics


def load_collection(collection: CollectionLike | None, parts: Parts | None = None) -> Collection:
    return Found(collection, parts or Parts()).load()


def load_stop_words(given: StopWordsLike | None, language: str | None, encoding: Encodings = None) -> pl.Series:
    """The words of a stop list that belongs to no collection."""
    if not isinstance(given, str | PathLike):
        return stop_list_of(_GIVEN_LIST, _stop_entries([] if given is None else given), language).words
    source = str(given).lower() if is_named_stop_list(given) else Source.of(given, "stopwords", encoding)
    return load_stop_list(source, language).words


def _stop_entries(words: Any, _name: str = "") -> pl.Series:
    entries = list(words) if isinstance(words, Iterable) and not hasattr(words, "columns") else [words]
    for entry in entries:
        if not isinstance(entry, str):
            raise MetError(f"stopwords takes a path, iso, none or a list of strings, but was given {quote(entry)}")
    return strings(entries)


def _unspaced(name: str, counts: Counts, topics: pl.DataFrame) -> str | None:
    titles = tokenise(topics["title"]).explode().drop_nulls().rename("word").value_counts()
    of_topics = writing_of(titles["word"], titles["count"], unspaced_from=0.5)  # one long name weighs much here
    for part, writing in (("documents", counts.writing), ("topics", of_topics)):
        if writing.phrase:
            return (
                f"the {part} of {name} have no spaces between words, as in {quote(writing.phrase)}, so whole phrases "
                "would be scored. This script needs a segmenter. Put spaces between the words first; or score only "
                "systems that segment, against one that does, such as --against 'lucene:icu | lowercase'"
            )
    return None


def _check_text(name: str, counts: Counts, language: str | None) -> None:
    """Refuse text whose words met would get wrong, and point out documents that have none."""
    is_declared = language is not None and (language in NAMES or len(language) <= 3)  # a longer name may be a typo
    if not is_declared and (word := counts.writing.turkish_word):
        raise MetError(
            f"{name} tells dotted from dotless i, as in {quote(word)}, so its lower case depends on its "
            "language. Declare it: --lang tr, or lang in collection.toml"
        )
    if len(empty := counts.documents.filter(length=0)["docno"]):
        diagnose("empty-documents", count=len(empty), total=counts.documents.height, examples=empty)
