import gzip
import shutil
import sys
from pathlib import Path

import ir_measures
import pytest

import met
from met.experiment import retrieving

ROOT = Path(__file__).parent.parent.parent
FIGURES = ["system", "baseline", "score", "change", "p_raw", "p", "ci_low", "ci_high", "wins", "ties", "losses"]


def rows(result, table, keys, **wanted):
    chosen = [row for row in result.table(table).rows if wanted.items() <= row.items()]
    return [{key: row.get(key) for key in keys} for row in chosen]


def test_retrieval_equals_met_score_and_trec_eval_on_the_written_run(campaign):
    campaign.edit(
        "repeats", 'models = ["InL2", "BM25(b=0.4)"]\nmeasures = ["AP", "P@5"]\nfields = "title,desc"\nrepeats'
    )
    result = met.run.result(campaign.config)
    for language in ("hi", "bn"):
        alone = met.score.result(
            campaign.path / "data" / language,
            ("example", campaign.path / f"submissions/example/{language}.tsv"),
            "trunc:4",
            model=["InL2", "BM25(b=0.4)"],
            measure=["AP", "P@5"],
            fields="title,desc",
        )
        assert rows(result, "scores", FIGURES, collection=language) == rows(alone, "scores", FIGURES)
    qrels = ir_measures.read_trec_qrels(str(campaign.out / "trec/hi/qrels.txt"))
    run = ir_measures.read_trec_run(str(campaign.out / "trec/hi/example.InL2.run"))
    assert result.main.rows[0]["score"] == pytest.approx(ir_measures.AP.calc_aggregate(qrels, run), abs=1e-9)


@pytest.mark.parametrize("repeats", [1, 5])
def test_gold_equals_met_morph(campaign, repeats):
    campaign.edit("repeats = 5", f'repeats = {repeats}\nseed = 3\nmetrics = ["pairs", "emma", "lemma"]')
    file = campaign.path / "submissions/example/bn.tsv"
    file.write_text("".join(reversed(file.read_text("utf-8").splitlines(keepends=True))), encoding="utf-8")
    keys = ["system", "metric", "precision", "recall", "f", "accuracy", "p", "coverage", "signature"]
    alone = met.morph.result(
        campaign.path / "data/bn/gold-test.txt",
        ("example", file),
        "trunc:4",
        metric="pairs,emma,lemma",
        repeats=repeats,
        seed=3,
    )
    assert rows(met.run.result(campaign.config), "gold", keys) == rows(alone, "scores", keys)


def test_test_words_are_hidden_in_the_term_list_and_overlap_is_reported(campaign):
    test, train = (campaign.path / f"data/bn/gold-{part}.txt" for part in ("test", "train"))
    lines = test.read_text("utf-8").splitlines(keepends=True)
    train.write_text(train.read_text("utf-8") + "".join(lines[:2]), encoding="utf-8")
    result = met.run.result(campaign.config)
    terms = (campaign.out / "terms/bn.txt").read_text("utf-8").splitlines()
    test_words = [line.split("\t")[0] for line in lines]
    plain = set(met.terms(campaign.path / "data/bn")["word"])
    assert set(test_words) - plain
    assert terms == sorted(plain | set(test_words))
    keys = ["language", "terms", "bytes", "documents", "topics", "training_words", "test_words", "words_in_both"]
    size = (campaign.path / "data/bn/docs.trec").stat().st_size
    assert list(rows(result, "statistics", keys)[1].values()) == ["Bengali", len(terms), size, 24, 8, 27, 60, 2]
    assert campaign.stored()["languages"][1]["words_in_both"] == test_words[:2]
    assert "2 of the 60 test words" in result.table("pairs").notes[-1]


def test_a_bad_submission_fails_alone(campaign, cli):
    before = cli("run", campaign.config, "--format", "json").rows
    campaign.submit("<b>wrong", "hi", campaign.truncating("bn", 3))
    campaign.submit("binary", "bn", "").write_bytes(b"\xff\xfe\x00")
    campaign.submit("empty", "bn", "")
    campaign.submit("none", "hi", campaign.truncating("hi", 3))
    (campaign.path / "submissions/empty/hi.tsv").symlink_to("nowhere")
    campaign.edit('["trunc:4"]', '["trunc:4", "trunk:5"]')

    failed = cli("run", campaign.config)
    assert failed.status == 2
    assert "error: <b>wrong on hi failed: submissions/<b>wrong/hi.tsv matches almost nothing" in failed.err
    result = met.run.result(campaign.config)
    assert rows(result, "scores", ["p"], status="scored") == [{"p": row["p"]} for row in before]
    assert [(row["collection"], row["system"]) for row in result.table("failures").rows] == [
        *(("hi", name) for name in ("<b>wrong", "empty", "none (submission)", "trunk:5")),
        *(("bn", name) for name in ("binary", "empty", "trunk:5")),
    ]
    assert rows(result, "system-binary", ["language", "score"]) == [{"language": "Bengali", "score": "failed"}]
    page = (campaign.out / "report.html").read_text("utf-8")
    assert "matches almost nothing" in page
    assert "<b>wrong" not in page


