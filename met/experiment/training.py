"""The training gold as participants get it: in the format that they must submit."""

from pathlib import Path

import polars as pl

from met.analyses import Analyses, Lexicon
from met.diagnostics import collecting, diagnose
from met.errors import MetError
from met.experiment.datasets import Data
from met.io.morphology.analysis_files import distinct_analyses, read_entries
from met.io.morphology.submission import is_unwritable, submission_lines, submission_text
from met.io.source import Source
from met.metrics.levels import as_labels
from met.text import fold


def training_text(data: Data, name: str) -> str | None:
    """The analyses at the level that is scored, without any test word. `name` is that of the file for them."""
    analyses, language = _analyses(data), data.gold().lexicons[0].language
    is_tested = fold(analyses["word"], language).is_in(fold(data.gold_file().words, language).implode())
    if len(tested := analyses["word"].filter(is_tested).unique()):
        diagnose("test-words-withheld", file=name, count=len(tested))
    analyses = analyses.filter(~is_tested)
    writable = analyses.join(analyses.filter(is_unwritable()), on="word", how="anti", maintain_order="left")
    try:
        with collecting():
            read = read_entries(Source(Path(name), content=_text(writable).encode()))
    except MetError as error:
        diagnose("training-not-handed-out", reason=str(error))
        return None
    wanted, found = submission_lines(analyses), submission_lines(read.drop_nulls("morphemes"))
    if len(lost := wanted.join(found, on=["word", "analysis"], how="anti", maintain_order="left")["word"]):
        diagnose("unwritable-training-words", file=name, count=len(lost), examples=lost)
    return _text(writable.filter(~pl.col("word").is_in(lost.implode())))


def _analyses(data: Data) -> pl.DataFrame:
    rows = distinct_analyses(data.training_file().entries).filter(pl.col("morphemes").list.len() > 0)
    lexicon = Lexicon.of(rows["word"].unique(maintain_order=True))
    analyses = Analyses(lexicon, rows.join(lexicon.numbered(), on="word").sort("id", "line"))
    levels = [each.level for each in data.gold().labels]
    return (as_labels(analyses, levels[0]) if len(levels) == 1 else analyses).frame


def _text(analyses: pl.DataFrame) -> str:
    """Where morphemes are labels of morphs, as `morph:label`."""
    labels = [
        [f"{morph}:{label}" for morph, label in zip(morphs, morphemes, strict=True)]
        if morphs and morphs != morphemes and len(morphs) == len(morphemes)
        else morphemes
        for morphs, morphemes in analyses.select("morphs", "morphemes").iter_rows()
    ]
    return submission_text(analyses.with_columns(morphemes=pl.Series(labels, dtype=pl.List(pl.String))))
