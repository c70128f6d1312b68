"""Which files are scored, under which names, and whether they came in time."""

import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from met.diagnostics import about, collecting, diagnose
from met.errors import MetError, unknown
from met.experiment.model import Experiment
from met.experiment.records import FileDigests
from met.experiment.sent_files import SentFile
from met.experiment.submissions import UNREADABLE_ARCHIVE, Candidate, find_submissions
from met.results import InboxFacts, Submission, Unmatched
from met.statistics.comparisons import grouped

LATE, NAME_TAKEN = " (late)", " (submission)"  # these follow a system's name
EVERY_FILE = "*"


@dataclass(frozen=True)
class Entry:
    """One system on one language. It fails unless it has just one file."""

    system: str
    language: str
    files: Sequence[SentFile]
    submissions: Sequence[Submission]  # one for each file


class Inbox:
    """`known` has the config's deadline and statements, and `earlier` is what the last run stored."""

    def __init__(
        self,
        experiment: Experiment,
        languages: Mapping[str, str | None],
        known: InboxFacts | None = None,
        earlier: InboxFacts | None = None,
        out: Path | None = None,
        ignored: Collection[Path] = (),
    ) -> None:
        self.known, self.earlier = known or InboxFacts(), earlier or InboxFacts()
        self.digests = FileDigests(out)
        found, self.unmatched = find_submissions(
            experiment.submissions, experiment.folder, languages, self.digests, ignored
        )
        found = [replace(each, file=each.file.with_digest(self.digests)) for each in found]
        self._by_content = grouped(self.earlier.submissions, lambda each: (each.team, each.collection, each.sha256))
        self._statements = self._new_statements(found)
        # A statement that comes with new files is about those, and changes no time that was stated before.
        self._of_new_files = {self._narrowest(each) for each in found if not self._same(each)}
        runs = [(each.team, each.run) for each in found] + [(each.team, each.run) for each in self.earlier.submissions]
        self._names = _system_names(runs)
        self.entries = self._entries([(each, self._submission(each)) for each in found])
        with collecting() as self.diagnostics:
            if experiment.submissions and not found:
                diagnose("no-submissions", patterns=experiment.submissions)
            if strays := [each.file for each in self.unmatched if each.fitting or each.reason]:
                diagnose("unmatched-files", count=len(strays), examples=strays)
            for entry in (each for each in self.entries if each.submissions[0].is_late):
                with about(collection=entry.language, system=entry.system):
                    diagnose("late-run")

    def name_of(self, submission: Submission) -> str:
        return self._names[submission.team, submission.run] + (LATE if submission.is_late else "")

    @property
    def displaced(self) -> list[str]:
        """The names that late files would have had. Stored scores may stand under them."""
        return [each.system.removesuffix(LATE) for each in self.entries if each.submissions[0].is_late]

    def is_late(self, submission: Submission) -> bool:
        deadline, received = self.known.deadline, submission.received
        return bool(deadline and received and received > deadline)

    def _new_statements(self, found: Sequence[Candidate]) -> dict[str, datetime]:
        """A statement is of the files that are there when met first reads it. Later ones must not inherit its time."""
        new = {key: when for key, when in self.known.received.items() if self.earlier.received.get(key) != when}
        keys = dict.fromkeys(key for each in found for key in _keys(each))
        if strangers := [key for key in new if key not in keys]:
            raise MetError(f"received: {unknown('team or file', strangers[0], [k for k in keys if '/' not in k])}")
        return new

    def _same(self, found: Candidate) -> list[Submission]:
        """Content that a team has sent before keeps its time, under any name and on any machine.

        A version that the team had replaced comes anew, or it could choose among them after the deadline.
        """
        earlier = self._by_content.get((found.team, found.language, found.file.sha256), [])
        return [each for each in earlier if each.sha256 and each.state != "replaced"]

    def _narrowest(self, found: Candidate) -> str:
        return next((key for key in _keys(found) if key in self.known.received), "")

    def _submission(self, found: Candidate) -> Submission:
        file, same = found.file, self._same(found)
        seen = min((each.seen for each in same if each.seen), default=None)
        stated = next((each.stated for each in reversed(same) if each.stated), None)
        if (key := self._narrowest(found)) in self._statements and not (stated and key in self._of_new_files):
            stated = self._statements[key]
        if self.known.deadline and not seen:
            seen = _here_since(file)
        submission = Submission(found.team, found.run, found.language, file.name, file.sha256, seen=seen, stated=stated)
        return replace(submission, is_late=self.is_late(submission))

    def _entries(self, found: Sequence[tuple[Candidate, Submission]]) -> list[Entry]:
        """Files that lose to a better one join the unmatched."""
        entries, passed_over = [], {}
        for (name, language), rivals in sorted(
            grouped(found, lambda each: (self.name_of(each[1]), each[0].language)).items()
        ):
            fit = min(each.fit for each, _ in rivals)
            by_content = {
                each.file.sha256 or each.file.path: (each.file, own) for each, own in rivals[::-1] if each.fit == fit
            }
            files, submissions = zip(*reversed(by_content.values()), strict=True)
            entries.append(Entry(name, language, files, submissions))
            for each, _ in rivals:
                reason = f"it {each.file.problem}" if each.fit == UNREADABLE_ARCHIVE else f"{files[0].name} is taken"
                passed_over[each.file.path] = Unmatched(each.file.name, each.team, reason=reason)
        taken = {file.path for entry in entries for file in entry.files}
        self.unmatched += [each for path, each in passed_over.items() if path not in taken]
        self.unmatched.sort(key=lambda each: each.file)
        return entries


def _system_names(runs: Sequence[tuple[str, str | None]]) -> dict[tuple[str, str | None], str]:
    """`team-run`, or `team/run` where that could be another's."""
    names = {(team, run): f"{team}-{run}" if run else team for team, run in runs}
    uses = Counter(names.values())
    return {(team, run): f"{team}/{run}" if run and uses[name] > 1 else name for (team, run), name in names.items()}


def _keys(found: Candidate) -> list[str]:
    """Under which the organiser may state its time, the narrowest first: the file, what holds it, its team, or all."""
    parts = found.file.name.split("/")
    return [*("/".join(parts[:depth]) for depth in range(len(parts), 0, -1)), found.team, EVERY_FILE]


def _here_since(file: SentFile) -> datetime:
    """A sender can set a file's modification time, which unzip keeps. Only this machine sets its change time."""
    nanoseconds = min(time.time_ns(), max(file.holder.stamp)) if file.holder else time.time_ns()
    return datetime.fromtimestamp(nanoseconds // 10**9, UTC)
