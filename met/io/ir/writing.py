"""Writing documents, topics, qrels and runs for other engines and for trec_eval."""

import io
from collections.abc import Callable

import polars as pl


def json_documents(documents: pl.DataFrame) -> bytes:
    lines = io.BytesIO()
    documents.select("docno", "text").write_ndjson(lines)
    return lines.getvalue()


def trec_documents(documents: pl.DataFrame) -> bytes:
    docno, text = (
        pl.col(name).str.replace_many(["&", "<", ">"], ["&amp;", "&lt;", "&gt;"]) for name in ("docno", "text")
    )
    records = documents.select(pl.format("<DOC>\n<DOCNO>{}</DOCNO>\n<TEXT>\n{}\n</TEXT>\n</DOC>", docno, text))
    return records.write_csv(include_header=False, quote_style="never").encode()


DOCUMENT_WRITERS: dict[str, Callable[[pl.DataFrame], bytes]] = {"jsonl": json_documents, "trec": trec_documents}


def topic_lines(topics: pl.DataFrame) -> str:
    """An id and its fields on each line, with tabs between."""
    return topics.write_csv(separator="\t", include_header=False, quote_style="never")


def run_lines(ranked: pl.DataFrame, tag: str) -> str:
    """From `topic`, `docno`, `rank` and `score`. Scores are the float32 values that trec_eval 9 ranks by."""
    score = pl.col("score").cast(pl.Float32).cast(pl.Float64)
    return _lines(ranked.select("topic", pl.lit("Q0").alias("0"), "docno", "rank", score, pl.lit(tag).alias("tag")))


def qrels_lines(qrels: pl.DataFrame) -> str:
    return _lines(qrels.select("topic", pl.lit("0").alias("0"), "docno", "grade"))


def without_spaces(rows: pl.DataFrame) -> pl.DataFrame:
    """Ids as TREC's formats can hold them: `a b` as `a%20b`.

    All characters up to `%` are escaped, so that ids stay distinct and in the order by which trec_eval breaks ties.
    """
    escapes = {chr(code): f"%{code:02X}" for code in range(1, ord("%") + 1)}
    return rows.with_columns(pl.col("^(id|topic|docno)$").str.replace_many(escapes))


def _lines(rows: pl.DataFrame) -> str:
    return rows.write_csv(separator=" ", include_header=False, quote_style="never")
