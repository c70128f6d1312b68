"""`python -m met.commands.stub` writes met/__init__.pyi, from which type checkers and editors know every keyword."""

import inspect
import textwrap
from collections.abc import Sequence
from pathlib import Path

import met
from met.commands import gold
from met.commands.command import REQUIRED, Command, Parameter, WithOptions, options_of
from met.experiment.model import Experiment
from met.options import Dataset, Settings

STUB = Path(met.__file__).with_suffix(".pyi")
_HEAD = '''# Written by `make stub` from the commands and their options. Change those, and not this file.

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from met.analysers.external.text_functions import on_texts as on_texts
from met.analysers.systems import SystemLike, TableLike
from met.collection.load import CollectionLike, PartLike, StopWordsLike
from met.diagnostics import Diagnostic as Diagnostic
from met.diagnostics import MetWarning as MetWarning
from met.errors import MetError as MetError
from met.experiment import model as _model
from met.io.source import ColumnChoices, Encodings, PathName
from met.pipelines.transformers import Retriever, Rewriter
from met.results import Results as Results

__version__: str

type GoldLike = PathName | Sequence[PathName] | TableLike
type WordsLike = PathName | TableLike | Iterable[str]
type DatasetLike = CollectionLike | Mapping[str, Any]

class _Command[**P]:
    def __init__(self, function: Callable[P, pd.DataFrame]) -> None: ...
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> pd.DataFrame: ...
    def tables(self, *args: P.args, **kwargs: P.kwargs) -> dict[str, pd.DataFrame]:
        """Every table of one run, by name."""
'''


def stub_text() -> str:
    found = (getattr(getattr(met, name), "declared", None) for name in dir(met))
    functions = [each for each in found if isinstance(each, WithOptions)]
    of_gold = "\n".join(_function(getattr(gold, name).declared) for name in gold.__all__)
    keywords = [*options_of(Settings, ""), *options_of(Dataset, "")]
    first = [
        "self",
        "datasets: DatasetLike | Sequence[DatasetLike] | None = None",
        "systems: SystemLike | Sequence[SystemLike] | None = None",
    ]
    constructor = _definition(
        "__init__", [*first, *_parameters(keywords), "**config_keys: Any"], "None", Experiment.__doc__ or ""
    )
    classes = {"Experiment(_model.Experiment)": constructor, "gold": of_gold}
    bodies = (f"class {name}:\n{textwrap.indent(body, '    ')}" for name, body in classes.items())
    return "\n".join([_HEAD, *map(_function, functions), *bodies])


def _function(declared: WithOptions) -> str:
    parameters = _parameters(declared.parameters)
    if isinstance(declared, Command):
        return "@_Command\n" + _definition(declared.name, parameters, "pd.DataFrame", declared.doc)
    return _definition(declared.name, parameters, declared.name.capitalize(), declared.doc)


def _parameters(parameters: Sequence[Parameter]) -> list[str]:
    written: list[str] = []
    for each in parameters:
        if each.kind is inspect.Parameter.KEYWORD_ONLY and not any(line.startswith("*") for line in written):
            written.append("*")
        star = "*" if each.kind is inspect.Parameter.VAR_POSITIONAL else ""
        default = "" if each.default is REQUIRED else f" = {each.shown_default!r}".replace("'", '"')
        written.append(f"{star}{each.name}: {each.type_text}{default}")
    return written


def _definition(name: str, parameters: Sequence[str], returned: str, doc: str) -> str:
    body = textwrap.indent(f'"""{inspect.cleandoc(doc)}\n"""', "    ")
    return f"def {name}(\n" + "".join(f"    {each},\n" for each in parameters) + f") -> {returned}:\n{body}\n"


if __name__ == "__main__":
    STUB.write_text(stub_text(), encoding="utf-8")
