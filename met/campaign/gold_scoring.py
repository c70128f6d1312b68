"""Scoring against gold. Each system's analyses of the test words are kept, so one change reads only one file again."""

import io
from dataclasses import dataclass, replace

import polars as pl

from met._util.cache import cache_at
from met.analysers.external.files import match_words
from met.analysers.systems import System
from met.analyses import Analyses
from met.campaign.entrants import Entrant
from met.campaign.kept_notes import kept_notes
from met.campaign.languages import Language, is_unchanged
from met.campaign.loading import left_out_notes, load_test_gold
from met.campaign.plan import Outcome, Run
from met.campaign.records import Record
from met.campaign.stored import GoldResult
from met.errors import MetError
from met.metrics.gold import Gold
from met.metrics.predictions import predict
from met.metrics.scoring import score_gold


def analyse_gold(gold: Gold, system: System, of_term_list: Analyses) -> bytes:
    """As an Arrow file. A program or built-in sees only the term list, as participants do.

    Rows with no `id` name the test words that are not on that list, so that scoring needs no collection to tell.
    """
    analyses = system.analyse(gold.lexicon) if system.source else match_words(of_term_list.drop("id"), gold.lexicon)
    predict(gold, System(system.name, lambda _: analyses))  # what it refuses must fail this system, not all
    file = io.BytesIO()
    stored = pl.concat([analyses, gold.left_out.to_frame("word")], how="diagonal")
    stored.write_ipc(file, compression="lz4", compat_level=pl.CompatLevel.oldest())
    return file.getvalue()


@dataclass(frozen=True)
class GoldTask:
    run: Run
    language: Language
    systems: list[tuple[Entrant, Outcome]]

    @property
    def record(self) -> Record:
        config = self.run.campaign.config
        outputs = [(entrant.name, outcome.output) for entrant, outcome in self.systems]
        inputs = [self.language.state, config.metrics, repr(config.sampling), config.against, outputs]
        return Record(self.run.campaign.out, ("gold", self.language.name), inputs)


def score_against_gold(task: GoldTask) -> GoldResult | MetError:
    campaign, config = task.run.campaign, task.run.campaign.config
    with cache_at(task.run.cache), kept_notes():  # the earlier steps have said all this
        try:
            gold = load_test_gold(task.language)
            assert gold is not None
            gold = gold.without(_stored(task.systems[0][1]).filter(pl.col("id").is_null())["word"])
            learners = _learners_without_words(task)
            systems = [_system(task, gold, *each) for each in task.systems if each[0].name not in learners]
            against = config.against if any(system.name == config.against for system in systems) else None
            scores = score_gold(gold, systems, config.metrics, config.sampling, against=against)
        except MetError as error:
            return error
        remarks = left_out_notes(gold)
        if learners:
            remarks.append(f"Not scored: {', '.join(learners)}, with no documents to learn from.")
        first = next(iter(scores.notes))
        notes = scores.notes | {first: [*remarks, *scores.notes[first]]}
        result = GoldResult(
            rows=[row | {"gold": campaign.relative(row["gold"])} for row in scores.rows],
            categories=scores.categories,
            notes={metric: list(map(campaign.relative, lines)) for metric, lines in notes.items()},
        )
        if is_unchanged([*task.language.watched, *(file for entrant, _ in task.systems for file in entrant.watched)]):
            task.record.remember(result)
    return result


def _system(task: GoldTask, gold: Gold, entrant: Entrant, outcome: Outcome) -> System:
    """The file itself where the order of its lines counts: for one repeat, and for SIGMORPHON's pairing."""
    config = task.run.campaign.config
    if entrant.watched and (config.repeats == 1 or "sigmorphon" in (gold.format, *config.metrics)):
        return replace(entrant.load(task.run.campaign, task.language), name=entrant.name)
    analyses = _stored(outcome).drop_nulls("id")
    return System(entrant.name, lambda _: analyses)


def _stored(outcome: Outcome) -> pl.DataFrame:
    return pl.read_ipc(outcome.gold_analyses or b"")


def _learners_without_words(task: GoldTask) -> list[str]:
    """Without documents the term list is only the gold's words, which `met morph` does not let them learn from."""
    if task.language.parts or task.language.dataset:
        return []
    return [entrant.name for entrant, _ in task.systems if entrant.load(task.run.campaign, task.language).learns]
