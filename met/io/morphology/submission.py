"""Submissions and Morpho Challenge gold: `word<TAB>morph1 +TAG morph2, alternative`."""

import re
import unicodedata
from dataclasses import dataclass, replace

import polars as pl

from met import limits
from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.columns import Cells, has_letters, heading_key, how_to_name, meanings, named_columns
from met.io.layout import Layout
from met.io.morphology.commas import HIDDEN_COMMA, hide_tag_commas
from met.io.morphology.notation import Notation, find_notation
from met.io.source import Source, refuse
from met.io.table import SEPARATOR_NAMES, Headings, Sheet, missing_separator, no_such_column, parse_table
from met.text import MAYBE_UNCLEAN, clean, matching

HEADINGS = {
    "word": ("words", "term", "terms", "token", "form", "word form", "surface", "input"),
    "analysis": (
        "analyses", "stem", "stems", "stemmed", "root", "lemma", "morphemes", "morphs", "segmentation", "segments",
        "output", "prediction", "gold",
    ),
}  # fmt: skip
_PART_OF_AN_ANALYSIS = re.compile(
    r"(?:(?:pre|suf|in|af)fix|ending|morph|segment|inflect|clitic|base).*|tags?|features|feats"
)
LISTS_LEMMAS = "lists_lemmas"  # a column that entries have if a word's lines are its alternatives
_COMMENT = re.compile(rb"\n#[^\t\n]*(?=\n|\Z)")
_NOT_WORD_AND_COLON = re.compile(rb'(?m)^(?!#|[ ,;]*$|"?[^\s:,;"]+ ?:[^\t\n]*$)')
_LINES_SAMPLED = 200
_NOT_SINGLY_SPACED = r"[,\s&&[^ ]]|  |^ | $"


