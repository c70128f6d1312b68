"""Running someone's program within limits, so that nothing of it outlives the run."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from met import limits

_POLL_SECONDS = 0.05
_TAIL_BYTES, _TAIL_LINES = 2000, 10
# Leads the program's process group, and kills it when its input closes: also when met itself is killed.
_GUARD = "import os, sys; sys.stdin.buffer.read(); os.killpg(0, 9)"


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


def run(arguments: Sequence[str], folder: Path, streams: Streams, seconds: float, most_bytes: int) -> str | None:
    """Run without a shell. Returns what went wrong, if anything did."""
    with (
        streams.stdin.open("rb") as stdin,
        streams.stdout.open("wb") as stdout,
        streams.stderr.open("wb") as stderr,
        _guarded_group() as group,
    ):
        try:
            process = psutil.Popen(
                arguments, stdin=stdin, stdout=stdout, stderr=stderr, cwd=folder, process_group=group
            )
        except (OSError, ValueError) as error:
            return f"could not start: {getattr(error, 'strerror', None) or error}"
        family: set[psutil.Process] = {process}  # finds those that leave the group too
        try:
            return _watch(process, family, streams, seconds, most_bytes)
        finally:
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
            process.wait()


def _watch(
    process: psutil.Popen, family: set[psutil.Process], streams: Streams, seconds: float, most_bytes: int
) -> str | None:
    deadline = time.monotonic() + seconds
    while True:
        status = None
        with suppress(psutil.TimeoutExpired):
            status = process.wait(_POLL_SECONDS)
        with suppress(psutil.Error):
            family.update(process.children(recursive=True))
        if streams.written() > most_bytes:
            return f"wrote over {limits.megabytes(most_bytes)}, the limit for this many words, and was stopped"
        if status is not None:
            return None if status == 0 else _ending(int(status))
        if time.monotonic() > deadline:
            return f"passed the time limit of {seconds:g} s and was stopped. To raise it, write cmd(timeout=SECONDS):"


def _ending(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"failed with exit status {status}"


@contextmanager
def _guarded_group() -> Iterator[int]:
    command = [sys.executable, "-I", "-S", "-c", _GUARD]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0) as guard:
        yield guard.pid
