"""`met score`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options


def command(
    collection: options.Collection,
    systems: options.Systems,
    model: options.Models = None,
    measure: options.Measures = None,
    fields: options.Fields = "title",
    engine: options.Engine = "native",
    docs: options.Docs = None,
    topics: options.Topics = None,
    qrels: options.Qrels = None,
    stopwords: options.Stopwords = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write TREC runs and per-topic scores here.")] = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """Score systems by retrieval, against no stemming.

    \b
    Examples:
      met score data/ta trunc:4 snowball:tamil my-submission.tsv
      met score data/hi mine=out/v3.tsv --model 'BM25(b=0.4)' --measure nDCG@10
      met score data/bn ngram:4 --fields title,desc --out runs/bn --format json
    """
    from met.api.score import score

    result = score.result(
        collection,
        *systems,
        model=model,
        measure=measure,
        fields=fields,
        engine=engine,
        docs=docs,
        topics=topics,
        qrels=qrels,
        stopwords=stopwords,
        lang=lang,
        encoding=encoding,
        out=out,
        table=table,
    )
    options.show(result, format)
