"""The analysers that specs can name: met's own, and those that other packages add. Each is imported on demand."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from met._util.digest import Recipe
from met.analysers.analyser import Analyse, Analyser, Sees
from met.analysers.spec import Spec
from met.analyses import Analyses, Lexicon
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
    learns: bool | None = False  # whether the other words bear on an analysis; None unless the spec's `learns` says
    segments: bool = False  # whether it is known to give a word several terms
    runs_users_code: bool = False
    plug_in: bool = False


_OWN, _USERS = "met.analysers.builtin", "met.analysers.external"

BUILT_IN = {
    "none": Entry(f"{_OWN}.cuts:none", "none", "No stemming: the baseline"),
    "trunc": Entry(f"{_OWN}.cuts:trunc", "trunc:N", "The first N code points"),
    "ngram": Entry(f"{_OWN}.cuts:ngram", "ngram:N", "Every run of N code points", segments=True),
    "light": Entry(f"{_OWN}.light:light", "light:LANG", "Strips listed suffixes", LIGHT_LANGUAGES, "pystemmer"),
    "lucene": Entry(
        f"{_OWN}.lucene:lucene", "lucene:LANG", "Normalises and stems as Elasticsearch and Solr do", LUCENE_LANGUAGES
    ),
    "normalise": Entry(
        f"{_OWN}.lucene:normalise", "normalise:LANG", "Lucene's normalisers alone; indic serves nine scripts",
        (*LUCENE_LANGUAGES, "indic"),
    ),
    "snowball": Entry(
        f"{_OWN}.snowball:snowball", "snowball:LANG", "The Snowball stemmers", f"{_OWN}.snowball:languages", "pystemmer"
    ),
    "yass": Entry(f"{_OWN}.yass:yass", "yass", "Clusters the words by a prefix distance", learns=True),
    "gras": Entry(f"{_OWN}.gras:gras", "gras", "Groups words that differ by frequent suffix pairs", learns=True),
    "auto": Entry(
        f"{_OWN}.auto:auto", "auto", "met's own: terms at several grains, weighted by burstiness", learns=True,
        segments=True,
    ),
    "morfessor": Entry(
        f"{_OWN}.morfessor:morfessor", "morfessor", "Morfessor Baseline, trained on the commonest words",
        library="morfessor", extra="morfessor", learns=True, segments=True,
    ),
    "hf": Entry(
        f"{_OWN}.subwords:subwords", "hf:MODEL", "A subword tokeniser from Hugging Face or a file",
        library="tokenizers", extra="hf", locate=f"{_OWN}.subwords:locate", segments=True,
    ),
    "hunspell": Entry(
        f"{_OWN}.hunspell:hunspell", "hunspell:DICT", "The stems of a Hunspell dictionary",
        library="spylls", extra="hunspell", locate=f"{_OWN}.hunspell:locate",
    ),
    "simplemma": Entry(
        f"{_OWN}.simplemma:simplemma", "simplemma:LANG", "Lemmas from simplemma's word lists",
        f"{_OWN}.simplemma:languages", library="simplemma", extra="simplemma",
    ),
    "cmd": Entry(
        f"{_USERS}.programs:program", "cmd:COMMAND", "Your program",
        locate=f"{_USERS}.programs:locate", repeatable=False, learns=None,
    ),
    "py": Entry(
        f"{_USERS}.python_code:python_code", "py:MODULE:FUNCTION", "Your Python function of a word",
        locate=f"{_USERS}.python_code:locate", repeatable=False, runs_users_code=True,
    ),
}  # fmt: skip

# These see more than words. A factory takes the argument and the base folder, and gives the Analyser itself.
DEPLOYED = {
    "lucene": Entry(
        "met.analysers.lucene.chains:chain", "lucene:CHAIN", "A real Lucene analyser, or a chain of its factories",
        library="jgo", extra="lucene",
    ),
    "opensearch": Entry(
        f"{_USERS}.opensearch:opensearch", "opensearch:URL/INDEX#ANALYSER",
        "An analyser of your OpenSearch or Elasticsearch, which is sent the text",
    ),
    "text": Entry(f"{_USERS}.whole_texts:text", "text:py:…|cmd:…", "Your function or program, given whole texts"),
    "spacy": Entry(
        f"{_OWN}.spacy:spacy", "spacy:MODEL", "The lemmas of a spaCy pipeline, in context",
        library="spacy", extra="spacy",
    ),
    "run": Entry(f"{_USERS}.runs:run", "run:FILE", "A TREC run from any engine"),
}  # fmt: skip


def build(spec: Spec, base: Path) -> Analyser:
    """The analyser that a spec names. Relative paths start from `base`."""
    entry = find(spec.name)
    if not _is_deployed(spec):
        assert entry
        return SpecAnalyser(spec, entry, base)
    factory = factory_of(DEPLOYED[spec.name])
    _check_shape(spec, DEPLOYED[spec.name], factory, [spec.argument, base])
    analyser: Analyser = factory(spec.argument, base, **spec.parameters)
    return analyser


def is_self_contained(spec: Spec) -> bool:
    """Whether it is a built-in that reads no file, fetches nothing and runs none of the user's code."""
    return spec.name in BUILT_IN and BUILT_IN[spec.name].locate is None and not _is_deployed(spec)


