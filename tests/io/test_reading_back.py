"""Random content, written in each way that the manual allows, reads back as what was meant."""

import bz2
import csv
import gzip
import io
import json
import lzma
import unicodedata
from xml.sax.saxutils import escape

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import met
from met.collection.load import load_collection
from met.io.archives import files_under
from met.io.ir.documents import batches
from met.io.ir.stop_words import read_stop_entries
from met.io.ir.topics import read_topics
from met.io.morphology.bio import read_bio
from met.io.morphology.word_lists import read_word_list
from met.io.source import Source
from met.io.texts.usfm import read_sections
from met.text import tokenise
from tests.io.ir.reading import read_qrels
from tests.io.reading import read_analyses

WORD = st.sampled_from(["null", "nan", "na", "true", "café", "किताबें", "மரம்", "ক়লম", "ab", "inf"])
TOKEN = WORD | st.sampled_from(['"', ",", ";", "&", "'", "<", "007"])
TEXT = st.builds(lambda first, rest: " ".join([first, *rest]), WORD, st.lists(TOKEN, max_size=4))
ID = st.sampled_from(["007", "7", "NA", "null", "d.1", "1e3", "D-2", "क"])
TEXTS = st.dictionaries(ID, TEXT, min_size=1, max_size=4)
WORDS = st.lists(WORD, min_size=1, max_size=5, unique=True)
COMPRESSORS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def choose(data, *choices):
    return data.draw(st.sampled_from(choices))


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """With or without a byte-order mark, with any line ends, and perhaps compressed."""

    def saved(data, text, name="file.txt"):
        text = choose(data, "", "\ufeff") + choose(data, text, text + "\n\n", text.removesuffix("\n"))
        suffix = choose(data, *COMPRESSORS)
        path = tmp_path_factory.mktemp("saved") / f"{name}{suffix}"
        path.write_bytes(COMPRESSORS[suffix](text.replace("\n", choose(data, "\n", "\r\n", "\r")).encode()))
        return path

    return saved


def table(data, headings, rows):
    """As a spreadsheet saves it: columns in any order, and perhaps with a title and empty rows."""
    order, out = data.draw(st.permutations(range(len(headings)))), io.StringIO()
    style = {"delimiter": choose(data, "\t", ",", ";"), "quoting": choose(data, csv.QUOTE_MINIMAL, csv.QUOTE_ALL)}
    lines = [list(map(choose(data, str, str.upper, str.title), headings)), *rows]
    if choose(data, False, True):
        lines.insert(data.draw(st.integers(1, len(lines))), [""] * len(headings))
    out.write(choose(data, "", "My export\n\n"))
    csv.writer(out, lineterminator="\n", **style).writerows([line[at] for at in order] for line in lines)
    return out.getvalue()


def plain(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def json_lines(data, keys, rows):
    as_ascii = choose(data, False, True)
    return "".join(json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=as_ascii) + "\n" for row in rows)


def words_of(texts):
    return {key: [word for word in text.split() if word not in "\",;&'<"] for key, text in texts.items()}


def in_any_form(data, texts):
    form = choose(data, "NFC", "NFD")
    return [(key, unicodedata.normalize(form, text)) for key, text in texts.items()]


@given(TEXTS, st.data())
def test_documents(save, texts, data):
    rows, keys = in_any_form(data, texts), (choose(data, "docno", "id", "_id"), choose(data, "text", "body"))
    sgml = choose(data, "<DOC>\n<DOCNO> {} </DOCNO>\n<TEXT>\n{}\n</TEXT>\n</DOC>\n", "<doc><docno>{}</docno>{}</doc>\n")
    written = choose(
        data,
        lambda: "".join(sgml.format(docno, escape(text)) for docno, text in rows),
        lambda: json_lines(data, keys, rows),
        lambda: table(data, keys, rows),
        lambda: plain(rows),
    )()
    source = Source(save(data, written))
    frames = [batch.documents() for batch in batches(files_under(source.path), source)]
    read = [pair for each in frames for pair in zip(each["docno"], tokenise(each["text"]).to_list(), strict=True)]
    assert read == list(words_of(texts).items())


@given(TEXTS, st.data())
def test_topics(save, texts, data):
    rows, keys = in_any_form(data, texts), (choose(data, "qid", "id"), choose(data, "title", "query"))
    top = choose(data, "<top>\n<num> Number: {}\n<title> {}\n</top>\n", "<top><num>{}</num><title>{}</title></top>\n")
    written = choose(
        data,
        lambda: "".join(top.format(topic, escape(text)) for topic, text in rows),
        lambda: json_lines(data, keys, rows),
        lambda: table(data, keys, rows),
        lambda: plain(rows),
    )()
    topics = read_topics(Source(save(data, written))).topics
    assert list(zip(topics["id"], tokenise(topics["title"]).to_list(), strict=True)) == list(words_of(texts).items())


