"""`met check`: what is wrong with a submission, before it is sent."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from met.analysers.external.checking import ERRORS, WARNINGS, check_submission
from met.analyses import Lexicon
from met.api.command import Command
from met.collection.collection import Collection
from met.collection.load import load_collection
from met.errors import MetError
from met.io.morphology.word_lists import read_word_list
from met.io.source import ColumnChoices, Encodings, PathName, Source
from met.languages import language_code
from met.report.tables import Column, Result, Row, Table

_PROBLEM_COLUMNS = [
    Column("line", "Line"),
    Column("severity", "Severity"),
    Column("problem", "Problem"),
    Column("word", "Word"),
    Column("detail", "Detail"),
]


@Command
def check(
    collection: PathName | Collection | None,
    submission: PathName,
    *,
    top: int | None = None,
    docs: PathName | None = None,
    topics: PathName | None = None,
    qrels: PathName | None = None,
    stopwords: PathName | None = None,
    lang: str | None = None,
    scripts: str | Sequence[str] | None = None,
    column: ColumnChoices = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """Every problem of a submission, against a collection or the file of its term list.

    Scoring refuses the file if a row's severity is "error". `top` keeps so many rows of each kind of warning.
    The table "summary" has the coverage and the number of problems of each kind.
    """
    if top is not None and top < 1:
        raise MetError(f"--top must be 1 or more, not {top}")
    if Path(submission).is_dir():
        raise MetError(f"{submission} is a folder. Give the collection first, and then one submission's file")
    in_topics = None
    if collection is not None and not isinstance(collection, Collection) and _is_term_list(Path(collection)):
        if docs or topics or qrels or stopwords or scripts or column:
            raise MetError(f"{collection} is a term list, so the options for the parts of a collection do not apply")
        words = read_word_list(Source.of(collection, "words", encoding))["word"]
        lexicon = Lexicon.of(words, lang and language_code(lang))
    else:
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
        lexicon, in_topics = loaded.lexicon, loaded.vocabulary.is_in_topics[loaded.vocabulary.term_list]
    source = Source.of(submission, "systems", encoding)
    problems, is_analysed, reading = check_submission(source, lexicon)

    counts = dict(problems["problem"].value_counts().iter_rows())
    errors = sum(counts.get(kind, 0) for kind in ERRORS)
    summary: Row = {
        "submission": str(source),
        "reading": reading,
        "accepted": not errors,
        "words": len(lexicon),
        "analysed": int(is_analysed.sum()),
        "coverage": _share(is_analysed),
        "topic_coverage": None if in_topics is None else _share(is_analysed[in_topics]),
        "errors": errors,
        "warnings": problems.height - errors,
    } | {kind.replace(" ", "_"): counts.get(kind, 0) for kind in ERRORS + WARNINGS}
    failures = [f"scoring would refuse {source}: {errors:,} error{'s' * (errors > 1)}"] if errors else []
    return Result([_problem_table(problems, source, top), _summary_table(summary)], table, failures)


def _is_term_list(path: Path) -> bool:
    return path.exists() and not path.is_dir() and path.suffix.lower() != ".toml"


def _share(flags: np.typing.NDArray[np.bool_]) -> float | None:
    return float(flags.mean()) if len(flags) else None


def _problem_table(problems: pl.DataFrame, source: Source, top: int | None) -> Table:
    listed = problems
    if top is not None:
        listed = problems.filter((pl.col("severity") == "error") | (pl.int_range(pl.len()).over("problem") < top))
    hidden = problems.height - listed.height
    notes = [f"{hidden:,} more warnings are not listed; --format tsv lists all."] if hidden else []
    return Table(
        "problems", f"Problems of {source}", _PROBLEM_COLUMNS, listed.to_dicts(), notes if listed.height else ["None."]
    )


def _summary_table(summary: Row) -> Table:
    columns = [Column("words", "Words", "count"), Column("analysed", "Analysed", "count")]
    columns += [Column("coverage", "Coverage", "share")]
    columns += [Column("topic_coverage", "Of topic words", "share")] * (summary["topic_coverage"] is not None)
    columns += [Column("errors", "Errors", "count"), Column("warnings", "Warnings", "count")]
    kinds = [f"{kind}: {count:,}" for kind in ERRORS + WARNINGS if (count := summary[kind.replace(" ", "_")])]
    notes = [f"Read as {summary['reading']}."] if summary["reading"] else []
    if kinds:
        notes.append("; ".join(kinds).capitalize() + ".")
    if summary["accepted"]:
        notes.append("Scoring accepts this file.")
    return Table("summary", "Summary", columns, [summary], notes)
