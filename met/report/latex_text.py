"""Any text as LaTeX that compiles under pdfLaTeX and LuaLaTeX."""

import re
import unicodedata

from met.report.cells import one_line

FOREIGN = r"\metscript"
FOREIGN_DEFINITION = (
    r"% Text in other scripts needs LuaLaTeX, \usepackage{fontspec} and the Noto Sans fonts.",
    "% Without fontspec it is printed as code points. Define the next command first to choose other fonts.",
    rf"\providecommand{{{FOREIGN}}}[3]{{\ifdefined\fontspec{{\if\relax#1\relax\else"
    r"\fontspec{Noto Sans #1}[Script=#1,Renderer=HarfBuzz]\fi#2}\else{\ttfamily\tiny[#3]}\fi}",
)

_SCRIPTS = {
    "Arabic", "Armenian", "Bengali", "Devanagari", "Ethiopic", "Georgian", "Gujarati", "Gurmukhi", "Hebrew", "Kannada",
    "Khmer", "Malayalam", "Myanmar", "Oriya", "Sinhala", "Tamil", "Telugu", "Thai",
}  # fmt: skip
_ESCAPES = (
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"`": r"\textasciigrave{}", '"': r"\texttt{\char34}", "\xa0": "~", "…": r"\dots{}", "–": "{--}", "—": "{---}"}
    | {"‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}", "·": r"$\cdot$", "×": r"$\times$", "±": r"$\pm$", "−": "$-$"}
    | {"→": r"$\rightarrow$", "↔": r"$\leftrightarrow$", "≤": r"$\leq$", "≥": r"$\geq$", "∅": r"$\emptyset$"}
)
_TRANSLATION = str.maketrans(_ESCAPES)
# What every engine sets as it is: ASCII, and the Latin-1 letters that the default font encoding has.
_FOREIGN_RUN = re.compile(f"([^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ{re.escape(''.join(_ESCAPES))}]+)")


def escape(text: str) -> str:
    pieces = _FOREIGN_RUN.split(unicodedata.normalize("NFC", one_line(text)))
    return "".join(_foreign(piece) if place % 2 else _native(piece) for place, piece in enumerate(pieces))


def _native(text: str) -> str:
    """Doubled hyphens, as in --fast, and doubled quotes and commas are kept from joining into one glyph."""
    return "{}".join(piece.translate(_TRANSLATION) for piece in re.split(r"(?<=[-',])(?=[-',])", text))


def _foreign(run: str) -> str:
    scripts = (unicodedata.name(character, "?").split()[0].title() for character in run)
    script = next((script for script in scripts if script in _SCRIPTS), "")
    code_points = " ".join(f"{ord(character):04X}" for character in run)
    return f"{FOREIGN}{{{script}}}{{{run}}}{{{code_points}}}"
