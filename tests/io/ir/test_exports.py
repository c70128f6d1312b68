"""Documents as Parquet, as nested JSON, and as search engines export them."""

import json
import shutil

import polars as pl
import pytest

import met
from met import MetError, limits
from met.io.ir import documents, parquet_documents
from tests.io.ir.test_document_files import texts

SOURCES = {str(n): {"title": f"T{n}", "text": "cats\n}\n{ sleep"} for n in range(40)}
HITS = [{"_index": "pets", "_id": docno, "_source": source} for docno, source in SOURCES.items()]
NESTED = [
    {"meta": {"url": "u1", "title": "One"}, "body": {"en": "cats", "de": "Katzen"}, "parts": [{"p": ["a", "b"]}, {"p": ["c"]}]},
    {"meta": {"url": "u2", "title": None}, "body": {"en": "dogs", "de": "Hunde"}, "parts": []},
]  # fmt: skip


def lines(*values, **options):
    return "".join(json.dumps(value, **options) + "\n" for value in values)


def response(hits, **more):
    return {"took": 1, **more, "hits": {"total": {"value": 40}, "hits": hits}}


@pytest.fixture(params=["jsonl", "parquet"])
def saved(request, write, tmp_path):
    def save(records):
        if request.param == "jsonl":
            return write("d.jsonl", lines(*records))
        pl.DataFrame(records).write_parquet(tmp_path / "d[1].parquet")
        return tmp_path / "d[1].parquet"

    return save


EXPORTS = {
    "dump": lines(*HITS),
    "array": lines(HITS, indent=1),
    "bulk": "\r\n".join(lines({"index": {"_id": int(n)}}, source) for n, source in SOURCES.items()),
    "bulk without ids": "".join(lines({"create": {}}, {"id": n, **source}) for n, source in SOURCES.items()),
    "upserts": "".join(lines({"update": {"_id": n}}, {"doc": s, "doc_as_upsert": True}) for n, s in SOURCES.items()),
    "response": lines(response(HITS), indent=2),
    "scroll": lines(*(response(HITS[at : at + 5], _scroll_id="x") for at in range(0, 45, 5))),
    "indented scroll": lines(*(response(HITS[at : at + 5], _scroll_id="x") for at in range(0, 45, 5)), indent=2),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_engines_export_may_be_cut_anywhere(write, monkeypatch, said, name):
    monkeypatch.setattr("met.io.archives._SMALL_BYTES", 0)
    for size in (61, 97, 256, 1 << 20):
        monkeypatch.setattr(documents, "BLOCK_BYTES", size)
        monkeypatch.setattr("met.io.archives.BLOCK_BYTES", size)
        assert texts(write(f"{size}.json", EXPORTS[name])) == {n: f"T{n} cats }} {{ sleep" for n in SOURCES}
    assert said() == ""


def test_a_response_that_lacks_hits_is_pointed_out(write, said):
    texts(write("d.json", lines(response(HITS[:10]))))
    assert "only 10 of the 40 hits" in said()


@pytest.mark.parametrize(
    ("rest", "says"),
    [
        ([{"delete": {"_id": "a"}}], "line 3: .*nor deletes"),
        ([{"update": {"_id": "a"}}, {"doc": {"text": "y"}}], "line 3: .*neither updates"),
        ([{"index": {"_id": "a"}}, {"text": "y"}], "line 3: .*repeated"),
        ([{"index": {"_id": "b"}}], "line 3: expected a bulk action"),
    ],
)
def test_a_bulk_file_that_changes_documents_is_refused(write, rest, says):
    with pytest.raises(MetError, match=says):
        texts(write("d.ndjson", lines({"index": {"_id": "a"}}, {"text": "x"}, *rest)))


def test_two_ids_are_asked_about(write):
    hits = [{"_id": "7", "_source": {"id": 7, "text": "a"}}, {"_id": "xY", "_source": {"id": 8, "text": "b"}}]
    docs = write("d.jsonl", lines(*hits))
    with pytest.raises(MetError, match=r"line 2: the id could be '_id' \('xY'\) or 'id' \('8'\).*--column docs.id="):
        texts(docs)
    assert [list(texts(docs, column=f"docs.id={key}")) for key in ("_id", "id", "_source.id")] == [
        ["7", "xY"], ["7", "8"], ["7", "8"],
    ]  # fmt: skip


def test_nested_keys(saved):
    docs = saved(NESTED)
    assert texts(docs, column=["docs.id=meta.url", "docs.text=body.en,meta.title"]) == {"u1": "cats One", "u2": "dogs"}
    assert texts(docs, column=["docs.id=meta.url", "docs.text=parts.p"]) == {"u1": "a b c", "u2": ""}
    collection = docs, {"1": "Hunde", "2": "b", "3": "cats"}, {"1": {"u2": 1}, "2": {"u1": 1}, "3": {"u1": 1}}
    rows = met.score(collection, "none", search="body.de^2,parts.p", column="docs.id=meta.url", model="LuceneBM25")
    assert rows["score"][0] == pytest.approx(2 / 3)
    with pytest.raises(MetError, match="Did you mean body.de"):
        met.score(collection, "none", search="body.dee", column="docs.id=meta.url")
    with pytest.raises(MetError, match="no record has 'body.fr'.*'body.en'"):
        texts(docs, column=["docs.id=meta.url", "docs.text=body.fr"])
    with pytest.raises(MetError, match="name a key within it: 'body.en', 'body.de'"):
        texts(docs, column="docs.id=meta.url")


def test_columns_are_proven_or_asked_about(saved, said):
    records = [{"id": 1, "title": None, "text": "<p>cats sleep</p> here", "by": "A. Writer", "vector": [0.5]}]
    assert texts(saved(records)) == {"1": "cats sleep here"}
    assert "'by' is not read" in said()
    with pytest.raises(MetError, match="the text could be 'text'.* or 'story'"):
        texts(saved([{"id": 1, "text": "cats", "story": "cats sleep all day"}]))
    with pytest.raises(MetError, match="line 2: the document's id is empty"):
        texts(saved([{"id": 1, "text": "cats"}, {"id": None, "text": "dogs"}]))


@pytest.mark.parametrize("packing", [None, "zip"])
def test_shards_are_read_in_slices(tmp_path, monkeypatch, packing):
    monkeypatch.setattr(parquet_documents, "_SLICE_ROWS", 6)
    rows = pl.DataFrame([{"_id": n, **source} for n, source in SOURCES.items()]).cast({"title": pl.Categorical})
    (docs := tmp_path / "corpus").mkdir()
    for at, (shard, size) in enumerate([(rows[:23], 100), (rows[23:].cast({"text": pl.Binary}), 2), (rows[:0], 1)]):
        shard.write_parquet(docs / f"test-0000{at}-of-00003.parquet", row_group_size=size)
    docs = shutil.make_archive(docs, packing, docs) if packing else docs
    assert texts(docs) == {n: f"T{n} cats }} {{ sleep" for n in SOURCES}


def test_damaged_parquet_and_bombs_are_refused(tmp_path, write, monkeypatch):
    path = tmp_path / "d.parquet"
    monkeypatch.setattr(limits, "EXPANSION_BYTES", limits.MEGABYTE)
    for rows, text in ((1, "a " * limits.MEGABYTE), (500, "a " * 2000)):
        pl.DataFrame({"id": range(rows), "text": text}).cast({"text": pl.Categorical}).write_parquet(path)
        with pytest.raises(MetError, match="expands to over"):
            texts(path)
    with pytest.raises(MetError, match="cut.parquet is damaged"):
        texts(write("cut.parquet", path.read_bytes()[:-20]))
