import math
import random
from collections import Counter

import numpy as np
import pytest

from met.collection.load import load_collection
from met.learning.classes import Classes, Weigher
from met.learning.evidence import Sample


def by_definition(evidence, terms):
    counts, asked, lengths = evidence.postings.toarray(), evidence.asked.toarray(), evidence.lengths
    total = 0
    for term in set(terms):
        words = [word for word, each in enumerate(terms) if each == term]
        tf = counts.real[words].sum(axis=0)
        for document in np.flatnonzero(tf):
            share, own, everywhere = tf[document] / lengths[document], 1 / lengths[document], (tf / lengths).sum()
            of_topics = math.log(1 + 3 * len(lengths) * share / (everywhere + share / 2))
            left_out = math.log(1 + 0.4 * len(lengths) * (share - own) / (everywhere - own + share / 2))
            total += asked[words, document].sum() * of_topics + counts.imag[words, document].sum() * left_out
    return total


@pytest.mark.parametrize("seed", range(3))
def test_the_gain_of_moves_is_the_difference_of_the_whole_sums(data, seed):
    collection, generator = load_collection(data / "ta"), random.Random(seed)
    _, evidence = Sample(collection, ["title"]).evidence(collection.judged.topics)
    size = len(evidence.words)
    terms = [generator.randrange(40) for _ in range(size)]
    classes = Classes(Weigher(evidence), evidence.words)
    classes.assign(np.array(terms), 45)
    trials = [{word: generator.randrange(45) for word in generator.sample(range(size), 15)} for _ in range(4)]
    moves = np.array([(at, *move) for at, trial in enumerate(trials) for move in trial.items()])
    after = [by_definition(evidence, [trial.get(word, term) for word, term in enumerate(terms)]) for trial in trials]
    assert classes.gains(*moves.T, 4) == pytest.approx(np.subtract(after, by_definition(evidence, terms)), abs=1e-11)


def test_a_sample_of_a_large_collection_holds_no_document_for_a_held_out_topic(invented, monkeypatch):
    monkeypatch.setattr("met.learning.evidence._SAMPLE_TOKENS", 2000)
    collection = load_collection(invented)
    _, evidence = Sample(collection, ["title"]).evidence(collection.judged.topics.head(4))
    assert len(evidence.lengths) == 51  # every third document, and d1; d0 is among those
    texts = (invented / "docs.jsonl").read_text().splitlines()
    expected = Counter(word for at in {*range(0, 150, 3), 1} for word in texts[at].split('"')[-2].split())
    assert Counter(dict(zip(evidence.words, evidence.postings.real.sum(axis=1), strict=True))) == expected
