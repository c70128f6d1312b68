"""One whole grade for each topic and document: as written, or by the user's rule from clicks or ratings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.source import refuse

LARGEST_GRADE = 10_000  # trec_eval's memory grows with it
CLICKS_ADVICE = "give the fewest clicks for grade 1, 2 and so on, as in --clicks 1,3,10"
_RATING = pl.col("grade").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


@dataclass(frozen=True)
class Grading:
    """The least that earns grade 1, 2 and so on. With neither rule, grades are as written."""

    clicks: Sequence[float] = ()
    ratings: Sequence[float] = ()


def graded(rows: pl.DataFrame, grading: Grading, file: object) -> pl.DataFrame:
    """Distinct judgments, `topic`, `docno` and `grade`, from rows that also have `line`, and perhaps `clicks`."""
    column = "clicks" if "clicks" in rows.columns else "grade"
    if column == "clicks" and not grading.clicks:
        raise MetError(f"{file} holds clicks, which are no grades yet: {CLICKS_ADVICE}")
    if column == "grade" and grading.clicks:
        raise MetError(f"{file} holds grades, so --clicks does not apply")
    rated = rows.drop_nulls(["topic", "docno", column])
    if rated.is_empty():
        raise MetError(f"{file} holds no judgments")
    if unrated := rows.height - rated.height:
        diagnose("unrated-rows", file=file, count=unrated, total=rows.height)
    if grading.clicks:
        return _by_clicks(rated, grading.clicks, file)
    return _by_ratings(rated, grading.ratings, file) if grading.ratings else checked_qrels(rated, file)


def _by_clicks(rows: pl.DataFrame, least: Sequence[float], file: object) -> pl.DataFrame:
    """Too few clicks do not show that a document is not relevant, so it stays unjudged."""
    pairs = _per_pair(rows, pl.col("clicks").sum(), least)
    if (judged := pairs.filter(pl.col("grade") > 0)).is_empty():
        raise MetError(f"no document in {file} has {least[0]:g} clicks for one query, the fewest that --clicks gives")
    diagnose("grades-from-clicks", rule=_shown(least), count=pairs.height - judged.height, total=pairs.height)
    return judged


def _by_ratings(rows: pl.DataFrame, least: Sequence[float], file: object) -> pl.DataFrame:
    if (faulty := rows.filter(~_RATING.is_finite().fill_null(False))).height:
        refuse(faulty, file, f"the rating {quote(faulty['grade'][0])} is no number")
    diagnose("grades-from-ratings", rule=_shown(least))
    return _per_pair(rows.with_columns(_RATING), pl.col("grade").mean(), least)


def _per_pair(rows: pl.DataFrame, amount: pl.Expr, least: Sequence[float]) -> pl.DataFrame:
    pairs = rows.group_by("topic", "docno", maintain_order=True).agg(grade=amount)
    reached = (pl.col("grade").round(9) >= each for each in least)  # a mean may fall short by a rounding error
    return pairs.with_columns(grade=pl.sum_horizontal(reached).cast(pl.Int64))


def _shown(least: Sequence[float]) -> str:
    return ", ".join(f"{each:g} for grade {grade}" for grade, each in enumerate(least, 1))


def checked_qrels(rows: pl.DataFrame, file: object) -> pl.DataFrame:
    """From string columns `topic`, `docno` and `grade`, and `line`. A row present twice counts once."""
    number = pl.col("grade").str.replace(r"[.,]0*$", "").cast(pl.Int64, strict=False)
    unreadable = rows.filter(number.is_null() | ~number.is_between(-LARGEST_GRADE, LARGEST_GRADE))
    if unreadable.height:
        problem = f"the grade {quote(unreadable['grade'][0])} is not a whole number of at most {LARGEST_GRADE:,}"
        is_fraction = unreadable.select((_RATING % 1).first().is_between(0, 1, "none")).item()
        refuse(unreadable, file, f"{problem}. {_ratings_advice(rows)}" if is_fraction else problem)
    distinct = rows.with_columns(grade=number).unique(["topic", "docno", "grade"], keep="first", maintain_order=True)
    clashes = distinct.filter(pl.struct("topic", "docno").is_duplicated()).sort("topic", "docno", "line")
    if clashes.height:
        first, second = clashes.head(2).rows(named=True)
        elsewhere = "too" if first["line"] == second["line"] else f"on line {first['line']}"
        raise MetError.at(
            file,
            second["line"],
            f"the judgments contradict themselves: document {quote(first['docno'])} has grade {second['grade']} for "
            f"topic {quote(first['topic'])}, but {first['grade']} {elsewhere} "
            f"({clashes.select('topic', 'docno').n_unique():,} such pairs in all). {_ratings_advice(rows)}",
        )
    return distinct.select("topic", "docno", "grade")


def _ratings_advice(rows: pl.DataFrame) -> str:
    """The example rounds to the nearest grade."""
    largest = math.ceil(rows.select(_RATING.fill_nan(None).max().clip(1, 4)).item())
    example = ",".join(str(grade + 0.5) for grade in range(largest))
    return f"To grade by a document's mean rating, give the least for grade 1, 2 and so on, as in --ratings {example}"
