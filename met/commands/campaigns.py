"""The commands of a shared task: `init`, `run`, `report` and `cache`."""

import shlex
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from met.commands.command import TableName, command, known_table
from met.commands.scoring import GOLD_TABLES, RETRIEVAL_TABLES, SCORE_COLUMNS, Explain
from met.errors import MetError, one_of, unknown
from met.options import AllPairs, Argument, Detect, Equivalence, Option, PathName, Split, checked_by

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from met._util.output import OutputFolder
    from met.experiment.campaign import Campaign
    from met.report.tables import Output
    from met.results import InboxFacts, Results

_TABLES = (
    f"{RETRIEVAL_TABLES} statistics system-NAME gold METRIC {GOLD_TABLES} correlation f-and-score strength "
    "explain-NAME participants best-runs submissions unmatched failures notes"
)
_COLUMNS = f"{SCORE_COLUMNS} failure status"


@command(tables="files", columns="path purpose", examples=["met init my-task"])
def init(folder: Annotated[PathName, Argument("The campaign's folder. It need not exist.", "DIR")]) -> Output:
    """Start a campaign with a commented config."""
    from importlib.resources import files

    from met._util.output import OutputFolder, write_file
    from met.io.source import user_path
    from met.options import CONFIG_NAME
    from met.report.tables import Output, plain_table

    place = user_path(folder)
    config, submissions = place / CONFIG_NAME, place / "submissions"
    if config.exists():
        raise MetError(f"{config} exists, and is kept. `met run {config}` runs it")
    write_file(config, files("met.experiment").joinpath("starter.toml").read_bytes())
    OutputFolder(submissions).make()
    rows = [
        {"path": str(config), "purpose": "The config: name your collections and gold in it"},
        {
            "path": str(submissions),
            "purpose": "A folder or zip for each team, with a file such as hi.tsv for each language",
        },
    ]
    steps = [
        f"The config expects a collection in {place / 'data/hi'}. Name your own in it, or fetch that one:",
        f"  met collect bible:hi --out {shlex.quote(str(place / 'data/hi'))}",
        f"Then: met run {shlex.quote(str(config))}",
    ]
    return Output([plain_table("files", "A new campaign", rows, steps)])


@command(
    tables=_TABLES,
    columns=_COLUMNS,
    examples=[
        "met run configs/demo.toml",
        "met run campaign.toml --dry-run",
        "met run campaign.toml --explain --table leaderboard --format latex",
        "met run campaign.toml --scheduler tcp://127.0.0.1:8786",
    ],
)
def run(
    config: Annotated[
        Any,
        Argument("A campaign's TOML file. `met init` writes one.", "CONFIG", accepts="PathName | Mapping[str, Any]"),
    ],
    *,
    dry_run: Annotated[bool, Option("List the work, and do none.")] = False,
    split: Split = None,
    explain: Explain = False,
    trec_runs: Annotated[bool, Option("Also write TREC runs and judgments, for trec_eval.")] = False,
    jobs: Annotated[
        int | None, Option("The most tasks at once. Default: one a core, as memory allows.", "N"), Field(ge=1)
    ] = None,
    scheduler: Annotated[
        str | None, Option("Run the tasks on this Dask cluster, which shares your files.", "ADDRESS")
    ] = None,
    table: TableName = None,
) -> Output:
    """Run a campaign: all systems in all languages, with tables and a report.

    A rerun does only what changed. A system that fails is reported, and the others go on. The exit status is then 2,
    and Python gets a RuntimeWarning.
    """
    from met._util.output import OutputFolder
    from met._util.parallel import workers
    from met.experiment.campaign import Campaign
    from met.experiment.records import Record
    from met.io.source import Source
    from met.report.campaign import campaign_output, claim_views, work_table, write_views
    from met.report.retrieval import gated
    from met.report.stored import RESULTS_NAME, parse_results, results_text
    from met.report.tables import Output

    whole = Campaign.read(config)
    campaign = whole.on_half(split).with_trec_runs(trec_runs)
    folder = OutputFolder(campaign.out)
    if dry_run:
        known_table(table or "work", ["work"])
        steps = campaign.plan(_earlier_inbox(campaign, whole), explain=explain).steps()
        return Output([work_table(steps, f"The work of {campaign.file.name}", [f"Output: {campaign.out}"])])
    with workers(jobs, scheduler), folder.reserved():
        earlier = _earlier_inbox(campaign, whole)
        plan = campaign.plan(earlier, explain=explain)
        standing = [each.system for each in (earlier.submissions if earlier else ()) if each.system]
        names = plan.system_names and [*plan.system_names, *standing]
        table = _known_table(table, plan.experiment.metrics, names, explain)
        folder.claim(RESULTS_NAME)
        claim_views(folder, _TABLES)
        text = results_text(campaign.run(plan))
        folder.write(RESULTS_NAME, text)
        results = parse_results(Source(folder.path / RESULTS_NAME, content=text.encode()))  # as `met report` would
        output, record = campaign_output(results), Record(campaign.out, ("views",), text)
        if record.recall() is None:
            record.remember(b"", write_views(output, results, folder))
    return gated(_printed(output, results, folder, table), results, plan.experiment.max_loss)


