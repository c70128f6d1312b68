"""What bears on the score of an export: which topics are held out, and where an engine would find other words."""

from collections.abc import Sequence

import polars as pl

from met.collection.collection import Collection
from met.diagnostics import diagnose
from met.exporting.characters import normalised
from met.text import WORD, clean, tokenise


def unseen_share(collection: Collection, fields: Sequence[str]) -> float | None:
    """Of the scored queries' running words that a stemmer would get, those that are in no document."""
    vocabulary = collection.vocabulary
    ids = vocabulary.ids(collection.topic_words(collection.scored_topics, collection.fields(fields))["word"])
    counts = vocabulary.counts[ids[vocabulary.is_analysable[ids]]]
    return float((counts == 0).mean()) if len(counts) else None


def diagnose_markup(collection: Collection) -> None:
    """met counts words without HTML, and an export gets the text as it is stored."""
    chunks = collection.chunks.words
    stored = chunks.select(tokenise(chunks["word"], collection.language).alias("word"), "count").explode("word")
    counted = collection.counts.words.select("word", -pl.col("count").cast(pl.Int64))
    surplus = pl.concat([stored.drop_nulls().cast({"count": pl.Int64}), counted]).group_by("word").sum()
    if len(words := surplus.filter(pl.col("count") != 0).sort(-pl.col("count"), "word")["word"]):
        diagnose("export-markup", count=len(words), examples=words)


def diagnose_unnormalised(collection: Collection, alphabet: frozenset[str]) -> None:
    """An engine's mappings stand in for NFC, and miss some piles of marks."""
    chunks = collection.chunks.words["word"]
    cleaned = clean(chunks)
    chunks, cleaned = chunks.filter(chunks != cleaned), cleaned.filter(chunks != cleaned)
    differs = normalised(chunks, alphabet).str.extract_all(WORD) != cleaned.str.extract_all(WORD)
    if len(missed := chunks.filter(differs)):
        diagnose("export-unnormalised", count=len(missed), examples=missed)
