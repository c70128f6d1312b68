"""Topics, qrels, stop lists and submissions, as people save them."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from met import MetError
from met.formats import table
from met.formats.qrels import read_qrels
from met.formats.source import Source
from met.formats.stop_words import read_stop_entries
from met.formats.submission import HEADINGS, parse_analyses, read_submission
from met.formats.topics import read_topics
from met.formats.word_list import read_word_list
from met.text import tokenise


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
        "1 NA 1\n02 d2 1\n",
        "  1  NA\t0\t0.000000\n  02  d2\t0\t0.000000\n",
    ],
)
def test_qrels(text):
    assert read_qrels(source(text)).rows() == [("1", "NA", 1), ("02", "d2", 1)]


@pytest.mark.parametrize(
    "text",
    ["the\nnull\nof\n", "\ufeffthe \r\n\r\nnull\r\nof", "the, null; of", '# mine\n"the"\nnull | why\nof', "My list\n\nword\nthe\nnull\nof",
     "word,count\nthe,9\nnull,3\nof,2"],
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
        (read_stop_entries, "Some English words\nthe\nof\nand\n", "line 1: .*title"),
    ],
    ids=range(10),
)
def test_faults_name_the_line(read, text, says):
    with pytest.raises(MetError, match=says):
        read(source(text))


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


FRAGMENTS = ["<top>", "</top>", "<num>", "<title>", "1", "0", "é", " ", "\n", "\n", "\t", '"', ",", ";", "|", "#", "sep=",
             ".I 1\n", ".W\n", '{"id":1}', "id", "title", "doc", "rel", "word", "stem", "\ufeff"]  # fmt: skip


@pytest.mark.parametrize("read", [read_topics, read_qrels, read_stop_entries, read_submission, read_word_list])
@settings(max_examples=250)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14))
def test_any_input_gives_a_result_or_a_clear_error(read, fragments):
    with suppress(MetError):
        assert read(source("".join(fragments))) is not None
