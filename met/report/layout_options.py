"""The options by which users lay out a table. `met --help` imports this file, so `met.report.layout` does the work."""

import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from met.errors import MetError, quote
from met.options import Many, Option, Options, several

EVERY_COLUMN = "all"


def _not_of_a_file(given: object) -> object:
    if isinstance(given, Mapping) or any(re.match(r"\s*\w+\.\w+\s*=", str(each)) for each in several(given)):
        raise MetError("--columns chooses the columns of the result. Those of an input file are named by --column")
    return given


def refuse_as_column(given: object) -> None:
    """For a value of `--column` that looks like one of `--columns`."""
    if strays := [each for each in several(given) if isinstance(each, str) and "=" not in each]:
        raise MetError(
            f"--column names the columns of an input file, as PART.ROLE=NAME, and {quote(strays[0])} does not. "
            "Those of the result are chosen by --columns"
        )


def _safe_label(label: str | None) -> str | None:
    if label is not None and not re.fullmatch(r"[\w:./+-]+", label, re.ASCII):
        raise MetError(f"--label may hold only A-Z, a-z, 0-9 and : . / + - _ as in tab:scores, not {quote(label)}")
    return label


class Layout(Options):
    """How a table is laid out."""

    columns: Annotated[
        Many[str],
        Option(f"The columns to give, in order, by their keys or headings; or {EVERY_COLUMN}.", "KEYS"),
        BeforeValidator(_not_of_a_file),
    ] = ()
    digits: Annotated[
        int | None,
        Option("The decimals of a score in print; a percentage has two fewer. Default: 4.", "N"),
        Field(ge=1, le=12),
    ] = None
    sort: Annotated[str | None, Option("Order the rows by this column, best first.", "KEY")] = None
    reverse: Annotated[bool, Option("Turn the order of the rows round.")] = False
    caption: Annotated[str | None, Option("The table's title, as plain text.", "TEXT")] = None
    label: Annotated[
        str | None, Option("The table's label in LaTeX, such as tab:scores.", "TEXT"), AfterValidator(_safe_label)
    ] = None
