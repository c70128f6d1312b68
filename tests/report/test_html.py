import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

import met
from met.errors import MetError
from met.report.html import MOST_ROWS, report_html, write_report
from met.report.tables import Chart, Column, Output, Table

MARKUP = "</svg><script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"
NAMES = [MARKUP, "हिन्दी", "constructor", "__proto__", "trunc:10", "trunc:9", "a.b['c'] & \x1b\uffff"]
GAINS = [9.0, -20.0, 100.0, None, 10.0, float("nan"), 0.0]
COLUMNS = [Column("system", "System"), Column("gain.%", "Gain <b>", "change", best="highest", marked_by="p")]
CHARTS = [
    Chart("bars", MARKUP, "system", "gain.%", "language"),
    Chart("heatmap", "Heat", "language", "system", "gain.%"),
    Chart("intervals", "Intervals", "gain.%", "system", "p", interval=("low", "high"), panels=["language"]),
    Chart("line", "Line", "low", "gain.%", "system"),
    Chart("profile", "Profile", "system", "gain.%"),
    Chart("scatter", "Scatter", "low", "gain.%", "system"),
]
ROWS = [
    {"system": name, "language": "hi", "gain.%": gain, "p": 0.01, "low": -30, "high": 120, "signature": f"id:{place}"}
    for place, (name, gain) in enumerate(zip(NAMES, GAINS, strict=True))
]
LONG = [{"system": f"topic {place}", "gain.%": place - 1000.25} for place in range(1500)]
RESULT = Output(
    [
        Table("scores", MARKUP, COLUMNS, ROWS, notes=[MARKUP], charts=CHARTS, findings=[MARKUP]),
        Table("topics", "Topics", COLUMNS, LONG, on_request=True, excerpt_by="gain.%"),
        Table("empty", "Empty", COLUMNS, [], charts=CHARTS),
    ],
    failures=[MARKUP],
)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_report(replace(RESULT, title="Title </title>"), tmp_path_factory.mktemp("report") / "report.html")


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, report):
    """The report, offline. It must ask for no other file, and log no error."""
    page, events = browser.new_page(offline=True), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.goto(report.as_uri())
    yield page
    page.close()
    assert events == [report.as_uri()]


def column(page, table, number):
    return page.locator(f"[data-table={table}] tr:visible td:nth-child({number})").all_text_contents()


def test_users_text_stays_text(page):
    assert page.title() == "Title </title>"
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert column(page, "scores", 1)[:6] == NAMES[:6]
    assert page.locator(".findings li, .failures li").all_text_contents() == [MARKUP, MARKUP]
    assert column(page, "signatures", 2) == [row["signature"] for row in ROWS]


def test_tables_sort_by_value_with_undefined_numbers_last(page):
    descending = ["+100.00%*", "+10.00%*", "+9.00%*", "+0.00%*", "-20.00%*"]
    for expected in (descending, descending[::-1]):
        page.click("[data-table=scores] th:nth-child(2)")
        assert column(page, "scores", 2) == [*expected, "n/a*", "n/a*"]
    page.click("[data-table=scores] th:nth-child(1)")
    assert [name for name in column(page, "scores", 1) if "trunc" in name] == ["trunc:9", "trunc:10"]


def test_a_long_table_keeps_its_extremes_and_can_be_filtered(page):
    page.click("summary")
    shown = column(page, "topics", 1)
    assert len(shown) == MOST_ROWS and {"topic 0", "topic 1499"} <= set(shown) and "topic 1000" not in shown
    page.fill("[data-table=topics] input", "topic 1499")
    assert column(page, "topics", 1) == ["topic 1499"]


@pytest.mark.parametrize(("width", "media"), [(360, "screen"), (690, "print")])
def test_the_page_fits_a_phone_and_paper(page, width, media):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_plot_can_be_saved_from_the_page(page):
    with page.expect_download() as download:
        page.locator("[data-save]").first.click()
    assert ElementTree.parse(download.value.path()).getroot().tag.endswith("svg")


def test_every_kind_of_plot_is_an_svg_file_that_names_its_systems(report):
    plots = sorted((report.parent / "report-plots").iterdir())
    assert len(plots) == len(CHARTS)
    for plot in plots:
        assert {"हिन्दी", "constructor", "trunc:10"} <= set(ElementTree.parse(plot).getroot().itertext()), plot.name


def test_the_same_result_gives_the_same_bytes(report):
    assert report_html(replace(RESULT, title="Title </title>")) == report.read_text(encoding="utf-8")


def test_a_users_file_is_not_overwritten(write):
    theirs = write("notes.html", "mine")
    with pytest.raises(MetError, match="is kept"):
        write_report(Output([RESULT.tables[2]]), theirs)
    with pytest.raises(MetError, match="is a folder"):
        write_report(RESULT, theirs.parent)
    assert theirs.read_text() == "mine"


def test_a_plot_that_is_no_longer_drawn_is_removed(pets, tmp_path):
    def plots(*measures):
        met.score(pets, "trunc:3", measure=measures, report=tmp_path / "r.html")
        return {file.name for file in (tmp_path / "r-plots").glob("*.svg")}

    assert len(plots("AP", "P@5")) == 2 * len(plots("AP")) > 0
