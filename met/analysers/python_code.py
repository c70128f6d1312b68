"""Users' Python code as an analyser: `py:module:function`, `py:file.py:function` and other packages' entry points."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from met.analysers.own_modules import OwnModules
from met.analysers.python_objects import describe, from_function, in_order
from met.analyses import Analyser, Analyses, Lexicon
from met.digest import digest, short
from met.errors import MetError, quote

_one_at_a_time = threading.RLock()  # standard output, the import path and the folder belong to the whole process


@dataclass(frozen=True)
class Target:
    name: str
    module: str | Path
    function: str
    folder: Path  # where its imports are looked for first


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


def python_code(target: Target, /, **keywords: Any) -> Analyser:
    """The spec's parameters reach the function as keywords."""
    return _Function(target, keywords)


class _Function:
    """Its code is read once, when it is first needed. A copy in another process reads it anew."""

    def __init__(self, target: Target, keywords: dict[str, Any]) -> None:
        self._target, self._keywords, self._modules = target, keywords, OwnModules(target.folder)

    def __call__(self, lexicon: Lexicon) -> Analyses:
        with _users_code(self._target.name), self._modules.in_place():
            return self._analyser(lexicon)

    def __reduce__(self) -> tuple[object, ...]:
        return _Function, (self._target, self._keywords)

    @functools.cached_property
    def _analyser(self) -> Analyser:
        target = self._target
        module = _run_file(target.module) if isinstance(target.module, Path) else import_module(target.module)
        function = attrgetter(target.function)(module)
        if not callable(function):
            raise MetError(f"{target.name}: {quote(target.function)} is not a function")
        return from_function(functools.partial(function, **self._keywords), target.name)


def plug_in_factory(reference: str) -> Callable[..., Analyser]:
    """An entry point's factory returns a function from a Lexicon to one analysis a word."""
    with _users_code(reference):
        factory = resolve_name(reference)

    @functools.wraps(factory)
    def build(*arguments: Any, **parameters: Any) -> Analyser:
        with _users_code(reference):
            analyse_all = factory(*arguments, **parameters)

        def analyse(lexicon: Lexicon) -> Analyses:
            with _users_code(reference):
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


@contextmanager
def _users_code(name: str) -> Iterator[None]:
    """Keep what it prints out of the results, undo a change of folder, and make its failure that system's error."""
    with _one_at_a_time, redirect_stdout(sys.stderr), chdir(Path.cwd()):
        try:
            yield
        except MetError:
            raise
        except (Exception, SystemExit) as error:
            raise MetError(f"{name} failed: {describe(error)}") from error
