"""The step that scores a collection as one system indexes it, or a run as it is."""

from dataclasses import asdict, dataclass, replace

from met._util.digest import Recipe, digest
from met.analysers.external.runs import GivenRun
from met.analysers.systems import Loader, System
from met.analysers.text_analyser import TextAnalyser
from met.analyses import Analyses
from met.diagnostics import about, collecting, pass_on
from met.errors import MetError
from met.experiment.steps import Outcome, SystemStep, strength_of
from met.options import Retrieval
from met.results import BASELINE, Explained, SystemFacts
from met.retrieval.engines import load_engine
from met.retrieval.evaluation import diagnose_training, evaluate, evaluate_run, indexed
from met.retrieval.indexing import Indexing
from met.retrieval.rewriting import Rewriting

_MOST_TERMS_PER_WORD = 1.01  # of a plain stemmer, which may give a few words a second reading


@dataclass(frozen=True)
class Retrieve(SystemStep):
    reference: System | None = None  # what it is to be explained against
    reference_fingerprint: str | None = None
    is_reference: bool = False
    is_optional: bool = False  # as the baseline is, where another system is the reference
    output: Analyses | Indexing | None = None  # if it has run already

    @property
    def name(self) -> tuple[str, ...]:
        return "retrieval", self.system.name

    @property
    def inputs(self) -> object:
        options, data = self.context.experiment, self.context.data
        settings = [options.values_of(Retrieval), load_engine(options.engine).SIGNATURE, self.files]
        scoring = Recipe(settings, libraries=["ir-measures"]).fingerprint()
        return self.fingerprint and [data.collection_state, scoring, self.system.origin, self.fingerprint]

    @property
    def files(self) -> list[str]:
        runs = self.context.run_files
        return runs.names(self.system.name, self.context.experiment) if runs else []

    @property
    def is_thread_safe(self) -> bool:
        systems = filter(None, (self.system, self.reference))
        engine = load_engine(self.context.experiment.engine)
        return engine.IS_THREAD_SAFE and all(each.analyser.is_thread_safe for each in systems)

    def recall(self) -> Outcome | None:
        found = super().recall()
        if found and (found.failure if self.is_optional else not (found.system or found.evaluations or found.failure)):
            return None  # only an optional step is passed over where it would fail
        if found and found.evaluations and self.reference:
            return (
                found if self.reference_fingerprint and found.explained_against == self.reference_fingerprint else None
            )
        return found and replace(found, explanation=None)

    def work(self) -> Outcome:
        options, collection, name = self.context.experiment, self.context.data.collection(), self.system.name
        is_idle = not collection.judgments and isinstance(self.system.analyser, TextAnalyser | GivenRun)
        if is_idle or (self.is_optional and collection.unspaced):
            return Outcome()
        with about(system=name, scoring="retrieval"):
            if isinstance(run := self.system.analyser, GivenRun):
                with self._analysing():
                    evaluations = evaluate_run(run.source, collection, name, options, self.context.run_files)
                return Outcome(evaluations=evaluations, files=self.files)
            diagnose_training(collection, self.system)
            output = self._output() if self.output is None else self.output
            if self.fingerprint or not self.context.job.is_campaign:
                return self._scored(output)
            if isinstance(output, Analyses):
                fingerprint = digest(output.frame)
            else:
                queries = output.queries(collection.topics, collection.fields(options.fields))
                fingerprint = digest(output.digest, queries.tokens)
        # Only running it could tell whether it has changed. If its output has not, nothing more is done again.
        again = replace(self, fingerprint=fingerprint, output=output)
        return again.recall() or again.perform()

    def _output(self) -> Analyses | Indexing:
        with self._analysing():
            return (
                self._shared(self.system) if self.context.job.explain and not self.reference else self._run(self.system)
            )

    def _shared(self, system: System) -> Analyses | Indexing:
        """A reference's output serves every explanation."""
        return self.context.data.held(("output", system.name), lambda: self._run(system), aloud=True)

    def _run(self, system: System) -> Analyses | Indexing:
        collection = self.context.data.collection()
        is_on_text = isinstance(system.analyser, TextAnalyser)
        return indexed(collection, system) if is_on_text else system.analyser(collection.lexicon)

    def _indexing(self, output: Analyses | Indexing) -> Indexing:
        return Rewriting(self.context.data.collection(), output) if isinstance(output, Analyses) else output

    def _scored(self, output: Analyses | Indexing) -> Outcome:
        options, job, name = self.context.experiment, self.context.job, self.system.name
        collection = self.context.data.collection()
        facts = SystemFacts(collection.name, name, strength={} if job.strength else None)
        if isinstance(output, Analyses):
            facts = replace(facts, coverage=output.coverage, strength=strength_of(job, output))
        if not collection.judgments:
            return Outcome(system=facts)
        indexing = self._indexing(output)
        evaluations = evaluate(indexing, name, options, self.context.run_files)
        sizes = asdict(indexing.size()) if self._is_sized(indexing) else {}
        sizes["index_bytes"] = load_engine(options.engine).index_bytes(indexing.fields)
        facts = replace(facts, **indexing.reach(collection.fields(options.fields)), **sizes)
        pass_on(facts.idleness())
        outcome = Outcome(system=facts, evaluations=evaluations, files=self.files)
        if not self.reference:
            return outcome
        return replace(outcome, explanation=self._explained(indexing), explained_against=self.reference_fingerprint)

    def _is_sized(self, indexing: Indexing) -> bool:
        """The reference cannot know whether a system that is scored beside it will need its size."""
        if (wanted := self.context.job.postings) != "enlarged":
            return bool(wanted)
        terms = sum(int(field.lengths.sum()) + field.stacked for field in indexing.fields)
        return self.is_reference or terms > _MOST_TERMS_PER_WORD * int(indexing.collection.lengths.sum())

    def _explained(self, own: Indexing) -> Explained | None:
        """What this diagnoses, scoring has said. A reference that fails is reported by its own step.

        Against that, or against a run, which has no words, the system is explained against no stemming.
        """
        from met.retrieval.explain.explanation import Explanation

        with collecting():
            for reference in filter(None, (self.reference, Loader().system(BASELINE))):
                try:
                    other = self._indexing(self._shared(reference))
                except MetError:
                    continue
                sides = (self.system.name, own), (reference.name, other)
                return Explanation(*sides, self.context.experiment).of_moved_topics()
        return None
