import gzip
import os

import pytest

import met
from met import MetError
from met.collection import counting as building
from met.collection.load import load_collection
from met.options import Parts

DOCUMENTS = {"d1": "cats", "d2.utf8": "dogs", "007": "mice"}


@pytest.mark.parametrize(
    ("topics", "qrels", "says"),
    [
        ({"1": "cat"}, {"9": {"d1": 1}}, "topics and the qrels share no id.*'9'.*'1'"),
        ({"1": "cat"}, {"1": {"x9": 1}}, "documents and the qrels share no id.*'x9'.*'d1'"),
        ({"051": "cat", "0051": "dog"}, {"51": {"d1": 1}}, "leading zeros: '51' against '051'"),
        ({"1": "cat"}, {"1": {"d1": 1, "d2": 1}}, "'.utf8': 'd2' against 'd2.utf8'"),
        ({"1": "cat"}, {"1": {"d1": 1, "7": 1}}, "leading zeros"),
        ({"1": "cat", "2": "dog"}, {"1": {"d1": 1}, "2.0": {"d1": 1}}, "a decimal point: '2.0' against '2'"),
        ({"1": "cat", "2": "dog"}, {"1": {"d1": 1}, "２": {"d1": 1}}, "Unicode form"),
        ({"1": "cat"}, {"1": {"d1": 0}}, "none of these documents relevant"),
    ],
)
def test_ids_that_do_not_meet_are_refused(make_collection, topics, qrels, says):
    with pytest.raises(MetError, match=says):
        load_collection(make_collection(DOCUMENTS, topics, qrels))


def test_a_partial_mismatch_is_counted(cli, make_collection):
    folder = make_collection(DOCUMENTS, {"1": "cats", "2": "x"}, {"1": {"d1": 1, "gone": 1}, "3": {"d1": 1}})
    scored = cli("score", folder, "none", "--format", "json")
    assert scored.rows[0]["score"] == 0.5
    assert all(scored.err.count(part) == 1 for part in ("1 of 2 judged", "1 of 2 topics", "1 of 2 relevant"))


def test_a_repeated_document_id_names_both_places(write, tmp_path):
    write("docs/a.tsv", "x\tone\ny\ttwo\n")
    write("docs/b.trec", "\n<DOC><DOCNO>y</DOCNO>three</DOC>")
    with pytest.raises(MetError, match=r"b.trec, line 2: the document id 'y' is repeated from .*a.tsv, line 2"):
        load_collection(tmp_path)


def test_an_overlong_word_is_refused_but_long_ids_are_kept(make_collection):
    long_id = "x" * 5000
    folder = make_collection({long_id + "1": "a", long_id + "2": "b"}, {"1": "b"}, {"1": {long_id + "2": 1}})
    assert met.score(folder, "none")["score"][0] == 1
    with pytest.raises(MetError, match="line 2: .*word over the limit"):
        load_collection(make_collection({"a": "a", "b": "b" * 10_001}, {"1": "b"}, {"1": {"a": 1}}, name="long"))


def test_two_candidates_for_a_part_need_a_choice(pets, write):
    other = write("pets/topics-2.tsv", "1\tcats\n2\tdog\n")
    with pytest.raises(MetError, match=r"topics-2.tsv, topics.tsv. Say which with --topics"):
        load_collection(pets)
    assert met.score(pets, "none", topics=other)["score"][0] == 1


def test_a_toml_file_names_parts_relative_to_itself(pets, write):
    text = 'lang = "en"\ndocs = "../pets/docs.jsonl"\ntopics = "../pets/topics.tsv"\nqrels = "../pets/qrels.txt"\n'
    assert met.score(write("other/c.toml", text), "trunc:3")["score"][0] == 1
    with pytest.raises(MetError, match="line 3: unknown key 'topcs'. Did you mean topics"):
        load_collection(write("other/c.toml", text.replace("topics =", "topcs =")))


def test_a_beir_folder_uses_the_test_split(write, tmp_path):
    write("corpus.jsonl", '{"_id": "a", "title": "cat", "text": ""}\n{"_id": "b", "title": "", "text": "dog"}\n')
    write("queries.jsonl", '{"_id": "1", "text": "cat"}\n{"_id": "2", "text": "cat"}\n')
    write("qrels/test.tsv", "query-id\tcorpus-id\tscore\n1\ta\t1\n")
    write("qrels/train.tsv", "query-id\tcorpus-id\tscore\n2\tb\t1\n")
    assert met.score(tmp_path, "none")["score"][0] == 1


def test_cranfields_conventions(write, tmp_path):
    write("cran.all", "".join(f".I {n}\n.W\nw{n}\n" for n in range(1, 6)))
    write("cran.qry", ".I 001\n.W\nw1\n.I 004\n.W\nw2\n")
    write("cranqrel", "1 1 1\n1 3 2\n2 2 3\n2 4 4\n2 5 -1")
    collection = load_collection(tmp_path)
    assert collection.topics["id"].to_list() == ["1", "2"]
    assert collection.judged.qrels["grade"].to_list() == [4, 3, 2, 1, 0]


