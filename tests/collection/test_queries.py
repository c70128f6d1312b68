"""Topics that judgments give or name by their text, padded ids, and weights."""

from collections import Counter

import pandas as pd
import pytest

import met
from met import MetError
from met.collection.load import load_collection
from met.options import Parts

RATINGS = "query,docid,rating\nwalks home,d1,3\nWalks  Home,d3,0\nwalks home,d2,0\nboat,d2,2\nunrated,,\n"


@pytest.fixture
def shop(write):
    write("shop/docs.tsv", "d1\twalked\nd2\tboats north\nd3\tpad\nd4\tpad\nd5\tpad\n")
    return write("shop/case_7_judgements.csv", RATINGS).parent


def by_topic(collection, system="snowball:english", **options):
    rows = met.score(collection, system, table="topics", **options)
    return dict(zip(rows["topic"], rows["score"], strict=True))


def test_judgments_give_the_topics(shop):
    assert by_topic(shop) == {"walks home": 1, "boat": 1}
    assert {"walks", "unrated"} < set(met.terms(shop)["word"])
    assert by_topic(shop, split="dev") | by_topic(shop, split="test") == by_topic(shop)
    assert by_topic(shop, qrels=pd.read_csv(shop / "case_7_judgements.csv")) == by_topic(shop)
    assert by_topic(shop, qrels={"walks home": {"d1": 1}, "boat": {"d2": 1}}) == by_topic(shop)


def test_the_order_of_rows_has_no_bearing(shop, write):
    rows = ["Boat,d2,1", "boat,d3,0"]
    files = (write("r.csv", "\n".join(["query,docid,rating", *each])) for each in (rows, rows[::-1]))
    assert [by_topic(shop, qrels=file) for file in files] == [{"boat": 1}] * 2


def test_ids_beside_the_text_are_kept_if_each_query_has_one(shop, write):
    text = "query_id,query,docid,rating\n7,walks,d1,1\n8,boat,d2,1\n"
    assert by_topic(shop, qrels=write("r.csv", text)) == {"7": 1, "8": 1}
    assert by_topic(shop, qrels=write("r.csv", f"{text}9,boat,d3,1\n")) == {"walks": 1, "boat": 0.5}


def test_ids_are_never_searched_for(shop, write):
    ids = write("r.csv", "query,docid,rating\nq1,d1,1\n")
    with pytest.raises(MetError, match="has no topics.*--column qrels.query=NAME"):
        by_topic(shop, qrels=ids)
    assert by_topic(shop, qrels=ids, column="qrels.query=query") == {"q1": 0}


def test_what_met_writes_is_scored_alike(shop, tmp_path, write):
    met.rewrite(shop, "snowball:english", tmp_path / "out")
    assert by_topic(tmp_path / "out", "none") == {"walks%20home": 1, "boat": 1}
    run = write("r.run", "walks%20home Q0 d1 1 1 t\nboat Q0 d1 1 1 t\n")
    assert by_topic(shop, f"run:{run}") == {"walks home": 1, "boat": 0}
    assert met.score(shop / "case_7_judgements.csv", f"run:{run}")["score"][0] == 0.5


def test_queries_are_matched_to_titles(shop, write):
    topics = write("t.tsv", "1\tBOAT\n2\tWalks home\n3\tpad\n")
    assert by_topic(shop, topics=topics) == {"1": 1, "2": 1}
    assert by_topic(shop, topics=topics, qrels=write("r.csv", f"{RATINGS}3,d1,1\n")) == {"1": 1, "2": 1}
    assert by_topic(shop, topics=topics, qrels=write("r.txt", "boat d2 1\n")) == {"1": 1}
    with pytest.raises(MetError, match="'3' is a topic's id, but 'boat' is a title"):
        by_topic(shop, topics=topics, qrels=write("r.txt", "boat d2 1\n3 d1 1\n"))
    with pytest.raises(MetError, match="topics '1' and '2' are both 'boat'"):
        by_topic(shop, topics={"1": "boat", "2": "Boat"})


def test_clicks_in_a_campaign(shop, write):
    write("log.csv", "query,docid,clicks\nwalks,d1,2\nboat,d2,9\nboat,d1,2\nboat,d3,1\nboat,d4,0\n")
    config = 'systems = "snowball:english"\n[languages.en]\ndocs = "shop/docs.tsv"\nqrels = "log.csv"\nclicks = [{}]'
    assert [met.run(write("c.toml", config.format(least)))["score"][0] for least in (2, 3)] == [0.75, 1]
    write("shop/collection.toml", 'qrels = "../log.csv"\nclicks = "2,5"')
    judged = load_collection(shop).judged
    assert (judged.qrels["grade"].to_list(), judged.are_pooled) == ([1, 2, 1], False)
    log = pd.DataFrame({"query": ["boat"] * 3, "docno": ["d2", "d2", "d1"]})
    assert by_topic(shop, qrels=log, clicks=2) == {"boat": 1}


@pytest.mark.parametrize("rule", [{"clicks": "3,1"}, {"clicks": 0}, {"clicks": "x"}, {"clicks": 1, "ratings": 1}])
def test_a_wrong_rule_is_refused(shop, rule):
    with pytest.raises(MetError, match="--clicks"):
        met.score(shop, "none", **rule)


