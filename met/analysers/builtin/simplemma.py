"""`simplemma:LANG`: lemmas from simplemma's word lists. A word in lower case gets a lemma in lower case.

A word that neither its lists nor its rules know stays unanalysed.
"""

from met.analysers.analyser import Analyse, cached_analyses
from met.analyses import Analyses, Lexicon
from met.errors import one_of, require
from met.languages import language_code
from met.text import clean, fold, strings


def languages() -> list[str]:
    return sorted(require("simplemma.strategies.dictionaries.dictionary_factory", "simplemma").SUPPORTED_LANGUAGES)


def simplemma(language: str) -> Analyse:
    code = one_of("language of simplemma", language_code(language), languages())

    def analyse(lexicon: Lexicon) -> Analyses:
        strategy = require("simplemma.strategies", "simplemma").DefaultStrategy()  # a Lemmatizer echoes unknown words
        lemmas = clean(strings(strategy.get_lemma(word, code) for word in clean(lexicon.words).to_list()))
        lemmas = lemmas.str.replace_all(r"[\s,]+", "_")
        return Analyses.one_each(
            lexicon, fold(lemmas, code).zip_with(fold(lexicon.words, code) == lexicon.words, lemmas)
        )

    return cached_analyses(analyse, f"simplemma:{code}", "simplemma")
