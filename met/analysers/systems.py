"""Systems: whatever users give, as analysers with distinct names."""

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from met.analysers import registry
from met.analysers.analyser import Analyser
from met.analysers.chain import Chain
from met.analysers.external.files import FileAnalyser
from met.analysers.external.python_objects import FunctionAnalyser, TableAnalyser, name_of
from met.analysers.external.runs import GivenRun
from met.analysers.external.text_functions import OnTexts
from met.analysers.rule_stemmer import RuleStemmer
from met.analysers.spec import (
    Spec,
    is_spec,
    parse_parameters,
    parse_spec,
    refuse_credentials,
    split_outside_quotes,
    split_parameters,
)
from met.analysers.text_analyser import TextAnalyser
from met.analyses import Analyses, Lexicon
from met.diagnostics import diagnose
from met.errors import MetError, examples, one_of, printable, quote, unknown
from met.io.archives import plain_name
from met.io.morphology.held import held_table, is_table
from met.io.rule_files import is_rule_file, read_rules
from met.io.source import Encodings, PathName, Source
from met.results import BASELINE

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

# Words with their analyses.
type TableLike = Mapping[str, Any] | pd.DataFrame | pl.DataFrame
# A spec or path, perhaps as `NAME=...`; a Path, which is always a file; a table; a function; or `(name, any of those)`.
type SystemLike = PathName | TableLike | Callable[[str], Any] | OnTexts | tuple[str, Any]

BASELINES = "baselines"
LANG = "{lang}"
_LINK = ">>"
_NAMED = re.compile(r"\s*([^=:(/>\s][^=:(/>]*)=(.+)", re.DOTALL)
_LANG_ARGUMENT = re.compile(r"((?:^|>>)\s*\w+):\{lang\}(?=$|\s*>>|\()")
_RUNS_CODE = r"(?i)\b(?:cmd|py)\s*[:(]"


@dataclass(frozen=True)
class System:
    name: str
    analyser: Analyser
    origin: str = ""  # the path or spec that it was loaded from
    is_named: bool = False  # whether the user chose its name
    full_name: str | None = None  # tells it from a namesake, as a file's path does


@dataclass(frozen=True)
class Unusable(Analyser):
    """A system that could not be loaded, where the others are to go on."""

    problem: str

    def __call__(self, lexicon: Lexicon) -> Analyses:
        raise MetError(self.problem)


