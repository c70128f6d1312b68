"""A file of analyses, in any format that met reads, as an analyser."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from met.analysers.matching import match_submission, match_words, refuse_foreign
from met.analyses import Analyses, Lexicon, is_tag
from met.errors import MetError, examples, one_of
from met.formats.analysis_files import detect_format, distinct_analyses, format_name, loaded, read_entries
from met.formats.sigmorphon import sigmorphon_entries
from met.formats.source import Source
from met.formats.submission import parse_analyses, read_submission
from met.notes import note

USES = ("lemma", "morphemes")
ONE_LINE_A_WORD: dict[str, Callable[[Source], pl.DataFrame]] = {
    "submission": read_submission,
    "literal": partial(read_submission, literal=True),
    "sigmorphon": sigmorphon_entries,
}
_KEPT = ("id", "word", "morphemes", "lemma", "pos", "features", "structure", "analysis")


@dataclass(frozen=True)
class FileAnalyser:
    source: Source
    format: str | None
    use: str | None

    def __call__(self, lexicon: Lexicon) -> Analyses:
        source = loaded(self.source)
        format = self.format or detect_format(source)
        if format == "submission" and lexicon.as_written:
            format = "literal"
        if format in ONE_LINE_A_WORD:
            if self.use == "lemma":
                raise MetError(f"{source} is in the format {format}, which names no lemmas. Leave out use=lemma")
            entries = match_submission(ONE_LINE_A_WORD[format](source), lexicon, source)
            return parse_analyses(entries, source).select("id", "word", "morphemes", pl.col("^morphs$"))
        return self.look_up(read_entries(source, format), lexicon)

    def look_up(self, entries: pl.DataFrame, lexicon: Lexicon) -> Analyses:
        """The analyses of the lexicon's words, from the file as `read_entries` gave it."""
        source = self.source
        # Rejected words are matched too, so that they borrow no analyses from another letter case.
        matched = match_words(entries, lexicon)
        refuse_foreign(entries["word"], matched, lexicon, source)
        if missing := len(lexicon) - matched["id"].n_unique():
            note(f"{source} lacks {missing:,} of the {len(lexicon):,} words, which stay unanalysed")
            _note_joined(entries["word"], lexicon.words.filter(~lexicon.words.is_in(matched["word"].implode())), source)
        return self._used(distinct_analyses(matched))

    def _used(self, analyses: Analyses) -> Analyses:
        if self.use is None:
            return analyses.select(name for name in _KEPT if name in analyses.columns)
        if self.use == "lemma":
            morphemes = pl.col("lemma").str.replace_all(r"\s+", "_").str.extract_all(".+")
        else:
            morphemes = pl.col("morphemes").list.filter(~is_tag(pl.element()))
        used = analyses.select("id", "word", morphemes=morphemes).filter(pl.col("morphemes").list.len() > 0)
        return distinct_analyses(used)


def _note_joined(forms: pl.Series, missing: pl.Series, source: Source) -> None:
    phrases = forms.filter(forms.str.contains(" ", literal=True)).unique(maintain_order=True)
    joined = phrases.filter(phrases.str.split(" ").list.eval(pl.element().is_in(missing.implode())).list.any())
    if len(joined):
        note(
            f"{source} has some of them only within longer units: {examples(joined)}. "
            "Give lt-proc a list of words directly, since after apertium-destxt it joins neighbouring lines"
        )


def from_file(source: Source, *, format: str | None = None, use: str | None = None) -> FileAnalyser:
    """`format` is detected unless named. `use` cuts each analysis down to its lemma, or to its morphs without tags."""
    return FileAnalyser(source, format and format_name(format), use and one_of("use", str(use), USES))
