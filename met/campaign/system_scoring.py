"""The task of scoring one system in one language. It may run on any worker, and more than once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polars.exceptions import PanicException

from met._util.cache import cache_at
from met._util.clashes import OutputRefused
from met._util.digest import digest
from met._util.output import OutputFolder
from met._util.progress import note
from met.analysers.external.python_objects import describe
from met.analysers.systems import BASELINE, System
from met.analyses import Analyses, coverage
from met.campaign.entrants import Entrant
from met.campaign.gold_scoring import analyse_gold
from met.campaign.kept_notes import kept_notes
from met.campaign.languages import Language, is_unchanged
from met.campaign.loading import Loaded, load
from met.campaign.plan import Outcome, Run, Scored
from met.campaign.stored import Explanation, Score, SystemResult
from met.campaign.term_lists import runs_prefix
from met.collection.collection import Collection
from met.errors import MetError
from met.metrics.strength import strength
from met.retrieval.evaluation import SYSTEM_FACTS, Evaluation, evaluate, run_writer


@dataclass(frozen=True)
class SystemTask:
    run: Run
    language: Language
    entrant: Entrant


class _RecordingFolder(OutputFolder):
    def __init__(self, task: SystemTask) -> None:
        super().__init__(task.run.campaign.out)
        self.names: list[str] = []

    def write(self, name: str, content: str | bytes) -> Path:
        self.names.append(name)
        return super().write(name, content)


def score_system(task: SystemTask) -> Scored:
    """A fault of the system is its failure; one of the machine is raised."""
    with cache_at(task.run.cache):
        loaded = load(task.run.campaign, task.language, task.run.id)
        try:
            return _score(task, loaded)
        except (OSError, OutputRefused):
            raise
        except (Exception, PanicException) as error:
            return _failed(task, error), []


def _score(task: SystemTask, loaded: Loaded) -> Scored:
    run, language, entrant = task.run, task.language, task.entrant
    system = entrant.load(run.campaign, language)
    try:
        with kept_notes() as notes:
            analyses = system.analyse(loaded.lexicon)
    except MetError as error:
        # What is wrong with a file stays wrong until it changes. Anything else may work the next time.
        if system.source and entrant.fingerprint and not isinstance(error.__cause__, OSError):
            _remember(task, entrant.fingerprint, _failed(task, error), [])
        raise
    output = entrant.fingerprint or digest(analyses)
    if entrant.fingerprint is None and (earlier := run.recall(language, entrant, output)):
        return earlier
    while entrant.fingerprint and not system.source and notes:  # a built-in is silent when its analyses are cached
        note(notes.pop(0))

    found: dict[str, Any] = {"coverage": coverage(analyses, loaded.lexicon)}
    folder = _RecordingFolder(task)
    if loaded.judged:
        found |= _retrieval(task, loaded.judged, analyses, folder)
    gold_analyses, failure = _gold(loaded, system, analyses, notes)
    result = SystemResult(
        name=entrant.name,
        failure=failure and run.campaign.relative(failure),
        notes=[run.campaign.relative(line) for line in dict.fromkeys(notes)],
        strength=strength(analyses, loaded.lexicon),
        **found,
    )
    outcome = Outcome(result=result, gold_analyses=gold_analyses, output=output)
    _remember(task, output, outcome, folder.names)
    return outcome, folder.names


def _retrieval(task: SystemTask, collection: Collection, analyses: Analyses, folder: OutputFolder) -> dict[str, Any]:
    config, name = task.run.campaign.config, task.entrant.name
    keep_run = run_writer(folder, collection, name, runs_prefix(task.language)) if config.trec_runs else None
    evaluations = evaluate(collection, name, analyses, config.retrieval, keep_run)
    found = {key: getattr(evaluations[0], key) for key in SYSTEM_FACTS}
    if task.run.explain and name != BASELINE:
        from met.report.explanation import moved_topic_tables

        tables = moved_topic_tables(collection, name, analyses, config.retrieval)
        found["explanations"] = [Explanation.model_validate(table, from_attributes=True) for table in tables]
    return found | {"scores": [_stored(each) for each in evaluations]}


def _stored(each: Evaluation) -> Score:
    return Score(
        model=each.model,
        measure=each.measure,
        score=each.score,
        values=list(each.values) or None,
        signature=each.signature(),
        settings=dict(each.settings),
        notes=list(each.notes),
    )


def _gold(loaded: Loaded, system: System, analyses: Analyses, notes: list[str]) -> tuple[bytes | None, str | None]:
    """The analyses of the test words, or why there are none. Retrieval scores stand either way."""
    if loaded.gold is None:
        return None, None
    try:
        with kept_notes() as said:
            return analyse_gold(loaded.gold, system, analyses), None
    except MetError as error:
        if isinstance(error.__cause__, OSError):
            raise
        return None, f"against the gold: {error}"
    finally:
        notes += [f"against the gold: {line}" for line in said]


def _failed(task: SystemTask, error: BaseException) -> Outcome:
    reason = str(error) if isinstance(error, MetError) else f"met could not score it: {describe(error)}"
    return Outcome(result=SystemResult(name=task.entrant.name, failure=task.run.campaign.relative(reason)))


def _remember(task: SystemTask, output: str, outcome: Outcome, files: list[str]) -> None:
    """Unless a file changed while it was read: the outcome might then be of other content than the record says."""
    if is_unchanged([*task.language.watched, *task.entrant.watched]):
        task.run.system_record(task.language, task.entrant, output).remember(outcome, files)
