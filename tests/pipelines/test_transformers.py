import pickle
import subprocess
import sys

import pandas as pd
import pyterrier as pt
import pytest

import met
from met.analysers.registry import baselines
from met.errors import MetError

DOCS = {"a": "Walked home, walking", "b": "the walks", "c": "talks and talked", "d": "", "e": "home 1984"}


@pytest.fixture
def hindi(data):
    return data / "hi"


def ranking(results):
    return {(row.qid, row.docno): row.score for row in results.itertuples()}


def queries(*texts):
    return pd.DataFrame({"qid": [str(at) for at in range(len(texts))], "query": texts})


def rewrite(rewriter, *texts):
    return rewriter(queries(*texts))["query"].tolist()


@pytest.mark.parametrize("system", ["none", "ngram:3", "yass", "gras", "auto"])
def test_an_experiment_gives_the_scores_of_met_score(hindi, system):
    retriever = met.retriever(hindi, system, "PL2(c=2)")
    table = pt.Experiment([retriever, retriever % 5], retriever.get_topics(), retriever.get_qrels(), ["map"])
    expected = met.score(hindi, system, model="PL2(c=2)", measure=["AP", "AP@5"])
    assert table["map"].tolist() == pytest.approx(expected["score"].tolist(), abs=1e-12)
    assert system in table["name"][0]


def test_results_have_pyterriers_form():
    retriever = met.retriever(None, "trunc:4", docs=DOCS, stopwords=["the"])
    topics = pd.DataFrame({"qid": [7, 8, 9, 10], "query": ["?!", "WALKER's", None, "the"], "extra": list("wxyz")})
    results = retriever(topics.set_axis([3, 3, 1, 0]))
    assert results.drop(columns="score").values.tolist() == [
        ["8", "WALKER's", "x", "b", 0],
        ["8", "WALKER's", "x", "a", 1],
    ]
    for nothing in (topics[:0], topics[:1], queries("unheard")):
        assert retriever(nothing).empty and {"docno", "rank", "score"} < set(retriever(nothing))
    assert pt.inspect.transformer_outputs(retriever, ["qid", "query"]) == ["qid", "query", "docno", "rank", "score"]
    assert len(met.retriever(None, "trunc:4", docs=DOCS, num_results=1).search("walk")) == 1
    with pytest.raises(MetError, match="several queries"):
        retriever(queries("a", "b").assign(qid="1"))


def test_it_scores_another_retrievers_results(hindi):
    first, second = met.retriever(hindi, "ngram:3"), met.retriever(hindi, "none", "BM25")
    topics = first.get_topics()
    candidates, alone = ranking((first % 20)(topics)), ranking(second(topics))
    results = (first % 20 >> second)(topics)
    assert ranking(results) == pytest.approx({pair: alone.get(pair, 0) for pair in candidates})
    assert set(candidates) - set(alone)
    for _, rows in results.groupby("qid"):
        assert rows["rank"].tolist() == list(range(len(rows))) and rows["score"].is_monotonic_decreasing
    assert (first >> second)(queries("?")).empty
    with pytest.raises(MetError, match="lacks documents"):
        second(queries("x").assign(docno="stranger"))


def test_a_grid_search_can_vary_the_model(hindi):
    retriever, models = met.retriever(hindi), ["InL2", "DirichletLM"]
    found = pt.GridScan(retriever, {retriever: {"model": models}}, retriever.get_topics(), retriever.get_qrels())
    assert found["map"].tolist() == pytest.approx(met.score(hindi, "none", model=models)["score"].tolist())


