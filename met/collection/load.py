"""Loading a collection from its files."""

from collections.abc import Iterator

import polars as pl

from met.collection.collection import NO_TOPICS, Collection
from met.collection.counts import counts_of_files
from met.collection.judgments import fit_judgments, follow_smart_conventions
from met.collection.parts import Parts, find_parts
from met.collection.stop_list import load_stop_list
from met.formats.archives import files_under
from met.formats.documents.stream import batches
from met.formats.qrels import checked_qrels, read_qrels
from met.formats.source import Encodings, PathName
from met.formats.topics import read_topics
from met.languages import OF_SCRIPT, language_named_by


def load_collection(
    collection: PathName | Collection | None,
    *,
    docs: PathName | None = None,
    topics: PathName | None = None,
    qrels: PathName | None = None,
    stopwords: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
) -> Collection:
    """A folder or a TOML file; the other arguments name or override its parts."""
    if isinstance(collection, Collection):
        return collection
    return load_parts(
        find_parts(collection, docs=docs, topics=topics, qrels=qrels, stopwords=stopwords, lang=lang, encoding=encoding)
    )


def load_parts(parts: Parts) -> Collection:
    """The small files are read first, so that a fault in them shows before the long count."""
    topic_file = read_topics(parts.topics) if parts.topics else None
    topics = topic_file.topics if topic_file else NO_TOPICS
    qrels = read_qrels(parts.qrels) if parts.qrels and topic_file else None
    if qrels is not None and topic_file and topic_file.is_smart:
        topics, qrels = follow_smart_conventions(topics, qrels)
        qrels = checked_qrels(qrels.cast({"grade": pl.String}), parts.qrels)

    counts = counts_of_files(parts.docs, parts.language)
    likely_language = parts.language or language_named_by(parts.name) or OF_SCRIPT.get(counts.script or "")

    def read_documents() -> Iterator[pl.DataFrame]:
        return (batch.documents([]) for batch in batches(files_under(parts.docs.path), parts.docs))

    return Collection(
        parts.name,
        parts.language,
        likely_language,
        counts,
        read_documents,
        topics,
        None if qrels is None else fit_judgments(qrels, topics["id"], counts.documents["docno"], parts.qrels),
        load_stop_list(parts.stopwords, parts.language, likely_language),
    )
