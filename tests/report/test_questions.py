import json
import os

import ir_measures
import pytest

import met
from met.report.retrieval import retrieval_tables
from met.results import DatasetFacts, Results, SystemFacts
from tests.report.test_retrieval import evaluation

FIGURES = ["system", "baseline", "score", "p", "signature"]


def test_each_stop_list_gives_what_a_run_with_that_list_gives(data, write):
    own = write("hi.txt", "किसान\nपानी\n")
    lists = ["none", str(own.with_name("{lang}.txt")), "iso"]
    found = met.score.tables(data / "hi", "trunc:4", "light:hi", stopwords="none", stop_list=lists)
    by_list = dict(list(found["stop-lists"].groupby("stop_list", sort=False)))
    assert len(by_list) == 3 and len({tuple(rows["signature"]) for rows in by_list.values()}) == 3
    for rows, given in zip(by_list.values(), ["none", own, "iso"], strict=True):
        alone = met.score(data / "hi", "trunc:4", "light:hi", stopwords=given)
        assert rows[FIGURES].to_numpy().tolist() == alone[FIGURES].to_numpy().tolist()
    assert found["scores"][FIGURES].equals(by_list["none"][FIGURES].reset_index(drop=True))


def test_a_campaign_stores_remembers_and_redraws_its_questions(campaign, work_done, cli):
    campaign.edit(
        "repeats = 5", 'repeats = 5\nstop_lists = ["none", "iso"]\nall_pairs = true\nequivalence = 0.2\ndetect = "10%"'
    )
    planned = cli("run", campaign.config, "--dry-run", "--format", "json").rows
    assert sum(row["work"] == "score under iso" for row in planned) == 6
    first = met.run.tables(campaign.config)
    assert {"all-pairs", "leaderboard-pairs", "stop-lists", "paper", "cost"} <= first.keys()
    assert first["sensitivity"]["topics_needed"].min() > 6 and first["all-pairs"]["margin"].eq(0.2).all()
    work_done()
    assert met.run(campaign.config, table="stop-lists").equals(first["stop-lists"]) and work_done() == ([], [])
    redrawn = met.redraw(campaign.out, against="trunc:4", table="stop-lists")
    assert set(redrawn["against"]) == {"trunc:4"} and redrawn["score"].equals(first["stop-lists"]["score"])


def test_a_stop_list_that_fails_costs_a_campaign_nothing_else(campaign, cli, write):
    campaign.edit("repeats = 5", 'repeats = 5\nstop_lists = ["stop/{lang}.txt"]')
    write("task/stop/hi.txt", "पानी\n")
    write("task/stop/bn.txt", "")
    outcome = cli("run", campaign.config, "--table", "stop-lists", "--format", "json")
    assert outcome.status == 2 and "bn failed: under the stop list stop/{lang}.txt" in outcome.err
    assert [row["collection"] for row in json.loads(outcome.out)] == ["hi"] * 4 + ["bn"] * 2
    assert set(met.Results.read(campaign.out).scores["collection"]) == {"hi", "bn"}


def test_pairs_are_there_when_asked_for_on_every_route(campaign, cli):
    rows = cli("run", campaign.config, "--table", "all-pairs", "--format", "json").rows
    results = met.Results.read(campaign.out)
    assert len(rows) == 6 and "all-pairs" not in results
    assert results["all-pairs"]["p"].tolist() == [row["p"] for row in rows]
    assert "equivalent" in cli("report", campaign.out, "--equivalence", "50%", "--format", "json").rows[0]


