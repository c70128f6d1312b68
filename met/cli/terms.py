"""`met terms`."""

from typing import Annotated

import typer

from met.cli import options


def command(
    collection: options.Collection,
    counts: Annotated[bool, typer.Option("--counts", help="Add each word's count in the documents.")] = False,
    docs: options.Docs = None,
    topics: options.Topics = None,
    qrels: options.Qrels = None,
    stopwords: options.Stopwords = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    out: options.OutFile = None,
    format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Print the term list to hand to participants, one word a line.

    \b
    Examples:
      met terms data/ta > terms.txt
      met terms data/hi --counts --out terms.tsv
    """
    from met.api.terms import terms

    options.show_data(
        terms.result(
            collection,
            counts=counts,
            docs=docs,
            topics=topics,
            qrels=qrels,
            stopwords=stopwords,
            lang=lang,
            encoding=encoding,
        ),
        format,
        out,
    )
