"""`met check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from met.cli import options

_TOP_FOR_PEOPLE = 10


@options.with_collection_parts
def command(
    collection: Annotated[
        str, typer.Argument(metavar="COLLECTION", help="A collection, or the file of its term list.")
    ],
    submission: Annotated[Path, typer.Argument(metavar="SUBMISSION", help="The file to check.")],
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Warnings to list of each kind. Default: 10; all in JSON and TSV.")
    ] = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
    **parts: Any,
) -> None:
    """List every problem of a submission, before it is sent.

    The exit status is 2 if scoring would refuse the file.

    \b
    Examples:
      met check data/ta runs/submissions/example/ta.tsv
      met check terms.txt my-submission.tsv --format tsv
    """
    from met.api.check import check
    from met.report.render import FOR_PROGRAMS

    result = check.result(
        collection,
        submission,
        top=_TOP_FOR_PEOPLE if top is None and format not in FOR_PROGRAMS else top,
        table=table,
        **parts,
    )
    options.show(result, format)