def test_what_is_read_once_cannot_serve_several_stop_lists(pets, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(met.MetError, match="a pipe can be read once"):
        met.score(pets, "trunc:3", topics=tmp_path / "pipe", stop_list="none")
    parts = iter([{"docno": "a", "text": "cats"}]), {"1": "cat"}, {"1": {"a": 1}}
    with pytest.raises(met.MetError, match="an iterator can be read once"):
        met.score(parts, "trunc:3", stop_list="none")


@pytest.mark.parametrize("margin", ["5", "0", "-0.1", "100%", "small", "nan", "1e-300"])
def test_a_margin_that_would_prove_anything_or_nothing_is_refused(cli, pets, margin):
    outcome = cli("score", pets, "trunc:3", f"--equivalence={margin}")
    assert outcome.status == 2 and "such as 0.01" in outcome.err


@pytest.fixture
def pooled(make_collection):
    """Only what no stemming finds was judged."""
    documents = {
        f"{noun}{end}{at}": f"{noun}{end} " + "x " * at
        for noun in ("cat", "dog")
        for end in ("", "s")
        for at in range(12)
    }
    qrels = {noun: {f"{noun}{at}": int(at < 3) for at in range(12)} for noun in ("cat", "dog")}
    return make_collection(documents, {"cat": "cat", "dog": "dog"}, qrels)


def test_a_system_that_the_pool_missed_is_flagged(pooled, tmp_path):
    found = met.score.tables(pooled, "trunc:3", "trunc:9", out=tmp_path / "out")
    stemmer, idle = found["scores"].to_dict("records")
    (run,) = (tmp_path / "out").glob("trunc*3*.run")
    qrels = ir_measures.read_trec_qrels(str(pooled / "qrels.txt"))
    judged = (ir_measures.Judged @ 10).calc_aggregate(qrels, ir_measures.read_trec_run(str(run)))
    assert (stemmer["unjudged"], idle["unjudged"], idle["baseline_unjudged"]) == (1 - judged, 0, 0) and judged == 0.5
    assert ["judgments favour" in str(row["warnings"]) for row in (stemmer, idle)] == [True, False]
    assert found["unjudged"].query("suffers")["system"].tolist() == ["trunc:3"]
    as_reference = met.score(pooled, "none", against=f"run:{run}")
    assert "the reference: the judgments favour" in str(as_reference["warnings"][0])


def test_judgments_that_are_no_pool_have_no_unjudged_share(pets, shared):
    for collection in (pets, shared / "ir/cranfield"):
        assert "unjudged" not in met.score(collection, "trunc:3")


def test_a_system_is_efficient_unless_another_is_as_good_for_less():
    systems = {
        "none": (0.3, 100),
        "small": (0.2, 50),
        "good": (0.4, 90),
        "dear": (0.4, 300),
        "best": (0.5, 800),
        "bad": (0.25, 100),
    }
    facts = [SystemFacts("hi", name, name != "none", postings=size) for name, (_, size) in systems.items()]
    evaluations = [evaluation(name, [score]) for name, (score, _) in systems.items()]
    tables = retrieval_tables(Results([DatasetFacts("hi", topics={"0": None})], facts, evaluations))
    (cost,) = (table for table in tables if table.name == "cost")
    assert [row["system"] for row in cost.rows if row["efficient"]] == ["small", "good", "best"]


def test_the_table_of_costs_counts_every_systems_postings(cli, data):
    assert "n/a" not in cli("score", data / "ta", "trunc:4", "ngram:3", "--table", "cost").out


def test_a_run_takes_no_stop_list_and_no_tuning(data, tmp_path):
    met.score(data / "ta", "trunc:4", out=tmp_path / "out")
    (run,) = (tmp_path / "out").glob("trunc*.run")
    output = met.score.result(data / "ta", f"old=run:{run}", "trunc:2", stop_list="none", model="BM25(b=[0.3, 0.75])")
    scores, lists = output.table("scores"), output.table("stop-lists")
    assert {(row["system"], row["applies_to"]) for row in lists.rows} == {("old", "reference"), ("trunc:2", "both")}
    assert "the gain of trunc:2" in lists.findings[0] and "Applies to" in [each.heading for each in lists.columns]
    assert "the best is old" in scores.findings[0] and "BM25" not in scores.findings[0]
    assert "but the runs (old)" in " ".join(scores.notes)
    assert {row["setting"] for row in output.table("model-choices").rows} <= {"BM25(b=0.3)", "BM25(b=0.75)"}


@pytest.mark.parametrize("table", ["paper", "leaderboard", "all-pairs", "cost"])
def test_every_table_for_print_names_its_half_of_the_topics(cli, data, table):
    arguments = ["--also", data / "hi", "--split", "dev", "--table", table, "--format", "latex"]
    assert "the dev half" in cli("score", data / "ta", "trunc:4", *arguments).out


def test_an_interval_that_is_parted_from_its_figure_names_it(cli, data):
    def shown(columns):
        return cli("score", data / "ta", "trunc:4", "--columns", columns).out

    assert "95% CI of difference" in shown("change,ci_low") and "95% CI of" not in shown("difference,ci_low")


def test_no_folder_of_the_authors_is_published(cli, data, write, tmp_path):
    short, stop = write("few.tsv", "किसानों\tकिसान\n"), write("stop.txt", "पानी\n")
    arguments = ["--stop-list", stop, "--table", "stop-lists", "--format", "latex", "--report", tmp_path / "r.html"]
    outcome = cli("score", data / "hi", short, *arguments)
    page = (tmp_path / "r.html").read_text()
    assert "few.tsv lacks" in page and tmp_path.name not in page + outcome.out.replace("\\", "")
