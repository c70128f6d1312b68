"""`text:py:` and `met.on_texts`."""

import importlib.util
import os
import subprocess
import sys
import threading
from collections import Counter
from functools import partial

import numpy as np
import pytest

import met
from met import MetError
from met._util.parallel import workers
from met.analysers.systems import Loader
from met.analysers.text_analyser import TOKENS
from met.text import strings

MANY = [f"Text {number} of many" if number % 7 else "" for number in range(200)]
SPLIT = [(number, term, at) for number, text in enumerate(MANY) for at, term in enumerate(text.split())]


class Token:
    """Prints as its text, as spaCy's does."""

    def __repr__(self):
        return "cats"


def tokens(system, texts, **options):
    """In many parts, if the texts are many."""
    analyser = Loader(**options).system(system).analyser
    analyser.part_bytes = 300
    with workers(2):
        found = analyser.tokens(strings(texts))
    assert found.schema == TOKENS
    return found


def fingerprint(system, **options):
    recipe = Loader(**options).system(system).analyser.recipe
    return recipe and recipe.fingerprint()


@pytest.mark.parametrize(
    ("result", "rows"),
    [
        (["Cats", "", "New York"], [("Cats", 0, 1, None), ("New York", 2, 1, None)]),
        (" a\tb\u3000c\n", [("a", 0, 1, None), ("b", 1, 1, None), ("c", 2, 1, None)]),
        (np.array(["a"]), [("a", 0, 1, None)]),
        ([np.str_("a")], [("a", 0, 1, None)]),
        ([], []),
        ([("a", 0), ("b", 0), ("c", np.int64(3))], [("a", 0, 1, None), ("b", 0, 1, None), ("c", 3, 1, None)]),
        ([("cat", 1, "Cats"), ("", 2, "the")], [("cat", 1, 1, "Cats")]),
        ([("a", 0), ["b", 1, "B"]], [("a", 0, 1, None), ("b", 1, 1, "B")]),
        (
            [{"token": "ny", "position": 0, "positionLength": 2, "start_offset": 4}, {"term": "new", "position": 0, "word": "New"}],
            [("ny", 0, 2, None), ("new", 0, 1, "New")],
        ),
    ],
)  # fmt: skip
def test_the_shapes_of_tokens(result, rows):
    found = tokens(met.on_texts(lambda text: result if text else []), ["", "some", "more"])
    assert found.rows() == [(number, *row) for number in (1, 2) for row in rows]


@pytest.mark.parametrize(
    ("result", "problem"),
    [
        (None, "None. Give a list"), (b"", "bytes"), ({"a"}, "set"), (Counter("a"), "Counter"), (3, "int"),
        ([None], "token None"), ([b"a"], "bytes"), ([Token()], r"cats \(of type Token\)"), ([(Token(), 0)], "cats, 0"),
        ([("a", 0, 1), ("b", 2, 3)], r"\('a', 0, 1\).*no offset"), ([("cats", "NNS")], "NNS"), ([["a", "b", "c"]], "'c'"),
        ([["a"]], r"\['a'\]"), ([("a", 0, "A", "N")], "'N'"), ([("a", 0), ("b", -1)], "-1"), ([("a", 1.0)], "1.0"),
        ([("a", True)], "True"), ([("a", 2**31)], "2147483648"), ([("a", 2), ("b", 1)], "position 1 after 2"),
        (["a", ("b", 1)], "Give all a position"), ([("a", 0), "bc"], "Give all a position"), ([{"token": "a"}], "token"),
        ([{"token": "a", "term": "b", "position": 0}], "term"), ([{"token": "a", "position": 0, "positionLength": 0}], "Length"),
        (["\ud800"], "surrogate"), ([("a", 0, "\udc80")], "surrogate"),
    ],
)  # fmt: skip
def test_anything_else_is_refused_with_its_text(result, problem):
    with pytest.raises(MetError, match=f"for the text 'The bad one', lambda gave .*{problem}"):
        tokens(met.on_texts(lambda text: result if "bad" in text else text), ["good", "The bad one"])


def test_a_file_is_loaded_once_in_each_process(write, tmp_path, capfd):
    write("rules.py", "CASE = str")
    write(
        "mine.py",
        "import os, rules\nprint('noise')\nopen(__file__ + '.log', 'a').write(f'{os.getpid()} ')\n"
        "def cut(text, keep=1):\n    yield from (rules.CASE(word[:keep]) for word in text.split())",
    )
    found = tokens("text:py:mine.py:cut(keep=9)", MANY, base=tmp_path)
    assert found.select("text", "term", "position").rows() == SPLIT
    loads = Counter((tmp_path / "mine.py.log").read_text().split())
    assert set(loads.values()) == {1} and 2 <= len(loads) <= 3
    assert capfd.readouterr().out == "" and "rules" not in sys.modules


@pytest.mark.parametrize(("spec", "texts"), [("text", ["a topic"]), ("text(parallel=false)", MANY)])
def test_what_runs_in_this_process(write, tmp_path, spec, texts):
    write("mine.py", "import os\ndef where(text): return str(os.getpid())")
    assert set(tokens(f"{spec}:py:mine:where", texts, base=tmp_path)["term"]) == {str(os.getpid())}


