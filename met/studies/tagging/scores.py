"""Each stage's scores, its share of the cascade's errors, and what is wrong where it lacks the right tag."""

from collections.abc import Collection, Mapping
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.digest import digest, short, signature
from met.metrics.metric import from_counts, ratio
from met.metrics.tag_mapping import TagMapping
from met.results import Row
from met.studies.tagging.cascade import POS, Cascade, StageOutput, Tag, Tagset, cascade_of, differences
from met.studies.tagging.stages import Stage, links

NO_TAG = "no tag"
WORD_SPLIT = "word split"
_STUDIED = (POS, "case", "number", "gender", "person", "tense", "mood")
CONFUSIONS_LISTED = 200


def study(
    gold: Stage,
    stages: Mapping[str, Stage],
    mappings: Mapping[str | None, TagMapping | None],
    features: Collection[str] | None,
    allow_splits: bool,
) -> dict[str, list[Row]]:
    """Score the stages under each mapping, or as they are written. `features` are those that count; None is all."""
    linked = {name: (stage, links(gold, stage, allow_splits)) for name, stage in stages.items()}
    found: dict[str, list[Row]] = {}
    for name, mapping in mappings.items():
        keys = {"system": None, "mapping": name} if name else {}
        for table, rows in _rows(cascade_of(gold, linked, Tagset(mapping, features))).items():
            found.setdefault(table, []).extend(keys | row for row in rows)
    return found


def _rows(cascade: Cascade) -> dict[str, list[Row]]:
    mistakes = {
        output.name: _mistakes(cascade, output, charged)
        for output, charged in zip(cascade.outputs, cascade.charged(), strict=True)
    }
    uncovered = cascade.uncovered.group_by("system", tag="uncovered", maintain_order=True)
    return {
        "scores": _scores(cascade),
        "errors": _errors(cascade),
        "features": _features(mistakes),
        "confusions": _confusions(cascade, mistakes),
        "uncovered": uncovered.agg(tokens=pl.len(), example=pl.col("form").first()).to_dicts(),
    }


def _scores(cascade: Cascade) -> list[Row]:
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
            {"system": output.name, **from_counts(right, given, tokens), "no_tag": float((output.counts == 0).mean())}
            | _ambiguity(output)
            | {"tokens": tokens, "tags": given, "right": right, "set_aside": set_aside, "signature": signed}
            | {"gold_tagset": cascade.words["tag"].n_unique()}
        )
    return rows


def _ambiguity(output: StageOutput) -> Row:
    several = output.counts[output.counts > 1]
    return {
        "ambiguous": len(several) / len(output.counts),
        "tags_per_ambiguous": ratio(int(several.sum()), len(several)),
        "tags_per_token": float(output.counts.mean()),
        "tagset": output.candidates["tag"].n_unique(),
    }


def _digest(rows: pl.DataFrame, names: list[str]) -> str:
    """Of the tags themselves: their numbers depend on which other stages are scored."""
    used = sorted(rows["tag"].unique(), key=lambda tag: names[tag].lower())
    ranked = rows.with_columns(pl.col("tag").replace(used, list(range(len(used)))))
    in_order = ranked.sort("word", "tag", "fits") if "word" in rows.columns else ranked
    return short(digest(in_order, [names[tag].lower() for tag in used]))


def _errors(cascade: Cascade) -> list[Row]:
    charged = [int(errors.sum()) for errors in cascade.charged()]
    outputs = cascade.outputs
    lost = [int((~outputs[0].right).sum()), *(int((old.right & ~new.right).sum()) for old, new in pairwise(outputs))]
    regained = [0, *(int((~old.right & new.right).sum()) for old, new in pairwise(outputs))]
    return [
        {"system": output.name, "errors": errors, "share": ratio(errors, sum(charged)), "lost": gone, "regained": back}
        for output, errors, gone, back in zip(outputs, charged, lost, regained, strict=True)
    ]


def _mistakes(cascade: Cascade, output: StageOutput, charged: NDArray[np.bool_]) -> pl.DataFrame:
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


def _features(mistakes: dict[str, pl.DataFrame]) -> list[Row]:
    rows: list[Row] = []
    for name, words in mistakes.items():
        counts = words.group_by("wrong").agg(tokens=pl.len(), errors=pl.col("charged").sum())
        counts = counts.with_columns(feature=pl.col("wrong").str.split(", ")).explode("feature").drop("wrong")
        for row in sorted(counts.group_by("feature").sum().rows(named=True), key=lambda row: _order(row["feature"])):
            of_charged = ratio(row["errors"], int(words["charged"].sum()))
            rows.append({"system": name} | row | {"share": of_charged, "tokens_share": row["tokens"] / words.height})
    return rows


def _order(feature: str) -> tuple[int, bool, str]:
    place = _STUDIED.index(feature) if feature in _STUDIED else len(_STUDIED)
    return place, feature in (NO_TAG, WORD_SPLIT), feature


def _confusions(cascade: Cascade, mistakes: dict[str, pl.DataFrame]) -> list[Row]:
    tags = cascade.tagset.tags
    rows: list[Row] = []
    for name, words in mistakes.items():
        groups = words.group_by("gold", "tag", "wrong").agg(pl.col("form", "line").first(), tokens=pl.len())
        for row in groups.sort("tokens", "line", descending=[True, False]).head(CONFUSIONS_LISTED).rows(named=True):
            given = None if (tag := row.pop("tag")) is None else str(tags[tag])
            rows.append({"system": name, "gold": str(tags[row.pop("gold")]), "nearest": given} | row)
    return rows
