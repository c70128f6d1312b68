import json

import pandas as pd
import pytest

import met

OTHERS = {"reply": "rain helps the crops in spring", "x": "snow", "y": "hail"}


def collection_with(text, grades=None):
    return {"claim": text, **OTHERS}, {"claim": "Rain ruins crops"}, {"claim": grades or {"reply": 1}}


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("Rain ruins crops", 1),
        ("rain, ruins CROPS!", 1),
        ("Farming\nRain ruins crops", 1),
        ("Rain ruins crops often", 0.5),
        ("Rain ruins\ncrops often", 0.5),
        ("Rain ruins crops crops", 0.5),
        ("Rain ruins", 0.5),
    ],
)
def test_only_the_same_id_with_the_same_words_is_the_query_itself(text, score):
    assert met.score(collection_with(text), "trunc:4")[["baseline", "score"]].to_numpy().tolist() == [[score, score]]


def test_the_same_words_under_another_id_are_retrieved():
    documents, topics, qrels = collection_with("fog")
    assert met.score((documents | {"twin": topics["claim"]}, topics, qrels), "none")["score"][0] == 0.5


def test_a_document_judged_relevant_to_its_namesake_is_retrieved():
    assert met.score(collection_with("Rain ruins crops", {"claim": 1}), "none")["score"][0] == 1


def test_beirs_layout_with_titles_and_one_note(cli, write):
    texts = {"claim": "Rain ruins crops", **OTHERS}
    write("b/corpus.jsonl", "\n".join(json.dumps({"_id": i, "title": "farm", "text": t}) for i, t in texts.items()))
    write("b/queries.jsonl", '{"_id": "claim", "text": "Rain ruins crops"}\n{"_id": "x", "text": "hail"}')
    folder = write("b/qrels/test.tsv", "query-id\tcorpus-id\tscore\nclaim\treply\t1\nx\ty\t1\n").parent.parent
    assert cli("score", folder, "trunc:4", "--format", "json").rows[0]["score"] == 1
    assert cli("score", folder, "trunc:4", "trunc:3").out.count("For 1 of 2 topics") == 1


def test_a_retriever_neither_finds_nor_reranks_the_query_itself():
    pytest.importorskip("pyterrier")
    retriever = met.retriever(collection_with("Rain ruins crops"), num_results=1)
    assert list(retriever(retriever.get_topics())["docno"]) == ["reply"]
    assert list(retriever.search("Rain ruins crops")["docno"]) == ["claim"]
    given = pd.DataFrame({"qid": "claim", "query": "Rain ruins crops", "docno": ["claim", "reply"]})
    assert list(retriever(given)["docno"]) == ["reply"]
