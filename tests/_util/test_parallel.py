import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import nullcontext
from types import SimpleNamespace

import joblib
import pytest

import met
from met._util import parallel

# Kills the worker that is about to save the third shard. All that it held must be done again.
WORKER = """
import asyncio, os, signal, sys
from distributed import Worker
address, marker = sys.argv[1:]

def die(event, arguments):
    if event == "open" and str(arguments[0]).endswith("00002.documents.npy") and not os.path.exists(marker):
        open(marker, "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)

async def work():
    async with Worker(address, host="127.0.0.1", nthreads=1, dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()
asyncio.run(work())
"""
SCHEDULER = """
import asyncio
from distributed import Scheduler

async def serve():
    async with Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(serve())
"""


def most_at_once(expected, bytes_each):
    lock, together, running, counts = threading.Lock(), threading.Barrier(expected), set(), []

    def work(number):
        with lock:
            running.add(number)
            counts.append(len(running))
        together.wait(60)
        time.sleep(0.02)
        with lock:
            running.remove(number)
        return number

    assert list(parallel.in_parallel(work, range(12), bytes_each=bytes_each)) == list(range(12))
    return max(counts)


@pytest.mark.parametrize(("jobs", "bytes_each", "expected"), [(4, 1, 4), (1, 1, 1), (4, 300, 2), (4, 5000, 1)])
def test_jobs_and_memory_bound_the_tasks_at_once(monkeypatch, jobs, bytes_each, expected):
    monkeypatch.setattr(parallel, "free_memory", lambda: 1000)
    with parallel.workers(jobs):
        assert most_at_once(expected, bytes_each) == expected


def test_a_containers_memory_limit_counts(write, monkeypatch):
    monkeypatch.setattr(parallel, "_CONTAINER_LIMITS", [write("v2", "max\n"), write("v1", "4096\n")])
    assert parallel.free_memory() == 4096


def test_bad_jobs_and_an_absent_scheduler(campaign, monkeypatch):
    with pytest.raises(met.MetError, match="--jobs must be at least 1"):
        met.run(campaign.config, jobs=0)
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(met.MetError, match="cannot reach a Dask scheduler"):
            met.run(campaign.config, scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes on loopback. Their own cache is not the client's."""
    distributed = pytest.importorskip("distributed")
    settings = {"MET_CACHE": str(tmp_path / "unused"), "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    processes = []

    def start(*arguments):
        command = [sys.executable, "-c", *arguments]
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=os.environ | settings, stdout=subprocess.PIPE))
        return processes[-1]

    try:
        address = start(SCHEDULER).stdout.readline().decode().strip()
        assert address.startswith("tcp://127.0.0.1:")
        workers = [start(WORKER, address, tmp_path / "killed") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers, processes[0]
    finally:
        for process in processes:
            process.kill()
            process.communicate()


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(new_campaign, cluster, work_done, monkeypatch, tmp_path):
    monkeypatch.setattr("met.io.ir.documents.BATCH_BYTES", 1500)
    here, there = new_campaign("here"), new_campaign("there")
    for campaign in (here, there):
        campaign.submit("bad", "hi", campaign.truncating("bn", 3))
        file = campaign.path / "data/hi/docs.trec"
        (campaign.path / "data/hi/docs").mkdir()
        for number, document in enumerate(file.read_text("utf-8").split("</DOC>")[:-1]):
            (campaign.path / f"data/hi/docs/{number:02}").write_text(f"{document}</DOC>", encoding="utf-8")
        file.unlink()
    address, workers, _ = cluster
    assert len(met.run.result(there.config, scheduler=address).failures) == 1
    assert work_done()[1] == []  # this process scored nothing
    assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
    assert not (tmp_path / "unused").exists()
    met.run.result(here.config)
    assert there.files() == here.files()


def test_workers_forget_the_modules_of_an_earlier_run(campaign, cluster):
    campaign.config.write_text(
        'systems = ["py:mine:stem", "trunc:1", "trunc:4"]\n[languages.hi]\ncollection = "data/hi"'
    )
    (campaign.path / "mine.py").write_text("import rules\nstem = lambda word: word[:rules.KEEP]")
    for keep in (1, 4, 1):
        (campaign.path / "rules.py").write_text(f"KEEP = {keep}")
        scores = met.run(campaign.config, scheduler=cluster[0], jobs=1).set_index("system")["score"]
        assert scores["py:mine:stem"] == scores[f"trunc:{keep}"] != scores[f"trunc:{5 - keep}"]


def test_a_lost_scheduler_is_one_line(campaign, cluster):
    address, _, scheduler = cluster
    campaign.edit('"trunc:4"', '"py:mine.py:stem"')
    (campaign.path / "mine.py").write_text(f"import os, time\nos.kill({scheduler.pid}, 9)\ntime.sleep(60)")
    program = "from met._util import parallel; parallel._CONNECT_SECONDS = 3; import met.__main__"
    command = [sys.executable, "-c", program, "run", campaign.config, "--scheduler", address]
    stopped = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert stopped.stderr == "error: the connection to the Dask scheduler was lost. A rerun resumes\n"
    assert stopped.returncode == 2


@pytest.mark.parametrize(
    "config",
    [{"backend": name} for name in ("loky", "multiprocessing", "threading", "sequential")]
    + [{"prefer": "processes"}, {"require": "sharedmem"}, {"n_jobs": -1, "verbose": 100}],
)
def test_a_callers_joblib_settings_have_no_say(config, pets, capfd):
    with joblib.parallel_config(**config), parallel.workers(2):
        assert met.score(pets, "trunc:3")["score"][0] == 1
        assert list(parallel.in_parallel(abs, [-1, -2], processes=True)) == [1, 2]
    assert capfd.readouterr().out == ""


def test_a_killed_process_is_an_error_of_the_machine():
    with parallel.workers(2), pytest.raises(OSError, match="memory ran out"):
        list(parallel.in_parallel(signal.raise_signal, [signal.SIGKILL], processes=True))


def test_a_result_that_never_comes_from_a_lost_scheduler_is_given_up(monkeypatch):
    never = threading.Event()

    def submit(*_, key):
        client.status = "connecting"
        return SimpleNamespace(result=never.wait, release=never.set)

    client = SimpleNamespace(status="running", submit=submit, nthreads=lambda: {"worker": 1})
    monkeypatch.setattr(parallel, "_connect", lambda _: nullcontext(client))
    with parallel.workers(scheduler="mock"), pytest.raises(OSError, match="scheduler was lost"):
        list(parallel.in_parallel(abs, [1], bytes_each=1))
