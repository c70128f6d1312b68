"""Relevance judgments: TREC's four columns, three as in BEIR and Cranfield, and SMART's lists of relevant pairs."""

import polars as pl

from met.errors import MetError, quote
from met.formats.lines import refuse
from met.formats.source import Source
from met.formats.table import read_table

HEADINGS = {
    "topic": ("qid", "query", "query id", "topic id", "num"),
    "iteration": ("iter", "q0"),
    "docno": ("doc", "doc id", "document", "document id", "corpus id", "pid"),
    "grade": ("relevance", "rel", "relevant", "label", "score", "judgment", "judgement"),
}
_LARGEST_GRADE = 10_000  # trec_eval's memory grows with it


def read_qrels(source: Source) -> pl.DataFrame:
    """Distinct judgments: `topic`, `docno` and `grade`."""
    sheet = read_table(source, HEADINGS)
    rows = sheet.rows.with_columns(pl.col(*HEADINGS).replace("", None))
    if not sheet.layout.has_header and rows.height:
        if sheet.layout.separator == "\t":  # as for trec_eval, any white space parts the columns
            rows = _respaced(rows)
        rows = _by_shape(rows)
    elif "grade" not in sheet.layout.columns:
        if len(sheet.layout.columns) > 2:
            raise MetError.at(source, sheet.layout.first_line - 1, "the header names no relevance column")
        rows = rows.with_columns(grade=pl.lit("1"))
    malformed = rows.filter(
        pl.any_horizontal(pl.col("topic", "docno", "grade").is_null(), pl.col("rest").is_not_null())
    )
    refuse(malformed, source, "expected the columns topic, 0, document and grade, as many on every line")
    return checked_qrels(rows, source)


def checked_qrels(rows: pl.DataFrame, file: object) -> pl.DataFrame:
    """From string columns `topic`, `docno` and `grade`, and `line`. A row present twice counts once."""
    if rows.is_empty():
        raise MetError(f"{file} holds no judgments")
    number = pl.col("grade").str.replace(r"[.,]0*$", "").cast(pl.Int64, strict=False)
    unreadable = rows.filter(number.is_null() | ~number.is_between(-_LARGEST_GRADE, _LARGEST_GRADE))
    if unreadable.height:
        grade = quote(unreadable["grade"][0])
        refuse(unreadable, file, f"the grade {grade} is not a whole number of at most {_LARGEST_GRADE:,}")
    rows = rows.with_columns(grade=number).unique(["topic", "docno", "grade"], keep="first", maintain_order=True)
    clashes = rows.filter(pl.struct("topic", "docno").is_duplicated()).sort("topic", "docno", "line")
    if clashes.height:
        first, second = clashes.head(2).rows(named=True)
        raise MetError.at(
            file,
            second["line"],
            f"the judgments contradict themselves: document {quote(first['docno'])} has grade {second['grade']} for "
            f"topic {quote(first['topic'])}, but {first['grade']} on line {first['line']} "
            f"({clashes.select('topic', 'docno').n_unique():,} such pairs in all)",
        )
    return rows.select("topic", "docno", "grade")


def _respaced(rows: pl.DataFrame) -> pl.DataFrame:
    """A tab-separated file's rows, split at spaces too if tabs alone do not give its columns."""
    last_filled = "grade" if rows["grade"].null_count() < rows.height else "docno"
    if not rows[last_filled].has_nulls() and not rows["topic"].str.contains(r"\s").any():
        return rows
    line = pl.concat_str(*HEADINGS, "rest", separator=" ", ignore_nulls=True).str.replace_all(r"\s+", " ")
    return rows.select("line", line.str.splitn(" ", 5).struct.rename_fields([*HEADINGS, "rest"]).struct.unnest())


def _by_shape(rows: pl.DataFrame) -> pl.DataFrame:
    """Name the columns of a file without a header."""
    second = pl.col("iteration")
    if rows["grade"].null_count() > rows.height / 2:
        if rows["docno"].null_count() == rows.height:  # topic, document
            return rows.with_columns(docno=second, grade=pl.lit("1"))
        if rows["iteration"].str.to_uppercase().is_in(["0", "Q0"]).all() and rows["docno"].n_unique() > 1:
            return rows  # TREC's columns without the grade, which is an error
        return rows.with_columns(docno=second, grade="docno", rest="grade")
    zero = r"^0(\.0*)?$"
    if rows["docno"].str.contains(zero).all() and rows["grade"].str.contains(zero).all():  # SMART: all are relevant
        return rows.with_columns(docno=second, grade=pl.when(pl.col("grade").is_not_null()).then(pl.lit("1")))
    return rows
