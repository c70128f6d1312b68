from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.weightstats import ttost_paired

from met.statistics.all_pairs import letters_of
from met.statistics.paired import compare, detectable_difference, equivalence_p, tail_bound, topics_needed
from tests.report.test_retrieval import evaluation, noisy, scaled, tables

SHIFTS = {"none": 0, "a": 0.09, "b": 0.065, "c": 0.04, "d": 0.001}
FIVE = [evaluation(name, noisy(seed, shift)) for seed, (name, shift) in enumerate(SHIFTS.items())]
VALUES = {each.system: np.array(each.values) for each in FIVE}


@pytest.mark.parametrize("test", ["randomisation", "t", "wilcoxon"])
def test_all_pairs_are_one_family_and_repeat_the_tests_against_the_reference(test):
    found = tables(FIVE, all_pairs=True, test=test)
    rows = found["all-pairs"].rows
    assert [(row["against"], row["system"]) for row in rows] == list(combinations(SHIFTS, 2))
    assert [row["p"] for row in rows] == pytest.approx(multipletests([row["p_raw"] for row in rows], method="holm")[1])
    for row, score in zip(rows, found["scores"].rows, strict=False):
        assert [row[key] for key in ("p_raw", "ci_low", "signature", "groups")] == [
            score[key] for key in ("p_raw", "ci_low", "signature", "groups")
        ]
    for row in rows:
        assert row["difference"] == pytest.approx((VALUES[row["system"]] - VALUES[row["against"]]).mean())
        assert set(row["groups"]).isdisjoint(row["against_groups"]) == (row["p"] < 0.05)
        assert row["equivalent"] is None
    assert {row["verdict"] for row in rows} == {"better", "worse", "undecided"}


@given(st.integers(1, 14), st.integers(0, 999), st.floats(0, 1))
def test_systems_share_a_letter_exactly_if_they_do_not_differ(count, seed, density):
    systems, random = [f"s{at}" for at in range(count)], np.random.default_rng(seed)
    differing = {frozenset(pair) for pair in combinations(systems, 2) if random.random() < density}
    letters = {
        system: set(own.split(",") if own[0].isdigit() else own)
        for system, own in letters_of(systems, differing).items()
    }
    assert {
        frozenset(pair) for pair in combinations(systems, 2) if letters[pair[0]].isdisjoint(letters[pair[1]])
    } == differing


def test_letters_overlap_along_a_chain_and_give_way_to_numbers():
    assert letters_of("xyz", {frozenset("xz")}) == {"x": "a", "y": "ab", "z": "b"}
    many = list(map(str, range(30)))
    assert letters_of(many, set(map(frozenset, combinations(many, 2))))["29"] == "30"


def test_clear_differences_stay_significant_among_more_pairs_than_the_trials_can_serve(monkeypatch):
    monkeypatch.setattr("met.statistics.resampling._TRIALS", 1000)
    systems = [
        evaluation(name, noisy(seed, 0.2 * (seed % 2))) for seed, name in enumerate(["none", *"abcdefghijklmno"])
    ]
    rows = tables(systems, all_pairs=True)["all-pairs"].rows
    assert len(rows) / 1001 > 0.05
    assert all((row["p"] < 0.05) == (abs(row["difference"]) > 0.1) for row in rows)
    assert all(row["p_is_bound"] for row in rows if row["p"] < 0.05)


@given(st.lists(st.integers(-5, 9), min_size=1, max_size=12))
def test_the_tail_bound_is_above_the_exact_p(steps):
    assert tail_bound(np.array(steps) / 10) >= compare(np.array(steps) / 10, [0] * len(steps), "randomisation", 0).p_raw


def test_equivalence_is_statsmodels_tost_with_holm():
    rows = tables(FIVE, all_pairs=True, equivalence="0.05", test="t")["all-pairs"].rows
    raw = [ttost_paired(VALUES[row["system"]], VALUES[row["against"]], -0.05, 0.05)[0] for row in rows]
    assert [row["p_equivalence_raw"] for row in rows] == pytest.approx(raw)
    rejected, corrected, *_ = multipletests(raw, method="holm")
    assert [row["p_equivalence"] for row in rows] == pytest.approx(corrected)
    assert [row["equivalent"] for row in rows] == list(rejected) and 0 < sum(rejected) < len(rows)


