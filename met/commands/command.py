"""What makes a function a command: its options are checked, its files appear together, and its diagnostics are said."""

import functools
import inspect
import textwrap
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import NoneType
from typing import TYPE_CHECKING, Annotated, Any, Union, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from met.errors import MetError, unknown
from met.options import Argument, Option, Options, PathName, refusal
from met.report.layout_options import Layout, refuse_as_column

if TYPE_CHECKING:
    import pandas as pd

    from met.report.tables import Output, Table

REQUIRED: Any = inspect.Parameter.empty
LAYOUT = "layout"  # the group of options that every command has

Collection = Annotated[
    Any,
    Argument(
        "A folder with docs*, topics*, qrels* and perhaps stopwords*; a TOML file that names them; or irds:NAME.",
        "COLLECTION",
        accepts="CollectionLike | None",
    ),
]
_SYSTEM = "A submission's path or a spec such as trunc:4, perhaps as NAME=SYSTEM. `met analysers` lists the specs."
System = Annotated[Any, Argument(_SYSTEM, "SYSTEM", accepts="SystemLike")]
Systems = Annotated[Any, Argument(_SYSTEM, "SYSTEM", accepts="SystemLike | Sequence[SystemLike]")]
Report = Annotated[PathName | None, Option("Also write a self-contained HTML report.", "FILE")]
TableName = Annotated[str | None, Option("Give only this table.")]


@dataclass(frozen=True)
class Only:
    """For a parameter whose type is a group of options: those of its keys that the command offers."""

    keys: str


@dataclass(frozen=True)
class Parameter:
    """An argument or an option, as users see it."""

    name: str
    kind: Any  # one of `inspect.Parameter`'s
    annotation: Any
    default: Any
    option: Option
    group: str | None = None  # the function's parameter that it is part of

    @property
    def flag(self) -> str:
        """On the command line. In Python a keyword such as `from` ends in an underscore."""
        return "--" + self.name.rstrip("_").replace("_", "-")

    @property
    def type(self) -> Any:
        """Of one value."""
        return next(each for each in _leaves(self.annotation) if each is not NoneType)

    @property
    def is_repeatable(self) -> bool:
        return self.option.repeatable or get_origin(get_args(self.annotation)[0]) is tuple

    @property
    def shown_default(self) -> Any:
        return next(iter(self.default), None) if isinstance(self.default, tuple) else self.default

    @property
    def help(self) -> str:
        has_default = all(self.shown_default is not each for each in (None, REQUIRED, False, True))
        return self.option.help + (f" Default: {self.shown_default}." if has_default else "")

    @property
    def type_text(self) -> str:
        """What Python may pass."""
        one = self.option.accepts or ("PathName" if _is_path(self.annotation) else self.type.__name__)
        text = f"{one} | Sequence[{one}]" if self.is_repeatable and not self.option.repeatable else one
        return f"{text} | None" if self.shown_default is None and not text.endswith("None") else text


