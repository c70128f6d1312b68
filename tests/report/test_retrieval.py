import numpy as np
import pytest
from scipy import stats

from met.report.html import report_html
from met.report.render import render
from met.report.retrieval import retrieval_tables
from met.report.tables import Output, cells
from met.results import DatasetFacts, Evaluation, Results, SystemFacts


def evaluation(system, values, collection="hi", model="InL2", measure="AP", first_topic=0):
    return Evaluation(collection, system, model, measure, list(values), {"system": system, "first": first_topic})


def tables(evaluations, morph_rows=(), **options):
    """The evaluations named `none` are the baselines."""
    datasets = {
        each.collection: DatasetFacts(
            each.collection, topics={str(each.settings["first"] + at): None for at in range(len(each.values))}
        )
        for each in evaluations
    }
    systems = dict.fromkeys((each.collection, each.system) for each in evaluations)
    facts = [SystemFacts(collection, system, is_listed=system != "none") for collection, system in systems]
    results = Results(list(datasets.values()), facts, evaluations, {"scores": morph_rows}, **options)
    return {table.name: table for table in retrieval_tables(results)}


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


def starred(table):
    """The system and key of each cell with a star."""
    return [
        (row["system"], column.key)
        for row, line in zip(table.rows, cells(table), strict=True)
        for column, cell in zip(table.columns, line, strict=True)
        if cell.significant
    ]


def test_wilcoxon_stars_the_shift_and_never_a_mean():
    scores = {"none": [0.3] * 40, "a": [0.29] * 37 + [1.0] * 3}
    evaluations = [evaluation(name, values, place) for place in ("hi", "ta") for name, values in scores.items()]
    found = tables([*evaluations, evaluation("hindi", scores["a"])], test="wilcoxon")
    row = found["scores"].rows[0]
    assert row["change"] > 0 and row["direction"] == -1 and row["shift"] == pytest.approx(-0.01) and row["ci_high"] < 0
    assert {key for _, key in starred(found["scores"])} == {"shift"}
    assert "is significantly worse by the ranks" in found["scores"].findings[1]
    assert starred(found["leaderboard"]) == [("a", "shift:hi"), ("a", "shift:ta"), ("hindi", "shift:hi")]
    both, one = found["leaderboard"].rows
    assert both["test"] == "randomisation" and both["ci_low"] < 0 < both["ci_high"] and one["p"] is None


def scaled(collection, gain, topics, seed, first_topic=0):
    random = np.random.default_rng(seed)
    before = random.beta(2, 5, topics)
    after = before * (1 + gain) * random.lognormal(-0.08, 0.4, topics)
    return [evaluation(*pair, collection, first_topic=first_topic) for pair in (("none", before), ("a", after))]


@pytest.mark.parametrize("test", ["randomisation", "t", "wilcoxon"])
@pytest.mark.parametrize("first_topic", [0, 1000])
def test_the_leaderboard_tests_the_mean_gain_that_it_prints(test, first_topic):
    verdicts = []
    for seed, loss in enumerate(np.linspace(-0.8, 0, 7)):
        evaluations = [*scaled("ta", 0.5, 60, seed), *scaled("hi", loss, 90, 100 + seed, first_topic)]
        (row,) = tables(evaluations, test=test)["leaderboard"].rows
        assert row["ci_low"] < row["mean_change"] < row["ci_high"]
        assert (row["p"] < 0.05) != (row["ci_low"] <= 0 <= row["ci_high"])
        verdicts.append(row["p"] < 0.05)
    assert verdicts[-1] and not all(verdicts)


def test_the_leaderboards_interval_is_the_bootstraps_on_many_topics():
    evaluations = [*scaled("ta", 0.53, 600, 0), *scaled("hi", -0.44, 900, 1, 1000)]
    (row,) = tables(evaluations)["leaderboard"].rows
    random, gains = np.random.default_rng(0), []
    for before, after in (evaluations[:2], evaluations[2:]):
        drawn = random.integers(len(before.values), size=(2000, len(before.values)))
        gains.append(100 * np.take(after.values, drawn).sum(axis=1) / np.take(before.values, drawn).sum(axis=1) - 100)
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(np.quantile(np.mean(gains, 0), [0.025, 0.975]), abs=0.3)


