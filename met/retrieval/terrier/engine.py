"""The engine that searches a real Terrier index. Results leave Java as arrays, far quicker than a row at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.progress import progress
from met.errors import MetError
from met.retrieval.models import NegativeRule, without_negative
from met.retrieval.run import Run, best_per_topic, only
from met.retrieval.term_index import Request, TermCounts, TermIndex
from met.retrieval.terrier.index import Index, index_of
from met.retrieval.terrier.java import TERRIER_VERSION, started_pyterrier, terrier
from met.retrieval.terrier.models import TerrierModel, parse_terrier_model

SIGNATURE, USUAL_MODEL = f"terrier-{TERRIER_VERSION}", "InL2"
IS_THREAD_SAFE = False  # its settings belong to the whole process
# Only matching runs: no query language, term pipeline or look-up of ids.
_STAGES = {"matchopql": "on", "localmatching": "on"} | dict.fromkeys(
    ("terrierql", "parsecontrols", "parseql", "applypipeline", "filters", "decorate"), "off"
)


def model_name(text: str) -> str:
    return str(parse_terrier_model(text))


def leaves_out_negative(model: str) -> bool:
    return parse_terrier_model(model).leaves_out is not None


def index_bytes(_fields: Sequence[TermCounts]) -> None:
    """This index has stand-ins for terms, so its size says nothing."""


def retrieve(request: Request, models: Sequence[str], depth: int) -> Iterator[Run]:
    """A run for each model, all from one index. A document whose score is not a finite number is not retrieved."""
    counts, queries = request.fields[0], request.queries
    if counts.stacked or not request.is_plain:
        raise MetError(
            "met's Terrier engine has no stacked tokens, field boosts or --operator and. Use --engine native or lucene"
        )
    started_pyterrier()
    index, parsed = index_of(counts), list(map(parse_terrier_model, models))
    stand_ins = index.stand_ins(queries.terms)
    frequencies = TermIndex(counts, queries) if any(model.leaves_out for model in parsed) else None
    for model in parsed:
        searched = frequencies.searched(queries.clauses, model.leaves_out) if frequencies else queries.counts
        scores, undefined = search(index, searched, stand_ins, model, depth)
        yield Run.of(queries.topic_ids, scores, counts.id_order, undefined)


def search(
    index: Index, counts: csr_array, stand_ins: Sequence[str], model: TerrierModel, depth: int
) -> tuple[csr_array, int]:
    """For topics x terms counts: the scores of each topic's best documents, and how many scores were undefined.

    A NaN upsets the heap in which Terrier keeps its best documents. So where one may occur, Terrier is asked for
    every candidate, and the cut is made here.
    """
    documents: list[NDArray[np.int32]] = []
    scores: list[NDArray[np.float64]] = []
    undefined = 0
    with terrier() as pt, index.opened(pt) as opened, progress(f"Ranking with {model}", counts.shape[0]) as advance:
        manager, size = pt.terrier.Retriever(opened).manager, len(opened)
        controls = _STAGES | dict(model.controls)
        last_pass = controls | {"qe": "off"} if model.leaves_out else controls
        for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
            terms = zip(counts.indices[start:end].tolist(), counts.data[start:end].tolist(), strict=True)
            query = " ".join(pt.terrier.Retriever.matchop(stand_ins[term], count) for term, count in terms)
            if query and model.leaves_out and "qe" in controls:
                query = _expanded(pt, manager, opened, query, controls, model.leaves_out)
            for asked in (size,) if model.formula.often_undefined else (min(depth, size), size):
                row = _answer(pt, manager, query, last_pass | {"end": str(asked - 1)}, size)
                if (finite := np.isfinite(row.data)).all():
                    break
            undefined += int(np.count_nonzero(~finite))
            best = best_per_topic(only(row, finite), depth)
            documents.append(best.indices)
            scores.append(best.data)
            advance(1)
    starts = np.cumsum([0, *map(len, documents)])
    arrays = np.concatenate([np.zeros(0), *scores]), np.concatenate([np.zeros(0, np.int32), *documents]), starts
    return csr_array(arrays, shape=(counts.shape[0], size)), undefined


def _finished(pt: Any, manager: Any, query: str, controls: dict[str, str]) -> Any:
    request = manager.newSearchRequest("topic")
    request.setOriginalQuery(query)
    for control, value in controls.items():
        request.setControl(control, value)
    manager.runSearchRequest(request)
    return pt.java.cast("org.terrier.querying.Request", request)


def _expanded(pt: Any, manager: Any, index: Any, query: str, controls: dict[str, str], leaves_out: NegativeRule) -> str:
    """The query as Terrier expands it, without the terms whose idf is negative."""
    terms = _finished(pt, manager, query, controls).getMatchingQueryTerms()
    names, lexicon = [term.getKey().toString() for term in terms], index.getLexicon()
    weights = csr_array([[term.getValue().getWeight() for term in terms]])
    entries = map(lexicon.getLexiconEntry, names)
    df, cf = np.array([(e.getDocumentFrequency(), e.getFrequency()) if e else (0, 0) for e in entries], dtype=float).T
    kept = without_negative(weights, leaves_out(df, cf, len(index)), df > 0)
    spelt = [pt.terrier.Retriever.matchop(names[at]) for at in kept.indices]  # it would round weights to six places
    return " ".join(f"#combine:0={weight:.17f}({term})" for term, weight in zip(spelt, kept.data, strict=True))


def _answer(pt: Any, manager: Any, query: str, controls: dict[str, str], size: int) -> csr_array:
    """One query's scores, as a 1 x documents matrix."""
    if not query:
        return csr_array((1, size))
    results = _finished(pt, manager, query, controls).getResultSet()
    found = results.getResultSize()
    scores = np.array(results.getScores()[:found], dtype=np.float64)
    return csr_array((scores, np.array(results.getDocids()[:found], dtype=np.int32), [0, found]), shape=(1, size))
