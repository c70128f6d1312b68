"""`met terms`."""

from typing import Annotated, Any

import typer

from met.cli import options


@options.with_collection_parts
def command(
    collection: options.Collection,
    counts: Annotated[bool, typer.Option("--counts", help="Add each word's count in the documents.")] = False,
    out: options.OutFile = None,
    format: options.Format = options.OutputFormat.TABLE,
    **parts: Any,
) -> None:
    """Print the term list to hand to participants, one word a line.

    \b
    Examples:
      met terms data/ta > terms.txt
      met terms data/hi --counts --out terms.tsv
    """
    from met.api.terms import terms

    options.show_data(lambda: terms.result(collection, counts=counts, **parts), format, out)
