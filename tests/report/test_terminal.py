import re
import shlex
from dataclasses import replace

import pytest
from rich.cells import cell_len

from met.report.layout import laid_out
from met.report.tables import Column, Table
from met.report.terminal import terminal
from tests.report.shapes import LONG, leaderboard, paper, scores

EXAMPLE = "runs/submissions/example"


def widest(text):
    return max(map(cell_len, text.splitlines()))


@pytest.mark.parametrize("name", ["system ", "हिन्दी " * 8, LONG, "x" * 300])
def test_any_table_fits_and_loses_no_figure(name):
    for table in (scores(30, name), laid_out(scores(3, name), columns="all", digits=12), paper(30, 20, name)):
        assert widest(terminal(table)) <= 100
    text = terminal(leaderboard(30, 20, name))
    assert widest(text) <= 100 and "…" not in text
    assert all(f"+{100 + at}.{place:02}%" in text for at in range(1, 30) for place in range(20))


def test_detail_goes_first_and_one_line_says_so():
    text = terminal(scores(2))
    assert "Baseline MAP" in text.splitlines()[2]
    assert text.endswith("Try --table topics.\n--columns all adds: p raw, Wins, Ties, Losses.\n")
    assert "adds" not in terminal(laid_out(scores(2), columns="all"))


def test_each_block_repeats_what_tells_the_rows_apart():
    table = leaderboard(2, 20)
    rows = [row | {"model": model, "note": "same"} for row in table.rows for model in ("InL2", "DPH")]
    columns = [table.columns[0], Column("model", "Model"), Column("note", "Note"), *table.columns[1:]]
    text = terminal(replace(table, rows=rows, columns=columns))
    assert len(re.findall(r"(?m)^system 1  DPH ", text)) == text.count("System") > 1
    assert text.count("Note") == 1


def test_values_asides_and_marks_stand_under_one_another():
    assert terminal(paper(3, 2)).splitlines()[4:7] == [
        "system 0  0.2432            b   0.2432           b      0.00%",
        "system 1  0.2422  (-0.33%)  b   0.2422 (-0.33%)  b     +2.00%",
        "system 2  0.3721 (+53.01%)* ab  failed                 +4.00%",
    ]


def test_text_is_wrapped_unless_it_may_shrink():
    columns, rows = [Column("n", "N", "count"), Column("text", "Text")], [{"n": 1, "text": "word " * 50}]
    assert terminal(Table("t", "T", columns, rows)).count("word") == 50
    cut = terminal(Table("t", "T", [columns[0], replace(columns[1], shrinks=True)], rows))
    assert cut.endswith("…\n") and widest(cut) == 100


def test_titles_and_notes_wrap_but_a_command_stays_whole():
    command = "  met score" + " trunc:4" * 20
    text = terminal(Table("t", "title " * 40, [], [], ["note " * 40], advice=[command]))
    assert text.endswith(f"\n{command}\n") and widest(text.replace(command, "")) <= 100


@pytest.mark.parametrize(
    "command",
    [
        "analysers",
        "analysers --table suffix-lists",
        "score data/hi trunc:4 ngram:3 --also data/bn --model InL2 --model 'BM25(b=0.4)'",
        "explain data/ta trunc:3 --topic 1",
        f"morph data/ta/gold-test.txt {EXAMPLE}/ta.tsv trunc:4 --metric pairs,paice",
        f"agree {EXAMPLE}/bn.tsv trunc:4 light:bn",
    ],
)
def test_commands_fit_and_show_plain_numbers(cli, command):
    shown = cli(*shlex.split(command))
    assert shown.status == 0 and widest(shown.out) <= 100
    assert not re.search(r"\de-\d|-0\.0+\b", shown.out)
