"""Telling the person who waits how the work is going. It goes to standard error, never into results."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from met.errors import visible

logger = logging.getLogger("met")
_one_bar = threading.Lock()


def status(message: str) -> None:
    """Say what the program is doing. What bears on a result is a diagnostic instead."""
    logger.warning(visible(message))


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal, and yield the function that advances it. Of nested bars only the outermost shows."""
    if not (sys.stderr and sys.stderr.isatty()) or not _one_bar.acquire(blocking=False):
        yield lambda _amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    try:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(visible(description)), total=total)
            yield lambda amount: bar.advance(task, amount)
    finally:
        _one_bar.release()
