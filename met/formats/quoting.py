"""Undoing a spreadsheet's quoting in files whose words may themselves be quotation marks."""

import polars as pl


def unquoted(cell: pl.Expr) -> pl.Expr:
    """A bare `"` or `""` stays as it is."""
    inner = cell.str.slice(1).str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return pl.when(cell.str.contains('^"(?:[^"]|"")+"$')).then(inner).otherwise(cell)
