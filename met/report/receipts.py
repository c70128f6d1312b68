"""A receipt for each team. It holds nothing of another team's, of the test gold or of the organiser's paths."""

from collections.abc import Iterator, Mapping, Sequence

from met._util.digest import signature
from met.errors import visible
from met.experiment.history import conditions, conditions_of
from met.report.inbox import comparable_scores, figure_of, measure_of, status, teams
from met.report.numbers import number_text
from met.report.tables import one_line
from met.results import BASELINE, Results, Row, Submission, Unmatched
from met.statistics.comparisons import grouped, per_cent

_MOST_OTHER_FILES = 10


def receipts(results: Results) -> dict[str, str]:
    """By team, as plain text."""
    if not (inbox := results.inbox):
        return {}
    sent = grouped(inbox.submissions, lambda each: (each.team,))
    others = grouped(inbox.unmatched, lambda each: (each.team,))
    scores, found = _Scores(results), {}
    for team in teams(inbox):
        lines = [f"{results.title}: receipt for {team}", *filter(None, [results.note])]
        if inbox.deadline:
            lines.append(f"Files that came after {inbox.deadline.isoformat(' ')} are late, and unofficial.")
        own = sent.get((team,), [])
        for each in sorted(own, key=lambda each: not each.system):
            lines += ["", f"{each.file} ({each.collection}): {status(each)}", *scores.lines(each)]
        if any(each.problems for each in own):
            lines += ["", "`met check TERM_LIST FILE` lists every problem of a file."]
        lines += _other_files(others.get((team,), []))
        found[team] = "".join(f"{visible(one_line(line))}\n" for line in lines)
    return found


class _Scores:
    """Set against no stemming, since any other reference may be a team's run."""

    def __init__(self, results: Results) -> None:
        self._current = conditions(results)
        self._coverage: Mapping[object, float | None] = {
            (each.collection, each.system): each.coverage for each in results.systems
        }
        self._has_term_list = {each.collection for each in results.datasets if each.documents}
        self._baselines = {
            conditions_of(signature(each.settings, results.met)): each.score
            for each in results.evaluations
            if each.system == BASELINE
        }
        gold = (row for row in results.gold_rows.get("scores", ()) if row["system"] == BASELINE)
        self._baselines |= {conditions_of(row["signature"]): figure_of(row) for row in gold}

    def lines(self, sent: Submission) -> Iterator[str]:
        if sent.sha256:
            yield f"  SHA-256 {sent.sha256}"
        rows = comparable_scores(sent, self._current)
        yield from (f"  {self._line(row)}" for row in rows)
        coverage = self._coverage.get((sent.collection, sent.system))
        if coverage is not None and coverage < 1 and sent.collection in self._has_term_list:
            yield f"  It analyses {number_text(coverage, 'share')} of the collection's terms; the rest are unchanged."
        if sent.state == "present":
            yield from (f"  To fix: {problem}" for problem in sent.problems)
        if not rows and not sent.problems:
            yield "  It has no score under the current data and settings."

    def _line(self, row: Row) -> str:
        score, baseline = figure_of(row), self._baselines.get(conditions_of(row["signature"]))
        if score is None:
            return f"{measure_of(row)} is undefined"
        text = f"{measure_of(row)} {number_text(score, 'score')}"
        if baseline is not None:
            text += f"; without stemming {number_text(baseline, 'score')}"
            if "metric" not in row and (change := per_cent(score - baseline, baseline)) is not None:
                text += f" ({number_text(change, 'change')})"
        return text


def _other_files(files: Sequence[Unmatched]) -> list[str]:
    """Those that look like submissions come first."""
    lines = ["", "Not scored:"] if files else []
    for each in sorted(files, key=lambda each: not (each.fitting or each.reason))[:_MOST_OTHER_FILES]:
        advice = each.reason or (each.fitting and f"if it is a run, send it as text, named {each.fitting}")
        lines.append(f"  {each.file}: {advice}" if advice else f"  {each.file}")
    if more := files[_MOST_OTHER_FILES:]:
        lines.append(f"  and {len(more):,} more")
    return lines
