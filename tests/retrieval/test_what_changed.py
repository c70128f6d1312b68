"""The figures and warnings that say how far a system reached."""

import csv
import io

import pytest

import met
from met.retrieval.indexing import Indexing

DOCUMENTS = {"a": "walks walked the road", "b": "road roads 2020", "c": "дороги"}


@pytest.fixture
def folder(make_collection):
    topics = {"1": "the road road дороги", "2": "walking 2020", "unjudged": "walks walks walks"}
    return make_collection(DOCUMENTS, topics, {"1": {"b": 1}, "2": {"a": 1}}, stop=["the"])


def test_postings_and_vocabulary_are_those_of_the_rewritten_documents(folder):
    halves = {"walks": ["wa", "wa", "lks"], "roads": ["road", "wa"], "walking": ["unseen"]}
    sizes = met.score(folder, "none", "trunc:4", ("halves", halves))[["postings", "vocabulary", "postings_ratio"]]
    assert sizes.to_numpy().tolist() == [[7, 6, 1], [5, 4, 5 / 7], [8, 6, 8 / 7]]
    assert met.score(folder, "none", against="trunc:4")["postings_ratio"][0] == 7 / 5


def test_ngrams_enlarge_the_index_in_the_table_of_strength(cli, folder):
    (row,) = cli("score", folder, "ngram:3", "--table", "strength-and-gain", "--format", "json").rows
    assert (row["postings"], row["vocabulary"], row["words_per_class"]) == (15, 13, None)
    shown = cli("score", folder, "ngram:3", "--table", "strength-and-gain").out
    assert "2.14" in shown and "compression" not in shown


def test_an_enlarged_index_has_its_cost_beside_its_gain(cli, folder):
    lines = cli("score", folder, "trunc:4", "ngram:3").out.splitlines()
    shown = {line.split()[0]: line.split()[4] for line in lines if line.startswith(("trunc:4", "ngram:3"))}
    assert shown == {"trunc:4": "n/a", "ngram:3": "2.14"}
    assert " 3.00 " in cli("score", folder, "ngram:3", "--against", "trunc:4").out
    assert "Postings" not in cli("score", folder, "trunc:4").out


def test_a_table_for_people_counts_no_plain_stemmers_postings(cli, folder, monkeypatch):
    counted, size = [], Indexing.size
    monkeypatch.setattr(Indexing, "size", lambda self: counted.append(size(self).postings) or size(self))
    cli("score", folder, "trunc:4", "trunc:3", "ngram:3")
    assert sorted(counted) == [7, 15]


def test_the_leaderboard_and_the_findings_give_the_cost(folder, pets):
    output = met.score.result(folder, "ngram:3", "trunc:9", also=pets)
    scores, leaderboard = output.table("scores"), output.table("leaderboard")
    assert leaderboard.rows[0]["mean_postings_ratio"] == pytest.approx((15 / 7 + 17 / 8) / 2)
    assert "mean_postings_ratio" in [column.key for column in leaderboard.columns]
    assert "at 2.1 times the postings" in leaderboard.findings[0]
    assert "at 2.1 times the postings" in scores.findings[0]


def test_query_coverage_counts_the_running_words_of_the_scored_topics(folder):
    assert met.score(folder, {"road": "r", "walks": "w"})["query_coverage"][0] == 2 / 5
    assert met.score(folder, "trunc:4")["query_coverage"][0] == 4 / 5
    narrowed = met.score(folder, "trunc:4", scripts="Latin").iloc[0]
    assert (narrowed["coverage"], narrowed["query_coverage"]) == (1, 3 / 5)


@pytest.mark.parametrize(
    ("system", "says"),
    [
        (lambda word: word, "no word is changed"),
        (str.upper, "no query term's postings"),
        ({"walks": "walk", "walked": "walk"}, "no query term's postings"),
        ({"roads": "road"}, None),
        ({"walking": "walks"}, None),
        ({"road": ["ro", "ad"]}, None),
    ],
)
def test_a_system_that_changes_nothing_is_called_out(folder, system, says):
    table = met.score.result(folder, "none", ("mine", system)).main
    assert [sum("changed" in each for each in row["warnings"]) for row in table.rows] == [0, 1 if says else 0]
    assert [says in note for note in table.notes if note.startswith("mine")] == ([True] if says else [])


def test_a_reference_that_changes_nothing_is_called_out_in_the_rows_that_rest_on_it(folder):
    own, other = met.score(folder, "trunc:20", "trunc:4", against="trunc:20")["warnings"]
    assert own[-1].startswith("no word is changed") and other[-1] == f"the reference: {own[-1]}"


def test_warnings_are_a_list_in_json_and_one_cell_in_tsv(cli, folder):
    arguments = "score", folder, "trunc:4", "trunc:20", "--measure", "Bpref", "--format"
    lists = [row["warnings"] for row in cli(*arguments, "json").rows]
    cells = [row["warnings"] for row in csv.DictReader(io.StringIO(cli(*arguments, "tsv").out), delimiter="\t")]
    assert list(map(len, lists)) == [2, 3]
    assert cells == [" | ".join(each) for each in lists]