@given(st.dictionaries(st.tuples(ID, ID), st.integers(-1, 4), min_size=1, max_size=5), st.data())
def test_judgments(save, grades, data):
    rows = [(*pair, grade) for pair, grade in grades.items()]
    written = choose(
        data,
        lambda: plain([(topic, choose(data, "0", "Q0"), docno, grade) for topic, docno, grade in rows], " "),
        lambda: plain(rows, choose(data, "\t", "  ")),
        lambda: table(data, choose(data, ("query-id", "corpus-id", "score"), ("qid", "docno", "label")), rows),
    )()
    assert read_qrels(Source(save(data, written))).rows() == rows


@given(WORDS, st.data())
def test_stop_lists_and_word_lists(save, words, data):
    counted = [(word, at + 1) for at, word in enumerate(words)]
    with_counts = Source(save(data, choose(data, plain(counted), table(data, ("word", "count"), counted))))
    alone = Source(save(data, plain(zip(words))))
    commented = Source(save(data, "".join(f"{word}  | a comment\n" for word in words)))
    assert [read_stop_entries(each).to_list() for each in (with_counts, alone, commented)] == [words] * 3
    assert read_word_list(with_counts).select("word", "count").rows() == counted
    assert read_word_list(alone)["word"].to_list() == words


MORPHEMES = st.builds(lambda stem, rest: [stem, *rest], WORD, st.lists(WORD | st.just("+PL"), min_size=1, max_size=2))


@given(st.dictionaries(WORD, st.lists(MORPHEMES, min_size=1, max_size=2, unique_by=tuple), min_size=1), st.data())
def test_submissions(save, analyses, data):
    rows = [(word, ", ".join(map(" ".join, own))) for word, own in analyses.items()]
    keys = "word", choose(data, "analysis", "stem")
    read = read_analyses(Source(save(data, choose(data, plain(rows), table(data, keys, rows)))))
    assert read.select("word", "morphemes").rows() == [(word, each) for word, own in analyses.items() for each in own]


@given(st.lists(st.lists(WORD, min_size=2, max_size=3), min_size=1, max_size=4, unique_by="".join), st.data())
def test_marked_morphs(save, words, data):
    mark = choose(data, "+", " + ", "-", "|", " @@", "@@ ", " ##")
    read = read_analyses(Source(save(data, plain(("".join(morphs), mark.join(morphs)) for morphs in words))))
    assert read.select("word", "morphemes").rows() == [("".join(morphs), morphs) for morphs in words]


READINGS = st.tuples(WORD, st.sampled_from(["N", "V"]), st.sampled_from([["Pl"], ["Gen", "Sg"]]))
ANALYSER_LINES = {
    "sfst": lambda word, lemma, pos, tags: f"> {word}\n{lemma}<+{'><'.join([pos, *tags])}>\n",
    "hfst": lambda word, lemma, pos, tags: f"{word}\t{'+'.join([lemma, pos, *tags])}\t0.000000\n\n",
    "apertium": lambda word, lemma, pos, tags: f"^{word}/{lemma}<{'><'.join([pos, *tags])}>$\n",
    "unimorph": lambda word, lemma, pos, tags: f"{lemma}\t{word}\t{';'.join([pos, *tags])}\n",
    "conllu": lambda word, lemma, pos, tags: f"1\t{word}\t{lemma}\t{pos}\t_\t{'|'.join(tags)}\t0\troot\t_\t_\n\n",
}


@pytest.mark.parametrize("format", ANALYSER_LINES)
@given(readings=st.dictionaries(WORD, READINGS, min_size=1, max_size=4), data=st.data())
def test_full_analyses(save, format, readings, data):
    rows = [(word, *reading) for word, reading in readings.items()]
    source = Source(save(data, "".join(ANALYSER_LINES[format](*row) for row in rows)))
    read = read_analyses(source, format if format == "unimorph" else choose(data, None, format)).select(
        "word", "lemma", "pos", "features"
    )
    assert sorted(read.rows()) == sorted(rows)


