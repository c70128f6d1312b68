import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from met.report.latex import latex
from met.report.layout import laid_out
from met.report.tables import Column, Table
from tests.report.shapes import FOREIGN, LONG, NAMES, leaderboard, paper, result, scores

NOTES = [
    f"system {at}: {at} of 40 topics are not in the run, and score 0, as the run lacks them. " * 2 for at in range(24)
]
ILLUSTRATION = "These data are an illustration."
QUERY = "எருசலேமிலிருந்து புறப்பட்டுப்போனார்கள் கௌரவமுள்ளவர்களாயிருக்கவேண்டும் मरियम का इलीशिबा से मिलने जाना"
# The narrowest of the usual pages, and the largest captions.
PAGES = {
    "one column": r"\documentclass{article}",
    "two columns": r"\documentclass[twocolumn,a4paper,12pt]{article}",
}


def awkward_tables():
    words = [Column("topic", "Topic"), Column("query", "Query", shrinks=True), Column("gain", "लाभ", "difference")]
    reasons = [{"system": "W" * 90, "reason": "/a/path" * 40 + " went wrong" * 400}, {"system": "b", "reason": "c"}]
    return [
        scores(6),
        laid_out(scores(70, LONG), columns="all"),
        laid_out(scores(6), columns="system,score,change", caption="A & b_c हिन्दी " + "/path" * 30, label="tab:a_b"),
        replace(scores(30), notes=[*NOTES, ILLUSTRATION], caveats=[ILLUSTRATION]),
        leaderboard(30, 20),
        paper(5, 2),
        paper(5, 6),
        laid_out(paper(30, 20, LONG), digits=6),
        Table("topics", "Topics", words, [{"topic": at, "query": QUERY, "gain": -0.5} for at in range(12)]),
        Table("failures", "Failed", [Column("system", "System"), Column("reason", "Reason")], reasons),
        Table("empty", "Empty", [], [], ["No rows here."]),
    ]


def compiled(folder, source, engine="pdflatex", page=PAGES["one column"]):
    """The text of the PDF, and the log."""
    for program in (engine, "pdftotext", "pdftohtml"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    if engine == "lualatex" and subprocess.run(["kpsewhich", "luaotfload.sty"], capture_output=True).returncode:
        pytest.skip("LuaLaTeX's font loader is not installed")
    packages = "booktabs,fontspec" if engine == "lualatex" else "booktabs"
    document = rf"{page}\usepackage{{{packages}}}\begin{{document}}" + f"\n{source}\\end{{document}}"
    (folder / "paper.tex").write_text(document, encoding="utf-8")
    run = subprocess.run([engine, "-interaction=nonstopmode", "paper.tex"], cwd=folder, capture_output=True)
    log = run.stdout.decode(errors="replace")
    assert run.returncode == 0, log
    return subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder, encoding="utf-8"), log


def smallest_digits(folder):
    """In points. Marks are superscripts, and so smaller."""
    command = ["pdftohtml", "-xml", "-zoom", "1", "-i", "-stdout", "paper.pdf"]
    pdf = ElementTree.fromstring(re.sub(rb"[\x00-\x08\x0b-\x1f]", b"", subprocess.check_output(command, cwd=folder)))
    sizes = {each.get("id"): float(each.get("size")) for each in pdf.iter("fontspec")}
    return min(sizes[each.get("font")] for each in pdf.iter("text") if re.search(r"\d", "".join(each.itertext())))


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
@pytest.mark.parametrize("page", PAGES)
def test_every_table_fits_the_page_at_a_readable_size(tmp_path, engine, page):
    prose = "Stemming helps retrieval in rich languages, as the tables show. " * 40 + "\n\n"
    text, log = compiled(tmp_path, rf"{{\raggedright {prose}}}" + latex(*awkward_tables()), engine, PAGES[page])
    assert re.findall(r"Overfull.*|Float too large.*|Missing character.*", log) == []
    assert smallest_digits(tmp_path) >= 8
    assert all(f"+129.{place:02}%" in text for place in range(20))
    assert ILLUSTRATION in " ".join(text.split())


