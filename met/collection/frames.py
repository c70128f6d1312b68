"""Documents, topics and judgments held in Python: frames, or iterables of dicts or named tuples.

Columns go by the names that files may give them. In a message, a line is a row, counted from 1.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, takewhile
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import polars as pl

from met import limits
from met._util.digest import digest
from met.collection.corpus import Corpus
from met.diagnostics import diagnose
from met.errors import MetError, examples, quote
from met.io.columns import ROWS_SAMPLED, Columns, heading_key
from met.io.ir.document_fields import column_of, parting, with_text
from met.io.ir.document_formats import HEADINGS as DOCUMENT_HEADINGS
from met.io.ir.document_formats import settle_text, spellings
from met.io.ir.documents import BATCH_BYTES
from met.io.ir.qrels import ROLES as QREL_ROLES
from met.io.ir.qrels import by_roles
from met.io.ir.topics import FIELDS, checked_topics
from met.io.ir.topics import HEADINGS as TOPIC_HEADINGS
from met.io.ir.weights import ROLES as WEIGHT_ROLES
from met.io.ir.weights import Askings, askings_by_roles
from met.io.json_lines import flat_text
from met.io.markup import decode_entities, without_html
from met.io.source import refuse

if TYPE_CHECKING:
    import pandas as pd

type Records = pd.DataFrame | pl.DataFrame | Mapping[Any, Any] | Iterable[Any]
type _Columns = Mapping[str, Sequence[str]]
type _Settle = Callable[[Columns], object]


def _preferring(headings: _Columns, **first: Sequence[str]) -> _Columns:
    """The file readers' names for these columns. Where a frame has several of them, those given here win."""
    return {
        column: list(dict.fromkeys(map(heading_key, (*names, column, *headings[column]))))
        for column, names in first.items()
    }


# As in PyTerrier, `query` is searched for, `docno` names a document and `label` is the grade, whatever else is there.
_DOCUMENT_COLUMNS = _preferring(DOCUMENT_HEADINGS, docno=(), text=(), title=(), abstract=())
_TOPIC_COLUMNS = _preferring(TOPIC_HEADINGS, id=("qid", "queryid", "topicid"), title=("query",), desc=(), narr=())
_QREL_COLUMNS = _preferring(
    {**QREL_ROLES, "topic": (*QREL_ROLES["topic"], *QREL_ROLES["query"])},
    topic=("qid", "queryid", "topicid"), docno=("docno", "docid"), grade=("label", "relevance"), query=(), clicks=(),
)  # fmt: skip
_WEIGHT_COLUMNS = _preferring(
    {**WEIGHT_ROLES, "topic": (*WEIGHT_ROLES["topic"], *WEIGHT_ROLES["query"])}, topic=(), count=(), query=(), docno=()
)
_IDS = ("id", "topic", "docno")
_BYTES = pl.sum_horizontal(pl.exclude("line", "docno").str.len_bytes().cast(pl.Int64))
_ROWS_AT_ONCE = 2000
_EXACT_FLOATS = 2**53


@dataclass(frozen=True)
class Documents:
    name: str
    read: Callable[[], Iterable[pl.DataFrame]]  # gives `document_frames`, and may be called again
    fields: Sequence[str] = ()
    identity: object = None  # fixes the content. Without it, the documents are read once more to digest them

    @classmethod
    def held(cls, records: Records, name: str, fields: Sequence[str] = ()) -> Documents:
        """An iterator can be read only once, so what it gives is kept."""
        if isinstance(records, Iterator):
            frames = list(document_frames(records, name, fields))
            return cls(name, partial(iter, frames), fields)
        return cls(name, partial(document_frames, records, name, fields), fields)

    def key(self) -> object:
        """Changes whenever the content does."""
        return self.identity or digest([digest(frame.drop("line")) for frame in self.read()])

    def corpus(self) -> Corpus:
        return Corpus(self.name, self._batches, self.fields, self.key())

    def _batches(self) -> Iterator[_Batch]:
        waiting, size = [], 0
        for frame in self.read():
            waiting.append(frame.with_columns(file=pl.lit(self.name)))
            size += int(frame.select(_BYTES.sum()).item())
            if size >= BATCH_BYTES:
                yield _Batch(pl.concat(waiting), size, self.fields)
                waiting, size = [], 0
        if waiting:
            yield _Batch(pl.concat(waiting), size, self.fields)


