"""A campaign's TOML file. Values are checked as they are read, so that a fault is reported with its line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator

from met.campaign.submissions import LANG, check_pattern, storable
from met.collection.description import Description
from met.errors import MetError, one_of
from met.io.ir.topics import field_names
from met.io.morphology.analysis_files import format_name
from met.io.source import PathName, Source, user_path
from met.io.toml_file import read_toml
from met.metrics.levels import LEVELS
from met.metrics.pairs import MOST_REPEATS, Sampling
from met.metrics.scoring import metric_names
from met.retrieval.evaluation import Settings
from met.statistics.paired import DEFAULT_TEST, known_test

CONFIG_NAME = "campaign.toml"
Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class LanguageConfig(Description):
    """The parts of a collection, which add to or override those of `collection`, and the gold."""

    collection: str | None = None
    gold_test: str | None = None
    gold_train: str | None = None
    gold_format: Annotated[str, AfterValidator(format_name)] | None = None
    gold_level: Annotated[str, AfterValidator(lambda level: one_of("level", level, LEVELS))] | None = None
    systems: Names = []  # noqa: RUF012 (pydantic copies it)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | dict[str, str]) -> str | dict[str, str]:
        Source.of("", "docs", encoding)
        return encoding


def _not_misplaced(table: object) -> object:
    """In TOML, a key that is added at the end of the file belongs to the last heading."""
    for key in table if isinstance(table, dict) else ():
        if key in Config.model_fields and key not in LanguageConfig.model_fields:
            raise MetError(f"{key} is a key of the whole campaign. Move it above the first [languages...] heading")
    return table


def _known_fields(fields: list[str]) -> list[str]:
    field_names(fields)
    return fields


def _complete(language: LanguageConfig) -> LanguageConfig:
    if not (language.collection or language.docs) and (language.topics or language.qrels or not language.gold_test):
        raise MetError("give collection or docs; without topics and qrels, gold_test alone will do")
    if language.gold_train and not language.gold_test:
        raise MetError("gold_train needs gold_test, on which systems are scored")
    if language.name:
        raise MetError("leave out name: a language is named by its heading, as in [languages.hi]")
    return language


_Language = Annotated[LanguageConfig, BeforeValidator(_not_misplaced), AfterValidator(_complete)]


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str | None = None
    note: str | None = None
    out: str | None = None
    where_to_ask: str | None = None
    languages: dict[str, _Language] = Field(min_length=1)
    submissions: Names = []
    systems: Names = []
    engine: Annotated[str, AfterValidator(lambda name: Settings.of(engine=name).engine_name)] = "native"
    models: Names = []
    measures: Annotated[Names, AfterValidator(lambda names: list(Settings.of(measures=names).measures))] = []
    fields: Annotated[Names, AfterValidator(_known_fields)] = Field(["title"], min_length=1)
    trec_runs: bool = True
    against: str | None = None
    test: Annotated[str, AfterValidator(known_test)] = DEFAULT_TEST
    seed: int = Field(0, ge=0, lt=2**32)
    metrics: Annotated[Names, AfterValidator(lambda names: metric_names(names))] = metric_names([])
    samples: int = Field(Sampling.samples, ge=1, le=10**9)
    repeats: int = Field(Sampling.repeats, ge=1, le=MOST_REPEATS)

    @field_validator("submissions")
    @classmethod
    def _usable_patterns(cls, patterns: list[str], read: ValidationInfo) -> list[str]:
        for pattern in patterns:
            check_pattern(pattern)
            if LANG not in pattern and len(read.data.get("languages", ())) > 1:
                raise MetError(f"with several languages the pattern needs {LANG}")
        return patterns

    @field_validator("models")
    @classmethod
    def _known_models(cls, models: list[str], read: ValidationInfo) -> list[str]:
        return list(Settings.of(models, engine=read.data.get("engine", "native")).models)

    @property
    def retrieval(self) -> Settings:
        return Settings.of(self.models, self.measures, ",".join(self.fields), self.engine)

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.samples, self.repeats, self.seed)


@dataclass(frozen=True)
class Campaign:
    file: Path  # absolute, so that any worker finds what it names
    config: Config

    @classmethod
    def read(cls, path: PathName) -> "Campaign":
        """From the config, or from the folder that `met init` made."""
        file = user_path(path)
        if file.is_dir():
            file /= CONFIG_NAME
        return cls(file.parent.resolve() / file.name, read_toml(Source(file), Config))

    @property
    def base(self) -> Path:
        return self.file.parent

    @property
    def out(self) -> Path:
        return self.path(self.config.out or f"runs/{self.file.stem}").resolve()

    def path(self, given: str) -> Path:
        return self.base / user_path(given)

    def relative(self, text: object) -> str:
        """The text with paths as the config writes them, so that results do not depend on where the campaign lies."""
        return storable(str(text).replace(f"{self.base}/", ""))
