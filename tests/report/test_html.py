"""What the report holds where, and its files. test_browsers.py uses it as a reader does."""

import csv
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from selectolax.lexbor import LexborHTMLParser

import met
from met.errors import MetError
from met.report.html import MOST_ROWS, claim_report, notebook_html, report_html, write_report
from met.report.tables import Chart, Column, Output, Table
from tests.report.pages import MARKUP, REASON, SYSTEMS, campaign

RELEASED = Path(__file__).parent.parent / "released"


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("met.report.charts.figures", lambda tables: {})


def views_of(page):
    """By id. Every link within the page must have one target, and no view may be empty."""
    tree = LexborHTMLParser(page)
    ids = [node.id for node in tree.css("[id]")]
    assert len(ids) == len(set(ids))
    assert {node.attrs["href"][1:] for node in tree.css("a[href^='#']")} <= set(ids)
    assert all(view.css("tbody tr, figure, .failures, .remarks") for view in tree.css("article"))
    return {view.id: view for view in tree.css("article")}


def texts(node, selector):
    return [each.text().strip() for each in node.css(selector)]


def tables(view):
    return [each.attrs["data-table"] for each in view.css("[data-table]")]


def rows(view, table):
    return [texts(row, "th, td:not(.sign)") for row in view.css(f"[data-table='{table}'] tbody tr")]


@pytest.fixture(scope="module")
def views():
    return views_of(report_html(campaign()))


def test_tables_and_figures_are_placed_by_their_data(views):
    assert len(views) == 1 + 3 + len(SYSTEMS) + 1
    assert tables(views["overview"]) == ["paper"]
    assert tables(views["collection/hi"]) == ["scores", "topics", "statistics"]
    assert tables(views["system/trunc:9"])[:4] == ["paper", "scores", "topics", "explain-topics"]
    assert tables(views["more"]) == ["statistics"]
    assert [row[0] for row in rows(views["collection/bn"], "scores")] == SYSTEMS[:-1]
    assert rows(views["system/trunc:9"], "scores") == [["hi", "0.4000"], ["bn", "0.4000"], ["ta", "0.4000"]]
    drawn = {name: len(view.css("figure")) for name, view in views.items() if view.css("figure")}
    assert drawn == {"overview": 1, "collection/hi": 1, "collection/bn": 1, "collection/ta": 1}


def test_findings_failures_and_notes_reach_the_views_that_they_name(views):
    def holding(text):
        return {name for name, view in views.items() if text in view.text()}

    assert holding("one wins") == {"overview", "collection/bn"}
    assert holding(REASON) == {"overview", "collection/bn", "system/half"}
    assert holding("it is odd") == {"collection/ta", "system/trunc:10", "more"}
    assert texts(views["overview"], ".failures li") == [f"half on bn: {REASON}", MARKUP]


def test_bold_is_the_best_of_the_whole_table(views):
    assert texts(views["system/half"], "[data-table=scores] b") == ["0.6000"]
    assert texts(views["system/trunc:9"], "[data-table=scores] b") == []


def test_a_cell_has_its_aside_mark_and_letters(views):
    assert rows(views["system/half"], "paper")[0][1:] == ["0.2500 (+12.50%)*ab", "failed", "missing"]
    assert "0.2500 (+12.50%)*ab" in texts(LexborHTMLParser(notebook_html(campaign())), "td")


