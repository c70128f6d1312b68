"""UniMorph inflection tables: `lemma<TAB>form<TAB>TAG;TAG`."""

import polars as pl

from met.analyses import Analyses
from met.errors import MetError
from met.formats.lemmas import lemma_analyses
from met.formats.lines import refuse
from met.formats.source import Source
from met.formats.table import missing_separator, read_table

HEADINGS = {
    "lemma": ("lemmas", "lexeme"),
    "word": ("form", "forms", "word form", "inflected", "inflected form", "inflection"),
    "features": ("feats", "tags", "tag", "msd"),
}
PARTS_OF_SPEECH = (
    "N", "PROPN", "ADJ", "PRO", "CLF", "ART", "DET", "V", "ADV", "AUX", "V.PTCP", "V.MSDR", "V.CVB", "ADP", "COMP",
    "CONJ", "NUM", "PART", "INTJ",
)  # fmt: skip


def read_unimorph(source: Source) -> Analyses:
    """The distinct analyses of the one-word forms, with `line` and `count`. Columns after the third are ignored."""
    sheet = read_table(source, HEADINGS)
    if sheet.rows.is_empty():
        raise MetError(f"{source} holds no forms. Each line should be lemma<TAB>form<TAB>TAG;TAG")
    expected = "a lemma, a form and its tags"
    missing_separator(sheet, source, "word", expected)
    rows = sheet.rows
    if sheet.layout.separator == ";":
        rows = rows.with_columns(features=pl.concat_str("features", "rest", separator=";", ignore_nulls=True))
    else:
        missing_separator(sheet, source, "features", expected)
    if sheet.layout.separator == " ":
        refuse(rows.filter(pl.col("rest").is_not_null()), source, f"expected {expected}; part them by tabs")
    tags = pl.col("features").fill_null("").str.extract_all(r"[^;\s]+")
    rows = rows.with_columns(pos=tags.list.filter(pl.element().is_in(PARTS_OF_SPEECH)).list.first())
    features = tags.list.set_difference(pl.concat_list("pos")).list.join("|")
    return lemma_analyses(rows.select("line", "word", "lemma", "pos", features), source)
