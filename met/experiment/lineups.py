"""Who takes part on each dataset. Names, `baselines` and the reference are resolved here, for every command."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from met.analysers.external.runs import GivenRun
from met.analysers.systems import LANG, Loader, System, Unusable, chosen_names, is_baselines
from met.collection.parts import no_documents
from met.diagnostics import about, diagnose, pass_on
from met.errors import MetError, one_of, quote
from met.experiment.datasets import Data
from met.experiment.inbox import NAME_TAKEN, Entry, Inbox
from met.experiment.model import Experiment
from met.experiment.sent_files import SentFile
from met.results import BASELINE


@dataclass(frozen=True)
class Lineup:
    listed: list[System]  # the submissions by name, and then the other systems in their order
    references: list[System]  # further systems that those are compared with
    against: str | None = None  # the name of the reference, unless that is no stemming by default

    @property
    def everyone(self) -> list[System]:
        return [*self.references, *self.listed]

    def lists(self, system: System) -> bool:
        return any(system is each for each in self.listed)


def needs_language(experiment: Experiment, data: Data) -> bool:
    """Whether its systems depend on a language that only its text can tell."""
    given = _items([experiment.systems, data.options.systems, experiment.against])
    return data.language is None and any(
        is_baselines(each) or (isinstance(each, str) and LANG in each) for each in given
    )


def line_up(
    experiment: Experiment, languages: Mapping[Data, str | None], keep_going: bool, inbox: Inbox | None = None
) -> tuple[dict[Data, Lineup], str | None]:
    """Each dataset's systems, and the name of the reference if one is asked for."""
    inbox = inbox or Inbox(experiment, {data.name: language for data, language in languages.items()})
    pass_on(inbox.diagnostics)
    submissions = inbox.entries
    loaders = {data: _loader(experiment, data, language, keep_going) for data, language in languages.items()}
    given = _items([experiment.systems, *(data.options.systems for data in languages)])
    taken = frozenset({*chosen_names(given), *(each.system for each in submissions)})
    is_only_lang = len({loader.lang for loader in loaders.values()}) == 1
    loaders = {data: replace(loader, is_only_lang=is_only_lang, taken=taken) for data, loader in loaders.items()}
    listed = {}
    for data, loader in loaders.items():
        with about(collection=data.name):
            systems = _listed(experiment, data, loader)
        submitted = _submitted([each for each in submissions if each.language == data.name], systems, loader)
        listed[data] = [*submitted, *systems]
    if not keep_going and not any(listed.values()):
        raise MetError("give at least one system to score, such as trunc:4 or a submission's path")
    against, further = _reference(experiment, listed, loaders, keep_going, inbox.displaced)
    if against is None:  # without documents, there is no score of no stemming
        against = next((each.name for data, own in listed.items() if data.lacks_documents for each in own), None)
    lineups = {}
    for data, systems in listed.items():
        references = [further[data]] if further else []
        names = [each.name for each in (*references, *systems)]
        if data.lacks_documents:
            _refuse_analysers([*references, *systems], data)
        elif data.has_collection and BASELINE not in names and (keep_going or against not in names):
            references.insert(0, loaders[data].system(BASELINE))
        lineups[data] = Lineup(systems, references, against)
    return lineups, against


def _refuse_analysers(systems: Sequence[System], data: Data) -> None:
    if needy := [each.name for each in systems if not isinstance(each.analyser, GivenRun | Unusable)]:
        raise MetError(f"{no_documents(data.name)}. Only run:FILE is scored without them, and {needy[0]} is no run")


def _items(given: Any) -> list[Any]:
    return [each for item in given for each in _items(item)] if isinstance(given, list | tuple) else [given]


def _loader(experiment: Experiment, data: Data, language: str | None, keep_going: bool) -> Loader:
    """{lang} is the dataset's name if the user chose that, as in a config, and else its language."""
    is_named = any(name == data.name for name, _ in experiment.datasets)
    lang = data.name if is_named else language or data.name
    return Loader(data.options.encoding, language, experiment.folder, lang, data.has_words, keep_going)


