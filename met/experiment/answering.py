"""The steps against gold: each system is asked for its words, and then all answers are scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from met._util.digest import digest
from met.analysers.text_analyser import TextAnalyser
from met.analyses import Analyses
from met.diagnostics import about, collecting
from met.errors import MetError
from met.experiment.steps import Outcome, Step, SystemStep, asked_of_systems, strength_of
from met.io.archives import File
from met.options import Metrics
from met.results import Row, SystemFacts

AGAINST_GOLD = "against the gold: "  # begins a failure that may quote test words


@dataclass(frozen=True)
class Ask(SystemStep):
    """Run a system on the gold's words."""

    @property
    def name(self) -> tuple[str, ...]:
        return "answers", self.system.name

    @property
    def inputs(self) -> object:
        data = self.context.data
        gold = [data.gold_state, data.has_collection, data.left_out, asked_of_systems(self.context)]
        return self.fingerprint and [
            *gold,
            self.needs_collection and data.collection_state,
            self.system.origin,
            self.fingerprint,
        ]

    @property
    def needs_collection(self) -> bool:
        data = self.context.data
        return self._sees_a_list and data.has_collection and data.options.words is None

    @property
    def _sees_a_list(self) -> bool:
        """A server would have to be asked what its analyser sees."""
        return not isinstance(self.system.analyser, TextAnalyser) and self.system.analyser.sees == "list"

    def work(self) -> Outcome:
        data, job, analyser = self.context.data, self.context.job, self.system.analyser
        gold, words = data.gold(), data.words() if self._sees_a_list else None
        with about(system=self.system.name, scoring="gold"), self._analysing(AGAINST_GOLD):
            answers = gold.ask(analyser, words, self.context.experiment)
        frames = {
            f"{asked}.{part}": frame
            for asked, each in answers.items()
            for part, frame in vars(each).items()
            if frame is not None
        }
        output = digest(self.inputs or list(map(digest, frames.values()))) if job.is_campaign else None
        if data.has_collection:
            return Outcome(frames=frames, output=output)
        analyses = Analyses(gold.lexicons[0], next(iter(answers.values())).rows)
        facts = SystemFacts(
            data.name, self.system.name, coverage=analyses.coverage, strength=strength_of(job, analyses)
        )
        return Outcome(system=facts, frames=frames, output=output)


@dataclass(frozen=True)
class ScoreAnswers(Step):
    """Score all systems against the gold together, since they are tested against each other."""

    asked: Mapping[str, Outcome]  # by system
    against: str | None
    further_files: Sequence[File] = ()

    @property
    def name(self) -> tuple[str, ...]:
        return ("gold",)

    @property
    def inputs(self) -> object:
        data, options = self.context.data, self.context.experiment
        outputs = [(name, each.output) for name, each in self.asked.items()]
        return [data.gold_state, data.left_out, options.values_of(Metrics), options.seed, self.against, outputs]

    @property
    def watched(self) -> Sequence[File]:
        return [*self.context.watched, *self.further_files]

    def work(self) -> Outcome:
        """In a campaign, a system that the gold refuses fails alone."""
        try:
            return Outcome(gold_rows=self._rows(list(self.asked)))
        except MetError:
            refused = self._refused() if self.context.job.is_campaign else {}
            if len(refused) in (0, len(self.asked)):
                raise
        return Outcome(gold_rows=self._rows([name for name in self.asked if name not in refused]), refused=refused)

    def _rows(self, systems: Sequence[str]) -> dict[str, list[Row]]:
        from met.metrics.predictions import Answer

        data, options = self.context.data, self.context.experiment
        answers: dict[str, dict[str, Answer]] = {}
        for name in systems:
            parts: dict[str, dict[str, pl.DataFrame]] = {}
            for key, frame in self.asked[name].frames.items():
                parts.setdefault(key.partition(".")[0], {})[key.partition(".")[2]] = frame
            answers[name] = {asked: Answer(**frames) for asked, frames in parts.items()}
        with about(scoring="gold"):
            found = data.gold().score(answers, options, self.against)

        def placed(row: Row) -> Row:
            return row | {"collection": data.name} | ({"gold": options.relative(row["gold"])} if "gold" in row else {})

        return {name: list(map(placed, rows)) for name, rows in found.items()}

    def _refused(self) -> dict[str, str]:
        refused = {}
        for name in self.asked:
            try:
                with collecting():
                    self._rows([name])
            except MetError as error:
                refused[name] = self.context.experiment.relative(f"{AGAINST_GOLD}{error}")
        return refused
