import unicodedata
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import met
from met.analysers.systems import Loader
from met.analyses import Lexicon
from met.text import strings

pytestmark = pytest.mark.filterwarnings("ignore:scoring would refuse:RuntimeWarning")

ROOT = Path(__file__).parents[3]
WORDS = ["cats", "dogs", "café", "naïve", "runs", "ran", "walks", "null", "birds", "fish"]


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.fixture
def terms(write):
    return write("terms.txt", "\n".join(WORDS))


def test_every_problem_at_once(cli, write, terms):
    lines = [
        "cats\tcat +PL", "dogs", "cats\tcats", "runs\trun", "runs\trun", "café\tcaf", f"{nfd('café')}\tcafe",
        f"{nfd('naïve')}\tnaiv", "ran\t", "walks\t+V +3", "zebras\tzebra", "birds\tbird\tNOUN", "\tfish", "null\tnull",
    ]  # fmt: skip
    submission = write("mine.tsv", "\n".join(lines))
    result = met.check.result(terms, submission)
    assert [(row["line"], row["problem"], row["word"]) for row in result.main.rows] == [
        (2, "malformed line", "dogs"),
        (12, "malformed line", "birds"),
        (13, "malformed line", ""),
        (3, "conflict", "cats"),
        (7, "collision", nfd("café")),
        (5, "duplicate", "runs"),
        (9, "empty analysis", "ran"),
        (10, "only tags", "walks"),
        (8, "other spelling", nfd("naïve")),
        (11, "unknown word", "zebras"),
        (None, "missing word", "dogs"),
        (None, "missing word", "birds"),
        (None, "missing word", "fish"),
    ]
    assert result.table("summary").rows[0]["coverage"] == 0.6
    outcome = cli("check", terms, submission)
    assert outcome.status == 2
    assert "cats here, but line 1 has cat +PL" in outcome.out
    assert "4 errors" in outcome.err


def test_two_spellings_that_disagree_conflict(write, terms):
    submission = write("mine.tsv", f"{nfd('café')}\tcaf\nca\u200dfé\tcafe\ncats\tcat\n")
    first = met.check(terms, submission).iloc[0]
    assert (first["line"], first["problem"]) == (2, "conflict")
    assert "another spelling" in first["detail"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no analyses"),
        ("पानी\tपान\nघरों\tघर\n", "matches almost nothing"),
        ("पानी\tपान\nघरों\tघर\nघर\n", "matches almost nothing"),
        ("".join(f"{word[:1]}\t{word}\n" for word in WORDS), "columns seem swapped"),
    ],
)
def test_a_file_that_is_unusable_as_a_whole(write, terms, content, message):
    first = met.check(terms, write("mine.tsv", content)).iloc[0]
    assert first["problem"] == "unusable file"
    assert message in first["detail"]


@pytest.mark.parametrize("language", ["hi", "bn", "ta"])
def test_the_example_submissions_cover_their_collections(cli, language):
    paths = ROOT / "data" / language, ROOT / f"runs/submissions/example/{language}.tsv"
    (summary,) = cli("check", *paths, "--table", "summary", "--format", "json").rows
    assert (summary["accepted"], summary["coverage"], summary["topic_coverage"]) == (True, 1, 1)


def test_arguments_in_the_wrong_order():
    with pytest.raises(met.MetError, match="collection first"):
        met.check(ROOT / "runs/submissions/example/hi.tsv", ROOT / "data/hi")


def test_a_malformed_line_hides_no_fault_of_the_whole_file(write, terms):
    submission = write("mine.tsv", "cats\t3\ndogs\t12\nruns\t1\n\t7\n")
    problems = met.check(terms, submission)
    assert problems["problem"].tolist()[:2] == ["unusable file", "malformed line"]
    assert "counts" in problems["detail"][0]


def test_long_lists_of_warnings_are_cut_for_people_only(cli, write, terms):
    submission = write("mine.tsv", "cats\tcat\n")
    assert "7 more warnings" in cli("check", terms, submission, "--top", "2").out
    assert len(cli("check", terms, submission, "--format", "json").rows) == 9


def test_an_analysers_own_output_is_checked_too(write, terms):
    summary = met.check(terms, write("out.txt", "^cats/cat<n><pl>$ ^dogs/dog<n><pl>$\n"), table="summary").iloc[0]
    assert (summary["accepted"], summary["analysed"], summary["missing_word"]) == (True, 2, 8)


CELL = st.sampled_from(
    [*WORDS, nfd("café"), "CATS", "zebra", "cat +PL", "+X", "a, b", ",", "", " ", '"', "word", "stem"]
)
LINE = st.lists(CELL, min_size=2, max_size=2) | st.lists(CELL, min_size=1, max_size=3)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(lines=st.lists(LINE, max_size=6), separator=st.sampled_from("\t\t\t,; "))
def test_check_and_score_agree(write, terms, lines, separator):
    submission = write("fuzzed.tsv", "\n".join(map(separator.join, lines)))
    lexicon = Lexicon.of(strings(WORDS))
    summary = met.check.result(terms, submission).table("summary").rows[0]
    try:
        analyses = Loader().system(submission).analyser(lexicon)
    except met.MetError:
        assert not summary["accepted"]
    else:
        assert (summary["accepted"], summary["coverage"]) == (True, analyses.coverage)
