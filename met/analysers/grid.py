"""A spec with lists, such as `yass(threshold=[1, 1.5])` or `trunc:[4, 5]`, as every spec that it stands for."""

import math
import re
from dataclasses import dataclass
from itertools import product

from met.analysers.spec import QUOTED, split_outside_quotes
from met.errors import MetError, quote

MOST_SETTINGS = 1000
_LIST = rf"""{QUOTED}|\[((?:'[^']*'|"[^"]*"|[^\[\]'"])*+)\]"""


@dataclass(frozen=True)
class Grid:
    axes: list[str]  # what each list sets: the name before it
    points: list[tuple[str, ...]]  # a value from each list, as written; the last list varies fastest
    specs: list[str]


def parse_grid(text: str) -> Grid:
    """Brackets within quotation marks are not lists."""
    lists = [match for match in re.finditer(_LIST, text) if match[1] is not None]
    values = [list(dict.fromkeys(filter(None, split_outside_quotes(match[1], ",")))) for match in lists]
    size = math.prod(map(len, values))
    if size < 2:
        raise MetError(f"{quote(text)} leaves nothing to choose. List values, as in 'yass(threshold=[1, 1.5, 2])'")
    if size > MOST_SETTINGS:
        raise MetError(f"the lists make {size:,} settings, over the limit of {MOST_SETTINGS:,}")
    starts = [0, *(match.end() for match in lists)]
    before = [text[start : match.start()] for start, match in zip(starts, lists, strict=False)]
    points = list(product(*values))
    specs = ["".join(map(str.__add__, before, point)) + text[starts[-1] :] for point in points]
    return Grid([(re.findall(r"\w[\w-]*", part) or ["value"])[-1] for part in before], points, specs)
