"""Whether two sets of analyses speak the same tagset, and which of their tags cannot be compared."""

from dataclasses import dataclass

import polars as pl

from met.metrics.full_form import tags_at
from met.metrics.tag_mapping import TagMapping
from met.results import Row

# Tagsets are foreign if less than this share of either side's tags, by occurrence, is known to the other.
_FOREIGN_BELOW = 0.2
_ENOUGH_TO_JUDGE, _ENOUGH_IF_NONE_SHARED = 20, 4


@dataclass(frozen=True)
class TagUse:
    """The tags that a level compares: `uses` has a row of `word` and `tags` per analysis, `counts` one per tag."""

    uses: pl.DataFrame
    counts: pl.DataFrame

    @classmethod
    def of(cls, analyses: pl.DataFrame, level: str) -> TagUse:
        uses = analyses.select("word", tags=pl.concat_str(tags_at(level, "\t"), separator="\t", ignore_nulls=True))
        each = uses.group_by("tags").agg(analyses=pl.len(), example=pl.col("word").first())
        each = each.with_columns(tag=pl.col("tags").str.split("\t")).explode("tag").filter(pl.col("tag") != "")
        counts = each.group_by("tag").agg(pl.col("analyses").sum(), pl.col("example").min(), "tags")
        return cls(uses, counts.sort("analyses", "tag", descending=[True, False]))

    @property
    def total(self) -> int:
        return int(self.counts["analyses"].sum())

    @property
    def commonest(self) -> list[str]:
        return self.counts["tag"].head(4).to_list()

    def strange_to(self, other: TagUse, mapping: TagMapping | None = None) -> pl.DataFrame:
        """The counts of the tags that the other side never uses, and that the mapping does not cover."""
        known = other.counts["tag"].str.to_lowercase().implode()
        strange = self.counts.filter(~pl.col("tag").str.to_lowercase().is_in(known))
        if mapping is None:
            return strange
        return strange.filter(pl.Series([not mapping.covers(tag) for tag in strange["tag"]], dtype=pl.Boolean))

    def words_with(self, counts: pl.DataFrame) -> pl.Series:
        return self.uses.filter(pl.col("tags").is_in(counts["tags"].explode().implode()))["word"].unique()


def are_foreign(one: TagUse, other: TagUse) -> bool:
    """Whether comparing the two would measure their notation, and not their analyses."""
    pairs = ((one, other), (other, one))
    if not one.total or not other.total:
        return any(bare.uses.height and 2 * tagged.total > tagged.uses.height > 0 for bare, tagged in pairs)
    if all(int(a.strange_to(b)["analyses"].sum()) < _FOREIGN_BELOW * a.total for a, b in pairs):
        return False  # one tagset, at most in another letter case; otherwise `sg` beside `Sg` is only chance
    shared = (a.counts.join(b.counts, on="tag", how="semi")["analyses"].sum() for a, b in pairs)
    known = max(int(count) / side.total for count, side in zip(shared, (one, other), strict=True))
    enough = _ENOUGH_TO_JUDGE if known else _ENOUGH_IF_NONE_SHARED
    return known < _FOREIGN_BELOW and min(one.total, other.total) >= enough


def tag_rows(counts: pl.DataFrame, **keys: object) -> list[Row]:
    return [keys | row for row in counts.select("tag", "analyses", "example").iter_rows(named=True)]
