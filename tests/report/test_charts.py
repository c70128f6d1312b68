import base64
import re
import shutil
import struct
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import vl_convert

from met.diagnostics import collecting
from met.errors import MetError
from met.report.charts import FILE_NAMES, ON_DARK, chart_of, figure_files, figures
from met.report.drawing import fonts
from met.report.drawing.labels import shortened, wrapped
from met.report.drawing.style import HEAT_GAIN, HEAT_INK, HEAT_LOSS, markers
from met.report.tables import Chart, Column, Table
from tests.report.browsers import started

COLUMNS = [
    Column("system", "System"),
    Column("difference", "Gain", "difference"),
    Column("change", "Mean gain", "change"),
    Column("ratio", "Postings ratio", "number"),
    Column("score", "MAP", "score"),
]
INTERVALS = Chart("intervals", "Gain", "difference", "system", "p", ("low", "high"), ["collection", "model"])
SCATTER = Chart("scatter", "Cost", "ratio", "change", "system", panels=["collection"])
HEATMAP = Chart("heatmap", "Pairs", "against", "system", "difference")
LINE = Chart("line", "Tuning", "b", "score", "system")
BARS = Chart("bars", "Scores", "against", "score", "system")
PROFILE = Chart("profile", "Topics", "system", "difference")
CHARTS = [INTERVALS, SCATTER, HEATMAP, LINE, BARS, PROFILE]

INDIC = ["ক্ষেত্রেকৌতূহল", "ક્ષત્રિયદ્વિતીય", "क्षत्रियहिन्दीकीर्ति", "କ୍ଷେତ୍ରକୌଣସି", "கொள்கைகளைப்"]
CHAIN = "lucene:standard | lowercase | germanNormalization | {} | germanLightStem | removeDuplicates | trim"
NAMES = {
    "one": ["trunc:4"],
    "thirty": [f"team-{number}" for number in range(30)],
    "long": [CHAIN.format("stop"), CHAIN.format("keep"), "W" * 70, "none"],
    "indic": [*INDIC, "light:हिन्दी + বাংলা (v2)"],
}


def table(names, *charts, name="scores", **shared):
    rows = [
        {"system": system, "against": ["a", "b"][place % 2], "b": place % 3 / 2, "measure": "AP", "p": 0.01}
        | {"difference": (place - 2) / 100, "low": (place - 3) / 100, "high": place / 100, "change": place * 7 % 31 - 5}
        | {"score": 0.3 + place / 100, "ratio": 15.0 if place == 1 else 0.8 + place % 5 / 20}
        | shared
        for place, system in enumerate(names)
    ]
    return Table(name, name, COLUMNS, rows, charts=charts)


def joined(*tables):
    return replace(tables[0], rows=[row for each in tables for row in each.rows])


def drawn(*tables):
    return [figure for own in figures(tables).values() for figure in own]


def texts(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def marker_of(system, svg):
    """The colour of each of its points, and their outline at any size."""
    points = ElementTree.fromstring(svg).findall(".//{*}path[@aria-roledescription='point']")
    own = [each for each in points if f"System: {system};" in each.get("aria-label") + ";"]
    return {(each.get("stroke"), re.sub(r"[\d.]+", "", each.get("d"))) for each in own}


def run(program, *arguments, content):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *arguments], input=content, capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def showing(tmp_path_factory):
    """Shows a figure in Chromium, and gives the browser."""
    folder = tmp_path_factory.mktemp("figures")

    def show(svg):
        (folder / "figure.html").write_text(f"<meta charset=utf-8><body style='margin: 0'>{svg}", encoding="utf-8")
        return browser.open(folder / "figure.html")

    with started("chromium", folder) as browser:
        yield show


@pytest.fixture
def noto():
    if not any(file.name == "NotoSansOriya-Regular.ttf" for file in fonts._font_files()):
        pytest.skip("fonts-noto-core is not installed")


def test_a_figure_is_three_files_that_fit_a_column():
    files = figure_files(drawn(table(["trunc:4", "light"], INTERVALS)))
    assert list(files) == ["gain-intervals.svg", "gain-intervals.pdf", "gain-intervals.png"]
    pdf, png = files["gain-intervals.pdf"], files["gain-intervals.png"]
    points = float(re.search(rb"MediaBox \[0 0 ([\d.]+)", pdf)[1])
    assert 7 < points / 72 * 2.54 <= 8
    assert struct.unpack(">I", png[16:20])[0] == pytest.approx(points / 72 * 360, abs=5)
    assert {"trunc:4", "Gain (MAP)"} <= set(run("pdftotext", "-", "-", content=pdf).decode().splitlines())
    assert re.search(rb"LiberationSans +CID TrueType +\S+ +yes", run("pdffonts", "-", content=pdf))
    sizes = re.findall(
        rb'fontspec id="\d+" size="(\d+)"', run("pdftohtml", "-xml", "-stdout", "-zoom", "1", "-", "x", content=pdf)
    )
    assert set(sizes) == {b"7"}


