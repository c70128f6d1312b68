"""Loading a collection from files, frames or a dataset, in any mixture."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, TypeAlias

import polars as pl

from met._util.progress import note
from met.collection.collection import NO_TOPICS, Collection, load_stop_list, stop_list_of
from met.collection.counts import Counts, counts_of_files
from met.collection.frames import Documents, Records, qrels_of, topics_of
from met.collection.judgments import as_judged, fit_judgments
from met.collection.parts import Parts, find_parts, is_named_stop_list
from met.collection.providers import Dataset, PyTerrierDataset, dataset_of
from met.errors import MetError, examples, quote
from met.io.archives import files_under
from met.io.ir.documents import batches
from met.io.ir.qrels import read_qrels
from met.io.ir.topics import read_topics
from met.io.source import ColumnChoices, Encodings, PathName, Source, columns_by_role
from met.languages import NAMES, writing_of
from met.text import strings, tokenise

# Documents, topics or judgments: a path, a frame, or an iterable of dicts.
PartLike: TypeAlias = "PathName | Records"
# A path, `iso`, `none`, or the words themselves.
StopWordsLike: TypeAlias = PathName | Iterable[str]
# A folder, a TOML file, `irds:NAME`, a dataset, or (docs, topics, qrels).
CollectionLike: TypeAlias = "PathName | Collection | PyTerrierDataset | tuple[PartLike, PartLike, PartLike]"

_IN_A_TUPLE = ("docs", "topics", "qrels")
_UNNAMED = "collection"
_GIVEN_LIST = "the given list"


@dataclass(frozen=True)
class _Held:
    """The parts that come from no file."""

    docs: Documents | None = None
    topics: pl.DataFrame | None = None
    qrels: pl.DataFrame | None = None
    stopwords: pl.Series | None = None


def load_collection(
    collection: "CollectionLike | None",
    *,
    docs: "PartLike | None" = None,
    topics: "PartLike | None" = None,
    qrels: "PartLike | None" = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
) -> Collection:
    """The other arguments name or override the collection's parts."""
    options = {"docs": docs, "topics": topics, "qrels": qrels, "stopwords": stopwords}
    given: dict[str, Any] = {part: value for part, value in options.items() if value is not None}
    if isinstance(collection, Collection):
        changed = [
            *given,
            *(name for name, value in {"lang": lang, "scripts": scripts, "column": column}.items() if value),
        ]
        if changed:
            raise MetError(f"{collection.name} is loaded already, so its {changed[0]} cannot change")
        return collection
    place, dataset = None, dataset_of(collection)
    if isinstance(collection, tuple) and len(collection) == len(_IN_A_TUPLE):
        given = {part: value for part, value in zip(_IN_A_TUPLE, collection, strict=True) if value is not None} | given
    elif dataset is None and isinstance(collection, str | PathLike):
        place = collection
    elif dataset is None and collection is not None:
        raise MetError(
            "a collection is a folder, a TOML file, irds:NAME, a PyTerrier dataset or a tuple (docs, topics, qrels), "
            f"not this {type(collection).__name__}"
        )

    paths = {part: value for part, value in given.items() if isinstance(value, str | PathLike)}
    held = _held({part: value for part, value in given.items() if part not in paths}, dataset, paths)
    for part in {key.partition(".")[0] for key in columns_by_role(column)} & set(_IN_A_TUPLE):
        if getattr(held, part) is not None:
            raise MetError(f"--column is for files. Rename the columns of the {part} instead")
    # A held part is named too, so that the folder is not searched for it.
    labels = {part: f"the {part} frame" for part, value in vars(held).items() if value is not None}
    parts = find_parts(
        place,
        **labels,
        **paths,
        lang=lang or (dataset.language if dataset else None),
        scripts=scripts,
        column=column,
        encoding=encoding,
    )
    if dataset or (place is None and held.docs):
        parts = replace(parts, name=dataset.name if dataset else _UNNAMED)
    return _load(parts, held, dataset.name if dataset and "qrels" not in given else parts.qrels)


