"""`met tune`."""

from typing import Annotated, Any

import typer

from met.cli import options


@options.with_collection_parts
def command(
    collection: options.Collection,
    spec: Annotated[str, typer.Argument(metavar="SPEC", help="A spec in which [a, b, c] stands for each value.")],
    folds: Annotated[int | None, typer.Option(help="How many parts to split the topics into. Default: 5.")] = None,
    seed: options.Seed = 0,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The weighting model. Default: InL2.")] = None,
    measure: Annotated[str | None, typer.Option(metavar="NAME", help="The measure to maximise. Default: AP.")] = None,
    fields: options.Fields = "title",
    engine: options.Engine = "native",
    report: options.Report = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
    **parts: Any,
) -> None:
    """Search a system's parameters, with the choice cross-validated over topics.

    \b
    Examples:
      met tune data/hi 'yass(threshold=[0.5, 1, 1.5, 2])'
      met tune data/ta '[trunc, ngram]:[3, 4, 5]' --report tuning.html
      met tune data/bn 'cmd:./stem --shortest [2, 3, 4]' --table curve --format tsv
    """
    from met.api.tune import tune

    result = tune.result(
        collection,
        spec,
        folds=folds,
        seed=seed,
        model=model,
        measure=measure,
        fields=fields,
        engine=engine,
        report=report,
        table=table,
        **parts,
    )
    options.show(result, format)