@given(st.lists(st.tuples(WORD, st.sets(st.sampled_from("XYZ"), min_size=1)), min_size=1, max_size=4), st.data())
def test_the_stages_of_a_tagger(save, tokens, data):
    def conllu(tokens):
        lines = ((at, word, word, tag, *"______") for at, (word, tags) in enumerate(tokens, 1) for tag in tags)
        return plain(lines)

    tokens = [*tokens, ("x", "X"), ("y", "Y"), ("z", "Z")]
    gold = save(data, conllu((word, word.upper() if len(word) == 1 else "X") for word, _ in tokens))
    written = choose(
        data,
        conllu(tokens),
        " ".join(f"^{word}/{'/'.join(f'{word}<{tag}>' for tag in tags)}$" for word, tags in tokens) + "\n",
        "".join(f'"<{word}>"\n' + "".join(f'\t"{word}" {tag}\n' for tag in tags) for word, tags in tokens),
    )
    row = met.tagging(gold, save(data, written)).iloc[0]
    assert row["tags"] == sum(len(tags) for _, tags in tokens)
    assert row["right"] == sum("X" in tags for _, tags in tokens) + 2


TAGGED = st.tuples(TOKEN, st.sampled_from(["O", "B-PER", "B-LOC"]))


@given(st.lists(st.lists(TAGGED, min_size=1, max_size=3), max_size=3), st.data())
def test_entity_tags(save, sentences, data):
    sentences = [[("Ulm", "B-LOC"), ("ab", "O")], *sentences]
    written = choose(
        data,
        "\n".join(map(plain, sentences)),
        "\n".join(plain(((form, "NN", tag) for form, tag in own), " ") for own in sentences),
        "".join("#\tsource\n" + plain((at, *each, "O") for at, each in enumerate(own, 1)) for own in sentences),
    )
    read = read_bio(Source(save(data, written)))
    expected = [(at, form, tag) for at, own in enumerate(sentences, 1) for form, tag in own]
    assert list(zip(read.tokens["sentence"], read.tokens["form"], read.tags[0], strict=True)) == expected


@given(st.dictionaries(WORD, st.sampled_from(["C0D0", "C1D0", "C0D1cf"]), min_size=1, max_size=4), st.data())
def test_entity_codes(save, codes, data):
    gold, rows = save(data, plain((word, "B-LOC") for word in codes)), [(w, "Ulm", code) for w, code in codes.items()]
    file = save(data, choose(data, plain(rows), table(data, ("entity", "target", "code"), rows)))
    read = met.entities(gold, gold, codes=file, table="entities")
    assert dict(zip(read["entity"], read["code"], strict=True)) == codes


@given(st.lists(st.tuples(WORD, WORDS), min_size=1, max_size=3), st.data())
def test_bible_sections(sections, data):
    def marked(word):
        return choose(data, word, rf"\wj {word}\wj*", rf"{word}\f + \ft a note\f*")

    gap = choose(data, "\n", "\r\n", "\n\\p\n")
    verses = (
        f"\\s {heading}{gap}\\v {at} {' '.join(map(marked, words))}" for at, (heading, words) in enumerate(sections, 1)
    )
    read = read_sections("\n".join([r"\id GEN", r"\c 1", *verses]), "book")
    assert [(each.titles, each.text) for each in read] == [([heading], " ".join(words)) for heading, words in sections]


@settings(max_examples=25)
@given(st.dictionaries(WORD, TEXT.map("The text is about {}".format), min_size=2, max_size=4), st.data())
def test_titled_texts(save, texts, data):
    keys, rows = ("title", "text"), list(texts.items())
    name, written = choose(
        data, ("a.jsonl", json_lines(data, keys, rows)), ("a.csv", table(data, keys, rows)), ("a.tsv", plain(rows))
    )
    source = save(data, written, name)
    met.collect(source, source.parent / "out")
    made = load_collection(source.parent / "out")
    titles, bodies = dict(made.topics["id", "title"].rows()), dict(next(made.corpus.read())["docno", "text"].rows())
    assert {titles[topic]: bodies[docno] for topic, docno, *_ in made.judged.qrels.rows()} == texts


@given(TEXTS, st.data())
def test_records_in_python(texts, data):
    def held(keys, rows):
        frame = pd.DataFrame(rows, columns=keys)
        return choose(data, frame, frame.to_dict("records"), iter(frame.to_dict("records")), frame.to_dict("list"))

    judged = [(key, key, 1) for key in texts]
    parts = [held(keys, list(texts.items())) for keys in (["docno", "text"], ["qid", "query"])]
    read = load_collection((*(choose(data, each, texts) for each in parts), held(["qid", "docno", "label"], judged)))
    assert next(read.corpus.read())["docno", "text"].rows() == read.topics["id", "title"].rows() == list(texts.items())
    assert sorted(read.judged.qrels["topic", "docno", "grade"].rows()) == sorted(judged)
