"""What counts as significant, everywhere in met."""

from collections.abc import Iterable, Mapping
from typing import Any

SIGNIFICANCE_LEVEL = 0.05


def is_significant(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE_LEVEL


def interval_caveats(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """A note, if the interval of some row leaves out 0 although its uncorrected test finds nothing."""
    bounded = (row for row in rows if row["ci_low"] is not None)
    if any(row["ci_low"] * row["ci_high"] > 0 and not is_significant(row["p_raw"]) for row in bounded):
        return ["On little data the interval is too narrow. Where it leaves out 0 but p is not significant, go by p."]
    return []
