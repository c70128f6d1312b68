"""The fast metrics against their definitions, on random analyses with alternatives and repeated labels."""

import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from met import morph
from met._util import arrays as ragged
from met.metrics import comma as overlap_sums
from met.metrics.comma import comma
from met.metrics.emma import emma, emma_2, heaviest_matching
from met.metrics.labelling import Labelling
from met.metrics.pairs import shuffled
from tests.metrics import by_definition


def invent(seed, words, labels, alternatives=3):
    dice = random.Random(seed)

    def side(prefix):
        names = [f"{'+' if at % 3 == 1 else ''}{prefix}{at}" for at in range(labels)]
        weights = [1 / (at + 1) for at in range(labels)]
        return {
            f"w{word}": [
                dice.choices(names, weights, k=dice.randint(1, 3)) for _ in range(dice.randint(1, alternatives))
            ]
            for word in range(words)
        }

    return side("g"), side("p")


def labelling(analyses):
    rows = [(at, morphemes) for at, word in enumerate(analyses) for morphemes in analyses[word]]
    return Labelling.of(pl.DataFrame(rows, schema=["id", "morphemes"], orient="row"))


def as_file(analyses):
    return "".join(f"{word}\t{', '.join(map(' '.join, analyses[word]))}\n" for word in analyses)


def figures(score):
    return score.figures["precision"], score.figures["recall"]


@given(st.integers(1, 300), st.integers(0, 2**32 - 1))
def test_the_shuffle_is_perls(size, seed):
    assert shuffled(size, seed).tolist() == by_definition.perl_shuffle(range(size), seed)


@pytest.mark.parametrize("seed", range(20))
def test_one_run_of_word_pairs_follows_each_file_s_order(write, seed):
    gold, predicted = invent(seed, words=2 + 3 * seed, labels=4 + seed)
    predicted = dict(random.Random(seed).sample(list(predicted.items()), len(predicted)))
    files = write("gold.txt", as_file(gold)), write("system.txt", as_file(predicted))
    row = morph.result(*files, samples=25, repeats=1, seed=seed).main.rows[0]
    for key, sides in (("precision", (predicted, gold)), ("recall", (gold, predicted))):
        ours = [row[prefix + key] for prefix in ("", "affix_", "non_affix_")]
        assert ours == pytest.approx(by_definition.pair_figures(*sides, 25, seed))


def test_repeats_average_their_runs_however_they_are_batched(write, monkeypatch):
    monkeypatch.setattr(ragged, "_BATCH_CELLS", 2000)
    gold, predicted = invent(0, words=40, labels=12)
    files = write("gold.txt", as_file(gold)), write("system.txt", as_file(predicted))
    row = morph.result(*files, samples=10, repeats=9, seed=2).main.rows[0]
    for key, sides, first in (("precision", (predicted, gold), 50_001), ("recall", (gold, predicted), 40_001)):
        runs = [by_definition.pair_figures(*sides, 10, first + run)[0] for run in range(9)]
        assert row[key] == pytest.approx(sum(runs) / 9)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("strict", [False, True])
def test_comma_however_labels_fall_into_common_and_rare(monkeypatch, seed, strict):
    monkeypatch.setattr(overlap_sums, "_COMMON_FROM", [1, 4, 10, 1000][seed % 4])
    monkeypatch.setattr(ragged, "_BATCH_CELLS", 1500)
    gold, predicted = invent(seed, words=1 + 3 * seed, labels=5 + 20 * seed, alternatives=1 + seed % 3)
    sides = labelling(gold), labelling(predicted)
    for with_self in (False, True):
        ours = comma(*sides, strict=strict, with_self=with_self)
        assert figures(ours) == pytest.approx(by_definition.comma(gold, predicted, strict, with_self))


@pytest.mark.parametrize("seed", range(20))
def test_emma_and_emma_2(seed):
    gold, predicted = invent(seed, words=1 + seed, labels=5)
    sides = labelling(gold), labelling(predicted)
    expected = by_definition.emma_2(predicted, gold), by_definition.emma_2(gold, predicted)
    assert figures(emma_2(*sides)) == pytest.approx(expected)
    assert pytest.approx(figures(emma(*sides))) in by_definition.emma_outcomes(gold, predicted)


@pytest.mark.parametrize("seed", range(15))
def test_paice_and_truncation_s_errt_of_one(write, seed):
    dice = random.Random(seed)
    words = dict.fromkeys("".join(dice.choices("abc", k=dice.randint(1, 6))) for _ in range(40))
    lemmas = {word: word[: dice.randint(1, 3)] for word in words}
    gold = write("gold.txt", as_file({word: [[lemma]] for word, lemma in lemmas.items()}))
    stems = {word: word[: dice.randint(1, 4)] for word in words}
    mine, *others = morph.result(gold, stems, metric="paice").main.rows
    assert (mine["ui"], mine["oi"]) == pytest.approx(by_definition.paice_indices(lemmas, stems))
    assert others[-1]["system"] == "trunc:4"
    assert others[-1]["errt"] == pytest.approx(1)


@given(st.integers(0, 10**6), st.sampled_from([0.03, 0.06, 0.3]))
def test_settling_safe_cells_first_keeps_the_matching_optimal(seed, density):
    dice = np.random.default_rng(seed)
    weights = dice.integers(1, 5, (40, 30)) * (dice.random((40, 30)) < density) * 1.0
    rows, columns = heaviest_matching(csr_array(weights))
    assert len(set(rows)) == len(set(columns)) == len(rows)
    assert weights[rows, columns].sum() == weights[linear_sum_assignment(weights, maximize=True)].sum()
