"""The parts of a drawing, as Vega-Lite layers.

Vega lays out numeric axes. Names and legends are laid out here, in pixels, since it can neither wrap them nor measure
Indic text.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from met.report.drawing.fonts import text_width
from met.report.drawing.labels import fitted, shortened, widest, wrapped
from met.report.drawing.style import GRID, INK, LINE_HEIGHT, Marker
from met.results import Row

type Spec = dict[str, Any]

GAP = 6
_NAME_ROOM, _UPRIGHT_NAME_ROOM = 140, 220
_SLACK = 1.1  # a browser that lacks the font takes a wider one
_KEY_WIDTH = 24  # of a legend's marker, with the space on both sides


def layer(mark: str, rows: Sequence[Row] | None, style: Spec | None = None, **channels: Spec | str) -> Spec:
    """A channel is an encoding, or the key of a value to take as it is, such as a pixel or a colour.

    Without rows it reads those of its facet.
    """
    encoding = {
        channel: {"value": {"expr": f"datum.{given}"}} if isinstance(given, str) else given
        for channel, given in channels.items()
    }
    hidden = {} if "description" in channels else {"aria": False}
    data = {} if rows is None else {"data": {"values": list(rows)}}
    return data | {"mark": {"type": mark} | hidden | (style or {}), "encoding": encoding}


def dots(rows: Sequence[Row], size: int = 70, **channels: Spec | str) -> Spec:
    """Rows with the fields of a Marker."""
    style = {"size": size, "opacity": 1, "strokeWidth": 1.3}
    return layer("point", rows, style, **{"shape": "shape", "stroke": "ink", "fill": "ink"} | channels)


def rule(**at: Spec) -> Spec:
    return layer("rule", [{}], {"color": INK}, **at)


def lines_at(lines: Sequence[str], x: float, y: float) -> list[Row]:
    """Rows for `text`, with the middle of the lines at `y`."""
    top = y - (len(lines) - 1) * LINE_HEIGHT / 2
    return [{"text": line, "x": x, "y": top + number * LINE_HEIGHT} for number, line in enumerate(lines)]


def text(rows: Sequence[Row], **style: object) -> Spec:
    return layer("text", rows, style, x="x", y="y", text="text")


@dataclass(frozen=True)
class NamesDown:
    """An axis of names at the left, each in a band as high as it needs."""

    layers: list[Spec]
    edges: list[float]  # of the bands, from the top
    width: float

    @classmethod
    def of(cls, names: Sequence[str], title: str, heights: Sequence[float]) -> NamesDown:
        """`heights` are the least that the bands may have."""
        labels, edges = fitted(names, _NAME_ROOM), [0.0]
        for lines, least in zip(labels, heights, strict=True):
            edges.append(edges[-1] + max(least, len(lines) * LINE_HEIGHT + GAP))
        bands = zip(labels, pairwise(edges), strict=True)
        rows = [row for lines, (top, bottom) in bands for row in lines_at(lines, -GAP, (top + bottom) / 2)]
        width = math.ceil(_SLACK * max(map(widest, labels))) + GAP + 2 + LINE_HEIGHT
        heading = lines_at([title], LINE_HEIGHT / 2 - width, edges[-1] / 2)
        return cls([text(rows, align="right"), text(heading, angle=270)], edges, width)

    def middle(self, place: int) -> float:
        return (self.edges[place] + self.edges[place + 1]) / 2


def names_across(names: Sequence[str], places: Sequence[float], title: str, width: float, top: float) -> list[Spec]:
    """An axis of names below a plot. They stand upright if they do not fit side by side."""
    top += GAP
    if fit_side_by_side(names, places) and widest(names) <= width:
        rows = [{"text": name, "x": x, "y": top + LINE_HEIGHT / 2} for name, x in zip(names, places, strict=True)]
        labels, top = text(rows), top + LINE_HEIGHT
    else:
        names = shortened(names, _UPRIGHT_NAME_ROOM)
        rows = [{"text": name, "x": x, "y": top} for name, x in zip(names, places, strict=True)]
        labels, top = text(rows, angle=270, align="right"), top + _SLACK * widest(names)
    lines = wrapped(title, max(width, _NAME_ROOM))
    return [labels, text(lines_at(lines, width / 2, top + GAP + len(lines) * LINE_HEIGHT / 2))]


def fit_side_by_side(names: Sequence[str], places: Sequence[float]) -> bool:
    neighbours = pairwise(zip(places, map(text_width, names), strict=True))
    return all(right - left >= (one + other) / 2 + GAP for (left, one), (right, other) in neighbours)


def legend(series: dict[str, Marker], left: float, right: float) -> list[Spec]:
    """Above a plot, in as many columns as fit. Its frame keeps its markers from being read as points."""
    if not series:
        return []
    labels = fitted(list(series), (right - left - _KEY_WIDTH) / _SLACK)
    step = _SLACK * max(map(widest, labels)) + _KEY_WIDTH
    across = max(1, int((right - left) // step))
    heights = [LINE_HEIGHT * max(map(len, labels[at : at + across])) + 3 for at in range(0, len(labels), across)]
    keys, rows = [], []
    for place, (marker, lines) in enumerate(zip(series.values(), labels, strict=True)):
        row, column = divmod(place, across)
        x, y = left + 10 + column * step, heights[row] / 2 - sum(heights[row:]) - 10
        keys.append(asdict(marker) | {"x": x, "y": y})
        rows += lines_at(lines, x + 10, y)
    frame = {
        "x": left,
        "x2": right,
        "y": -sum(heights) - 12,
        "y2": -8,
        "filled": False,
        "stroke": GRID,
        "strokeWidth": 1,
    }
    return [layer("rect", [{}], frame), dots(keys, x="x", y="y"), text(rows, align="left")]
