"""A campaign: an experiment in a TOML file, whose term lists, runs and results are kept in a folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from met._util.output import OutputFolder, file_name
from met._util.progress import status
from met.collection.parts import named_paths, under
from met.diagnostics import collecting
from met.errors import MetError
from met.experiment.advice import with_config_keys
from met.experiment.datasets import Data
from met.experiment.faults import faults
from met.experiment.history import with_inbox
from met.experiment.inbox import Inbox
from met.experiment.model import Experiment
from met.experiment.preparing import TERMS, TRAINING
from met.experiment.runner import Plan
from met.experiment.steps import Job
from met.io.morphology.gold_files import is_pattern
from met.io.source import PathName, Source, user_path
from met.io.toml_file import read_toml, validated
from met.options import CONFIG_NAME, Dataset, Settings
from met.results import InboxFacts, Results

_TREC = "trec"


def _not_misplaced(table: object) -> object:
    """In TOML, a key that is added at the end of the file belongs to the last heading."""
    for key in table if isinstance(table, dict) else ():
        if key in Config.model_fields and key not in Dataset.model_fields:
            raise MetError(f"{key} is a key of the whole campaign. Move it above the first [languages...] heading")
    return table


def _complete(language: Dataset) -> Dataset:
    """A campaign hands out its term lists, unless it says otherwise."""
    has_gold, has_documents = (
        language.gold_test is not None,
        language.collection is not None or language.docs is not None,
    )
    has_judgments_alone = language.qrels is not None and not has_gold  # enough for runs
    if not (has_documents or has_judgments_alone) and (language.topics or language.qrels or not has_gold):
        raise MetError("give collection or docs; without topics and qrels, gold_test alone will do")
    if language.gold_train is not None and not has_gold:
        raise MetError("gold_train needs gold_test, on which systems are scored")
    return language.model_copy(update={"handout": True}) if language.handout is None else language


def _moment(given: object) -> object:
    """A day ends at some 40 different moments, and a file may come between any two."""
    if not isinstance(given, datetime) or given.tzinfo is None:
        raise MetError(
            "write the date, the time and its offset from UTC, without quotation marks. "
            "The end of 31 March, anywhere on Earth, is 2027-03-31T23:59:59-12:00"
        )
    return given


type Moment = Annotated[datetime, BeforeValidator(_moment)]


def _standing_runs(results: Results, folder: OutputFolder) -> list[str]:
    """The TREC runs of official files that late ones have replaced. They cannot be made again."""
    standing = (each for each in (results.inbox.submissions if results.inbox else ()) if each.state == "standing")
    starts = tuple(f"{_TREC}/{file_name(each.collection)}/{file_name(str(each.system))}." for each in standing)
    return [name for name in folder.written(_TREC) if name.startswith(starts)]


class Config(Settings):
    """The serial form of an experiment. Values are checked as they are read, so that a fault is told with its line."""

    languages: dict[str, Annotated[Dataset, BeforeValidator(_not_misplaced), AfterValidator(_complete)]] = Field(
        min_length=1
    )
    out: str | None = None
    where_to_ask: str | None = None
    trec_runs: bool = False
    deadline: Moment | None = None
    received: dict[str, Moment] = Field(default_factory=dict)  # by team, folder or file


@dataclass(frozen=True)
class Campaign:
    file: Path  # absolute, so that any worker finds what it names
    config: Config

    @classmethod
    def read(cls, given: PathName | Mapping[str, Any]) -> Campaign:
        """From the config, from the folder that `met init` made, or from a dict, whose paths start here."""
        if isinstance(given, Mapping):
            return cls(Path.cwd() / CONFIG_NAME, validated(given, Config, "the config"))
        file = user_path(given)
        if file.is_dir():
            file /= CONFIG_NAME
        return cls(file.parent.resolve() / file.name, read_toml(Source(file), Config))

    def on_half(self, split: str | None) -> Campaign:
        """With a folder of its own, so that the results on all topics stay."""
        if not split:
            return self
        languages = {key: each.model_copy(update={"split": split}) for key, each in self.config.languages.items()}
        return Campaign(
            self.file, self.config.model_copy(update={"languages": languages, "out": f"{self.out}-{split}"})
        )

    @property
    def experiment(self) -> Experiment:
        datasets = tuple(self.config.languages.items())
        settings: dict[str, Any] = self.config.values_of(Settings) | {"title": self.config.title or self.file.stem}
        return Experiment.model_construct(datasets=datasets, **settings).in_folder(self.file.parent)

    @property
    def out(self) -> Path:
        return (self.file.parent / user_path(self.config.out or f"runs/{self.file.stem}")).resolve()

    def with_trec_runs(self, are_wanted: bool) -> Campaign:
        return Campaign(self.file, self.config.model_copy(update={"trec_runs": True})) if are_wanted else self

    def plan(self, earlier: InboxFacts | None = None, *, explain: bool = False) -> Plan:
        """`earlier` is from the results of the last run."""
        languages = self._languages()
        job = Job(explain, out=self.out, runs=f"{_TREC}/{{}}/" if self.config.trec_runs else None, is_campaign=True)
        try:
            return Plan(self.experiment, job, self._inbox(languages, earlier))
        except MetError as error:
            if isinstance(error, OSError):
                raise
            raise MetError(f"{self.file.name}: {with_config_keys(self.experiment.relative(str(error)))}") from error

    def run(self, plan: Plan) -> Results:
        """The folder must be reserved. What earlier runs wrote for systems and languages that are gone is removed."""
        results = plan.run()
        if inbox := plan.inbox:
            results = with_inbox(results, inbox, dict(faults(results, plan, self.out)))
        folder, is_decided = OutputFolder(self.out), "trec_runs" in self.config.model_fields_set
        for subfolder in (TERMS, TRAINING, *([_TREC] if is_decided else [])):
            folder.prune(subfolder, keep=[*plan.files, *_standing_runs(results, folder)])
        if not is_decided and any((self.out / name).exists() for name in folder.written(_TREC)):
            status(
                f"the runs in {self.out / _TREC} are kept from earlier, and may be out of date. "
                "--trec-runs renews them, and trec_runs = false in the config removes them"
            )
        return results

    def _inbox(self, languages: Mapping[str, str | None], earlier: InboxFacts | None) -> Inbox | None:
        """A pattern may start in a folder that also holds the campaign's own files."""
        config = self.config
        if not config.submissions and not earlier:
            return None
        parts = (named_paths(under(self.file.parent, each)).values() for each in config.languages.values())
        own = [self.file, self.out, self.out / TERMS, self.out / TRAINING, *chain.from_iterable(parts)]
        known = InboxFacts(deadline=config.deadline, received=config.received)
        return Inbox(self.experiment, languages, known, earlier, self.out, {path.resolve() for path in own})

    def _languages(self) -> dict[str, str | None]:
        """Each one's code. Missing files are refused, with one message for all of them."""
        experiment, problems, codes = self.experiment, list[str](), dict[str, str | None]()
        for name, dataset in self.config.languages.items():
            paths = named_paths(under(experiment.folder, dataset))
            missing = [
                f"  {name}, {key}: {path}" for key, path in paths.items() if not (path.exists() or is_pattern(path))
            ]
            if not missing:
                try:
                    with collecting():
                        codes[name] = Data(name, dataset, experiment).language
                except MetError as error:
                    missing = [f"  {name}: {with_config_keys(str(error))}"]
            problems += map(experiment.relative, missing)
        if problems:
            heading = f"{self.file.name} names files that are missing. Paths start from {experiment.folder}:"
            remedy = "Put them there, change the paths, or remove the languages that you do not need."
            raise MetError("\n".join([heading, *problems, *filter(None, [remedy, self.config.where_to_ask])]))
        return codes