def _is_deployed(spec: Spec) -> bool:
    is_without_java = spec.name == "lucene" and language_code(spec.argument or "") in LUCENE_LANGUAGES
    return spec.name in DEPLOYED and not is_without_java


class SpecAnalyser(Analyser):
    """The analyser that a spec names. Relative paths start from `base`. A copy in another process is built anew."""

    def __init__(self, spec: Spec, entry: Entry, base: Path) -> None:
        self._spec, self._entry, self._base = spec, entry, base.absolute()
        factory = factory_of(entry)
        arguments: list[Any] = [spec.argument] if spec.argument else []
        _check_shape(spec, entry, factory, arguments)
        if entry.locate:
            arguments = [resolve_name(entry.locate)(spec.argument, base)]
        self._files = arguments[0] if entry.locate and entry.repeatable else []
        self._learns = spec.parameters.get("learns") if entry.learns is None else entry.learns
        if not isinstance(self._learns, bool | None):
            raise MetError(f"{spec.name}'s learns is true or false, not {quote(self._learns)}")
        self.analyse: Analyse = factory(*arguments, **spec.parameters)

    def __reduce__(self) -> tuple[object, ...]:
        return SpecAnalyser, (self._spec, self._entry, self._base)

    def __call__(self, lexicon: Lexicon) -> Analyses:
        return self.analyse(lexicon)

    @property
    def sees(self) -> Sees:
        return "word" if self._learns is False else "list"

    @property
    def learns(self) -> bool:
        return bool(self._learns)

    @property
    def segments(self) -> bool:
        return self._entry.segments

    @property
    def recipe(self) -> Recipe | None:
        entry = self._entry
        return (
            Recipe(str(self._spec), self._files, [entry.library] if entry.library else []) if entry.repeatable else None
        )

    @property
    def is_thread_safe(self) -> bool:
        return not self._entry.runs_users_code


@cache
def plug_ins() -> dict[str, Entry]:
    """What installed packages offer. They cannot replace a built-in."""
    from importlib.metadata import entry_points

    found = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: (point.name, point.value))
    return {
        point.name.lower(): Entry(
            point.value, point.name, f"From {point.dist.name if point.dist else point.module}",
            repeatable=False, learns=None, runs_users_code=True, plug_in=True,
        )
        for point in found
        if point.name.lower() not in BUILT_IN | DEPLOYED
    }  # fmt: skip


def find(name: str) -> Entry | None:
    return BUILT_IN.get(name) or DEPLOYED.get(name) or plug_ins().get(name)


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
    if code in LIGHT_LANGUAGES and code != "ta":  # light:ta is Snowball's stemmer
        specs.append(f"light:{code}")
    if code in LUCENE_LANGUAGES:
        specs.append(f"lucene:{code}")
    if code in (languages_of(BUILT_IN["snowball"]) or ()):
        specs.append(f"snowball:{language_name(code).lower()}")
    return [*specs, *LEARNING_BASELINES]


def factory_of(entry: Entry) -> Callable[..., Any]:
    if entry.plug_in:
        return resolve_name(f"{_USERS}.python_code:plug_in_factory")(entry.factory)  # type: ignore[no-any-return]
    return resolve_name(entry.factory)  # type: ignore[no-any-return]


def parameters_of(factory: Callable[..., Any]) -> dict[str, Any]:
    """The parameters that a spec may set, with their defaults."""
    declared = inspect.signature(factory, annotation_format=Format.FORWARDREF).parameters.values()
    return {each.name: each.default for each in declared if each.default is not each.empty}


def _check_shape(spec: Spec, entry: Entry, factory: Callable[..., Any], arguments: Sequence[object]) -> None:
    if not entry.plug_in and bool(spec.argument) != (":" in entry.usage):
        problem = "takes nothing after a colon" if spec.argument else "needs something after a colon"
        raise MetError(f"{quote(spec)}: {spec.name} {problem}. Write {entry.usage}; `met analysers` lists parameters")
    signature, known = inspect.signature(factory, annotation_format=Format.FORWARDREF), parameters_of(factory)
    open_ended = entry.plug_in or any(each.kind == each.VAR_KEYWORD for each in signature.parameters.values())
    for key in () if open_ended else spec.parameters:
        if key not in known:
            raise unknown(f"parameter of {spec.name}", key, known) if known else _takes_none(spec)
    try:
        signature.bind(*arguments, **spec.parameters)
    except TypeError as error:
        raise MetError(f"{spec}: {error}") from error


def _takes_none(spec: Spec) -> MetError:
    return MetError(f"{quote(spec)}: {spec.name} has no parameters")
