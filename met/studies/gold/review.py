"""Reviewing analysers' proposals in two stages (Faaß, Heid and Schmid 2010).

The first stage asks about unrecognised words and each word's simplest analyses, the second about all analyses.
"""

from collections.abc import Sequence

import polars as pl

from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.morphology.gold_list import (
    CELLS,
    FALSE,
    MISS,
    NON_WORD,
    POSSIBLE,
    UNDECIDED,
    VERDICTS,
    as_cells,
    from_cells,
)
from met.io.morphology.tagged import morphs_of
from met.io.sheets import SheetKind, read_sheet
from met.io.source import Source, refuse
from met.metrics.full_form import NO_POS, keyed, mapped
from met.metrics.metric import ratio
from met.metrics.tag_mapping import TagMapping
from met.results import Row
from met.studies.outputs import SystemOutput

REVIEW = SheetKind("review", CELLS, ("verdict", "comment"), ("steps", "proposals", "systems"), {"verdict": VERDICTS})
_ADDED = "(reviewer)"  # in place of the systems, once an added row has been carried to another sheet
TALLIES = ("possible", "false", "undecided", "unjudged", "added", "miss", "non_word")
_PROPOSED = pl.col("proposals").cast(pl.Float64, strict=False).max().fill_null(0)  # of one word's rows


def proposals(
    words: pl.Series, outputs: Sequence[SystemOutput], mapping: TagMapping | None, stage: int
) -> pl.DataFrame:
    """The rows of a sheet: unrecognised words first, then word by word, from its simplest analysis up."""
    proposed = pl.concat(
        mapped(output.analyses, mapping).select(*CELLS[:-1], "structure", systems=pl.lit(output.name))
        for output in outputs
    )
    same = keyed(proposed, "full").group_by("word", "key", maintain_order=True)
    proposed = same.agg(pl.exclude("systems").first(), pl.col("systems").unique(maintain_order=True).str.join(", "))
    structure = pl.col("structure")
    conversions = structure.str.count_matches("><SUFF>", literal=True)
    steps = morphs_of(structure.str.replace_all("<~>", "")).list.len().clip(1) - 1 + conversions
    rows = words.to_frame("word").with_row_index("place").join(proposed, on="word", how="left")
    rows = rows.with_columns(steps=steps, proposals=pl.col("key").count().over("word"))
    if stage == 1:
        rows = rows.filter(pl.col("steps").eq_missing(pl.col("steps").min().over("word")))
    return as_cells(rows.sort(structure.is_not_null(), "place", "steps", "key"))


def with_verdicts(rows: pl.DataFrame, earlier: Source) -> pl.DataFrame:
    """The rows with all that an earlier sheet's reviewer wrote. Nothing more is asked about a non-word."""
    done = read_sheet(earlier, REVIEW).with_columns(systems=pl.when("added").then(pl.lit(_ADDED)).otherwise("systems"))
    _refuse_contradictions(done, earlier)
    done = done.sort(pl.col("verdict").is_null(), maintain_order=True).unique(CELLS, keep="first", maintain_order=True)
    order = rows.select("word").unique(maintain_order=True).with_row_index("place")
    rows = rows.filter(~pl.col("word").is_in(done.filter(verdict=NON_WORD)["word"].implode()))
    settled = done.filter(pl.col("lemma").is_not_null() | pl.col("morphemes").is_not_null())["word"]
    rows = rows.filter(pl.col("structure").is_not_null() | ~pl.col("word").is_in(settled.implode()))
    rows = rows.select(pl.col(name).cast(pl.String) for name in REVIEW.columns if name in rows.columns)
    updated = rows.join(
        done.select(*CELLS, *REVIEW.editable), on=CELLS, how="left", nulls_equal=True, maintain_order="left"
    )
    together = pl.concat(
        [updated, done.join(rows, on=CELLS, how="anti", nulls_equal=True, maintain_order="left")], how="diagonal"
    )
    return together.join(order, on="word", how="left", maintain_order="left").sort(
        "place", nulls_last=True, maintain_order=True
    )


