"""Retrieval measures per topic. Every judged topic counts, as 0 if nothing was retrieved for it.

Average precision is computed here on arrays, since it is needed thousands of times. All else is ir_measures'.
"""

import io
import math
import threading
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import product
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.collection.judgments import Judgments
from met.errors import MetError, quote
from met.retrieval.run import DEPTH, Run, by_topic_batches

AP = "AP"
TOP = 10  # the ranks in which unjudged documents are counted
_TOPICS_PER_CALL = 500
_ONE_CALL_AT_A_TIME = threading.Lock()  # trec_eval keeps its parameters in globals
_OF_THE_JUDGMENTS = ("NumQ", "NumRel")  # the same whatever is retrieved
_NEED_NON_RELEVANT = ("Bpref", "infAP")  # as does any measure with judged_only
_LARGEST_PARAMETER = 10**9


def measure_names(given: Sequence[str]) -> tuple[str, ...]:
    """The distinct names as ir_measures spells them. trec_eval's names, such as `P_10`, are understood too."""
    return tuple(dict.fromkeys(AP if text.strip().upper() in (AP, "MAP") else str(_parsed(text)) for text in given))


def depth_of(measure: str, depth: int | None = None) -> int:
    """How many documents a topic this measure sees, whatever other measures ask for. A given depth holds for all."""
    return depth or (DEPTH if measure == AP else int(max(DEPTH, _parsed(measure).params.get("cutoff", 0))))


def cutoff_of(measure: str) -> float:
    """The last rank that bears on the measure."""
    parameters = {} if measure == AP else _parsed(measure).params
    return math.inf if parameters.get("judged_only") else float(parameters.get("cutoff", math.inf))


def is_undefined(measure: str, judgments: Judgments) -> bool:
    """Bpref and its like set relevant documents against those judged non-relevant, and so need some of these."""
    if measure == AP:
        return False
    parsed = _parsed(measure)
    if parsed.NAME not in _NEED_NON_RELEVANT and not parsed.params.get("judged_only"):
        return False
    grades = judgments.qrels.drop_nulls("document")["grade"]
    return not grades.is_between(0, parsed.params.get("rel", 1), closed="left").any()


def measure_run(run: Run, judgments: Judgments, measures: Sequence[str]) -> dict[str, NDArray[np.float64]]:
    """Each measure's value for each of `judgments.topics`."""
    rows = {topic: row for row, topic in enumerate(run.topic_ids)}
    padded = np.vstack([run.documents, np.full((1, run.documents.shape[1]), -1, dtype=np.int32)])
    ranking = padded[[rows.get(topic, -1) for topic in judgments.topics]]
    numbered = judgments.topics.to_frame("topic").with_row_index("row")
    return measure_rankings(ranking, judgments.qrels.join(numbered, on="topic", maintain_order="left"), measures)


def unjudged_share(run: Run, judgments: Judgments) -> float:
    """Of each topic's top ten, the share that has no judgment, as a mean over the topic set."""
    top = run.documents[:, :TOP]
    rows, ranks = np.nonzero(top >= 0)
    found = pl.DataFrame({"topic": run.topic_ids.gather(rows), "document": top[rows, ranks]})
    graded = judgments.qrels.select("topic", pl.col("document").cast(pl.Int32), "grade")
    found = found.join(judgments.topics.to_frame("topic"), on="topic").join(graded, ["topic", "document"], "left")
    shares = found.group_by("topic").agg(pl.col("grade").is_null().mean())["grade"]
    return math.fsum(shares) / len(judgments.topics)


def measure_rankings(
    ranking: NDArray[np.int32], qrels: pl.DataFrame, measures: Sequence[str]
) -> dict[str, NDArray[np.float64]]:
    """For each row of documents, padded with -1. A judgment has its `row`, a `document` and a `grade`."""
    values = _by_ir_measures(ranking, qrels, others) if (others := [m for m in measures if m != AP]) else {}
    return values | ({AP: _average_precision_of(ranking, qrels)} if AP in measures else {})


def average_precision(
    topics: NDArray[np.integer], ranks: NDArray[np.integer], relevant: NDArray[np.integer]
) -> NDArray[np.float64]:
    """From the topic and rank (from 1) of each relevant document retrieved, sorted, and each topic's number of them."""
    found_so_far = np.arange(1, len(topics) + 1) - np.searchsorted(topics, topics)
    return np.asarray(np.bincount(topics, found_so_far / ranks, minlength=len(relevant)) / np.maximum(relevant, 1))


