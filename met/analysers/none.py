"""No stemming: the baseline, which takes the same path as every other system."""

from met.analyses import Analyser, one_each


def none() -> Analyser:
    return lambda lexicon: one_each(lexicon, lexicon.words)
