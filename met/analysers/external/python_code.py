"""Users' Python code as an analyser: `py:module:function`, `py:file.py:function` and other packages' entry points.

Each `py:` system gets its own copy of the user's modules, while installed libraries stay imported once.
"""

import functools
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from importlib import import_module, invalidate_caches
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, ModuleType
from typing import Any

from met._util.digest import digest, short
from met._util.progress import status
from met.analysers.analyser import Analyse
from met.analysers.external.printed import captured
from met.analysers.external.python_methods import function_in
from met.analysers.external.python_objects import FunctionAnalyser, describe, in_order
from met.analyses import Analyses, Lexicon
from met.errors import MetError

_one_at_a_time = threading.RLock()  # standard output, the import path and the folder belong to the whole process

_OUTPUT_ENDS = "\nWhat it printed ends:\n"
_ALWAYS_SHARED = {"__main__", "met"}


@dataclass(frozen=True)
class Target:
    name: str
    module: str | Path
    function: str
    folder: Path  # where its imports are looked for first

    def files(self) -> list[Path]:
        """The module's own, found without running anything. There is none if it is built in, or missing."""
        if isinstance(self.module, Path):
            return [self.module]
        places, spec = [str(self.folder), *sys.path], None
        for name in self.module.split("."):
            spec = PathFinder.find_spec(name, places)
            places = list(spec.submodule_search_locations or ()) if spec else []
        return [Path(spec.origin)] if spec and spec.origin else []


def locate(argument: str, base: Path) -> Target:
    module, _, function = (part.strip() for part in argument.rpartition(":"))
    if not module or not all(part.isidentifier() for part in function.split(".")):
        raise MetError(f"py:{argument} names no function. Write py:module:function or py:file.py:function")
    if not module.endswith(".py"):
        return Target(f"py:{argument}", module, function, base.absolute())
    file = base / os.path.expanduser(module)  # noqa: PTH111 (Path raises on unknown users)
    if not file.is_file():
        raise MetError(f"py:{argument}: there is no file {file}")
    return Target(f"py:{argument}", file.absolute(), function, file.absolute().parent)


def python_code(target: Target, /, **keywords: Any) -> Analyse:
    """The spec's parameters reach the function, or its class, as keywords."""
    function = UsersFunction(target, keywords)

    def analyse(lexicon: Lexicon) -> Analyses:
        with function.loaded() as of_word:
            return FunctionAnalyser(of_word, target.name)(lexicon)

    return analyse


class UsersFunction:
    """Its code is read once, when it is first needed. A copy in another process reads it anew."""

    def __init__(self, target: Target, keywords: dict[str, Any], code: UsersCode | None = None) -> None:
        self._target, self._keywords, self._modules = target, keywords, OwnModules(target.folder)
        self._code = code or UsersCode(target.name)

    def __reduce__(self) -> tuple[object, ...]:
        return UsersFunction, (self._target, self._keywords, self._code)

    @contextmanager
    def loaded(self) -> Iterator[Callable[[str], Any]]:
        """Call it only within the block."""
        with self._code.running(), self._modules.in_place():
            yield self._function

    @functools.cached_property
    def _function(self) -> Callable[[str], Any]:
        target = self._target
        module = _run_file(target.module) if isinstance(target.module, Path) else import_module(target.module)
        return function_in(module, target.function, self._keywords, target.name)


def plug_in_factory(reference: str) -> Callable[..., Analyse]:
    """An entry point's factory returns a function from a Lexicon to one analysis a word."""
    code = UsersCode(reference)
    with code.running():
        factory = resolve_name(reference)

    @functools.wraps(factory)
    def build(*arguments: Any, **parameters: Any) -> Analyse:
        with code.running():
            analyse_all = factory(*arguments, **parameters)

        def analyse(lexicon: Lexicon) -> Analyses:
            with code.running():
                return in_order(lexicon, analyse_all(lexicon), reference)

        return analyse

    return build


def _run_file(file: Path) -> ModuleType:
    """The file as it is now: neither an earlier import nor stale bytecode stands in for it."""
    spec = spec_from_file_location(f"met_user_{short(digest(file))}", file)
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    return module


