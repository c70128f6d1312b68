"""Judgments as search teams keep them: JSON, Quepid's exports, several judges, and clicks."""

import json
from pathlib import Path

import pytest

from met import MetError
from met.io.ir.qrels import read_qrels as read_rows
from met.io.source import Source
from tests.io.ir.reading import read_qrels


def source(content, column=None):
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    return Source(Path("q"), part="qrels", content=text.encode(), columns=Source.of("q", "qrels", None, column).columns)


def grades(content, column=None, **rule):
    return {(topic, docno): grade for topic, docno, grade in read_qrels(source(content, column), **rule).rows()}


BY_ID = {("1", "a"): 2, ("1", "b"): 0, ("2", "7"): 1}
BY_TEXT = {("red shoes", "a"): 2, ("red shoes", "b"): 0, ("boat", "7"): 1}
RECORDS = [{"query_id": int(t), "doc_id": d, "relevance": g, "iteration": "0"} for (t, d), g in BY_ID.items()]


@pytest.mark.parametrize(
    "content",
    [
        RECORDS,
        "\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps({"query-id": t, "corpus-id": d, "score": float(g)}) for (t, d), g in BY_ID.items()),
        {"1": {"a": 2, "b": 0}, "2": {"7": 1}},
        {"requests": [{"id": "1", "request": {}, "ratings": [{"_index": "i", "_id": "a", "rating": 2}, {"_id": "b", "rating": 0}]},
                      {"id": "2", "ratings": [{"_id": "7", "rating": 1}]}, {"id": "3", "ratings": []}]},
    ],
)  # fmt: skip
def test_json_by_id(content):
    assert grades(content) == BY_ID


FIELDS = ",".join(f"field{n}" for n in range(12))


@pytest.mark.parametrize(
    "content",
    [
        "query,docid,rating\nred shoes,a,2.0\nRed  shoes,b,0.0\nred shoes,c,\nunrated,,\nboat,7,1.0",
        f"Team Name,Case Name,Case ID,Query Text,Doc ID,Doc Position,Title,Rating,{FIELDS}\r\n"
        'T,C,4,red shoes,a,1,"Shoes, red",2\r\nT,C,4,red shoes,b,2,B,0\r\nT,C,4,boat,7,1,,1\r\nT,C,4,boat,8,2,,\r\n',
        "red shoes\ta\t2\nred shoes\tb\t0\nboat\t7\t1\n",
        '{"query": "red shoes", "docid": "a", "rating": 2}\n{"query": "red shoes", "docid": "b", "rating": 0}\n'
        '{"query": "boat", "docid": 7, "rating": 1}\n{"query": "boat", "docid": 8, "rating": null}',
        {"red shoes": {"a": 2, "b": 0}, "boat": {"7": 1}},
        {"queries": [{"query": "red shoes", "ratings": {"a": 2.0, "b": 0.0}}, {"query": "boat", "ratings": {"7": 1}}, {"query": "x"}]},
        {"judgmentRatings": [{"query": "red shoes", "ratings": [{"docId": "a", "rating": "2.000"}, {"docId": "b", "rating": "0.000"}]},
                             {"query": "boat", "ratings": [{"docId": "7", "rating": "1.000"}]}]},
        {"query_doc_pairs": [{"query_text": t, "doc_id": d, "judgements": [{"rating": g}, {"rating": g}, {"rating": 3, "unrateable": True}]}
                             for (t, d), g in BY_TEXT.items()]},
    ],
    ids=range(8),
)  # fmt: skip
def test_judgments_by_text(content):
    assert grades(content) == BY_TEXT


def test_judges_who_disagree_need_a_rule(said):
    book = "query,docid,Judge A,B,C,D,E,anonymous\nboat,a,3.0,2.0,,,,\nboat,b,0.0,,,,,1.0|0.0\nboat,c,,,,,,\n"
    judges = "qrels.grade=Judge A,B,anonymous"
    with pytest.raises(MetError, match=f"each judge has a column, add --column '{judges}'"):
        grades(book)
    assert grades(book, "qrels.grade=Judge A") == {("boat", "a"): 3, ("boat", "b"): 0}
    with pytest.raises(MetError, match=r"line 2: .*contradict.*--ratings 0.5,1.5,2.5"):
        grades(book, judges)
    assert grades(book, judges, ratings=(0.5, 1.5, 2.5)) == {("boat", "a"): 3, ("boat", "b"): 0}
    assert "the least is 0.5 for grade 1, 1.5 for grade 2" in said()


