"""`met analysers`."""

from met.cli import options


def command(
    lang: options.Lang = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """List the analysers that a spec can name, with their languages and parameters.

    \b
    Examples:
      met analysers
      met analysers --lang mr
      met analysers --table suffix-lists
    """
    from met.api.list_analysers import list_analysers

    options.show(list_analysers.result(lang=lang, table=table), format)
