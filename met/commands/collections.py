"""The commands round a collection: its term list, a system's analyses and rewriting, and checks."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from met.commands.command import Collection, System, command
from met.errors import MetError, one_of
from met.options import Argument, Lang, Option, Parts, PathName

if TYPE_CHECKING:
    from met.collection.collection import Collection as Loaded
    from met.report.tables import Output


@command(
    tables="analysers suffix-lists",
    columns="name spec summary languages languages_in_brief parameters needs",
    examples=["met analysers", "met analysers --lang mr", "met analysers --table suffix-lists"],
)
def list_analysers(*, lang: Lang = None) -> Output:
    """List the analysers that a spec can name, with their languages and parameters."""
    from met.report.listings import analyser_tables
    from met.report.tables import Output

    return Output(analyser_tables(lang or None))


@command(
    tables="terms",
    columns="word count",
    examples=["met terms data/ta > terms.txt", "met terms data/hi --counts --out terms.tsv"],
    is_listing=True,
)
def terms(
    collection: Collection,
    *,
    counts: Annotated[
        bool, Option("Add each word's count in the documents. One that only topics hold counts 1.")
    ] = False,
    parts: Parts,
) -> Output:
    """Give the term list to hand to participants, in code point order."""
    import polars as pl

    from met.report.tables import FrameRows, Output, plain_table

    loaded = _unjudged(collection, parts)
    rows = pl.DataFrame({"word": loaded.lexicon.words, "count": loaded.lexicon.counts.clip(min=1)})
    return Output(
        [plain_table("terms", f"Term list of {loaded.name}", FrameRows(rows if counts else rows.drop("count")))]
    )


@command(
    tables="analyses strength",
    columns="word analysis",
    examples=[
        "met analyse data/ta snowball:tamil > snowball.tsv",
        "met analyse data/hi light:hi --table strength --format json",
    ],
    is_listing=True,
)
def analyse(collection: Collection, system: System, *, parts: Parts) -> Output:
    """Give a system's analyses of the term list as a submission, and its strength."""
    from met.analysers.systems import Loader
    from met.metrics.strength import strength
    from met.report.listings import analyses_table, strength_table
    from met.report.tables import Output

    named, loaded = Loader(parts.encoding).system(system), _unjudged(collection, parts)
    analyses = named.analyser(loaded.lexicon)
    listing = analyses_table(analyses, f"{named.name} on {loaded.name}")
    return Output([listing, strength_table([{"system": named.name, **strength(analyses)}])])


@command(
    tables="problems summary",
    columns="line severity problem word detail",
    examples=[
        "met check data/ta runs/submissions/example/ta.tsv",
        "met check terms.txt my-submission.tsv --format tsv",
    ],
    for_people={"top": 10},
)
def check(
    collection: Annotated[
        Any, Argument("A collection, or the file of its term list.", "COLLECTION", accepts="CollectionLike | None")
    ],
    submission: Annotated[PathName, Argument("The file to check.", "SUBMISSION")],
    *,
    top: Annotated[
        int | None, Option("Warnings to list of each kind. Default: 10 in print, else all.", "N"), Field(ge=1)
    ] = None,
    parts: Parts,
) -> Output:
    """List every problem of a submission, before it is sent.

    If scoring would refuse the file, the exit status is 2, and Python gets a RuntimeWarning.
    """
    from met.analysers.external.checking import check_submission
    from met.analysers.spec import split_parameters
    from met.analysers.systems import Loader
    from met.analyses import Lexicon
    from met.collection.load import load_collection
    from met.io.archives import plain_name
    from met.io.morphology.submission import submission_lines
    from met.io.morphology.word_lists import read_word_list
    from met.io.rule_files import is_rule_file
    from met.io.source import Source
    from met.report.listings import problem_tables
    from met.report.phrases import counted
    from met.report.tables import Output

    if Path(submission).is_dir():
        raise MetError(f"{submission} is a folder. Give the collection first, and then one submission's file")
    if isinstance(collection, str | os.PathLike) and _is_term_list(Path(collection)):
        if parts.model_fields_set - {"lang", "encoding"}:
            raise MetError(f"{collection} is a term list, so the options for the parts of a collection do not apply")
        words = read_word_list(Source.of(collection, "words", parts.encoding))["word"]
        lexicon, in_topics = Lexicon.of(words, parts.lang), None
    else:
        loaded = load_collection(collection, parts)
        lexicon, in_topics = loaded.lexicon, loaded.vocabulary.is_in_topics[loaded.vocabulary.term_list]
    path, parameters = (submission, "") if Path(submission).exists() else split_parameters(submission)
    source = Source.of(path, "systems", parts.encoding)
    if is_rule_file(source):  # what is checked is what its rules give
        analyses = Loader(parts.encoding, follows_files=False).system(source.path).analyser(lexicon)
        lines = submission_lines(analyses.frame).write_csv(separator="\t", include_header=False, quote_style="never")
        source = Source(source.path.with_name(plain_name(source.path).name), content=lines.encode())
    problems, summary = check_submission(source, lexicon, in_topics, parameters)
    failures = [f"scoring would refuse {source}: {counted(summary['errors'], 'error')}"] if summary["errors"] else []
    return Output(problem_tables(problems, summary, top), failures=failures)


@command(
    tables="files",
    columns="file records",
    examples=[
        "met rewrite data/ta snowball:tamil --out rewritten",
        "met rewrite data/bn my-submission.tsv --out rewritten --to trec",
    ],
)
def rewrite(
    collection: Collection,
    system: System,
    out: Annotated[PathName, Option("The folder for the documents, topics and qrels.", "DIR")],
    *,
    to: Annotated[str, Option("The format of the documents.", "jsonl|trec")] = "jsonl",
    parts: Parts,
) -> Output:
    """Write the corpus and topics as a system rewrites them, for any other engine."""
    from met._util.output import OutputFolder
    from met.analysers.systems import Loader, require_words
    from met.collection.load import load_collection
    from met.io.ir.writing import DOCUMENT_WRITERS
    from met.report.tables import Output, plain_table
    from met.retrieval.rewriting import Rewriting
    from met.retrieval.rewritten_files import claim_rewritten, write_rewritten

    to, named, folder = (
        one_of("document format", to, DOCUMENT_WRITERS),
        Loader(parts.encoding).system(system),
        OutputFolder(out),
    )
    require_words(named, "rewrite")
    folder.claim(f"docs.{to}")
    loaded = load_collection(collection, parts)
    claim_rewritten(loaded, folder)
    files = write_rewritten(Rewriting(loaded, named.analyser(loaded.lexicon)), folder, to)
    rows = [{"file": str(folder.path / name), "records": count} for name, count in files.items()]
    advice = "Index these with a white-space tokeniser, and no lower-casing, stop list or stemmer."
    return Output([plain_table("files", f"{loaded.name} rewritten by {named.name}", rows, [advice])])


def _unjudged(collection: Any, parts: Parts) -> Loaded:
    """The term list needs no judgments, so a collection's own are left unread, and cannot be at fault."""
    from met.collection.load import load_collection
    from met.collection.parts import UNREAD

    return load_collection(collection, parts.model_copy(update={"qrels": UNREAD}) if parts.qrels is None else parts)


def _is_term_list(path: Path) -> bool:
    return path.exists() and not path.is_dir() and path.suffix.lower() != ".toml"