def test_the_transformers_leave_java_alone(data):
    program = f"""import met, sys
found = (met.rewriter("none", coded=False) >> met.retriever({str(data / "hi")!r}, "trunc:4")).search("किसानों")
assert len(found) and "jnius" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_word_that_is_in_no_document_or_topic_is_analysed(write):
    table = {"walked": "walk", "walks": "walk", "strolled": "walk +PAST", "home": "home"}
    file = write("stems.tsv", "".join(f"{word}\t{stem}\n" for word, stem in table.items()))
    for system in (table, file, table.get, ("named", table), f"{file} >> trunc:3"):
        retriever = met.retriever(None, system, docs=DOCS)
        assert set(retriever.search("Strolled")["docno"]) == {"a", "b"}
        assert retriever.search("quux quuux quuuux").empty


@pytest.mark.parametrize("system", ["yass", "mine=gras(length=4)", "yass >> none"])
def test_a_new_word_joins_the_class_that_a_learner_made(system):
    stems = [f"{first}{second}rplum" for first in "bcdfg" for second in "aeiou"]
    words = [stem + ending for stem in stems for ending in ("", "s", "er")]
    docs = {word: word for word in words if word not in ("barplum", "cerplums")}
    retriever = met.retriever(None, system, docs=docs)
    known = ranking(retriever.search("barplums"))
    assert len(known) > 1
    assert ranking(retriever.search("barplum")) == known == ranking(retriever.search("barplums"))
    assert "cerplum" in set(retriever.search("cerplums")["docno"])


SHORTEST_PREFIX = """import sys
words = sys.stdin.read().split()
for word in words: print(word, min((other for other in words if word.startswith(other)), key=len), sep="\\t")"""


def test_a_program_that_learns_is_found_out(write):
    system = f"cmd:{sys.executable} {write('learner.py', SHORTEST_PREFIX)}"
    docs = {"a": "walker", "b": "walkers", "c": "talk"}
    assert set(met.retriever(None, system, docs=docs).search("walk")["docno"]) == {"a", "b"}
    rewriter = met.rewriter(system)
    rewrite(rewriter, "walkers")
    with pytest.raises(MetError, match="give the collection"):
        rewrite(rewriter, "walk")


@pytest.mark.parametrize(
    "system", ["yass", "auto", "x=GRAS(alpha=2)", ("x", "trunc:5 >> yass"), "runs/submissions/example/hi.tsv >> none"]
)
def test_a_learner_needs_the_collection(system):
    with pytest.raises(MetError, match="whole term list"):
        met.rewriter(system)


@pytest.mark.parametrize("system", baselines("hi"))
def test_a_built_in_rewrites_alike_without_the_collection_or_is_refused(hindi, system):
    words = met.terms(hindi)["word"].tolist()[::20]
    try:
        alone = met.rewriter(system)
    except MetError as error:
        assert "whole term list" in str(error)
    else:
        assert rewrite(alone, *words) == rewrite(met.rewriter(system, hindi), *words)


def test_auto_ranks_for_a_new_word_as_if_a_topic_held_it(hindi):
    docs, query = list(met.retriever(hindi).get_corpus_iter()), "किसानें बाढ़ें"  # they teach no new suffix
    assert not set(query.split()) & set(met.terms(hindi)["word"])
    expected = ranking(met.retriever(None, "auto", docs=docs, topics={"1": query}).search(query))
    assert len(expected) > 3
    assert ranking(met.retriever(None, "auto", docs=docs).search(query)) == pytest.approx(expected)


def test_the_rewriter_follows_the_rules_of_retrieval():
    table = {"Saw": "see +PAST, saw", "bonbons": "bon bon +PL", "2nds": "2nd", "um": "+X"}
    rewriter = met.rewriter(table, stopwords=["The"], coded=False)
    assert rewrite(rewriter, "The saw &amp; BONBONS, um, 2nds", "", None) == ["see saw bon bon um 2nds", "", ""]
    assert rewrite(met.rewriter("trunc:2", lang="tr", coded=False), "ISPARTA") == ["ıs"]


def test_a_collection_gives_the_stop_list(hindi):
    assert rewrite(met.rewriter("trunc:3", hindi, coded=False), "किसानों का London झझझझझ") == ["किस lon झझझ"]


def test_the_rewriter_keeps_the_rest_of_each_row():
    frame = pd.DataFrame({"qid": ["1"], "query": ["walks"], "text": ["talked"], "title": ["Talked"]}, index=[5])
    original = frame.copy()
    expected = {"qid": "1", "query": "walk", "query_0": "walks", "text": "talk", "title": "Talked"}
    rewriter = met.rewriter("trunc:4", coded=False)
    assert rewriter(frame).to_dict("records") == rewriter(frame.to_dict("records")) == [expected]
    assert frame.equals(original) and rewriter(frame[:0]).empty
    assert met.rewriter("trunc:4", columns="title", coded=False)(frame)["title"].tolist() == ["talk"]
    with pytest.raises(pt.validate.InputValidationError):
        rewriter([{"docno": "1", "body": "walks"}])


@pytest.mark.parametrize("system", ["light:hi", "gras", "runs/submissions/example/hi.tsv"])
def test_batches_make_no_difference(hindi, data, system, monkeypatch):
    monkeypatch.chdir(data.parent)
    collection = hindi if system == "gras" else None
    docs = list(met.retriever(hindi).get_corpus_iter())[:30]
    one_by_one = met.rewriter(system, collection)
    whole = met.rewriter(system, collection)(docs)
    assert [one_by_one([doc])[0] for doc in docs] == whole != met.rewriter("none", collection)(docs)


@pytest.mark.parametrize("options", [{}, {"coded": False}])
def test_a_terrier_index_of_rewritten_text_gives_the_same_scores(java, hindi, tmp_path, options):
    rewriter, ours = met.rewriter("trunc:4", hindi, **options), met.retriever(hindi, "trunc:4")
    settings = options and {"tokeniser": "utf", "stemmer": None, "stopwords": None}
    index = (rewriter >> pt.terrier.IterDictIndexer(str(tmp_path), **settings)).index(ours.get_corpus_iter())
    theirs, topics = rewriter >> pt.terrier.Retriever(index, wmodel="InL2"), ours.get_topics()
    expected = ranking(ours(topics))
    assert ranking(theirs(topics)) == pytest.approx(expected, abs=1e-9)
    assert ranking((ours >> theirs)(topics)) == pytest.approx(expected, abs=1e-9)
    table = pt.Experiment([ours, theirs, ours + theirs], topics, ours.get_qrels(), ["map"])
    assert table["map"].tolist() == pytest.approx([table["map"][0]] * 3)


@pytest.mark.parametrize("system", ["trunc:4", "yass", "runs/submissions/example/hi.tsv", {"किसानों": "किसान"}])
def test_a_pickled_transformer_works_alike_in_another_folder(data, system, monkeypatch, tmp_path):
    monkeypatch.chdir(data.parent)
    made = met.retriever("data/hi", system), met.rewriter(system, "data/hi")
    topics, pickled = made[0].get_topics(), pickle.dumps(made)
    expected = [each(topics) for each in made]
    monkeypatch.chdir(tmp_path)
    assert all(each(topics).equals(own) for each, own in zip(pickle.loads(pickled), expected, strict=True))
