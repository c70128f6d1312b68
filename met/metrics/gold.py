"""Gold analyses, from any format, ready for scoring."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from met._util.arrays import Ints
from met._util.digest import digest
from met._util.progress import note
from met.analyses import Analyses, Lexicon, stem_of
from met.errors import MetError, examples, one_of
from met.io.morphology.analysis_files import detect_format, format_name, loaded, read_entries
from met.io.morphology.sigmorphon import read_segmentations, segmentation_analyses
from met.io.source import Source
from met.languages import language_code, writing_of
from met.metrics.labelling import Labelling
from met.metrics.levels import LEVELS, at_level, refuse_oversized
from met.metrics.metric import UnfitGold
from met.text import strings

MOST_UNSPELT = 0.1  # of the words; with more, the analyses are not meant as segmentations
_WITHOUT_MORPHS = ("unimorph", "conllu")
_ENOUGH_TO_JUDGE = 20  # lines


@dataclass(frozen=True)
class Gold:
    source: Source
    format: str
    level: str
    lexicon: Lexicon  # the words, in the order of the file
    analyses: Analyses  # `id`, `word`, `morphemes` (the labels), `morphs` (as written in the word) and `lemma`
    main_lemmas: pl.Series  # by word: the most frequent, or the first where the format has no counts
    segmentations: pl.DataFrame  # `case`, `id`, `pieces`, `category`; a case is a SIGMORPHON line, or else a word
    names_lemmas: bool
    has_morphs: bool
    left_out: pl.Series = field(default_factory=lambda: strings([]))  # the file's words that `without` took away

    @cached_property
    def labelling(self) -> Labelling:
        return Labelling.of(self.analyses)

    @cached_property
    def families(self) -> Ints:
        """By word, the number of its main lemma."""
        return np.asarray(self.main_lemmas.rank("dense") - 1, dtype=np.int64)

    @cached_property
    def digest(self) -> str:
        lines = self.segmentations if self.format == "sigmorphon" else None  # elsewhere they follow from the analyses
        return digest(self.analyses, self.main_lemmas, lines)

    @property
    def lemma_notes(self) -> list[str]:
        if self.names_lemmas or (self.analyses["morphemes"].list.len() == 1).all():
            return []
        return ["The gold names no lemmas, so a word's first morpheme that is no tag stands for its lemma."]

    def require_morphs(self) -> None:
        if not self.has_morphs:
            raise UnfitGold("it needs morphs, and the gold has only lemmas and features")
        if self.level != "morphemes":
            raise UnfitGold(f"it needs morphs, which the level {self.level} leaves out. Use --level morphemes")

    def without(self, words: pl.Series) -> "Gold":
        """The gold as if its file lacked these words. At least one must remain."""
        is_kept = ~self.lexicon.words.is_in(words.implode())
        new_ids = (is_kept.cum_sum() - 1).rename("id")

        def kept(rows: pl.DataFrame) -> pl.DataFrame:
            rows = rows.filter(is_kept.gather(rows["id"]))
            return rows.with_columns(new_ids.gather(rows["id"]))

        return replace(
            self,
            lexicon=Lexicon.of(self.lexicon.words.filter(is_kept), self.lexicon.language),
            analyses=kept(self.analyses),
            main_lemmas=self.main_lemmas.filter(is_kept),
            segmentations=kept(self.segmentations),
            left_out=self.lexicon.words.filter(~is_kept),
        )


def load_gold(
    source: Source, *, level: str | None = None, language: str | None = None, format: str | None = None
) -> Gold:
    """Read gold. `level` is `lemma` by default where the format names lemmas, but for UniMorph's segmentations."""
    source = loaded(source)
    format = format_name(format) if format else detect_format(source)
    lines = read_segmentations(source) if format == "sigmorphon" else None
    entries = _analysed(source, read_entries(source, format) if lines is None else _line_entries(lines))
    lexicon = _lexicon(entries["word"].unique(maintain_order=True), language)
    if format in ("submission", "sigmorphon"):
        _refuse_swapped(entries, len(lexicon), source)
    entries = entries.join(lexicon.numbered(), on="word", maintain_order="left").sort("id", maintain_order=True)
    names_lemmas = "lemma" in entries.columns
    has_morphs = format not in _WITHOUT_MORPHS or "structure" in entries.columns
    by_morphemes = not names_lemmas or (format == "unimorph" and has_morphs)
    level = _level(level or ("morphemes" if by_morphemes else "lemma"), has_morphs, source)

    if "morphs" not in entries.columns:
        entries = entries.with_columns(morphs="morphemes")
    lemmas = stem_of(entries).fill_null(entries["word"])
    main_lemmas = _main_lemmas(entries.with_columns(lemma=lemmas))
    if entries.height > len(lexicon) and level == "morphemes":  # a line that is repeated counts once
        written = pl.concat_list("morphemes", "morphs").list.join("\t")
        entries = entries.filter(pl.col("line") == pl.col("line").min().over("id", written))
    analyses = at_level(entries, level)
    analyses = analyses.select("id", "word", "morphemes", "morphs", lemma=stem_of(analyses).fill_null(analyses["word"]))
    refuse_oversized(analyses, source)
    if lines is None:
        cases = analyses.select("id", case="id", pieces="morphs", category=pl.lit(None, pl.String))
    else:
        cases = lines.drop_nulls("pieces").join(lexicon.numbered(), on="word", maintain_order="left")
        cases = cases.with_row_index("case").select("id", "case", "pieces", "category")
    return Gold(source, format, level, lexicon, analyses, main_lemmas, cases, names_lemmas, has_morphs)


