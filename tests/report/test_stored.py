import json
import re
import shutil
from pathlib import Path
from statistics import fmean

import pytest
from pydantic import BaseModel

import met
from met.report import stored

pytestmark = pytest.mark.filterwarnings("ignore:.* failed:RuntimeWarning")  # the frozen file holds a failure

FROZEN = Path(__file__).parents[1] / "released/results.json"


def test_report_draws_the_same_bytes_from_the_results_alone(campaign, new_campaign, cli):
    printed = cli("run", campaign.config).out
    views = {name: data for name, data in campaign.files().items() if name.startswith(("tables/", "report"))}
    other = new_campaign("elsewhere")
    other.out.mkdir()
    shutil.copy(campaign.out / "results.json", other.out)
    for folder in (campaign.path, other.path / "data", other.path / "submissions"):
        shutil.rmtree(folder)
    assert cli("report", other.out).out == printed
    assert views.items() <= other.files().items()


def test_version_1_still_opens_with_the_version_that_signed_it(new_campaign, tmp_path):
    tables = met.redraw.tables(FROZEN, out=tmp_path / "views")
    hindi = json.loads(FROZEN.read_bytes())["languages"][0]
    first = tables["scores"].iloc[0]
    assert (first["system"], first["baseline"], first["score"]) == (
        "example",
        pytest.approx(fmean(hindi["baseline"]["scores"][0]["values"])),
        pytest.approx(fmean(hindi["systems"][0]["scores"][0]["values"])),
    )
    assert first["signature"].endswith("|met:0.0.1")
    assert {"leaderboard", "statistics", "pairs", "failures", "explain-hi-example-topics"} <= set(tables)


def test_version_1_opens_whole_and_with_its_plots(tmp_path):
    result, languages = met.redraw.result(FROZEN, out=tmp_path), json.loads(FROZEN.read_bytes())["languages"]
    systems = [system for language in languages for system in language["systems"]]
    scores = [score for system in systems for score in system["scores"]]
    shown = [row for row in result.table("scores").rows if row["score"] is not None]
    assert [row["score"] for row in shown] == pytest.approx([score["score"] for score in scores], abs=1e-12)
    for row, score in zip(shown, scores, strict=True):
        assert set(score["signature"].split("|")) <= set(row["signature"].split("|"))
    gold = [row for language in languages if language["gold"] for row in language["gold"]["rows"]]
    assert gold
    for row, frozen in zip(result.table("gold").rows, gold, strict=True):
        assert frozen.items() <= row.items()
    assert [row["reason"] for row in result.table("failures").rows] == [s["failure"] for s in systems if s["failure"]]
    for table in (table for system in systems for table in system["explanations"] or ()):
        assert result.table(table["name"]).rows == table["rows"]
    assert list((tmp_path / "report-plots").glob("*.svg"))


def keys_in(value, path=""):
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in {f"{path}/{key}", *keys_in(item, f"{path}/{key}")}}
    return {found for item in value for found in keys_in(item, path)} if isinstance(value, list) else set()


def test_no_key_of_version_1_has_gone_from_what_is_written(campaign):
    frozen = json.loads(FROZEN.read_bytes())
    metrics = [metric for each in frozen["languages"] if each["gold"] for metric in each["gold"]["notes"]]
    campaign.edit("repeats", f"metrics = {json.dumps(metrics)}\nrepeats")
    met.run.result(campaign.config, explain=True)
    assert campaign.stored()["version"] == 1
    assert {key for key in keys_in(frozen) - keys_in(campaign.stored()) if "/explanations/rows/" not in key} == set()


def test_report_compares_with_another_system(new_campaign, tmp_path):
    scores = met.redraw(FROZEN, out=tmp_path / "views", against="example", test="t")
    scores = scores.dropna(subset="score")
    assert set(zip(scores["against"], scores["test"], strict=True)) == {("example", "t")}
    with pytest.raises(met.MetError, match="Did you mean example"):
        met.redraw(FROZEN, out=tmp_path / "views", against="exampel")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "met-results", "version": 3, "all": "new"}', "has version 3 of the results format"),
        ('{"format": "met-results", "version": 1}', "is damaged at met"),
        ("[]", "is not a file of results"),
        ('{"format": "met-res', "cut short"),
    ],
)
def test_other_files_are_refused(write, cli, text, message):
    outcome = cli("report", write("results.json", text).parent)
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize(
    "place",
    ["languages", "languages.0.topics", "languages.0.baseline.scores.0.values", "languages.1.gold.rows.0", "seed"],
)
def test_damaged_results_are_refused_with_the_place(write, place):
    content = part = json.loads(FROZEN.read_bytes())
    *parents, key = (int(each) if each.isdigit() else each for each in place.split("."))
    for parent in parents:
        part = part[parent]
    part[key] = "damaged"
    with pytest.raises(met.MetError, match=f"results.json.*{key}"):
        met.redraw(write("results.json", json.dumps(content)))


