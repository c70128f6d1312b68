"""Submissions and Morpho Challenge gold: `word<TAB>morph1 +TAG morph2, alternative`."""

from dataclasses import replace

import polars as pl

from met import limits
from met.analyses import Analyses
from met.errors import MetError, examples, quote
from met.formats.columns import heading_key, meanings
from met.formats.lines import refuse
from met.formats.source import Source
from met.formats.table import SEPARATOR_NAMES, Sheet, missing_separator, read_table
from met.text import MAYBE_UNCLEAN, clean, matching

HEADINGS = {
    "word": ("words", "term", "terms", "token", "form", "word form", "surface", "input"),
    "analysis": (
        "analyses", "stem", "stems", "stemmed", "root", "lemma", "morphemes", "morphs", "segmentation", "segments",
        "output", "prediction", "gold",
    ),
}  # fmt: skip
_OTHER_NOTATION = r"""^(?:[-=]+>|[→:=]) |^(?:[\[(]|b)['"].*['"],?[\])]?$"""  # an arrow, or as Python prints
_LINES_SAMPLED = 200
_NOT_SINGLY_SPACED = r"[,\s&&[^ ]]|  |^ | $"


def read_submission(source: Source) -> pl.DataFrame:
    """One row per line, as written: `line`, `word` and `analysis`, which may be empty."""
    sheet = read_table(source, HEADINGS)
    if sheet.rows.is_empty():
        raise MetError(f"{source} holds no analyses. Each line should be word<TAB>analysis")
    entries = submission_entries(sheet)
    _refuse_other_notation(entries, sheet, source)
    missing_separator(replace(sheet, rows=entries), source, "analysis", "a word and its analysis")
    if (wide := entries.filter(pl.col("rest").is_not_null())).height:
        separator = SEPARATOR_NAMES.get(sheet.layout.separator, "separator")
        problem = f"a second {separator} is followed by {quote(wide['rest'][0])}. Write word<TAB>morph1 morph2, "
        refuse(wide, source, problem + "with a comma between alternatives, or name the columns in a header")
    refuse(entries.filter(pl.col("word") == ""), source, "the word is missing")
    too_long = entries.filter(pl.col("word").str.len_bytes() > limits.WORD_CHARACTERS)
    too_long = too_long.filter(pl.col("word").str.len_chars() > limits.WORD_CHARACTERS)
    refuse(too_long, source, f"the word is over the limit of {limits.WORD_CHARACTERS:,} characters")
    return entries.drop("rest")


def _refuse_other_notation(entries: pl.DataFrame, sheet: Sheet, source: Source) -> None:
    """Files that could be read, but as analyses that nobody meant."""
    meaning = meanings(HEADINGS)
    rivals = [cell for cell in sheet.layout.header if meaning.get(heading_key(cell)) == "analysis"]
    if len(rivals) > 1:
        problem = f"several columns could be the analysis: {examples(rivals)}. Remove or rename all but one"
        raise MetError.at(source, sheet.layout.first_line - 1, problem)
    sample = entries.gather_every(max(1, entries.height // _LINES_SAMPLED))
    if sample["analysis"].fill_null("").str.contains(_OTHER_NOTATION).all():
        problem = f"every analysis is written like {quote(sample['analysis'][0])}. Write word<TAB>morph1 morph2"
        raise MetError.at(source, sample["line"][0], problem + ", with no arrow, brackets or quotation marks")


def submission_entries(sheet: Sheet) -> pl.DataFrame:
    """The rows with each analysis made whole. A null `analysis`, or any `rest`, marks a malformed line."""
    rest = pl.col("rest")
    if sheet.layout.separator not in " ," or sheet.layout.columns != tuple(HEADINGS):
        return sheet.rows
    # Spaces also part morphemes, and a comma before a space also parts alternatives.
    belongs = rest.is_not_null() if sheet.layout.separator == " " else rest.str.contains("^ [^,]*(?:, [^,]*)*$")
    whole = pl.concat_str("analysis", rest, separator=sheet.layout.separator)
    return sheet.rows.with_columns(
        analysis=pl.when(belongs).then(whole).otherwise("analysis"),
        rest=pl.when(belongs).then(None).otherwise(rest),
    )


def parse_analyses(entries: pl.DataFrame, file: object) -> Analyses:
    """Turn the `analysis` column into a row of cleaned `morphemes` per alternative. Other columns are kept."""
    analysis = pl.col("analysis")
    suspects = matching(entries["analysis"], f"{MAYBE_UNCLEAN}|{_NOT_SINGLY_SPACED}")
    cleaned = clean(entries["analysis"].gather(suspects))
    if len(suspects):
        entries = entries.with_columns(analysis=entries["analysis"].clone().scatter(suspects, cleaned))
    if cleaned.str.contains(_NOT_SINGLY_SPACED).any():
        entries = entries.with_columns(analysis.str.split(","))
        refuse(
            entries.filter(analysis.list.len() > limits.ALTERNATIVES_PER_WORD),
            file,
            f"the word has more than the limit of {limits.ALTERNATIVES_PER_WORD:,} alternatives",
        )
        entries = entries.explode("analysis").with_columns(analysis.str.replace_all(r"\s+", " ").str.strip_chars())
    split = entries.lazy().filter(analysis != "").with_columns(analysis.str.split(" "))
    return split.rename({"analysis": "morphemes"}).collect()


def submission_lines(analyses: Analyses) -> pl.DataFrame:
    """One row per word: `word`, and `analysis` as a submission writes it."""
    unwritable = analyses.filter(pl.col("morphemes").list.join("").str.contains(r"[,\s]"))
    if unwritable.height:
        word, morphemes = unwritable.select("word", "morphemes").row(0)
        raise MetError(f"a submission cannot hold a space or comma in a morpheme, as {quote(word)} has: {morphemes}")
    written = analyses.select("word", analysis=pl.col("morphemes").list.join(" "))
    if written["word"].is_unique().all():
        return written
    return written.group_by("word", maintain_order=True).agg(pl.col("analysis").str.join(", "))


def submission_text(analyses: Analyses) -> str:
    return submission_lines(analyses).write_csv(separator="\t", include_header=False, quote_style="never")
