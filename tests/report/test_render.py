import csv
import io
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from met.report.render import render
from met.report.tables import Column, Output, Table

NAMES = ["my_v2 100% & #1", r"\input{x}$^~", "[a]", "*b*", "a|b", "<script>", "+PL", "=1+1", "cmd:stem --fast"]
FOREIGN = ["हिन्दी", "தமிழ் a→b", "ğüéð", "τ≥😀", "\u0301"]
COLUMNS = [Column("system", "System"), Column("gain", "Gain %", "change", best="highest", marked_by="p")]


def result(names):
    rows = [{"system": name, "gain": place - 2.0, "p": 0.01 if place else 0.5} for place, name in enumerate(names)]
    return Output([Table("scores", "Scores of a_b", COLUMNS, rows, notes=["* p < 0.05, 95%"])])


def compiled(folder, source, engine="pdflatex", packages="booktabs"):
    """The text of the PDF, and the log."""
    for program in (engine, "pdftotext"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    document = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}" + f"\n{source}\\end{{document}}"
    (folder / "paper.tex").write_text(document, encoding="utf-8")
    run = subprocess.run([engine, "-interaction=nonstopmode", "paper.tex"], cwd=folder, capture_output=True)
    log = run.stdout.decode(errors="replace")
    assert run.returncode == 0, log
    return subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder, encoding="utf-8"), log


def test_latex_compiles_whatever_the_names(tmp_path):
    every_character = ["".join(map(chr, range(start, start + 8))) for start in range(0, 0x180, 8)]
    text, _ = compiled(tmp_path, render(result(NAMES + FOREIGN + every_character), "latex"))
    for kept in ("100% & #1", "input{x}$", "[a]", "a|b", "<script>", "+PL", "--fast", "0939 093F", "(2 of 2)"):
        assert kept in text


def test_latex_marks_the_best_and_the_significant():
    source = render(result(["a", "b", "c"]), "latex")
    assert r"a & $-$2.00\% \\" in source
    assert r"c & \textbf{+0.00\%}\rlap{$^{*}$} \\" in source


def test_a_wide_latex_table_fits_the_line(tmp_path):
    source = render(result(["wide " * 30]), "latex")
    assert "Overfull" in compiled(tmp_path, source)[1]
    assert "Overfull" not in compiled(tmp_path, source, packages="booktabs,graphicx")[1]


def test_lualatex_sets_indic_text(tmp_path):
    if not shutil.which("kpsewhich") or subprocess.run(["kpsewhich", "luaotfload.sty"], capture_output=True).returncode:
        pytest.skip("LuaLaTeX's font loader is not installed")
    text, log = compiled(tmp_path, render(result(["कमल", "மரம"]), "latex"), "lualatex", "booktabs,fontspec")
    assert "कमल" in text and "மரம" in text and "Missing character" not in log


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
