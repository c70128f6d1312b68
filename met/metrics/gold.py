"""Gold analyses, from any format, ready for scoring."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from met._util.arrays import Ints
from met._util.digest import digest
from met.analyses import Analyses, Lexicon, has, stem_of
from met.diagnostics import diagnose
from met.errors import MetError
from met.io.columns import how_to_name
from met.io.morphology.analysis_files import read_entries, with_format
from met.io.morphology.conflations import GROUP_FORMATS
from met.io.morphology.gold_files import GoldFiles
from met.io.morphology.held import Held
from met.io.morphology.sigmorphon import read_segmentations, sigmorphon_entries
from met.io.source import Source
from met.languages import writing_of
from met.metrics.levels import LEVELS, as_labels, refuse_oversized
from met.text import clean

if TYPE_CHECKING:
    from met.metrics.labelling import Labelling

MOST_UNSPELT = 0.1  # of the words; with more, the analyses are not meant as segmentations
_WITHOUT_MORPHS = ("unimorph", "conllu", *GROUP_FORMATS)
_ENOUGH_TO_JUDGE = 20  # lines


class UnfitGold(MetError):
    """The metric cannot be computed on this gold. The message says why."""


@dataclass(frozen=True)
class GoldFile:
    name: str
    format: str
    entries: pl.DataFrame  # as `read_entries` gives them
    lines: pl.DataFrame | None = None  # of a SIGMORPHON file

    @classmethod
    def read(cls, given: GoldFiles | Source | Held, format: str | None = None) -> GoldFile:
        if isinstance(given, Held):
            entries = given.lines.select("line", "word").join(
                given.analyses().drop("word"), on="line", how="left", maintain_order="left_right"
            )
            return cls(given.name, "submission", entries.with_columns(word=clean(entries["word"])))
        source, format = given.read(format) if isinstance(given, GoldFiles) else with_format(given, format)
        if format != "sigmorphon":
            return cls(str(source), format, read_entries(source, format))
        lines = read_segmentations(source)
        return cls(str(source), format, sigmorphon_entries(lines), lines)

    @property
    def words(self) -> pl.Series:
        """Cleaned, with their case, in the order of the file."""
        return self.entries["word"].unique(maintain_order=True)

    def without(self, words: pl.Series) -> GoldFile:
        is_kept = ~pl.col("word").is_in(words.implode())
        return replace(
            self, entries=self.entries.filter(is_kept), lines=None if self.lines is None else self.lines.filter(is_kept)
        )


@dataclass(frozen=True)
class Gold:
    """The analysed words of a gold file, as labels at one level."""

    name: str
    format: str
    level: str
    analyses: Analyses  # with the labels as `morphemes`, and with `morphs` and a `lemma` for each
    main_lemmas: pl.Series  # by word: the most frequent, or the first where the format has no counts
    segmentations: pl.DataFrame  # `case`, `id`, `pieces`, `category`; a case is a SIGMORPHON line, or else a word
    names_lemmas: bool
    has_morphs: bool

    @property
    def lexicon(self) -> Lexicon:
        """The words, in the order of the file."""
        return self.analyses.lexicon

    @cached_property
    def labelling(self) -> Labelling:
        from met.metrics.labelling import Labelling  # and with it scipy, which reading gold does not need

        return Labelling.of(self.analyses)

    @cached_property
    def families(self) -> Ints:
        """By word, the number of its main lemma."""
        return np.asarray(self.main_lemmas.rank("dense") - 1, dtype=np.int64)

    @cached_property
    def digest(self) -> str:
        lines = self.segmentations if self.format == "sigmorphon" else None  # elsewhere they follow from the analyses
        return digest(self.analyses.frame.select("id", "word", "morphemes", "morphs", "lemma"), self.main_lemmas, lines)

    def require_lemmas(self) -> None:
        if not self.names_lemmas and (self.analyses["morphemes"].list.len() > 1).any():
            diagnose("gold-names-no-lemmas")

    def require_morphs(self) -> None:
        if not self.has_morphs:
            held = "groups of words" if self.format in GROUP_FORMATS else "lemmas and features"
            raise UnfitGold(f"it needs morphs, and the gold has only {held}")
        if self.level != "morphemes":
            raise UnfitGold(f"it needs morphs, which the level {self.level} leaves out. Use --level morphemes")


def labelled(file: GoldFile, level: str | None = None, language: str | None = None) -> Gold:
    """`level` is `lemma` by default where the format names lemmas, except for UniMorph's segmentations."""
    entries = _analysed(file)
    words = entries["word"].unique(maintain_order=True)
    lexicon = Lexicon.of(words, language or writing_of(words, pl.repeat(1, len(words), eager=True)).language)
    if file.format in ("submission", "sigmorphon"):
        _refuse_swapped(entries, len(lexicon), file.name)
    entries = entries.join(lexicon.numbered(), on="word", maintain_order="left").sort("id", maintain_order=True)
    names_lemmas = has(entries, "lemma")
    has_morphs = file.format not in _WITHOUT_MORPHS or "structure" in entries.columns
    level = level or ("morphemes" if not names_lemmas or (file.format == "unimorph" and has_morphs) else "lemma")
    if level == "morphemes" and not has_morphs:
        raise MetError(f"{file.name} has lemmas and features, but no morphemes. Use --level lemma or --level features")
    entries = entries.with_columns(morphs=pl.coalesce("morphs", "morphemes") if has(entries, "morphs") else "morphemes")
    main_lemmas = _main_lemmas(entries.with_columns(lemma=stem_of(entries).fill_null(entries["word"])))
    if entries.height > len(lexicon) and level == "morphemes":  # a line that is repeated counts once
        written = pl.concat_list("morphemes", "morphs").list.join("\t")
        entries = entries.filter(pl.col("line") == pl.col("line").min().over("id", written))
    rows = as_labels(Analyses(lexicon, entries), level).frame
    if LEVELS[level].stem is None and (rows["morphemes"].list.first() == rows["word"]).all():
        raise MetError(f"{file.name} has no tags to compare at the level {level}")
    analyses = Analyses(lexicon, rows.with_columns(lemma=stem_of(rows).fill_null(rows["word"])))
    refuse_oversized(analyses, file.name)
    if file.lines is None:
        cases = rows.select("id", case="id", pieces="morphs", category=pl.lit(None, pl.String))
    else:
        cases = file.lines.drop_nulls("pieces").join(lexicon.numbered(), on="word", maintain_order="left")
        cases = cases.with_row_index("case").select("id", "case", "pieces", "category")
    return Gold(file.name, file.format, level, analyses, main_lemmas, cases, names_lemmas, has_morphs)


