import numpy as np
import pytest
from scipy import stats

from met.errors import MetError
from met.statistics.holm import holm
from met.statistics.paired import TESTS, Comparison, compare, detectable_difference, known_test, paired_p
from met.statistics.ranks import Agreement, agreement, ranks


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
    expected = stats.bootstrap((a - b,), np.mean, method="percentile", rng=1).confidence_interval
    assert (found.ci_low, found.ci_high) == pytest.approx(tuple(expected), abs=0.002)
    assert (found.wins, found.ties, found.losses) == (sum(a > b), sum(a == b), sum(a < b))


def test_wilcoxon_ranks_equal_differences_equally():
    a, b = np.random.default_rng(0).integers(0, 11, (2, 60))
    assert compare(a / 10, b / 10, "wilcoxon", 0).p_raw == pytest.approx(stats.wilcoxon(a, b).pvalue)


@pytest.mark.parametrize("test", TESTS)
def test_identical_systems_give_p_1(test):
    assert compare([0.1 + 0.2] * 9, [0.3] * 9, test, 0) == Comparison(1.0, 0.0, 0.0, 0, 9, 0, None, 0)


def test_t_is_undefined_without_spread():
    assert compare([0.3, 0.2, 0.4], [0.2, 0.1, 0.3], "t", 0).p_raw is None
    assert compare([1.0], [0.5], "t", 0) == Comparison(None, None, None, 1, 0, 0, None, 1)


@pytest.mark.parametrize("test", TESTS)
def test_five_per_cent_of_true_nulls_are_rejected(test):
    random, trials = np.random.default_rng(5), 1500
    rejected = sum(paired_p(np.subtract(*equal_systems(random, 2)), test, 0) < 0.05 for _ in range(trials))
    assert 0.035 < rejected / trials < 0.065


def test_holm_keeps_a_family_of_true_nulls_at_five_per_cent():
    random = np.random.default_rng(6)
    families = [equal_systems(random, 7, topics=14) for _ in range(500)]
    raw = [[paired_p(scores - family[0], "randomisation", 0) for scores in family[1:]] for family in families]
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
