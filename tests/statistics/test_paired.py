from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from met.errors import MetError
from met.statistics.holm import holm
from met.statistics.paired import TESTS, PairedTest, compare, detectable_difference, known_test, mean_test
from met.statistics.significance import Agreement, agreement, ranks


def equal_systems(random, systems, topics=50):
    """Scores like AP: skewed, shared by topic, and often tied."""
    difficulty = random.beta(0.8, 2, topics)
    noise = random.normal(0, 0.1, (systems, topics)) * (random.random(topics) < 0.7)
    return np.clip(difficulty + noise, 0, 1)


def test_t_wilcoxon_and_the_interval_agree_with_scipy():
    a, b = equal_systems(np.random.default_rng(0), 2)
    assert compare(a, b, "t", 0).p_raw == pytest.approx(stats.ttest_rel(a, b).pvalue)
    found = compare(a, b, "wilcoxon", 0)
    assert found.p_raw == pytest.approx(stats.wilcoxon(a, b).pvalue)
    by_t = compare(a, b, "t", 0)
    assert (by_t.ci_low, by_t.ci_high) == pytest.approx(tuple(stats.ttest_rel(a, b).confidence_interval()))
    assert (found.wins, found.ties, found.losses) == (sum(a > b), sum(a == b), sum(a < b))


def flipping_p(values):
    signs = np.array(list(product((1, -1), repeat=len(values))))
    return np.mean(np.abs(signs @ values) >= abs(values.sum()) - 1e-12)


def assert_ends_at_the_level(found, p_of_shift, step=1e-7):
    assert p_of_shift(found.ci_low - step) < 0.05 <= p_of_shift(found.ci_low + step)
    assert p_of_shift(found.ci_high + step) < 0.05 <= p_of_shift(found.ci_high - step)


@pytest.mark.parametrize("topics", [6, 9, 12])
def test_the_randomisation_interval_holds_the_shifts_that_are_not_rejected(topics):
    a, b = equal_systems(np.random.default_rng(topics), 2, topics)
    assert_ends_at_the_level(compare(a, b, "randomisation", 0), lambda shift: flipping_p(a - b - shift))


def test_with_many_ties_the_interval_is_that_of_flipping_every_topic():
    differences = np.array([0.5, 0.9, 0.2, 0.4, -0.1, 0.3, 0.7, 0.05] + [0] * 50)
    found, signs = compare(differences, 0, "randomisation", 0), np.random.default_rng(1).choice((1, -1), (40_000, 58))
    assert found.p_raw == flipping_p(differences[:8])
    for end in (found.ci_low, found.ci_high):
        rest = differences - end
        assert np.mean(np.abs(signs @ rest) >= abs(rest.sum())) == pytest.approx(0.05, abs=0.008)


@pytest.mark.parametrize(
    ("test", "p_of"), [("randomisation", flipping_p), ("t", lambda values: stats.ttest_1samp(values, 0).pvalue)]
)
def test_the_interval_of_a_ratio_holds_the_ratios_that_are_not_rejected(test, p_of):
    gains, sizes = np.random.default_rng(0).random((2, 11))
    assert_ends_at_the_level(mean_test(gains, sizes, test, 0), lambda ratio: p_of(gains - ratio * sizes))


@pytest.mark.parametrize("test", ["randomisation", "t"])
def test_a_ratio_to_next_to_nothing_has_no_upper_bound(test):
    found = mean_test(np.linspace(0.3, 0.6, 10), np.array([1.0] + [0] * 9), test, 0)
    assert found.p_raw < 0.05 and found.ci_low > 0 and found.ci_high is None


@pytest.mark.parametrize("topics", [6, 20, 80])
def test_wilcoxon_gives_the_hodges_lehmann_shift_and_its_interval(topics):
    differences = np.random.default_rng(topics).exponential(0.1, topics) - 0.05
    found = compare(differences, 0, "wilcoxon", 0)
    assert found.shift == pytest.approx(np.median(np.mean(list(combinations_with_replacement(differences, 2)), axis=1)))
    assert_ends_at_the_level(found, lambda shift: stats.wilcoxon(differences - shift).pvalue)


@pytest.mark.parametrize("topics", [3, 7, 14, 50, 51])
def test_wilcoxon_is_scipys_with_ties_and_without(topics):
    random = np.random.default_rng(topics)
    for differences in (random.integers(-2, 5, topics), random.normal(0.3, 1, topics)):
        assert compare(differences, 0, "wilcoxon", 0).p_raw == pytest.approx(stats.wilcoxon(differences).pvalue)