def _analysed(file: GoldFile) -> pl.DataFrame:
    entries = file.entries
    analysed = entries.filter(pl.col("morphemes").list.len() > 0, pl.col("word") != "")
    if analysed.is_empty():
        raise MetError(f"{file.name} analyses no word")
    if analysed.height == entries.height:
        return entries
    bare = entries.join(analysed, on="word", how="anti", maintain_order="left")["word"].unique(maintain_order=True)
    if len(bare):
        diagnose("gold-without-analysis", file=file.name, count=len(bare), examples=bare)
    return analysed


def _refuse_swapped(entries: pl.DataFrame, words: int, file: str) -> None:
    """Words hold no marks of morphs. And it is lemmas that repeat down a file, each time with a new word."""
    marked = entries["word"].str.contains(r" (?:@@|\+\S)").sum() > max(entries.height, _ENOUGH_TO_JUDGE) / 4
    lines, morphemes = entries["line"].n_unique(), entries["morphemes"]
    repeats = lines >= max(_ENOUGH_TO_JUDGE, 1.25 * words) and (morphemes.list.len() == 1).sum() > 0.9 * entries.height
    if marked or (repeats and morphemes.explode().n_unique() > 0.9 * lines):
        remedy = "" if marked else f"; or if the lemma is first, {how_to_name('gold', 'lemma', [1])}"
        raise MetError(
            f"{file}: the columns seem swapped. Put the word first, or add the header analysis<TAB>word{remedy}"
        )


def _main_lemmas(entries: pl.DataFrame) -> pl.Series:
    if "count" in entries.columns:
        totals = entries.group_by("id", "lemma").agg(pl.col("count").cast(pl.Int64).sum())
        entries = totals.sort("id", -pl.col("count"), "lemma")
    return entries.unique("id", keep="first", maintain_order=True)["lemma"]