def test_a_caller_in_python_cannot_miss_a_failure(campaign, recwarn):
    assert set(met.run(campaign.config)["status"]) == {"scored"}
    assert met.run(campaign.config, table="failures").empty
    assert not [each for each in recwarn if "failed" in str(each.message)]
    campaign.submit("wrong", "hi", campaign.truncating("bn", 3))
    for call in (met.run, lambda config: met.run.tables(config)["scores"], met.redraw):
        with pytest.warns(RuntimeWarning, match="wrong on hi failed: .* matches almost nothing") as said:
            frame = call(campaign.config)
        assert said.pop(RuntimeWarning).filename == __file__
        last = frame.iloc[-1]
        assert (last["collection"], last["system"], last["status"]) == ("hi", "wrong", "failed")
        assert "matches almost nothing" in last["failure"]
        assert frame["score"].dtype == float
        assert frame["score"].isna().tolist() == [False] * 4 + [True]


def test_topics_that_lack_the_field_are_noted_in_the_results(campaign):
    (campaign.path / "data/hi/topics.xml").unlink()
    lines = "".join(f"{number}\tकिसान\t{'नदी' * (number > 1)}\n" for number in range(1, 9))
    (campaign.path / "data/hi/topics.tsv").write_text("qid\ttitle\tdesc\n" + lines, encoding="utf-8")
    campaign.edit("repeats", 'fields = "desc"\nrepeats')
    met.run.result(campaign.config)
    assert any("no desc and retrieves nothing" in line for line in campaign.stored()["languages"][0]["notes"])


def test_a_fault_in_met_itself_fails_one_system_and_is_not_remembered(campaign, monkeypatch):
    evaluate = retrieving.evaluate
    with monkeypatch.context() as patched:
        patched.setattr(retrieving, "evaluate", lambda *given: 1 / 0 if given[1] == "example" else evaluate(*given))
        result = met.run.result(campaign.config)
    assert {row["system"] for row in result.main.rows if not row["failure"]} == {"trunc:4"}
    assert "ZeroDivisionError" in result.failures[0]
    assert not met.run.result(campaign.config).failures


def test_a_language_with_bad_data_fails_alone(campaign):
    (campaign.path / "data/hi/qrels.txt").write_text("999 0 x 1\n")
    result = met.run.result(campaign.config)
    assert {(row["collection"], row["status"]) for row in result.main.rows} == {("bn", "scored"), ("hi", "failed")}
    assert result.failures[0].startswith("hi failed: the topics and the qrels share no id: data/hi/qrels.txt")


def test_submissions_are_found_as_people_name_them_and_never_run(campaign, caplog):
    text, folder = campaign.truncating("hi", 3), campaign.path / "submissions"
    campaign.submit("spelt", "Hindi", text)
    campaign.submit("cmd:touch ran", "HI", text)
    campaign.submit("twice", "hi", text)
    (folder / "twice/hi.tsv.gz").write_bytes(gzip.compress(text.encode()))
    (folder / "packed").mkdir()
    (folder / "packed/hi.tsv.gz").write_bytes(gzip.compress(text.encode()))
    for other in ("hi.txt", "gu.tsv", "README.md", ".DS_Store"):
        (folder / "spelt" / other).write_text(text, encoding="utf-8")
    result = met.run.result(campaign.config)
    scores = {row["system"]: row["score"] for row in result.main.rows if row["collection"] == "hi"}
    assert scores["spelt"] == scores["cmd:touch ran"] == scores["packed"] != scores["example"]
    assert not (campaign.path / "ran").exists()
    assert len(result.failures) == 1
    assert "twice on hi failed: it has several files" in result.failures[0]
    assert "2 files are not scored: spelt/gu.tsv, spelt/hi.txt." in caplog.text
    assert rows(result, "leaderboard", ["collections"], system="spelt") == [{"collections": 1}]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_folder_name_that_is_not_utf_8_stops_nothing(campaign):
    campaign.submit("caf\udce9", "hi", campaign.truncating("hi", 3))
    campaign.submit("caf\udce9", "bn", campaign.truncating("hi", 3))
    result = met.run.result(campaign.config)
    assert result.main.rows[0]["system"] == r"caf\udce9"
    assert len(result.failures) == 1


