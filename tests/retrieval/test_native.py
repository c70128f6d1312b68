import random

import pytest
import pytrec_eval

import met
from met.analysers.systems import Loader
from met.collection.load import load_collection
from met.io.ir import documents as stream
from met.retrieval import native, term_index
from met.retrieval.rewriting import Rewriting
from met.retrieval.run import DEPTH
from tests.retrieval import plain_scorer

MODELS = ["InL2", "BM25", "BM25(negative=keep)", "IFB2", "IFB2(negative=keep)", "DirichletLM", "DPH"]


def runs_of(folder, system, models, measures=()):
    collection, runs = load_collection(folder), {}
    rewriting = Rewriting(collection, Loader().system(system).analyser(collection.lexicon))
    queries = rewriting.queries(collection.topics, ["title"])
    for model, run in zip(
        models, native.retrieve(term_index.Request([rewriting], queries), models, DEPTH), strict=True
    ):
        runs[model] = {topic: {} for topic in run.topic_ids}
        for topic, docno, score in run.ranked(collection.docnos).select("topic", "docno", "score").rows():
            runs[model][topic][docno] = score
    return runs, met.score.tables(folder, ("s", system), model=models, measure=measures)


@pytest.fixture
def many_shards(monkeypatch):
    monkeypatch.setattr("met.io.archives._SMALL_BYTES", 0)
    monkeypatch.setattr(stream, "BLOCK_BYTES", 1)
    monkeypatch.setattr(stream, "BATCH_BYTES", 1)
    monkeypatch.setattr("met.io.archives.BLOCK_BYTES", 300)
    for threshold in ("_POSTINGS_KEPT", "_POSTINGS_PER_BLOCK"):
        monkeypatch.setattr(term_index, threshold, 3)
    monkeypatch.setattr("met.retrieval.indexing._FEW_UNITS", 3)
    monkeypatch.setattr(native, "_CANDIDATES_PER_STEP", 7)


