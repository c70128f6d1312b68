"""`met terms`: the term list to hand to participants."""

from collections.abc import Sequence

import polars as pl

from met.api.command import Command
from met.api.frame_rows import FrameRows
from met.collection.collection import Collection
from met.collection.load import CollectionLike, PartLike, StopWordsLike, load_collection
from met.collection.parts import UNREAD
from met.io.source import ColumnChoices, Encodings
from met.report.tables import Column, Result, Table


def qrels_if_named(collection: "CollectionLike | None", qrels: "PartLike | None") -> "PartLike | None":
    """The term list needs no judgments, so a collection's own are left unread, and cannot be at fault."""
    return UNREAD if qrels is None and not isinstance(collection, Collection) else qrels


@Command
def terms(
    collection: "CollectionLike | None",
    *,
    counts: bool = False,
    docs: "PartLike | None" = None,
    topics: "PartLike | None" = None,
    qrels: "PartLike | None" = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
) -> Result:
    """The words that analysers see, in code point order. A word found only in topics counts 1, so nothing marks it."""
    qrels = qrels_if_named(collection, qrels)
    loaded = load_collection(
        collection,
        docs=docs,
        topics=topics,
        qrels=qrels,
        stopwords=stopwords,
        lang=lang,
        scripts=scripts,
        column=column,
        encoding=encoding,
    )
    rows = pl.DataFrame({"word": loaded.lexicon.words, "count": loaded.lexicon.counts.clip(min=1)})
    columns = [Column("word", "Word"), Column("count", "Count", "count")][: 1 + counts]
    return Result([Table("terms", f"Term list of {loaded.name}", columns, FrameRows(rows[:, : len(columns)]))])
