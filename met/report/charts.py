"""The charts that a table declares, as static SVG.

A drawing reads fixed fields (x, y, colour, low, high), never users' keys.
"""

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import vl_convert

from met._util.digest import digest, short
from met._util.output import file_name
from met.errors import MetError
from met.report.tables import Chart, Column, Kind, Table, cell_text, one_line
from met.results import Row
from met.statistics.significance import is_significant

GAIN, LOSS, NEUTRAL, INK = "#0b6e99", "#c2491d", "#8a94a0", "#1d2733"
_SERIES = [GAIN, "#e08a00", "#2a9467", LOSS, "#7d5ba6", "#4fb3d9", "#c95f9c", "#6b5b3e", "#9aa832", "#4a5563"]
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]
_WIDTH, _HEIGHT = 330, 230
_MOST_STEPS = 120  # of a profile: about one for each pixel
_MOST_LABELLED_CELLS = 150

_DATA = alt.NamedData("points")

# What each colour of a figure becomes on a dark page.
ON_DARK = {INK: "#e3e8ee", GAIN: "#58b4dd", LOSS: "#f08a62", "#e4e7eb": "#323b46", "white": "#141a21"}
FILE_NAMES = r".+-\d+(-.*)?\.svg"
MOST_PANELS = 24
_MOST_POINTS = {"bars": 120, "heatmap": 2500, "intervals": 120, "line": 2500, "scatter": 2500}


@dataclass(frozen=True)
class Plot:
    """The points of one drawing, and the column behind each of their fields."""

    points: list[Row]
    columns: dict[str, Column]

    def is_number(self, field: str) -> bool:
        return all(
            isinstance(point[field], int | float) and not isinstance(point[field], bool) for point in self.points
        )

    def distinct(self, field: str) -> list[Any]:
        return list(dict.fromkeys(point[field] for point in self.points))

    def quantity(self, field: str, zero: bool = False) -> dict[str, Any]:
        """The encoding of a numeric axis."""
        column = self.columns[field]
        axis: dict[str, Any] = {"tickCount": 5} | ({"tickMinStep": 1} if column.kind == "count" else {})
        if column.kind == "share":
            axis["format"] = "~%"
        title = column.heading + (" (%)" if column.kind == "change" else "")
        scale = {"zero": zero} | ({} if zero else {"padding": 12})
        return {"field": field, "type": "quantitative", "title": title, "axis": axis, "scale": scale}

    def category(self, field: str, titled: bool = False) -> dict[str, Any]:
        """The encoding of an axis of names, in the order of the rows."""
        return {
            "field": field,
            "type": "nominal",
            "sort": None,
            "title": self.columns[field].heading if titled else None,
        }

    def series(self, shapes: bool = False) -> dict[str, Any]:
        """The encodings that tell series apart. Shapes keep them apart in black and white, and past ten colours."""
        if "colour" not in self.columns:
            return {"color": alt.value(GAIN)}
        names = self.category("colour")
        colours = {"color": names | {"scale": {"range": _SERIES}}}
        return colours | ({"shape": names | {"scale": {"range": _SHAPES}}} if shapes else {})


Drawing = tuple[Any, list[Row]]  # an altair chart, and the data that it reads


def _marks(height: Any = _HEIGHT, width: Any = _WIDTH) -> Any:
    return alt.Chart(_DATA, width=width, height=height).encode(description="hint:N")


def _bars(plot: Plot) -> Drawing:
    """Bars lie flat, so that long names stay readable."""
    name, value = ("x", "y") if plot.is_number("y") else ("y", "x")
    grouped = "colour" in plot.columns and len(plot.distinct(name)) < len(plot.points)
    offset = {"yOffset": plot.category("colour")} if grouped else {}
    bars = _marks(alt.Step(11 if grouped else 22)).mark_bar()
    amount = plot.quantity(value, zero=True) | {"stack": None}
    return bars.encode(y=plot.category(name), x=amount, **plot.series(), **offset), plot.points


def _heatmap(plot: Plot) -> Drawing:
    values = plot.distinct("colour")
    reach = max(map(abs, values)) or 1
    scale = {"range": [LOSS, "#f6f6f4", GAIN], "domain": [-reach, 0, reach], "interpolate": "lab"}
    if min(values) >= 0:
        scale |= {"range": ["#f6f6f4", GAIN], "domain": [0, reach]}
    columns = len(plot.distinct("x"))
    labelled = columns <= 7 or (columns <= 10 and len(plot.points) <= _MOST_LABELLED_CELLS)
    axis = {"orient": "top", "labelAngle": 0 if max(len(str(x)) for x in plot.distinct("x")) <= 6 else -40}
    grid = _marks(alt.Step(24), alt.Step(60 if labelled else 22))
    grid = grid.encode(x=plot.category("x") | {"axis": axis}, y=plot.category("y"))
    shade = {"field": "colour", "type": "quantitative", "scale": scale, "title": plot.columns["colour"].heading}
    cells = grid.mark_rect(stroke="white").encode(color=shade | ({"legend": None} if labelled else {}))
    ink = alt.condition(f"abs(datum.colour) > {0.65 * reach}", alt.value("white"), alt.value(INK))
    return cells + grid.mark_text(fontSize=11).encode(text="label:N", color=ink) if labelled else cells, plot.points


