"""`met cache`."""

from typing import Annotated

import typer

from met.cli import options


def command(
    clear: Annotated[bool, typer.Option("--clear", help="Remove it. Files that met did not make stay.")] = False,
    kind: Annotated[str | None, typer.Option(metavar="NAME", help="Only entries of this kind, such as counts.")] = None,
    format: options.Format = options.OutputFormat.TABLE,
) -> None:
    """List or clear the cache. MET_CACHE moves it.

    \b
    Examples:
      met cache
      met cache --clear
      met cache --clear --kind counts
    """
    from met.api.cache_entries import cache_entries

    options.show(cache_entries.result(clear=clear, kind=kind), format)
