"""The work of a campaign, and which of it is done."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from pydantic import BaseModel, ConfigDict

from met._util.cache import cache_root
from met._util.digest import digest
from met.analysers.analyser import fingerprint
from met.analysers.systems import BASELINE
from met.campaign.config import Campaign
from met.campaign.entrants import Entrant, Roll
from met.campaign.languages import Language, find_languages
from met.campaign.records import Record
from met.campaign.stored import LanguageResult, SystemResult
from met.campaign.submissions import find_submissions
from met.errors import MetError, unknown
from met.report.tables import Column, Row, Table

_MOST_STRAYS = 10


class Outcome(BaseModel):
    """What came of one system in one language."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    result: SystemResult
    gold_analyses: bytes | None = None  # of the test words, as an Arrow file
    output: str | None = None  # tells this outcome's analyses from any others


# Each with the names of the files that it wrote.
Scored: TypeAlias = tuple[Outcome, list[str]]
Prepared: TypeAlias = tuple[LanguageResult, list[str]]


@dataclass(frozen=True)
class Run:
    """What all tasks of one `met run` share."""

    campaign: Campaign
    explain: bool
    cache: Path
    id: str
    retrieval: str | None  # a digest of the settings and libraries that bear on retrieval

    def language_record(self, language: Language) -> Record:
        return Record(self.campaign.out, ("language", language.name), [language.state, self.retrieval])

    def system_record(self, language: Language, entrant: Entrant, output: str) -> Record:
        inputs = [language.state, self.retrieval, entrant.given, output]
        return Record(self.campaign.out, ("system", language.name, entrant.name), digest(inputs))

    def recall(self, language: Language, entrant: Entrant, output: str | None) -> Scored | None:
        """The outcome and its files, if the system gave this output before."""
        found = None if output is None else self.system_record(language, entrant, output).recall(Outcome)
        lacks_explanations = found and found[0].result.scores and found[0].result.explanations is None
        return None if self.explain and lacks_explanations and entrant.name != BASELINE else found


@dataclass
class LanguageWork:
    language: Language
    entrants: list[Entrant]
    facts: Prepared | None  # None until the term list is written
    done: dict[str, Scored]  # by system

    @property
    def pending(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.name not in self.done]


@dataclass(frozen=True)
class Plan:
    run: Run
    languages: list[LanguageWork]
    notes: list[str]


def make_plan(campaign: Campaign, languages: list[Language], *, explain: bool, dry_run: bool = False) -> Plan:
    config, settings = campaign.config, campaign.config.retrieval
    retrieval = fingerprint([repr(settings), settings.engine.signature(), config.trec_runs], "ir-measures")
    run = Run(campaign, explain, cache_root(), os.urandom(8).hex(), retrieval)
    codes = {language.name: language.code for language in languages}
    submissions, strays = find_submissions(config.submissions, campaign.base, codes)
    roll, work = Roll(campaign), []
    for language in languages:
        entrants = roll.entrants(language, submissions)
        done = {entrant.name: found for entrant in entrants if (found := _settled(run, language, entrant))}
        work.append(LanguageWork(language, entrants, run.language_record(language).recall(LanguageResult), done))
    names = {entrant.name: None for each in work for entrant in each.entrants}
    if config.against is not None and config.against not in names:
        raise MetError(f"{campaign.file.name}, against: {unknown('system', config.against, names)}")
    if not dry_run:
        roll.remember()
    notes = [f"no file fits {' or '.join(config.submissions)}"] if config.submissions and not submissions else []
    if strays:
        listed = ", ".join(map(str, strays[:_MOST_STRAYS])) + (", …" if len(strays) > _MOST_STRAYS else "")
        notes.append(f"not scored, as their names fit no pattern and language of the config: {listed}")
    return Plan(run, work, [campaign.relative(line) for line in notes])


def work_table(campaign: Campaign, explain: bool) -> Table:
    """What a run would do now."""
    plan = make_plan(campaign, find_languages(campaign), explain=explain, dry_run=True)
    rows: list[Row] = []
    for work in plan.languages:
        name, state = work.language.name, "up to date" if work.facts else "to do"
        rows.append({"collection": name, "work": "term list", "system": None, "source": None, "state": state})
        for entrant in work.entrants:
            source = campaign.relative(entrant.given)
            row = {"collection": name, "work": "score", "system": entrant.name, "source": source}
            rows.append(row | {"state": _state(work, entrant)})
    columns = [Column(key, key.capitalize()) for key in rows[0]]
    return Table("work", f"The work of {campaign.file.name}", columns, rows, [*plan.notes, f"Output: {campaign.out}"])


def _settled(run: Run, language: Language, entrant: Entrant) -> Scored | None:
    if entrant.problem:
        return Outcome(result=SystemResult(name=entrant.name, failure=run.campaign.relative(entrant.problem))), []
    return run.recall(language, entrant, entrant.fingerprint)


def _state(work: LanguageWork, entrant: Entrant) -> str:
    if entrant.name in work.done:
        failure = work.done[entrant.name][0].result.failure
        return f"fails: {failure}" if failure else "up to date"
    return "to do" if entrant.fingerprint else "always runs"