def test_a_failure_in_another_process_names_the_text(write, tmp_path):
    write("mine.py", "def cut(text):\n    yield str(1 / ('150' not in text))")
    with pytest.raises(MetError, match="text:py:mine.py:cut failed on 'Text 150 of many': ZeroDivisionError"):
        tokens("text:py:mine.py:cut", MANY, base=tmp_path)


def test_a_lambda_runs_in_other_processes():
    found = tokens(met.on_texts(lambda text: [(text, 0, str(os.getpid()))]), MANY)
    assert found["term"].to_list() == list(filter(None, MANY)) and str(os.getpid()) not in found["word"]


def test_what_no_other_process_can_take_runs_here(write, monkeypatch):
    spec = importlib.util.spec_from_file_location("met_test_hidden", write("a.py", "def cut(text): return text"))
    module, lock = importlib.util.module_from_spec(spec), threading.Lock()
    spec.loader.exec_module(module)
    monkeypatch.setitem(sys.modules, spec.name, module)
    for function in (module.cut, lambda text: lock and text):
        assert tokens(met.on_texts(function), MANY).select("text", "term", "position").rows() == SPLIT


def test_a_copy_that_differs_is_refused(write, tmp_path, monkeypatch):
    write("met_test_changed.py", "KEEP = 1\ndef cut(text): return text[:KEEP]")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("met_test_changed")
    module.KEEP = 99
    with pytest.raises(MetError, match="other terms.*parallel=False"):
        tokens(met.on_texts(module.cut), MANY)
    assert tokens(met.on_texts(module.cut, parallel=False), MANY).height == len(SPLIT)
    del sys.modules["met_test_changed"]


@pytest.mark.parametrize("target", ["lib/mine.py", "lib.mine"])
def test_only_a_version_gives_a_recipe(write, tmp_path, target):
    for folder in "ab":
        write(f"{folder}/lib/mine.py", "cut = other = str.split")
    of = partial(fingerprint, base=tmp_path / "a")
    spec = f"text(version=1):py:{target}:cut"
    assert of(f"text:py:{target}:cut") is None and of(spec) == of(spec)
    found = [of(spec), of(spec.replace("1", "2")), of(f"{spec}(maxsplit=1)"), of(spec.replace("cut", "other"))]
    found.append(of(spec, base=tmp_path / "b"))
    write("a/lib/mine.py", "cut = other = str.lower")
    assert len({*found, of(spec)} - {None}) == 6


def test_different_functions_share_no_recipe():
    def keeping(size):
        return lambda text: text[:size]

    functions = [
        lambda text: text.lower(), lambda text: text.upper(), lambda text: text[:1], lambda text: text[:2],
        lambda text, n=1: text[:n], lambda text, n=2: text[:n], keeping(1), keeping(2), str.split, str.lower,
        partial(str.split, sep="a"), partial(str.split, sep="b"), "a".join, "b".join,
        *(eval("lambda text: text[:KEEP]", {"KEEP": size}) for size in (1, 2)),
    ]  # fmt: skip
    found = {fingerprint(met.on_texts(function, version)) for function in functions for version in (1, 2)}
    assert len(found - {None}) == 2 * len(functions)
    lock = threading.Lock()
    assert fingerprint(met.on_texts(str.split)) is fingerprint(met.on_texts(lambda text: lock and text, 1)) is None


def test_a_notebooks_function_has_one_recipe_in_every_run():
    cell = "STOP = set('abcdefg')\ndef cut(text): return [w for w in text.split() if w not in STOP and w not in {'x', 'y', 'z'}]"
    code = (
        f"import met, os; exec(compile({cell!r}, f'cell-{{os.getpid()}}', 'exec'))\n"
        "print(met.on_texts(cut, version=1).analyser().recipe.fingerprint())"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"]
    assert runs[0] == runs[1]


def test_it_is_a_system_with_the_functions_name(pets):
    def singular(text):
        return [word.removesuffix("s") for word in text.split()]

    scores = met.score(pets, met.on_texts(singular), ("mine", met.on_texts(str.split))).set_index("system")["score"]
    assert (scores["singular"], scores["mine"]) == (1, 0.5)


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ("text:trunc:4", "neither a function nor a program"), ("text:py", "neither"), ("text:./a b", "neither"),
        ("text:py:cut", "names no function"), ("text:py:gone.py:cut", "no file"), ("text:py:met_absent:cut", "No module"),
        ("text(version=[1]):cmd:cat", "a version is"), ("text(parallel=2):cmd:cat", "true or false"),
        ("text:cmd(fromat=json):cat", "Did you mean format"), ("text:cmd(format=xml):cat", "terms, json"),
    ],
)  # fmt: skip
def test_bad_specs(spec, problem):
    with pytest.raises(MetError, match=problem):
        tokens(spec, ["a"])


def test_on_texts_takes_only_a_function():
    with pytest.raises(MetError, match="takes a function"):
        met.on_texts("trunc:4")
