"""A file of analyses, in any format that met reads, as an analyser.

Its words are matched to those of the lexicon, and a file that was made for other words is refused.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.digest import Recipe
from met.analysers.analyser import Analyser, Listing
from met.analyses import Analyses, Lexicon, has, is_tag
from met.diagnostics import diagnose
from met.errors import MetError, examples, one_of, quote
from met.io.columns import how_to_name
from met.io.morphology.analysis_files import detect_format, distinct_analyses, format_name, loaded, read_entries
from met.io.morphology.conflations import ENGINE_FORMATS, GROUP_FORMATS
from met.io.morphology.conllu import read_surface_tokens
from met.io.morphology.sigmorphon import read_segmentations, segmentation_analyses, sigmorphon_entries
from met.io.morphology.submission import LISTS_LEMMAS, parse_analyses, read_submission
from met.io.source import Source, column_names
from met.text import clean, fold

USES = ("lemma", "morphemes")
_ROLES = ("word", "analysis", "lemma", "pos", "features")  # of a file's columns
_SUBMISSIONS = ("submission", "literal")
_WITHOUT_LEMMAS = (*_SUBMISSIONS, "sigmorphon", "morfessor", *ENGINE_FORMATS, *GROUP_FORMATS)
_FOREIGN_RULES_BELOW = 0.02  # of an engine's rules, which may be meant for few words
# A table is foreign if less than this share of its words is in the lexicon, and of the lexicon's words in it.
_FOREIGN_BELOW = 0.2
_SWAPPED_FROM = 0.9
_ENOUGH_TO_JUDGE = 20


class SwappedColumns(MetError):
    """The stems come first. It is a fault of the whole file, though its message cites a line."""


@dataclass(frozen=True)
class FileAnalyser(Analyser):
    source: Source
    format: str | None = None  # detected unless named
    use: str | None = None  # cuts each analysis down to its lemma, or to its morphs without tags

    @classmethod
    def of(cls, source: Source, /, **parameters: object) -> FileAnalyser:
        """With a spec's parameters: `format`, `use` and the roles of columns."""
        known = ("format", "use", *_ROLES)
        given = {one_of("parameter of a file", key, known): value for key, value in parameters.items()}
        source = replace(source, columns=tuple((role, column_names(given[role])) for role in _ROLES if role in given))
        format, use = (str(given.get(key, "")) or None for key in ("format", "use"))
        return cls(source, format and format_name(format), use and one_of("use", use, USES))

    def __call__(self, lexicon: Lexicon) -> Analyses:
        file = self.opened()
        if file.use == "lemma" and file.format in _WITHOUT_LEMMAS:
            raise MetError(f"{file.source} is in the format {file.format}, which names no lemmas. Leave out use=lemma")
        if file.format not in _SUBMISSIONS:
            found = Analyses(lexicon, file._used(file._looked_up(lexicon)))
            return with_own_lemmas(found) if file.format == "gold" and not has(file._entries, "pos") else found
        lines = read_submission(file.source, literal=file.format == "literal" or lexicon.as_written)
        found = Analyses(lexicon, parse_analyses(match_submission(lines, lexicon, file.source), file.source))
        return with_own_lemmas(found) if LISTS_LEMMAS in lines.columns else found

    @property
    def recipe(self) -> Recipe | None:
        if (source := self.source).content is not None:  # a frame, which is no file
            return None
        return Recipe([source.path.suffixes, source.encoding, source.columns, self.format, self.use], [source.path])

    @property
    def has_listing(self) -> bool:
        return True

    def listing(self) -> Listing:
        file = self.opened()
        if file.format == "conllu":
            rows = read_surface_tokens(file.source)
            is_read = ~pl.col("lacks_host") & pl.col("form").str.contains(r"\p{L}")
            return Listing.of(file.format, rows.select(word=clean(rows["form"]), is_read=is_read))
        rows = read_submission(file.source, literal=True) if file.format in _SUBMISSIONS else file._entries
        rows = rows.filter(pl.col("token" if "token" in rows.columns else "word").is_first_distinct())
        return Listing.of(str(file.format), rows.select(word=clean(rows["word"]), is_read=True))

    def opened(self) -> FileAnalyser:
        source = loaded(self.source)
        if source is self.source and self.format:
            return self
        return replace(self, source=source, format=self.format or detect_format(source))

    def analyse_lines(self, lexicon: Lexicon, ids: pl.Series, by_position: bool) -> tuple[Analyses, pl.Series] | None:
        """The task pairs lines by position, as the first column of some real predictions is respelt."""
        file = self.opened()
        if file.format != "sigmorphon" or file.use:
            return None
        lines, words = read_segmentations(file.source), lexicon.words.gather(ids)
        if not by_position or not _line_up(lines["word"], words, lexicon.language):
            matched = match_words(lines, lexicon).unique("id", keep="first", maintain_order=True)
            return file(lexicon), ids.to_frame().join(matched, on="id", how="left", maintain_order="left")["pieces"]
        if respelt := (lines["word"] != words).sum():
            diagnose("paired-by-position", file=file.source, count=respelt)
        analyses = segmentation_analyses(lines.select("pieces").with_columns(id=ids, word=words))
        distinct = analyses.filter(pl.struct("id", pl.col("morphemes").list.join("\t")).is_first_distinct())
        return Analyses(lexicon, distinct.sort("id", maintain_order=True)), lines["pieces"]

    @cached_property
    def _entries(self) -> pl.DataFrame:
        if self.format == "sigmorphon":
            return sigmorphon_entries(read_segmentations(self.source))
        return read_entries(self.source, self.format)

    def _looked_up(self, lexicon: Lexicon) -> pl.DataFrame:
        # Rejected words are matched too, so that they borrow no analyses from another letter case.
        forms, matched = self._entries["word"], match_words(self._entries, lexicon)
        if self.format in ENGINE_FORMATS and matched.height > _FOREIGN_RULES_BELOW * len(forms):
            return distinct_analyses(_in_the_words_case(matched, lexicon))
        refuse_foreign(forms, matched, lexicon, self.source)
        if missing := len(lexicon) - matched["id"].n_unique():
            diagnose("missing-words", file=self.source, count=missing, total=len(lexicon))
            absent = lexicon.words.filter(~lexicon.words.is_in(matched["word"].implode()))
            phrases = forms.filter(forms.str.contains(" ", literal=True)).unique(maintain_order=True)
            joined = phrases.filter(phrases.str.split(" ").list.eval(pl.element().is_in(absent.implode())).list.any())
            if len(joined) and self.format == "apertium":
                diagnose("joined-words", file=self.source, examples=joined)
        return distinct_analyses(matched)

    def _used(self, analyses: pl.DataFrame) -> pl.DataFrame:
        if self.use is None or self.format == "sigmorphon":
            return analyses
        if self.use == "lemma":
            morphemes = pl.col("lemma").str.replace_all(r"\s+", "_").str.extract_all(".+")
        else:
            morphemes = pl.col("morphemes").list.filter(~is_tag(pl.element()))
        used = analyses.select("id", "word", morphemes=morphemes).filter(pl.col("morphemes").list.len() > 0)
        return distinct_analyses(used)


