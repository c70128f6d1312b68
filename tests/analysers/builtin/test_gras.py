# ruff: noqa: RUF071 (these are words, not paths)
import random
from collections import Counter
from itertools import combinations
from os.path import commonprefix

import pytest

from met import MetError
from met.analysers.builtin import gras as suffix_pairs
from met.io.morphology.word_lists import read_word_list
from met.io.source import Source

VERBS = [stem + ending for stem in ("walk", "talk", "jump", "kick") for ending in ("", "s", "ed", "ing")]


def naive(words, length, alpha, delta):
    pairs = {}
    for one, other in combinations(sorted(words), 2):
        if one[:length] == other[:length]:
            shared = len(commonprefix([one, other]))
            pairs[one, other] = one[shared:], other[shared:]
    counts, graph, stems = Counter(pairs.values()), {word: {} for word in sorted(words)}, {}
    for (one, other), suffixes in pairs.items():
        if counts[suffixes] >= alpha:
            graph[one][other] = graph[other][one] = counts[suffixes]
    while graph:
        pivot = max(graph, key=lambda word: len(graph[word]))
        members = [pivot]
        for word in sorted(graph[pivot], key=lambda word: (-graph[pivot][word], word)):
            if (1 + len(graph[pivot].keys() & graph[word].keys())) / len(graph[word]) >= delta:
                members.append(word)
            else:
                del graph[pivot][word], graph[word][pivot]
        for word in members:
            stems[word] = pivot
            for other in graph.pop(word):
                del graph[other][word]
    return stems


def test_worked_case(analyse):
    words = [*VERBS, "walker"]
    assert analyse("gras(length=4)", words) == {word: word[:4] for word in VERBS} | {"walker": "walker"}
    assert analyse("gras(length=4, alpha=5)", words) == {word: word for word in words}


def test_the_default_length_is_that_of_running_words(analyse):
    assert analyse("gras", VERBS)["walked"] == "walked"
    assert analyse("gras", VERBS, counts=[100, 1, 1, 1] * 4)["walked"] == "walk"


@pytest.mark.parametrize("seed", range(12))
def test_equals_the_plain_algorithm_on_random_words(analyse, monkeypatch, seed):
    monkeypatch.setattr(suffix_pairs, "_PAIRS_AT_ONCE", 300 if seed % 2 else 10**6)
    generator = random.Random(seed)
    words = list(dict.fromkeys("".join(generator.choices("abक", k=generator.randint(1, 6))) for _ in range(350)))
    length, alpha, delta = (generator.choice(values) for values in ((1, 2, 3), (1, 2, 4), (0.3, 0.6, 0.8, 1)))
    assert analyse(f"gras(length={length}, alpha={alpha}, delta={delta})", words) == naive(words, length, alpha, delta)


def test_equals_the_plain_algorithm_on_real_words(analyse, shared):
    words = read_word_list(Source(shared / "ir" / "wordlists" / "gu.tsv.gz"))["word"].sort().slice(9000, 1200).to_list()
    expected = naive(words, 3, 4, 0.8)
    assert analyse("gras(length=3)", words) == expected and len(set(expected.values())) < 1000


def test_hopeless_work_is_refused(analyse, monkeypatch):
    monkeypatch.setattr(suffix_pairs, "MOST_PAIRS", 10)
    with pytest.raises(MetError, match=r"gras\(length=3\)"):
        analyse("gras(length=2)", VERBS)
