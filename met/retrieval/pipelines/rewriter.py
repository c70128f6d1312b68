"""A transformer that replaces the words of documents and queries by a system's terms."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import pandas as pd
import polars as pl

from met.collection.pieces import replace_words
from met.retrieval.pipelines.text_terms import TextTerms
from met.retrieval.pipelines.transformer import Transformer, pt, texts_of
from met.text import strings

_ROWS_AT_ONCE = 1000
_CODE_LETTERS = 18
_ALPHABETS = ("abcdefghijklm", "nopqrstuvwxyz")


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
        return strings(" ".join(map(_code, terms) if self._coded else terms) for terms in self._terms(words))


def _former_queries(record: dict[str, Any]) -> dict[str, Any]:
    """What `push_queries` adds to a frame. PyTerrier 1.1.2's `push_queries_dict` never returns."""
    names = ["query"]
    while names[-1] in record:
        names.append(f"query_{len(names) - 1}")
    return {new: record[old] for old, new in pairwise(names)}


@lru_cache(maxsize=1 << 20)
def _code(term: str) -> str:
    """A hash that English tokenisers, stop lists and stemmers leave alone: no letter doubles, and a digit ends it."""
    number = int.from_bytes(hashlib.blake2b(term.encode(), digest_size=16).digest())
    letters = []
    for at in range(_CODE_LETTERS):
        number, digit = divmod(number, len(_ALPHABETS[0]))
        letters.append(_ALPHABETS[at % 2][digit])
    return "".join(letters) + "0"
