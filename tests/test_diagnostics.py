"""A diagnostic reaches every kind of user by one route, and is said once."""

import ast
import warnings
from pathlib import Path
from string import Formatter

import pytest

import met
from met.report.notes import FOOTNOTES, NOTES

UNJUDGED = "1 of 2 topics has no judgments"
SYSTEMS = [f"trunc:{length}" for length in range(3, 9)]


@pytest.fixture
def folder(make_collection):
    return make_collection({"a": "cats", "b": "dogs"}, {"1": "cats cat", "2": "dogs"}, {"1": {"a": 1}})


def test_the_terminal_json_and_the_report_have_it(cli, folder, tmp_path):
    printed = cli("score", folder, *SYSTEMS, "--model", "InL2", "--model", "DPH", "--report", tmp_path / "report.html")
    assert (printed.out + printed.err).count(UNJUDGED) == 1 == (tmp_path / "report.html").read_text().count(UNJUDGED)
    assert (printed.out + printed.err).count("no word is changed") == 1
    rows = cli("score", folder, *SYSTEMS, "--format", "json").rows
    assert all(row["warnings"][0].startswith(UNJUDGED) for row in rows)
    assert [any("no word is changed" in each for each in row["warnings"]) for row in rows] == [False] + [True] * 5


@pytest.mark.parametrize(
    "run",
    [
        lambda folder: met.score(folder, *SYSTEMS),
        lambda folder: met.Experiment(folder, SYSTEMS).run(),
        lambda folder: met.run({"systems": SYSTEMS, "out": str(folder.parent / "out"), "languages": {"en": {"collection": str(folder)}}}),
    ],
)  # fmt: skip
def test_python_gets_one_warning_at_the_callers_line(folder, run, new_campaign):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run(folder)
    (warning,) = (each for each in caught if UNJUDGED in str(each.message))
    assert (warning.category, warning.filename) == (met.MetWarning, __file__)


def test_results_hold_it_as_data(folder):
    first, *others = met.Experiment(folder, SYSTEMS[:2]).run().diagnostics
    assert first == met.Diagnostic("unjudged-topics", {"count": 1, "total": 2, "examples": ["2"]}, "c")
    assert [(each.code, each.system) for each in others] == [("changes-nothing", "trunc:4")]


def test_each_code_has_words_for_its_facts():
    calls = [
        node
        for file in Path(met.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "diagnose"
    ]
    assert len(calls) > 50
    for call in calls:
        for code in (each.value for each in ast.walk(call.args[0]) if isinstance(getattr(each, "value", None), str)):
            if isinstance(wording := (NOTES | FOOTNOTES)[code], str) and all(each.arg for each in call.keywords):
                needed = {name for _, name, _, _ in Formatter().parse(wording) if name}
                assert needed <= {each.arg for each in call.keywords}, code


def test_an_error_has_its_file_and_line_as_fields(pets, write):
    file = write("pets/qrels.txt", "1 0 d1 1\n2 0 d2 x\n")
    with pytest.raises(met.MetError) as raised:
        met.score(pets, "none")
    assert (raised.value.file, raised.value.line) == (str(file), 2)
    assert str(raised.value) == f"{file}, line 2: {raised.value.problem}"


def test_a_warning_names_its_collection_where_there_are_several(data):
    with pytest.warns(met.MetWarning, match="^gras on ta: no word is changed"):
        exec("met.Experiment([data / 'ta', data / 'hi'], 'gras').run()", {"met": met, "data": data})
