"""Fitting judgments to topics and documents. Ids that fail to meet would give a wrong score, so they are reported.

Some judgments do not mean what TREC's do: topics counted by position, padded numbers, and Cranfield's grades.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.digest import digest
from met.collection.counts import Counts
from met.diagnostics import diagnose
from met.errors import MetError, examples, quote
from met.io.columns import how_to_name
from met.io.ir.document_formats import unpadded
from met.io.ir.grades import checked_qrels
from met.io.ir.topics import AS_WRITTEN, BY_POSITION, TopicFile, numbered
from met.text import clean, strings, tokenise

_CRANFIELD_GRADES, _CRANFIELD_DOCUMENTS = {-1, 1, 2, 3, 4}, 1400
# The ids of Cranfield's 225 queries, in order.
_CRANFIELD_IDS = (
    1, 2, 4, 8, 9, 10, 12, 13, 15, 18, 22, 23, 26, 27, 29, 31, 32, 33, 34, 35, 39, 40, 41, 49, 50, 51, 52, 53, 54, 55,
    56, 57, 58, 59, 61, 62, 66, 67, 68, 69, 71, 72, 74, 79, 80, 81, 82, 83, 84, 85, 86, 87, 93, 94, 95, 97, 98, 99,
    100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 116, 118, 119, 120, 121, 122, 123, 126,
    128, 130, 131, 132, 133, 135, 136, 137, 138, 139, 140, 141, 142, 143, 145, 146, 147, 148, 149, 150, 152, 153, 154,
    155, 156, 157, 158, 160, 161, 163, 164, 165, 167, 168, 169, 170, 171, 173, 175, 176, 177, 181, 182, 183, 184, 187,
    189, 190, 196, 200, 201, 202, 203, 204, 205, 206, 208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219, 223,
    224, 225, 226, 227, 230, 231, 232, 233, 234, 241, 245, 246, 247, 250, 251, 252, 253, 254, 255, 257, 259, 261, 264,
    265, 266, 267, 268, 269, 272, 273, 274, 275, 277, 283, 284, 285, 288, 291, 292, 293, 294, 295, 296, 297, 298, 299,
    300, 301, 303, 304, 306, 314, 315, 316, 317, 321, 323, 327, 331, 332, 333, 335, 336, 338, 339, 340, 347, 348, 349,
    352, 353, 355, 356, 360, 365,
)  # fmt: skip
_CLEARLY_BETTER = 1.5
_ENOUGH_TO_OVERRULE = 20  # topics, to show that Cranfield's judgments were renumbered


@dataclass(frozen=True)
class Judgments:
    topics: pl.Series  # the topic set: those that are both given and judged, in the order given
    qrels: pl.DataFrame  # of those topics: topic, docno, grade, and `document`: the position in the collection, or null
    weights: pl.Series | None = None  # how often each of `topics` is asked, if the user says; floats above 0

    @property
    def digest(self) -> str:
        return digest(self.qrels.select("topic", "docno", "grade").sort("topic", "docno"))

    @property
    def weights_digest(self) -> str | None:
        return None if self.weights is None else digest(self.weights.gather(self.topics.arg_sort()))

    @property
    def sizes(self) -> NDArray[np.float64]:
        """What each topic counts for. The mean is 1."""
        weights = np.ones(len(self.topics)) if self.weights is None else self.weights.to_numpy()
        return np.asarray(weights / weights.mean())

    @cached_property
    def are_pooled(self) -> bool:
        """Whether assessors judged what systems retrieved: most topics then have several non-relevant documents."""
        rejected = self.qrels.filter(pl.col("grade") <= 0)["topic"].unique_counts()
        return 2 * int((rejected > 1).sum()) >= len(self.topics)


def fit_judgments(qrels: pl.DataFrame, topic_ids: pl.Series, docnos: pl.Series, file: object) -> Judgments:
    judged = qrels["topic"].unique(maintain_order=True)
    present = docnos.to_frame("docno").with_row_index("document")
    present = present.filter(pl.col("docno").is_in(qrels["docno"].implode()))
    qrels = qrels.join(present, on="docno", how="left", maintain_order="left")
    textless, unjudged = without(judged, topic_ids), without(topic_ids, judged)
    refuse_near_misses("topic", textless, unjudged, file)
    if len(textless) == len(judged):
        raise no_shared_id("topics", "qrels", judged, topic_ids, file)

    topics = without(topic_ids, unjudged).rename("topic")
    qrels = qrels.filter(pl.col("topic").is_in(topics.implode()))
    relevant = qrels.filter(pl.col("grade") > 0)
    absent = relevant.filter(pl.col("document").is_null())["docno"].unique(maintain_order=True)
    if len(absent):
        refuse_near_misses("document", absent, without(docnos, present["docno"]), file)
    if present.is_empty():
        raise no_shared_id("documents", "qrels", qrels["docno"].unique(maintain_order=True), docnos, file)
    unanswerable = without(topics, relevant.drop_nulls("document")["topic"])
    if len(unanswerable) == len(topics):
        raise MetError(f"{file} calls none of these documents relevant (grade 1 or more) to any of these topics")

    if len(textless):
        diagnose("judged-topics-not-given", count=len(textless), total=len(judged), examples=textless)
    if len(unjudged):
        diagnose("unjudged-topics", count=len(unjudged), total=len(topic_ids), examples=unjudged)
    if len(unanswerable):
        diagnose("unanswerable-topics", count=len(unanswerable), total=len(topics), examples=unanswerable)
    if len(absent):
        diagnose("absent-documents", count=len(absent), total=relevant["docno"].n_unique(), examples=absent)
    return Judgments(topics, qrels)


def without(ids: pl.Series, others: pl.Series) -> pl.Series:
    return ids.filter(~ids.is_in(others.implode()))


def respelt(ids: pl.Series, others: pl.Series) -> pl.Series:
    """The ids with the leading zeros that the others give them, where no two on either side are the same number."""

    def by_number(each: pl.Series, name: str) -> pl.DataFrame:
        numbers = each.unique().to_frame(name).filter(pl.col(name).str.contains("^[0-9]+$"))
        return numbers.with_columns(number=pl.col(name).str.strip_chars_start("0")).unique("number", keep="none")

    pairs = by_number(ids, "old").join(by_number(others, "new"), on="number")
    return ids.replace(pairs["old"], pairs["new"])


def matched_by_number(ids: pl.Series, judged: pl.Series) -> pl.Series:
    """Topic ids as the judgments spell them: TREC's first topics are `051` in one file and `51` in the other."""
    matched = respelt(ids, judged)
    if (changed := matched != ids).any():
        diagnose("padded-topics", own=ids.filter(changed)[0], judged=matched.filter(changed)[0])
    return matched


