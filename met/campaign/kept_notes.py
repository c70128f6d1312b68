"""Collecting the notes of a task, so that they are stored with its results and shown wherever it ran."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from met._util.progress import logger

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextmanager
def kept_notes() -> Iterator[list[str]]:
    """Within the block, this thread's notes go to the list instead of the log."""
    notes: list[str] = []
    logger.addFilter(_keep)
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


def _keep(record: logging.LogRecord) -> bool:
    if (notes := _notes.get()) is not None:
        notes.append(record.getMessage())
    return notes is None