class WithOptions:
    """A function whose parameters are annotated as options, or are groups of options that users give one by one."""

    def __init__(self, function: Callable[..., Any], added: Sequence[Parameter] = ()) -> None:
        self._declared = inspect.signature(function, annotation_format=Format.FORWARDREF)
        self._function, self._own = function, self._declared.parameters
        self._groups: dict[str, type[Options]] = {}
        own = [each for parameter in self._own.values() for each in self._unfolded(parameter)]
        self.parameters = [*own, *(each for each in added if each.name not in self._own)]
        self.name, self.about = function.__name__, inspect.cleandoc(function.__doc__ or "")

    @functools.cached_property
    def signature(self) -> inspect.Signature:
        return inspect.Signature(
            [
                inspect.Parameter(p.name, p.kind, default=p.shown_default, annotation=p.type_text)
                for p in self.parameters
            ]
        )

    @property
    def doc(self) -> str:
        lines = (textwrap.fill(f"{each.name}: {each.help}", 116, subsequent_indent="    ") for each in self.parameters)
        return "\n\n".join([self.about, "\n".join(lines)])

    def checked(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """The value of each of the function's own parameters. None stands for the default."""
        by_name = {each.name: each for each in self.parameters}
        if strays := kwargs.keys() - by_name.keys():
            raise TypeError(f"{self.name}(): {unknown('keyword', min(strays), by_name)}")
        given = self.signature.bind(*args, **kwargs).arguments
        values: dict[str, Any] = {}
        for name, group in self._groups.items():
            keywords = {key: value for key, value in given.items() if by_name[key].group == name}
            try:
                values[name] = group(**group.keys_for(keywords))
            except ValidationError as invalid:
                raise refusal(invalid) from invalid
        for each in self.parameters:
            if each.group is None:
                values[each.name] = _checked(each, given.get(each.name))
        return values

    def call(self, values: Mapping[str, Any]) -> Any:
        bound = self._declared.bind_partial()
        bound.arguments.update((name, values[name]) for name in self._own)
        return self._function(*bound.args, **bound.kwargs)

    def wrapped(self, call: Callable[..., Any]) -> Any:
        """So that help(), completion and pickle know it by its own name and keywords."""
        functools.update_wrapper(call, self._function, assigned=("__module__", "__name__", "__qualname__"), updated=())
        vars(call).update(__signature__=self.signature, declared=self)
        call.__doc__ = self.doc
        return call

    def _unfolded(self, parameter: inspect.Parameter) -> list[Parameter]:
        kind, *metadata = get_args(parameter.annotation) or [parameter.annotation]
        if option := next((each for each in metadata if isinstance(each, Option)), None):
            return [Parameter(parameter.name, parameter.kind, parameter.annotation, parameter.default, option)]
        self._groups[parameter.name] = kind
        return options_of(kind, parameter.name, *(each.keys.split() for each in metadata))


def options_of(group: type[Options], name: str, keys: Sequence[str] | None = None) -> list[Parameter]:
    keyword_only, fields = inspect.Parameter.KEYWORD_ONLY, group.model_fields
    return [
        Parameter(
            option.keyword or key, keyword_only, fields[key].rebuild_annotation(), fields[key].default, option, name
        )
        for key, option in group.declared().items()
        if keys is None or key in keys
    ]


def with_options(function: Callable[..., Any]) -> Any:
    """For a Python function that is no command."""
    declared = WithOptions(function)
    return declared.wrapped(lambda *args, **kwargs: declared.call(declared.checked(args, kwargs)))


@dataclass(frozen=True)
class Traits:
    # The names of its tables, the main one first. In a name, a word in capitals stands for one of the user's; the
    # command then checks `table` itself.
    tables: str
    columns: str  # of the main table
    examples: Sequence[str]
    has_report: bool = False
    is_listing: bool = False  # the command line prints the main table as a plain data file
    # Defaults on the command line, in the formats for people and in those for programs.
    for_people: Mapping[str, Any] = field(default_factory=dict)
    for_programs: Mapping[str, Any] = field(default_factory=dict)


class Command(WithOptions):
    def __init__(self, function: Callable[..., Output], traits: Traits) -> None:
        shared = {"report": Report, "table": TableName} if traits.has_report else {"table": TableName}
        keyword_only = inspect.Parameter.KEYWORD_ONLY
        added = [Parameter(name, keyword_only, kind, None, get_args(kind)[1]) for name, kind in shared.items()]
        super().__init__(function, [*added, *options_of(Layout, LAYOUT)])
        self._groups[LAYOUT] = Layout
        self.traits = traits

    @property
    def tables_help(self) -> str:
        return f"Tables: {', '.join(self.traits.tables.split())}."

    @property
    def doc(self) -> str:
        columns = f"The first is returned as a pandas frame, with the columns {', '.join(self.traits.columns.split())}."
        returned = f"{self.tables_help} {columns} `{self.name}.tables(...)` returns them all, by name."
        return f"{super().doc}\n\n{textwrap.fill(returned, 116)}"

    def result(self, *args: Any, **kwargs: Any) -> Output:
        """For people, who may not be shown the main table. The first that they are shown takes the layout."""
        return self._laid_out(args, kwargs, lambda output: next(iter(output.wanted), output.main))

    def data(self, *args: Any, **kwargs: Any) -> Output:
        """For programs, which get the main table."""
        return self._laid_out(args, kwargs, lambda output: output.main)

    def _laid_out(self, args: Sequence[Any], kwargs: Mapping[str, Any], leading: Callable[[Output], Table]) -> Output:
        from met.report.layout import output_laid_out

        refuse_as_column(kwargs.get("column"))
        values = self.checked(args, kwargs)
        output = self._run(values)
        return output_laid_out(output, values[LAYOUT], leading(output))

    def _run(self, values: dict[str, Any]) -> Output:
        """Its files appear only if it ends well. Its notes are logged even if it does not, as they may tell why."""
        from met._util.digest import source_digest
        from met._util.output import guarded
        from met._util.progress import status
        from met.diagnostics import collecting
        from met.report import messages
        from met.report.tables import Table

        source_digest.cache_clear()  # a session may outlive an edit
        if values["table"] is not None and self.traits.tables.islower():
            values["table"] = known_table(values["table"], self.traits.tables.split())
        try:
            with guarded(), collecting() as diagnostics:
                if report := values.get("report"):
                    from met.report import html

                    html.claim_report(report)
                output: Output = self.call(values)
                own = output.diagnostics
                if report:
                    page = replace(output, diagnostics=[*diagnostics, *own])
                    html.write_report(messages.annotated_for_a_page(page), report)
                output = messages.annotated(replace(output, diagnostics=[*diagnostics, *own]))  # writing may add some
        except MetError:
            messages.log(messages.sentences(diagnostics))
            raise
        messages.log(output.notes)
        for line in output.closing:
            status(line)
        if (table := values["table"]) is None:
            return output
        name = table.strip().lower()
        if name in self.traits.tables.split() and all(each.name != name for each in output.tables):
            empty = Table(name, name, [], [], ["No rows here."], on_request=True)
            output = replace(output, tables=[*output.tables, empty])
        return output.picking(table)

    def frame(self, *args: Any, **kwargs: Any) -> pd.DataFrame:
        return warned(self.data(*args, **kwargs)).main.frame()

    def tables(self, *args: Any, **kwargs: Any) -> dict[str, pd.DataFrame]:
        """Every table of one run, by name."""
        return {table.name: table.frame() for table in warned(self.data(*args, **kwargs)).tables}


def command(*traits: Any, **named: Any) -> Callable[[Callable[..., Output]], Any]:
    """Takes the fields of `Traits`."""

    def decorate(function: Callable[..., Output]) -> Any:
        declared = Command(function, Traits(*traits, **named))
        call = declared.wrapped(lambda *args, **kwargs: declared.frame(*args, **kwargs))
        call.tables, call.result = declared.tables, declared.result
        return call

    return decorate


def warned(output: Output) -> Output:
    """What gives the command line an exit status of 1 or 2 is a RuntimeWarning."""
    from met.report import messages

    messages.log(footnotes := list(map(output.advised, output.footnotes)))
    messages.warn([*output.notes, *footnotes])
    messages.warn(filter(None, map("\n".join, (output.failures, output.losses))), RuntimeWarning)
    return output


def known_table(given: str, names: Sequence[str]) -> str:
    """Refuses a name that none of these fits, before any work."""
    for name in names:
        if name.lower() == given.strip().lower():
            return name
        if name.endswith("-NAME") and given.strip().lower().startswith(name.removesuffix("NAME")):
            return given
    raise unknown("table", given, names)


def _checked(parameter: Parameter, value: Any) -> Any:
    is_list = parameter.kind is inspect.Parameter.VAR_POSITIONAL
    if value is None and parameter.default is not REQUIRED:
        return parameter.default
    check = TypeAdapter(parameter.annotation).validate_python
    try:
        return tuple(map(check, value or ())) if is_list else check(value)
    except ValidationError as invalid:
        raise refusal(invalid, parameter.name) from invalid


def _leaves(annotation: Any) -> list[Any]:
    if get_origin(annotation) in (Annotated, tuple):
        return _leaves(get_args(annotation)[0])
    if get_origin(annotation) is Union:
        return [leaf for each in get_args(annotation) for leaf in _leaves(each)]
    return [annotation]


def _is_path(annotation: Any) -> bool:
    return any(each is get_args(PathName)[1] or _is_path(each) for each in get_args(annotation))
