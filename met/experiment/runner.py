"""Running an experiment: which steps it takes, which of them are done, and the results that they give."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain

from met._util.cache import cache_root
from met._util.output import OutputFolder
from met._util.parallel import has_cluster, in_parallel
from met._util.progress import progress, status
from met.analysers.external.runs import GivenRun
from met.analysers.systems import System, Unusable
from met.analysers.text_analyser import TextAnalyser
from met.diagnostics import Diagnostic, about, collecting, pass_on
from met.errors import MetError
from met.experiment.answering import Ask, ScoreAnswers
from met.experiment.conditions import conditions
from met.experiment.datasets import Data, with_distinct_names
from met.experiment.inbox import Inbox
from met.experiment.lineups import Lineup, line_up, needs_language
from met.experiment.model import Experiment
from met.experiment.preparing import Prepare
from met.experiment.records import FileDigests
from met.experiment.retrieving import Retrieve
from met.experiment.steps import Context, Job, Outcome, Step, SystemStep, relative
from met.io.archives import files_under
from met.limits import MEGABYTE
from met.results import BASELINE, DatasetFacts, Results, Row, SystemFacts
from met.retrieval.evaluation import diagnose_training, indexed
from met.retrieval.indexing import Indexing
from met.retrieval.tokenisation import OWN_STOP_WORDS
from met.statistics.pooling import pool_bias

# The memory that scoring one system takes, with room to spare.
_BYTES_PER_SYSTEM, _BYTES_PER_TERM, _BYTES_PER_DOCUMENT = 300 * MEGABYTE, 600, 100
_DATA = ("docs", "topics", "qrels", "stop")  # the settings of a score that digest its collection
_OF_THE_RESULTS = ("test", "seed", "title", "note", "all_pairs", "equivalence", "detect")


@dataclass
class _SystemWork:
    """One system's steps on one dataset. The first that fails ends them."""

    system: System
    steps: list[SystemStep]
    done: list[Outcome | None]

    @property
    def outcomes(self) -> list[Outcome]:
        return [each for each in self.done if each]

    @property
    def failure(self) -> str | None:
        return next((each.failure for each in self.outcomes if each.failure), None)

    @property
    def is_pending(self) -> bool:
        return None in self.done and not self.failure

    def performed(self) -> list[Outcome | None]:
        done = list(self.done)
        for at, step in enumerate(self.steps):
            done[at] = outcome = done[at] or step.perform()
            if outcome.failure:
                return [*done[: at + 1], *[None] * (len(done) - at - 1)]
        return done


@dataclass
class _DatasetWork:
    context: Context
    prepared: Outcome | None
    lineup: Lineup = field(default_factory=lambda: Lineup([], []))
    systems: list[_SystemWork] = field(default_factory=list)
    gold: Outcome = field(default_factory=Outcome)

    @property
    def data(self) -> Data:
        return self.context.data

    @property
    def facts(self) -> DatasetFacts:
        prepared = self.prepared or Outcome()
        return prepared.dataset or DatasetFacts(self.data.name, self.data.language, prepared.failure)

    @property
    def outcomes(self) -> list[Outcome]:
        if not self.prepared or self.prepared.failure:
            return []
        return [self.prepared, *(outcome for each in self.systems for outcome in each.outcomes), self.gold]

    @property
    def failure(self) -> str | None:
        baseline = next((each for each in self.systems if each.system.name == BASELINE), None)
        reference = next((each for each in self.systems if each.system.name == self.lineup.against), None)
        if self.facts.failure:
            return self.facts.failure
        if baseline and baseline.done and baseline.done[0] and (failure := baseline.done[0].failure):
            return f"the baseline: {failure}"
        evaluations = [each for outcome in self.outcomes for each in outcome.evaluations]
        if evaluations and {BASELINE, self.lineup.against}.isdisjoint(each.system for each in evaluations):
            return f"the reference: {reference.failure if reference else f'{self.lineup.against} is not scored here'}"
        if any(len({each.settings.get(part) for each in evaluations} - {None, OWN_STOP_WORDS}) > 1 for part in _DATA):
            return "its files changed while its systems were scored. Run again"
        return self.gold.failure

    def facts_of(self, work: _SystemWork) -> SystemFacts:
        name = work.system.name
        facts = next((each.system for each in work.outcomes if each.system), SystemFacts(self.data.name, name))
        return replace(
            facts, is_listed=self.lineup.lists(work.system), failure=work.failure or self.gold.refused.get(name)
        )