class UsersCode:
    """One system's code. The end of what it prints is shown if it fails, and else once, but by no other process."""

    def __init__(self, name: str, is_shown: bool = False) -> None:
        self._name, self._is_shown = name, is_shown

    def __reduce__(self) -> tuple[object, ...]:
        return UsersCode, (self._name, True)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keep what it prints out of the results, undo a change of folder, and make its failure that system's error."""
        with _one_at_a_time, captured() as printed, chdir(Path.cwd()):
            try:
                yield
            except MetError as error:
                if not (tail := printed()):
                    raise
                raise MetError(error.problem + _OUTPUT_ENDS + tail, error.file, error.line) from error
            except (Exception, SystemExit) as error:
                tail = printed()
                raise MetError(f"{self._name} failed: {describe(error)}{tail and _OUTPUT_ENDS + tail}") from error
            tail = printed()
        if tail and not self._is_shown:
            self._is_shown = True
            status(f"what {self._name} printed ends:\n{tail}")


class OwnModules:
    """One system's modules, its part of the import path and its working folder. They show only within `in_place`."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self._path = [self._folder]
        self._modules: dict[str, ModuleType] = {}
        self._moved_to: Path | None = None
        self._libraries = _library_folders(self._folder)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """The import system belongs to the whole process, so only one such block may run at a time."""
        invalidate_caches()
        path, hidden = list(sys.path), _take(self._users_packages() | self._shadowed_packages())
        sys.modules.update(self._modules)
        sys.path[:0] = self._path
        sys.meta_path.insert(0, self)
        try:
            start = Path.cwd()
            with chdir(self._moved_to or start):
                yield
                self._moved_to = None if Path.cwd() == start else Path.cwd()
        finally:
            sys.meta_path.remove(self)
            self._modules = _take(self._users_packages())
            sys.modules.update(hidden)
            added = [entry for entry in sys.path if entry == self._folder or entry not in path]
            self._path = [entry for entry in added if not self._is_installed(entry)]
            sys.path[:] = [*path, *(entry for entry in added if entry not in (*path, *self._path))]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """What the other finders find, with the user's files read as they are now."""
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader and self._is_users(spec):
            spec.loader = _FromSource(name, spec.origin)
        return spec

    def _users_packages(self) -> set[str]:
        """A compiled package may not survive a second import, so one from outside the folder counts as a library."""
        specs = _imported()
        compiled = {
            _package(name)
            for name, spec in specs.items()
            if isinstance(spec.loader, ExtensionFileLoader) and not _is_under(spec.origin or "", [self._folder])
        }
        return {name for name, spec in specs.items() if "." not in name and self._is_users(spec)} - compiled

    def _shadowed_packages(self) -> set[str]:
        """Those imported from elsewhere that the folder has its own of."""
        kept = _ALWAYS_SHARED | sys.stdlib_module_names
        packages = {name: spec for name, spec in _imported().items() if "." not in name and name not in kept}
        found = filter(None, (PathFinder.find_spec(name, [self._folder]) for name in packages))
        return {spec.name for spec in found if spec.origin not in (None, packages[spec.name].origin)}

    def _is_users(self, spec: ModuleSpec) -> bool:
        if _package(spec.name) in _ALWAYS_SHARED:
            return False
        places = [spec.origin] if spec.has_location and spec.origin else list(spec.submodule_search_locations or ())
        return bool(places) and not any(map(self._is_installed, places))

    def _is_installed(self, place: str) -> bool:
        return _is_under(place, self._libraries)


class _FromSource(SourceFileLoader):
    """Bytecode passes for current after an edit that keeps the file's size and the second of its time."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def _library_folders(users_folder: str) -> list[str]:
    """Python's own, and any other on the import path that an installer has filled."""
    filled = [entry for entry in sys.path if entry and entry != users_folder and any(Path(entry).glob("*.dist-info"))]
    return [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), *filled]


def _is_under(place: str, folders: Sequence[str]) -> bool:
    return f"{place}{os.sep}".startswith(tuple(f"{folder}{os.sep}" for folder in folders))


def _imported() -> dict[str, ModuleSpec]:
    """Without waking any module that loads lazily."""
    modules = {name: module for name, module in sys.modules.copy().items() if issubclass(type(module), ModuleType)}
    specs = {name: object.__getattribute__(module, "__dict__").get("__spec__") for name, module in modules.items()}
    return {name: spec for name, spec in specs.items() if isinstance(spec, ModuleSpec)}


def _package(name: str) -> str:
    return name.partition(".")[0]


def _take(packages: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if _package(name) in packages}
