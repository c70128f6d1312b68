"""The `met` program: how it starts and ends, and how errors reach the user.

Ctrl-C gives a traceback until `main` runs, so this file imports next to nothing before then.
"""

import os
import signal
import sys

BAD_INPUT, INTERRUPTED = 2, 130
# How the loader, Python, Rust and C++ say that they got no memory, where they raise no MemoryError.
_NO_MEMORY = ("failed to map segment", "allocate memory", "can't start new thread", "spawn thread", "bad_alloc")


def main() -> None:
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait for the tidying up
        raise KeyboardInterrupt

    before = signal.getsignal(signal.SIGINT)
    try:
        if before is signal.default_int_handler:  # a job in the background ignores Ctrl-C
            signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = _unraisable
        _run()
    except BaseException as error:
        if interrupted or isinstance(error, KeyboardInterrupt):  # a library may have made another error of it
            _leave()
        signal.signal(signal.SIGINT, before)
        if isinstance(error, SystemExit) or (problem := _describe(error)) is None:
            raise
        from met.errors import visible

        print(f"error: {visible(problem)}", file=sys.stderr)
        sys.exit(BAD_INPUT)


def _leave() -> None:
    """After Ctrl-C. Python would wait for the tasks that other threads are still running."""
    import threading

    if threading.active_count() > 1:
        os._exit(INTERRUPTED)
    sys.exit(INTERRUPTED)


def _run() -> None:
    os.environ.setdefault("POLARS_THP", "1")  # huge pages save a twentieth of the time on large input
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every package's metadata
    from met.cli.streams import end_output, prepare_streams

    prepare_streams()
    from met.cli.app import make_app

    try:
        make_app()(prog_name="met")
    finally:
        end_output()


def _unraisable(what: sys.UnraisableHookArgs) -> None:
    """Python would print a Ctrl-C that falls in a finaliser or in its own shutdown, and carry on."""
    if issubclass(what.exc_type, KeyboardInterrupt):
        os._exit(INTERRUPTED)
    sys.__unraisablehook__(what)


def _describe(error: BaseException) -> str | None:
    """None for a fault of met's own, which keeps its traceback."""
    from met.errors import MetError

    if isinstance(error, MetError):
        return str(error)
    if isinstance(error, MemoryError) or any(words in str(error) for words in _NO_MEMORY):
        return "out of memory. Close other programs, or let met use fewer cores (--jobs of `met run`, or taskset)"
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename}: {error.strerror}"
    return (error.strerror or str(error)) if isinstance(error, OSError) else None
