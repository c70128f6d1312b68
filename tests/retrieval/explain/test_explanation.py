from pathlib import Path

import pytest
from rich.cells import cell_len

import met

ROOT = Path(__file__).parents[3]
HINDI, EXAMPLE = ROOT / "data/hi", ROOT / "runs/submissions/example/hi.tsv"
STEMS = {"universe": "univers", "university": "univers", "cats": "cat"}


@pytest.mark.parametrize(("system", "against"), [("baselines", None), ("none", "baselines"), (["none", "gras"], None)])
def test_several_systems_are_not_taken_for_a_system_and_its_reference(system, against):
    with pytest.raises(met.MetError, match=r"several systems|one system at a time"):
        met.explain(HINDI, system, against=against)


@pytest.mark.parametrize("table", ["merges", "merge-suffixes", "missed", "missed-suffixes"])
def test_edits_that_were_not_tried_are_not_called_harmless(cli, table):
    assert "several terms are not tried" in cli("explain", HINDI, "ngram:2", "--table", table).out
    out = cli("explain", HINDI, "trunc:4", "--table", table).out
    assert "fresh topics" in out
    assert "not tried" not in out


@pytest.fixture
def tiny(write):
    docs = ["the universe is very big", "university university", "cats sleep", "a dog", "many dogs", "far away"]
    write("tiny/docs.tsv", "".join(f"d{n}\t{text}\n" for n, text in enumerate(docs, 1)))
    write("tiny/topics.tsv", "1\tuniverse\n2\tcat\n3\tdog\n")
    return write("tiny/qrels.txt", "1 0 d1 1\n2 0 d3 1\n3 0 d4 1\n3 0 d5 1\n").parent


def columns(frame, *names):
    return list(frame[list(names)].itertuples(index=False, name=None))


def test_a_worked_example(tiny):
    tables = met.explain.tables(tiny, STEMS)
    assert list(tables) == ["topics", "merges", "merge-suffixes", "missed", "missed-suffixes"]
    assert columns(tables["topics"], "topic", "gain") == [("2", 1), ("3", 0), ("1", -0.5)]
    assert columns(tables["merges"], "word", "partner", "edit", "verdict", "ap_change") == [
        ("universe", "university", "universe", "harmful", 0.5),
        ("university", "universe", "university", "harmful", 0.5),
        ("cat", "cats", "cat_", "helpful", -1),
        ("cats", "cat", "cats", "helpful", -1),
    ]
    assert columns(tables["missed"], "word", "edit", "ap_change") == [("dogs", "dog", 0.5)]
    assert tables["merge-suffixes"].empty and tables["missed-suffixes"].empty
    assert columns(tables["topics"], "why", "undo_change")[-1] == ("university merged with universe", 0.5)


def test_topics_in_detail(tiny):
    tables = met.explain.tables(tiny, STEMS, topic=[1, 2])
    assert columns(tables["words"], "word", "term", "documents", "merged") == [
        ("universe", "univers", 2, "university (2)"),
        ("cat", "cat", 1, "cats (1)"),
    ]
    assert columns(tables["documents"], "docno", "move", "rank", "gained", "rivals") == [
        ("d1", "fell", 2, "", "university (1)"),
        ("d3", "rose", 1, "cats (1)", ""),
    ]
    assert tables["missed"].empty


def test_a_document_that_loses_its_match(tiny):
    documents = met.explain(tiny, "none", against=STEMS, topic="2", table="documents")
    assert columns(documents, "docno", "baseline_rank", "rank", "lost") == [("d3", 1, None, "cats (1)")]


def test_the_term_that_finds_the_document_gets_the_gain(tiny):
    shares = met.explain(tiny, {"cat": ["ca", "t"], "cats": ["ca", "ts"]}, topic=2, table="terms")
    assert columns(shares, "word", "term", "share") == [("cat", "ca", 1), ("cat", "t", 0)]


