"""Every predicted change is checked by making the edit and scoring again."""

import shutil

import numpy as np
import pytest

import met
from met.analysers.systems import Loader
from met.collection.load import load_collection
from met.options import Retrieval
from met.retrieval.evaluation import evaluate
from met.retrieval.explain.ranker import ABSENT, Ranker
from met.retrieval.models import FORMULAS
from met.retrieval.rewriting import Rewriting
from met.retrieval.run import DEPTH

STEMS = ["walk", "talk", "wall", "tall", "mark", "market"]
WORDS = [stem + suffix for stem in STEMS for suffix in ("", "s", "ed", "ing")]


def random_collection(write, rng, documents, longest, relevant):
    """Few words and short documents, so that scores tie often, at the cut too."""
    shares = rng.dirichlet(np.full(len(WORDS) + 2, 0.7))

    def text(length):
        return " ".join(rng.choice([*WORDS, "the", "42"], length, p=shares))

    ids = rng.permutation(documents)
    write("c/docs.tsv", "".join(f"d{n}\t{text(rng.integers(1, longest))}\n" for n in ids))
    titles = [" ".join(rng.choice([*WORDS, "walker", "the"], rng.integers(1, 6))) for _ in range(6)]
    write("c/topics.tsv", "".join(f"q{n}\t{title}\n" for n, title in enumerate(titles)))
    judged = [(n, d) for n in range(7) for d in rng.choice(documents + 1, rng.integers(1, relevant), replace=False)]
    write("c/qrels.txt", "".join(f"q{n} 0 d{d} {int(rng.random() < 0.9)}\n" for n, d in judged))
    return write("c/stopwords.txt", "the\n").parent


def random_system(rng):
    def analysis(word):
        stem = max((stem for stem in STEMS if word.startswith(stem)), key=len)
        return rng.choice([f"{stem} +X", word[:3], word, f"{stem} {word[-1]}", "+X"], p=[0.5, 0.2, 0.15, 0.1, 0.05])

    return {word: analysis(word).split() for word in [*WORDS, "walker"]}


def per_topic(given, system, model):
    collection = load_collection(given)
    analyses = Loader().system(system).analyser(collection.lexicon)
    return np.array(evaluate(Rewriting(collection, analyses), "", Retrieval(models=model))[0].values)


def check_edits(collection, system, model, rows):
    before = per_topic(collection, system, model)
    for row in rows:
        changes = per_topic(collection, system | {row["word"]: [row["edit"]]}, model) - before
        assert row["ap_change"] == pytest.approx(changes.sum(), abs=1e-10), row
        assert row["map_change"] == pytest.approx(changes.mean(), abs=1e-10)
        assert (row["topics_up"], row["topics_down"]) == ((changes > 1e-12).sum(), (changes < -1e-12).sum())


def some(rng, rows, count):
    return [rows[at] for at in rng.permutation(len(rows))[:count]]


@pytest.mark.parametrize(("seed", "model"), list(enumerate(name for name, each in FORMULAS.items() if each.term_score)))
def test_every_model(write, seed, model):
    rng = np.random.default_rng(seed)
    collection, system = random_collection(write, rng, 60, 12, 10), random_system(rng)
    result = met.explain.result(collection, system, model=model)
    merges, missed = result.table("merges").rows, result.table("missed").rows
    assert merges and missed
    assert all(row["map_change"] > 0 for row in missed)
    check_edits(collection, system, model, some(rng, merges, 3) + some(rng, missed, 3))


@pytest.mark.parametrize(
    ("seed", "model", "documents", "relevant"),
    [(1, "InL2", 2500, 6), (2, "BM25", 2500, 60), (3, "InL2", 12000, 60), (4, "DirichletLM", 12000, 40)],
)
def test_ties_and_the_cut_at_1000(write, seed, model, documents, relevant):
    rng = np.random.default_rng(seed)
    collection, system = random_collection(write, rng, documents, 6, relevant), random_system(rng)
    result = met.explain.result(collection, system, model=model)
    rows = [*some(rng, result.table("merges").rows, 12), *some(rng, result.table("missed").rows, 12)]
    assert len(rows) > 12
    check_edits(collection, system, model, rows)


@pytest.mark.parametrize(("model", "longest"), [("BM25", 14), ("IFB2", 24)])
@pytest.mark.parametrize("seed", range(2))
def test_edits_that_turn_an_idf_negative_or_back(write, model, longest, seed):
    rng = np.random.default_rng(seed)
    collection = random_collection(write, rng, 24, longest, 8)
    system = {word: [word[: rng.choice([3, 3, 3, 9])]] for word in [*WORDS, "walker"]}
    result = met.explain.result(collection, system, model=model)
    merges = result.table("merges").rows
    check_edits(collection, system, model, [*merges, *result.table("missed").rows])
    before = per_topic(collection, system, model)
    for word in system.keys() - {row["word"] for row in merges}:
        assert per_topic(collection, system | {word: ["own"]}, model) == pytest.approx(before), word


