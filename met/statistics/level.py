"""What counts as significant and what as a tie, everywhere in met."""

import math
from dataclasses import dataclass

SIGNIFICANCE_LEVEL = 0.05
DECIMALS = 12  # figures that agree this far are equal, as 0.3 - 0.2 and 0.2 - 0.1 are


@dataclass(frozen=True)
class Verdict:
    """A two-sided test of no difference, and the differences that the same test does not reject.

    So the interval leaves out 0 exactly when `p_raw` is significant. None is an undefined test, or an unbounded end.
    """

    p_raw: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None

    @classmethod
    def of(cls, p: float, low: float = -math.inf, high: float = math.inf) -> "Verdict":
        return cls(float(p), *(float(end) + 0.0 if math.isfinite(end) else None for end in (low, high)))  # no -0.0


def is_significant(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE_LEVEL


def interval_note(of: str) -> str:
    return (
        f"CI: the 95% interval of {of}, from the same test. It leaves out 0 exactly when p raw < {SIGNIFICANCE_LEVEL}. "
        "Only p Holm and the star allow for the number of systems."
    )