@dataclass(frozen=True)
class Loader:
    """All that bears on what a system means."""

    encodings: Encodings = None
    language: str | None = None  # for `baselines`
    base: Path = Path()  # where relative paths start, and where programs run
    lang: str | None = None  # what {lang} stands for
    with_learners: bool = True  # whether `baselines` holds the analysers that learn
    keep_going: bool = False  # whether a system that cannot be loaded is `Unusable`, and no error
    follows_files: bool = True  # whether a file of rules may name another file as its base
    within: tuple[Path, ...] = ()  # the files of rules that lead here
    is_only_lang: bool = False  # whether {lang} stands for the same on every dataset
    taken: frozenset[str] = frozenset()  # names that users gave to systems, on any dataset

    def systems(self, given: Iterable[Any]) -> list[System]:
        """In the order given. Lists are flattened, and `baselines` is spelt out."""
        given = list(given)
        refuse_credentials(given)  # even with `keep_going`, since a failed system is stored under its spec
        return with_distinct_names([self._tried(item) for item in self._with_baselines(self._flat(given))])

    def system(self, given: SystemLike | System) -> System:
        refuse_credentials(given)
        if isinstance(given, System):  # a command has loaded or made it
            return given
        if isinstance(given, tuple) and self._is_named_pair(given):
            return replace(self.system(given[1]), name=given[0], is_named=True)
        if isinstance(given, str) and self.lang and LANG in given:
            system = self._from_text(given.replace(LANG, self.lang))
            if system.is_named or self.is_only_lang:
                return system
            return replace(system, name=self._name_of(given), full_name=given.strip())
        if isinstance(given, str):
            return self._from_text(given)
        if isinstance(given, os.PathLike):
            return self._from_path(self.base / given, {})
        if is_table(given):
            name = "dict" if isinstance(given, Mapping) else "frame"
            table = held_table(given, f"the {name}")
            return System(name, FileAnalyser(table) if isinstance(table, Source) else TableAnalyser(table))
        if isinstance(given, OnTexts):
            return System(name_of(given.function), given.analyser())
        if callable(given):
            return System(name_of(given), FunctionAnalyser(given, name_of(given)))
        raise MetError(f"a system is a spec, a path, a dict, a frame or a function, not {quote(given)}")

    def _name_of(self, spec: str) -> str:
        """Over several languages it has one name: `light:{lang}` is `light`, unless that name is taken."""
        if self.lang and self.is_only_lang:
            return spec.strip().replace(LANG, self.lang)
        name = _LANG_ARGUMENT.sub(r"\1", spec.strip())
        return spec.strip() if name in self.taken else name

    def _flat(self, given: Iterable[Any]) -> list[Any]:
        def holds_several(item: object) -> bool:
            return isinstance(item, list) or (isinstance(item, tuple) and not self._is_named_pair(item))

        return [each for item in given for each in (self._flat(item) if holds_several(item) else [item])]

    def _is_named_pair(self, given: tuple[Any, ...]) -> bool:
        if len(given) != 2 or not isinstance(name := given[0], str):
            return False
        if not (isinstance(given[1], str) and given[1] == name) and self._is_a_system(name):
            raise MetError(
                f"the pair that begins with {quote(name)} could be two systems, or one system under that name. "
                "Put several systems in a list, or choose a name that is no system"
            )
        return True

    def _is_a_system(self, text: str) -> bool:
        """Judged by its shape, since loading one may fetch or run something."""
        if "\0" in text:
            return False
        text = named[2] if (named := _NAMED.fullmatch(text)) else text
        if is_baselines(text) or _LINK in text or self._existing_file(split_parameters(text)[0]):
            return True
        entry = registry.find(_kind(text))
        return bool(entry and is_spec(text) and (":" in text or ":" not in entry.usage))

    def _with_baselines(self, given: list[Any]) -> list[Any]:
        named = {item.strip().lower() for item in given if isinstance(item, str)}
        if BASELINES in named and not self.with_learners:
            diagnose("baselines-without-learners", systems=registry.LEARNING_BASELINES)
            named.update(registry.LEARNING_BASELINES)
        spelt_out = []
        for item in given:
            if is_baselines(item):
                spelt_out += [spec for spec in registry.baselines(self.language) if spec not in named]
                named.update(registry.baselines(self.language))
            else:
                spelt_out.append(item)
        return spelt_out

    def _tried(self, given: Any) -> System:
        try:
            return self.system(given)
        except MetError as error:
            if not self.keep_going or not isinstance(given, str):
                raise
            named = _NAMED.fullmatch(given)
            name = named[1].strip() if named else self._name_of(given)
            return System(name, Unusable(str(error)), given, is_named=bool(named))

    def _from_text(self, text: str) -> System:
        if "\0" in text:
            raise MetError(f"a system cannot hold a NUL character, as {quote(text)} does")
        kind, place = _kind(text), self.base / text
        if path := self._existing_file(text):
            if kind in registry.BUILT_IN | registry.DEPLOYED and is_spec(text):
                raise MetError(
                    f"{quote(text)} is both a spec and a file here. For the file write ./{text}; else rename it"
                )
            return self._from_path(path, {})
        if re.search(_RUNS_CODE, text) and os.path.lexists(place):  # a folder or broken link, as a shell's * gives
            return self._from_path(place, {})
        if named := _NAMED.fullmatch(text):
            return replace(self._from_text(named[2].strip()), name=named[1].strip(), is_named=True)
        texts = split_outside_quotes(text, _LINK)
        if not all(texts):
            raise MetError(f"a system is missing in {quote(text)}")
        if len(texts) > 1:
            links = list(map(self._from_text, texts))
            for link in links:
                require_words(link, _LINK)
            return System(
                f" {_LINK} ".join(link.name for link in links), Chain([link.analyser for link in links]), text
            )
        if re.fullmatch(r"[\w-]+", kind) and registry.find(kind) and (is_spec(text) or "." not in text):
            spec = replace(parse_spec(text), name=kind)
            return self._from_spec(spec)
        name, parameters = split_parameters(text)
        if path := self._existing_file(name):
            return self._from_path(path, parse_parameters(parameters))
        if kind == BASELINES:
            raise MetError(f"{BASELINES} stands for several systems, so it cannot be named, chained or used as one")
        if re.fullmatch(r"\w+(?:[:(].*)?", text, re.DOTALL) and not os.path.isdir(place):  # noqa: PTH112
            known = [*(registry.BUILT_IN | registry.DEPLOYED), *registry.plug_ins(), BASELINES]
            raise MetError(f"{quote(text)} is no file, and an {unknown('analyser', kind, known)}")
        return self._from_path(self.base / os.path.expanduser(name), {})  # noqa: PTH111

    def _from_spec(self, spec: Spec) -> System:
        """A run goes by its file's name, as a submission does."""
        analyser = registry.build(spec, self.base)
        if not isinstance(analyser, GivenRun):
            return System(str(spec), analyser, str(spec))
        path = analyser.source.path
        run = GivenRun(Source.of(path, "systems", self.encodings))
        return System(printable(plain_name(path).stem), run, str(spec), full_name=printable(str(spec)))

    def _existing_file(self, text: str) -> Path | None:
        path = self.base / os.path.expanduser(text)  # noqa: PTH111 (Path raises on long names and unknown users)
        return path if os.path.exists(path) and not os.path.isdir(path) else None  # noqa: PTH110, PTH112

    def _from_path(self, path: Path, parameters: dict[str, Any]) -> System:
        if not os.path.exists(path):  # noqa: PTH110
            raise MetError(f"{path}: no such file")
        if path.is_dir():
            raise MetError(f"{path} is a folder, where a system is needed")
        name, source = printable(plain_name(path).stem), Source.of(path, "systems", self.encodings)
        if is_rule_file(source):
            return System(name, self.rule_stemmer(source, parameters), str(path), full_name=printable(str(path)))
        return System(name, FileAnalyser.of(source, **parameters), str(path), full_name=printable(str(path)))

    def rule_stemmer(self, source: Source, parameters: dict[str, Any]) -> RuleStemmer:
        """A file never makes met run or fetch anything, and a submitted one reads no other file."""
        rules = read_rules(source)
        given = {one_of("parameter of a file of rules", key, ["from"]): value for key, value in parameters.items()}
        if given:
            base = self.system(str(given["from"]))
        elif rules.base is None:
            return RuleStemmer(rules, source.path)
        elif source.path.resolve() in self.within:
            raise MetError(f"{source} is built on itself")
        else:
            own = replace(self, base=source.path.parent, within=(*self.within, source.path.resolve()))
            try:
                if not own.is_inert(rules.base):
                    raise own._not_inert(source, rules.base)
                base = own.system(rules.base)
            except MetError as error:
                raise MetError(f"{source} is built on {quote(rules.base)}: {error}") from error
        require_words(base, str(source))
        return RuleStemmer(replace(rules, base=rules.base or base.name), source.path, base.analyser)

    def _not_inert(self, source: Source, base: str) -> MetError:
        if not self.follows_files:
            return MetError("a submission may be built only on a built-in, such as snowball:LANG")
        if base.startswith("<"):
            return MetError(f"that was an object in Python. Name a file or a py: function: {source}(from=SYSTEM)")
        if not registry.find(_kind(base)) and not re.search(r"[=(]", base):
            return MetError(f"there is no such file in {self.base}, and no such analyser")
        return MetError(
            "met loads that only if you name it yourself, since a file could name any program. If you trust it, give "
            f"{shlex.quote(with_base(source, base))}"
        )

    def is_inert(self, text: str) -> bool:
        """Whether it names only built-ins that take no files, or else a file to read."""
        if self._existing_file(text):
            return self.follows_files
        links = split_outside_quotes(text, _LINK)
        return all(
            is_spec(link)
            and registry.is_self_contained(replace(parse_spec(link), name=_kind(link)))
            and not _NAMED.fullmatch(link)
            and not self._existing_file(link)
            for link in links
        )


