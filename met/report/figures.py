"""The charts that a table declares, as static SVG."""

import math
import re
from dataclasses import dataclass

import vl_convert

from met.digest import digest, short
from met.output import file_name
from met.report.cells import cell_text, one_line
from met.report.charts import Plot, specification
from met.tables import Chart, Column, Kind, Row, Table

MOST_PANELS = 24
_MOST_POINTS = {"bars": 120, "heatmap": 2500, "intervals": 120, "line": 2500, "scatter": 2500}


@dataclass(frozen=True)
class Figure:
    name: str  # of its file
    caption: str
    svg: str


def figures(table: Table) -> list[Figure]:
    """A chart with nothing defined to draw is left out."""
    drawn = []
    for number, chart in enumerate(table.charts, 1):
        panels = _panels(table, chart)
        for labels, rows in list(panels.items())[:MOST_PANELS]:
            shown = rows[: _MOST_POINTS.get(chart.kind)]
            caption = chart.title + (f": {', '.join(labels)}" if labels else "")
            if len(shown) < len(rows):
                caption += f" (the first {len(shown):,} of {len(rows):,} rows)"
            if len(panels) > MOST_PANELS:
                caption += f" (one of the first {MOST_PANELS} of {len(panels):,} plots)"
            name = file_name("-".join([table.name, str(number), *labels])) + ".svg"
            svg = vl_convert.vegalite_to_svg(
                specification(chart.kind, _plot(table, chart, shown)), allowed_base_urls=[]
            )
            drawn.append(Figure(name, one_line(caption), _with_own_ids(svg, short(digest(name)))))
    return drawn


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
