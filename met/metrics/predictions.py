"""A system's analyses of the gold words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from met._util.arrays import Ints
from met._util.digest import digest
from met.analysers.analyser import Analyse, Analyser
from met.analysers.builtin.cuts import none, trunc
from met.analysers.external.files import match_words
from met.analyses import Analyses, Lexicon
from met.metrics.gold import Gold
from met.metrics.labelling import Labelling
from met.metrics.levels import as_labels, refuse_oversized
from met.results import BASELINE

# What a system must beat to have shown anything.
FLOORS: dict[str, Analyse] = {
    "one label": lambda lexicon: Analyses.one_each(lexicon, pl.repeat("*", len(lexicon), eager=True)),
    "trunc:4": trunc("4"),
    BASELINE: none(),
}


@dataclass(frozen=True)
class Answer:
    """All that scoring needs of a system, whatever the metric and level."""

    rows: pl.DataFrame  # of its `Analyses`
    pieces: pl.DataFrame | None = None  # what its SIGMORPHON file has for each case of the gold, or null
    order: pl.DataFrame | None = None  # the words in the order of its submission, and then those that it lacks

    @classmethod
    def of(cls, analyser: Analyser, gold: Gold, words: Lexicon | None, with_order: bool) -> Answer:
        """An analyser that sees a list is given the `words` as well."""
        lexicon, order = gold.lexicon, None
        if found := analyser.analyse_lines(lexicon, gold.segmentations["id"], by_position=gold.format == "sigmorphon"):
            return cls(found[0].frame, found[1].to_frame())
        if with_order and analyser.has_listing and (listing := analyser.listing()).format == "submission":
            listed, place = match_words(listing.tokens.with_row_index("place"), lexicon), np.full(len(lexicon), np.inf)
            np.minimum.at(place, listed["id"].to_numpy(), listed["place"].to_numpy())
            order = pl.DataFrame({"id": np.argsort(place, kind="stable")})
        return cls(analyser.analyse_among(lexicon, words).frame, order=order)


@dataclass(frozen=True)
class Prediction:
    name: str
    analyses: Analyses  # at the gold's level; a word that the system left out is its own only morpheme
    stems: pl.Series | None  # None if the system gives no one stem
    coverage: float | None
    is_floor: bool
    pieces: pl.Series | None
    order: Ints

    @classmethod
    def of(cls, gold: Gold, name: str, answer: Answer, is_floor: bool = False) -> Prediction:
        given = Analyses(gold.lexicon, answer.rows)
        complete = as_labels(given.or_unchanged(), gold.level)
        refuse_oversized(complete, name)
        pieces = None if answer.pieces is None else answer.pieces.to_series()
        order = np.arange(len(gold.lexicon)) if answer.order is None else answer.order.to_series().to_numpy()
        return cls(name, complete, given.stems(), given.coverage, is_floor, pieces, order)

    @classmethod
    def floor(cls, gold: Gold, name: str) -> Prediction:
        return cls.of(gold, name, Answer(FLOORS[name](gold.lexicon).frame), is_floor=True)

    @cached_property
    def labelling(self) -> Labelling:
        return Labelling.of(self.analyses)

    @property
    def segmentations(self) -> pl.DataFrame:
        """`id`, `word` and `morphemes`, which are the morphs where a file gives both."""
        morphs = pl.coalesce("morphs", "morphemes") if self.analyses.has("morphs") else pl.col("morphemes")
        return self.analyses.frame.select("id", "word", morphemes=morphs)

    @cached_property
    def digest(self) -> str:
        columns = ["id", "morphemes", "morphs"] if self.analyses.has("morphs") else ["id", "morphemes"]
        return digest(self.analyses.frame.select(columns), self.stems, self.pieces)
