"""Several systems' analyses of the same words, for comparing them with no gold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from met.analysers.external.files import ONE_LINE_A_WORD, FileAnalyser
from met.analysers.systems import System
from met.analyses import Lexicon, gives_stems
from met.errors import MetError
from met.io.morphology.analysis_files import detect_format, loaded, read_entries
from met.io.morphology.conllu import read_surface_tokens
from met.metrics.full_form import full_form
from met.text import clean


@dataclass(frozen=True)
class Output:
    name: str
    analyses: pl.DataFrame  # in full form
    format: str | None  # these two only for a file
    # `word` and `count`, as the system itself cut the text, and how many of those met can `read` an analysis of.
    tokens: pl.DataFrame | None
    has_stems: bool


@dataclass(frozen=True)
class _File:
    analyser: FileAnalyser
    format: str
    entries: pl.DataFrame

    @classmethod
    def read(cls, analyser: FileAnalyser) -> "_File":
        source = loaded(analyser.source)
        format = analyser.format or detect_format(source)
        return cls(replace(analyser, source=source, format=format), format, read_entries(source, format))

    def tokens(self) -> pl.DataFrame:
        if self.format == "conllu":
            rows = read_surface_tokens(self.analyser.source)
            rows = rows.select(
                word=clean(rows["form"]), is_read=~pl.col("lacks_host") & pl.col("form").str.contains(r"\p{L}")
            )
        else:
            token = "token" if "token" in self.entries.columns else "word"
            rows = self.entries.filter(pl.col(token).is_first_distinct()).select("word", is_read=True)
        return rows.group_by("word", maintain_order=True).agg(count=pl.len(), read=pl.col("is_read").sum())

    def analyse(self, lexicon: Lexicon) -> pl.DataFrame:
        return (
            self.analyser(lexicon) if self.format in ONE_LINE_A_WORD else self.analyser.look_up(self.entries, lexicon)
        )


def run_systems(
    systems: Sequence[System], words: pl.DataFrame | None, language: str | None
) -> tuple[list[Output], Lexicon]:
    """Analyse the given `word`s (with their `count`), or else each file's own, and all of those for the rest."""
    files = {system.name: _File.read(system.analyse) for system in systems if isinstance(system.analyse, FileAnalyser)}
    tokens = {name: file.tokens() for name, file in files.items()}
    own_words = words is None
    if own_words and not files:
        raise MetError("none of the systems is a file, so there are no words to analyse. Give some with --text FILE")
    if words is None:
        words = pl.concat(tokens.values()).group_by("word", maintain_order=True).agg(pl.col("count").max())
    lexicon = Lexicon(words["word"], words["count"].cast(pl.Int64).to_numpy(), language)
    outputs = []
    for system in systems:
        file = files.get(system.name)
        asked = (
            Lexicon.of(tokens[system.name].filter(pl.col("read") > 0)["word"], language)
            if file and own_words
            else lexicon
        )
        analyses = file.analyse(asked) if file else system.analyse(asked)
        format = file.format if file else None
        outputs.append(Output(system.name, full_form(analyses), format, tokens.get(system.name), gives_stems(analyses)))
    return outputs, lexicon


def shared_level(outputs: Sequence[Output]) -> str:
    """The level at which different tools can be expected to agree."""
    return "lemma" if any(output.analyses["pos"].count() for output in outputs) else "morphemes"