def test_gains_that_cancel_exactly_are_no_gain():
    scores = {"hi": (0.3, 0.33), "ta": (0.7, 0.63)}
    evaluations = [
        evaluation(name, [score] * 30, place)
        for place, own in scores.items()
        for name, score in zip(("none", "a"), own, strict=True)
    ]
    assert tables(evaluations)["leaderboard"].rows[0]["p"] == 1


@pytest.mark.parametrize("test", ["randomisation", "t"])
def test_a_system_on_one_collection_has_one_verdict(test):
    evaluations = [evaluation(name, noisy(seed, 0.01 * seed)) for seed, name in enumerate(("none", "a", "b", "hindi"))]
    evaluations += [evaluation(name, noisy(seed), "ta") for seed, name in enumerate(("none", "a", "b", "c", "d"))]
    found = tables(evaluations, test=test)
    scores = {(row["system"], row["collection"]): row for row in found["scores"].rows}
    for row in found["leaderboard"].rows[2:]:
        own = scores[row["system"], row["covers"]]
        assert (row["p_raw"], row["p"], row[f"p:{row['covers']}"]) == (own["p_raw"], own["p"], own["p"])
        assert (row["ci_low"] > 0, row["ci_high"] < 0) == (own["ci_low"] > 0, own["ci_high"] < 0)


def test_a_tie_has_no_winner():
    scores = {"none": 0.1, "a": 0.1 + 0.2, "b": 0.3, "c": 0.2}
    evaluations = [
        evaluation(name, [score] * 9, place, model)
        for place in ("hi", "ta")
        for model in ("InL2", "BM25")
        for name, score in scores.items()
    ]
    found = tables(evaluations)
    assert "a and b tie for first place" in found["scores"].findings[0]
    assert "a and b tie for the lead" in found["leaderboard"].findings[0]
    assert {(row["best"], row["other_best"]) for row in found["models"].rows} == {(None, None)}
    assert not any(cell.best for table in found.values() for line in cells(table) for cell in line)
    level = tables([evaluation(name, [score] * 9) for name, score in (("none", 0.2), ("a", 0.2), ("b", 0.1))])
    assert "a ties with no stemming" in level["scores"].findings[0]


def test_a_bound_stays_a_bound_in_every_view():
    evaluations = [
        evaluation(name, noisy(seed, 0.1 * seed, 600), place)
        for place in ("hi", "ta")
        for seed, name in enumerate(("none", "a", "b", "c"))
    ]
    found = tables(evaluations)
    for table in (found["scores"], found["leaderboard"]):
        assert (table.rows[0]["p"], table.rows[0]["p_is_bound"]) == (pytest.approx(3 / 10_001), True)
        result = Output([table])
        for format, sign in (("table", "<"), ("markdown", "<"), ("latex", r"\textless{}")):
            text = render(result, format)
            assert text.count(f"{sign}0.0003") == text.count("0.0003") == len(table.rows)
    page = report_html(result)
    assert ">&lt;0.0003<" in page and ">0.0003<" not in page and ": 0.0003" not in page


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
    leaderboard = tables(evaluations, against="b")["leaderboard"]
    mixed = next(row for row in leaderboard.rows if row["system"] == "a")
    assert {mixed[key] for key in ("mean_change", "mean_difference", "ci_low", "ci_high", "p_raw", "p")} == {None}
    assert mixed["change:ta"] == table.rows[2]["change"] and not leaderboard.findings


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


def test_too_few_topics_give_no_interval():
    def row(topics):
        return tables([evaluation("none", [0.2] * topics), evaluation("a", noisy(0, 0.2, topics))])["scores"].rows[0]

    assert row(5)["ci_low"] is row(5)["ci_high"] is None and row(6)["ci_low"] > 0


def test_one_topic_and_a_zero_baseline_still_give_every_view():
    evaluations = [
        evaluation(name, [value], place) for place in ("hi", "ta") for name, value in (("none", 0), ("a", 1))
    ]
    found = tables(evaluations)
    assert found["scores"].rows[0]["change"] is found["leaderboard"].rows[0]["mean_change"] is None
    result = Output(list(found.values()))
    assert "n/a" in render(result, "table") and "n/a" in report_html(result)
