"""The figures that tables declare: which there are, their names and captions, and their files."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import vl_convert

from met._util.digest import digest, short
from met.diagnostics import diagnose
from met.errors import MetError
from met.report.drawing.fonts import outlined
from met.report.drawing.kinds import KINDS, Plot
from met.report.drawing.layers import Spec
from met.report.drawing.style import ON_DARK, POINTS_PER_PIXEL, THEME, Marker, markers
from met.report.tables import Chart, Column, Kind, Table, cell_text, one_line
from met.report.wording import score_name
from met.results import Row

if TYPE_CHECKING:
    import altair as alt

__all__ = ["FILE_NAMES", "ON_DARK", "Figure", "chart_of", "figure_files", "figures"]

_NUMBERED_NAMES = r".+-\d+(-.*)?\.svg"  # as earlier releases wrote them
FILE_NAMES = rf"([a-z0-9]+-)*({'|'.join(KINDS)})(-[a-z0-9]+)*\.(svg|pdf|png)|{_NUMBERED_NAMES}"
MOST_PANELS = 24
_MOST_POINTS = {"bars": 120, "heatmap": 2500, "intervals": 120, "line": 2500, "scatter": 2500}
_LONGEST_PART = 40  # of a file's name
_PNG_DPI = 360
# Tables plot these without always showing them.
_GAINS = Column("difference", "Gain", "difference"), Column("shift", "Shift", "difference")

type _Markers = dict[str, dict[str, Marker]]  # by the key of the rows, then by its value


@dataclass(frozen=True)
class Figure:
    name: str  # of its files, without their ending
    caption: str
    svg: str
    about: Row  # the values that its rows share, of the chart's `panels`


def figures(tables: Sequence[Table]) -> dict[str, list[Figure]]:
    """By the name of their table. A chart with nothing defined to draw is left out."""
    panels, marked = [panel for table in tables for panel in _panels(table)], _markers(tables)
    drawn: dict[str, list[Figure]] = {table.name: [] for table in tables}
    for panel, name in zip(panels, _names(panels), strict=True):
        svg = vl_convert.vegalite_to_svg(_drawing(panel, marked) | {"config": THEME}, allowed_base_urls=[])
        about = {key: panel.rows[0].get(key) for key in panel.chart.panels}
        drawn[panel.table.name].append(Figure(name, panel.caption, _with_own_ids(svg, short(digest(name))), about))
    return drawn


def figure_files(drawn: Sequence[Figure]) -> dict[str, bytes]:
    """Each as SVG, PDF and PNG, by names that fit FILE_NAMES."""
    files, lacking = {}, []
    for figure in drawn:
        svg, words = outlined(figure.svg)
        svg = _at_print_size(svg)
        files[f"{figure.name}.svg"] = figure.svg.encode()
        files[f"{figure.name}.pdf"] = _repeatable(vl_convert.svg_to_pdf(svg))
        files[f"{figure.name}.png"] = vl_convert.svg_to_png(svg, ppi=_PNG_DPI)
        lacking += words
    if lacking:
        diagnose("no-font", examples=dict.fromkeys(lacking))
    return files


def chart_of(table: Table, among: Sequence[Table] = ()) -> alt.TopLevelMixin:
    """The table's charts, one below the other. Systems have the markers that a report of `among` gives them."""
    from met.report.drawing.notebook import stacked

    marked = _markers([table, *among])
    if parts := [(panel.caption, _drawing(panel, marked)) for panel in _panels(table)]:
        return stacked(parts)
    raise MetError(f"the table {table.name} has nothing to plot")


@dataclass(frozen=True)
class _Panel:
    """One figure's share of a chart."""

    table: Table
    chart: Chart
    labels: tuple[str, ...]  # its values of those panel keys that vary
    rows: list[Row]
    caption: str


