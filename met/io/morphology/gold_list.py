"""met's gold list, version 1: a line `# met-gold-1`, a header, and a row per analysis with its verdict.

A row with only a word stands for the word as a whole: a non-word, a word whose analysis is missing, or undecided.
"""

from pathlib import Path

import polars as pl

from met.io.columns import named_columns
from met.io.morphology.tagged import FEATURE, morphs_of, morphs_then_tags, refuse_oversize, word_tags
from met.io.sheets import chosen, refuse_newer, table_cells, table_text
from met.io.source import Source, refuse
from met.io.table import parse_table

VERSION = 1
POSSIBLE, FALSE, UNDECIDED, NON_WORD, MISS = "possible", "false", "undecided", "non-word", "miss"
VERDICTS = {
    POSSIBLE: ("p", "yes", "y", "ok", "true", "right", "correct"),
    FALSE: ("f", "wrong"),
    UNDECIDED: ("u", "?"),
    NON_WORD: (),  # not `n`, which may mean no
    MISS: ("m", "missing"),
}
CELLS = ("word", "lemma", "pos", "features", "morphemes")
HEADINGS = {
    "word": ("form",), "lemma": (), "pos": ("upos", "part of speech"), "features": ("feats",), "morphemes": (),
    "verdict": (),
}  # fmt: skip


def read_gold_list(source: Source) -> pl.DataFrame:
    """Analyses with `line`, `structure` and `verdict`. A row for a whole word has null `morphemes`."""
    data = source.data()
    refuse_newer(data, source, "gold", VERSION)
    sheet = parse_table(data, source, HEADINGS, named_columns(source, HEADINGS))
    columns = sheet.columns(source, source.part)
    columns.settle("lemma", [heading for heading in columns.unread if "lemma" in heading.lower()])
    rows = chosen(table_cells(sheet, source, list(HEADINGS)), source, "verdict", VERDICTS)
    rows = from_cells(rows, source).with_columns(pl.col("verdict").fill_null(POSSIBLE))
    verdict, bare = pl.col("verdict"), pl.col("structure").is_null()
    problem = f"the word has no analysis: give its lemma, or the verdict {NON_WORD} or {MISS}"
    refuse(rows.filter(bare & verdict.is_in([POSSIBLE, FALSE])), source, problem)
    refuse(rows.filter(~bare & verdict.is_in([NON_WORD, MISS])), source, f"a {NON_WORD} or {MISS} takes no analysis")
    denied = (verdict == NON_WORD) & (verdict == POSSIBLE).any().over("word")
    refuse(rows.filter(denied), source, f"the word is a {NON_WORD} here, but has a possible analysis on another line")
    return rows


def gold_list_text(analyses: pl.DataFrame, path: Path) -> str:
    rows = as_cells(analyses).select(*CELLS, "verdict")
    return table_text(rows, path, plain=["verdict"], title=f"# met-gold-{VERSION}\n")


def as_cells(analyses: pl.DataFrame) -> pl.DataFrame:
    """The rows with the text columns of CELLS. `morphemes` is empty where it would repeat the lemma."""
    return analyses.with_columns(
        features=pl.col("features").list.join(" ").replace("", None),
        morphemes=pl.when(pl.col("structure").ne_missing(pl.col("lemma"))).then("structure"),
    )


def from_cells(rows: pl.DataFrame, file: object) -> pl.DataFrame:
    """Undo `as_cells`."""
    refuse(rows.filter(pl.col("word").is_null()), file, "the word is missing")
    refuse_oversize(rows, file)
    structure = pl.col("structure")
    rows = rows.with_columns(structure=pl.coalesce("morphemes", "lemma"))
    tagged = pl.col("pos").is_not_null() | pl.col("features").is_not_null()
    refuse(rows.filter(structure.is_null() & tagged), file, "the analysis has tags, but no lemma and no morphemes")
    rows = rows.with_columns(
        lemma=pl.coalesce("lemma", morphs_of(structure).list.join("")),
        features=pl.when(structure.is_not_null()).then(pl.col("features").fill_null("").str.extract_all(FEATURE)),
    )
    refuse(rows.filter(morphs_of(structure).list.len() == 0), file, "the lemma or the morphemes hold only tags")
    return rows.with_columns(morphemes=morphs_then_tags(morphs_of(structure), word_tags()))
