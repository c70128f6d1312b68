"""Analysers of raw text, through the whole route. Real Lucene and OpenSearch check the scores elsewhere."""

import re

import polars as pl
import pytest

import met
from met.analysers.external.given_tokens import given_tokens
from met.analysers.systems import System
from met.analysers.text_analyser import TextAnalyser
from met.collection.load import load_collection
from met.options import Retrieval
from met.retrieval.evaluation import evaluate, indexed
from met.text import tokenise

JAPANESE = {
    "d1": "猫は魚を食べるのが大好きです",
    "d2": "犬は公園を毎日散歩しています",
    "d3": "鳥は空を高く飛んでいきました",
}


def cut_to_four(text):
    words = tokenise(pl.Series([text]))[0]
    return [(word if re.search(r"\d", word) else word[:4], at, word) for at, word in enumerate(words)]


def letters(text):
    return list(text)


class ByChunk(TextAnalyser):
    """It claims never to look across white space."""

    sees = "chunks"

    def __init__(self, function):
        self.function, self.seen = function, []

    def tokens_of(self, texts, *, is_query, with_words):
        self.seen.append(texts.to_list())
        return given_tokens(texts.to_list(), map(self.function, texts), "test")


def values(collection, analyser):
    indexing = indexed(collection, System("s", analyser))
    return evaluate(indexing, "s", Retrieval(models="LuceneBM25"))[0].values, indexing.size()


@pytest.mark.parametrize("options", [{}, {"model": "BM25", "fields": "title"}, {"operator": "and"}])
def test_a_function_of_texts_scores_as_the_same_function_of_words(data, options):
    rows = met.score(data / "hi", "trunc:4", met.on_texts(cut_to_four, parallel=False), stopwords="iso", **options)
    assert rows["score"][0] == rows["score"][1] != rows["baseline"][0]
    assert rows["postings"][0] == rows["postings"][1]
    assert rows["vocabulary"][0] == rows["vocabulary"][1]


def stacked(text):
    return [(term, at) for at, word in enumerate(re.findall(r"[^\s,।-]+", text)) for term in {word: 0, word[:3]: 0}]


def test_chunks_are_analysed_once_and_give_the_scores_of_whole_texts(hindi):
    by_chunk = ByChunk(stacked)
    assert values(hindi, by_chunk) == values(hindi, met.on_texts(stacked, parallel=False).analyser())
    assert hindi.chunks.words["word"].to_list() in by_chunk.seen


def test_an_analyser_that_looks_across_white_space_after_all_gets_whole_texts(hindi):
    def pairs(text):
        return [*text.split(), *map("_".join, zip(text.split(), text.split()[1:], strict=False))]

    assert values(hindi, ByChunk(pairs)) == values(hindi, met.on_texts(pairs, parallel=False).analyser())
    assert values(hindi, ByChunk(pairs)) != values(hindi, ByChunk(str.split))


def test_only_white_space_parts_chunks(make_collection):
    collection = load_collection(
        make_collection({"d": "a\x01b\tc\u00a0d\r\n\v\fe, a\x01b"}, {"1": "a"}, {"1": {"d": 1}})
    )
    assert collection.chunks.words.rows() == [("a\x01b", 2), ("c\u00a0d", 1), ("e,", 1)]


@pytest.mark.parametrize(("version", "runs"), [("", 2), ("(version=1)", 1)])
def test_counts_are_cached_only_if_the_output_is_fixed(make_collection, write, version, runs):
    pets = make_collection({"d": "cat " * 1000 + "birds sing"}, {"1": "cat"}, {"1": {"d": 1}})
    log = write("log", "")
    code = write("f.py", f"def f(text):\n    open({str(log)!r}, 'a').write(text + '\\n')\n    return text.split()\n")
    for _ in range(2):
        met.score(pets, f"text{version}:py:{code}:f")
    assert log.read_text().count("birds sing") == runs


def test_a_change_in_how_topics_are_analysed_changes_the_signature(pets):
    def only_cat(text):
        return ["cats"] if text == "cat" else text.split()

    rows = met.score(pets, met.on_texts(str.split), met.on_texts(only_cat))
    assert rows["score"].tolist() == [0.5, 1]
    assert rows["signature"].nunique() == 2


@pytest.fixture
def japanese(make_collection):
    return make_collection(
        JAPANESE, {"1": "魚を食べる猫", "2": "公園の犬"}, {"1": {"d1": 1}, "2": {"d2": 1}}, name="ja"
    )


