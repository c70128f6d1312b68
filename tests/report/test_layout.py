import json
from dataclasses import replace

import pytest

import met
from met.report.layout import laid_out
from met.report.render import as_json, as_tsv, markdown
from tests.report.shapes import leaderboard, paper, scores

GOLD = "data/ta/gold-test.txt"


def systems(table):
    return [int(row["system"].split()[-1]) for row in table.rows]


def test_columns_by_key_or_heading_pick_and_order_every_format():
    table = laid_out(scores(2), columns="MAP, system,95% ci,wins,postings", digits=1)
    assert "| MAP | System | 95% CI of difference | Wins | postings |" in markdown(table)
    assert "| **0.2**<sup>a</sup> | system 1 | \\[-0.1, 0.0\\] | 1,200 | 12,345 |" in markdown(table)
    keys = ["score", "system", "ci_low", "ci_high", "wins", "postings"]
    assert list(json.loads(as_json(table))[1]) == list(table.frame()) == as_tsv(table).split()[:6] == keys
    assert table.frame()["score"][1] == 0.2 + 0.01


def test_a_collections_name_brings_its_score_and_gain_with_their_marks():
    table = laid_out(paper(3, 3), columns=["system", "ta", "change:hi"])
    assert table.keys == ["system", "score:ta", "change:ta", "change:hi"]
    assert r"| **0.3721** (+53.01%)\*<sup>ab</sup> | +53.01%\* |" in markdown(table)


def test_the_best_come_first_and_rows_without_a_value_last():
    table = leaderboard(3, 1)
    assert systems(laid_out(table, sort="Mean gain")) == systems(laid_out(table, sort="rank")) == [2, 1, 0]
    assert systems(laid_out(table, sort="p")) == systems(laid_out(table, sort="rank", reverse=True)) == [0, 1, 2]
    assert systems(laid_out(table, sort="bible-0", reverse=True)) == [1, 2, 0]
    assert systems(laid_out(scores(11), sort="system", reverse=True))[:2] == [10, 9]


def test_figures_are_ordered_among_those_that_can_be_compared():
    assert systems(laid_out(replace(scores(4), groups=["p"]), sort="score")) == [2, 0, 3, 1]


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"columns": "system,scor"}, "unknown column 'scor'. Did you mean score. Choose from: .*MAP.*postings"),
        ({"sort": "MAPP"}, "Did you mean MAP"),
        ({"label": "a}\\input{b"}, "--label may hold only"),
        ({"digits": 0}, "--digits must be at least 1"),
    ],
)
def test_mistakes(keywords, said):
    with pytest.raises(met.MetError, match=said):
        laid_out(scores(2), **keywords)


def test_the_command_line_and_python(cli, pets):
    given = ("score", pets, "trunc:9", "trunc:3", "--columns", "system,score", "--sort", "score", "--digits", 2)
    assert cli(*given, "--format", "json").rows == [
        {"system": "trunc:3", "score": 1},
        {"system": "trunc:9", "score": 0.5},
    ]
    source = cli(*given, "--format", "latex", "--caption", "50% & more", "--label", "tab:pets").out
    assert r"\caption{50\% \& more}\label{tab:pets}" in source and r"trunc:9 & 0.50" in source
    assert list(met.score(pets, "trunc:3", columns=["score", "system"])) == ["score", "system"]
    assert cli("terms", pets, "--counts", "--columns", "word", "--reverse").out.startswith("sing\nmice\n")


def test_tables_like_the_first_take_its_columns_but_not_its_caption(cli):
    shown = cli(
        "morph", GOLD, "trunc:3", "trunc:5", "--metric", "emma,emma-2", "--columns", "f,system", "--caption", "Mine"
    ).out
    assert shown.startswith("Mine\n") and shown.count("Mine") == 1
    assert shown.count("F-measure  System") == 2 and "95% CI" in shown


def test_column_and_columns_name_each_other(cli, pets):
    assert "chosen by --columns" in cli("score", pets, "trunc:3", "--column", "system,score").err
    assert "named by --column\n" in cli("score", pets, "trunc:3", "--columns", "docs.text=body").err
    assert "--columns" in cli("analysers", "--column", "spec").err
