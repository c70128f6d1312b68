"""A column or JSON key is read when its role is proven. Otherwise met asks, and --column settles it."""

import json
import re

import pandas as pd
import pytest

import met
from met import MetError


@pytest.fixture
def folder(make_collection):
    return make_collection(
        {"a": "cats sleep", "b": "dogs bark"}, {"1": "cats", "2": "dogs"}, {"1": {"a": 1}, "2": {"b": 1}}
    )


def as_json(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("part", "name", "content", "says", "column"),
    [
        ("docs", "d.csv", "id,abstract,article\na,pets,cats sleep\nb,pets,dogs bark\n", "'abstract'.* or 'article'", "docs.text=article"),
        ("docs", "d.tsv", "id\ttext\tbody\na\tpets\tcats\nb\tpets\tdogs\n", "'text'.* or 'body'", "docs.text=text,body"),
        ("docs", "d.csv", "key,text\na,cats\nb,dogs\n", "no id column", ["docs.id=key"]),
        ("docs", "d.jsonl", as_json({"id": "a", "text": "cats"}, {"id": "b", "title": "x", "full": "dogs bark"}), "line 2: .*'full'", "docs.text=text,full"),
        ("docs", "d.jsonl", as_json({"id": "a", "text": "x", "content": "cats"}, {"id": "b", "text": "y", "content": "dogs"}), "'content'", "docs.text=Content"),
        ("docs", "d.jsonl", as_json({"id": "a", "title": "x", "parts": ["cats", "sleep"]}, {"id": "b", "title": "y", "parts": ["dogs"]}), "'parts'", "docs.text=parts"),
        ("topics", "t.tsv", "1\ten\tcats\n2\ten\tdogs\n", "'en' or 'cats'.*topics.title=3", "topics.title=3"),
        ("topics", "t.tsv", "1\t0.5\tcats\n2\t0.25\tdogs\n", "'0.5' or 'cats'", "topics.title=3"),
        ("topics", "t.csv", "1,big,cats\n2,old,dogs\n", "'big' or 'big,cats'", "topics.title=2,3"),
        ("topics", "t.csv", "id,title,query\n1,A,cats\n2,B,dogs\n", "'title'.* or 'query'", "topics.title=query"),
        ("topics", "t.jsonl", as_json({"id": 1, "title": "A", "text": "cats"}, {"id": 2, "title": "B", "text": "dogs"}), "'title'.* or 'text'", {"topics.title": "text"}),
        ("topics", "t.tsv", "1\tcats\n5\tdogs\n", "by position.*topics.id=position", "topics.id=position"),
        ("qrels", "q.csv", "qid,docno,score,judgment\n1,a,0,1\n1,b,3,0\n2,b,0,1\n", "'score'.* or 'judgment'", "qrels.grade=judgment"),
        ("qrels", "q.csv", "qid,docno,score,human\n1,a,0,1\n1,b,3,0\n2,b,0,1\n", "'score'.* or 'human'", "qrels.grade=human"),
        ("qrels", "q.csv", "qid,docno,clicks\n1,a,40\n2,b,7\n", "holds clicks.*--clicks 1,3,10", "qrels.grade=clicks"),
        ("qrels", "q.csv", "qid,docno,score\n1,a,40\n2,b,7\n", "up to 40.*clicks", "qrels.grade=score"),
        ("qrels", "q.csv", "qid,docno,score,is_relevant\n1,a,1,true\n2,b,1,false\n", "'is_relevant'", "qrels.grade=score"),
        ("qrels", "q.csv", "qid,docno,rating,rating2\n1,a,0,1\n2,b,1,1\n", "'rating2'", "qrels.grade=4"),
        ("qrels", "q.csv", "qid,docno,relevance\n1,a,350\n2,b,12\n3,a,97\n", "clicks", "qrels.grade=relevance"),
        ("topics", "t.csv", "1,big, old, cats\n2,old, dogs\n", "topics.title=2,3,4", "topics.title=2,3,4"),
        ("qrels", "q.txt", "1 a 153\n2 b 7\n", "up to 153.*qrels.grade=3", "qrels.grade=3"),
        ("qrels", "q.txt", "1 0 a 153\n2 0 b 17\n2 0 z 0\n3 0 a 40\n", "qrels.grade=4", "qrels.grade=4"),
    ],
    ids=range(22),
)  # fmt: skip
def test_met_asks_and_the_option_settles_it(folder, write, part, name, content, says, column):
    file = {part: write(name, content)}
    with pytest.raises(MetError, match=says):
        met.score(folder, "none", **file)
    assert met.score(folder, "none", column=column, **file)["score"][0] == 1


def test_columns_are_named_in_a_config_too(folder, write):
    write("c/docs.jsonl", as_json({"id": "a", "story": "cats"}, {"id": "b", "story": "dogs"}))
    config = write("campaign.toml", 'systems = "none"\n[languages.en]\ncollection = "c"\ncolumn.docs.text = "story"')
    assert met.run(config)["score"][0] == 1
    write("c/collection.toml", 'column = { "docs.text" = ["story"] }')
    assert met.score(folder, "none")["score"][0] == 1


