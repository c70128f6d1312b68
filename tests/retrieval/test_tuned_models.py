import ir_measures
import numpy as np
import pytest

import met
from met.collection.load import load_collection
from met.collection.splits import parts_of

VALUES = (0.0, 0.5, 1.0)
TUNED = "BM25(b=[0.0, 0.5, 1.0])"


@pytest.fixture
def mixed(make_collection):
    """Documents of very unlike lengths, and topics on which no one setting is best."""
    random = np.random.default_rng(3)
    words = [first + second + end for first in "bcdfgh" for second in "aeiou" for end in ("nx", "ny")]
    documents = {f"d{at}": " ".join(random.choice(words, random.integers(3, 90))) for at in range(80)}
    topics = {str(at): " ".join(random.choice(documents[f"d{at}"].split(), 3)) for at in range(41)}
    return make_collection(documents, topics, {str(at): {f"d{at}": 1, f"d{at + 40}": 1} for at in range(40)})


def test_each_fold_has_the_setting_that_the_other_folds_chose_for_that_system(mixed):
    fixed = met.score(mixed, "trunc:3", model=[f"BM25(b={b})" for b in VALUES], table="topics")
    found = met.score.tables(mixed, "trunc:3", model="bm25( b=[0.0,0.5, 1.0])")
    part = dict(parts_of(load_collection(mixed).judged.qrels, 5).iter_rows())
    folds, chosen = np.array([part[topic] for topic in found["topics"]["topic"]]), set()
    for key in ("baseline", "score"):
        values = fixed[key].to_numpy().reshape(len(VALUES), -1)
        choices = [values[:, folds != fold].mean(axis=1).argmax() for fold in folds]
        assert found["topics"][key].tolist() == values[choices, range(len(folds))].tolist()
        chosen |= set(choices)
    assert len(chosen) > 1 and found["scores"]["model"][0] == TUNED
    assert found["model-choices"].groupby("system")["folds"].sum().to_dict() == {"none": 5, "trunc:3": 5}


def test_the_written_run_gives_the_scores_under_trec_eval(mixed, tmp_path):
    rows = met.score(mixed, "trunc:3", model=[TUNED, "InL2"], measure=["nDCG@5", "AP"], out=tmp_path / "out")
    (run,) = (tmp_path / "out").glob("trunc*BM25*.run")
    qrels = ir_measures.read_trec_qrels(str(tmp_path / "out/qrels.txt"))
    measured = ir_measures.calc_aggregate(
        [ir_measures.nDCG @ 5, ir_measures.AP], qrels, ir_measures.read_trec_run(str(run))
    )
    assert rows["score"][:2].tolist() == pytest.approx([measured[ir_measures.nDCG @ 5], measured[ir_measures.AP]])
    assert "|tuned_by:nDCG@5|" in rows["signature"][1] and "\n40 Q0" in run.read_text()
    assert rows["score"][3] == met.score(mixed, "trunc:3")["score"][0]


def test_terrier_tunes_to_the_same_score(mixed, java):
    native, real = (met.score(mixed, "trunc:3", model=TUNED, engine=engine) for engine in ("native", "terrier"))
    assert real["score"][0] == pytest.approx(native["score"][0])


def test_tuned_results_are_stored_whole(mixed, tmp_path):
    results = met.Experiment(mixed, "trunc:3", model=[TUNED, "InL2(c=[1, 7])"]).run()
    results.save(tmp_path / "results.json")
    assert met.Results.read(tmp_path / "results.json").evaluations == results.evaluations


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["score", "trunc:3", "--model", "BM25(b=[0.5, 7])"], "from 0 to 1, not 7"),
        (["score", "trunc:3", "--model", "BM25(b=[0.5])"], "nothing to choose"),
        (["score", "trunc:3", "--model", TUNED, "--measure", "Bpref"], "tuned by the first measure"),
        (["score", "trunc:3", "--model", TUNED, "--explain"], "needs one setting"),
        (["explain", "trunc:3", "--model", TUNED], "needs one setting"),
        (["tune", "trunc:[3, 4]", "--model", TUNED], "needs one setting"),
    ],
)
def test_what_cannot_be_tuned_is_refused(cli, mixed, arguments, said):
    outcome = cli(arguments[0], mixed, *arguments[1:])
    assert outcome.status == 2 and said in outcome.err


def test_one_topic_leaves_nothing_to_hold_out(make_collection):
    with pytest.raises(met.MetError, match="none can be held out"):
        met.score(make_collection({"a": "cats", "b": "dogs"}, {"1": "cat"}, {"1": {"a": 1}}), "trunc:3", model=TUNED)