def gold_words(source: Source, format: str | None = None) -> pl.Series:
    """The distinct words of a gold file, cleaned, with their case, in the order of the file."""
    return read_entries(source, format)["word"].unique(maintain_order=True)


def training_overlap(gold: Gold, training: Source) -> str:
    """A sentence on the test words that the training gold also holds."""
    words = gold.lexicon.words
    both = words.filter(words.is_in(gold_words(training).implode()))
    if both.is_empty():
        return f"No test word is in the training gold {training}."
    return f"{len(both):,} of the {len(words):,} test words are also in the training gold {training}: {examples(both)}."


def _line_entries(lines: pl.DataFrame) -> pl.DataFrame:
    return lines.select("line", "word").join(
        segmentation_analyses(lines).drop("word"), on="line", how="left", maintain_order="left"
    )


def _analysed(source: Source, entries: pl.DataFrame) -> pl.DataFrame:
    analysed = entries.filter(pl.col("morphemes").list.len() > 0, pl.col("word") != "")
    if analysed.is_empty():
        raise MetError(f"{source} analyses no word")
    if analysed.height == entries.height:
        return entries
    bare = entries.join(analysed, on="word", how="anti", maintain_order="left")["word"].unique(maintain_order=True)
    if len(bare):
        note(f"{source}: {len(bare):,} words have no analysis, and are left out: {examples(bare)}")
    return analysed


def _refuse_swapped(entries: pl.DataFrame, words: int, source: Source) -> None:
    """Words hold no marks of morphs. And it is lemmas that repeat down a file, each time with a new word."""
    marked = entries["word"].str.contains(r" (?:@@|\+\S)").sum() > max(entries.height, _ENOUGH_TO_JUDGE) / 4
    lines, morphemes = entries["line"].n_unique(), entries["morphemes"]
    repeats = lines >= max(_ENOUGH_TO_JUDGE, 1.25 * words) and (morphemes.list.len() == 1).sum() > 0.9 * entries.height
    if marked or (repeats and morphemes.explode().n_unique() > 0.9 * lines):
        raise MetError(f"{source}: the columns seem swapped. Put the word first, or add the header analysis<TAB>word")


def _lexicon(words: pl.Series, language: str | None) -> Lexicon:
    once_each = pl.repeat(1, len(words), eager=True)
    return Lexicon.of(words, language_code(language) if language else writing_of(words, once_each).language)


def _level(given: str, has_morphs: bool, source: Source) -> str:
    level = one_of("level", str(given), LEVELS)
    if level == "morphemes" and not has_morphs:
        raise MetError(f"{source} has lemmas and features, but no morphemes. Use --level lemma or --level features")
    return level


def _main_lemmas(entries: pl.DataFrame) -> pl.Series:
    if "count" in entries.columns:
        totals = entries.group_by("id", "lemma").agg(pl.col("count").cast(pl.Int64).sum())
        entries = totals.sort("id", -pl.col("count"), "lemma")
    return entries.unique("id", keep="first", maintain_order=True)["lemma"]
