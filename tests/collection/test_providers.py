"""Collections from frames, PyTerrier datasets and ir_datasets."""

import json
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyterrier as pt
import pytest

import met
from met.collection.load import load_collection
from met.errors import MetError
from met.options import Parts

DOCS = [{"docno": "1", "text": "walks far"}, {"docno": "2", "text": "talked"}, {"docno": "3", "text": "null"}]
TOPICS = [{"qid": "7", "query": "walked"}]
QRELS = [{"qid": "7", "docno": "1", "label": 1}]


@pytest.fixture(scope="module")
def frames(data, hindi):
    source = met.retriever(data / "hi")
    topics = hindi.topics.rename({"id": "qid", "title": "query"}).to_pandas()
    return pd.DataFrame(source.get_corpus_iter()), topics, source.get_qrels()


def outcome(collection, **options):
    return met.score(collection, "trunc:4", **options)[["baseline", "score", "signature"]].values.tolist()


def test_frames_give_what_files_give(data, hindi, frames):
    docs, topics, qrels = frames
    expected, stopwords = outcome(data / "hi"), hindi.stop_list.words.to_list()
    assert outcome(frames, stopwords=stopwords) == expected
    assert outcome(None, docs=docs, topics=topics, qrels=qrels, stopwords=data / "hi/stopwords.txt") == expected
    assert outcome(tuple(iter(frame.to_dict("records")) for frame in frames), stopwords=set(stopwords)) == expected
    assert outcome(tuple(map(pl.from_pandas, frames)), stopwords=pd.Series(stopwords)) == expected
    assert outcome((docs.set_index("docno"), data / "hi/topics.xml", qrels), stopwords=stopwords) == expected
    assert outcome(data / "hi", docs=docs) == outcome(data / "hi", topics=topics, qrels=qrels) == expected


def test_a_frame_overrides_a_part_of_a_folder(data, frames):
    assert load_collection(data / "hi", Parts(qrels=frames[2][:1])).judged.qrels.height == 1
    assert outcome(data / "hi", stopwords=[]) == outcome(data / "hi", stopwords="none") != outcome(data / "hi")


@pytest.mark.parametrize(
    "parts",
    [
        {
            "docs": pd.DataFrame(
                {"doc_id": [1, 2, 3], "Title": ["walks", np.nan, "null"], "body": ["far", "talked", None]}
            )
        },
        {"docs": {"1": {"title": "walks", "text": "far"}, "2": {"text": "talk&#101;d"}, " 3 ": {"text": "null"}}},
        {"docs": {"docno": ["1", "2", "3"], "text": ["walks far", "talked", "null"]}},
        {"docs": pd.Series(["walks far", "talked", "null"], pd.Index([1, 2, 3], name="docno"), name="text")},
        {"topics": {7: "walked"}},
        {"topics": [{"qid": np.int64(7), "title": "ignored", "query": "walked"}]},
        {"qrels": {"7": {"1": 1}}},
        {"qrels": pd.DataFrame({"query_id": [7.0, 7.0], "doc_id": [1, 1], "relevance": [1.0, 1.0], "query": "walked"})},
        {"qrels": pd.DataFrame(QRELS).assign(label=True).astype({"qid": "category"})},
    ],
)
def test_other_shapes_give_the_same_collection(parts):
    clean = DOCS, TOPICS, QRELS
    assert load_collection(clean, Parts(**parts)).digests == load_collection(clean).digests


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"docs": pd.DataFrame({"text": ["a"]})}, "docs frame needs one of the columns docno.*It has 'text'"),
        ({"docs": [*DOCS, {"docno": "4", "words": "a"}]}, "needs one of the columns text"),
        ({"docs": [*DOCS, {"docno": "4", "body": "a"}]}, "some rows have 'text' where others have 'body'"),
        ({"docs": [*DOCS, {"docno": "1", "text": "other"}]}, "line 4: the document id '1' is repeated"),
        ({"docs": pd.DataFrame({"docno": [1, None], "text": "a"})}, "line 2: the docno is missing"),
        ({"docs": [{"docno": 1.5, "text": "a"}]}, "line 1: the docno should be a string"),
        ({"docs": [{"docno": "1", "text": "\ud800"}]}, "surrogate"),
        ({"docs": ["a text"]}, "should be a dict"),
        ({"docs": []}, "no documents"),
        ({"docs": 3}, "should be a path, a frame"),
        ({"topics": []}, "no rows"),
        ({"topics": {"07": "walked", "007": "x"}}, "leading zeros"),
        ({"qrels": [{"qid": "7", "docno": "1", "label": 0.5}]}, "not a whole number"),
        ({"qrels": [{"qid": "7", "docno": "1", "label": None}]}, "grade is missing"),
        ({"qrels": [{"qid": "7", "docno": "1"}]}, "needs one of the columns label"),
        ({"stopwords": ["a", None]}, "list of strings"),
    ],
)
def test_a_fault_is_named(parts, cause):
    with pytest.raises(MetError, match=cause):
        load_collection((DOCS, TOPICS, QRELS), Parts(**parts))


def test_what_is_no_collection_is_refused():
    for wrong in (pd.DataFrame(DOCS), (DOCS, TOPICS), DOCS):
        with pytest.raises(MetError, match="a collection is"):
            load_collection(wrong)


