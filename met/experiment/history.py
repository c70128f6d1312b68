"""Adding the inbox to a campaign's results: what each file scored, and what the files before it did."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from met._util.digest import signature
from met.diagnostics import Diagnostic
from met.experiment.inbox import NAME_TAKEN, Inbox
from met.results import BASELINE, InboxFacts, Results, Row, Submission, SystemFacts
from met.statistics.comparisons import grouped

_OF_THE_SYSTEM = re.compile(r"(?<![^|])(?:system|against|order):[^|]*\|")  # parts of a signature
_OF_A_TEST = ("against", "difference", "ci_low", "ci_high", "p_raw", "p", "p_is_bound")
_FIGURES = ("metric", "level", "mapping", "precision", "recall", "f", "accuracy", "ui", "oi", "errt", "signature")

type Whose = tuple[str, str | None]  # a collection and a system


def with_inbox(results: Results, inbox: Inbox, problems: Mapping[Whose, Sequence[str]]) -> Results:
    """`problems` says why systems failed."""
    names, scores = {(each.collection, each.system) for each in results.systems}, _scores(results, inbox)
    earlier = {_version(each): each for each in inbox.earlier.submissions}
    present = []
    for entry in inbox.entries:
        whose = entry.language, entry.system + NAME_TAKEN
        whose = whose if whose in names else (entry.language, entry.system)
        for each in entry.submissions:
            kept = scores.get(whose) or earlier.get(_version(each), each).scores  # its language may have failed
            present.append(replace(each, system=whose[1], problems=problems.get(whose, ()), scores=kept))
    submissions = sorted(
        [*_gone(inbox, present), *present], key=lambda each: (each.team, each.run or "", each.collection)
    )
    results = replace(results, inbox=replace(inbox.known, submissions=submissions, unmatched=inbox.unmatched))
    for each in submissions:
        results = _with_standing(results, each) if each.state == "standing" else results
    return replace(results, diagnostics=[*results.diagnostics, *_identical(results)])


def joined(first: InboxFacts | None, second: InboxFacts | None) -> InboxFacts | None:
    """The first's files and times, with the second's scores for them, and the files that only the second has met."""
    if not first or not second:
        return first or second
    others = {_version(each): each for each in second.submissions}
    known = [replace(each, scores=others.pop(_version(each), each).scores) for each in first.submissions]
    return replace(first, submissions=[*known, *others.values()], received={**first.received, **second.received})


def conditions_of(score_signature: str) -> str:
    """The data, settings and version of met. Scores compare only if these are the same."""
    return _OF_THE_SYSTEM.sub("", score_signature)


def conditions(results: Results) -> dict[str, set[str]]:
    """By collection, those under which these results score a submission."""
    found: dict[str, set[str]] = {each.collection: set() for each in results.datasets}
    for each in (each for each in results.evaluations if each.system == BASELINE):
        found[each.collection].add(conditions_of(signature(each.settings, results.met)))
    for row in results.gold_rows.get("scores", ()):
        found[row["collection"]].add(conditions_of(row["signature"]))
    return found


def _scores(results: Results, inbox: Inbox) -> dict[Whose, list[Row]]:
    """Under a deadline they are kept whole, since they may have to stand in for the file."""
    found: dict[Whose, list[Row]] = {}
    for each in results.evaluations:
        row: Row = {"model": each.model, "measure": each.measure, "score": each.score}
        row["signature"] = signature(each.settings, results.met)
        if inbox.known.deadline:
            row |= {key: getattr(each, key) for key in ("values", "settings", "unjudged", "choices")}
        found.setdefault((each.collection, each.system), []).append(row)
    for row in results.gold_rows.get("scores", ()):
        keys = (key for key in row if (key not in _OF_A_TEST if inbox.known.deadline else key in _FIGURES))
        found.setdefault((row["collection"], row["system"]), []).append({key: row[key] for key in keys})
    return found


def _slot(each: Submission) -> tuple[str, str | None, str]:
    return each.team, each.run, each.collection


def _version(each: Submission) -> tuple[object, ...]:
    return *_slot(each), each.sha256


def _content(each: Submission) -> tuple[object, ...]:
    """It is the same submission if only its run was renamed."""
    return each.team, each.collection, each.sha256


def _gone(inbox: Inbox, present: Sequence[Submission]) -> Iterator[Submission]:
    """The earlier versions that are no longer there.

    The last to come on time stands if a late file has its place. So does one that vanished as its team's late file
    came, since a late archive may lack a language or rename a run.
    """
    contents, successors = set(map(_content, present)), grouped(present, _slot)
    known = {_version(each) for each in inbox.earlier.submissions if each.state == "present"}
    late_teams = {each.team for each in present if each.is_late}
    newly_late_teams = {each.team for each in present if each.is_late and _version(each) not in known}
    timed = [replace(each, is_late=inbox.is_late(each)) for each in inbox.earlier.submissions]
    last_on_time = {_slot(each): each for each in timed if each.received and not each.is_late}
    for each in (each for each in timed if _content(each) not in contents):
        rivals = successors.get(_slot(each), [])
        teams = {"present": newly_late_teams, "standing": late_teams}.get(each.state, set())
        is_displaced = all(rival.is_late for rival in rivals) if rivals else each.team in teams
        if is_displaced and each.scores and last_on_time.get(_slot(each)) is each:
            yield replace(each, state="standing", system=inbox.name_of(each))
        else:
            yield replace(each, state="replaced" if rivals else "withdrawn", system=None)


def _with_standing(results: Results, submission: Submission) -> Results:
    """As a system with its stored scores, but only those that today's data and settings would give."""
    collection, system = submission.collection, str(submission.system)
    if not (wanted := conditions(results).get(collection)):
        return results
    scores = [row for row in submission.scores if conditions_of(row["signature"]) in wanted]
    baselines = {
        (each.model, each.measure): each
        for each in results.evaluations
        if (each.collection, each.system) == (collection, BASELINE)
    }
    evaluations = [
        replace(
            baselines[row["model"], row["measure"]],
            system=system,
            **{key: row[key] for key in ("values", "settings", "unjudged", "choices")},
        )
        for row in scores
        if "values" in row
    ]
    gold = [row | {"system": system} for row in scores if "metric" in row and "collection" in row]
    gold_rows = dict(results.gold_rows)
    if gold:  # the test of the best system against the runner-up did not see it
        gold_rows["scores"] = [*gold_rows["scores"], *gold]
        gold_rows["leads"] = [row for row in gold_rows.get("leads", ()) if row["collection"] != collection]
    failure = None
    if len(evaluations) + len(gold) < len(wanted):
        failure = (
            f"a late file replaced {submission.file}, which lacks a score under today's data, settings and version of "
            f"met. Put back the file whose SHA-256 is {submission.sha256}"
        )
    return replace(
        results,
        systems=[*results.systems, SystemFacts(collection, system, failure=failure)],
        evaluations=[*results.evaluations, *evaluations],
        gold_rows=gold_rows,
        diagnostics=[*results.diagnostics, *([Diagnostic("standing-run", {}, collection, system)] if scores else [])],
    )


def _identical(results: Results) -> Iterator[Diagnostic]:
    """Signatures digest what a system gave, whatever the format, order or encoding of its file."""
    assert results.inbox
    outputs: dict[Whose, set[str]] = {
        (each.collection, each.system): set() for each in results.systems if each.is_listed
    }
    signed = [(each.collection, each.system, signature(each.settings)) for each in results.evaluations]
    signed += [(row["collection"], row["system"], row["signature"]) for row in results.gold_rows.get("scores", ())]
    for collection, system, text in signed:
        outputs.get((collection, system), set()).update(re.findall(r"\|system:([^|]+)", text))
    submitted = {(each.collection, each.system) for each in results.inbox.submissions}
    scored = (whose for whose, own in outputs.items() if own)
    for (collection, _), same in grouped(scored, lambda whose: (whose[0], frozenset(outputs[whose]))).items():
        if len(same) > 1 and not submitted.isdisjoint(same):
            yield Diagnostic("identical-systems", {"systems": [system for _, system in same]}, collection)
