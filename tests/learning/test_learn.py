import json
import runpy
from dataclasses import replace

import numpy as np
import pytest

import met
from met.analysers.systems import Loader
from met.collection.load import load_collection
from met.io.rule_files import read_rules
from met.io.source import Source
from met.learning.learning import Learning
from met.options import Retrieval
from met.rules import Affixes, Letters, Truncation
from met.text import strings


def rules_of(file):
    return read_rules(Source(file))


def topic_scores(collection, system, **options):
    return dict(met.score(collection, system, table="topics", **options)[["topic", "score"]].values)


@pytest.mark.parametrize("is_judged", [True, False])
def test_an_invented_language_is_learnt_and_holds_for_new_words(invented, tmp_path, is_judged):
    if not is_judged:
        (invented / "qrels.txt").unlink()
    row = met.learn(invented, out=tmp_path / "x.rules").iloc[0]
    forms = strings(f"{prefix}zzyzx{suffix}" for prefix in ("", "mi") for suffix in ("", "ak", "im", "ot", "ulu"))
    assert set(rules_of(tmp_path / "x.rules").terms(forms)) == {"zzyzx"}
    assert row["rules"] < 15
    assert row["score"] > 1.5 * row["baseline"] if is_judged else row["score"] is None and "alone" in row["warnings"][0]


def test_the_score_is_that_of_rules_learnt_without_each_fold(data, tmp_path):
    """Each fold is learnt again from a collection that has never held its topics."""
    learnt, held_out = met.learn.tables(data / "ta", out=tmp_path / "all.rules", folds=3), {}
    collection = load_collection(data / "ta")
    for fold in learnt["folds"]["topic_ids"].str.split():
        topics = collection.topics.to_pandas().query("id not in @fold").rename(columns={"id": "qid"})
        met.learn(data / "ta", topics=topics, out=tmp_path / "fold.rules")
        held_out |= {t: s for t, s in topic_scores(data / "ta", tmp_path / "fold.rules").items() if t in fold}
    assert len(held_out) == len(collection.judged.topics)
    assert learnt["scores"]["score"][0] == pytest.approx(np.mean(list(held_out.values())))


def test_rules_that_only_the_training_topics_support_earn_nothing(make_collection, tmp_path):
    """Each topic's word has one other form, which nothing else points to."""
    words = [f"{a}{b}{a}{b}" for a in "bcdfgh" for b in "aeiou"]
    documents = {word: f"{word}{word[::-1]} {word}{word[::-1]}" for word in words}
    folder = make_collection(documents, {word: word for word in words}, {word: {word: 1} for word in words})
    assert met.learn(folder, out=tmp_path / "x.rules")["score"][0] == 0
    on_training = met.score(folder, tmp_path / "x.rules").iloc[0]
    assert on_training["score"] == 1 and "overstates" in on_training["warnings"][-1]


def test_the_other_half_leaves_no_trace_and_is_not_marked(invented, tmp_path):
    met.learn(invented, out=tmp_path / "a.rules", split="dev")
    marks = {
        split: met.score(invented, tmp_path / "a.rules", split=split)["warnings"][0] for split in (None, "dev", "test")
    }
    assert marks["test"] == [] and "--split test" in marks[None][0] and marks["dev"] == marks[None]
    test = topic_scores(invented, "trunc:4", split="test")
    lines = [line.split("\t") for line in (invented / "topics.tsv").read_text().splitlines()]
    (invented / "topics.tsv").write_text("".join(f"{t}\t{'zz' if t in test else text}\n" for t, text in lines[::-1]))
    met.learn(invented, out=tmp_path / "b.rules", split="dev")
    assert (tmp_path / "a.rules").read_text() == (tmp_path / "b.rules").read_text()


def test_training_topics_are_known_under_other_judgments_and_in_a_base(invented, write, tmp_path):
    file = tmp_path / "a.rules"
    met.learn(invented, out=file, folds=2)
    one = write("one.txt", "t7 0 d3 1\nt7 0 d9 1\n")
    assert "overstates" in met.score(invented, file, qrels=one)["warnings"][0][-1]
    assert "overstates" in met.tune(invented, f"{file} >> trunc:[8, 9]")["warnings"][0][0]
    assert met.learn(invented, from_=file, out=tmp_path / "b.rules")["score"][0] is None
    assert "Cross-validated" not in (tmp_path / "b.rules").read_text()
    others = write("others.tsv", "t7\tanother query\n")
    assert "overstates" not in str(met.score(invented, file, qrels=one, topics=others)["warnings"][0])