def test_files_are_the_same_in_another_process():
    program = (
        "import hashlib, sys; from tests.report.test_charts import *\n"
        "if sys.argv[1:]: drawn(table(['other'], HEATMAP))\n"
        "files = figure_files(drawn(table(NAMES['indic'], HEATMAP, SCATTER)))\n"
        "print(list(files), hashlib.sha256(b''.join(files.values())).hexdigest(), 'altair' in sys.modules)"
    )
    root = __file__.removesuffix("tests/report/test_charts.py")
    first, second = (subprocess.check_output([sys.executable, "-c", program, *more], cwd=root) for more in ([], ["x"]))
    assert first == second
    assert first.endswith(b"False\n")


def test_names_say_what_a_figure_is():
    scores = joined(
        table(["a"], INTERVALS, collection="hi", model="BM25"),
        table(["a"], collection="Français (old)", model="InL2(c=0.5)"),
    )
    found = drawn(scores, table(["a"], SCATTER, name="cost"))
    assert [each.name for each in found] == [
        "gain-intervals-hi-bm25",
        "gain-intervals-francais-inl2-c-0-5",
        "cost-scatter",
    ]
    assert found[0].about == {"collection": "hi", "model": "BM25"}


def test_only_names_that_would_collide_get_a_digest():
    def names(*collections):
        found = drawn(joined(*(table(["a"], INTERVALS, collection=each) for each in collections)))
        return {figure.about["collection"]: figure.name for figure in found}

    collections = ["hi", "HI", "हिन्दी", "বাংলা", "ta", "../" + "x" * 300]
    found = names(*collections)
    assert len(set(found.values())) == 6
    assert found["ta"] == "gain-intervals-ta"
    assert found == names(*reversed(collections))
    assert all(
        re.fullmatch("[a-z0-9-]{1,200}", name) and re.fullmatch(FILE_NAMES, f"{name}.pdf") for name in found.values()
    )


def test_old_names_are_claimed_and_the_users_own_are_not():
    assert all(re.fullmatch(FILE_NAMES, name) for name in ("scores-1.svg", "topics-1-hi-BM25-b-0.5-3fa2c1.svg"))
    assert not any(re.fullmatch(FILE_NAMES, name) for name in ("scores-1.pdf", "mine.png", "notes.txt"))


@pytest.mark.parametrize(
    ("chart", "titles"),
    [
        (INTERVALS, {"Gain (MAP)", "System"}),
        (SCATTER, {"Postings ratio (log scale)", "Mean gain (%)"}),
        (HEATMAP, {"Against", "System", "Gain (MAP)"}),
        (LINE, {"B", "MAP"}),
        (BARS, {"Against", "MAP"}),
        (PROFILE, {"Gain (AP)", "Topics, from greatest gain to greatest loss (%)"}),
    ],
)
def test_every_axis_has_a_title_with_its_unit(chart, titles):
    assert titles <= set(texts(drawn(table("xyz", chart))[0].svg))


def test_tiny_numbers_have_no_exponent_and_zero_has_no_sign():
    rows = [
        {"system": name, "against": "a", "b": b, "difference": tiny, "score": tiny, "change": tiny, "ratio": 1e-7 + b}
        for name, b, tiny in [("x", -0.0, -5e-7), ("y", 5e-5, 2e-7)]
    ]
    found = [texts(each.svg) for each in drawn(replace(table([], *CHARTS), rows=rows))]
    assert not [text for own in found for text in own if re.search(r"\de[-−+]|^[-−+]0\.?0*$", text)]
    assert found[2].count("0.000") == 2
    assert {"0", "0.00005"} <= set(found[3])


@pytest.mark.parametrize(
    ("values", "title"),
    [([0.9, 0, 0.75, 0.5], "B"), ([1, 10, 100, 1000], "B (log scale)"), ([0, 0.01, 0.02, 1], "B (not to scale)")],
)
def test_a_line_has_each_value_on_its_axis(values, title):
    shown = texts(drawn(joined(*(table("xy", LINE, b=value) for value in values)))[0].svg)
    assert shown[shown.index(title) - 4 : shown.index(title)] == list(map(str, sorted(values)))


def test_a_label_is_beside_its_point():
    """Vega places the points and met the labels, so this holds their scales together."""
    root = ElementTree.fromstring(drawn(table("xyz", SCATTER))[0].svg)

    def place(element):
        return [float(each) for each in re.findall(r"[\d.]+", element.get("transform"))]

    labels = {each.text: place(each) for each in root.findall(".//{*}text")}
    for point in root.findall(".//{*}path[@aria-roledescription='point']"):
        assert labels[point.get("aria-label")[-1]] == pytest.approx(place(point), abs=14)


