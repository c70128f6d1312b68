"""The keys of results.json. docs/results.md describes them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from met.options import Amount
from met.report.tables import UNDEFINED, Kind
from met.results import InboxFacts, Row
from met.retrieval.models import NEGATIVE
from met.retrieval.terrier.models import name_keeping
from met.retrieval.tuned_models import is_tuned


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class StoredScore(BaseModel):
    model: str
    measure: str
    score: float | None
    values: list[float] | None  # for the language's topics, in their order; None if the measure is undefined
    signature: str
    settings: dict[str, str]
    notes: list[str]
    unjudged: float | None = None
    choices: list[str] = []

    @model_validator(mode="after")
    def _named_as_ranked(self) -> StoredScore:
        """Unless its settings say that negative weights were dropped, a plain BM25 is BM25(negative=keep)."""
        if NEGATIVE not in self.settings and not is_tuned(self.model):
            self.model = name_keeping(self.model)
        return self


class Heading(_Part):
    key: str
    heading: str
    kind: Kind
    shrinks: bool = False
    undefined: str = UNDEFINED


class StoredTable(_Part):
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
    index_bytes: int | None = None
    strength: dict[str, float | None] | None = None
    scores: list[StoredScore] = []
    explanations: list[StoredTable] | None = None


class GoldResult(_Part):
    rows: list[Row]
    categories: list[Row]
    notes: dict[str, list[str]]
    details: dict[str, list[Row]] = {}


class Topic(_Part):
    id: str
    title: str | None
    weight: float | None = Field(None, gt=0, allow_inf_nan=False, exclude_if=lambda weight: weight is None)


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
    reference: SystemResult | None = None
    systems: list[SystemResult] = []
    gold: GoldResult | None = None

    @property
    def everyone(self) -> list[SystemResult]:
        """Each once, though the baseline may be among the systems."""
        listed = {each.name for each in self.systems}
        return [*(each for each in (self.baseline, self.reference) if each and each.name not in listed), *self.systems]

    @model_validator(mode="after")
    def _scores_fit(self) -> LanguageResult:
        scores = [score for each in self.everyone for score in each.scores]
        if any(score.values is not None and len(score.values) != len(self.topics) for score in scores):
            raise ValueError("a score needs a value for each topic")
        if len({topic.weight is None for topic in self.topics}) > 1:
            raise ValueError("all topics need a weight, or none")
        return self


class StoredDiagnostic(_Part):
    code: str
    message: str
    facts: Row
    collection: str | None
    system: str | None
    scoring: Literal["retrieval", "gold"] | None
    model: str | None
    measure: str | None
    metric: str | None
    level: str | None = None


class Stored(_Part):
    format: Literal["met-results"] = "met-results"
    version: Literal[1, 2]
    met: str
    title: str
    note: str | None
    against: str | None
    test: str
    seed: int
    all_pairs: bool = False
    equivalence: Amount | None = None
    detect: Amount | None = None
    notes: list[str]
    diagnostics: list[StoredDiagnostic] | None = None
    languages: list[LanguageResult]
    stop_lists: dict[str, Stored] = {}
    inbox: InboxFacts | None = None
