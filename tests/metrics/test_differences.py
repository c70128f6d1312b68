"""The test between two systems must not take related words for independent evidence."""

import numpy as np
import polars as pl
import pytest

from met import morph
from met.analyses import Analyses
from met.io.source import Source
from met.metrics.differences import Differences, outside_links
from met.metrics.gold import GoldFile, labelled
from met.metrics.predictions import Answer, Prediction
from met.metrics.scoring import METRICS
from met.options import Settings


def predict(gold, results):
    return Prediction.of(gold, "", Answer(Analyses.one_each(gold.lexicon, results).frame))


def test_the_forms_of_one_lemma_count_as_one_piece_of_evidence(write):
    gold = write("gold.txt", "".join(f"{lemma}{form}\t{lemma}\n" for lemma in "abc" for form in range(40)))
    row = morph.result(gold, "none", "trunc:1", metric="lemma").main.rows[1]
    assert (row["difference"], row["p"]) == (1, 2 / 8)


def test_the_share_of_links_that_leave_a_lemma(write):
    gold = labelled(GoldFile.read(Source(write("gold.txt", "as\ta +S\nad\ta +D\nbs\tb +S\ncs\tc +S\nd\td\n"))))
    one_label = predict(gold, pl.Series(["x"] * 5))
    assert outside_links(gold, one_label, each_label_once=False).T.tolist() == [
        [0.75, 0.75, 1, 1, 1],
        [2 / 3, 0, 1, 1, 0],
    ]
    assert outside_links(gold, one_label, each_label_once=True)[:, 1].tolist() == [0.5, 0, 1, 1, 0]


@pytest.mark.parametrize("name", ["pairs", "comma-b0", "paice"])
def test_equally_good_systems_are_seldom_told_apart_and_unequal_ones_are(write, name):
    random, metric = np.random.default_rng(0), METRICS[name]
    lemmas = ["".join(random.choice(list("abcd"), random.integers(3, 8))) for _ in range(80)]
    words = {f"{lemma}{end}": f"{lemma} +{end}" for lemma in lemmas for end in random.choice(list("aabbcdefg"), 5)}
    gold = labelled(
        GoldFile.read(Source(write("gold.txt", "".join(f"{word}\t{labels}\n" for word, labels in words.items()))))
    )
    whole = gold.analyses.frame.select(pl.concat_list("word")).to_series()

    def failing_on(share):
        fails = pl.Series((random.random(len(lemmas)) < share)[gold.families])
        return predict(gold, whole.zip_with(fails, gold.analyses["morphemes"]))

    predictions = [failing_on(0.3) for _ in range(80)] + [failing_on(0.05), failing_on(0.6)]
    scores = metric.score(gold, predictions, Settings(repeats=3))
    *equal, unequal = (
        Differences(gold, predictions[at : at + 2], scores[at : at + 2], metric, 0).against(0)[1]
        for at in range(0, len(scores), 2)
    )
    assert sum(row["p"] < 0.05 for row in equal) <= 5  # 2 of the 40 are expected
    assert sum(not row["ci_low"] <= 0 <= row["ci_high"] for row in equal) <= 5
    assert unequal["p"] < 0.01
