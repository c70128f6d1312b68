"""The retriever, which is the native engine as a transformer, and the rewriter of documents and queries."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.collection.collection import Collection
from met.collection.grains import replace_words
from met.diagnostics import diagnose
from met.errors import MetError, examples, quote, require
from met.io.markup import decode_entities
from met.pipelines.terms import TextTerms
from met.report.messages import warning
from met.retrieval import native
from met.retrieval.models import parse_model
from met.retrieval.own_documents import diagnose_own_documents, own_documents, runs_without
from met.retrieval.queries import Queries
from met.retrieval.rewriting import Rewriting
from met.retrieval.term_index import Request, TermIndex
from met.text import strings

pt = require("pyterrier", "terrier")
Transformer: Any = pt.Transformer

_ROWS_AT_ONCE = 1000
_CODE_LETTERS = 18
_ALPHABETS = ("abcdefghijklm", "nopqrstuvwxyz")


def texts_of(values: Iterable[Any], column: str) -> pl.Series:
    """With character entities decoded, as in files. A missing value is an empty text."""
    import pandas as pd

    texts = list(values)
    for value in texts:
        if not isinstance(value, str) and pd.isna(value) is not True:
            raise MetError(f"the {column} should be a string, not {quote(value)}")
    return decode_entities(strings(text if isinstance(text, str) else "" for text in texts))


class Retriever(Transformer):  # type: ignore[misc]
    """Given queries it retrieves; given another retriever's results it scores them anew.

    It gives no `docid`: a later Terrier stage would take that for a position in its own index.
    """

    def __init__(self, terms: TextTerms, model: str, num_results: int) -> None:
        self._terms, self.model, self.num_results = terms, model, num_results

    @property
    def _rewriting(self) -> Rewriting:
        assert self._terms.rewriting
        return self._terms.rewriting

    @property
    def _collection(self) -> Collection:
        return self._rewriting.collection

    def __repr__(self) -> str:
        return f"met.retriever({self._collection.name!r}, {self._terms.name!r}, {self.model!r})"

    def get_topics(self, fields: str | Sequence[str] = "title") -> pd.DataFrame:
        """The collection's topics, as `qid` and `query`."""
        with warning():
            self._collection.diagnose_topics(self._collection.fields(fields))
        query = pl.concat_str(self._collection.fields(fields), separator=" ").str.strip_chars()
        return self._collection.topics.select(qid="id", query=query).to_pandas()

    def get_qrels(self) -> pd.DataFrame:
        """The collection's judgments, as `qid`, `docno` and `label`."""
        return self._collection.judged.qrels.select(qid="topic", docno="docno", label="grade").to_pandas()

    def get_corpus_iter(self, *, verbose: bool = False) -> Iterator[dict[str, str]]:
        """The collection's documents, as `docno` and `text`."""
        for frame in self._collection.corpus.read():
            yield from frame.select("docno", "text").iter_rows(named=True)

    def transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        with pt.validate.any(frame, context=self) as accepted:
            accepted.query_frame(extra_columns=["query"])
            accepted.result_frame(extra_columns=["query"])
        frame = frame.drop(columns=["score", "rank"], errors="ignore").astype({"qid": str}).reset_index(drop=True)
        topics = frame[["qid", "query"]].drop_duplicates()
        if len(repeated := topics["qid"][topics["qid"].duplicated()]):
            raise MetError(f"one qid has several queries: {examples(repeated)}")
        texts = pl.DataFrame({"id": strings(topics["qid"]), "title": texts_of(topics["query"], "query")})
        queries, own = self._queries(texts), own_documents(self._collection, texts, ["title"])
        with warning():
            diagnose_own_documents(own)
        if "docno" in frame.columns:
            return self._rescored(frame, pd.Index(topics["qid"]).get_indexer(pd.Index(frame["qid"])), queries, own)
        if frame.empty:
            return frame.assign(docno=pd.Series(dtype=str), rank=pd.Series(dtype=int), score=pd.Series(dtype=float))
        (run,) = runs_without(own, native, Request([self._rewriting], queries), [self.model], self.num_results)
        if run.undefined:
            with warning():
                diagnose("undefined-scores", model=self.model, count=run.undefined)
        ranked = run.ranked(self._collection.docnos)
        found = ranked.select("docno", pl.col("rank") - 1 + pt.model.FIRST_RANK, "score").to_pandas()
        rows = np.repeat(topics.index, (run.documents >= 0).sum(axis=1))
        return pd.concat([frame.loc[rows].reset_index(drop=True), found], axis=1)

    def _queries(self, topics: pl.DataFrame) -> Queries:
        words = self._collection.topic_words(topics, ["title"])
        by_word = pl.Series(self._terms(words["word"]), dtype=pl.List(pl.String))
        return Queries.of_terms(topics["id"], words.with_columns(term=by_word).explode("term").drop_nulls())

    def _rescored(
        self, frame: pd.DataFrame, topics: NDArray[np.intp], queries: Queries, own: NDArray[np.int64]
    ) -> pd.DataFrame:
        """A document with no query term scores 0. One whose score is undefined, or that is the query, is dropped."""
        documents, model = self._positions(strings(frame["docno"].astype(str))), parse_model(self.model)
        scores = np.zeros(len(frame))
        if len(queries.terms):
            index = TermIndex(self._rewriting, queries)
            weights = native.query_matrix(index, queries.clauses, model)
            for first, block in index.blocks():
                arrays = model.term_scores(index.postings(first, block)), block.indices, block.indptr
                rows = np.flatnonzero((documents >= first) & (documents < first + block.shape[1]))
                wanted = weights[topics[rows]].tocoo()  # an entry for each row and term of its query
                if wanted.nnz:
                    term_scores = csr_array(arrays, shape=block.shape).sorted_indices()
                    found = term_scores[wanted.col, documents[rows][wanted.row] - first]
                    scores[rows] = np.bincount(wanted.row, wanted.data * found, len(rows))
        ranked = pt.model.add_ranks(frame.assign(score=scores)[np.isfinite(scores) & (documents != own[topics])].copy())
        order = np.lexsort((ranked["rank"], topics[ranked.index]))
        return pd.DataFrame(ranked.iloc[order].reset_index(drop=True))

    def _positions(self, docnos: pl.Series) -> NDArray[np.int64]:
        own = self._collection.docnos.to_frame("docno").with_row_index("position")
        positions = docnos.to_frame("docno").join(own, on="docno", how="left", maintain_order="left")["position"]
        if positions.has_nulls():
            absent = examples(docnos.filter(positions.is_null()).unique(maintain_order=True))
            raise MetError(f"{self._collection.name} lacks documents that it was given to score: {absent}")
        return positions.to_numpy().astype(np.int64)


