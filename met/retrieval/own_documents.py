"""Queries that are themselves documents, as in BEIR's ArguAna. Such a query does not retrieve itself.

A shared id proves nothing alone, since many collections number both topics and documents from 1.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.collection.collection import Collection
from met.diagnostics import diagnose
from met.retrieval.engines import Engine
from met.retrieval.run import Run
from met.retrieval.term_index import Request
from met.text import tokenise


def own_documents(collection: Collection, topics: pl.DataFrame, fields: Sequence[str]) -> NDArray[np.int64]:
    """For each topic, the position of the document with its id and its words, perhaps under a title; or -1.

    One that is judged relevant to the topic is an answer to it, and is no such document.
    """
    own, pairs = np.full(topics.height, -1), _with_namesakes(collection, topics)
    if pairs.is_empty():
        return own
    words = collection.topic_words(pairs, fields).group_by("topic", "word").len("times")
    ids = collection.vocabulary.ids(words["word"])
    words = words.with_columns(id=ids, often=collection.vocabulary.counts[ids]).with_columns(
        pairs["document"].gather(words["topic"])
    )
    words = words.filter(pl.col("id").min().over("topic") >= 0)
    # The rarest word rules out most documents, and has few postings to read.
    words = words.join(_lacking(collection, words.sort("often").unique("topic", keep="first")), on="topic", how="anti")
    words = words.join(_lacking(collection, words), on="topic", how="anti")

    held = words.group_by("topic", "document").agg("word", "times")
    is_whole = held["times"].list.sum() == collection.counts.documents["length"].gather(held["document"])
    same = pl.concat([held.filter(is_whole), _under_a_title(collection, held.filter(~is_whole))])
    own[pairs["row"].gather(same["topic"]).to_numpy()] = same["document"].to_numpy()
    return own


def diagnose_own_documents(own: NDArray[np.int64]) -> None:
    if touched := np.count_nonzero(own >= 0):
        diagnose("own-documents", count=touched, total=len(own))


def runs_without(
    own: NDArray[np.int64], engine: Engine, request: Request, models: Sequence[str], depth: int
) -> Iterator[Run]:
    """The engine's runs, in which the next best document takes the place of a topic's own."""
    if (own < 0).all():
        return engine.retrieve(request, models, depth)
    return (run.cut(depth, own) for run in engine.retrieve(request, models, depth + 1))


def _with_namesakes(collection: Collection, topics: pl.DataFrame) -> pl.DataFrame:
    """The topics that share an id with a document that does not answer them, with their `row` and that `document`."""
    pairs = topics.with_row_index("row")
    if collection.judgments:
        answered = collection.judged.qrels.filter(pl.col("grade") > 0, pl.col("topic") == pl.col("docno"))
        pairs = pairs.join(answered, left_on="id", right_on="topic", how="anti")
    documents = collection.docnos.to_frame("id").with_row_index("document")
    return pairs.join(documents.filter(pl.col("id").is_in(pairs["id"].implode())), on="id")


def _lacking(collection: Collection, words: pl.DataFrame) -> pl.DataFrame:
    """The rows whose document holds the word less often than the topic does."""
    if words.is_empty():
        return words
    ids, rows = np.unique(words["id"].to_numpy(), return_inverse=True)
    return words.filter(collection.counts.postings(ids)[rows, words["document"].to_numpy()] < words["times"].to_numpy())


def _under_a_title(collection: Collection, held: pl.DataFrame) -> pl.DataFrame:
    """The rows whose document has just these words after its first line. Counts cannot tell, so the text is read."""
    docnos = collection.docnos.gather(held["document"])
    if docnos.is_empty():
        return held
    bodies: dict[str, list[str]] = {}
    for frame in collection.corpus.read():
        wanted = frame.filter(pl.col("docno").is_in(docnos.implode()))
        words = tokenise(wanted["text"].str.strip_chars().str.replace(r"^.*", ""), collection.language)
        bodies |= zip(wanted["docno"], words.to_list(), strict=True)
        if len(bodies) == len(docnos):
            break
    bags = (dict(zip(words, times, strict=True)) for words, times in held.select("word", "times").iter_rows())
    return held.filter([Counter(bodies.get(docno)) == bag for docno, bag in zip(docnos, bags, strict=True)])
