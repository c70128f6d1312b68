"""Keeping text from being run as a formula when a table is opened in a spreadsheet."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(cell: str) -> str:
    """The cell, with an apostrophe before anything that a spreadsheet would calculate."""
    return "'" + cell if cell.lstrip("' \t\r").startswith(_FORMULA_STARTS) else cell
