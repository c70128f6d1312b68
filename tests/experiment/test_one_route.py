"""Whichever command builds an experiment, it gives the same scores."""

import json
import shutil

import pandas as pd
import pytest

import met
from met._util.parallel import workers
from met.analysers.registry import BUILT_IN, baselines

EXAMPLE = "runs/submissions/example/ta.tsv"
GOLD = "data/ta/gold-test.txt"
SYSTEMS = [
    "none", "trunc:4", "ngram:3", "light:ta", "lucene:hi", "normalise:indic", "snowball:tamil", "yass", "gras", "auto",
    "morfessor", "hf:tokenizer.json", "hunspell:toy", "simplemma:en", "cmd:cut -c1-12", "py:mine.py:stem", EXAMPLE,
]  # fmt: skip


@pytest.fixture(autouse=True)
def checkout(data, tmp_path, monkeypatch, new_campaign):
    for part in ("data", "runs/submissions"):
        shutil.copytree(data.parent / part, tmp_path / part)
    monkeypatch.chdir(tmp_path)


def config(systems, **settings):
    tamil = {"collection": "data/ta", "gold_test": GOLD}
    return {"systems": systems, "trec_runs": False, "languages": {"ta": tamil}, **settings}


def rows(frame, *ignored):
    return json.loads(frame.drop(columns=["warnings", *ignored], errors="ignore").to_json(orient="records"))


def test_test_words_do_not_change_what_a_learner_retrieves():
    assert (
        met.run(config("yass"))["score"][0]
        == met.score("data/ta", "yass")["score"][0]
        == pytest.approx(0.6917, abs=5e-5)
    )


def test_a_campaign_equals_score_and_morph_for_every_built_in(write):
    assert {spec.partition(":")[0] for spec in SYSTEMS} >= BUILT_IN.keys()
    letters = sorted({letter for word in met.terms("data/ta")["word"] for letter in word})
    model = {"type": "BPE", "vocab": {letter: at for at, letter in enumerate(letters)}, "merges": []}
    write("tokenizer.json", json.dumps({"version": "1.0", "added_tokens": [], "model": model}))
    write("toy.aff", "SET UTF-8\nSFX S Y 1\nSFX S 0 கள் .\n")
    write("toy.dic", "1\nவீடு/S\n")
    write("mine.py", "def stem(word): return word[:-1] or word")
    met.terms("data/ta", counts=True).to_csv("words.tsv", sep="\t", index=False)

    options = {"metric": ["pairs", "emma", "paice"], "repeats": 3}
    campaign = met.run.tables(config(SYSTEMS, metrics=options["metric"], repeats=3))
    assert campaign["failures"].empty
    assert rows(campaign["scores"], "failure", "status") == rows(met.score("data/ta", *SYSTEMS))
    assert rows(campaign["gold"], "collection") == rows(
        met.morph(GOLD, *SYSTEMS, words="words.tsv", **options), "collection"
    )


def test_baselines_are_the_same_on_every_route():
    expected = baselines("ta")
    assert list(met.run(config("baselines"))["system"]) == expected == list(met.score("data/ta", "baselines")["system"])
    assert list(met.Experiment("data/ta", "baselines").run().scores["system"]) == expected


@pytest.mark.parametrize("against", ["trunc:3", "ngram:3"])
def test_explanations_are_against_the_reference(against):
    def explained(tables):
        return {name: rows(table) for name, table in tables.items() if name.startswith("explain")}

    systems = ["trunc:6", "trunc:3"]
    scored = met.score.tables("data/ta", *systems, against=against, explain=True)
    assert list(explained(met.run.tables(config(systems, against=against), explain=True)).values()) == list(
        explained(scored).values()
    )
    baseline = scored["topics"].query("system == 'trunc:6'").set_index("topic")["baseline"]
    moved = next(iter(explained(scored).values()))
    assert moved and [row["baseline"] for row in moved] == pytest.approx([baseline[row["topic"]] for row in moved])


def test_explaining_with_terrier_does_not_advise_terrier(cli, java):
    refused = cli("score", "data/ta", "trunc:4", "--explain", "--engine", "terrier", "--model", "LGD")
    assert refused.status == 2 and "LGD" in refused.err and "add --engine terrier" not in refused.err


def test_further_collections_give_a_campaigns_leaderboard(cli):
    languages = {name: {"collection": f"data/{name}"} for name in ("hi", "bn", "ta")}
    systems = ["trunc:4", "light:{lang}"]
    expected = met.run({"systems": systems, "languages": languages}, table="leaderboard")
    assert rows(met.score(["data/hi", "data/bn", "data/ta"], *systems, table="leaderboard")) == rows(expected)
    printed = cli(
        "score",
        "data/hi",
        *systems,
        "--also",
        "data/bn",
        "--also",
        "data/ta",
        "--table",
        "leaderboard",
        "--format",
        "json",
    )
    assert [row["mean_change"] for row in printed.rows] == list(expected["mean_change"])


def test_depth_cuts_the_run_on_every_route(tmp_path):
    cut = met.score("data/ta", "mine=trunc:4", depth=2, out="out").iloc[0]
    whole = met.score("data/ta", "trunc:4", measure=["AP@2", "AP"])["score"]
    assert cut["score"] == pytest.approx(whole[0]) and whole[0] < whole[1] and "|depth:2|" in cut["signature"]
    assert cut["warnings"] == ["each topic retrieves at most 2 documents"]
    assert met.run(config("trunc:4", depth=2))["signature"][0] == cut["signature"]
    assert met.explain("data/ta", "trunc:4", depth=2)["score"].mean() == pytest.approx(cut["score"])
    assert max(int(line.split()[3]) for line in (tmp_path / "out/mine.InL2.run").read_text().splitlines()) == 2


