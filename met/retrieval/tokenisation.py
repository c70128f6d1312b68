"""A collection as an analyser of raw text indexes it.

One that never looks across white space runs on the distinct chunks alone, if a sample of the documents bears that out.
Any other runs on every document, and what is counted is each position's word together with its terms.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met._util.arrays import count_matrix
from met._util.digest import digest, short
from met._util.progress import progress
from met.analysers.text_analyser import TextAnalyser
from met.collection.collection import Collection
from met.collection.grains import WHITE_SPACE, Occurrences, encoded
from met.collection.judgments import without
from met.diagnostics import diagnose
from met.errors import MetError
from met.io.ir.topics import AS_STORED
from met.retrieval.indexing import Indexing
from met.retrieval.queries import Queries
from met.text import fold

OWN_STOP_WORDS = "own"  # in a signature
_PARTING, _ITS_STAND_IN = "\0", "\u2400"  # between a position's word and its terms
_IS_STACKED = (
    (pl.col("position") == pl.col("position").shift()) & (pl.col("text") == pl.col("text").shift())
).fill_null(False)
# Numbers the positions that hold a token, through all texts.
PLACE = (~_IS_STACKED).cum_sum().alias("place")


class Tokenisation(Indexing):
    def __init__(self, collection: Collection, analyser: TextAnalyser, name: str) -> None:
        self.collection, self._analyser = collection, analyser
        self._by_chunk = analyser.sees == "chunks" and _holds_by_chunk(analyser, collection.chunks.sample)
        if self._by_chunk:
            self.counts = collection.chunks
        else:
            key = _fixed_output(analyser, collection.counts.sample)
            self.counts = collection.counts_by(_Positions(analyser, name, key or name), afresh=not key)
        tokens = self.tokens_of_units(with_words=False)
        if tokens.is_empty():
            raise MetError(f"{name} gives no token for any document of {collection.name}")
        self._units, self._terms = tokens["text"].to_numpy(), tokens["term"]
        self._is_stacked = tokens.select(_IS_STACKED).to_series().to_numpy()
        self._topic_tokens: dict[str, pl.DataFrame] = {}
        if analyser.is_engines_own and len(collection.stop_list.words):
            diagnose("own-stop-words")

    def tokens_of_units(self, *, with_words: bool) -> pl.DataFrame:
        """TOKENS, in which each unit is a text."""
        units = self.counts.words["word"]
        if self._by_chunk:
            with progress(f"Analysing {len(units):,} distinct chunks", 1) as advance:
                return self._unstopped(self._analyser.tokens(units, with_words=with_words, advance=advance))
        parts = units.str.split(_PARTING).to_frame("parts").with_row_index("text")
        word, terms = pl.col("parts").list.first().replace("", None), pl.col("parts").list.slice(1)
        return self._unstopped(parts.select("text", term=terms, position=0, length=1, word=word).explode("term"))

    @cached_property
    def digest(self) -> str:
        return digest(self.counts.digest, self._units, self._terms, self._is_stacked)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        further = np.bincount(self._units[~self._is_stacked], minlength=self.counts.words.height) - 1
        counted = self.counts.documents["length"].to_numpy()
        return np.asarray(counted + self.counts.weighted_lengths(further.astype(np.int32)))

    @property
    def stacked(self) -> int:
        return int(self.counts.words["count"].to_numpy()[self._units[self._is_stacked]].sum(dtype=np.int64))

    def occurrences(self) -> tuple[NDArray[np.integer], pl.Series]:
        return self._units, self._terms

    def units_of(self, terms: pl.Series) -> csr_array:
        own = pl.DataFrame({"unit": self._units, "term": self._terms})
        return count_terms(terms, own, "unit", self.counts.words.height)

    def queries(self, topics: pl.DataFrame, fields: Sequence[str]) -> Queries:
        """Each token also has its `word` as the topic writes it."""
        columns = [AS_STORED[field] for field in fields] if self._analyser.is_engines_own else fields
        texts = topics.select(pl.concat_str(columns, separator=" ").str.strip_chars()).to_series()
        if (key := digest(texts)) not in self._topic_tokens:
            tokens = self._analyser.tokens(_as_given(self._analyser, texts), is_query=True)
            self._topic_tokens[key] = self._unstopped(tokens if self._by_chunk else _without_partings(tokens))
        tokens = self._topic_tokens[key].rename({"text": "topic"})
        tokenless = without(topics["id"].filter(texts != ""), topics["id"].gather(tokens["topic"]))
        if len(lost := tokenless.filter(tokenless.is_in(self.collection.judged.topics.implode()))):
            diagnose("tokenless-topics", count=len(lost), total=len(self.collection.judged.topics), examples=lost)
        return Queries(topics["id"], tokens)

    def settings(self, queries: Queries) -> dict[str, str]:
        """The digests of the data are of its words, so the system's has all else that it made of the text."""
        data = {part: short(value) for part, value in self.collection.digests.items()}
        scored = queries.tokens.select(
            "term", "position", "length", id=queries.topic_ids.gather(queries.tokens["topic"])
        )
        scored = scored.filter(pl.col("id").is_in(self.collection.judged.topics.implode())).sort(
            "id", maintain_order=True
        )
        stop = {"stop": OWN_STOP_WORDS} if self._analyser.is_engines_own else {}
        return data | stop | {"system": short(digest(self.digest, scored))}

    def _unstopped(self, tokens: pl.DataFrame) -> pl.DataFrame:
        """Without the positions whose word is on the collection's stop list. A term stands for an untold word."""
        stop_words = self.collection.stop_list.words
        if self._analyser.is_engines_own or stop_words.is_empty():
            return tokens
        if tokens["word"].has_nulls():
            diagnose("stop-list-on-terms")
        words = fold(tokens["word"].fill_null(tokens["term"]), self.collection.language)
        stopped = tokens.select(PLACE, is_stop=words.is_in(stop_words.implode()))
        return tokens.filter(~stopped.select(pl.col("is_stop").first().over("place")).to_series())


