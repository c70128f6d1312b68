"""The report as a reader uses it, in Chromium and in Firefox."""

import base64
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from met.report.html import write_report
from tests.report.browsers import NAMES, started
from tests.report.pages import MARKUP, QUERY, REASON, SYSTEMS, campaign, signature

TOPICS = "[data-table=topics]"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_report(campaign(), tmp_path_factory.mktemp("report") / "report.html")


@pytest.fixture(scope="module", params=NAMES)
def session(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with started(request.param, downloads) as browser:
        yield browser, downloads


@pytest.fixture
def page(session, report):
    browser, _ = session
    yield browser.open(report)
    assert browser.errors == []


@pytest.fixture(scope="module", params=NAMES)
def dark_without_scripts(request, tmp_path_factory):
    with started(request.param, tmp_path_factory.mktemp("downloads"), is_dark=True, has_scripts=False) as browser:
        yield browser


def soon(page, condition):
    return WebDriverWait(page.driver, 20, poll_frequency=0.02).until(lambda _: condition())


def column(page, table, number):
    return page.texts(f"[data-table={table}] tbody tr > :nth-child({number})")


def is_in_sight(page, selector):
    script = "const box = arguments[0].getBoundingClientRect(); return box.top > -1 && box.bottom < innerHeight"
    return page.run(script, page.shown(selector)[0])


def test_users_text_stays_text(page):
    assert page.driver.title == "Title </title>"
    assert page.run("return [document.scripts.length, document.images.length]") == [1, 0]
    assert page.run("return performance.getEntriesByType('resource').length") == 0
    assert column(page, "paper", 1) == SYSTEMS
    assert page.texts(".findings li, .notes li, .failures li:last-child") == [MARKUP] * 3


def test_each_system_opens_and_back_returns(page):
    for system in SYSTEMS:
        page.click("[data-table=paper] a", system)
        assert page.texts("h1") == [system] and is_in_sight(page, "nav")
        soon(page, lambda system=system: page.driver.title == f"{system} · Title </title>")
        page.driver.back()
        assert page.texts("h1") == ["Title </title>"]


def test_the_keyboard_reaches_a_view_and_goes_on_within_it(page):
    page.press(Keys.TAB, Keys.TAB, Keys.ENTER, Keys.TAB, Keys.TAB, Keys.ENTER)
    soon(page, lambda: page.texts("h1") == ["Bengali (bn)"] and not page.shown(".menu"))
    page.press(Keys.TAB)
    assert page.run("return document.activeElement.closest('article').id") == "collection/bn"


def test_a_fragment_that_names_nothing_gives_the_overview(page, report):
    assert page.open(report, "system/gone").texts("h1") == ["Title </title>"]


def test_infinities_sort_as_numbers_and_undefined_ones_last(page):
    descending = ["+inf%*", "+10.00%*", "+9.00%*", "-20.00%*", "-inf%*"]
    for expected in (descending, descending[::-1]):
        page.click("[data-table=paper] thead button", "Gain <b>")
        assert [text.replace("∞", "inf") for text in column(page, "paper", 2)][:5] == expected
    page.click("[data-table=paper] thead button", "System")
    assert [name for name in column(page, "paper", 1) if "trunc" in name] == ["trunc:9", "trunc:10"]


def test_sorting_shows_a_systems_worst_topic_at_once(page, report):
    page.open(report, "system/trunc:9/topics")
    soon(page, lambda: page.shown(f"{TOPICS} .fits"))
    page.run("scrollBy(0, 2000)")
    assert is_in_sight(page, f"{TOPICS} thead th") and not is_in_sight(page, f"{TOPICS} tbody tr")
    for _ in range(2):
        ActionChains(page.driver).click(page.shown(f"{TOPICS} thead button")[1]).perform()
    assert column(page, "topics", 2)[0] == "-0.1980" and is_in_sight(page, f"{TOPICS} tbody tr")


def test_a_filter_matches_only_text_and_counts(page, report):
    page.open(report, "system/trunc:9/topics").shown(f"{TOPICS} input")[0].send_keys("98")
    assert column(page, "topics", 1) == ["198"]  # not topic 0, whose difference is -0.1980
    assert page.texts(f"{TOPICS} output") == ["1 of 142 rows"]


def test_a_failure_differs_from_a_gap_and_leads_to_its_reason(page):
    assert page.texts(".failed, .missing") == ["failed", "missing"]
    assert page.style(".failed", "color") != page.style(".missing", "color") and not page.shown(".missing a")
    page.click(".failed a")
    assert page.texts(":target") == [f"half on bn: {REASON}"] and is_in_sight(page, ":target")


def test_a_topic_leads_to_its_merges(page, report):
    page.open(report, "collection/hi").click("section:last-of-type .links a", "trunc:9")
    assert column(page, "explain-topics", 2) == [QUERY, "dogs"]
    page.click("[data-table=explain-topics] a", "8")
    soon(page, lambda: page.texts("[data-table=explain-merges] .chosen .pin") == ["dogma", "dogged"])
    assert is_in_sight(page, "[data-table=explain-merges] .chosen")


def test_a_rows_signatures_are_labelled_and_copied_by_keyboard(page, report):
    page.shown("[data-table=paper] td.sign button")[4].send_keys(Keys.ENTER)
    assert page.texts(":popover-open :is(h2, b)") == ["trunc:9", "hi", "bn", "ta", "Mean gain"]
    page.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    soon(page, lambda: page.texts(":focus") == ["Copied"])
    box = page.open(report, "system/trunc:9/topics").shown("input")[0]
    box.send_keys(Keys.CONTROL, "v")
    assert box.get_property("value") == signature("trunc:9", "bn")


def test_a_signature_is_selected_where_the_clipboard_is_refused(page):
    page.run("navigator.clipboard.writeText = () => Promise.reject()")
    page.click("td.sign button")
    page.click("[data-copy]")
    soon(page, lambda: page.texts("[data-copy]")[0].startswith("Selected"))
    assert page.run("return String(getSelection())").strip() == signature(MARKUP, "hi")


def test_nothing_is_cut_off_on_a_phone(page, report):
    for view in page.run("return [...document.querySelectorAll('article')].map(each => each.id)"):
        page.open(report, view, width=390).run("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.run("return document.documentElement.scrollWidth") <= 390, view
        assert page.run(
            "return arguments[0].every(box => box.scrollHeight <= box.clientHeight + 1)", page.shown(".scroll")
        )
    page.open(report, width=390).click("td.sign button")
    edges = "return arguments[0].map(each => each.getBoundingClientRect().left + each.scrollWidth)"
    assert max(page.run(edges, page.shown(":popover-open code"))) <= 390


def test_a_wide_table_has_a_cue_and_keeps_the_word_in_sight(page, report):
    merges = "[data-table=explain-merges]"
    page.open(report, "system/trunc:9/explain-merges", width=390)
    soon(page, lambda: page.shown(f"{merges} .cue"))
    [box], word = page.shown(f"{merges} .scroll"), page.shown(f"{merges} tbody .pin")[0]
    page.run("arguments[0].scrollLeft = 9999", box)
    assert word.text == "queries" and word.rect["x"] >= box.rect["x"] - 1 and box.get_property("scrollLeft") > 0
    page.open(report, "system/trunc:9/explain-merges")
    soon(page, lambda: page.shown(f"{merges} .fits") and not page.shown(f"{merges} .cue"))


def test_a_figure_can_be_saved(page, session):
    page.click("[data-save]")
    [saved] = soon(page, lambda: [file for file in session[1].glob("*.svg") if file.stat().st_size])
    assert ElementTree.parse(saved).getroot().tag.endswith("svg")


def test_all_is_reached_without_scripts(dark_without_scripts, report):
    page = dark_without_scripts.open(report)
    assert page.texts("h1") == ["Title </title>"] and not page.shown(".scripted")
    page.click("nav button", "Systems")
    page.click(".menu a", "trunc:9")
    assert page.texts("h1") == ["trunc:9"]
    page.click("nav button", "Systems")
    page.click("[data-table=explain-topics] a", "8")
    assert page.texts("tr:has(:target) .pin") == ["dogma"]
    page.click("[data-table=scores] td.sign button")
    page.click(":popover-open code")
    assert page.run("return String(getSelection())").strip() == signature("trunc:9", "hi")


def luminance(colour):
    shares = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def least_contrast(page):
    """Of any text, in figures too, with what is behind it."""
    pairs = page.run("""
        const behind = (each) => {
          const colour = getComputedStyle(each).backgroundColor;
          return colour == "rgba(0, 0, 0, 0)" ? behind(each.parentElement) : colour;
        };
        return [...document.querySelectorAll("body *:not(script, title)")]
          .filter((each) => each.firstChild?.nodeValue?.trim())
          .map((each) => [getComputedStyle(each)[each instanceof SVGElement ? "fill" : "color"], behind(each)]);
    """)
    ends = (sorted(map(luminance, pair)) for pair in set(map(tuple, pairs)))
    return min((light + 0.05) / (dark + 0.05) for dark, light in ends)


def test_the_light_theme_has_enough_contrast(page):
    assert luminance(page.style("body", "background-color")) == 1 and least_contrast(page) >= 4.5


def test_the_dark_theme_has_enough_contrast(dark_without_scripts, report):
    page = dark_without_scripts.open(report)
    assert luminance(page.style("body", "background-color")) < 0.02 and least_contrast(page) >= 4.5


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
def test_print_has_every_view_and_fold_and_stays_light(dark_without_scripts, report):
    pdf = base64.b64decode(dark_without_scripts.open(report, "collection/hi").driver.print_page())
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
    for wanted in (REASON, "Tamil (ta)", "-0.1980", "dogged", "Data statistics", "docs:bn|system:4|"):
        assert wanted in text
    picture = subprocess.run(["pdftoppm", "-gray", "-l", "1", "-"], input=pdf, capture_output=True, check=True).stdout
    shades = picture[100:]
    assert sum(shade < 70 for shade in shades) > 2000 and sum(shades) / len(shades) > 230
