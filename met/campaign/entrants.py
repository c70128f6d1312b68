"""Who takes part in each language: the baseline, the config's systems and the submissions found."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import BaseModel

from met._util.digest import digest
from met.analysers import registry
from met.analysers.systems import BASELINE, BASELINES, System, load_system
from met.campaign.config import Campaign
from met.campaign.languages import Language
from met.campaign.records import Record
from met.campaign.submissions import LANG, Submission
from met.errors import MetError, examples, quote
from met.io.archives import File, files_under

_SETTLED_NANOSECONDS = 2 * 10**9  # within a file system's coarsest tick, an edit could leave the times as they are


@dataclass(frozen=True)
class Entrant:
    """A system for one language, in a form that any worker can load."""

    name: str
    given: str | Path  # a Path is a file, and is never run
    fingerprint: str | None = None  # None if only running it can tell whether it has changed
    watched: list[File] = field(default_factory=list)
    problem: str | None = None
    is_listed: bool = True  # the baseline has rows of its own only if the config names it

    def load(self, campaign: Campaign, language: Language) -> System:
        return load_system(self.given, language.config.encoding, campaign.base)


class Fingerprints(BaseModel):
    """Of files, by their path, size and times, so that a rerun need not read every submission."""

    known: dict[str, str] = {}


class Roll:
    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._record = Record(campaign.out, ("fingerprints",))
        recalled = self._record.recall(Fingerprints)
        self._earlier = recalled[0].known if recalled else {}
        self._current: dict[str, str] = {}

    def entrants(self, language: Language, submissions: list[Submission]) -> list[Entrant]:
        """The baseline, then the submissions by name, then the config's systems in their order."""
        named = [self._named(text, language) for text in self._specs(language)]
        uses = Counter(entrant.name for entrant in named if entrant.given != BASELINE or entrant.name != BASELINE)
        if repeated := [name for name, count in uses.items() if count > 1 or name == BASELINE]:
            raise MetError(
                f"{self._campaign.file.name}: several systems of {language.name} are called {examples(repeated)}. "
                "Name each, as in NAME=SYSTEM"
            )
        paths: dict[str, list[Path]] = {}
        for submission in submissions:
            if submission.language == language.name:
                paths.setdefault(submission.system, []).append(submission.path)
        taken = {BASELINE, *uses}
        everyone = [*(self._submitted(name, files, taken, language) for name, files in paths.items()), *named]
        if all(entrant.name != BASELINE for entrant in named):
            everyone.insert(0, replace(self._named(BASELINE, language), is_listed=False))
        return everyone

    def remember(self) -> None:
        if self._current != self._earlier:
            self._record.remember(Fingerprints(known=self._current))

    def _specs(self, language: Language) -> list[str]:
        written = [text.strip() for text in (*self._campaign.config.systems, *language.config.systems)]
        lists = (registry.baselines(language.code) if text.lower() == BASELINES else [text] for text in written)
        return list(dict.fromkeys(text for specs in lists for text in specs))

    def _named(self, text: str, language: Language) -> Entrant:
        """A spec with {lang} has one name in all languages."""
        label, equals, _ = (part.strip() for part in text.partition("="))
        name = label if equals and not set(label) & set(":(/>") else text.replace(LANG, "LANG")
        entrant, system = self._examined(Entrant(name, text.replace(LANG, language.name)), language)
        if system is None or LANG in text:
            return entrant
        return replace(entrant, name=system.name, given=BASELINE if text.lower() == BASELINE else text)

    def _submitted(self, name: str, files: list[Path], taken: set[str], language: Language) -> Entrant:
        entrant = Entrant(name, files[0])
        if name in taken:
            problem = f"the name {quote(name)} is taken by a system of the config, or the baseline. Rename {files[0]}"
            return replace(entrant, name=f"{name} (submission)", problem=problem)
        if len(files) > 1:
            return replace(entrant, problem=f"it has several files: {', '.join(map(str, files))}. Keep one")
        if not files[0].is_file():
            return replace(entrant, problem=f"{files[0]} is not a file")
        return self._examined(entrant, language)[0]

    def _examined(self, entrant: Entrant, language: Language) -> tuple[Entrant, System | None]:
        try:
            system = entrant.load(self._campaign, language)
            if system.source is None:
                return replace(entrant, fingerprint=system.fingerprint), system
            watched = files_under(system.source.path)
            key = digest(entrant.given, language.config.encoding, repr(watched))
            is_settled = all(time.time_ns() - max(file.stamp) > _SETTLED_NANOSECONDS for file in watched)
            fingerprint = self._earlier.get(key) or system.fingerprint
        except (MetError, OSError) as error:
            return replace(entrant, problem=str(error)), None
        if fingerprint and is_settled:
            self._current[key] = fingerprint
        return replace(entrant, fingerprint=fingerprint, watched=watched), system