@dataclass(frozen=True)
class _Positions:
    """The `Grain` of an analyser that sees whole texts."""

    analyser: TextAnalyser
    system: str
    key: object
    name, spreads_its_work = "tokens", True

    @property
    def as_stored(self) -> bool:
        return self.analyser.is_engines_own

    def split(self, texts: pl.Series, advance: Callable[[float], None]) -> Occurrences:
        try:
            tokens = _without_partings(self.analyser.tokens(_as_given(self.analyser, texts), advance=advance))
        except ChildProcessError as error:
            raise MetError(f"a process that ran {self.system} crashed, or was killed for lack of memory") from error
        if tokens.select(_IS_STACKED.any()).item():
            by_place = tokens.group_by(PLACE, maintain_order=True)
            tokens = by_place.agg(pl.col("text", "word").first(), pl.col("term").str.join(_PARTING))
        units = tokens["word"].fill_null("") + _PARTING + tokens["term"]
        distinct, counts = encoded(units, tokens["text"].to_numpy().searchsorted(np.arange(len(texts) + 1)))
        counts.sum_duplicates()
        return distinct, counts


def _as_given(analyser: TextAnalyser, texts: pl.Series) -> pl.Series:
    return texts if analyser.is_engines_own else texts.str.normalize("NFC")


def _without_partings(tokens: pl.DataFrame) -> pl.DataFrame:
    return tokens.with_columns(pl.col("word", "term").str.replace_all(_PARTING, _ITS_STAND_IN, literal=True))


def _fixed_output(analyser: TextAnalyser, sample: pl.Series) -> str | None:
    """What its counts are cached under. The sample shows most changes that the recipe misses, as of an import."""
    fingerprint = analyser.recipe.fingerprint() if analyser.recipe else None
    return fingerprint and digest(fingerprint, analyser.tokens(sample))


def _holds_by_chunk(analyser: TextAnalyser, texts: pl.Series) -> bool:
    """Whether these texts give the same tokens whole as they do chunk by chunk."""
    chunks = texts.str.extract_all(f"[^{WHITE_SPACE}]+").explode().drop_nulls()
    whole, apart = (analyser.tokens(each, with_words=False).select("term", _IS_STACKED) for each in (texts, chunks))
    return whole.equals(apart)


def count_terms(terms: pl.Series, occurrences: pl.DataFrame, column: str, width: int) -> csr_array:
    """How often each of these terms is the `term` of each id in a column: terms x `width` ids."""
    found = occurrences.join(terms.to_frame("term").with_row_index("row"), on="term")
    return count_matrix(found["row"].to_numpy(), found[column].to_numpy(), (len(terms), width))
