"""Measuring text, and shaping the scripts that vl-convert cannot.

vl-convert sets Latin, Greek and Cyrillic well, in a font of its own. For other scripts it takes any font of any weight,
shapes a mixed label as one script, and piles up the glyphs of an Indic syllable. So HarfBuzz shapes those, in a font of
this machine's, and vl-convert gets their outlines.
"""

import functools
import os
import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import uharfbuzz as hb
import vl_convert

from met.report.drawing.style import FONT, TEXT_SIZE

FONT_FOLDERS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts",
    "/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts",
    "$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)  # fmt: skip
_BUILT_IN = re.compile(
    r"[ -~\xa0-\u017f\u0218-\u021b\u0384-\u038a\u038c\u038e-\u03a1\u03a3-\u03ce\u0400-\u045f\u1ea0-\u1ef9–—‘’“”…−]*"
)
_SVG = "{http://www.w3.org/2000/svg}"
_BLOCK = 128  # characters that are measured together


@dataclass(frozen=True)
class _Run:
    """Text in one script."""

    text: str
    width: float
    outline: str | None = None  # a path; None where vl-convert sets the text
    lacks_font: bool = False


def text_width(text: str) -> float:
    return sum(run.width for run in _runs(text))


def outlined(svg: str) -> tuple[str, list[str]]:
    """The SVG as vl-convert can set it, and the words that no font here has. Those will show as boxes."""
    root = ElementTree.fromstring(svg)
    foreign = [each for each in root.iter(f"{_SVG}text") if not _BUILT_IN.fullmatch("".join(each.itertext()))]
    lacking = [run.text for element in foreign for run in _outline(element) if run.lacks_font]
    return ElementTree.tostring(root, "unicode") if foreign else svg, lacking


def _outline(element: ElementTree.Element) -> list[_Run]:
    """Turn one of Vega's text elements into a group of its runs."""
    lines = [_runs(line.text or "") for line in list(element) or [element]]
    before = {"start": 0, "middle": 0.5, "end": 1}[element.get("text-anchor", "start")]
    leading = float(element[-1].get("dy", 0)) if len(element) else 0
    scale = float(element.attrib["font-size"].removesuffix("px")) / TEXT_SIZE
    element.tag, element.text, element[:] = f"{_SVG}g", None, []
    element.attrib |= {"text-anchor": "start", "font-size": f"{TEXT_SIZE}px"}
    for number, runs in enumerate(lines):
        x = -before * sum(run.width for run in runs)
        for run in runs:
            place = {"transform": f"translate(0,{number * leading}) scale({scale}) translate({x:.2f},0)"}
            if run.outline is None:
                ElementTree.SubElement(element, f"{_SVG}text", place).text = run.text.replace(" ", "\xa0")
            else:
                ElementTree.SubElement(element, f"{_SVG}path", place, d=run.outline)
            x += run.width
    return [run for runs in lines for run in runs]


@functools.lru_cache(4096)
def _runs(text: str) -> list[_Run]:
    text = unicodedata.normalize("NFC", text)
    runs = []
    for script, group in groupby(zip(_scripts(text), text, strict=True), key=lambda pair: pair[0]):
        part = "".join(letter for _, letter in group)
        runs.append(_shaped(part) if script else _Run(part, sum(_widths(ord(c) // _BLOCK)[c] for c in part)))
    return runs


def _scripts(text: str) -> list[str | None]:
    """Of each character, or None for the built-in font. Signs, joiners and dandas go with what they follow."""
    scripts: list[str | None] = []
    for place, letter in enumerate(text):
        last = scripts[-1] if scripts else None
        if letter == " " and last and _script(text[place + 1 : place + 2]) == last:
            scripts.append(last)  # which keeps the words of a right-to-left script in order
        elif last and _script(letter) and unicodedata.category(letter).startswith(("M", "Cf", "P")):
            scripts.append(last)
        else:
            scripts.append(_script(letter))
    return scripts


def _script(letter: str) -> str | None:
    return None if _BUILT_IN.fullmatch(letter) else unicodedata.name(letter, "UNNAMED").split()[0]


@functools.cache
def _widths(block: int) -> dict[str, float]:
    """In the built-in font, which only Vega can measure. The bars keep a space from being trimmed."""
    letters = ["", *filter(_BUILT_IN.fullmatch, map(chr, range(block * _BLOCK, (block + 1) * _BLOCK)))]
    text = {"text": {"field": "text"}, "font": {"value": FONT}, "fontSize": {"value": TEXT_SIZE}}
    box = {"width": {"signal": "datum.bounds.x2 - datum.bounds.x1"}}
    scene = vl_convert.vega_to_scenegraph({
        "data": [{"name": "letters", "values": [{"text": f"|{letter}|"} for letter in letters]}],
        "marks": [
            {"type": "text", "name": "texts", "from": {"data": "letters"}, "encode": {"enter": text}},
            {"type": "rect", "from": {"data": "texts"}, "encode": {"enter": box}},
        ],
    })  # fmt: skip
    boxes = scene["scenegraph"]["items"][0]["items"][1]["items"]
    return {letter: each["width"] - boxes[0]["width"] for letter, each in zip(letters, boxes, strict=True)}


def _shaped(text: str) -> _Run:
    needed = [ord(letter) for letter in text if unicodedata.category(letter) != "Cf"]
    font = next((each for each in map(_font, _font_files()) if all(map(each.get_nominal_glyph, needed))), None)
    if font is None:
        return _Run(text, len(text) * TEXT_SIZE, lacks_font=True)
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(font, buffer)
    pen, advance = _Pen(TEXT_SIZE / font.face.upem), 0
    for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        pen.origin = advance + position.x_offset, position.y_offset
        font.draw_glyph_with_pen(glyph.codepoint, pen)
        advance += position.x_advance
    return _Run(text, advance * pen.scale, pen.path)


@dataclass
class _Pen:
    """Writes glyphs as an SVG path. HarfBuzz names the methods."""

    scale: float
    origin: tuple[float, float] = (0, 0)
    path: str = ""

    def _draw(self, command: str, *points: tuple[float, float]) -> None:
        left, up = self.origin
        self.path += command + " ".join(
            f"{(left + x) * self.scale:.3f},{-(up + y) * self.scale:.3f}" for x, y in points
        )

    moveTo = functools.partialmethod(_draw, "M")
    lineTo = functools.partialmethod(_draw, "L")
    qCurveTo = functools.partialmethod(_draw, "Q")
    curveTo = functools.partialmethod(_draw, "C")
    closePath = functools.partialmethod(_draw, "Z")


@functools.cache
def _font(file: Path) -> Any:
    return hb.Font(hb.Face(hb.Blob.from_file_path(file)))


@functools.cache
def _font_files() -> list[Path]:
    """The most fitting first. Emoji fonts hold pictures, and a font of last resort holds boxes."""
    folders = (Path(os.path.expandvars(os.path.expanduser(each))) for each in FONT_FOLDERS)  # noqa: PTH111
    found = [
        file
        for folder in folders
        for file in folder.rglob("*.[ot]t[fc]", case_sensitive=False)
        if os.access(file, os.R_OK) and file.is_file() and not re.search("(?i)emoji|lastresort", file.name)
    ]

    def unfitness(file: Path) -> tuple[bool, bool, str, Path]:
        is_styled = re.search("(?i)bold|black|medium|light|thin|italic|oblique|slanted|condensed|mono", file.name)
        return bool(is_styled), not file.name.startswith("NotoSans"), file.name, file

    return sorted(found, key=unfitness)
