"""Systems: whatever users give, as named analysers."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from met.analysers.file import from_file
from met.analysers.python_objects import from_dict, from_function
from met.analysers.registry import BUILT_IN, build
from met.analysers.spec import parse_spec
from met.analyses import Analyser
from met.errors import MetError, quote, unknown
from met.formats.source import Encodings, Source, plain_name


@dataclass(frozen=True)
class System:
    name: str
    analyse: Analyser
    source: Source | None = None  # the file, if the system is one


# A spec or path, perhaps as `NAME=...`; a Path, which is always a file; a dict; a function; or `(name, any of those)`.
SystemLike: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Callable[[str], Any] | tuple[str, Any] | System"

BASELINE = "none"


def load_systems(given: Iterable[Any], encodings: Encodings = None, language: str | None = None) -> list[System]:
    """Systems with distinct names, in the order given. Lists are flattened."""
    flat = [item for entry in given for item in (entry if isinstance(entry, list) else [entry])]
    systems = [load_system(item, encodings) for item in flat]
    uses = Counter(system.name for system in systems)
    systems = [replace(s, name=str(s.source)) if s.source and uses[s.name] > 1 else s for s in systems]
    seen: Counter[str] = Counter()
    for at, system in enumerate(systems):
        seen[system.name] += 1
        if seen[system.name] > 1:
            systems[at] = replace(system, name=f"{system.name} ({seen[system.name]})")
    return systems


def load_system(given: SystemLike, encodings: Encodings = None) -> System:
    if isinstance(given, System):
        return given
    if isinstance(given, tuple) and len(given) == 2:
        return replace(load_system(given[1], encodings), name=given[0])
    if isinstance(given, str):
        return _from_text(given, encodings)
    if isinstance(given, os.PathLike):
        return _from_path(Path(given), encodings)
    if isinstance(given, Mapping):
        return System("dict", from_dict(given, "the dict"))
    if callable(given):
        name = getattr(given, "__name__", type(given).__name__).strip("<>")
        return System(name, from_function(given, name))
    raise MetError(f"a system is a spec, a path, a dict or a function, not {quote(given)}")


def _from_text(text: str, encodings: Encodings) -> System:
    kind = re.split(r"[:(\s]", text.strip(), maxsplit=1)[0].lower()
    is_file = os.path.exists(text) and not os.path.isdir(text)  # noqa: PTH110, PTH112 (Path raises on long names)
    if kind in BUILT_IN and is_file:
        raise MetError(f"{quote(text)} is both a spec and a file here. For the file write ./{text}; else rename it")
    if kind in BUILT_IN:
        spec = replace(parse_spec(text), name=kind)
        return System(str(spec), build(spec))
    if not is_file and (named := re.fullmatch(r"([^=:(/]+)=(.+)", text, re.DOTALL)):
        return replace(_from_text(named[2], encodings), name=named[1].strip())
    if not is_file and re.fullmatch(r"\w+(?:[:(].*)?", text):
        raise MetError(f"{quote(text)} is no file, and an {unknown('analyser', kind, BUILT_IN)}")
    return _from_path(Path(text).expanduser(), encodings)


def _from_path(path: Path, encodings: Encodings) -> System:
    if not path.exists():
        raise MetError(f"{path}: no such file")
    source = Source.of(path, "systems", encodings)
    return System(plain_name(path).stem, from_file(source), source)