def load_parts(parts: Parts) -> Collection:
    return _load(parts, _Held(), parts.qrels)


def load_stop_words(given: StopWordsLike | None, language: str | None, encoding: Encodings = None) -> pl.Series:
    """The words of a stop list that belongs to no collection."""
    if not isinstance(given, str | PathLike):
        return stop_list_of(_GIVEN_LIST, _stop_entries([] if given is None else given), language).words
    source = str(given).lower() if is_named_stop_list(given) else Source.of(given, "stopwords", encoding)
    return load_stop_list(source, language).words


def _held(given: dict[str, Any], dataset: Dataset | None, paths: Iterable[str]) -> _Held:
    readers: dict[str, Callable[[Any, str], Any]] = {
        "topics": topics_of, "qrels": qrels_of, "stopwords": _stop_entries, "docs": Documents.held,
    }  # fmt: skip
    held = {part: read(given[part], f"the {part} frame") for part, read in readers.items() if part in given}
    if dataset:
        held |= {part: getattr(dataset, part)() for part in _IN_A_TUPLE if part not in (*given, *paths)}
    return _Held(**held)


def _stop_entries(words: Any, _name: str = "") -> pl.Series:
    entries = list(words) if isinstance(words, Iterable) and not hasattr(words, "columns") else [words]
    for entry in entries:
        if not isinstance(entry, str):
            raise MetError(f"stopwords takes a path, iso, none or a list of strings, but was given {quote(entry)}")
    return strings(entries)


def _load(parts: Parts, held: _Held, qrels_name: object) -> Collection:
    """The small parts are read first, so that a fault in them shows before the long count."""
    topic_file = read_topics(parts.topics) if parts.topics and held.topics is None else None
    topics = topic_file.topics if topic_file else NO_TOPICS if held.topics is None else held.topics
    qrels = None
    if topics.height:
        qrels = read_qrels(parts.qrels) if parts.qrels and held.qrels is None else held.qrels
    declared = parts.language or (topic_file.language if topic_file else None)
    counts = held.docs.counts(declared) if held.docs else counts_of_files(parts.docs, declared)
    language = declared or counts.writing.language
    _check_text(parts.name, counts, topics, language)
    if qrels is not None:
        topics, qrels = as_judged(topics, qrels, counts, topic_file, qrels_name)

    def read_documents() -> Iterator[pl.DataFrame]:
        return (batch.documents([]) for batch in batches(files_under(parts.docs.path), parts.docs))

    return Collection(
        parts.name,
        language,
        parts.scripts,
        counts,
        held.docs.read if held.docs else read_documents,
        topics,
        None if qrels is None else fit_judgments(qrels, topics["id"], counts.documents["docno"], qrels_name),
        load_stop_list(parts.stopwords, language)
        if held.stopwords is None
        else stop_list_of(_GIVEN_LIST, held.stopwords, language),
    )


def _check_text(name: str, counts: Counts, topics: pl.DataFrame, language: str | None) -> None:
    """Refuse text whose words met would get wrong, and point out documents that have none."""
    titles = tokenise(topics["title"]).explode().drop_nulls().rename("word").value_counts()
    of_topics = writing_of(titles["word"], titles["count"], unspaced_from=0.5)  # one long name weighs much here
    for part, writing in (("documents", counts.writing), ("topics", of_topics)):
        if writing.phrase:
            raise MetError(
                f"the {part} of {name} have no spaces between words, as in {quote(writing.phrase)}, so whole phrases "
                "would be scored. This script needs a segmenter: put spaces between the words first"
            )
    is_declared = language is not None and (language in NAMES or len(language) <= 3)  # a longer name may be a typo
    if not is_declared and (word := counts.writing.turkish_word):
        raise MetError(
            f"{name} tells dotted from dotless i, as in {quote(word)}, so its lower case depends on its "
            "language. Declare it: --lang tr, or lang in collection.toml"
        )
    if len(empty := counts.documents.filter(length=0)["docno"]):
        note(f"{len(empty):,} of {counts.documents.height:,} documents are empty: {examples(empty)}")
