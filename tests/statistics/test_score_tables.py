import numpy as np
import pytest
from scipy import stats

from met.report.html import report_html
from met.report.render import render
from met.retrieval.evaluation import Evaluation
from met.retrieval.score_tables import score_tables
from met.tables import Result


def evaluation(system, values, collection="hi", model="InL2", measure="AP", first_topic=0):
    topics = [str(first_topic + place) for place in range(len(values))]
    return Evaluation(
        collection, collection, system, model, measure, topics, list(values), 1, 1, 0.5, "none", {"system": system}, []
    )


def tables(evaluations, **options):
    """The evaluations named `none` are the baselines."""
    baselines = [each for each in evaluations if each.system == "none"]
    found = score_tables(baselines, [each for each in evaluations if each.system != "none"], **options)
    return {table.name: table for table in found}


def noisy(seed, shift=0.0, topics=40):
    return (np.linspace(0.2, 0.6, topics) + np.random.default_rng(seed).normal(shift, 0.05, topics)).tolist()


def test_holm_runs_within_one_collection_model_and_measure():
    evaluations = [
        evaluation(system, noisy(seed + len(model), shift), model=model)
        for model in ("InL2", "TF_IDF")
        for seed, (system, shift) in enumerate({"none": 0, "a": 0.05, "b": 0.02}.items())
    ]
    rows = tables(evaluations, test="t")["scores"].rows
    for baseline, own in ((evaluations[0], rows[:2]), (evaluations[3], rows[2:])):
        raw = [
            stats.ttest_rel(each.values, baseline.values).pvalue
            for each in evaluations
            if each.model == baseline.model and each is not baseline
        ]
        assert [row["p_raw"] for row in own] == pytest.approx(raw)
        assert [row["p"] for row in own] == pytest.approx([2 * raw[0], raw[1]])


def test_one_undefined_test_spoils_no_other():
    base = noisy(0)
    evaluations = [evaluation("none", base), evaluation("shift", np.add(base, 0.1)), evaluation("a", noisy(1, 0.02))]
    constant, other = tables(evaluations, test="t")["scores"].rows
    assert constant["p"] is constant["p_raw"] is None
    assert other["p"] == other["p_raw"] < 1


def test_a_total_has_an_interval_of_its_total():
    evaluations = [evaluation(name, noisy(seed), measure="NumRet(rel=1)") for seed, name in enumerate(("none", "a"))]
    (row,) = tables(evaluations)["scores"].rows
    assert (row["ci_low"] + row["ci_high"]) / 2 == pytest.approx(row["score"] - row["baseline"], abs=0.05)
    assert row["ci_high"] - row["ci_low"] > 1


def test_wilcoxon_is_not_taken_to_support_a_mean_that_it_opposes():
    evaluations = [evaluation("none", [0.3] * 40), evaluation("a", [0.29] * 37 + [1.0] * 3)]
    table = tables(evaluations, test="wilcoxon")["scores"]
    assert table.rows[0]["change"] > 0 and table.rows[0]["p"] < 0.05 and table.rows[0]["direction"] == -1
    assert "is significantly worse" in table.findings[0] and any("the mean rises" in note for note in table.notes)


def test_the_leaderboard_weighs_collections_equally_and_lists_partial_systems_last():
    scores = {"hi": {"none": 0.2, "a": 0.3, "b": 0.22, "hindi": 0.4}, "ta": {"none": 0.4, "a": 0.44, "b": 0.44}}
    evaluations = [
        evaluation(system, [score] * (10 if collection == "hi" else 300), collection)
        for collection, own in scores.items()
        for system, score in own.items()
    ]
    rows = tables(evaluations)["leaderboard"].rows
    assert [(row["system"], row["collections"], row["mean_rank"]) for row in rows] == [
        ("a", 2, 1.75),
        ("b", 2, 2.25),
        ("hindi", 1, 1),
    ]
    for key in ("mean_change", "ci_low", "ci_high"):
        assert [row[key] for row in rows] == pytest.approx([30, 10, 100])
    assert (rows[2]["change:hi"], rows[2]["change:ta"]) == (pytest.approx(100), None)


