"""Type checkers, editors and help() know every function, its keywords and its columns."""

import inspect
import pydoc
import subprocess
import sys

import pytest

import met
from met.commands.stub import STUB, stub_text

EXAMPLE, GOLD = "runs/submissions/example/ta.tsv", "data/ta/gold-test.txt"
CALLS = {
    "score": ("data/ta", "trunc:4"),
    "explain": ("data/ta", "trunc:4"),
    "tune": ("data/ta", "trunc:[3, 4]"),
    "morph": (GOLD, "trunc:4", "trunc:3"),
    "list_analysers": (),
    "terms": ("data/ta",),
    "analyse": ("data/ta", "trunc:4"),
    "check": ("data/ta", EXAMPLE),
    "agree": (EXAMPLE, "trunc:4"),
    "cache_entries": (),
}
USERS_CODE = """import met
scores = met.score("data/hi", "trunc:4", ("mine", str.lower), model=["BM25"], depth=10, also=["data/bn"])
tables = met.morph.tables({"a": "b"}, scores, metric="all", words=met.terms("data/hi"))
latex: str = met.Experiment("data/hi", ["trunc:4"], measure="P@5").run().to_latex()
met.gold.stats("gold.tsv").to_csv()
met.score("data/hi", "trunc:4", modle="BM25")
met.morph("gold.txt", "trunc:4", samples="many")
"""


def test_the_stub_is_what_make_stub_writes():
    assert STUB.read_text(encoding="utf-8") == stub_text()


def test_mypy_accepts_right_calls_and_finds_wrong_ones(write):
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", write("mine.py", USERS_CODE)], capture_output=True, text=True
    )
    errors = [line for line in checked.stdout.splitlines() if ": error:" in line]
    assert [line.split(":")[1] for line in errors] == ["6", "7"], checked.stdout


def test_help_shows_keywords_and_columns():
    shown = pydoc.render_doc(met.score, renderer=pydoc.plaintext)
    assert all(part in shown for part in ("depth: The documents kept", "postings_ratio"))
    assert "against" in inspect.signature(met.morph).parameters and "score" in dir(met)


@pytest.mark.parametrize("name", CALLS)
def test_the_declared_columns_are_there(name):
    function, options = getattr(met, name), {"counts": True} if name == "terms" else {}
    declared, found = function.declared.traits.columns.split(), list(function(*CALLS[name], **options).columns)
    assert set(declared) <= set(found) if name == "morph" else declared == found
