"""How a system or gold writes its analyses, and turning that into met's notation: `morph morph +TAG, alternative`.

A mark is anything with punctuation in it that stands in an analysis but not in its word, such as `-`, `##` or `:ROOT`.
It is proven when the pieces spell the word once it is gone. Proven marks are dropped, and common others are refused.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import polars as pl

from met.analyses import is_tag
from met.errors import MetError, examples, quote
from met.io.morphology.commas import TAG_NAME
from met.text import NON_JOINER, matching, strings

_SIGN = r"[[^\w\s,+]_Ġ]"  # for polars. Ġ is how byte-level tokenisers write a space
_MAYBE_MARKED = rf"(?:^|[\s,])(?:[^\s,+][^\s,]*)?{_SIGN}|[^\s,]\+|\+(?:\s|$|\?|(?i:unk))|,"
_TAG = rf"(?:^|[\s,])\+{TAG_NAME}"
_PLUS_AFTER_MORPH = r"(?:^|[\s,])[^\s,+]+\+"
_DOUBLED_PLUS = r"(\S)\+ +\+", "$1+"  # as in `un+ +kind`
_ATTACHED_TAG = r"\+(?:[A-Z][A-Za-z]+=\w+(?:,[A-Z0-9]\w*)*|[A-Z0-9][A-Z0-9_.=]*\b)"
_CATEGORY = r"[A-Z][A-Z0-9]+\b|[A-Z]\b"
_MORPH_AND_LABEL = r"((?:\\:|[^\s:,])+):([^\s,]+)"  # Morpho Challenge segmentations, where `~` stands for nothing
# What programs and spreadsheets write for nothing.
_PLACEHOLDER = r"^(?:None|null|NULL|nan|NaN|NA|#?N/A|n/a|<NA>|undefined|UNK|UNKNOWN|--?|_|\[\])$"
# What analysers write after a word that they do not know, or in its place.
_UNKNOWN_MARK = r"(?i) ?(?:\+?\?+|\+unk(?:nown)?|<\+?(?:unk(?:nown)?|\?)>|\[unk\])$"
_MAYBE_UNKNOWN = r"(?i)[*?]|unk"  # quicker to seek
_IN_SPELLING = re.compile("[-'’._]")  # a lemma may have these where its word has none, as e-mail does

_LINES_SAMPLED, _CHARACTERS_SEEN = 1000, 300
_COMMON = 0.05  # of all lines
# Of the lines with a mark, the share that must prove it. In the others the morphs may be respelt, as in fly+s.
_TO_PROVE_SIGN, _TO_PROVE_LABEL = 0.2, 0.5


@dataclass(frozen=True)
class Notation:
    marks: tuple[str, ...] = ()  # regular expressions, the longest first
    examples: tuple[str, ...] = ()  # each mark as written
    has_labels: bool = False  # `morph:label`, where the label is the morpheme
    has_pluses: bool = False  # some morph is followed by `+` with no space between
    placeholders: tuple[str, ...] = ()  # examples of what stands for no analysis
    unproven: tuple[str, int, str, str] | None = None  # a common mark, and a line, word and analysis with it

    def plain(self, entries: pl.DataFrame) -> pl.DataFrame:
        """The entries with `analysis` in met's notation. With labels, `morphs` has the morphs in the same way."""
        if self.placeholders:
            entries = entries.with_columns(
                analysis=entries["analysis"].clone().scatter(_is_absent(entries).arg_true(), "")
            )
        if self.has_labels:
            return entries.with_columns(analysis=_side("$2"), morphs=_side("$1"))
        if not self.marks and not self.has_pluses:
            return entries
        if self.has_pluses:
            entries = entries.with_columns(pl.col("analysis").str.replace_all(*_DOUBLED_PLUS))
        is_simple = ~entries["word"].str.contains(r"[[^\w\s]_Ġ\d\p{Lu}]")
        marks = "|".join(self.marks)
        steps = [(f"({_TAG})|{marks}", "$1 ")] if marks else []
        if marks and not len(matching(entries["analysis"], f"{_TAG}|{_ATTACHED_TAG}")):
            steps = [(marks, " ")]  # the same, but several times faster
        if self.has_pluses:  # a tag in capitals is one even where + is a mark; where it is not, any + begins a tag
            steps = [(rf"([^\s,+])({_ATTACHED_TAG})", "$1 $2"), *steps, (r"([^\s,+])\+\b", "$1 +")]
        plain = pl.col("analysis")
        for pattern, replacement in [*steps, ("  +", " ")]:
            plain = plain.str.replace_all(pattern, replacement)
        others = (~is_simple & entries["analysis"].is_not_null()).fill_null(False).arg_true()
        rewritten = [self._plain(*row) for row in entries[others].select("word", "analysis").iter_rows()]
        analyses = entries.lazy().select(plain.str.strip_chars()).collect(engine="streaming").to_series()
        return entries.with_columns(analysis=analyses.scatter(others, strings(rewritten)))

    def unmarked(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows of `word` and `morphemes`, which are cut already, so that only a mark at either end is dropped."""
        if not self.marks:
            return rows
        marks, morpheme = "|".join(self.marks), pl.col("morphemes")
        is_own = is_tag(morpheme) | pl.col("word").str.contains(morpheme, literal=True)
        bare = pl.when(is_own).then(morpheme).otherwise(morpheme.str.replace_all(f"^(?:{marks})|(?:{marks})$", ""))
        each = rows.with_row_index("row").explode("morphemes").with_columns(bare).filter(morpheme != "")
        return each.group_by("row", "line", "word", maintain_order=True).agg(morpheme).drop("row")

    def _plain(self, word: str, analysis: str) -> str:
        """For a word that may hold a mark itself, or look like a tag, as `e-mails` and `NATO` do."""
        pattern = "|".join([f"({_TAG})", f"({_ATTACHED_TAG})", *self.marks, r"(\+(?=\S))"])

        def replacement(found: re.Match[str]) -> str:
            tag, attached_tag, plus = found.groups()
            if tag or (found[0] in word and _is_the_words_own(found, word)):
                return found[0]
            if attached_tag and attached_tag[1:] in word and self.marks:
                return f" {attached_tag[1:]}"
            return f" {found[0]}" if attached_tag or plus else " "

        return " ".join(re.sub(pattern, replacement, analysis).split())

    def refuse_unproven(self, file: object, remedy: str) -> None:
        if self.unproven:
            mark, line, word, analysis = self.unproven
            raise MetError.at(
                file,
                line,
                f"{quote(word)} is analysed as {quote(analysis)}, where {quote(mark)} could be a mark or part of a "
                f"morpheme, since the pieces do not spell the word. Write morph1 morph2 +TAG; or to keep it, {remedy}",
            )

    def description(self) -> list[str]:
        """What departs from met's notation."""
        parts = {
            f"the marks {examples(self.examples, 8)} are dropped, since the morphs then spell the words": self.marks,
            "in morph:label the label is the morpheme": self.has_labels,
            "a + within an analysis begins a tag": self.has_pluses and r"\+" not in self.marks,
            f"{examples(self.placeholders)} stands for no analysis": self.placeholders,
        }
        return [part for part, applies in parts.items() if applies]


def find_notation(entries: pl.DataFrame) -> Notation:
    """From `line`, `word` and `analysis`. The order of the lines makes no difference."""
    marked = entries[matching(entries["analysis"], f"{_MAYBE_MARKED}|{_PLACEHOLDER}")]
    marked = marked.drop_nulls("word").with_columns(pl.col("analysis").str.replace_all(*_DOUBLED_PLUS))
    is_absent = _is_absent(marked)
    placeholders = tuple(marked["analysis"].filter(is_absent).unique().sort().head(3))
    marked = marked.filter(~is_absent)
    if marked.is_empty():
        return Notation(placeholders=placeholders)
    sample = marked.bottom_k(_LINES_SAMPLED, by=pl.struct("word", "analysis").hash()).sort("word", "analysis")
    lines = [_Line.of(*row) for row in sample.select("line", "word", "analysis").iter_rows()]
    common = _COMMON * entries.height * len(lines) / marked.height
    if _has_labels(lines, common):
        return Notation(has_labels=True, placeholders=placeholders)
    proven = _proven(lines, common)
    marks = tuple(sorted(proven, key=lambda mark: (-len(proven[mark]), -len(mark), mark)))
    has_pluses = (marked["analysis"].str.contains(_PLUS_AFTER_MORPH) & ~marked["word"].str.contains(r"\+")).any()
    shown = tuple(proven[mark] for mark in marks)
    return Notation(marks, shown, False, has_pluses, placeholders, _unproven(lines, marks, common))


@dataclass(frozen=True)
class _Line:
    number: int
    word: str
    analysis: str
    untagged: str
    leftovers: list[str]  # what is not the word, if the rest spells it

    @classmethod
    def of(cls, number: int, word: str, analysis: str) -> _Line:
        untagged = re.sub(_TAG, lambda tag: "," if tag[0][0] == "," else "", analysis[:_CHARACTERS_SEEN])
        if word.islower():
            untagged = re.sub(_ATTACHED_TAG, "", untagged)
        leftovers = _leftovers(word, untagged) or _leftovers(word, untagged.partition(",")[0])
        return cls(number, word, analysis, untagged, leftovers)


def _leftovers(word: str, analysis: str) -> list[str]:
    """The marks between pieces that spell the word, or round one that begins it. Empty if there are no such pieces."""
    rest, gaps = _letters(word), [""]
    for run in _runs(analysis):
        if _is_text(run) and rest and rest.startswith(_letters(run)) and not _is_label(run, word):
            rest = rest.removeprefix(_letters(run))
            gaps.append("")
        else:
            gaps[-1] += run
    marks = [mark for gap in gaps for mark in gap.split()]
    labels = [run for mark in marks for run in _runs(mark) if _is_text(run)]
    is_stem = len(gaps) == 2 and not labels
    is_bare = any(_is_text(mark) and len(_runs(mark)) == 1 for mark in marks)
    repeats_word = any(
        len(label) > 1 and _letters(label)[:2] == _letters(word)[:2] and not label.isupper() for label in labels
    )
    own = any(mark in word for mark in marks)
    return marks if len(gaps) > 1 and (not rest or is_stem) and not (is_bare or repeats_word or own) else []


def _is_the_words_own(mark: re.Match[str], word: str) -> bool:
    """Whether the word has this mark after the same letters."""
    before = mark.string[max(0, mark.start() - _CHARACTERS_SEEN) : mark.start()].rpartition(",")[2]
    letters = "".join(filter(_is_text, before))
    starts = (found.start() for found in re.finditer(re.escape(mark[0]), word[:_CHARACTERS_SEEN]))
    return any("".join(filter(_is_text, word[:start])) == letters for start in starts)


def _runs(text: str) -> list[str]:
    return ["".join(run) for _, run in groupby(text, _is_text)]


def _is_text(run: str) -> bool:
    return run[0] != "Ġ" and (unicodedata.category(run[0])[0] in "LMN" or run[0] == NON_JOINER)


def _letters(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text.lower()) if unicodedata.category(c) != "Cf")


