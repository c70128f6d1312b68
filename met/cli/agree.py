"""`met agree`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options


def command(
    systems: options.Systems,
    text: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[LABEL=]FILE",
            help="Words to analyse: text, CoNLL-U or a word list, labelled by genre or variant. Repeatable. "
            "Default: the words of the systems that are files.",
        ),
    ] = None,
    mapping: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="A tag mapping, such as minif or maxif. Repeatable.")
    ] = None,
    level: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="full, morphemes, compounds, lemma, lemma-pos, lemma-only, tags or pos."),
    ] = None,
    gold: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Put precision and recall on the cards. Repeatable.")
    ] = None,
    lang: options.Lang = None,
    encoding: options.Encoding = None,
    report: options.Report = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """Compare analysers with each other, with no gold.

    \b
    Examples:
      met agree smor.txt dwdsmor.txt --mapping minif --mapping maxif --report agree.html
      met agree trunc:4 snowball:tamil --text news=news.txt --text fiction=novel.txt
      met agree a.txt b.txt --table card
    """
    from met.api.agree import agree

    result = agree.result(
        *systems,
        text=text,
        mapping=mapping,
        level=level,
        gold=gold,
        lang=lang,
        encoding=encoding,
        report=report,
        table=table,
    )
    options.show(result, format)