@pytest.mark.parametrize("test", ["randomisation", "wilcoxon"])
def test_equivalence_by_randomisation_counts_the_swaps(test):
    differences = np.random.default_rng(0).normal(0.01, 0.05, 10)
    signs = 1 - 2 * ((np.arange(1024)[:, None] >> np.arange(10)) & 1)
    sides = [np.mean(signs @ moved >= moved.sum() - 1e-12) for moved in (differences + 0.04, 0.04 - differences)]
    assert equivalence_p(differences, 0.04, test, 0) == pytest.approx(max(sides))


def test_ties_do_not_make_a_large_gain_equivalent_under_the_rank_test():
    evaluations = [evaluation("none", [0.3] * 200), evaluation("a", [0.3] * 160 + [0.8] * 40)]
    (row,) = tables(evaluations, equivalence="0.02", test="wilcoxon")["scores"].rows
    assert (row["equivalent"], row["verdict"]) == (False, "better")


def test_a_few_tied_topics_prove_no_equivalence_unless_the_systems_are_the_same():
    def row(topics, twin=False):
        none, other = (evaluation(name, [0.3] * topics) for name in ("none", "a"))
        other.settings.update(none.settings if twin else {})
        return tables([none, other], equivalence="0.01")["scores"].rows[0]

    assert [each["equivalent"] for each in (row(20), row(400), row(20, twin=True))] == [False, True, True]


def test_a_margin_in_per_cent_is_of_the_reference_and_a_totals_is_spread_over_topics():
    def rows(measure):
        evaluations = [evaluation(each.system, each.values, measure=measure) for each in FIVE]
        return tables(evaluations, equivalence="10%", detect="5%")["scores"].rows

    assert rows("AP")[0]["margin"] == pytest.approx(VALUES["none"].mean() / 10)
    for key in ("p_equivalence", "topics_needed"):
        assert [row[key] for row in rows("NumRet")] == pytest.approx([row[key] for row in rows("AP")])


@pytest.mark.parametrize("wanted", [0.005, 0.02, 0.05])
def test_the_topics_needed_are_statsmodels(wanted):
    differences = VALUES["a"] - VALUES["none"]
    exact = TTestPower().solve_power(wanted / differences.std(ddof=1), alpha=0.05, power=0.8)
    assert topics_needed(wanted, detectable_difference(differences), 40) == pytest.approx(exact, abs=1.1)


def test_mean_gains_are_compared_in_pairs_as_the_leaderboard_tests_them():
    evaluations = [*scaled("ta", 0.5, 300, 0), *scaled("hi", 0.2, 400, 1, 1000)]
    for gain, (place, topics, seed, first) in zip((0.3, 0.3), (("ta", 300, 0, 0), ("hi", 400, 1, 1000)), strict=True):
        values = np.random.default_rng(seed + 7).permutation(scaled(place, gain, topics, seed)[1].values)
        evaluations.append(evaluation("b", values, place, first_topic=first))
    found = tables([*evaluations, evaluation("only", evaluations[1].values, "ta")], all_pairs=True)
    between, *against_none = found["leaderboard-pairs"].rows
    first, second, partial = found["leaderboard"].rows
    for pair, row in zip(against_none, (first, second), strict=True):
        assert [pair[key] for key in ("difference", "ci_low", "p_raw")] == [
            row[key] for key in ("mean_change", "ci_low", "p_raw")
        ]
    assert partial["groups"] is None and first["groups"] == "a"

    random, gaps = np.random.default_rng(0), []
    for place in ("ta", "hi"):
        values = {each.system: np.array(each.values) for each in evaluations if each.collection == place}
        drawn = random.integers(len(values["none"]), size=(3000, len(values["none"])))
        gap = values[between["system"]] - values[between["against"]]
        gaps.append(100 * gap[drawn].sum(axis=1) / values["none"][drawn].sum(axis=1))
    assert (between["ci_low"], between["ci_high"]) == pytest.approx(
        np.quantile(np.mean(gaps, 0), [0.025, 0.975]), abs=0.8
    )