def test_saved_results_give_every_table_again(data, tmp_path):
    tamil = {"collection": data / "ta", "gold": data / "ta/gold-test.txt", "train": data / "ta/gold-train.txt"}
    options = {
        "metric": ["pairs", "paice", "analyses"],
        "level": "lemma-only",
        "repeats": 2,
        "against": "trunc:3",
        "measure": ["AP", "Bpref"],
    }
    results = met.Experiment({"ta": tamil, "hi": data / "hi"}, ["trunc:4", "ngram:3"], **options).run(explain=True)
    results.save(tmp_path / "results.json")
    read = met.Results.read(tmp_path)
    assert read.diagnostics == results.diagnostics and list(read.tables) == list(results.tables)
    assert read.to_html() == results.to_html()
    for name in ("scores", "topics", "gold", "leaderboard"):
        assert read[name].equals(results[name]), name


def test_every_key_is_documented():
    page = (FROZEN.parent.parent.parent / "docs/results.md").read_text("utf-8")
    models = [each for each in vars(stored).values() if isinstance(each, type) and issubclass(each, BaseModel)]
    keys = {key for model in models if model is not BaseModel for key in model.model_fields}
    assert keys - set(re.findall(r"`(\w+)`", page)) == set()


def test_what_version_1_may_lack_reads_as_null(tmp_path):
    row = met.redraw.result(FROZEN, out=tmp_path).table("scores").rows[0]
    assert [row[key] for key in ("query_coverage", "postings", "vocabulary", "postings_ratio")] == [None] * 4
    assert ["earlier definitions" in each for each in row["warnings"]] == [True]


@pytest.mark.parametrize(
    ("stored_as", "shown"),
    [
        ("BM25", "BM25(negative=keep)"),
        ("IFB2(c=2.0, qe=KL)", "IFB2(c=2.0, negative=keep, qe=KL)"),
        ("DFRWeightingModel(after=L, basic=IF, norm=2)", "DFRWeightingModel(after=L, basic=IF, negative=keep, norm=2)"),
        ("LuceneBM25", "LuceneBM25"),
    ],
)
def test_a_model_stored_without_its_rule_for_negative_weights_is_terriers_own(new_campaign, write, stored_as, shown):
    file = write("results.json", FROZEN.read_text("utf-8").replace("InL2", stored_as))
    scores = met.redraw(file).dropna(subset="score")
    assert set(scores["model"]) == {shown}
    assert list(scores["score"]) == list(met.redraw(FROZEN, out=file.parent / "other")["score"].dropna())


def test_a_campaign_gives_the_figures_of_met_score_and_null_where_a_measure_is_undefined(campaign):
    campaign.edit("repeats", 'models = ["BM25"]\nmeasures = ["Bpref", "AP"]\nrepeats')
    qrels = campaign.path / "data/bn/qrels.txt"
    qrels.write_text("".join(line for line in qrels.read_text().splitlines(True) if line.split()[-1] != "0"))
    tables = met.run.tables(campaign.config)
    scores = tables["scores"].query("system == 'trunc:4'").set_index(["collection", "measure"])
    for name in ("hi", "bn"):
        alone = met.score(campaign.path / "data" / name, "trunc:4", model="BM25").iloc[0]
        for key in ("model", "score", "query_coverage", "postings", "vocabulary", "postings_ratio", "warnings"):
            assert scores[key][name, "AP"] == alone[key]
    assert list(scores.index[scores["score"].isna()]) == [("bn", "Bpref")]
    assert campaign.stored()["languages"][1]["baseline"]["scores"][0]["values"] is None
    leaderboard = tables["leaderboard"].query("system == 'trunc:4'").set_index("measure")
    assert dict(leaderboard["collections"]) == {"Bpref": 1, "AP": 2}
    assert leaderboard["mean_change"]["Bpref"] == pytest.approx(scores["change"]["hi", "Bpref"])

    shutil.rmtree(campaign.path / "data/hi")
    shutil.copytree(campaign.path / "data/bn", campaign.path / "data/hi")
    assert met.run(campaign.config, table="leaderboard").query("measure == 'Bpref'")["mean_change"].isna().all()


def test_scores_under_earlier_definitions_say_so(campaign, cli, write):
    assert "earlier definitions" in cli("report", write("old/results.json", FROZEN.read_text(encoding="utf-8"))).err
    assert "earlier definitions" not in cli("run", campaign.config).err + cli("report", campaign.out).err


def test_a_reference_that_a_dataset_lacks_is_refused(data, tmp_path):
    datasets = {"ta": {"collection": data / "ta", "systems": "trunc:5"}, "hi": data / "hi"}
    met.Experiment(datasets, "trunc:4", against="trunc:4").run().save(tmp_path)
    with pytest.raises(met.MetError, match="^hi has no score of trunc:5"):
        met.redraw(tmp_path, against="trunc:5")