def test_queries_that_are_documents():
    rng = np.random.default_rng(1)
    documents = {f"d{n}": " ".join(rng.choice(WORDS, 4)) for n in range(40)}
    topics = {f"d{n}": documents[f"d{n}"] for n in range(5)}
    qrels = {topic: {f"d{n}": 1 for n in rng.integers(5, 40, 4)} for topic in topics}
    collection, system = (documents, topics, qrels), {word: [word[:4]] for word in WORDS}
    check_edits(collection, system, "InL2", met.explain.result(collection, system, table="merges").main.rows)
    shares = met.explain(collection, system, table="terms")["share"].sum()
    assert shares == pytest.approx(
        (per_topic(collection, system, "InL2") - per_topic(collection, "none", "InL2")).sum()
    )


def test_a_merge_that_is_not_listed_changes_nothing(write):
    rng = np.random.default_rng(7)
    collection = random_collection(write, rng, 30, 4, 3)
    system = {word: [word[:4]] for word in [*WORDS, "walker"]}
    listed = set(met.explain(collection, system, table="merges")["word"])
    before = per_topic(collection, system, "InL2")
    moving = {word for word in system if (per_topic(collection, system | {word: ["own"]}, "InL2") != before).any()}
    assert listed == moving
    assert 0 < len(moving) < len(system)


def test_against_lists_only_the_merges_on_which_two_systems_differ(write):
    rng = np.random.default_rng(4)
    collection = random_collection(write, rng, 80, 8, 10)
    old = {word: [word[:4]] for word in [*WORDS, "walker"]}
    new = old | {"walking": ["talk"], "marks": ["marks"]}
    result = met.explain.result(collection, new, against=old)
    merges, missed = result.table("merges").rows, result.table("missed").rows
    assert merges and missed
    assert all("walking" in (row["word"], row["partner"]) for row in merges)
    assert all({"walking", "marks"} & {row["word"], row["partner"]} for row in missed)
    check_edits(collection, new, "InL2", [*merges, *missed])


@pytest.mark.parametrize(("system", "against"), [("ngram:3", None), ("ngram:3", "ngram:4"), ("trunc:3", "ngram:2")])
@pytest.mark.parametrize("model", ["InL2", "BM25"])
def test_shares_add_up_to_each_topics_gain(write, system, against, model):
    collection = random_collection(write, np.random.default_rng(5), 1500, 8, 30)
    shares = (
        met.explain(collection, system, against=against, model=model, table="terms").groupby("topic")["share"].sum()
    )
    gains = per_topic(collection, system, model) - per_topic(collection, against or "none", model)
    assert np.abs(gains).sum() > 0
    assert shares.reindex(load_collection(collection).judged.topics, fill_value=0).to_numpy() == pytest.approx(
        gains, abs=1e-12
    )


def test_real_text(shared, tmp_path):
    collection = shutil.copytree(shared / "ir/vaswani", tmp_path / "vaswani")
    shutil.copy(shared / "ir/stopwords/terrier-en.txt", collection / "stopwords.txt")
    system = {word: [word[:5]] for word in met.terms(collection)["word"]}
    result = met.explain.result(collection, system, top=2)
    check_edits(collection, system, "InL2", [*result.table("merges").rows, *result.table("missed").rows])


@pytest.mark.parametrize("relevant", [3, 40, 900])
@pytest.mark.parametrize("levels", [2, 300, 10**9])
def test_the_quick_ways_to_average_precision_equal_the_engines_ranking(write, relevant, levels):
    rng = np.random.default_rng(relevant + levels)
    collection, documents = load_collection(random_collection(write, rng, 1400, 2, 2)), np.arange(1400)
    chosen = np.sort(rng.choice(documents, relevant, replace=False))
    ranker = Ranker(collection.counts.documents["id_order"].to_numpy(), chosen, relevant + 1, DEPTH)
    scores = rng.integers(-1, levels, (30, 1400)) + rng.integers(2, size=(30, 1400)) * 1e-12
    scores[rng.random(scores.shape) < np.linspace(0, 1, 30)[:, None]] = ABSENT
    scores[rng.random(scores.shape) < 0.01] = np.nan
    ranks = [np.flatnonzero(np.isin(row, chosen)) + 1 for row in ranker.rankings(scores, documents)]
    expected = [(np.arange(1, len(row) + 1) / row).sum() / (relevant + 1) for row in ranks]
    assert ranker.average_precisions(scores, documents) == pytest.approx(expected, abs=1e-12)