def test_a_column_that_is_left_over_gives_no_queries():
    assert "query" not in read_rows(source("1 0 a 50\n", "qrels.grade=4")).columns
    assert "query" in read_rows(source("red shoes\ta\t50\n", "qrels.grade=3")).columns


def test_fractions_need_a_rule():
    text = "query;docid;rating\nboat;a;0,75\nboat;b;0.2\nboat;c;0.1\nboat;c;0.7\n"
    with pytest.raises(MetError, match=r"line 2: the grade '0,75'.*--ratings 0.5\b"):
        grades(text)
    assert grades(text, ratings=(0.4, 0.7)) == {("boat", "a"): 2, ("boat", "b"): 0, ("boat", "c"): 1}


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ('query,url,clicks,impressions\nboat,a,2,9\nBoat,a,1,9\nboat,a,0,9\nboat,b,"1,200",9\nboat,c,1,9\n', None),
        ("timestamp,query,doc_id,position\n" + "9,boat,a,1\n" * 3 + "9,boat,b,2\n" * 10 + "9,boat,c,3\n9,boat,,\n9,,a,1\n", None),
        ("query,doc_id,n\n" + "boat,a,1\n" * 3 + "boat,b,2\n" * 10, "qrels.clicks=rows"),
        ("query,doc_id,n\nboat,a,3\nboat,b,40\n", "qrels.clicks=n"),
        ("query,doc_id,rating,clicked\n" + "boat,a,0,true\n" * 3 + "boat,a,0,false\n" * 9 + "boat,b,0,TRUE\n" * 10, None),
        ("boat a 3\nboat b 40\n", None),
        ({"boat": {"a": 3, "b": 40}}, None),
        ("boat a 3\nboat b 40\n", "qrels.clicks=3"),
        ('{"user_query": "boat", "doc_id": "a", "clicks": 3}\n{"user_query": "boat", "doc_id": "b", "clicks": 10}', None),
    ],
    ids=range(9),
)  # fmt: skip
def test_clicks_are_summed_and_graded(content, column):
    assert grades(content, column, clicks=(2, 3, 10)) == {("boat", "a"): 2, ("boat", "b"): 3}


@pytest.mark.parametrize(
    ("content", "clicks", "says"),
    [
        ("query,docid,clicks\nboat,a,2\n", (), "holds clicks.*--clicks 1,3,10"),
        ("1 a 40\n", (), "--clicks 1,3,10"),
        ("time,query,docid\nnoon,boat,a\n", (), "no grade column.*--clicks"),
        ("query,docid,n\nboat,a,2\n", (1,), "could be in 'n'.*qrels.clicks=n.*qrels.clicks=rows"),
        ("query,docid,action\nboat,a,click\nboat,b,impression\n", (1,), "could be in 'action'"),
        ("query,docid,clicks\nboat,a,-2\n", (1,), "line 2: '-2' is no count"),
        ("query,docid,clicks\nboat,a,2.000\n", (1,), "decimals or thousands"),
        ("query,docid,clicks\nboat,a,2\n", (5,), "no document .* has 5 clicks"),
        ("qid,docid,rating\n1,a,2\n1,b,\n", (), "line 3: the grade is missing"),
        ("query,docid,rating\nboat,,2\n", (), "line 2: the document is missing"),
        ("query,docid,rating\nred, shoes,a,2\n", (), "line 2: .*more cells"),
        ("query,docid,rating\nboat,,\n", (), "holds no judgments"),
        ("qid,query,docid,rating\n1,boat,a,1\n1,ship,b,1\n", (), "line 3: topic '1' .*other text"),
        ({"queries": [{"placeholders": {}}]}, (), "expected a query and its ratings"),
        ({"1": {"a": [1]}}, (), "not a whole number"),
    ],
    ids=range(15),
)
def test_refusals(content, clicks, says):
    with pytest.raises(MetError, match=says):
        grades(content, clicks=clicks)


@pytest.mark.parametrize(
    ("heading", "key", "is_text"),
    [("query", "boat", True), ("query", "q1", False), ("query", "iphone 15", True), ("query_text", "1984", True),
     ("topic", "boat", False), ("topic", "हिन्दी किताबें", True), ("qid", "red shoes", False)],
)  # fmt: skip
def test_the_heading_or_the_values_prove_that_a_key_is_text(heading, key, is_text):
    assert ("query" in read_rows(source(f"{heading},docid,rating\n{key},a,1\n")).columns) == is_text
