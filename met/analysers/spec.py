"""The `name:argument(key=value)` notation of analysers and weighting models. Nothing in it is evaluated.

With lists, as in `yass(threshold=[1, 1.5])` or `trunc:[4, 5]`, a spec stands for a grid of specs.
"""

import ast
import keyword
import math
import re
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from met.errors import MetError, quote

_LARGEST_NUMBER = 1_000_000
_BOOLEANS = {"true": True, "false": False}
QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
_PARAMETERS = r"""\(((?:'[^']*'|"[^"]*"|[^()'"])*+)\)"""
_PARAMETERS_FIRST = ("cmd", "text")  # the argument is a command line or another spec, which may end in brackets

MOST_SETTINGS = 1000
UNNAMED = "value"  # what a list sets, if no name stands before it
_LIST = rf"""{QUOTED}|\[((?:'[^']*'|"[^"]*"|[^\[\]'"])*+)\]"""

# A server's address, however mistyped, and then `user:password@`, a query string or a parameter for a secret.
_ADDRESS = r"(?:open|elastic)search\s*[:(]|\bhttps?\b:?/|://"
_CREDENTIALS = rf"(?is)(?:{_ADDRESS}).*(?:[@?]|(?:password|api_?key)\s*=)|:[^@?]*[@?].*#|:[^\s:/\\]*:[^\s@/\\]*@"
# Commands and Lucene's patterns may hold anything.
_FREE_TEXT = r"(?i)(?:[^=:(]*=)?\s*(?:text[^:]*:\s*)?(?:cmd|py|lucene)\s*[:(]"


@dataclass(frozen=True)
class Spec:
    name: str
    argument: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        """The canonical spelling, which parses back to this spec."""
        settings = ", ".join(f"{key}={_written(value)}" for key, value in sorted(self.parameters.items()))
        argument = "" if self.argument is None else f":{self.argument}"
        parameters = f"({settings})" if settings else ""
        return self.name + (parameters + argument if self.name in _PARAMETERS_FIRST else argument + parameters)


def _written(value: object) -> str:
    is_bare = isinstance(value, str) and value.isascii() and value.isidentifier() and value not in _BOOLEANS
    return str(value) if is_bare and not keyword.iskeyword(str(value)) else repr(value)


def parse_spec(text: str) -> Spec:
    spec = _match_spec(text.strip())
    if spec is None:
        raise MetError(f"cannot read {quote(text)}; write name, name:argument or name(key=value)")
    return Spec(spec[0], spec[1], parse_parameters(spec[2]))


def refuse_credentials(given: object) -> None:
    """Of a system or several, before anything quotes them. A spec becomes a name in messages, reports and results."""
    if isinstance(given, list | tuple):
        for each in given:
            refuse_credentials(each)
    elif isinstance(given, str):
        links = [link for link in given.split(">>") if not re.match(_FREE_TEXT, link)]
        if re.search(_CREDENTIALS, ">>".join(links)):
            raise MetError(
                "a system holds credentials or a query string, which results would show. Write "
                "opensearch:URL/INDEX#ANALYSER without them, and set MET_OPENSEARCH_USER and MET_OPENSEARCH_PASSWORD, "
                "or MET_OPENSEARCH_API_KEY"
            )


def is_spec(text: str) -> bool:
    """Whether the text has the shape of a spec, whatever its names and values."""
    return _match_spec(text.strip()) is not None


def _match_spec(text: str) -> tuple[str, str | None, str] | None:
    match = re.fullmatch(rf"([\w.-]+)\s*(?:{_PARAMETERS})?\s*(?::(.*))?", text, re.DOTALL)
    if not match:
        return None
    name, parameters, argument = match.groups()
    if argument is not None and parameters is None and name.lower() not in _PARAMETERS_FIRST:
        argument, parameters = split_parameters(argument)
    return name, argument and argument.strip(), parameters or ""


def split_parameters(text: str) -> tuple[str, str]:
    """`out.txt(use=lemma)` as `out.txt` and `use=lemma`."""
    match = re.search(rf"{_PARAMETERS}\s*$", text)
    return (text[: match.start()].rstrip(), match[1]) if match else (text, "")


