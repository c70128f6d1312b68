"""Writing a collection as a system rewrites it, for any other engine. Terms are separated by single spaces."""

import polars as pl

from met._util.output import OutputFolder
from met._util.parallel import in_parallel
from met._util.progress import progress
from met.collection.collection import Collection
from met.collection.grains import replace_words
from met.io.ir.topics import FIELDS
from met.io.ir.writing import DOCUMENT_WRITERS, topic_lines
from met.retrieval.evaluation import RunFiles
from met.retrieval.rewriting import Rewriting

_TOPICS = "topics.tsv"


def claim_rewritten(collection: Collection, folder: OutputFolder) -> None:
    if collection.topics.height:
        folder.claim(_TOPICS)
    if collection.judgments:
        folder.claim(RunFiles(folder).qrels)


def write_rewritten(rewriting: Rewriting, folder: OutputFolder, format: str) -> dict[str, int]:
    """Returns the number of records in each file."""
    collection, written = rewriting.collection, rewriting.texts_of_words()

    def rewritten(texts: pl.Series) -> pl.Series:
        return replace_words(texts, collection.language, lambda words: written.gather(collection.vocabulary.ids(words)))

    def as_written(rows: pl.DataFrame) -> pl.DataFrame:
        """Ids must be spelt as in the judgments."""
        return collection.for_trec(rows) if collection.judgments else rows

    def document_lines(documents: pl.DataFrame) -> tuple[bytes, int]:
        rows = documents.select("docno", text=rewritten(documents["text"]))
        return DOCUMENT_WRITERS[format](as_written(rows)), documents.height

    files = {f"docs.{format}": len(collection.docnos)}
    with folder.open(f"docs.{format}") as file, progress("Rewriting", len(collection.docnos)) as advance:
        for lines, count in in_parallel(document_lines, collection.corpus.read()):
            file.write(lines)
            advance(count)
    if (topics := collection.topics).height:
        # A field is known by its place, so one that is empty still has its column if a later one is not.
        last = max((at for at, name in enumerate(FIELDS) if (topics[name] != "").any()), default=0)
        fields = (rewritten(topics[name]).alias(name) for name in FIELDS[: last + 1])
        folder.write(_TOPICS, topic_lines(as_written(topics.select("id", *fields))))
        files[_TOPICS] = topics.height
    if collection.judgments:
        RunFiles(folder).write_qrels(collection)
        files[RunFiles(folder).qrels] = collection.judgments.qrels.height
    return files
