"""Numbers as people read them: never with an exponent, and never as a zero with a sign."""

import math
import re
from decimal import Decimal
from typing import Literal

from met.statistics.significance import DECIMALS, SIGNIFICANCE_LEVEL, is_significant

# score: 0.2432   difference: +0.1289   share: 0.5 as 50.00%   change: 53.0 as +53.00%   number: 4 significant digits
# ratio: 2.45   p: 0.0003, or <0.0003 in a row whose KEY_is_bound is true
type Kind = Literal["text", "count", "score", "difference", "share", "change", "number", "ratio", "p"]

USUAL_DIGITS = 4
_FEWEST_OF_P = 2  # those of the level itself


def number_text(value: float, kind: Kind, digits: int = USUAL_DIGITS) -> str:
    """`digits` are the decimals of a score. A percentage has two fewer, and so is as precise."""
    sign = "+" if kind in ("difference", "change") else ""
    if math.isinf(value):
        return ("-∞" if value < 0 else f"{sign}∞") + ("%" if kind in ("share", "change") else "")
    match kind:
        case "p":
            return _p_text(value, max(digits, _FEWEST_OF_P))
        case "score" | "difference":
            return _rounded(value, sign, digits)
        case "share":
            return _rounded(value * 100, sign, max(digits - 2, 0)) + "%"
        case "change":
            return _rounded(value, sign, max(digits - 2, 0)) + "%"
        case "ratio":
            return _rounded(value, sign, max(digits - 2, 1))
        case "count" if isinstance(value, int):
            return f"{value:,}"
        case _:
            return _significant(value, digits)


def bound_text(p: float, digits: int = USUAL_DIGITS) -> str:
    """For a p-value of which only an upper bound is known."""
    digits = max(digits, _FEWEST_OF_P)
    return f"<{max(math.ceil(round(p * 10**digits, 6)), 1) / 10**digits:.{digits}f}"


def natural_order(name: str) -> tuple[list[str | float], str]:
    """A key to sort by, under which trunc:9 comes before trunc:10."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", name.casefold())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)], name


def _rounded(value: float, sign: str, decimals: int) -> str:
    text = f"{value:{sign}.{decimals}f}"
    return text if float(text) else text.lstrip("+-")


def _significant(value: float, digits: int) -> str:
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:z,.0f}"
    return format(Decimal(f"{round(value, DECIMALS):z.{digits}g}"), ",f")


def _p_text(p: float, digits: int) -> str:
    """Rounding never carries a significant value up to the level."""
    if p < 10**-digits:
        return bound_text(p, digits)
    if not is_significant(p) or is_significant(round(p, digits)):
        return f"{p:.{digits}f}"
    return _p_text(p, digits + 1) if digits < USUAL_DIGITS else f"{SIGNIFICANCE_LEVEL - 10**-digits:.{digits}f}"
