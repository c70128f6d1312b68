"""What counts as significant, everywhere in met."""

SIGNIFICANCE_LEVEL = 0.05


def is_significant(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE_LEVEL
