"""Fitting judgments to topics and documents. Ids that fail to meet would give a wrong score, so they are reported."""

from dataclasses import dataclass

import polars as pl

from met.errors import MetError, examples, quote
from met.notes import note
from met.text import clean, strings


@dataclass(frozen=True)
class Judgments:
    topics: pl.Series  # the topic set: those that are both given and judged, in the order given
    qrels: pl.DataFrame  # of those topics: topic, docno, grade, and `document`: the position in the collection, or null


def fit_judgments(qrels: pl.DataFrame, topic_ids: pl.Series, docnos: pl.Series, file: object) -> Judgments:
    judged = qrels["topic"].unique(maintain_order=True)
    present = docnos.to_frame("docno").with_row_index("document")
    present = present.filter(pl.col("docno").is_in(qrels["docno"].implode()))
    qrels = qrels.join(present, on="docno", how="left", maintain_order="left")
    textless, unjudged = _without(judged, topic_ids), _without(topic_ids, judged)
    _refuse_near_misses("topic", textless, unjudged, file)
    if len(textless) == len(judged):
        raise _no_shared_id("topics", judged, topic_ids, file)

    topics = _without(topic_ids, unjudged).rename("topic")
    qrels = qrels.filter(pl.col("topic").is_in(topics.implode()))
    relevant = qrels.filter(pl.col("grade") > 0)
    absent = relevant.filter(pl.col("document").is_null())["docno"].unique(maintain_order=True)
    if len(absent):
        _refuse_near_misses("document", absent, _without(docnos, present["docno"]), file)
    if present.is_empty():
        raise _no_shared_id("documents", qrels["docno"].unique(maintain_order=True), docnos, file)
    unanswerable = _without(topics, relevant.drop_nulls("document")["topic"])
    if len(unanswerable) == len(topics):
        raise MetError(f"{file} calls none of these documents relevant (grade 1 or more) to any of these topics")

    mismatches = [
        f"{len(ids):,} of {total:,} {what} ({examples(ids, 2)})"
        for ids, total, what in (
            (textless, len(judged), "judged topics are not among the given topics and are not scored"),
            (unjudged, len(topic_ids), "topics have no judgments and are not scored"),
            (unanswerable, len(topics), "topics have no relevant document here and score 0 for every system"),
            (absent, relevant["docno"].n_unique(), "relevant documents are not in the collection"),
        )
        if len(ids)
    ]
    if mismatches:
        note("; ".join(mismatches))
    return Judgments(topics, qrels)


def _without(ids: pl.Series, others: pl.Series) -> pl.Series:
    return ids.filter(~ids.is_in(others.implode()))


def _no_shared_id(what: str, judged: pl.Series, own: pl.Series, file: object) -> MetError:
    return MetError(
        f"the {what} and the qrels share no id: {file} has {examples(judged)}, but the {what} have {examples(own)}"
    )


def _refuse_near_misses(what: str, unmatched: pl.Series, candidates: pl.Series, file: object) -> None:
    def loose(ids: pl.Series, name: str) -> pl.DataFrame:
        key = clean(ids).str.normalize("NFKC").str.to_lowercase().str.replace(r"\.utf8$|^(\d+)\.0$", "$1")
        key = key.str.strip_chars_start("0")
        return pl.DataFrame({name: ids, "key": key})

    near = loose(unmatched, "judged").join(loose(candidates, "own"), on="key", maintain_order="left")
    if near.height:
        judged, own = near["judged"][0], near["own"][0]
        cause = "letter case" if judged.lower() == own.lower() else "leading zeros"
        cause = "'.utf8'" if judged.lower().endswith(".utf8") != own.lower().endswith(".utf8") else cause
        cause = "a decimal point" if judged.endswith(".0") != own.endswith(".0") else cause
        cause = "their Unicode form" if clean(strings([judged, own])).str.normalize("NFKC").n_unique() == 1 else cause
        raise MetError(
            f"{near.height:,} {what} ids in {file} match no {what}, but differ from one only by {cause}: "
            f"{quote(judged)} against {quote(own)}. Ids are compared as strings, as in trec_eval, so spell them alike"
        )
