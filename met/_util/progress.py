"""Telling the person who waits how the work is going. It goes to standard error, never into results."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from met.errors import visible

if TYPE_CHECKING:
    from rich.progress import Progress

logger = logging.getLogger("met")
_NESTED_AFTER = 1  # seconds
_one_display = threading.Lock()
_displays: list[Progress] = []  # the one that is open, if any


def status(message: str) -> None:
    """Say what the program is doing. What bears on a result is a diagnostic instead."""
    logger.warning(visible(message))


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal, and yield the function that advances it. A nested bar shows once it proves slow."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _amount: None
        return
    from rich.markup import escape

    with _display() as (display, is_outermost):
        task, start = (
            display.add_task(escape(visible(description)), total=total, visible=is_outermost),
            time.monotonic(),
        )

        def advance(amount: float) -> None:
            display.update(task, advance=amount, visible=is_outermost or time.monotonic() - start > _NESTED_AFTER)

        try:
            yield advance
        finally:
            display.remove_task(task)


@contextmanager
def _display() -> Iterator[tuple[Progress, bool]]:
    from rich.console import Console
    from rich.progress import Progress

    with _one_display:
        if is_outermost := not _displays:
            _displays.append(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
        display = _displays[0]
    try:
        with display if is_outermost else nullcontext():
            yield display, is_outermost
    finally:
        if is_outermost:
            _displays.clear()
