import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import met
from met.errors import MetError
from met.retrieval import native
from met.retrieval.models import FORMULAS
from met.retrieval.terrier import engine, index


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("inl2( QE = bo1 )", "InL2(qe=Bo1)"),
        ("BM25(qe=KL, fb_docs=3, fb_terms=20, k_1=2)", "BM25(fb_terms=20, k1=2.0, qe=KL)"),
        ("dfr_bm25(negative=KEEP, qe=KL)", "DFR_BM25(negative=keep, qe=KL)"),
        ("IFB2(negative=drop)", "IFB2"),
        ("pl2(c=1)", "PL2"),
        ("dfr_bm25(c=2)", "DFR_BM25(c=2.0)"),
        ("DFRWeightingModel(basic=IN, after=l, norm='2exp')", "DFRWeightingModel(after=L, basic=In, norm='2exp')"),
    ],
)
def test_a_name_parses_back_to_itself(text, canonical):
    assert engine.model_name(text) == canonical == engine.model_name(canonical)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("InL3", "Did you mean InL2"),
        ("LuceneBM25", "not one of Terrier's"),
        ("BM25F", "fields"),
        ("InL2(b=0.5)", "unknown parameter of InL2"),
        ("DPH(c=2)", "unknown parameter of DPH"),
        ("InL2(qe=RM9)", "unknown query expansion model"),
        ("InL2(fb_docs=5)", "add qe"),
        ("InL2(qe=Bo1, fb_terms=0)", "whole number"),
        ("BM25(b=2)", "from 0 to 1"),
        ("BM25(k1=2, k_1=3)", "twice"),
        ("DFRWeightingModel(basic=In)", "three components"),
        ("java.lang.String", "unknown Terrier model"),
    ],
)
def test_a_wrong_model_is_refused(text, cause):
    with pytest.raises(MetError, match=cause):
        engine.model_name(text)


@pytest.mark.parametrize("text", ["InL2(qe=Bo1)", "LGD"])
def test_the_native_engine_points_to_terrier(text):
    with pytest.raises(MetError, match="--engine terrier"):
        native.model_name(text)


@given(st.permutations(["c=2", "qe=Bo1", "fb_docs=5"]), st.sampled_from([str, str.lower, str.upper]), st.booleans())
def test_a_model_has_one_name_however_it_is_typed(parameters, case, with_spaces):
    typed = case(f"InL2({(' , ' if with_spaces else ',').join(parameters)})")
    name = engine.model_name(typed)
    assert name == engine.model_name(name) == engine.model_name("InL2(c=2, qe=Bo1, fb_docs=5)") != "InL2"


def scores(collection, system, models, **options):
    frame = met.score(collection, system, model=models, engine="terrier", **options)
    return dict(zip(frame["model"], frame["score"], strict=True))


def test_terriers_other_models_and_expansion(java, data):
    others = [name for name, each in FORMULAS.items() if not each.term_score and name != "DFRWeightingModel"]
    composed = "DFRWeightingModel(after=L, basic=In, norm=2)"
    others += [f"DPH(qe={name})" for name in ("Bo1", "Bo2", "KL", "BA", "Information", "KLComplete", "KLCorrect")]
    found = scores(data / "hi", "none", [*others, composed, "InL2"])
    assert all(found[name] > 0.1 for name in others)
    assert found[composed] == pytest.approx(found["InL2"])


def test_one_cached_index_for_each_rewriting(java, data, tmp_path, monkeypatch):
    monkeypatch.setenv("MET_CACHE", str(tmp_path))
    built, build = [], index._build
    monkeypatch.setattr(index, "_build", lambda *arguments: (built.append(1), build(*arguments)))
    first = scores(data / "bn", "trunc:4", ["InL2", "BM25", "InL2(qe=Bo1)"])
    assert len(built) == 2
    assert scores(data / "bn", "trunc:4", ["BM25"]) == {"BM25": first["BM25"]} and len(built) == 2
    unstopped = scores(data / "bn", "none", ["InL2"], stopwords="none")
    assert len(built) == 3
    assert unstopped["InL2"] == pytest.approx(met.score(data / "bn", "none", stopwords="none")["score"][0])


def test_the_callers_properties_neither_apply_nor_change(java):
    setup = java.terrier.J.ApplicationSetup
    theirs = {"ignore.empty.documents": "true", "ignore.low.idf.terms": "true", "termpipelines": "PorterStemmer"}
    before = java.java.J.Properties()
    before.putAll(setup.getProperties())
    collection = {"a": "x x x x y", "b": "", "c": "x z z"}, {"1": "x"}, {"1": {"c": 1}}
    try:
        for key, value in theirs.items():
            setup.setProperty(key, value)
        setup.loadCommonProperties()
        assert scores(collection, "none", ["InL2"]) == {"InL2": 0.5}
        assert {key: setup.getProperty(key, "") for key in theirs} == theirs
    finally:
        setup.bootstrapInitialisation(before)


def test_only_stop_words_is_refused(java):
    with pytest.raises(MetError, match="only stop words"):
        scores(({"a": "the"}, {"1": "the"}, {"1": {"a": 1}}), "none", ["InL2"], stopwords=["the"])


NO_NETWORK = """import socket
def refuse(*arguments): raise OSError("no network")
socket.getaddrinfo = socket.socket.connect = refuse"""


def test_it_works_offline_and_prints_only_results(java, data, tmp_path):
    program = f"{NO_NETWORK}\nfrom met.cli.main import main\nmain()"
    arguments = ["score", str(data / "hi"), "trunc:4", "--engine", "terrier", "--format", "json"]
    environment = os.environ | {"MET_CACHE": str(tmp_path / "a cache, नया"), "TERRIER_VERSION": "5.8"}
    done = subprocess.run([sys.executable, "-c", program, *arguments], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (row,) = json.loads(done.stdout)
    assert row["score"] == pytest.approx(met.score(data / "hi", "trunc:4")["score"][0], abs=5e-7)
    assert "engine:terrier-5.11" in row["signature"]
    assert all(line.startswith("note: ") for line in done.stderr.splitlines())


@pytest.mark.parametrize(
    ("has_java", "remedy"), [(False, "Install Java 25 or later"), (True, "terrier-python-helper-0.0.8.jar into")]
)
def test_without_java_or_the_jars_the_message_says_what_to_install(cli, data, tmp_path, monkeypatch, has_java, remedy):
    def no_network(*_arguments, **_options):
        raise OSError("no network")

    monkeypatch.setattr("pyterrier.java.started", lambda: False)
    monkeypatch.setattr("pyterrier.io.download", no_network)
    for variable in ("PATH", "HOME", "PYTERRIER_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path) if has_java else "")
    done = cli("score", data / "hi", "trunc:4", "--engine", "terrier")
    assert (done.status, done.out) == (2, "") and remedy in done.err