def _average_precision_of(ranking: NDArray[np.int32], qrels: pl.DataFrame) -> NDArray[np.float64]:
    relevant = qrels.filter(pl.col("grade") > 0)
    present = relevant.drop_nulls("document")
    documents = present["document"].to_numpy().astype(np.int64)
    width = max(int(ranking.max(initial=0)), int(documents.max(initial=0))) + 2
    ever_relevant = np.zeros(width, dtype=bool)
    ever_relevant[documents] = True
    pairs = np.append(np.sort(present["row"].to_numpy().astype(np.int64) * width + documents), -1)
    totals = np.bincount(relevant["row"].to_numpy(), minlength=len(ranking))

    def of_batch(rows: slice) -> NDArray[np.float64]:
        topics, ranks = np.nonzero(ever_relevant[ranking[rows]])
        retrieved = (topics + rows.start) * width + ranking[rows][topics, ranks]
        hit = pairs[np.searchsorted(pairs[:-1], retrieved)] == retrieved
        return average_precision(topics[hit], ranks[hit] + 1, totals[rows])

    return np.concatenate(by_topic_batches(of_batch, len(ranking)))


def _by_ir_measures(
    ranking: NDArray[np.int32], qrels: pl.DataFrame, names: list[str]
) -> dict[str, NDArray[np.float64]]:
    """Ids are stand-ins and scores only restate the order, so every back end breaks ties as trec_eval does.

    Only measures with the very same parameters share a call, in which ir_measures lends one's parameters to another.
    """
    import ir_measures

    calls: dict[str, dict[Any, str]] = {}
    for name in names:
        measure = _parsed(name)
        calls.setdefault(repr(measure.params), {})[measure] = name
    values = {name: np.zeros(len(ranking)) for name in names}
    stand_in = pl.col("document").cast(pl.String).fill_null("absent" + pl.int_range(pl.len()).cast(pl.String))
    judged: dict[str, dict[str, int]] = {}
    for row, document, grade in qrels.select("row", stand_in, "grade").iter_rows():
        judged.setdefault(str(row), {})[document] = grade
    for measures, first in product(calls.values(), range(0, len(ranking), _TOPICS_PER_CALL)):
        parameters = next(iter(measures)).params
        ranks_read = None if parameters.get("judged_only") else parameters.get("cutoff")
        run = _as_dicts(ranking[first : first + _TOPICS_PER_CALL, :ranks_read], first)
        try:
            with _ONE_CALL_AT_A_TIME:
                for found in ir_measures.iter_calc(measures, {topic: judged[topic] for topic in run}, run):
                    values[measures[found.measure]][int(found.query_id)] = found.value
        except Exception as error:  # each back end has its own errors
            raise MetError(f"ir_measures cannot compute {', '.join(measures.values())} here: {error}") from error
    for name in names:
        if not name.startswith(_OF_THE_JUDGMENTS):
            values[name][(ranking < 0).all(axis=1)] = 0
    return values


def _as_dicts(ranking: NDArray[np.int32], first: int) -> dict[str, dict[str, float]]:
    """Back ends mishandle an empty list, so a topic without documents gets an unjudged one."""
    falling = np.arange(ranking.shape[1], 0, -1, dtype=np.float64).tolist()
    return {
        str(topic): dict(zip(map(str, row[row >= 0].tolist()), falling, strict=False)) or {"unjudged": 1.0}
        for topic, row in enumerate(ranking, first)
    }


def _parsed(text: str) -> Any:
    import ir_measures

    text = text.strip()
    known = {name.lower(): name for name in ir_measures.measures.registry}
    head = text.split("@")[0].split("(")[0]
    try:
        if head.lower() in known:
            measure = ir_measures.parse_measure(known[head.lower()] + text[len(head) :])
        else:
            with redirect_stdout(io.StringIO()):  # it prints the measures that it skips
                (measure,) = ir_measures.parse_trec_measure(text)
        measure.validate_params()
    except (AssertionError, KeyError, NameError, SyntaxError, TypeError, ValueError) as error:
        raise MetError(
            f"unknown measure {quote(text)}, or a missing or wrong cutoff or parameter. "
            "Give one of ir_measures' names, such as AP, P@10, nDCG@10, RR or AP(rel=2)"
        ) from error
    if not all(1 <= measure.params.get(name, 1) <= _LARGEST_PARAMETER for name in ("cutoff", "rel")):
        raise MetError(f"the cutoff and rel of {quote(text)} must be 1 or more, and at most {_LARGEST_PARAMETER:,}")
    if not ir_measures.DefaultPipeline.supports(measure):
        raise MetError(f"no installed back end of ir_measures computes {measure}")
    return measure
