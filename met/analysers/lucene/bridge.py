"""Asking Lucene, which runs in Java processes that last as long as met's. java/Bridge.java is the other end.

A request and its reply are each a list of buffers: their number, their sizes, and then their bytes. Numbers are
little-endian. Java cannot run within this process, which can hold only one: that of the Terrier engine.
"""

import atexit
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.buffers import cut_text, utf8_of
from met._util.cache import cached
from met._util.parallel import cores
from met.analysers.lucene.jars import LUCENE_VERSION, jar_folder, jars_in
from met.errors import MachineError, MetError

type Bytes = NDArray[np.uint8]
type Argument = str | NDArray[Any]

_LEAST_JAVA = 25
_INSTALL_JAVA = (
    f"Lucene needs a JDK, version {_LEAST_JAVA} or later. Install one (such as "
    "`apt install openjdk-25-jdk-headless` or `brew install openjdk`), or set JAVA_HOME to it"
)
_OPTIONS = (
    *("-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData"),
    # Else routine warnings would pass for the reason that a process ended.
    *("--enable-native-access=ALL-UNNAMED", f"-Djava.util.logging.config.file={os.devnull}"),
    *("-Xlog:disable", "-XX:+DisplayVMOutputToStderr", "-XX:+ErrorFileToStderr"),  # standard output is for replies
)
_GREETING = b"met\n"
_LOG_CHARACTERS = 300


class Bridge:
    """One Java process, for one thread at a time. It ends when its standard input closes."""

    def __init__(self) -> None:
        java, jars = _tool("java"), jar_folder()
        classes = cached("lucene-bridge", LUCENE_VERSION, partial(_compile, jars), label="met's bridge to Lucene")
        self._held = jars, classes
        self._log = TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
        self._process = subprocess.Popen(
            [java, *_OPTIONS, "-cp", _class_path([classes, *jars_in(jars)]), "Bridge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | {"LC_ALL": "C.UTF-8"},  # else Java may not open a file whose name is not ASCII
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        if (line := self._replies.readline()) != _GREETING:
            raise MachineError(f"Java did not start ({self._last_words() or _gist(line)}). {_INSTALL_JAVA}")

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: str, *arguments: Argument) -> list[Bytes]:
        buffers = [_bytes(each) for each in (request, *arguments)]
        try:
            for buffer in (np.array([len(buffers), *map(len, buffers)], "<i4"), *buffers):
                self._requests.write(buffer.data)
            self._requests.flush()
            sizes = self._read(4 * int(self._read(4).view("<i4")[0])).view("<i4")
            problem, *reply = map(self._read, sizes.tolist())
        except (BrokenPipeError, EOFError) as error:
            if "OutOfMemoryError" in (said := self._last_words()):
                raise MachineError(
                    "Lucene ran out of memory. Give Java more, as with JAVA_TOOL_OPTIONS=-Xmx8g"
                ) from error
            raise MachineError(
                f"Lucene's Java process ended ({said or 'killed, perhaps for lack of memory'})"
            ) from error
        except BaseException:  # half a message is left in the pipe
            self.close()
            raise
        if len(problem):
            raise MetError(text_of(problem))
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for file in (self._requests, self._replies, self._log):
            with suppress(BrokenPipeError):
                file.close()

    def _read(self, size: int) -> Bytes:
        content = self._replies.read(size)
        if len(content) < size:
            raise EOFError
        return np.frombuffer(content, np.uint8)

    def _last_words(self) -> str:
        self._log.seek(0)
        said = _gist(self._log.read())
        self.close()
        return said


class _Pool:
    """At most a process for each core, started when one is first needed."""

    def __init__(self) -> None:
        self._idle: list[Bridge] = []
        self._busy, self._changed = 0, threading.Condition()

    @contextmanager
    def lent(self) -> Iterator[Bridge]:
        with self._changed:
            self._changed.wait_for(lambda: self._busy < cores())
            self._busy += 1
            bridge = self._idle.pop() if self._idle else None
        with ExitStack() as stack:
            stack.callback(self._make_room)
            if bridge and not bridge.is_running:  # Ctrl-C ends idle ones too
                bridge.close()
            bridge = bridge if bridge and bridge.is_running else Bridge()
            stack.callback(self._idle.append, bridge)
            yield bridge

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _make_room(self) -> None:
        with self._changed:
            self._busy -= 1
            self._changed.notify_all()


@cache
def _pool(_process_id: int) -> _Pool:
    """A forked process must not share its parent's pipes."""
    return _Pool()


def ask(request: str, *arguments: Argument) -> list[Bytes]:
    """The reply of any process that is free."""
    with _pool(os.getpid()).lent() as bridge:
        return bridge.ask(request, *arguments)


@atexit.register
def end_idle_processes() -> None:
    _pool(os.getpid()).close()


def java_version() -> int:
    return int(text_of(ask("version")[0]))


def text_of(buffer: Bytes) -> str:
    return buffer.tobytes().decode()


def packed(texts: pl.Series) -> tuple[Bytes, NDArray[np.int32]]:
    """As Java's `Texts` takes them."""
    content, offsets = utf8_of(texts)
    return content, offsets.astype("<i4")


def unpacked(content: Bytes, offsets: Bytes) -> pl.Series:
    return pl.Series(cut_text(content, offsets.view("<i4").astype(np.int64)))


def _bytes(argument: Argument) -> Bytes:
    if isinstance(argument, str):
        return np.frombuffer(argument.encode(errors="replace"), np.uint8)
    return np.ascontiguousarray(argument).view(np.uint8)


def _tool(name: str) -> str:
    home = os.environ.get("JAVA_HOME")
    if found := shutil.which(name, path=Path(home, "bin") if home else None):
        return found
    raise MetError(f"there is no {name} {f'in JAVA_HOME ({home})' if home else 'on the PATH'}. {_INSTALL_JAVA}")


def _compile(jars: Path, folder: Path) -> None:
    sources = sorted(Path(__file__).with_name("java").glob("*.java"))
    # Joining strings inline spares each process the tenth of a second that Java takes to link them.
    options = ["--release", str(_LEAST_JAVA), "-proc:none", "-XDstringConcat=inline"]
    command = [_tool("javac"), *options, "-cp", _class_path(jars_in(jars)), "-d", str(folder), *map(str, sources)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        raise MetError(f"javac could not compile met's bridge to Lucene ({_gist(done.stdout)}). {_INSTALL_JAVA}")


def _class_path(places: Sequence[Path]) -> str:
    return os.pathsep.join(map(str, places))


def _gist(log: bytes) -> str:
    """The end of what Java said, without stack traces."""
    lines = log.decode(errors="replace").splitlines()
    return " ".join(line for line in lines if not line.startswith(("Picked up ", "\t")))[-_LOG_CHARACTERS:]
