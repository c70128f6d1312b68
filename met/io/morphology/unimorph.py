"""UniMorph inflection tables: `lemma<TAB>form<TAB>TAG;TAG`. Its segmentations add `<TAB>morph|morph`."""

import re

import polars as pl

from met._util.buffers import distinct_rows
from met.errors import MetError
from met.io.columns import named_columns
from met.io.morphology.tagged import FEATURE, lemma_analyses
from met.io.source import Source, refuse
from met.io.table import missing_separator, parse_table
from met.text import clean

HEADINGS = {
    "lemma": ("lemmas", "lexeme"),
    "word": ("form", "forms", "word form", "inflected", "inflected form", "inflection"),
    "features": ("feats", "tags", "tag", "msd"),
}
PARTS_OF_SPEECH = (
    "N", "PROPN", "ADJ", "PRO", "CLF", "ART", "DET", "V", "ADV", "AUX", "V.PTCP", "V.MSDR", "V.CVB", "ADP", "COMP",
    "CONJ", "NUM", "PART", "INTJ",
)  # fmt: skip
_WITH_MORPHS = HEADINGS | {"morphs": ("segmentation", "segments", "morphemes")}
# Two words, then either `V:N` and the affix, or two parts of speech, the affix and its kind.
_DERIVATION = re.compile(
    rb"(?m)^(?:[^\t,\n]+[\t,]){2}(?:[A-Z.]+:[A-Z.]+[\t,]\S|(?:[^\t,\n]*[\t,]){3}(?:prefix|suffix)\b)"
)
_HEAD_BYTES = 1 << 16


def read_unimorph(source: Source) -> pl.DataFrame:
    """The distinct analyses of the one-word forms, with `line` and `count`. Segmentations also have `structure`."""
    data = source.data()
    if found := _DERIVATION.search(data, 0, _HEAD_BYTES):
        problem = (
            "this is a file of derivations, whose first column is a word's base and not its lemma. "
            "Give the language's inflections, or its segmentations"
        )
        raise MetError.at(source, data.count(b"\n", 0, found.start()) + 1, problem)
    sheet = parse_table(data, source, _WITH_MORPHS if b"|" in data else HEADINGS, named_columns(source, HEADINGS))
    if sheet.rows.is_empty():
        raise MetError(f"{source} holds no forms. Each line should be lemma<TAB>form<TAB>TAG;TAG")
    expected = "a lemma, a form and its tags"
    missing_separator(sheet, source, "word", expected)
    rows, separator = sheet.rows, sheet.layout.separator
    later = [name for name in ("morphs", "rest") if name in rows.columns]
    if separator == ";":
        rows = rows.with_columns(features=pl.concat_str("features", *later, separator=";", ignore_nulls=True))
    else:
        missing_separator(sheet, source, "features", expected)
    if separator == " ":
        refuse(rows.filter(pl.col(later[0]).is_not_null()), source, f"expected {expected}; part them by tabs")
    bundles, places = distinct_rows(rows.select(pl.col("features").fill_null("")), "features")
    entries = rows.select("line", "word", "lemma").hstack(_tags(bundles)[places])
    if separator != ";" and _has_morphs(rows):
        entries = entries.with_columns(structure=_structures(rows))
    return lemma_analyses(entries, source)


def _tags(bundles: pl.DataFrame) -> pl.DataFrame:
    tags = pl.col("features").str.extract_all(FEATURE).list.eval(pl.element().str.replace_all(r"\s", ""))
    bundles = bundles.with_columns(pos=tags.list.filter(pl.element().is_in(PARTS_OF_SPEECH)).list.first())
    return bundles.select("pos", tags.list.set_difference(pl.concat_list("pos")).list.join("|"))


def _has_morphs(rows: pl.DataFrame) -> bool:
    """Whether a fourth column cuts the forms. Its morphs may be respelt, but the first mostly begins as they do."""
    if "morphs" not in rows.columns:
        return False
    cut = rows.filter(pl.col("morphs").str.contains("|", literal=True))
    first = cut.select(pl.col("morphs", "word", "lemma").str.head(1).str.to_lowercase())
    return 2 * ((first["morphs"] == first["word"]) | (first["morphs"] == first["lemma"])).sum() > cut.height


def _structures(rows: pl.DataFrame) -> pl.Series:
    """A form with `-` for its morphs, as an irregular one has, is whole."""
    morphs = pl.col("morphs").str.replace_all(r"[|\s]+", " ").str.strip_chars()
    return clean(rows.select(pl.when(~morphs.is_in(["", "-"])).then(morphs).otherwise("word")).to_series())
