"""`spacy:`, on pipelines that are made here."""

import pytest

from met import MetError
from met._util.parallel import workers
from met.analysers.builtin import spacy as built_in
from met.analysers.systems import Loader
from met.analysers.text_analyser import TOKENS
from met.text import strings

spacy = pytest.importorskip("spacy")


@pytest.fixture
def load(tmp_path):
    """`saw` has the lemma `See` after `I`, and nothing else has any."""
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{"ORTH": "I"}, {"ORTH": "saw"}]], {"LEMMA": "See"}, index=1)
    nlp.to_disk(tmp_path / "tiny")
    return lambda spec: Loader(base=tmp_path).system(spec).analyser


def terms(analyser, text):
    return analyser.tokens(strings([text]))["term"].to_list()


def test_lemmas_in_context(load):
    found = load("spacy:tiny").tokens(strings(["I saw, 2  Saws", "", "?!", "a saw"]))
    assert found.schema == TOKENS
    assert found.drop("length").rows() == [
        (0, "i", 0, "I"), (0, "see", 1, "saw"), (0, "2", 3, "2"), (0, "saws", 5, "Saws"), (3, "a", 0, "a"), (3, "saw", 1, "saw"),
    ]  # fmt: skip
    assert load("spacy:tiny").tokens(strings([""])).is_empty()


def test_forms_are_folded_in_the_pipelines_language(load):
    assert terms(load("spacy:tiny(use=form)"), "I saw") == ["i", "saw"]
    assert terms(load("spacy:blank:tr(use=form)"), "ISI İL") == ["ısı", "il"]
    assert terms(load("spacy:blank:zh(use=form)"), "中文。") == ["中", "文"]


def test_other_processes_give_the_same(load):
    analyser, texts = load("spacy:tiny"), strings(f"I saw {number}" for number in range(100))
    here = analyser.tokens(texts)
    analyser.part_bytes = 100
    with workers(2):
        assert analyser.tokens(texts).equals(here)


def test_a_long_text_is_cut_where_it_does_least_harm(load):
    analyser = load("spacy:tiny")
    analyser._nlp.max_length = 20
    assert terms(analyser, "oh I saw\n" * 9) == terms(analyser, "oh I saw. " * 9) == ["oh", "i", "see"] * 9
    assert terms(analyser, "abcdef " * 9) == ["abcdef"] * 9
    assert terms(analyser, "x" * 45) == ["x" * 20, "x" * 20, "x" * 5]
    assert analyser.tokens(strings(["abcdef " * 9]))["position"].to_list() == list(range(9))


LISTENER = {"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": {"@architectures": "spacy.Tok2VecListener.v1", "width": 96}}}  # fmt: skip


@pytest.mark.parametrize(
    ("components", "use", "needless"),
    [
        ("tok2vec tagger parser attribute_ruler lemmatizer ner", "lemma", "ner"),
        ("tok2vec tagger parser trainable_lemmatizer attribute_ruler ner", "lemma", "ner attribute_ruler parser tagger"),
        ("ner merge_entities lemmatizer parser", "form", "parser lemmatizer"),
        ("tok2vec tagger lemmatizer", "form", "lemmatizer tagger tok2vec"),
    ],
)  # fmt: skip
def test_only_what_cannot_bear_on_the_terms_is_left_out(components, use, needless):
    nlp = spacy.blank("en")
    for name in components.split():
        nlp.add_pipe(name, config=LISTENER if name == "trainable_lemmatizer" else {})
    assert list(built_in._needless(nlp, use)) == needless.split()


def test_the_recipe_follows_the_folder(load, tmp_path):
    def fingerprints():
        return {load(spec).recipe.fingerprint() for spec in ("spacy:tiny", "spacy:tiny(use=form)")}

    before = fingerprints()
    assert len(before - {None}) == 2 and fingerprints() == before
    nlp = spacy.load(tmp_path / "tiny")
    nlp.get_pipe("attribute_ruler").add([[{"ORTH": "mice"}]], {"LEMMA": "mouse"})
    nlp.to_disk(tmp_path / "tiny")
    assert not before & fingerprints() and terms(load("spacy:tiny"), "mice") == ["mouse"]


def test_an_installed_pipeline_has_its_version_in_the_recipe(load, write, tmp_path, monkeypatch):
    write("site/met_test_model.py", f"import spacy\nload = lambda **_: spacy.load({str(tmp_path / 'tiny')!r})")
    monkeypatch.syspath_prepend(tmp_path / "site")
    found = set()
    for version in "12":
        write("site/met_test_model-1.dist-info/METADATA", f"Name: met_test_model\nVersion: {version}\n")
        found.add(load("spacy:met_test_model").recipe.fingerprint())
    assert len(found) == 2 and terms(load("spacy:met_test_model"), "I saw") == ["i", "see"]
    (tmp_path / "met_test_model").symlink_to("tiny")
    with pytest.raises(MetError, match="both installed and a folder"):
        load("spacy:met_test_model")


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ("xx_absent_sm", "python -m spacy download xx_absent_sm"), ("./gone", "not a pipeline's folder"),
        ("blank:en", r"no lemmatiser.*spacy:blank:en\(use=form\)"), ("blank:qq(use=form)", "qq"),
        ("tiny(use=lemmas)", "Did you mean lemma"), ("broken", "spacy:broken failed"),
    ],
)  # fmt: skip
def test_refusals(load, write, spec, problem):
    write("broken/config.cfg", "")
    with pytest.raises(MetError, match=problem):
        load(f"spacy:{spec}")