def test_a_program_runs_in_the_configs_folder_and_sees_only_the_term_list(campaign, work_done):
    program = campaign.path / "stem.py"
    source = "import sys; w = sys.stdin.read(); open(sys.argv[1], 'w').write(w); [print(x[:%d]) for x in w.split()]"
    program.write_text(source % 4)
    campaign.edit('"trunc:4"', f'"trunc:4", "mine=cmd:{sys.executable} -X utf8 stem.py seen-{{lang}}"')
    result = met.run.result(campaign.config)
    for table, key in (("scores", "score"), ("gold", "f")):
        assert rows(result, table, [key], system="mine") == rows(result, table, [key], system="trunc:4")
    assert (campaign.path / "seen-bn").read_bytes() == (campaign.out / "terms/bn.txt").read_bytes()
    work_done()
    met.run.result(campaign.config)
    assert work_done() == (["bn", "hi"], [])
    program.write_text(source % 2)
    changed = met.run.result(campaign.config)
    assert work_done()[1] == ["bn mine", "hi mine"]
    assert rows(changed, "gold", ["f"], system="mine") != rows(result, "gold", ["f"], system="mine")


def test_languages_without_topics_or_without_a_collection(campaign):
    with_topics = rows(met.run.result(campaign.config), "gold", ["system", "f"])
    campaign.edit('[languages.hi]\ncollection = "data/hi"', "")
    for replacement in ('docs = "data/bn/docs.trec"', "# no documents"):
        campaign.edit(campaign.config.read_text().split("[languages.bn]\n")[1].splitlines()[0], replacement)
        result = met.run.result(campaign.config)
        assert result.main.name == "gold"
        assert rows(result, "gold", ["system", "f"]) == with_topics
    assert not (campaign.out / "trec").exists()


def test_term_lists_come_before_any_system(campaign, caplog):
    shutil.rmtree(campaign.path / "submissions")
    campaign.edit('systems = ["trunc:4"]', "")
    assert list(met.run(campaign.config)["language"]) == ["Hindi", "Bengali"]
    assert {"terms/hi.txt", "terms/bn.txt", "report.html"} <= set(campaign.files())
    assert "no file fits submissions/{system}/{lang}.tsv" in caplog.text


def test_against_and_a_listed_baseline(campaign):
    campaign.edit('["trunc:4"]', '["None", "trunc:4"]\nagainst = "trunc:4"')
    result = met.run.result(campaign.config)
    scores = rows(result, "scores", ["system", "baseline", "score"], collection="hi")
    assert [row["system"] for row in scores] == ["example", "none", "trunc:4"]
    assert {row["baseline"] for row in scores} == {scores[2]["score"]}
    assert {row["against"] for row in result.table("differences").rows} == {"trunc:4"}


def test_a_systems_table_names_its_reference_where_that_varies(campaign):
    campaign.submit("only-bn", "bn", campaign.truncating("bn", 3))
    campaign.edit("repeats", 'against = "only-bn"\nrepeats')
    result = met.run.result(campaign.config)
    assert "against" in [column.key for column in result.table("system-example").columns]
    assert rows(result, "system-example", ["against"]) == [{"against": "none"}, {"against": "only-bn"}]


def test_explanations_reach_the_report_and_leave_it_again(campaign, work_done):
    met.run.result(campaign.config)
    plain = campaign.files()
    met.run.result(campaign.config, explain=True)
    explained = campaign.files()
    assert b"example on hi: the topics that moved most" in explained["report.html"]
    met.redraw.result(campaign.out)
    assert campaign.files() == explained
    work_done()
    met.run.result(campaign.config)
    assert work_done() == ([], [])
    assert campaign.files() == plain


def test_the_demo_is_labelled_as_an_illustration(tmp_path, cli):
    for folder in ("configs", "runs/submissions", "data/hi", "data/bn", "data/ta"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    outcome = cli("run", tmp_path / "configs/demo.toml")
    assert outcome.status == 0
    assert "Language  Baseline MAP  MAP obtained  % improvement" in outcome.out
    out = tmp_path / "runs/demo"
    for text in (outcome.err, *((out / name).read_text("utf-8") for name in ("report.html", "tables/pairs.tex"))):
        assert "These results are illustrations" in text
    assert (out / "report-plots/leaderboard-mean-gain-intervals.pdf").exists()
