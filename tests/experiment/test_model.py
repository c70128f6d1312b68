"""Experiments and their results in Python, and frames that go from one function to the next."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import met


@pytest.fixture(scope="module")
def results(data):
    tamil = {"collection": data / "ta", "gold": data / "ta/gold-test.txt"}
    return met.Experiment({"ta": tamil, "hi": data / "hi"}, ["trunc:4", ("<b>", "trunc:3")], repeats=2).run()


def test_results_are_the_frames_of_the_commands(results, data):
    scores = met.score([data / "ta", data / "hi"], "trunc:4", ("<b>", "trunc:3"))
    assert results.scores.equals(scores) and len(results.topics) == scores["topics"].sum()
    gold = met.morph(data / "ta/gold-test.txt", "trunc:4", ("<b>", "trunc:3"), repeats=2)
    assert list(results.gold["signature"]) == list(gold["signature"])


def test_results_show_themselves(results, tmp_path):
    assert "Leaderboard" in repr(results) and f"{results.scores['score'][0]:.4f}" in repr(results)
    assert (
        "<table" in results._repr_html_()
        and "&lt;b&gt;" in results._repr_html_()
        and "<script" not in results._repr_html_()
    )
    assert results.to_latex("leaderboard").count(r"\begin{tabular}") == 1 and "Mean gain" in results.to_latex(
        "leaderboard"
    )
    results.plot().save(tmp_path / "plot.svg")
    assert "trunc:4" in (tmp_path / "plot.svg").read_text()
    with pytest.raises(met.MetError, match="Did you mean leaderboard"):
        results["leaderbord"]


def test_an_experiment_shows_what_is_not_at_its_default():
    assert repr(met.Experiment("data/hi", ["trunc:4", {"a": "b"}], model="bm25")) == (
        "Experiment(['data/hi'], ['trunc:4', '<dict>'], models=('BM25',))"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"modle": "BM25"}, "Did you mean model"),
        ({"depth": 0}, "--depth must be at least 1"),
        ({"model": "BM52"}, "BM25"),
    ],
)
def test_a_wrong_option_is_refused_at_once(options, message):
    with pytest.raises(met.MetError, match=message):
        met.Experiment("absent", "none", **options)


@pytest.mark.parametrize("system", ["ngram:3", "runs/submissions/example/ta.tsv"])
def test_the_frame_of_analyse_is_a_system(data, system):
    analyses = met.analyse(data / "ta", system)
    assert met.score(data / "ta", system, analyses, pl.from_pandas(analyses))["signature"].nunique() == 1


def test_a_list_of_morphemes_is_taken_as_it_is(pets):
    system = {"cats": ["1,000", "New York"], "cat": ["New York"]}
    analyses = met.analyse(pets, system)
    assert analyses.set_index("word")["analysis"]["cats"] == [["1,000", "New York"]]
    scores = met.score(pets, system, analyses, system.get)
    assert scores["signature"].nunique() == 1 and scores["score"][0] == 1
    assert met.score(pets, {"cats": ["1,000", "New York"], "cat": ["York"]})["score"][0] == 0.5


def test_the_frame_of_terms_is_a_word_list(data, cli, tmp_path):
    cli("terms", data / "ta", "--counts", "--out", tmp_path / "words.tsv")
    lists = met.terms(data / "ta", counts=True), tmp_path / "words.tsv"
    held, read = (met.morph(data / "ta/gold-test.txt", "gras", "yass", words=each, repeats=2) for each in lists)
    assert held.equals(read)


def test_a_dict_or_a_frame_is_gold(write):
    gold = {"walks": "walk +S", "walked": "walk +ED", "talks": "talk +S, talk +PL"}
    file = write("gold.tsv", "".join(f"{word}\t{analysis}\n" for word, analysis in gold.items()))
    lists = {word: [each.split() for each in analysis.split(", ")] for word, analysis in gold.items()}
    forms = file, gold, lists, pd.DataFrame(gold.items(), columns=["word", "analysis"])
    assert len({met.morph(each, "trunc:4", metric="emma")["signature"][0] for each in forms}) == 1


def test_features_in_a_frame_may_be_lists_or_arrays(new_campaign, tmp_path):
    gold = pd.DataFrame({"word": ["cats"], "lemma": ["cat"], "pos": ["N"], "features": [["Pl", "Nom"]]})
    systems = [("arrays", gold.assign(features=[np.array(["Pl", "Nom"])])), ("lazy", pl.from_pandas(gold).lazy())]
    config = {"out": str(tmp_path), "systems": systems, "metrics": "analyses", "languages": {"en": {"gold_test": gold}}}
    assert list(met.run(config)["f"]) == [1, 1]


def test_each_level_has_its_own_correlation_and_diagnostics(data):
    def run(*levels):
        systems = ["trunc:4", "trunc:3", "yass", "runs/submissions/example/ta.tsv"]
        return met.Experiment(data / "ta", systems, gold=data / "ta/gold-test.txt", level=levels, repeats=2).run()

    both = run("morphemes", "lemma")["correlation"]
    for level in ("morphemes", "lemma"):
        assert both[both["level"] == level].reset_index(drop=True).equals(run(level)["correlation"])
    scores = met.morph({"walks": "walk s"}, "trunc:4", metric="bpr", level=["morphemes", "lemma"]).query("not floor")
    assert [any("does not fit" in each for each in own) for own in scores["warnings"]] == [False, True]


def test_a_campaigns_note_stays_with_its_results():
    results = met.Experiment.read("configs/demo.toml").run()
    assert "leaderboard" in results and results.title.startswith("met demo")
    assert all(view.count("are illustrations") == 1 for view in (repr(results), results.to_latex("leaderboard")))


@pytest.mark.parametrize(
    ("datasets", "options", "message"),
    [
        ({"collection": "data/ta", "gold_tst": "x"}, {}, "Did you mean gold_test"),
        ([], {}, "at least one dataset"),
        ("data/ta", {"model": "BM25", "models": "DPH"}, "are one option"),
        ({"gold": {"a": "b"}}, {"mapping": "minif"}, "only for --metric analyses"),
        ("data/ta", {"against": pd.DataFrame([["a", "b", "c"]], columns=["word", "stem", "stem"])}, "two columns"),
    ],
)
def test_nothing_that_is_given_is_ignored(datasets, options, message):
    with pytest.raises(met.MetError, match=message):
        met.Experiment(datasets, "trunc:4", **options).run()
