"""`met analyse`: a system's analyses of the term list, and its strength."""

from collections.abc import Sequence

from met.analysers.systems import SystemLike, load_system
from met.api.command import Command
from met.api.frame_rows import FrameRows
from met.api.terms import qrels_if_named
from met.collection.load import CollectionLike, PartLike, StopWordsLike, load_collection
from met.io.morphology.submission import submission_lines
from met.io.source import ColumnChoices, Encodings
from met.metrics.strength import strength, strength_table
from met.report.tables import Column, Result, Table


@Command
def analyse(
    collection: "CollectionLike | None",
    system: SystemLike,
    *,
    docs: "PartLike | None" = None,
    topics: "PartLike | None" = None,
    qrels: "PartLike | None" = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """A row per analysed word, as a submission has it. The table `strength` says how much the system merges."""
    analyser = load_system(system, encoding)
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
    analyses = analyser.analyse(loaded.lexicon)
    columns = [Column("word", "Word"), Column("analysis", "Analysis")]
    listing = Table("analyses", f"{analyser.name} on {loaded.name}", columns, FrameRows(submission_lines(analyses)))
    return Result([listing, strength_table([{"system": analyser.name, **strength(analyses, loaded.lexicon)}])], table)
