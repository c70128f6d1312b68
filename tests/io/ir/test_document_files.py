"""Folders and archives of texts and pages, what is left out of them, and repeated documents."""

import gzip
import json
import shutil

import pytest

import met
from met import MetError
from met.collection.load import load_collection
from met.io.html_pages import read_page
from met.io.ir import documents
from met.options import Parts

SGML = "<DOC><DOCNO>a</DOCNO>red apples</DOC>\n"
PAGE = "<!DOCTYPE html><title>Pets</title><nav>Home</nav><main><p>Cats <b>s</b>leep</p></main>"


@pytest.fixture
def folder(write, tmp_path):
    def make(files):
        for name, content in files.items():
            write(f"docs/{name}", content)
        return tmp_path / "docs"

    return make


def texts(docs, **options):
    collection = load_collection(None, Parts(docs=docs, **options))
    rows = [row for frame in collection.corpus.read() for row in frame["docno", "text"].rows()]
    assert [docno for docno, _ in rows] == list(collection.docnos)
    return {docno: " ".join(text.split()) for docno, text in rows}


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize("batch_bytes", [1, 1 << 20])
def test_each_text_is_a_document(folder, tmp_path, monkeypatch, said, packing, batch_bytes):
    monkeypatch.setattr(documents, "BATCH_BYTES", batch_bytes)
    docs = folder({
        "d1.txt": "\ufeffwalked, home\r\n\tand away\r\n", "news/a.b.MD": "[x](y) id, text", "news/37": "[Music] on",
        "e.txt": "", "notice.txt": "No entry", "z.txt.gz": gzip.compress(b"packed"), "README.md": "About", "a.png": b"\x89\0",
    })  # fmt: skip
    docs = shutil.make_archive(tmp_path / "docs", packing, tmp_path, "docs") if packing else docs
    assert texts(docs) == {
        "d1": "walked, home and away", "news/a.b": "[x](y) id, text", "news/37": "[Music] on", "e": "",
        "notice": "No entry", "z": "packed",
    }  # fmt: skip
    assert "2 files are left out" in said() and "'README.md', 'a.png'" in said()


@pytest.mark.parametrize(
    ("form", "ids"),
    [("path", ["d", "news/a"]), ("file", ["d.txt", "news/a.txt"]), ("name", ["d.txt", "a.txt"]), ("stem", ["d", "a"])],
)
def test_the_judgments_or_an_option_give_the_form_of_ids(folder, form, ids):
    docs = folder({"d.txt": "cats", "news/a.txt": "dogs"})
    assert list(texts(docs, column=f"docs.id={form}")) == ids
    topics, qrels = {"1": "cats", "2": "dogs"}, {"1": {ids[0]: 1}, "2": {ids[1]: 1}}
    assert met.score((docs, topics, qrels), "text:cmd:cat")[["baseline", "score"]].values.tolist() == [[1, 1]]


def test_a_text_that_could_be_a_table_is_asked_about(folder):
    assert texts(folder({"a.txt": "1\tcats\n2\tdogs\n"})) == {"1": "cats", "2": "dogs"}
    docs = folder({"b.txt": "Some prose"})
    with pytest.raises(MetError, match="'a.txt' looks like documents.*'b.txt'.*--column docs.id=path"):
        texts(docs)
    assert texts(docs, column="docs.id=path") == {"a": "1 cats 2 dogs", "b": "Some prose"}
    assert texts(docs, exclude=["b.*"]) == {"1": "cats", "2": "dogs"}


def test_notes_among_records_are_left_out_but_many_texts_are_not(folder, said):
    notes = {"about.txt": "Hello", "readchg.txt": "Was:\n" + SGML, "dtds/ftdtd": b"<!ELEMENT DOC \xe9>"}
    assert texts(folder({"z1": SGML, **notes})) == {"a": "red apples"}
    assert "3 files are left out" in said()
    with pytest.raises(MetError, match="'z1' looks like documents.*'about.txt', 'b.txt'.*--exclude"):
        texts(folder({"b.txt": "More"}))


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"a": SGML, "b.utf8": "lost its tags"}, "b.utf8, line 1: no documents here.*--exclude"),
        ({"a.txt": SGML, "b.txt": "<DOCNO>b</DOCNO> x</DOC>"}, "b.txt"),
        ({"a.txt": "cats", "b.pdf": "%PDF-1.4"}, "b.pdf is no plain text"),
        ({"a.txt": "cats", "b.txt": b"x\ncaf\xe9"}, "b.txt, line 2: .*--encoding docs="),
        ({"a.html": b"<p>caf\xe9"}, "a.html, line 1: .*--encoding docs="),
        ({"a.txt": "cats", "a.md": "dogs"}, "'a' is repeated"),
    ],
)
def test_no_file_is_lost(folder, files, says):
    with pytest.raises(MetError, match=says):
        texts(folder(files))


def test_each_file_has_its_own_mark_and_bad_bytes_are_counted_once(folder, said):
    docs = folder({"a.txt": "café".encode("utf-16"), "b.html": "<p>кот".encode("utf-16"), "c.txt": b"x \xff"})
    assert texts(docs, encoding="utf-8:replace") == {"a": "café", "b": "кот", "c": "x \ufffd"}
    assert "1 byte" in said()


def test_a_link_to_nothing_can_be_left_out(folder):
    (docs := folder({"a.html": PAGE})).joinpath("b.js").symlink_to("nothing")
    assert list(texts(docs, exclude="*.js")) == ["a"]


