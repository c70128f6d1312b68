"""Evaluating one system on one collection: analyse, rewrite, retrieve, measure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.analyses import Analyses
from met.collection.collection import Collection
from met.digest import short, signature
from met.retrieval.engines import Engine, load_engine
from met.retrieval.measures import AP, measure_name, measure_run, summarise
from met.retrieval.models import DEFAULT_MODEL
from met.retrieval.rewriting import Rewriting
from met.retrieval.run import Run
from met.text import has_dotless_i


@dataclass(frozen=True)
class Settings:
    """How to retrieve and measure, in canonical spelling."""

    models: tuple[str, ...]
    measures: tuple[str, ...]
    fields: str | Sequence[str]
    engine_name: str

    @classmethod
    def of(
        cls,
        models: Sequence[str] = (),
        measures: Sequence[str] = (),
        fields: str | Sequence[str] = "title",
        engine: str = "native",
    ) -> "Settings":
        """Checks the names, so call it before any long work."""
        names = dict.fromkeys(map(load_engine(engine).model_name, models or [DEFAULT_MODEL]))
        return cls(tuple(names), tuple(dict.fromkeys(map(measure_name, measures or [AP]))), fields, engine.lower())

    @property
    def engine(self) -> Engine:
        return load_engine(self.engine_name)


@dataclass(frozen=True)
class Evaluation:
    """One system's scores under one model and measure. Plain data, from which every table can be drawn again."""

    collection: str
    language: str | None
    system: str
    model: str
    measure: str
    topics: Sequence[str]  # every judged topic, in the same order for every system
    values: Sequence[float]
    coverage: float | None
    topic_coverage: float | None
    changed: float | None
    stop_list: str
    settings: Mapping[str, str]  # all that fixes the values
    notes: Sequence[str]

    @property
    def score(self) -> float:
        return summarise(self.measure, self.values)

    def signature(self, **further: object) -> str:
        """One line that fixes the score. `further` adds what a comparison depends on, such as the seed."""
        return signature({**self.settings, **further})


def evaluate(
    collection: Collection,
    system_name: str,
    analyses: Analyses,
    settings: Settings,
    keep_run: Callable[[str, Run], None] | None = None,
) -> list[Evaluation]:
    """An evaluation per model and measure, of the analyses of `collection.lexicon`.

    `keep_run` gets each model's name and run, which then covers unjudged topics too.
    """
    judgments, fields, engine = collection.judged, collection.fields(settings.fields), settings.engine
    rewriting = Rewriting(collection, analyses)
    topics = collection.topics
    if keep_run is None:
        topics = topics.filter(pl.col("id").is_in(judgments.topics.implode()))
    runs = engine.retrieve(rewriting, rewriting.queries(topics, fields), settings.models)

    vocabulary = collection.vocabulary
    listed = vocabulary.term_list
    data = {part: short(value) for part, value in collection.digests.items()}
    data |= {"case": "tr"} if has_dotless_i(collection.language) else {}
    data |= {"fields": "+".join(fields), "system": short(rewriting.digest)}
    evaluations = []
    for model, run in zip(settings.models, runs, strict=True):
        if keep_run:
            keep_run(model, run)
        values = measure_run(run, judgments, settings.measures)
        evaluations += [
            Evaluation(
                collection=collection.name,
                language=collection.language,
                system=system_name,
                model=model,
                measure=measure,
                topics=judgments.topics.to_list(),
                values=values[measure].tolist(),
                coverage=_share(rewriting.is_analysed[listed]),
                topic_coverage=_share(rewriting.is_analysed[listed[vocabulary.is_in_topics[listed]]]),
                changed=_share(rewriting.is_changed[listed]),
                stop_list=str(collection.stop_list),
                settings=data | {"model": model.replace(" ", ""), "measure": measure, "engine": engine.signature()},
                notes=list(run.notes),
            )
            for measure in settings.measures
        ]
    return evaluations


def _share(flags: NDArray[np.bool_]) -> float | None:
    return float(flags.mean()) if len(flags) else None
