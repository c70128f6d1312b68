"""`met export`: what goes out, on which topics it is scored, and what is refused."""

import json
import runpy
import subprocess
import sys

import pytest

import met
from met.collection.load import load_collection
from met.options import Parts

RULES = "met-rules 1\n{}\n[suffixes]\nshortest 2\n-ों\n-ें\n"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def learnt(data, write):
    """Writes rules that say which of the Hindi topics they were learnt from."""

    def rules(half, more=""):
        digests = load_collection(data / "hi", Parts(split=None if half == "all" else half)).topic_digests
        return write(f"{half}.rules", RULES.format(f"learnt {half} {''.join(digests)}\n{more}"))

    return rules


def filter_types(out):
    return {each["type"] for each in json.loads((out / "stemmer.json").read_bytes())["settings"]["analysis"]["filter"].values()}  # fmt: skip


@pytest.mark.parametrize("system", ["none", "trunc:4", "light:hi"])
def test_rules_go_out_as_rules_and_score_as_the_system(data, out, system):
    [exported] = met.export(data / "hi", system, to="elasticsearch", out=out).to_dict("records")
    scored = met.score(data / "hi", system).iloc[0]
    assert all(exported[key] == scored[key] for key in ("system", "score", "p", "signature"))
    assert "stemmer_override" not in filter_types(out)


def test_a_dictionary_lacks_the_words_that_only_topics_hold(cli, make_collection, out):
    folder = make_collection({"a": "cats", "b": "dogs x"}, {"1": "catz 7", "2": "dogs"}, {"1": {"a": 1}, "2": {"b": 1}})
    rows = cli("export", folder, "snowball:english >> trunc:3", "--to", "python", "--out", out, "--format", "json").rows
    assert [(row["is_exported"], row["score"], row["unseen"]) for row in rows] == [(True, 0.5, 0.5), (False, 1, 0.5)]
    assert runpy.run_path(str(out / "stemmer.py"))["RULES"].exceptions == {"cats": "cat", "dogs": "dog"}
    shown = " ".join(cli("export", folder, "snowball:english", "--to", "python", "--out", out).out.split())
    assert all(part in shown for part in ("never seen 50.0% of the query words", "a dictionary of 2 words", "Next: "))


@pytest.mark.parametrize("system", ["yass", "gras", "normalise:hi >> yass"])
def test_topics_do_not_change_what_is_learnt(data, tmp_path, write, system):
    words = " ".join(word + "ों" for word in met.terms(data / "hi")["word"])
    for name, topics in {"a": data / "hi/topics.xml", "b": write("topics.tsv", f"1\t{words}\n")}.items():
        met.export(data / "hi", system, to="python", out=tmp_path / name, topics=topics)
    assert (tmp_path / "a/stemmer.py").read_bytes() == (tmp_path / "b/stemmer.py").read_bytes()


def test_a_submission_for_the_whole_term_list_raises_no_warning(cli, pets, write, out):
    file = write("mine.tsv", "".join(f"{word}\t{word[:3]} +X\n" for word in met.terms(pets)["word"]))
    rows = cli("export", pets, file, "--to", "solr", "--out", out, "--format", "json").rows
    assert [(row["system"], row["score"], row["warnings"]) for row in rows] == [("mine (exported)", 1, []), ("mine", 1, [])]  # fmt: skip


def test_the_dictionary_can_be_tested_against_its_system(data, out):
    assert set(met.export(data / "hi", "yass", to="python", out=out, against="yass")["against"]) == {"yass"}


def test_rules_from_one_half_are_scored_on_the_other(data, learnt, out):
    taught, other = "test", "dev"
    with pytest.warns(met.MetWarning, match=f"Only the {other} half"):
        row = met.export(data / "hi", learnt(taught), to="python", out=out).iloc[0]
    assert (row["split"], row["signature"]) == (other, met.score(data / "hi", learnt(taught), split=other)["signature"][0])  # fmt: skip
    assert met.export(data / "hi", learnt(taught), to="python", out=out, split=other)["score"][0] == row["score"]
    with pytest.raises(met.MetError, match=f"Give --split {other}"):
        met.export(data / "hi", learnt(taught), to="python", out=out, split=taught)
    assert met.export(data / "bn", learnt(taught), to="python", out=out)["split"][0] is None