def test_pages_without_what_lies_beside_them(folder, said):
    russian = '<meta charset="windows-1251"><p>кот &amp;lt;b&gt;'.encode("cp1251")
    docs = folder(
        {"a.html": PAGE, "b.htm": russian, "s.css": "p {}", "s.js": "f()", "site.json": '{"name": 1}', "CNAME": "x"}
    )
    assert texts(docs) == {"a": "Pets Home Cats sleep", "b": "кот &lt;b>"}
    assert "4 files are left out" in said()
    assert texts(docs, selector="main, main p") == {"a": "Pets Cats sleep", "b": "кот &lt;b>"}
    assert "fits nothing in 1 of 2 pages" in said()
    with pytest.raises(MetError, match="'article' fits nothing in any page"):
        texts(docs, selector="article")
    rows = met.score((docs, {"1": "pets", "2": "cats"}, {"1": {"a": 1}, "2": {"a": 1}}), "none", search="title")
    assert rows["score"][0] == 0.5


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<span>W</span>al<wbr>k<!-- -->ed <a href=x>dog</a>s", "Walked dogs"),
        ("<ul><li>a<li>b</ul>c<br>d<table><td>e<td>f</table>g<sup>1</sup>", "a b c d e f g 1"),
        ("<a>Home</a><a>Help</a>", "Home Help"),
        ('<head><script src="x"/></head><p>kept<script>no</script><noscript>no</noscript>', "kept"),
    ],
)
def test_a_page_has_the_words_that_its_reader_sees(html, text):
    assert read_page(html).text == text


@pytest.mark.parametrize("name", ["d.jsonl", "d.tsv"])
@pytest.mark.parametrize("column", [None, "docs.text=title,text"])
def test_a_selector_cuts_only_the_column_that_it_fits(write, said, name, column):
    rows = [("a", "<i>My</i> title", PAGE), ("b", "B", "<p>other</p>"), ("c", "", "x &lt; y")]
    lines = [json.dumps(dict(zip(("id", "title", "text"), row, strict=True))) for row in rows]
    docs = write(name, "\n".join(lines if name == "d.jsonl" else ["id\ttitle\ttext", *map("\t".join, rows)]))
    assert texts(docs, selector="main", column=column) == {
        "a": "My title Pets Cats sleep",
        "b": "B other",
        "c": "x < y",
    }
    assert "1 of 2 pages" in said()
    with pytest.raises(MetError, match="is for HTML"):
        texts(write("plain.tsv", "a\tcats\n"), selector="main")


@pytest.mark.parametrize("packing", [None, "zip"])
def test_patterns_leave_files_out(folder, tmp_path, said, packing):
    docs = folder({"a.txt": "cats", "old/b.txt": "dogs", "c.csv": b"\xff"})
    docs = shutil.make_archive(tmp_path / "d", packing, docs) if packing else docs
    assert texts(docs, exclude=["old", "*.csv", "*.pdf"]) == {"a": "cats"}
    assert said() == f"--exclude '*.pdf' fits no file in {docs}"


@pytest.mark.parametrize("batch_bytes", [1, 1 << 20])
@pytest.mark.parametrize("search", [(), "title^2,text"])
def test_an_identical_repeat_counts_once(folder, tmp_path, monkeypatch, batch_bytes, search):
    monkeypatch.setattr(documents, "BATCH_BYTES", batch_bytes)
    a, b, c = (
        {"id": i, "title": t, "text": x}
        for i, t, x in [("a", "Cats", "cat dog"), ("b", "", "dogs dog"), ("c", "Dog", "")]
    )
    docs = folder({f"{at}.jsonl": json.dumps(record) for at, record in enumerate([b, b, a, b, c, a])})

    def scored(docs):
        collection = docs, {"1": "dog", "2": "cats"}, {"1": {"a": 1}, "2": {"a": 1}}
        return met.score(collection, "trunc:3", "text:cmd:cat", search=search, model="LuceneBM25")

    repeated, once = scored(docs), scored([b, a, c])
    assert repeated[["score", "postings", "signature"]].equals(once[["score", "postings", "signature"]])
    assert "3 documents repeat" in repeated["warnings"][0][0]
    assert met.terms(None, docs=docs, counts=True).equals(met.terms(None, docs=[b, a, c], counts=True))
    met.rewrite(None, "trunc:3", docs=docs, out=tmp_path / "out")
    assert texts(next((tmp_path / "out").glob("docs*"))) == {"b": "dog dog", "a": "cat cat dog", "c": "dog"}


def test_a_sites_sources_do_not_double_its_pages(folder):
    docs = folder({name: PAGE for n in range(11) for name in (f"p{n}.html", f"_sources/p{n}.rst.txt")})
    with pytest.raises(MetError, match="texts that could be their sources: '_sources/p0.rst.txt'.*--exclude"):
        texts(docs)
    assert [len(texts(docs, **given)) for given in ({"exclude": "_sources"}, {"column": "docs.id=path"})] == [11, 22]


def test_a_page_may_be_long_but_not_deep(folder):
    assert len(texts(folder({"a.html": "<div><p>a<br><img src=x></div><li>b" * 11_000}))["a"].split()) == 22_000
    with pytest.raises(MetError, match="a.html has elements nested over the limit of 10,000 deep"):
        texts(folder({"a.html": "<div>" * 11_000}))
