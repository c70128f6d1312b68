"""Running someone's program within limits, so that nothing of it outlives the run."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from met import limits

_POLL_SECONDS = 0.05
_TAIL_BYTES, _TAIL_LINES = 2000, 10
# Leads the program's process group. When its input closes, as it does however met ends, it kills the processes on the
# last line that it read, which may have left the group, and then the group.
_GUARD = """
import contextlib, os, sys
for pid in ["", *sys.stdin][-1].split():
    with contextlib.suppress(OSError):
        os.kill(int(pid), 9)
os.killpg(0, 9)
"""


@dataclass(frozen=True)
class Streams:
    """The files that stand for the standard streams, and one more that the program may write."""

    stdin: Path
    stdout: Path
    stderr: Path
    result: Path

    def written(self) -> int:
        sizes = [0]
        for file in (self.stdout, self.stderr, self.result):
            with suppress(FileNotFoundError):
                sizes.append(file.stat().st_size)
        return max(sizes)

    def error_tail(self) -> str:
        """The last lines of standard error, indented, without control characters."""
        with self.stderr.open("rb") as file:
            file.seek(max(0, self.stderr.stat().st_size - _TAIL_BYTES))
            lines = [line for line in file.read(_TAIL_BYTES).decode(errors="replace").splitlines() if line.strip()]
        return "\n".join("  " + "".join(c if c.isprintable() else " " for c in line) for line in lines[-_TAIL_LINES:])


class _Family:
    """A program and the descendants seen so far, wherever they have gone."""

    def __init__(self, program: psutil.Popen, guard: "subprocess.Popen[bytes]") -> None:
        self.program, self._guard = program, guard
        self._members: set[psutil.Process] = set()
        self._record({program})

    def look(self) -> None:
        children: list[psutil.Process] = []
        with suppress(psutil.Error):
            children = self.program.children(recursive=True)
        self._record({member for member in self._members.union(children) if member.is_running()})

    def kill(self) -> None:
        self.look()
        for member in self._members:
            with suppress(psutil.Error):
                member.kill()
        self._record(set())
        self.program.wait()

    def _record(self, members: set[psutil.Process]) -> None:
        """The guard must forget those that ended, as their ids can pass to other processes."""
        assert self._guard.stdin is not None
        if members != self._members:
            self._members = members
            with suppress(BrokenPipeError):  # the program has killed its own group
                self._guard.stdin.write(" ".join(str(member.pid) for member in members).encode() + b"\n")


def run(arguments: Sequence[str], folder: Path, streams: Streams, seconds: float, most_bytes: int) -> str | None:
    """Run without a shell. Returns what went wrong, if anything did."""
    guarding, quiet = [sys.executable, "-I", "-S", "-c", _GUARD], subprocess.DEVNULL
    with (
        streams.stdin.open("rb") as stdin,
        streams.stdout.open("wb") as stdout,
        streams.stderr.open("wb") as stderr,
        subprocess.Popen(
            guarding, bufsize=0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
        ) as guard,
    ):
        try:
            program = psutil.Popen(
                arguments, stdin=stdin, stdout=stdout, stderr=stderr, cwd=folder, process_group=guard.pid
            )
        except (OSError, ValueError) as error:
            return f"could not start: {getattr(error, 'strerror', None) or error}"
        family = _Family(program, guard)
        try:
            return _watch(family, streams, seconds, most_bytes)
        finally:
            family.kill()


def _watch(family: _Family, streams: Streams, seconds: float, most_bytes: int) -> str | None:
    deadline = time.monotonic() + seconds
    while True:
        status = None
        with suppress(psutil.TimeoutExpired):
            status = family.program.wait(_POLL_SECONDS)
        family.look()
        if streams.written() > most_bytes:
            return f"wrote over {limits.megabytes(most_bytes)}, the limit for this many words, and was stopped"
        if status is not None:
            return None if status == 0 else _ending(int(status))
        if time.monotonic() > deadline:
            return f"passed the time limit of {seconds:g} s and was stopped. To raise it, write cmd(timeout=SECONDS):"


def _ending(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"failed with exit status {status}"
