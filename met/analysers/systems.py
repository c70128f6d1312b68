"""Systems: whatever users give, as named analysers."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from met.analysers import registry
from met.analysers.analyser import fingerprint
from met.analysers.chain import chain
from met.analysers.external.files import from_file
from met.analysers.external.python_objects import from_dict, from_function
from met.analysers.spec import is_spec, parse_parameters, parse_spec, split_outside_quotes, split_parameters
from met.analyses import Analyser
from met.errors import MetError, one_of, printable, quote, unknown
from met.io.source import Encodings, PathName, Source, column_names, plain_name


@dataclass(frozen=True)
class System:
    name: str
    analyse: Analyser
    source: Source | None = None  # the file, if the system is one
    identify: Callable[[], str | None] = field(default=lambda: None, repr=False, compare=False)
    learns: bool = False  # whether it is known to learn from the words that it is given

    @cached_property
    def fingerprint(self) -> str | None:
        """Changes whenever the output for one lexicon could. None if only running the system can tell."""
        return self.identify()


# A spec or path, perhaps as `NAME=...`; a Path, which is always a file; a dict; a function; or `(name, any of those)`.
SystemLike: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Callable[[str], Any] | tuple[str, Any] | System"

BASELINE = "none"
BASELINES = "baselines"
_LINK = ">>"
_ROLES = ("word", "analysis", "lemma", "pos", "features")  # of a file's columns
_RUNS_CODE = r"(?i)\b(?:cmd|py)\s*[:(]"


def load_systems(
    given: Iterable[Any],
    encodings: Encodings = None,
    language: str | None = None,
    base: PathName | None = None,
    *,
    with_learners: bool = True,
) -> list[System]:
    """Systems with distinct names, in the order given. Lists are flattened, and `baselines` is spelt out.

    `with_learners` says whether `baselines` includes the analysers that learn.
    """
    flat = [item for entry in given for item in (entry if isinstance(entry, list) else [entry])]
    systems = [load_system(item, encodings, base) for item in _with_baselines(flat, language, with_learners)]
    uses = Counter(system.name for system in systems)
    systems = [replace(s, name=printable(str(s.source))) if s.source and uses[s.name] > 1 else s for s in systems]
    seen: Counter[str] = Counter()
    for at, system in enumerate(systems):
        seen[system.name] += 1
        if seen[system.name] > 1:
            systems[at] = replace(system, name=f"{system.name} ({seen[system.name]})")
    return systems


def is_baselines(given: object) -> bool:
    return isinstance(given, str) and given.strip().lower() == BASELINES


def _with_baselines(given: list[Any], language: str | None, with_learners: bool) -> list[Any]:
    named = {item.strip().lower() for item in given if isinstance(item, str)}
    if not with_learners:
        named.update(registry.LEARNING_BASELINES)
    spelt_out = []
    for item in given:
        if is_baselines(item):
            spelt_out += [spec for spec in registry.baselines(language) if spec not in named]
            named.update(registry.baselines(language))
        else:
            spelt_out.append(item)
    return spelt_out


def load_system(given: SystemLike, encodings: Encodings = None, base: PathName | None = None) -> System:
    """Relative paths start from `base`, where programs also run. It defaults to the current folder."""
    if isinstance(given, System):
        return given
    if isinstance(given, tuple) and len(given) == 2:
        return replace(load_system(given[1], encodings, base), name=given[0])
    if isinstance(given, str):
        return _from_text(given, encodings, Path(base or ""))
    if isinstance(given, os.PathLike):
        return _from_path(Path(base or "", given), encodings, {})
    if isinstance(given, Mapping):
        return System("dict", from_dict(given, "the dict"))
    if callable(given):
        name = getattr(given, "__name__", type(given).__name__).strip("<>")
        return System(name, from_function(given, name))
    raise MetError(f"a system is a spec, a path, a dict or a function, not {quote(given)}")


def _from_text(text: str, encodings: Encodings, base: Path) -> System:
    if "\0" in text:
        raise MetError(f"a system cannot hold a NUL character, as {quote(text)} does")
    kind = re.split(r"[:(\s]", text.strip(), maxsplit=1)[0].lower()
    if path := _existing_file(text, base):
        if kind in registry.BUILT_IN and is_spec(text):
            raise MetError(f"{quote(text)} is both a spec and a file here. For the file write ./{text}; else rename it")
        return _from_path(path, encodings, {})
    if re.search(_RUNS_CODE, text) and os.path.lexists(base / text):  # a folder or broken link, as a shell's * gives
        return _from_path(base / text, encodings, {})
    if named := re.fullmatch(r"\s*([^=:(/>\s][^=:(/>]*)=(.+)", text, re.DOTALL):
        return replace(_from_text(named[2].strip(), encodings, base), name=named[1].strip())
    links = split_outside_quotes(text, _LINK)
    if not all(links):
        raise MetError(f"a system is missing in {quote(text)}")
    if len(links) > 1:
        return _from_links([_from_text(link, encodings, base) for link in links])
    if re.fullmatch(r"[\w-]+", kind) and (entry := registry.find(kind)) and (is_spec(text) or "." not in text):
        return _from_spec(text, kind, entry, base)
    name, parameters = split_parameters(text)
    if path := _existing_file(name, base):
        return _from_path(path, encodings, parse_parameters(parameters))
    if kind == BASELINES:
        raise MetError(f"{BASELINES} stands for several systems, so it cannot be named, chained or used as one")
    if re.fullmatch(r"\w+(?:[:(].*)?", text, re.DOTALL) and not os.path.isdir(base / text):  # noqa: PTH112
        known = [*registry.BUILT_IN, *registry.plug_ins(), BASELINES]
        raise MetError(f"{quote(text)} is no file, and an {unknown('analyser', kind, known)}")
    return _from_path(base / os.path.expanduser(name), encodings, {})  # noqa: PTH111


def _existing_file(text: str, base: Path) -> Path | None:
    path = base / os.path.expanduser(text)  # noqa: PTH111 (Path raises on long names and unknown users)
    return path if os.path.exists(path) and not os.path.isdir(path) else None  # noqa: PTH110, PTH112


def _from_spec(text: str, kind: str, entry: registry.Entry, base: Path) -> System:
    spec = replace(parse_spec(text), name=kind)
    analyser, files = registry.build(spec, entry, base)
    if not entry.repeatable:
        return System(str(spec), analyser)
    return System(
        str(spec), analyser, identify=lambda: fingerprint(str(spec), entry.library, files), learns=entry.learns
    )


def _from_links(links: list[System]) -> System:
    def identify() -> str | None:
        parts = [link.fingerprint for link in links]
        return None if None in parts else fingerprint(parts)

    name = f" {_LINK} ".join(link.name for link in links)
    learns = any(link.learns for link in links)
    return System(name, chain([link.analyse for link in links]), identify=identify, learns=learns)


def _from_path(path: Path, encodings: Encodings, parameters: dict[str, Any]) -> System:
    if not os.path.exists(path):  # noqa: PTH110
        raise MetError(f"{path}: no such file")
    if path.is_dir():
        raise MetError(f"{path} is a folder, where a system is needed")
    given = {one_of("parameter of a file", key, ("format", "use", *_ROLES)): value for key, value in parameters.items()}
    columns = tuple((role, column_names(given[role])) for role in _ROLES if role in given)
    source = replace(Source.of(path, "systems", encodings), columns=columns)
    options = {key: str(value) for key, value in given.items() if key not in _ROLES}
    reading = (path.suffixes, source.encoding, source.columns, options)
    return System(
        printable(plain_name(path).stem),
        from_file(source, **options),
        source,
        lambda: fingerprint(reading, files=[path]),
    )
