"""`met rewrite`: the corpus and topics as a system rewrites them, for any other engine."""

from collections.abc import Sequence

import polars as pl

from met._util.output import OutputFolder
from met._util.parallel import on_threads
from met._util.progress import progress
from met.analysers.systems import SystemLike, load_system
from met.api.command import Command
from met.collection.counting import replace_words
from met.collection.load import CollectionLike, PartLike, StopWordsLike, load_collection
from met.errors import one_of
from met.io.ir.topics import FIELDS
from met.io.ir.writing import DOCUMENT_WRITERS, qrels_lines, topic_lines
from met.io.source import ColumnChoices, Encodings, PathName
from met.report.tables import Column, Result, Table
from met.retrieval.rewriting import Rewriting


@Command
def rewrite(
    collection: "CollectionLike | None",
    system: SystemLike,
    out: PathName,
    *,
    to: str = "jsonl",
    docs: "PartLike | None" = None,
    topics: "PartLike | None" = None,
    qrels: "PartLike | None" = None,
    stopwords: StopWordsLike | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
) -> Result:
    """Write docs.jsonl (or docs.trec), topics.tsv and qrels.txt under `out`. Terms are parted by single spaces."""
    to, analyser = one_of("document format", to, DOCUMENT_WRITERS), load_system(system, encoding)
    folder = OutputFolder(out)
    folder.claim(f"docs.{to}")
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
    files = {f"docs.{to}": len(loaded.docnos)}
    if loaded.topics.height:
        folder.claim("topics.tsv")
    if loaded.judgments:
        folder.claim("qrels.txt")
    written = Rewriting(loaded, analyser.analyse(loaded.lexicon)).texts_of_words()

    def rewritten(texts: pl.Series) -> pl.Series:
        return replace_words(texts, loaded.language, lambda words: written.gather(loaded.vocabulary.ids(words)))

    def document_lines(documents: pl.DataFrame) -> tuple[bytes, int]:
        return DOCUMENT_WRITERS[to](documents.select("docno", text=rewritten(documents["text"]))), documents.height

    with folder.open(f"docs.{to}") as file, progress("Rewriting", len(loaded.docnos)) as advance:
        for lines, count in on_threads(document_lines, loaded.read_documents()):
            file.write(lines)
            advance(count)
    if loaded.topics.height:
        present = [name for name in FIELDS if name == "title" or (loaded.topics[name] != "").any()]
        fields = (rewritten(loaded.topics[name]).alias(name) for name in present)
        folder.write("topics.tsv", topic_lines(loaded.topics.select("id", *fields)))
        files["topics.tsv"] = loaded.topics.height
    if loaded.judgments:
        folder.write("qrels.txt", qrels_lines(loaded.judgments.qrels))
        files["qrels.txt"] = loaded.judgments.qrels.height
    rows = [{"file": str(folder.path / name), "records": count} for name, count in files.items()]
    columns = [Column("file", "File"), Column("records", "Records", "count")]
    advice = "Index these with a white-space tokeniser, and no lower-casing, stop list or stemmer."
    return Result([Table("files", f"{loaded.name} rewritten by {analyser.name}", columns, rows, [advice])])
