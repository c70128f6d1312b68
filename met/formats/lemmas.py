"""What formats of lemmas and features have in common: turning their entries into analyses."""

import polars as pl

from met.analyses import Analyses, marks_unknown
from met.errors import MetError
from met.formats.tagged import refuse_long_words, word_tags
from met.notes import note
from met.text import clean


def lemma_analyses(entries: pl.DataFrame, file: object) -> Analyses:
    """From `line`, `word`, `lemma`, `pos` and `features` (parted by `|`) to one row per distinct analysis.

    Rows are in order of first appearance, with its `line`, and the `count` of entries that agree. The morphemes are
    the lemma, then the part of speech and the features as tags. Forms that are not single words are left out.
    Entries may have a `structure`, the morphs parted by spaces. Those are then the morphemes.
    """
    keys = [name for name in ("word", "lemma", "pos", "features", "structure") if name in entries.columns]
    entries = entries.group_by(keys, maintain_order=True).agg(pl.col("line").first(), count=pl.len())
    entries = entries.with_columns(word=clean(entries["word"]), lemma=clean(entries["lemma"]))
    entries = entries.with_columns(entries["lemma"].set(marks_unknown(entries["word"], entries["lemma"]), None))
    word, lemma = pl.col("word"), pl.col("lemma")
    refuse_long_words(entries, file)
    entries = entries.filter(word.str.contains(r"\p{L}"))
    for reason, unusable in (("hold a space", word.str.contains(r"\s")), ("have no lemma", lemma.fill_null("") == "")):
        if left_out := entries.filter(unusable)["count"].sum():
            note(f"{file}: {left_out:,} of {entries['count'].sum():,} forms {reason}, and are left out")
            entries = entries.filter(~unusable)
    if entries.is_empty():
        raise MetError(f"{file} holds no word with a lemma")
    features = pl.col("features").fill_null("").str.extract_all(r"[^|\s]+").list.unique().list.sort()
    grouped = entries.with_columns(features).group_by(keys, maintain_order=True)
    entries = grouped.agg(pl.col("line").first(), pl.col("count").sum())
    if "structure" in keys:
        written = pl.concat_str(lemma, "structure", word_tags().list.join(" "), separator=" ")
        return entries.with_columns(morphemes=pl.col("structure").str.split(" "), analysis=written)
    morphemes = pl.concat_list(lemma.str.replace_all(r"\s+", "_"), word_tags())
    return entries.select("word", morphemes.alias("morphemes"), "lemma", "pos", "features", "line", "count")