def _intervals(plot: Plot) -> Drawing:
    """Best first. Where `colour` is a p-value, a point is filled if it is significant. No bound means no line."""
    points = []
    for point in sorted(plot.points, key=lambda point: -point["x"]):
        real = is_significant(point.get("colour", 0))
        ink = (GAIN if point["x"] > 0 else LOSS) if real else NEUTRAL
        span = {"low": point["x"], "high": point["x"]} if None in (point.get("low"), point.get("high")) else {}
        points.append(point | span | {"ink": ink, "fill": ink if real else "white"})
    rows = _marks(alt.Step(24)).encode(y=plot.category("y"), stroke=alt.Stroke("ink:N", scale=None))
    amount = plot.quantity("x", zero=True)
    spans = rows.mark_rule(strokeWidth=2).encode(x=amount | {"field": "low"}, x2="high:Q")
    dots = rows.mark_point(size=70, opacity=1).encode(x=amount, fill=alt.Fill("fill:N", scale=None))
    zero = alt.Chart(alt.InlineData([{}])).mark_rule(color=INK).encode(x=alt.datum(0))
    return alt.layer(spans, zero, dots), points


def _line(plot: Plot) -> Drawing:
    x = plot.quantity("x") if plot.is_number("x") else plot.category("x", titled=True)
    return _marks().mark_line(point=True).encode(x=x, y=plot.quantity("y"), **plot.series()), plot.points


