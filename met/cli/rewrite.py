"""`met rewrite`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from met.cli import options


@options.with_collection_parts
def command(
    collection: options.Collection,
    system: options.System,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the documents, topics and qrels.")],
    to: Annotated[str, typer.Option(metavar="jsonl|trec", help="The format of the documents.")] = "jsonl",
    format: options.Format = options.OutputFormat.TABLE,
    **parts: Any,
) -> None:
    """Write the corpus and topics as a system rewrites them, for any other engine.

    \b
    Examples:
      met rewrite data/ta snowball:tamil --out rewritten
      met rewrite data/bn my-submission.tsv --out rewritten --to trec
    """
    from met.api.rewrite import rewrite

    options.show(
        rewrite.result(collection, system, out, to=to, **parts),
        format,
    )
