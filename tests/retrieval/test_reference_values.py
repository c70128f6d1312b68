"""Figures from Terrier 5.11 and from a plain scorer, on real collections."""

import csv
from functools import partial

import pytest
from nltk.stem import PorterStemmer

import met
from met.collection.load import load_collection

# MAP with Terrier's Porter stemmer, and without stemming.
VASWANI = {
    "DPH": (0.283614, 0.212864), "BM25": (0.296517, 0.218877), "TF_IDF": (0.290905, 0.211449),
    "InL2": (0.294791, 0.214968), "PL2": (0.276257, 0.201289), "LemurTF_IDF": (0.268149, 0.206157),
    "InB2": (0.303753, 0.230186), "In_expB2": (0.303788, 0.229629), "In_expC2": (0.298027, 0.219803),
    "IFB2": (0.304421, 0.229230), "BB2": (0.306086, 0.229401), "DLH13": (0.290191, 0.212025),
    "DFRee": (0.283798, 0.211272), "DirichletLM": (0.196005, 0.168504), "Hiemstra_LM": (0.253518, 0.199168),
}  # fmt: skip


@pytest.fixture(scope="module")
def score_vaswani(shared, tmp_path_factory):
    """Terrier's tokeniser discards words of over 20 letters, and Vaswani has one, so it joins the stop list."""
    folder, stop_list = shared / "ir/vaswani", tmp_path_factory.mktemp("vaswani") / "stop.txt"
    (overlong,) = (word for word in met.terms(folder)["word"] if len(word) > 20)
    stop_list.write_text(f"{overlong}\n" + (shared / "ir/stopwords/terrier-en.txt").read_text())
    return partial(met.score, folder, PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem, stopwords=stop_list)


def test_vaswani_with_every_model(score_vaswani):
    scores = score_vaswani(model=[*VASWANI, "BM25(b=0.4)"]).set_index("model")
    for model, expected in VASWANI.items():
        assert (scores["score"][model], scores["baseline"][model]) == pytest.approx(expected, abs=1e-6), model
    assert scores["score"]["BM25(b=0.4)"] == pytest.approx(0.299168, abs=1e-6)


def test_vaswani_with_other_measures(score_vaswani):
    scores = score_vaswani(measure=["recall_1000", "P_10", "num_rel_ret"])
    assert list(scores["score"]) == pytest.approx([0.9359, 0.3677, 1941], abs=5e-5)


@pytest.mark.parametrize("language", ["bn", "gu", "hi", "mr", "or", "ta"])
def test_bible_headings(shared, language):
    name = f"bible-headings/{language}"
    with (shared / "ir/reference.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["collection"] == name]
    assert len(rows) == 6
    assert len(met.terms(shared / "ir" / name)) == int(rows[0]["term list"])
    scores = met.score(shared / "ir" / name, "trunc:4", model=[row["model"] for row in rows]).set_index("model")
    for row in rows:
        column = "baseline" if row["system"] == "none" else "score"
        assert scores[column][row["model"]] == pytest.approx(float(row["MAP"]), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "documents", "topics", "judgments"),
    [("cranfield", 1400, 225, 1837), ("cisi", 1460, 76, 3114), ("cacm", 3204, 52, 796)],
)
def test_classic_collections_in_their_own_files(shared, name, documents, topics, judgments):
    collection = load_collection(shared / "ir" / name)
    qrels = collection.judged.qrels
    assert (len(collection.docnos), len(collection.judged.topics), qrels.height) == (documents, topics, judgments)
    assert not qrels["document"].has_nulls()
    assert set(collection.judged.topics) <= set(collection.topics["id"])
    # Judged against the wrong topics, MAP is near 0.01.
    assert met.score(shared / "ir" / name, "none")["score"][0] > 0.17