def no_shared_id(what: str, part: str, given: pl.Series, own: pl.Series, file: object) -> MetError:
    return MetError(
        f"the {what} and the {part} share no id: {file} has {examples(given)}, but the {what} have {examples(own)}"
    )


def refuse_near_misses(what: str, unmatched: pl.Series, candidates: pl.Series, file: object) -> None:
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


def as_judged(
    topics: pl.DataFrame, qrels: pl.DataFrame, counts: Counts, topic_file: TopicFile | None, qrels_name: object
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The topics under the ids that the judgments give them, and the judgments with grades that rise with relevance."""
    is_smart = bool(topic_file and topic_file.is_smart)
    if is_smart:
        rows = qrels.with_columns(strings(map(unpadded, qrels[name]), name) for name in ("topic", "docno"))
        qrels = checked_qrels(rows.cast({"grade": pl.String}).with_row_index("line", offset=1), qrels_name)
    # A part of the judgments may lack any grade, so any two of these signs suffice.
    grades, is_original = set(qrels["grade"]), is_smart or str(qrels_name) == "irds:cranfield"
    signs = is_original + (-1 in grades) + _are_cranfields(counts)
    is_cranfield = grades <= _CRANFIELD_GRADES and signs >= 2
    if not (topic_file and topic_file.has_named_ids):
        topics = _with_judged_ids(topics, qrels, counts, is_smart, is_cranfield)
    if is_cranfield:
        diagnose("cranfield-grades")
        qrels = qrels.with_columns(grade=pl.when(pl.col("grade") > 0).then(5 - pl.col("grade")).otherwise(0))
    return topics, qrels


def _with_judged_ids(
    topics: pl.DataFrame, qrels: pl.DataFrame, counts: Counts, is_smart: bool, is_cranfield: bool
) -> pl.DataFrame:
    """Where ids and positions differ, the topics' words show which of them the judgments use."""
    judged, ids = set(qrels["topic"]), set(topics["id"])
    by_position = numbered(topics)
    positions, is_known = set(by_position["id"]), is_smart and is_cranfield
    places = {str(number): str(place) for place, number in enumerate(_CRANFIELD_IDS, 1)}
    if ids <= places.keys() and _are_cranfields(counts):  # any part of its queries keeps their places in the whole
        by_position, positions = topics.with_columns(pl.col("id").replace_strict(places)), set(places.values())
        is_known = is_smart or not ids <= positions
    moved = topics["id"] != by_position["id"]
    could_count = topics["id"].str.contains("^[0-9]+$").all() and judged & set(by_position["id"].filter(moved))
    only_as_ids = judged <= ids and not judged <= positions
    if ids == set(by_position["id"]) or not (is_known or (could_count and not only_as_ids)):
        return topics
    as_written, as_counted = (_fit(each.filter(moved), qrels, counts) for each in (topics, by_position))
    if as_written > _CLEARLY_BETTER * as_counted and (not is_known or len(judged & ids) >= _ENOUGH_TO_OVERRULE):
        return topics
    if is_known and not judged <= positions:
        raise MetError(
            f"Cranfield's judgments number {len(judged):,} queries by position, but the topics file has only "
            f"{topics.height:,}. Give the whole file, and to score fewer queries cut the judgments"
        )
    only_as_positions = judged <= positions and not judged <= ids
    if is_known or (is_smart and only_as_positions):
        diagnose("topics-by-position")
        return by_position
    if as_counted > _CLEARLY_BETTER * as_written or (only_as_positions and judged == positions):
        topic = (
            by_position.with_columns(own=topics["id"])
            .filter(moved, pl.col("id").is_in(list(judged)))
            .row(0, named=True)
        )
        raise MetError(
            f"the judgments seem to number the topics by position: their topic {topic['id']} would be "
            f"{quote(topic['title'])}, whose id is {quote(topic['own'])}. If so, "
            f"{how_to_name('topics', 'id', [BY_POSITION])}; if not, {how_to_name('topics', 'id', [AS_WRITTEN])}"
        )
    return topics


def _are_cranfields(counts: Counts) -> bool:
    return counts.documents.height == _CRANFIELD_DOCUMENTS and "slipstream" in counts.words["word"]


def _fit(topics: pl.DataFrame, qrels: pl.DataFrame, counts: Counts) -> float:
    """How well topics match their relevant documents: the share of their words found there, weighted by rarity."""
    words = topics.select(topic="id", word=tokenise(topics["title"])).explode("word")
    words = words.join(counts.words.select("word").with_row_index("id"), on="word")
    documents = counts.documents.select("docno").with_row_index("document")
    pairs = qrels.filter(pl.col("grade") > 0).join(documents, on="docno").join(words, on="topic")
    if pairs.is_empty():
        return 0
    ids, rows = np.unique(pairs["id"].to_numpy(), return_inverse=True)
    postings = counts.postings(ids)
    rarity = np.log((counts.documents.height + 1) / np.diff(postings.indptr))[rows]
    return float(np.average(postings[rows, pairs["document"].to_numpy()] > 0, weights=rarity))
