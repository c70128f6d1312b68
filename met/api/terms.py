"""`met terms`: the term list to hand to participants."""

import polars as pl

from met.api.command import Command
from met.api.frame_rows import FrameRows
from met.collection.collection import Collection
from met.collection.load import load_collection
from met.formats.source import Encodings, PathName
from met.tables import Column, Result, Table


@Command
def terms(
    collection: PathName | Collection | None,
    *,
    counts: bool = False,
    docs: PathName | None = None,
    topics: PathName | None = None,
    qrels: PathName | None = None,
    stopwords: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
) -> Result:
    """The words that analysers see, in code point order. A word found only in topics counts 1, so nothing marks it."""
    loaded = load_collection(
        collection, docs=docs, topics=topics, qrels=qrels, stopwords=stopwords, lang=lang, encoding=encoding
    )
    rows = pl.DataFrame({"word": loaded.lexicon.words, "count": loaded.lexicon.counts.clip(min=1)})
    columns = [Column("word", "Word"), Column("count", "Count", "count")][: 1 + counts]
    return Result([Table("terms", f"Term list of {loaded.name}", columns, FrameRows(rows[:, : len(columns)]))])
