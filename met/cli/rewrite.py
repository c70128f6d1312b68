"""`met rewrite`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options


def command(
    collection: options.Collection,
    system: options.System,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the documents, topics and qrels.")],
    to: Annotated[str, typer.Option(metavar="jsonl|trec", help="The format of the documents.")] = "jsonl",
    docs: options.Docs = None,
    topics: options.Topics = None,
    qrels: options.Qrels = None,
    stopwords: options.Stopwords = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Write the corpus and topics as a system rewrites them, for any other engine.

    \b
    Examples:
      met rewrite data/ta snowball:tamil --out rewritten
      met rewrite data/bn my-submission.tsv --out rewritten --to trec
    """
    from met.api.rewrite import rewrite

    options.show(
        rewrite.result(
            collection,
            system,
            out,
            to=to,
            docs=docs,
            topics=topics,
            qrels=qrels,
            stopwords=stopwords,
            lang=lang,
            encoding=encoding,
        ),
        format,
    )
