"""Fitting another engine's run to a collection. Ids that fail to meet would give a wrong score, and are reported."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.collection.collection import Collection
from met.collection.judgments import Judgments, matched_by_number, no_shared_id, refuse_near_misses, without
from met.diagnostics import diagnose
from met.io.ir.runs import read_run
from met.io.ir.writing import without_spaces
from met.io.source import Source
from met.retrieval.run import Run


def fitted_run(source: Source, collection: Collection, own: NDArray[np.int64]) -> tuple[Run, pl.Series, Judgments]:
    """The run for the topic set, the ids that its documents stand for, and the judgments of those documents.

    `own` has, for each topic, the document that is the query itself and is not retrieved, or -1.
    """
    rows, judged = _with_own_ids(read_run(source), collection), collection.judged
    rows = rows.with_columns(matched_by_number(rows["topic"], judged.topics))
    _check_topics(rows["topic"].unique(maintain_order=True), judged.topics, source)
    numbered = judged.topics.to_frame("topic").with_row_index("row")
    rows = rows.join(numbered, on="topic", maintain_order="left").sort("row", maintain_order=True)
    retrieved = rows["docno"].unique(maintain_order=True)
    _check_documents(retrieved, collection, source)

    queries = np.flatnonzero(own >= 0)
    themselves = pl.DataFrame({"topic": judged.topics.gather(queries), "docno": collection.docnos.gather(own[queries])})
    rows = rows.join(themselves, on=["topic", "docno"], how="anti", maintain_order="left")
    docnos = pl.concat([retrieved, judged.qrels["docno"]]).unique().sort()
    numbered = docnos.to_frame("docno").with_row_index("document")
    rows, qrels = (
        each.join(numbered, on="docno", maintain_order="left") for each in (rows, judged.qrels.drop("document"))
    )
    starts = rows["row"].to_numpy().searchsorted(np.arange(len(judged.topics) + 1))
    entries = rows["score"].to_numpy(), rows["document"].to_numpy().astype(np.int32), starts
    run = Run.of(judged.topics, csr_array(entries, shape=(len(judged.topics), len(docnos))), np.arange(len(docnos)))
    return run, docnos, Judgments(judged.topics, qrels)


def _with_own_ids(rows: pl.DataFrame, collection: Collection) -> pl.DataFrame:
    """The runs that met writes have escapes in ids that hold white space."""
    for column, ids in (("topic", collection.topics["id"]), ("docno", collection.docnos)):
        if collection.has_spaced_ids and not rows[column].is_in(ids.implode()).all():
            rows = rows.with_columns(pl.col(column).replace(without_spaces(ids.to_frame("id"))["id"], ids))
    return rows


def _check_topics(answered: pl.Series, judged: pl.Series, file: Source) -> None:
    missing = without(judged, answered)
    refuse_near_misses("topic", without(answered, judged), missing, file)
    if len(missing) == len(judged):
        raise no_shared_id("judged topics", "run", answered, judged, file)
    if len(missing):
        diagnose("topics-not-in-run", count=len(missing), total=len(judged), examples=missing)


def _check_documents(retrieved: pl.Series, collection: Collection, file: Source) -> None:
    """Without the documents, only those that are judged are known."""
    if len(strangers := without(retrieved, collection.docnos)):
        refuse_near_misses("document", strangers, without(collection.docnos, retrieved), file)
        if len(strangers) == len(retrieved):
            what = "documents" if collection.documents else "judged documents"
            raise no_shared_id(what, "run", retrieved, collection.docnos, file)
        if collection.documents:
            diagnose("strange-documents", count=len(strangers), total=len(retrieved), examples=strangers)