def test_rules_from_all_topics_get_no_score(cli, data, learnt, out):
    for rules in (learnt("all"), learnt("test", f"from {learnt('dev').name}")):
        done = cli("export", data / "hi", rules, "--to", "python", "--out", out, "--split", "test")
        assert (done.status, "MAP" in done.out, "cross-validated" in done.err) == (0, False, True)
        (out / "stemmer.py").unlink()


def test_without_judgments_there_are_files_and_no_score(pets, out):
    (pets / "qrels.txt").unlink()
    with pytest.warns(met.MetWarning, match="no score, as the collection has no qrels"):
        tables = met.export.tables(pets, "yass", to="opensearch", out=out)
    assert (len(tables["scores"]), list(tables["files"]["file"])) == (0, [str(out / "stemmer.json")])


def test_iterators_are_read_once(out):
    parts = [{"docno": "d", "text": "cats"}], [{"qid": "1", "query": "cat"}], [{"qid": "1", "docno": "d", "label": 1}]
    assert met.export(tuple(map(iter, parts)), "trunc:3", to="python", out=out)["score"][0] == 1


@pytest.mark.parametrize(
    ("system", "options", "problem"),
    [
        ("ngram:3", {}, "several terms.*met learn.*met rewrite"),
        ("trunc:5 >> auto", {}, "several terms"),
        ("text:cmd:cat", {}, "takes analysers of words"),
        ("none", {"to": "sol"}, "Did you mean solr"),
        ("none", {"name": "../x"}, "--name is a short word"),
        ("none", {"name": "re"}, "Python has its own use"),
    ],
)
def test_what_is_refused_before_the_collection_is_read(pets, out, system, options, problem):
    (pets / "docs.jsonl").write_text("{")
    with pytest.raises(met.MetError, match=problem):
        met.export(pets, system, **{"to": "python", "out": out, **options})


def test_a_segmenter_is_refused_by_its_output(pets, out):
    with pytest.raises(met.MetError, match="several terms, as 'barks' has 'bar', 'ks'.*met learn.*met rewrite"):
        met.export(pets, lambda word: [word[:3], word[3:]] if word[3:] else word, to="python", out=out)
    assert not out.exists()


@pytest.mark.parametrize(("to", "term"), [("opensearch", "a,b"), ("opensearch", "a=>b"), ("solr", "a\x01"), ("solr", "✓a")])  # fmt: skip
def test_a_term_that_an_engine_cannot_hold_is_refused(pets, out, to, term):
    with pytest.raises(met.MetError, match="cannot hold"):
        met.export(pets, lambda _: [term], to=to, out=out)
    met.export(pets, lambda _: [term], to="python", out=out)
    assert runpy.run_path(str(out / "stemmer.py"))["stem"]("Cats") == term


def test_the_module_needs_nothing_and_keeps_names_as_text(pets, out):
    met.export(pets, ('"""\nraise SystemExit(3) # \\', "trunc:3"), to="python", out=out, name="mine")
    code = "import mine; print(mine.terms('Cats, R2D2!'), mine.stem('DOGS'))"
    done = subprocess.run([sys.executable, "-ESc", code], cwd=out, capture_output=True, text=True, check=True)
    assert done.stdout == "['cat', 'r2d2'] dog\n"


def test_an_edited_file_is_kept_and_stale_lists_go(pets, out):
    met.export(pets, "snowball:english", to="solr", out=out)
    assert (out / "stemmer/dictionary.txt").exists()
    met.export(pets, "trunc:3", to="solr", out=out)
    assert not (out / "stemmer/dictionary.txt").exists()
    (out / "stemmer/invisible.txt").write_text("mine")
    with pytest.raises(met.MetError, match="is kept"):
        met.export(pets, "trunc:4", to="solr", out=out)


@pytest.mark.parametrize(
    ("text", "to", "warning"),
    [
        ("<p>cats</p>", "python", "changes the counts of 'p'"),
        ("cats a\u0308\u0323", "solr", "will not bring some spellings"),
        ("cats a\u0308\u0323", "python", ""),
        ("cats a\u0308 a<b", "solr", ""),
    ],
)
def test_text_that_the_export_reads_otherwise_is_pointed_out(make_collection, out, text, to, warning):
    folder = make_collection({"a": text}, {"1": "cat cats"}, {"1": {"a": 1}})
    said = "".join(met.export(folder, "trunc:3", to=to, out=out)["warnings"][0])
    assert warning in said if warning else not said
