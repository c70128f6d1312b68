"""The analysers that specs can name: met's own, and those that other packages add. Each is imported on demand."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from met.analysers.spec import Spec
from met.analyses import Analyser
from met.errors import MetError, quote, unknown
from met.languages import language_code, language_name

ENTRY_POINT_GROUP = "met.analysers"
LIGHT_LANGUAGES = ("bn", "gu", "hi", "mr", "or", "ta")
LUCENE_LANGUAGES = ("bn", "hi")
LEARNING_BASELINES = ("yass", "gras", "auto")


@dataclass(frozen=True)
class Entry:
    """The factory takes the spec's argument by position, and its parameters by keyword."""

    factory: str
    usage: str
    summary: str
    languages: tuple[str, ...] | str | None = None  # codes, or the function that asks a library for them; None for any
    library: str | None = None  # the distribution whose version bears on the output
    extra: str | None = None
    # Turns the argument and the base folder into what the factory takes instead of the argument.
    locate: str | None = None
    repeatable: bool = True  # whether the spec, the library and the located files fix the output
    learns: bool = False  # whether a word's analysis depends on the other words
    plug_in: bool = False


def _own(target: str) -> str:
    return f"met.analysers.{target}"


BUILT_IN = {
    "none": Entry(_own("builtin.cuts:none"), "none", "No stemming: the baseline"),
    "trunc": Entry(_own("builtin.cuts:trunc"), "trunc:N", "The first N code points"),
    "ngram": Entry(_own("builtin.cuts:ngram"), "ngram:N", "Every run of N code points"),
    "light": Entry(_own("builtin.light:light"), "light:LANG", "Strips listed suffixes", LIGHT_LANGUAGES, "pystemmer"),
    "lucene": Entry(
        _own("builtin.lucene:lucene"), "lucene:LANG", "Normalises and stems as Elasticsearch and Solr do", LUCENE_LANGUAGES
    ),
    "normalise": Entry(
        _own("builtin.lucene:normalise"), "normalise:LANG", "Lucene's normalisers alone; indic serves nine scripts",
        (*LUCENE_LANGUAGES, "indic"),
    ),
    "snowball": Entry(
        _own("builtin.snowball:snowball"), "snowball:LANG", "The Snowball stemmers", _own("builtin.snowball:languages"), "pystemmer"
    ),
    "yass": Entry(_own("builtin.yass:yass"), "yass", "Clusters the words by a prefix distance", learns=True),
    "gras": Entry(_own("builtin.gras:gras"), "gras", "Groups words that differ by frequent suffix pairs", learns=True),
    "auto": Entry(_own("builtin.auto:auto"), "auto", "met's own: terms at several grains, weighted by burstiness", learns=True),
    "morfessor": Entry(
        _own("builtin.morfessor:morfessor"), "morfessor", "Morfessor Baseline, trained on the commonest words",
        library="morfessor", extra="morfessor", learns=True,
    ),
    "hf": Entry(
        _own("builtin.subwords:subwords"), "hf:MODEL", "A subword tokeniser from Hugging Face or a file", None,
        "tokenizers", "hf", _own("builtin.subwords:locate"),
    ),
    "hunspell": Entry(
        _own("builtin.hunspell:hunspell"), "hunspell:DICT", "The stems of a Hunspell dictionary", None,
        "spylls", "hunspell", _own("builtin.hunspell:locate"),
    ),
    "simplemma": Entry(
        _own("builtin.simplemma:simplemma"), "simplemma:LANG", "Lemmas from simplemma's word lists",
        _own("builtin.simplemma:languages"), "simplemma", "simplemma",
    ),
    "cmd": Entry(
        _own("external.programs:program"), "cmd:COMMAND", "Your program", locate=_own("external.programs:locate"), repeatable=False
    ),
    "py": Entry(
        _own("external.python_code:python_code"), "py:MODULE:FUNCTION", "Your Python function of a word",
        locate=_own("external.python_code:locate"), repeatable=False,
    ),
}  # fmt: skip


@cache
def plug_ins() -> dict[str, Entry]:
    """What installed packages offer. They cannot replace a built-in."""
    from importlib.metadata import entry_points

    found = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: (point.name, point.value))
    return {
        point.name.lower(): Entry(
            point.value, point.name, f"From {point.dist.name if point.dist else point.module}",
            repeatable=False, plug_in=True,
        )
        for point in found
        if point.name.lower() not in BUILT_IN
    }  # fmt: skip


def find(name: str) -> Entry | None:
    return BUILT_IN.get(name) or plug_ins().get(name)


def languages_of(entry: Entry) -> Sequence[str] | None:
    if not isinstance(entry.languages, str):
        return entry.languages
    try:
        return list(resolve_name(entry.languages)())
    except MetError:  # its extra is not installed, so nothing can be ruled out
        return None


def baselines(language: str | None) -> list[str]:
    """The quick built-ins that need no extra and suit the language."""
    code = language_code(language or "")
    specs = ["trunc:4", "trunc:5", "ngram:3", "ngram:4"]
    specs += [f"light:{code}"] * (code in LIGHT_LANGUAGES and code != "ta")  # light:ta is Snowball's stemmer
    specs += [f"lucene:{code}"] * (code in LUCENE_LANGUAGES)
    specs += [f"snowball:{language_name(code).lower()}"] * (code in (languages_of(BUILT_IN["snowball"]) or ()))
    return [*specs, *LEARNING_BASELINES]


def factory_of(entry: Entry) -> Callable[..., Any]:
    if entry.plug_in:
        return resolve_name(_own("external.python_code:plug_in_factory"))(entry.factory)  # type: ignore[no-any-return]
    return resolve_name(entry.factory)  # type: ignore[no-any-return]


def parameters_of(factory: Callable[..., Any]) -> dict[str, Any]:
    """The parameters that a spec may set, with their defaults."""
    declared = inspect.signature(factory).parameters.values()
    return {each.name: each.default for each in declared if each.default is not each.empty}


def build(spec: Spec, entry: Entry, base: Path) -> tuple[Analyser, list[Path]]:
    """The analyser, and the files that it reads if it is repeatable."""
    factory = factory_of(entry)
    _check_shape(spec, entry, factory)
    arguments: list[Any] = [spec.argument] if spec.argument else []
    if entry.locate:
        arguments = [resolve_name(entry.locate)(spec.argument, base)]
    return factory(*arguments, **spec.parameters), arguments[0] if entry.locate and entry.repeatable else []


def _check_shape(spec: Spec, entry: Entry, factory: Callable[..., Any]) -> None:
    if not entry.plug_in and bool(spec.argument) != (":" in entry.usage):
        problem = "takes nothing after a colon" if spec.argument else "needs something after a colon"
        raise MetError(f"{quote(spec)}: {spec.name} {problem}. Write {entry.usage}; `met analysers` lists parameters")
    signature, known = inspect.signature(factory), parameters_of(factory)
    open_ended = entry.plug_in or any(each.kind == each.VAR_KEYWORD for each in signature.parameters.values())
    for key in () if open_ended else spec.parameters:
        if key not in known:
            raise unknown(f"parameter of {spec.name}", key, known) if known else _takes_none(spec)
    try:
        signature.bind(*[spec.argument] * bool(spec.argument), **spec.parameters)
    except TypeError as error:
        raise MetError(f"{spec}: {error}") from error


def _takes_none(spec: Spec) -> MetError:
    return MetError(f"{quote(spec)}: {spec.name} has no parameters")
