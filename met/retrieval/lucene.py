"""The engine that builds a real Lucene index from term counts, and searches it with Lucene's own queries and BM25.

It shares no scoring with the native engine, not even the making of clauses from tokens, so each checks the other.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from met import limits
from met._util.arrays import offsets
from met._util.cache import MANIFEST, cached
from met._util.parallel import in_parallel
from met._util.progress import progress
from met.analysers.lucene.bridge import Bridge, Bytes, ask, packed
from met.analysers.lucene.jars import LUCENE_VERSION
from met.analysers.spec import parse_spec
from met.errors import MetError, quote
from met.retrieval.models import Model, parse_model
from met.retrieval.run import Run
from met.retrieval.term_index import Request, TermCounts

SIGNATURE, USUAL_MODEL = f"lucene-{LUCENE_VERSION}", "LuceneBM25"
IS_THREAD_SAFE = True
_TERM_BYTES = 32_766
_TOPICS_PER_BATCH = 250


def model_name(text: str) -> str:
    return str(_model(text))


def leaves_out_negative(_model: str) -> bool:
    return False


def index_bytes(fields: Sequence[TermCounts]) -> int:
    """Of terms, frequencies and norms. A deployed index mostly holds positions and the text as well."""
    index = _index_of(fields)
    return sum(file.stat().st_size for file in index.iterdir() if file.name != MANIFEST)


def retrieve(request: Request, models: Sequence[str], depth: int) -> Iterator[Run]:
    """A run for each model, all from one index."""
    parsed, index = list(map(_model, models)), _index_of(request.fields)
    topic_ids, id_order = request.queries.topic_ids, request.fields[0].id_order
    batches = [range(len(topic_ids))[at : at + _TOPICS_PER_BATCH] for at in range(0, len(topic_ids), _TOPICS_PER_BATCH)]
    for model in parsed:
        replies = [[np.zeros(0, np.uint8)] * 3]
        with progress(f"Ranking with {model}", len(batches)) as advance:
            for reply in in_parallel(partial(_search, index, request, model, min(depth, len(id_order))), batches):
                replies.append(reply)
                advance(1)
        sizes, documents, scores = (np.concatenate(column) for column in zip(*replies, strict=True))
        entries = scores.view("<f4").astype(np.float64), documents.view("<i4"), offsets(sizes.view("<i4"))
        yield Run.of(topic_ids, csr_array(entries, shape=(len(topic_ids), len(id_order))), id_order)


def _model(text: str) -> Model:
    spec = parse_spec(text)
    if spec.name.lower() != USUAL_MODEL.lower():
        raise MetError(
            f"the Lucene engine has only {USUAL_MODEL}, not {quote(spec.name)}. Use that, or --engine native or terrier"
        )
    return parse_model(text)


def _search(index: Path, request: Request, model: Model, depth: int, topics: range) -> list[Bytes]:
    tokens = request.queries.tokens.filter(pl.col("topic").is_between(topics.start, topics.stop, "left"))
    starts = np.searchsorted(tokens["topic"].to_numpy(), [*topics, topics.stop])
    return ask(
        "search",
        *(str(index), _floats([model.parameters["k1"], model.parameters["b"]]), _ints([depth])),
        *(str(request.requires_all), _floats([request.tie_breaker]), _floats(request.boosts)),
        _ints([limits.PATHS_PER_CLAUSE]),
        *(*packed(request.queries.topic_ids[topics.start : topics.stop]), _ints(starts)),
        *(*packed(tokens["term"]), _ints(tokens["position"]), _ints(tokens["length"])),
    )


def _index_of(fields: Sequence[TermCounts]) -> Path:
    """Built now, unless the cache holds that of equal counts."""
    key = [LUCENE_VERSION, *(field.key for field in fields)]
    return cached("lucene", key, partial(_build, fields), label=f"Lucene's index of {fields[0].name}")


def _build(fields: Sequence[TermCounts], folder: Path) -> None:
    """In a process of its own, which holds the unfinished index and then gives its memory back."""
    vocabularies = list(map(_indexable_terms, fields))
    blocks = [field.counts_of(terms)[1]() for field, terms in zip(fields, vocabularies, strict=True)]
    lengths, first = [field.lengths for field in fields], 0
    with closing(Bridge()) as java, progress("Indexing with Lucene", len(lengths[0])) as advance:
        java.ask("begin index", str(folder), *(buffer for terms in vocabularies for buffer in packed(terms)))
        for of_fields in zip(*blocks, strict=True):
            size = of_fields[0].shape[1]
            arrays: list[NDArray[Any]] = []
            for own_lengths, block in zip(lengths, of_fields, strict=True):
                by_document = block.tocsc()
                arrays += own_lengths[first : first + size], by_document.indptr, by_document.indices, by_document.data
            java.ask("add documents", *map(_ints, arrays))
            first += size
            advance(size)
        java.ask("end index")


def _indexable_terms(field: TermCounts) -> pl.Series:
    terms = field.terms()
    if len(too_long := terms.filter(terms.str.len_bytes() > _TERM_BYTES)):
        raise MetError(
            f"{field.name} gives the term {quote(too_long[0])}, which is over Lucene's limit of {_TERM_BYTES:,} bytes. "
            "Shorten or drop such terms, as the filters truncate and length do"
        )
    return terms


def _ints(values: ArrayLike) -> NDArray[np.int32]:
    return np.asarray(values, "<i4")


def _floats(values: ArrayLike) -> NDArray[np.float32]:
    return np.asarray(values, "<f4")