def _profile(plot: Plot) -> Drawing:
    """In a long profile each step is the mean of some neighbours, which keeps the areas true."""
    by_name: dict[str, list[float]] = {}
    for point in plot.points:
        by_name.setdefault(point["x"], []).append(point["y"])
    steps: list[Row] = []
    for name, values in by_name.items():
        runs = np.array_split(np.sort(values)[::-1], min(len(values), _MOST_STEPS))
        starts = np.cumsum([0, *map(len, runs)]) / len(values)
        for start, run in zip(starts.tolist(), [*runs, runs[-1]], strict=True):
            heights = {"y": float(run.clip(min=0).mean()), "loss": float(run.clip(max=0).mean())}
            steps.append({"x": name, "order": len(steps), "share": start} | heights)
    across = min(len(by_name), 2 if len(by_name) <= 4 else 3)
    width = 400 // across
    area = alt.Chart(width=width, height=max(70, width // 2)).encode(x=alt.X("share:Q", axis=None))
    amount = plot.quantity("y", zero=True) | {"title": None, "stack": None, "axis": {"tickCount": 3}}
    gains = area.mark_area(interpolate="step-after", color=GAIN).encode(y=amount)
    losses = area.mark_area(interpolate="step-after", color=LOSS).encode(y=amount | {"field": "loss"})
    names = alt.Facet(
        "x:N",
        sort=alt.EncodingSortField("order", op="min"),
        title=None,
        header=alt.Header(labelLimit=width, labelPadding=3),
    )
    return alt.layer(gains, losses, data=_DATA).facet(names, columns=across, spacing=12), steps


def _scatter(plot: Plot) -> Drawing:
    dots = _marks().mark_point(filled=True, size=90, opacity=0.9)
    return dots.encode(x=plot.quantity("x"), y=plot.quantity("y"), **plot.series(shapes=True)), plot.points


_KINDS: dict[str, Callable[[Plot], Drawing]] = {
    "bars": _bars,
    "heatmap": _heatmap,
    "intervals": _intervals,
    "line": _line,
    "profile": _profile,
    "scatter": _scatter,
}
_LABELS = {"labelFontSize": 12, "titleFontSize": 12, "labelColor": INK, "titleColor": INK, "titleFontWeight": "normal"}
_TITLE_CHARACTERS = 45  # as wide as the narrowest plot
_THEME = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "view": {"stroke": None},
    "axis": _LABELS
    | {
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
        "labelFlush": False,
        "gridColor": "#e4e7eb",
        "labelLimit": 220,
    },
    "legend": _LABELS | {"orient": "bottom", "columns": 3, "labelLimit": 130, "symbolLimit": 60},
    "header": _LABELS,
}


def specification(kind: str, plot: Plot) -> dict[str, Any]:
    """The Vega-Lite specification of a plot, with its data."""
    chart, points = _KINDS[kind](plot)
    drawn: dict[str, Any] = chart.to_dict(validate=False)
    return drawn | {"config": _THEME, "datasets": drawn.get("datasets", {}) | {"points": points}}


@dataclass(frozen=True)
class Figure:
    name: str  # of its files, without their ending
    caption: str
    svg: str
    about: Row  # the values that its rows share, of the chart's `panels`


def figures(tables: Sequence[Table]) -> dict[str, list[Figure]]:
    """By the name of their table. A chart with nothing defined to draw is left out."""
    return {
        table.name: [
            Figure(name, caption, _svg(drawing, name), about) for name, caption, drawing, about in _drawings(table)
        ]
        for table in tables
    }


def figure_files(drawn: Sequence[Figure]) -> dict[str, bytes]:
    """By name. Each fits FILE_NAMES."""
    return {f"{each.name}.svg": each.svg.encode() for each in drawn}


def _svg(drawing: dict[str, Any], name: str) -> str:
    return _with_own_ids(vl_convert.vegalite_to_svg(drawing, allowed_base_urls=[]), short(digest(name)))


def chart_of(table: Table) -> alt.TopLevelMixin:
    """The table's charts, one below the other."""
    parts = []
    for _, caption, drawing, _ in _drawings(table):
        kept = {key: value for key, value in drawing.items() if key not in ("$schema", "config", "datasets")}
        title = {"text": textwrap.wrap(caption, _TITLE_CHARACTERS), "anchor": "start"}
        parts.append(_with_data(kept, drawing["datasets"]) | {"title": title})
    if not parts:
        raise MetError(f"the table {table.name} has nothing to plot")
    return alt.VConcatChart.from_dict(
        {"vconcat": parts, "config": _THEME, "resolve": {"scale": {"color": "independent"}}}
    )


def _with_data(part: Any, datasets: dict[str, Any]) -> Any:
    """With the data in place of its name, which all drawings share."""
    if isinstance(part, list):
        return [_with_data(each, datasets) for each in part]
    if not isinstance(part, dict):
        return part
    return {
        key: {"values": datasets[each["name"]]} if key == "data" and "name" in each else _with_data(each, datasets)
        for key, each in part.items()
    }


def _drawings(table: Table) -> Iterator[tuple[str, str, dict[str, Any], Row]]:
    """For each plot: its file's name, its caption, its specification and what it is about."""
    for number, chart in enumerate(table.charts, 1):
        panels = _panels(table, chart)
        for labels, rows in list(panels.items())[:MOST_PANELS]:
            shown = rows[: _MOST_POINTS.get(chart.kind)]
            caption = chart.title + (f": {', '.join(labels)}" if labels else "")
            if len(shown) < len(rows):
                caption += f" (the first {len(shown):,} of {len(rows):,} rows)"
            if len(panels) > MOST_PANELS:
                caption += f" (one of the first {MOST_PANELS} of {len(panels):,} plots)"
            name = file_name("-".join([table.name, str(number), *labels]))
            about = {key: rows[0].get(key) for key in chart.panels}
            yield name, one_line(caption), specification(chart.kind, _plot(table, chart, shown)), about


def _panels(table: Table, chart: Chart) -> dict[tuple[str, ...], list[Row]]:
    """The rows that can be drawn, by the values of those panel keys that vary."""
    needed = [chart.x, chart.y, *([chart.colour] if chart.kind == "heatmap" and chart.colour else [])]
    varying = [key for key in chart.panels if len({row.get(key) for row in table.rows}) > 1]
    panels: dict[tuple[str, ...], list[Row]] = {}
    for row in table.rows:
        if all(_drawable(row.get(key)) is not None for key in needed):
            panels.setdefault(tuple(str(row.get(key)) for key in varying), []).append(row)
    return panels


def _plot(table: Table, chart: Chart, rows: list[Row]) -> Plot:
    low, high = chart.interval or (None, None)
    keys = {"x": chart.x, "y": chart.y, "colour": chart.colour, "low": low, "high": high}
    declared = {column.key: column for column in table.columns}
    columns = {field: declared.get(key) or _column(key, rows) for field, key in keys.items() if key is not None}
    if chart.kind == "profile":  # by far the most rows, and no point stands for one of them
        names = {name: _drawable(name) for name in {row[chart.x] for row in rows}}
        return Plot([{"x": names[row[chart.x]], "y": row[chart.y]} for row in rows], columns)
    points = []
    for row in rows:
        texts = {field: cell_text(row, column) for field, column in columns.items()}
        hint = "; ".join(dict.fromkeys(f"{columns[field].heading}: {text}" for field, text in texts.items()))
        values = {field: _drawable(row.get(column.key)) for field, column in columns.items()}
        points.append(values | {"hint": hint, "label": texts.get("colour")})
    return Plot(points, columns)


def _column(key: str, rows: list[Row]) -> Column:
    """How to show a key that the table has no column for."""
    kind: Kind = "number" if isinstance(rows[0].get(key), float) else "text"
    return Column(key, key.replace("_", " ").capitalize(), kind)


def _drawable(value: object) -> object:
    if isinstance(value, str):
        return one_line(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _with_own_ids(svg: str, prefix: str) -> str:
    """Vega numbers its clips and gradients by what it drew before. On one page they must be distinct and repeatable."""
    for number, name in enumerate(re.findall(r'<(?:clipPath|linearGradient) id="(\w+)"', svg)):
        svg = svg.replace(f' id="{name}"', f' id="{prefix}-{number}"')
        svg = svg.replace(f'="url(#{name})"', f'="url(#{prefix}-{number})"')
    return svg
