"""The program's standard streams, which may be closed, full or read by nobody."""

import io
import logging
import os
import sys
from typing import Any

from met._util.progress import logger

_INPUT, _OUTPUT, _ERROR = range(3)


def prepare_streams() -> None:
    """Results that cannot be printed are an error. Notes that cannot be printed are dropped, and the work goes on."""
    for number, stream in enumerate((sys.stdin, sys.stdout, sys.stderr)):
        if stream is None:  # else the next file opened would get its number. Writing to this one fails
            _put_nothing_at(number, os.O_RDONLY)
    if sys.stdout is sys.__stdout__:
        sys.stdout = _text(_OUTPUT)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _text(_ERROR)
    notes = logging.StreamHandler(_StandardError())
    notes.setFormatter(logging.Formatter("note: %(message)s"))
    logger.handlers, logger.propagate = [notes], False


def end_output() -> None:
    """What a library prints from now on, as Python ends, is no part of the results."""
    sys.stdout.flush()
    if isinstance(getattr(getattr(sys.stdout, "buffer", None), "raw", None), _Stream):
        _put_nothing_at(_OUTPUT, os.O_WRONLY)


def _text(number: int) -> io.TextIOWrapper:
    stream = io.BufferedWriter(_Stream(number, "w", closefd=False))
    return io.TextIOWrapper(stream, "utf-8", "backslashreplace", line_buffering=True)


class _Stream(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            _put_nothing_at(self.fileno(), os.O_WRONLY)  # so that it does not fail again as Python ends
            if self.fileno() == _ERROR:
                return len(data)
            error.filename = "standard output"
            raise


def _put_nothing_at(number: int, mode: int) -> None:
    nothing = os.open(os.devnull, mode)
    if nothing != number:
        os.dup2(nothing, number)
        os.close(nothing)
    os.set_inheritable(number, True)


class _StandardError:
    """Whatever sys.stderr is at the time: a progress bar replaces it, to print notes above itself."""

    def write(self, text: str) -> int:
        return sys.stderr.write(text)
