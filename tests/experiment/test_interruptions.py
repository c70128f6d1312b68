"""Real processes, stopped for real. A rerun must give the bytes of an unbroken run."""

import errno
import os
import signal
import subprocess
import sys

import pytest

import met
from tests.campaigns import without_history

# The command line, without plots. It sends itself a signal just before the first event that is named, or limits the
# size of the files that it may write, which the kernel enforces as it does a full disk.
DRIVER = """
import os, resource, signal, sys
import met.report.charts
met.report.charts.figures = lambda tables: {}
from met.cli.main import main

how, _, when = os.environ["STOP"].partition(" ")
sent = []
def stop(event, arguments):
    if event in ("open", "os.rename") and not sent and when in f"{event} {arguments[0]}":
        sent.append(how)
        os.kill(os.getpid(), signal.Signals[how])
if how == "LIMIT":
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(when), int(when)))
elif how:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(stop)
main()
"""


def start(campaign, stop=""):
    command = [sys.executable, "-c", DRIVER, "run", campaign.config]
    return subprocess.Popen(command, env=os.environ | {"STOP": stop}, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def finish(process):
    error = process.communicate(timeout=300)[1].decode()
    assert "Traceback" not in error
    return process.returncode, error


@pytest.fixture
def unbroken(new_campaign):
    other = new_campaign("unbroken")
    met.run.result(other.config)
    return other.files()


def test_kill_9_at_each_stage(campaign, unbroken):
    for moment in ("00000.counts.npy", "os.rename {}/trec/hi/.example", "os.rename {}/tables/.pairs"):
        assert finish(start(campaign, f"SIGKILL {moment.format(campaign.out)}"))[0] == -signal.SIGKILL
    met.run.result(campaign.config)
    assert campaign.files() == unbroken


def test_ctrl_c_while_systems_are_scored(campaign, unbroken):
    assert finish(start(campaign, f"SIGINT {campaign.out}/trec/bn/.example"))[0] == 130
    assert not (campaign.out / "results.json").exists()
    met.run.result(campaign.config)
    assert campaign.files() == unbroken


def test_no_room_to_write(campaign, unbroken):
    for size in (2_000, len(unbroken["results.json"]) - 1):  # while counting, and at the last step
        status, error = finish(start(campaign, f"LIMIT {size}"))
        assert status == 2
        assert "File too large" in error
    met.run.result(campaign.config)
    assert campaign.files() == unbroken


def test_a_full_disk_at_any_moment_of_a_rerun(campaign, unbroken, monkeypatch):
    """The nth move of a file or of the ledger fails, and the inputs then change back."""
    file, replace = campaign.path / "submissions/example/bn.tsv", os.replace
    original = file.read_bytes()
    met.run.result(campaign.config)
    for moment in (1, 2, 4, 9):
        left = iter(range(moment))

        def failing(*paths, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            replace(*paths)

        campaign.submit("example", "bn", campaign.truncating("bn", 2 + moment % 2))
        with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
            patched.setattr(os, "replace", failing)
            met.run.result(campaign.config)
        file.write_bytes(original)
        met.run.result(campaign.config)
        assert without_history(campaign.files()) == without_history(unbroken)


def test_two_runs_at_once(campaign, unbroken):
    first = start(campaign, f"SIGSTOP {campaign.out}/trec/bn/.example")
    os.waitpid(first.pid, os.WUNTRACED)
    second = start(campaign)
    try:
        assert b"waiting for another met" in second.stderr.readline()
    finally:
        first.send_signal(signal.SIGCONT)
    assert finish(first)[0] == finish(second)[0] == 0
    assert campaign.files() == unbroken
