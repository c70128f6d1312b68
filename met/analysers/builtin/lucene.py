"""Apache Lucene's treatment of Hindi and Bengali words, as in Elasticsearch and Solr, without its stop lists.

Digits become ASCII, look-alike sequences are composed, the language's spelling is folded, and a suffix is removed.
Lucene's oddities are kept: the point is to give its results.
"""

from collections.abc import Callable, Sequence

import polars as pl

from met.analysers.analyser import Analyse
from met.analysers.builtin.light import data_file, light_rules
from met.analysers.registry import LUCENE_LANGUAGES
from met.analyses import Analyses
from met.errors import one_of
from met.languages import language_code
from met.text import clean, matching

_HINDI_FOLDS = {
    "न्": "ं", "ँ": "ं", "़": "", "्": "",
    **dict(zip("\u0929\u0931\u0934\u0958\u0959\u095a\u095b\u095c\u095d\u095e\u095f", "नरळकखगजडढफय", strict=True)),
    **dict(zip("ीूॄॣैौॅॆॉॊ", "िुृॢेोेेोो", strict=True)),
    **dict(zip("आईऊॠॡऐऔऍऎऑऒॲ", "अइउऋऌएओएएओओअ", strict=True)),
}  # fmt: skip
_BENGALI_FOLDS = {"ঁ": "", **dict(zip("ীূশষণঙ\u09dc\u09ddৎ", "িুসসনংররত", strict=True))}
_KHIO = (("^ক্ি", "খ"), ("ক্ি", "কখ"))  # meant for ক্ষ, which Lucene misses
_PHALA = "্[যব]"
# Each rule depends on what earlier ones left, so a round takes only a word's first phala, whose virama it marks by NUL.
_FIRST_PHALA = (
    ("্([যব])", "\0${1}"),
    ("^(.)\0যা?", "${1}ে"), ("\0য", ""),
    ("^(.|..+্.)\0ব", "${1}"), ("(.)\0ব", "${1}${1}"), ("\0", ""),
)  # fmt: skip
_VISARGA = (("ঃ(.)", "${1}${1}"), ("^(.{0,2})ঃ$", "${1}হ"), ("ঃ$", ""))
_INTRICATE = "ক্ি|্[ব্]|^.?্য|ঃ"  # in any other word, all that those rules do is to drop each ya-phala


def lucene(language: str) -> Analyse:
    code = one_of("language of lucene", language_code(language), LUCENE_LANGUAGES)
    rules = light_rules(code)
    return lambda lexicon: Analyses.one_each(lexicon, clean(rules.terms(_NORMALISERS[code](lexicon.words))))


def normalise(language: str) -> Analyse:
    normaliser = _NORMALISERS[one_of("language of normalise", language_code(language), _NORMALISERS)]
    return lambda lexicon: Analyses.one_each(lexicon, clean(normaliser(lexicon.words)))


def _indic(words: pl.Series) -> pl.Series:
    rows = [line.split("\t") for line in data_file("look-alikes.tsv").splitlines() if not line.startswith("#")]
    composed = {_from_hexadecimal(sequence): _from_hexadecimal(letter) for sequence, letter in rows}
    digits = words.gather(matching(words, r"[\d--0-9]")).str.extract_all(r"\d").explode().drop_nulls().unique()
    return _replace(words, composed | {digit: str(int(digit)) for digit in digits if digit.isdecimal()})


def _hindi(words: pl.Series) -> pl.Series:
    return _replace(_indic(words), _HINDI_FOLDS)


def _bengali(words: pl.Series) -> pl.Series:
    copied_unfolded = {f"ঃ{letter}": letter + folded for letter, folded in _BENGALI_FOLDS.items()}
    words = _replace(_indic(words), _BENGALI_FOLDS | copied_unfolded)
    intricate = matching(words, _INTRICATE)
    plain = _on_all_cores(words, pl.col("word").str.replace_all("্য", "", literal=True))
    return plain.scatter(intricate, _bengali_in_context(words.gather(intricate)))


def _bengali_in_context(words: pl.Series) -> pl.Series:
    words = _rewrite(words, "ক্ি", _KHIO)
    while words.str.contains(_PHALA).any():
        words = _rewrite(words, _PHALA, _FIRST_PHALA, once=True)
    return _rewrite(words, "ঃ", _VISARGA)


def _rewrite(words: pl.Series, trigger: str, rules: Sequence[tuple[str, str]], *, once: bool = False) -> pl.Series:
    """Apply the rules in turn, to the few words that match the trigger."""
    affected, rewritten = matching(words, trigger), pl.col("word")
    for pattern, replacement in rules:
        rewritten = (rewritten.str.replace if once else rewritten.str.replace_all)(pattern, replacement)
    return words.scatter(affected, _on_all_cores(words.gather(affected), rewritten))


def _replace(words: pl.Series, table: dict[str, str]) -> pl.Series:
    """One pass from left to right, in which the longest match wins."""
    longest_first = dict(sorted(table.items(), key=lambda rule: -len(rule[0])))
    return _on_all_cores(words, pl.col("word").str.replace_many(longest_first, leftmost=True))


def _on_all_cores(words: pl.Series, expression: pl.Expr) -> pl.Series:
    return words.to_frame("word").lazy().select(expression).collect(engine="streaming").to_series()


def _from_hexadecimal(code_points: str) -> str:
    return "".join(chr(int(point, 16)) for point in code_points.split())


_NORMALISERS: dict[str, Callable[[pl.Series], pl.Series]] = {"bn": _bengali, "hi": _hindi, "indic": _indic}