@pytest.mark.parametrize("test", TESTS)
@given(st.integers(1, 70), st.sampled_from([1, 3, 10, 10**6]), st.floats(0, 1), st.integers(0, 10**6))
@settings(max_examples=200, deadline=None, derandomize=True)
def test_the_interval_leaves_out_0_exactly_when_p_is_significant(test, topics, levels, moved, seed):
    random = np.random.default_rng(seed)
    noise = random.normal(random.choice((-2, 2)) / np.sqrt(topics), 1, topics) * (random.random(topics) < moved)
    before = random.integers(0, levels + 1, topics) / levels
    after = before + np.round(noise * levels) / levels
    found = compare(after, before, test, seed)
    low, high = (-np.inf, np.inf) if found.ci_low is None else (found.ci_low, found.ci_high)
    estimate = np.mean(after - before) if found.shift is None else found.shift
    assert (found.p_raw is not None and found.p_raw < 0.05) == (low > 0 or high < 0)
    assert low - 1e-9 <= estimate <= high + 1e-9


def test_wilcoxon_ranks_equal_differences_equally():
    a, b = np.random.default_rng(0).integers(0, 11, (2, 60))
    assert compare(a / 10, b / 10, "wilcoxon", 0).p_raw == pytest.approx(stats.wilcoxon(a, b).pvalue)


@pytest.mark.parametrize("test", TESTS)
def test_identical_systems_give_p_1(test):
    shift = 0.0 if test == "wilcoxon" else None
    assert compare([0.1 + 0.2] * 9, [0.3] * 9, test, 0) == PairedTest(1.0, 0.0, 0.0, 0, 9, 0, None, 0, shift)


def test_t_is_undefined_without_spread():
    assert compare([0.3, 0.2, 0.4], [0.2, 0.1, 0.3], "t", 0).p_raw is None
    assert compare([1.0], [0.5], "t", 0) == PairedTest(None, None, None, 1, 0, 0, None, 1)


@pytest.mark.parametrize("test", TESTS)
def test_five_per_cent_of_true_nulls_are_rejected(test):
    random, trials = np.random.default_rng(5), 600
    rejected = sum(compare(*equal_systems(random, 2, 20), test, 0).p_raw < 0.05 for _ in range(trials))
    assert 0.03 < rejected / trials < 0.07


def test_holm_keeps_a_family_of_true_nulls_at_five_per_cent():
    random = np.random.default_rng(6)
    families = [equal_systems(random, 7, topics=12) for _ in range(500)]
    raw = [[compare(scores, family[0], "randomisation", 0).p_raw for scores in family[1:]] for family in families]
    assert np.mean([min(holm(p)) < 0.05 for p in raw]) < 0.065 < 0.12 < np.mean([min(p) < 0.05 for p in raw])


def test_the_interval_covers_the_true_difference():
    random = np.random.default_rng(7)
    found = [compare(*equal_systems(random, 2), "t", 0) for _ in range(600)]
    assert 0.92 < np.mean([one.ci_low <= 0 <= one.ci_high for one in found]) < 0.97


@pytest.mark.parametrize("topics", [10, 50, 2000])
def test_the_detectable_difference_has_80_per_cent_power(topics):
    differences = np.random.default_rng(0).normal(0, 0.1, topics)
    shift = detectable_difference(differences) / differences.std(ddof=1) * np.sqrt(topics)
    assert stats.nct.sf(stats.t.ppf(0.975, topics - 1), topics - 1, shift) == pytest.approx(0.8, abs=0.01)


def test_names_of_tests():
    assert [known_test(name) for name in ("Randomization", "T-test", "WILCOXON")] == ["randomisation", "t", "wilcoxon"]
    with pytest.raises(MetError, match="Did you mean wilcoxon"):
        known_test("wilcox")


def test_ranks_and_their_agreement_equal_scipys():
    first, second = np.random.default_rng(0).integers(0, 6, (2, 12))
    assert ranks(first) == list(stats.rankdata(-first))
    found, kendall = agreement(first, second), stats.kendalltau(first, second)
    expected = (kendall.statistic, kendall.pvalue, stats.spearmanr(first, second).statistic)
    assert (found.tau, found.p_raw, found.rho) == pytest.approx(expected)
    assert agreement([1, 1, 1], [1, 2, 3]) == agreement([1], [2]) == Agreement()
