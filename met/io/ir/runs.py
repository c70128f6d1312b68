"""A run in TREC's format: `topic Q0 document rank score tag`. As in trec_eval, the scores give the order."""

import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.ir import qrels
from met.io.source import Source, refuse
from met.io.table import read_table

HEADINGS = {
    **{role: qrels.HEADINGS[role] for role in ("topic", "iteration")},
    "docno": ("docno", *qrels.HEADINGS["docno"]),
    "rank": (),
    "score": ("similarity", "sim"),
    "tag": ("run", "run id", "run name", "name", "system"),
}
_LAYOUT = "expected the columns topic, Q0, document, rank, score and tag, as many on every line"


def read_run(source: Source) -> pl.DataFrame:
    """The columns `topic`, `docno` and `score`."""
    sheet = read_table(source, HEADINGS)
    rows, columns = sheet.rows.with_columns(pl.col(pl.String).replace("", None)), set(sheet.layout.columns)
    if rows.is_empty():
        raise MetError(f"{source} holds no run: it has no line for any topic")
    if absent := [role for role in ("topic", "docno", "score") if role not in columns]:
        raise MetError.at(source, sheet.layout.first_line - 1, f"the header names no {absent[0]} column")
    needed = ["topic", "docno", "score", *(["tag"] if rows["tag"].count() else [])]  # a line may be cut short
    refuse(rows.filter(pl.any_horizontal(pl.col(needed).is_null(), pl.col("rest").is_not_null())), source, _LAYOUT)

    score = pl.col("score").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    rank = pl.col("rank").str.replace(r"[.,]0+$", "").cast(pl.Int64, strict=False)
    for column, is_faulty, kind in (
        ("score", ~score.cast(pl.Float32).is_finite().fill_null(False), "finite"),
        ("rank", rank.is_null() & pl.col("rank").is_not_null(), "whole"),
    ):
        if (faulty := rows.filter(is_faulty)).height:
            refuse(faulty, source, f"the {column} {quote(faulty[column][0])} is no {kind} number")
    rows = rows.select("line", "topic", "docno", rank, score)
    _refuse_repeats(rows, source)
    _compare_orders(rows, source)
    return rows.select("topic", "docno", "score")


def _refuse_repeats(rows: pl.DataFrame, file: object) -> None:
    pair = pl.struct("topic", "docno")
    if (again := rows.filter(~pair.is_first_distinct())).height:
        topic, docno = again.select("topic", "docno").row(0)
        first = rows.filter(topic=topic, docno=docno)["line"][0]
        refuse(again, file, f"document {quote(docno)} is retrieved again for topic {quote(topic)}, as on line {first}")


def _compare_orders(rows: pl.DataFrame, file: object) -> None:
    """Point out ranks that the scores do not bear out: they rise, as distances do, or are all equal."""
    by_rank = pl.col("score").sort_by("rank", "score", descending=[False, True])
    is_flat = (pl.col("score").n_unique() == 1) & (pl.col("rank").n_unique() > 10)
    topics = rows.drop_nulls("rank").group_by("topic").agg(differs=(by_rank.diff() > 0).any() | is_flat)
    if 2 * (differing := int(topics["differs"].sum())) > topics.height:
        diagnose("ranks-unused", file=file, count=differing, total=topics.height)
