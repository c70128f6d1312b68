"""`met gold sample`: choosing the words."""

from collections.abc import Sequence

from met._util.output import claim_file, write_file
from met.analysers.systems import SystemLike, load_system
from met.api.command import Command, several
from met.api.gold.common import at_least, language_of, lines_text, mapping_of
from met.io.source import Encodings, PathName, Source
from met.metrics.counts import count_columns
from met.report.tables import Column, Result, Table
from met.studies.gold import sampling


@Command
def sample(
    corpus: PathName,
    *,
    system: "SystemLike | None" = None,
    size: int = 1000,
    band: str = "upper",
    min_frequency: int = 3,
    pos: str | Sequence[str] | None = None,
    mapping: PathName | None = None,
    seed: int = 0,
    out: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
    table: str | None = None,
) -> Result:
    """Draw up to `size` words for each part of speech. The tables are `bands` and `words`."""
    at_least(size=(size, 1), min_frequency=(min_frequency, 0), seed=(seed, 0))
    claim_file(out)
    analyser = None if system is None else load_system(system, encoding)
    words = sampling.candidates(Source.of(corpus, "words", encoding), analyser, mapping_of(mapping), language_of(lang))
    drawn, bands = sampling.draw(words, size=size, band=band, min_frequency=min_frequency, pos=several(pos), seed=seed)
    columns = [Column("word", "word"), Column("pos", "part of speech"), *count_columns("count")]
    result = Result([bands, Table("words", "Words", columns, drawn.to_dicts(), on_request=out is not None)], table)
    if out is not None:
        write_file(out, lines_text(drawn["word"].unique(maintain_order=True)))
    return result
