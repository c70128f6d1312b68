"""Analysers that learn are scored against gold only with a word list to learn from."""

import pytest

import met

GOLD = "walks\twalk\nwalked\twalk\ntalks\ttalk\n"


@pytest.mark.parametrize("metric", ["pairs", "analyses"])
@pytest.mark.parametrize("system", ["yass", "GRAS(alpha=2)", "mine=auto", "trunc:9 >> yass >> trunc:8"])
def test_a_learner_without_words_is_refused(cli, write, system, metric):
    refused = cli("morph", write("gold.txt", GOLD), "trunc:4", system, "--metric", metric)
    assert (refused.status, refused.out) == (2, "")
    assert "--words FILE" in refused.err


def test_baselines_holds_the_learners_only_with_words(cli, write):
    command = "morph", write("gold.txt", GOLD), "baselines", "--metric", "emma", "--format", "json"
    without, given = cli(*command), cli(*command, "--words", write("words.txt", "walk\ntalk\n"))
    assert {row["system"] for row in given.rows} - {row["system"] for row in without.rows} == {"yass", "gras", "auto"}
    assert "leaves out yass, gras and auto" in without.err
    assert "leaves out" not in given.err


def test_sets_of_analyses_learn_from_the_words_too(write):
    gold, words = write("gold.txt", "walks\twalk\n"), write("words.txt", "walked\n")
    assert met.morph(gold, "yass", metric="analyses", words=words)["f"].tolist() == [1]