@dataclass(frozen=True)
class _Batch:
    frame: pl.DataFrame
    size: int
    fields: Sequence[str]

    def documents(self, as_stored: bool = False) -> pl.DataFrame:
        """A title and an abstract count as part of the text."""
        text = pl.concat_str("title", "abstract", "text", separator=parting(as_stored), ignore_nulls=True)
        documents = self.frame.with_columns(text=text).drop("title", "abstract")
        return with_text(documents, self.fields, *() if as_stored else (without_html, decode_entities))

    def field_names(self) -> list[str]:
        """Its other columns were not kept."""
        return []


def document_frames(records: Records, name: str, fields: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
    """Frames of `line`, `docno`, `title`, `abstract`, `text` and the fields."""
    own = {column_of(field): spellings(heading_key(field), fields) for field in fields}
    for rows in _read(records, {**_DOCUMENT_COLUMNS, **own}, name, None if fields else settle_text):
        too_large = rows.filter(_BYTES > limits.RECORD_BYTES)
        refuse(too_large, name, f"the text is over the limit of {limits.megabytes(limits.RECORD_BYTES)}")
        yield rows


def topics_of(records: Records, name: str) -> pl.DataFrame:
    rows = _whole(records, _TOPIC_COLUMNS, name, _settle_title)
    if len(textless := rows.filter(pl.all_horizontal(pl.col(FIELDS).is_null()))["id"]):
        diagnose("topics-without-text", file=name, count=len(textless), examples=textless)
    return checked_topics(rows, name)


def qrels_of(records: Records, name: str, *, are_clicks: bool = False) -> pl.DataFrame:
    """As from `read_qrels`. Also from {topic: {document: grade}}, as pytrec_eval and BEIR hold them."""
    if isinstance(records, Mapping) and all(isinstance(grades, Mapping) for grades in records.values()):
        records = [
            {"topic": topic, "docno": docno, "label": grade}
            for topic, grades in records.items()
            for docno, grade in grades.items()
        ]
    samples: list[Columns] = []
    return by_roles(_whole(records, _QREL_COLUMNS, name, samples.append), samples, are_clicks=are_clicks)


def weights_of(records: Any, name: str) -> Askings:
    """Also from {topic: count}, or a list of the queries that were asked."""
    if hasattr(records, "reset_index") and not hasattr(records, "columns"):  # a series, as from value_counts
        records = dict(records.items())
    elif isinstance(records, list | tuple) and all(isinstance(query, str) for query in records):
        records = {"query": list(records)}
    samples: list[Columns] = []
    rows = _whole(records, _WEIGHT_COLUMNS, name, samples.append)
    return askings_by_roles(rows, samples)


def _settle_title(columns: Columns) -> None:
    if "title" not in columns.read or columns.read["title"][0] != "query":
        columns.settle("title", TOPIC_HEADINGS["title"])


def _whole(records: Records, columns: _Columns, name: str, settle: _Settle) -> pl.DataFrame:
    if not (frames := list(_read(records, columns, name, settle))):
        raise MetError(f"{name} has no rows")
    return pl.concat(frames)


def _read(records: Records, columns: _Columns, name: str, settle: _Settle | None) -> Iterator[pl.DataFrame]:
    """Frames of `line` and a string column for each of `columns`, which is null if the records lack it."""
    line = 1
    for table in _tables(records, columns, name):
        found = _keys(list(table), columns, name)
        if settle and line == 1:
            sample = {key: list(map(flat_text, values[:ROWS_SAMPLED])) for key, values in table.items()}
            read = {column: (str(key), sample[key]) for column, key in found.items()}
            unread = {str(key): cells for key, cells in sample.items() if key not in found.values()}
            settle(Columns(name, line, None, read, unread))
        texts = {column: _strings(table[key], column in _IDS, key, name, line) for column, key in found.items()}
        rows = pl.DataFrame(texts).with_row_index("line", offset=line)
        rows = rows.with_columns(pl.lit(None, pl.String).alias(column) for column in columns if column not in found)
        for column in (column for column in columns if column in _IDS):
            rows = rows.with_columns(pl.col(column).str.strip_chars())
            if column in found and "query" not in found:  # a query may be listed with no document
                refuse(rows.filter(pl.col(column).fill_null("") == ""), name, f"the {found[column]} is missing")
        yield rows
        line += rows.height


def _keys(keys: Sequence[Any], columns: _Columns, name: str) -> dict[str, Any]:
    """The key of each column that is there. The ids that come first must be, and something besides."""
    spelt = {heading_key(str(key)): key for key in reversed(keys)}
    present = {column: [spelt[key] for key in names if key in spelt] for column, names in columns.items()}
    found = {column: keys[0] for column, keys in present.items() if keys}
    ids = list(takewhile(lambda column: column in _IDS, columns))
    lacking = [column for column in ids if column not in found]
    if lacking or len(found) == len(ids):
        wanted = columns[lacking[0] if lacking else list(columns)[len(ids)]]
        raise MetError(f"{name} needs one of the columns {', '.join(wanted)}. It has {examples(keys, 8) or 'none'}")
    return found


def _tables(records: Any, columns: _Columns, name: str) -> Iterator[Mapping[Any, Sequence[Any]]]:
    """Runs of rows, as a list of values for each key that is read. The first run has the other keys too."""
    if hasattr(records, "reset_index"):  # pandas; an id may be its index
        records = records.to_frame() if records.ndim == 1 else records
        named = [level for level in records.index.names if level is not None and level not in records.columns]
        records = records.reset_index(named) if named else records
        if records.columns.has_duplicates:
            raise MetError(f"{name} has two columns called {quote(records.columns[records.columns.duplicated()][0])}")
    if hasattr(records, "columns") and hasattr(records, "shape"):
        wanted = _keys(list(records.columns), columns, name).values()
        for start in range(0, len(records), _ROWS_AT_ONCE):
            rows = records[start : start + _ROWS_AT_ONCE]
            yield {key: _values(rows[key]) for key in (wanted if start else records.columns)}
        return
    if isinstance(records, Mapping):
        records = _rows_of_mapping(records, columns, name)
    if not isinstance(records, Iterable) or isinstance(records, bytes):
        raise MetError(f"{name} should be a path, a frame or an iterable of dicts, not {quote(records)}")
    rows = iter(records)
    while run := [_as_dict(row, columns, name) for row in islice(rows, _ROWS_AT_ONCE)]:
        layouts = [_keys(keys, columns, name) for keys in dict.fromkeys(map(tuple, run))]
        chosen = _keys(list(dict.fromkeys(chain.from_iterable(each.values() for each in layouts))), columns, name)
        for column, key in (pair for layout in layouts for pair in layout.items()):
            if key != chosen[column]:
                raise MetError(f"{name}: some rows have {quote(chosen[column])} where others have {quote(key)}")
        yield {key: [row.get(key) for row in run] for key in dict.fromkeys([*chosen.values(), *run[0]])}


def _values(column: Any) -> list[Any]:
    values = column if isinstance(column, pl.Series) else column.astype(object).where(column.notna(), None)
    return list(values.to_list())


def _rows_of_mapping(records: Mapping[Any, Any], columns: _Columns, name: str) -> Iterable[Any]:
    """Of {id: text}, {id: {key: value}} or {key: [values]}."""
    identity, content, *_ = (names[0] for names in columns.values())
    if not records or not all(isinstance(values, list) for values in records.values()):
        return (
            {**value, identity: key} if isinstance(value, Mapping) else {identity: key, content: value}
            for key, value in records.items()
        )
    if len(set(map(len, records.values()))) > 1:
        raise MetError(f"the columns of {name} differ in length")
    return (dict(zip(records, row, strict=True)) for row in zip(*records.values(), strict=True))


def _as_dict(row: Any, columns: _Columns, name: str) -> Mapping[Any, Any]:
    fields = row._asdict() if hasattr(row, "_asdict") else row
    if not isinstance(fields, Mapping):
        keys = ", ".join(names[0] for names in columns.values())
        raise MetError(f"each row of {name} should be a dict with keys such as {keys}, not {quote(row)}")
    return fields


def _strings(values: Sequence[Any], is_id: bool, key: object, name: str, first_line: int) -> pl.Series:
    if set(map(type, values)) - {str}:
        values = [_string(value, is_id, key, name, line) for line, value in enumerate(values, first_line)]
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeError as error:
        raise MetError(f"{name}: a {key} holds a lone surrogate, so it was decoded wrongly") from error


def _string(value: Any, is_id: bool, key: object, name: str, line: int) -> str | None:
    """pandas turns a column of whole numbers into floats as soon as one is missing."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        number = float(value)
        if number != number:
            return None
        if number.is_integer() and abs(number) < _EXACT_FLOATS:
            return str(int(number))
        if not is_id:
            return str(number)
    if not is_id and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    raise MetError.at(name, line, f"the {key} should be a string, not {quote(value)}")