@pytest.mark.parametrize(
    ("column", "says"),
    [("docs.text=story", "no record has|one of the keys story"), ("docs.colour=x", "unknown role"), ("text=x", "PART.ROLE=NAME"),
     ("topics.title=query", "no header names 'query'"), ("topics.title=9", "no column 9")],
)  # fmt: skip
def test_a_wrong_name_is_refused(folder, column, says):
    with pytest.raises(MetError, match=says):
        met.score(folder, "none", column=column)


def test_other_prose_is_named_and_metadata_is_not(cli, folder, write):
    docs = write(
        "d.jsonl",
        as_json(
            *(
                {"id": i, "text": f"{t} at home", "by": "A. Writer", "url": "http://a/b"}
                for i, t in [("a", "cats"), ("b", "dogs")]
            )
        ),
    )
    scored = cli("score", folder, "none", "--docs", docs, "--format", "json")
    assert scored.rows[0]["score"] == 1
    assert "'by' is not read" in scored.err and "url" not in scored.err
    titled = write("d.csv", "id,title,text,by\na,cats,one two three,A. Writer\nb,dogs,four five six,A. Writer\n")
    advice = re.search(r"--column (\S+)", cli("score", folder, "none", "--docs", titled).err)[1]
    assert met.score(folder, "none", docs=titled, column=advice)["score"][0] == 1
    assert "'terms' is not read" in cli("terms", folder, "--topics", write("t.csv", "id,title,terms\n1,A,cats\n")).err


@pytest.mark.parametrize("column", ["qrels.document=3", "qrels.topic=1", "qrels.grade=4"])
def test_columns_that_are_not_numbered_keep_their_places(folder, column):
    assert met.score(folder, "none", column=column)["score"][0] == 1


def test_frames_follow_the_same_rule(folder):
    with pytest.raises(MetError, match="'abstract'.* or 'article'"):
        met.score(folder, "none", docs=pd.DataFrame({"docno": ["a"], "abstract": ["x"], "article": ["cats sleep"]}))
    with pytest.raises(MetError, match="'score'.* or 'judgment'"):
        met.score(folder, "none", qrels=[{"qid": "1", "docno": "a", "score": 3, "judgment": 1}])


PAGE = '<div class="x"><p>C<b>at</b>s&nbsp;sleep</p><script>var y</script><a href="http://z">here</a><br></div>'


@pytest.mark.parametrize(
    ("name", "content"), [("d.jsonl", as_json({"id": "a", "text": PAGE})), ("d.tsv", f"a\t{PAGE}\n")]
)
def test_html_in_a_text_is_not_words(write, name, content):
    assert list(met.terms(None, docs=write(name, content))["word"]) == ["cats", "here", "sleep"]
    assert list(met.terms(None, docs={"a": "if a <b and c> d"})["word"]) == ["a", "and", "b", "c", "d", "if"]


@pytest.mark.parametrize(
    "text",
    ["Use <br> to break. If x<y the walrus eats, but if y>z not.", "A <script> tag is no walrus: <script>x</script>"],
)
def test_prose_that_quotes_a_tag_keeps_its_words(text):
    assert "walrus" in set(met.terms(None, docs={"a": text})["word"])


def test_no_documents_are_skipped_for_their_name(write, tmp_path):
    files = {"notice.tsv": "a\tone", "license.txt": "b\ttwo\r\nc\tthree\r\n", "readme.json": '[{"id": "d", "text": "four"}]',
             "NOTICE.xml": "<?xml version='1.0'?>\n<all><DOC><DOCNO>e</DOCNO>five</DOC></all>", "README": "Like\tthis:\n<DOC>six</DOC>"}  # fmt: skip
    for name, content in files.items():
        write(f"docs/{name}", content)
    assert set(met.terms(tmp_path)["word"]) == {"one", "two", "three", "four", "five"}


@pytest.mark.parametrize(
    ("stop_list", "left"),
    [("| pronouns\nwe\nus   our   ours | plural\n", ["boat"]), ("we\nus  our  ours\n", ["boat"]), ("we\nus our\nthe\n", ["boat", "our", "ours", "us"])],
)  # fmt: skip
def test_spaces_in_a_stop_list(write, stop_list, left):
    assert list(met.terms(None, docs={"a": "we us our ours boat"}, stopwords=write("s.txt", stop_list))["word"]) == left
    with pytest.raises(MetError, match="line 2: 'us our ours' could be several"):
        met.terms(None, docs={"a": "we"}, stopwords=write("s.txt", "we\nus our ours\n"))


@pytest.mark.parametrize(
    "content",
    ["Fields\tName the id, title, text\nCats\tA cat, a dog, a hen\n", "# of cats\tIt rises\nDogs\tThey bark\n"],
)
def test_collect_takes_no_text_for_a_header_or_comment(write, tmp_path, content):
    assert met.collect(write("a.tsv", content), tmp_path / "out")["documents"][0] == 2


def test_collect_asks_which_column_is_the_text(write, tmp_path):
    source = write("a.csv", "title,abstract,article\nCats,Pets,A cat sleeps\n")
    with pytest.raises(MetError, match="'abstract'.* or 'article'"):
        met.collect(source, tmp_path / "out")
    met.collect(source, tmp_path / "out", column="docs.text=article")
    assert "sleeps" in set(met.terms(tmp_path / "out")["word"])
