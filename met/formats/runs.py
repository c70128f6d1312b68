"""Writing TREC runs and qrels."""

import polars as pl

from met.errors import MetError, quote


def run_lines(ranked: pl.DataFrame, tag: str) -> str:
    """From `topic`, `docno`, `rank` and `score`. Scores are the float32 values that trec_eval 9 ranks by."""
    score = pl.col("score").cast(pl.Float32).cast(pl.Float64)
    return _lines(ranked.select("topic", pl.lit("Q0").alias("0"), "docno", "rank", score, pl.lit(tag).alias("tag")))


def qrels_lines(qrels: pl.DataFrame) -> str:
    return _lines(qrels.select("topic", pl.lit("0").alias("0"), "docno", "grade"))


def _lines(rows: pl.DataFrame) -> str:
    for column in ("topic", "docno"):
        for spaced in rows[column].filter(rows[column].str.contains(r"[ \t\r\n]")).head(1):
            raise MetError(f"TREC's format cannot hold the id {quote(spaced)}, which has white space")
    return rows.write_csv(separator=" ", include_header=False, quote_style="never")
