"""What the transformers share."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from met.errors import MetError, quote
from met.extras import require
from met.text import strings

pt = require("pyterrier", "terrier")
Transformer: Any = pt.Transformer


def texts_of(values: Iterable[Any], column: str) -> pl.Series:
    """A missing value is an empty text."""
    import pandas as pd

    texts = list(values)
    for value in texts:
        if not isinstance(value, str) and pd.isna(value) is not True:
            raise MetError(f"the {column} should be a string, not {quote(value)}")
    return strings(text if isinstance(text, str) else "" for text in texts)