def random_case(rng):
    words = sorted({"".join(rng.choices("abcé", k=rng.randint(1, 3))) for _ in range(30)})
    morphemes = [*rng.sample(words, 4), "X", "yy", "+TAG", "+s", "a1", "कि"]

    def text(most):
        chosen = rng.choices([*words, "a1", "कि"], k=rng.randint(0, most))
        return "".join(rng.choice([w, w, w.upper(), w.replace("é", "e\u0301")]) + rng.choice(" ,-") for w in chosen)

    documents = {f"d{n}": text(14) for n in range(rng.randint(2, 25))} | {"all": " ".join(words)}
    topics = {f"t{n}": f"{text(5)} {rng.choice(['zzz', words[0]])}" for n in range(6)}
    qrels = {
        t: {d: rng.choice([-1, 0, 1, 2]) for d in rng.sample([*documents, "gone"], 3)} | {"all": 1} for t in topics
    }
    qrels["t0"]["d0"] = 0
    analyses = {
        word: [rng.choices(morphemes, k=rng.randint(1, 3)) for _ in range(rng.randint(1, 3))]
        for word in rng.sample([*words, "zzz"], len(words) * 3 // 4)
    }
    return documents, topics, qrels, rng.sample(words, 2), analyses


@pytest.mark.parametrize("seed", range(20))
def test_scores_equal_those_of_rewriting_and_counting(seed, make_collection, request):
    if seed % 2:
        request.getfixturevalue("many_shards")
    documents, topics, qrels, stop, analyses = random_case(random.Random(seed))
    analyses["कि"] = [["X"]]
    system = analyses | {"a1": "X"}  # a word with a digit is indexed unchanged, whatever the system says
    runs, tables = runs_of(make_collection(documents, topics, qrels, stop), system, MODELS, ["AP", "nDCG", "Bpref"])
    for model in MODELS:
        expected = plain_scorer.retrieve(documents, topics, analyses, stop, model)
        for topic in topics:
            assert runs[model][topic] == pytest.approx(expected[topic], abs=1e-10)
    for (model, measure), rows in tables["topics"].groupby(["model", "measure"]):
        judged = plain_scorer.trec_eval(qrels, runs[model], {"AP": "map", "nDCG": "ndcg", "Bpref": "bpref"}[measure])
        assert dict(zip(rows["topic"], rows["score"], strict=True)) == pytest.approx(judged, abs=1e-12)
    bags = [plain_scorer.rewritten(text, analyses, stop) for text in documents.values()]
    assert tuple(tables["scores"].loc[0, ["postings", "vocabulary"]]) == (sum(map(len, bags)), len(set().union(*bags)))


@pytest.mark.parametrize("sharded", [False, True])
def test_a_tie_at_the_cut_goes_to_the_documents_read_first(sharded, make_collection, request, monkeypatch):
    if sharded:
        request.getfixturevalue("many_shards")
        monkeypatch.setattr("met.io.archives.BLOCK_BYTES", 4000)
    documents = {f"d{n}": "x y" for n in range(1500)} | {"best": "x x"}
    runs, _ = runs_of(make_collection(documents, {"1": "x"}, {"1": {"d3": 1}}), "none", ["TF_IDF"])
    assert set(runs["TF_IDF"]["1"]) == {"best", *(f"d{n}" for n in range(999))}


def test_a_document_that_scores_zero_is_retrieved(make_collection):
    folder = make_collection({"a": "x", "b": "y"}, {"1": "x"}, {"1": {"a": 1}})
    runs, tables = runs_of(folder, "none", ["BM25"])
    assert runs["BM25"] == {"1": {"a": 0.0}}
    assert tables["scores"]["score"][0] == 1


def test_undefined_scores_are_not_retrieved_and_are_reported(make_collection):
    folder = make_collection({"a": "x", "b": "y y y y", "c": "z z z"}, {"1": "x"}, {"1": {"a": 1}})
    runs, tables = runs_of(folder, "none", ["BB2"])
    assert runs["BB2"] == {"1": {}}
    assert "BB2 is undefined for 1 topic-document pair" in tables["scores"]["warnings"][0][0]


def test_every_topic_that_is_given_and_judged_counts(make_collection):
    qrels = {"found": {"a": 1}, "nothing": {"a": 1}, "stopped": {"a": 1}, "textless": {"a": 1}, "none": {"a": 0}}
    topics = {"found": "x", "nothing": "q", "stopped": "the", "none": "x", "unjudged": "x"}
    scores = met.score(make_collection({"a": "x the"}, topics, qrels, ["the"]), "none", measure=["AP", "RR", "P@1"])
    assert list(scores["score"]) == [0.25, 0.25, 0.25]


def test_no_topic_retrieves_anything(make_collection):
    folder = make_collection({"a": "x"}, {"1": "!"}, {"1": {"a": 1}})
    assert list(met.score(folder, "trunc:2", measure=["AP", "nDCG@10"])["score"]) == [0, 0]


def test_a_written_run_gets_the_printed_score_from_trec_eval(make_collection, tmp_path):
    documents, topics, qrels, stop, _ = random_case(random.Random(99))
    documents |= {str(n): documents["all"] for n in (9, 10, 11)}
    folder = make_collection(documents, topics, qrels, stop)
    printed = met.score(folder, ("mine", "trunc:1"), out=tmp_path / "out")["score"][0]
    with (tmp_path / "out/mine.InL2.run").open() as run, (folder / "qrels.txt").open() as judgments:
        values = plain_scorer.trec_eval(pytrec_eval.parse_qrel(judgments), pytrec_eval.parse_run(run))
    assert sum(values.values()) / len(values) == pytest.approx(printed, abs=1e-12)


@pytest.mark.parametrize("model", ["BM25", "IFB2"])
def test_a_term_with_a_negative_idf_is_left_out_unless_it_is_the_last_known_one(cli, make_collection, model):
    documents = {"a": "the the the x", "b": "the y", "c": "the the w", "d": "x z z z z", "e": "the v"}
    qrels = {"1": {"a": 1}, "2": dict.fromkeys("abce", 1)}
    folder = make_collection(documents, {"1": "the x", "2": "the unseen"}, qrels)
    models = ["--model", f"{model}(negative=drop)", "--model", f"{model}(Negative=KEEP)"]
    rows = cli("score", folder, "none", *models, "--format", "json").rows
    assert [(row["model"], row["score"]) for row in rows] == [
        (model, 1),
        (f"{model}(negative=keep)", pytest.approx(0.75, abs=0.2)),
    ]
    assert [f"|model:{model}|negative:drop|" in row["signature"] for row in rows] == [True, False]


@pytest.mark.parametrize(
    ("option", "value", "says"),
    [
        ("--model", "BM52", "BM25"),
        ("--model", "BM25(b=2)", "from 0 to 1"),
        ("--model", "BM25(c=1)", "parameter"),
        ("--model", "BM25(negativ=keep)", "negative"),
        ("--model", "BM25(negative=floor)", "keep"),
        ("--model", "InL2(negative=keep)", "no negative idf"),
        ("--model", "DPH(c=1)", "no parameters"),
        ("--measure", "nope", "unknown measure"),
        ("--measure", "P", "measure"),
        ("--measure", "P@0", "cutoff"),
        ("--fields", "desc", "no topic"),
        ("--engine", "indri", "native"),
    ],
)
def test_bad_settings_are_refused(cli, pets, option, value, says):
    refused = cli("score", pets, "trunc:3", option, value)
    assert refused.status == 2
    assert says in refused.err
