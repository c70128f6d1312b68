"""Logs and exports as a search engineer has them, on one small shop."""

import codecs

import polars as pl
import pytest

import met
from met import MetError
from met.collection.load import load_collection
from met.options import Parts

DOCS = "d1\twalking boots for hills\nd2\tboats for hire\nd3\ta boat hook\nd4\tred shoes and a boot\nd5\tsleeping cats\n"
PAGE = "<meta charset=windows-1252><p>Größe"


@pytest.fixture
def shop(write, tmp_path):
    write("shop/docs.tsv", DOCS)
    write("shop/topics.tsv", "1\tboot\n2\tboat\n3\tsleeping cat\n")
    write("shop/qrels.txt", "1 0 d1 1\n2 0 d2 1\n3 0 d5 1\n")
    return tmp_path / "shop"


def judged(shop, **options):
    return load_collection(shop, Parts(**options)).judged


def relevant(shop, **options):
    return sorted(judged(shop, **options).qrels.filter(pl.col("grade") > 0)["topic", "docno"].rows())


@pytest.mark.parametrize(
    ("log", "weights"),
    [
        ("id,query,timestamp\n1,boat,2026-01-01\n2,boat,2026-01-02\n3,boot,2026-01-03\n", {"1": 1, "2": 2}),
        ("id,query,count\n1,boat,900\n2,sleeping cat,50\n3,boot,10\n", {"1": 10, "2": 900, "3": 50}),
        ("query,filter\nboot,size\nboot,\nboat,colour\n", {"1": 2, "2": 1}),
        ("created_at,query\n2024-01-01,boot\n2024-01-02,boot\n2024-01-03,boat\n", {"1": 2, "2": 1}),
        ("      3 1\n      1 2\n      2 3\n", {"1": 3, "2": 1, "3": 2}),
    ],
)
def test_weights(shop, write, log, weights):
    found = judged(shop, weights=write("log.csv", log))
    assert dict(zip(found.topics, found.weights, strict=True)) == weights


def test_weights_find_the_queries_of_a_rewritten_collection(shop, write, tmp_path):
    (shop / "topics.tsv").unlink()
    write("shop/qrels.txt", "query,docid,rating\nwalking boot,d1,1\nsleeping cat,d5,1\n")
    met.rewrite(shop, "snowball:english", out=tmp_path / "rewritten")
    log = write("log.txt", "walking boot\nwalking boot\nsleeping cat\n")
    assert list(judged(tmp_path / "rewritten", weights=log).weights) == [2, 1]


def test_a_header_with_one_known_heading_is_no_judgment(shop, write):
    qrels = write("j.csv", "query,sku\nboot,d1\nboat,d2\n")
    with pytest.raises(MetError, match="no document column"):
        judged(shop, qrels=qrels)
    assert relevant(shop, qrels=qrels, column="qrels.document=sku") == [("1", "d1"), ("2", "d2")]


def test_ids_that_contradict_their_queries_are_asked_about(shop, write):
    qrels = write("j.csv", "query_id,query,doc_id,rating\n1,boat,d2,1\n2,boot,d1,1\n")
    with pytest.raises(MetError, match="line 2: topic '1' is 'boat' here, but 'boot' among the topics"):
        judged(shop, qrels=qrels)
    assert relevant(shop, qrels=qrels, column="qrels.query=query") == [("1", "d1"), ("2", "d2")]


def test_views_and_an_engines_scores_are_no_clicks(shop, write):
    events = write("j.csv", "query,doc_id,action\nboot,d4,view\nboot,d1,view\nboot,d1,Clicked\n")
    with pytest.raises(MetError, match="clicks could be in 'action'"):
        judged(shop, qrels=events, clicks=1)
    assert relevant(shop, qrels=events, clicks=1, column="qrels.clicks=action") == [("1", "d1")]
    with pytest.raises(MetError, match="'12.7' is no count of clicks"):
        judged(shop, qrels=write("k.csv", "query,doc_id,score\nboot,d1,12.7\n"), clicks=1)


@pytest.mark.parametrize("writer", ["write_ndjson", "write_parquet"])
def test_a_list_of_documents(shop, tmp_path, writer):
    getattr(pl.DataFrame({"qid": [1, 2], "doc_id": [["d1", "d4"], ["d2"]], "relevance": 1}), writer)(tmp_path / "j")
    assert relevant(shop, qrels=tmp_path / "j") == [("1", "d1"), ("1", "d4"), ("2", "d2")]


def words(docs, **options):
    return list(load_collection(None, Parts(docs=docs, **options)).lexicon.words)


def test_an_encoding_for_some_files_does_not_garble_the_others(write, tmp_path):
    write("docs/a.txt", "Größe".encode("cp1252"))
    write("docs/b.txt", codecs.BOM_UTF8 + "Füße".encode())
    assert words(tmp_path / "docs", encoding="cp1252") == ["füße", "größe"]
    write("docs/c.txt", "Maße")
    with pytest.raises(MetError, match="c.txt is UTF-8, not cp1252"):
        words(tmp_path / "docs", encoding="cp1252")


def test_a_page_in_its_declared_encoding_is_not_damaged(write, tmp_path):
    write("docs/a.html", PAGE.encode("cp1252"))
    write("docs/b.html", b"<p>cat\xffdog")
    assert words(tmp_path / "docs", encoding="utf-8:replace") == ["cat", "dog", "größe"]


@pytest.mark.parametrize("name", ["docs/a.html", "docs/a.tsv"])
def test_html_gives_the_same_words_as_a_page_and_in_a_column(write, tmp_path, name):
    html = '<p><a href="/b">boot</a>s <span class="big">H</span>ills</p><p><a>up</a><a>down</a></p>'
    write(name, html if name.endswith("html") else f"d1\t{html}")
    assert words(tmp_path / "docs") == ["boots", "down", "hills", "up"]


def test_collect_reads_a_folder_as_scoring_does(write, tmp_path):
    rows = [{"_id": "d1", "meta": {"title": "Hills"}, "sections": [{"body": "walking"}, {"body": "boots"}]}]
    write("c/judgments.txt", "1 0 d1 1\n")
    write("c/queries.jsonl", '{"_id": "1", "text": "boot"}\n')
    pl.DataFrame(rows * 2).write_parquet(tmp_path / "c/corpus.parquet")
    made = met.collect(tmp_path / "c", tmp_path / "made", column=["docs.title=meta.title", "docs.text=sections.body"])
    assert made[["documents", "topics", "judgments"]].values.tolist() == [[1, 1, 1]]
    assert words(tmp_path / "made/corpus.jsonl") == ["boots", "walking"]
