"""`cmd:`: a program that reads words, one a line, and writes a line for each.

It runs within limits, and nothing of it outlives the run.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import psutil

from met import limits
from met._util.output import reads
from met._util.progress import progress
from met.analysers.analyser import Analyse
from met.analysers.external.files import FileAnalyser
from met.analysers.external.printed import last_lines
from met.analysers.external.python_objects import in_order
from met.analysers.spec import QUOTED, real_number
from met.analyses import Analyses, Lexicon
from met.diagnostics import diagnose
from met.errors import MetError, quote
from met.io.source import Source, first_bad_byte, read_lines
from met.text import clean

_IN, _OUT = "{in}", "{out}"
_NEARLY_ALL = 0.9
USUAL_TIMEOUT = 600
# A program may write this much, and so many bytes more for each byte of its input.
_OUTPUT_BYTES, _OUTPUT_RATIO = 64 * limits.MEGABYTE, 100

_ONE_AT_A_TIME = threading.Lock()  # programs run in one folder, where two might use the same scratch file
_POLL_SECONDS = 0.05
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
class CommandLine:
    text: str
    arguments: list[str]
    folder: Path

    def mentions(self, placeholder: str) -> bool:
        return any(placeholder in argument for argument in self.arguments)

    def files(self) -> list[Path]:
        """Those that it names: the program, and arguments such as `rules.txt` and `--rules=rules.txt`."""
        program = self.arguments[0]
        on_path = None if os.sep in program else shutil.which(program)
        names = [on_path or "", *self.arguments, *(argument.partition("=")[2] for argument in self.arguments)]
        return list(filter(os.path.isfile, (self.folder / name for name in names)))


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
        with self.stderr.open("rb") as file:
            return last_lines(file)


def locate(command: str, base: Path) -> CommandLine:
    try:
        arguments = shlex.split(command)
    except ValueError as error:
        raise MetError(f"cannot read the command {quote(command)}: {str(error).lower()}") from error
    if operator := re.search(r"(?<!\S)(?:\|\|?|&&|2?>|<)", re.sub(QUOTED, "_", command)):
        raise MetError(
            f"cmd: uses no shell, so {quote(operator[0])} means nothing in {quote(command)}. "
            f"Use {_IN} and {_OUT} for files, or ask for a shell: cmd:sh -c '...'"
        )
    arguments[0] = os.path.expanduser(arguments[0])  # noqa: PTH111 (Path would drop a leading ./)
    for file in filter(os.path.isfile, (base / argument for argument in arguments)):
        reads(file)
    return CommandLine(command, arguments, base.absolute())


def program(
    command: CommandLine,
    *,
    timeout: float = USUAL_TIMEOUT,
    format: str | None = None,
    use: str | None = None,
    learns: bool | None = None,
    word: object = None,
    analysis: object = None,
    lemma: object = None,
) -> Analyse:
    """`learns` says whether the other words bear on an analysis; the registry reads it. The last three name columns."""
    seconds = real_number(timeout, "cmd's timeout", 0.001)
    given = {"format": format, "use": use, "word": word, "analysis": analysis, "lemma": lemma}
    reading = {key: value for key, value in given.items() if value is not None}
    name = f"cmd:{command.text}"
    FileAnalyser.of(Source(Path(name)), **reading)  # refuses a bad format or use before the program runs

    def analyse(lexicon: Lexicon) -> Analyses:
        if not len(lexicon):
            return Analyses.one_each(lexicon, lexicon.words)
        with progress(name), output_of(command, lexicon.words, seconds) as output:
            return FileAnalyser.of(output, **reading)(lexicon) if reading else _read_line_each(output, lexicon)

    return analyse


@contextmanager
def output_of(command: CommandLine, lines: pl.Series, seconds: float, *, alone: bool = True) -> Iterator[Source]:
    """What the program writes for these lines. An error within the block gets the end of its standard error."""
    with tempfile.TemporaryDirectory(prefix="met-") as scratch:
        given = Path(scratch, "words.txt")
        stdin = Path(os.devnull) if command.mentions(_IN) else given
        streams = Streams(stdin, *(Path(scratch, file) for file in ("stdout", "stderr", "analyses.txt")))
        lines.to_frame().write_csv(given, include_header=False, quote_style="never")
        try:
            with _ONE_AT_A_TIME if alone else nullcontext():
                content = _output(command, given, streams, seconds)
            yield Source(Path(f"the output of cmd:{command.text}"), content=content)
        except MetError as error:
            tail = streams.error_tail()
            problem = re.sub(r"'FILE(\(.*?\))'", r"'cmd\1:…'", error.problem)  # advice on naming a column
            problem += tail and f"\nIts standard error ends:\n{tail}"
            raise MetError(problem, error.file, error.line) from error


def _output(command: CommandLine, given: Path, streams: Streams, seconds: float) -> bytes:
    arguments = [each.replace(_IN, str(given)).replace(_OUT, str(streams.result)) for each in command.arguments]
    most_bytes = min(limits.WHOLE_FILE_BYTES, _OUTPUT_BYTES + _OUTPUT_RATIO * given.stat().st_size)
    problem = run(arguments, command.folder, streams, seconds, most_bytes)
    written = streams.result if command.mentions(_OUT) else streams.stdout
    if not problem and not written.is_file():
        problem = f"did not write its {_OUT} file"
    if problem:
        raise MetError(f"cmd:{command.text} {problem}")
    data = written.read_bytes()
    if (at := first_bad_byte(data)) is not None:
        line = data.count(b"\n", 0, at) + 1
        raise MetError(f"cmd:{command.text} wrote no UTF-8 text on line {line}. Does it cut bytes instead of letters?")
    return data


def _read_line_each(output: Source, lexicon: Lexicon) -> Analyses:
    lines = read_lines(output)["text"]
    names_words = lines.str.contains(r"\S *\t").any()
    if names_words:
        lines = lines.filter(lines.str.contains(r"\S"))
    elif not lines.slice(len(lexicon)).str.contains(r"\S").any():
        lines = lines.head(len(lexicon))
    if len(lines) != len(lexicon):
        raise MetError(
            f"{output} has {len(lines):,} lines for {len(lexicon):,} words. Write one line for each word, empty if "
            "it has no analysis, and messages to standard error; or name another layout, as in cmd(format=apertium):"
        )
    if names_words:
        return FileAnalyser(output)(lexicon)
    if _repeats_words(lines, lexicon):
        diagnose("lines-repeat-words", file=output)
        return FileAnalyser(output)(lexicon)
    return in_order(lexicon, lines, str(output))


def _repeats_words(lines: pl.Series, lexicon: Lexicon) -> bool:
    """Whether the lines hold word and analysis with a space, comma or semicolon between, as submissions may."""
    two_cells = lines.str.contains(r"^[^ ,;]+[ ,;]+[^ ,;+]")
    if two_cells.sum() * 2 <= len(lines):
        return False
    first_cells = clean(lines.str.extract(r"^([^ ,;]*)"))
    return first_cells.filter(first_cells.is_in(lexicon.words.implode())).n_unique() >= _NEARLY_ALL * len(lines)


class _Family:
    """A program and the descendants seen so far, wherever they have gone."""

    def __init__(self, program: psutil.Popen, guard: subprocess.Popen[bytes]) -> None:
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
            return f"wrote over {limits.megabytes(most_bytes)}, the limit for this much input, and was stopped"
        if status is not None:
            return None if status == 0 else _ending(int(status))
        if time.monotonic() > deadline:
            return f"passed the time limit of {seconds:g} s and was stopped. To raise it, write cmd(timeout=SECONDS):"


def _ending(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"failed with exit status {status}"
