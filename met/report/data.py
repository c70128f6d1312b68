"""Tables for programs and spreadsheets: every key of every row, at full precision."""

import csv
import io
import json
import math

from met.formats.spreadsheet import as_text
from met.report.cells import is_undefined, one_line
from met.tables import Table


def as_json(table: Table) -> str:
    """A list of flat rows. JSON has no NaN or infinity, so both become null."""
    keys = table.keys
    rows = [{key: _finite(row.get(key)) for key in keys} for row in table.rows]
    return json.dumps(rows, ensure_ascii=False, indent=2, allow_nan=False) + "\n"


def as_tsv(table: Table) -> str:
    keys, text = table.keys, io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(map(_field, keys))
    writer.writerows([_field(row.get(key)) for key in keys] for row in table.rows)
    return text.getvalue()


def _finite(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _field(value: object) -> object:
    if isinstance(value, list):
        value = " | ".join(value)
    if isinstance(value, str):
        return as_text(one_line(value))
    return "" if is_undefined(value) else value
