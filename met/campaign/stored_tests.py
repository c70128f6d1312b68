"""Tests against gold in results that were stored with bootstrap intervals. Without the gold they cannot be redone."""

from collections.abc import Sequence

from met.report.tables import Row
from met.retrieval.comparison.pairs import correct
from met.statistics.significance import is_significant


def with_current_tests(stored: Sequence[Row]) -> list[Row]:
    """One gold's rows. Such an interval is named for what it is, and is left out where its test contradicts it."""
    rows = [dict(row) for row in stored]
    older = [row for row in rows if "p" in row and "p_is_bound" not in row]
    correct(older, ["metric"])
    for row in older:
        row["interval"] = "bootstrap"
        if row["ci_low"] is not None and is_significant(row["p_raw"]) == (row["ci_low"] <= 0 <= row["ci_high"]):
            row["ci_low"] = row["ci_high"] = None
    return rows