@command(
    tables=_TABLES,
    columns=_COLUMNS,
    examples=[
        "met report runs/demo",
        "met report runs/demo --table leaderboard --format markdown",
        "met report runs/demo --against trunc:4 --out runs/demo-against-trunc",
    ],
)
def redraw(
    results: Annotated[PathName, Argument("The folder that `met run` wrote, its results.json or its config.", "DIR")],
    *,
    out: Annotated[PathName | None, Option("Write here, not beside the results.", "DIR")] = None,
    against: Annotated[str | None, Option("Compare retrieval with this system.")] = None,
    test: Annotated[
        str | None,
        Option("The paired test over topics. Default: the stored one.", "randomisation|t|wilcoxon"),
        checked_by("met.statistics.paired:known_test"),
    ] = None,
    all_pairs: AllPairs = False,
    equivalence: Equivalence = None,
    detect: Detect = None,
    table: TableName = None,
) -> Output:
    """Draw a campaign's tables and report again, without the corpora."""
    from met._util.output import OutputFolder
    from met.experiment.campaign import Campaign
    from met.io.source import user_path
    from met.report.campaign import campaign_output, claim_views, write_views
    from met.report.stored import find_results, read_results
    from met.results import BASELINE

    place = user_path(results)
    file = find_results(Campaign.read(place).out if place.suffix.lower() == ".toml" else place)
    folder = OutputFolder(file.parent if out is None else user_path(out))
    try:
        stored = read_results(file)
        names = dict.fromkeys(each.system for each in stored.systems)
        if against is not None and against not in names:
            raise unknown("reference", against, names)
        scored = {(each.collection, each.system) for each in stored.evaluations}
        for name in sorted({collection for collection, _ in scored}) if against else ():
            if not scored & {(name, against), (name, BASELINE)}:
                raise MetError(f"{name} has no score of {against}, nor of no stemming, to compare with")
        given = {"against": against, "test": test, "all_pairs": all_pairs, "equivalence": equivalence, "detect": detect}
        stored = replace(stored, **{key: value for key, value in given.items() if value})  # type: ignore[arg-type]
        metrics = dict.fromkeys(str(row["metric"]) for row in stored.gold_rows.get("scores", ()))
        table = _known_table(table, metrics, names, bool(stored.explanations))
        claim_views(folder, _TABLES)
        with folder.reserved():
            output = campaign_output(stored)
            write_views(output, stored, folder)
        return _printed(output, stored, folder, table)
    except MetError:
        raise
    except (LookupError, TypeError, ValueError) as error:  # rows are free-form, so reading cannot check them
        raise MetError(f"{file} is damaged, and its tables cannot be drawn: {error!r}") from error


@command(
    tables="entries",
    columns="kind label entries bytes size",
    examples=["met cache", "met cache --clear", "met cache --clear --kind counts"],
)
def cache_entries(
    *,
    clear: Annotated[bool, Option("Remove it, and list what was removed. Files that met did not make stay.")] = False,
    kind: Annotated[str | None, Option("Only entries of this kind, such as counts.")] = None,
) -> Output:
    """List or clear the cache. MET_CACHE moves it."""
    from met._util import cache
    from met.diagnostics import diagnose
    from met.report.listings import cache_table
    from met.report.tables import Output

    entries = cache.entries()
    if kind is not None and entries:
        wanted = one_of("kind in the cache", kind, dict.fromkeys(entry.kind for entry in entries))
        entries = [entry for entry in entries if entry.kind == wanted]
    kept = [entry for entry in entries if clear and not cache.remove(entry)]
    for entry in kept:
        diagnose("entry-in-use", folder=entry.folder)
    return Output([cache_table([entry for entry in entries if entry not in kept], are_removed=clear)])


def _earlier_inbox(campaign: Campaign, whole: Campaign) -> InboxFacts | None:
    """Files came at the same times, whichever half of the topics is scored."""
    from met.experiment.history import joined

    own = _stored_inbox(campaign.out)
    return own if campaign.out == whole.out else joined(_stored_inbox(whole.out), own)


def _stored_inbox(out: Path) -> InboxFacts | None:
    from met._util.output import OutputFolder
    from met.io.source import Source
    from met.report.stored import RESULTS_NAME, parse_results

    file = out / RESULTS_NAME
    content = file.read_bytes() if file.is_file() else b""  # not as a source, which a command may not replace
    if b'"inbox"' not in content:
        return None
    if not OutputFolder(out).own([RESULTS_NAME]):
        raise MetError(
            f"{file} remembers earlier submissions and their times, but the hidden .met-files.json beside it does not "
            "list it as it is. If you copied the folder, copy that file too; if you edited the results, restore them. "
            "To forget all earlier submissions, move the folder away"
        )
    return parse_results(Source(file, content=content)).inbox


def _known_table(
    table: str | None, metrics: Iterable[str], systems: Iterable[str] | None, explains: bool
) -> str | None:
    own = ["system-NAME"] if systems is None else [f"system-{name}" for name in systems]
    names = [*filter(str.islower, _TABLES.split()), *metrics, *own, *(["explain-NAME"] if explains else [])]
    return table and known_table(table, names)


def _printed(output: Output, results: Results, folder: OutputFolder, table: str | None) -> Output:
    from met.report.campaign import REPORT_NAME, as_printed, campaign_output
    from met.report.retrieval import MADE_IF_WANTED

    if table in MADE_IF_WANTED and all(each.name != table for each in output.tables):
        output = campaign_output(results, table)
    closing = [*filter(None, [results.note]), f"the report is {folder.path / REPORT_NAME}"]
    return replace(as_printed(output, results.note), closing=closing, is_of_a_config=True)