def _listed(experiment: Experiment, data: Data, loader: Loader) -> list[System]:
    shared = {each for each in experiment.systems if isinstance(each, str)}
    own = [each for each in data.options.systems if not (isinstance(each, str) and each in shared)]
    systems = loader.systems([*experiment.systems, *own])
    learners = [] if data.has_words else [each.name for each in systems if each.analyser.learns]
    if learners and not loader.keep_going:
        raise _needs_words(learners[0])
    if learners:
        with about(scoring="gold"):
            diagnose("learners-not-scored", systems=learners)
    return [each for each in systems if each.name not in learners]


def _needs_words(learner: str) -> MetError:
    return MetError(
        f"{learner} learns from a word list, and the gold's words are no fair one. "
        "Give a corpus's words with --words FILE, as `met terms COLLECTION --counts` writes them"
    )


def _submitted(submissions: Sequence[Entry], others: Sequence[System], loader: Loader) -> list[System]:
    taken = {BASELINE, *(each.name for each in others)}

    def system(name: str, files: Sequence[SentFile]) -> System:
        origin = str(files[0].path)
        if name in taken:
            problem = f"the name {quote(name)} is taken by a system of the config, or the baseline. Rename {origin}"
            return System(name + NAME_TAKEN, Unusable(problem), origin)
        if len(files) > 1:
            problem = f"it has several files: {', '.join(str(file.path) for file in files)}. Keep one"
            return System(name, Unusable(problem), origin)
        try:
            return System(name, files[0].analyser(loader), origin, full_name=origin)
        except MetError as error:  # a file of rules is read as it is loaded
            return System(name, Unusable(str(error)), origin)

    return [system(each.system, each.files) for each in submissions]


def _reference(
    experiment: Experiment,
    listed: Mapping[Data, list[System]],
    loaders: Mapping[Data, Loader],
    keep_going: bool,
    displaced: Sequence[str],
) -> tuple[str | None, dict[Data, System]]:
    """The name of the system that `against` names or repeats; or else a further system, under a name of its own."""
    against, names = experiment.against, list(dict.fromkeys(each.name for own in listed.values() for each in own))
    if against is None:
        return None, {}
    floors: list[str] = []
    if not any(data.has_collection for data in listed):
        from met.metrics.scoring import floors_of

        floors = floors_of(experiment.metrics)
    # Outside a campaign, a lone system is not set against itself where the name could mean another.
    is_lone = len(names) == 1 and not keep_going
    known = [*names, *floors, *displaced]
    if isinstance(against, str) and against in (floors if is_lone else known):
        return against, {}
    try:
        wanted = {data: loader.system(against) for data, loader in loaders.items()}
    except MetError as error:
        is_name = isinstance(against, str) and (
            re.fullmatch(r"[\w -]+", against) or get_close_matches(against.lower(), [name.lower() for name in known])
        )
        if not is_name or is_baselines(against):
            raise MetError(f"against: {error}") from error
        return one_of("reference", against, known), {}
    if learner := next((each for data, each in wanted.items() if each.analyser.learns and not data.has_words), None):
        raise _needs_words(learner.name)
    twins = {
        next((each.name for each in listed[data] if _repeats(each, system)), None) for data, system in wanted.items()
    }
    if len(twins) == 1 and None not in twins:
        return twins.pop(), {}
    name = next(iter(wanted.values())).name
    while name in names or (name == BASELINE and any(each.origin != BASELINE for each in wanted.values())):
        name += " (reference)"
    return name, {data: replace(system, name=name) for data, system in wanted.items()}


def _repeats(listed: System, wanted: System) -> bool:
    """A spec under another name is another row. A file is the same under any name."""
    if isinstance(wanted.analyser, GivenRun):
        return listed.analyser == wanted.analyser
    is_alike = listed.full_name == wanted.full_name if wanted.full_name else listed.name == wanted.name
    return is_alike and wanted.analyser.recipe is not None and listed.analyser.recipe == wanted.analyser.recipe
