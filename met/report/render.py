"""A command's result in the format that the user chose."""

from collections.abc import Callable

from met.report.data import as_json, as_tsv
from met.report.latex import latex
from met.report.markdown import markdown
from met.report.terminal import terminal
from met.tables import Result, Table

FOR_PEOPLE: dict[str, Callable[[Table], str]] = {"table": terminal, "markdown": markdown, "latex": latex}
FOR_PROGRAMS: dict[str, Callable[[Table], str]] = {"json": as_json, "tsv": as_tsv}


def render(result: Result, format: str) -> str:
    """People get every table; programs get one."""
    if format in FOR_PROGRAMS:
        return FOR_PROGRAMS[format](result.main)
    return "\n".join(map(FOR_PEOPLE[format], result.shown))
