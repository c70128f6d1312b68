"""Telling whose each file is, and for which language, by a pattern such as `submissions/{team}/{run}/{lang}.tsv`."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath

from met.errors import MetError, quote
from met.experiment.records import FileDigests
from met.experiment.sent_files import SentFile, sent_files
from met.io.archives import DECOMPRESSORS, is_archive, plain_name
from met.io.source import user_path
from met.languages import spellings_of
from met.results import Unmatched

TEAM, RUN, SYSTEM, LANG = "{team}", "{run}", "{system}", "{lang}"
_WILDCARDS = re.compile(r"(\{(?:team|run|system|lang)\}|\*)")
_ARCHIVE_SUFFIX = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?|rar|7z)(?=/|$)", re.IGNORECASE)
_TABLE_SUFFIXES = (".tsv", ".txt", ".csv", ".tab", ".xlsx", ".xls", ".ods", ".tsv.txt")
_COPY = re.compile(r"(?i)(?: ?\(\d+\)|(?: -)? copy(?: \d+)?)+$")
_README = re.compile(r"(^|/)(readme|licen[cs]e)[^/]*$", re.IGNORECASE)

# How well a file fits. Of those for one run and language, only the best count.
EXACT, OTHER_SUFFIX, UNREADABLE_ARCHIVE = range(3)


@dataclass(frozen=True)
class Candidate:
    team: str
    run: str | None
    language: str  # its name in the config
    file: SentFile
    fit: int = EXACT
    liberties: int = 0  # taken with its archive's name


def checked_patterns(patterns: Sequence[str]) -> Sequence[str]:
    for pattern in patterns:
        if (TEAM not in pattern and SYSTEM not in pattern) or re.search("[{}]", _WILDCARDS.sub("", pattern)):
            raise MetError(f"{quote(pattern)} needs {TEAM} or {SYSTEM}, and no braces but those, {RUN} and {LANG}")
        if all(each in pattern for each in (TEAM, RUN, SYSTEM)):
            raise MetError(f"{quote(pattern)} names the run twice. Leave out {SYSTEM}")
    return patterns


def find_submissions(
    patterns: Sequence[str],
    base: Path,
    languages: Mapping[str, str | None],
    digests: FileDigests,
    ignored: Collection[Path] = (),
) -> tuple[list[Candidate], list[Unmatched]]:
    """The files that fit a pattern, and all others under the patterns' roots. `languages` maps names to codes."""
    if len(languages) > 1 and (without := [pattern for pattern in patterns if LANG not in pattern]):
        raise MetError(f"with several languages, the pattern {quote(without[0])} of submissions needs {LANG}")
    parsed = [_Pattern(pattern, base, languages) for pattern in patterns]
    found: dict[Path, list[Candidate]] = {}
    others: dict[Path, tuple[SentFile, list[_Pattern]]] = {}
    for root in dict.fromkeys(each.root for each in parsed):
        own, files = [each for each in parsed if each.root == root], list(sent_files(root, ignored, digests))
        # Notes and code may lie beside the folder that wraps the submissions.
        wrappers = _wrappers(files) | _wrappers([file for file in files if own[0].languages_in(file.inside)])
        for file in files:
            fits = (each.candidates(file, wrappers[file.on_disk]) for each in own)
            if best := min(filter(None, fits), key=lambda each: (each[0].fit, each[0].liberties), default=None):
                found.setdefault(file.path, best)
            else:
                others[file.path] = file, own
    unmatched = [_unmatched(*each) for path, each in sorted(others.items()) if path not in found]
    return _with_copies_joined([each for own in found.values() for each in own]), unmatched


def _with_copies_joined(found: Sequence[Candidate]) -> list[Candidate]:
    """`team (1).zip` beside `team.zip` is a second download, and no second team."""
    teams = {each.team for each in found}
    return [replace(each, team=team) if (team := _COPY.sub("", each.team)) in teams else each for each in found]


