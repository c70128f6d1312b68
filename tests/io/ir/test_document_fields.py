import json

import pandas as pd
import pytest

import met
from met.io.ir import documents

DOCUMENTS = [
    ("1", "Cats", "dogs chase cats, and dogs bark", "pets"),
    ("2", "Dogs & wolves", "they howl", ""),
    ("3", "", "birds fear cats", "flying pets"),
]
KEYS = ("id", "title", "text", "keywords")
RECORDS = [{key: value for key, value in zip(KEYS, row, strict=True) if value} for row in DOCUMENTS]
FILES = {
    "docs.jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "docs-other-keys.jsonl": "".join(
        json.dumps(r).replace('"text"', '"contents"').replace("title", "Title") + "\n" for r in RECORDS
    ),
    "docs.csv": pd.DataFrame(DOCUMENTS, columns=KEYS).to_csv(index=False),
    "docs.tsv": "Keywords\tID\tHeadline\tBody\r\n" + "".join(f"{k}\t{i}\t{t}\t{b}\r\n" for i, t, b, k in DOCUMENTS),
    "docs.trec": "".join(
        f"<DOC><DOCNO>{i}</DOCNO><DATE>dogs</DATE><TITLE>{t.replace('&', '&amp;')}</TITLE><TEXT><P>{b[:5]}</P></TEXT>"
        f"<TEXT>{b[5:]}</TEXT>{k and f'<Keywords>{k}</Keywords>'}</DOC>\n"
        for i, t, b, k in DOCUMENTS
    ),
    "docs.all": "".join(f".I {i}\n.T\n{t}\n.A\ndogs\n.W\n{b}\n.K\n{k}\n" for i, t, b, k in DOCUMENTS),
}
TOPICS, QRELS = {"a": "dogs", "b": "cats", "c": "flying"}, {"a": {"2": 1}, "b": {"1": 1}, "c": {"3": 1}}


def scored(docs, search, **options):
    rows = met.score(
        (docs, TOPICS, QRELS), "trunc:3", "text:cmd:tr A-Z a-z", search=search, model="LuceneBM25", **options
    )
    return rows[["baseline", "score", "postings", "signature"]].to_dict("records")


@pytest.mark.parametrize("search", ["title^3,text,keywords", "keywords"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_fields(write, name, search):
    assert scored(write(name, FILES[name]), search) == scored(RECORDS, search)


def test_fields_are_alike_however_the_documents_are_batched(write, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "BATCH_BYTES", 1)
    for record in RECORDS:
        write(f"docs/{record['id']}.jsonl", json.dumps(record))
    options = {"search": "title^3,text,keywords", "tie_breaker": 0.5}
    assert scored(tmp_path / "docs", **options) == scored(RECORDS, **options)


def test_only_the_named_fields_are_searched_and_boosts_decide():
    searches = ("title", "text", "title^0.1,text,keywords", ["title^9", "text", "keywords"])
    assert [scored(RECORDS, each)[0]["baseline"] for each in searches] == pytest.approx([2 / 3, 1 / 6, 2 / 3, 1])


def test_named_columns_are_the_text(write):
    docs = write("docs.jsonl", FILES["docs.jsonl"])
    assert scored(docs, "text", column="docs.text=text,keywords")[0]["baseline"] == pytest.approx(1 / 2)


@pytest.mark.parametrize("name", ["docs.jsonl", "docs.csv", "docs.trec", "docs.all"])
def test_a_field_that_no_document_has_is_refused(write, name):
    with pytest.raises(met.MetError, match=r"(?i)--search: unknown field .* 'titel'. Did you mean title\?"):
        scored(write(name, FILES[name]), "titel,text")


@pytest.mark.parametrize("search", ["title^0", "title^x", "title^nan", "^2", "ti*", "title,Title^2"])
def test_a_faulty_search_is_refused(search):
    with pytest.raises(met.MetError, match="--search"):
        scored(RECORDS, search)


def test_a_table_without_a_header_needs_its_columns_named(write):
    docs = write("docs.tsv", "".join(f"{i}\t{title}\t{text}\n" for i, title, text, _ in DOCUMENTS))
    with pytest.raises(met.MetError, match="no header.*--column docs.title=N"):
        scored(docs, "title^3,text")
    assert scored(docs, "title^3,text", column=["docs.title=2", "docs.text=3"]) == scored(RECORDS, "title^3,text")


def test_fields_need_no_usual_name_and_a_record_may_lack_them_all(write):
    records = [{"id": "1", "name": "cats", "about": 4.5}, {"id": "2", "name": "dogs", "about": "flying"}, {"id": "3"}]
    lines = write("docs.jsonl", "\n".join(map(json.dumps, records)))
    table = write("docs.csv", "id,name,about\n1,cats,4.5\n2,dogs,flying\n3,,\n")
    assert scored(lines, "name,about") == scored(table, "name,about")
    assert scored(lines, "name,about")[0]["baseline"] == pytest.approx(2 / 3)
    with pytest.raises(met.MetError, match="unknown field .* 'text'"):
        scored(table, "name,text")


def test_other_names_serve_in_sgml_and_no_field_counts_twice(write):
    other = write("docs.trec", FILES["docs.trec"].replace("TITLE", "HEADLINE").replace("TEXT", "BODY"))
    assert scored(other, "title^3,text") == scored(RECORDS, "title^3,text")
    with pytest.raises(met.MetError, match="twice"):
        scored(write("docs.all", FILES["docs.all"]), "text,abstract")
