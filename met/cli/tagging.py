"""`met tagging`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options

_STAGES = "Each stage's output, in order and perhaps as NAME=FILE: CoNLL-U, or a Constraint Grammar or Apertium stream."
_MAPPING = "A tag mapping for gold and stages: apertium-ud, minif, maxif or a TOML file. Repeatable."
_FEATURES = "The features that are part of a tag: all, none, or a list such as Case,Number."
_SPLITS = "Accept a stage that cuts the same text into other tokens, and count those tokens as errors."


def command(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The treebank, in CoNLL-U.")],
    stages: Annotated[list[str], typer.Argument(metavar="STAGE", help=_STAGES)],
    mapping: Annotated[list[str] | None, typer.Option(metavar="NAME|FILE", help=_MAPPING)] = None,
    features: Annotated[str, typer.Option(metavar="LIST", help=_FEATURES)] = "all",
    pos: Annotated[str, typer.Option(metavar="upos|xpos", help="CoNLL-U's column for the part of speech.")] = "upos",
    allow_splits: Annotated[bool, typer.Option("--allow-splits", help=_SPLITS)] = False,
    encoding: options.Encoding = None,
    report: options.Report = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """Score the stages of a tagger, and find the one that lost each right tag.

    The tables are scores, errors, features, confusions and uncovered.

    \b
    Examples:
      met tagging gold.conllu analyser.cg rules.cg tagger.conllu
      met tagging gold.conllu analysed.txt --mapping apertium-ud --features Case,Number
      met tagging gold.conllu tagger.conllu --table confusions
    """
    from met.api.tagging import tagging

    result = tagging.result(
        gold, *stages, mapping=mapping, features=features, pos=pos, allow_splits=allow_splits, encoding=encoding,
        report=report, table=table,
    )  # fmt: skip
    options.show(result, format)
