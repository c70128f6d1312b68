"""The SIGMORPHON 2022 segmentation task's files: `word<TAB>un @@happy @@ness`, perhaps with a category."""

import polars as pl

from met import limits
from met.errors import MetError
from met.io.morphology import submission
from met.io.source import Source, refuse
from met.io.table import missing_separator
from met.text import clean

HEADINGS = {**submission.HEADINGS, "category": ("categories", "class", "type")}


def read_segmentations(source: Source) -> pl.DataFrame:
    """One row per line: `line`, `word`, `category` (or null), and `pieces` as the task's scorer cuts them.

    A piece may be empty, as after a final `@@`. A line without a segmentation has null `pieces`.
    """
    sheet = submission.analysis_sheet(source, HEADINGS)
    rows = sheet.rows
    if rows.is_empty():
        raise MetError(f"{source} holds no segmentations. Each line should be word<TAB>morph @@morph")
    missing_separator(sheet, source, "analysis", "a word and its segmentation")
    if sheet.layout.separator == " ":
        whole = pl.concat_str("analysis", "category", "rest", separator=" ", ignore_nulls=True)
        rows = rows.with_columns(
            analysis=whole.str.replace(r" [01]{3}$", ""), category=whole.str.extract(r" ([01]{3})$"), rest=None
        )
    refuse(rows.filter(pl.col("rest").is_not_null()), source, "expected at most a word, its morphs and a category")
    refuse(rows.filter(pl.col("word") == ""), source, "the word is missing")
    too_long = rows.filter(pl.col("word").str.len_chars() > limits.WORD_CHARACTERS)
    refuse(too_long, source, f"the word is over the limit of {limits.WORD_CHARACTERS:,} characters")
    analysis = pl.col("analysis")
    pieces = analysis.str.replace_all(r" @@|[ |]", " ").str.split(" ")
    return rows.with_columns(word=clean(rows["word"]), analysis=clean(rows["analysis"])).select(
        "line", "word", pl.col("category").replace("", None), pieces=pl.when(analysis != "").then(pieces)
    )


def segmentation_analyses(segmentations: pl.DataFrame) -> pl.DataFrame:
    """The lines that have a morph, with `morphemes` for `pieces`. Other columns are kept."""
    morphemes = pl.col("pieces").list.filter(pl.element() != "")
    return segmentations.with_columns(morphemes=morphemes).filter(pl.col("morphemes").list.len() > 0).drop("pieces")


def read_sigmorphon(source: Source) -> pl.DataFrame:
    """One analysis per line, with its `line` and `category`."""
    return segmentation_analyses(read_segmentations(source)).select("word", "morphemes", "line", "category")


def sigmorphon_entries(lines: pl.DataFrame) -> pl.DataFrame:
    """`line`, `word` and `morphemes` for each of the segmentations, with null for a line that has no morph."""
    analysed = segmentation_analyses(lines).select("line", "morphemes")
    return lines.select("line", "word").join(analysed, on="line", how="left", maintain_order="left")
