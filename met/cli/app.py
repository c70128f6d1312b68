"""The `met` program's commands and options, derived from the commands' functions, and printing what they give."""

import inspect
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

import met
from met.commands.command import LAYOUT, REQUIRED, Command, Parameter
from met.errors import MetError, quote, unknown, visible
from met.options import Argument

if TYPE_CHECKING:
    from met.report.tables import Output

# By heading in `met --help`: each command, and its function in Python where that has another name.
COMMANDS = {
    "Scoring": ("score", "explain", "tune", "morph"),
    "Making a stemmer": ("learn", "export"),
    "Systems and collections": ("analysers=list_analysers", "terms", "analyse", "check", "rewrite", "collect"),
    "Shared tasks": ("init", "run", "report=redraw", "cache=cache_entries"),
    "Studies": ("agree", "gold", "tagging", "entities"),
}
_GOLD_COMMANDS = {"Commands": ("sample", "review", "import=import_review", "merge", "silver", "stats", "split", "hide")}
_FORMATS = ("table", "json", "tsv", "markdown", "latex")
_LOST_TOO_MUCH = 1
_FOR_PROGRAMS = ("json", "tsv")
_EXAMPLES = (
    "met score data/ta trunc:4 snowball:tamil my-submission.tsv",
    "met morph data/ta/gold-test.txt my-submission.tsv",
    "met run configs/demo.toml",
)


def make_app() -> click.Command:
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    about = _with_examples("Tell whether a stemmer or morpheme segmenter is any good.", _EXAMPLES)
    app = _Group(met, COMMANDS, name="met", help=about, context_settings=settings)
    return click.version_option(met.__version__, message="met %(version)s", help="Show the version.")(app)


class _Group(click.Group):
    """Makes a command only when it is asked for, and lists its commands under headings."""

    def __init__(self, module: object, sections: Mapping[str, tuple[str, ...]], **settings: Any) -> None:
        super().__init__(**settings)
        self._module = module
        self._sections = {heading: [each.partition("=")[0] for each in own] for heading, own in sections.items()}
        self._functions = {each.partition("=")[0]: each.rpartition("=")[2] for own in sections.values() for each in own}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._functions)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._functions:
            return None
        found = getattr(self._module, self._functions[cmd_name])
        if inspect.ismodule(found):
            examples = [
                each
                for name in ("sample", "review", "import_review")
                for each in getattr(found, name).declared.traits.examples[:1]
            ]
            return _Group(found, _GOLD_COMMANDS, name=cmd_name, help=_with_examples(str(found.__doc__), examples))
        return _Command(cmd_name, found.declared)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would print a line, and give the status of an error
            sys.exit(128 + signal.SIGINT)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in self._functions and not args[0].startswith("-"):
            raise unknown("command", args[0], self._functions)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in self._sections.items():
            docs = (str(getattr(self._module, self._functions[name]).__doc__) for name in names)
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(9), doc.split(". ")[0].split(".\n")[0].rstrip(".") + ".")
                        for name, doc in zip(names, docs, strict=True)
                    ]
                )