def test_each_system_keeps_its_best_and_worst_topics(views):
    gains = [row[1] for row in rows(views["system/half"], "topics")]
    assert (gains[0], gains[-1], len(gains)) == ("+0.1414", "-0.1414", MOST_ROWS // 14 * 2)
    assert views["system/half"].css(".cut code") and not views["system/half"].css(".cut a")


def test_each_collection_keeps_the_first_rows_of_a_long_table(no_figures):
    listed = [{"collection": name, "system": "a", "n": n} for name in "xy" for n in range(MOST_ROWS + 1)]
    table = Table("t", "T", [Column("n", "N", "count")], listed, scope={})
    views = views_of(report_html(Output([table])))
    assert [len(rows(views[f"collection/{name}"], "t")) for name in "xy"] == [MOST_ROWS] * 2


def test_a_table_that_is_cut_is_whole_beside_the_page(tmp_path, no_figures):
    page = write_report(campaign(), tmp_path / "a #1.html")
    assert 'href="a%20%231-tables/topics.tsv"' in page.read_text("utf-8")
    whole = tmp_path / "a #1-tables/topics.tsv"
    assert len(list(csv.DictReader(whole.read_text("utf-8").splitlines(), delimiter="\t"))) == 199 * len(SYSTEMS)
    write_report(campaign(), page, tables_in="tables")
    assert 'href="tables/topics.tsv"' in page.read_text("utf-8") and not whole.exists()
    whole.write_text("mine")
    with pytest.raises(MetError, match="is kept"):
        claim_report(page)


def test_a_pair_is_in_the_views_of_both_its_systems(no_figures):
    pairs = [{"collection": "hi", "system": "half", "against": name} for name in ("none", "trunc:9")]
    table = Table("all-pairs", "Pairs", [Column(key, key) for key in ("system", "against")], pairs, scope={})
    views = views_of(report_html(replace(campaign(), tables=[*campaign().tables, table])))
    assert rows(views["system/half"], "all-pairs") == [["none"], ["trunc:9"]]
    assert rows(views["system/trunc:9"], "all-pairs") == [["half", "trunc:9"]]


def test_small_results_have_only_the_views_that_they_fill(data, no_figures):
    hindi = data / "hi"
    for output in (
        met.score.result(hindi, "trunc:4", explain=True),
        met.explain.result(hindi, "trunc:4"),
        met.tune.result(hindi, "trunc:[3, 4]"),
        met.morph.result(data / "ta/gold-test.txt", "trunc:3", "trunc:4"),
    ):
        assert list(views_of(report_html(output))) == ["overview"]
    several = views_of(report_html(met.score.result(hindi, "trunc:3", "trunc:4")))
    assert list(several) == ["overview", "system/trunc:3", "system/trunc:4"]
    across = views_of(report_html(met.score.result(hindi, "trunc:4", also=data / "bn", explain=True)))
    assert "explain-bn-trunc:4-topics" in tables(across["collection/bn"])


def test_a_studys_headings_name_no_folder(write, tmp_path, no_figures):
    tags, treebank = write("tags.txt", "Ulm B-LOC\nist O\n"), write("t.conllu", "1\tUlm\tUlm\tPROPN" + "\t_" * 6 + "\n")
    for output in (met.entities.result(tags, tags), met.tagging.result(treebank, treebank)):
        assert str(tmp_path) not in report_html(output)


def test_a_stored_verdict_is_not_set_beside_the_figures_for_undoing_it(no_figures):
    row = {"verdict": "harmful", "word": "dogma", "term": "dog", "edit": "dogma", "map_change": -0.01}
    columns = [{"key": key, "heading": key, "kind": "text"} for key in row]
    stored = {"name": "merges", "title": "example on hi: harmful and helpful merges", "columns": columns, "notes": []}
    stored |= {"rows": [row], "collection": "hi", "system": "example"}
    results = replace(met.Results.read(RELEASED), explanations=[stored])
    assert rows(views_of(page := results.to_html())["system/example"], "merges") == [["dogma", "dog", "dogma", "-0.01"]]
    assert "harmful" not in page and results["merges"]["verdict"].tolist() == ["harmful"]


def test_an_explained_query_is_whole_and_each_topic_keeps_its_merges(make_collection, no_figures):
    query = "cats " + "x" * 100
    documents = {"a": "cats", "b": "dogs", **{f"c{n}": f"cat{'z' * n} cat{'z' * n}" for n in range(1, 13)}}
    collection = make_collection(
        documents | {"d": "dogma dogma"}, {"1": query, "2": "dogs"}, {"1": {"a": 1}, "2": {"b": 1}}
    )
    output = met.score.result(collection, "trunc:3", explain=True)
    [view] = views_of(report_html(output)).values()
    assert query in texts(view, "[data-table$='3-topics'] td")
    merges = rows(view, "explain-c-trunc:3-merges")
    assert [row[0] for row in merges].count("1") == 3 and ["2", "dogma"] in [row[:2] for row in merges]
    assert output.table("explain-c-trunc:3-merges").about == {"collection": "c", "system": "trunc:3"}


def test_the_cause_of_a_loss_is_among_the_merges_however_few_are_shown(data, no_figures):
    output = met.explain.result(data / "hi", "trunc:2", top=1)
    worst, [view] = output.table("topics").rows[-1], views_of(report_html(output)).values()
    assert texts(view, "[data-table=merges] tr:has([id]) .pin") == [worst["cause_word"]]
    assert texts(view, "[data-table=topics] a") == [worst["topic"]]
    assert "--table" in output.table("topics").advice[0] and "--" not in " ".join(output.table("topics").notes)


def test_every_kind_of_plot_is_an_svg_file_that_names_its_systems(tmp_path):
    names = [MARKUP, "हिन्दी", "constructor", "__proto__", "trunc:10", "a.b['c'] & \x1b\uffff"]
    listed = [
        {"system": name, "language": "hi", "gain.%": gain, "p": 0.01, "low": -30, "high": 120}
        for name, gain in zip(names, [9.0, -20.0, 100.0, None, 10.0, 0.0], strict=True)
    ]
    charts = [
        Chart("bars", MARKUP, "system", "gain.%", "language"),
        Chart("heatmap", "Heat", "language", "system", "gain.%"),
        Chart("intervals", "Intervals", "gain.%", "system", "p", interval=("low", "high"), panels=["language"]),
        Chart("line", "Line", "low", "gain.%", "system"),
        Chart("profile", "Profile", "system", "gain.%"),
        Chart("scatter", "Scatter", "low", "gain.%", "system"),
    ]
    columns = [Column("system", "System"), Column("gain.%", "Gain <b>", "change")]
    output = Output(
        [Table("scores", "S", columns, listed, charts=charts), Table("no", "No", columns, [], charts=charts)]
    )
    page = write_report(output, tmp_path / "report.html").read_text("utf-8")
    plots = sorted((tmp_path / "report-plots").glob("*.svg"))
    assert len(plots) == len(charts)
    for plot in plots:
        assert {"हिन्दी", "constructor", "trunc:10"} <= set(ElementTree.parse(plot).getroot().itertext()), plot.name
    assert report_html(output) == page and len(LexborHTMLParser(page).css("script, img")) == 1


def test_a_users_file_is_not_overwritten(write, no_figures):
    theirs = write("notes.html", "mine")
    with pytest.raises(MetError, match="is kept"):
        write_report(campaign(), theirs)
    with pytest.raises(MetError, match="is a folder"):
        write_report(campaign(), theirs.parent)
    assert theirs.read_text() == "mine"


def test_a_plot_that_is_no_longer_drawn_is_removed(pets, tmp_path):
    def plots(*measures):
        met.score(pets, "trunc:3", measure=measures, report=tmp_path / "r.html")
        return {file.name for file in (tmp_path / "r-plots").glob("*.svg")}

    assert len(plots("AP", "P@5")) == 2 * len(plots("AP")) > 0
