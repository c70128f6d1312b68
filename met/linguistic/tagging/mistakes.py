"""What is wrong where a stage lacks the right tag: the features, the commonest confusions, and unmapped tags."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met.linguistic.counts import share
from met.linguistic.tagging.cascade import Cascade, Output
from met.linguistic.tagging.scores import STAGE
from met.linguistic.tagging.tagset import POS, Tag, differences
from met.tables import Chart, Column, Row, Table

NO_TAG = "no tag"
WORD_SPLIT = "word split"
_STUDIED = (POS, "case", "number", "gender", "person", "tense", "mood")
_CONFUSIONS_LISTED = 200


def mistake_tables(cascade: Cascade) -> list[Table]:
    mistakes = {
        output.name: _mistakes(cascade, output, charged)
        for output, charged in zip(cascade.outputs, cascade.charged(), strict=True)
    }
    return [_feature_table(mistakes), _confusion_table(cascade, mistakes)]


def _mistakes(cascade: Cascade, output: Output, charged: NDArray[np.bool_]) -> pl.DataFrame:
    """A row for each word without its right tag, with the nearest candidate `tag` and the features it has `wrong`."""
    words = cascade.words.select("line", "form", gold="tag").with_row_index("word")
    words = words.with_columns(charged=charged).filter(~output.right)
    pair = ["gold", "tag", "fits"]
    given = output.candidates.join(words.select("word", "gold"), on="word")
    pairs = _by_nearness(given.select(pair).unique(), cascade.tagset.tags)
    nearest = given.join(pairs.select(*pair, "rank"), on=pair).group_by("word").agg(pl.col("rank").min())
    nearest = nearest.join(pairs.select("rank", "tag", "wrong"), on="rank")
    words = words.join(nearest, on="word", how="left", maintain_order="left")
    return words.with_columns(pl.col("wrong").fill_null(NO_TAG))


def _by_nearness(pairs: pl.DataFrame, tags: list[Tag]) -> pl.DataFrame:
    """Nearest has the right part of speech, then the fewest wrong features, then is first in the alphabet."""
    rows = []
    for gold, tag, fits in pairs.iter_rows():
        wrong = differences(tags[gold], tags[tag]) if fits else [WORD_SPLIT]
        rows.append(((not fits, POS in wrong, len(wrong), str(tags[tag]).lower()), gold, tag, fits, ", ".join(wrong)))
    schema = {"gold": pl.UInt32, "tag": pl.UInt32, "fits": pl.Boolean, "wrong": pl.String}
    return pl.DataFrame([row[1:] for row in sorted(rows)], schema, orient="row").with_row_index("rank")


def _feature_table(mistakes: dict[str, pl.DataFrame]) -> Table:
    rows: list[Row] = []
    for name, words in mistakes.items():
        counts = words.group_by("wrong").agg(tokens=pl.len(), errors=pl.col("charged").sum())
        counts = counts.with_columns(feature=pl.col("wrong").str.split(", ")).explode("feature").drop("wrong")
        for row in sorted(counts.group_by("feature").sum().rows(named=True), key=lambda row: _order(row["feature"])):
            of_charged = share(row["errors"], int(words["charged"].sum()))
            rows.append({"system": name} | row | {"share": of_charged, "tokens_share": row["tokens"] / words.height})
    columns = [
        STAGE, Column("feature", "wrong"), Column("errors", "errors charged", "count"),
        Column("share", "share", "share"), Column("tokens", "all its misses", "count"),
        Column("tokens_share", "share", "share"),
    ]  # fmt: skip
    notes = ["The candidate nearest to the right tag is judged. It can be wrong in several features."]
    chart = Chart("bars", "Errors by feature", x="feature", y="errors", colour="system")
    return Table("features", "Errors by the feature that is wrong", columns, rows, notes, charts=[chart])


def _order(feature: str) -> tuple[int, bool, str]:
    place = _STUDIED.index(feature) if feature in _STUDIED else len(_STUDIED)
    return place, feature in (NO_TAG, WORD_SPLIT), feature


def _confusion_table(cascade: Cascade, mistakes: dict[str, pl.DataFrame]) -> Table:
    tags = cascade.tagset.tags
    rows: list[Row] = []
    for name, words in mistakes.items():
        groups = words.group_by("gold", "tag", "wrong").agg(pl.col("form", "line").first(), tokens=pl.len())
        for row in groups.sort("tokens", "line", descending=[True, False]).head(_CONFUSIONS_LISTED).rows(named=True):
            given = None if (tag := row.pop("tag")) is None else str(tags[tag])
            rows.append({"system": name, "gold": str(tags[row.pop("gold")]), "nearest": given} | row)
    columns = [STAGE, *(Column(key, key) for key in ("gold", "nearest", "wrong")), Column("tokens", "tokens", "count")]
    columns += [Column("form", "first example"), Column("line", "gold line", "count")]
    title = f"The {_CONFUSIONS_LISTED} commonest confusions of each stage"
    return Table("confusions", title, columns, rows, on_request=True)


def uncovered_table(cascade: Cascade) -> Table:
    counts = cascade.uncovered.group_by("system", tag="uncovered", maintain_order=True)
    rows = counts.agg(tokens=pl.len(), example=pl.col("form").first()).to_dicts()
    columns = [Column("system", "file"), Column("tag", "tag"), Column("tokens", "tokens", "count")]
    notes = ["Tokens that bear these tags are set aside in all stages. Rename or drop the tags in the mapping."]
    title = "Tags that the mapping does not cover"
    return Table("uncovered", title, [*columns, Column("example", "example")], rows, notes, on_request=not rows)
