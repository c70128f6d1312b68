"""`met run`: a whole campaign from its config."""

from dataclasses import replace

from met._util.parallel import workers
from met.api.command import Command
from met.campaign.config import Campaign
from met.campaign.drawing import check_table_name
from met.campaign.plan import work_table
from met.campaign.runner import run_campaign
from met.io.source import PathName
from met.report.tables import Result


@Command
def run(
    config: PathName,
    *,
    dry_run: bool = False,
    explain: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    table: str | None = None,
) -> Result:
    """Do what is left of a campaign, and write its term lists, runs, results, tables and report.

    The main table has a row per language, system, model and measure. What failed has its reason there under
    `failure`, and gives a RuntimeWarning.
    """
    campaign = Campaign.read(config)
    if dry_run:
        return Result([work_table(campaign, explain)], table)
    if table is not None:
        check_table_name(table)
    with workers(jobs, scheduler):
        result = run_campaign(campaign, explain=explain)
    return replace(result, picked=table)