class Rewriter(Transformer):  # type: ignore[misc]
    """The former query is kept as `query_0`, as PyTerrier's own rewriters keep it."""

    def __init__(self, terms: TextTerms, columns: Sequence[str], coded: bool) -> None:
        self._terms, self._columns, self._coded = terms, columns, coded

    def __repr__(self) -> str:
        return f"met.rewriter({self._terms.name!r})"

    def transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        columns = self._present(list(frame.columns))
        rewritten = {column: pd.array(self._rewritten(frame[column], column), dtype=str) for column in columns}
        kept = pt.model.push_queries(frame, keep_original=True) if "query" in columns else frame
        return pd.DataFrame(kept.assign(**rewritten))

    def transform_iter(self, records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """A batch at a time, so that a corpus need not fit in memory."""
        records = iter(records)
        while batch := [dict(record) for record in islice(records, _ROWS_AT_ONCE)]:
            for column in self._present(list({key: None for record in batch for key in record})):
                holders = [record for record in batch if column in record]
                texts = self._rewritten([record[column] for record in holders], column)
                for record, text in zip(holders, texts, strict=True):
                    record.update(_former_queries(record) if column == "query" else {})
                    record[column] = text
            yield from batch

    def _present(self, keys: list[str]) -> list[str]:
        with pt.validate.any(keys, context=self) as accepted:
            for column in self._columns:
                accepted.columns(includes=[column])
        return [column for column in self._columns if column in keys]

    def _rewritten(self, values: Iterable[Any], column: str) -> list[str]:
        texts = texts_of(values, column)
        return replace_words(texts, self._terms.language, self._written).to_list() if len(texts) else []

    def _written(self, words: pl.Series) -> pl.Series:
        return strings(" ".join(map(_code if self._coded else _token, terms)) for terms in self._terms(words))


def _former_queries(record: dict[str, Any]) -> dict[str, Any]:
    """What `push_queries` adds to a frame. PyTerrier 1.1.2's `push_queries_dict` never returns."""
    names = ["query"]
    while names[-1] in record:
        names.append(f"query_{len(names) - 1}")
    return {new: record[old] for old, new in pairwise(names)}


def _token(term: str) -> str:
    return "_".join(term.split())


@lru_cache(maxsize=1 << 20)
def _code(term: str) -> str:
    """A hash that English tokenisers, stop lists and stemmers leave alone: no letter doubles, and a digit ends it."""
    number = int.from_bytes(hashlib.blake2b(term.encode(), digest_size=16).digest())
    letters = []
    for at in range(_CODE_LETTERS):
        number, digit = divmod(number, len(_ALPHABETS[0]))
        letters.append(_ALPHABETS[at % 2][digit])
    return "".join(letters) + "0"
