"""The sizes, colours and shapes that all figures share."""

from collections.abc import Iterable
from dataclasses import dataclass

from met.report.numbers import natural_order

# Lengths are in SVG pixels. In print WIDTH is 8 cm, and the text 7.2 pt.
WIDTH, TEXT_SIZE, LINE_HEIGHT = 378, 12, 14
POINTS_PER_PIXEL = 0.6
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"  # vl-convert carries the first, and all three are equally wide

PAPER, INK, GRID, GAIN, LOSS = "white", "#1d2733", "#e4e7eb", "#0072b2", "#d55e00"
# A heat map is the same on a dark page, so ON_DARK has none of its colours. Its ink reads on every shade.
HEAT_LOSS, HEAT_NONE, HEAT_GAIN, HEAT_INK = "#e8793a", "#f6f6f4", "#4a9fd4", "#000000"

# From Okabe and Ito's and Paul Tol's schemes for colour-blind readers, each with its form for a dark page.
_COLOURS = {
    GAIN: "#56b4e9",
    LOSS: "#f08a4b",
    "#009e73": "#2fc79b",
    "#332288": "#a99cf5",
    "#cc79a7": "#e8a6ca",
    "#882255": "#d9608c",
    "#999933": "#ddcc77",
}
_SHAPES = [
    "circle", "square", "triangle-up", "diamond", "triangle-down", "cross",
    "M0,-1.3L.35,-.45L1.25,-.4L.55,.2L.75,1.05L0,.6L-.75,1.05L-.55,.2L-1.25,-.4L-.35,-.45Z",  # star
    "triangle-right",
    "M0,-.5L.6,-1.1L1.1,-.6L.5,0L1.1,.6L.6,1.1L0,.5L-.6,1.1L-1.1,.6L-.5,0L-1.1,-.6L-.6,-1.1Z",  # saltire
    "triangle-left",
    "M-1,-1H1L.25,0L1,1H-1L-.25,0Z",  # hourglass
    "M-1,-1V1L0,.25L1,1V-1L0,-.25Z",  # bow tie
]  # fmt: skip

# What each colour of a figure becomes on a dark page.
ON_DARK = {PAPER: "#141a21", INK: "#e3e8ee", GRID: "#323b46"} | _COLOURS

_TEXT = {"labelFontSize": TEXT_SIZE, "titleFontSize": TEXT_SIZE, "labelColor": INK, "titleColor": INK}
_GUIDE = _TEXT | {"titleFontWeight": "normal", "labelLimit": 0, "titleLimit": 0}
THEME = {
    "font": FONT,
    "background": PAPER,
    "view": {"stroke": None},
    "text": {"fontSize": TEXT_SIZE, "color": INK, "baseline": "middle"},
    "axis": _GUIDE | {"domain": False, "ticks": False, "labelPadding": 6, "labelFlush": False, "gridColor": GRID},
    "legend": _GUIDE,
    "header": _GUIDE,
}


@dataclass(frozen=True)
class Marker:
    ink: str = GAIN
    shape: str = "circle"


def markers(names: Iterable[str]) -> dict[str, Marker]:
    """Whatever the order of the names. The counts of colours and shapes share no factor, so 84 markers differ."""
    colours = list(_COLOURS)
    return {
        name: Marker(colours[place % len(colours)], _SHAPES[place % len(_SHAPES)])
        for place, name in enumerate(sorted(set(names), key=natural_order))
    }
