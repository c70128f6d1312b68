"""Any text as LaTeX that compiles under pdfLaTeX and LuaLaTeX, and the room that it takes."""

import re
import unicodedata

from met.report.tables import one_line

SIZE = 8  # points, as \footnotesize in a 10 pt article

FOREIGN = r"\metscript"
FOREIGN_DEFINITION = (
    r"% Text in other scripts needs LuaLaTeX, \usepackage{fontspec} and the Noto Sans fonts.",
    "% Without fontspec it is printed as code points. Define the next command first to choose other fonts.",
    rf"\providecommand{{{FOREIGN}}}[3]{{\ifdefined\fontspec{{\if\relax#1\relax\else"
    r"\fontspec{Noto Sans #1}[Script=#1,Renderer=HarfBuzz]\fi#2}\else\hskip0pt{\ttfamily[#3]}\hskip0pt\fi}",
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
    | {"∞": r"$\infty$"}
    | {letter: letter for letter in "ĀāĂăĆćČčĎďĒēĖėĚěĞğĪīİıĽľŁłŃńŇňŌōŐőŒœŘřŚśŞşŠšŤťŪūŮůŰűŹźŻżŽžȘșȚț"}
)
_TRANSLATION = str.maketrans(_ESCAPES)
# What every engine sets as it is: ASCII, and the Latin-1 letters that the default font encoding has.
_FOREIGN_RUN = re.compile(f"([^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ{re.escape(''.join(_ESCAPES))}]+)")
# In ems, no less than in Computer Modern at this size. Times and the other usual text fonts are narrower.
_EMS = {
    character: ems
    for characters, ems in (
        ("il.,:;![]'|", 0.3), (" fj-", 0.36), ("()rstI", 0.42), ("cez", 0.48), ("0123456789ago/*$", 0.535),
        ("bdhknpquvxyJS_?{}", 0.6), ("wBCEFLPTZ", 0.77), ("ADGHKNOQRUVXY+−=<>&@", 0.84), ("m%#", 0.89),
    )
    for character in characters
}  # fmt: skip
_OTHER_EMS, _FOREIGN_EMS = 1.1, 0.9


def text_width(text: str) -> float:
    """In points."""
    native = _FOREIGN_RUN.sub("", text)
    return SIZE * (sum(_EMS.get(each, _OTHER_EMS) for each in native) + _FOREIGN_EMS * (len(text) - len(native)))


def is_foreign(text: str) -> bool:
    return bool(_FOREIGN_RUN.search(text))


def as_code_points(text: str) -> str:
    """Text that takes as much room as this does under pdfLaTeX."""
    return _FOREIGN_RUN.sub(lambda run: f" 0{' '.join(['0000'] * len(run[0]))}0 ", text)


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