class _Pattern:
    """Letter case does not matter, a language may be spelt out, and an archive is a folder of its name."""

    def __init__(self, written: str, base: Path, languages: Mapping[str, str | None]) -> None:
        parts = user_path(written).parts
        fixed = next(at for at, part in enumerate(parts) if _WILDCARDS.search(part) or is_archive(part))
        self.written, self.root = written, base.joinpath(*parts[:fixed]).absolute()
        self._template = "/".join(parts[fixed:]).replace(SYSTEM, RUN if TEAM in written else TEAM)
        *folders, last = self._template.split("/")
        self._parts = [*(_ARCHIVE_SUFFIX.sub("", folder) for folder in folders), last]
        codes = list(languages.values())
        self._languages = list(languages)
        self._spellings = {
            spelling: name
            for name, code in languages.items()
            if code and codes.count(code) < 2
            for spelling in spellings_of(code)
        } | {name.lower(): name for name in languages}
        self._any_language = "|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True)))
        whole, packed = self._expression("/".join(self._parts)), _any_of([*DECOMPRESSORS, ""])
        self._expressions = {EXACT: whole + packed}
        if LANG in last and (suffix := PurePosixPath(last).suffix).lower() in _TABLE_SUFFIXES:
            stem = whole.removesuffix(re.escape(suffix))
            self._expressions[OTHER_SUFFIX] = stem + _any_of(_TABLE_SUFFIXES) + packed

    def candidates(self, file: SentFile, wrappers: int) -> list[Candidate]:
        """One, or none. An archive that cannot be read may have held any language that its name does not rule out."""
        if file.problem and _ARCHIVE_SUFFIX.search(file.on_disk):
            team, run = self.sender(file)
            languages = self.languages_in(file.name, team) or self._languages
            return [Candidate(team, run, each, file, UNREADABLE_ARCHIVE) for each in languages] if team else []
        for fit, expression in self._expressions.items():
            for liberties, reading in self._readings(file, wrappers):
                if match := re.fullmatch(expression, reading, re.IGNORECASE):
                    named = match.groupdict()
                    language = self._spellings[named["lang"].lower()] if "lang" in named else self._languages[0]
                    return [Candidate(named["team"], named.get("run"), language, file, fit, liberties)]
        return []

    def sender(self, file: SentFile) -> tuple[str | None, str | None]:
        """The team and the run, as far as the folders that hold the file tell them."""
        folders = _ARCHIVE_SUFFIX.sub("/", file.name).replace("//", "/").split("/")[:-1]
        for depth in range(min(len(folders), len(self._parts) - 1), 0, -1):
            expression = self._expression("/".join(self._parts[:depth]))
            if match := re.fullmatch(expression, "/".join(folders[:depth]), re.IGNORECASE):
                return match.groupdict().get("team"), match.groupdict().get("run")
        return None, None

    def languages_in(self, name: str, team: str | None = None) -> list[str]:
        """Those that a path mentions, other than by the team's name."""
        words = re.findall(rf"(?<![a-z])(?:{self._any_language})(?![a-z])", name.replace(team or "", "", 1).lower())
        return list(dict.fromkeys(self._spellings[word] for word in words))

    def name_for(self, file: SentFile) -> str:
        """The name that would fit, with braces for what its own does not tell."""
        team, run = self.sender(file)
        languages = self.languages_in(file.name, team) or self._languages
        known = {TEAM: team, RUN: run, LANG: None if languages[1:] else languages[0]}
        return _WILDCARDS.sub(lambda wildcard: known.get(wildcard[0]) or wildcard[0], self._template)

    def _readings(self, file: SentFile, wrappers: int) -> Iterator[tuple[int, str]]:
        """The paths that a file may be taken to have, the plainest first, each after its liberties."""
        if not file.inside:
            yield 0, file.name
            return
        *folders, archive = file.name.split("/")[: file.on_disk.count("/") + 1]
        inner, stem = file.name.split("/")[len(folders) + 1 :], _ARCHIVE_SUFFIX.sub("", archive)
        # Where a team's folder should be, the archive is that folder. Elsewhere its name may mean nothing.
        is_a_team = len(folders) < len(self._parts) - 1 and TEAM in self._parts[len(folders)]
        places = [[*folders, stem]] if is_a_team else [[*folders, stem], folders]
        depths = range(min(wrappers, len(inner) - 1) + 1)
        for at, place in enumerate(places[::-1] if self.languages_in(stem) else places):  # hi.zip names no run
            yield from ((at, "/".join([*place, *inner[depth:]])) for depth in depths)
        if not is_a_team and not self.languages_in(file.inside) and not _README.search(file.inside):
            yield len(places), "/".join([*folders, stem + PurePosixPath(file.inside).suffix])  # as in hi.zip/output.tsv

    def _expression(self, pattern: str) -> str:
        first = {TEAM: "(?P<team>[^/]+?)", RUN: "(?P<run>[^/]+?)", LANG: f"(?P<lang>{self._any_language})"}
        again = {TEAM: "(?P=team)", RUN: "(?P=run)", LANG: "(?P=lang)", "*": "[^/]*"}
        return "".join(first.pop(part, "") or again.get(part) or re.escape(part) for part in _WILDCARDS.split(pattern))


def _any_of(texts: Sequence[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, texts))})"


def _wrappers(files: Sequence[SentFile]) -> dict[str, int]:
    """By archive, the number of folders that hold all of these files of it."""
    folders: dict[str, list[list[str]]] = {}
    for file in files:
        folders.setdefault(file.on_disk, []).append(file.inside.split("/")[:-1])
    return {archive: len(os.path.commonprefix(own)) for archive, own in folders.items()}  # noqa: RUF071 (lists)


def _unmatched(file: SentFile, patterns: Sequence[_Pattern]) -> Unmatched:
    nearest = max(patterns, key=lambda each: SequenceMatcher(None, each.name_for(file), file.name).ratio())
    team = nearest.sender(file)[0]
    is_table = plain_name(PurePosixPath(file.name)).suffix.lower() in _TABLE_SUFFIXES
    if _README.search(file.name) or not (is_table or file.problem or nearest.languages_in(file.name, team)):
        return Unmatched(file.name, team, nearest.written)
    return Unmatched(file.name, team, nearest.written, nearest.name_for(file), file.problem and f"it {file.problem}")
