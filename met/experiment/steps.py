"""What the steps of an experiment share. Each may run on any worker, and more than once.

A dataset is prepared. Each system then retrieves, and is asked for the gold's words. Last, the answers are scored.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from polars.exceptions import PanicException
from pydantic import ConfigDict, TypeAdapter

from met._util.cache import cache_at
from met._util.clashes import OutputRefused
from met._util.digest import digest
from met._util.output import OutputFolder, file_name
from met.analysers.external.python_objects import describe
from met.analysers.systems import System
from met.analyses import Analyses
from met.diagnostics import Diagnostic, about, collecting, pass_on
from met.errors import MetError
from met.experiment.advice import with_config_keys
from met.experiment.datasets import Data
from met.experiment.model import Experiment
from met.experiment.records import Record
from met.io.archives import File, files_under
from met.results import DatasetFacts, Evaluation, Explained, Row, SystemFacts
from met.retrieval.evaluation import RunFiles

OWN_FAULT = "met could not score it: "


@dataclass(frozen=True)
class Job:
    """How an experiment is run. None of it changes a score."""

    explain: bool = False
    # Whether to count each system's postings and vocabulary, or only those that an enlarged index's ratio needs.
    postings: bool | Literal["enlarged"] = True
    strength: bool = True
    out: Path | None = None
    runs: str | None = None  # where in `out` TREC runs go; {} stands for the dataset
    is_campaign: bool = False  # then a failure stops nothing else, and finished steps are remembered
    condition: str = ""  # tells its steps from those of the same campaign under another stop list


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
                reason = str(error) if isinstance(error, MetError) else OWN_FAULT + describe(error)
                outcome = Outcome(failure=with_config_keys(experiment.relative(reason)))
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
        return Record(job.out, (job.condition, self.context.data.name, *self.name), digest(inputs))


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


def relative(experiment: Experiment, diagnostic: Diagnostic) -> Diagnostic:
    """With paths as the config writes them."""

    def shortened(fact: Any) -> Any:
        if isinstance(fact, list):
            return list(map(shortened, fact))
        return experiment.relative(fact) if isinstance(fact, str) else fact

    return replace(diagnostic, facts={name: shortened(fact) for name, fact in diagnostic.facts.items()})


def asked_of_systems(context: Context) -> object:
    if not context.data.has_gold:
        return None
    from met.metrics import scoring

    return scoring.asked_of_systems(context.experiment)


def strength_of(job: Job, analyses: Analyses) -> Row | None:
    if not job.strength:
        return None
    from met.metrics.strength import strength

    return strength(analyses)
