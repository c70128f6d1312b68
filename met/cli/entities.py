"""`met entities`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options

_PREDICTIONS = "Each recogniser's tags for the gold's tokens, perhaps as NAME=FILE."
_CODES = "A table of entity, target, code and fault, or a sheet from --review."
_ANALYSER = "Labelled morphs or an analyser's output, from which to derive the codes that --codes lacks."
_REVIEW = "Write a sheet on which to give targets and correct codes. An existing sheet is only added to."


def command(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="Entity tags in GermEval's or CoNLL's columns.")],
    predictions: Annotated[list[str], typer.Argument(metavar="PREDICTION", help=_PREDICTIONS)],
    level: Annotated[
        str, typer.Option(metavar="outer|inner|both", help="The levels of nested tags to score.")
    ] = "both",
    scheme: Annotated[
        str | None, typer.Option(metavar="iob2|iob1|iobes", help="The tag scheme of all files. Default: detected.")
    ] = None,
    codes: Annotated[Path | None, typer.Option(metavar="FILE", help=_CODES)] = None,
    analyser: Annotated[str | None, typer.Option(metavar="SYSTEM", help=_ANALYSER)] = None,
    review: Annotated[Path | None, typer.Option(metavar="FILE", help=_REVIEW)] = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    report: options.Report = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """Score entity recognisers, and tell whether they fail where morphology is hard.

    The tables are scores, types, levels, subsets and entities; with --codes also codes, codes-by-type, complexity,
    gap, gap-examples and faults.

    \b
    Examples:
      met entities gold.tsv crf.tsv gazetteer.tsv --level outer
      met entities gold.tsv crf.tsv --codes targets.tsv --analyser smor.txt --review codes.tsv
      met entities gold.tsv crf.tsv gazetteer.tsv --codes codes.tsv --table gap-examples
    """
    from met.api.entities import entities

    result = entities.result(
        gold, *predictions, level=level, scheme=scheme, codes=codes, analyser=analyser, review=review, lang=lang,
        encoding=encoding, report=report, table=table,
    )  # fmt: skip
    options.show(result, format)
