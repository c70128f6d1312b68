"""The native engine against real Terrier."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import met
from met.analysers.systems import Loader
from met.collection.load import load_collection
from met.options import Parts
from met.retrieval import native
from met.retrieval.indexing import IndexSize
from met.retrieval.measures import measure_run
from met.retrieval.models import FORMULAS
from met.retrieval.rewriting import Rewriting
from met.retrieval.run import DEPTH
from met.retrieval.term_index import Request
from met.retrieval.terrier import engine
from met.retrieval.terrier.index import index_of

pytestmark = pytest.mark.usefixtures("java")

DROPPING = ["BM25", "IFB2"]
IN_BOTH = [name for name, each in FORMULAS.items() if each.term_score and each.terrier is not None]
MODELS = [f"{name}(negative=keep)" if name in DROPPING else name for name in IN_BOTH]
TUNED = [
    "BM25(k1=0.9, b=0.4, k3=2)", "TF_IDF(k1=2, b=0.3)", "LemurTF_IDF(k1=2, b=0.3)", "DirichletLM(mu=100)",
    "Hiemstra_LM(lam=0.4)",
    *(f"{name}(c=7)" for name in ("InL2", "InB2", "In_expB2", "In_expC2", "IFB2", "BB2", "PL2")),
]  # fmt: skip
TOLERANCE = 1e-9


def rewritten(collection, system, fields=("title",)):
    rewriting = Rewriting(collection, Loader().system(system).analyser(collection.lexicon))
    return Request([rewriting], rewriting.queries(collection.topics, fields))


def retrieve(request, models):
    return engine.retrieve(request, models, DEPTH)


def assert_parity(collection, system, models=MODELS, fields=("title",)):
    """Returns Terrier's runs. The engines may keep different documents only among equal scores at the cut."""
    arguments = rewritten(collection, system, fields), models, DEPTH
    runs = dict(zip(models, engine.retrieve(*arguments), strict=True))
    for (model, theirs), ours in zip(runs.items(), native.retrieve(*arguments), strict=True):
        assert (theirs.documents >= 0).any()
        assert np.array_equal(ours.documents >= 0, theirs.documents >= 0), model
        both = ours.ranked(collection.docnos).join(
            theirs.ranked(collection.docnos), on=["topic", "docno"], how="full", coalesce=True
        )
        assert (both["score"] - both["score_right"]).abs().max() < TOLERANCE, model
        both = both.with_columns(either=pl.coalesce("score", "score_right"))
        both = both.with_columns(cut=pl.col("either").min().over("topic"), size=pl.col("score").count().over("topic"))
        swapped = both.filter(pl.col("score").is_null() | pl.col("score_right").is_null())
        assert ((swapped["either"] - swapped["cut"] < TOLERANCE) & (swapped["size"] == DEPTH)).all(), model
        assert mean_ap(ours, collection) == pytest.approx(mean_ap(theirs, collection), abs=5e-7), model
        assert ours.undefined == theirs.undefined
    return runs


def mean_ap(run, collection):
    return measure_run(run, collection.judged, ["AP"])["AP"].mean()


def constructed(texts, queries, docnos=None):
    docnos = docnos or [f"d{at}" for at in range(len(texts))]
    topics = {f"q{at}": query for at, query in enumerate(queries)}
    qrels = {topic: {docnos[0]: 1, docnos[-1]: 1} for topic in topics}
    return load_collection((dict(zip(docnos, texts, strict=True)), topics, qrels))


def test_fifteen_models_are_compared():
    assert len(MODELS) == 15


@pytest.mark.parametrize(("language", "system"), [("hi", "none"), ("bn", "trunc:4"), ("ta", "ngram:3")])
def test_demo(data, language, system):
    assert_parity(load_collection(data / language), system)


def test_every_parameter_reaches_terrier_and_none_outlives_its_run(hindi):
    defaults = [model.partition("(")[0] for model in TUNED]
    assert_parity(hindi, "trunc:3", [*TUNED, *defaults])


@pytest.mark.parametrize("name", ["LGD", "DFR_BM25"])
def test_the_parameter_of_a_model_that_only_terrier_has(name):
    collection = constructed(["a b", "a a c c d", "e", "f", "g"], ["a"])
    default, stated = retrieve(rewritten(collection, "none"), [name, f"{name}(c=5)"])
    assert not np.allclose(default.scores, stated.scores)


