"""Fitting judgments to topics and documents. Ids that fail to meet would give a wrong score, so they are reported."""

from dataclasses import dataclass

import polars as pl

from met.errors import MetError, examples, quote
from met.formats.smart import unpadded
from met.notes import note
from met.text import clean, strings

_CRANFIELD_GRADES = {-1, 1, 2, 3, 4}


@dataclass(frozen=True)
class Judgments:
    topics: pl.Series  # every judged topic: those of the topics file in its order, then any that it lacks
    qrels: pl.DataFrame  # topic, docno, grade, and `document`: the position in the collection, or null


def fit_judgments(qrels: pl.DataFrame, topic_ids: pl.Series, docnos: pl.Series, file: object) -> Judgments:
    judged = qrels["topic"].unique(maintain_order=True)
    present = docnos.to_frame("docno").with_row_index("document")
    present = present.filter(pl.col("docno").is_in(qrels["docno"].implode()))
    qrels = qrels.join(present, on="docno", how="left", maintain_order="left")
    relevant = qrels.filter(pl.col("grade") > 0)
    textless = _without(judged, topic_ids)
    unjudged = _without(topic_ids, judged)
    absent = relevant.filter(pl.col("document").is_null())["docno"].unique(maintain_order=True)

    _refuse_near_misses("topic", textless, unjudged, file)
    if len(textless) == len(judged):
        raise _no_shared_id("topics", judged, topic_ids, file)
    if len(absent):
        _refuse_near_misses("document", absent, _without(docnos, present["docno"]), file)
    if present.is_empty():
        raise _no_shared_id("documents", qrels["docno"].unique(maintain_order=True), docnos, file)
    if relevant.filter(pl.col("document").is_not_null() & pl.col("topic").is_in(topic_ids.implode())).is_empty():
        raise MetError(f"{file} calls none of these documents relevant (grade 1 or more) to any of these topics")

    mismatches = [
        f"{len(ids):,} {what} ({examples(ids, 2)})"
        for ids, what in (
            (textless, f"of {len(judged):,} judged topics are not in the topics file and score 0"),
            (unjudged, f"of {len(topic_ids):,} topics have no judgments and are not scored"),
            (absent, f"of {relevant['docno'].n_unique():,} relevant documents are not in the collection"),
        )
        if len(ids)
    ]
    if mismatches:
        note("; ".join(mismatches))
    return Judgments(pl.concat([_without(topic_ids, unjudged).rename("topic"), textless.sort()]), qrels)


def follow_smart_conventions(topics: pl.DataFrame, qrels: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Ids are numbers, however padded. Cranfield's judgments count queries by position, and grade from 1, the best."""
    qrels = qrels.with_columns(strings(map(unpadded, qrels[name]), name) for name in ("topic", "docno"))
    positions = strings(map(str, range(1, topics.height + 1)), "id")
    judged = set(qrels["topic"])
    is_cranfield = set(qrels["grade"]) == _CRANFIELD_GRADES
    if not judged <= set(topics["id"]) and judged <= set(positions):
        note("the judgments number the queries by position, not by their .I lines, and so does met")
        topics = topics.with_columns(positions)
    elif is_cranfield and not judged <= set(topics["id"]) and not topics["id"].equals(positions):
        raise MetError(
            f"Cranfield's judgments number {len(judged):,} queries by position, but the topics file has only "
            f"{topics.height:,}. Give the whole file, and to score fewer queries cut the judgments"
        )
    if is_cranfield:
        note("Cranfield's grades 1 (best) to 4 are read as gains 4 to 1; -1 is not relevant")
        grade = pl.col("grade")
        qrels = qrels.with_columns(pl.when(grade > 0).then(5 - grade).otherwise(grade).alias("grade"))
    return topics, qrels.with_row_index("line", offset=1)


def _without(ids: pl.Series, others: pl.Series) -> pl.Series:
    return ids.filter(~ids.is_in(others.implode()))


def _no_shared_id(what: str, judged: pl.Series, own: pl.Series, file: object) -> MetError:
    return MetError(
        f"the {what} and the qrels share no id: {file} has {examples(judged)}, but the {what} have {examples(own)}"
    )


def _refuse_near_misses(what: str, unmatched: pl.Series, candidates: pl.Series, file: object) -> None:
    def loose(ids: pl.Series, name: str) -> pl.DataFrame:
        key = clean(ids).str.to_lowercase().str.strip_suffix(".utf8").str.strip_chars_start("0")
        return pl.DataFrame({name: ids, "key": key})

    near = loose(unmatched, "judged").join(loose(candidates, "own"), on="key", maintain_order="left")
    if near.height:
        judged, own = near["judged"][0], near["own"][0]
        cause = "letter case" if judged.lower() == own.lower() else "leading zeros"
        cause = "'.utf8'" if judged.lower().endswith(".utf8") != own.lower().endswith(".utf8") else cause
        cause = "their Unicode form" if clean(strings([judged, own])).n_unique() == 1 else cause
        raise MetError(
            f"{near.height:,} {what} ids in {file} match no {what}, but differ from one only by {cause}: "
            f"{quote(judged)} against {quote(own)}. Ids are compared as strings, as in trec_eval, so spell them alike"
        )
