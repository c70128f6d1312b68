"""The `met` program: its commands, and how errors reach the user."""

import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from met.errors import MetError
from met.notes import logger
from met.version import __version__

BAD_INPUT = 2
# In the order of `met --help`. met.cli.<name> holds `command`: a function, or a Typer of subcommands.
COMMANDS = (
    "score", "explain", "tune", "morph", "analysers", "terms", "analyse", "check", "rewrite", "collect",
    "init", "run", "report", "cache", "agree", "gold", "tagging", "entities",
)  # fmt: skip

app = typer.Typer(
    name="met",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"met {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Tell whether a stemmer or morpheme segmenter is any good.

    \b
    Examples:
      met score data/ta trunc:4 snowball:tamil my-submission.tsv
      met morph data/ta/gold.txt my-submission.tsv
      met run configs/demo.toml
    """


for _name in COMMANDS:
    _command = import_module(f"met.cli.{_name}").command
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name)
    else:
        app.command(_name)(_command)


def main() -> None:
    os.environ.setdefault("POLARS_THP", "1")  # huge pages save a twentieth of the time on large input
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    notes = logging.StreamHandler(_StandardError())
    notes.setFormatter(logging.Formatter("note: %(message)s"))
    logger.handlers, logger.propagate = [notes], False
    try:
        app(prog_name="met")
    except (MetError, OSError) as error:
        print(f"error: {_describe(error)}", file=sys.stderr)
        sys.exit(BAD_INPUT)


class _StandardError:
    """Whatever sys.stderr is at the time: a progress bar replaces it, to print notes above itself."""

    def write(self, text: str) -> int:
        return sys.stderr.write(text)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
