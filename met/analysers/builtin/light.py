"""Light stemmers. Each pass removes, once, the longest listed suffix that leaves enough of the word.

The lists are data/light-LANG.toml, each with its source and how far it is verified.
"""

import tomllib
import unicodedata
from importlib.resources import files
from typing import Any

from met.analysers.analyser import Analyse
from met.analysers.builtin.snowball import snowball
from met.analysers.registry import LIGHT_LANGUAGES
from met.analysers.rule_stemmer import RuleStemmer
from met.errors import one_of
from met.languages import language_code
from met.rules import Affix, Affixes, Letter, Letters, Rules
from met.text import strings


def light(language: str) -> Analyse:
    code = one_of("language of light", language_code(language), LIGHT_LANGUAGES)
    if name := suffix_rules(code).get("snowball"):
        return snowball(name)
    return RuleStemmer(light_rules(code))


def data_file(name: str) -> str:
    return (files("met.analysers.builtin") / "data" / name).read_text(encoding="utf-8")


def suffix_rules(code: str) -> dict[str, Any]:
    return tomllib.loads(data_file(f"light-{code}.toml"))


def light_rules(code: str) -> Rules:
    """Of a language with a list. Letters that count as one are composed while suffixes are stripped."""
    listed = suffix_rules(code)
    whole = {unicodedata.normalize("NFC", letter): letter for letter in listed.get("whole_letters", "")}
    composing = Letters(tuple(Letter(parts, letter) for parts, letter in whole.items()))
    passes = []
    for by_shortest_stem in listed["passes"]:
        rules = {
            suffix: Affix(suffix, int(shortest))
            for shortest, suffixes in sorted(by_shortest_stem.items(), reverse=True)
            for suffix in composing.apply(strings(suffixes.split()))
        }
        passes.append(Affixes("suffixes", tuple(rules.values())))
    parting = Letters(tuple(Letter(letter, parts) for parts, letter in whole.items()))
    return Rules((composing, *passes, parting) if whole else tuple(passes))
