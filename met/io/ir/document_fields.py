"""Named fields of documents, as `--search 'title^2,text'` gives them.

A name is a key, a column or a tag as the file has it. Failing that, `title`, `abstract` and `text` are what met reads
as such. A frame of documents has a column for each field that is asked for, and its text is then theirs together.
"""

import math
from collections.abc import Callable, Sequence

import polars as pl

from met.errors import MetError, quote
from met.io.columns import heading_key

type Step = Callable[[pl.Series], pl.Series]  # in making stored text what a reader would see

_LARGEST_BOOST = 1_000_000


def searched_fields(given: Sequence[str]) -> tuple[str, ...]:
    """The canonical `name` or `name^boost` of each, from a list or from `title^2,text`."""
    fields: dict[str, str] = {}
    for item in (item for written in given for item in written.split(",") if item.strip()):
        name, mark, boost = (part.strip() for part in item.partition("^"))
        try:
            number = float(boost) if mark else 1.0
        except ValueError:
            number = math.nan
        if not heading_key(name) or "*" in name or not 1 / _LARGEST_BOOST <= number <= _LARGEST_BOOST:
            raise MetError(f"cannot read {quote(item)} in --search. Write names and boosts above 0, as in title^2,text")
        if heading_key(name) in fields:
            raise MetError(f"--search names {quote(name)} twice")
        fields[heading_key(name)] = name if number == 1 else f"{name}^{number:.10g}"
    return tuple(fields.values())


def names_of(fields: Sequence[str]) -> tuple[str, ...]:
    return tuple(field.partition("^")[0] for field in fields)


def boosts_of(fields: Sequence[str]) -> tuple[float, ...]:
    """With no fields named, the whole text is the one field."""
    return tuple(float(field.partition("^")[2] or 1) for field in fields) or (1.0,)


def column_of(field: str) -> str:
    """It is null for a document that lacks the field."""
    return f"field {field}"


def parting(as_stored: bool) -> str:
    """What stands between a title and its text."""
    return " " if as_stored else "\n"


def with_text(documents: pl.DataFrame, fields: Sequence[str], *steps: Step) -> pl.DataFrame:
    """With the steps applied to the text, or to each field."""
    columns = list(map(column_of, fields)) or ["text"]
    for step in steps:
        documents = documents.with_columns(step(documents[column]) for column in columns)
    return (
        documents.with_columns(text=pl.concat_str(columns, separator="\n", ignore_nulls=True)) if fields else documents
    )
