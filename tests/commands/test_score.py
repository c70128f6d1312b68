import json
from pathlib import Path

import pandas as pd
import pytest

import met
from met.errors import MetError

DEMO = Path(__file__).parents[2] / "data" / "ta"
JSON = ("--format", "json")


def test_a_row_has_its_test_and_the_terminal_names_it(cli):
    (row,) = cli("score", DEMO, "trunc:4", "--seed", 3, *JSON).rows
    assert row["wins"] + row["ties"] + row["losses"] == row["topics"]
    assert row["ci_low"] < row["score"] - row["baseline"] < row["ci_high"]
    assert "|test:randomisation|seed:3|" in row["signature"]
    assert "randomisation test" in cli("score", DEMO, "trunc:4").out
    assert "Wilcoxon" in cli("score", DEMO, "trunc:4", "--test", "wilcoxon").out


def test_other_systems_change_only_the_corrected_p(cli):
    (alone,) = cli("score", DEMO, "trunc:4", *JSON).rows
    baseline, with_baseline = cli("score", DEMO, "none", "trunc:4", *JSON).rows
    assert with_baseline == alone and (baseline["p"], baseline["p_raw"]) == (1, 1)
    _, with_rival = cli("score", DEMO, "trunc:30", "trunc:4", *JSON).rows
    assert with_rival == alone | {"p": 2 * alone["p"]}


@pytest.mark.parametrize(
    ("others", "against"), [([], "trunc:2"), (["trunc:2"], "TRUNC:2"), (["two=trunc:2"], "two"), (["none"], "trunc:2")]
)
def test_against_changes_the_reference(cli, others, against):
    (two,) = cli("score", DEMO, "trunc:2", *JSON).rows
    rows = cli("score", DEMO, "trunc:4", *others, "--against", against, *JSON).rows
    assert len(rows) == 1 + len(others) and {row["baseline"] for row in rows} == {two["score"]}
    assert (rows[-1]["p"] == 1 and rows[-1]["system"] == rows[-1]["against"]) == ("trunc:2" in "".join(others))


def test_two_versions_of_a_file_are_told_apart(cli, write):
    new = write("new/stems.tsv", cli("analyse", DEMO, "trunc:4").out)
    old = write("old/stems.tsv", cli("analyse", DEMO, "trunc:30").out)
    (row,) = cli("score", DEMO, new, "--against", old, *JSON).rows
    assert (row["system"], row["against"]) == ("stems", "stems (reference)") and row["wins"] > 0


def test_no_system_can_take_the_name_of_no_stemming(cli):
    refused = cli("score", DEMO, "none=trunc:4")
    assert refused.status == 2 and "counting no stemming" in refused.err


@pytest.mark.parametrize("options", [{"test": "sign"}, {"seed": -1}, {"seed": 0.5}, {"against": "nothing:4"}])
def test_bad_options_are_refused(options):
    with pytest.raises(MetError):
        met.score(DEMO, "trunc:4", **options)


def test_the_report_has_every_part(cli, tmp_path):
    report = tmp_path / "out" / "report.html"
    assert cli("score", DEMO, "trunc:4", "trunc:2", "--explain", "--report", report).status == 0
    page = report.read_text(encoding="utf-8")
    for part in ("Gain by topic", "Gain against postings", "trunc:4 on ta: the topics that moved most", "seed:0"):
        assert part in page
    assert len(list((report.parent / "report-plots").glob("*.svg"))) == page.count("<svg") >= 3


@pytest.mark.parametrize("test", ["t", "wilcoxon"])
def test_pyterriers_experiment_agrees(shared, tmp_path, test):
    pt = pytest.importorskip("pyterrier")
    names = ["none", "four", "six"]
    ours = met.score(shared / "ir" / "cacm", "four=trunc:4", "six=trunc:6", test=test, out=tmp_path, stopwords="none")
    qrels = pt.io.read_qrels(str(tmp_path / "qrels.txt"))
    runs = [pt.io.read_results(str(tmp_path / f"{name}.InL2.run")) for name in names]
    topics = pd.DataFrame({"qid": qrels["qid"].unique(), "query": ""})
    theirs = pt.Experiment(runs, topics, qrels, ["map"], names=names, baseline=0, test=test, correction="holm")[1:]
    keys = {"score": "map", "wins": "map +", "losses": "map -", "p_raw": "map p-value", "p": "map p-value corrected"}
    for key, their_key in keys.items():
        assert list(ours[key]) == pytest.approx(list(theirs[their_key]), rel=1e-6), key


def test_opposite_gains_on_two_languages_get_no_star(cli, shared, write):
    languages = "".join(
        f'[languages.{code}]\ncollection = "{shared}/ir/bible-headings/{code}"\nsystems = ["cut=trunc:{length}"]\n'
        for code, length in (("ta", 4), ("hi", 2))
    )
    config = write("both.toml", f'out = "out"\ntrec_runs = false\n{languages}')
    (row,) = cli("run", config, "--table", "leaderboard", *JSON).rows
    assert row["change:ta"] > 50 and row["change:hi"] < -40
    assert row["ci_low"] < 0 < row["mean_change"] < row["ci_high"] and row["p"] >= 0.05


def test_under_wilcoxon_only_the_shift_has_a_star(cli, write):
    config = write("one.toml", f'out = "out"\nsystems = "trunc:4"\n[languages.ta]\ncollection = "{DEMO}"\n')
    for command in (["score", DEMO, "trunc:4"], ["run", config], ["report", config]):
        printed = cli(*command, *([] if command[0] == "run" else ["--test", "wilcoxon"])).out
        assert "*  " in printed and ("%*" in printed) == (command[0] == "run")


def test_tuning_says_when_settings_tie(cli):
    printed = cli("tune", DEMO, "trunc:[40, 50]", "--format", "markdown").out
    assert "trunc:40 and trunc:50" in printed and "Best" not in printed and printed.count("| **") == 1


def test_a_stored_interval_that_contradicts_its_test_is_left_out(cli, shared, write):
    stored = json.loads((shared.parent / "released" / "f7553f3" / "results.json").read_bytes())
    tested = [row for each in stored["languages"] if each["gold"] for row in each["gold"]["rows"] if "p" in row]
    tested[0] |= {"ci_low": 0.01, "ci_high": 0.3, "p_raw": 0.07}
    tested[1] |= {"ci_low": 0.1, "ci_high": 0.3, "p_raw": 1 / 10_001}
    first, second, *_ = cli("report", write("results.json", json.dumps(stored)), "--table", "differences", *JSON).rows
    assert (first["ci_low"], second["ci_low"], second["p_is_bound"]) == (None, 0.1, True)


def test_an_interval_on_few_wins_and_losses_is_marked(cli):
    assert "often too narrow" in cli("score", DEMO, "trunc:20").out
    assert "often too narrow" not in cli("score", DEMO, "trunc:4", "none").out


def test_a_spec_for_any_language_has_one_natural_name(data):
    def names(**options):
        scores = met.score(data / "hi", "light:{lang}", "trunc:4", **options)
        return set(scores["system"]), set(scores["against"])

    assert names(against="light:{lang}") == ({"light:hi", "trunc:4"}, {"light:hi"})
    for against in ("light", "light:{lang}"):
        assert names(also=data / "bn", against=against) == ({"light", "trunc:4"}, {"light"})