@pytest.mark.parametrize(("topic", "judged"), [("051", "51"), ("51", "051")])
def test_leading_zeros_of_topics(make_collection, write, topic, judged):
    folder = make_collection({"a": "cat", "b": "x"}, {topic: "cat", "100": "x"}, {judged: {"a": 1}, "100": {"a": 1}})
    assert by_topic(folder, "none") == {judged: 1, "100": 0}
    assert by_topic(folder, f"run:{write('r.run', f'{topic} Q0 a 1 1 t')}") == {judged: 1, "100": 0}


def test_padded_ids_that_are_topics_of_their_own_stay(make_collection):
    folder = make_collection({"a": "cat", "b": "x"}, {"1": "cat", "01": "x"}, {"1": {"a": 1}})
    assert by_topic(folder, "none") == {"1": 1}


def weights(collection, given, **options):
    judged = load_collection(collection, Parts(weights=given, **options)).judged
    return dict(zip(judged.topics, judged.weights, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "query,count\ncat,2\nCAT,1\ndog,1\nother,9\n", "qid\tweight\n2\t1.0\n01\t3\n", "1 3\n2 1\n", "cat;3\r\ndog;1\r\n",
        "      3 cat\n      1 dog\n", "cat\nCat\n\ndog\n2\niphone 15\ncat\n", "id,query,count\n1,dog,1\n2,cat,3\n",
        "timestamp,query\n1,cat\n2,cat\n3,dog\n4,cat\n", '{"query": "cat", "count": 3}\n{"query": "dog", "count": 1}',
        "qid,docno,grade,searches\n1,d1,1,3\n1,d2,0,3\n2,d2,1,1\n",
    ],
    ids=range(10),
)  # fmt: skip
def test_weights_in_a_file(pets, write, text):
    assert weights(pets, write("w.txt", text)) == {"1": 3, "2": 1}


def test_weights_in_python(pets):
    log = ["cat", "dog", "cat", "cat"]
    frames = pd.DataFrame({"query": log}), pd.DataFrame({"qid": [1, 2], "count": [3, 1]})
    for given in (log, Counter(log), pd.Series(log).value_counts(), {1: 3, 2: 1}, *frames):
        assert weights(pets, given) == {"1": 3, "2": 1}
    assert weights(pets, {"cat": 1.125, "dog": 2}) == {"1": 1.125, "2": 2}


def test_weights_beside_the_topics(shop, write):
    queries = write("shop/queries.csv", 'query,count\nboat,"1,200"\nwalks home,5\nBoat,3\n')
    assert weights(shop, queries) == {"boat": 1203, "walks home": 5}
    assert weights(shop, write("shop/queries-asked.txt", "boat\nboat\nwalks home"))["boat"] == 2


def test_a_log_of_text_is_never_read_as_ids(pets):
    assert weights(pets, ["1", "2", "2", "cat"]) == {"1": 1}
    assert weights(pets, ["r&amp;d", "R&D", "r&amp;d"], topics={"1": "R&amp;D", "2": "dog"}) == {"1": 3}


def test_topics_with_one_title_share_its_count_unless_ids_tell_them_apart(pets, write):
    twins = write("t.csv", "id,title,count\n1,cat,5\n2,cat,3\n")
    assert weights(pets, {"cat": 8}, topics=twins) == {"1": 4, "2": 4}
    assert weights(pets, twins, topics=twins) == {"1": 5, "2": 3}


def test_a_topic_that_was_never_asked_is_set_aside(pets, write, said):
    assert weights(pets, write("w.txt", "cat\ncat\n")) == weights(pets, {"cat": 2, "dog": 0}) == {"1": 2}
    assert "1 of 2 topics is never asked" in said()


def test_weights_follow_their_topics_and_enter_the_signature(pets, write):
    given = {"1": 3, "2": 1}
    assert weights(pets, given, split="dev") | weights(pets, given, split="test") == given
    plain, one, other = (load_collection(pets, Parts(weights=each)) for each in (None, given, {"1": 1, "2": 3}))
    assert plain.judged.weights is None and "weights" not in plain.digests
    assert one.digests["weights"] != other.digests["weights"]
    write("pets/w.tsv", "1\t3\n2\t1\n"), write("pets/collection.toml", 'weights = "w.tsv"')
    assert load_collection(pets).digests == one.digests


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("query,count\ncat,3\n", "no count for 1 of the 2 topics.*'2'"),
        ("x\nx\n", "no count for 2 of the 2"),
        ("id,title\n1,cat\n2,dog\n", "no line repeats"),
        ("date,query,n\nx,cat,3\ny,cat,1\nx,dog,1\n", "could be in 'n'.*weights.count=n"),
        ("query,docid\ncat,d1\ncat,d2\ndog,d2\n", "no count column"),
        ("query,docid,count\ncat,d1,3\ncat,d2,4\ndog,d2,1\n", "line 3: topic 'cat' has another count"),
        ("cat,3\ndog,many\nbird,1\n", "line 2: expected a topic and its count"),
        ("query,weight\ncat,1.200\ndog,5\n", "decimals or thousands"),
        ("query,count\ncat,0\ndog,0\n", "above 0"),
        ("", "no weights"),
    ],
    ids=range(10),
)
def test_unsound_weights_are_refused(pets, write, text, says):
    with pytest.raises(MetError, match=says):
        weights(pets, write("w.txt", text))
