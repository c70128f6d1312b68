"""Each option of an experiment, declared once with its type, default and help.

The command line, the Python functions, a config's keys, signatures and cache keys all follow from these models.
`met --help` imports this file, so the code that checks a value is imported only when there is a value to check.
"""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pkgutil import resolve_name
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from met.errors import MetError, one_of, quote

Item = TypeVar("Item")
CONFIG_NAME = "campaign.toml"
HALVES = ("dev", "test")
_NUMBERS = "str | float | Sequence[float]"
IN_A_FILE = "in a file"  # the context of validation for a config


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str = "NAME"
    keyword: str | None = None  # on the command line and in Python, where the config's key is another
    accepts: str | None = None  # its type in Python, where the annotation is `Any`
    repeatable: bool = False  # every tuple is, too
    short: str | None = None
    envvar: str | None = None
    on_command_line: bool = True


@dataclass(frozen=True)
class Argument(Option):
    """Given by position."""


def several(given: object) -> Sequence[Any]:
    """One value stands for a list of one."""
    return given if isinstance(given, list | tuple) else () if given is None else (given,)


def checked_by(function: str) -> AfterValidator:
    """The canonical value that this function gives, or its error."""
    return AfterValidator(lambda value: value and resolve_name(function)(value))


def _text_in_a_file(value: object, read: ValidationInfo) -> object:
    for item in value if isinstance(value, tuple) else [value]:
        if read.context == IN_A_FILE and not isinstance(item, str | None):
            raise MetError(f"expected text in quotation marks, not {quote(item)}")
    return value


def _without_credentials(systems: object) -> object:
    if systems is not None:
        resolve_name("met.analysers.spec:refuse_credentials")(systems)
    return systems


