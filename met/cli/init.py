"""`met init`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The campaign's folder. It need not exist.")],
    format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """Start a campaign with a commented config.

    \b
    Example:
      met init my-task
    """
    from met.api.init import init

    options.show(init.result(folder), format)
