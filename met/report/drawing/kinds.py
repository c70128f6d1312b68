"""Each kind of chart, as a Vega-Lite specification that fits a paper's column.

A drawing reads fixed fields (x, y, colour, low, high), never users' keys.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from met.report.drawing import style
from met.report.drawing.labels import Box, fitted, placed, widest, wrapped
from met.report.drawing.layers import (
    GAP,
    NamesDown,
    Spec,
    dots,
    fit_side_by_side,
    layer,
    legend,
    lines_at,
    names_across,
    rule,
    text,
)
from met.report.drawing.style import LINE_HEIGHT, Marker
from met.report.tables import Column
from met.results import Row
from met.statistics.significance import is_significant

_INNER_WIDTH = style.WIDTH - 26  # less Vega's padding, and half the last tick's label
_WIDTH, _HEIGHT = 296, 220  # of a plot between two numeric axes
_LEFT = -40  # where its legend starts
_ROW, _BAR = 20, 12
_MOST_STEPS = 120  # of a profile: about one for each pixel
_MOST_LABELS, _LABEL_ROOM = 40, 130  # of a scatter plot
_LOG_FROM = 5  # the ratio of the greatest value to the least
_HINT = {"field": "hint", "type": "nominal"}
_CELL_TEXT = {"change": "{:+z.1f}", "difference": "{:+z.3f}", "score": "{:z.3f}", "share": "{:z.1%}", "count": "{:,}"}


@dataclass(frozen=True)
class Plot:
    """The points of one drawing, and the column behind each of their fields. Its heading is the axis's title."""

    points: list[Row]  # each also has its `hint`, and the `ink` and `shape` of its marker
    columns: dict[str, Column]
    reach: Sequence[float] = ()  # what an axis of intervals must cover

    def values(self, field: str) -> list[Any]:
        return [point[field] for point in self.points]

    def distinct(self, field: str) -> list[Any]:
        return list(dict.fromkeys(self.values(field)))

    def is_number(self, field: str) -> bool:
        return all(isinstance(value, int | float) and not isinstance(value, bool) for value in self.values(field))

    def series(self) -> dict[str, Marker]:
        named = [point for point in self.points if "series" in point]
        return {point["series"]: Marker(point["ink"], point["shape"]) for point in named}

    def quantity(self, field: str, length: float, **scale: object) -> Spec:
        """The encoding of a numeric axis of this length. Vega picks the decimals."""
        column = self.columns[field]
        axis: Spec = {"tickCount": 5, "format": ",f", "labelOverlap": True, "labelSeparation": 8}
        if column.kind == "count":
            axis["tickMinStep"] = 1
        if column.kind == "share":
            axis |= {"format": "%", "labelExpr": "replace(datum.label, '%', '')"}
        title = wrapped(column.heading + (" (log scale)" if scale.get("type") == "log" else ""), length)
        return {"field": field, "type": "quantitative", "title": title, "axis": axis | {"grid": True}, "scale": scale}


def _drawing(width: float, height: float, *layers: Spec) -> Spec:
    return {"width": width, "height": height, "layer": [each for each in layers if each["data"]["values"]]}


def _bars(plot: Plot) -> Spec:
    """Bars lie flat, so that long names stay readable. In a group, each ends in the marker of its series."""
    name, value = ("x", "y") if plot.is_number("y") else ("y", "x")
    groups = [[point for point in plot.points if point[name] == each] for each in plot.distinct(name)]
    heights = [len(group) * _BAR + _ROW - _BAR for group in groups]
    names = NamesDown.of([str(group[0][name]) for group in groups], plot.columns[name].heading, heights)
    rows = [
        point | {"middle": names.middle(place) + (number - (len(group) - 1) / 2) * _BAR}
        for place, group in enumerate(groups)
        for number, point in enumerate(group)
    ]
    width = _INNER_WIDTH - names.width
    amount = plot.quantity(value, width, zero=True)
    bar = {"strokeWidth": _BAR - 2}
    layers = [layer("rule", rows, bar, x=amount, x2={"datum": 0}, y="middle", stroke="ink", description=_HINT)]
    if series := plot.series():
        layers += [dots(rows, 50, x=amount, y="middle", fill={"value": style.PAPER})]
    keys = legend(series, -names.width, width)
    return _drawing(width, names.edges[-1], *layers, rule(x={"datum": 0}), *names.layers, *keys)


