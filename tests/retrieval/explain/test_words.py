"""Explanations of analysers of raw text, under any measure and request. Each edit is made, and scored again."""

import random
import re

import pytest

import met

STEMS = ["walk", "talk", "wall", "mark"]
WORDS = [stem + suffix for stem in STEMS for suffix in ("", "s", "ed")]


def collection(seed):
    rng = random.Random(seed)

    def text(least, most):
        words = rng.choices([*WORDS, "the"], k=rng.randint(least, most))
        return " ".join(rng.choice([word, word.title(), word.title() + ","]) for word in words)

    documents = [{"id": f"d{n}", "title": text(0, 3), "text": text(1, 9)} for n in range(25)]
    qrels = {f"q{n}": {f"d{d}": rng.choice([0, 1, 2, 2]) for d in rng.sample(range(25), 6)} for n in range(6)}
    return documents, {topic: text(1, 3) for topic in qrels}, qrels


def chain(keeps_original, overrides=()):
    def tokens(text):
        for at, word in enumerate(re.findall(r"\w+", text)):
            stem = dict(overrides).get(word.lower(), word.lower()[:3])
            if stem != "the":
                yield from ((term, at, word) for term in ([word.lower(), stem] if keeps_original else [stem]))

    return met.on_texts(tokens)


SETTINGS = [
    (False, {}),
    (True, {"model": "LuceneBM25"}),
    (True, {"model": "BM25", "measure": "nDCG@3"}),
    (False, {"model": "LuceneBM25", "operator": "and", "measure": "Bpref"}),
    (True, {"model": "LuceneBM25", "search": "title^2,text", "tie_breaker": 0.3, "measure": "SetP"}),
]


@pytest.mark.parametrize(("keeps_original", "options"), SETTINGS)
def test_each_edit_changes_the_score_as_predicted(keeps_original, options):
    given = collection(1)
    rows = met.explain(given, chain(keeps_original), table="merges", **options).to_dict("records")
    assert len(rows) > 3
    edited = [chain(keeps_original, {row["word"].lower(): row["edit"] + "!"}) for row in rows]
    scores = met.score(given, *edited, against=chain(keeps_original), **options)
    assert scores["difference"].tolist() == pytest.approx([row["map_change"] for row in rows], abs=1e-10)
    assert scores["wins"].tolist() == [row["topics_up"] for row in rows]


@pytest.mark.parametrize("options", [options for _, options in SETTINGS])
def test_each_merge_that_only_the_reference_makes_changes_the_score_as_predicted(options):
    given, apart = collection(2), {word: word for word in WORDS}
    rows = met.explain(given, chain(False, apart), against=chain(True), table="missed", **options).to_dict("records")
    assert len(rows) > 3
    edited = [chain(False, apart | {row["word"].lower(): row["edit"]}) for row in rows]
    scores = met.score(given, *edited, against=chain(False, apart), **options)
    assert scores["difference"].tolist() == pytest.approx([row["map_change"] for row in rows], abs=1e-10)


@pytest.mark.parametrize("measure", ["AP", "nDCG@5"])
@pytest.mark.parametrize(
    ("system", "against"), [(chain(True), "none"), (chain(False), "ngram:3"), ("trunc:4", chain(True))]
)
def test_shares_add_up_to_the_gain_though_words_are_dropped(system, against, measure):
    given = collection(3)
    given[1]["q0"] += " The"
    shares, gains = (
        met.explain(given, system, against=against, measure=measure, table=name) for name in ("terms", "topics")
    )
    assert shares.groupby("topic")["share"].sum().to_dict() == pytest.approx(dict(gains[["topic", "gain"]].values))
    assert gains["gain"].any()


def test_words_are_named_as_the_text_writes_them():
    documents = {"d1": "Walks, and Walks. (walks)", "d2": "Walled", "d3": "other"}
    tables = met.explain.tables((documents, {"q": "Walked?"}, {"q": {"d2": 1}}), chain(False), topic="q")
    assert tables["words"][["word", "term", "merged"]].values.tolist() == [["Walked", "wal", "Walks (3), Walled (1)"]]
    assert set(tables["merges"]["word"]) == {"Walked", "Walks", "Walled"}
    assert tables["documents"]["gained"].tolist() == ["Walled (1)"]


def test_a_score_that_is_no_sum_has_no_shares(cli, pets):
    assert "no sum over terms" in cli("explain", pets, "trunc:3", "--operator", "and", "--table", "terms").out


@pytest.mark.parametrize(
    ("indexing", "searching"),
    [("keywordRepeat | {} | removeDuplicates",) * 2, ("{}", "{} | synonymGraph synonyms=SYNONYMS")],
)
def test_an_edit_is_what_an_override_does_to_a_real_chain(lucene, write, indexing, searching):
    given, synonyms = collection(1), write("synonyms.txt", "walk, talk, stroll\n")

    def system(stemming):
        first, second = (f"standard | lowercase | {each.format(stemming)}" for each in (indexing, searching))
        return f"lucene:{first}(search='{second.replace('SYNONYMS', str(synonyms))}')"

    rows = met.explain(given, system("porterStem"), table="merges", model="LuceneBM25").to_dict("records")
    assert len(rows) > 2
    lists = [write(f"{at}.txt", f"{row['word'].lower()}\t{row['edit']}\n") for at, row in enumerate(rows)]
    edited = [system(f"stemmerOverride dictionary={each} | porterStem") for each in lists]
    scores = met.score(given, *edited, against=system("porterStem"), model="LuceneBM25")
    assert scores["difference"].tolist() == pytest.approx([row["map_change"] for row in rows], abs=1e-10)
