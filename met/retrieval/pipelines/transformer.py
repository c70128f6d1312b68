"""What the transformers share."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from met.errors import MetError, quote
from met.extras import require
from met.formats.markup import decode_entities
from met.text import strings

pt = require("pyterrier", "terrier")
Transformer: Any = pt.Transformer


def texts_of(values: Iterable[Any], column: str) -> pl.Series:
    """With character entities decoded, as in files. A missing value is an empty text."""
    import pandas as pd

    texts = list(values)
    for value in texts:
        if not isinstance(value, str) and pd.isna(value) is not True:
            raise MetError(f"the {column} should be a string, not {quote(value)}")
    return decode_entities(strings(text if isinstance(text, str) else "" for text in texts))
