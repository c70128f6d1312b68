"""Running a campaign: term lists, then each system, then the gold, and last the stored results and their views."""

from met._util.clashes import OutputRefused
from met._util.output import OutputFolder, file_name
from met._util.parallel import spread
from met._util.progress import note, progress
from met.analysers.systems import BASELINE
from met.campaign.config import Campaign
from met.campaign.drawing import claim_views, draw
from met.campaign.gold_scoring import GoldTask, score_against_gold
from met.campaign.languages import find_languages
from met.campaign.loading import unload
from met.campaign.plan import LanguageWork, Plan, Run, make_plan
from met.campaign.stored import RESULTS_NAME, GoldResult, LanguageResult, Results, SystemResult
from met.campaign.system_scoring import SystemTask, score_system
from met.campaign.term_lists import TERMS, TREC, prepare, runs_prefix
from met.errors import MetError
from met.limits import MEGABYTE
from met.report.tables import Result
from met.retrieval.evaluation import run_file_names
from met.version import __version__

# The memory that scoring one system takes, with room to spare.
_BYTES_PER_SYSTEM, _BYTES_PER_TERM, _BYTES_PER_DOCUMENT = 300 * MEGABYTE, 600, 100
_DATA = ("docs", "topics", "qrels", "stop")  # the settings of a score that digest its collection


def run_campaign(campaign: Campaign, *, explain: bool = False) -> Result:
    folder = OutputFolder(campaign.out)
    with folder.reserved():
        plan = make_plan(campaign, find_languages(campaign), explain=explain)
        _claim_outputs(plan, folder)
        systems, pending = (sum(len(getattr(work, key)) for work in plan.languages) for key in ("entrants", "pending"))
        if pending < systems:
            note(f"{pending:,} of {systems:,} systems to score, over all languages; the others have not changed")
        try:
            _prepare_languages(plan)
            _score_systems(plan)
        finally:
            unload()
        text = _results(plan, _score_gold(plan)).text()
        folder.write(RESULTS_NAME, text)
        done = [each for work in plan.languages for each in (work.facts, *work.done.values()) if each]
        for subfolder in (TERMS, TREC):
            folder.prune(subfolder, keep={name for _, files in done for name in files})
        return draw(Results.model_validate_json(text), folder)


def _claim_outputs(plan: Plan, folder: OutputFolder) -> None:
    campaign = plan.run.campaign
    names = [RESULTS_NAME]
    for work in plan.languages:
        language, prefix = work.language, runs_prefix(work.language)
        has_runs = campaign.config.trec_runs and (language.dataset or (language.parts and language.parts.qrels))
        if work.facts is None:
            names.append(f"{TERMS}/{file_name(language.name)}.txt")
        if work.facts is None and has_runs:
            names.append(f"{prefix}qrels.txt")
        for entrant in work.pending if has_runs else ():
            names += run_file_names(entrant.name, campaign.config.retrieval, prefix)
    folder.claim(*names)
    claim_views(folder)


def _facts(work: LanguageWork) -> LanguageResult:
    assert work.facts is not None
    return work.facts[0]


def _prepare_languages(plan: Plan) -> None:
    """One at a time, as counting spreads its own shards. A language whose data is at fault fails alone."""
    for work in plan.languages:
        if work.facts is None or work.pending:
            try:
                work.facts = prepare(plan.run, work.language, work.facts)
            except (OSError, OutputRefused):
                raise
            except MetError as error:
                failure = plan.run.campaign.relative(error)
                work.facts = LanguageResult(name=work.language.name, language=work.language.code, failure=failure), []
                work.entrants, work.done = [], {}


def _score_systems(plan: Plan) -> None:
    # The languages prepared last are still in memory.
    pending = [(work, entrant) for work in reversed(plan.languages) for entrant in work.pending]
    if not pending:
        return
    facts = [_facts(work) for work, _ in pending]
    sizes = [_BYTES_PER_TERM * (each.terms or 0) + _BYTES_PER_DOCUMENT * (each.documents or 0) for each in facts]
    tasks = [SystemTask(plan.run, work.language, entrant) for work, entrant in pending]
    with progress("Scoring", len(tasks)) as advance:
        outcomes = spread(score_system, tasks, _BYTES_PER_SYSTEM + max(sizes))
        for (work, entrant), outcome in zip(pending, outcomes, strict=True):
            work.done[entrant.name] = outcome
            advance(1)


def _score_gold(plan: Plan) -> dict[str, GoldResult | MetError]:
    scored: dict[str, GoldResult | MetError] = {}
    tasks = []
    for work in plan.languages:
        outcomes = [(entrant, work.done[entrant.name][0]) for entrant in work.entrants if entrant.is_listed]
        task = GoldTask(plan.run, work.language, [each for each in outcomes if each[1].gold_analyses])
        if recalled := task.record.recall(GoldResult):
            scored[work.language.name] = recalled[0]
        elif task.systems:
            tasks.append(task)
    if tasks:
        scored |= zip((task.language.name for task in tasks), spread(score_against_gold, tasks), strict=True)
    return scored


def _results(plan: Plan, gold: dict[str, GoldResult | MetError]) -> Results:
    campaign, config = plan.run.campaign, plan.run.campaign.config
    return Results(
        met=__version__,
        title=config.title or campaign.file.stem,
        note=config.note,
        against=config.against,
        test=config.test,
        seed=config.seed,
        notes=plan.notes,
        languages=[_language_result(plan.run, work, gold.get(work.language.name)) for work in plan.languages],
    )


def _language_result(run: Run, work: LanguageWork, gold: GoldResult | MetError | None) -> LanguageResult:
    def result(name: str) -> SystemResult:
        found = work.done[name][0].result
        return found if run.explain else found.model_copy(update={"explanations": None})

    facts = _facts(work)
    if facts.failure:
        return facts
    if failure := result(BASELINE).failure:
        return facts.model_copy(update={"failure": f"the baseline: {failure}"})
    systems = [result(entrant.name) for entrant in work.entrants if entrant.is_listed]
    scores = [score for system in (result(BASELINE), *systems) for score in system.scores]
    if any(len({score.settings.get(part) for score in scores}) > 1 for part in _DATA):
        return facts.model_copy(update={"failure": "its files changed while its systems were scored. Run again"})
    of_gold = {"failure": run.campaign.relative(gold)} if isinstance(gold, MetError) else {"gold": gold}
    return facts.model_copy(update={"baseline": result(BASELINE), "systems": systems, **of_gold})
