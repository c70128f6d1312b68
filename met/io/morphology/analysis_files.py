"""Files of analyses in any format: telling which it is, and reading it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from met.errors import MetError, one_of, quote
from met.io.morphology.conflations import barrier_shares, read_groups, read_overrides, read_synonyms
from met.io.morphology.conllu import read_conllu
from met.io.morphology.gold_list import HEADINGS as GOLD_HEADINGS
from met.io.morphology.gold_list import POSSIBLE, read_gold_list
from met.io.morphology.morfessor import SEGMENTATION, SIGNATURE, read_morfessor
from met.io.morphology.sigmorphon import read_sigmorphon
from met.io.morphology.submission import LISTS_LEMMAS, how_to_name_format, parse_analyses, read_submission
from met.io.morphology.transducers import CHATTER, PROMPT, WEIGHT, read_apertium, read_lookup, read_sfst
from met.io.morphology.unimorph import HEADINGS as UNIMORPH_HEADINGS
from met.io.morphology.unimorph import PARTS_OF_SPEECH, read_unimorph
from met.io.source import Source
from met.io.table import Headings, heading_key, read_table
from met.text import clean

_HEAD_BYTES = 1 << 16
_LINES_SAMPLED = 400
_LINES_ABOVE_DATA = 8
_LINE_CHARACTERS = 2000
_FEWEST_BARRIERS = 0.02  # of the lines. A list of tokens may hold a `*` too
_OTHER_NAMES = {"smor": "sfst", "dwdsmor": "sfst", "ud": "conllu", "conll-u": "conllu"}


def _submission_entries(source: Source, literal: bool = False) -> pl.DataFrame:
    lines = read_submission(source, literal=literal)
    lines = lines.drop(LISTS_LEMMAS, strict=False).with_columns(word=clean(lines["word"]))
    analysed = parse_analyses(lines, source)
    empty = lines.join(analysed, on="line", how="anti").select("line", "word")
    return pl.concat([analysed, empty], how="diagonal").sort("line", maintain_order=True)


READERS: dict[str, Callable[[Source], pl.DataFrame]] = {
    "submission": _submission_entries,
    "literal": partial(_submission_entries, literal=True),
    "sigmorphon": read_sigmorphon,
    "unimorph": read_unimorph,
    "conllu": read_conllu,
    "sfst": read_sfst,
    "hfst": read_lookup,
    "foma": read_lookup,
    "apertium": read_apertium,
    "gold": read_gold_list,
    "morfessor": read_morfessor,
    "overrides": lambda source: read_overrides(source, how_to_name_format(source, "synonyms")),
    "synonyms": read_synonyms,
    "groups": read_groups,
    "loose-groups": partial(read_groups, loose=True),
}


@dataclass(frozen=True)
class Loaded(Source):
    """Its content is UTF-8 text already."""

    def data(self) -> bytes:
        return self.content or b""


def loaded(source: Source) -> Source:
    """The source, read and decoded now and never again. A pipe can be read only once, and a large file should be."""
    if isinstance(source, Loaded):
        return source
    return Loaded(source.path, "utf-8", source.part, source.data(), source.columns)


def with_format(source: Source, format: str | None = None) -> tuple[Source, str]:
    """The source `loaded`, and its format, which is detected unless named."""
    source = loaded(source)
    return source, format_name(format) if format else detect_format(source)


def format_name(given: str) -> str:
    """The key of READERS that a user means."""
    return one_of("format", _OTHER_NAMES.get(str(given).strip().lower(), str(given)), READERS)


def read_entries(source: Source, format: str | None = None) -> pl.DataFrame:
    """Analyses as the file lists them, repeats included, and a row with null `morphemes` for each word that it rejects.

    All have `line`. Some formats add `token`, `analysis` (as written), `structure`, `count` or `verdict`.
    """
    source, format = with_format(source, format)
    entries = READERS[format](source)
    if entries.is_empty():
        raise MetError(f"{source} holds no words in the format {format}")
    return entries


def distinct_analyses(entries: pl.DataFrame) -> pl.DataFrame:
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
    """A key of READERS. Its reader then holds every line to that format. Pass a `loaded` source if it may be a pipe."""
    format = likely_format(source)
    if format == "unimorph":
        _refuse_word_first(source)
    if format == "groups" and all(barrier_shares(source)):
        raise MetError(
            f"{source} has weak barriers (* or ----) and strong ones (** or ====). To end a group at each, "
            f"{how_to_name_format(source, 'groups')}; only at strong ones, {how_to_name_format(source, 'loose-groups')}"
        )
    return format


def likely_format(source: Source) -> str:
    """Without asking how the format is meant, for a caller that takes only running text."""
    data = source.data()
    top = _filled(data[:_HEAD_BYTES].split(b"\n"))
    sample = top if len(data) <= _HEAD_BYTES else _filled(_spread(data))
    rows = [line for line in sample if not re.match(CHATTER, line) and not line.startswith("# ")]
    top = [line for line in top if not re.match(CHATTER, line)][:_LINES_ABOVE_DATA]

    def some(pattern: str) -> bool:
        return any(re.search(pattern, line) for line in rows)

    def most(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in rows) > len(rows)

    headers = [set(map(heading_key, re.split("[\t,;]", line))) for line in top]
    roles = {role for role, _ in source.columns}
    if any("metreview" in cell for cells in headers for cell in cells):
        raise MetError(f"{source} is a review sheet. Turn it into a gold list first: met gold import SHEET --out FILE")
    if roles & {"lemma", "pos", "features"} or any(re.match(r'"?# met-gold-\d', line) for line in top):
        return "gold"
    if "analysis" in roles:
        return "sigmorphon" if _is_sigmorphon(data, rows) else "submission"
    lists = [cells for cells in headers if "xpos" not in cells and _names(cells, GOLD_HEADINGS, "word", "lemma")]
    if any(_names(cells, GOLD_HEADINGS, "pos") or "verdict" in cells for cells in lists):
        return "gold"
    if source.suffix in (".conllu", ".conllup") or most(r"^\d+(?:[-.]\d+)?(?:\s+\S+){9}|^\d+(?:\t[^\t]*){9}"):
        return "conllu"
    prompts = [bool(re.match(PROMPT, line.lstrip('"'))) for line in top if not line.startswith("# ")]
    if any(prompts) and (prompts[0] or some("<[^<>]+>$")) and not some(r"\S\t\S"):
        return "sfst"
    if some(r"\^[^^$/\t]+/(?:\*[^^$\t]+\$|[^^$<\t]+<[^<>]+>)") or most(r"^\^[^^$\t]+>\$"):
        return "apertium"
    if _is_sigmorphon(data, rows):
        return "sigmorphon"
    if any(_names(cells, UNIMORPH_HEADINGS, *UNIMORPH_HEADINGS) for cells in headers) or most(_UNIMORPH_ROW):
        return "unimorph"
    if _holds(data, b"=>") and _RULE.search(data) and most(r"^[^\t]*(?:$|\s*=>)"):
        return "synonyms" if _ONLY_IN_SYNONYMS.search(data) else "overrides"
    if data.startswith(SIGNATURE.encode()) or (most(SEGMENTATION) and _holds(data, b" + ")):
        return "morfessor"
    if most(r"^[^\s,;:]+[,;]*$") and sum(barrier_shares(source)) > _FEWEST_BARRIERS:
        return "groups"
    rows = list(map(_with_tabs, rows))
    if _is_lookup(rows, has_unknowns=_holds(data, b"+?")):
        return "hfst" if most(rf"\t.*\t{WEIGHT}$") else "foma"
    return "submission"


_UNIMORPH_POS = "(?:" + "|".join(map(re.escape, PARTS_OF_SPEECH)) + ")"
_UNIMORPH_ROW = (
    rf'^[^\t]+\t[^\t]+\t *"?(?:[^\s;]+;)*{_UNIMORPH_POS}(?:[;|:"\t]|$)'  # with tabs, a part of speech is enough
    r"|\t(?:pre|suf)fix$"  # a derivation
    rf'|^[^\t,;]+[,; ][^\t,;]+[,; ]"?{_UNIMORPH_POS};[A-Z0-9]'
)
_RULE = re.compile(rb'(?m)^(?! *+"?#)[^\t\n<=]++[ \t]*+=>')
# Words without an arrow, or several after one.
_ONLY_IN_SYNONYMS = re.compile(rb'(?m)^(?! *+"?#)(?:[^=\n,]++,[ ,"]*+[^=\n]++$|[^=\n]*+=>[^\n,]*+,[ ,]*+[^\s"])')


def _filled(lines: list[bytes]) -> list[str]:
    texts = (line[:_LINE_CHARACTERS].decode(errors="ignore").strip().strip("\ufeff") for line in lines)
    return [text for text in texts if text.strip('\t ,;"')]


def _spread(data: bytes) -> list[bytes]:
    """Lines from all over the file."""
    starts = sorted(
        {data.rfind(b"\n", max(0, at - _HEAD_BYTES), at) + 1 for at in range(0, len(data), len(data) // _LINES_SAMPLED)}
    )
    return [data[start : start + _LINE_CHARACTERS].partition(b"\n")[0] for start in starts]


def _holds(data: bytes, sign: bytes) -> bool:
    return sign[-1:] in data and sign in data  # one byte is sought far faster


def _with_tabs(line: str) -> str:
    """A line as it was before a spreadsheet saved it."""
    separator = next((each for each in "\t;," if each in line), "\t")
    return line.replace(separator, "\t").replace('"', "").strip()


def _is_sigmorphon(data: bytes, rows: list[str]) -> bool:
    """Whether ` @@` is the file's mark, rather than that of an odd line among others' marks or numbers."""
    if not _holds(data, b" @@"):
        return False
    cells = [[*_with_tabs(row).split("\t"), ""][:2] for row in rows if " @@" not in row]
    otherwise = sum(bool(set(re.findall(r"[!-@[-`{-~]", analysis)) - set(word)) for word, analysis in cells)
    return otherwise <= len(rows) - len(cells)


def _is_lookup(rows: list[str], has_unknowns: bool) -> bool:
    """Whether a transducer wrote the rows. One `+PL` a line, or one `+?`, may as well be a submission's."""
    cells = [[*row.split("\t"), ""][:2] for row in rows if row != ">" and "+?" not in row]
    repeats_words = len({word for word, _ in cells}) < len({tuple(pair) for pair in cells})
    if has_unknowns and (repeats_words or any(row.endswith("\tinf") for row in rows) or not cells):
        return True
    first, fewest = r"[^+]" if has_unknowns else "[A-Z0-9]", 1 if has_unknowns or repeats_words else 2
    tagged = [
        _plus_tags(word, analysis, first) >= fewest or bool(re.search(r"^[^,]*\S<[^<>\s/][^<>\s]*>$", analysis))
        for word, analysis in cells
    ]
    return 2 * sum(tagged) > len(tagged)