def _path(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _percentage(given: str) -> str:
    number = re.fullmatch(r"\s*(\d+(?:[.,]\d*)?|[.,]\d+)\s*%\s*|(0)", given)
    if not number or float(written := (number[1] or number[2]).replace(",", ".")) > 100:
        raise MetError(
            f"--max-loss is a share of the reference's score with its % sign, such as 1%, not {quote(given)}"
        )
    return f"{float(written):g}%"


def _amount(given: str) -> str:
    """A difference in the measure, or a share of the reference's score."""
    number = re.fullmatch(r"\s*((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e-?\d+)?)\s*(%?)\s*", given)
    if not number or not 1e-6 <= (value := float(number[1].replace(",", "."))) < (100 if number[2] else 1):
        raise MetError(
            "a difference is a number from 0.000001 up to 1, such as 0.01, or a share of the reference's score, "
            f"such as 5%, not {quote(given)}"
        )
    return f"{value:g}{number[2]}"


def _thresholds(given: object, read: ValidationInfo) -> tuple[float, ...]:
    written = ",".join(map(str, several(given)))
    fits = re.fullmatch(r"\s*-?\d*\.?\d+(?:\s*,\s*-?\d*\.?\d+){0,99}\s*", written)
    numbers = tuple(map(float, written.split(","))) if fits else ()
    example, floor = ("1,3,10", 0) if read.field_name == "clicks" else ("0.5,1.5,2.5", -math.inf)
    if written and not (numbers and all(low < high for low, high in pairwise((floor, *numbers)))):
        raise MetError(
            f"--{read.field_name} takes the least for grade 1, 2 and so on, in rising order, such as {example}, "
            f"not {quote(written)}"
        )
    if numbers and read.field_name == "ratings" and read.data.get("clicks"):
        raise MetError("grades come from --clicks or from --ratings. Give one of them")
    return numbers


Many = Annotated[tuple[Item, ...], BeforeValidator(several)]
PathName = Annotated[str, BeforeValidator(_path)]
Given = Annotated[Any, AfterValidator(_text_in_a_file)]  # a path or a spec; in Python, perhaps an object
Systems = Annotated[Many[Any], AfterValidator(_without_credentials), AfterValidator(_text_in_a_file)]

Lang = Annotated[
    str | None, Option("The language, such as ta or Tamil.", "CODE"), checked_by("met.languages:language_code")
]
Encoding = Annotated[
    Any,
    Option(
        "The encoding of files that have no byte-order mark. Default: UTF-8. utf-8:replace gets past bad bytes.",
        "[PART=]NAME",
        accepts="Encodings",
        repeatable=True,
    ),
    checked_by("met.io.source:encodings_by_part"),
]
Columns = Annotated[
    Any,
    Option(
        "Name or number a file's columns, as in docs.text=title,body or qrels.grade=3.",
        "PART.ROLE=NAME",
        accepts="ColumnChoices",
        repeatable=True,
    ),
    checked_by("met.io.source:columns_by_role"),
]
Selector = Annotated[
    str | None,
    Option("The CSS selector for the content of HTML pages, such as 'main article'.", "CSS"),
    checked_by("met.io.html_pages:checked_selector"),
]
Exclude = Annotated[
    Many[str], Option("Leave out the documents' files or folders that fit, such as '*.css'.", "PATTERN")
]
StopWords = Annotated[
    Given, Option("A stop list; iso takes the language's from Stopwords ISO.", "FILE|iso|none", accepts="StopWordsLike")
]
Split = Annotated[
    str | None,
    Option("Use one fixed half of the judged topics. The term list stays whole.", "dev|test"),
    AfterValidator(lambda given: given and one_of("split", given, HALVES)),
]
Seed = Annotated[int, Option("The seed of everything random.", "N"), Field(ge=0, lt=2**32)]
Amount = Annotated[str, BeforeValidator(str), AfterValidator(_amount)]
AllPairs = Annotated[bool, Option("Test every system against every other, and give letters to those that are alike.")]
Equivalence = Annotated[
    Amount | None,
    Option("Test whether systems differ by less than this, such as 0.01 or 5%.", "MARGIN", accepts="float | str"),
]
Detect = Annotated[
    Amount | None,
    Option("Say how many topics it takes to see this difference, such as 0.02 or 5%.", "D", accepts="float | str"),
]
Mappings = Annotated[
    Many[PathName],
    Option("A tag mapping: minif, maxif, apertium-ud, a TOML file, or 'A >> B'.", "NAME|FILE", "mapping"),
]
_LEVEL_NAMES = "morphemes, lemma-only, lemma-pos, features (the lemma and all its tags), tags, pos, compounds or full"
Level = Annotated[
    str | None, Option(f"What is compared: {_LEVEL_NAMES}."), checked_by("met.metrics.levels:level_of_sets")
]
Levels = Annotated[
    Many[str],
    Option(f"What is compared: {_LEVEL_NAMES}. Default: by what the gold holds.", keyword="level"),
    checked_by("met.metrics.levels:level_names"),
]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """By key, the fields that commands offer."""
        return {
            key: each for key, field in cls.model_fields.items() for each in field.metadata if isinstance(each, Option)
        }

    @classmethod
    def keys_for(cls, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """Python's keywords as the model's keys. None stands for the default."""
        keys = {option.keyword: key for key, option in cls.declared().items() if option.keyword}
        given = {name: value for name, value in keywords.items() if value is not None}
        if twice := [name for name in given if keys.get(name) in given]:
            raise MetError(f"{twice[0]} and {keys[twice[0]]} are one option. Give one of them")
        return {keys.get(name, name): value for name, value in given.items()}

    def values_of(self, group: type[Options]) -> dict[str, Any]:
        """Those of one group of options, for a cache key or for another model."""
        return {key: getattr(self, key) for key in group.model_fields}

    def signed(self, group: type[Options], *apart: str) -> dict[str, str]:
        """For a signature: the group's options that are not at their defaults, except those that it shows apart."""
        values = {key: value for key, value in self.values_of(group).items() if key not in apart}
        given = {key: value for key, value in values.items() if value != group.model_fields[key].default}
        return {key: "+".join(map(str, several(value))) for key, value in given.items()}


class Parts(Options):
    """What names or overrides the parts of a collection, and how they are read."""

    docs: Annotated[Given, Option("The documents: a file, an archive or a folder.", "PATH", accepts="PartLike")] = None
    topics: Annotated[Given, Option("The topics.", "FILE", accepts="PartLike")] = None
    qrels: Annotated[Given, Option("The relevance judgments.", "FILE", accepts="PartLike")] = None
    clicks: Annotated[
        Any,
        Option("Grade by clicks: the fewest for grade 1, 2 and so on, such as 1,3,10.", "LIST", accepts=_NUMBERS),
        AfterValidator(_thresholds),
    ] = ()
    ratings: Annotated[
        Any,
        Option("Grade by mean rating: the least for grade 1, 2 and so on, such as 0.5,1.5.", "LIST", accepts=_NUMBERS),
        AfterValidator(_thresholds),
    ] = ()
    weights: Annotated[
        Given, Option("Weight topics by how often they are asked: counts, or a query log.", "FILE", accepts="PartLike")
    ] = None
    split: Split = None
    stopwords: StopWords = None
    lang: Lang = None
    scripts: Annotated[
        Many[str],
        Option("Analyse only words in these scripts, such as Devanagari. Default: all.", "LIST"),
        checked_by("met.languages:script_names"),
    ] = ()
    column: Columns = None
    selector: Selector = None
    exclude: Exclude = ()
    encoding: Encoding = None


class GoldParts(Options):
    """What goes with gold analyses."""

    gold_format: Annotated[
        str | None,
        Option("The gold's format, such as unimorph. Default: detected."),
        checked_by("met.io.morphology.analysis_files:format_name"),
    ] = None
    gold_level: Levels = ()
    gold_mapping: Mappings = ()
    gold_train: Annotated[
        Given, Option("The training gold, to report test words that it also holds.", "FILE", "train", "GoldLike")
    ] = None
    words: Annotated[
        Given,
        Option("A corpus's words, perhaps with counts. Analysers that learn need them.", "FILE", accepts="WordsLike"),
    ] = None
    handout: Annotated[
        Any,
        Option(
            "The list that participants got. Only test words that are on it are scored.", "FILE", accepts="WordsLike"
        ),
    ] = None


class Dataset(Parts, GoldParts):
    """A collection, gold, or both, in one language. A `handout` of True is the term list with the test words in it."""

    collection: Annotated[Given, AfterValidator(_without_credentials)] = None  # a system may be put here by mistake
    gold_test: Annotated[Given, Option("The gold that systems are scored against.", "FILE", "gold", "GoldLike")] = None
    systems: Systems = ()  # for this dataset alone


class Retrieval(Options):
    """How documents are ranked and measured."""

    engine: Annotated[
        str,
        Option("terrier and lucene build a real index, and need Java.", "native|terrier|lucene"),
        checked_by("met.retrieval.engines:engine_name"),
    ] = "native"
    models: Annotated[
        Many[str],
        Option(
            "A weighting model, such as 'BM25(b=0.4)'. 'BM25(b=[0.3, 0.75])' is tuned for each system.", keyword="model"
        ),
    ] = ("InL2",)
    measures: Annotated[
        Many[str],
        Option("An ir_measures name, such as nDCG@10.", keyword="measure"),
        checked_by("met.retrieval.measures:measure_names"),
    ] = ("AP",)
    fields: Annotated[
        Many[str],
        Option("The topic fields to search with: title,desc,narr.", "LIST"),
        Field(min_length=1),
        checked_by("met.io.ir.topics:field_names"),
    ] = ("title",)
    search: Annotated[
        Many[str],
        Option("The document fields to search, with boosts: title^2,text. Default: all the text as one.", "LIST"),
        checked_by("met.io.ir.document_fields:searched_fields"),
    ] = ()
    tie_breaker: Annotated[
        float, Option("The share that fields other than the best add; 1 sums them all.", "X"), Field(ge=0, le=1)
    ] = 0.0
    operator: Annotated[
        str,
        Option("and retrieves only documents that match every query word, within one field.", "or|and"),
        AfterValidator(lambda given: one_of("operator", given, ("or", "and"))),
    ] = "or"
    depth: Annotated[
        int | None,
        Option("The documents kept for each topic. Default: 1000, or a measure's cutoff if that is larger.", "N"),
        Field(ge=1, le=10**9),
    ] = None

    @model_validator(mode="before")
    @classmethod
    def _with_the_engines_model(cls, given: Any) -> Any:
        """Lucene lacks InL2."""
        if isinstance(given, Mapping) and "engine" in given and "models" not in given:
            return {**given, "models": ()}
        return given

    @field_validator("models")
    @classmethod
    def _of_the_engine(cls, models: tuple[str, ...], read: ValidationInfo) -> tuple[str, ...]:
        engine = resolve_name("met.retrieval.engines:load_engine")(read.data.get("engine", "native"))
        name_of = resolve_name("met.retrieval.tuned_models:canonical_name")
        return tuple(dict.fromkeys(name_of(model, engine) for model in models or [engine.USUAL_MODEL]))


class Metrics(Options):
    """How analyses are scored against gold."""

    metrics: Annotated[
        Many[str],
        Option(
            "pairs, emma, emma-2, comma-b0, comma-b1, comma-s0, comma-s1, bpr, bpr-s, sigmorphon, paice, lemma, or all "
            "of those; or analyses, for the sets of analyses that a full analyser gives.",
            keyword="metric",
        ),
        checked_by("met.metrics.scoring:metric_names"),
    ] = ("pairs",)
    samples: Annotated[int, Option("pairs: the words sampled in each run.", "N"), Field(ge=1, le=10**9)] = 1000
    repeats: Annotated[int, Option("pairs: the runs to average.", "N"), Field(ge=1, le=10_000)] = 100
    cell: Annotated[
        str | None,
        Option("analyses: list the words behind a column, perhaps of one part of speech: fp, fn:NOUN.", "COLUMN[:POS]"),
        checked_by("met.metrics.analysis_sets:cell_name"),
    ] = None


class Comparison(Options):
    """How systems are compared with a reference."""

    against: Annotated[
        Given,
        Option(
            "The reference: one of the systems' names, or any other system. Default: no stemming for retrieval, "
            "and the first system against gold.",
            "SYSTEM",
            accepts="SystemLike",
        ),
        AfterValidator(_without_credentials),
    ] = None
    test: Annotated[
        str,
        Option("The paired test over topics.", "randomisation|t|wilcoxon"),
        checked_by("met.statistics.paired:known_test"),
    ] = "randomisation"
    seed: Seed = 0
    max_loss: Annotated[
        Annotated[str, BeforeValidator(str), AfterValidator(_percentage)] | None,
        Option("Exit with 1 if a system loses more than this of the reference's score, such as 1%.", "PERCENT"),
    ] = None
    all_pairs: AllPairs = False
    equivalence: Equivalence = None
    detect: Detect = None
    stop_lists: Annotated[
        Many[PathName],
        Option("Score again under this stop list, and show the gain under each.", "FILE|iso|none", "stop_list"),
    ] = ()


class Settings(Retrieval, Metrics, Comparison):
    """All that an experiment's datasets share."""

    systems: Systems = ()
    submissions: Annotated[Many[str], checked_by("met.experiment.submissions:checked_patterns")] = ()
    title: str | None = None
    note: str | None = None

    @field_validator("measures", "metrics")
    @classmethod
    def _default_if_empty(cls, names: tuple[str, ...], read: ValidationInfo) -> tuple[str, ...]:
        return names or tuple(cls.model_fields[str(read.field_name)].default)


def refusal(invalid: ValidationError, name: str | None = None) -> MetError:
    """The first fault, as an error that names the option."""
    fault = invalid.errors()[0]
    if isinstance(cause := fault.get("ctx", {}).get("error"), MetError):
        return cause
    name = name or next(key for key in reversed(fault["loc"]) if isinstance(key, str))
    problem = fault["msg"].replace("Input should", "must").replace("greater than or equal to", "at least")
    problem = problem.replace("less than or equal to", "at most").replace("valid integer", "whole number")
    return MetError(f"--{name.replace('_', '-')} {problem.partition(',')[0]}, not {quote(fault['input'])}")
