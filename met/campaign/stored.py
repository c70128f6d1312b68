"""results.json, the stored results of a campaign. docs/results.md describes it; a change of meaning needs a version."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from met.errors import MetError, examples
from met.io.source import Source
from met.report.tables import Kind
from met.retrieval import models as negative_idf

RESULTS_NAME = "results.json"
FORMAT, VERSION = "met-results", 1
Row = dict[str, Any]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Score(BaseModel):
    model: str
    measure: str
    score: float | None
    values: list[float] | None  # for the language's topics, in their order; None if the measure is undefined
    signature: str
    settings: dict[str, str]
    notes: list[str]

    @model_validator(mode="after")
    def _named_as_ranked(self) -> "Score":
        """Unless its settings say that negative weights were dropped, a plain BM25 is BM25(negative=keep)."""
        if negative_idf.NEGATIVE not in self.settings:
            self.model = negative_idf.name_keeping(self.model)
        return self


class Heading(_Part):
    key: str
    heading: str
    kind: Kind


class Explanation(_Part):
    name: str
    title: str
    columns: list[Heading]
    rows: list[Row]
    notes: list[str]


class SystemResult(_Part):
    name: str
    failure: str | None = None
    notes: list[str] = []
    coverage: float | None = None
    topic_coverage: float | None = None
    query_coverage: float | None = None
    changed: float | None = None
    changes_queries: bool | None = None
    postings: int | None = None
    vocabulary: int | None = None
    strength: dict[str, float | None] | None = None
    scores: list[Score] = []
    explanations: list[Explanation] | None = None


class GoldResult(_Part):
    rows: list[Row]
    categories: list[Row]
    notes: dict[str, list[str]]


class Topic(_Part):
    id: str
    title: str | None


class LanguageResult(_Part):
    name: str
    language: str | None
    failure: str | None = None
    notes: list[str] = []
    terms: int | None = None
    bytes: int | None = None
    documents: int | None = None
    stop_list: str = "none"
    topics: list[Topic] = []
    test_words: int | None = None
    training_words: int | None = None
    words_in_both: list[str] = []
    baseline: SystemResult | None = None
    systems: list[SystemResult] = []
    gold: GoldResult | None = None

    @model_validator(mode="after")
    def _scores_fit(self) -> "LanguageResult":
        reference = self.baseline.scores if self.baseline else []
        settings = {(score.model, score.measure, score.values is None) for score in reference}
        for score in [*reference, *(score for system in self.systems for score in system.scores)]:
            is_whole = score.values is None or len(score.values) == len(self.topics)
            if not is_whole or (score.model, score.measure, score.values is None) not in settings:
                raise ValueError("a score needs a value for each topic, and a baseline")
        return self


class Results(_Part):
    format: Literal["met-results"] = "met-results"
    version: Literal[1] = 1
    met: str
    title: str
    note: str | None
    against: str | None
    test: str
    seed: int
    notes: list[str]
    languages: list[LanguageResult]

    def text(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def find_results(place: Path) -> Path:
    """The file itself, or the only one in the folder, its runs/ or a folder in that."""
    if not place.is_dir():
        return place
    for pattern in ("", "runs/", "*/", "runs/*/"):
        if found := sorted(place.glob(pattern + RESULTS_NAME)):
            if len(found) > 1:
                raise MetError(f"{place} holds several results. Name one: {examples(file.parent for file in found)}")
            return found[0]
    raise MetError(f"{place} holds no {RESULTS_NAME}. `met run CONFIG` writes it")


def read_results(source: Source) -> Results:
    try:
        content = json.loads(source.data())
    except (json.JSONDecodeError, RecursionError) as error:
        raise MetError(f"{source} is not JSON, or is cut short: {error}") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise MetError(f"{source} is not a file of results from `met run`")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise MetError(
            f"{source} has version {version} of the results format, and this met reads up to version {VERSION}. "
            "Upgrade it: pip install --upgrade met-eval"
        )
    try:
        return Results.model_validate(content)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise MetError(f"{source} is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from invalid
