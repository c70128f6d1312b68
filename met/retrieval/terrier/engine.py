"""The `Engine` protocol, on Terrier."""

from collections.abc import Iterator, Sequence

from met.retrieval.rewriting import Queries, Rewriting
from met.retrieval.run import DEPTH, Run, undefined_notes
from met.retrieval.term_index import TermIndex
from met.retrieval.terrier.index import index_of
from met.retrieval.terrier.java import TERRIER_VERSION, started_pyterrier
from met.retrieval.terrier.models import parse_terrier_model
from met.retrieval.terrier.search import search


def model_name(text: str) -> str:
    return str(parse_terrier_model(text))


def leaves_out_negative(model: str) -> bool:
    return parse_terrier_model(model).leaves_out is not None


def signature() -> str:
    return f"terrier-{TERRIER_VERSION}"


def retrieve(rewriting: Rewriting, queries: Queries, models: Sequence[str], depth: int = DEPTH) -> Iterator[Run]:
    """A run for each model, all from one index. A document whose score is not a finite number is not retrieved."""
    started_pyterrier()
    index = index_of(rewriting)
    stand_ins = index.stand_ins(queries.terms)
    frequencies = TermIndex(rewriting, queries.terms)
    for model in map(parse_terrier_model, models):
        counts = frequencies.searched(queries.counts, model.leaves_out)
        scores, undefined = search(index, counts, stand_ins, model, depth)
        yield Run.of(queries.topic_ids, scores, rewriting.collection, undefined_notes(model, undefined))
