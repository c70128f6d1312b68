"""Writing documents and topics."""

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
