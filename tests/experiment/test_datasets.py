"""Nothing tells a test word from the other entries of a term list."""

import pytest

import met

HIDDEN = "Cats\tcat\nyaks\tyak\nyak\tyak\n"
TELLTALE = "".join(f"{word}\tyak\n" for word in ("well-fed", "yak's", "4th", "The", "коты", "has gone"))
CONFIG = """\
submissions = "{system}.{lang}.tsv"
out = "runs"
systems = ["trunc:3", "ngram:3", "yass"]
metrics = ["lemma", "sigmorphon"]

[languages.en]
gold_test = "gold.txt"
"""


@pytest.fixture
def run(write, make_collection, tmp_path, monkeypatch):
    monkeypatch.setattr("met.report.charts.figures", lambda tables: {})
    make_collection({"d": "the cats and well-fed dogs"}, {"1": "cats"}, {"1": {"d": 1}}, stop=["the"])

    def run_with(gold, collection='collection = "c"\nscripts = "Latin"\n'):
        write("gold.txt", gold)
        return met.run.result(write("campaign.toml", CONFIG + collection)).table("gold")

    return run_with


def test_a_test_word_that_would_stand_out_is_neither_listed_nor_scored(run, write, tmp_path):
    write("mine.en.tsv", "and\tand\ncats\tcat\ndogs\tdog\nfed\tfed\nwell\twell\nyak\tyak\nyaks\tyak\n")
    table = run(TELLTALE + HIDDEN)
    assert (tmp_path / "runs/terms/en.txt").read_text().split() == ["and", "cats", "dogs", "fed", "well", "yak", "yaks"]
    accuracy = {row["system"]: row["accuracy"] for row in table.rows if row["metric"] == "lemma"}
    assert (accuracy["mine"], accuracy["trunc:3"], accuracy["ngram:3"], accuracy["none"]) == (1, 2 / 3, None, 1 / 3)
    assert "6 of the 9 test words" in table.notes[0]
    assert [row | {"warnings": []} for row in table.rows] == [row | {"warnings": []} for row in run(HIDDEN).rows]


def test_learners_are_not_scored_where_there_are_no_documents(run):
    table = run(HIDDEN, collection="")
    assert "yass" not in {row["system"] for row in table.rows}
    assert "no documents or words to learn from: yass" in table.notes[0]
