"""A campaign: an experiment in a TOML file, whose term lists, runs and results are kept in a folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from met._util.output import OutputFolder
from met.collection.parts import named_paths, under
from met.diagnostics import collecting
from met.errors import MetError
from met.experiment.datasets import Data
from met.experiment.model import Experiment
from met.experiment.preparing import TERMS
from met.experiment.runner import Plan
from met.experiment.steps import Job
from met.io.morphology.gold_files import is_pattern
from met.io.source import PathName, Source, user_path
from met.io.toml_file import read_toml, validated
from met.options import CONFIG_NAME, Dataset, Settings
from met.results import Results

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


class Config(Settings):
    """The serial form of an experiment. Values are checked as they are read, so that a fault is told with its line."""

    languages: dict[str, Annotated[Dataset, BeforeValidator(_not_misplaced), AfterValidator(_complete)]] = Field(
        min_length=1
    )
    out: str | None = None
    where_to_ask: str | None = None
    trec_runs: bool = True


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

    def plan(self, *, explain: bool = False) -> Plan:
        self._refuse_missing_files()
        job = Job(explain, out=self.out, runs=f"{_TREC}/{{}}/" if self.config.trec_runs else None, is_campaign=True)
        try:
            return Plan(self.experiment, job)
        except MetError as error:
            if isinstance(error, OSError):
                raise
            raise MetError(f"{self.file.name}: {self.experiment.relative(str(error))}") from error

    def run(self, plan: Plan) -> Results:
        """The folder must be reserved. What earlier runs wrote for systems and languages that are gone is removed."""
        results = plan.run()
        for subfolder in (TERMS, _TREC):
            OutputFolder(self.out).prune(subfolder, keep=plan.files)
        return results

    def _refuse_missing_files(self) -> None:
        """With one message for all of them."""
        experiment, problems = self.experiment, list[str]()
        for name, dataset in self.config.languages.items():
            paths = named_paths(under(experiment.folder, dataset))
            missing = [
                f"  {name}, {key}: {path}" for key, path in paths.items() if not (path.exists() or is_pattern(path))
            ]
            if not missing:
                try:
                    with collecting():
                        Data(name, dataset, experiment)
                except MetError as error:
                    missing = [f"  {name}: {error}"]
            problems += map(experiment.relative, missing)
        if problems:
            heading = f"{self.file.name} names files that are missing. Paths start from {experiment.folder}:"
            remedy = "Put them there, change the paths, or remove the languages that you do not need."
            raise MetError("\n".join([heading, *problems, *filter(None, [remedy, self.config.where_to_ask])]))