def test_corrections_are_what_a_stemmer_lacks(invented, write, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("mine.py", "import re\ndef stem(word): return re.sub('^mi|(ak|im|ulu)$', '', word)")
    done = cli("learn", invented, "--from", "py:mine.py:stem", "--out", "fixes", "--table", "rules", "--format", "json")
    [row] = json.loads(done.out)
    assert (row["kind"], row["rule"], row["folds"]) == ("suffixes", "-ot", 5) and row["words"] > 300
    learnt = met.learn(invented, from_="py:mine.py:stem", out="fixes").iloc[0]
    assert row["gain"] == pytest.approx(learnt["difference"]) and learnt["difference"] > 0.02
    assert met.score(invented, "fixes(from='py:mine.py:stem')")["score"][0] == pytest.approx(learnt["score"])


def test_a_suffix_that_the_base_wrongly_strips_is_overridden(tmp_path):
    stems = [f"{a}{b}{c}" for a in "bcdfgh" for b in "aeiou" for c in "lm"]
    documents = {f"d{at}": f"{word} {word} {word}" for at, word in enumerate([*stems, *(s + "er" for s in stems)])}
    met.learn(
        ([{"docno": k, "text": v} for k, v in documents.items()], None, None), from_="trunc:3", out=tmp_path / "x"
    )
    system = Loader().system(tmp_path / "x").analyser
    assert len(set(system.rules.terms(strings(["zul", "zuler"]), strings(["zul", "zul"])))) == 2


def without(rules, place):
    """Each kind by its own means."""
    if place.heading == "exceptions":
        return replace(rules, exceptions={word: term for word, term in rules.exceptions.items() if word != place.text})

    def less(step):
        if isinstance(step, Truncation):
            return Letters()
        return replace(step, rules=tuple(r for r in step.rules if getattr(r, "text", r) != place.text))

    if place.heading == "overrides":
        return replace(rules, overrides=less(rules.overrides))
    kinds = [step.side if isinstance(step, Affixes) else type(step).__name__.lower() for step in rules.steps]
    at = [at for at, kind in enumerate(kinds) if kind[:6] == place.heading[:6]][place.nth]
    return replace(rules, steps=(*rules.steps[:at], less(rules.steps[at]), *rules.steps[at + 1 :]))


@pytest.mark.parametrize("options", [{}, {"model": ["BM25", "DPH"], "measure": "nDCG@10", "operator": "and"}])
def test_each_rules_gain_is_that_of_scoring_without_it(invented, write, monkeypatch, options):
    text = (
        "met-rules 1\nfrom trunc:9\n[overrides]\n-ulu\n-u > -u\n[letters]\nb > c\nq >\n[suffixes]\n-ak\n-k\n[prefixes]\nmi-\n"
        "[suffixes]\n-k\n-im > -ot\n[stems]\nz\nzc\n[truncate]\n6\n[exceptions]\n"
    )
    collection = load_collection(invented)
    words = collection.lexicon.words
    rules = rules_of(write("x", text + f"{collection.topics['title'][0].split()[0]} > other"))
    monkeypatch.setattr("met.learning.learning.learn_rules", lambda *_: rules)
    rows = Learning(collection, Loader().system("trunc:9"), Retrieval(**Retrieval.keys_for(options)), 2, 0).rule_rows
    variants = [
        dict(zip(words, each.terms(words, words.str.head(9)), strict=True))
        for each in (rules, *(without(rules, p) for p in rows))
    ]
    counted = words.filter(collection.lexicon.counts > 0)
    full, *others = met.score(invented, variants, **options).drop_duplicates("system")["score"]
    assert [row["gain"] for row in rows.values()] == pytest.approx([full - each for each in others], abs=1e-12)
    assert [row["words"] for row in rows.values()] == [
        sum(each[word] != variants[0][word] for word in counted) for each in variants[1:]
    ]
    assert sum(row["gain"] != 0 for row in rows.values()) >= 8


@pytest.mark.parametrize(
    "base", ["trunc:7", "trunc:8 >> trunc:7", "in/base.tsv", "mine=in/base.tsv", ("mine", "trunc:7")]
)
def test_the_file_finds_its_base_from_anywhere(invented, tmp_path, monkeypatch, write, base):
    monkeypatch.chdir(tmp_path)
    write("in/base.tsv", met.analyse(invented, "trunc:7").to_csv(sep="\t", index=False, header=False))
    met.learn(invented, from_=base, out="out/x.rules", split="dev", folds=2)
    monkeypatch.chdir(invented)
    assert met.score(invented, tmp_path / "out/x.rules", against="trunc:7", split="test")["difference"][0] > 0


def test_a_function_is_not_taken_for_the_built_in_of_its_name(invented, tmp_path):
    def yass(word):
        return word[:7]

    met.learn(invented, from_=yass, out=tmp_path / "x", folds=2)
    with pytest.raises(met.MetError, match="an object in Python"):
        met.score(invented, tmp_path / "x")


def test_refusals_write_nothing(pets, write, tmp_path):
    for options, problem in (({"from_": "ngram:3"}, "is no stemmer"), ({"folds": 3}, "only 2 of the 3 folds")):
        with pytest.raises(met.MetError, match=problem):
            met.learn(pets, out=tmp_path / "x", **options)
    assert not (tmp_path / "x").exists()
    met.learn(pets, out=tmp_path / "x")
    edited = write("x", "met-rules 1\n[suffixes]\n-s\n")
    with pytest.raises(met.MetError):
        met.learn(pets, out=edited)
    assert edited.read_text().endswith("-s\n")


def test_on_finnish_it_beats_snowball_and_is_exported_whole(shared, tmp_path):
    folder, file = shared / "ir/office-help/fi", tmp_path / "fi.rules"
    met.learn(folder, out=file, split="dev", folds=2)
    row = met.export(folder, file, to="python", out=tmp_path, against="snowball:finnish").iloc[0]
    assert row["split"] == "test" and row["change"] > 3 and row["p"] < 0.05
    assert len(file.read_text().splitlines()) < 400
    words, stem = met.terms(folder)["word"], runpy.run_path(str(tmp_path / "stemmer.py"))["stem"]
    assert list(map(stem, words)) == rules_of(file).terms(strings(words)).to_list()
