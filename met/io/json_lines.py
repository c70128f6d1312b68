"""JSON Lines records with an id and text fields, whose keys go by several names."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from met.errors import MetError, examples, quote
from met.io.columns import ROWS_SAMPLED, Columns, Headings, Named, heading_key, how_to_name

type Values = Iterable[tuple[int, Any]]  # each with its line

RECORDS_SAMPLED = 100  # of each shape


@dataclass
class _Shape:
    """Records that have the same keys."""

    keys: dict[str, list[str]]  # by role
    file: object
    line: int
    sample: list[tuple[dict[str, Any], dict[str, str]]] = field(default_factory=list)  # as written, and as read


class JsonRecords:
    """A record needs the first of the fields, and one other unless it `may_be_bare`.

    Keys may be in any letter case. Of a field's keys the first that is filled is used.
    Keys that the user named for it are joined, and may be nested, as `body.en` is.
    """

    def __init__(
        self, fields: Headings, part: str, named: Named, *, may_be_bare: bool = False, joint: str = "\n"
    ) -> None:
        taken = {heading_key(name) for names in named.values() for name in names}
        self._fields = {
            role: named.get(role) or [key for key in keys if key not in taken] for role, keys in fields.items()
        }
        self._part, self._named, self._least_fields = part, named, 1 if may_be_bare else 2
        self._joint = joint
        self._paths = {name: _path_of(name) for names in named.values() for name in names if "." in name}
        self._shapes: dict[tuple[str, ...], _Shape] = {}

    def read(self, data: bytes, file: object, first_line: int = 1) -> Iterator[tuple[int, dict[str, str]]]:
        """Each record's line and fields."""
        return self.of(json_values(data, file, first_line), file)

    def of(self, values: Values, file: object) -> Iterator[tuple[int, dict[str, str]]]:
        """Like `read`, for values that are parsed already."""
        identity = next(iter(self._fields))
        id_role = None if identity == "text" else identity  # texts to collect need no ids
        for number, record in values:
            if self._paths and isinstance(record, dict):
                self._lift_nested(record)
            written = tuple(record) if isinstance(record, dict) else ()
            shape = self._shapes.get(written) or self._new_shape(written, file, number)
            texts = {}
            for role, keys in shape.keys.items():
                text = ""
                for key in keys:
                    if text and role not in self._named:
                        break
                    value = record[key]
                    more = value if type(value) is str else _text(value, key, file, number, role == id_role)
                    text = f"{text}{self._joint}{more}" if text else more
                texts[role] = text
            texts[identity] = texts[identity].strip()
            if len(shape.sample) < RECORDS_SAMPLED:
                shape.sample.append((record, texts))
            yield number, texts

    def columns(self) -> Iterator[Columns]:
        """A sample of each shape of record that was read."""
        for role, names in self._named.items():
            found = {heading_key(key) for shape in self._shapes.values() for key in shape.keys.get(role, ())}
            if self._shapes and (absent := [name for name in names if heading_key(name) not in found]):
                shape = next(iter(self._shapes.values()))
                keys = examples(nested_names([record for record, _ in shape.sample]), 8)
                raise MetError.at(shape.file, shape.line, f"no record has {quote(absent[0])}, only {keys}")
        for written, shape in self._shapes.items():
            read = {role: (keys[0], [texts[role] for _, texts in shape.sample]) for role, keys in shape.keys.items()}
            used = {key for role, keys in shape.keys.items() for key in (keys if role in self._named else keys[:1])}
            unread = {key: [flat_text(record[key]) for record, _ in shape.sample] for key in written if key not in used}
            yield Columns(shape.file, shape.line, self._part, read, unread, self._named)

    def keys(self) -> dict[str, list[str]]:
        """By role, those of the first record."""
        return next(iter(self._shapes.values())).keys

    def _lift_nested(self, record: dict[str, Any]) -> None:
        """Give the record a key for each nested name that it has a value for."""
        for name, path in self._paths.items():
            if name not in record and (found := _within(record, path)):
                record[name] = found[0] if len(found) == 1 else found

    def _new_shape(self, written: tuple[str, ...], file: object, line: int) -> _Shape:
        spelt = {heading_key(key): key for key in reversed(written)} | {key: key for key in written}
        keys = {}
        for role, names in self._fields.items():
            if found := list(dict.fromkeys(filter(None, (spelt.get(n) or spelt.get(heading_key(n)) for n in names)))):
                keys[role] = found
        identity, second, *_ = self._fields
        # A nested text is absent wherever its list is empty.
        texts = (name for role, names in self._named.items() if role != identity for name in names)
        nested = (self._paths[name] for name in texts if name in self._paths)
        is_bare = len(keys) < self._least_fields and not any(heading_key(path[0]) in spelt for path in nested)
        if identity not in keys or is_bare:
            role = second if identity in keys else identity
            problem = f"expected an object with one of the keys {', '.join(self._fields[role])}"
            if written:
                problem += f"; it has {examples(written, 8)}. To read another, {how_to_name(self._part, role, ['KEY'])}"
            raise MetError.at(file, line, problem)
        shape = _Shape(keys, file, line)
        if len(self._shapes) < ROWS_SAMPLED:
            self._shapes[written] = shape
        return shape


def _path_of(name: str) -> list[str]:
    """The keys that a name leads through. A search engine's `_source` is unwrapped by then."""
    return name.removeprefix("_source.").split(".")


def key_like(name: str, keys: Collection[str]) -> str | None:
    return name if name in keys else next((key for key in keys if heading_key(key) == heading_key(name)), None)


def _within(value: object, path: Sequence[str]) -> list[object]:
    """The values at the path, through any lists."""
    if isinstance(value, list):
        return [found for item in value for found in _within(item, path)]
    if not path:
        return [value]
    if isinstance(value, dict) and (key := key_like(path[0], value)) is not None:
        return _within(value[key], path[1:])
    return []


def nested_names(value: object, name: str = "") -> list[str]:
    """The name of each value within, for a message."""
    if isinstance(value, dict):
        names = (each for key in value for each in nested_names(value[key], f"{name}.{key}" if name else key))
    elif isinstance(value, list) and value:
        names = (each for item in value[:RECORDS_SAMPLED] for each in nested_names(item, name))
    else:
        return [name]
    return list(dict.fromkeys(names))


def flat_text(value: object) -> str:
    """All the strings within a value."""
    if isinstance(value, dict | list):
        return " ".join(filter(None, map(flat_text, value.values() if isinstance(value, dict) else value)))
    return "" if value is None or isinstance(value, bytes) else str(value)


def json_values(data: bytes, file: object, first_line: int) -> Iterator[tuple[int, Any]]:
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


def _text(value: object, key: str, file: object, line: int, is_id: bool) -> str:
    """The text of a value that is no string."""
    if value is None or type(value) is int or (type(value) is float and not is_id):
        return "" if value is None else str(value)
    if not is_id and isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        return "\n".join(str(item) for item in value if item is not None)
    within = [name for name in nested_names(value, key) if name != key]
    remedy = f". With --column, name a key within it: {examples(within, 8)}" if within else ""
    raise MetError.at(file, line, f"the value of {key!r} should be a string{remedy}")