def split_outside_quotes(text: str, separator: str) -> list[str]:
    """The trimmed parts between the separators that no quotation marks enclose."""
    found = [match for match in re.finditer(f"{QUOTED}|({re.escape(separator)})", text) if match[1]]
    starts, ends = [0, *(match.end() for match in found)], [*(match.start() for match in found), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def parse_parameters(text: str) -> dict[str, Any]:
    """`a=1, b=word, c=[1, 2]` as a dict. A bare name is a string."""
    problem = MetError(f"cannot read the parameters {quote(text)}; write them as in (threshold=1.2, distance=d3)")
    try:
        keyed = re.sub(rf"{QUOTED}|(^|,)\s*([A-Za-z_][\w.]*)\s*=", _as_key, text)
        mapping = ast.parse(f"{{{keyed}}}", mode="eval").body
        if not isinstance(mapping, ast.Dict):
            raise problem
        parameters = {str(_value(key)): _value(value) for key, value in zip(mapping.keys, mapping.values, strict=True)}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise problem from error
    if len(parameters) < len(mapping.keys):
        raise MetError(f"a parameter is given twice in {quote(text)}")
    return parameters


def _as_key(match: re.Match[str]) -> str:
    return f'{match[1]}"{match[2]}":' if match[2] else match[0]


def _value(node: Any) -> Any:
    if isinstance(node, ast.Name):
        return _BOOLEANS.get(node.id, node.id)
    if isinstance(node, ast.List):
        return [_value(item) for item in node.elts]
    return ast.literal_eval(node)


def whole_number(value: object, usage: str, least: int = 1, most: int = _LARGEST_NUMBER) -> int:
    text = str(value).strip()
    if not re.fullmatch(r"[0-9]{1,18}", text) or not least <= int(text) <= most:
        raise _bad_value(value, f"{usage} needs a whole number from {least} to {most:,}")
    return int(text)


def real_number(value: object, usage: str, least: float = 0, most: float = _LARGEST_NUMBER) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise _bad_value(value, f"{usage} needs a number from {least:,} to {most:,}")
    return float(value)


def _bad_value(value: object, need: str) -> MetError:
    return MetError(f"{need}, not {quote(value)}" + (". `met tune` takes lists" if str(value).startswith("[") else ""))


@dataclass(frozen=True)
class Grid:
    axes: list[str]  # what each list sets: the name before it
    points: list[tuple[str, ...]]  # a value from each list, as written; the last list varies fastest
    specs: list[str]


def parse_grid(text: str) -> Grid:
    """Brackets within quotation marks are not lists."""
    refuse_credentials(text)
    lists = [match for match in re.finditer(_LIST, text) if match[1] is not None]
    for match in lists if re.search(r"(?i)\blucene\s*:", text) else ():
        if re.search(r"\bpattern=\S*$", text[: match.start()]) and not match[1].lstrip().startswith(("'", '"')):
            raise MetError(
                f"{quote(match[0])} could be a list, or part of the pattern. Quote it, as in pattern='[a-z]+'"
            )
    values = [list(dict.fromkeys(filter(None, split_outside_quotes(match[1], ",")))) for match in lists]
    size = math.prod(map(len, values))
    if size < 2:
        raise MetError(f"{quote(text)} leaves nothing to choose. List values, as in 'yass(threshold=[1, 1.5, 2])'")
    if size > MOST_SETTINGS:
        raise MetError(f"the lists make {size:,} settings, over the limit of {MOST_SETTINGS:,}")
    starts = [0, *(match.end() for match in lists)]
    before = [text[start : match.start()] for start, match in zip(starts, lists, strict=False)]
    points = list(product(*values))
    specs = ["".join(map(str.__add__, before, point, strict=True)) + text[starts[-1] :] for point in points]
    return Grid([(re.findall(r"\w[\w-]*", part) or [UNNAMED])[-1] for part in before], points, specs)
