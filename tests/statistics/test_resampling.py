import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from met.statistics.holm import corrected, holm
from met.statistics.resampling import randomisation
from met.statistics.significance import Verdict


def total(sums):
    return sums[..., 0]


def randomisation_p(*arguments):
    return randomisation(*arguments).p_raw


def interval(*arguments):
    found = randomisation(*arguments)
    return found.ci_low, found.ci_high


def f_measure(sums):
    """From right, proposed and expected."""
    return 2 * sums[..., 0] / (sums[..., 1] + sums[..., 2])


def word_counts(words, seed):
    random = np.random.default_rng(seed)
    expected = random.integers(1, 5, words)
    right = random.binomial(expected, 0.6, (2, words))
    return [np.column_stack([hits, hits + random.integers(0, 3, words), expected]) for hits in right]


def scipy_p(a, b, statistic, resamples):
    """scipy swaps row numbers, which stand for whole rows of parts."""
    both, rows = np.vstack([a, b]), np.arange(len(a))

    def difference(first, second, axis):
        return statistic(both[first.astype(int)].sum(axis=-2)) - statistic(both[second.astype(int)].sum(axis=-2))

    return stats.permutation_test(
        (rows, rows + len(a)), difference, permutation_type="samples", n_resamples=resamples, batch=1000, rng=1
    ).pvalue


@pytest.mark.parametrize("units", [2, 5, 9, 13])
def test_few_units_give_scipys_exact_p(units):
    a, b = np.random.default_rng(units).random((2, units, 1))
    assert randomisation_p(a, b, total, 0) == pytest.approx(scipy_p(a, b, total, np.inf), abs=1e-12)
    a, b = word_counts(units, units)
    assert randomisation_p(a, b, f_measure, 0) == pytest.approx(scipy_p(a, b, f_measure, np.inf), abs=1e-12)


@pytest.mark.parametrize(("wins", "losses"), [(8, 2), (14, 5), (32, 18), (330, 275)])
def test_equal_steps_give_the_sign_test_in_spite_of_rounding_error(wins, losses):
    b = np.random.default_rng(0).integers(1, 9, (wins + losses + 7, 1)) / 10
    a = b + np.array([0.1] * wins + [-0.1] * losses + [0] * 7)[:, None]
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert randomisation_p(a, b, total, 0) == pytest.approx(expected, abs=0.004)


def test_a_ratio_of_sums_agrees_with_scipy():
    a, b = word_counts(150, 4)
    assert randomisation_p(a, b, f_measure, 0) == pytest.approx(scipy_p(a, b, f_measure, 10_000), abs=0.025)
    expected = stats.bootstrap(
        (np.arange(150),),
        lambda rows, axis: f_measure(a[rows].sum(axis=-2)) - f_measure(b[rows].sum(axis=-2)),
        method="percentile",
        batch=1000,
        rng=1,
    ).confidence_interval
    assert interval(a, b, f_measure, 0) == pytest.approx(tuple(expected), abs=0.004)


def test_many_units_give_the_normal_interval():
    a, b = np.random.default_rng(2).random((2, 21_000, 1))
    half = 1.96 * (a - b).std() * np.sqrt(len(a))
    expected = ((a - b).sum() - half, (a - b).sum() + half)
    assert interval(a, b, total, 0) == pytest.approx(expected, abs=half * 0.1)


def test_many_units_give_the_normal_p_and_a_large_mean_does_not_widen_the_interval():
    noise = np.random.default_rng(3).normal(size=(30_001, 1))
    a, b = noise - noise.mean() + 2 / np.sqrt(len(noise)), np.zeros_like(noise)
    assert randomisation_p(a, b, total, 0) == pytest.approx(2 * stats.norm.sf(2), abs=0.012)
    low, high = interval(a + 3, b, total, 0)
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(len(noise)), rel=0.06)


def test_many_tied_units_do_not_widen_the_interval():
    a = np.repeat([1.0, -1, 0], [6000, 1000, 23_000])[:, None]
    half = 1.96 * a.std() * np.sqrt(len(a))
    assert interval(a, np.zeros_like(a), total, 0) == pytest.approx((5000 - half, 5000 + half), abs=half * 0.1)


@given(st.integers(1, 40), st.integers(0, 1000))
@settings(max_examples=40, deadline=None, derandomize=True)
def test_the_interval_of_f_leaves_out_0_exactly_when_p_is_significant(words, seed):
    a, b = word_counts(words, seed)
    a[:, 0] = np.minimum(a[:, 0] + np.random.default_rng(seed).integers(0, 2, words), a[:, 1:].min(axis=1))
    found = randomisation(a, b, f_measure, seed, a[:, 2])
    low, high = (end if end is not None else far for end, far in ((found.ci_low, -9), (found.ci_high, 9)))
    assert (found.p_raw < 0.05) == (low > 0 or high < 0)
    assert low - 1e-12 <= f_measure(a.sum(axis=0)) - f_measure(b.sum(axis=0)) <= high + 1e-12


def test_only_the_seed_changes_a_result():
    a, b = np.random.default_rng(0).random((2, 60, 1))
    first = randomisation(a, b, total, 0)
    assert randomisation(a[::-1], b[::-1], total, 0) == first != randomisation(a, b, total, 1)


def test_a_sampled_p_is_never_zero():
    assert randomisation_p(np.ones((60, 1)), np.zeros((60, 1)), total, 0) == 1 / 100_001


def test_what_is_undefined_is_none():
    nothing = np.zeros((5, 3))
    assert randomisation(nothing, nothing + 1, f_measure, 0) == Verdict()
    assert randomisation(nothing[:0], nothing[:0], total, 0) == Verdict()
    assert randomisation(np.ones((5, 1)), np.zeros((5, 1)), total, 0) == Verdict(2 / 32, None, None)


def test_holm_gives_the_worked_values_and_skips_undefined_tests():
    assert holm([0.01, 0.04, None, 0.03, 0.005, float("nan")]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02, None])


def test_a_corrected_p_is_a_bound_only_where_a_floor_sets_it():
    found = corrected([1 / 10_001, 2 / 10_001, 0.01, None, 4 / 10_001])
    assert [row["p_is_bound"] for row in found] == [True, False, False, False, False]
    assert [row["p_is_bound"] for row in corrected([1 / 10_001, 2 / 10_001, 1 / 10_001])] == [True] * 3


@given(st.lists(st.floats(0, 1), max_size=8))
def test_holm_rejects_what_the_stepwise_procedure_does(p_values):
    rejected = []
    for step, p in enumerate(sorted(p_values)):
        if p * (len(p_values) - step) >= 0.05:
            break
        rejected.append(p)
    adjusted_values = holm(p_values)
    assert sorted(p for p, adjusted in zip(p_values, adjusted_values, strict=True) if adjusted < 0.05) == rejected
    assert all(p <= adjusted <= 1 for p, adjusted in zip(p_values, adjusted_values, strict=True))
