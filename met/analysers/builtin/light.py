"""Light stemmers. Each pass removes, once, the longest listed suffix that leaves enough of the word.

The lists are data/light-LANG.toml, each with its source and how far it is verified.
"""

import tomllib
import unicodedata
from collections import defaultdict
from importlib.resources import files
from typing import Any

import polars as pl

from met.analysers.analyser import Analyse
from met.analysers.builtin.snowball import snowball
from met.analysers.registry import LIGHT_LANGUAGES
from met.analyses import Analyses
from met.errors import one_of
from met.languages import language_code
from met.text import clean


def light(language: str) -> Analyse:
    rules = suffix_rules(one_of("language of light", language_code(language), LIGHT_LANGUAGES))
    if "snowball" in rules:
        return snowball(rules["snowball"])
    return lambda lexicon: Analyses.one_each(lexicon, clean(strip_suffixes(lexicon.words, rules)))


def data_file(name: str) -> str:
    return (files("met.analysers.builtin") / "data" / name).read_text(encoding="utf-8")


def suffix_rules(code: str) -> dict[str, Any]:
    return tomllib.loads(data_file(f"light-{code}.toml"))


def strip_suffixes(words: pl.Series, rules: dict[str, Any]) -> pl.Series:
    """The stems, in which the rules' whole letters stay composed."""
    whole = {unicodedata.normalize("NFC", letter): letter for letter in rules.get("whole_letters", "")}
    word = pl.col("word")
    stems = words.to_frame("word").lazy().select(word.str.replace_many(whole) if whole else word)
    for suffixes_by_shortest_stem in rules["passes"]:
        groups = defaultdict(list)
        for shortest_stem, suffixes in suffixes_by_shortest_stem.items():
            for parts, letter in whole.items():
                suffixes = suffixes.replace(parts, letter)
            for suffix in suffixes.split():
                groups[len(suffix), int(shortest_stem)].append(suffix)
        length = pl.col("length")
        cuts = [
            ((length >= size + shortest_stem) & word.str.tail(size).is_in(suffixes)).cast(pl.Int32) * size
            for (size, shortest_stem), suffixes in groups.items()
        ]
        stems = stems.with_columns(length=word.str.len_chars().cast(pl.Int32))
        stems = stems.select(word.str.head(length - pl.max_horizontal(cuts)))
    return stems.collect(engine="streaming").to_series()
