"""Topics, qrels, stop lists and submissions, as people save them."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from met import MetError, limits
from met.io import table
from met.io.ir.stop_words import read_stop_entries
from met.io.ir.topics import read_topics
from met.io.morphology.submission import HEADINGS, parse_analyses, read_submission
from met.io.morphology.unimorph import read_unimorph
from met.io.morphology.word_lists import read_word_list
from met.io.source import Source
from met.text import tokenise
from tests.io.ir.reading import read_qrels


def source(text):
    return Source(Path("file"), content=text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "<top>\n<num> Number: 051\n<title> Topic: R&D, null\n<dom> Domain: x\n</top><top><num>b<title>NA</top>",
        "<topics><TOP lang='en'><NUM>051</NUM><TITLE>R&amp;D <b>null</b></TITLE>\n<top><num>b</num><title>NA</title></top>",
        '<topic number="051"><query>R&D null</query></topic><topic number="b"><query>NA</query></topic>',
        "\ufeff051\tR&D null \r\n\r\nb\tNA\t\r\n",
        "051 R&D, null\nb NA\n",
        "051,R&D, null\nb,NA\n",
        'Topics of 2013\nQuery;QID\n"R&D;\nnull";051\nNA;b\n',
        '[{"id": "051", "title": "", "text": "R&D null"},\n {"id": "b", "title": "NA"}]',
        "<topic id='051'><title>R&D <q>null</q></title></topic><!-- <top><num>9 --><topic id=b><title>NA<con>x</topic>",
        "051\tR&D null\tmore\nb\tNA\t\n",
        '051,"R&D,\tnull",more\nb,NA,"more, too"\n',
        '{"_id": "051", "text": "R&D null"}\n{"qid": "b", "query": "NA"}\n',
    ],
)
def test_topics(text):
    topics = read_topics(source(text)).topics
    assert topics["id"].to_list() == ["051", "b"]
    assert tokenise(topics["title"]).to_list() == [["r", "d", "null"], ["na"]]


def test_fire_topics_and_qrels(shared):
    for file in (shared / "ir/fire").glob("topics.*"):
        topics = read_topics(Source(file)).topics
        assert topics.height == 50
        assert all(all(row) and "<" not in "".join(row) for row in topics.rows()), file
    qrels = read_qrels(Source(shared / "ir/fire/qrels.fire12hi.176-225.txt.gz"))
    assert (qrels.height, qrels["grade"].sum()) == (39_827, 2_309)


@pytest.mark.parametrize(
    "text",
    [
        "1 0 NA 1\n02 Q0 d2 1\n",
        "\ufeff1\t0\tNA\t1 \r\n\r\n02 0\td2  1\r\n1\t0\tNA\t1",
        '"1";"0";"NA";"1.0"\n;;;\n02;0;d2;1\n',
        "Judgments\n\ntopic,iteration,docno,relevance\n1,0,NA,1\n02,0,d2,1\n",
        "query-id\tcorpus-id\tscore\n1\tNA\t1\n02\td2\t1\n",
        "query,qid,docno,rank,label\ncats,1,NA,7,1\ndogs,02,d2,9,1\n",
        "1 NA 1\n02 d2 1\n",
        "  1  NA\t0\t0.000000\n  02  d2\t0\t0.000000\n",
    ],
)
def test_qrels(text):
    assert read_qrels(source(text)).rows() == [("1", "NA", 1), ("02", "d2", 1)]


@pytest.mark.parametrize(
    "text",
    ["the\nnull\nof\n", "\ufeffthe \r\n\r\nnull\r\nof", "the, null; of", '# mine\n"the"\nnull | why\nof', "My list\n\nword\nthe\nnull\nof",
     "word,count\nthe,9\nnull,3\nof,2", ",word\n0,the\n1,null\n2,of", ",0\n0,the\n1,null\n2,of", " 12 the\n  3 null\n  1 of",
     "sep=;\nthe\nnull\nof", "the null of"],
)  # fmt: skip
def test_stop_lists(text):
    assert read_stop_entries(source(text)).to_list() == ["the", "null", "of"]


@pytest.mark.parametrize(
    "text",
    [
        'null\tnan +S, NA\n"\t"\n',
        '\ufeffnull\tnan  +S,NA \r\n\t\r\n"\t"\t\r\n',
        'null nan +S, NA\n"""" """"\n',
        'Results;\n\nWord;Analysis\n"null";"nan +S, NA"\n"""";""""\n',
        'null,"nan +S, NA"\n"""",""""\n',
        'stem\tword\tcount\nnan +S, NA\tnull\t3\n"\t"\t1\n',
    ],
)
def test_submissions(text):
    analyses = parse_analyses(read_submission(source(text)), "file").select("word", "morphemes")
    assert analyses.rows() == [("null", ["nan", "+S"]), ("null", ["NA"]), ('"', ['"'])]


@pytest.mark.parametrize(
    ("read", "text", "says"),
    [
        (read_qrels, "1 0 a 1\n1 0 b 1\n1 0 a 0\n", "line 3: the judgments contradict.*line 1"),
        (read_qrels, "1 0 a 1\n1 0 b 0.5\n", "line 2: the grade '0.5'"),
        (read_qrels, "1 0 a 1\n1 0 b 1\n1 0 c\n", "line 3: expected the columns"),
        (read_qrels, "1 Q0 a 1 9.5 run\n", "line 1: expected the columns"),
        (read_topics, "1\ta\n2\tb\n1\tc\n", "line 3: topic '1' is also on line 1"),
        (read_topics, "<top><title>a</top>", "line 1: the topic has no id"),
        (read_submission, "a\tb\nc\td\nef\n", "line 3: .*no tab follows 'ef'"),
        (read_submission, "a\tb\nc\td\te\n", "line 2: a second tab"),
        (read_submission, "a" * 10_001 + "\tb\n", "line 1: the word is over the limit"),
        (read_stop_entries, "der\tthe\nund\tand\nvon\tof\n", "line 1: every line has two entries"),
        (read_topics, "1,cats, dogs\n2,mice, rats\n", "line 1: .*add a header"),
        (read_topics, "id,title,year\n1,cats, dogs,1999\n", "line 2: .*more than 3 columns"),
        (read_topics, "id,title,desc\n1,cats, dogs,pets\n", "line 2: .*more than 3 columns"),
        (read_topics, "id\ttitle" + "\tx" * 200 + "\n1\ta\n", "line 1: .*limit of 200 columns"),
        (read_submission, "word,gold,prediction\na,b,c\n", "line 1: the analysis could be 'prediction'.*'gold'"),
    ],
    ids=range(15),
)
def test_faults_name_the_line(read, text, says):
    with pytest.raises(MetError, match=says):
        read(source(text))


def test_a_label_is_dropped_only_from_its_own_field():
    assert read_topics(source("<top><num>1<title>Number: a history")).topics["title"][0] == "Number: a history"


def test_a_phrase_in_a_list_of_words_is_one_entry():
    assert read_stop_entries(source("as well\nthe\nword\nof\n")).to_list() == ["as well", "the", "word", "of"]


@pytest.mark.parametrize(
    ("text", "words"), [("a\n\nb\n\nc\n", ["a", "b", "c"]), ('"a\nb\nc"\n', ['"a', "b", 'c"']), ("a\t2.0", ["a"])]
)
def test_a_word_list_loses_no_word(text, words):
    assert read_word_list(source(text))["word"].to_list() == words


def test_a_row_that_looks_like_a_header_drops_nothing_above_it():
    assert read_submission(source("a\tb\nc\td\nform\tstem\ne\tf\n"))["word"].to_list() == ["a", "c", "form", "e"]


@pytest.mark.parametrize("separator", ",;")
def test_first_cells_may_hold_spaces(separator):
    rows = [("give up", "gave up", "V;PST"), ("set off", "sets off", "V;PRS"), ("go", "went", "V;PST")]
    assert read_unimorph(source("\n".join(map(separator.join, rows)))).select("word", "lemma").rows() == [
        ("went", "go")
    ]


@pytest.mark.parametrize(
    ("read", "start", "run", "end", "rows"),
    [
        (read_topics, "<top><num>1<title>a ", "<!--", "</top>", 1),
        (read_topics, "<top><num>1<title>a <a", " ", "</top>", 1),
        (read_topics, ".I 1\n", ".W\nx\n", "", 1),
        (read_topics, "1\ta ", '"', "", 1),
        (read_qrels, "1 0 a 1", "\n", "1 0 b 1", 2),
        (read_stop_entries, "", "a,", "a", 100_001),
        (read_submission, "a\tb", " ", "c", 1),
    ],
)
def test_long_runs_are_read(read, start, run, end, rows):
    """A pattern that is quadratic in any of these takes minutes."""
    found = read(source(start + run * 100_000 + end))
    assert len(found.topics if read is read_topics else found) == rows


def test_too_many_lines_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_FILE_LINES", 100)
    with pytest.raises(MetError, match="limit of 100 lines"):
        read_qrels(source("\n" * 101))


def test_too_many_alternatives_are_refused():
    with pytest.raises(MetError, match="line 1: .*alternatives"):
        parse_analyses(read_submission(source("a\t" + "b, " * 10_001)), "file")


CELLS = st.lists(
    st.sampled_from(["a", "कि", "a", "b c", " ", "\u00a0", "\u3000", "\ufeff", ",", "word", "stem"]), max_size=2
)


@settings(max_examples=300)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=2))
def test_the_fast_path_for_plain_tables_changes_nothing(rows):
    data = "".join(f"{''.join(left)}\t{''.join(right)}\n" for left, right in [*rows, *[("x", "y")] * 20]).encode()
    slow = table.parse_table(data, "file", HEADINGS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "LARGE_BYTES", 70)
        assert table.parse_table(data, "file", HEADINGS).rows.equals(slow.rows)
