"""Spreading tasks over cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_MOST_THREADS = 8  # each holds a shard in memory


def cores() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(available, _MOST_THREADS)


def spread(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    """Outcomes in the order of the tasks, which are drawn only as workers need them.

    `work` and the tasks must be picklable, and `work` safe to repeat: it may run on another machine.
    """
    from joblib import Parallel, delayed

    workers = Parallel(cores(), prefer="threads", return_as="generator", batch_size=1, pre_dispatch="n_jobs")
    yield from workers(delayed(work)(task) for task in tasks)


def on_threads(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    """Like `spread`, for short array work on this process's own data. Few outcomes wait in memory at a time."""
    with ThreadPoolExecutor(cores()) as pool:
        pending = []
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > cores():
                yield pending.pop(0).result()
        while pending:
            yield pending.pop(0).result()