def _plus_tags(word: str, analysis: str, first: str) -> int:
    """Two in `cat+N+Pl`, and none in `Haus+Tür`, whose parts are in the word. `first` is how a tag begins."""
    parts = re.findall(rf"\+({first}[^+]*)", analysis) if re.fullmatch(r"[^\s+][^\s,]*", analysis) else []
    return sum(part.lower() not in word.lower() or (part.isupper() and not word.isupper()) for part in parts)


def _refuse_word_first(source: Source) -> None:
    """UniMorph has the lemma first, and taggers the word. Lemmas repeat and are shorter; UniMorph has bundles."""
    sheet = read_table(source, UNIMORPH_HEADINGS)
    if sheet.layout.has_header:
        return
    rows = sheet.rows.drop_nulls("word")
    first, second = rows["lemma"], rows["word"]
    has_bundles = rows["features"].str.contains("[;|:]").any() or rows["rest"].is_not_null().any()
    is_longer = first.str.len_chars().sum() > second.str.len_chars().sum()
    surplus = first.n_unique() - second.n_unique()
    if (first != second).any() and (surplus > 0 or (surplus == 0 and (is_longer or not has_bundles))):
        one, other = map(quote, rows.filter(first != second).select("lemma", "word").row(0))
        remedy = how_to_name_format(source, "unimorph")
        raise MetError(
            f"{source}: {other} could be the lemma of {one}, or {one} that of {other}. For the first, add the header "
            f"word<TAB>lemma<TAB>{'features' if has_bundles else 'pos'}; for the second, {remedy}"
        )


def _names(cells: set[str], headings: Headings, *columns: str) -> bool:
    """Whether a header has each of the columns, under any of its headings."""
    return all(cells & set(map(heading_key, (name, *headings[name]))) for name in columns)
