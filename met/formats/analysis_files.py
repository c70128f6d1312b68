"""Files of analyses in any format: telling which it is, and reading it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from met.analyses import Analyses
from met.errors import MetError, one_of
from met.formats.apertium import read_apertium
from met.formats.conllu import read_conllu
from met.formats.gold_list import HEADINGS as GOLD_HEADINGS
from met.formats.gold_list import POSSIBLE, read_gold_list
from met.formats.lookup import WEIGHT, read_lookup
from met.formats.sfst import CHATTER, PROMPT, read_sfst
from met.formats.sigmorphon import read_sigmorphon
from met.formats.source import Source, decompressed, reporting_damage
from met.formats.submission import parse_analyses, read_submission
from met.formats.table import Headings, heading_key
from met.formats.unimorph import HEADINGS as UNIMORPH_HEADINGS
from met.formats.unimorph import PARTS_OF_SPEECH, read_unimorph
from met.text import clean

_HEAD_BYTES = 1 << 16
_HEAD_LINES = 300
_LINES_ABOVE_DATA = 8
_HEAD_LINE_CHARACTERS = 2000
_OTHER_NAMES = {"smor": "sfst", "dwdsmor": "sfst", "ud": "conllu", "conll-u": "conllu"}


def _submission_entries(source: Source) -> pl.DataFrame:
    lines = read_submission(source)
    lines = lines.with_columns(word=clean(lines["word"]))
    analysed = parse_analyses(lines, source)
    empty = lines.join(analysed, on="line", how="anti").select("line", "word")
    return pl.concat([analysed, empty], how="diagonal").sort("line", maintain_order=True)


READERS: dict[str, Callable[[Source], pl.DataFrame]] = {
    "submission": _submission_entries,
    "sigmorphon": read_sigmorphon,
    "unimorph": read_unimorph,
    "conllu": read_conllu,
    "sfst": read_sfst,
    "hfst": read_lookup,
    "foma": read_lookup,
    "apertium": read_apertium,
    "gold": read_gold_list,
}


@dataclass(frozen=True)
class _Loaded(Source):
    def data(self) -> bytes:
        return self.content or b""


def loaded(source: Source) -> Source:
    """The source, read and decoded now and never again. A pipe can be read only once, and a large file should be."""
    if isinstance(source, _Loaded):
        return source
    return _Loaded(source.path, "utf-8", source.part, source.data(), source.columns)


def format_name(given: str) -> str:
    """The key of READERS that a user means."""
    return one_of("format", _OTHER_NAMES.get(str(given).strip().lower(), str(given)), READERS)


def read_entries(source: Source, format: str | None = None) -> pl.DataFrame:
    """Analyses as the file lists them, repeats included, and a row with null `morphemes` for each word that it rejects.

    All have `line`. Some formats add `token`, `analysis` (as written), `structure`, `count` or `verdict`.
    """
    source = loaded(source)
    format = format_name(format) if format else detect_format(source)
    entries = READERS[format](source)
    if entries.is_empty():
        raise MetError(f"{source} holds no words in the format {format}")
    return entries


def read_analyses(source: Source, format: str | None = None) -> Analyses:
    """The file's distinct analyses, in its order, with cleaned words and the `line` where each first appears."""
    return distinct_analyses(read_entries(source, format))


def distinct_analyses(entries: pl.DataFrame) -> Analyses:
    """The entries that are analyses, each once."""
    analyses = entries.filter(pl.col("morphemes").is_not_null()).drop("token", strict=False)
    if "verdict" in analyses.columns:
        analyses = analyses.filter(verdict=POSSIBLE)
    if analyses["word"].is_unique().all():
        return analyses
    parts = [pl.col("morphemes").list.join("\t"), *{"lemma", "structure"}.intersection(analyses.columns)]
    same = ["analysis"] if "analysis" in analyses.columns else parts
    identity = pl.struct("word", *same)
    if analyses.select(identity.hash().n_unique()).item() == analyses.height:
        return analyses
    return analyses.filter(identity.is_first_distinct())


