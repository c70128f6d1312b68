"""What makes a command's function part of the Python API."""

import functools
import inspect
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Generic, ParamSpec, TypeVar

from met._util.digest import source_digest
from met._util.output import guarded
from met.api.frame_rows import FrameRows
from met.errors import visible
from met.report.tables import Result, Table

if TYPE_CHECKING:
    import pandas as pd

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")


class Command(Generic[Arguments]):
    """A decorator. Calling the command gives its main table, or the one that `table=` names, as a pandas frame."""

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        self._function = function
        functools.update_wrapper(self, function)

    def result(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        """Its files appear only if it ends well. Those of a `report` are claimed here, and others by the command."""
        source_digest.cache_clear()  # a session may outlive an edit
        given = inspect.signature(self._function).bind(*args, **kwargs).arguments
        with guarded():
            if given.get("report"):
                from met.report.html import claim_report

                claim_report(given["report"])
            return self._function(*args, **kwargs)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> "pd.DataFrame":
        return _frame(_warned(self.result(*args, **kwargs)).main)

    def tables(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> "dict[str, pd.DataFrame]":
        """Every table of one run, by name."""
        return {table.name: _frame(table) for table in _warned(self.result(*args, **kwargs)).tables}


def _warned(result: Result) -> Result:
    """What gives the command line an exit status of 2 is a warning at the caller's line."""
    if result.failures:
        warnings.warn(visible("\n".join(result.failures)), RuntimeWarning, stacklevel=3)
    return result


def _frame(table: Table) -> "pd.DataFrame":
    import pandas as pd

    if isinstance(table.rows, FrameRows):
        return table.rows.frame.to_pandas()
    return pd.DataFrame(list(table.rows), columns=table.keys)


def several(value: Item | Iterable[Item] | None) -> list[Item]:
    """A repeatable option's values, whether the caller gave none, one or a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]  # type: ignore[list-item]
