"""`text:cmd:`."""

import shlex
import sys

import pytest

from met import MetError
from met._util.parallel import workers
from met.analysers.systems import Loader
from met.analysers.text_analyser import TOKENS
from met.text import strings

PYTHON = f"{shlex.quote(sys.executable)} -IS -Xutf8"
LONG = [f"{number} {'x' * 1000}" for number in range(1000)]


@pytest.fixture
def tokens(tmp_path):
    def run(spec, texts):
        with workers(2):
            found = Loader(base=tmp_path).system(spec).analyser.tokens(strings(texts))
        assert found.schema == TOKENS
        return found

    return run


@pytest.fixture
def printing(write, tokens):
    """The tokens of a program that prints this for each text `t`."""

    def run(expression, texts, parameters=""):
        write("p.py", f"import json, sys\nfor t in sys.stdin.read().splitlines(): print({expression})")
        return tokens(f"text:cmd{parameters}:{PYTHON} p.py", texts).rows()

    return run


@pytest.mark.parametrize("command", ["cat", "cp {in} {out}", "grep ."])
def test_a_line_holds_terms_as_they_are(tokens, command):
    found = tokens(f"text:cmd:{command}", ["", 'A, "b"\t+c', " \n", "null  किताबें"]).select("text", "term", "position")
    assert found.rows() == [(1, "A,", 0), (1, '"b"', 1), (1, "+c", 2), (3, "null", 0), (3, "किताबें", 1)]


def test_texts_without_terms(tokens):
    assert tokens("text:cmd:tr -d a", ["a", "b", "a"]).select("text", "term").rows() == [(1, "b")]
    for spec, texts in (("tr -d a", ["a"]), ("false", [""]), ("false", [])):
        assert tokens(f"text:cmd:{spec}", texts).is_empty()


def test_no_line_break_reaches_the_program(printing):
    breaks = [each for each in map(chr, range(0x3000)) if len(f"a{each}b".splitlines()) > 1]
    texts = [f"a{each}b" for each in (*breaks, "\0")]
    assert [row[1] for row in printing("t.replace(' ', '_')", texts)] == ["a_b"] * len(texts)


def test_json(printing):
    lists = ['["a b", "c"]', "[]", '[["a", 0], ["b", 0, "B"]]', '[{"token": "a", "position": 2}]']
    assert printing("t", lists, "(format=json)") == [
        (0, "a b", 0, 1, None), (0, "c", 1, 1, None), (2, "a", 0, 1, None), (2, "b", 0, 1, "B"), (3, "a", 2, 1, None),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "line", ["json.dumps(t.split())", "t.split()", "[]", "[(t, 0)]", "[1, 2]", "json.dumps({'tokens': [t]})"]
)
def test_lists_are_no_terms_unless_the_user_says_so(printing, line):
    with pytest.raises(MetError, match="format=json.*format=terms"):
        printing(line, ["a b"])
    assert printing(line, ["a b"], "(format=terms)")[0][1][0] in "[{"


def test_a_text_may_look_like_a_list(tokens):
    assert tokens("text:cmd:cat", ['["a"]', "[1] b [2]"])["term"].to_list() == ['["a"]', "[1]", "b", "[2]"]


@pytest.mark.parametrize(
    ("line", "problem"),
    [("t.split()", "no JSON"), ("json.dumps(t)", "a JSON list"), ("json.dumps([[t, 0, 3]])", "no offset")],
)
def test_bad_json_names_the_text(printing, line, problem):
    with pytest.raises(MetError, match=f"for the text 'a b'.*{problem}"):
        printing(line, ["a b"], "(format=json)")


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ("cmd:sh -c 'head -1; echo why >&2'", r"1 lines for 2 texts(?s:.*)why"), ("cmd:sh -c 'cat; echo'", "3 lines for 2"),
        ("cmd:false", "exit status 1"), ("cmd(timeout=0.1):sleep 60", "time limit of 0.1 s"), ("cmd:cat | sort", "no shell"),
    ],
)  # fmt: skip
def test_failures_name_their_cause(tokens, spec, problem):
    with pytest.raises(MetError, match=problem):
        tokens(f"text:{spec}", ["a", "b"])


def test_copies_run_at_once(tokens, write, tmp_path):
    write("meet.sh", "echo >> starts; until [ $(wc -l < starts) -ge 2 ]; do sleep 0.01; done; cut -d ' ' -f 1")
    found = tokens("text:cmd(timeout=20):sh meet.sh", LONG)
    assert found.select("text", "term").rows() == [(number, str(number)) for number in range(len(LONG))]
    assert (tmp_path / "starts").read_text() == "\n\n"


def test_or_one_after_another(tokens, write):
    write("alone.sh", "mkdir busy && sleep 0.2 && cut -d ' ' -f 1 && rmdir busy")
    assert tokens("text(parallel=false):cmd:sh alone.sh", LONG * 5).height == 5 * len(LONG)


def test_a_recipe_holds_the_files_that_the_command_names(write, tmp_path):
    def fingerprint():
        return Loader(base=tmp_path).system("text(version=1):cmd:sed -f a --file=b").analyser.recipe.fingerprint()

    found = []
    for name, content in (("a", "1"), ("b", "1"), ("a", "2"), ("b", "2")):
        write(name, content)
        found.append(fingerprint())
    assert len(set(found) - {None}) == 4 and fingerprint() == found[-1]
    assert Loader().system("text:cmd:cat").analyser.recipe is None
