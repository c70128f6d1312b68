"""What every benchmark shares: timing a call or a whole process, and printing a Markdown table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

MET = [sys.executable, "-m", "met"]
# A process inherits its parent's peak memory, so the command is started from a small one.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print("", time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


@dataclass(frozen=True)
class Timed:
    seconds: float
    peak_gb: float
    output: str


def time_process(command: Sequence[object], cache: Path | None = None) -> Timed:
    """Wall time and peak resident memory of a command, which must succeed. `cache` sets MET_CACHE."""
    environment = os.environ | ({"MET_CACHE": str(cache)} if cache else {})
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise RuntimeError(f"{command} ended with {done.returncode}:\n{done.stderr[-2000:]}")
    seconds, peak = map(float, done.stderr.split()[-2:])
    return Timed(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9, done.stdout)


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
