"""The one way to run tasks side by side: on threads, on processes or on a Dask cluster, within the machine's memory."""

import logging
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from pathlib import Path
from typing import Any

from met._util.digest import source_digest
from met._util.progress import status
from met.errors import MachineError, MetError, quote, require

type _Submit = Callable[[Callable[[], Any]], "Future[Any]"]

_MOST_THREADS = 8  # unless the user asks for more
_MEMORY_SHARE = 0.75  # the rest is for what the tasks have in common
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_CONNECT_SECONDS, _POLL_SECONDS = 10, 0.2

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_client: ContextVar[Any] = ContextVar("client", default=None)


class ClusterError(MachineError, ConnectionError):
    """The cluster could not finish."""


def in_parallel[Task, Outcome](
    work: Callable[[Task], Outcome], tasks: Iterable[Task], *, bytes_each: int | None = None, processes: bool = False
) -> Iterator[Outcome]:
    """Outcomes in the order of the tasks, which are drawn only as workers need them.

    By default the tasks are short array work on this process's own data, and few outcomes wait in memory.
    `bytes_each` marks long tasks: no more run at once than there is memory for, and they go to the cluster if there is
    one. They must then be picklable and safe to repeat. `processes` is for work that Python's lock keeps to one core.
    """
    is_long = bytes_each is not None
    if is_long and _client.get():
        at_once, pool = _jobs.get() or sum(_client.get().nthreads().values()) + 1, _cluster(_client.get())
    else:
        at_once = min(cores(), max(1, int(_MEMORY_SHARE * free_memory() / bytes_each))) if bytes_each else cores()
        pool = _processes(at_once) if processes else _threads(at_once)
    with pool as submit:
        sent: deque[Future[Outcome]] = deque()
        for task in tasks:
            sent.append(submit(partial(work, task)))
            if is_long and len(running := [future for future in sent if not future.done()]) >= at_once:
                _until_one_is_done(running)
            while sent and (sent[0].done() if is_long else len(sent) > at_once):
                yield _until_one_is_done([sent.popleft()]).result()
        while sent:
            yield _until_one_is_done([sent.popleft()]).result()


def _until_one_is_done[Outcome](futures: list[Future[Outcome]]) -> Future[Outcome]:
    """In short waits: once polars is imported, Ctrl-C does not end a long one."""
    while not (done := wait(futures, _POLL_SECONDS, FIRST_COMPLETED).done):
        pass
    return done.pop()


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Within the block at most `jobs` tasks run at once, and long ones go to the Dask scheduler, if any."""
    with ExitStack() as stack:
        stack.callback(_jobs.reset, _jobs.set(jobs))
        if scheduler is not None:
            stack.callback(_client.reset, _client.set(stack.enter_context(_connect(scheduler))))
        yield


def has_cluster() -> bool:
    return _client.get() is not None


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


@contextmanager
def _threads(size: int) -> Iterator[_Submit]:
    """An error waits for the running tasks, since they may be writing drafts. Ctrl-C does not."""
    pool, waits = ThreadPoolExecutor(size), True
    try:
        yield lambda call: pool.submit(copy_context().run, call)
    except KeyboardInterrupt:
        waits = False
        raise
    finally:
        pool.shutdown(waits, cancel_futures=True)


@contextmanager
def _processes(size: int) -> Iterator[_Submit]:
    from joblib.externals.loky import ProcessPoolExecutor
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    def submit(call: Callable[[], Any]) -> Any:
        with _children_deaf_to_ctrl_c():
            last[:] = [pool.submit(call)]
            return last[0]

    last: list[Future[Any]] = []
    pool = ProcessPoolExecutor(size, env={"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    try:
        yield submit
    except TerminatedWorkerError as error:
        raise ChildProcessError("a process of met's was killed, most likely because memory ran out") from error
    finally:
        while last and not (last[0].running() or last[0].done()):  # else loky's own thread ends in a traceback
            wait(last, _POLL_SECONDS / 10)
        pool.shutdown(kill_workers=True)


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """Each process started in the block would otherwise print a traceback. This one hears it, and ends them."""
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    with ExitStack() as stack:
        if os.name == "posix":
            for tracker in (resource_tracker, loky_tracker):  # starting one lifts the mask
                tracker.ensure_running()
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


@contextmanager
def _cluster(client: Any) -> Iterator[_Submit]:
    """Dask may wait for ever on a task whose scheduler is lost, so only daemon threads wait on it."""
    pending: dict[Future[Any], Any] = {}  # Dask's future for each of ours
    over = threading.Event()

    def submit(call: Callable[[], Any]) -> Future[Any]:
        here: Future[Any] = Future()
        pending[here] = client.submit(partial(_with_code, source_digest(), call), key=f"met-{os.urandom(16).hex()}")
        threading.Thread(target=fetch, args=[here], daemon=True).start()
        return here

    def fetch(here: Future[Any]) -> None:
        try:
            settle = partial(here.set_result, pending[here].result())
        except BaseException as error:  # a cancelled task raises one that is no Exception
            settle = partial(here.set_exception, error)
        with suppress(InvalidStateError):  # it was given up meanwhile
            settle()
        del pending[here]

    def give_up_when_lost() -> None:
        while not over.wait(_POLL_SECONDS):
            for here in list(pending) if client.status != "running" else ():
                with suppress(InvalidStateError):
                    here.set_exception(CancelledError())

    threading.Thread(target=give_up_when_lost, daemon=True).start()
    try:
        with _watching(client):
            yield submit
    finally:
        over.set()
        for there in list(pending.values()):
            there.release()


def _with_code[Outcome](code: str, call: Callable[[], Outcome]) -> Outcome:
    if code != source_digest():
        raise ClusterError("a worker's met differs from this one. Install one version everywhere, and restart them")
    return call()


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MetError(f"cannot reach a Dask scheduler at {quote(address)}: {error}") from error
    with ExitStack() as stack:
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)  # they tell of a lost scheduler in tracebacks
        stack.enter_context(client)
        stack.enter_context(warnings.catch_warnings())
        # Tasks carry their text. Text scattered to a worker beforehand would be lost with that worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        with _watching(client):
            if not client.nthreads():
                status(f"waiting for a worker to join {address}")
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