def _in_the_words_case(matched: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """An engine's rules hold in any letter case. So for a term list, which is in lower case, the terms are too."""
    terms = fold(matched["morphemes"].list.join(" "), lexicon.language).str.split(" ")
    are_folded = (fold(lexicon.words, lexicon.language) == lexicon.words).all()
    return matched.with_columns(morphemes=terms) if are_folded else matched


def with_own_lemmas(found: Analyses) -> Analyses:
    """A list of lemmas may leave out a lemma's own form. Left as it is, `haus` would miss the `Haus` of `häuser`."""
    lexicon, lemmas = found.lexicon, found.frame.filter(pl.col("morphemes").list.len() == 1).drop("id")
    spelt = lemmas["morphemes"].list.first()
    lemmas = lemmas.with_columns(word=fold(spelt, lexicon.language)).filter(pl.col("word") != spelt)
    unlisted = lexicon.numbered().filter(~found.is_analysed)
    own = lemmas.unique(["word", "morphemes"], maintain_order=True).join(unlisted, on="word", maintain_order="left")
    return found.with_rows(pl.concat([found.frame, own], how="diagonal").sort("id", maintain_order=True))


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


def match_words(entries: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """The entries that bear on the lexicon, sorted by `id`, with `word` as the lexicon spells it.

    A word takes the entries spelt exactly like it; failing that, those that agree after the Unicode clean-up;
    failing that, those that agree in lower case.
    """
    if entries["word"].equals(lexicon.words):  # the list as it was handed out
        return entries.drop("word").with_columns(word=lexicon.words, id=pl.int_range(pl.len(), dtype=pl.UInt32))
    rows, ids = _equal_pairs(entries["word"], lexicon.words)
    unused = np.ones(entries.height, dtype=bool)
    unused[rows] = False
    for normalise in (clean, lambda words: fold(words, lexicon.language)):
        missing = np.flatnonzero(np.bincount(ids, minlength=len(lexicon)) == 0)
        if not len(missing):
            break
        spelt = lexicon.words.gather(missing)
        keys = normalise(spelt)
        # An entry that found its own word may also serve that word's other spellings, as `apple` serves `Apple`.
        serves_too = entries["word"].is_in(keys.filter(keys != spelt).implode()) if (keys != spelt).any() else False
        candidates = np.flatnonzero(unused | np.asarray(serves_too))
        more_rows, more_ids = _equal_pairs(normalise(entries["word"].gather(candidates)), keys)
        rows, ids = np.append(rows, candidates[more_rows]), np.append(ids, missing[more_ids])
    order = np.argsort(ids * entries.height + rows, kind="stable")
    rows, ids = rows[order], ids[order]
    return entries.drop("word")[rows].with_columns(word=lexicon.words.gather(ids), id=pl.Series(ids, dtype=pl.UInt32))


def _equal_pairs(left: pl.Series, right: pl.Series) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The positions of equal strings. Joining on hashes and then comparing is several times faster than on strings."""
    hashed = [words.hash().to_frame("hash").with_row_index(side) for side, words in (("left", left), ("right", right))]
    pairs = hashed[0].join(hashed[1], on="hash").select("left", "right").cast(pl.Int64)
    together = np.sort(pairs["left"].to_numpy() << 32 | pairs["right"].to_numpy())
    lefts, rights = together >> 32, together & 0xFFFFFFFF
    equal = (left.gather(lefts) == right.gather(rights)).to_numpy()
    return lefts[equal], rights[equal]


def refuse_foreign(words: pl.Series, matched: pl.DataFrame, lexicon: Lexicon, file: object) -> None:
    """Stop if a table's `words` have almost nothing to do with the lexicon."""
    found = matched["id"].set_sorted().n_unique()
    if len(lexicon) and found < _FOREIGN_BELOW * len(lexicon) and found < _FOREIGN_BELOW * max(1, words.n_unique()):
        strangers = words.filter(~words.is_in(matched["word"].implode())).unique(maintain_order=True)
        raise MetError(
            f"{file} matches almost nothing: {found:,} of its {words.n_unique():,} words are among the "
            f"{len(lexicon):,} to analyse. Is it for another language or script, or are its columns swapped? "
            f"It has {examples(strangers)}; the words to analyse are like {examples(_evenly(lexicon.words))}"
        )


def match_submission(entries: pl.DataFrame, lexicon: Lexicon, file: object) -> pl.DataFrame:
    """One entry (`line`, `word`, `analysis`, `id`) per word that the submission has, or per lemma of a list."""
    matched = match_words(entries, lexicon)
    repeats = bool((np.diff(matched["id"].to_numpy()) == 0).any())
    if LISTS_LEMMAS not in entries.columns and (repeats or matched.height < _SWAPPED_FROM * entries.height):
        _refuse_swapped(entries, matched, lexicon, file)
    refuse_foreign(entries["word"], matched, lexicon, file)
    if repeats:
        matched = _without_repeats(matched, file)
    if missing := len(lexicon) - matched["id"].set_sorted().n_unique():
        unneeded = max(0, entries.height - matched.height)
        diagnose("missing-words", file=file, count=missing, total=len(lexicon), unneeded=unneeded, lines=entries.height)
    return matched


def _refuse_swapped(entries: pl.DataFrame, matched: pl.DataFrame, lexicon: Lexicon, file: object) -> None:
    """Words are distinct and in the lexicon; stems repeat, and need not be words."""
    as_words = entries["analysis"].filter(entries["analysis"].is_in(lexicon.words.implode())).n_unique()
    enough = as_words >= min(_ENOUGH_TO_JUDGE, len(lexicon) / 2)
    if enough and as_words >= _SWAPPED_FROM * entries.height and as_words > matched["id"].n_unique():
        differing = entries.filter(pl.col("word") != pl.col("analysis")).row(0, named=True)
        raise SwappedColumns.at(
            file,
            differing["line"],
            f"the columns seem swapped, as in {quote(differing['word'])} then {quote(differing['analysis'])}: the "
            f"second holds {as_words:,} of the words to analyse, the first only {matched['id'].n_unique():,}. "
            f"Put the word first, or add the header stem<TAB>word{_or_name_lemmas(file, 1)}",
        )


def _without_repeats(matched: pl.DataFrame, file: object) -> pl.DataFrame:
    matched = matched.with_columns(analysis=clean(matched["analysis"]).str.replace_all(r"\s+", " "))
    distinct = matched.unique(["id", "analysis"], keep="first", maintain_order=True)
    conflicts = distinct.filter(pl.col("id").is_duplicated())
    if conflicts.height and LISTS_LEMMAS not in matched.columns:
        first, second = conflicts.head(2).rows(named=True)
        raise MetError.at(
            file,
            second["line"],
            f"{quote(first['word'])} is analysed as {quote(second['analysis'])}, but line {first['line']} has "
            f"{quote(first['analysis'])} ({conflicts['id'].n_unique():,} words conflict). Keep one line a word, "
            "with a comma between alternatives; if the stem comes first, the columns are swapped. A list of lemmas "
            f"needs the header word<TAB>lemma or lemma<TAB>word{_or_name_lemmas(file, 'COLUMN')}",
        )
    return distinct


def _or_name_lemmas(file: object, column: int | str) -> str:
    """A dict or a frame takes no such parameter."""
    return f"; or {how_to_name('systems', 'lemma', [column])}" if isinstance(file, Source) else ""


def _evenly(words: pl.Series) -> pl.Series:
    return words.gather_every(max(1, len(words) // 4), offset=len(words) // 8)
