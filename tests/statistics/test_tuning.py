from pathlib import Path

import numpy as np
import pytest

import met
from met.analysers.spec import parse_grid
from met.statistics.tuning import cross_validate

DEMO = Path(__file__).parents[2] / "data" / "ta"


def test_lists_expand_everywhere_but_in_quotes():
    grid = parse_grid("trunc:[4, 5] >> cmd:sed 's/[a,b]//' --mode [x,'y, z']")
    assert grid.axes == ["trunc", "mode"] and len(grid.specs) == 4
    assert grid.specs[1] == "trunc:4 >> cmd:sed 's/[a,b]//' --mode 'y, z'"


def test_choosing_among_noise_gains_nothing():
    values = np.random.default_rng(0).normal(size=(200, 400))
    folds = cross_validate(values, [str(topic) for topic in range(400)], 5, 0)
    assert sorted(np.concatenate([fold.topics for fold in folds])) == list(range(400))
    assert np.mean([values[fold.choice, fold.topics] for fold in folds]) < values.mean(axis=1).max() / 2


def test_the_score_follows_from_met_score_and_the_folds():
    specs = ["trunc:2", "trunc:4", "trunc:5", "trunc:6"]
    tuned = met.tune.result(DEMO, "trunc:[2, 4, 5, 6]", folds=4, seed=3)
    scored = met.score.result(DEMO, *specs)
    assert [row["score"] for row in tuned.table("curve").rows] == [row["score"] for row in scored.main.rows]
    values = {(row["system"], row["topic"]): row["score"] for row in scored.table("topics").rows}
    topics, held_out = {topic for _, topic in values}, []
    for fold in tuned.table("folds").rows:
        own = set(fold["topic_ids"].split())
        best = max(specs, key=lambda spec, own=own: round(sum(values[spec, topic] for topic in topics - own), 9))
        held_out += [values[best, topic] for topic in own]
    assert len(held_out) == len(topics) and tuned.main.rows[0]["score"] == pytest.approx(np.mean(held_out))


def test_the_command_shows_the_curve_and_writes_a_report(cli, tmp_path):
    outcome = cli("tune", DEMO, "yass(threshold=[0.5, 2], distance=[d2, d3])", "--report", tmp_path / "tune.html")
    assert "yass(distance=d3, threshold=0.5)" in outcome.out and "Cross-validated MAP" in outcome.out
    assert "MAP on all topics, by threshold" in (tmp_path / "tune.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["yass"], "nothing to choose"), (["trunc:[3, x]"], "whole number"), (["trunc:[3, 4]", "--folds", "1"], "folds"),
        (["trunc:[3, 4]", "--folds", "9999"], "folds"), (["cmd:x " + "[1, 2]" * 10], "over the limit"),
    ],
)  # fmt: skip
def test_bad_grids(cli, arguments, problem):
    outcome = cli("tune", DEMO, *arguments)
    assert outcome.status == 2 and problem in outcome.err
