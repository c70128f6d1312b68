"""Spreading tasks over cores, within the machine's memory, or over a Dask cluster."""

import logging
import os
import signal
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from met._util.digest import source_digest
from met._util.progress import note
from met.errors import MetError, quote, require
from met.limits import MEGABYTE

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

TASK_BYTES = 600 * MEGABYTE  # what counting one shard takes
_MOST_THREADS = 8  # unless the user asks for more
_MEMORY_SHARE = 0.75  # the rest is for what the tasks have in common
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_CONNECT_SECONDS = 10

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_client: ContextVar[Any] = ContextVar("client", default=None)


class ClusterError(MetError, ConnectionError):
    """The cluster could not finish. That is no fault of a system or its data."""


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Within the block at most `jobs` tasks run at once, and `spread` sends them to the Dask scheduler, if any."""
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise MetError(f"--jobs needs a whole number, 1 or more, not {quote(jobs)}")
    with ExitStack() as stack:
        stack.callback(_jobs.reset, _jobs.set(jobs))
        if scheduler is not None:
            stack.callback(_client.reset, _client.set(stack.enter_context(_connect(scheduler))))
        yield


def cores() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return _jobs.get() or min(available, _MOST_THREADS)


def free_memory() -> int:
    """In bytes, and no more than a container allows."""
    import psutil

    amounts = [psutil.virtual_memory().available]
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            amounts.append(int(Path(file).read_text()))
    return min(amounts)


def spread(work: Callable[[Task], Outcome], tasks: Iterable[Task], bytes_each: int = TASK_BYTES) -> Iterator[Outcome]:
    """Outcomes in the order of the tasks, which are drawn only as workers need them.

    `work` and the tasks must be picklable, and `work` safe to repeat: it may run on another machine.
    On this machine no more tasks run at once than there is memory for, at `bytes_each`.
    """
    if (client := _client.get()) is not None:
        with _watching(client):
            yield from _on_cluster(client, work, tasks)
        return
    from joblib import delayed

    at_once = max(1, min(cores(), int(_MEMORY_SHARE * free_memory() / bytes_each)))
    threads = _pool(at_once, "threading", batch_size=1, pre_dispatch="n_jobs")
    settings = copy_context()
    yield from threads(delayed(settings.copy().run)(work, task) for task in tasks)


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


def on_processes(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    """Like `spread`, on this machine only, for work that Python's lock would keep to one core."""
    from joblib import delayed
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    try:
        with _children_deaf_to_ctrl_c() if os.name == "posix" else nullcontext():
            outcomes = _pool(cores(), "loky", max_nbytes=None)(delayed(work)(task) for task in tasks)
        yield from outcomes
    except TerminatedWorkerError as error:
        raise ChildProcessError("a process of met's was killed, most likely because memory ran out") from error


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """Each process started in the block would otherwise print a traceback. This one hears it, and ends them."""
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    for tracker in (resource_tracker, loky_tracker):  # starting one lifts the mask
        tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _pool(size: int, backend: str, **settings: Any) -> Any:
    """Every choice is made here, so that a caller's `joblib.parallel_config` has no say."""
    from joblib import Parallel

    return Parallel(size, backend, return_as="generator", prefer=None, require=None, verbose=0, **settings)


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MetError(f"cannot reach a Dask scheduler at {quote(address)}: {error}") from error
    log = logging.getLogger("distributed.client")
    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)  # it tells of a lost scheduler in tracebacks
        stack.enter_context(client)
        stack.enter_context(warnings.catch_warnings())
        # Tasks carry their text. Text scattered to a worker beforehand would be lost with that worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        with _watching(client):
            if not client.nthreads():
                note(f"waiting for a worker to join {address}")
                client.wait_for_workers(1)
        yield client


@contextmanager
def _watching(client: Any) -> Iterator[None]:
    """What Dask raises for a lost scheduler depends on the moment."""
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        raise ClusterError(
            "one task killed several Dask workers, perhaps for lack of memory. A rerun resumes"
        ) from error
    except Exception as error:
        if isinstance(error, CancelledError | CommClosedError) or client.status != "running":
            raise ClusterError("the connection to the Dask scheduler was lost. A rerun resumes") from error
        raise


def _on_cluster(client: Any, work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    from distributed import wait

    at_once = _jobs.get() or sum(client.nthreads().values()) + 1
    sent: deque[Any] = deque()
    try:
        for task in tasks:
            call = partial(_with_code, source_digest(), work, task)
            sent.append(client.submit(call, key=f"{getattr(work, '__name__', 'met')}-{os.urandom(16).hex()}"))
            if len(running := [future for future in sent if not future.done()]) >= at_once:
                with client.as_current():
                    wait(running, return_when="FIRST_COMPLETED")
            while sent and sent[0].done():
                yield sent.popleft().result()
        while sent:
            yield sent.popleft().result()
    finally:
        for future in sent:
            future.release()


def _with_code(code: str, work: Callable[[Task], Outcome], task: Task) -> Outcome:
    if code != source_digest():
        raise ClusterError("a worker's met differs from this one. Install one version everywhere, and restart them")
    return work(task)