def test_a_rerun_notices_another_depth():
    assert met.run(config("trunc:4"))["score"][0] > met.run(config("trunc:4", depth=2))["score"][0]


def test_a_tuple_of_two_systems_is_not_taken_for_a_name_and_a_system():
    with pytest.raises(met.MetError, match="could be two systems"):
        met.score("data/ta", ("trunc:2", "trunc:5"))
    assert list(met.score("data/ta", ["trunc:2", "trunc:5"], ("mine", "trunc:5"))["system"]) == [
        "trunc:2",
        "trunc:5",
        "mine",
    ]


def test_an_option_with_one_value_refuses_a_second(cli):
    refused = cli("score", "data/ta", "trunc:4", "--against", "trunc:3", "--against", "trunc:5")
    assert refused.status == 2 and "--against takes one value, but has 'trunc:3' and 'trunc:5'" in refused.err


def test_ids_with_spaces_are_scored_and_written(make_collection, tmp_path, write):
    make_collection({"my cats": "cats", "b": "dogs"}, {"topic 1": "cat"}, {})
    write("c/qrels.txt", "topic\tdocument\tgrade\ntopic 1\tmy cats\t1\n")
    row = met.run(
        {"systems": "mine=trunc:3", "out": "out", "languages": {"en": {"collection": "c"}}}, trec_runs=True
    ).iloc[0]
    assert (row["status"], row["score"]) == ("scored", 1)
    assert (tmp_path / "out/trec/en/qrels.txt").read_text() == "topic%201 0 my%20cats 1\n"
    assert (tmp_path / "out/trec/en/mine.InL2.run").read_text().startswith("topic%201 Q0 my%20cats 1 ")


def test_rewritten_topics_keep_their_fields(write):
    write("c/docs.tsv", "a\tcats\nb\tdogs\n"), write("c/qrels.txt", "1 0 a 1\n")
    write("c/topics.xml", "<top><num>1<title>dogs<narr>cats</top>")
    met.rewrite("c", "trunc:3", "out")
    assert [met.score("out", "none", fields=field)["score"][0] for field in ("title", "narr")] == [0, 1]


@pytest.mark.parametrize("command", ["score data/ta", f"morph {GOLD}", "explain data/ta", "tune data/ta", "run"])
def test_a_wrong_table_is_refused_before_any_work(cli, write, tmp_path, command):
    system = "cmd:touch ran [1, 2]" if "tune" in command else "cmd:touch ran"
    write("c.toml", f'systems = "{system}"\n[languages.ta]\ncollection = "data/ta"')
    refused = cli(*command.split(), "c.toml" if command == "run" else system, "--table", "scoers")
    assert refused.status == 2 and "unknown table 'scoers'" in refused.err
    assert not (tmp_path / "ran").exists()


def test_programs_that_share_a_scratch_file_get_their_own_scores(write):
    write("stem.sh", 'cut -c1-"$1" > scratch; sleep 0.3; cat scratch')
    with workers(2):
        together = met.score("data/ta", "cmd:sh stem.sh 6", "cmd:sh stem.sh 15")["score"]
    assert list(together) == [met.score("data/ta", f"cmd:sh stem.sh {n}")["score"][0] for n in (6, 15)]
    assert together.nunique() == 2


@pytest.mark.parametrize("name", ["yass", "Yass"])
def test_a_spec_is_the_reference_before_a_name_that_only_resembles_it(name):
    shutil.copy(EXAMPLE, f"{name}.tsv")
    expected = met.score("data/ta", "yass")["score"][0]
    assert met.score("data/ta", f"{name}.tsv", against="yass")["baseline"][0] == expected
    assert met.explain("data/ta", f"{name}.tsv", against="yass")["baseline"].mean() == pytest.approx(expected)
    assert met.score("data/ta", "Mine=trunc:4", "NONE=trunc:3", against="mine")["against"][1] == "Mine"
    assert met.score("data/ta", "NONE=trunc:4", "trunc:3", against="none")["change"][1] > 90


def test_explanations_of_more_datasets_at_once_than_are_kept_in_memory(monkeypatch):
    monkeypatch.setattr("met.experiment.datasets._KEPT", 1)
    experiment = met.Experiment(["data/hi", "data/bn", "data/ta"], "trunc:4")
    assert experiment.run(explain=True, jobs=8).explanations == experiment.run(explain=True, jobs=1).explanations


def test_a_rerun_notices_another_list_in_python_and_a_collection_that_is_gone():
    def run(**keys):
        return met.run.tables({"systems": "trunc:4", "repeats": 1, "languages": {"ta": {"gold_test": GOLD, **keys}}})

    words = pd.read_csv(GOLD, sep="\t", header=None)[0]
    other = words.where((words.index < 10) | (words.index >= 40), "other")
    assert [run(handout=pd.concat([each] * 2))["gold"]["words"][0] for each in (words, other)] == [60, 30]
    run(collection="data/ta")
    assert len(run()["strength"]) == 1


def test_a_table_that_explains_nothing_is_refused():
    with pytest.raises(met.MetError, match="explain-ta-trunc:4-topics"):
        met.score("data/ta", "trunc:4", explain=True, table="explain-trunc:4")
    assert met.score("data/ta", "trunc:4", table="Models").empty
