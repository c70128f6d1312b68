"""`met report`: a campaign's tables and report, again, from its stored results."""

from met._util.output import OutputFolder
from met.analysers.systems import BASELINE
from met.api.command import Command
from met.campaign.config import Campaign
from met.campaign.drawing import claim_views, draw
from met.campaign.stored import find_results, read_results
from met.errors import MetError, unknown
from met.io.source import PathName, Source, user_path
from met.report.tables import Result
from met.statistics.paired import known_test


@Command
def redraw(
    results: PathName,
    *,
    out: PathName | None = None,
    against: str | None = None,
    test: str | None = None,
    table: str | None = None,
) -> Result:
    """Write the tables and report from a results.json, its folder or its config, beside it or to `out`.

    `against` and `test` replace those of the campaign in the comparisons by retrieval.
    """
    place = user_path(results)
    file = find_results(Campaign.read(place).out if place.suffix.lower() == ".toml" else place)
    stored = read_results(Source(file))
    names = dict.fromkeys([BASELINE, *(system.name for each in stored.languages for system in each.systems)])
    if against is not None and against not in names:
        raise unknown("system in --against", against, names)
    stored = stored.model_copy(update={"against": against or stored.against, "test": known_test(test or stored.test)})
    folder = OutputFolder(file.parent if out is None else user_path(out))
    claim_views(folder)
    with folder.reserved():
        try:
            return draw(stored, folder, always=True, table=table)
        except MetError:
            raise
        except (LookupError, TypeError, ValueError) as error:  # rows are free-form, so reading cannot check them
            raise MetError(f"{file} is damaged, and its tables cannot be drawn: {error!r}") from error
