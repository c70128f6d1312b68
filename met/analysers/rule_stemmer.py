"""Rules as an analyser, alone or on top of another stemmer."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from met._util.digest import Recipe
from met.analysers.analyser import Analyser, Sees
from met.analyses import Analyses, Lexicon
from met.errors import MetError, examples, quote
from met.io.rule_files import rule_lines
from met.rules import Rules, Training


@dataclass(frozen=True)
class RuleStemmer(Analyser):
    rules: Rules
    file: Path | None = None  # that they were read from
    base: Analyser | None = None  # what `rules.base` names

    def __call__(self, lexicon: Lexicon) -> Analyses:
        stems = only_terms(self.base(lexicon), str(self.rules.base)) if self.base else None
        return Analyses.one_each(lexicon, self.rules.terms(lexicon.words, stems))

    @property
    def sees(self) -> Sees:
        return self.base.sees if self.base else "word"

    @property
    def learns(self) -> bool:
        return bool(self.base and self.base.learns)

    @property
    def needs_whole_list(self) -> bool:
        return bool(self.base and (self.base.needs_whole_list or self.base.has_listing))

    @property
    def training(self) -> list[Training]:
        return [*filter(None, [self.rules.training]), *(self.base.training if self.base else ())]

    @property
    def recipe(self) -> Recipe | None:
        if not (base := self.base.recipe if self.base else Recipe(None)):
            return None
        return Recipe(
            [list(rule_lines(self.rules)), base.settings], [*filter(None, [self.file]), *base.files], base.libraries
        )

    @property
    def is_thread_safe(self) -> bool:
        return not self.base or self.base.is_thread_safe

    def opened(self) -> RuleStemmer:
        return replace(self, base=self.base and self.base.opened())


def only_terms(analyses: Analyses, system: str) -> pl.Series:
    """Each word's one term in retrieval. A word that the system leaves out is its own."""
    rows, words = analyses.index_terms(), analyses.lexicon.words
    if len(several := np.flatnonzero(np.bincount(rows["id"].to_numpy()) > 1)):
        word = int(several[0])
        raise MetError(
            f"{system} is no stemmer: it gives {len(several):,} words several terms, as {quote(words[word])} has "
            f"{examples(rows.filter(id=word)['term'])}. Rules can only be built on one term a word"
        )
    return words.clone().scatter(rows["id"], rows["term"])
