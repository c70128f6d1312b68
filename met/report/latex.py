"""Tables as LaTeX, for the booktabs package. Any text compiles under pdfLaTeX and LuaLaTeX."""

import re
import unicodedata

from met.report.tables import Cell, Column, Table, cells, one_line

_ROWS_A_PAGE = 36
_WIDE = 60  # characters in a row
# \resizebox is in graphicx, which most papers load. Without it a wide table still compiles.
_FIT = r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0"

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


def latex(table: Table) -> str:
    """A long table is split into one float a page, since a float cannot break."""
    body = cells(table)
    pages = [body[start : start + _ROWS_A_PAGE] for start in range(0, len(body) or 1, _ROWS_A_PAGE)]
    floats = [_float(table, page, number, len(pages)) for number, page in enumerate(pages, 1)]
    text = "\\clearpage\n".join(floats)
    return "\n".join([*FOREIGN_DEFINITION, text]) if FOREIGN in text else text


def _float(table: Table, body: list[list[Cell]], number: int, pages: int) -> str:
    headings = [Cell(column.heading) for column in table.columns]
    width = sum(max(len(cell.text) for cell in column) + 2 for column in zip(headings, *body, strict=True))
    alignment = "".join("l" if column.kind == "text" else "r" for column in table.columns)
    tabular = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line([escape(column.heading) for column in table.columns]),
        r"\midrule",
        *(_line([_cell(cell, column) for cell, column in zip(row, table.columns, strict=True)]) for row in body),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if width > _WIDE:
        tabular = [r"\footnotesize\setlength{\tabcolsep}{4pt}\sbox0{%", *tabular[:-1], tabular[-1] + "}", _FIT]
    caption = table.title + (f" ({number} of {pages})" if pages > 1 else "")
    notes = []
    if table.notes and number == pages:
        notes = [r"\par\smallskip\raggedright\footnotesize", *(escape(note) + r"\par" for note in table.notes)]
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{escape(caption)}}}", *tabular, *notes, r"\end{table}"]
    return "\n".join(lines) + "\n"


def _line(texts: list[str]) -> str:
    return " & ".join(texts) + r" \\"


def _cell(cell: Cell, column: Column) -> str:
    text = escape(cell.text)
    if column.kind != "text" and text.startswith("-"):
        text = "$-$" + text[1:]
    return (rf"\textbf{{{text}}}" if cell.best else text) + (r"\rlap{$^{*}$}" if cell.significant else "")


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
