"""The stages' candidate tags for each gold word, and which stage lost the right one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.errors import MetError, examples
from met.metrics.tag_mapping import TagMapping, load_mapping
from met.studies.tagging.stages import Stage

POS = "part of speech"
OTHER = "other"  # all features that are written without `Name=`

_FOREIGN_ABOVE = 0.5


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


@dataclass(frozen=True)
class StageOutput:
    """What one stage gave. The arrays have an entry for each scored word."""

    name: str
    candidates: pl.DataFrame  # distinct rows of `word`, `tag`, and whether the reading `fits` the gold's word split
    counts: NDArray[np.int64]
    right: NDArray[np.bool_]
    uncovered: pl.DataFrame  # `word` and `uncovered`, a tag that the mapping says nothing of


@dataclass(frozen=True)
class Cascade:
    tagset: Tagset
    words: pl.DataFrame  # the scored words: `line`, `form` and `tag`
    outputs: list[StageOutput]
    uncovered: pl.DataFrame  # why words were set aside: `system`, `word`, `form` and the `uncovered` tag

    def charged(self) -> list[NDArray[np.bool_]]:
        """For each stage, the final errors whose right tag it lost for good. The first stage has those never given."""
        lost_from_here = np.logical_and.accumulate([~output.right for output in reversed(self.outputs)])[::-1]
        had_it = [np.ones(self.words.height, dtype=bool), *(output.right for output in self.outputs)]
        return [lost & before for lost, before in zip(lost_from_here, had_it, strict=False)]


def cascade_of(gold: Stage, stages: Mapping[str, tuple[Stage, pl.DataFrame]], tagset: Tagset) -> Cascade:
    """`stages` holds each stage with its links to the gold's words.

    A word that bears a tag which the mapping does not cover, in any file, is set aside in all.
    """
    scored = gold.readings.join(tagset.numbered(gold.readings["reading"]), on="reading", maintain_order="left")
    _check_features(tagset)
    gold_pos = {tag.pos.lower(): tag.pos for tag in tagset.tags}
    outputs = [_output(name, *stage, scored, tagset) for name, stage in stages.items()]
    for (stage, _), output in zip(stages.values(), outputs, strict=True):
        _refuse_foreign(stage, output, gold_pos, tagset)
    uncovered = _uncovered(scored, outputs, tagset)
    uncovered = uncovered.with_columns(gold.units["form"].gather(scored["unit"].gather(uncovered["word"])))
    if uncovered.height:
        scored = scored.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(uncovered["word"].implode()))
        if scored.is_empty():
            tags = examples(uncovered["uncovered"].unique(maintain_order=True), 8)
            raise MetError(f"every word has a tag that the mapping does not cover: {tags}. Rename or drop them in it")
        outputs = [_output(name, *stage, scored, tagset) for name, stage in stages.items()]
    for (stage, _), output in zip(stages.values(), outputs, strict=True):
        _refuse_foreign_features(stage, output, scored["tag"], tagset)
    words = gold.units[scored["unit"]].select("line", "form", tag=scored["tag"])
    return Cascade(tagset, words, outputs, uncovered)


def _uncovered(scored: pl.DataFrame, outputs: list[StageOutput], tagset: Tagset) -> pl.DataFrame:
    """A tag that both the gold and a stage use can be compared, whatever the mapping says."""

    def unknown_to(numbers: pl.Series) -> pl.Expr:
        tags = [tagset.tags[number] for number in numbers.unique()]
        known = {name for tag in tags for name in (tag.pos.lower(), *tag.values)}
        return ~pl.col("uncovered").str.to_lowercase().is_in(sorted(known))

    in_gold = scored.select("uncovered").with_row_index("word").explode("uncovered").drop_nulls()
    files = [("gold", in_gold.filter(unknown_to(pl.concat(output.candidates["tag"] for output in outputs))))]
    files += [(output.name, output.uncovered.filter(unknown_to(scored["tag"]))) for output in outputs]
    return pl.concat(rows.sort("word", "uncovered").with_columns(system=pl.lit(name)) for name, rows in files)


def _output(name: str, stage: Stage, links: pl.DataFrame, scored: pl.DataFrame, tagset: Tagset) -> StageOutput:
    """Each word of a multiword token takes its own part of a reading, or the only one. Others take the first."""
    links, gold_tags = links[scored["unit"]].drop("word").with_row_index("word"), scored["tag"]
    tags = tagset.numbered(stage.readings["reading"]).with_row_index("row")
    rows = stage.readings.join(tags.filter(part=0).select("reading", "row", "length"), on="reading").drop("reading")
    parts, length = pl.col("parts"), pl.col("length")
    fits = (parts == length) | (pl.min_horizontal(parts, length) == 1)
    rows = rows.join(links, on="unit").select("word", fits=fits, row=pl.col("row") + pl.col("part") * (parts == length))
    packed = rows.select(pl.col("word").cast(pl.UInt64) * 2**32 + tags["tag"].gather(rows["row"]) * 2 + pl.col("fits"))
    key = pl.first()
    candidates = packed.to_series().unique().sort().to_frame()
    candidates = candidates.select(
        word=(key // 2**32).cast(pl.UInt32), tag=(key % 2**32 // 2).cast(pl.UInt32), fits=key % 2 == 1
    )
    right = np.zeros(len(gold_tags), dtype=bool)
    right[candidates.filter("fits", pl.col("tag") == gold_tags.gather(candidates["word"]))["word"].to_numpy()] = True
    strange = tags.select("row", "uncovered").explode("uncovered").drop_nulls()
    uncovered = rows.join(strange, on="row").select("word", "uncovered").unique()
    counts = np.bincount(candidates["word"].to_numpy(), minlength=len(gold_tags))
    return StageOutput(name, candidates, counts, right, uncovered)


def _check_features(tagset: Tagset) -> None:
    """Each feature that the user named must be one of the gold's, whose tags are the only ones numbered so far."""
    known = {feature_name(feature) for tag in tagset.tags for feature in tag.features}
    if absent := sorted(set(tagset.features or ()) - known):
        raise MetError(f"--features names {examples(absent)}, which no tag of the gold has")