def test_intervals_of_one_collection_share_their_axis():
    scores = joined(table("xy", INTERVALS, model="BM25"), table("xy", model="InL2", high=0.5))
    first, second = (texts(each.svg) for each in drawn(scores))
    assert first == second


BOXES = """() => [...document.querySelectorAll('svg, text:not([opacity="0"])')].map(each => {
    const box = each.getBoundingClientRect(), slack = each.tagName == 'svg' ? 0 : 3, isUpright = /rotate/.test(each.outerHTML);
    const [across, down] = isUpright ? [slack, 0] : [0, slack];  // a line's box is higher than its letters
    return [each.textContent, box.left + across, box.top + down, box.right - across, box.bottom - down];
})"""


@pytest.mark.parametrize("names", NAMES)
def test_no_text_is_clipped_or_overlaps_and_all_fits_a_column(showing, names):
    for figure in drawn(table(NAMES[names], *CHARTS)):
        (_, left, top, right, bottom), *boxes = showing(figure.svg).run(f"return ({BOXES})()")
        assert 12 * (8 / 2.54 * 72) / (right - left) >= 7, figure.name
        for place, (text, *one) in enumerate(boxes):
            assert left <= one[0] and top <= one[1] and one[2] <= right and one[3] <= bottom, (figure.name, text)
            for rival, *other in boxes[:place]:
                is_apart = one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
                assert is_apart, (figure.name, text, rival)


def test_long_names_stay_distinct_and_syllables_whole():
    assert shortened(NAMES["long"][:2], 200) == NAMES["long"][:2]
    assert re.fullmatch("lucene:.*….*trim", shortened(NAMES["long"][:1], 200)[0])
    assert wrapped("क्षत्रिय", 1) == ["क्ष", "त्रि", "य"]


def test_a_system_keeps_its_marker_everywhere():
    scores = joined(table("xyz", INTERVALS, SCATTER, collection="hi"), table("zy", collection="ta"))
    curve = table("za", LINE, name="curve")
    svgs = [each.svg for each in drawn(scores, curve)]
    svgs += [vl_convert.vegalite_to_svg(chart_of(each, [scores, curve]).to_dict()) for each in (scores, curve)]
    found = [marker_of("z", svg) for svg in svgs]
    assert len(found[0]) == 1
    assert all(each == found[0] for each in found)
    assert marker_of("y", svgs[0]) != found[0]


def test_markers_differ_past_ten_systems_and_in_grey():
    found = list(markers(f"trunc:{number}" for number in range(84)).values())
    assert len(set(found)) == 84
    assert len({each.shape for each in found[:12]}) == 12


def contrast(*colours):
    def luminance(colour):
        parts = [each / 255 for each in bytes.fromhex(colour[1:])]
        linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(map(luminance, colours)) / min(map(luminance, colours))


def test_every_ink_reads_on_a_dark_page():
    svg = "".join(each.svg for each in drawn(table(NAMES["thirty"][:8], *CHARTS)))
    used = set(re.findall(r'(?:fill|stroke)="(?!none|transparent|rgb|url)([^"]+)"', svg))
    assert used - set(ON_DARK) <= {HEAT_INK, "#ddd"}
    assert sorted(contrast(each, "#141a21") >= 4.5 for each in ON_DARK.values()).count(False) == 2  # paper and grid
    assert HEAT_INK not in ON_DARK
    assert min(contrast(HEAT_INK, HEAT_GAIN), contrast(HEAT_INK, HEAT_LOSS)) >= 4.5


@pytest.mark.parametrize(("columns", "shown"), [(3, {"−0.020", "+0.010"}), (9, {"−.020", ".010"}), (20, {"−"})])
def test_a_heat_map_shows_as_much_as_fits(columns, shown):
    pairs = joined(*(table("wxyz", HEATMAP, against=f"c{number}") for number in range(columns)))
    assert shown <= set(texts(drawn(pairs)[0].svg))


def test_a_caption_says_what_was_cut():
    assert drawn(table(map(str, range(121)), INTERVALS))[0].caption == "Gain (the first 120 of 121 rows)"
    found = drawn(joined(*(table("x", SCATTER, collection=f"c{number}") for number in range(25))))
    assert len(found) == 24
    assert found[0].caption == "Cost: c0 (one of the first 24 of 25 plots)"


def test_undefined_values_are_left_out():
    undefined = table("x", INTERVALS, difference=float("nan"))
    assert drawn(undefined) == []
    with pytest.raises(MetError, match="nothing to plot"):
        chart_of(undefined)
    shown = texts(drawn(joined(undefined, table("y", low=None, high=float("inf"))))[0].svg)
    assert "y" in shown and "x" not in shown


