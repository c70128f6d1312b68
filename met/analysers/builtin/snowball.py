"""The Snowball stemmers, through PyStemmer."""

import Stemmer

from met.analysers.analyser import Analyse
from met.analyses import Analyses, Lexicon
from met.errors import one_of
from met.languages import language_code, language_name
from met.text import clean, strings


def languages() -> list[str]:
    """Codes where met knows them, and else the stemmers' names."""
    return sorted({name if "_" in name else language_code(name) for name in Stemmer.algorithms()})


def snowball(language: str) -> Analyse:
    known = Stemmer.algorithms()
    name = language if language in known else language_name(language_code(language))
    algorithm = one_of("Snowball stemmer", name, known)

    def analyse(lexicon: Lexicon) -> Analyses:
        stemmer = Stemmer.Stemmer(algorithm, 0)  # no cache: each word comes once
        return Analyses.one_each(lexicon, clean(strings(stemmer.stemWords(lexicon.words.to_list()))))

    return analyse
