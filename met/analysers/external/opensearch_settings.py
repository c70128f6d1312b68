"""What an index's settings prove about one of its analysers. A part that is not listed here proves nothing."""

import re
from dataclasses import dataclass
from typing import Any

type _Part = dict[str, Any]  # its `type` and its settings, which the server shows as strings

# These never look across ASCII white space.
_ANALYSERS = re.compile(
    "standard|simple|whitespace|stop|classic|snowball|arabic|armenian|basque|bengali|brazilian|bulgarian|catalan|cjk|"
    "czech|danish|dutch|english|estonian|finnish|french|galician|german|greek|hindi|hungarian|indonesian|irish|italian|"
    "latvian|lithuanian|norwegian|persian|portuguese|romanian|russian|serbian|sorani|spanish|swedish|turkish"
)
_TOKENISERS = re.compile("standard|classic|whitespace|letter|lowercase")
_FILTERS = re.compile(
    "lowercase|uppercase|asciifolding|decimal_digit|cjk_width|cjk_bigram|elision|apostrophe|classic|trim|reverse|"
    "stemmer|stemmer_override|snowball|kstem|hunspell|keyword_marker|keyword_repeat|remove_duplicates|"
    "(porter|arabic|brazilian|czech|dutch|french|german|persian|polish|russian)_stem|"
    "(arabic|bengali|german|hindi|indic|persian|scandinavian|serbian|sorani)_normalization|"
    "scandinavian_folding|icu_folding|icu_normalizer|(dictionary|hyphenation)_decompounder|"
    "ngram|edge_ngram|length|truncate|keep|pattern_replace|pattern_capture"
)
_NEVER_WHITE_SPACE = {"letter", "digit", "punctuation", "symbol"}


@dataclass(frozen=True)
class Analysis:
    """The `analysis` of an index's settings. What it defines hides a built-in part of the same name."""

    defined: dict[str, dict[str, _Part]]

    def keeps_within_chunks(self, name: str) -> bool:
        analyser = self._part("analyzer", "standard" if name == "default" and not self._has_default else name)
        if analyser.get("type", "custom") != "custom":
            return bool(_ANALYSERS.fullmatch(analyser["type"]))
        return (
            not analyser.get("char_filter")
            and _cuts_at_white_space(self._part("tokenizer", analyser.get("tokenizer", "")))
            and all(map(_sees_one_chunk, self._filters(analyser)))
        )

    def disables_graphs(self, name: str) -> bool:
        """Whether the server ignores how many positions the tokens of a query span."""
        return any(map(_disables_graphs, self._filters(self._part("analyzer", name))))

    @property
    def _has_default(self) -> bool:
        return "default" in self.defined.get("analyzer", {})

    def _part(self, kind: str, name: str) -> _Part:
        return self.defined.get(kind, {}).get(name, {"type": name})

    def _filters(self, analyser: _Part) -> list[_Part]:
        return [self._part("filter", name) for name in _listed(analyser.get("filter", []))]


def _listed(setting: str | list[str]) -> list[str]:
    return [each.strip() for each in setting.split(",")] if isinstance(setting, str) else setting


def _cuts_at_white_space(tokeniser: _Part) -> bool:
    kind = tokeniser.get("type", "")
    if kind in ("ngram", "edge_ngram"):
        kept = set(_listed(tokeniser.get("token_chars", [])))
        return bool(kept) and kept <= _NEVER_WHITE_SPACE
    if kind == "char_group":
        return "whitespace" in _listed(tokeniser.get("tokenize_on_chars", []))
    return bool(_TOKENISERS.fullmatch(kind))


def _sees_one_chunk(part: _Part) -> bool:
    kind = part.get("type", "")
    if kind == "stop":
        return bool(part.get("remove_trailing") != "false")
    if kind == "unique":
        return bool(part.get("only_on_same_position") == "true")
    return bool(_FILTERS.fullmatch(kind))


def _disables_graphs(part: _Part) -> bool:
    if part.get("type") == "shingle":
        has_one_size = part.get("min_shingle_size", "2") == part.get("max_shingle_size", "2")
        return bool(part.get("output_unigrams") != "false" or not has_one_size)
    return bool(part.get("type") == "cjk_bigram" and part.get("output_unigrams") == "true")
