"""TOML files checked against a pydantic model, with errors that name the line."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from met.errors import MetError, quote, unknown
from met.io.source import Source
from met.options import IN_A_FILE


def read_toml[Model: BaseModel](source: Source, model: type[Model]) -> Model:
    """Give the model `extra="forbid"`, and a mistyped key is reported with the nearest right one."""
    text = replace(source, part="").text()
    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise MetError(f"{source} is not valid TOML: {error}") from error
    return validated(content, model, source, text)


def validated[Model: BaseModel](
    content: Mapping[str, Any], model: type[Model], name: object, text: str | None = None
) -> Model:
    """`text` is that of the file that the content came from, if any."""
    try:
        return model.model_validate(content, context=text is not None and IN_A_FILE)
    except ValidationError as invalid:
        fault = min(invalid.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        place = fault["loc"]
        if fault["type"] == "extra_forbidden":
            problem = str(unknown("key", str(place[-1]), _keys_at(model, place[:-1])))
        elif fault["type"] == "missing":
            problem = f"the key {quote(place[-1])} is missing"
        else:
            keys = ".".join(key for key in place if isinstance(key, str) and key in (text or key))
            problem = (f"{keys}: " if keys else "") + fault["msg"].removeprefix("Value error, ")
        if text is None:
            raise MetError(f"{name}: {problem}") from invalid
        raise MetError.at(name, line_of(text, place), problem) from invalid


def line_of(text: str, place: Sequence[str | int]) -> int:
    """The line of a key, given the keys and array positions that lead to it."""
    text = re.sub(r"(?m)^[ \t]*#.*$", "", text)
    at, previous = 0, ""
    for key in place:
        if isinstance(key, int):
            tables = list(re.finditer(rf"\[\[[^\[\]\n]*{re.escape(previous)}\s*\]\]", text))
            at = tables[key].start() if key < len(tables) else at
        elif found := re.compile(rf"""(?m)(?:^|[\[.{{,])[ \t]*["']?({re.escape(key)})["']?[ \t]*[=.\]]""").search(
            text, at
        ):
            at, previous = found.start(1), key
    return text.count("\n", 0, at) + 1


def _keys_at(model: type[BaseModel], place: Sequence[str | int]) -> list[str]:
    for key in place:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        if key in fields:
            model = _model_in(fields[str(key)].annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if not get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