def with_base(file: object, base: str) -> str:
    """The system that a file of rules is, with its base named."""
    quoted = r"\u0022".join(json.dumps(part, ensure_ascii=False)[1:-1] for part in base.split('"'))
    return f'{file}(from="{quoted}")'


def require_words(system: System, taker: str) -> None:
    """Where a system's terms for each word alone would pass for those that it gives in running text."""
    if isinstance(system.analyser, TextAnalyser | GivenRun):
        raise MetError(f"{taker} takes analysers of words, and {system.name} is none. `met score` takes it as it is")


def chosen_names(given: Iterable[Any]) -> set[str]:
    """Those written as NAME=SYSTEM."""
    return {named[1].strip() for each in given if isinstance(each, str) and (named := _NAMED.fullmatch(each))}


def is_baselines(given: object) -> bool:
    return isinstance(given, str) and given.strip().lower() == BASELINES


def with_distinct_names(systems: list[System]) -> list[System]:
    """Names that the user chose must differ. Of other namesakes, files go by their paths and the rest are numbered."""
    chosen = Counter(
        each.name for each in systems if each.is_named and (each.name, each.origin) != (BASELINE, BASELINE)
    )
    if repeated := [name for name, uses in chosen.items() if uses > 1 or name == BASELINE]:
        raise MetError(
            f"several systems are called {examples(repeated)}"
            + (", counting no stemming" if BASELINE in repeated else "")
            + ". Give each its own name, as in NAME=SYSTEM"
        )
    uses = Counter([BASELINE, *(each.name for each in systems if each.origin != BASELINE)])
    taken, distinct = set(chosen), []
    for system in systems:
        if not system.is_named or system.name == BASELINE:
            name = numbered = system.full_name if system.full_name and uses[system.name] > 1 else system.name
            number = 1
            while numbered in taken or (numbered == BASELINE and system.origin != BASELINE):
                number += 1
                numbered = f"{name} ({number})"
            system = replace(system, name=numbered)
        taken.add(system.name)
        distinct.append(system)
    return distinct


def _kind(text: str) -> str:
    return re.split(r"[:(\s]", text.strip(), maxsplit=1)[0].lower()
