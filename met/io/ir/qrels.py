"""Relevance judgments: TREC's four columns, three as in BEIR and Cranfield, and SMART's lists of relevant pairs."""

import re

import polars as pl

from met.errors import MetError, quote
from met.io.columns import Columns, Named, are_numbers, heading_key, how_to_name, named_columns
from met.io.source import Source, refuse
from met.io.table import no_such_column, parse_table

HEADINGS = {
    "topic": ("qid", "query", "query id", "topic id", "num"),
    "iteration": ("iter", "q0"),
    "docno": ("doc", "doc id", "document", "document id", "corpus id", "pid"),
    "grade": ("relevance", "rel", "relevant", "label", "score", "judgment", "judgement", "rating"),
}
_NEEDED = {role: HEADINGS[role] for role in ("topic", "docno", "grade")}
_LIKE_A_GRADE = r"(?:grade|releva(?:nt|nce|ncy)|label|judge?ment|rating|verdict|assessment)\d*$"
_LARGEST_GRADE = 10_000  # trec_eval's memory grows with it
_LARGEST_ON_A_SCALE = 10


def read_qrels(source: Source) -> pl.DataFrame:
    """Distinct judgments: `topic`, `docno` and `grade`."""
    data, named = source.data(), named_columns(source, HEADINGS)
    sheet = (
        parse_table(data, source, _NEEDED, _completed(named, data, source))
        if named
        else parse_table(data, source, HEADINGS)
    )
    rows, layout = sheet.rows.with_columns(pl.col(pl.String).replace("", None)), sheet.layout
    if layout.has_header or named:
        absent = [role for role in _NEEDED if role not in layout.columns]
        if absent == ["grade"] and len(layout.columns) == 2:
            rows = rows.with_columns(grade=pl.lit("1"))
        elif absent:
            raise no_such_column(sheet, source, "qrels", absent[0])
        settle_grade(sheet.columns(source, "qrels"))
    elif rows.height:
        rows = _by_shape(_respaced(rows) if layout.separator == "\t" else rows, source)
    malformed = rows.filter(
        pl.any_horizontal(pl.col("topic", "docno", "grade").is_null(), pl.col("rest").is_not_null())
    )
    refuse(malformed, source, "expected the columns topic, 0, document and grade, as many on every line")
    return checked_qrels(rows, source)


def _completed(named: Named, data: bytes, source: Source) -> Named:
    """Where columns are numbered and have no header, the others have their usual places, if those are free."""
    sheet, taken = parse_table(data, source, HEADINGS), {name for names in named.values() for name in names}
    if sheet.layout.has_header or not all(map(str.isdecimal, taken)):
        return named
    is_trec = sheet.rows["grade"].is_not_null().any() and named.get("grade") != ("3",)
    usual = dict(zip(_NEEDED, "134" if is_trec else "123", strict=True))
    return {role: [place] for role, place in usual.items() if place not in taken} | dict(named)


def settle_grade(columns: Columns) -> None:
    """`score` may head any number, so it proves less than `relevance` does."""
    if "grade" not in columns.read or "grade" in columns.named:
        return
    heading, cells = columns.read["grade"]
    is_vague = heading_key(heading) == "score"
    alike = [other for other in columns.unread if re.search(_LIKE_A_GRADE, heading_key(other))]
    columns.settle(
        "grade", [*HEADINGS["grade"], *alike], lambda other: is_vague and are_numbers(other) and len(set(other)) > 1
    )
    if is_vague or columns.part:
        _refuse_counts(pl.Series(cells, dtype=pl.String), 1 if is_vague else 3, columns.file, columns.part, heading)


def _refuse_counts(grades: pl.Series, fewest: int, file: object, part: str | None, column: object) -> None:
    """Grades come from a short scale. `fewest` different values beyond it suggest clicks or ranks."""
    numbers = grades.cast(pl.Float64, strict=False)
    large = numbers.filter(numbers.is_between(_LARGEST_ON_A_SCALE, _LARGEST_GRADE, closed="right"))
    if large.n_unique() >= fewest:
        raise MetError(
            f"{file} has grades up to {max(large):,.0f}, which look like counts of clicks or ranks. Any of 1 or more "
            f"would be relevant. Turn them into grades; or if they are grades, {how_to_name(part, 'grade', [column])}"
        )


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
    """A tab-separated file's rows, split at spaces too, as by trec_eval, if tabs alone do not give its columns."""
    last_filled = "grade" if rows["grade"].null_count() < rows.height else "docno"
    if not rows[last_filled].has_nulls() and not rows["topic"].str.contains(r"\s").any():
        return rows
    line = pl.concat_str(*HEADINGS, "rest", separator=" ", ignore_nulls=True).str.replace_all(r"\s+", " ")
    return rows.select("line", line.str.splitn(" ", 5).struct.rename_fields([*HEADINGS, "rest"]).struct.unnest())


def _by_shape(rows: pl.DataFrame, file: object) -> pl.DataFrame:
    """Name the columns of a file without a header."""
    second = pl.col("iteration")
    if rows["grade"].null_count() > rows.height / 2:
        if rows["docno"].null_count() == rows.height:  # topic, document
            return rows.with_columns(docno=second, grade=pl.lit("1"))
        if rows["iteration"].str.to_uppercase().is_in(["0", "Q0"]).all() and rows["docno"].n_unique() > 1:
            return rows  # TREC's columns without the grade, which is an error
        _refuse_counts(rows["docno"], 1, file, "qrels", 3)
        return rows.with_columns(docno=second, grade="docno", rest="grade")
    zero = r"^0(\.0*)?$"
    if rows["docno"].str.contains(zero).all() and rows["grade"].str.contains(zero).all():  # SMART: all are relevant
        return rows.with_columns(docno=second, grade=pl.when(pl.col("grade").is_not_null()).then(pl.lit("1")))
    _refuse_counts(rows["grade"], 3, file, "qrels", 4)  # TREC's columns prove more, and gains such as 100 occur there
    return rows
