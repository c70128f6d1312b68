"""Reading `GermanAnalyzer` and `standard | lowercase | stop words=stop.txt` as steps that Lucene has."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from typing import Literal

from met.analysers.lucene.bridge import ask, text_of
from met.errors import MetError, quote
from met.languages import language_code, language_name

type Kind = Literal["analyser", "char filter", "tokeniser", "token filter"]

_KINDS: tuple[Kind, ...] = ("char filter", "tokeniser", "token filter", "analyser")
_VALUE = r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|(?!['"])((?:[^\s|\\]|\\.)*)"""
_SETTING = re.compile(rf"\s+([\w.-]+)=(?:{_VALUE})(?![^\s|])", re.DOTALL)
_STEP = re.compile(rf"\s*([\w.-]+)(?P<settings>(?:{_SETTING.pattern})*)\s*(?P<bar>\||\Z)", re.DOTALL)
_EXAMPLE = "standard | lowercase | snowballPorter language=Finnish"
# Parts of OpenSearch's names, and what Lucene has for them.
_IN_LUCENE = {
    "kuromoji": "japanese", "nori": "korean", "smartcn": "hmmChinese", "tokenizer": "", "unique": "removeDuplicates",
    "decompounder": "CompoundWord", "stemmer": "snowballPorter", "snowball": "snowballPorter",
}  # fmt: skip
_NEAREST = 3


@dataclass(frozen=True)
class Step:
    kind: Kind
    name: str  # as Lucene spells it
    settings: tuple[tuple[str, str], ...] = ()


def parse_chain(text: str) -> tuple[Step, ...]:
    """One analyser, or any char filters, a tokeniser and any token filters. Some names are of two kinds."""
    written = _written_steps(text)
    steps: list[Step] = []
    for name, settings in written:
        has_tokeniser = any(step.kind == "tokeniser" for step in steps)
        kinds: list[Kind] = ["token filter"] if has_tokeniser else ["tokeniser", "char filter"]
        if len(written) == 1:
            kinds = ["tokeniser", "analyser"]
        if (step := _found(name, kinds)) is None:
            raise _misplaced(name, has_tokeniser) or _unknown(name, kinds)
        if step.kind == "analyser" and settings:
            raise MetError(f"{step.name} takes no settings. To change it, write it as a chain, such as {_EXAMPLE}")
        steps.append(replace(step, settings=settings))
    if steps[-1].kind == "char filter":
        raise MetError(f"the chain {quote(text)} has no tokeniser. Add one, such as standard, after its char filters")
    return tuple(steps)


@cache
def names(kind: Kind) -> Mapping[str, str]:
    """All that Lucene has of a kind, by their lower case."""
    return {name.lower(): name for name in sorted(map(text_of, ask("names", kind)))}


def _written_steps(text: str) -> list[tuple[str, tuple[tuple[str, str], ...]]]:
    """Quotation marks are taken off, and backslashes stay."""
    steps, at = [], 0
    while step := _STEP.match(text, at):
        settings = [(key, "".join(value)) for key, *value in _SETTING.findall(step["settings"])]
        if len(dict(settings)) < len(settings):
            raise MetError(f"a setting is given twice in {quote(step[0].strip(' |'))}")
        steps.append((step[1], tuple(sorted(settings))))
        if not step["bar"]:
            return steps
        at = step.end()
    place = quote(text[at:].strip()) if text[at:].strip() else "its end"
    raise MetError(
        f"cannot read the Lucene chain at {place}. Write it as {_EXAMPLE}, and quote a value that holds a space or a |"
    )


def _found(name: str, kinds: Sequence[Kind]) -> Step | None:
    return next((Step(kind, names(kind)[name.lower()]) for kind in kinds if name.lower() in names(kind)), None)


def _misplaced(name: str, has_tokeniser: bool) -> MetError | None:
    if (step := _found(name, _KINDS)) is None:
        return None
    if step.kind == "analyser":
        return MetError(f"{step.name} is a whole analyser, and no step of a chain. Write lucene:{step.name} alone")
    if step.kind == "tokeniser":
        return MetError(f"{step.name} is a tokeniser, and the chain already has one")
    if has_tokeniser:
        return MetError(f"{step.name} is a char filter, so it goes before the tokeniser")
    order = f"standard | {step.name}" if step.kind == "token filter" else f"{step.name} | standard"
    whole = "".join(f". The whole analyser is {each}" for each in _of_language(name))
    return MetError(f"{step.name} is a {step.kind}, where the chain needs a tokeniser. Write {order}{whole}")


def _unknown(name: str, kinds: Sequence[Kind]) -> MetError:
    known = {lower: spelt for kind in kinds for lower, spelt in names(kind).items()}
    parts = re.split(r"[_.-]", re.sub(r"(?:token|char)?(?:filter|tokenizer)(?:factory)?$", "", name.lower()))
    spellings = "".join(parts), "".join(_IN_LUCENE.get(part, part) for part in parts).lower()
    nearest = [known[each] for each in spellings if each in known][:1]
    nearest = nearest or (_of_language(name) if "analyser" in kinds else [])
    nearest = nearest or [known[each] for each in get_close_matches(spellings[1], known, _NEAREST)]
    hint = f"Did you mean {' or '.join(nearest)}?" if nearest else f"Write GermanAnalyzer, or a chain like {_EXAMPLE}"
    return MetError(f"Lucene has no {' or '.join(kinds)} {quote(name)}. {hint}")


def _of_language(name: str) -> list[str]:
    """The analysers whose names hold that of the language."""
    code = language_code(name)
    language = (language_name(code) if code else name).lower()
    found = [each for each in names("analyser").values() if language in map(str.lower, re.split("(?=[A-Z])", each))]
    return found[:_NEAREST]