def _panels(table: Table) -> Iterator[_Panel]:
    for chart in table.charts:
        groups = _drawable_rows(table, chart)
        for values, rows in list(groups.items())[:MOST_PANELS]:
            labels = tuple(str(value) for value in values if value is not None)
            shown = rows[: _MOST_POINTS.get(chart.kind)]
            caption = chart.title + (f": {', '.join(labels)}" if labels else "")
            if len(shown) < len(rows):
                caption += f" (the first {len(shown):,} of {len(rows):,} rows)"
            if len(groups) > MOST_PANELS:
                caption += f" (one of the first {MOST_PANELS} of {len(groups):,} plots)"
            yield _Panel(table, chart, labels, shown, one_line(caption))


def _drawable_rows(table: Table, chart: Chart) -> dict[tuple[object, ...], list[Row]]:
    """By the values of those panel keys that vary."""
    needed = [chart.x, chart.y, *([chart.colour] if chart.kind == "heatmap" and chart.colour else [])]
    rows = list(table.rows)
    varying = [key for key in chart.panels if len({row.get(key) for row in rows}) > 1]
    groups: dict[tuple[object, ...], list[Row]] = {}
    for row in rows:
        if all(_is_drawable(row.get(key)) for key in needed):
            groups.setdefault(tuple(row.get(key) for key in varying), []).append(row)
    return groups


def _is_drawable(value: object) -> bool:
    return math.isfinite(value) if isinstance(value, float) else value is not None


def _names(panels: Sequence[_Panel]) -> list[str]:
    """Those that would be alike end in a digest of what sets them apart."""
    plain = list(map(_name, panels))
    uses = Counter(plain)
    return [
        name if uses[name] == 1 else f"{name}-{digest(panel.table.name, asdict(panel.chart), panel.labels)[:6]}"
        for name, panel in zip(plain, panels, strict=True)
    ]


def _name(panel: _Panel) -> str:
    """Its table, what it measures, its kind and its panel: leaderboard-mean-gain-intervals-bm25."""
    chart = panel.chart
    keys = {"heatmap": [chart.colour], "scatter": []}.get(chart.kind, [chart.x, chart.y])
    measured = [key for key in keys if key and not isinstance(panel.rows[0][key], str)][-1:]
    subject = [] if panel.table.name == "scores" and measured else [panel.table.name]
    subject += [_column(panel, key).heading for key in measured]
    labels = " ".join(label.partition(" (")[0] for label in panel.labels)  # without a remark, such as a list's length
    parts = [*dict.fromkeys(map(_slug, subject)), chart.kind, _slug(labels, 3 * _LONGEST_PART)]
    return "-".join(filter(None, parts))


def _slug(text: str, longest: int = _LONGEST_PART) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return "-".join(re.findall("[a-z0-9]+", unaccented))[:longest].rstrip("-")


def _marked_key(chart: Chart) -> str | None:
    """The key whose values have markers of their own."""
    if chart.kind in ("heatmap", "profile"):
        return None
    if chart.colour and chart.kind != "intervals":
        return chart.colour
    return "system" if chart.kind != "line" and "system" in (chart.x, chart.y) else None


def _markers(tables: Sequence[Table]) -> _Markers:
    names: dict[str, set[str]] = {}
    for table in tables:
        for key in filter(None, map(_marked_key, table.charts)):
            names.setdefault(key, set()).update(str(row.get(key)) for row in table.rows)
    return {key: markers(values) for key, values in names.items()}


def _drawing(panel: _Panel, marked: _Markers) -> Spec:
    chart = panel.chart
    low, high = chart.interval or (None, None)
    keys = {"x": chart.x, "y": chart.y, "colour": chart.colour, "low": low, "high": high}
    columns = {field: _column(panel, key) for field, key in keys.items() if key is not None}
    if chart.kind == "profile":  # by far the most rows, and no point stands for one of them
        names = {name: one_line(str(name)) for name in {row[chart.x] for row in panel.rows}}
        points = [{"x": names[row[chart.x]], "y": row[chart.y]} for row in panel.rows]
    else:
        points = [_point(row, columns) | _marking(row, chart, marked) for row in panel.rows]
    titled = {field: replace(column, heading=_title(column, panel)) for field, column in columns.items()}
    return KINDS[chart.kind](Plot(points, titled, _reach(panel) if chart.kind == "intervals" else ()))


