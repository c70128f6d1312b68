import shutil

import pytest

import met
from met.io.texts.usfm import read_sections
from tests.collection.test_known_item import pairs, prose


@pytest.mark.parametrize(
    ("verses", "text"),
    [
        (r'\w one|strong="G1"\w* \w \+nd two\+nd*|lemma\w*, t\bd hr\bd*ee', "one two, three"),
        (
            '\\zaln-s |x-lemma="α"\\*\\w one|x-n="1"\\w*\\zaln-e\\*\n' * 2 + r"\ts\* \qt-s |Paul\*two\qt-e\*",
            "one one two",
        ),
        ('\\zaln-s |x-lemma="α"\n\\w one|x-n="1"\\w*\n\\zaln-e\\*\n' * 2, "one one"),
        (r'one\x - \xo 1 \xt no\x* \fig no|src="a.png"\fig*two \rq no\rq* \fig no|a.png|col|||no|1:1\fig*', "one two"),
        (r"one \f + \ft never closed \v 2 \va 3\va* two", "one two"),
        (r"one \esb \s no \p no \esbe \p two \sp no \q1 three \b \li2 four \ip no", "one two three four"),
        (r"one \tr \th1 two\tcr2 three \s5 \v 2,3 four//five", "one two three four five"),
        (r"एक | दो \wj तीन | चार\wj*", "एक | दो तीन | चार"),
    ],
)
def test_only_the_verses_words_stay(verses, text):
    assert list(read_sections(f"\\id TIT\n\\c 1\n\\p\n\\v 1 {verses}", "book")) == [("TIT.1.1", [], text)]


def test_a_section_runs_on_into_the_next_chapter():
    books = r"\id RUT \c 1 \s1 Home \v 1 one \c 2 \v 1 two \s Away \c 3 \p \v 1 three"
    books = (books + r" \id JUD \p \v 1 four").replace(" \\", "\n\\")
    assert list(read_sections(books, "book")) == [
        ("RUT.1.1", ["Home"], "one two"),
        ("RUT.3.1", ["Away"], "three"),
        ("JUD.1.1", [], "four"),
    ]


def test_a_project_without_headings_gives_chapters_and_first_words(write, tmp_path):
    write("p/08RUTxyz.SFM", f"\\id RUT\n\\c 1\n\\v 1 {prose('cat')}\n\\c 2\n\\v 1 {prose('dog')}".encode("utf-16"))
    write("p/A9GLOxyz.SFM", f"\\id GLO\n\\c 1\n\\s A\n\\p {prose('word')}")
    write("p/copr.htm", "<title>Terms</title>Free to use.")
    for source in (tmp_path / "p", shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "p")):
        met.collect(source, tmp_path / "out")
        assert (tmp_path / "out/qrels.txt").read_text() == "1 0 RUT.1.1 1\n2 0 RUT.2.1 1\n"
        assert pairs(tmp_path / "out")[1][0] == "The dog story begins, slowly"


@pytest.mark.parametrize(
    ("book", "message"),
    [("Prose.", "no .id names"), ("\\id RUT\n\\c 1 " + "a" * 10**6, "line 2: the chapter is over the limit")],
    ids=["prose", "too long"],
)
def test_what_is_no_book_is_refused(book, message):
    with pytest.raises(met.MetError, match=message):
        list(read_sections(book, "book"))
