"""`met run`."""

from pathlib import Path
from typing import Annotated

import typer

from met.cli import options


def command(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="A campaign's TOML file. `met init` writes one.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the work, and do none.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Explain the topics that moved most, in the report.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The most tasks at once. Default: one a core, as memory allows."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the tasks on this Dask cluster, which shares your files.")
    ] = None,
    format: options.Format = options.OutputFormat.TABLE,
    table: options.TableName = None,
) -> None:
    """Run a campaign: all systems in all languages, with tables and a report.

    A rerun does only what changed. A system that fails is reported, the others go on, and the exit status is 2.

    \b
    Examples:
      met run configs/demo.toml
      met run campaign.toml --dry-run
      met run campaign.toml --explain --table leaderboard --format latex
      met run campaign.toml --scheduler tcp://127.0.0.1:8786
    """
    from met.api.run import run

    result = run.result(config, dry_run=dry_run, explain=explain, jobs=jobs, scheduler=scheduler, table=table)
    options.show(result, format)
