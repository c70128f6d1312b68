"""Drawings as one Altair chart. Nothing else imports Altair, which takes a second."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import altair as alt
import vl_convert

from met.errors import MetError, quote
from met.report.drawing.fonts import outlined
from met.report.drawing.labels import wrapped
from met.report.drawing.layers import Spec
from met.report.drawing.style import THEME, WIDTH


class Charts(alt.VConcatChart):
    def save(self, fp: Any, format: Any = None, *args: Any, **options: Any) -> None:
        """As Altair's, but Indic text is shaped in a PDF or a PNG too."""
        is_path = isinstance(fp, str | PathLike)
        ending = format or (Path(fp).suffix[1:] if is_path else None)
        if ending not in ("pdf", "png"):
            return super().save(fp, format, *args, **options)
        svg, lacking = outlined(vl_convert.vegalite_to_svg(self.to_dict()))
        if lacking:
            raise MetError(f"no font here has the letters of {quote(lacking[0])}. Install one, or save as SVG")
        if ending == "pdf":
            content = vl_convert.svg_to_pdf(svg)
        else:
            content = vl_convert.svg_to_png(svg, options.get("scale_factor"), options.get("ppi"))
        (Path(fp).write_bytes if is_path else fp.write)(content)


def stacked(captioned: Sequence[tuple[str, Spec]]) -> Charts:
    parts = [
        drawing | {"title": {"text": wrapped(caption, 0.85 * WIDTH), "anchor": "start", "frame": "bounds"}}
        for caption, drawing in captioned
    ]
    chart = alt.VConcatChart.from_dict({"vconcat": parts, "config": THEME})
    return Charts(vconcat=chart.vconcat, config=chart.config, resolve={"scale": {"color": "independent"}})
