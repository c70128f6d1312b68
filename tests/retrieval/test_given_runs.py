import random

import ir_measures
import pytest

import met

QRELS = "1 0 a 1\n1 0 b 0\n2 0 c 2\n2 0 gone 1\n"
RUN = "1 Q0 b 1 2.5 t\n1 Q0 a 2 1.5 t\n2 Q0 c 1 9 t\n"


@pytest.fixture
def score(write):
    def score_run(text, **options):
        return met.score(write("only/qrels.txt", QRELS).parent, f"run:{write('r.run', text)}", **options).iloc[0]

    return score_run


@pytest.mark.parametrize("seed", range(5))
def test_scores_are_trec_evals_whatever_the_ranks_and_the_order_of_lines(write, seed):
    rng = random.Random(seed)
    documents = [f"d{n}" for n in range(40)]
    qrels = write(
        "qrels.txt",
        "".join(f"q{t} 0 {d} {rng.choice([0, 1, 2])}\n" for t in range(8) for d in rng.sample(documents, 12)),
    )
    lines = [
        f"q{t} Q0 {d} {rng.randint(0, 9)} {rng.randint(-3, 3) / 2} x\n"
        for t in range(1, 10)
        for d in rng.sample(documents, 25)
    ]
    run = write("x.run", "".join(rng.sample(lines, len(lines))))
    measures = [ir_measures.AP, ir_measures.nDCG @ 10, ir_measures.P @ 5, ir_measures.Bpref, ir_measures.RR]
    judged, ranked = list(ir_measures.read_trec_qrels(str(qrels))), list(ir_measures.read_trec_run(str(run)))
    expected = ir_measures.pytrec_eval.calc_aggregate(measures, judged, ranked)
    rows = met.score(qrels, f"run:{run}", measure=list(map(str, measures)))
    assert dict(zip(rows["measure"], rows["score"], strict=True)) == pytest.approx(
        {str(m): v for m, v in expected.items()}
    )
    assert "1 of 8 topics is not in the run, and scores 0: 'q0'" in rows["warnings"][0]


def test_a_run_that_met_wrote_scores_as_its_system_did(data, tmp_path):
    first = met.score(data / "hi", "s=trunc:4", out=tmp_path / "runs")
    again = met.score(data / "hi", f"run:{tmp_path}/runs/s.InL2.run", model=["InL2", "BM25"])
    assert again["system"].tolist() == ["s.InL2"] * 2
    assert again["score"].tolist() == [first["score"][0]] * 2
    assert again.iloc[0][["baseline", "p", "wins"]].tolist() == first.iloc[0][["baseline", "p", "wins"]].tolist()


def test_ids_with_spaces_come_back(write, tmp_path):
    write("c/docs.tsv", "d 1\tcats\nd 2\tdogs\n")
    write("c/topics.tsv", "q 1\tcat\n")
    folder = write("c/qrels.tsv", "query-id\tcorpus-id\tscore\nq 1\td 1\t1\n").parent
    met.score(folder, "s=trunc:3", out=tmp_path / "runs")
    assert met.score(folder, f"run:{tmp_path}/runs/s.InL2.run")["score"][0] == 1


def test_without_documents_the_first_run_is_the_reference(write, cli, tmp_path):
    folder, runs = (
        write("only/qrels.txt", QRELS).parent,
        [write("old.run", RUN), write("new.run", RUN.replace("1.5", "3"))],
    )
    arguments = "score", folder, *(f"run:{each}" for each in runs)
    rows = cli(*arguments, "--format", "json").rows
    assert [(row["system"], row["against"], row["score"]) for row in rows] == [
        ("old", "old", 0.5),
        ("new", "old", 0.75),
    ]
    printed = cli(*arguments, "--explain", "--report", tmp_path / "r.html", "--out", tmp_path / "out")
    assert "only: retrieval against old (MAP)" in printed.out
    assert (tmp_path / "out/new.run.run").read_text().startswith("1 Q0 a 1 3.0")
    assert "has no documents" in cli(*arguments, "trunc:4").err
    assert "has no documents" in cli("terms", folder).err


