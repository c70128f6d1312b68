"""The tables of `met morph --metric analyses`."""

from collections.abc import Sequence

from met.metrics.counts import SCORE_COLUMNS, count_columns, text_columns
from met.report.tables import Chart, Column, Row, Table

_MOST_ROWS_SHOWN = 20
_GOLDEN = (
    "forms", "analyses", "equal_forms", "equal_analyses", "different_number", "more", "fewer", "different_pos",
    "unanalysed",
)  # fmt: skip


def scores_table(rows: Sequence[Row], notes: Sequence[str]) -> Table:
    rare = (key for key in ("tn", "undecided", "superfluous", "set_aside") if any(row[key] for row in rows))
    columns = [*_keys(rows), *SCORE_COLUMNS, *count_columns("tp", "fp", "fn", *rare, "words")]
    varying = [key for key in ("mapping", "level") if len({row[key] for row in rows}) > 1]
    charts = [Chart("bars", "F", "system", "f", next(iter(varying), None))] if len(varying) < 2 else []
    return Table("analyses", "Sets of analyses", columns, rows, notes, ("mapping", "level"), charts)


def pos_table(rows: Sequence[Row]) -> Table:
    columns = [*_keys(rows), Column("pos", "part of speech"), *SCORE_COLUMNS, *count_columns("tp", "fp", "fn")]
    alone = len({row["pos"] for row in rows}) < 2
    return Table("pos", "By part of speech", columns, rows, groups=("mapping", "level", "pos"), on_request=alone)


def golden_table(rows: Sequence[Row]) -> Table:
    note = "Forms are the gold words that the system analysed. --cell NAME lists the words behind any count."
    return Table("golden", "Against the golden list", [*_keys(rows), *count_columns(*_GOLDEN)], rows, [note])


def superfluous_table(rows: Sequence[Row]) -> Table:
    note = "Each differs from another only in tag order or letter case, and is not counted false."
    columns = text_columns(rows, "system", "word", "analysis", "repeats")
    hidden = not 0 < len(rows) <= _MOST_ROWS_SHOWN
    return Table("superfluous", "Superfluous analyses", columns, rows, [note], on_request=hidden)


def words_table(rows: Sequence[Row], cell: str) -> Table:
    columns = [*_keys(rows), *text_columns(rows, "word", "outcome", "analysis")]
    return Table("words", f"The words behind {cell}", columns, rows)


def _keys(rows: Sequence[Row]) -> list[Column]:
    return text_columns(rows, "system", "mapping", "level")
