"""TREC's and FIRE's documents: all text between <DOC> and </DOC>, except for the tags, the id and a web <DOCHDR>."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from met._util.buffers import cut_text, is_text, slices
from met.diagnostics import diagnose
from met.errors import MetError
from met.io.ir.document_fields import column_of
from met.io.ir.document_formats import Chunk, spellings
from met.io.markup import TAG, decode_entities
from met.text import WORD, strings

Positions = NDArray[np.int64]

_HEAD_BYTES = 1 << 16


def parse_sgml(chunks: Sequence[Chunk], fields: Sequence[str]) -> pl.DataFrame:
    text = _Text(chunks)
    tags = _Tags(text)
    opens, closes = tags.pairs("doc")
    id_opens, id_closes = tags.pairs("docno")
    starts, ends = tags.starts[opens], tags.ends[closes]

    owners = np.searchsorted(opens, id_opens) - 1
    text.refuse(tags.starts[id_opens[id_closes > np.append(closes, -1)[owners]]], "<DOCNO> is outside any <DOC>")
    ids_held = np.bincount(owners, minlength=len(opens))
    text.refuse(starts[ids_held == 0], "the document has no <DOCNO>")
    text.refuse(starts[ids_held > 1], "the document has more than one <DOCNO>; is a </DOC> missing?")

    text.blank(tags.starts, tags.ends)
    docnos = decode_entities(text.between(tags.ends[id_opens], tags.starts[id_closes]).str.strip_chars()).to_list()
    for first, last in ((id_opens, id_closes), tags.pairs("dochdr")):
        text.blank(tags.ends[first], tags.starts[last])

    gap_starts = np.append(0, ends)
    gaps = text.between(gap_starts, np.append(starts, len(text.bytes)))
    for gap in gaps.str.contains(WORD).arg_true().head(3):
        stray = gaps[gap].lstrip()
        file, line = text.places(gap_starts[[gap]] + len(gaps[gap].encode()) - len(stray.encode())).row(0)
        diagnose("stray-text", file=file, line=line, text=stray.rstrip())
    columns = {"docno": strings(docnos), "text": text.between(starts, ends), **text.places(starts).to_dict()}
    for field in fields:
        contents = [tags.content(name, opens, closes) for name in spellings(field.lower(), fields)]
        columns[column_of(field)] = pl.select(pl.coalesce(contents)).to_series()
    return pl.DataFrame(columns)


def element_names(chunk: Chunk) -> list[str]:
    """Those of the first documents."""
    head = chunk.data[:_HEAD_BYTES].decode(errors="replace")
    return list(dict.fromkeys(re.findall(r"</([A-Za-z][\w:.-]*)\s*>", head)))


class _Text:
    """The chunks as one editable array of bytes, since a batch may be thousands of small files."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.bytes = np.concatenate([np.frombuffer(part, np.uint8) for chunk in chunks for part in (chunk.data, b"\n")])
        self._chunks = chunks
        self._chunk_starts = np.cumsum([0, *(len(chunk.data) + 1 for chunk in chunks[:-1])])
        if not is_text(self.bytes):
            for chunk in chunks:
                chunk.checked()
        self._line_ends = np.flatnonzero(self.bytes == ord("\n"))

    def between(self, starts: Positions, ends: Positions) -> pl.Series:
        return slices(self.bytes, starts, ends)

    def blank(self, starts: Positions, ends: Positions) -> None:
        lengths = ends - starts
        self.bytes[np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())] = ord(" ")

    def chunk_of(self, positions: Positions) -> Positions:
        return np.searchsorted(self._chunk_starts, positions, side="right") - 1

    def places(self, positions: Positions) -> pl.DataFrame:
        chunk = self.chunk_of(positions)
        lines_before = np.searchsorted(self._line_ends, positions)
        line = lines_before - np.searchsorted(self._line_ends, self._chunk_starts)[chunk]
        first_lines = np.array([each.first_line for each in self._chunks])
        files = strings(each.file for each in self._chunks)
        return pl.DataFrame({"file": files.gather(chunk), "line": line + first_lines[chunk]})

    def refuse(self, positions: Positions, problem: str) -> None:
        if len(positions):
            file, line = self.places(positions[:1]).row(0)
            raise MetError.at(file, line, problem)


class _Tags:
    def __init__(self, text: _Text) -> None:
        brackets = np.flatnonzero(text.bytes == ord("<"))
        from_each = pl.Series(cut_text(text.bytes, np.append(brackets, len(text.bytes))))
        found = from_each.str.extract_groups(f"^({TAG})").struct.unnest()
        tag, name = found.get_columns()
        self.starts = brackets[tag.is_not_null().to_numpy()]
        self.ends = self.starts + tag.drop_nulls().str.len_bytes().to_numpy()
        self._names = name.filter(tag.is_not_null()).str.to_lowercase()
        self._text = text

    def pairs(self, name: str) -> tuple[Positions, Positions]:
        """Which tags open and close the element. They must take turns, within one file."""
        opens, closes = ((self._names == tag).arg_true().to_numpy().astype(np.int64) for tag in (name, f"/{name}"))
        both = np.sort(np.concatenate([opens, closes]))
        out_of_turn = np.flatnonzero(np.isin(both, closes) != np.arange(len(both)) % 2)
        tag = name.upper()
        if len(out_of_turn) and out_of_turn[0] % 2 == 0:
            self._text.refuse(self.starts[both[out_of_turn]], f"</{tag}> has no <{tag}>")
        unclosed = both[out_of_turn - 1] if len(out_of_turn) else opens[len(closes) :]
        if not len(unclosed):
            unclosed = opens[self._text.chunk_of(self.starts[opens]) != self._text.chunk_of(self.starts[closes])]
        self._text.refuse(self.starts[unclosed], f"<{tag}> has no </{tag}>; is the file cut short?")
        return opens, closes

    def content(self, name: str, opens: Positions, closes: Positions) -> pl.Series:
        """For each element between these tags, the text of all that it holds with this name, or null."""
        first, last = self.pairs(name)
        owners = np.searchsorted(opens, first) - 1
        held = pl.DataFrame({"owner": owners, "text": self._text.between(self.ends[first], self.starts[last])})
        held = held.filter(last < np.append(closes, -1)[owners]).group_by("owner").agg(pl.col("text").str.join("\n"))
        return strings([]).clear(len(opens)).scatter(held["owner"], held["text"])
