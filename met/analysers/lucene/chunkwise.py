"""What never looks across ASCII white space, so that each distinct chunk of a text can be analysed alone.

The chunks then give the terms and the stacks of the whole text. What is not listed here is given whole texts.
"""

from collections.abc import Mapping, Sequence

from met.analysers.lucene.notation import Kind, Step

_ANALYSERS = """
    Arabic Armenian Basque Bengali Brazilian Bulgarian CJK Catalan Classic Czech Danish Dutch English Estonian Finnish
    French Galician German Greek Hindi Hungarian Indonesian Irish Italian Latvian Lithuanian Morfologik Nepali Norwegian
    Persian Polish Portuguese Romanian Russian Serbian Simple Sorani Spanish Standard Swedish Tamil Telugu Turkish
    UkrainianMorfologik UnicodeWhitespace Whitespace
"""
_STEMMERS = """
    arabicStem bengaliStem brazilianStem bulgarianStem czechStem englishMinimalStem englishPossessive finnishLightStem
    frenchLightStem frenchMinimalStem galicianMinimalStem galicianStem germanLightStem germanMinimalStem germanStem
    greekStem hindiStem hungarianLightStem hunspellStem indonesianStem italianLightStem japaneseKatakanaStem kStem
    latvianStem morfologik norwegianLightStem norwegianMinimalStem persianStem porterStem portugueseLightStem
    portugueseMinimalStem portugueseStem russianLightStem snowballPorter soraniStem spanishLightStem spanishMinimalStem
    spanishPluralStem stemmerOverride stempelPolishStem swedishLightStem swedishMinimalStem teluguStem
"""
_NORMALISERS = """
    apostrophe arabicNormalization asciiFolding bengaliNormalization cjkWidth classic decimalDigit elision
    germanNormalization greekLowercase hindiNormalization icuFolding icuNormalizer2 icuTransform indicNormalization
    irishLowercase lowercase norwegianNormalization patternReplace persianNormalization reverseString
    scandinavianFolding scandinavianNormalization serbianNormalization soraniNormalization teluguNormalization trim
    truncate turkishLowercase uppercase
"""
_DROPPING = "codepointCount keepWord length removeDuplicates stop type"
_STACKING = """
    cjkBigram dictionaryCompoundWord edgeNGram hyphenationCompoundWord keywordMarker keywordRepeat nGram
    patternCaptureGroup phonetic wordDelimiterGraph
"""

CHUNKWISE: Mapping[Kind, Sequence[str]] = {
    "analyser": [f"{name}Analyzer" for name in _ANALYSERS.split()],
    "char filter": ["cjkWidth", "persian"],
    "tokeniser": ["classic", "letter", "standard", "whitespace"],  # uax29UrlEmail takes "a b"@example.org as one token
    "token filter": f"{_STEMMERS} {_NORMALISERS} {_DROPPING} {_STACKING}".split(),
}


def is_chunkwise(steps: Sequence[Step]) -> bool:
    return all(step.name in CHUNKWISE[step.kind] for step in steps)
