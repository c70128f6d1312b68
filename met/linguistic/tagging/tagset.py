"""The tags of one comparison: mapped, cut down to the features that count, and numbered."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from met.linguistic.tag_mapping import TagMapping

POS = "part of speech"
OTHER = "other"  # all features that are written without `Name=`


@dataclass(frozen=True)
class Tag:
    pos: str
    features: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join((self.pos, *self.features))

    @cached_property
    def values(self) -> frozenset[str]:
        return frozenset(feature.lower() for feature in self.features)


def feature_name(feature: str) -> str:
    """`case` for `Case=Nom`."""
    return feature.partition("=")[0].lower() if "=" in feature else OTHER


def differences(tag: Tag, other: Tag) -> list[str]:
    """The features in which they differ. Those of different parts of speech are not compared."""
    if tag.pos.lower() != other.pos.lower():
        return [POS]
    return sorted({feature_name(feature) for feature in tag.values ^ other.values})


class Tagset:
    """Tags that differ only in letter case or in the order of their features are one tag."""

    def __init__(self, mapping: TagMapping | None, features: Collection[str] | None) -> None:
        self.mapping, self.features = mapping, features
        self.tags: list[Tag] = []
        self._numbers: dict[tuple[str, frozenset[str]], int] = {}

    def numbered(self, readings: pl.Series) -> pl.DataFrame:
        """A row for each `part` of each distinct `reading`: its `length` in parts, its `tag`, and `uncovered`."""
        parts = readings.unique().sort().to_frame("reading").with_columns(text=pl.col("reading").str.split("\t"))
        parts = parts.with_columns(length=pl.col("text").list.len()).explode("text")
        tags = pl.col("text").str.extract_all("[^ ]+")
        parts = parts.with_columns(pos=tags.list.first(), features=tags.list.slice(1))
        rows = (self.mapping.apply(parts) if self.mapping else parts).select("pos", "features").rows()
        numbers = [self._number(pos or "_", features or []) for pos, features in rows]
        uncovered = [self._uncovered(pos, features or []) for pos, features in rows]
        return parts.select(
            "reading",
            "length",
            part=pl.int_range(pl.len(), dtype=pl.UInt32).over("reading"),
            tag=pl.Series(numbers, dtype=pl.UInt32),
            uncovered=pl.Series(uncovered, dtype=pl.List(pl.String)),
        )

    def _uncovered(self, pos: str | None, features: list[str]) -> list[str]:
        counted = filter(None, (pos, *filter(self._counts, features)))
        return [tag for tag in counted if not self.mapping.covers(tag)] if self.mapping else []

    def _counts(self, feature: str) -> bool:
        return self.features is None or feature_name(feature) in self.features

    def _number(self, pos: str, features: list[str]) -> int:
        tag = Tag(pos, tuple(sorted(set(filter(self._counts, features)))))
        number = self._numbers.setdefault((pos.lower(), tag.values), len(self.tags))
        if number == len(self.tags):
            self.tags.append(tag)
        return number
