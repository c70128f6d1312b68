"""Truncation: a word's first n code points."""

from met.analysers.spec import whole_number
from met.analyses import Analyser, one_each


def trunc(length: str) -> Analyser:
    kept = whole_number(length, "trunc:N")
    return lambda lexicon: one_each(lexicon, lexicon.words.str.head(kept))