def _refuse_foreign(stage: Stage, output: StageOutput, gold_pos: dict[str, str], tagset: Tagset) -> None:
    """Stop if the stage uses another tagset, which would be scored as all wrong."""
    counts = output.candidates["tag"].value_counts().sort("count", "tag", descending=[True, False]).rows()
    foreign = [(tagset.tags[tag].pos, count) for tag, count in counts if tagset.tags[tag].pos.lower() not in gold_pos]
    names = dict.fromkeys(pos for pos, _ in foreign)
    mostly = sum(count for _, count in foreign) > _FOREIGN_ABOVE * output.candidates.height
    if mostly and not all(map(load_mapping("ud").covers, [*names, *gold_pos.values()])):
        raise MetError(
            f"{stage.source} has parts of speech such as {examples(names)}, but the gold has "
            f"{examples(gold_pos.values())}. Bring them into one tagset with --mapping (such as apertium-ud, or a "
            "TOML file), or use --pos xpos"
        )


def _refuse_foreign_features(stage: Stage, output: StageOutput, gold: pl.Series, tagset: Tagset) -> None:
    """Stop if the stage writes its features in another way, such as `Nom` for `Case=Nom`, or the gold has none."""
    wanted = sorted({feature for tag in gold.unique() for feature in tagset.tags[tag].features})
    names = set(map(feature_name, wanted))
    given = [(tagset.tags[tag].features, count) for tag, count in output.candidates["tag"].value_counts().rows()]
    foreign = [
        (features, count) for features, count in given if features and names.isdisjoint(map(feature_name, features))
    ]
    if sum(count for _, count in foreign) > _FOREIGN_ABOVE * sum(count for features, count in given if features):
        shown = examples(sorted({feature for features, _ in foreign for feature in features}))
        raise MetError(
            f"{stage.source} has features such as {shown}, but the gold has {examples(wanted) or 'none'}. "
            "Bring them together with --mapping, or compare parts of speech alone with --features none"
        )
