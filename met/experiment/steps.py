"""The steps of an experiment. Each may run on any worker, and more than once.

A dataset is prepared. Each system then retrieves, and is asked for the gold's words. Last, the answers are scored.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import polars as pl
from polars.exceptions import PanicException
from pydantic import ConfigDict, TypeAdapter

from met._util.cache import cache_at
from met._util.clashes import OutputRefused
from met._util.digest import Recipe, digest
from met._util.output import OutputFolder, file_name
from met.analysers.external.python_objects import describe
from met.analysers.external.runs import GivenRun
from met.analysers.systems import Loader, System
from met.analysers.text_analyser import TextAnalyser
from met.analyses import Analyses
from met.diagnostics import Diagnostic, about, collecting, diagnose, pass_on
from met.errors import MetError
from met.experiment.datasets import Data
from met.experiment.model import Experiment
from met.experiment.records import Record
from met.io.archives import File, files_under
from met.options import Metrics, Retrieval
from met.results import BASELINE, DatasetFacts, Evaluation, Explained, Row, SystemFacts
from met.retrieval.engines import load_engine
from met.retrieval.evaluation import RunFiles, evaluate, evaluate_run, indexed
from met.retrieval.indexing import Indexing
from met.retrieval.rewriting import Rewriting

TERMS = "terms"  # the folder of the handed-out lists


@dataclass(frozen=True)
class Job:
    """How an experiment is run. None of it changes a score."""

    explain: bool = False
    postings: bool = True  # whether to count each system's postings and vocabulary
    strength: bool = True
    out: Path | None = None
    runs: str | None = None  # where in `out` TREC runs go; {} stands for the dataset
    is_campaign: bool = False  # then a failure stops nothing else, and finished steps are remembered


@dataclass(frozen=True)
class Outcome:
    """What a step found. Each fills its own fields."""

    __pydantic_config__ = ConfigDict(ser_json_inf_nan="constants")

    failure: str | None = None
    diagnostics: Sequence[Diagnostic] = ()
    files: Sequence[str] = ()  # those that it wrote in `out`
    dataset: DatasetFacts | None = None
    left_out: list[str] = field(default_factory=list)
    system: SystemFacts | None = None
    evaluations: Sequence[Evaluation] = ()
    explanation: Explained | None = None
    explained_against: str | None = None  # the reference's fingerprint, if the step explained
    frames: Mapping[str, Any] = field(default_factory=dict)  # a system's answers
    output: str | None = None  # tells those answers from any others
    gold_rows: Mapping[str, list[Row]] = field(default_factory=dict)
    refused: Mapping[str, str] = field(default_factory=dict)  # by system, why the gold cannot score it


@cache
def _as_json() -> TypeAdapter[Outcome]:
    return TypeAdapter(Outcome)


@dataclass(frozen=True)
class Context:
    """What the steps of one dataset share."""

    experiment: Experiment
    job: Job
    data: Data
    cache: Path
    watched: Sequence[File] = ()  # its files, as they were when their digests were taken

    @property
    def run_files(self) -> RunFiles | None:
        if self.job.out is None or self.job.runs is None or not (self.data.found and self.data.found.has_qrels):
            return None
        return RunFiles(
            OutputFolder(self.job.out), self.job.runs.format(file_name(self.data.name)), not self.data.lacks_documents
        )


class _Lasting(MetError):
    """A failure that stays until the system changes, as what is wrong with a file does."""


@dataclass(frozen=True)
class Step(ABC):
    context: Context

    @abstractmethod
    def work(self) -> Outcome: ...

    @property
    @abstractmethod
    def name(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def inputs(self) -> object:
        """All that its outcome depends on. None if only doing it can tell."""

    @property
    def files(self) -> list[str]:
        """Those that it writes in `out`."""
        return []

    @property
    def watched(self) -> Sequence[File]:
        return self.context.watched

    def recall(self) -> Outcome | None:
        if not self._record or (found := self._record.recall()) is None:
            return None
        return replace(_as_json().validate_json(found[0]), frames=found[1])

    def perform(self) -> Outcome:
        """In a campaign, a fault of the system or the data is the step's failure. One of the machine is raised."""
        experiment, job = self.context.experiment, self.context.job
        with cache_at(self.context.cache):
            try:
                with collecting() as diagnostics, about(collection=self.context.data.name):
                    outcome = self.work()
            except (Exception, PanicException) as error:
                if not job.is_campaign or isinstance(error, OSError | OutputRefused):
                    pass_on(diagnostics)
                    raise
                reason = str(error) if isinstance(error, MetError) else f"met could not score it: {describe(error)}"
                outcome = Outcome(failure=experiment.relative(reason))
                return self._remembered(outcome) if isinstance(error, _Lasting) else outcome
            said = [*(relative(experiment, each) for each in diagnostics), *outcome.diagnostics]
            return self._remembered(replace(outcome, diagnostics=said))

    def _remembered(self, outcome: Outcome) -> Outcome:
        """Unless a file changed meanwhile: the outcome might then be of other content than the record says."""
        if self._record and all(
            Path(file.path).is_file() and files_under(Path(file.path)) == [file] for file in self.watched
        ):
            self._record.remember(_as_json().dump_json(replace(outcome, frames={})), outcome.files, outcome.frames)
        return outcome

    @cached_property
    def _record(self) -> Record | None:
        job = self.context.job
        if not job.is_campaign or job.out is None or (inputs := self.inputs) is None:
            return None
        return Record(job.out, (self.context.data.name, *self.name), digest(inputs))


