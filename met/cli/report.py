"""`met report`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options


def command(
    results: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder that `met run` wrote, its results.json or its config.")
    ],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write here, not beside the results.")] = None,
    against: Annotated[str | None, typer.Option(metavar="NAME", help="Compare retrieval with this system.")] = None,
    test: Annotated[
        str | None, typer.Option(metavar="randomisation|t|wilcoxon", help="The paired test over topics.")
    ] = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """Draw a campaign's tables and report again, without the corpora.

    \b
    Examples:
      met report runs/demo
      met report runs/demo --table leaderboard --format markdown
      met report runs/demo --against trunc:4 --out runs/demo-against-trunc
    """
    from met.api.redraw import redraw

    options.show(redraw.result(results, out=out, against=against, test=test, table=table), format)
