"""Which topics are scored, and by which judgments."""

from typing import NamedTuple

import ir_datasets
import pytest

import met
from met import MetError


def test_the_topic_set_is_the_topics_both_given_and_judged(pets, write):
    row = met.score(pets, "trunc:3", topics=write("half.tsv", "2\tdog\n9\tbirds\n")).iloc[0]
    assert (row["topics"], row["baseline"], row["score"]) == (1, 1, 1)


def test_what_makes_topics_futile_is_said(cli, make_collection):
    topics, qrels = {"1": "cat", "2": "x", "3": "y"}, {"1": {"a": 1}, "2": {"gone": 1}, "3": {"b": 0}}
    said = cli("score", make_collection({"a": "cat", "b": "", "c": "..."}, topics, qrels), "none").err
    assert "2 of 3 topics have no relevant document here" in said
    assert "2 of 3 documents are empty" in said
    assert "2 of 3 topics share no word with the documents" in said


def test_ids_with_gaps_are_kept_when_the_words_bear_them_out(make_collection):
    documents = {"a": "cats", "b": "dogs", "c": "mice"}
    folder = make_collection(
        documents, {"1": "cats", "3": "mice", "4": "x"}, {"1": {"a": 1}, "2": {"b": 1}, "3": {"c": 1}}
    )
    assert met.score(folder, "none")[["topics", "score"]].values.tolist() == [[2, 1]]


def test_topics_numbered_from_0_are_not_in_doubt(make_collection):
    folder = make_collection({"a": "cats", "b": "dogs"}, {"0": "dogs", "1": "x"}, {"0": {"a": 1}, "1": {"b": 1}})
    assert met.score(folder, "none")["topics"][0] == 2


def by_topic(collection, **options):
    rows = met.score(collection, "none", measure="nDCG", table="topics", **options)
    return dict(zip(rows["topic"], rows["score"], strict=True))


@pytest.mark.parametrize("kept", [{"1", "2", "4"}, {"4"}, {"8", "9", "200"}])
def test_any_part_of_cranfields_judgments_scores_as_in_the_whole(shared, write, kept):
    folder = shared / "ir/cranfield"
    lines = [line for line in (folder / "cranqrel").read_text().splitlines() if line.split()[0] in kept]
    expected = {topic: score for topic, score in by_topic(folder).items() if topic in kept}
    assert by_topic(folder, qrels=write("part", "\n".join(lines))) == expected
    assert by_topic(folder, qrels=write("part", "\n".join(line for line in lines if "-1" not in line))) == expected


def test_any_part_of_cranfields_queries_scores_as_in_the_whole(shared, write):
    folder = shared / "ir/cranfield"
    whole, records = by_topic(folder), (folder / "cran.qry").read_text().split(".I ")[1:]
    expected = {str(place): whole[str(place)] for place in range(2, 226, 2)}
    assert by_topic(folder, topics=write("half", "".join(f".I {record}" for record in records[1::2]))) == expected
    rows = [(int(record.split()[0]), " ".join(record.split()[2:])) for record in records[1::2]]
    assert by_topic(folder, topics=write("half.tsv", "".join(f"{n}\t{text}\n" for n, text in rows))) == expected


class Document(NamedTuple):
    doc_id: str
    text: str


class Query(NamedTuple):
    query_id: str
    text: str


class TranslatedQuery(NamedTuple):
    query_id: str
    title: str
    ht_title: str
    mt_title: str


class Dataset:
    """As much of an ir_datasets dataset as met uses."""

    def __init__(self, name, texts, queries, grades, languages):
        self.dataset_id = lambda: name
        self.has_docs = self.has_queries = self.has_qrels = lambda: True
        self.docs_metadata = dict
        self.docs_iter = lambda: (Document(str(n), text) for n, text in enumerate(texts, 1))
        self.queries_iter, self.queries_cls = lambda: iter(queries), lambda: type(queries[0])
        self.qrels_iter = lambda: (ir_datasets.formats.TrecQrel("1", str(n), g, "0") for n, g in enumerate(grades, 1))
        self.queries_lang, self.docs_lang = (lambda: languages[0]), (lambda: languages[1])


def test_cranfields_grades_in_ir_datasets():
    dataset = Dataset(
        "cranfield", ["wing wing", "wing tip", "wing of a jet"], [Query("1", "wing")], [1, 4, -1], ("en", "en")
    )
    assert by_topic(dataset) == {"1": 1}


def test_cross_language_datasets_use_translations_or_are_refused():
    translated = Dataset("a", ["дом", "кот"], [TranslatedQuery("1", "house", "дом", "кот")], [1], (None, "ru"))
    assert by_topic(translated) == {"1": 1}
    english = Dataset("b", ["дом", "кот"], [Query("1", "house")], [1], ("en", "ru"))
    with pytest.raises(MetError, match="cross-language.*--topics"):
        by_topic(english)
    assert by_topic(english, topics={"1": "дом"}) == {"1": 1}


@pytest.mark.parametrize("name", ["wikiclir/de", "neuclir/1/multi/trec-2023"])
def test_real_cross_language_datasets_are_refused_before_any_download(name):
    with pytest.raises(MetError, match="cross-language"):
        met.score(f"irds:{name}", "none")