@dataclass(frozen=True)
class Prepare(Step):
    """Load a dataset, note its sizes, and write what is handed out."""

    @property
    def name(self) -> tuple[str, ...]:
        return ("dataset",)

    @property
    def inputs(self) -> object:
        data, experiment = self.context.data, self.context.experiment
        return [data.collection_state, data.gold_state, _asked(self.context), experiment.fields, self.files]

    @property
    def files(self) -> list[str]:
        runs = self.context.run_files
        return list(filter(None, (self._term_list, runs.qrels if runs else None)))

    def work(self) -> Outcome:
        data, job = self.context.data, self.context.job
        try:
            handout, files = data.hand_out(), []
            facts = DatasetFacts(data.name, data.language)
            facts = self._with_gold(facts) if data.has_gold else facts
            facts = self._with_collection(facts) if data.has_collection else facts
        finally:
            data.repeat_diagnostics()
        if handout is not None and job.out and self._term_list:
            # No counts, as they would tell the test words from the others.
            lines = handout.to_frame().write_csv(include_header=False, quote_style="never")
            OutputFolder(job.out).write(self._term_list, lines)
            facts, files = replace(facts, terms=len(handout)), [self._term_list]
        if facts.topics and (runs := self.context.run_files):
            runs.write_qrels(data.collection())
            files.append(runs.qrels)
        return Outcome(dataset=facts, left_out=data.left_out, files=files)

    @property
    def _term_list(self) -> str | None:
        data = self.context.data
        return f"{TERMS}/{file_name(data.name)}.txt" if self.context.job.out and data.options.handout is True else None

    def _with_collection(self, facts: DatasetFacts) -> DatasetFacts:
        data, topics = self.context.data, {}
        collection = data.collection()
        if not collection.judgments and (data.has_gold or self.context.job.is_campaign):
            diagnose("no-retrieval", part="qrels" if collection.topics.height else "topics")
        else:
            titles = dict(collection.scored_topics.select("id", "title").iter_rows())
            topics = {topic: titles[topic] for topic in collection.judged.topics}
        if not collection.documents:
            return replace(facts, topics=topics)
        if topics:
            with about(scoring="retrieval"):
                collection.diagnose_topics(collection.fields(self.context.experiment.fields))
        return replace(
            facts,
            language=collection.language or facts.language,
            terms=len(collection.lexicon) if collection.has_term_list else None,
            bytes=collection.counts.bytes,
            documents=len(collection.docnos),
            stop_list=str(collection.stop_list),
            topics=topics,
        )

    def _with_gold(self, facts: DatasetFacts) -> DatasetFacts:
        data = self.context.data
        gold, training = data.gold(), data.training_words()
        words = gold.words
        in_both = [] if training is None else words.filter(words.is_in(training.implode())).to_list()
        if data.options.words is not None:
            data.words()
        with about(scoring="gold"):
            if data.left_out:
                diagnose(
                    "no-terms" if data.options.handout is True else "not-handed-out",
                    count=len(data.left_out),
                    total=len(data.gold_file().words),
                    examples=data.left_out,
                )
            if in_both:
                diagnose("words-in-both", count=len(in_both), total=len(words), examples=in_both)
        return replace(
            facts,
            language=gold.lexicons[0].language,
            test_words=len(words),
            training_words=None if training is None else len(training),
            words_in_both=in_both,
        )


