"""The native engine: Terrier's and Lucene's scores from sparse matrix products, without an index or Java.

A sparse product drops sums of zero, yet a document that scores 0 is retrieved. So scores that are not all above zero
get an imaginary part, which keeps them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from met._util.arrays import run_starts
from met._util.parallel import in_parallel
from met._util.progress import progress
from met.collection.counts import side_by_side
from met.retrieval.models import Model, parse_model
from met.retrieval.queries import Clauses
from met.retrieval.run import Run, best_per_topic, only
from met.retrieval.term_index import Request, TermCounts, TermIndex

SIGNATURE, USUAL_MODEL = "native", "InL2"
IS_THREAD_SAFE = True
_CANDIDATES_PER_STEP = 1_000_000


def model_name(text: str) -> str:
    return str(parse_model(text))


def leaves_out_negative(model: str) -> bool:
    return parse_model(model).leaves_out is not None


def index_bytes(_fields: Sequence[TermCounts]) -> None:
    return None


def retrieve(request: Request, models: Sequence[str], depth: int) -> Iterator[Run]:
    """A run for each model. A document whose score is not a finite number is not retrieved."""
    indexes = [TermIndex(each, request.queries, by_shard=len(request.fields) > 1) for each in request.fields]
    for model in map(parse_model, models):
        scores, undefined = _search(_Scorer.of(request, indexes, model), depth)
        yield Run.of(request.queries.topic_ids, scores, request.fields[0].id_order, undefined)


def query_matrix(index: TermIndex, clauses: Clauses, model: Model) -> csr_array:
    """The weight of each clause in each topic."""
    counts = index.searched(clauses, model.leaves_out)
    per_topic = np.diff(counts.indptr)
    largest = np.maximum.reduceat(counts.data, counts.indptr[:-1][per_topic > 0]) if counts.nnz else counts.data
    weights = model.query_weights(counts.data.astype(np.float64), np.repeat(largest, per_topic[per_topic > 0]))
    return csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


def clause_scores(index: TermIndex, first: int, block: csr_array, clauses: Clauses, model: Model) -> csr_array:
    """Clauses x the documents of a block."""
    found = model.term_scores(index.postings(first, block))
    scores = csr_array((found if (found > 0).all() else found + 1j, block.indices, block.indptr), shape=block.shape)
    if clauses.graphs is None or clauses.paths is None:
        return scores
    return csr_array(clauses.graphs @ _matching_all(clauses.paths, scores, clauses.paths @ scores))


@dataclass(frozen=True)
class _Scorer:
    """Its sequences have an item for each field."""

    request: Request
    model: Model
    indexes: Sequence[TermIndex]
    weights: Sequence[csr_array]

    @classmethod
    def of(cls, request: Request, indexes: Sequence[TermIndex], model: Model) -> _Scorer:
        weights = (query_matrix(index, request.queries.clauses, model) for index in indexes)
        return cls(request, model, indexes, [each * boost for each, boost in zip(weights, request.boosts, strict=True)])

    def of_clauses(self, blocks: Sequence[tuple[int, csr_array]]) -> list[csr_array]:
        fields, clauses = zip(self.indexes, blocks, strict=True), self.request.queries.clauses
        return [clause_scores(index, *block, clauses, self.model) for index, block in fields]

    def of_topics(self, topics: slice, of_clauses: Sequence[csr_array]) -> csr_array:
        """Topics x the documents of a block."""
        fields = []
        for weights, scores in zip(self.weights, of_clauses, strict=True):
            sums = csr_array(weights[topics] @ scores)
            if self.request.requires_all:
                sums = _matching_all(self.request.queries.clauses.by_topic[topics], scores, sums)
            fields.append(
                csr_array((np.ascontiguousarray(sums.data.real), sums.indices, sums.indptr), shape=sums.shape)
            )
        return _of_best_field(fields, self.request.tie_breaker) if len(fields) > 1 else fields[0]

    def steps(self, of_clauses: Sequence[csr_array]) -> list[slice]:
        """Runs of topics whose candidates fit in memory together."""
        asked = self.request.queries.clauses.by_topic.astype(bool)
        by_field = [np.minimum(asked @ np.diff(each.indptr).astype(np.int64), each.shape[1]) for each in of_clauses]
        starts = run_starts(np.cumsum(np.sum(by_field, axis=0)) // _CANDIDATES_PER_STEP).tolist()
        return [slice(start, end) for start, end in zip(starts, [*starts[1:], asked.shape[0]], strict=True)]


def _matching_all(wholes: csr_array, scores: csr_array, sums: csr_array) -> csr_array:
    """Of the wholes x documents sums, those where the document has a score for every part."""
    holders = csr_array((np.ones(scores.nnz, dtype=np.int32), scores.indices, scores.indptr), shape=scores.shape)
    matched = csr_array(wholes @ holders)
    full = only(matched, matched.data == np.repeat(wholes.sum(axis=1), np.diff(matched.indptr)))
    return csr_array(sums.multiply(full.astype(bool)))


def _of_best_field(fields: Sequence[csr_array], tie_breaker: float) -> csr_array:
    topics, documents = fields[0].shape
    entries = [each.tocoo() for each in fields]
    keys = np.concatenate([each.row.astype(np.int64) * documents + each.col for each in entries])
    order = np.argsort(keys)
    keys, scores = keys[order], np.concatenate([each.data for each in entries])[order]
    starts = run_starts(keys)
    best = np.maximum.reduceat(scores, starts)
    total = best + tie_breaker * (np.add.reduceat(scores, starts) - best)
    rows, columns = np.divmod(keys[starts], documents)
    return csr_array((total, columns, rows.searchsorted(np.arange(topics + 1))), shape=(topics, documents))


def _search(scorer: _Scorer, depth: int) -> tuple[csr_array, int]:
    """The best documents of each topic, and how many scores were undefined."""
    floors = np.full(scorer.weights[0].shape[0], -np.inf)  # what a document must beat, judging by earlier blocks only

    def steps() -> Iterator[tuple[slice, list[csr_array]]]:
        for scores in in_parallel(scorer.of_clauses, zip(*(each.blocks() for each in scorer.indexes), strict=True)):
            yield from ((topics, scores) for topics in scorer.steps(scores))

    def take(step: tuple[slice, list[csr_array]]) -> tuple[csr_array, int]:
        return _best_candidates(scorer.of_topics(*step), floors[step[0]].copy(), depth)

    found: list[csr_array] = []
    of_this_block: list[csr_array] = []
    undefined = 0
    with progress(f"Ranking with {scorer.model}", len(scorer.indexes[0].lengths)) as advance:
        for best, faults in in_parallel(take, steps()):
            undefined += faults
            of_this_block.append(best)
            if sum(part.shape[0] for part in of_this_block) < len(floors):
                continue
            found.append(csr_array(vstack(of_this_block, format="csr")))
            of_this_block = []
            if sum(part.nnz for part in found[1:]) > found[0].nnz // 4:
                found = [best_per_topic(side_by_side(found), depth)]
                floors[:] = _floors(found[0], depth)
            advance(best.shape[1])
    return best_per_topic(side_by_side(found), depth), undefined


def _best_candidates(scores: csr_array, floors: NDArray[np.float64], depth: int) -> tuple[csr_array, int]:
    keep = np.isfinite(scores.data)
    undefined = scores.nnz - int(np.count_nonzero(keep))
    if np.isfinite(floors).any():
        keep &= scores.data > np.repeat(floors, np.diff(scores.indptr))
    return best_per_topic(scores if keep.all() else only(scores, keep), depth), undefined


def _floors(best: csr_array, depth: int) -> NDArray[np.float64]:
    sizes = np.diff(best.indptr)
    floors = np.full(len(sizes), -np.inf)
    floors[sizes > 0] = np.minimum.reduceat(best.data, best.indptr[:-1][sizes > 0])
    return np.where(sizes == depth, floors, -np.inf)
