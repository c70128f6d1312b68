"""JSON Lines records with an id and text fields, whose keys go by several names."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import orjson

from met.errors import MetError, examples
from met.formats.layout import heading_key


def json_records(
    data: bytes, file: object, fields: Mapping[str, Sequence[str]], first_line: int = 1
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each record's line and fields. Of a field's keys, in any letter case, the first that is filled is used.

    A record needs the first field, and one other. If it has only a `title`, no other key may hold longer text.
    """

    @lru_cache
    def keys_for(keys: tuple[str, ...]) -> dict[str, list[str]]:
        spelt = {heading_key(key): key for key in reversed(keys)} | {key: key for key in keys}
        found = {name: [spelt[key] for key in names if key in spelt] for name, names in fields.items()}
        return {name: present for name, present in found.items() if present}

    identity, *others = fields
    for number, record in _values(data, file, first_line):
        keys = keys_for(tuple(record)) if isinstance(record, dict) else {}
        if identity not in keys or len(keys) < 2:
            wanted = fields[identity] if identity not in keys else [key for name in others for key in fields[name]]
            has = f"; it has {examples(record, 8)}" if isinstance(record, dict) else ""
            raise MetError.at(file, number, f"expected an object with one of the keys {', '.join(wanted)}{has}")
        texts = {}
        for name, present in keys.items():
            for key in present:
                value = record[key]
                texts[name] = text = value if type(value) is str else _text(value, key, file, number, name == identity)
                if text:
                    break
        texts[identity] = texts[identity].strip()
        if len(keys) == 2 and "title" in keys and "text" in fields and "text" not in keys:
            _refuse_unread_text(record, texts["title"], file, number)
        yield number, texts


def _values(data: bytes, file: object, first_line: int) -> Iterator[tuple[int, Any]]:
    """The value on each line, or the items of the one array that the data is."""
    if data.lstrip().startswith(b"["):
        try:
            yield from ((first_line, item) for item in orjson.loads(data))
        except orjson.JSONDecodeError as error:
            problem = f"expected one JSON object a line, or a small array of them ({error.msg})"
            raise MetError.at(file, first_line + error.lineno - 1, problem) from error
        return
    for number, line in enumerate(data.split(b"\n"), first_line):
        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError as error:
                raise MetError.at(file, number, f"expected one JSON object a line ({error.msg})") from error


def _refuse_unread_text(record: dict[str, Any], title: str, file: object, line: int) -> None:
    for key, value in record.items():
        if isinstance(value, str) and len(value.split()) > max(1, len(title.split())):
            problem = f"the record has a title but no text. If {key!r} holds it, name that 'text'"
            raise MetError.at(file, line, problem + "; if there is none, give it an empty 'text'")


def _text(value: object, key: str, file: object, line: int, is_id: bool) -> str:
    """The text of a value that is no string."""
    if value is None or type(value) is int:
        return "" if value is None else str(value)
    if not is_id and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    raise MetError.at(file, line, f"the value of {key!r} should be a string")