def test_latex_compiles_whatever_the_names(tmp_path):
    every_character = ["".join(map(chr, range(start, start + 8))) for start in range(0, 0x180, 8)]
    text, _ = compiled(tmp_path, latex(result(NAMES + FOREIGN + every_character).main))
    for kept in ("100% & #1", "input{x}$", "[a]", "a|b", "<script>", "+PL", "--fast", "0939 093F", "(2 of "):
        assert kept in text


def test_lualatex_sets_indic_text(tmp_path):
    text, log = compiled(tmp_path, latex(result(["कमल", "மரம"]).main), "lualatex")
    assert "कमल" in text and "மரம" in text and "Missing character" not in log


def test_indic_text_takes_no_more_floats_than_it_needs(tmp_path):
    table = Table("words", "Words", [Column("word", "Word")], [{"word": "மரங்களிலிருந்து"}] * 25)
    assert "1 of" not in compiled(tmp_path, latex(table), "lualatex")[0]


def test_marks_intervals_and_statuses():
    source = latex(result(["a", "b", "c", "d"]).main)
    assert r"a & $-$2.00\% \\" in source
    assert r"d & \textbf{+1.00\%}\rlap{$^{*}$} \\" in source
    assert r"{[}$-$100.00\%, +$\infty${]}" in latex(leaderboard(2, 1))
    assert r"\textbf{0.3721} (+53.01\%)\rlap{$^{*\mathrm{ab}}$} & failed" in latex(paper(3, 2))


def test_width_decides_the_float_the_detail_and_the_stacking():
    assert r"\begin{table}" in latex(paper(3, 1))
    wide = latex(scores(3))
    assert r"\begin{table*}" in wide and "% --columns all adds: Baseline MAP, p raw, Wins" in wide
    assert "& Wins" in latex(laid_out(scores(3), columns="all"))
    assert r"\metstack{\textbf{0.3721}\rlap{$^{\mathrm{ab}}$}}{(+53.01\%)\rlap{$^{*}$}}" in latex(paper(3, 5))


def test_a_wide_page_gets_fewer_blocks(tmp_path):
    counts = [compiled(tmp_path, latex(paper(3, 7)), page=page)[0].count("System") for page in PAGES.values()]
    assert counts == [2, 1]


def test_notes_are_bounded_but_caveats_stay_and_advice_goes():
    source = latex(
        replace(laid_out(scores(3), columns="system,score"), notes=[*NOTES, ILLUSTRATION], caveats=[ILLUSTRATION])
    )
    assert f"{ILLUSTRATION} 18 further notes are not shown." in source
    assert source.count("% system") == 18 and "--table" not in source


def test_the_signature_has_what_rows_share_and_changes_with_any_of_them():
    def signature(table):
        return re.search(r"Signature: (.*)\\par", latex(table))[1].split(r" \textbar{} ")

    table = paper(3, 2)
    *shared, digest = signature(table)
    assert shared == ["model:InL2", "measure:AP", "test:t", "met:0.1.0"]
    assert signature(laid_out(table, reverse=True, columns="system,hi"))[-1] == digest
    table.rows[1]["signature:bn"] = table.rows[1]["signature:bn"].replace("InL2", "DPH")
    assert signature(table)[:-1] == shared[1:] and signature(table)[-1] != digest


def test_only_the_first_float_of_a_table_has_its_label():
    source = latex(laid_out(scores(90), columns="system,score", label="tab:all"))
    assert source.count(r"\label") == 1 and r"(1 of 3)}\label{tab:all}" in source


def test_pdflatex_sets_the_letters_of_central_europe(tmp_path):
    text, _ = compiled(tmp_path, latex(result(["Łódź", "Şişli", "ąx"]).main))
    assert re.findall(r"\[[0-9A-F ]{4,}\]", text) == ["[0105]"]  # the default font encoding has no ogonek
