"""JSON Lines records with an id and text fields, whose keys go by several names."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import orjson

from met.errors import MetError, examples
from met.formats.table import heading_key


def json_records(
    data: bytes, file: object, fields: Mapping[str, Sequence[str]], first_line: int = 1
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each record's line and fields. Of a field's keys, in any letter case, the first that the record has is used.

    A record needs the first field, and one other.
    """

    @lru_cache
    def keys_for(keys: tuple[str, ...]) -> dict[str, str]:
        spelt = {heading_key(key): key for key in reversed(keys)} | {key: key for key in keys}
        found = {name: [spelt[key] for key in names if key in spelt] for name, names in fields.items()}
        return {name: present[0] for name, present in found.items() if present}

    identity, *others = fields
    for number, line in enumerate(data.split(b"\n"), first_line):
        if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise MetError.at(file, number, f"expected one JSON object a line ({error.msg})") from error
        keys = keys_for(tuple(record)) if isinstance(record, dict) else {}
        if identity not in keys or len(keys) < 2:
            wanted = fields[identity] if identity not in keys else [key for name in others for key in fields[name]]
            has = f"; it has {examples(record, 8)}" if isinstance(record, dict) else ""
            raise MetError.at(file, number, f"expected an object with one of the keys {', '.join(wanted)}{has}")
        yield number, {name: _text(record[key], key, file, number, name == identity) for name, key in keys.items()}


def _text(value: object, key: str, file: object, line: int, is_id: bool) -> str:
    if isinstance(value, str):
        return value.strip() if is_id else value
    if value is None or type(value) is int:
        return "" if value is None else str(value)
    if not is_id and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    raise MetError.at(file, line, f"the value of {key!r} should be a string")