# Of the ink in the band of each name, the share that has none near it in the other picture.
STRAY_INK = """async ([sources, width, height, bands]) => {
    const inks = await Promise.all(sources.map(async source => {
        const image = Object.assign(new Image(), {src: source});
        await image.decode();
        const canvas = new OffscreenCanvas(3 * width, 3 * height).getContext('2d');
        canvas.drawImage(image, 0, 0, 3 * width, 3 * height);
        const pixels = canvas.getImageData(0, 0, 3 * width, 3 * height).data;
        return (x, y) => pixels[4 * (y * 3 * width + x)] < 150;
    }));
    const near = [-2, -1, 0, 1, 2];
    return bands.map(band => {
        let all = 0, stray = 0;
        for (const [own, other] of [inks, inks.toReversed()])
            for (let x = Math.round(3 * band.left); x < 3 * band.right; x++)
                for (let y = Math.round(3 * band.top); y < 3 * band.bottom; y++)
                    if (own(x, y)) all++, stray += !near.some(dx => near.some(dy => other(x + dx, y + dy)));
        return stray / all;
    });
}"""


def test_indic_text_is_as_a_browser_sets_it(showing, noto):
    figure = drawn(table(INDIC, INTERVALS))[0]
    _, pdf, png = figure_files([figure]).values()
    families = ", ".join(f"Noto Sans {each}" for each in ("Bengali", "Gujarati", "Devanagari", "Oriya", "Tamil"))
    svg = figure.svg.replace('font-family="', f'font-family="{families}, ').encode()
    page = showing(svg.decode())
    (_, size), *boxes = page.run(
        "return [...document.querySelectorAll('svg, text')].map(each => [each.textContent, each.getBoundingClientRect().toJSON()])"
    )
    bands = [next(box for text, box in boxes if name in text) for name in INDIC]

    def stray_ink(picture):
        sources = [
            f"data:image/{kind};base64,{base64.b64encode(each).decode()}"
            for kind, each in (("svg+xml", svg), ("png", picture))
        ]
        return page.run(f"return ({STRAY_INK})(arguments)", sources, size["width"], size["height"], bands)

    assert max(stray_ink(png)) < 0.02
    assert max(stray_ink(run("pdftoppm", "-png", "-r", "360", content=pdf))) < 0.02
    assert min(stray_ink(vl_convert.svg_to_png(figure.svg, 3))) > 0.05  # unshaped text does fail


def test_a_mixed_label_is_shaped_script_by_script(noto):
    def parts(name):
        svg, lacking = fonts.outlined(drawn(table([name], INTERVALS))[0].svg)
        assert not lacking
        return [each.get("d") for each in ElementTree.fromstring(svg).findall(".//{*}g[@font-size]/{*}path")], texts(
            svg
        )

    outlines, shown = parts("light:हिन्दीক্ষেত্রে-v2")
    assert {"light:", "-v2"} <= set(shown)
    assert [*parts("हिन्दी")[0], *parts("ক্ষেত্রে")[0]] == outlines != []


def test_the_built_in_font_has_all_that_is_left_to_it():
    letters = "".join(filter(fonts._BUILT_IN.fullmatch, map(chr, range(ord("?"), 0x2300))))
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9000" height="20"><text y="15" font-family="Liberation Sans">{letters}</text></svg>'
    listed = run("pdffonts", "-", content=vl_convert.svg_to_pdf(svg)).splitlines()[2:]
    assert len(listed) == 1 and b"LiberationSans" in listed[0]


def test_a_script_without_a_font_is_diagnosed(monkeypatch, tmp_path):
    (tmp_path / "damaged.ttf").write_text("no font")
    (tmp_path / "empty.ttf").touch()
    monkeypatch.setattr(fonts, "FONT_FOLDERS", [str(tmp_path)])
    for cached in ("_font_files", "_runs"):
        monkeypatch.setattr(fonts, cached, getattr(fonts, cached).__wrapped__)
    scores = table(["light:हिन्दी", "trunc:4"], INTERVALS, SCATTER)
    with collecting() as said:
        figure_files(drawn(scores))
    assert [(each.code, each.facts) for each in said] == [("no-font", {"examples": ["हिन्दी"]})]
    with pytest.raises(MetError, match="no font here"):
        chart_of(scores).save(tmp_path / "plot.pdf")


def test_an_altair_chart_saves_shaped_text(noto, tmp_path):
    chart = chart_of(table(INDIC[:2], *CHARTS))
    for ending in ("svg", "png", "pdf"):
        chart.save(tmp_path / f"plot.{ending}")
    assert INDIC[0] in (tmp_path / "plot.svg").read_text()
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert b"Noto" not in (tmp_path / "plot.pdf").read_bytes()  # vl-convert set none of it
