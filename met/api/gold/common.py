"""The options and outputs that the steps of `met gold` share."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from met._util.output import claim_file, write_file
from met.errors import MetError
from met.io.morphology.gold_list import gold_list_text
from met.io.sheets import separator_for
from met.io.source import PathName
from met.languages import language_code
from met.metrics.counts import count_columns
from met.metrics.tag_mapping import TagMapping, load_mapping
from met.report.tables import Column, Row, Table


def mapping_of(given: PathName | None) -> TagMapping | None:
    return None if given is None else load_mapping(given)


def language_of(lang: str | None) -> str | None:
    return language_code(lang) if lang else None


def at_least(**bounds: tuple[int, int]) -> None:
    for name, (value, least) in bounds.items():
        if not isinstance(value, int) or value < least:
            raise MetError(f"{name.replace('_', '-')} needs a whole number of at least {least}, not {value!r}")


def lines_text(lines: pl.Series) -> str:
    return str(lines.str.join("\n").item()) + "\n"


def claim_gold(out: PathName | None) -> None:
    if out is not None:
        separator_for(Path(out))
        claim_file(out)


def write_gold(analyses: pl.DataFrame, out: PathName) -> None:
    write_file(out, gold_list_text(analyses, Path(out)))


def files_table(title: str, rows: list[Row], notes: Sequence[str] = ()) -> Table:
    return Table("files", title, [Column("file", "file"), *count_columns(*list(rows[0])[1:])], rows, notes)