@dataclass(frozen=True)
class SystemStep(Step):
    system: System
    fingerprint: str | None = None  # of its recipe, where steps are remembered
    own_files: Sequence[File] = ()

    @property
    def watched(self) -> Sequence[File]:
        return [*self.context.watched, *self.own_files]

    @property
    def is_thread_safe(self) -> bool:
        return self.system.analyser.is_thread_safe

    @property
    def needs_collection(self) -> bool:
        return True

    @contextmanager
    def _analysing(self, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except MetError as error:
            if not self.context.job.is_campaign or isinstance(error, OSError) or isinstance(error.__cause__, OSError):
                raise
            raise _Lasting(f"{prefix}{error}") from error


@dataclass(frozen=True)
class Retrieve(SystemStep):
    """Score the collection as a system indexes it, or a run as it is."""

    reference: System | None = None  # what it is to be explained against
    reference_fingerprint: str | None = None
    is_optional: bool = False  # as the baseline is, where another system is the reference
    output: Analyses | Indexing | None = None  # if it has run already

    @property
    def name(self) -> tuple[str, ...]:
        return "retrieval", self.system.name

    @property
    def inputs(self) -> object:
        options, data = self.context.experiment, self.context.data
        settings = [options.values_of(Retrieval), load_engine(options.engine).SIGNATURE, self.files]
        scoring = Recipe(settings, libraries=["ir-measures"]).fingerprint()
        return self.fingerprint and [data.collection_state, scoring, self.system.origin, self.fingerprint]

    @property
    def files(self) -> list[str]:
        runs = self.context.run_files
        return runs.names(self.system.name, self.context.experiment) if runs else []

    @property
    def is_thread_safe(self) -> bool:
        systems = filter(None, (self.system, self.reference))
        engine = load_engine(self.context.experiment.engine)
        return engine.IS_THREAD_SAFE and all(each.analyser.is_thread_safe for each in systems)

    def recall(self) -> Outcome | None:
        found = super().recall()
        if found and (found.failure if self.is_optional else not (found.system or found.evaluations or found.failure)):
            return None  # only an optional step is passed over where it would fail
        if found and found.evaluations and self.reference:
            return (
                found if self.reference_fingerprint and found.explained_against == self.reference_fingerprint else None
            )
        return found and replace(found, explanation=None)

    def work(self) -> Outcome:
        options, collection, name = self.context.experiment, self.context.data.collection(), self.system.name
        is_idle = not collection.judgments and isinstance(self.system.analyser, TextAnalyser | GivenRun)
        if is_idle or (self.is_optional and collection.unspaced):
            return Outcome()
        with about(system=name, scoring="retrieval"):
            if isinstance(run := self.system.analyser, GivenRun):
                with self._analysing():
                    evaluations = evaluate_run(run.source, collection, name, options, self.context.run_files)
                return Outcome(evaluations=evaluations, files=self.files)
            output = self._output() if self.output is None else self.output
            if self.fingerprint or not self.context.job.is_campaign:
                return self._scored(output)
            if isinstance(output, Analyses):
                fingerprint = digest(output.frame)
            else:
                queries = output.queries(collection.topics, collection.fields(options.fields))
                fingerprint = digest(output.digest, queries.tokens)
        # Only running it could tell whether it has changed. If its output has not, nothing more is done again.
        again = replace(self, fingerprint=fingerprint, output=output)
        return again.recall() or again.perform()

    def _output(self) -> Analyses | Indexing:
        with self._analysing():
            return (
                self._shared(self.system) if self.context.job.explain and not self.reference else self._run(self.system)
            )

    def _shared(self, system: System) -> Analyses | Indexing:
        """A reference's output serves every explanation."""
        return self.context.data.held(("output", system.name), lambda: self._run(system), aloud=True)

    def _run(self, system: System) -> Analyses | Indexing:
        collection = self.context.data.collection()
        is_on_text = isinstance(system.analyser, TextAnalyser)
        return indexed(collection, system) if is_on_text else system.analyser(collection.lexicon)

    def _indexing(self, output: Analyses | Indexing) -> Indexing:
        return Rewriting(self.context.data.collection(), output) if isinstance(output, Analyses) else output

    def _scored(self, output: Analyses | Indexing) -> Outcome:
        options, job, name = self.context.experiment, self.context.job, self.system.name
        collection = self.context.data.collection()
        facts = SystemFacts(collection.name, name, strength={} if job.strength else None)
        if isinstance(output, Analyses):
            facts = replace(facts, coverage=output.coverage, strength=_strength(job, output))
        if not collection.judgments:
            return Outcome(system=facts)
        indexing = self._indexing(output)
        evaluations = evaluate(indexing, name, options, self.context.run_files)
        sizes = asdict(indexing.size()) if job.postings else {}
        sizes["index_bytes"] = load_engine(options.engine).index_bytes(indexing.fields)
        facts = replace(facts, **indexing.reach(collection.fields(options.fields)), **sizes)
        pass_on(facts.idleness())
        outcome = Outcome(system=facts, evaluations=evaluations, files=self.files)
        if not self.reference:
            return outcome
        return replace(outcome, explanation=self._explained(indexing), explained_against=self.reference_fingerprint)

    def _explained(self, own: Indexing) -> Explained | None:
        """What this diagnoses, scoring has said. A reference that fails is reported by its own step.

        Against that, or against a run, which has no words, the system is explained against no stemming.
        """
        from met.retrieval.explain.explanation import Explanation

        with collecting():
            for reference in filter(None, (self.reference, Loader().system(BASELINE))):
                try:
                    other = self._indexing(self._shared(reference))
                except MetError:
                    continue
                sides = (self.system.name, own), (reference.name, other)
                return Explanation(*sides, self.context.experiment).of_moved_topics()
        return None


@dataclass(frozen=True)
class Ask(SystemStep):
    """Run a system on the gold's words."""

    @property
    def name(self) -> tuple[str, ...]:
        return "answers", self.system.name

    @property
    def inputs(self) -> object:
        data = self.context.data
        gold = [data.gold_state, data.has_collection, data.left_out, _asked(self.context)]
        return self.fingerprint and [
            *gold,
            self.needs_collection and data.collection_state,
            self.system.origin,
            self.fingerprint,
        ]

    @property
    def needs_collection(self) -> bool:
        data = self.context.data
        return self._sees_a_list and data.has_collection and data.options.words is None

    @property
    def _sees_a_list(self) -> bool:
        """A server would have to be asked what its analyser sees."""
        return not isinstance(self.system.analyser, TextAnalyser) and self.system.analyser.sees == "list"

    def work(self) -> Outcome:
        data, job, analyser = self.context.data, self.context.job, self.system.analyser
        gold, words = data.gold(), data.words() if self._sees_a_list else None
        with about(system=self.system.name, scoring="gold"), self._analysing("against the gold: "):
            answers = gold.ask(analyser, words, self.context.experiment)
        frames = {
            f"{asked}.{part}": frame
            for asked, each in answers.items()
            for part, frame in vars(each).items()
            if frame is not None
        }
        output = digest(self.inputs or list(map(digest, frames.values()))) if job.is_campaign else None
        if data.has_collection:
            return Outcome(frames=frames, output=output)
        analyses = Analyses(gold.lexicons[0], next(iter(answers.values())).rows)
        facts = SystemFacts(data.name, self.system.name, coverage=analyses.coverage, strength=_strength(job, analyses))
        return Outcome(system=facts, frames=frames, output=output)


@dataclass(frozen=True)
class ScoreAnswers(Step):
    """Score all systems against the gold together, since they are tested against each other."""

    asked: Mapping[str, Outcome]  # by system
    against: str | None
    further_files: Sequence[File] = ()

    @property
    def name(self) -> tuple[str, ...]:
        return ("gold",)

    @property
    def inputs(self) -> object:
        data, options = self.context.data, self.context.experiment
        outputs = [(name, each.output) for name, each in self.asked.items()]
        return [data.gold_state, data.left_out, options.values_of(Metrics), options.seed, self.against, outputs]

    @property
    def watched(self) -> Sequence[File]:
        return [*self.context.watched, *self.further_files]

    def work(self) -> Outcome:
        """In a campaign, a system that the gold refuses fails alone."""
        try:
            return Outcome(gold_rows=self._rows(list(self.asked)))
        except MetError:
            refused = self._refused() if self.context.job.is_campaign else {}
            if len(refused) in (0, len(self.asked)):
                raise
        return Outcome(gold_rows=self._rows([name for name in self.asked if name not in refused]), refused=refused)

    def _rows(self, systems: Sequence[str]) -> dict[str, list[Row]]:
        from met.metrics.predictions import Answer

        data, options = self.context.data, self.context.experiment
        answers: dict[str, dict[str, Answer]] = {}
        for name in systems:
            parts: dict[str, dict[str, pl.DataFrame]] = {}
            for key, frame in self.asked[name].frames.items():
                parts.setdefault(key.partition(".")[0], {})[key.partition(".")[2]] = frame
            answers[name] = {asked: Answer(**frames) for asked, frames in parts.items()}
        with about(scoring="gold"):
            found = data.gold().score(answers, options, self.against)

        def placed(row: Row) -> Row:
            return row | {"collection": data.name} | ({"gold": options.relative(row["gold"])} if "gold" in row else {})

        return {name: list(map(placed, rows)) for name, rows in found.items()}

    def _refused(self) -> dict[str, str]:
        refused = {}
        for name in self.asked:
            try:
                with collecting():
                    self._rows([name])
            except MetError as error:
                refused[name] = self.context.experiment.relative(f"against the gold: {error}")
        return refused


def relative(experiment: Experiment, diagnostic: Diagnostic) -> Diagnostic:
    """With paths as the config writes them."""

    def shortened(fact: Any) -> Any:
        if isinstance(fact, list):
            return list(map(shortened, fact))
        return experiment.relative(fact) if isinstance(fact, str) else fact

    return replace(diagnostic, facts={name: shortened(fact) for name, fact in diagnostic.facts.items()})


def _asked(context: Context) -> object:
    if not context.data.has_gold:
        return None
    from met.metrics.scoring import asked_of_systems

    return asked_of_systems(context.experiment)


def _strength(job: Job, analyses: Analyses) -> Row | None:
    if not job.strength:
        return None
    from met.metrics.strength import strength

    return strength(analyses)
