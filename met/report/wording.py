"""Names, columns, legends and tables that several views share."""

from collections.abc import Sequence
from dataclasses import replace

from met.report.tables import Chart, Column, Kind, Table, text_columns
from met.results import BASELINE, NO_MODEL, Row
from met.statistics.paired import DEFAULT_TEST, RANK_TEST
from met.statistics.significance import SIGNIFICANCE_LEVEL

TEST_NAMES = {DEFAULT_TEST: "paired randomisation test", "t": "paired t test", RANK_TEST: "Wilcoxon signed-rank test"}
P_COLUMNS = (Column("p_raw", "p raw", "p", detail=4), Column("p", "p Holm", "p"))
LETTERS_NOTE = "Scores that share a letter cannot be told apart, after Holm's correction across all pairs."
_MOST_TAGS_SHOWN = 30
_ENLARGED = 1.05  # the postings ratio from which a gain is shown with its cost


def gain_columns(test: str, collection: str | None = None) -> list[Column]:
    """The % improvement, with the star on what was tested: a rank test says nothing of a mean.

    With `collection`, they are that collection's columns of the leaderboard.
    """
    end = "" if collection is None else f":{collection}"
    change = Column(f"change{end}", collection or "% improvement", "change", marked_by=f"p{end}")
    shift = Column(f"shift{end}", f"{collection} shift" if collection else "Shift", "difference", marked_by=f"p{end}")
    return [replace(change, marked_by=None), shift] if test == RANK_TEST else [change]


def tested_column(test: str) -> Column:
    """What a test's p and interval are of."""
    key = "shift" if test == RANK_TEST else "difference"
    return Column(key, key.capitalize(), "difference")


def interval_column(kind: Kind = "difference", detail: int = 0) -> Column:
    return Column("ci_low", "95% CI", kind, up_to="ci_high", detail=detail)


def interval_columns(test: str, detail: int = 0) -> list[Column]:
    """To follow `gain_columns`, so that the interval stands beside what it is of. Those end in a rank test's shift."""
    difference = [] if test == RANK_TEST else [replace(tested_column(test), detail=detail)]
    return [*difference, interval_column(detail=detail)]


def interval_chart(of: Column, panels: Sequence[str], remark: str = "") -> Chart:
    caption = f"{of.heading} and 95% interval (filled: significant after Holm's correction){remark}"
    return Chart("intervals", caption, of.key, "system", "p", ("ci_low", "ci_high"), panels)


def cost_columns(rows: Sequence[Row], key: str = "postings_ratio") -> list[Column]:
    """To stand beside the gain, if any of these systems enlarges the index."""
    return [Column(key, "Postings ratio", "ratio")] if any(_is_enlarged(row.get(key)) for row in rows) else []


def cost_notes(rows: Sequence[Row], key: str = "postings_ratio") -> list[str]:
    note = "Postings ratio: the size of the index, as a multiple of the reference's."
    if any(row.get(key) is None for row in rows):
        note += " It is n/a where it was not counted."
    return [note] if cost_columns(rows, key) else []


def cost_phrase(ratios: Sequence[float | None]) -> str:
    """To follow the gain that one or more systems share."""
    largest = max(filter(None, ratios), default=None)
    return f" at {'up to ' * (len(ratios) > 1)}{largest:.1f} times the postings" if _is_enlarged(largest) else ""


def _is_enlarged(postings_ratio: float | None) -> bool:
    return postings_ratio is not None and postings_ratio >= _ENLARGED


def shared_setting(rows: Sequence[Row], keys: Sequence[str] = ("model", "measure")) -> str:
    """The model and measure, where all rows share them, to end a title with."""
    shared = [rows[0][key] for key in keys if len({row[key] for row in rows}) == 1]
    shown = ["MAP" if name == "AP" else name for name in shared if name != NO_MODEL]
    return f" ({', '.join(shown)})" if shown else ""


def score_name(rows: Sequence[Row]) -> str:
    (measure, *others) = {row["measure"] for row in rows}
    return "Score" if others else "MAP" if measure == "AP" else str(measure)


def system_name(system: str) -> str:
    return "no stemming" if system == BASELINE else system


def reference_name(rows: Sequence[Row]) -> str:
    return " or ".join(map(system_name, dict.fromkeys(row["against"] for row in rows)))


def collection_name(row: Row) -> str:
    language, collection = row["language"], row["collection"]
    return f"{language} ({collection})" if language and language.lower() != collection.lower() else str(collection)


def significance_note(test: str, family: str = "systems") -> str:
    note = (
        f"* p < {SIGNIFICANCE_LEVEL}: two-sided {TEST_NAMES[test]} over topics, with Holm's correction across {family}."
    )
    shift = " It tests the shift, not the mean: the Hodges-Lehmann estimate of the gain on a topic that is not tied."
    return note + shift if test == RANK_TEST else note


def interval_note(of: str) -> str:
    return f"CI: the interval of {of}, from the same test, before the correction."


def uncovered_table(rows: Sequence[Row]) -> Table:
    rows = list({tuple(row.values()): row for row in rows}.values())
    columns = text_columns(rows, "mapping", "source", "tag")
    columns += [Column("analyses", "analyses", "count"), Column("example", "example")]
    notes = []
    if any(row["mapping"] for row in rows):
        notes.append(
            "The mapping does not cover these tags, so words that bear one are set aside, not scored as wrong."
        )
    elif rows:
        notes.append("They count as differences. Where that is only notation, give a --mapping.")
    title = "Tags that only one side uses"
    return Table("uncovered", title, columns, rows, notes, on_request=not 0 < len(rows) <= _MOST_TAGS_SHOWN)
