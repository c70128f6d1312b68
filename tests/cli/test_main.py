"""How the program ends when its surroundings fail it, and what it lets reach a terminal."""

import os
import pty
import shlex
import signal
import subprocess
import sys
import time

import pytest

MET = f"{shlex.quote(sys.executable)} -m met"
# Ctrl-C as a module is first imported. The importer may make an error of its own of that, as compiled ones do.
INTERRUPTED = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
module, how = sys.argv.pop(1), sys.argv.pop(1)

class Dropped:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def stop(event, arguments):
    if event == "import" and arguments[0] == module:
        try:
            Dropped() if how == "in a finaliser" else signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            if how == "disguised":
                raise ImportError("initialization failed") from None
            raise
sys.addaudithook(stop)
import met.__main__
"""


def shell(line):
    return subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True)


@pytest.mark.parametrize("arguments", ["--help", "terms data/hi"])
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_results_that_cannot_be_printed_are_an_error(arguments, redirection):
    stopped = shell(f"{MET} {arguments} {redirection}")
    assert stopped.returncode == 2
    assert stopped.stderr.startswith("error: standard output: ")
    assert stopped.stderr.count("\n") == 1


def test_a_reader_that_leaves_early_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    stopped = subprocess.run([sys.executable, "-m", "met", "terms", "data/hi"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (stopped.returncode, stopped.stderr) == (1, b"")


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- 2>&-"])
def test_notes_that_cannot_be_printed_stop_nothing(cli, redirection):
    done = shell(f"{MET} analyse data/hi trunc:3 {redirection}")
    assert (done.returncode, done.stdout) == (0, cli("analyse", "data/hi", "trunc:3").out)
    assert shell(f"{MET} --no-such-option {redirection}").returncode == 2


@pytest.mark.parametrize(
    ("module", "how"), [("click", "plain"), ("polars", "plain"), ("numpy", "disguised"), ("numpy", "in a finaliser")]
)
def test_ctrl_c_during_imports(module, how):
    stopped = subprocess.run([sys.executable, "-c", INTERRUPTED, module, how, "terms", "data/hi"], capture_output=True)
    assert (stopped.returncode, stopped.stdout, stopped.stderr) == (130, b"", b"")


def test_ctrl_c_does_not_wait_for_a_part_of_the_work(pets, tmp_path):
    started = tmp_path / "started"
    command = [sys.executable, "-m", "met", "score", pets, f"text:cmd:sh -c 'touch {started}; sleep 600'"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as running:
        while not started.exists() and running.poll() is None:
            time.sleep(0.05)
        running.send_signal(signal.SIGINT)
        try:
            assert running.wait(60) == 130
        finally:
            running.kill()


@pytest.mark.parametrize(
    "error",
    [MemoryError(), RuntimeError("can't start new thread"), ImportError("x.so: failed to map segment from shared object")],
)  # fmt: skip
def test_memory_running_out(cli, pets, monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("met.collection.counts.Shard.save", fail)
    stopped = cli("score", pets, "none")
    assert (stopped.status, stopped.err.startswith("error: out of memory")) == (2, True)


def test_names_and_text_cannot_steer_the_terminal(make_collection, write):
    name = "a\x1b]0;title\x07\x9b2J\u202e"
    collection = make_collection({"a": "cats dogs"}, {"1": "cat"}, {"1": {"a": 1, "gone": 1}}, name=name)
    system = write(f"{name}.tsv", "cats\tcat\x1b]0;x\ndogs\tdog\ncat\tcat\n")
    runs = [("score", collection, system), ("score", collection, system, "--format", "json")]
    for arguments in [*runs, ("analyse", collection, system), ("terms", f"{collection}-absent")]:
        screen, terminal = pty.openpty()
        subprocess.run([sys.executable, "-m", "met", *arguments], stdout=terminal, stderr=terminal)
        os.write(terminal, b"END")
        shown = b""
        while not shown.endswith(b"END"):
            shown += os.read(screen, 4096)
        os.close(screen)
        os.close(terminal)
        assert "]0;" in shown.decode()
        assert not [code for code in ("\x1b]", "\x07", "\x9b", "\u202e") if code in shown.decode()]
