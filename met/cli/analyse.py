"""`met analyse`."""

from typing import Any

from met.cli import options


@options.with_collection_parts
def command(
    collection: options.Collection,
    system: options.System,
    out: options.OutFile = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
    **parts: Any,
) -> None:
    """Print a system's analyses of the term list, as a submission.

    The system's strength goes to standard error; --table strength prints only that.

    \b
    Examples:
      met analyse data/ta snowball:tamil > snowball.tsv
      met analyse data/hi light:hi --table strength --format json
    """
    from met.api.analyse import analyse

    options.show_data(lambda: analyse.result(collection, system, table=table, **parts), format, out)