def test_empty_and_one_word_documents_a_common_term_and_repeated_query_words():
    texts = ["the cat the cat sat", "", "the", "the dog barks at the the cat", "…", "the the the end", "the dog", "cat"]
    queries = ["the cat", "cat cat cat dog", "unseen unseen cat", "unseen", "", "the", "cat dog cat the dog cat"]
    runs = assert_parity(constructed(texts, [*queries, "the the the dog dog cat"]), "none", [*MODELS, *DROPPING])
    for name in DROPPING:
        assert (runs[name].scores[5, :5] < 0).all()
        assert [(runs[model].documents[0] >= 0).sum() for model in (name, f"{name}(negative=keep)")] == [3, 6]
    assert (runs["InL2"].documents[3:5] < 0).all()


@pytest.mark.parametrize(
    "model", ["DFR_BM25(c=1", *(f"DFRWeightingModel(basic={name}, after=L, norm=2" for name in ("BM", "DFR_BM", "IF"))]
)
def test_models_that_only_terrier_has_leave_out_negative_terms_too(model):
    collection = constructed(["the the the x", "the y", "the the w", "x z", "the v"], ["the the x", "x"])
    default, kept = retrieve(rewritten(collection, "none"), [f"{model})", f"{model}, negative=keep)"])
    assert default.scores[0].tolist() == default.scores[1].tolist() == kept.scores[1, :2].tolist()
    assert (kept.scores[0] < 0).sum() >= 3


def test_query_expansion_adds_no_term_with_a_negative_idf():
    models, others = ["BM25(qe=Bo1)", "BM25(negative=keep, qe=Bo1)"], [f"w{at}" for at in range(20)]
    feedback = ["x y y the the the", "x x y the the", "y z"]
    default, kept = retrieve(rewritten(constructed([*feedback, *others], ["x unseen"]), "none"), models)
    assert default.scores == pytest.approx(kept.scores, abs=TOLERANCE) and default.scores.size == 3
    common = constructed([*feedback, *(f"the {word}" for word in others)], ["x"])
    default, kept = retrieve(rewritten(common, "none"), models)
    assert set(default.documents[0]) == {0, 1, 2} and (kept.scores < 0).any()


def test_a_deeper_run_and_a_query_that_is_a_document():
    documents = {f"d{at}": "cat" if at == 5 else f"cat {'pad ' * (1 + at % 3)}" for at in range(1300)}
    collection = documents, {"d5": "cat"}, {"d5": dict.fromkeys(documents.keys() - {"d5"}, 1)}
    for name in ("native", "terrier"):
        scores = met.score(collection, "none", measure=["R@1200", "AP"], engine=name)["score"]
        assert list(scores) == pytest.approx([1200 / 1299, 1000 / 1299])


@pytest.mark.parametrize("system", ["none", "trunc:3", "ngram:3"])
def test_postings_and_vocabulary_are_those_of_terriers_index(java, hindi, system):
    rewriting = rewritten(hindi, system).fields[0]
    with index_of(rewriting).opened(java) as index:
        statistics = index.getCollectionStatistics()
        assert rewriting.size() == IndexSize(statistics.getNumberOfPostings(), statistics.getNumberOfUniqueTerms())


def test_a_document_that_scores_zero_is_retrieved():
    runs = assert_parity(constructed(["a b", "a c c", "d b", "e c"], ["a"]), "none")
    assert runs["BM25(negative=keep)"].scores.tolist() == [[0, 0]]


def test_a_tie_at_the_cut_goes_to_the_documents_read_first():
    texts = ["tie one"] * 1200 + ["tie tie"] * 5 + ["other words here"] * 2000
    runs = assert_parity(constructed(texts, ["tie"]), "none")
    assert sorted(runs["InL2"].documents[0]) == [*range(995), *range(1200, 1205)]


def test_a_document_whose_score_is_nan_is_dropped_and_displaces_no_other():
    texts = ["rare common", *(f"common {'pad ' * (5 + at % 40)}" for at in range(1500)), "late common"]
    run = assert_parity(constructed(texts, ["rare late common"]), "none", ["BB2"])["BB2"]
    assert run.documents.shape == (1, DEPTH) and not {0, 1501} & set(run.documents[0])
    assert run.undefined == 2


