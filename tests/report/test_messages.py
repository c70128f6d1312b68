import re
from string import Formatter

import pytest

from met.diagnostics import Diagnostic
from met.report.messages import annotated, message
from met.report.notes import FOOTNOTES, NOTES
from met.report.phrases import worded
from met.report.render import render
from met.report.tables import Output
from tests.report.shapes import paper

COUNTS = ("count", "total", "depth", "most", "line")
_OF_FUNCTIONS = {
    "missing-words": {"file": "f", "count": 1, "total": 1, "unneeded": 1, "lines": 1},
    "unread-columns": {"file": "f", "part": "docs", "role": "text", "read": ["a"], "examples": ["b"]},
    "training-topics": {"other_half": None},
}


def with_counts_of_one(code):
    if code in _OF_FUNCTIONS:
        return message(Diagnostic(code, _OF_FUNCTIONS[code]))
    names = [name for _, name, _, _ in Formatter().parse((NOTES | FOOTNOTES)[code]) if name]
    return message(Diagnostic(code, {name: 1 if name in COUNTS else "x" for name in names}))


@pytest.mark.parametrize("code", NOTES | FOOTNOTES)
def test_a_count_of_one_is_singular(code):
    text = with_counts_of_one(code)
    after_one = re.findall(r"(?<![-\w])1 ((?:[\w-]+ ?){1,3})", text)
    plurals = r"\b(words|topics|documents|files|forms|tokens|texts|entries|entities|rows|runs|pairs)\b"
    assert not [each for each in after_one if re.search(plurals, each) and not each.startswith(("of its", "would"))]
    assert not re.search(r"(?<![-\w])1 [^.:;]*\b(are|have|they|their)\b", re.sub("may have|to 4 are", "", text))


def test_a_template_agrees_with_its_count():
    template = "{n:# topic} in {n:# entry/# entries} {n:is/are}"
    assert [worded(template, n=n) for n in (1, 1200)] == ["1 topic in 1 entry is", "1,200 topics in 1,200 entries are"]


def test_no_footnote_names_an_option():
    assert [code for code in FOOTNOTES if re.search(r"--\w", FOOTNOTES[code])] == []


def test_a_caveat_follows_a_score_into_a_summary_and_its_advice_stays_out_of_print():
    caveat = Diagnostic("training-topics", {"other_half": "test"}, "hi", "system 1", "retrieval")
    output = annotated(Output([paper(3, 2)], diagnostics=[caveat]))
    assert "overstates them.\nScore them with --split test.\n" in render(output, "table")
    assert "system 1: the rules were learnt" in render(output, "latex") and "split" not in render(output, "latex")
    assert message(caveat).endswith("overstates them. Score them with --split test")
    assert output.advised(output.footnotes[0]).endswith("overstates them. Score them with --split test.")