def detect_format(source: Source) -> str:
    """A key of READERS, judged from the head of the file. Pass a `loaded` source if it may be a pipe."""
    lines = [line.strip(" \ufeff")[:_HEAD_LINE_CHARACTERS] for line in _head(source).splitlines()[:_HEAD_LINES]]
    filled = [line.strip() for line in lines if not re.match(CHATTER, line.strip()) and not line.startswith("# ")]

    def some(pattern: str) -> bool:
        return any(re.search(pattern, line) for line in filled)

    def most(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in filled) > len(filled)

    headers = [set(map(heading_key, re.split("[\t,;]", line))) for line in lines[:_LINES_ABOVE_DATA]]
    if any("metreview" in cell for cells in headers for cell in cells):
        raise MetError(f"{source} is a review sheet. Turn it into a gold list first: met gold import SHEET --out FILE")
    if any(re.match(r'"?# met-gold-\d', line) for line in lines[:_LINES_ABOVE_DATA]):
        return "gold"
    lists = [cells for cells in headers if "xpos" not in cells and _names(cells, GOLD_HEADINGS, "word", "lemma")]
    if any(_names(cells, GOLD_HEADINGS, "pos") or "verdict" in cells for cells in lists):
        return "gold"
    if source.suffix in (".conllu", ".conllup") or most(r"^\d+(?:[-.]\d+)?(?:\s+\S+){9}|^\d+(?:\t[^\t]*){9}"):
        return "conllu"
    prompts = [at for at, line in enumerate(filled[:_LINES_ABOVE_DATA]) if re.match(PROMPT, line.lstrip('"'))]
    if prompts and (prompts[0] == 0 or some("<[^<>]+>$")) and not some(r"\S\t\S"):
        return "sfst"
    if some(r"\^[^^$/\t]+/(?:\*[^^$\t]+\$|[^^$<\t]+<[^<>]+>)") or most(r"^\^[^^$\t]+>\$"):
        return "apertium"
    if some(r"\S @@"):
        return "sigmorphon"
    if most(_UNIMORPH_ROW) or any(_names(cells, UNIMORPH_HEADINGS, *UNIMORPH_HEADINGS) for cells in headers):
        return "unimorph"
    filled = [_with_tabs(line) for line in filled if line.strip('>,;"')]
    in_blocks = _in_blocks(filled, lines)
    if most(rf"\t[^\t]*[+<][^\t]*\t{WEIGHT}$") or (most(rf"\t[^\t]+\t{WEIGHT}$") and in_blocks):
        return "hfst"
    with_plus_tags = 2 * sum(_plus_tags(line) >= (1 if in_blocks else 2) for line in filled) > len(filled)
    tags_attached = most(r"^[^\t]+\t[^\t,]*\S<[^<>\s/][^<>\s]*>$") or with_plus_tags
    return "foma" if tags_attached or some(r"\t\+\?$") else "submission"


_UNIMORPH_POS = "(?:" + "|".join(map(re.escape, PARTS_OF_SPEECH)) + ")"
_UNIMORPH_ROW = (
    rf'^[^\t]+\t[^\t]+\t *"?(?:[^\s;]+;)*{_UNIMORPH_POS}(?:[;"\t]|$)'  # with tabs, a part of speech is enough
    rf'|^[^\t,;]+[,; ][^\t,;]+[,; ]"?{_UNIMORPH_POS};[A-Z0-9]'
)


def _with_tabs(line: str) -> str:
    """A line as it was before a spreadsheet saved it."""
    separator = next((each for each in "\t;," if each in line), "\t")
    return line.replace(separator, "\t").replace('"', "").strip()


def _in_blocks(filled: list[str], lines: list[str]) -> bool:
    """Whether a blank line follows most words, or some word has several answers. A stray blank line tells nothing."""
    words = {line.split("\t")[0] for line in filled}
    return 2 * sum(not line.strip('\t,;"') for line in lines) >= len(words) or len(words) < len(set(filled))


def _plus_tags(line: str) -> int:
    """Two in `cat+N+Pl`, and none in `Haus+Tür`, whose parts are in the word."""
    word, _, analysis = line.partition("\t")
    parts = re.findall(r"\+([A-Z0-9][^+]*)", analysis) if re.fullmatch(r"[^\s+][^\s,]*", analysis) else []
    return sum(part.lower() not in word.lower() or (part.isupper() and not word.isupper()) for part in parts)


def _names(cells: set[str], headings: Headings, *columns: str) -> bool:
    """Whether a header has each of the columns, under any of its headings."""
    return all(cells & set(map(heading_key, (name, *headings[name]))) for name in columns)


def _head(source: Source) -> str:
    if source.content is not None:
        return source.content[:_HEAD_BYTES].decode(source.encoding, errors="ignore")
    if not source.path.is_file():
        return _head(loaded(source))
    with reporting_damage(source), source.path.open("rb") as file:
        return decompressed(file, source.path.name).read(_HEAD_BYTES).decode(source.encoding, errors="ignore")
