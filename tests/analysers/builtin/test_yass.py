# ruff: noqa: RUF071 (these are words, not paths)
import math
import random
from itertools import combinations
from os.path import commonprefix

import pytest

from met.analysers.builtin.yass import DISTANCES
from met.io.morphology.word_lists import read_word_list
from met.io.source import Source

SETTINGS = [
    ("d1", 0.046), ("d1", 0.125), ("d1", 0.23), ("d1", 0.47), ("d1", 1.9), ("d2", 0.31), ("d2", 0.5), ("d2", 1.8),
    ("d3", 0.6), ("d3", 1.5), ("d3", 4), ("d4", 0.5), ("d4", 0.86), ("d4", 1.8),
]  # fmt: skip


def distance(name, one, other):
    shared, longer = len(commonprefix([one, other])), max(len(one), len(other))
    if name == "d1":
        return sum(2.0**-at for at in range(longer) if one[at : at + 1] != other[at : at + 1])
    tail = sum(2.0**-at for at in range(longer - shared))
    if name == "d4":
        return tail * (longer - shared) / longer
    return tail * (1 if name == "d2" else longer - shared) / shared if shared else math.inf


def naive(words, name, threshold):
    """Textbook complete linkage over a matrix, with the documented order among equal distances."""

    def key(one, other):
        shared = len(commonprefix([one, other]))
        tie = (one[: shared + 1], other[: shared + 1]) if name == "d1" else (-shared, max(len(one), len(other)))
        return distance(name, one, other), tie

    clusters = {word: [word] for word in words}
    apart = {pair: key(*pair) for pair in combinations(sorted(words), 2)}
    apart = {pair: value for pair, value in apart.items() if value[0] <= threshold}
    while apart:
        kept, gone = min(apart, key=apart.get)
        del apart[kept, gone]
        clusters[kept] += clusters.pop(gone)
        for other in clusters.keys() - {kept}:
            both = [apart.pop(tuple(sorted((each, other))), None) for each in (kept, gone)]
            if all(both):
                apart[tuple(sorted((kept, other)))] = max(both)
    return {word: commonprefix(members) or min(members) for members in clusters.values() for word in members}


@pytest.mark.parametrize(
    ("name", "near", "far"),
    [("d1", 0.0077, 0.2480), ("d2", 0.2461, 0.6615), ("d3", 1.4766, 4.6302), ("d4", 0.8438, 1.3891)],
)
def test_worked_distances_decide_merging(analyse, name, near, far):
    for other, value, m, k in (("astronomically", near, 8, 6), ("astonish", far, 3, 7)):
        assert distance(name, "astronomer", other) == pytest.approx(value, abs=1e-4)
        assert name == "d1" or DISTANCES[name](m, k) == pytest.approx(value, abs=1e-4)
        for threshold, stem in ((value + 1e-4, other[:m]), (value - 1e-4, other)):
            assert analyse(f"yass(distance={name}, threshold={threshold})", ["astronomer", other])[other] == stem


def test_worked_clusters(analyse):
    assert [*analyse("yass", "astronomer astronomically astonish").values()] == ["astronom", "astronom", "astonish"]
    assert set(analyse("yass", "का की के को कर").values()) == {"क"}


@pytest.mark.parametrize(("name", "threshold"), SETTINGS)
def test_equals_naive_linkage_on_random_words(analyse, name, threshold):
    generator = random.Random(f"{name}{threshold}")
    for letters in ("ab", "abक", "abcde") * 2:
        words = list(dict.fromkeys("".join(generator.choices(letters, k=generator.randint(1, 9))) for _ in range(70)))
        assert analyse(f"yass(distance={name}, threshold={threshold})", words) == naive(words, name, threshold)


@pytest.mark.parametrize("code", ["bn", "gu", "hi"])
def test_equals_naive_linkage_on_real_words(analyse, shared, code):
    listed = read_word_list(Source(shared / "ir" / "wordlists" / f"{code}.tsv.gz"))["word"].sort()
    generator = random.Random(code)
    for name, threshold in SETTINGS[::2] + SETTINGS[9:10]:
        words = generator.sample(listed.slice(generator.randrange(len(listed) - 200), 200).to_list(), 120)
        assert analyse(f"yass(distance={name}, threshold={threshold})", words) == naive(words, name, threshold)
