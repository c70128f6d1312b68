"""`met explain`."""

from typing import Annotated, Any

import typer

from met.cli import options

_TOP_FOR_PEOPLE = 10


@options.with_collection_parts
def command(
    collection: options.Collection,
    system: options.System,
    topic: Annotated[list[str] | None, typer.Option(metavar="ID", help="Explain this topic. Repeatable.")] = None,
    against: Annotated[str | None, typer.Option(metavar="SYSTEM", help="The reference. Default: no stemming.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The weighting model. Default: InL2.")] = None,
    fields: options.Fields = "title",
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Rows at each end of a table. Default: 10; all in JSON and TSV.")
    ] = None,
    report: options.Report = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
    **parts: Any,
) -> None:
    """Show which merges helped and hurt, and which are missing.

    The tables are topics, merges, merge-suffixes, missed, missed-suffixes and terms, and with --topic also words and
    documents.

    \b
    Examples:
      met explain data/hi snowball:hindi
      met explain data/hi snowball:hindi --topic 7
      met explain data/ta v2.tsv --against v1.tsv --table merges --format tsv
    """
    from met.api.explain import explain
    from met.report.render import FOR_PROGRAMS

    for_people = format not in FOR_PROGRAMS
    result = explain.result(
        collection,
        system,
        topic=topic,
        against=against,
        model=model,
        fields=fields,
        top=_TOP_FOR_PEOPLE if top is None and for_people else top,
        report=report,
        table=table or (None if for_people or report else "topics"),
        **parts,
    )
    options.show(result, format)