def test_translated_topics_are_not_counted_twice():
    def leader(first_topic):
        evaluations = [
            evaluation(system, noisy(seed, 0.01 * seed), collection, first_topic=start)
            for collection, start in (("hi", 0), ("ta", first_topic))
            for seed, system in enumerate(("none", "a"))
        ]
        found = tables(evaluations, test="t")
        return found["leaderboard"].rows[0], found["scores"].rows[0]

    (shared, alone), (separate, _) = leader(0), leader(1000)
    assert shared["p_raw"] == pytest.approx(alone["p_raw"]) and separate["p_raw"] < alone["p_raw"]
    widths = [row["ci_high"] - row["ci_low"] for row in (shared, separate)]
    assert widths[0] == pytest.approx(100 * (alone["ci_high"] - alone["ci_low"]) / alone["baseline"], rel=0.08)
    assert widths[0] / widths[1] == pytest.approx(2**0.5, rel=0.08)


def test_a_reference_that_misses_a_collection_leaves_the_baseline_there():
    evaluations = [evaluation(name, noisy(seed), "hi") for seed, name in enumerate(("none", "a", "b"))]
    evaluations += [evaluation(name, noisy(seed), "ta") for seed, name in enumerate(("none", "a"))]
    table = tables(evaluations, against="b")["scores"]
    assert [row["against"] for row in table.rows] == ["b", "b", "none"]
    assert table.rows[0]["baseline"] == evaluations[2].score and "Against" in [c.heading for c in table.columns]


def test_orders_are_compared_across_models_and_with_gold():
    first, second, f = [0.1, 0.2, 0.3, 0.4, 0.5], [0.1, 0.3, 0.2, 0.5, 0.4], [0.9, 0.2, 0.5, None, 0.7]
    evaluations = [
        evaluation(system, [score] * 3, model=model)
        for model, scores in (("InL2", first), ("BM25", second))
        for system, score in zip(["none", *"abcde"], [0.1, *scores], strict=True)
    ]
    gold = [
        {"collection": "hi", "system": system, "metric": "pairs", "precision": None, "recall": 1.0, "f": value}
        for system, value in zip("abcde", f, strict=True)
    ]
    found = tables(evaluations, morph_rows=gold)
    (row,) = found["models"].rows
    assert (row["tau"], row["best"], row["other_best"]) == (pytest.approx(0.6), "e", "d")
    recall, by_f = found["correlation"].rows[:2]
    assert (recall["part"], recall["tau"], by_f["part"], by_f["systems"]) == ("recall", None, "f", 4)
    assert by_f["rho"] == pytest.approx(stats.spearmanr([0.9, 0.2, 0.5, 0.7], [0.1, 0.2, 0.3, 0.5]).statistic)


def test_paice_s_error_rate_is_correlated_too():
    evaluations = [evaluation(name, [score] * 3) for name, score in {"none": 0.1, "a": 0.2, "b": 0.3, "c": 0.4}.items()]
    gold = [{"collection": "hi", "system": name, "metric": "paice", "errt": -at} for at, name in enumerate("abc")]
    (row,) = tables(evaluations, morph_rows=gold)["correlation"].rows
    assert (row["part"], row["tau"]) == ("errt", -1)


def test_the_reference_is_never_said_to_lead_the_leaderboard():
    scores = {"none": 0.1, "a": 0.4, "b": 0.3, "c": 0.2}
    evaluations = [evaluation(name, [score] * 9, place) for place in ("hi", "ta") for name, score in scores.items()]
    assert (
        "none gains over a. The nearest is b, with -25.0%"
        in tables(evaluations, against="a")["leaderboard"].findings[0]
    )
    assert "a leads with a mean gain of +300.0%" in tables(evaluations)["leaderboard"].findings[0]


def test_an_interval_that_disagrees_with_its_test_is_pointed_out():
    def notes(topics):
        scores = tables([evaluation("none", [0.2] * topics), evaluation("a", noisy(0, 0.2, topics))])["scores"]
        assert scores.rows[0]["ci_low"] > 0
        return " ".join(scores.notes)

    assert "go by p" in notes(4) and "go by p" not in notes(40)


def test_one_topic_and_a_zero_baseline_still_give_every_view():
    evaluations = [
        evaluation(name, [value], place) for place in ("hi", "ta") for name, value in (("none", 0), ("a", 1))
    ]
    found = tables(evaluations)
    assert found["scores"].rows[0]["change"] is found["leaderboard"].rows[0]["mean_change"] is None
    result = Result(list(found.values()))
    assert "n/a" in render(result, "table") and "n/a" in report_html(result, "Title")