class _Command(click.Command):
    def __init__(self, name: str, declared: Command) -> None:
        self._declared = declared
        self._offered = [each for each in declared.parameters if each.option.on_command_line]
        parameters = list(map(_parameter, self._offered))
        if declared.traits.is_listing:
            parameters.append(
                click.Option(["--out"], metavar="FILE", help="Write to this file, not to standard output.")
            )
        formats = click.Choice(_FORMATS, case_sensitive=False)
        parameters.append(click.Option(["--format"], type=formats, default="table", help="How to print the result."))
        about = _with_examples(f"{declared.about}\n\n{declared.tables_help}", declared.traits.examples)
        super().__init__(name, params=parameters, help=about, callback=self._run)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if arguments := [
            (each.option.metavar, each.help) for each in self._offered if isinstance(each.option, Argument)
        ]:
            with formatter.section("Arguments"):
                formatter.write_dl(arguments)
        of_tables = {"table", "format", *(each.name for each in self._offered if each.group == LAYOUT)}
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "Printing": []}
        for each in self.get_params(ctx):
            if record := each.get_help_record(ctx):
                sections["Printing" if each.name in of_tables else "Options"].append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)

    def _output(self, arguments: list[Any], keywords: dict[str, Any], format: str) -> Output:
        run = self._declared.data if format in _FOR_PROGRAMS else self._declared.result
        return run(*arguments, **keywords)

    def _run(self, format: str, **given: Any) -> None:
        traits, arguments = self._declared.traits, list[Any]()
        keywords = dict(traits.for_programs if format in _FOR_PROGRAMS else traits.for_people)
        for each in self._offered:
            value = given[each.name]
            if isinstance(each.option, Argument):
                arguments += value if isinstance(value, tuple) else [value]
            elif value:
                keywords[each.name] = (
                    value if each.type is bool else list(value) if each.is_repeatable else _only(each, value)
                )
        if traits.is_listing:
            self._list(arguments, keywords, format, given["out"])
        else:
            _show(self._output(arguments, keywords, format), format)

    def _list(self, arguments: list[Any], keywords: dict[str, Any], format: str, out: str | None) -> None:
        """Print or save the first table as a plain data file, unless the user chose a format or another table."""
        from met._util.output import claim_file, guarded, write_file
        from met.report.render import as_lines, render
        from met.report.terminal import terminal

        with guarded():
            claim_file(out)
            output = self._output(arguments, keywords, format)
            is_plain = format == "table" and output.main is output.tables[0]
            text = as_lines(output.main) if is_plain else render(output, format)
            if out is None:
                _print(text)
            else:
                write_file(out, text)
        if is_plain and not output.picked:
            sys.stderr.writelines(map(terminal, output.tables[1:]))


def _parameter(declared: Parameter) -> click.Parameter:
    option, is_required = declared.option, declared.default is REQUIRED
    if isinstance(option, Argument):
        is_list = declared.kind is inspect.Parameter.VAR_POSITIONAL
        return click.Argument(
            [declared.name],
            required=True,
            nargs=-1 if is_list else 1,
            metavar=option.metavar + ("..." if is_list else ""),
        )
    names = [declared.flag, declared.name, *filter(None, [option.short])]
    if declared.type is bool:
        return click.Option(names, is_flag=True, help=declared.help)
    return click.Option(
        names,
        type=declared.type if declared.type in (int, float) else str,
        multiple=True,  # so that a second value is refused, and not taken for the only one
        required=is_required,
        metavar=option.metavar,
        envvar=option.envvar,
        help=declared.help + (" Repeatable." if declared.is_repeatable else ""),
    )


def _only(declared: Parameter, values: tuple[Any, ...]) -> Any:
    if len(set(values)) > 1:
        problem = f"{declared.flag} takes one value, but has {' and '.join(map(quote, values))}"
        if declared.name == "stopwords":
            problem += ". To compare several lists, give each to `met score` as --stop-list"
        raise MetError(problem)
    return values[0]


def _with_examples(about: str, examples: Sequence[str]) -> str:
    return f"{about}\n\n\b\nExamples:\n" + "".join(f"  {line}\n" for line in examples)


def _show(output: Output, format: str) -> None:
    """Print the output, then fail if a part of the work did. A note that is not printed goes to standard error."""
    from met.report.messages import log
    from met.report.render import render

    _print(render(output, format))
    log(_unprinted(output, format))
    sys.stderr.writelines(f"failed: {visible(loss)}\n" for loss in output.losses)
    if output.failures:
        raise MetError("\nerror: ".join(output.failures))
    if output.losses:
        sys.exit(_LOST_TOO_MUCH)


def _unprinted(output: Output, format: str) -> list[str]:
    """Data formats print no notes, and LaTeX no advice."""
    tables = [output.main] if format in _FOR_PROGRAMS else output.wanted
    notes = [note for table in tables for note in table.notes]
    advice = [each for table in tables for each in table.advice]
    if format in _FOR_PROGRAMS:
        own = [*map(output.advised, notes), *(each for each in advice if each not in output.advice.values())]
    else:
        own = advice if format == "latex" else []
    elsewhere = (output.advised(note) for note in output.footnotes if note not in notes)
    return list(dict.fromkeys([*own, *elsewhere]))


def _print(text: str) -> None:
    """Data reaches a file or a pipe as it is."""
    sys.stdout.write(visible(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()