def test_a_campaign_of_runs_is_stored_and_drawn_again(write, cli, tmp_path):
    write("qrels.txt", QRELS), write("x.run", RUN), write("y.run", RUN.replace("1.5", "3")), write("bad.run", "1 Q0\n")
    config = write("c.toml", 'systems = ["run:x.run", "run:y.run"]\n[languages.any]\nqrels = "qrels.txt"\n')
    assert [row["score"] for row in cli("run", config, "--format", "json").rows] == [0.5, 0.75]
    write("y.run", RUN)
    assert [row["score"] for row in cli("run", config, "--format", "json").rows] == [0.5, 0.5]
    assert [row["score"] for row in cli("report", tmp_path / "runs/c", "--format", "json").rows] == [0.5, 0.5]
    failed = cli("run", write("c.toml", config.read_text().replace("y.run", "bad.run")))
    assert (failed.status, "bad.run, line 1" in failed.err) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + RUN.replace("\n", "\r\n\r\n"),
        RUN.replace(" ", "\t"),
        RUN.replace(" ", ";").replace(".", ","),
        RUN.replace(" t\n", "\n"),
        "qid,docno,score\n1,b,2.5\n1,a,1.5\n2,c,9\n",
    ],
)
def test_a_run_as_people_save_it(score, text):
    assert score(text)["signature"] == score(RUN)["signature"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RUN + "1 Q0 b 3 0.5 t\n", "line 4: document 'b' is retrieved again for topic '1', as on line 1"),
        (RUN + "2 Q0 d 2 0.", "line 4: expected the columns"),
        (RUN + "2 Q0 d e 2 0.5 t\n", "line 4: expected the columns"),
        (RUN + "2 Q0 d 2 NaN t\n", "line 4: the score 'NaN' is no finite number"),
        (RUN + "2 Q0 d 0.5 2 t\n", "line 4: the rank '0.5' is no whole number"),
        (QRELS, "line 1: expected the columns"),
        ("\n", "holds no run"),
        ("9 Q0 a 1 1 t\n", "the judged topics and the run share no id"),
        ("01 Q0 a 1 1 t\n001 Q0 a 1 1 t\n2 Q0 c 1 1 t\n", "leading zeros"),
        (RUN.replace(" a ", " A "), "letter case"),
        ("1 Q0 x 1 1 t\n", "the judged documents and the run share no id"),
    ],
)
def test_a_faulty_run_is_refused(score, text, message):
    with pytest.raises(met.MetError, match=message):
        score(text)


def test_depth_cuts_a_run_in_trec_evals_order(score):
    row = score("1 Q0 a 1 1 t\n1 Q0 b 2 1 t\n2 Q0 c 1 1 t\n", depth=1)
    assert row["score"] == 0.25
    assert any("only the first counts" in each for each in row["warnings"])


def test_a_run_that_stops_early_says_so_where_the_measure_reads_on(data, tmp_path):
    met.score(data / "hi", "s=trunc:4", depth=2, out=tmp_path / "runs")
    rows = met.score(data / "hi", f"run:{tmp_path}/runs/s.InL2.run", measure=["AP", "P@2"])
    assert [any("stops at 2" in each for each in warnings) for warnings in rows["warnings"]] == [True, False]


def test_a_run_has_no_words(write, pets):
    run = f"run:{write('r.run', '1 Q0 d1 1 1 t')}"
    for call in (met.explain, met.analyse):
        with pytest.raises(met.MetError, match="is a run"):
            call(pets, run)


def test_the_signature_holds_the_references_settings(write, pets):
    rows = met.score(pets, f"run:{write('r.run', '1 Q0 d1 1 1 t')}", model=["InL2", "BM25"])
    assert rows["signature"].nunique() == 2


def test_a_query_does_not_retrieve_itself_in_a_run_either(make_collection, write):
    folder = make_collection(
        {"a": "cats purr", "b": "cats purr loudly", "c": "dogs"}, {"a": "cats purr"}, {"a": {"b": 1}}
    )
    run = write("r.run", "a Q0 a 1 2 t\na Q0 b 2 1 t\n")
    [row] = met.score(folder, f"run:{run}").to_dict("records")
    assert (row["baseline"], row["score"], "self:excluded" in row["signature"]) == (1, 1, True)
