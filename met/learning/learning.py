"""Learning rules from all the topics, and again without each fold of them, so that every topic can be scored unseen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from met._util.parallel import cores, in_parallel
from met._util.progress import progress
from met.analysers.analyser import Analyser
from met.analysers.rule_stemmer import RuleStemmer, only_terms
from met.analysers.systems import System
from met.analyses import Analyses, Lexicon
from met.collection.collection import Collection
from met.collection.splits import parts_of
from met.diagnostics import about, diagnose
from met.errors import MetError
from met.learning.ablation import gains_of, moves_of
from met.learning.evidence import Evidence, Sample
from met.learning.search import learn_rules
from met.options import Retrieval
from met.results import Row
from met.retrieval.rewriting import Rewriting
from met.rules import Place, Rules, Training
from met.statistics.tuning import USUAL_FOLDS, Fold
from met.text import strings

_POSTINGS_WORTH_PROCESSES = 50_000
_EXAMPLES = 3


@dataclass(frozen=True)
class _Answered(Analyser):
    """A base that has been run on the term list, which is all that it will be asked."""

    analyses: Analyses
    base: Analyser

    def __call__(self, lexicon: Lexicon) -> Analyses:
        return self.analyses

    @property
    def training(self) -> list[Training]:
        return self.base.training


class Learning:
    """Making one does the search. `rules` are from all the topics, and `folds` is empty if none can be held out."""

    def __init__(
        self, collection: Collection, base: System | None, options: Retrieval, folds: int | None, seed: int
    ) -> None:
        self._collection, self._options, self._words = collection, options, collection.lexicon.words
        self.base, self._stems = None, None
        if base:
            with about(collection=collection.name, system=base.name):
                analyses = base.analyser(collection.lexicon)
            self.base, self._stems = (
                replace(base, analyser=_Answered(analyses, base.analyser)),
                only_terms(analyses, base.name),
            )
        self._topics = collection.judged.topics if collection.judgments else strings([])
        self.folds = self._folds(folds, seed) if collection.judgments else []
        rules, *self._of_folds = self._learnt()
        training = Training.of(collection.split, collection.topic_digests) if collection.judgments else None
        self.rules = replace(rules, training=training)

    @property
    def systems(self) -> list[System]:
        """For each fold, the stemmer that was learnt without it."""
        return [System(f"fold {at}", self._stemmer(rules)) for at, rules in enumerate(self._of_folds, 1)]

    @cached_property
    def rule_rows(self) -> dict[Place, Row]:
        """Each rule's support in the documents. Corrections also have their gain on the folds that they did not see."""
        moves, counts = moves_of(self.rules, self._words, self._stems), self._collection.lexicon.counts
        moves = moves.with_columns(word=self._words.gather(moves["id"]), count=counts[moves["id"].to_numpy()])
        moves = moves.filter(pl.col("count") > 0)
        examples = pl.struct("word", "without", "term").sort_by(-pl.col("count"), "id").head(_EXAMPLES)
        support = moves.group_by("rule").agg(words=pl.len(), occurrences=pl.sum("count"), examples=examples)
        found = support.rows_by_key("rule", named=True, unique=True)
        unused = {"words": 0, "occurrences": 0, "examples": []}
        rows = {place: dict(found.get(at, unused)) for at, place in enumerate(self.rules.places)}
        if self.base and self.folds:
            self._add_held_out_gains(rows)
        return rows

    def _folds(self, wanted: int | None, seed: int) -> list[Fold]:
        if self.base and self._collection.has_taught(self.base.analyser.training):
            diagnose("base-not-held-out", system=self.base.name)
            return []
        parts = parts_of(self._collection.judged.qrels, min(wanted or USUAL_FOLDS, len(self._topics)), seed)
        part = self._topics.to_frame("topic").join(parts, on="topic", maintain_order="left")["part"].to_numpy()
        folds = [Fold(np.flatnonzero(part == each), at) for at, each in enumerate(np.unique(part))]
        if wanted and len(folds) < wanted:
            raise MetError(
                f"the topics of {self._collection.name} make only {len(folds)} of the {wanted} folds, as those that "
                "seek one document stay together. Give fewer --folds"
            )
        if len(folds) < 2:
            diagnose("nothing-held-out")
            return []
        return folds

    def _learnt(self) -> list[Rules]:
        sample = Sample(self._collection, self._collection.fields(self._options.fields))
        held_out = [np.zeros(0, dtype=np.intp), *(fold.topics for fold in self.folds)]

        def tasks() -> Iterator[tuple[Evidence, pl.Series | None]]:
            for topics in held_out:
                seen, evidence = sample.evidence(self._topics.gather(np.delete(np.arange(len(self._topics)), topics)))
                yield evidence, None if self._stems is None else self._stems.gather(seen)

        is_large = bool(self.folds) and sample.postings > _POSTINGS_WORTH_PROCESSES and cores() > 1
        found = []
        with progress("Learning rules", len(held_out)) as advance:
            for rules in in_parallel(_learn, tasks(), processes=True) if is_large else map(_learn, tasks()):
                found.append(rules)
                advance(1)
        return found

    def _stemmer(self, rules: Rules) -> RuleStemmer:
        return RuleStemmer(rules, base=self.base.analyser if self.base else None)

    def _add_held_out_gains(self, rows: dict[Place, Row]) -> None:
        """A fold that did not learn a rule adds nothing to its gain."""
        for row in rows.values():
            row.update(folds=0, topics_up=0, topics_down=0, gain=0.0)
        with progress("Trying each rule on held-out topics", len(self.folds)) as advance:
            for fold, rules in zip(self.folds, self._of_folds, strict=True):
                kept = {at: rows[place] for at, place in enumerate(rules.places) if place in rows}
                moves = moves_of(rules, self._words, self._stems).filter(pl.col("rule").is_in(list(kept)))
                collection = self._collection.narrowed(self._topics.gather(fold.topics))
                rewriting = Rewriting(collection, self._stemmer(rules)(self._collection.lexicon))
                sizes = self._collection.judged.sizes[fold.topics]
                for row in kept.values():
                    row["folds"] += 1
                for at, topic, gain in gains_of(moves, rewriting, self._options).iter_rows():
                    kept[at]["topics_up" if gain > 0 else "topics_down"] += 1
                    kept[at]["gain"] += gain * sizes[topic] / len(self._topics)
                advance(1)


def _learn(task: tuple[Evidence, pl.Series | None]) -> Rules:
    return learn_rules(*task)
