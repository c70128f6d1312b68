"""Each stage's scores, its share of the cascade's errors, and what is wrong where it lacks the right tag."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.digest import digest, short, signature
from met.metrics.counts import SCORE_COLUMNS, scores, share
from met.metrics.tag_mapping import TagMapping
from met.report.tables import Chart, Column, Row, Table
from met.studies.tagging.cascade import POS, Cascade, Output, Tag, Tagset, cascade_of, differences
from met.studies.tagging.stages import Stage, links

STAGE = Column("system", "stage")

NO_TAG = "no tag"
WORD_SPLIT = "word split"
_STUDIED = (POS, "case", "number", "gender", "person", "tense", "mood")
_CONFUSIONS_LISTED = 200


def study(
    gold: Stage,
    stages: Mapping[str, Stage],
    mappings: Mapping[str | None, TagMapping | None],
    features: Collection[str] | None,
    allow_splits: bool,
) -> list[Table]:
    """Score the stages under each mapping, or as they are written. `features` are those that count; None is all."""
    linked = {name: (stage, links(gold, stage, allow_splits)) for name, stage in stages.items()}
    each = [_tables(cascade_of(gold, linked, Tagset(mapping, features))) for mapping in mappings.values()]
    if None in mappings:
        return each[0]
    return [_side_by_side(tables, list(filter(None, mappings))) for tables in zip(*each, strict=True)]


def _tables(cascade: Cascade) -> list[Table]:
    return [score_table(cascade), blame_table(cascade), *mistake_tables(cascade), uncovered_table(cascade)]


def _side_by_side(tables: Sequence[Table], names: list[str]) -> Table:
    rows = [{"system": None, "mapping": name} | row for name, t in zip(names, tables, strict=True) for row in t.rows]
    if len(tables) == 1:
        return replace(tables[0], rows=rows)
    shared = [line for line in tables[0].notes if all(line in table.notes for table in tables)]
    own = [f"{name}: {line}" for name, t in zip(names, tables, strict=True) for line in t.notes if line not in shared]
    return replace(
        tables[0],
        columns=[Column("mapping", "mapping"), *max((table.columns for table in tables), key=len)],
        rows=rows,
        notes=shared + own,
        groups=["mapping"],
        charts=[replace(chart, colour="mapping") for chart in tables[0].charts if chart.colour is None],
        on_request=all(table.on_request for table in tables),
    )


def score_table(cascade: Cascade) -> Table:
    tokens = cascade.words.height
    names = [str(tag) for tag in cascade.tagset.tags]
    gold = _digest(cascade.words.select("tag", "form"), names)
    mapping, features = cascade.tagset.mapping, cascade.tagset.features
    counted = "all" if features is None else ",".join(sorted(features)) or "none"
    settings = {"mapping": short(mapping.digest) if mapping else "none", "features": counted}
    set_aside = cascade.uncovered["word"].n_unique()
    rows = []
    for output in cascade.outputs:
        right, given = int(output.right.sum()), output.candidates.height
        signed = signature({"gold": gold, "system": _digest(output.candidates, names)} | settings)
        rows.append(
            {"system": output.name, **scores(right, given, tokens), "no_tag": float((output.counts == 0).mean())}
            | _ambiguity(output)
            | {"tokens": tokens, "tags": given, "right": right, "set_aside": set_aside, "signature": signed}
        )
    columns = [
        STAGE, *SCORE_COLUMNS, Column("no_tag", "no tag", "share"), Column("ambiguous", "ambiguous", "share"),
        Column("tags_per_ambiguous", "tags/ambiguous", "number"), Column("tags_per_token", "tags/token", "number"),
        Column("tagset", "tagset", "count"),
    ]  # fmt: skip
    notes = [f"{tokens:,} tokens. The gold has {cascade.words['tag'].n_unique():,} distinct tags."]
    if set_aside:
        notes.append(f"{set_aside:,} more are set aside for tags that the mapping does not cover: --table uncovered.")
    chart = Chart("scatter", "Precision and recall of each stage", x="recall", y="precision", colour="system")
    return Table("scores", "Tagging", columns, rows, notes, charts=[chart])


def _ambiguity(output: Output) -> Row:
    several = output.counts[output.counts > 1]
    return {
        "ambiguous": len(several) / len(output.counts),
        "tags_per_ambiguous": share(int(several.sum()), len(several)),
        "tags_per_token": float(output.counts.mean()),
        "tagset": output.candidates["tag"].n_unique(),
    }


def _digest(rows: pl.DataFrame, names: list[str]) -> str:
    """Of the tags themselves: their numbers depend on which other stages are scored."""
    used = sorted(rows["tag"].unique(), key=lambda tag: names[tag].lower())
    ranked = rows.with_columns(pl.col("tag").replace(used, list(range(len(used)))))
    in_order = ranked.sort("word", "tag", "fits") if "word" in rows.columns else ranked
    return short(digest(in_order, [names[tag].lower() for tag in used]))


def blame_table(cascade: Cascade) -> Table:
    charged = [int(errors.sum()) for errors in cascade.charged()]
    outputs = cascade.outputs
    lost = [int((~outputs[0].right).sum()), *(int((old.right & ~new.right).sum()) for old, new in pairwise(outputs))]
    regained = [0, *(int((~old.right & new.right).sum()) for old, new in pairwise(outputs))]
    rows = [
        {"system": output.name, "errors": errors, "share": share(errors, sum(charged)), "lost": gone, "regained": back}
        for output, errors, gone, back in zip(outputs, charged, lost, regained, strict=True)
    ]
    columns = [STAGE, Column("errors", "errors", "count"), Column("share", "share", "share")]
    notes = ["An error is a token without its right tag after the last stage. The first stage has those never given."]
    if any(regained):
        columns += [Column("lost", "lost", "count"), Column("regained", "regained", "count")]
        notes += ["Some stages give tags that the one before had not, so the files are no strict cascade."]
    chart = Chart("bars", "Share of the errors", x="system", y="share")
    return Table("errors", "Errors by the stage that lost the right tag", columns, rows, notes, charts=[chart])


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
