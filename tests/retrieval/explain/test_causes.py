import random

import pytest

import met
from met.retrieval.explain import explanation

WORDS = [stem + suffix for stem in ("walk", "talk", "wall", "tall", "mark") for suffix in ("", "s", "ed")]
KEYS = ["cause", "cause_word", "cause_partner", "undo_change", "why"]


def random_collection(seed):
    rng = random.Random(seed)
    documents = {f"d{n}": " ".join(rng.choices(WORDS, k=rng.randint(1, 5))) for n in range(40)}
    topics = {f"q{n}": " ".join(rng.sample(WORDS, 2)) for n in range(12)}
    return documents, topics, {topic: dict.fromkeys(rng.sample(list(documents), 3), 1) for topic in topics}


def one_topic(query, relevant, *others):
    return {"r": relevant} | {f"x{n}": text for n, text in enumerate(others)}, {"q": query}, {"q": {"r": 1}}


def cause(given, system, **options):
    return met.explain(given, system, table="topics", **options).iloc[-1][KEYS].fillna("").tolist()


@pytest.mark.parametrize("against", [None, {word: word[1:4] for word in WORDS}])
def test_undoing_a_cause_gives_back_what_is_said(against):
    given, system = random_collection(1), {word: word[:3] for word in WORDS}
    topics = met.explain(given, system, against=against, table="topics")
    assert topics["cause"].notna().tolist() == (topics["gain"] < 0).tolist()
    assert topics.equals(met.explain(given, system, against=against))
    named = topics.dropna(subset="undo_change")
    assert len(named) > 2
    for row in named.itertuples():
        is_lost = row.cause != "merges" and system[row.cause_word] != system[row.cause_partner]
        edited = system | {row.cause_word: system[row.cause_partner] if is_lost else "own"}
        after = met.score(given, edited, against=system, table="topics").query(f"topic == '{row.topic}'")
        assert after["difference"].iloc[-1] == pytest.approx(row.undo_change)
        assert (row.undo_change >= -row.gain / 2) == (row.cause != "other")


def test_a_merge_that_was_lost():
    found = cause(one_topic("cat", "cats", "dog"), "none", against={"cats": "cat"})
    assert found == ["lost-merge", "cats", "cat", 1, "cats parted from cat"]


def test_no_single_merge_does_it():
    given = one_topic("wall", "wall x y", "walk", "walt", "wald")
    assert cause(given, "trunc:3") == ["merges", "wall", "", 0.75, "no single merge: all with wall"]


def test_the_merge_that_gives_back_most_though_not_half():
    given = one_topic("wall tall mark", "wall x x x x x", "walk", "talk", "marl")
    found = cause(given, "trunc:3")
    assert found == ["other", "marl", "mark", pytest.approx(1 / 3 - 1 / 4), "no single merge; most: marl/mark"]


def test_with_several_terms_a_word_it_is_the_term_with_the_worst_share():
    given = random_collection(2)
    tables = met.explain.tables(given, "ngram:2")
    losing = tables["topics"].query("gain < 0").set_index("topic")
    assert set(losing["cause"]) == {"term"}
    worst = tables["terms"].sort_values("share", kind="stable").groupby("topic").first().loc[losing.index]
    assert losing["cause_share"].tolist() == pytest.approx(worst["share"].tolist())


@pytest.mark.parametrize("table", [None, "topics"])
def test_only_the_worst_topics_get_a_cause_unless_they_are_chosen(monkeypatch, table):
    given = random_collection(1)
    whole = met.explain(given, "trunc:3").query("gain < 0")
    monkeypatch.setattr(explanation, "_MOST_CAUSES", 1)
    assert met.explain(given, "trunc:3", table=table).dropna(subset="cause")["why"].tolist() == [whole["why"].iloc[-1]]
    assert met.explain(given, "trunc:3", table=table, topic=list(whole["topic"]))["why"].tolist() == list(whole["why"])