def read_review(sheet: Source) -> pl.DataFrame:
    """The sheet's analyses with their verdicts. A row that the reviewer added is possible unless marked otherwise."""
    rows = read_sheet(sheet, REVIEW)
    _refuse_contradictions(rows, sheet)
    rows = from_cells(rows, sheet)
    verdict, bare = pl.col("verdict"), pl.col("structure").is_null()
    added = ~bare & (pl.col("added") | pl.col("systems").eq_missing(_ADDED))
    rows = rows.with_columns(added=added)
    uncounted = rows.filter(~bare & ~pl.col("added") & pl.col("proposals").is_null())
    refuse(uncounted, sheet, "the proposals cell is empty, so it cannot be told whether the word is fully judged")
    problem = f"the word has no analysis to judge: mark it {NON_WORD}, {MISS} or {UNDECIDED}, or fill its analysis in"
    refuse(rows.filter(bare & verdict.is_in([POSSIBLE, FALSE])), sheet, problem)
    problem = f"{MISS} is for a word without analyses. Mark this one {FALSE}, and add a row for the right one"
    refuse(rows.filter(~bare & ~pl.col("added") & (verdict == MISS)), sheet, problem)
    rows = rows.with_columns(
        verdict=pl.when(pl.col("added") & (verdict.fill_null(MISS) == MISS)).then(pl.lit(POSSIBLE)).otherwise(verdict)
    )
    denied = (verdict == NON_WORD) & (verdict == POSSIBLE).any().over("word")
    refuse(rows.filter(denied), sheet, f"the word is a {NON_WORD} here, but has a possible analysis on another line")
    in_order = rows.sort(verdict.is_null(), "added", maintain_order=True)
    return in_order.unique([*CELLS[:3], pl.col("features").list.join(" "), "structure"], keep="first").sort("line")


def reviewed_gold(rows: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The gold of the words whose every proposal has a verdict, and the number of the other words."""
    verdict, bare = pl.col("verdict"), pl.col("structure").is_null()
    is_non_word = (verdict == NON_WORD).any().over("word")
    non_words = rows.filter(is_non_word).select("word", "line").unique("word", keep="first", maintain_order=True)
    words = rows.filter(~is_non_word)
    words = words.filter(~bare | ~(verdict == POSSIBLE).any().over("word"))  # a miss that has since been filled in
    complete = verdict.is_not_null().all() & ((~bare & ~pl.col("added")).sum() >= _PROPOSED)
    gold = pl.concat(
        [words.filter(complete.over("word")), non_words.with_columns(verdict=pl.lit(NON_WORD))], how="diagonal"
    )
    return gold.sort("line"), rows["word"].n_unique() - gold["word"].n_unique()


def tally(rows: pl.DataFrame) -> list[Row]:
    """Precision and recall are those of the proposals: possible ones against false ones, and against misses.

    A word whose every proposal is false is missed too. A missed word has no part of speech until its analysis is
    filled in, and could lower the recall of any.
    """
    verdict, bare = pl.col("verdict"), pl.col("structure").is_null()
    rows = rows.filter(~(bare & (verdict.fill_null(MISS) == MISS) & pl.col("added").any().over("word")))
    outcome = (
        pl.when(~bare & (verdict == NON_WORD).any().over("word")).then(pl.lit(FALSE))
        .when(pl.col("added") & (verdict == POSSIBLE)).then(pl.lit("added"))
        .otherwise(verdict.fill_null("unjudged").str.replace("-", "_"))
    )  # fmt: skip
    all_false = (verdict == FALSE).fill_null(False).all() & ((~pl.col("added")).sum() >= _PROPOSED)
    missed = rows.filter(all_false.over("word")).unique("word").with_columns(pos=pl.lit(NO_POS), outcome=pl.lit(MISS))
    outcomes = pl.concat([rows.select(pl.col("pos").fill_null(NO_POS), outcome=outcome), missed["pos", "outcome"]])
    sums = [(pl.col("outcome") == name).sum().alias(name) for name in TALLIES]
    by_pos = outcomes.group_by("pos").agg(sums).sort("pos").to_dicts()
    total = outcomes.select(pl.lit("all").alias("pos"), *sums).row(0, named=True)
    tallies = [*by_pos, total]
    for row in tallies:
        row["precision"] = ratio(row["possible"], row["possible"] + row["false"])
        row["recall"] = ratio(row["possible"], row["possible"] + row["added"] + row["miss"])
    if unjudged := rows.filter(bare, verdict.is_null()).height:
        diagnose("unjudged-unrecognised", count=unjudged)
        return [row | {"recall": None} for row in tallies]
    if total["miss"] and len(by_pos) > 1:
        diagnose("missed-without-pos", count=total["miss"])
        return [*(row | {"recall": None} for row in by_pos), total]
    return tallies


def _refuse_contradictions(rows: pl.DataFrame, sheet: Source) -> None:
    twice = rows.drop_nulls("verdict").filter(pl.col("verdict").n_unique().over(CELLS) > 1)
    if twice.height:
        problem = f"an analysis of {quote(twice['word'][0])} has another verdict on a later line. Keep one"
        raise MetError.at(sheet, twice["line"][0], problem)
