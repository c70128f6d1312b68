import csv
import io

import pytest
from markdown_it import MarkdownIt

from met.report.render import render
from met.report.tables import Column, Output, Table
from tests.report.shapes import FOREIGN, NAMES, paper, result


def test_markdown_shows_names_as_typed():
    tokens = MarkdownIt().enable("table").parse(render(result(NAMES + FOREIGN[:-1]), "markdown"))
    cells = [tokens[place + 1].children for place, token in enumerate(tokens) if token.type == "td_open"]
    assert [[(piece.type, piece.content) for piece in cell] for cell in cells[::2]] == [
        [("text", name)] for name in NAMES + FOREIGN[:-1]
    ]


def test_a_spreadsheet_sees_no_formula_but_numbers_stay_numbers():
    rows = list(csv.DictReader(io.StringIO(render(result(["+PL", "=1+1", "-s", "@a"]), "tsv")), delimiter="\t"))
    assert [row["system"] for row in rows] == ["'+PL", "'=1+1", "'-s", "'@a"]
    assert rows[0]["gain"] == "-2.0"


def test_a_significant_p_is_not_rounded_up_to_the_level():
    table = Table("tests", "Tests", [Column("p", "p", "p")], [{"p": 0.04997}, {"p": 0.05}])
    assert render(Output([table]), "table").split()[-2:] == ["0.0499", "0.0500"]


@pytest.mark.parametrize(
    "text",
    [
        "# a",
        "###",
        "- a",
        "+ a",
        "---",
        "===",
        "1. a",
        "12) a",
        "1.",
        "> a",
        "```",
        "~~~",
        "    a",
        "[a]: b",
        "<div>",
        "1.5 a",
    ],
)
def test_markdown_keeps_a_title_cell_note_and_advice_as_text(text):
    table = Table("t", text, [Column("a", text)], [{"a": text}], [text], advice=[text])
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(render(Output([table]), "markdown"))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert ["".join(piece.content for piece in each) for each in inline] == [text.strip()] * 5
    assert [token.type for token in tokens].count("list_item_open") == 2
    assert not {"heading_open", "hr", "blockquote_open", "fence", "code_block"} & {token.type for token in tokens}


def test_markdown_has_asides_letters_and_statuses():
    text = render(Output([paper(3, 2)]), "markdown")
    assert r"| system 2 | **0.3721** (+53.01%)\*<sup>ab</sup> | failed |" in text


def test_advice_on_a_footnote_stands_once_but_each_float_keeps_the_footnote():
    tables = [Table(name, name, [Column("a", "A")], [], ["Odd.", "Legend."], advice=["Mend it."]) for name in "ab"]
    output = Output(tables, footnotes=["Odd."], advice={"Odd.": "Mend it."})
    counts = {
        each: [render(output, each).count(text) for text in ("Odd.", "Legend.", "Mend")]
        for each in ("table", "markdown", "latex")
    }
    assert counts == {"table": [1, 2, 1], "markdown": [1, 2, 1], "latex": [2, 2, 0]}
