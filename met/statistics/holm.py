"""Holm's step-down correction for several tests (Holm, 1979)."""

import math
from collections.abc import Sequence
from typing import Any

from met.statistics.resampling import is_floor

_LARGE_FAMILY = 100


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Corrected p-values, in the order given. An undefined test stays undefined and is not counted."""
    ascending = sorted((p, place) for place, p in enumerate(p_values) if p is not None and not math.isnan(p))
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(ascending):
        highest = max(highest, min(1.0, p * (len(ascending) - rank)))
        adjusted[place] = highest
    return adjusted


def corrected(p_values: Sequence[float | None], bounds: Sequence[float] = (), key: str = "p") -> list[dict[str, Any]]:
    """A row's `p` for each raw value, and `p_is_bound`: whether more random trials might have given a lower one.

    In a large family, the trials' least p might never be significant. It then gives way to its `bound`.
    """
    least, most = holm([0.0 if is_floor(p) else p for p in p_values]), p_values
    if bounds and len(p_values) > _LARGE_FAMILY:
        most = [min(p, bound) if p and is_floor(p) else p for p, bound in zip(p_values, bounds, strict=True)]
    return [{key: p, f"{key}_is_bound": p != lowest} for p, lowest in zip(holm(most), least, strict=True)]
