"""`lucene:CHAIN`: a real Lucene analyser, or a chain of its factories, as a system."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import polars as pl

from met._util.digest import Recipe
from met._util.output import reads
from met.analysers.analyser import Sees
from met.analysers.lucene.bridge import ask, java_version, packed, text_of, unpacked
from met.analysers.lucene.chunkwise import is_chunkwise
from met.analysers.lucene.jars import LUCENE_VERSION
from met.analysers.lucene.notation import Step, parse_chain
from met.analysers.text_analyser import TOKENS, TextAnalyser
from met.errors import MetError, quote

_WEIGHTING = ("delimitedBoost", "delimitedTermFrequency")
_ESCAPED = re.compile(r"[\x00-\x08]")  # what a spec's quotation marks make of \b, or of \1


def chain(argument: str, base: Path, *, search: str | None = None) -> TextAnalyser:
    """`search` is the chain for queries, if it differs. Word lists are looked for from `base`."""
    if not isinstance(search, str | None):
        raise MetError(f"lucene's search is a chain in quotation marks, not {quote(search)}")
    if search and _ESCAPED.search(search):
        raise MetError(f"a backslash in search={quote(search)} was read as an escape. Write search=r'…' to keep it")
    indexing = parse_chain(argument)
    searching = indexing if search is None else parse_chain(search)
    base = base.absolute()
    files = [file for steps in dict.fromkeys([indexing, searching]) for file in _word_lists(steps, base)]
    for file in files:
        reads(file)
    return LuceneChain(indexing, searching, base, tuple(files), java_version())


@dataclass(frozen=True)
class LuceneChain(TextAnalyser):
    indexing: tuple[Step, ...]
    searching: tuple[Step, ...]
    base: Path
    files: tuple[Path, ...]
    java: int  # its version decides what is a letter, and what its lower case is

    part_bytes = 1 << 20
    is_engines_own = True

    @property
    def sees(self) -> Sees:
        return "chunks" if is_chunkwise(self.indexing) else "text"

    @property
    def recipe(self) -> Recipe:
        chains = [list(map(astuple, steps)) for steps in (self.indexing, self.searching)]
        return Recipe(["lucene", LUCENE_VERSION, self.java, *chains], self.files)

    def tokens_of(self, texts: pl.Series, *, is_query: bool, with_words: bool) -> pl.DataFrame:
        described = _described(self.searching if is_query else self.indexing, self.base)
        state = str(self.recipe.fingerprint())  # Java builds the chain again when a word list has changed
        flags = str(is_query), str(with_words)
        reply = ask("analyse", state, *flags, *packed(texts), *described)
        text, position, length = (buffer.view("<i4") for buffer in reply[:3])
        terms = unpacked(*reply[3:5])
        words = unpacked(*reply[5:]) if with_words else terms.clear(len(terms))
        return pl.DataFrame([pl.Series(text), terms, pl.Series(position), pl.Series(length), words], schema=TOKENS)


def _word_lists(steps: Sequence[Step], base: Path) -> list[Path]:
    """The files that Lucene opens to build the chain. It tries the chain too, so any fault in it shows now."""
    for step in steps:
        used = f"{step.name},{dict(step.settings).get('wrappedFilters', '')}".lower()
        if weighting := [name for name in _WEIGHTING if name.lower() in used]:
            raise MetError(f"{weighting[0]} gives tokens weights of their own, which met cannot score. Leave it out")
    return [Path(text_of(file)) for file in ask("check", *_described(steps, base))]


def _described(steps: Sequence[Step], base: Path) -> list[str]:
    """As java/Chain.java reads it."""
    described = [str(base)]
    for step in steps:
        described += [step.kind, step.name, str(len(step.settings)), *(each for pair in step.settings for each in pair)]
    return described
