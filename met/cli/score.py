"""`met score`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from met.cli import options


@options.with_collection_parts
def command(
    collection: options.Collection,
    systems: options.Systems,
    model: options.Models = None,
    measure: options.Measures = None,
    fields: options.Fields = "title",
    engine: options.Engine = "native",
    against: Annotated[
        str | None, typer.Option(metavar="SYSTEM", help="Compare with this system. Default: no stemming.")
    ] = None,
    test: Annotated[
        str, typer.Option(metavar="randomisation|t|wilcoxon", help="The paired test over topics.")
    ] = "randomisation",
    seed: options.Seed = 0,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write TREC runs and per-topic scores here.")] = None,
    report: options.Report = None,
    explain: Annotated[bool, typer.Option("--explain", help="Explain the topics that each system moved most.")] = False,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
    **parts: Any,
) -> None:
    """Score systems by retrieval, against no stemming, and say whether each gain is more than chance.

    \b
    Examples:
      met score data/ta trunc:4 snowball:tamil my-submission.tsv
      met score data/hi mine=out/v3.tsv --model 'BM25(b=0.4)' --measure nDCG@10
      met score data/bn ngram:4 --fields title,desc --out runs/bn --format json
      met score data/ta my-submission.tsv --against trunc:4 --test t --report report.html
    """
    from met.api.score import score
    from met.report.render import FOR_PROGRAMS

    result = score.result(
        collection,
        *systems,
        model=model,
        measure=measure,
        fields=fields,
        engine=engine,
        against=against,
        test=test,
        seed=seed,
        out=out,
        report=report,
        explain=explain,
        postings=format in FOR_PROGRAMS,  # the other formats do not show them
        table=table,
        **parts,
    )
    options.show(result, format)
