from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from met import MetError
from met.analysers.analyser import Analyser
from met.analysers.chain import Chain
from met.analysers.spec import Spec, parse_spec
from met.analysers.systems import Loader, chosen_names
from met.analyses import Analyses, Lexicon
from met.text import strings

VALUES = st.integers() | st.floats(-1e9, 1e9) | st.booleans() | st.text(":()[],=' ~/.*क>1", min_size=1)


@given(st.dictionaries(st.sampled_from(["a", "b_1", "c"]), VALUES), st.sampled_from(["{}={}", " {} = {} "]))
def test_a_spec_reads_back_as_typed_and_as_printed(parameters, layout):
    typed = f"name({','.join(layout.format(key, repr(value)) for key, value in parameters.items())})"
    assert parse_spec(typed) == parse_spec(str(parse_spec(typed))) == Spec("name", None, parameters)


@given(
    st.sampled_from([("yass", None), ("hf", "a/b-c"), ("cmd", "awk '{print($1)}' (x=1)")]),
    st.dictionaries(
        st.sampled_from("abc"),
        st.integers() | st.booleans() | st.text("ab ,=()1") | st.sampled_from(["true", "None", "in"]),
    ),
)
def test_a_printed_spec_parses_back(named, parameters):
    spec = Spec(*named, parameters)
    assert parse_spec(str(spec)) == spec


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("yas", "Did you mean yass"), ("yass(treshold=1)", "Did you mean threshold"), ("yass:1", "takes nothing after"),
        ("yass(threshold=-1)", "needs a number"), ("yass(threshold=true)", "needs a number"),
        ("yass(threshold=[1, 2])", "met tune"), ("yass(distance=d5)", "d1, d2, d3, d4"), ("gras(alpha=1.5)", "whole number"),
        ("gras(delta=2)", "from 0 to 1"), ("light", "light:LANG"), ("light:fr", "bn, gu, hi"), ("trunc:0", "whole number"),
        ("none(a=1)", "no parameters"), ("trunc:4 >>", "missing"), ("x=baselines", "several"), ("cmd:", "cmd:COMMAND"),
        ("cmd(timeout=0):cat", "timeout"), ("cmd(format=nonsense):cat", "nonsense"), ("py:stem", "py:module:function"),
        ("py:absent.py:f", "no file"), ("absent.tsv", "no such file"), ("hf:./absent", "no such file"),
        ("yass(threshold=__import__('os'))", "cannot read"),
    ],
)  # fmt: skip
def test_bad_specs_name_their_cause(text, problem):
    with pytest.raises(MetError, match=problem):
        Loader().system(text)


def test_names_are_canonical_unless_given():
    specs = ["YASS( threshold=1,distance=d2 )", "trunc:4>>ngram:3", "mine = trunc:4 >> yass(threshold=1)"]
    assert [each.name for each in Loader().systems(specs)] == [
        "yass(distance=d2, threshold=1)",
        "trunc:4 >> ngram:3",
        "mine",
    ]


def test_baselines_suit_the_language_and_repeat_nothing():
    def names(language):
        return [system.name for system in Loader(language=language).systems(["trunc:4", "baselines"])]

    assert set(names("hi")) - set(names(None)) == {"light:hi", "lucene:hi", "snowball:hindi"}
    assert set(names("ta")) - set(names("xx")) == {"snowball:tamil"}
    assert [name for name in names("mr") if name.startswith("trunc:4")] == ["trunc:4"]


def test_fingerprints_follow_what_can_change_the_output(write, tmp_path):
    def of(given, **options):
        recipe = Loader(base=tmp_path, **options).system(given).analyser.recipe
        return recipe and recipe.fingerprint()

    write("a.tsv", "walked\twalk\n")
    same = [of("a.tsv"), of(Path("a.tsv")), of("named=a.tsv")]
    others = [
        of("a.tsv(use=morphemes)"),
        of("a.tsv", encodings="latin-1"),
        of("a.tsv >> trunc:3"),
        of("trunc:3"),
        of("trunc:4"),
    ]
    write("a.tsv", "walked\twalx\n")
    assert len(set(same)) == 1 and len({same[0], *others, of("a.tsv"), of("a.tsv >> trunc:3"), None}) == 9
    assert {of(given) for given in ("cmd:cat", "py:a:b", "trunc:3 >> cmd:cat", {"a": "b"}, str.lower)} == {None}


def test_a_chain_feeds_morphemes_and_combines_alternatives(analyse, write, tmp_path):
    write("a.tsv", "unlocks\tun lock +PL, unlock\nonly\t+TAG\n")
    write("b.tsv", "un\tu, n\nlock\tlo ck, l\ncats\tcat\n")
    assert analyse("a.tsv >> b.tsv", "cats dog unlocks only", base=tmp_path) == {
        "cats": "cat",
        "unlocks": "u lo ck +PL, u l +PL, n lo ck +PL, n l +PL, unlock",
        "only": "+TAG",
    }
    assert analyse("trunc:5 >> ngram:4 >> trunc:2", "walked we") == {"walked": "wa al", "we": "we"}
    write("a.tsv", "many\t" + "un " * 14)
    with pytest.raises(MetError, match="'many' over the limit"):
        analyse("a.tsv >> b.tsv", "many", base=tmp_path)


def test_a_later_link_learns_from_summed_counts():
    matrix, seen = csr_array(np.array([[1, 0], [0, 5], [2, 1]])), []
    lexicon = Lexicon(strings(["walks", "cat", "walked"]), matrix.sum(axis=1), postings=lambda rows: matrix[rows])

    class Watching(Analyser):
        def __call__(self, inner):
            seen.append(inner)
            return Analyses.one_each(inner, inner.words)

    Chain([Loader().system("trunc:4").analyser, Watching()])(lexicon)
    assert seen[0].words.to_list() == ["cat", "walk"] and seen[0].counts.tolist() == [5, 4]
    assert seen[0].postings(np.array([1])).toarray().tolist() == [[3, 1]]


def test_a_spec_for_any_language_is_named_by_its_language_or_without_one():
    def names(*given, **loader):
        return [each.name for each in Loader(lang="hi", keep_going=True, **loader).systems(given)]

    assert names("light:{lang}", "hunspell:{lang}/x", is_only_lang=True) == ["light:hi", "hunspell:hi/x"]
    assert names("light:{lang}", "normalise:{lang} >> snowball:{lang}") == ["light", "normalise >> snowball"]
    assert names("out/{lang}.tsv", "cmd:stem --lang {lang}") == ["out/{lang}.tsv", "cmd:stem --lang {lang}"]
    assert names("light:{lang}", "light=trunc:4") == ["light:{lang}", "light"]
    assert names("light:{lang}", taken=frozenset(chosen_names(["light=trunc:4"]))) == ["light:{lang}"]
