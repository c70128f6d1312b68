"""Evaluating one system on one collection: retrieve, measure, and keep the runs for trec_eval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from met._util.digest import short
from met._util.output import OutputFolder, file_name
from met.collection.collection import Collection
from met.diagnostics import about, diagnose
from met.io.ir.writing import qrels_lines, run_lines
from met.options import Retrieval
from met.results import Evaluation
from met.retrieval.engines import load_engine
from met.retrieval.measures import depth_of, is_undefined, measure_run
from met.retrieval.models import DROP, NEGATIVE
from met.retrieval.own_documents import diagnose_own_documents, own_documents, runs_without
from met.retrieval.rewriting import Rewriting
from met.retrieval.run import DEPTH, Run
from met.retrieval.term_index import Request
from met.text import has_dotless_i


@dataclass(frozen=True)
class RunFiles:
    """Where one collection's runs go: SYSTEM.MODEL.run, and SYSTEM.MODEL.top1000.run for a measure that sees fewer."""

    folder: OutputFolder
    prefix: str = ""

    @property
    def qrels(self) -> str:
        return f"{self.prefix}qrels.txt"

    def names(self, system: str, options: Retrieval) -> list[str]:
        cuts = [None, *sorted({depth_of(measure, options.depth) for measure in options.measures})[:-1]]
        return [f"{self.prefix}{_tag(system, model, cut)}.run" for model in options.models for cut in cuts]

    def earlier_cuts(self, system: str, options: Retrieval) -> list[str]:
        """The system's runs at depths that these options do not write. Left there, they would pass for current."""
        files = (self.folder.path.glob(f"{self.prefix}{_tag(system, model)}.top*.run") for model in options.models)
        return sorted({self.prefix + file.name for each in files for file in each} - set(self.names(system, options)))

    def write_qrels(self, collection: Collection) -> None:
        if collection.has_spaced_ids:
            diagnose("spaced-ids")
        self.folder.write(self.qrels, qrels_lines(collection.for_trec(collection.judged.qrels)))

    def write(self, run: Run, collection: Collection, tag: str) -> None:
        self.folder.write(f"{self.prefix}{tag}.run", run_lines(collection.for_trec(run.ranked(collection.docnos)), tag))


def evaluate(rewriting: Rewriting, system: str, options: Retrieval, files: RunFiles | None = None) -> list[Evaluation]:
    """An evaluation for each model and measure. Runs that are written cover unjudged topics too."""
    collection, engine = rewriting.collection, load_engine(options.engine)
    judgments, fields, scored = collection.judged, collection.fields(options.fields), collection.scored_topics
    topics = collection.topics if files else scored
    depths = {measure: depth_of(measure, options.depth) for measure in options.measures}
    defined = [measure for measure in depths if not is_undefined(measure, judgments)]
    deepest, own = max(depths.values()), own_documents(collection, topics, fields)
    runs = runs_without(own, engine, Request([rewriting], rewriting.queries(topics, fields)), options.models, deepest)
    own = own[topics["id"].is_in(scored["id"].implode()).to_numpy()]
    diagnose_own_documents(own)
    data = {part: short(value) for part, value in collection.digests.items()}
    data |= {"case": "tr"} if has_dotless_i(collection.language) else {}
    data |= {"fields": "+".join(fields), "system": short(rewriting.digest)}
    data |= {"self": "excluded"} if (own >= 0).any() else {}
    others = options.signed(Retrieval, "engine", "models", "measures", "fields", "depth") | {"engine": engine.SIGNATURE}

    evaluations = []
    for model, run in zip(options.models, runs, strict=True):
        if run.undefined:
            with about(model=model):
                diagnose("undefined-scores", model=model, count=run.undefined)
        values: dict[str, NDArray[np.float64]] = {}
        for depth in sorted(set(depths.values())):
            seen = run.cut(depth)
            if files:
                files.write(seen, collection, _tag(system, model, None if depth == deepest else depth))
            values |= measure_run(seen, judgments, [measure for measure in defined if depths[measure] == depth])
        ranking = {"model": model.replace(" ", "")} | ({NEGATIVE: DROP} if engine.leaves_out_negative(model) else {})
        for measure, depth in depths.items():
            with about(measure=measure):
                if measure not in defined:
                    diagnose("undefined-measure", measure=measure)
                if depth != depth_of(measure, None):
                    diagnose("set-depth", depth=depth)
            settings = (
                data | ranking | {"measure": measure} | ({} if depth == DEPTH else {"depth": str(depth)}) | others
            )
            found = values[measure].tolist() if measure in defined else []
            evaluations.append(Evaluation(collection.name, system, model, measure, found, settings))
    return evaluations


def reach(rewriting: Rewriting, fields: Sequence[str]) -> dict[str, Any]:
    """How much of the term list, and of the scored topics, the system reached."""
    vocabulary, topics = rewriting.collection.vocabulary, rewriting.collection.scored_topics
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


def _tag(system: str, model: str, cut: int | None = None) -> str:
    return f"{file_name(system)}.{file_name(model)}" + ("" if cut is None else f".top{cut}")
