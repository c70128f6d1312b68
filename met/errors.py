"""The error that bad input raises, and helpers for wording it."""

from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from typing import Any

_EXAMPLE_WIDTH = 60
_CONTROL_CODES = (*range(9), *range(11, 32), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROL_CODES}


class MetError(ValueError):
    """Input that met cannot use. The message names the cause and, where there is one, the remedy.

    If the cause is one line of a file, `file` and `line` say which, and `problem` is the message without them.
    """

    def __init__(self, problem: str, file: str | None = None, line: int | None = None) -> None:
        # For a MachineError, super() is OSError, which would drop the message.
        ValueError.__init__(self, problem if file is None else f"{file}, line {line}: {problem}")
        self.problem, self.file, self.line = problem, file, line

    @classmethod
    def at(cls, file: object, line: int, problem: str) -> MetError:
        return cls(problem, *place_of(file, line))


class MachineError(MetError, OSError):
    """A fault of the disk, the network or a server, and not of a system or its data."""

    def __new__(cls, *_arguments: object) -> MachineError:
        """Dask calls this by name to copy an error, and would get ValueError's."""
        return OSError.__new__(cls)


def place_of(file: Any, line: int) -> tuple[str, int]:
    """A text that was joined from several files tells which of them holds a line, and where."""
    return file.place(line) if hasattr(file, "place") else (str(file), line)


def quote(value: object) -> str:
    """A user's text, quoted and shortened for a message."""
    text = str(value)
    return repr(text if len(text) <= _EXAMPLE_WIDTH else text[:_EXAMPLE_WIDTH] + "…")


def printable(name: str) -> str:
    """A file name as text, with escapes for any bytes that are not UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def visible(text: str) -> str:
    """With escapes for all that would steer a terminal or turn its text round. Tabs and line breaks stay."""
    return text.translate(_ESCAPES)


def examples(values: Iterable[object], most: int = 3) -> str:
    """The first few values, quoted."""
    shown = list(islice(values, most + 1))
    return ", ".join(map(quote, shown[:most])) + (", …" if len(shown) > most else "")


def unknown(what: str, given: str, known: Iterable[str]) -> MetError:
    """An error for a mistyped name, with the nearest right one."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in known}
    nearest = get_close_matches(given.lower(), names, n=1)
    hint = f" Did you mean {names[nearest[0]]}?" if nearest else ""
    return MetError(f"unknown {what} {quote(given)}.{hint} Choose from: {', '.join(names.values())}")


def one_of(what: str, given: str, known: Iterable[str]) -> str:
    """The known name that `given` spells, in any letter case."""
    names = list(known)
    for name in names:
        if name.lower() == given.strip().lower():
            return name
    raise unknown(what, given, names)


def require(module: str, extra: str) -> Any:
    """The module, or an error that gives the install command."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MetError(f"this needs met's {extra} extra ({error}): pip install 'met-eval[{extra}]'") from error