def test_text_without_spaces_needs_a_reference_that_segments(japanese):
    with pytest.raises(met.MetError, match="no spaces between words.*--against"):
        met.score(japanese, met.on_texts(letters))
    with pytest.raises(met.MetError, match="no spaces between words"):
        met.score(japanese, "trunc:2", against=met.on_texts(letters))
    [row] = met.score(japanese, met.on_texts(letters), against=met.on_texts(str.split)).to_dict("records")
    assert (row["baseline"], row["score"]) == (0, 1)


def test_a_campaign_takes_text_without_spaces(japanese, write, cli):
    write("f.py", "def letters(text):\n    return list(text)\n")
    config = 'systems = ["text:py:f.py:letters"]\n{}\n[languages.ja]\ncollection = "ja"\n'
    for _ in range(2):
        [row] = cli(
            "run", write("c.toml", config.format('against = "text:cmd:cat"')), "--explain", "--format", "json"
        ).rows
        assert (row["baseline"], row["score"]) == (0, 1)
    assert "no spaces between words" in cli("run", write("c.toml", config.format(""))).err
    failed = cli("run", write("c.toml", config.format('against = "text:cmd:false"')))
    assert failed.status == 2
    assert "the reference: " in failed.err


@pytest.mark.parametrize(
    "call",
    [
        lambda pets: met.score(pets, "text:cmd:cat >> trunc:3"),
        lambda pets: met.rewrite(pets, "text:cmd:cat", out=pets.parent / "out"),
        lambda pets: met.retriever(pets, "text:cmd:cat"),
    ],
)
def test_nothing_takes_it_for_an_analyser_of_words(pets, call):
    with pytest.raises(met.MetError, match="takes analysers of words"):
        call(pets)


@pytest.mark.parametrize(("system", "options"), [(met.on_texts(stacked), {}), ("trunc:3", {"operator": "and"})])
def test_terrier_refuses_what_it_would_score_otherwise(java, pets, system, options):
    with pytest.raises(met.MetError, match="Use --engine native or lucene"):
        met.score(pets, system, engine="terrier", **options)


def test_topics_that_lose_every_token_are_pointed_out(pets):
    rows = met.score(pets, met.on_texts(lambda text: text.replace("cat", "").split()))
    assert rows["warnings"][0] == ["1 of 2 topics is left with no token, and scores 0: '1'"]


def test_tuning_takes_a_reference_that_segments(japanese, write):
    code = write("f.py", "def grams(text, n):\n    return [text[at : at + n] for at in range(len(text))]\n")
    [row] = met.tune(japanese, f"text:py:{code}:grams(n=[1, 2])", against="text:cmd:cat").to_dict("records")
    assert (row["against"], row["baseline"], row["score"]) == ("text:cmd:cat", 0, 1)


def test_tuning_asks_whether_brackets_belong_to_a_pattern(pets):
    with pytest.raises(met.MetError, match="part of the pattern"):
        met.tune(pets, "lucene:pattern pattern=[^a-z]+ | truncate prefixLength=[3, 4]")


def test_a_change_that_the_version_misses_gives_no_mixture_of_old_and_new(pets, write):
    code = write("f.py", "from sizes import N\ndef f(text):\n    return [word[:N] for word in text.split()]\n")
    for size, score in ((2, 1), (4, 0.5)):
        write("sizes.py", f"N = {size}\n")
        assert met.score(pets, f"text(version=1):py:{code}:f")["score"][0] == score


def test_a_stop_list_that_meets_terms_in_place_of_words_is_pointed_out(pets):
    rows = met.score(pets, met.on_texts(str.split), met.on_texts(cut_to_four), stopwords=["a"])
    assert [any("against its terms" in each for each in warnings) for warnings in rows["warnings"]] == [True, False]


def test_a_function_that_crashes_its_process_fails_alone(make_collection, write, cli):
    make_collection({f"d{n}": "cats " * 30_000 for n in range(4)}, {"1": "cat"}, {"1": {"d1": 1}})
    write("f.py", "import os\ndef f(text):\n    os._exit(3)\n")
    done = cli("run", write("c.toml", 'systems = ["text:py:f.py:f", "trunc:3"]\n[languages.en]\ncollection = "c"\n'))
    assert (done.status, "trunc:3" in done.out) == (2, True)
    assert "a process that ran text:py:f.py:f crashed" in done.err


def test_a_function_gets_one_unicode_form(make_collection):
    folder = make_collection(
        {"a": "cafe\u0301", "b": "th\u00e9"}, {"1": "caf\u00e9", "2": "the\u0301"}, {"1": {"a": 1}, "2": {"b": 1}}
    )
    assert met.score(folder, met.on_texts(str.split))["score"][0] == 1
