"""Each stage's precision, recall, F and ambiguity, and its share of the cascade's errors."""

from itertools import pairwise

import polars as pl

from met.digest import digest, short, signature
from met.linguistic.counts import SCORE_COLUMNS, scores, share
from met.linguistic.tagging.cascade import Cascade, Output
from met.tables import Chart, Column, Row, Table

STAGE = Column("system", "stage")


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
