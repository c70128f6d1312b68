"""Work that is dear to copy or to prepare, as a model is. Each process takes it once, for all its tasks."""

import functools
import multiprocessing
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import cloudpickle

from met._util.parallel import in_parallel


class _CannotCopy(Exception):
    """Another process could not make the work from its pickle."""


def in_processes[Task, Outcome](work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    """Outcomes in the order of the tasks. Work that cannot be copied to another process is done in this one."""
    given, done = list(tasks), 0
    with tempfile.TemporaryDirectory(prefix="met-") as scratch:
        file = Path(scratch, "work.pickle")
        if not multiprocessing.current_process().daemon and _stored(work, file):  # Dask's workers may start none
            with suppress(_CannotCopy):
                for outcome in in_parallel(functools.partial(_by_copy, file), given, processes=True):
                    done += 1
                    yield outcome
    yield from map(work, given[done:])


def _stored(work: object, file: Path) -> bool:
    try:
        content = cloudpickle.dumps(work)
    except Exception:  # each object refuses in its own way
        return False
    file.write_bytes(content)
    return True


def _by_copy(file: Path, task: object) -> Any:
    return _copy(file)(task)


@functools.cache
def _copy(file: Path) -> Any:
    try:
        with redirect_stdout(sys.stderr):  # it imports users' modules, which may print
            return pickle.loads(file.read_bytes())
    except (Exception, SystemExit) as error:
        raise _CannotCopy from error
