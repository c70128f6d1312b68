import pytest
from scipy import stats

import met
from met.report.tables import cells
from met.results import DatasetFacts, Results, SystemFacts
from tests.report.test_retrieval import evaluation, noisy, tables


def family(shifts, collection="hi", model="InL2"):
    return [
        evaluation(name, noisy(seed, shift), collection, model) for seed, (name, shift) in enumerate(shifts.items())
    ]


def test_the_winner_is_tested_against_the_runner_up_and_not_only_the_reference():
    evaluations = family({"none": 0, "a": 0.1, "b": 0.1, "c": 0.02})
    second, first = sorted(evaluations[1:3], key=lambda each: each.score)
    p = stats.ttest_rel(first.values, second.values).pvalue
    finding = tables(evaluations, test="t")["scores"].findings[0]
    assert f"the best is {first.system}, with MAP {first.score:.4f} under InL2" in finding
    lead = f"runner-up, {second.system}, is {first.score - second.score:.4f}, which could be chance"
    assert f"{lead} (p = {p:.4f}, paired t test)" in finding


def test_with_all_pairs_the_findings_agree_with_the_letters():
    found = tables(family({"none": 0, "a": 0.1, "b": 0.07, "c": 0.069, "d": 0.068}), all_pairs=True, test="t")
    best, second, *_ = sorted(found["scores"].rows, key=lambda row: -row["score"])
    (pair,) = (
        row for row in found["all-pairs"].rows if {row["system"], row["against"]} == {best["system"], second["system"]}
    )
    assert pair["p"] > pair["p_raw"] and f"p = {pair['p']:.4f}" in found["scores"].findings[0]


@pytest.mark.parametrize(
    ("other", "said"), [(0.3, "changes: under BM25, it goes to b."), (0.1, "is the same under BM25.")]
)
def test_another_model_that_changes_the_winner_is_named(other, said):
    evaluations = [
        each
        for place in ("hi", "ta")
        for model, shift in (("InL2", 0.1), ("BM25", other))
        for each in family({"none": 0, "a": 0.2, "b": shift}, place, model)
    ]
    found = tables(evaluations)
    assert all(each.endswith(said) for each in (*found["scores"].findings, *found["leaderboard"].findings))
    first, second = found["leaderboard"].rows[:2]
    margin = (
        f"runner-up, b, is {first['mean_change'] - second['mean_change']:.1f} points, which is significant (p < 0.0001"
    )
    assert margin in found["leaderboard"].findings[0]


def test_the_paper_table_tells_failed_from_missing_and_signs_every_figure():
    evaluations = [
        *family({"none": 0, "a": 0.1, "broken": 0.05, "absent": 0.02}),
        *family({"none": 0.1, "a": 0.3}, "ta"),
    ]
    facts = [SystemFacts(each.collection, each.system, each.system != "none") for each in evaluations]
    facts += [SystemFacts("ta", name, failure="no") for name in ("broken", "hopeless")]
    datasets = [DatasetFacts(name, topics=dict.fromkeys(map(str, range(40)))) for name in ("hi", "ta")]
    results = Results(datasets, facts, evaluations)
    table = results._showing("paper").main
    shown = {line[0].text: line[1:3] for line in cells(table)}
    assert {name: [cell.status for cell in line] for name, line in shown.items()} == {
        "no stemming": [None, None],
        "a": [None, None],
        "broken": [None, "failed"],
        "absent": [None, "missing"],
        "hopeless": ["missing", "failed"],
    }
    scores = results.scores.set_index(["system", "collection"])
    own, cell = scores.loc["a", "ta"], shown["a"][1]
    assert (cell.text, cell.aside, cell.best, cell.significant) == (
        f"{own.score:.4f}",
        f"{own.change:+.2f}%",
        True,
        True,
    )
    assert table.rows[1]["signature:ta"] == own.signature
    assert len(set(results["leaderboard"]["signature"])) == 3


def test_morph_names_the_best_system_and_tests_its_lead(data):
    gold, systems = data / "ta/gold-test.txt", ["trunc:6", "snowball:tamil", "trunc:3"]
    output = met.morph.result(gold, *systems, metric=["emma-2", "paice"])
    rows = met.morph(gold, *systems, metric="emma-2").query("not floor").sort_values("f", ascending=False)
    best, second = rows["system"][:2]
    direct = met.morph(gold, second, best, metric="emma-2").iloc[1]
    (finding,) = (each for table in output.tables for each in table.findings)
    assert f"the best is {best}, with F {direct.f:.2%} by emma-2" in finding and "paice" in finding
    assert (
        f"runner-up, {second}, is {100 * direct.difference:.2f} points" in finding and f"{direct.p_raw:.4f}" in finding
    )


def test_tuning_plots_the_numbers_along_the_axis_and_stresses_the_honest_score(data):
    output = met.tune.result(data / "ta", "[trunc, ngram]:[3, 4, 5]")
    assert [(row["value"], row["others"]) for row in output.table("curve").rows[2:4]] == [(5, "trunc"), (3, "ngram")]
    bold = [cell.text for table in output.tables for line in cells(table) for cell in line if cell.best]
    assert bold == [f"{output.main.rows[0]['score']:.4f}"]


def test_a_reference_that_comes_second_is_the_runner_up():
    evaluations = [each for place in ("hi", "ta") for each in family({"none": 0, "a": 0.105, "b": 0.1, "c": 0}, place)]
    evaluations += [
        each for place in ("hi", "ta") for each in family({"none": 0, "a": 0, "b": 0.3, "c": 0.1}, place, "BM25")
    ]
    found = tables(evaluations, against="b", test="t")
    for table in (found["scores"], found["leaderboard"]):
        own = next(row for row in table.rows if row["system"] == "a")
        assert "runner-up, b, is" in table.findings[0] and f"could be chance (p = {own['p']:.4f}" in table.findings[0]
        assert table.findings[0].endswith("under BM25, it goes to b.")


def test_no_lead_is_claimed_below_the_reference():
    (finding, *_) = tables(family({"none": 0.3, "a": 0.2, "b": 0}))["scores"].findings
    assert "the nearest to no stemming is a" in finding and "runner-up" not in finding


def test_the_paper_table_has_each_reference_wherever_it_was_scored():
    evaluations = [*family({"none": 0, "a": 0.1, "part": 0.05}), *family({"none": 0, "a": 0.3}, "ta")]
    rows = {row["system"]: row for row in tables(evaluations, against="part")["paper"].rows}
    assert (rows["no stemming"]["score:hi"], rows["part"]["status:ta"]) == (evaluations[0].score, "missing")
