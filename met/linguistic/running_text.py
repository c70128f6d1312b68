"""What the two contests on running text share: named files of output, and precision, recall and F from counts."""

from collections.abc import Iterable
from typing import Any

from met.analysers.systems import load_systems
from met.errors import MetError
from met.formats.source import Encodings, Source
from met.tables import Column, Row

SCORE_COLUMNS = (
    Column("precision", "P", "score", best="highest"),
    Column("recall", "R", "score", best="highest"),
    Column("f", "F", "score", best="highest"),
)


def named_files(given: Iterable[Any], what: str, encodings: Encodings) -> dict[str, Source]:
    """Paths, perhaps as `NAME=PATH`, under the distinct names that systems get."""
    files = {}
    for system in load_systems(given, encodings):
        if system.source is None:
            raise MetError(f"a {what} is a file of tagged text, and {system.name} is none")
        files[system.name] = system.source
    if not files:
        raise MetError(f"give at least one {what} to score")
    return files


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def scores(right: int, given: int, wanted: int) -> Row:
    """F is the harmonic mean, and 0 for a system that gives nothing where something is wanted."""
    return {"precision": share(right, given), "recall": share(right, wanted), "f": share(2 * right, given + wanted)}
