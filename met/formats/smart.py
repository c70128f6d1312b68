"""SMART records, as in Cranfield, CISI and CACM: a line `.I id`, then fields under markers such as `.T` and `.W`."""

import re
from collections.abc import Iterator

from met.errors import MetError, quote

BEGINNING = re.compile(rb"(?:\xef\xbb\xbf)?\s*\.I[ \t]+\S+[ \t]*[\r\n]", re.IGNORECASE)
_MARKER = re.compile(r"(?m)^\.(?:[Ii][ \t]+(\S+)|([A-Za-z]))[ \t]*$")


def smart_records(text: str, file: object, first_line: int = 1) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Each record's line, id and text by marker. Ids are numbers here, so `007` is `7`."""
    before, *rest = _MARKER.split(text)
    line = first_line + before.count("\n")
    if before.strip() or (rest and rest[0] is None):
        raise MetError.at(file, first_line, f"expected a line such as '.I 1', not {quote(text.strip())}")
    records: list[tuple[int, str, dict[str, list[str]]]] = []
    for identity, marker, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if identity is not None:
            records.append((line, unpadded(identity), {}))
        if body.strip():
            records[-1][2].setdefault((marker or "W").upper(), []).append(body)
        line += body.count("\n")
    for line, identity, fields in records:
        yield line, identity, {marker: "".join(bodies) for marker, bodies in fields.items()}


def unpadded(identity: str) -> str:
    return identity.lstrip("0") or "0" if identity.isdigit() else identity