def _pattern(mark: str) -> str:
    """Any category may stand where one in capitals does."""
    signs = [re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", run) for run in _runs(mark)]
    return "".join(
        f"(?:{_CATEGORY})" if run.isascii() and run.isupper() else rf"{run}\b" if _is_text(run) else run
        for run in signs
    )


def _proven(lines: list[_Line], common: float) -> dict[str, str]:
    """Each proven mark's pattern, with an example."""
    shown = {_pattern(mark): mark for line in lines for mark in line.leftovers}
    proofs = Counter(pattern for line in lines for pattern in set(map(_pattern, line.leftovers)))
    names_morphemes = any(re.search(r"_[A-Za-z]{1,2}\b", line.untagged) for line in lines)  # as fly_N and fly_V do
    proven = {}
    for pattern, count in proofs.most_common(100):
        mark, holders = shown[pattern], sum(bool(re.search(pattern, line.untagged)) for line in lines)
        has_label = any(map(_is_text, mark))
        is_tag, is_rare_word = has_label and mark.startswith("+"), has_label and count < 2 and not mark.isupper()
        if is_tag or is_rare_word or (has_label and "_" in mark and names_morphemes):
            continue
        needed = _TO_PROVE_LABEL if has_label else _TO_PROVE_SIGN
        is_stray = holders < common and (has_label or mark == "," or _IN_SPELLING.fullmatch(mark))
        is_chance = mark == "," and count == 1 < holders  # one word's alternatives may happen to spell it
        if count >= needed * holders and not is_stray and not is_chance:
            proven[pattern] = mark
    return proven


def _unproven(lines: list[_Line], marks: tuple[str, ...], common: float) -> tuple[str, int, str, str] | None:
    found = []
    for line in lines:
        rest = re.sub("|".join(marks), " ", line.untagged) if marks else line.untagged
        signs = (sign for sign in rest if not _is_text(sign) and unicodedata.category(sign)[0] in "PS")
        last = re.search(r"[^\s,+]\+([^\s,+]+)$", rest)
        if last and line.word.endswith(last[1]):  # a suffix, where a tag would be
            found.append(("+", line.number, line.word, line.analysis))
        elif "_" not in rest and (sign := next((s for s in signs if s not in ",+" and s not in line.word), None)):
            found.append((sign, line.number, line.word, line.analysis))
    return min(found, key=lambda each: each[1]) if len(found) > max(1, common) else None


def _has_labels(lines: list[_Line], common: float) -> bool:
    """Whether most lines have `morph:label`, with labels that name morphemes rather than a few categories."""
    stems = []
    for line in lines:
        pairs = re.findall(_MORPH_AND_LABEL, line.analysis)
        is_boundary = ":" in line.leftovers
        if 2 * len(pairs) > len(line.analysis.split()) and not is_boundary and not _is_label(pairs[0][0], line.word):
            morph, label = max(pairs, key=lambda pair: len(pair[0]))
            stems.append((morph, re.split("[/|]", label)[0]))
    if len(stems) <= common / _COMMON / 2:
        return False
    categories = sum(label.isalpha() and label.isupper() and label[:2] != morph[:2].upper() for morph, label in stems)
    morphs, labels = map(set, zip(*stems, strict=True))
    return 2 * categories <= len(stems) and 2 * len(labels) > len(morphs)


def _is_label(run: str, word: str) -> bool:
    """Capitals that the word does not have."""
    return run.isupper() and run not in word


def _is_absent(entries: pl.DataFrame) -> pl.Series:
    word, analysis = pl.col("word"), pl.col("analysis")
    is_own = word.str.to_lowercase().str.contains(analysis.str.to_lowercase(), literal=True)
    is_placeholder = entries.select(analysis.str.contains(_PLACEHOLDER) & ~is_own).to_series()
    return (is_placeholder | marks_unknown(entries["word"], entries["analysis"])).fill_null(False)


def _side(group: str) -> pl.Expr:
    side = pl.col("analysis").str.replace_all(_MORPH_AND_LABEL, group).str.replace_all(r"\:", ":", literal=True)
    return side.str.replace_all(r"(^|[\s,])~(?:\s+~)*($|[\s,])", "$1$2")


def marks_unknown(words: pl.Series, written: pl.Series) -> pl.Series:
    """Whether each written analysis only says that its word is unknown, as `*word`, `word+?` and `<unknown>` do."""
    marked = written.str.contains(_MAYBE_UNKNOWN).fill_null(False)
    at = marked.arg_true()
    word, analysis = words.gather(at).str.to_lowercase(), written.gather(at).str.to_lowercase()
    rest = analysis.str.replace(_UNKNOWN_MARK, "").str.strip_prefix("*")
    return marked.scatter(at, (analysis != word) & (analysis != "*") & ((rest == word) | (rest == "")))
