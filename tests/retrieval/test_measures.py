import pytest
import pytrec_eval

import met
from met.retrieval.measures import measure_names
from tests.retrieval import plain_scorer

DOCUMENTS = {"a": "fox fox fox", "b": "fox fox hen", "c": "fox hen hen", "d": "fox hen hen hen", "e": "owl"}
TOPICS = {"1": "fox", "2": "owl"}


def scores(collection, *measures, **options):
    return list(met.score(collection, "none", measure=list(measures), **options)["score"])


def test_measures_asked_together_equal_each_asked_alone():
    collection = DOCUMENTS, TOPICS, {"1": {"b": 0, "c": 1, "d": 2}, "2": {"e": 1}}
    measures = [
        "nDCG(gains={0:0,1:1,2:10})", "nDCG", "AP(judged_only=True)", "NumRet", "nDCG(judged_only=True)@3", "P(rel=2)@4",
        "IPrec@0.501", "IPrec@0.502", "RR@2", "P@2", "Judged@2", "Bpref", "SetF", "SetP", "NumQ", "NumRel",
    ]  # fmt: skip
    alone = {measure: scores(collection, measure)[0] for measure in measures}
    for order in (measures, measures[::-1], measures[2:]):
        assert scores(collection, *order) == [alone[measure] for measure in order]
    # Topic 1 ranks a, b, c, d.
    assert alone["nDCG(gains={0:0,1:1,2:10})"] == pytest.approx(((0.5 + 4.30677) / 10.63093 + 1) / 2)
    assert alone["nDCG(judged_only=True)@3"] == pytest.approx(((0.63093 + 1) / 2.63093 + 1) / 2)
    assert (alone["NumRet"], alone["P(rel=2)@4"], alone["RR@2"]) == (5, 0.125, 0.5)


def test_a_cutoff_above_1000_deepens_the_run_for_that_measure_alone(tmp_path):
    documents = {f"d{n}": "fox" for n in range(1600)}
    qrels = {"1": {f"d{n}": 1 for n in range(0, 1600, 4)}}
    collection = documents, {"1": "fox"}, qrels
    shallow = scores(collection, "AP", "NumRet", "R@1000", "nDCG")
    together = scores(collection, "R@5000", "R@1200", "AP", "NumRet", "R@1000", "nDCG", out=tmp_path)
    assert together == [1, 0.75, *shallow] and shallow[1:3] == [1000, 0.625]
    for name, measure, printed in [("InL2", "set_recall", 1), ("InL2.top1000", "map", shallow[0])]:
        with (tmp_path / f"none.{name}.run").open() as run:
            assert plain_scorer.trec_eval(qrels, pytrec_eval.parse_run(run), measure)["1"] == pytest.approx(printed)


@pytest.mark.parametrize(
    ("measure", "grades", "is_defined"),
    [
        ("Bpref", {"b": 1}, False),
        ("infAP", {"b": 1}, False),
        ("P(judged_only=True)@1", {"b": 1}, False),
        ("nDCG(judged_only=True)", {"b": 1, "c": 2}, False),
        ("Bpref", {"a": -1, "b": 1, "absent": 0}, False),
        ("Bpref", {"a": 0, "b": 1}, True),
        ("Bpref(rel=2)", {"a": 1, "b": 2}, True),
        ("Judged@2", {"b": 1}, True),
    ],
)
def test_some_measures_need_a_document_judged_non_relevant(cli, make_collection, measure, grades, is_defined):
    folder = make_collection(DOCUMENTS, TOPICS, {"1": grades, "2": {"e": 1}})
    row, other = cli("score", folder, "trunc:1", "--measure", measure, "--measure", "AP", "--format", "json").rows
    assert other == cli("score", folder, "trunc:1", "--format", "json").rows[0]
    assert [row[key] is not None for key in ("score", "baseline", "difference", "p", "wins")] == [is_defined] * 5
    assert any("is undefined" in warning for warning in row["warnings"]) != is_defined


def test_an_undefined_measure_has_one_note_and_breaks_no_table(cli, make_collection, tmp_path):
    folder = make_collection(DOCUMENTS, TOPICS, {"1": {"b": 1}, "2": {"e": 1}})
    options = ["--measure", "Bpref", "--model", "InL2", "--model", "BM25", "--out", tmp_path / "out"]
    shown = cli("score", folder, "trunc:1", "trunc:2", *options, "--report", tmp_path / "report.html")
    assert shown.status == 0 and shown.out.count("Bpref is undefined") == 1 and "n/a" in shown.out
    assert met.score(folder, "trunc:1", measure="Bpref", table="topics")["score"].isna().tolist() == [True, True]
    refused = cli("tune", folder, "trunc:[1, 2]", "--measure", "Bpref")
    assert refused.status == 2 and "judged non-relevant" in refused.err


@pytest.mark.parametrize("name", ["RR", "P@5", "AP(rel=2)@10", "IPrec@0.5", "nDCG(gains={1:3},judged_only=True)@10"])
def test_a_measure_keeps_its_parameters(name):
    assert measure_names([name.replace("nDCG", "ndcg")]) == (name,)


@pytest.mark.parametrize(
    "name", ["P@", "P@5@3", "P@x", "P@-1", "P(5)", "P(**{})@5", "AP()()", "AP(rel=2).x", "P@5;P@3"]
)
def test_a_malformed_measure_is_refused(name):
    with pytest.raises(met.MetError, match="unknown measure"):
        measure_names([name])