def test_terms_and_ids_of_any_script_and_length_and_no_query_language():
    stem = "போக்குவரத்து" * 20
    texts = [f"{stem}அ", f"{stem}ஆ 𐐨𐐩 aaaa 1234567", "applypipeline off end 1 the", "t0 _0 combine 0 2"]
    queries = [f"{stem}ஆ", "𐐨𐐩", "aaaa 1234567", "applypipeline:off end:1", '#combine:0=2(t0 -the)^9 "u1']
    docnos = [f"{'दस्तावेज़' * 40}{at}" for at in range(len(texts))]
    run = assert_parity(constructed(texts, queries, docnos), "none", ["InL2"])["InL2"]
    assert [set(row) - {-1} for row in run.documents.tolist()] == [{1}, {1}, {1}, {2}, {2, 3}]


def test_an_index_made_from_several_shards(monkeypatch):
    monkeypatch.setattr("met.collection.frames.BATCH_BYTES", 1)
    monkeypatch.setattr("met.collection.frames._ROWS_AT_ONCE", 2)
    collection = constructed(["walks far", "talked", "", "", "walked walking", "far talks", "zebra"], ["walk talk"])
    assert len(collection.counts.shards) > 2
    assert_parity(collection, "trunc:4", ["InL2", "DPH"])


def test_query_expansion_gives_what_plain_pyterrier_gives(java, tmp_path):
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{number}" for number in random.zipf(1.3, 60) % 500) for _ in range(200)]
    queries = ["w20 w31", "w17 w17 w45 unseen", "w60"]
    collection = constructed(texts, queries)
    indexer = java.terrier.IterDictIndexer(str(tmp_path), pretokenised=True)
    # Sorted as met sorts them, since Terrier settles a tie between expansion terms by the order in which it met them.
    index = indexer.index({"docno": f"d{at}", "toks": Counter(sorted(text.split()))} for at, text in enumerate(texts))
    cases = {
        "InL2(qe=KL, fb_docs=8, fb_terms=4)": {"qemodel": "KL", "qe_fb_docs": 8, "qe_fb_terms": 4},
        "InL2(qe=Bo1, fb_terms=2)": {"qemodel": "Bo1", "qe_fb_terms": 2},
        "InL2(qe=Bo1)": {"qemodel": "Bo1"},
        "InL2": {"qe": "off"},
    }
    runs = retrieve(rewritten(collection, "none"), list(cases))
    totals = set()
    for controls, run in zip(cases.values(), runs, strict=True):
        plain = java.terrier.Retriever(index, wmodel="InL2", controls={"qe": "on"} | controls)
        found = plain(collection.topics.select(qid="id", query="title").to_pandas())
        ours = {(topic, docno): score for topic, _, docno, _, score in run.ranked(collection.docnos).rows()}
        assert ours == pytest.approx({(row.qid, row.docno): row.score for row in found.itertuples()}, abs=TOLERANCE)
        totals.add(sum(ours.values()))
    assert len(totals) == len(cases)


def sampled(collection, step):
    return replace(collection, topics=collection.topics.gather_every(step))


@pytest.fixture(scope="module")
def vaswani(shared):
    return load_collection(shared / "ir/vaswani", Parts(stopwords=shared / "ir/stopwords/terrier-en.txt"))


def test_vaswani(vaswani):
    runs = assert_parity(vaswani, "none")
    assert mean_ap(runs["InL2"], vaswani) == pytest.approx(0.214968, abs=1e-6)
    assert mean_ap(runs["BB2"], vaswani) == pytest.approx(0.229401, abs=1e-6)


def test_query_expansion_on_vaswani(vaswani):
    """The reference is from an index of its own, which settles ties between expansion terms otherwise."""
    (run,) = retrieve(rewritten(vaswani, "none"), ["InL2(qe=Bo1)"])
    assert mean_ap(run, vaswani) == pytest.approx(0.230997, abs=5e-5)


def test_marathi_bible_headings(shared):
    assert_parity(sampled(load_collection(shared / "ir/bible-headings/mr"), 80), "trunc:4", [*MODELS, *DROPPING])
