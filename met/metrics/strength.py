"""Stemmer strength (Frakes and Fox, 2003): how much a stemmer merges and removes. It needs no gold."""

from collections.abc import Sequence

import polars as pl
from rapidfuzz.distance import Hamming
from rapidfuzz.process import cpdist

from met.analyses import NO_ONE_STEM, Analyses, Lexicon, stems
from met.report.tables import Column, Row, Table

_COLUMNS = (
    Column("words_per_class", "Words per class", "number"),
    Column("index_compression", "Word types merged", "share"),
    Column("changed", "Changed", "share"),
    Column("characters_removed", "Characters removed", "number"),
    Column("hamming", "Hamming distance", "number"),
)


def strength(analyses: Analyses, lexicon: Lexicon) -> Row:
    """Means over the distinct words of the lexicon. Characters are code points. Without stems, all are None."""
    words, found = len(lexicon), stems(analyses, lexicon)
    if not words or found is None:
        return dict.fromkeys(column.key for column in _COLUMNS)
    word, stem = pl.col("word"), pl.col("stem")
    pairs = pl.DataFrame({"word": lexicon.words, "stem": found})
    removed = word.str.len_chars().cast(pl.Int64) - stem.str.len_chars()
    is_prefix = word.str.starts_with(stem)
    classes, changed, characters, cut_off = pairs.select(
        classes=stem.n_unique(), changed=(word != stem).sum(), all=removed.sum(), cut=removed.filter(is_prefix).sum()
    ).row(0)
    respelt = pairs.filter(~is_prefix)
    mismatches = cpdist(respelt["word"].to_list(), respelt["stem"].to_list(), scorer=Hamming.distance).sum()
    return {
        "words_per_class": words / classes,
        "index_compression": (words - classes) / words,
        "changed": changed / words,
        "characters_removed": characters / words,
        "hamming": (cut_off + int(mismatches)) / words,
    }


def strength_table(rows: Sequence[Row]) -> Table:
    """Rows of `strength`, each with its `system`, and perhaps its `collection`."""
    named = [key for key in ("collection", "system") if any(key in row for row in rows)]
    notes = ["Strength is not quality. A word's stem is its lemma, or else its first morpheme that is no tag."]
    if any(row["changed"] is None for row in rows):
        notes.append(f"n/a: {NO_ONE_STEM}.")
    return Table(
        "strength",
        "Stemmer strength",
        [*(Column(key, key.capitalize()) for key in named), *_COLUMNS],
        rows,
        notes,
    )
