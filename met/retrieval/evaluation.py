"""Evaluating one system on one collection: retrieve, measure, and keep the runs for trec_eval."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.digest import digest, short
from met._util.output import OutputFolder, file_name
from met.analysers.systems import System
from met.analysers.text_analyser import TextAnalyser
from met.collection.collection import Collection
from met.collection.judgments import Judgments
from met.diagnostics import about, diagnose
from met.errors import MetError
from met.io.ir.document_fields import boosts_of
from met.io.ir.writing import qrels_lines, run_lines
from met.io.source import Source
from met.options import HALVES, Retrieval
from met.results import NO_MODEL, Evaluation
from met.retrieval.engines import load_engine
from met.retrieval.given_runs import fitted_run
from met.retrieval.indexing import Indexing
from met.retrieval.measures import cutoff_of, depth_of, is_undefined, measure_run, unjudged_share
from met.retrieval.models import DROP, NEGATIVE
from met.retrieval.own_documents import diagnose_own_documents, own_documents, runs_without
from met.retrieval.queries import Queries
from met.retrieval.rewriting import Rewriting
from met.retrieval.run import DEPTH, Run
from met.retrieval.term_index import Request, TermCounts
from met.retrieval.tokenisation import Tokenisation
from met.retrieval.tuned_models import cross_validated, settings_of


@dataclass(frozen=True)
class RunFiles:
    """Where one collection's runs go: SYSTEM.MODEL.run, and SYSTEM.MODEL.top1000.run for a measure that sees fewer."""

    folder: OutputFolder
    prefix: str = ""
    has_models: bool = True  # else only given runs are scored

    @property
    def qrels(self) -> str:
        return f"{self.prefix}qrels.txt"

    def names(self, system: str, options: Retrieval) -> list[str]:
        models = options.models if self.has_models else [NO_MODEL]
        cuts = [None, *sorted({depth_of(measure, options.depth) for measure in options.measures})[:-1]]
        return [f"{self.prefix}{_tag(system, model, cut)}.run" for model in models for cut in cuts]

    def earlier_cuts(self, system: str, options: Retrieval) -> list[str]:
        """The system's runs at depths that these options do not write. Left there, they would pass for current."""
        files = (self.folder.path.glob(f"{self.prefix}{_tag(system, model)}.top*.run") for model in options.models)
        return sorted({self.prefix + file.name for each in files for file in each} - set(self.names(system, options)))

    def write_qrels(self, collection: Collection) -> None:
        if collection.has_spaced_ids:
            diagnose("spaced-ids")
        self.folder.write(self.qrels, qrels_lines(collection.for_trec(collection.judged.qrels)))

    def write(self, run: Run, docnos: pl.Series, collection: Collection, tag: str) -> None:
        self.folder.write(f"{self.prefix}{tag}.run", run_lines(collection.for_trec(run.ranked(docnos)), tag))


def diagnose_training(collection: Collection, system: System) -> None:
    trainings = system.analyser.training
    if collection.judgments and collection.has_taught(trainings):
        splits = {each.split for each in trainings if collection.has_taught([each])}
        unused = [half for half in HALVES if half not in {*splits, collection.split} and None not in splits]
        diagnose("training-topics", other_half=unused[0] if unused else None)


def indexed(collection: Collection, system: System) -> Indexing:
    if isinstance(system.analyser, TextAnalyser):
        return Tokenisation(collection, system.analyser, system.name)
    return Rewriting(collection, system.analyser(collection.lexicon))


def request_of(fields: Sequence[TermCounts], queries: Queries, options: Retrieval) -> Request:
    return Request(fields, queries, boosts_of(options.search), options.operator == "and", options.tie_breaker)


def evaluate(indexing: Indexing, system: str, options: Retrieval, files: RunFiles | None = None) -> list[Evaluation]:
    """An evaluation for each model and measure. Runs that are written cover unjudged topics too."""
    collection, engine = indexing.collection, load_engine(options.engine)
    fields, scored = collection.fields(options.fields), collection.scored_topics
    topics = collection.topics if files else scored
    measuring = _Measuring(collection, system, options, files, collection.docnos, collection.judged)
    queries, own = indexing.queries(topics, fields), own_documents(collection, topics, fields)
    settings = {model: settings_of(model, engine) for model in options.models}
    every = [engine.model_name(each) for own_settings in settings.values() for each in own_settings]
    runs = runs_without(own, engine, request_of(indexing.fields, queries, options), every, measuring.deepest)
    own = own[topics["id"].is_in(scored["id"].implode()).to_numpy()]
    diagnose_own_documents(own)
    data = indexing.settings(queries)
    data |= {"fields": "+".join(fields), "system": data.pop("system")} | _of_own_documents(own)
    others = options.signed(Retrieval, "engine", "models", "measures", "fields", "depth") | {"engine": engine.SIGNATURE}

    evaluations: list[Evaluation] = []
    for model, run, choices in measuring.chosen(settings, runs):
        if run.undefined:
            with about(model=model):
                diagnose("undefined-scores", model=model, count=run.undefined)
        ranking = {"model": model.replace(" ", "")}
        if any(map(engine.leaves_out_negative, settings[model])):
            ranking[NEGATIVE] = DROP
        if choices:
            ranking |= {"tuned_by": options.measures[0], "model_folds": str(len(choices))}
        found = measuring.evaluations(run.cut, model, data | ranking, others)
        evaluations += (replace(each, choices=choices) for each in found)
    return evaluations


