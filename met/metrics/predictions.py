"""A system's analyses of the gold words."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from met._util.arrays import Ints
from met._util.digest import digest
from met._util.progress import note
from met.analysers.builtin.cuts import none, trunc
from met.analysers.external.files import FileAnalyser, match_words
from met.analysers.systems import BASELINE, System
from met.analyses import Analyses, Lexicon, analysed_among, coverage, one_each, or_unchanged, stems
from met.io.morphology.analysis_files import detect_format, loaded
from met.io.morphology.sigmorphon import read_segmentations, segmentation_analyses
from met.io.morphology.submission import read_submission
from met.io.source import Source
from met.metrics.gold import Gold
from met.metrics.labelling import Labelling
from met.metrics.levels import at_level, refuse_oversized
from met.text import fold

FLOORS = (
    System("one label", lambda lexicon: one_each(lexicon, pl.repeat("*", len(lexicon), eager=True))),
    System("trunc:4", trunc("4")),
)
NO_STEMMING = System(BASELINE, none())  # a floor of lemma accuracy, where many words are their own lemma


@dataclass(frozen=True)
class Prediction:
    name: str
    lexicon: Lexicon
    analyses: Analyses  # at the gold's level; a word that the system left out is its own only morpheme
    stems: pl.Series | None  # None if the system gives no one stem
    coverage: float | None
    is_floor: bool = False
    submission: Source | None = None
    pieces: pl.Series | None = None  # what a SIGMORPHON file has for each case of the gold, or null

    @cached_property
    def labelling(self) -> Labelling:
        return Labelling.of(self.analyses)

    @property
    def segmentations(self) -> Analyses:
        """The analyses, with morphs for morphemes where a file gives both."""
        if "morphs" not in self.analyses.columns:
            return self.analyses
        return self.analyses.with_columns(morphemes=pl.coalesce("morphs", "morphemes"))

    @cached_property
    def digest(self) -> str:
        return digest(self.analyses.select("id", "morphemes", pl.col("^morphs$")), self.stems, self.pieces)

    @cached_property
    def file_order(self) -> Ints:
        """The words in the order of the submission, if the system is one, and then those that it lacks."""
        line = np.full(len(self.lexicon), np.inf)
        if self.submission is not None:
            listed = match_words(read_submission(self.submission).select("line", "word"), self.lexicon)
            np.minimum.at(line, listed["id"].to_numpy(), listed["line"].to_numpy())
        return np.argsort(line, kind="stable")


def predict(gold: Gold, system: System, words: Lexicon | None = None, is_floor: bool = False) -> Prediction:
    """Run a system on the gold words. One that learns is given `words` as well."""
    analyser, lexicon, submission, pieces = system.analyse, gold.lexicon, None, None
    if isinstance(analyser, FileAnalyser):
        source = loaded(analyser.source)
        format = analyser.format or detect_format(source)
        analyser = replace(analyser, source=source, format=format)
        submission = source if format == "submission" else None
        if format == "sigmorphon" and analyser.use is None:
            analyses, pieces = _from_segmentations(gold, analyser)
        else:
            analyses = analyser(lexicon)
    else:
        analyses = analysed_among(analyser, lexicon, words)
    complete = at_level(or_unchanged(analyses, lexicon), gold.level)
    refuse_oversized(complete, system.name)
    covered = coverage(analyses, lexicon)
    return Prediction(system.name, lexicon, complete, stems(analyses, lexicon), covered, is_floor, submission, pieces)


def _from_segmentations(gold: Gold, analyser: FileAnalyser) -> tuple[Analyses, pl.Series]:
    """The task pairs lines by position, as the first column of some real predictions is respelt."""
    lines, ids = read_segmentations(analyser.source), gold.segmentations["id"]
    words = gold.lexicon.words.gather(ids)
    if gold.format != "sigmorphon" or not _line_up(lines["word"], words, gold.lexicon.language):
        analyses = analyser(gold.lexicon)
        matched = match_words(lines, gold.lexicon).unique("id", keep="first", maintain_order=True)
        return analyses, ids.to_frame().join(matched, on="id", how="left", maintain_order="left")["pieces"]
    if respelt := (lines["word"] != words).sum():
        note(f"{analyser.source} is paired with the gold by position: {respelt:,} of its words are spelt differently")
    analyses = segmentation_analyses(lines.select("pieces").with_columns(id=ids, word=words))
    distinct = analyses.filter(pl.struct("id", pl.col("morphemes").list.join("\t")).is_first_distinct())
    return distinct.sort("id", maintain_order=True), lines["pieces"]


def _line_up(predicted: pl.Series, gold: pl.Series, language: str | None) -> bool:
    """Whether most lines hold the gold's word, and no word stands on another's line."""
    if len(predicted) != len(gold):
        return False
    if not predicted.equals(gold) and predicted.sort().equals(gold.sort()):
        return False
    predicted, gold = fold(predicted, language), fold(gold, language)
    differs = predicted != gold
    displaced = predicted.filter(differs).is_in(gold.filter(differs).implode()).any()
    return 2 * differs.sum() <= len(gold) and not displaced