def test_part_of_cranfields_queries_is_not_matched_by_number(write, tmp_path):
    write("cran.all", "".join(f".I {n}\n.W\nw{n}\n" for n in range(1, 6)))
    write("cran.qry", ".I 001\n.W\nw1\n.I 003\n.W\nw2\n")
    write("cranqrel", "1 1 1\n1 3 2\n2 2 3\n2 4 4\n3 5 -1")
    with pytest.raises(MetError, match="3 queries by position.*only 2"):
        load_collection(tmp_path)


def test_ids_in_another_unicode_form_are_pointed_out(make_collection):
    with pytest.raises(MetError, match="Unicode form"):
        load_collection(make_collection({"a": "x", "e\u0301": "y"}, {"1": "x"}, {"1": {"a": 1, "é": 1}}))


def test_the_term_list_needs_no_sound_judgments(pets, write):
    faulty = write("pets/qrels-old.txt", "nonsense")
    assert len(met.terms(pets)) == len(met.analyse(pets, "trunc:2")) == 9
    with pytest.raises(MetError, match="qrels-old"):
        met.terms(pets, qrels=faulty)


def test_a_topic_without_text_is_named_and_counts_in_every_measure(cli, make_collection):
    folder = make_collection({"a": "x", "b": "y"}, {"1": "x", "2": ""}, {"1": {"a": 1}, "2": {"b": 1}})
    expected = {"Judged@1": 0.5, "NumRel": 2, "NumQ": 2, "NumRet": 1, "IPrec@0.0": 0.5}
    scored = cli("score", folder, "none", *(f"--measure={name}" for name in expected), "--format", "json")
    assert {row["measure"]: row["score"] for row in scored.rows} == expected
    assert scored.err.count("1 topic has no title and retrieves nothing: '2'") == 1


def test_a_utf8_file_is_not_garbled_by_the_collections_encoding(write):
    write("c/docs.tsv", "a\tcafé cafés\n".encode("cp1252"))
    toml = write("c/c.toml", 'docs = "docs.tsv"\nencoding = "cp1252"')
    system = write("s.tsv", "cafés\tcafé\n")
    with pytest.raises(MetError, match="is UTF-8, not cp1252. Add --encoding systems=utf-8"):
        met.analyse(toml, system, encoding="cp1252")
    assert met.analyse(toml, system, encoding="systems=utf-8").values.tolist() == [["cafés", "café"]]


def test_counts_are_reused_until_sources_or_settings_change(pets, monkeypatch, tmp_path):
    monkeypatch.setenv("MET_CACHE", str(tmp_path / "cache"))
    builds, build = [], building.build_counts
    monkeypatch.setattr(building, "build_counts", lambda *given: (builds.append(1), build(*given)))
    assert "mice" in load_collection(pets).lexicon.words
    load_collection(pets, Parts(stopwords="iso", lang="en"))
    assert len(builds) == 1

    file = pets / "docs.jsonl"
    before = file.stat()
    file.write_text(file.read_text().replace("mice", "RIce"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "rice" in load_collection(pets).lexicon.words
    assert "rıce" in load_collection(pets, Parts(lang="Turkish")).lexicon.words

    for array in (tmp_path / "cache").rglob("*.npy"):
        array.write_bytes(b"")
    assert met.score(pets, "trunc:3")["score"][0] == 1
    assert len(builds) == 4


def test_the_digest_of_documents_ignores_how_they_are_stored(pets, write):
    packed = write("d.tsv.gz", gzip.compress(b"d1\tCats chase mice.\nd2\ta dog barks\nd3\tbirds sing\n"))
    assert load_collection(pets, Parts(docs=packed)).digests == load_collection(pets).digests


def test_one_part_may_have_its_own_encoding(pets, write):
    file = write("s.tsv", "cats\tcat\ndog\tdog\n".encode("utf-16"))
    with pytest.raises(MetError, match="--encoding systems="):
        met.score(pets, file)
    assert met.score(pets, file, encoding="systems=utf-16")["score"][0] == 1


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        ("किताबें\tकिताब\nघरों\tघर\n", "matches almost nothing.*किताबें"),
        ("ca\tcats\nch\tchase\nmi\tmice\ndog\tdog\nba\tbarks\nbi\tbirds\n", "swapped"),
        ("cats\tcat\ndog\tdog\ncats\tca\n", "line 3: 'cats' is analysed as 'ca', but line 1"),
    ],
)
def test_a_submission_for_other_words_is_refused(pets, write, lines, says):
    with pytest.raises(MetError, match=says):
        met.score(pets, write("s.tsv", lines))


def test_a_submission_for_a_sister_language_is_refused(shared, write):
    for made_for, used_on in (("mr", "hi"), ("hi", "mr")):
        words = met.terms(shared / "ir/bible-headings" / made_for)["word"]
        with pytest.raises(MetError, match="matches almost nothing"):
            met.score(shared / "ir/bible-headings" / used_on, {word: word[:4] for word in words})


def test_submissions_match_in_any_case_and_spelling_but_the_exact_one_wins(make_collection):
    folder = make_collection({"a": "café cats dogs"}, {"1": "cats"}, {"1": {"a": 1}})
    system = {"CAFE\u0301": "e\u0301", "Cats": "X", "cats": "cat", "do\u200dgs": "dog"}
    assert met.analyse(folder, system).values.tolist() == [["café", "é"], ["cats", "cat"], ["dogs", "dog"]]
