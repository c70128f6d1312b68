"""What users' code and programs print. It goes to a file, and only its last lines are shown."""

import ctypes
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import IO, Any, TextIO, cast

_TAIL_BYTES, _TAIL_LINES = 2000, 10
_DESCRIPTORS = (1, 2)


def last_lines(file: IO[bytes]) -> str:
    """Indented, without control characters. Of a progress bar, only the last state."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    text = file.read(_TAIL_BYTES).decode(errors="replace")
    lines = [line.rstrip().rpartition("\r")[2] for line in text.split("\n") if line.strip()]
    return "\n".join("  " + "".join(c if c.isprintable() else " " for c in line) for line in lines[-_TAIL_LINES:])


@contextmanager
def captured() -> Iterator[Callable[[], str]]:
    """Take all that Python, compiled code and child processes print, and yield what gives its last lines.

    The streams belong to the whole process, so only one thread may be in such a block.
    """
    with tempfile.TemporaryFile("a+b", buffering=0) as file, ExitStack() as undo:
        _flush()
        others = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
        originals = {number: _moved(number, file, undo) for number in _DESCRIPTORS}
        sink = undo.enter_context(_text_stream(2))
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            switch = _Switch(sink, originals.get(_descriptor(stream), stream), others)
            undo.callback(switch.retire)
            undo.enter_context(redirect(cast(TextIO, switch)))
        undo.callback(_flush)

        def tail() -> str:
            _flush()
            return last_lines(file)

        yield tail


class _Switch:
    """A standard stream on which threads that were running already, such as that of met's progress bar, go on."""

    def __init__(self, sink: TextIO, outside: TextIO, others: set[int | None]) -> None:
        self._sink: TextIO | None = sink
        self._outside, self._others, self._lock = outside, others, threading.RLock()

    def retire(self) -> None:
        """A logging handler may keep it for ever. It then follows standard error, which a later block takes too."""
        with self._lock:
            self._sink = None

    def write(self, text: str) -> int:
        with self._lock:
            return self._stream().write(text)

    def flush(self) -> None:
        with self._lock:
            self._stream().flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream(), name)

    def _stream(self) -> TextIO:
        if self._sink is None:
            return cast(TextIO, sys.__stderr__ if cast(object, sys.stderr) is self else sys.stderr)
        return self._outside if threading.get_ident() in self._others else self._sink


def _moved(number: int, file: IO[bytes], undo: ExitStack) -> TextIO:
    """Point a descriptor at the file. Returns a stream to where it led."""
    original = os.dup(number)
    undo.callback(os.close, original)
    undo.callback(os.dup2, original, number)
    os.dup2(file.fileno(), number)
    return undo.enter_context(_text_stream(original))


def _text_stream(number: int) -> TextIO:
    return open(number, "w", 1, "utf-8", "backslashreplace", closefd=False)


def _descriptor(stream: TextIO) -> int:
    with suppress(AttributeError, OSError, ValueError):
        return stream.fileno()
    return -1


def _flush() -> None:
    """C's buffers too, which would otherwise be emptied into the results when met ends."""
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(AttributeError, OSError, ValueError):
            cast(TextIO, stream).flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
