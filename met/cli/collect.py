"""`met collect`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options

_SOURCE = "Titled texts (JSON Lines, TSV, CSV, a folder of Markdown), or bible:LANG for bn, gu, hi, mr, or and ta."


def command(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The collection's folder.")],
    lang: options.Lang = None,
    stopwords: options.Stopwords = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", envvar="MET_MIRROR", help="Download from here, not https://github.com.")
    ] = None,
    format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Make a known-item collection: titles are the topics.

    \b
    Examples:
      met collect bible:mr --out collections/mr --stopwords iso
      met collect articles.jsonl --out collections/news --lang gu
    """
    from met.api.collect import collect

    result = collect.result(
        source, out, lang=lang, stopwords=stopwords, column=column, encoding=encoding, mirror=mirror
    )
    options.show(result, format)