@dataclass(frozen=True)
class Submission:
    """`lines` has `line`, `word`, `analysis` and `rest`. A null analysis, or any rest, marks a malformed line."""

    lines: pl.DataFrame
    layout: Layout
    notation: Notation

    @property
    def lists_lemmas(self) -> bool:
        """Whether a header calls the analyses lemmas. A word may have several, each on its own line."""
        return _analysis_headings(self.layout) == ["lemma"]

    def marked(self, entries: pl.DataFrame) -> pl.DataFrame:
        return entries.with_columns(pl.lit(True).alias(LISTS_LEMMAS)) if self.lists_lemmas else entries

    def refuse_doubtful(self, source: Source) -> None:
        """Refuse a file that could be read, but as analyses that nobody meant."""
        remedy = how_to_name_format(source, "literal")
        self.notation.refuse_unproven(source, remedy)
        sample = self.lines.gather_every(max(1, self.lines.height // _LINES_SAMPLED))
        _refuse_numbers(sample, source, remedy)
        _refuse_marked_words(sample, source)

    def reading(self) -> str:
        """How the file was read, for a person."""
        layout = self.layout
        places = {role: [at for at, each in enumerate(layout.columns) if each == role] for role in HEADINGS}
        word, analysis = (
            " and ".join(quote(layout.header[at]) if layout.has_header else str(at + 1) for at in places[role])
            for role in HEADINGS
        )
        columns = f"the word in column {word} and the analysis in column {analysis}"
        separated = f"{SEPARATOR_NAMES.get(layout.separator, quote(layout.separator))}-separated"
        return "; ".join([f"{separated} from line {layout.first_line}, with {columns}", *self.notation.description()])


def how_to_name_format(source: Source, format: str) -> str:
    return f"add --gold-format {format}" if source.part == "gold" else f"give the system (format={format})"


def read_submission(source: Source, *, literal: bool = False) -> pl.DataFrame:
    """One row per line: `line`, `word` and `analysis`, which may be empty. `literal` looks for no marks."""
    sheet = analysis_sheet(source, HEADINGS)
    if sheet.rows.is_empty():
        raise MetError(f"{source} holds no analyses. Each line should be word<TAB>analysis")
    if not literal:
        _refuse_groups(sheet, source)
    submission = submission_of(sheet, literal=literal)
    entries = submission.lines
    _refuse_lone_words(replace(sheet, rows=entries.select(sheet.rows.columns)), source)
    if (wide := entries.filter(pl.col("rest").is_not_null())).height:
        separator = SEPARATOR_NAMES.get(sheet.layout.separator, "separator")
        problem = f"a second {separator} is followed by {quote(wide['rest'][0])}. Write word<TAB>morph1 morph2, with a "
        problem += f"comma between alternatives. To choose a column, {how_to_name(source.part, 'analysis', [2])}"
        refuse(wide, source, problem)
    refuse(entries.filter(pl.col("word").fill_null("") == ""), source, "the word is missing")
    too_long = entries.filter(pl.col("word").str.len_bytes() > limits.WORD_CHARACTERS)
    too_long = too_long.filter(pl.col("word").str.len_chars() > limits.WORD_CHARACTERS)
    refuse(too_long, source, f"the word is over the limit of {limits.WORD_CHARACTERS:,} characters")
    if not literal:
        submission.refuse_doubtful(source)
    return submission.marked(entries.drop("rest"))


def submission_of(sheet: Sheet, *, literal: bool = False) -> Submission:
    lines = _with_whole_analyses(sheet)
    if sheet.layout.separator == ":":
        lines = _with_spaced_alternatives(lines)
    notation = Notation() if literal else find_notation(lines)
    return Submission(notation.plain(lines), sheet.layout, notation)


def analysis_sheet(source: Source, headings: Headings) -> Sheet:
    """A table of words and analyses, in which no header is taken for a word, and no part of an analysis is lost."""
    data, named = _without_comments(source.data()), named_columns(source, headings)
    separator = None if _NOT_WORD_AND_COLON.search(data) else ":"
    sheet = _with_gold_lemmas(parse_table(data, source, headings, named, separator=separator), source)
    if not sheet.layout.has_header:
        return _below_any_header(sheet, source)
    if absent := [role for role in HEADINGS if role not in sheet.layout.columns]:
        raise no_such_column(sheet, source, source.part, absent[0])
    columns = sheet.columns(source, source.part)
    words = columns.cells("word")
    if source.part == "gold" and _analysis_headings(sheet.layout) == ["lemma"]:
        columns = replace(
            columns, unread={key: cells for key, cells in columns.unread.items() if key.lower() != "root"}
        )

    def holds_pieces(cells: Cells) -> bool:
        filled = [(word, cell) for word, cell in zip(words, cells, strict=True) if cell]
        return 2 * sum(cell.strip("-+") in word or cell[:3] == word[:3] for word, cell in filled) > len(filled)

    parts = [heading for heading in columns.unread if _PART_OF_AN_ANALYSIS.fullmatch(heading_key(heading))]
    columns.settle("word", HEADINGS["word"])
    columns.settle("analysis", [*HEADINGS["analysis"], *parts], holds_pieces)
    columns.diagnose_unread("analysis", has_letters)
    return sheet


def _without_comments(data: bytes) -> bytes:
    """Among lines with tabs, one that begins with `#` and has none is a comment, as in Solr's stemdict.txt."""
    return _COMMENT.sub(b"\n", b"\n" + data)[1:] if b"#" in data and b"\t" in data else data


def _analysis_headings(layout: Layout) -> list[str]:
    return [heading_key(cell) for cell, role in zip(layout.header, layout.columns, strict=False) if role == "analysis"]


def _with_gold_lemmas(sheet: Sheet, source: Source) -> Sheet:
    """Gold's `lemma` is read in place of a `root` beside it, which in Arabic or Hebrew joins many lemmas."""
    layout, keys = sheet.layout, list(map(heading_key, sheet.layout.header))
    if source.part != "gold" or "analysis" in sheet.named or _analysis_headings(layout) != ["root"]:
        return sheet
    if "lemma" not in keys:
        return sheet
    root, lemma = keys.index("root"), keys.index("lemma")
    diagnose("unread-columns", file=source, part="gold", role="analysis", read=[], examples=[layout.header[root]])
    columns = tuple({root: None, lemma: "analysis"}.get(at, role) for at, role in enumerate(layout.columns))
    rows = sheet.rows.with_columns(analysis=sheet.cells[:, lemma])
    return replace(sheet, rows=rows, layout=replace(layout, columns=columns))


def _below_any_header(sheet: Sheet, source: Source) -> Sheet:
    """A header in other words than met's is no analysis of its first cell. A heading within a cell proves it."""
    rows = sheet.rows.head(_LINES_SAMPLED).drop_nulls(["word", "analysis"]).select("line", "word", "analysis").rows()
    if not rows or rows[0][0] != sheet.rows["line"][0]:
        return sheet
    line, *cells = rows[0]
    meaning = meanings(HEADINGS)
    first, second = ({meaning[key] for key in re.findall(r"[a-z]+", cell.lower()) if key in meaning} for cell in cells)
    others = [_is_related(word, analysis) for _, word, analysis in rows[1:]]
    stands_out = not _is_related(*cells) and 2 * sum(others) > len(others)
    is_capitalised = all(cell[:1].isupper() for cell in cells)
    if (first and second and first != second) or ((first or second) and (stands_out or is_capitalised)):
        swapped = {"word": "analysis", "analysis": "word"} if first == {"analysis"} or second == {"word"} else {}
        columns = tuple(swapped.get(role or "", role) for role in sheet.layout.columns)
        layout = replace(sheet.layout, columns=columns, first_line=line + 1)
        return replace(sheet, rows=sheet.rows.slice(1).rename(swapped).select(sheet.rows.columns), layout=layout)
    if source.part == "gold" and stands_out and sheet.rows.height > 2 and not _recurs(cells[1], sheet.rows.slice(1)):
        problem = f"{quote(cells[0])} and {quote(cells[1])} could be a header, or a word and its analysis"
        raise MetError.at(source, line, f"{problem}. Begin the file with the header word<TAB>analysis, and no other")
    return sheet


def _recurs(analysis: str, rows: pl.DataFrame) -> bool:
    """Whether its first morpheme is in another row too, as the `go` of `went` is."""
    first = pl.escape_regex(re.split(r"[\s,+]", analysis.strip())[0])
    pattern = rf"(?:^|[\s,]){first}(?:$|[\s,+])"
    return bool(rows["word"].str.contains(pattern).any() or rows["analysis"].str.contains(pattern).any())


def _is_related(word: str, analysis: str) -> bool:
    initials = {unicodedata.normalize("NFD", morph.lower())[0] for morph in re.findall(r"[^\W_]\S*", analysis)}
    return unicodedata.normalize("NFD", word.lower())[:1] in initials


def _with_whole_analyses(sheet: Sheet) -> pl.DataFrame:
    """Further cells belong to the analysis if the separator also separates morphemes, or if the word needs them."""
    rows, separator, rest = sheet.rows, sheet.layout.separator, pl.col("rest")
    if sheet.layout.columns != tuple(HEADINGS) or rows["rest"].null_count() == rows.height:
        return rows
    whole = pl.concat_str("analysis", rest, separator=separator)
    spelt = whole.str.replace_all(separator, "", literal=True) == pl.col("word")
    if separator == " " or rows.select(spelt.mean() > 0.5).item():
        belongs, whole = rest.is_not_null(), whole.str.replace_all(separator, " ", literal=True)
    elif separator == ",":
        belongs = rest.str.contains("^ [^,]*(?:, [^,]*)*$")  # a comma before a space separates alternatives
    else:
        return rows
    return rows.with_columns(
        analysis=pl.when(belongs).then(whole).otherwise("analysis"),
        rest=pl.when(belongs).then(None).otherwise(rest),
    )


def _with_spaced_alternatives(lines: pl.DataFrame) -> pl.DataFrame:
    """In `unlockable:un-lockable unlock-able`, each spells the word."""
    analysis = pl.col("analysis")
    spelt = analysis.str.replace_all(r"[-+]", "").str.extract_all(r"\S+").list.unique()
    is_several = spelt == pl.concat_list(pl.col("word").str.replace_all(r"[-+]", ""))
    return lines.with_columns(pl.when(is_several).then(analysis.str.replace_all(r"\s+", ", ")).otherwise(analysis))


def _refuse_lone_words(sheet: Sheet, source: Source) -> None:
    try:
        missing_separator(sheet, source, "analysis", "a word and its analysis")
    except MetError as error:
        if sheet.layout.separator != " " or sheet.layout.has_header:
            raise
        morphs, groups = (how_to_name_format(source, format) for format in ("morfessor", "groups"))
        problem = f"{error.problem}. If a line is only a word's morphs, {morphs}; if it is a group of words, {groups}"
        raise MetError(problem, error.file, error.line) from error


def _refuse_groups(sheet: Sheet, source: Source) -> None:
    """Ask about lines such as `walk walked walks`, or `couch, sofa, divan`, whose cells are all whole words."""
    separator = sheet.layout.separator
    rows = sheet.rows.gather_every(max(1, sheet.rows.height // _LINES_SAMPLED)).drop_nulls(["word", "analysis"])
    wide = rows.drop_nulls("rest")
    if sheet.layout.has_header or sheet.named or wide.is_empty():
        return

    def is_group(word: str, analysis: str, rest: str) -> bool:
        others = [cell.strip().lower() for cell in (analysis, *rest.split(separator))]
        kin = [cell for cell in others if cell[:2] == word[:2].lower()]
        are_forms = len(kin) > 1 and any(cell not in word.lower() for cell in kin)
        are_listed = rest.startswith(" ") and 2 * wide.height > rows.height
        return (are_forms or are_listed) and not re.search(r"[\s,+_:]", "".join(others))

    groups = [row for row in wide.select("line", "word", "analysis", "rest").rows() if is_group(*row[1:])]
    if 2 * len(groups) > wide.height and 10 * len(groups) > rows.height:
        line, *cells = groups[0]
        remedy = how_to_name_format(source, "groups") + (", or synonyms for Solr's" if separator == "," else "")
        header = f"word{separator}analysis".replace("\t", "<TAB>")
        problem = f"{quote(separator.join(cells))} could be a group of words, or a word and its analysis"
        raise MetError.at(
            source, line, f"{problem}. For groups, {remedy}. For analyses, add the header {quote(header)}"
        )


def _refuse_numbers(sample: pl.DataFrame, source: Source, remedy: str) -> None:
    numbers = sample.filter(
        pl.col("analysis").str.contains(r"(?:^|\s)[-\d.,]*\d$") & ~pl.col("word").str.contains(r"\d")
    )
    if 2 * numbers.height > sample.height:
        line, word, number = numbers.select("line", "word", "analysis").row(0)
        problem = (
            f"{quote(word)} is analysed as {quote(number)}, with a number, as in a list of words with their counts"
        )
        raise MetError.at(source, line, f"{problem}. If the numbers name classes of words, {remedy}")


def _refuse_marked_words(sample: pl.DataFrame, source: Source) -> None:
    """If the first column spells the second once its marks are gone, it holds the analyses."""
    unmarked = pl.col("word").str.replace_all(r"[\W_]+", "")
    swapped = sample.filter(unmarked != pl.col("word"), unmarked == pl.col("analysis"))
    if swapped.height > max(1, sample.height / 4):
        problem = "the columns seem swapped. Put the word first, or add the header analysis<TAB>word"
        raise MetError.at(source, swapped["line"][0], problem)


def parse_analyses(entries: pl.DataFrame, file: object) -> pl.DataFrame:
    """Turn the `analysis` column into a row of cleaned `morphemes` per alternative. Other columns are kept."""
    analysis = pl.col("analysis")
    suspects = matching(entries["analysis"], f"{MAYBE_UNCLEAN}|{_NOT_SINGLY_SPACED}")
    cleaned = clean(entries["analysis"].gather(suspects))
    if len(suspects):
        entries = entries.with_columns(analysis=entries["analysis"].clone().scatter(suspects, cleaned))
    written = [name for name in ("analysis", "morphs") if name in entries.columns]
    if cleaned.str.contains(_NOT_SINGLY_SPACED).any():
        if written == ["analysis"]:
            entries = entries.with_columns(hide_tag_commas(entries["word"], entries["analysis"]))
        entries = entries.with_columns(pl.col(written).str.split(","))
        refuse(
            entries.filter(analysis.list.len() > limits.ALTERNATIVES_PER_WORD),
            file,
            f"the word has more than the limit of {limits.ALTERNATIVES_PER_WORD:,} alternatives",
        )
        tidy = analysis.str.replace_all(r"\s+", " ").str.strip_chars().str.replace_all(HIDDEN_COMMA, ",", literal=True)
        entries = entries.explode(written).with_columns(tidy)
    if "morphs" in written:
        morphs = clean(entries["morphs"]).str.extract_all(r"\S+")
        entries = entries.with_columns(
            morphs=pl.when(morphs.list.len() > 0).then(morphs).otherwise(pl.concat_list("word"))
        )
    split = entries.lazy().filter(analysis != "").with_columns(analysis.str.split(" "))
    return split.rename({"analysis": "morphemes"}).collect()


def submission_lines(analyses: pl.DataFrame) -> pl.DataFrame:
    """One row per word: `word`, and `analysis` as a submission writes it. None may be `is_unwritable`."""
    written = analyses.select("word", analysis=pl.col("morphemes").list.join(" "))
    if written["word"].is_unique().all():
        return written
    return written.group_by("word", maintain_order=True).agg(pl.col("analysis").str.join(", "))


def is_unwritable() -> pl.Expr:
    """Whether a row's `morphemes` hold a space, or a comma that would be read as the start of an alternative."""

    def has_alternatives(rows: pl.Series) -> pl.Series:
        return hide_tag_commas(*rows.struct.unnest()).str.contains(",", literal=True)

    morphemes = pl.col("morphemes")
    written = pl.struct("word", morphemes.list.join(" "))
    return morphemes.list.join("").str.contains(r"\s") | written.map_batches(has_alternatives, pl.Boolean)


def submission_text(analyses: pl.DataFrame) -> str:
    return submission_lines(analyses).write_csv(separator="\t", include_header=False, quote_style="never")
