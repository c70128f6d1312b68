"""Topics that are weighted by how often they are asked."""

import json

import numpy as np
import pytest
from scipy.stats import permutation_test, ttest_1samp

import met
from met.errors import MetError
from met.results import DatasetFacts, Evaluation, Results, SystemFacts
from met.statistics.comparisons import Comparisons
from met.statistics.leaderboard import Leaderboard
from met.statistics.tuning import tune

BEFORE = np.array([0.1, 0.5, 0.3, 0.9, 0.2, 0.4, 0.6, 0.5, 0.3, 0.7])
AFTER = np.array([0.6, 0.4, 0.2, 0.8, 0.5, 0.3, 0.5, 0.5, 0.4, 0.6])
WEIGHTS = np.array([50, 1, 2, 1, 20, 3, 1, 9, 5, 1.0])


def results(weights, measure="AP", systems=None, collections=("c",), **options):
    systems = {"none": BEFORE, **(systems or {"s": AFTER})}
    topics = dict.fromkeys(map(str, range(len(systems["none"]))))
    return Results(
        [DatasetFacts(each, topics=topics) for each in collections],
        [SystemFacts(each, name, name != "none") for each in collections for name in systems],
        [
            Evaluation(each, name, "InL2", measure, list(values), {"system": name}, weights=list(weights))
            for each in collections
            for name, values in systems.items()
        ],
        **options,
    )


def row_of(*arguments, **options):
    return Comparisons(results(*arguments, **options)).scores[0]


def test_a_score_is_the_mean_over_all_askings_and_wins_are_still_topics():
    row = row_of(WEIGHTS)
    assert row["score"] == pytest.approx(AFTER.repeat(WEIGHTS.astype(int)).mean())
    assert row["baseline"] == pytest.approx(BEFORE.repeat(WEIGHTS.astype(int)).mean())
    assert (row["wins"], row["losses"], row["direction"]) == (3, 6, 1)


def test_the_tests_take_a_topic_as_one_unit_however_often_it_is_asked():
    terms = WEIGHTS * (AFTER - BEFORE)
    exact = permutation_test([terms], np.sum, permutation_type="samples").pvalue
    assert row_of(WEIGHTS)["p_raw"] == pytest.approx(exact)
    assert row_of(WEIGHTS, test="t")["p_raw"] == pytest.approx(ttest_1samp(terms, 0).pvalue)


@pytest.mark.parametrize("test", ["randomisation", "t", "wilcoxon"])
def test_equal_weights_change_nothing(test):
    options = {"test": test, "equivalence": "0.2", "detect": "0.05"}
    assert row_of([7] * 10, **options) == row_of([], **options)


def test_counts_of_documents_are_not_weighted():
    assert row_of(WEIGHTS, "NumRet")["score"] == pytest.approx(AFTER.sum())


def test_ranks_cannot_be_weighted():
    with pytest.raises(MetError, match="cannot weigh topics"):
        row_of(WEIGHTS, test="wilcoxon")


def test_a_loss_on_the_commonest_topic_is_no_equivalence():
    before = np.linspace(0.4, 0.6, 200)
    after = before + np.resize([0.01, -0.01], 200) - 0.3 * (np.arange(200) == 0)
    options = {"systems": {"none": before, "s": after}, "equivalence": "0.02"}
    assert row_of([], **options)["equivalent"] and not row_of([100] + [1] * 199, **options)["equivalent"]


def test_the_mean_gain_over_copies_of_a_collection_is_tested_as_on_one():
    [row] = Leaderboard(Comparisons(results(WEIGHTS, collections=("a", "b")))).rows
    alone = row_of(WEIGHTS)
    assert (row["mean_change"], row["p_raw"]) == pytest.approx((alone["change"], alone["p_raw"]))


def test_tuning_chooses_by_the_weighted_score():
    systems = {"common": AFTER, "even": BEFORE + 0.05}
    assert [tune(results(weights, systems=systems), "s", 2).best for weights in ([], WEIGHTS)] == [["even"], ["common"]]


def test_the_interval_holds_the_true_gain_about_as_often_as_it_says():
    random, held = np.random.default_rng(0), 0
    weights = 1 / np.arange(1, 17)
    for _ in range(200):
        systems = {"none": np.full(16, 0.5), "s": 0.55 + random.normal(0, 0.1, 16)}
        row = row_of(weights, systems=systems)
        held += row["ci_low"] <= 0.05 <= row["ci_high"]
    assert 182 <= held <= 198


@pytest.fixture
def asked(write):
    return write("asked.csv", "qid,count\n" + "".join(f"{topic},{topic**2}\n" for topic in range(1, 9)))


def test_every_command_gives_the_weighted_score(data, asked, write, tmp_path):
    values = met.score(data / "hi", "trunc:4", table="topics")["score"]
    expected = pytest.approx(np.average(values, weights=np.arange(1, 9) ** 2))
    assert values.mean() != expected
    assert met.score(data / "hi", "trunc:4", weights=asked)["score"][0] == expected
    assert met.tune(data / "hi", "trunc:[4, 40]", weights=asked)["best_score"][0] == expected
    config = f'out = "o"\nsystems = ["trunc:4"]\n[languages.hi]\ncollection = "{data / "hi"}"\nweights = "asked.csv"'
    assert met.run(write("task.toml", config))["score"][0] == expected
    assert met.redraw(tmp_path / "o")["score"][0] == expected
    assert json.loads((tmp_path / "o/results.json").read_bytes())["version"] == 2


def test_an_edits_change_of_map_is_weighted(data, asked):
    def score(**changed):
        return met.score(data / "hi", lambda word: changed.get(word, word[:2]), weights=asked)["score"][0]

    edit = met.explain(data / "hi", "trunc:2", weights=asked, table="merges").iloc[0]
    assert score(**{edit["word"]: edit["edit"]}) - score() == pytest.approx(edit["map_change"])
