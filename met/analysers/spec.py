"""The `name:argument(key=value)` notation of analysers and weighting models. Nothing in it is evaluated."""

import ast
import re
from dataclasses import dataclass, field
from typing import Any

from met.errors import MetError, quote

_LARGEST_NUMBER = 1_000_000


@dataclass(frozen=True)
class Spec:
    name: str
    argument: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        """The canonical spelling, which parses back to this spec."""
        settings = ", ".join(f"{key}={value!r}" for key, value in sorted(self.parameters.items()))
        argument = "" if self.argument is None else f":{self.argument}"
        return self.name + argument + (f"({settings})" if settings else "")


def parse_spec(text: str) -> Spec:
    match = re.fullmatch(r"\s*([\w.-]+)(?::(.*?))?\s*(?:\(([^()]*)\))?\s*", text, re.DOTALL)
    if not match:
        raise MetError(f"cannot read {quote(text)}; write name, name:argument or name(key=value)")
    return Spec(match[1], match[2], parse_parameters(match[3] or ""))


def parse_parameters(text: str) -> dict[str, Any]:
    """`a=1, b=word, c=[1, 2]` as a dict. A bare name is a string."""
    problem = MetError(f"cannot read the parameters {quote(text)}; write them as in (threshold=1.2, distance=d3)")
    try:
        keyed = re.sub(r"(^|,)\s*([A-Za-z_][\w.]*)\s*=", r'\1"\2":', text)
        mapping = ast.parse(f"{{{keyed}}}", mode="eval").body
        if not isinstance(mapping, ast.Dict):
            raise problem
        parameters = {str(_value(key)): _value(value) for key, value in zip(mapping.keys, mapping.values, strict=True)}
    except (SyntaxError, ValueError, TypeError, RecursionError) as error:
        raise problem from error
    if len(parameters) < len(mapping.keys):
        raise MetError(f"a parameter is given twice in {quote(text)}")
    return parameters


def _value(node: Any) -> Any:
    if isinstance(node, ast.Name):
        return {"true": True, "false": False}.get(node.id, node.id)
    if isinstance(node, ast.List):
        return [_value(item) for item in node.elts]
    return ast.literal_eval(node)


def whole_number(text: str, usage: str) -> int:
    if not re.fullmatch(r"[0-9]{1,7}", text.strip()) or not 1 <= int(text) <= _LARGEST_NUMBER:
        raise MetError(f"{usage} needs a whole number from 1 to {_LARGEST_NUMBER:,}, not {quote(text)}")
    return int(text)