class Plan:
    """Making one finds the files, and whatever can be found wrong without reading them."""

    def __init__(self, experiment: Experiment, job: Job, inbox: Inbox | None = None) -> None:
        self.experiment, self._job, self.inbox = experiment, job, inbox
        self._digests = inbox.digests if inbox else FileDigests(job.out) if job.is_campaign and job.out else None
        self._against: str | None = None
        self._diagnostics: list[Diagnostic] = []
        self._is_lined_up = self._is_prepared = False
        if job.explain:
            from met.retrieval.explain.explanation import explained_model

            explained_model(experiment)
        self._work = [self._dataset_work(data) for data in self._found()]
        if all(work.prepared or not needs_language(experiment, work.data) for work in self._work):
            self._line_up()
        further = conditions(experiment, self.datasets, job)
        self._conditions = {name: Plan(*each, inbox) for name, each in further.items()}

    @property
    def datasets(self) -> list[Data]:
        return [work.data for work in self._work]

    @property
    def system_names(self) -> list[str] | None:
        """None while they wait for a language that only the text can tell."""
        return [each.name for work in self._work for each in work.lineup.listed] if self._is_lined_up else None

    @property
    def files(self) -> set[str]:
        """Those in `out` that belong to its finished steps."""
        return {name for work in self._work for outcome in work.outcomes for name in outcome.files}

    def steps(self) -> list[Row]:
        """A row for each dataset and for each system on it, with what a run would do now."""
        self._line_up()
        pass_on(self._diagnostics)
        rows: list[Row] = []
        for work in self._work:
            rows.append({"collection": work.data.name, "system": None, "is_done": bool(work.prepared)})
            rows += [
                {
                    "collection": work.data.name,
                    "system": each.system.name,
                    "source": self.experiment.relative(each.system.origin),
                    "is_done": not each.is_pending,
                    "is_fixed": each.system.analyser.recipe is not None,
                    "failure": each.failure,
                }
                for each in work.systems
            ]
        for name, plan in self._conditions.items():
            rows += [row | {"stop_list": name} for row in plan.steps() if row["system"]]
        return rows

    def prepare(self) -> list[DatasetFacts]:
        """One dataset at a time, as counting spreads its own shards. Outputs are claimed as soon as they are known."""
        if not self._is_prepared:
            self._is_prepared = True
            self._claim([name for work in self._work if not work.prepared for name in Prepare(work.context).files])
            if self._is_lined_up:
                self._claim_runs()
            for work in self._work:
                work.prepared = work.prepared or Prepare(work.context).perform()
            if not self._is_lined_up:
                self._line_up()
                self._claim_runs()
        return [work.facts for work in self._work]

    def run(self) -> Results:
        try:
            self.prepare()
            for plan in self._conditions.values():  # so that a faulty stop list shows before the long work
                plan.prepare()
            self._score_systems()
            self._score_answers()
        except MetError:
            pass_on(self._all_diagnostics())  # they may tell why
            raise
        finally:
            for work in self._work:
                work.data.unload()
        if self._digests:
            self._digests.remember()
        return replace(self._results(), stop_lists={name: plan.run() for name, plan in self._conditions.items()})

    def indexings(self) -> tuple[tuple[str, Indexing], tuple[str, Indexing]]:
        """In place of a run on one collection: its only system and the reference, each with its name."""
        [work] = self._work
        try:
            self.prepare()
            pass_on(self._all_diagnostics())
            if len(work.lineup.listed) > 1:
                raise MetError("explain takes one system at a time")
            if runs := [each.name for each in work.lineup.everyone if isinstance(each.analyser, GivenRun)]:
                raise MetError(
                    f"{runs[0]} is a run, which has no words to explain. `met score --table topics` has its gains"
                )
            found, collection = {}, work.data.collection()
            for system in work.lineup.everyone:
                with about(collection=collection.name, system=system.name):
                    diagnose_training(collection, system)
                    found[system.name] = system.name, indexed(collection, system)
            return found[work.lineup.listed[0].name], found[self._against or BASELINE]
        finally:
            work.data.unload()

    def _found(self) -> list[Data]:
        found = []
        for name, dataset in self.experiment.datasets:
            with collecting() as diagnostics:
                found.append((Data(name, dataset, self.experiment), diagnostics))
        datasets = with_distinct_names(data for data, _ in found)
        self._diagnostics += [each.about(collection=data.name) for data, said in found for each in said]
        return datasets

    def _dataset_work(self, data: Data) -> _DatasetWork:
        watched = [file for path in data.files for file in files_under(path)] if self._job.is_campaign else []
        context = Context(self.experiment, self._job, data, cache_root(), watched)
        prepared = Prepare(context).recall()
        data.left_out = prepared.left_out if prepared else []
        return _DatasetWork(context, prepared)

    def _line_up(self) -> None:
        if self._is_lined_up:
            return
        experiment = self.experiment
        languages = {
            work.data: work.facts.language if needs_language(experiment, work.data) else work.data.language
            for work in self._work
        }
        with collecting() as diagnostics:
            lineups, self._against = line_up(experiment, languages, self._job.is_campaign, self.inbox)
        self._diagnostics, self._is_lined_up = [*self._diagnostics, *diagnostics], True
        for work in self._work:
            work.lineup = lineups[work.data]
            work.systems = [self._system_work(work, system) for system in work.lineup.everyone]

    def _system_work(self, work: _DatasetWork, system: System) -> _SystemWork:
        if isinstance(system.analyser, Unusable) and self._job.is_campaign:
            return _SystemWork(system, [], [Outcome(failure=self.experiment.relative(system.analyser.problem))])
        recipe, is_listed = system.analyser.recipe, work.lineup.lists(system)
        files = [file for path in recipe.files for file in files_under(path)] if recipe and self._digests else []
        about_it = work.context, system, self._fingerprint(system), files
        steps: list[SystemStep] = []
        if work.data.has_collection:
            by_name = {each.name: each for each in work.lineup.everyone}
            reference = by_name.get(self._against or BASELINE) or by_name.get(BASELINE, system)
            if self._job.explain and is_listed and system is not reference:
                steps.append(Retrieve(*about_it, reference, self._fingerprint(reference)))
            else:
                is_reference = system is reference
                is_optional = not (is_listed or is_reference)
                steps.append(Retrieve(*about_it, is_reference=is_reference, is_optional=is_optional))
        has_words = not (work.data.has_collection and isinstance(system.analyser, GivenRun))
        if work.data.has_gold and has_words and (is_listed or self._is_gold_reference(system)):
            steps.append(Ask(*about_it))
        return _SystemWork(system, steps, [step.recall() for step in steps])

    def _is_gold_reference(self, system: System) -> bool:
        """A floor is scored anyway."""
        from met.metrics.scoring import floors_of

        return system.name == self._against and system.name not in floors_of(self.experiment.metrics)

    def _fingerprint(self, system: System) -> str | None:
        with suppress(OSError):  # reading the file will say what is wrong
            return recipe.fingerprint(self._digests) if self._digests and (recipe := system.analyser.recipe) else None
        return None

    def _claim(self, names: Sequence[str]) -> None:
        if self._job.out:
            OutputFolder(self._job.out).claim(*names)

    def _claim_runs(self) -> None:
        pending = [(work, each) for work in self._work for each in work.systems if each.is_pending]
        self._claim([name for _, each in pending for step in each.steps for name in step.files])
        for work, each in pending:
            if (runs := work.context.run_files) and not self._job.is_campaign:  # a campaign prunes its own
                runs.folder.discard(*runs.earlier_cuts(each.system.name, self.experiment))

    def _score_systems(self) -> None:
        for work in self._work:
            self._count(work)
            self._refuse_unspaced(work)
        # The datasets that were loaded last are still in memory.
        usable = [work for work in reversed(self._work) if not work.facts.failure]
        pending = [each for work in usable for each in work.systems if each.is_pending]
        if len(pending) < (total := sum(len(work.systems) for work in usable)):
            status(f"{len(pending):,} of {total:,} systems to score, over all languages; the others have not changed")
        sizes = (
            _BYTES_PER_TERM * (w.facts.terms or 0) + _BYTES_PER_DOCUMENT * (w.facts.documents or 0) for w in usable
        )
        here = [each for each in pending if not has_cluster() and not all(step.is_thread_safe for step in each.steps)]
        apart = [each for each in pending if not any(each is other for other in here)]
        # Nothing runs beside users' code, since that may change the working folder.
        elsewhere = in_parallel(_SystemWork.performed, apart, bytes_each=_BYTES_PER_SYSTEM + max(sizes, default=0))
        with progress("Scoring", len(pending)) as advance:
            for each, done in zip([*here, *apart], chain(map(_SystemWork.performed, here), elsewhere), strict=True):
                each.done = done
                advance(1)

    def _count(self, work: _DatasetWork) -> None:
        """So that workers find the collection counted, though the cache may have lost its counts."""
        is_needed = any(step.needs_collection for each in work.systems if each.is_pending for step in each.steps)
        if is_needed and self._job.is_campaign and not work.facts.failure:
            try:
                work.data.collection()
            except MetError:
                work.prepared = Prepare(work.context).perform()

    def _refuse_unspaced(self, work: _DatasetWork) -> None:
        """Before any slow system runs."""
        on_words = any(not isinstance(each.analyser, TextAnalyser | GivenRun) for each in work.lineup.everyone)
        if on_words and not self._job.is_campaign and work.data.has_collection and work.facts.terms is None:
            raise MetError(str(work.data.collection().unspaced))

    def _score_answers(self) -> None:
        pending = []
        for work in self._work:
            asked = [each for each in work.systems if each.outcomes and each.outcomes[-1].frames and not each.failure]
            asked.sort(key=lambda each: not work.lineup.lists(each.system))
            if asked and not work.facts.failure:
                files = [file for each in asked for file in each.steps[-1].own_files]
                step = ScoreAnswers(work.context, {e.system.name: e.outcomes[-1] for e in asked}, self._against, files)
                if recalled := step.recall():
                    work.gold = recalled
                else:
                    pending.append((work, step))
        steps = [step for _, step in pending]
        outcomes = (
            in_parallel(Step.perform, steps, bytes_each=_BYTES_PER_SYSTEM)
            if len(steps) > 1
            else map(Step.perform, steps)
        )
        for (work, _), outcome in zip(pending, outcomes, strict=True):
            work.gold = outcome

    def _all_diagnostics(self) -> list[Diagnostic]:
        with collecting() as diagnostics:
            pass_on(relative(self.experiment, each) for each in self._diagnostics)
            for outcome in (each for work in self._work for each in work.outcomes):
                pass_on(outcome.diagnostics)
        return diagnostics

    def _results(self) -> Results:
        datasets = [replace(work.facts, failure=work.failure) for work in self._work]
        scored = [work for work in self._work if not work.failure or work.failure == work.gold.failure]
        outcomes = [outcome for work in scored for outcome in work.outcomes]
        gold_rows: dict[str, list[Row]] = {}
        for work in scored:
            for name, rows in work.gold.gold_rows.items():
                gold_rows.setdefault(name, []).extend(rows)
        evaluations = [each for outcome in outcomes for each in outcome.evaluations]
        shared = {key: getattr(self.experiment, key) for key in _OF_THE_RESULTS}
        return Results(
            datasets,
            [work.facts_of(each) for work in scored for each in work.systems],
            evaluations,
            gold_rows,
            [outcome.explanation for outcome in outcomes if outcome.explanation],
            [*self._all_diagnostics(), *pool_bias(evaluations)],
            self._against,
            **shared,
        )
