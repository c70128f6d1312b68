"""What the released version stored still opens. It wrote the files beside this one, which are never written again."""

import json
from pathlib import Path

import pytest

import met

HERE = Path(__file__).parent
TESTED_ANEW = {"signature", "p", "p_raw", "ci_low", "ci_high", "detectable"}


@pytest.fixture
def samples(shared):
    return shared.parent / "released/f7553f3"


def check_gold(folder, analyser, counts, tmp_path):
    met.gold.import_review(folder / "review.tsv", out=tmp_path / "gold.tsv")
    assert (tmp_path / "gold.tsv").read_bytes() == (folder / "gold.tsv").read_bytes()
    row = met.morph(folder / "gold.tsv", folder / analyser, metric="analyses").iloc[0]
    assert row[["level", "tp", "fp", "fn", "tn"]].tolist() == ["full", *counts]


def test_a_review_gives_its_gold_and_that_gold_its_scores(tmp_path):
    check_gold(HERE, "analyser.txt", [4, 0, 1, 1], tmp_path)


def test_the_sample_review_and_gold(samples, tmp_path):
    check_gold(samples, "smor.txt", [2, 1, 1, 1], tmp_path)


@pytest.mark.parametrize("table", ["scores", "leaderboard", "gold"])
def test_the_sample_results(samples, cli, tmp_path, table):
    rows = cli("report", samples / "results.json", "--out", tmp_path, "--table", table, "--format", "json").rows
    for row, stored in zip(rows, json.loads((samples / f"{table}.json").read_bytes()), strict=True):
        kept = {key: value for key, value in stored.items() if key.partition(":")[0] not in TESTED_ANEW}
        assert {key: row[key] for key in kept} == pytest.approx(kept)


def test_the_sample_explanations(samples):
    tables, languages = (
        met.Results.read(samples).tables,
        json.loads((samples / "results.json").read_bytes())["languages"],
    )
    stored = [table for each in languages for system in each["systems"] for table in system["explanations"] or ()]
    assert stored and all(len(tables[table["name"]]) == len(table["rows"]) for table in stored)
