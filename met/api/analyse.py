"""`met analyse`: a system's analyses of the term list, and its strength."""

from met.analysers.systems import SystemLike, load_system
from met.api.command import Command
from met.api.frame_rows import FrameRows
from met.collection.collection import Collection
from met.collection.load import load_collection
from met.formats.source import Encodings, PathName
from met.formats.submission import submission_lines
from met.linguistic.strength import strength, strength_table
from met.tables import Column, Result, Table


@Command
def analyse(
    collection: PathName | Collection | None,
    system: SystemLike,
    *,
    docs: PathName | None = None,
    topics: PathName | None = None,
    qrels: PathName | None = None,
    stopwords: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """A row per analysed word, as a submission has it. The table `strength` says how much the system merges."""
    analyser = load_system(system, encoding)
    loaded = load_collection(
        collection, docs=docs, topics=topics, qrels=qrels, stopwords=stopwords, lang=lang, encoding=encoding
    )
    analyses = analyser.analyse(loaded.lexicon)
    columns = [Column("word", "Word"), Column("analysis", "Analysis")]
    listing = Table("analyses", f"{analyser.name} on {loaded.name}", columns, FrameRows(submission_lines(analyses)))
    return Result([listing, strength_table([{"system": analyser.name, **strength(analyses, loaded.lexicon)}])], table)
