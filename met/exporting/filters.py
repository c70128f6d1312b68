"""An export as a chain of Lucene's filters, which OpenSearch and Solr spell in their own ways.

Rules hold only letters, which need no escapes in Java's regular expressions. Those ignore Lucene's keyword flag,
so a token that is to pass the next layer of rules unchanged has a mark in front, one for each such layer.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from met.errors import MetError, quote
from met.exporting import characters
from met.exporting.export import Export
from met.rules import Affix, Affixes, Letter, Letters, Rules, Stems, Step
from met.text import DOTLESS_I, NON_JOINER, WORD

WORD_PATTERN = WORD.replace(NON_JOINER, characters.escaped(NON_JOINER))

_DONE = "✓"
_CUT = "✂"  # stands between a stem and its affix, until that is replaced
_UNWRITABLE = re.compile(rf"[{_DONE}{_CUT}\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]|^\s|\s$")

# Lucene lowers each character by itself, so it lacks the two cases of Unicode that are not so simple.
_DOTTED_I = {"İ": "i\u0307"}
_WITHIN_WORDS = r"'.:\u00B7\u0387\u055F\u05F4\u2018\u2019\u2024\u2027\uFE13\uFE52\uFE55\uFF07\uFF0E\uFF1A"
_CASELESS = rf"\p{{Mn}}\p{{Me}}\p{{Cf}}\p{{Lm}}\p{{Sk}}{_WITHIN_WORDS}"  # Unicode's Case_Ignorable
_CASED = rf"[\p{{IsLowercase}}\p{{IsUppercase}}\p{{IsTitlecase}}&&[^{_CASELESS}]]"
_FINAL_SIGMA = rf"Σ(?<={_CASED}[{_CASELESS}]{{0,30}}Σ)(?![{_CASELESS}]*+{_CASED})"


@dataclass(frozen=True)
class Replace:
    """Every match of a pattern, in the text or in a token."""

    name: str
    pattern: str
    replacement: str


@dataclass(frozen=True)
class MapCharacters:
    name: str
    mapping: Mapping[str, str]


@dataclass(frozen=True)
class LowerCase:
    name: str = "lowercase"


@dataclass(frozen=True)
class Stop:
    words: Sequence[str]
    name: str = "stop"


@dataclass(frozen=True)
class LookUp:
    """A `stemmer_override`."""

    name: str
    terms: Mapping[str, str]


type Filter = Replace | MapCharacters | LowerCase | Stop | LookUp


def char_filters(export: Export) -> list[Filter]:
    """Those before the tokeniser."""
    mappings = {
        "respell": characters.respellings(export.alphabet),
        "compose": characters.compositions(export.alphabet),
        "capital_i": DOTLESS_I if export.has_dotless_i else _DOTTED_I,
    }
    return [
        MapCharacters("invisible", characters.WITHOUT_INVISIBLE),
        Replace("non_joiners", characters.non_joiners(), ""),
        *(MapCharacters(name, mapping) for name, mapping in mappings.items() if mapping),
        Replace("final_sigma", _FINAL_SIGMA, "ς"),
    ]


def token_filters(export: Export) -> list[Filter]:
    """Those after it."""
    _refuse_unwritable(export)
    filters: list[Filter] = [LowerCase(), *([Stop(export.stop_words)] if export.stop_words else [])]
    first, *others = export.layers
    if not first.steps and not others:  # no rule could change what is looked up
        return [*filters, *([LookUp("dictionary", first.exceptions)] if first.exceptions else [])]
    foreign = rf"[\p{{L}}&&[^{characters.letters_of(export.scripts)}]]" if export.scripts else ""
    left_alone = Replace("left_alone", rf"^(?=.*[\p{{Nd}}{foreign}])", _DONE * len(export.layers))
    return [*filters, left_alone, *_layers(export.layers, export.has_dictionary)]


def _layers(layers: Sequence[Rules], has_dictionary: bool) -> Iterator[Filter]:
    """Exceptions and overrides see the word, so they come before the base. Each layer ends by taking off one mark."""
    rules, *bases = layers
    if has_dictionary and not bases:
        yield from [LookUp("dictionary", rules.exceptions)] if rules.exceptions else []
    elif rules.exceptions:
        yield LookUp("exceptions", {word: _DONE * len(layers) + term for word, term in rules.exceptions.items()})
    if bases:
        yield from _affixes("overrides", rules.overrides, _DONE * len(bases))
        yield from _layers(bases, has_dictionary)
    for step in rules.steps:
        yield from _step(step)
    yield Replace("unmark", f"^{_DONE}(.*)", "$1")


def _step(step: Step) -> Iterator[Replace]:
    if isinstance(step, Affixes):
        yield from _affixes(step.side, step)
    elif isinstance(step, Letters):
        yield from map(_letter, step.rules)
    elif isinstance(step, Stems):
        stems = "|".join(sorted(step.rules, key=len, reverse=True))
        yield from [Replace("stems", f"^(?!{_DONE})({stems}).*", "$1")] if stems else []
    else:
        yield Replace("truncate", f"^(?!{_DONE})(.{{{step.length}}}).+", "$1")


def _letter(rule: Letter) -> Replace:
    """Each match begins where the last one ended, so a marked token has none."""
    not_first = "" if rule.replacement else "(?!^)"
    return Replace("letters", rf"\G(?!{_DONE})(.*?){not_first}{rule.text}", f"$1{rule.replacement}")


def _affixes(name: str, step: Affixes, marks: str = "") -> Iterator[Replace]:
    """A filter has one replacement. If the rules have several, the first filter only marks where the affix is."""
    if not step.rules:
        return
    is_suffix = step.side == "suffixes"
    by_replacement: dict[str, list[Affix]] = defaultdict(list)
    for rule in step.rules:
        by_replacement["$1" if rule.replacement == rule.text else rule.replacement].append(rule)
    if by_replacement.keys() == {""}:
        yield Replace(name, _split(step), marks + ("$1" if is_suffix else "$2"))
        return
    yield Replace(name, _split(step), f"{marks}$1{_CUT}$2")
    for replacement, rules in by_replacement.items():
        affix = f"({_any_of(rules)})"
        yield Replace(f"{name}_replace", f"{_CUT}{affix}$" if is_suffix else f"^{affix}{_CUT}", replacement)


def _split(step: Affixes) -> str:
    """A pattern whose two groups are the word up to its cut, and the rest. The longest affixes are tried first."""
    groups: dict[tuple[int, int], list[Affix]] = defaultdict(list)
    for rule in sorted(step.rules, key=lambda rule: (-len(rule.text), rule.shortest)):
        groups[len(rule.text), rule.shortest].append(rule)
    options = (
        f"(?>.{{{shortest},}}(?=.{{{length}}}))(?={_any_of(rules)})"
        if step.side == "suffixes"
        else f"(?:{_any_of(rules)})(?=.{{{shortest}}})"
        for (length, shortest), rules in groups.items()
    )
    return f"^(?!{_DONE})({'|'.join(options)})(.+)"


def _any_of(rules: Sequence[Affix]) -> str:
    return "|".join(rule.text for rule in rules)


def _refuse_unwritable(export: Export) -> None:
    for word, term in (each for rules in export.layers for each in rules.exceptions.items()):
        if found := _UNWRITABLE.search(term):
            raise unwritable(export, word, term, found[0])


def unwritable(export: Export, text: str, result: str, part: str) -> MetError:
    return MetError(
        f"{export.system} turns {quote(text)} into {quote(result.lstrip(_DONE) or result)}, and the engine's settings "
        f"cannot hold the {quote(part)}. Change that entry, or export --to python"
    )
