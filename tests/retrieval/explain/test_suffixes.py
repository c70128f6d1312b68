"""Each topic asks for one word. A row's figures are checked by making its edits one by one, and scoring again."""

import pytest

import met

STEMS = ["bank", "corn", "flow", "hamm", "ladd", "moth", "numb", "pond"]


def collection(cases):
    """A case is a query, the text of its relevant document, and that of another, which wins a tie."""
    documents = {f"{kind}{n}": text for n, case in enumerate(cases) for kind, text in zip("rx", case[1:], strict=True)}
    topics = {f"q{n}": query for n, (query, *_) in enumerate(cases)}
    return documents, topics, {f"q{n}": {f"r{n}": 1} for n in range(len(cases))}


def plurals(stems):
    return [(stem + "s", stem, "filler") for stem in stems]


def changes(given, system, edits):
    return met.score(given, *(system | {word: term} for word, term in edits), against=system)["difference"].tolist()


def test_a_pair_is_one_row_that_counts_two_words_once():
    given = collection([(stem, f"{stem} filler", f"{stem}er {stem}er") for stem in STEMS])
    system = {stem + suffix: stem for stem in STEMS for suffix in ("", "er")}
    tables = met.explain.tables(given, system)
    (row,) = tables["merge-suffixes"].to_dict("records")
    assert len(tables["merges"]) == 16
    assert (row["pair"], row["words"], row["stems_up"], row["topics_up"], row["topics_down"]) == (
        "-er / -∅",
        8,
        8,
        8,
        0,
    )
    assert row["map_change"] == pytest.approx(sum(changes(given, system, [(stem, "own") for stem in STEMS])))
    assert row["map_change"] == pytest.approx(0.5)


def test_a_row_nets_in_losses_from_words_that_no_relevant_document_has():
    given = collection([*plurals(STEMS), ("news", "news filler", "new new")])
    tables = met.explain.tables(given, "none")
    (row,) = tables["missed-suffixes"].to_dict("records")
    made = changes(given, {"filler": "filler"}, [(stem, stem + "s") for stem in [*STEMS, "new"]])
    assert made[-1] < 0
    assert row["map_change"] == pytest.approx(sum(made))
    assert (row["pair"], row["stems_up"], row["stems_down"], row["topics_down"]) == ("-s / -∅", 8, 1, 1)
    assert sorted(tables["missed"]["word"]) == STEMS


def carried_by_one_stem():
    documents, topics, qrels = collection(plurals(STEMS[:5]))
    copies = [f"again{n}" for n in range(20)]
    return documents, topics | dict.fromkeys(copies, topics["q0"]), qrels | dict.fromkeys(copies, qrels["q0"])


@pytest.mark.parametrize(
    ("given", "rows"),
    [
        pytest.param(collection(plurals(STEMS[:5])), 1, id="enough"),
        pytest.param(collection(plurals(STEMS[:4])), 0, id="few topics"),
        pytest.param(collection(plurals(STEMS[:3] * 2)), 0, id="few stems"),
        pytest.param(collection(plurals(["bank", "banker", "banking", "banknote", "corn"])), 0, id="forms of one"),
        pytest.param(carried_by_one_stem(), 0, id="carried by one"),
    ],
)
def test_a_row_needs_support(given, rows):
    assert len(met.explain(given, "none", table="missed-suffixes")) == rows


def test_a_gain_from_leaving_a_term_is_no_missed_merge():
    given = collection([("corner", "corner filler", "corn corn"), ("cornet", "cornet corner", "filler")])
    system = {"corner": "corn"}
    assert changes(given, system, [("corner", "cornet")])[0] > 0
    assert "corner" not in set(met.explain(given, system, table="missed")["word"])