def test_editing_the_submission_as_suggested_gives_the_predicted_map(cli, write):
    best = cli("explain", HINDI, EXAMPLE, "--table", "merges", "--format", "json").rows[0]
    lines = dict(line.split("\t") for line in EXAMPLE.read_text(encoding="utf-8").splitlines())
    lines[best["word"]] = best["edit"]
    edited = write("edited.tsv", "".join(f"{word}\t{analysis}\n" for word, analysis in lines.items()))
    before, after = cli("score", HINDI, EXAMPLE, edited, "--format", "json").rows
    assert best["map_change"] > 0
    assert after["score"] == pytest.approx(before["score"] + best["map_change"], abs=1e-12)


def test_people_get_the_ends_and_the_warning_and_programs_get_all(cli):
    shown = cli("explain", HINDI, EXAMPLE, "--top", "1").out
    assert "needs fresh topics" in shown
    assert "2 of 8 rows" in shown
    assert len(cli("explain", HINDI, EXAMPLE, "--format", "json").rows) == 8
    assert "needs fresh topics" in cli("explain", HINDI, EXAMPLE, "--table", "merges", "--format", "tsv").err


def test_single_words_are_shown_on_request_and_the_signs_are_said_once(cli, tmp_path):
    options = [], ["--topic", "7"], ["--table", "merges", "--report", tmp_path / "r.html"]
    shown = [cli("explain", HINDI, EXAMPLE, *each).out for each in options]
    assert ["word by word" in each for each in shown] == [False, True, True]
    assert ["by suffix pair" in each for each in shown] == [True, False, False]
    for text in [*shown, (tmp_path / "r.html").read_text(encoding="utf-8")]:
        assert text.count("Plus is better") == 1
        assert "harmful" not in text


def test_the_terminal_cuts_a_long_query_and_programs_get_it_whole(cli, tiny, write):
    query = "universe " + "x" * 100
    write("tiny/topics.tsv", f"1\t{query}\n2\tcat\n3\tdog\n")
    (line,) = (each for each in cli("explain", tiny, "trunc:4").out.splitlines() if each.startswith("1 "))
    assert len(line) == 100
    assert "x…" in line and line.endswith("+0.5000")
    assert cli("explain", tiny, "trunc:4", "--format", "json").rows[-1]["query"] == query


def test_real_data_fits_on_a_screen(cli, shared):
    lines = cli("explain", shared / "ir/bible-headings/bn", "light:bn").out.splitlines()
    assert len(lines) <= 60
    assert max(map(cell_len, lines)) <= 110


def test_no_stemming_has_only_missed_merges(tiny):
    tables = met.explain.tables(tiny, "none")
    assert tables["merges"].empty
    assert columns(tables["missed"], "word", "ap_change") == [("cats", 1), ("dogs", 0.5)]


def test_topics_with_no_words_or_nothing_relevant(tiny, write):
    write("tiny/topics.tsv", "1\tuniverse\n2\t?\n3\tdog\n")
    write("tiny/qrels.txt", "1 0 d1 1\n2 0 d3 1\n3 0 d4 0\n")
    for topic in (2, 3):
        tables = met.explain.tables(tiny, "ngram:3", topic=topic)
        assert columns(tables["topics"], "gain") == [(0,)]
        assert tables["documents"].empty


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (["--topic", "99"], "'99' is no judged topic"),
        (["--table", "words"], "name one with --topic"),
        (["--table", "mergers"], "Did you mean merges?"),
        (["--top", "0"], "at least 1"),
    ],
)
def test_bad_options(cli, tiny, option, message):
    outcome = cli("explain", tiny, "trunc:3", *option)
    assert outcome.status == 2
    assert message in outcome.err


def test_tables_for_a_report(tiny):
    def explained(**options):
        tables = met.score.tables(tiny, ("mine", STEMS), explain=True, **options)
        return {name: table for name, table in tables.items() if name.startswith("explain")}

    topics, *others = explained()
    assert list(explained()[topics]["topic"]) == ["2", "1"]
    assert [name.rsplit("-")[-1] for name in others] == ["words", "documents", "merges"]
    assert explained(against=("same", STEMS)) == {}
