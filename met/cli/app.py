"""The commands of the `met` program, put together."""

from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from met.version import __version__


def make_app(commands: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        name="met",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_about)
    for name in commands:
        command = import_module(f"met.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"met {__version__}")
        raise typer.Exit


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
