"""Shares, precision, recall and F from whole counts, and the columns that show them."""

from collections.abc import Sequence

from met.report.tables import Column, Row

SCORE_COLUMNS = (
    Column("precision", "P", "score", best="highest"),
    Column("recall", "R", "score", best="highest"),
    Column("f", "F", "score", best="highest"),
)


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def scores(right: int, given: int, wanted: int) -> Row:
    """F is the harmonic mean, and 0 for a system that gives nothing where something is wanted."""
    return {"precision": share(right, given), "recall": share(right, wanted), "f": share(2 * right, given + wanted)}


def count_columns(*keys: str) -> list[Column]:
    return [Column(key, key.upper() if len(key) == 2 else key.replace("_", " "), "count") for key in keys]


def text_columns(rows: Sequence[Row], *keys: str) -> list[Column]:
    """Columns for those of the keys that some row has a value for."""
    return [Column(key, key.replace("_", " ")) for key in keys if not rows or any(row[key] for row in rows)]