def evaluate_run(
    source: Source, collection: Collection, system: str, options: Retrieval, files: RunFiles | None = None
) -> list[Evaluation]:
    """Another engine's run. It stands beside the other systems under each of their models."""
    own = np.full(len(collection.judged.topics), -1)
    if collection.documents:
        own = own_documents(collection, collection.scored_topics, collection.fields(options.fields))
    diagnose_own_documents(own)
    run, docnos, judgments = fitted_run(source, collection, own)
    measuring = _Measuring(collection, system, options, files, docnos, judgments)
    most, is_full = run.documents.shape[1], run.documents[:, -1:] >= 0
    is_cut = is_full.sum() > max(1, len(is_full) / 2)  # else it just found few
    for measure, depth in measuring.depths.items():
        with about(measure=measure):
            if most > depth and cutoff_of(measure) > depth:
                diagnose("run-cut", most=most, depth=depth)
            if is_cut and most < min(depth, cutoff_of(measure), len(docnos)):
                diagnose("shallow-run", most=most, depth=depth)
    ranked = run.ranked(docnos).select("topic", "docno").sort("topic", maintain_order=True)
    settings = {"qrels": short(judgments.digest), "system": short(digest(ranked))} | _of_own_documents(own)
    if weights := collection.judged.weights_digest:
        settings["weights"] = short(weights)
    models = options.models if collection.documents else [NO_MODEL]
    return [each for model in models for each in measuring.evaluations(run.head, model, settings, {"engine": NO_MODEL})]


@dataclass(frozen=True)
class _Measuring:
    collection: Collection
    system: str
    options: Retrieval
    files: RunFiles | None
    docnos: pl.Series  # what the documents of a run stand for
    judgments: Judgments

    @property
    def depths(self) -> dict[str, int]:
        return {measure: depth_of(measure, self.options.depth) for measure in self.options.measures}

    @property
    def deepest(self) -> int:
        return max(self.depths.values())

    def chosen(
        self, settings: Mapping[str, Sequence[str]], runs: Iterator[Run]
    ) -> Iterator[tuple[str, Run, tuple[str, ...]]]:
        """From a run for each setting: each model's run and, if it is tuned, the choices of its folds."""
        for model, own in settings.items():
            if len(own) == 1:
                yield model, next(runs), ()
            else:
                yield model, *cross_validated(zip(own, runs, strict=False), self.judgments, self._tuned_by)
        next(runs, None)  # lets the engine tidy up

    def _tuned_by(self, run: Run) -> NDArray[np.float64]:
        measure = self.options.measures[0]
        if is_undefined(measure, self.judgments):
            raise MetError(
                f"models are tuned by the first measure, and {measure} is undefined on {self.collection.name}"
            )
        return measure_run(run.cut(self.depths[measure]), self.judgments, [measure])[measure]

    def evaluations(
        self, cut: Callable[[int], Run], model: str, first: dict[str, str], last: dict[str, str]
    ) -> Iterator[Evaluation]:
        """One for each measure. `cut` gives the run at a depth, and the measure's settings go between the others."""
        depths, half = self.depths, {"split": self.collection.split} if self.collection.split else {}
        defined = [measure for measure in depths if not is_undefined(measure, self.collection.judged)]
        values: dict[str, NDArray[np.float64]] = {}
        for depth in sorted(set(depths.values())):
            seen = cut(depth)
            if self.files:
                tag = _tag(self.system, model, None if depth == self.deepest else depth)
                self.files.write(seen, self.docnos, self.collection, tag)
            values |= measure_run(seen, self.judgments, [measure for measure in defined if depths[measure] == depth])
        unjudged = unjudged_share(seen, self.judgments) if self.judgments.are_pooled else None
        weights = () if (asked := self.collection.judged.weights) is None else asked.to_list()
        for measure, depth in depths.items():
            with about(measure=measure):
                if measure not in defined:
                    diagnose("undefined-measure", measure=measure)
                if depth != depth_of(measure, None):
                    diagnose("set-depth", depth=depth)
            settings = first | half | {"measure": measure} | ({} if depth == DEPTH else {"depth": str(depth)}) | last
            found = values[measure].tolist() if measure in defined else []
            yield Evaluation(
                self.collection.name, self.system, model, measure, found, settings, unjudged, weights=weights
            )


def _of_own_documents(own: NDArray[np.int64]) -> dict[str, str]:
    return {"self": "excluded"} if (own >= 0).any() else {}


def _tag(system: str, model: str, cut: int | None = None) -> str:
    return f"{file_name(system)}.{file_name(model)}" + ("" if cut is None else f".top{cut}")
