import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest

from met._util.cache import cache_at, entries
from met.analysers.lucene import bridge, jars
from met.errors import MetError

# Its pattern takes far longer on this text than any test.
STUCK = """
import polars as pl
from met.analysers.systems import Loader
analyser = Loader().system("lucene:keyword | patternReplace pattern='(.*a){30}b'").analyser
print(flush=True)
try:
    analyser.tokens(pl.Series(["a" * 60]))
except KeyboardInterrupt:
    pass
"""


def javas(process=None):
    return [
        each for each in psutil.Process(process).children() if each.status() != "zombie" and "Bridge" in each.cmdline()
    ]


@pytest.fixture
def fresh(lucene):
    """No process is left from other tests, or for them."""
    bridge.end_idle_processes()
    yield
    bridge.end_idle_processes()


def test_threads_and_chains_share_a_few_processes(load, fresh, monkeypatch):
    monkeypatch.setattr(bridge, "cores", lambda: 2)
    analysers = [load(f"keyword | truncate prefixLength={size}") for size in range(1, 21)]
    with ThreadPoolExecutor(8) as threads:
        found = threads.map(lambda each: each.tokens(pl.Series(["x" * 30]))["term"].item(), analysers * 2)
        assert list(map(len, found)) == [*range(1, 21)] * 2
    assert len(javas()) == 2


def test_a_process_that_has_ended_is_replaced(fresh):
    bridge.java_version()
    (java,) = javas()
    java.kill()
    os.waitid(os.P_PID, java.pid, os.WEXITED | os.WNOWAIT)
    assert bridge.java_version() >= 25


def test_a_process_that_is_killed_after_indexing_blames_no_warning(fresh, tmp_path):
    process = bridge.Bridge()
    process.ask("begin index", str(tmp_path), *bridge.packed(pl.Series(["term"])))
    process.ask("add documents", *(np.array(each, "<i4") for each in ([1], [0, 1], [0], [1])))
    process.ask("end index")
    javas()[0].kill()
    with pytest.raises(MetError, match=r"ended \(killed, perhaps"):
        process.ask("version")


@pytest.mark.parametrize("end", [lambda pid: os.kill(pid, signal.SIGKILL), lambda pid: os.killpg(pid, signal.SIGINT)])
def test_a_busy_java_ends_with_met_and_in_silence(lucene, end):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", STUCK], start_new_session=True, **pipes) as met:
        met.stdout.readline()
        (java,) = javas(met.pid)
        time.sleep(0.3)
        end(met.pid)
        assert met.stderr.read() == b""
    deadline = time.monotonic() + 20
    while psutil.wait_procs([java], 0.05)[1] and java.status() != "zombie":
        assert time.monotonic() < deadline


def test_lack_of_memory_is_an_error_with_a_remedy(load, fresh, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xmx24m -Xlog:gc")
    analyser = load("nGram minGramSize=1 maxGramSize=500")
    with pytest.raises(MetError, match="ran out of memory.*-Xmx"):
        analyser.tokens(pl.Series(["x" * 10_000]))
    assert analyser.tokens(pl.Series(["x"])).height == 1


def test_an_absent_or_old_java_is_named(fresh, monkeypatch, tmp_path, write):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(MetError, match="no java in JAVA_HOME.*25 or later"):
        bridge.java_version()
    for tool in ("java", "javac"):
        write(f"bin/{tool}", "#!/bin/sh\necho too old >&2\nexit 1\n").chmod(0o755)
    with pytest.raises(MetError, match=r"Java did not start \(too old\).*25 or later"):
        bridge.java_version()
    with cache_at(tmp_path / "cache"), pytest.raises(MetError, match=r"could not compile.*\(too old\).*25 or later"):
        bridge.java_version()


def test_supplied_jars_are_checked(lucene, monkeypatch, tmp_path, write):
    monkeypatch.setenv(jars.JARS_VARIABLE, str(tmp_path))
    with cache_at(tmp_path / "cache"):
        with pytest.raises(MetError, match="lacks lucene-core-10.5.0.jar"):
            jars.jar_folder()
        write("lucene-core-10.5.0.jar", "other")
        with pytest.raises(MetError, match="lucene-core-10.5.0.jar is not the jar that met pins"):
            jars.jar_folder()
        assert not entries()


def test_without_a_network_the_error_says_how_to_supply_the_jars(monkeypatch, tmp_path):
    pytest.importorskip("jgo")
    import requests

    def offline(*_arguments, **_options):
        raise requests.ConnectionError("no route")

    monkeypatch.delenv(jars.JARS_VARIABLE, raising=False)
    monkeypatch.setattr(requests, "request", offline)
    with cache_at(tmp_path), pytest.raises(MetError, match="could not be downloaded.*MET_LUCENE_JARS"):
        jars.jar_folder()


def test_the_module_checks_that_all_is_ready(lucene):
    root = Path(__file__).parents[3]
    done = subprocess.run([sys.executable, "-m", "met.analysers.lucene"], capture_output=True, text=True, cwd=root)
    assert done.stdout.startswith("Lucene 10.5.0 is ready") and not done.stderr