def test_changed_documents_are_counted_again():
    docs = pd.DataFrame(DOCS)
    before = outcome((docs, TOPICS, QRELS))
    docs.loc[0, "text"] = "runs far"
    assert (before[0][1], outcome((docs, TOPICS, QRELS))[0][1]) == (1, 0)


def test_a_pyterrier_dataset(frames):
    class Demo(pt.datasets.Dataset):
        def get_corpus_iter(self, verbose=True):
            return iter(frames[0].to_dict("records"))

        def get_topics(self, variant=None):
            return frames[1]

    assert outcome(Demo(), qrels=frames[2]) == outcome(frames)
    with pytest.raises(MetError, match="Demo has no qrels"):
        outcome(Demo())


@pytest.mark.parametrize("keys", [["abstract"], ["title", "abstract"], ["headline", "abstract", "body"]])
def test_a_frame_holds_the_text_that_a_file_of_its_rows_does(write, keys):
    docs = [{"_id": "1", **{key: f"{key} words" for key in keys}}]
    held, read = (load_collection(None, Parts(docs=each)) for each in (docs, write("docs.jsonl", json.dumps(docs[0]))))
    assert held.lexicon.words.to_list() == read.lexicon.words.to_list() == sorted([*keys, "words"])


class Passage(NamedTuple):
    """As in MIRACL."""

    doc_id: str
    title: str
    text: str

    def default_text(self):
        return f"{self.title} {self.text}"


@pytest.fixture
def register(tmp_path, monkeypatch, data):
    """Registers documents with ir_datasets, beside the demo's Hindi topics and judgments."""
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path))
    import ir_datasets
    from ir_datasets.datasets.base import Dataset
    from ir_datasets.formats import JsonlDocs, TrecQrels, TsvQueries
    from ir_datasets.util import LocalDownload

    def registered(docs, topics):
        name, corpus, queries = f"met-{tmp_path.name}", tmp_path / "corpus.jsonl", tmp_path / "topics.tsv"
        parts = [(row.docno, *row.text.strip().partition(" ")[::2]) for row in docs.itertuples()]
        corpus.write_text("".join(json.dumps(Passage(*part)._asdict()) + "\n" for part in parts))
        queries.write_text("".join(f"{row.qid}\t{row.query}\n" for row in topics.itertuples()), encoding="utf-8")
        if name not in ir_datasets.registry:
            passages = JsonlDocs(LocalDownload(corpus), doc_cls=Passage, lang="hi")
            judged = TsvQueries(LocalDownload(queries)), TrecQrels(LocalDownload(data / "hi/qrels.txt"), {})
            ir_datasets.registry.register(name, Dataset(passages))
            ir_datasets.registry.register(f"{name}/dev", Dataset(passages, *judged))
        return f"irds:{name}/dev"

    return registered


def test_ir_datasets(register, frames, data, cli):
    docs, topics, qrels = frames
    name, expected = register(docs, topics), outcome((docs, topics[["qid", "query"]], qrels))
    assert outcome(name) == outcome(pt.get_dataset(name)) == expected
    (row,) = cli("score", name, "trunc:4", "--stopwords", data / "hi/stopwords.txt", "--format", "json").rows
    assert (row["collection"], row["score"]) == (name, pytest.approx(outcome(data / "hi")[0][1]))
    assert load_collection(name).language == "hi"
    assert outcome(name, topics=data / "hi/topics.xml") == outcome(frames)
    assert outcome(register(docs[::2], topics)) != expected


def test_a_campaign_follows_its_dataset_as_it_changes(register, frames, write, monkeypatch):
    monkeypatch.setattr("met.report.charts.figures", lambda tables: {})
    docs, topics, _ = frames
    name = register(docs, topics)
    config = write("campaign.toml", f'systems = "baselines"\n[languages.news]\ncollection = "{name}"')
    assert "light:hi" in set(met.run(config, dry_run=True)["system"])
    config.write_text(config.read_text().replace("baselines", "trunc:4"))
    found = []
    for parts in ((docs, topics), (docs[::2], topics), (docs[::2], topics.assign(query="किसान"))):
        register(*parts)
        assert set(met.run(config, dry_run=True)["state"]) == {"to do"}
        found.append(met.run(config)[["baseline", "score"]].values.tolist())
        assert found[-1] == met.score(name, "trunc:4")[["baseline", "score"]].values.tolist()
        assert set(met.run(config, dry_run=True)["state"]) == {"up to date"}
    assert found[0] != found[1] != found[2]
    config.write_text(config.read_text().replace(name, "irds:miracl/hi/deb"))
    with pytest.raises(MetError, match="Did you mean 'miracl/hi/dev'"):
        met.run(config)


def test_a_wrong_name_in_ir_datasets_gets_the_right_one(register, frames, cli):
    name = register(*frames[:2])
    misspelt, unjudged = cli("score", "irds:miracl/hi/deb", "none"), cli("score", name.removesuffix("/dev"), "none")
    assert misspelt.status == unjudged.status == 2
    assert "Did you mean 'miracl/hi/dev'" in misspelt.err and name in unjudged.err


def test_only_datasets_that_cannot_change_are_known_by_name(register, frames):
    from met.collection.providers import provided_by

    dev, train = (provided_by(f"irds:miracl/bn/{part}").docs(()).identity for part in ("dev", "train"))
    assert dev == train != provided_by("irds:miracl/hi/dev").docs(()).identity
    assert provided_by(register(*frames[:2])).docs(()).identity is None
