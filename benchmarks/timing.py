"""What every benchmark shares: timing a call or a whole process, and printing a Markdown table."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MET = [sys.executable, "-m", "met"]


@dataclass(frozen=True)
class Timed:
    seconds: float
    peak_gb: float
    output: str


def time_process(command: Sequence[object], cache: Path | None = None) -> Timed:
    """Wall time and peak resident memory of a command, which must succeed. `cache` sets MET_CACHE."""
    environment = os.environ | ({"MET_CACHE": str(cache)} if cache else {})
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} ended with {process.returncode}:\n{err.read().decode()[-2000:]}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Timed(seconds, peak_bytes / 1e9, out.read().decode())


def time_call(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def print_row(*cells: object) -> None:
    print("| " + " | ".join(f"{c:,.2f}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def print_header(*headings: str) -> None:
    print()
    print_row(*headings)
    print_row(*["---"] * len(headings))
