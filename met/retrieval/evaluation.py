"""Evaluating one system on one collection: analyse, rewrite, retrieve, measure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.digest import short, signature
from met._util.output import OutputFolder, file_name
from met.analyses import Analyses
from met.collection.collection import Collection
from met.io.ir.writing import run_lines
from met.retrieval import models as negative_idf
from met.retrieval.engines import Engine, load_engine
from met.retrieval.measures import AP, depth_of, measure_name, measure_run, summarise, why_undefined
from met.retrieval.models import DEFAULT_MODEL
from met.retrieval.own_documents import own_document_notes, own_documents, runs_without
from met.retrieval.rewriting import Rewriting, index_size
from met.retrieval.run import DEPTH, Run
from met.text import has_dotless_i

# What an evaluation says of its system, whatever the model and measure.
SYSTEM_FACTS = ("coverage", "topic_coverage", "query_coverage", "changed", "changes_queries", "postings", "vocabulary")
KeepRun = Callable[[str, int | None, Run], None]  # takes a model's name, the depth of a cut or None, and the run


@dataclass(frozen=True)
class Settings:
    """How to retrieve and measure, in canonical spelling. A campaign reuses only what equal settings scored."""

    models: tuple[str, ...]
    measures: tuple[str, ...]
    fields: str | Sequence[str]
    engine_name: str
    sizes_index: bool  # whether to count postings and vocabulary

    @classmethod
    def of(
        cls,
        models: Sequence[str] = (),
        measures: Sequence[str] = (),
        fields: str | Sequence[str] = "title",
        engine: str = "native",
        *,
        sizes_index: bool = True,
    ) -> "Settings":
        """Checks the names, so call it before any long work."""
        model_names = dict.fromkeys(map(load_engine(engine).model_name, models or [DEFAULT_MODEL]))
        measure_names = dict.fromkeys(map(measure_name, measures or [AP]))
        return cls(tuple(model_names), tuple(measure_names), fields, engine.lower(), sizes_index)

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
    topics: Sequence[str]  # the topic set, in the same order for every system
    values: Sequence[float]  # none if the measure is undefined on the collection
    coverage: float | None
    topic_coverage: float | None
    changed: float | None
    stop_list: str
    settings: Mapping[str, str]  # all that fixes the values
    notes: Sequence[str]
    _: KW_ONLY
    query_coverage: float | None = None
    changes_queries: bool | None = None  # whether any query word finds other postings than without stemming
    postings: int | None = None
    vocabulary: int | None = None

    @property
    def score(self) -> float | None:
        return summarise(self.measure, self.values) if len(self.values) else None

    def signature(self, **further: object) -> str:
        """One line that fixes the score. `further` adds what a comparison depends on, such as the seed."""
        return signature({**self.settings, **further})


def evaluate(
    collection: Collection,
    system_name: str,
    analyses: Analyses,
    settings: Settings,
    keep_run: KeepRun | None = None,
) -> list[Evaluation]:
    """An evaluation per model and measure, of the analyses of `collection.lexicon`.

    `keep_run` gets each model's run, which then covers unjudged topics too. If measures see runs of several
    depths, it also gets the shallower ones.
    """
    judgments, fields, engine = collection.judged, collection.fields(settings.fields), settings.engine
    rewriting = Rewriting(collection, analyses)
    scored = collection.scored_topics
    topics = scored if keep_run is None else collection.topics
    depths = {measure: depth_of(measure) for measure in settings.measures}
    undefined = {measure: why for measure in depths if (why := why_undefined(measure, judgments))}
    deepest, own = max(depths.values()), own_documents(collection, topics, fields)
    runs = runs_without(own, engine, rewriting, rewriting.queries(topics, fields), settings.models, deepest)
    own_notes = own_document_notes(own[topics["id"].is_in(scored["id"].implode()).to_numpy()])

    facts = _facts(rewriting, scored, fields) | (asdict(index_size(rewriting)) if settings.sizes_index else {})
    data = {part: short(value) for part, value in collection.digests.items()}
    data |= {"case": "tr"} if has_dotless_i(collection.language) else {}
    data |= {"fields": "+".join(fields), "system": short(rewriting.digest)}
    data |= {"self": "excluded"} if own_notes else {}
    evaluations = []
    for model, run in zip(settings.models, runs, strict=True):
        values: dict[str, NDArray[np.float64]] = {}
        for depth in sorted(set(depths.values())):
            seen = run.cut(collection, depth)
            if keep_run:
                keep_run(model, None if depth == deepest else depth, seen)
            wanted = [measure for measure in depths if depths[measure] == depth and measure not in undefined]
            values |= measure_run(seen, judgments, wanted)
        ranking = {"model": model.replace(" ", "")}
        ranking |= {negative_idf.NEGATIVE: negative_idf.DROP} if engine.leaves_out_negative(model) else {}
        for measure, depth in depths.items():
            measuring = {"measure": measure} | ({} if depth == DEPTH else {"depth": str(depth)})
            evaluations.append(
                Evaluation(
                    collection=collection.name,
                    language=collection.language,
                    system=system_name,
                    model=model,
                    measure=measure,
                    topics=judgments.topics.to_list(),
                    values=[] if measure in undefined else values[measure].tolist(),
                    stop_list=str(collection.stop_list),
                    settings=data | ranking | measuring | {"engine": engine.signature()},
                    notes=[undefined[measure]] if measure in undefined else [*own_notes, *run.notes],
                    **facts,
                )
            )
    return evaluations


def _facts(rewriting: Rewriting, topics: pl.DataFrame, fields: Sequence[str]) -> dict[str, Any]:
    """How much of the term list, and of these topics, the system reached."""
    vocabulary = rewriting.collection.vocabulary
    listed, running = vocabulary.term_list, vocabulary.ids(rewriting.collection.topic_words(topics, fields)["word"])
    running = running[~vocabulary.is_stop[running]]
    return {
        "coverage": _share(rewriting.is_analysed[listed]),
        "topic_coverage": _share(rewriting.is_analysed[listed[vocabulary.is_in_topics[listed]]]),
        "query_coverage": _share(rewriting.is_analysed[running]),
        "changed": _share(rewriting.is_changed[listed]),
        "changes_queries": rewriting.changes_postings(np.unique(running)),
    }


def _share(flags: NDArray[np.bool_]) -> float | None:
    return float(flags.mean()) if len(flags) else None


def run_writer(folder: OutputFolder, collection: Collection, system: str, prefix: str = "") -> KeepRun:
    """A `keep_run` for `evaluate` that writes PREFIX + SYSTEM.MODEL.run, or SYSTEM.MODEL.top1000.run for a cut."""

    def write(model: str, cut: int | None, run: Run) -> None:
        tag = _tag(system, model, cut)
        folder.write(f"{prefix}{tag}.run", run_lines(run.ranked(collection), tag))

    return write


def run_file_names(system: str, settings: Settings, prefix: str = "") -> list[str]:
    """What `run_writer` will write."""
    cuts = [None, *sorted(set(map(depth_of, settings.measures)))[:-1]]
    return [f"{prefix}{_tag(system, model, cut)}.run" for model in settings.models for cut in cuts]


def earlier_cuts(folder: OutputFolder, system: str, settings: Settings) -> list[str]:
    """The system's runs at depths that these settings will not write again. Left there, they would pass for current."""
    found = {file.name for model in settings.models for file in folder.path.glob(f"{_tag(system, model)}.top*.run")}
    return sorted(found - set(run_file_names(system, settings)))


def _tag(system: str, model: str, cut: int | None = None) -> str:
    return f"{file_name(system)}.{file_name(model)}" + ("" if cut is None else f".top{cut}")
