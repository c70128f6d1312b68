"""Several systems' analyses of the same words, for comparing them with no gold."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from met.analysers.systems import System
from met.analyses import Lexicon
from met.errors import MetError
from met.metrics.full_form import full_form


@dataclass(frozen=True)
class SystemOutput:
    name: str
    analyses: pl.DataFrame  # in full form
    format: str | None  # these two only for a system with a listing of its own
    tokens: pl.DataFrame | None
    has_stems: bool


def run_systems(
    systems: Sequence[System], words: pl.DataFrame | None, language: str | None
) -> tuple[list[SystemOutput], Lexicon]:
    """Analyse the given `word`s (with their `count`), or else each listing's own, and all of those for the rest."""
    analysers = {system.name: system.analyser.opened() for system in systems}
    listings = {name: analyser.listing() for name, analyser in analysers.items() if analyser.has_listing}
    if words is None and not listings:
        raise MetError("none of the systems is a file, so there are no words to analyse. Give some with --text FILE")
    listed = (each.tokens for each in listings.values())
    counts = pl.concat(listed).group_by("word", maintain_order=True).agg(pl.max("count")) if words is None else words
    lexicon = Lexicon(counts["word"], counts["count"].cast(pl.Int64).to_numpy(), language)
    outputs = []
    for name, analyser in analysers.items():
        format, tokens = (listings[name].format, listings[name].tokens) if name in listings else (None, None)
        is_own = tokens is not None and words is None
        analyses = analyser(
            Lexicon.of(listings[name].tokens.filter(pl.col("read") > 0)["word"], language) if is_own else lexicon
        )
        outputs.append(SystemOutput(name, full_form(analyses.frame), format, tokens, analyses.gives_stems()))
    return outputs, lexicon


def shared_level(outputs: Sequence[SystemOutput]) -> str:
    """The level at which different tools can be expected to agree."""
    return "features" if any(output.analyses["pos"].count() for output in outputs) else "morphemes"
