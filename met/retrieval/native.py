"""The native engine: Terrier's scores from sparse matrix products, without an index or Java."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from met._util.parallel import in_parallel
from met._util.progress import progress
from met.collection.counts import side_by_side
from met.retrieval.models import Model, parse_model
from met.retrieval.run import Run, best_per_topic, only
from met.retrieval.term_index import Queries, TermCounts, TermIndex

SIGNATURE = "native"
IS_THREAD_SAFE = True
_CANDIDATES_PER_STEP = 1_000_000


def model_name(text: str) -> str:
    return str(parse_model(text))


def leaves_out_negative(model: str) -> bool:
    return parse_model(model).leaves_out is not None


def retrieve(counts: TermCounts, queries: Queries, models: Sequence[str], depth: int) -> Iterator[Run]:
    """A run for each model. A document whose score is not a finite number is not retrieved."""
    index = TermIndex(counts, queries.terms)
    for model in map(parse_model, models):
        scores, undefined = _search(index, query_matrix(index, queries.counts, model), model, depth)
        yield Run.of(queries.topic_ids, scores, counts.id_order, undefined)


def query_matrix(index: TermIndex, counts: csr_array, model: Model) -> csr_array:
    """The weight of each term in each topic."""
    counts = index.searched(counts, model.leaves_out)
    per_topic = np.diff(counts.indptr)
    largest = np.maximum.reduceat(counts.data, counts.indptr[:-1][per_topic > 0]) if counts.nnz else counts.data
    weights = model.query_weights(counts.data.astype(np.float64), np.repeat(largest, per_topic[per_topic > 0]))
    return csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


def _search(index: TermIndex, weights: csr_array, model: Model, depth: int) -> tuple[csr_array, int]:
    """The best documents of each topic, and how many scores were undefined."""
    floors = np.full(weights.shape[0], -np.inf)  # what a document must beat, judging by earlier blocks only

    def steps() -> Iterator[tuple[slice, csr_array]]:
        for term_scores in in_parallel(lambda part: _term_scores(index, *part, model), index.blocks()):
            yield from ((topics, term_scores) for topics in _topic_steps(weights, term_scores))

    def take(step: tuple[slice, csr_array]) -> tuple[csr_array, int]:
        topics, term_scores = step
        return _best_candidates(weights[topics], term_scores, floors[topics].copy(), depth)

    found: list[csr_array] = []
    of_this_block: list[csr_array] = []
    undefined = 0
    with progress(f"Ranking with {model}", len(index.lengths)) as advance:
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


def _term_scores(index: TermIndex, first: int, block: csr_array, model: Model) -> csr_array:
    scores = model.term_scores(index.postings(first, block))
    # A sparse product drops sums of zero, yet a document that scores 0 is retrieved. An imaginary part keeps it.
    data = scores if (scores > 0).all() else scores + 1j
    return csr_array((data, block.indices, block.indptr), shape=block.shape)


def _best_candidates(
    weights: csr_array, term_scores: csr_array, floors: NDArray[np.float64], depth: int
) -> tuple[csr_array, int]:
    product = csr_array(weights @ term_scores)
    scores = csr_array((np.ascontiguousarray(product.data.real), product.indices, product.indptr), shape=product.shape)
    keep = np.isfinite(scores.data)
    undefined = scores.nnz - int(np.count_nonzero(keep))
    if np.isfinite(floors).any():
        keep &= scores.data > np.repeat(floors, np.diff(scores.indptr))
    return best_per_topic(scores if keep.all() else only(scores, keep), depth), undefined


def _topic_steps(weights: csr_array, block: csr_array) -> list[slice]:
    """Runs of topics whose candidates fit in memory together."""
    candidates = np.minimum(weights.astype(bool) @ np.diff(block.indptr).astype(np.int64), block.shape[1])
    starts = [0, *(np.flatnonzero(np.diff(np.cumsum(candidates) // _CANDIDATES_PER_STEP)) + 1).tolist()]
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(candidates)], strict=True)]


def _floors(best: csr_array, depth: int) -> NDArray[np.float64]:
    sizes = np.diff(best.indptr)
    floors = np.full(len(sizes), -np.inf)
    floors[sizes > 0] = np.minimum.reduceat(best.data, best.indptr[:-1][sizes > 0])
    return np.where(sizes == depth, floors, -np.inf)
