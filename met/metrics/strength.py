"""Stemmer strength (Frakes and Fox, 2003): how much a stemmer merges and removes. It needs no gold."""

import polars as pl
from rapidfuzz.distance import Hamming
from rapidfuzz.process import cpdist

from met.analyses import Analyses
from met.results import Row

FIGURES = ("words_per_class", "index_compression", "changed", "characters_removed", "hamming")


def strength(analyses: Analyses) -> Row:
    """Means over the distinct words of the lexicon. Characters are code points. Without stems, all are None."""
    lexicon = analyses.lexicon
    words, found = len(lexicon), analyses.stems()
    if not words or found is None:
        return dict.fromkeys(FIGURES)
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