def _heatmap(plot: Plot) -> Spec:
    """Cells show their values if those fit."""
    down, across = plot.distinct("y"), plot.distinct("x")
    if set(down) == set(across):
        across = down
    names = NamesDown.of(list(map(str, down)), plot.columns["y"].heading, [_ROW] * len(down))
    step = min(64, max(style.TEXT_SIZE, (_INNER_WIDTH + 14 - names.width) // len(across)))
    texts, cells = _cell_texts(plot.values("colour"), plot.columns["colour"], step - 3), []
    for point in plot.points:
        row, left = down.index(point["y"]), across.index(point["x"]) * step
        edges = {"left": left, "right": left + step, "top": names.edges[row], "bottom": names.edges[row + 1]}
        label = {"text": texts.get(point["colour"]), "x": left + step / 2, "y": names.middle(row)}
        cells.append(point | edges | label)
    reach = max(map(abs, plot.values("colour"))) or 1
    scale: Spec = {"range": [style.HEAT_LOSS, style.HEAT_NONE, style.HEAT_GAIN], "domain": [-reach, 0, reach]}
    if min(plot.values("colour")) >= 0:
        scale = {key: ends[1:] for key, ends in scale.items()}
    width, height = step * len(across), names.edges[-1]
    shade = plot.quantity("colour", 180, interpolate="lab", **scale)
    ticks = {key: value for key, value in shade.pop("axis").items() if key != "grid"}
    shade["legend"] = ticks | {"orient": "top", "gradientLength": 180, "gradientThickness": 8, "offset": 8}
    sides = {"x": "left", "x2": "right", "y": "top", "y2": "bottom"}
    layers = [layer("rect", cells, {"stroke": style.PAPER}, color=shade, description=_HINT, **sides)]
    labelled = [cell for cell in cells if cell["text"]]
    layers.append(layer("text", labelled, {"color": style.HEAT_INK}, x="x", y="y", text="text", description=_HINT))
    middles = [(place + 0.5) * step for place in range(len(across))]
    below = names_across(list(map(str, across)), middles, plot.columns["x"].heading, width, height)
    return _drawing(width, height, *layers, *names.layers, *below)


def _cell_texts(values: Sequence[float], column: Column, room: float) -> dict[float, str]:
    """As +0.012, or else .012, or else a loss's minus, for grey print. The legend has the unit."""
    full = {}
    for value in values:
        shown = _CELL_TEXT.get(column.kind, "{:z,.2f}").format(value).removesuffix("%")
        full[value] = shown.replace("-", "−") if shown.strip("+0.") else shown.removeprefix("+")
    brief = {value: re.sub(r"\+|\b0(?=\.\d\d)", "", shown) for value, shown in full.items()}
    minuses = {value: "−" for value, shown in full.items() if shown.startswith("−")}
    return next((texts for texts in (full, brief) if widest(list(texts.values())) <= room), minuses)


def _intervals(plot: Plot) -> Spec:
    """Best first. Where `colour` is a p-value, a point is filled if it is significant. No bound means no line."""
    points = sorted(plot.points, key=lambda point: -point["x"])
    names = NamesDown.of([str(point["y"]) for point in points], plot.columns["y"].heading, [_ROW] * len(points))
    rows = [
        point
        | {"middle": names.middle(at), "fill": point["ink"] if is_significant(point.get("colour", 0)) else style.PAPER}
        for at, point in enumerate(points)
    ]
    bounded = [row for row in rows if None not in (row.get("low"), row.get("high"))]
    width = _INNER_WIDTH - names.width
    amount = plot.quantity("x", width, domain=_padded([0, *plot.reach]), nice=False, zero=False)
    ends = {"x": amount | {"field": "low"}, "x2": {"field": "high"}}
    spans = layer("rule", bounded, {"strokeWidth": 1.5}, y="middle", stroke="ink", description=_HINT, **ends)
    estimates = dots(rows, x=amount, y="middle", fill="fill", description=_HINT)
    return _drawing(width, names.edges[-1], rule(x={"datum": 0}), spans, estimates, *names.layers)


def _line(plot: Plot) -> Spec:
    """Each value of `x` is on the axis."""
    is_number = plot.is_number("x")
    values = sorted(plot.distinct("x")) if is_number else plot.distinct("x")
    width = max(_WIDTH, len(values) * style.TEXT_SIZE)
    names = [_plain(value) if is_number else str(value) for value in values]
    places, remark = _spaced(values if is_number else range(len(values)), names, width)
    rows = [point | {"at": places[values.index(point["x"])]} for point in plot.points]
    rows.sort(key=lambda row: row["at"])
    height = plot.quantity("y", _HEIGHT, domain=_padded(plot.values("y")), nice=False, zero=False)
    grid = layer("rule", [{"at": at} for at in places], {"color": style.GRID, "y": 0, "y2": _HEIGHT}, x="at")
    lines = layer("line", rows, x="at", y=height, stroke="ink", detail={"field": "series"}, order={"field": "at"})
    below = names_across(names, places, plot.columns["x"].heading + remark, width, _HEIGHT)
    points = dots(rows, 40, x="at", y=height, description=_HINT)
    return _drawing(width, _HEIGHT, grid, lines, points, *below, *legend(plot.series(), _LEFT, width))


def _spaced(values: Sequence[float], names: Sequence[str], width: float) -> tuple[list[float], str]:
    """Where rising values go, and what the title must say of that: by the first scale that leaves room for labels."""
    scales = {"": list(values)}
    if values[0] > 0:
        scales[" (log scale)"] = list(map(math.log, values))
    for remark, scaled in scales.items():
        if fit_side_by_side(names, places := _pixels(scaled, _padded(scaled), width)):
            return places, remark
    is_even = np.allclose(np.diff(values, 2), 0)
    return [(place + 0.5) * width / len(values) for place in range(len(values))], "" if is_even else " (not to scale)"


def _profile(plot: Plot) -> Spec:
    """A small plot for each name. In a long profile each step is the mean of some neighbours, so areas stay true."""
    by_name: dict[str, list[float]] = {}
    for point in plot.points:
        by_name.setdefault(str(point["x"]), []).append(point["y"])
    across = min(len(by_name), 2 if len(by_name) <= 4 else 3)
    spacing = 22
    width = (_WIDTH - 24 + spacing) // across - spacing
    height = max(56, width // 2)
    steps: list[Row] = []
    names: list[Row] = []
    for place, (lines, values) in enumerate(zip(fitted(list(by_name), width + 10), by_name.values(), strict=True)):
        cell = {"row": place // across, "column": place % across}
        runs = np.array_split(np.sort(values)[::-1], min(len(values), _MOST_STEPS))
        starts = np.cumsum([0, *map(len, runs)]) * 100 / len(values)
        for start, run in zip(starts.tolist(), [*runs, runs[-1]], strict=True):
            steps.append(cell | {"x": start, "y": float(run.clip(min=0).mean()), "loss": float(run.clip(max=0).mean())})
        heading = lines_at(lines, 0, -len(lines) * LINE_HEIGHT / 2)
        names += [cell | {"text": line["text"], "at": line["y"]} for line in heading]
    reach = [step[key] for step in steps for key in ("y", "loss")]
    amount = plot.quantity("y", height, domain=_padded(reach), nice=False)
    amount |= {"title": None, "stack": None, "axis": amount["axis"] | {"tickCount": 3, "labelSeparation": 1}}
    share = {"field": "x", "type": "quantitative", "title": None, "axis": {"values": [0, 50, 100], "grid": False}}
    layers = [
        layer("area", None, {"interpolate": "step-after", "color": ink}, x=share, y=amount | {"field": field})
        | {"transform": [{"filter": "isValid(datum.x)"}]}
        for field, ink in (("y", style.GAIN), ("loss", style.LOSS))
    ]
    layers += [layer("text", None, {"x": width / 2}, y="at", text="text") | {"transform": [{"filter": "datum.text"}]}]
    topics = {"labels": False, "titleOrient": "bottom", "titlePadding": 4}
    return {
        "data": {"values": steps + names},
        "facet": {
            "row": {"field": "row", "title": plot.columns["y"].heading, "header": {"labels": False, "titlePadding": 4}},
            "column": {"field": "column", "title": "Topics, from greatest gain to greatest loss (%)", "header": topics},
        },
        "spec": {"width": width, "height": height, "layer": layers},
        "spacing": {"row": 8, "column": spacing},
    }


def _scatter(plot: Plot) -> Spec:
    """Points are labelled. A series that finds no room, or has several points, goes to the legend."""
    series = plot.series()
    is_labelled = len(series) == len(plot.points) <= _MOST_LABELS
    height = max(_HEIGHT, 12 * len(series)) if is_labelled else _HEIGHT
    (x, xs), (y, ys) = _axis(plot, "x", _WIDTH), _axis(plot, "y", height)
    layers, avoid = [], []
    if _is_signed(plot.columns["y"]):
        zero = height - _pixels([0], y["scale"]["domain"], height)[0]
        layers, avoid = [rule(y={"datum": 0})], [Box(0, zero, _WIDTH, zero)]
    labels, leaders = [], []
    if is_labelled:
        spots = [(across, height - up) for across, up in zip(xs, ys, strict=True)]
        names = fitted(list(series), _LABEL_ROOM)
        sizes = [(widest(lines) + 4, len(lines) * LINE_HEIGHT) for lines in names]
        found = placed(spots, sizes, Box(0, 0, _WIDTH + GAP, height), avoid)
        for point, spot, lines, label in zip(plot.points, spots, names, found, strict=True):
            if label:
                del series[point["series"]]
                labels += lines_at(lines, *label.box.centre)
            if label and label.leader:
                leaders.append(dict(zip(("x", "y", "x2", "y2"), (*spot, *label.leader), strict=True), ink=point["ink"]))
    layers.append(layer("rule", leaders, {"strokeWidth": 0.7}, x="x", y="y", x2="x2", y2="y2", stroke="ink"))
    layers.append(dots(plot.points, 55, x=x, y=y, description=_HINT))
    return _drawing(_WIDTH, height, *layers, text(labels), *legend(series, _LEFT, _WIDTH))


def _axis(plot: Plot, field: str, length: float) -> tuple[Spec, list[float]]:
    """Its encoding, and how far along it each point is. Ratios that range widely get a log scale."""
    values, column = plot.values(field), plot.columns[field]
    if column.kind in ("number", "ratio") and 0 < _LOG_FROM * min(values) <= max(values):
        logs = list(map(math.log10, values))
        low, high = _padded(logs, 0.12)
        multiples = (1, 2, 5) if high - low < 2.5 else (1,)
        rounds = [float(f"{each}e{power}") for power in range(math.floor(low), math.ceil(high)) for each in multiples]
        encoding = plot.quantity(field, length, type="log", domain=[10**low, 10**high], nice=False)
        ticks = [tick for tick in rounds if low <= math.log10(tick) <= high]
        encoding["axis"] |= {"values": ticks, "labelExpr": "format(datum.value, ',.12~f')"}
        return encoding, _pixels(logs, [low, high], length)
    domain = _padded([0, *values] if _is_signed(column) else values, 0.1)
    return plot.quantity(field, length, domain=domain, nice=False, zero=False), _pixels(values, domain, length)


def _is_signed(column: Column) -> bool:
    return column.kind in ("change", "difference")


def _padded(values: Sequence[float], share: float = 0.05) -> list[float]:
    low, high = min(values), max(values)
    margin = share * (high - low if not math.isclose(low, high, abs_tol=1e-12) else abs(high) or 1)
    return [low - margin, high + margin]


def _pixels(values: Sequence[float], domain: Sequence[float], length: float) -> list[float]:
    return [(value - domain[0]) / (domain[1] - domain[0]) * length for value in values]


def _plain(value: float) -> str:
    return np.format_float_positional(value + 0.0, 12, trim="-").replace("-", "−")


KINDS: dict[str, Callable[[Plot], Spec]] = {
    "bars": _bars,
    "heatmap": _heatmap,
    "intervals": _intervals,
    "line": _line,
    "profile": _profile,
    "scatter": _scatter,
}