def _point(row: Row, columns: dict[str, Column]) -> Row:
    point = {field: row.get(column.key) for field, column in columns.items()}
    point = {field: one_line(value) if isinstance(value, str) else value for field, value in point.items()}
    told = [column for column in columns.values() if all(column.key != other.up_to for other in columns.values())]
    hint = "; ".join(dict.fromkeys(f"{column.heading}: {cell_text(row, column)}" for column in told))
    return {field: value if _is_drawable(value) else None for field, value in point.items()} | {"hint": one_line(hint)}


def _marking(row: Row, chart: Chart, marked: _Markers) -> Row:
    """Its marker, and its `series` unless an axis names that."""
    if (key := _marked_key(chart)) is None:
        return asdict(Marker())
    name = str(row.get(key))
    is_named = key in (chart.x, chart.y) or row.get(key) is None
    return asdict(marked[key][name]) | ({} if is_named else {"series": one_line(name)})


def _reach(panel: _Panel) -> list[float]:
    """Intervals of one collection and measure share their axis, so that models and stop lists can be compared."""
    chart, first = panel.chart, panel.rows[0]
    keys = [key for key in ("collection", "measure") if key in chart.panels]
    alike = [row for row in panel.table.rows if all(row.get(key) == first.get(key) for key in keys)]
    return [row[key] for row in alike for key in (chart.x, *(chart.interval or ())) if _is_drawable(row.get(key))]


def _column(panel: _Panel, key: str) -> Column:
    """The table's own, or else one made from the key."""
    declared = (each for column in (*panel.table.columns, *_GAINS) for each in (column, column.aside) if each)
    kind: Kind = "number" if isinstance(panel.rows[0].get(key), float) else "text"
    return next((each for each in declared if each.key == key), Column(key, key.replace("_", " ").capitalize(), kind))


def _title(column: Column, panel: _Panel) -> str:
    """The heading, with its unit unless it names that."""
    unit = None
    if column.kind in ("change", "share"):
        unit = "%"
    elif column.kind == "difference" or column.key == "score":
        first = panel.rows[0]
        if first.get("measure") and all(row.get("measure") == first["measure"] for row in panel.rows):
            unit = first["measure"] if panel.chart.kind == "profile" else score_name([first])  # AP, or its mean
    heading = column.heading[:1].upper() + column.heading[1:] if column.kind == "text" else column.heading
    return one_line(f"{heading} ({unit})" if unit and unit not in heading else heading)


def _with_own_ids(svg: str, prefix: str) -> str:
    """Vega numbers its clips and gradients by what it drew before. On one page they must be distinct and repeatable."""
    for number, name in enumerate(re.findall(r'<(?:clipPath|linearGradient) id="(\w+)"', svg)):
        svg = svg.replace(f' id="{name}"', f' id="{prefix}-{number}"')
        svg = svg.replace(f'="url(#{name})"', f'="url(#{prefix}-{number})"')
    return svg


def _repeatable(pdf: bytes) -> bytes:
    """vl-convert lists a page's resources in random order. Sorting those lines moves no object."""
    resources = rb"(?m)(^ +/[a-z]+\d+ \d+ 0 R\n)+"
    return re.sub(resources, lambda lines: b"".join(sorted(lines[0].splitlines(keepends=True))), pdf)


def _at_print_size(svg: str) -> str:
    """vl-convert takes a pixel for a point."""

    def scaled(size: re.Match[str]) -> str:
        return f' {size[1]}="{float(size[2]) * POINTS_PER_PIXEL:.1f}"'

    return re.sub(r' (width|height)="([\d.]+)"', scaled, svg, count=2)
